"""The Models tab: choose models and checks, run them, and go on to refused cases and exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.widgets import Static

from audit_core.errors import InputError
from audit_core.models import requested
from audit_core.progress import Progress
from audit_core.registry import MODEL_CHECKS, OPTIONAL
from audit_core.settings import Settings
from audit_core.settings.models import KINDS
from audit_core.views.sections.modelling import models_in
from audit_core.views.sections.models import described
from audit_core.views.types import Note

from ..widgets.dialogs import Choose, ChooseMany, Confirm, Dialog, PickFile
from ..widgets.form import CHECKS, SettingsForm, edit, help_for, setting_row
from ..widgets.menu import Choice, Menu
from ..widgets.pane import Pane, plain
from ..widgets.views import ViewList
from .model_cases import CaseList
from .model_export import Export

if TYPE_CHECKING:
    from audit_core.models.inspection import OpenModels

KIND_NAMES = (
    "decision tree",
    "logistic regression",
    "random forest",
    "support vector machine",
    "neural network",
)
COLUMNS = {"exclude": "Columns left out", "fixed": "Fixed columns"}
HELP = {
    "models": "Train any of five kinds on 70% of the rows, and test on rows that they have not seen.",
    "file": "Audit a model of your own: a skops or ONNX file, or a pickle that you trust.",
    "checks": "Mitigation and robustness together also give the trade-offs.",
    "more": "Sample size, tree depth, the attacks' budget, and the factors for energy and CO2.",
    "run": "Runs the whole audit with these models, and opens the results.",
    "cases": "Shapley values, a local surrogate and a counterfactual, side by side. No case is saved.",
    "export": "Write a model or one of its mitigations as a skops file, or its decisions as CSV.",
    **{field: help_for(field) for field in COLUMNS},
}


class MoreSettings(Dialog):
    def body(self) -> ComposeResult:
        yield SettingsForm(
            *("model_rows", "tree_depth", "model_outcome", "mitigate", "seed"),
            *("attack_features", "attack_distance", "attack_queries", "watts", "co2_per_kwh"),
            labels={"co2_per_kwh": "CO2 per kWh", "mitigate": "Mitigate only"},
        )


class ModelPane(Pane):
    DEFAULT_CSS = """
    ModelPane > Menu { height: 9; }
    ModelPane > Static { height: 2; padding: 0 2; }
    ModelPane > ViewList { border-top: solid ansi_bright_black; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.models: OpenModels | None = None
        self.votes: dict[tuple[str, str, int, str], str] = {}
        """By audit, model, row and question, so that a second vote on a case replaces the first."""

    @property
    def _settings(self) -> Settings:
        settings = self.session.settings
        return settings if settings.model else settings.updated({"model": KINDS[0]})

    def compose(self) -> ComposeResult:
        yield Menu()
        yield Static()
        yield ViewList("After a run, this shows the features that each model uses.")

    def draw(self) -> None:
        settings, audit = self.session.settings, self.session.audit
        models = ", ".join(Path(name).name for name in settings.model)
        checks = ", ".join(filter(settings.wants, MODEL_CHECKS))
        self.query_one(Menu).show(
            [
                Choice("models", "Models", plain(models) if models else "tree"),
                Choice("file", "Add a model file", "skops, ONNX or pickle"),
                Choice("checks", "Checks", plain(checks) if checks else "accuracy and fairness only"),
                *(setting_row(settings, field, label) for field, label in COLUMNS.items()),
                Choice("more", "More settings"),
                Choice("run", plain("Run the audit", "bold")),
                Choice("cases", plain("Explain refused cases", "bold")),
                Choice("export", plain("Export a model or decisions", "bold")),
            ]
        )
        self.query_one(ViewList).show(Note(described(audit, name)) for name in models_in(audit, "fairness"))

    def on_menu_moved(self, event: Menu.Moved) -> None:
        self.query_one(Static).update(plain(HELP.get(event.value, ""), "dim"))

    def on_menu_chosen(self, event: Menu.Chosen) -> None:
        field, settings = event.value, self.session.settings
        if field in COLUMNS:
            edit(self, settings, field, COLUMNS[field], lambda value: self.shell.change(**{field: value}))
        else:
            getattr(self, f"choose_{field}")()

    def choose_models(self) -> None:
        typed = [requested.kind_of(name) or name for name in self._settings.model]
        own = (Choice(name, Path(name).name, name) for name in typed if name not in KINDS)
        choices = [*map(Choice, KINDS, KINDS, KIND_NAMES), *own]
        dialog = ChooseMany("Models", choices, typed, "Untick all to go back to an audit of the data alone.")
        self.shell.ask(dialog, lambda ticked: self.shell.change(model=ticked))

    def choose_file(self) -> None:
        def add(path: Path) -> None:
            self.shell.change(model=tuple(dict.fromkeys([*self.session.settings.model, str(path)])))

        self.shell.ask(PickFile("Add a model file"), add)

    def choose_checks(self) -> None:
        wanted = list(filter(self.session.settings.wants, OPTIONAL))
        dialog = ChooseMany("Checks", (Choice(name, name, CHECKS[name]) for name in MODEL_CHECKS), wanted)
        self.shell.ask(dialog, lambda ticked: self.shell.change(checks=ticked))

    def choose_more(self) -> None:
        self.app.push_screen(MoreSettings("More settings"))

    def choose_run(self) -> None:
        def run(trust: bool) -> None:
            self.shell.revise(self._settings)
            self.shell.run_audit("models", trust)

        self._with_trust(run)

    def choose_cases(self) -> None:
        def listed(models: "OpenModels", model: str) -> None:
            def show(refusals: Any) -> None:
                self.app.push_screen(CaseList(models, model, refusals, self.votes))

            self.shell.work("Finding the refused cases", partial(models.refusals, model), show)

        self._with_model(listed)

    def choose_export(self) -> None:
        self._with_model(lambda models, model: Export(self.shell, models, model).start())

    def _with_trust(self, then: Callable[[bool], object]) -> None:
        """Trust is asked for each time that a file is loaded, and is stored nowhere."""
        if self.session.table is None:
            self.shell.opener.need(partial(self._with_trust, then))
            return

        def refused(error: InputError) -> None:
            if not isinstance(error, requested.Untrusted):
                self.shell.fail(error)
                return
            text = f"{error.cause}\nThat code would have all your rights on this machine."
            dialog = Confirm("Do you trust whoever made this model?", text, yes="Yes, load it")
            self.shell.ask(dialog, lambda yes: yes and then(True))

        settings = self._settings
        self.shell.work(
            "Checking the models", lambda _: requested.precheck(settings, False), lambda _: then(False), refused
        )

    def _with_model(self, then: "Callable[[OpenModels, str], object]") -> None:
        def ready(models: "OpenModels") -> None:
            self.models = models
            if len(models.models) == 1:
                then(models, *models.models)
            else:
                self.shell.ask(
                    Choose("Which model?", (Choice(name, name) for name in models.models)),
                    partial(then, models),
                )

        def prepare(trust: bool) -> None:
            settings, table = self._settings, self.session.table

            def work(progress: Progress) -> "OpenModels":
                from audit_core.models.inspection import OpenModels

                assert table
                return OpenModels.open(settings, table, progress, trust)

            self.shell.work("Preparing the models", work, ready)

        if self.models and (self.models.settings, self.models.table) == (
            self._settings,
            self.session.table,
        ):
            ready(self.models)
        else:
            self._with_trust(prepare)
