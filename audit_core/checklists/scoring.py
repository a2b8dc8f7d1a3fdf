"""Answers become scores and findings. Nothing here is blended with a measured figure."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import fmean

from ..errors import InputError
from ..result import INCONCLUSIVE, WARNING, Answer, Audit, Checklist, Finding, Measurement, Question, worst_first
from ..result.checklist import HEARD, SETTLES, Standing, by_question
from ..text import counted, fold, listed
from .definition import as_recorded, recorded
from .evidence import DIMENSION, contradictions

DISPUTED = "answers_disputed"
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


def all_answers(audit: Audit, name: str) -> list[Answer]:
    """Everyone's answers to one checklist."""
    return [answer for answer in audit.answers if answer.checklist == name]


def standings(audit: Audit, name: str) -> dict[str, Standing]:
    """By question id."""
    return {question: standing for (_, question), standing in by_question(all_answers(audit, name)).items()}


def answers_to(audit: Audit, name: str) -> dict[str, Answer]:
    """The answers to one checklist that are scored, by question id."""
    return {question: standing.counted for question, standing in standings(audit, name).items()}


def scored(audit: Audit, checklist: Checklist, answers: Iterable[Answer]) -> Audit:
    """The audit with these as its only answers to a checklist. A fresh answer replaces those that were carried over."""
    name, ids = checklist.name, {question.id for question in checklist.questions}
    kept = [each for each in answers if each.question in ids and (each.answer or each.grounds)]
    fresh = {(each.question, each.role) for each in kept if each.answer and not each.carried}

    def is_replaced(answer: Answer) -> bool:
        if (answer.question, SETTLES) in fresh:
            return answer.carried and answer.role != HEARD
        return answer.carried and (answer.question, "") in fresh

    kept = [each for each in kept if not is_replaced(each)]

    rest = without(audit, name)
    if not kept:
        return rest
    asked = {each.name: each for each in audit.checklists} | {name: as_recorded(checklist)}
    audit = replace(rest, answers=(*rest.answers, *kept), checklists=tuple(asked.values()))
    given, disputed = answers_to(audit, name), disputes(audit, checklist)
    findings = (
        *contradictions(rest, checklist, given),
        *_disagreement(checklist, disputed),
        *_caveats(checklist, given),
    )
    return replace(
        audit,
        measurements=(*rest.measurements, *_scores(checklist, given, len(disputed))),
        findings=worst_first((*rest.findings, *findings)),
    )


def disputes(audit: Audit, checklist: Checklist) -> dict[Question, Standing]:
    """The questions on which people disagree, in the checklist's order."""
    found = standings(audit, checklist.name)
    return {each: found[each.id] for each in checklist.questions if each.id in found and found[each.id].disputed}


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
        audit = scored(audit, checklist, all_answers(source, name))
    return replace(audit, reviews=source.reviews or audit.reviews)


def _scores(checklist: Checklist, given: Mapping[str, Answer], disputed: int) -> Iterator[Measurement]:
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
    if disputed:
        yield figure("", "disputed", disputed)
    yield from rows


def _disagreement(checklist: Checklist, disputed: Mapping[Question, Standing]) -> Iterator[Finding]:
    if disputed:
        people = {each.person: each.who for standing in disputed.values() for each in standing.in_force}
        who = listed(people.values()) if len(people) > 1 else "people"
        yield Finding(
            DISPUTED,
            WARNING,
            f"{checklist.title}: {who} disagree on {counted(len(disputed), 'question')}. "
            "Until that is settled, the score takes the less favourable answer.",
            DIMENSION,
            variant=checklist.name,
            weight=0.8,
        )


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
