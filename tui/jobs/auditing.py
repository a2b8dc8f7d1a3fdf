"""What the child process keeps from one audit to the next: the open table, and the results of costly work."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from audit_core.progress import Progress, quiet, watched
from audit_core.result import Audit
from audit_core.reuse import KeptWork
from audit_core.secrets import is_address
from audit_core.settings import Settings
from audit_core.settings.editing import reading_of

from ..stamps import data_files, stamp

if TYPE_CHECKING:
    from audit_core.models.alternatives.search import AlternativeSearch
    from audit_core.models.model import Model
    from audit_core.readers.table import SourceTable


class AuditSeries:
    def __init__(self, kept: KeptWork) -> None:
        self._kept = kept
        self._table: SourceTable | None = None
        self._made_of: object = None

    def run(self, settings: Settings, trust_model: bool, history: Path, progress: Progress = quiet) -> Audit:
        from audit_core.runner import run

        with self._kept.in_use(), watched(progress) as progress:
            return run(settings, self._opened(settings, history, progress), progress, trust_model)

    def _opened(self, settings: Settings, history: Path, progress: Progress) -> "SourceTable | None":
        """Nothing for a database or Spark, which does not show that it has changed and so is asked afresh."""
        from audit_core.readers import open_table

        made_of = reading_of(settings), stamp(data_files(settings), history)
        if made_of != self._made_of:
            self.close()
        if not (self._table or any(map(is_address, settings.data))):
            progress("Reading the data", None)
            self._table, self._made_of = open_table(settings), made_of
        return self._table

    def close(self) -> None:
        table, self._table = self._table, None
        if table:
            table.close()


_kept = KeptWork()
_series = AuditSeries(_kept)


def audit(settings: Settings, trust_model: bool, history: Path, progress: Progress) -> Audit:
    return _series.run(settings, trust_model, history, progress)


def fit(tasks: "Sequence[Callable[[], Model]]", step: str, progress: Progress) -> "list[Model]":
    from audit_core.models.threads import together

    with _kept.in_use():
        return together(tasks, step, progress)


def search(model: "Model", settings: Settings, progress: Progress) -> "AlternativeSearch":
    from audit_core.models.alternatives.search import search

    with _kept.in_use():
        return search(model, settings, progress)
