"""The articles to compare, and an account of those that cannot be used."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..counting.numbers import Cells
from ..counting.sample import text_rows
from ..errors import InputError
from ..readers.table import SourceTable
from ..settings import Settings
from ..text import counted, fold
from .boilerplate import Article

MOST_ARTICLES = 200_000
MOST_OUTLETS = 100
MOST_EVENTS = 500
MOST_PAIRS = 100_000


class Corpus(NamedTuple):
    articles: list[Article]
    """Sorted, so that the order of the rows changes no figure."""
    fields: tuple[str, ...]
    left_out: Counter[str]


def read(table: SourceTable, settings: Settings) -> Corpus:
    fields = tuple(dict.fromkeys(map(table.find, settings.text)))
    columns = [table.find(settings.outlet), table.find(settings.event), *fields]
    if len(set(columns)) < len(columns):
        raise InputError("One column was named for two roles.", "Give --outlet, --event and --text their own.")
    rows = text_rows(table, columns, MOST_ARTICLES, settings.seed)
    missing = Cells(table, "", settings).declared
    outlets, events, *texts = (list(_cells(rows[column], missing(column))) for column in columns)

    kept: set[Article] = set()
    left_out: Counter[str] = Counter()
    for outlet, event, *text in zip(_one_spelling(outlets), _one_spelling(events), *texts, strict=True):
        article = Article(outlet, event, tuple(text))
        if not (outlet and event):
            left_out["no event" if outlet else "no outlet"] += 1
        elif not any(text):
            left_out["no text"] += 1
        elif article in kept:
            left_out["repeated text"] += 1  # Copies would pass for independent evidence.
        else:
            kept.add(article)
    if not kept:
        raise InputError(
            "No row has an outlet, an event and text.", "Check that --text names a column that is filled in."
        )
    check_comparable(kept)
    return Corpus(sorted(kept), fields, left_out)


def check_comparable(articles: Iterable[Article]) -> None:
    cells = {(article.outlet, article.event) for article in articles}
    outlets, events = {outlet for outlet, _ in cells}, Counter(event for _, event in cells)
    pairs = sum(present * (present - 1) // 2 for present in events.values())
    if len(outlets) == 1:
        raise InputError(
            f"Only one outlet, '{min(outlets)}', has articles with text.",
            "Add another outlet's articles, or check --outlet and --text.",
        )
    if not pairs:
        raise InputError("No event is covered by two outlets.", "--event should name the story that articles share.")
    for found, most, what in (
        (len(outlets), MOST_OUTLETS, "outlet"),
        (len(events), MOST_EVENTS, "event"),
        (pairs, MOST_PAIRS, "comparison"),
    ):
        if found > most:
            raise InputError(
                f"There are {counted(found, what)}, and the limit is {most:,}.",
                "Check --outlet and --event, or keep only the outlets and events that matter.",
            )


def _cells(column: Iterable[Any], unknown: set[str]) -> Iterator[str]:
    for cell in column:
        yield cell.strip() if isinstance(cell, str) and not (unknown and fold(cell) in unknown) else ""


def _one_spelling(names: list[str]) -> list[str]:
    uses = Counter(names)
    commonest = {fold(name): name for name in sorted(uses, key=lambda name: (uses[name], name))}
    shown = {name: commonest[fold(name)] for name in uses}
    return [shown[name] for name in names]
