"""Answers become scores and findings. Nothing here is blended with a measured figure."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from ..errors import InputError, suggest
from ..result import INCONCLUSIVE, Answer, Audit, Checklist, Finding, Measurement, worst_first
from ..text import counted, fold
from .definition import as_recorded, recorded
from .evidence import DIMENSION, contradictions

POINTS = {"yes": 2, "partly": 1, "no": 0, "n/a": 0}
_SPELLINGS = {
    **dict.fromkeys(("yes", "y", "true"), "yes"),
    **dict.fromkeys(("partly", "p", "partial", "partially", "planned"), "partly"),
    **dict.fromkeys(("no", "n", "false"), "no"),
    **dict.fromkeys(("n/a", "na", "#n/a", "notapplicable"), "n/a"),
    "": "",
}


def answer_word(typed: str) -> str:
    """One of POINTS, or nothing, from the way in which someone wrote it."""
    word = _SPELLINGS.get("".join(fold(typed).replace(".", "").split()))
    if word is None:
        raise InputError(f"'{typed}' is not an answer.", remedy="Write yes, partly, no or n/a, or leave it blank.")
    return word


def answers_to(audit: Audit, name: str) -> dict[str, Answer]:
    """An audit's answers to one checklist, by question id."""
    return {answer.question: answer for answer in audit.answers if answer.checklist == name}


def with_answers(audit: Audit, checklist: Checklist, answers: Iterable[Answer] | Mapping[str, str]) -> Audit:
    """The audit with these answers given or changed, and rescored. A blank one with no note is withdrawn."""
    name, ids = checklist.name, [question.id for question in checklist.questions]
    if isinstance(answers, Mapping):
        answers = [Answer(name, question, answer) for question, answer in answers.items()]
    given = answers_to(audit, name)
    for answer in answers:
        if answer.checklist != name:
            continue
        if answer.question not in ids:
            raise InputError(f"{name} has no question '{answer.question}'.", suggest(answer.question, ids))
        given[answer.question] = answer
    given = {key: answer._replace(answer=answer_word(answer.answer)) for key, answer in given.items()}
    given = {key: answer for key, answer in given.items() if key in ids and (answer.answer or answer.note)}

    rest = without(audit, name)
    if not given:
        return rest
    asked = {each.name: each for each in audit.checklists} | {name: as_recorded(checklist)}
    return replace(
        rest,
        answers=(*rest.answers, *given.values()),
        checklists=tuple(asked.values()),
        measurements=(*rest.measurements, *_scores(checklist, given)),
        findings=worst_first((*rest.findings, *contradictions(rest, checklist, given), *_caveats(checklist, given))),
    )


def without(audit: Audit, name: str) -> Audit:
    """The audit with no trace of one checklist."""
    return replace(
        audit,
        answers=tuple(answer for answer in audit.answers if answer.checklist != name),
        checklists=tuple(each for each in audit.checklists if each.name != name),
        measurements=tuple(m for m in audit.measurements if m.dimension != DIMENSION or m.variant != name),
        findings=tuple(f for f in audit.findings if f.dimension != DIMENSION or f.variant != name),
    )


def keep_answers(source: Audit, audit: Audit) -> Audit:
    """`audit` with the answers and reviews of `source` as they stand, checked against its own figures."""
    for name, checklist in recorded(source).items():
        audit = with_answers(audit, checklist, answers_to(source, name).values())
    return replace(audit, reviews=source.reviews or audit.reviews)


def _scores(checklist: Checklist, given: Mapping[str, Answer]) -> Iterator[Measurement]:
    def figure(item: str, metric: str, value: float | None) -> Measurement:
        return Measurement(DIMENSION, variant=checklist.name, item=item, metric=metric, value=value)

    scores, applicable_scores, answered, rows = [], [], 0, []
    for category in checklist.categories:
        ids = [question.id for question in checklist.questions if question.category == category]
        words = [given[key].answer for key in ids if key in given and given[key].answer]
        if not words:
            continue
        points, applicable = sum(POINTS[word] for word in words), len(words) - words.count("n/a")
        answered += len(words)
        scores.append(points / (2 * len(words)))
        if applicable:
            applicable_scores.append(points / (2 * applicable))
        rows += [
            figure(category, "score", scores[-1]),
            figure(category, "score_applicable", applicable_scores[-1] if applicable else None),
            figure(category, "answered", len(words)),
            figure(category, "questions", len(ids)),
        ]
    yield figure("", "score", fmean(scores) if scores else None)
    yield figure("", "score_applicable", fmean(applicable_scores) if applicable_scores else None)
    yield figure("", "answered", answered)
    yield figure("", "questions", len(checklist.questions))
    yield figure("", "partial", int(answered < len(checklist.questions)))
    yield figure("", "unconfirmed", sum(answer.carried for answer in given.values()))
    yield from rows


def _caveats(checklist: Checklist, given: Mapping[str, Answer]) -> Iterator[Finding]:
    answered, total = sum(bool(answer.answer) for answer in given.values()), len(checklist.questions)
    messages = {}
    if answered < total:
        messages["checklist_partial"] = f"{answered} of {total} questions answered, so the score is partial."
    if carried := sum(answer.carried for answer in given.values()):
        messages["answers_unconfirmed"] = (
            f"{counted(carried, 'answer')} carried over from an earlier audit and not yet confirmed."
        )
    for code, message in messages.items():
        yield Finding(code, INCONCLUSIVE, f"{checklist.title}: {message}", DIMENSION, variant=checklist.name)
