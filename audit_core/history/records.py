"""An audit as lists of records, and a record as a row. docs/reference/history.md describes the format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import repeat, zip_longest
from typing import Any

from ..errors import InputError
from ..result import Answer, Attribute, Audit, Checklist, Fact, Finding, Layer, Link, Measurement, Question, Review
from ..result.measurement import FIELDS, PLACE
from ..result.problems.reviews import ACTION
from ..settings import Settings
from ..settings.specs import ColumnSpec
from ..stats.rates import Rate
from .cells import cell_number, cell_text, number_cell, text_cell

FORMAT = 2
FORMATS = ("1", "2")
"""They share their columns, so one file can hold saves of both."""
COLUMNS = (
    "format",
    "audit",
    "record",
    *FIELDS,
    "code",
    "text",
    "replaces",
    "created",
    "kind",
    "release",
    "place",
    "check",
)
AT = {name: position for position, name in enumerate(COLUMNS)}
RECORDS = {
    "setting": ("item", "text", "attribute"),
    "draft": ("item", "text", "attribute"),
    "fact": ("item", "text", "variant", "attribute"),
    "group": ("attribute", "group", "code"),
    "part": ("attribute", "item"),
    "level": ("code", "attribute", "item"),
    "finding": ("code", "verdict", "text", *PLACE, "value"),
    "checklist": ("variant", "item", "code", "text"),
    "question": ("variant", "item", "group", "text", "code"),
    "evidence": ("variant", "item", "n", "metric", "verdict"),
    "article": ("variant", "item", "text"),
    "answer": ("variant", "item", "code", "text", "verdict", "attribute", "group", "model", "metric"),
    "review": ("code", *PLACE, "verdict", "text"),
    "action": ("code", *PLACE, "verdict", "text"),
    "measurement": (*FIELDS, "code", "text"),
    "comparator": ("code", *PLACE, "text"),
}
"""The lists that make up an audit, and the columns that hold each record's fields."""
KEEP = "keep"
"""The row that cuts a list short."""
UNKNOWN_SETTING = "setting"
"""The name of a fact that holds a setting which this release cannot use."""
# Recorded even at their defaults, which a later release may change.
_ALWAYS = ("confidence", "impact_band", "error_band", "seed")
_UNKNOWN = "unknown"
_NUMBERS = ("value", "low", "high", "n", "replaces")

Records = dict[str, list[tuple[Any, ...]]]
Row = Sequence[str]


def numbers_in(record: str) -> tuple[str, ...]:
    """The columns that hold numbers. A rate's numerator and effective sample size are in `code` and `text`."""
    return (*_NUMBERS, "code", "text") if record == "measurement" else _NUMBERS


_READERS: dict[str, list[tuple[int, Callable[[str], Any], Any]]] = {
    record: [
        (AT[name], cell_number, None) if name in numbers_in(record) else (AT[name], cell_text, "") for name in names
    ]
    for record, names in RECORDS.items()
}


def no_records() -> Records:
    return {record: [] for record in RECORDS}


def records_of(audit: Audit) -> Records:
    questions = [(each.name, question) for each in audit.checklists for question in each.questions]
    return {
        "setting": _setting_records(audit.settings),
        "draft": _setting_records(audit.draft) if audit.draft else [],
        "fact": list(audit.provenance),
        "group": [
            (each.name, group, _UNKNOWN if group in each.unknown else "")
            for each in audit.attributes
            for group in each.groups
        ],
        "part": [(each.name, part) for each in audit.attributes for part in each.parts],
        "level": [(each.kind, each.column, level) for each in audit.layers for level in each.levels],
        "finding": [(f.code, f.verdict, f.message, *f.place.key, f.weight) for f in audit.findings],
        "checklist": [(each.name, each.title, each.version, each.credit) for each in audit.checklists],
        "question": [(name, q.id, q.category, q.text, q.help) for name, q in questions],
        "evidence": [
            (name, q.id, number, *pair)
            for name, q in questions
            for number, link in enumerate(q.evidence, 1)
            for pair in zip_longest(link.metrics, link.contradicted_by, fillvalue="")
        ],
        "article": [(name, q.id, article) for name, q in questions for article in q.articles],
        "answer": [
            (
                a.checklist,
                a.question,
                a.answer,
                a.note,
                "carried" if a.carried else "",
                a.by,
                a.document,
                a.sheet,
                a.role,
            )
            for a in audit.answers
        ],
        "review": [(*review.key, review.status, review.note) for review in audit.reviews],
        "action": [
            (*review.key, name, str(value))
            for review in audit.reviews
            for name in (*ACTION, "rank")
            if (value := getattr(review, name))
        ],
        "measurement": [(*figure.row(), *_rate_cells(figure)) for figure in audit.measurements],
        "comparator": [(*finding.key, finding.against) for finding in audit.findings if finding.against]
        + [("", *figure.key, figure.against) for figure in audit.measurements if figure.against],
    }


def _rate_cells(figure: Measurement) -> tuple[float | None, float | None]:
    rate = figure.rate
    return (None, None) if rate is None else (rate.hits, None if rate.effective == rate.people else rate.effective)


def _measurement(record: tuple[Any, ...]) -> Measurement:
    people, _, hits, effective = record[-4:]
    rate = None if hits is None or people is None else Rate(hits, people if effective is None else effective, people)
    return Measurement._make((*record[:-2], rate, False, ""))


def _setting_records(settings: Settings) -> list[tuple[Any, ...]]:
    options = settings.changed() | {name.replace("_", "-"): getattr(settings, name) for name in _ALWAYS}
    return [
        (name, str(each), each.column if isinstance(each, ColumnSpec) else "")
        for name, value in options.items()
        for each in ((value or [""]) if isinstance(value, tuple) else [value])
    ]


def audit_of(records: Records, known: Settings | None = None, **about: Any) -> Audit:
    """`known` are its settings, where they have been read already."""
    settings, unknown = (known, []) if known else settings_of(records["setting"])
    against = {tuple(key): group for *key, group in records["comparator"]}
    of_figures = {key[1:]: group for key, group in against.items() if not key[0]}
    figures = map(_measurement, records["measurement"])
    unknown_groups = _lists(each[:2] for each in records["group"] if each[2] == _UNKNOWN)
    findings = (Finding(*fields) for fields in records["finding"])
    return Audit(
        settings=settings,
        draft=settings_of(records["draft"])[0] if records["draft"] else None,
        measurements=tuple(m.at(against=of_figures[m.key]) if m.key in of_figures else m for m in figures),
        findings=tuple(f._replace(against=against[f.key]) if f.key in against else f for f in findings),
        provenance=tuple(dict.fromkeys((*map(Fact._make, records["fact"]), *unknown))),
        attributes=(
            *(
                Attribute(name, groups, unknown=unknown_groups.get((name,), ()))
                for (name,), groups in _lists(each[:2] for each in records["group"]).items()
            ),
            *(Attribute(name, parts=parts) for (name,), parts in _lists(records["part"]).items()),
        ),
        layers=tuple(Layer(kind, column, levels) for (kind, column), levels in _lists(records["level"]).items()),
        checklists=tuple(_checklists(records)),
        answers=tuple(Answer._make((*each[:4], bool(each[4]), *each[5:])) for each in records["answer"]),
        reviews=tuple(_reviews(records)),
        **about,
    )


def _reviews(records: Records) -> Iterator[Review]:
    plans = _lists((*key, (name, int(text) if name == "rank" else text)) for *key, name, text in records["action"])
    for *key, status, note in records["review"]:
        yield Review(tuple(key), status, note, **dict(plans.get(tuple(key), ())))


def _lists(records: Iterable[tuple[Any, ...]]) -> dict[tuple[Any, ...], tuple[Any, ...]]:
    """The last fields of records, by the fields before them."""
    found: dict[tuple[Any, ...], list[Any]] = {}
    for *owner, last in records:
        found.setdefault(tuple(owner), []).append(last)
    return {owner: tuple(values) for owner, values in found.items()}


def _checklists(records: Records) -> Iterator[Checklist]:
    pairs = _lists((name, key, number, (metric, verdict)) for name, key, number, metric, verdict in records["evidence"])
    links = _lists(
        (name, key, Link(*(tuple(filter(None, side)) for side in zip(*found, strict=True))))
        for (name, key, _), found in pairs.items()
    )
    articles = _lists(records["article"])
    questions = _lists(
        (name, Question(key, category, text, help, links.get((name, key), ()), articles.get((name, key), ())))
        for name, key, category, text, help in records["question"]
    )
    for name, title, version, credit in records["checklist"]:
        yield Checklist(name, title, version, questions.get((name,), ()), credit)


def settings_of(recorded: list[tuple[Any, ...]]) -> tuple[Settings, list[Fact]]:
    """The settings, and as facts those that only another release understands."""
    # The audits of one system mostly differ in their data alone, so the rest is read once.
    settings, unknown = _settings_of(tuple(each for each in recorded if each[0] != "data"))
    return replace(settings, data=tuple(text for name, text, _ in recorded if name == "data")), list(unknown)


@lru_cache(maxsize=64)
def _settings_of(recorded: tuple[tuple[Any, ...], ...]) -> tuple[Settings, list[Fact]]:
    listed = _lists((name, text) for name, text, _ in recorded)
    options = {name: texts[0] if len(texts) == 1 else texts for (name,), texts in listed.items()}
    settings, unknown = Settings(), []
    try:
        settings = settings.updated(options)
    except InputError:
        for name, value in options.items():
            try:
                settings = settings.updated({name: value})
            except InputError:
                unknown.append(Fact(UNKNOWN_SETTING, ", ".join(listed[name,]), name))
    return settings.fitted([column for _, _, column in recorded if column]), unknown


def row(audit_id: str, record: str, **fields: Any) -> list[str]:
    [cells] = _rows(audit_id, record, tuple(fields), [tuple(fields.values())])
    return list(cells)


def _rows(audit_id: str, record: str, names: Sequence[str], values: Sequence[tuple[Any, ...]]) -> Iterator[Row]:
    """Made a column at a time, which is far quicker for an audit of many figures."""
    constant = {"format": str(FORMAT), "audit": text_cell(audit_id), "record": record}
    columns: dict[str, Iterable[str]] = {name: repeat(constant.get(name, ""), len(values)) for name in COLUMNS}
    for name, column in zip(names, zip(*values, strict=True), strict=False):
        columns[name] = map(number_cell if name in numbers_in(record) else text_cell, column)
    return zip(*columns.values(), strict=True)


def changes(audit_id: str, before: Records, after: Records) -> Iterator[Row]:
    """The rows that turn one state of an audit into the next."""
    for record, names in RECORDS.items():
        old, new = before[record], after[record]
        if new == old:
            continue
        if len(new) < len(old):
            yield row(audit_id, KEEP, item=record, n=len(new))
        replaced = [(*now, at) for at, (was, now) in enumerate(zip(old, new, strict=False), 1) if now != was]
        yield from _rows(audit_id, record, (*names, "replaces"), replaced)
        yield from _rows(audit_id, record, names, new[len(old) :])


def apply(records: Records, cells: Sequence[str]) -> None:
    """Carry out one row of `changes`. Raises LookupError or ValueError for a row that is none."""
    record = cells[2]
    if record == KEEP:
        del records[cells[AT["item"]]][int(cells[AT["n"]]) :]
        return
    fields = tuple(
        [reader(cell) if (cell := cells[position]) else blank for position, reader, blank in _READERS[record]]
    )
    if replaces := cells[AT["replaces"]]:
        records[record][int(replaces) - 1] = fields
    else:
        records[record].append(fields)
