"""The news-source audit: which outlets' coverage of the same events lies apart from the others'."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from ..errors import InputError
from ..progress import Progress, quiet
from ..readers import open_table
from ..result import Audit
from ..settings import Settings
from ..settings.studies import SOURCE_SETTINGS, only

if TYPE_CHECKING:
    from ..readers.table import SourceTable


def run(settings: Settings, table: "SourceTable | None" = None, progress: Progress = quiet) -> Audit:
    settings = only(settings, SOURCE_SETTINGS)
    for name in ("outlet", "event", "text"):
        if not getattr(settings, name):
            raise InputError(
                f"No {name} column was named.", "Give --outlet COL, --event COL and at least one --text COL."
            )
    with nullcontext(table) if table else open_table(settings) as opened:
        progress("Reading articles", None)
        from .articles import read

        corpus = read(opened, settings)
        facts = opened.facts()
    from .measure import measure

    return Audit.of(settings.anchored(), [*facts, *measure(corpus, settings, progress)], kind="sources")
