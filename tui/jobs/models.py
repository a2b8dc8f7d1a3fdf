"""The app's open models, whose fits are done in the child process."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from audit_core.models.inspection import OpenModels
from audit_core.models.model import Model
from audit_core.models.refitting import why_not_refittable
from audit_core.progress import Progress, quiet
from audit_core.readers.table import SourceTable
from audit_core.settings import Settings

from . import auditing
from .child_process import ChildProcess

if TYPE_CHECKING:
    from audit_core.models.alternatives.search import AlternativeSearch


def _fitting(tasks: Sequence[Callable[[], Model]], step: str, progress: Progress) -> list[Model]:
    progress(step, None)
    return list(ChildProcess(auditing.fit, tasks, step).until_cancelled(progress))


class StoppableModels(OpenModels):
    """A fit in a thread cannot be stopped, and the child may have the audit's own still at hand."""

    @cached_property
    def _found(self) -> "dict[str, AlternativeSearch]":
        return {}

    def alternatives(self, model: str = "", progress: Progress = quiet) -> "AlternativeSearch":
        subject = self.model(model)
        if why_not_refittable(subject):  # It is refused at once, and may be of a kind that cannot be sent.
            return super().alternatives(model, progress)
        if subject.name not in self._found:
            self._found[subject.name] = ChildProcess(auditing.search, subject, self.settings).until_cancelled(progress)
        return self._found[subject.name]


def open_models(settings: Settings, table: SourceTable, trust_model: bool, progress: Progress) -> OpenModels:
    return StoppableModels.open(settings, table, progress, trust_model, _fitting)
