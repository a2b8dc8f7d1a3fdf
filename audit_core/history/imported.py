"""Reads the CSV of the original AGQC web questionnaire as earlier results."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from statistics import fmean

from ..checklists import load
from ..errors import InputError
from ..files import decode
from ..result import Audit, Fact, Finding, Measurement
from ..text import fold

IMPORTED = "imported"
_DATE = re.compile(
    r"(\d{1,4})([-/.]) ?(\d{1,2})[-/.] ?(\d{1,4})(?:[ ,T]+(\d{1,2}):(\d\d)(?::(\d\d))?[\d.]*\s*([ap]m)?.*)?",
    re.IGNORECASE,
)
_CAVEAT = (
    "These scores were imported from the AGQC web questionnaire, which also scores follow-up questions. "
    "They come without answers, and differ from what the same answers score here."
)


def read_agqc(content: bytes, path: Path) -> list[Audit] | None:
    """One audit per row, or None if this is not such a file."""
    from ..readers.files.csv_records import read_records

    categories = load("agqc").categories
    wanted = [_plain(name) for name in (*categories, "Timestamp")]
    try:
        records = list(read_records(decode(content, path), str(path)))
    except InputError:
        return None
    headers = [(line, names) for line, cells in records if len(set(wanted) & set(names := [*map(_plain, cells)])) > 7]
    if not headers:
        return None
    start, header = headers[0]
    if absent := [name for name in (*categories, "Timestamp") if _plain(name) not in header]:
        raise InputError(
            f"{path} looks like a file of the AGQC web questionnaire, but has no column '{absent[0]}'.",
            remedy="Use the file as the questionnaire saved it.",
        )
    rows = []
    for line, cells in records:
        if line > start and line not in dict(headers):
            if any(cells[len(header) :]) or len(cells) <= max(map(header.index, wanted)):
                raise InputError(f"{path}, line {line} has too many or too few cells.", "Correct that row.")
            rows.append((line, [cells[header.index(name)].strip() for name in wanted]))

    # The questionnaire writes the month first. A spreadsheet may not, which one day past the 12th shows.
    dates = [_DATE.fullmatch(cells[-1]) for _, cells in rows]
    day_first = any(date and (date[2] == "." or 12 < int(date[1]) <= 31) for date in dates)
    audits: list[Audit] = []
    for (line, cells), date in zip(rows, dates, strict=True):
        where = f"{path}, line {line}"
        scores = dict(zip(categories, (_score(cell, where) for cell in cells[:-1]), strict=True))
        audits.append(_audit(scores, _created(date, day_first, f"{where}: '{cells[-1]}'"), path, len(audits)))
    return audits


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name).replace("&", "and"))


def _score(cell: str, where: str) -> float:
    try:
        score = float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
    except ValueError:
        score = -1
    if not 0 <= score <= 1:
        raise InputError(f"{where}: '{cell}' is not a score.", remedy="Each category takes a number from 0 to 1.")
    return score


def _created(date: re.Match[str] | None, day_first: bool, where: str) -> str:
    problem = InputError(f"{where} is not a date.", remedy="Write month/day/year, such as 3/31/2025.")
    if not date:
        raise problem
    first, second, third, hour, minute, seconds = (int(date[group] or 0) for group in (1, 3, 4, 5, 6, 7))
    if first > 31:
        year, month, day = first, second, third
    else:
        year, (month, day) = third + 2000 * (third < 100), (second, first) if day_first else (first, second)
    if date[8]:
        hour = hour % 12 + 12 * (date[8].lower() == "pm")
    try:
        return datetime(year, month, day, hour, minute, seconds).isoformat() + "Z"
    except ValueError:
        raise problem from None


def _audit(scores: dict[str, float], created: str, path: Path, position: int) -> Audit:
    figures = {"": fmean(scores.values())} | scores
    return Audit(
        measurements=tuple(
            Measurement("checklist", variant="agqc", item=item, metric="score", value=value)
            for item, value in figures.items()
        ),
        findings=(Finding(IMPORTED, "", _CAVEAT, "checklist", variant="agqc"),),
        provenance=(Fact("source", path.name),),
        kind=IMPORTED,
        # The same row always gets the same id, so that importing a file twice adds nothing.
        id="a" + hashlib.sha256(repr((position, created, scores)).encode()).hexdigest()[:10],
        created=created,
    )
