"""The news-source audit: which outlets' coverage of the same events lies apart from the others'."""

from typing import Any

from ..errors import InputError
from ..progress import Progress, quiet
from ..readers import reading
from ..result import Audit
from ..settings import Settings
from ..settings.studies import SOURCE_SETTINGS


def run(settings: Settings, rows: Any = None, progress: Progress = quiet) -> Audit:
    settings = settings.only(SOURCE_SETTINGS)
    for name in ("outlet", "event", "text"):
        if not getattr(settings, name):
            raise InputError(f"No {name} column was named.", "Give a column to each of --outlet, --event and --text.")
    with reading(settings, rows, progress, "Reading articles") as (opened, progress):
        from .articles import read

        corpus = read(opened, settings)
        facts = opened.facts()
    from .measure import measure

    return Audit.of(settings.anchored(), [*facts, *measure(corpus, settings, progress)], kind="sources")
