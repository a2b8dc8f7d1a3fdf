"""The imbalance study in the app."""

from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType

from audit_core.errors import InputError
from audit_core.files import write_private
from audit_core.settings.models import KINDS
from audit_core.study import Study, conduct

from ..widgets.dialogs import Ask, Choose
from ..widgets.form import Action
from ..widgets.menu import Choice
from .analysis import SideForm, SidePane
from .saving import typed_path, unused

PATIENCE = 15
"""Seconds for a stopped study to sum up its finished runs."""


class StudyPane(SidePane):
    KIND = "study"
    ABOUT = (
        "How much unfairness does imbalance in an attribute risk? Resamples its groups to five shapes, trains "
        "a model on each many times, and measures the gaps. Stopping early keeps the finished runs."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("w", "write_runs", "write runs")]

    study: Study | None = None

    def form(self) -> SideForm:
        return SideForm("seeds", "permutations", "split_first", action=Action("Run the study", self.start))

    @property
    def ready(self) -> bool:
        settings = self.settings
        return bool(settings.protected and settings.label and settings.outcome)

    def status(self) -> str:
        if self.session.table and not self.ready:
            return "In Columns, first choose a protected attribute, the label and its favourable value."
        return super().status()

    def start(self) -> None:
        self.shell.opener.need(self._choose_attribute)

    def _choose_attribute(self) -> None:
        protected = self.settings.protected
        if not self.ready:
            self.shell.tell(self.status())
        elif len(protected) == 1:
            self._choose_model(protected[0])
        else:
            self.shell.ask(Choose("Attribute to resample", (Choice(p, p) for p in protected)), self._choose_model)

    def _choose_model(self, attribute: str) -> None:
        def run(kind: str) -> None:
            settings = replace(self.settings, model=(kind,), attribute=attribute)
            self.shell.work_apart("Study", conduct, settings, done=self._finished, patience=PATIENCE)

        help = "The paper uses logistic. The others take far longer: try fewer seeds first."
        self.shell.ask(Choose("Model to train", (Choice(kind, kind) for kind in KINDS), "logistic", help), run)

    def _finished(self, study: Study) -> None:
        self.study = study
        self.keep(study.audit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # History holds the summaries alone, so the runs are at hand only for a study made just now.
        return bool(self.study) if action == "write_runs" else super().check_action(action, parameters)

    def action_write_runs(self) -> None:
        def write(typed: str) -> None:
            assert self.study
            if (path := typed_path(typed)).exists():
                raise InputError(f"{path} already exists.", remedy="Give another name.")
            write_private(path, self.study.runs_csv())

        offered = unused(self.session.folder / "study-runs.csv")
        dialog = Ask("Write the runs as CSV", offered, "One row for each model fitted.", write)
        self.shell.ask(dialog, lambda typed: self.shell.tell(f"Wrote {typed}"))
