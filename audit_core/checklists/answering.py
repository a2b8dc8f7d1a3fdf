"""Several people answer one checklist: whose answer replaces which, and how a disagreement is settled."""

from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError, suggest
from ..result import Answer, Audit, Checklist
from ..result.checklist import HEARD, SETTLES, by_question
from ..text import counted, listed
from .definition import recorded
from .scoring import all_answers, answer_word, disputes, scored, standings


def with_answers(audit: Audit, checklist: Checklist, answers: Iterable[Answer] | Mapping[str, str]) -> Audit:
    """The audit with these answers given or changed, and rescored. An empty one withdraws that person's own."""
    name = checklist.name
    if isinstance(answers, Mapping):
        answers = [Answer(name, question, answer) for question, answer in answers.items()]
    said = {question: list(standing.answers) for question, standing in standings(audit, name).items()}
    for answer in answers:
        if answer.checklist == name:
            _check_question(checklist, answer.question)
            tidy = answer._replace(answer=answer_word(answer.answer), by=" ".join(answer.by.split()))
            _give(said.setdefault(answer.question, []), tidy)
    return scored(audit, checklist, (answer for each in said.values() for answer in each))


def _check_question(checklist: Checklist, question: str) -> None:
    if all(each.id != question for each in checklist.questions):
        ids = (each.id for each in checklist.questions)
        raise InputError(f"{checklist.name} has no question '{question}'.", suggest(question, ids))


def _give(said: list[Answer], answer: Answer) -> None:
    if own := own_answer(said, answer):
        said[said.index(own)] = answer
        return
    heard = [each for each in said if each.role == HEARD and each.person == answer.person]
    ruled = any(each.role == SETTLES and not each.carried for each in said)
    if ruled and heard and heard[-1].answer == answer.answer and not answer.role:
        # To repeat what the auditor has already ruled on does not reopen the question.
        before = heard[-1]
        said[said.index(before)] = before._replace(
            note=answer.note or before.note, document=answer.document or before.document
        )
    else:
        said.append(answer)


def own_answer(said: Sequence[Answer], answer: Answer) -> Answer | None:
    """Among the answers to its question, the one that `answer` would replace."""
    if same := next((each for each in said if each.key == answer.key), None):
        return same
    # Someone who works alone gives no name, and may answer in a sheet at one time and directly at another.
    unnamed = [each for each in said if not (each.by or each.role)]
    alone = len(unnamed) == 1 and not (answer.by or answer.role) and not (answer.sheet and unnamed[0].sheet)
    return unnamed[0] if alone else None


def handed_in(audit: Audit, checklist: Checklist, answers: Iterable[Answer]) -> Audit:
    """The audit with the answers of a sheet. A sheet may be filled in part, so a blank withdraws nothing."""
    ids, earlier = {question.id for question in checklist.questions}, standings(audit, checklist.name)
    if lost := [key for key, standing in earlier.items() if key not in ids and not standing.counted.carried]:
        raise InputError(
            f"This form of {checklist.name} lacks questions that the audit has answered: {listed(lost)}.",
            remedy="Give the checklist another name in its YAML, or start a new audit.",
        )

    def completed(answer: Answer) -> Answer:
        own = own_answer(earlier[answer.question].answers, answer) if answer.question in earlier else None
        if own is None or answer.answer:
            return answer
        return own._replace(note=answer.note or own.note, document=answer.document or own.document)

    return with_answers(audit, checklist, map(completed, answers))


def receipt(answers: Sequence[Answer], before: Audit) -> str:
    """Whose answers a sheet brings to an audit, and how many of their own it changes."""
    earlier, changed = by_question(before.answers), 0
    given = [each for each in answers if each.answer]
    for answer in given:
        standing = earlier.get((answer.checklist, answer.question))
        own = own_answer(standing.answers, answer) if standing else None
        changed += bool(own and not own.carried and own.answer not in ("", answer.answer))
    people = listed({each.person: each.who for each in answers}.values())
    replaced = f" That changes {changed:,} of their earlier answers." if changed else ""
    return f"{counted(len(given), 'answer')} by {people}.{replaced}"


def join(answered: Audit, audit: Audit) -> Audit:
    """`audit` with the answers that were scored on their own in `answered`."""
    for name, checklist in recorded(answered).items():
        audit = handed_in(audit, checklist, all_answers(answered, name))
    return audit


def signed(audit: Audit, by: str) -> Audit:
    """The audit with a name on the answers that were given here without one, where that person has no other."""
    taken = {answer.key for answer in audit.answers}

    def named(answer: Answer) -> Answer:
        theirs = answer._replace(by=by)
        return answer if answer.by or answer.sheet or answer.carried or theirs.key in taken else theirs

    for name, checklist in recorded(audit).items():
        audit = scored(audit, checklist, map(named, all_answers(audit, name)))
    return audit


def with_ruling(audit: Audit, checklist: Checklist, ruling: Answer) -> Audit:
    """The audit with a disagreement settled, or settled anew. What each person said stays on record."""
    _check_question(checklist, ruling.question)
    standing = standings(audit, checklist.name).get(ruling.question)
    if not standing or not (standing.disputed or standing.settled):
        disputed = [question.id for question in disputes(audit, checklist)]
        raise InputError(
            f"Nobody disagrees on '{ruling.question}'.",
            remedy=f"To settle: {listed(disputed, 20)}." if disputed else "This checklist has nothing to settle.",
        )
    ruling = ruling._replace(answer=answer_word(ruling.answer), by=" ".join(ruling.by.split()), role=SETTLES)
    if not ruling.answer:
        raise InputError(f"'{ruling.question}' cannot be settled with a blank.", "Write yes, partly, no or n/a.")
    heard = [each._replace(role=HEARD) for each in standing.answers if each.key != ruling.key]
    latest = {each.key: each for each in reversed(heard)}
    others = (each for each in all_answers(audit, checklist.name) if each.question != ruling.question)
    return scored(audit, checklist, (*others, *reversed(latest.values()), ruling))
