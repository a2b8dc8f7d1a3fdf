"""Format 1: an audit as lists of records, and a record as a row. docs/history.md describes it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from ..errors import InputError
from ..result import Answer, Audit, Finding, Measurement, Review
from ..settings import Settings
from .cells import cell_number, cell_text, number_cell, text_cell

FORMAT = 1
_KEY = ("dimension", "model", "variant", "attribute", "group", "item", "metric")
COLUMNS = (
    *("format", "audit", "record", *_KEY, "value", "low", "high", "n", "verdict", "code", "text"),
    *("replaces", "created", "kind", "release", "place", "check"),
)
NUMBERS = ("value", "low", "high", "n", "replaces")
AT = {name: position for position, name in enumerate(COLUMNS)}

FIELDS = {
    "setting": ("item", "text"),
    "fact": ("item", "text"),
    "finding": ("code", "verdict", "text", *_KEY, "value"),
    "answer": ("variant", "item", "code", "text", "verdict"),
    "review": ("code", *_KEY, "verdict", "text"),
    "measurement": (*_KEY, "value", "low", "high", "n", "verdict"),
}
"""The lists that make up an audit, and the columns that hold each record's fields."""

UNKNOWN_SETTING = "setting:"
"""Starts the name of a fact that holds a setting which this release cannot use."""

# Recorded even at their defaults, which a later release may change.
_ALWAYS = ("confidence", "impact_band", "error_band", "seed")
_READERS: dict[str, list[tuple[int, Callable[[str], Any], Any]]] = {
    record: [(AT[name], cell_number, None) if name in NUMBERS else (AT[name], cell_text, "") for name in names]
    for record, names in FIELDS.items()
}

Records = dict[str, list[tuple[Any, ...]]]


def no_records() -> Records:
    return {record: [] for record in FIELDS}


def records_of(audit: Audit) -> Records:
    options = audit.settings.options() | {name.replace("_", "-"): getattr(audit.settings, name) for name in _ALWAYS}
    return {
        "setting": [
            (name, str(each))
            for name, value in options.items()
            for each in ((value or [""]) if isinstance(value, list) else [value])
        ],
        "fact": list(audit.facts.items()),
        "finding": list(audit.findings),
        "answer": [(*answer[:4], "carried" if answer.carried else "") for answer in audit.answers],
        "review": [(*review.finding, review.status, review.note) for review in audit.reviews],
        "measurement": list(audit.measurements),
    }


def audit_of(records: Records, **about: str) -> Audit:
    settings, unknown = _settings(records["setting"])
    return Audit(
        settings=settings,
        measurements=cast(tuple[Measurement, ...], tuple(records["measurement"])),
        findings=tuple(map(Finding._make, records["finding"])),
        facts=dict(records["fact"]) | unknown,
        answers=tuple(Answer._make((*fields[:4], bool(fields[4]))) for fields in records["answer"]),
        reviews=tuple(Review(fields[:-2], *fields[-2:]) for fields in records["review"]),
        **about,
    )


def _settings(recorded: list[tuple[Any, ...]]) -> tuple[Settings, dict[str, str]]:
    """The settings, and as facts those that only another release understands."""
    listed: dict[str, list[str]] = {}
    for name, text in recorded:
        listed.setdefault(name, []).append(text)
    options = {name: texts[0] if len(texts) == 1 else texts for name, texts in listed.items()}
    with suppress(InputError):
        return Settings().updated(options), {}
    settings, unknown = Settings(), {}
    for name, value in options.items():
        try:
            settings = settings.updated({name: value})
        except InputError:
            unknown[UNKNOWN_SETTING + name] = ", ".join(listed[name])
    return settings, unknown


def row(audit_id: str, record: str, **fields: Any) -> list[str]:
    cells = [str(FORMAT), text_cell(audit_id), record] + [""] * (len(COLUMNS) - 3)
    for name, value in fields.items():
        cells[AT[name]] = number_cell(value) if name in NUMBERS else text_cell(value)
    return cells


def changes(audit_id: str, before: Records, after: Records) -> Iterator[list[str]]:
    """The rows that turn one state of an audit into the next."""
    for record, names in FIELDS.items():
        old, new = before[record], after[record]
        if new == old:
            continue
        if len(new) < len(old):
            yield row(audit_id, "keep", item=record, n=len(new))
        for position, fields in enumerate(new):
            if position >= len(old) or fields != old[position]:
                replaces = position + 1 if position < len(old) else None
                yield row(audit_id, record, replaces=replaces, **dict(zip(names, fields, strict=True)))


def apply(records: Records, cells: Sequence[str]) -> None:
    """Carry out one row of `changes`. Raises LookupError or ValueError for a row that is none."""
    record = cells[2]
    if record == "keep":
        del records[cells[AT["item"]]][int(cells[AT["n"]]) :]
        return
    read = [reader(cell) if (cell := cells[position]) else blank for position, reader, blank in _READERS[record]]
    fields = Measurement._make(read) if record == "measurement" else tuple(read)
    if replaces := cells[AT["replaces"]]:
        records[record][int(replaces) - 1] = fields
    else:
        records[record].append(fields)
