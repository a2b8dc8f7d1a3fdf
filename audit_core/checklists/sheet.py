"""A checklist as a CSV to fill in, and the answers read back from it."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError, suggest
from ..files import read_text
from ..result import Answer, Checklist, Question
from ..text import fold, restore
from .scoring import answer_word

COLUMNS = ("id", "category", "question", "answer", "note", "by", "document")
MAX_BYTES = 5_000_000


def blank(checklist: Checklist, by: str = "") -> list[tuple[str, ...]]:
    """The rows of a sheet to fill in."""
    return [COLUMNS, *((q.id, q.category, q.text, "", "", by, "") for q in checklist.questions)]


def read_answers(checklist: Checklist, path: str | Path, by: str = "") -> list[Answer]:
    """The answers in a filled-in sheet, in the checklist's order. `by` gave those of the rows that name nobody."""
    given: dict[tuple[object, ...], Answer] = {}
    for line, cells in _rows(checklist, path):
        try:
            question, who = _question(checklist, cells), " ".join((cells["by"] or by).split())
            answer = Answer(
                checklist.name,
                question.id,
                answer_word(cells["answer"]),
                cells["note"],
                by=who,
                document=cells["document"],
                sheet="" if who else Path(path).name,
            )
            if not (answer.answer or answer.grounds):
                continue
            if given.setdefault(answer.key, answer)._replace(by=who) != answer:
                raise InputError(
                    f"'{question.id}' is answered twice, differently.",
                    remedy="Keep one of the rows, or name two people in the column 'by'.",
                )
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error.cause}", error.remedy) from error
    if not given:
        raise InputError(f"There are no answers to score in {path}.", remedy="Answer yes, partly, no or n/a.")
    order = {question.id: at for at, question in enumerate(checklist.questions)}
    return sorted(given.values(), key=lambda answer: order[answer.question])


def _rows(checklist: Checklist, path: str | Path) -> Iterator[tuple[int, dict[str, str]]]:
    from ..readers.files.csv_records import read_records

    header: list[str] = []
    for line, cells in read_records(read_text(path, MAX_BYTES), str(path)):
        names = [fold(cell).removesuffix("s").removeprefix("answered ") for cell in cells]
        if "id" in names and "answer" in names:
            if twice := [name for name in COLUMNS if names.count(name) > 1]:
                raise InputError(f"{path} has two columns named '{twice[0]}'.", remedy="Keep one of them.")
            header = names
        elif header:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line} has more cells than the header.",
                    remedy="Put quotes around a note or question that has the separator in it.",
                )
            row = dict.fromkeys(COLUMNS, "") | {
                name: restore(cell).strip() for name, cell in zip(header, cells, strict=False)
            }
            if row["id"] or row["answer"] or row["note"] or row["document"]:
                yield line, row
    if not header:
        raise InputError(
            f"{path} has no header row with the columns id and answer.",
            remedy=f"Start from a blank sheet (`audit-tui checklist {checklist.name} --blank > answers.csv`).",
        )


def _question(checklist: Checklist, cells: dict[str, str]) -> Question:
    """Found by its words too, because a spreadsheet turns an id such as 1.10 or 3-1 into something else."""
    by_id = [q for q in checklist.questions if q.id.casefold() == cells["id"].casefold()]
    by_text = [q for q in checklist.questions if fold(q.text) == fold(cells["question"])]
    if len(by_text) == 1 and (not by_id or by_text[0].id[0].isdigit()):
        return by_text[0]
    if by_id and by_text and by_id[0] not in by_text:
        raise InputError(
            f"the id is '{cells['id']}', but the question is that of '{by_text[0].id}'.",
            remedy="Correct the id; a spreadsheet may have changed it, or sorted one column alone.",
        )
    if not by_id:
        ids = (question.id for question in checklist.questions)
        raise InputError(
            f"the checklist {checklist.name} has no question '{cells['id']}'.",
            remedy=f"Check that the file is for this checklist. {suggest(cells['id'], ids)}",
        )
    return by_id[0]
