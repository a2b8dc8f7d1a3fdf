"""The demo: synthetic data, and a history of its own with two earlier audits."""

import random
from dataclasses import replace

from audit_core.checklists import BUILT_IN, load, with_answers
from audit_core.demo import quarter_start, write_demo
from audit_core.history import History
from audit_core.progress import Progress
from audit_core.result import Audit
from audit_core.runner import run

from ..session import DRAFT

_ODDS = {2: (3, 3, 4), 1: (4, 3, 3), 0: (5, 3, 2)}
"""Of yes, partly and no in the synthetic answers, which get better from one quarter to the next."""


def prepare(history: History, kind: str, progress: Progress) -> Audit:
    """Fill the history, and give this quarter's audit, which is yet to be run."""
    folder = history.path.parent
    for quarters_ago in (2, 1):
        progress("Making two earlier audits of synthetic data", None)
        audit = _answered(run(replace(write_demo(folder, quarters_ago, kind), checks=())), quarters_ago)
        history.save(replace(audit, created=f"{quarter_start(quarters_ago - 1)}T09:00:00Z"))
    return _answered(Audit(write_demo(folder, 0, kind), kind=DRAFT), 0)


def _answered(audit: Audit, quarters_ago: int) -> Audit:
    for checklist in map(load, BUILT_IN):
        # The same draws each quarter, so that an answer can only get better.
        chance = random.Random(checklist.name)
        answers = {q.id: chance.choices(("yes", "partly", "no"), _ODDS[quarters_ago])[0] for q in checklist.questions}
        audit = with_answers(audit, checklist, answers)
    return audit
