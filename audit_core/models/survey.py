"""The paper's survey: which kind of explanation is the most understandable, and which the most acceptable."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..errors import InputError, suggest
from ..result import Audit, Measurement
from .variants import METHODS

QUESTIONS = {"understandable": "votes_understandable", "acceptable": "votes_acceptable"}


def tally(audits: Iterable[Audit]) -> Counter[tuple[str, str]]:
    """Votes by question and method, over all these audits."""
    votes: Counter[tuple[str, str]] = Counter()
    for audit in audits:
        for question, metric in QUESTIONS.items():
            votes.update({(question, m.item): int(m.value or 0) for m in audit.select("explanations", metric=metric)})
    return votes


def with_vote(audit: Audit, question: str, method: str, instead_of: str = "") -> Audit:
    """The audit with one more vote. Only the totals are kept, never the case that a vote was about."""
    for given, known, what in (
        (question, QUESTIONS, "survey question"),
        (method, METHODS, "kind of explanation"),
    ):
        if given not in known:
            raise InputError(f"There is no {what} named '{given}'.", remedy=suggest(given, known))
    votes = tally([audit]) - Counter([(question, instead_of)]) + Counter([(question, method)])
    counts = {name: votes[question, name] for name in METHODS}
    metric, total = QUESTIONS[question], sum(counts.values())
    kept = (figure for figure in audit.measurements if figure.metric != metric)
    added = (
        Measurement("explanations", item=name, metric=metric, value=count, n=total) for name, count in counts.items()
    )
    return replace(audit, measurements=(*kept, *added))
