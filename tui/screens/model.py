"""The Models tab: choose models and checks, run them, and go on to refused cases and exports."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult

from audit_core.errors import InputError
from audit_core.models import requested
from audit_core.progress import Progress
from audit_core.registry import MODEL_CHECKS, OPTIONAL
from audit_core.settings import Settings
from audit_core.settings.models import KINDS
from audit_core.views.sections.modelling import models_in
from audit_core.views.sections.models import described
from audit_core.views.types import Note

from ..jobs.child_process import load_ahead
from ..widgets.browser import PickFile
from ..widgets.dialogs import Choose, ChooseMany, Confirm
from ..widgets.menu import Choice, Menu
from ..widgets.text import plain
from ..widgets.views import ViewList
from .base import Pane, SessionDialog
from .model_cases import Ballot, CaseList
from .model_export import export_model
from .settings import CHECKS, SettingRows

if TYPE_CHECKING:
    from audit_core.models.inspection import OpenModels

KIND_NAMES = ("decision tree", "logistic regression", "random forest", "support vector machine", "neural network")
TRAINING = ("model_rows", "tree_depth", "mitigate", "seed")
OWN = (
    "model_threshold",
    "lower_scores",
    "model_outcome",
    "other_decisions",
    "train",
    "model_command",
    "model_timeout",
)
ATTACKS_AND_COST = ("attack_features", "attack_distance", "attack_queries", "watts", "co2_per_kwh")
NO_MODEL = "tree, unless you choose others"
DATA_ENDINGS = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".sav", ".dta", ".db", ".yaml", ".yml")
NO_CHECKS = "accuracy and fairness only"
OWN_UNSET = "cut-off, training rows, scoring command"
HELP = {
    "models": "Train any of five kinds on 70% of the rows, and test on rows that they have not seen.",
    "file": "Your own model: a LightGBM, XGBoost, CatBoost, skops or ONNX file, or a pickle that you trust.",
    "own": "Its cut-off, the rows that it was trained on, or a command that scores rows in place of a file.",
    "checks": "Mitigation and robustness together also give the trade-offs.",
    "more": "Sample size, tree depth, the attacks' budget, and the factors for energy and CO2.",
    "run": "Runs the whole audit with these models, and opens the results.",
    "cases": "Shapley values, a local surrogate and a counterfactual, side by side. No case is saved.",
    "export": "Write a model, a mitigation or a less discriminatory alternative to a file, or its decisions as CSV.",
}


class MoreSettings(SessionDialog):
    def __init__(self, title: str, fields: Sequence[str]) -> None:
        super().__init__(title)
        self.fields = fields

    def body(self) -> ComposeResult:
        self.menu = Menu()
        self._draw()
        yield self.menu
        yield self.menu.help_line

    def _draw(self) -> None:
        rows = SettingRows(self.app, change=self._change)
        self.menu.show(map(rows.row, self.fields))

    def _change(self, **fields: Any) -> None:
        self.app.change(**fields)
        if "model_command" in fields:
            self.session.settings = self.session.settings.confirmed()
        self._draw()


class ModelPane(Pane):
    DEFAULT_CSS = "ModelPane > Menu { height: auto; } ModelPane > ViewList { border-top: solid ansi_bright_black; }"

    def __init__(self) -> None:
        super().__init__()
        self.models: OpenModels | None = None
        self._made_of: object = None
        self.votes: dict[Ballot, str] = {}
        self.menu, self.list = Menu(), ViewList("After a run, this shows the features that each model uses.")

    @property
    def _settings(self) -> Settings:
        settings = self.session.settings
        return settings if settings.has_model else settings.updated({"model": KINDS[0]})

    def compose(self) -> ComposeResult:
        yield from (self.menu, self.menu.help_line, self.list)

    def on_mount(self) -> None:
        load_ahead("audit_core.models.check")

    def draw(self) -> None:
        settings, audit = self.session.settings, self.session.audit
        models = ", ".join(Path(name).name for name in (*settings.model, settings.model_command and "command") if name)
        cutoff = settings.model_threshold and f"cut-off {settings.model_threshold}"
        own = ", ".join(filter(None, (cutoff, Path(settings.train).name, settings.without_secrets().model_command)))
        checks = ", ".join(filter(settings.wants, MODEL_CHECKS))
        row = SettingRows(self.app).row
        self.menu.show(
            [
                Choice("models", "Models", plain(models) or NO_MODEL, HELP["models"], self.choose_models),
                Choice("file", "Add a model file", "a booster, skops, ONNX or pickle", HELP["file"], self.choose_file),
                Choice("own", "Your own model", plain(own) or OWN_UNSET, HELP["own"], self.choose_own),
                Choice("checks", "Checks", plain(checks) or NO_CHECKS, HELP["checks"], self.choose_checks),
                row("exclude"),
                row("fixed"),
                Choice("more", "More settings", "", HELP["more"], self.choose_more),
                Choice("run", plain("Run the audit", "bold"), "", HELP["run"], self.choose_run),
                Choice("cases", plain("Explain refused cases", "bold"), "", HELP["cases"], self.choose_cases),
                Choice("export", plain("Export a model or decisions", "bold"), "", HELP["export"], self.choose_export),
            ]
        )
        self.list.show(Note(described(audit, name)) for name in models_in(audit, "fairness"))

    def choose_models(self) -> None:
        typed = [requested.kind_of(name) or name for name in self._settings.model]
        own = (Choice(name, Path(name).name, name) for name in typed if name not in KINDS)
        choices = [*map(Choice, KINDS, KINDS, KIND_NAMES), *own]
        dialog = ChooseMany("Models", choices, typed, "Untick all to go back to an audit of the data alone.")
        self.app.ask(dialog, lambda ticked: self.app.change(model=ticked))

    def choose_file(self) -> None:
        def add(path: Path) -> None:
            self.app.change(model=tuple(dict.fromkeys([*self.session.settings.model, str(path)])))

        self.app.ask(PickFile("Add a model file", last=DATA_ENDINGS), add)

    def choose_checks(self) -> None:
        wanted = list(filter(self.session.settings.wants, OPTIONAL))
        dialog = ChooseMany("Checks", (Choice(name, name, CHECKS[name]) for name in MODEL_CHECKS), wanted)
        self.app.ask(dialog, lambda ticked: self.app.change(checks=ticked))

    def choose_more(self) -> None:
        self.app.push_screen(MoreSettings("More settings", TRAINING + ATTACKS_AND_COST))

    def choose_own(self) -> None:
        self.app.push_screen(MoreSettings("Your own model", OWN))

    def choose_run(self) -> None:
        def run(trust: bool) -> None:
            self.app.revise(self._settings)
            self.app.run_audit(trust_model=trust)

        self.app.opener.need(partial(self._with_trust, run))

    def choose_cases(self) -> None:
        def listed(models: "OpenModels", model: str) -> None:
            def show(refusals: Any) -> None:
                self.app.push_screen(CaseList(models, model, refusals, self.votes))

            self.app.jobs.start("Finding the refused cases", partial(models.refusals, model), show)

        self._with_model(listed)

    def choose_export(self) -> None:
        self._with_model(partial(export_model, self.app))

    def _with_trust(self, then: Callable[[bool], object]) -> None:
        """Trust is asked for each time that a file is loaded, and is stored nowhere."""

        def confirmed(_: object) -> None:
            if self.session.settings.model_command == settings.model_command:
                self.session.settings = self.session.settings.confirmed()
            self._with_trust(then)

        def refused(error: InputError) -> None:
            if isinstance(error, requested.Unconfirmed):
                text = f"{error.cause}\nIt would be sent the rows, and have all your rights on this machine."
                self.app.ask(Confirm("Run this command?", text, yes="Yes, run it"), confirmed)
                return
            if not isinstance(error, requested.Untrusted):
                self.app.fail(error)
                return
            text = f"{error.cause}\nThat code would have all your rights on this machine."
            dialog = Confirm("Do you trust whoever made this model?", text, yes="Yes, load it")
            self.app.ask(dialog, then)

        settings = self._settings
        self.app.jobs.start(
            "Checking the models", lambda _: requested.precheck(settings, False), lambda _: then(False), refused
        )

    def _with_model(self, then: "Callable[[OpenModels, str], object]") -> None:
        def ready(models: "OpenModels") -> None:
            if len(models.models) == 1:
                then(models, *models.models)
            else:
                self.app.ask(Choose("Which model?", map(Choice, models.models, models.models)), partial(then, models))

        def prepare(trust: bool) -> None:
            settings, table, made_of = self._settings, self.session.table, self._ingredients()

            def keep(models: "OpenModels") -> None:
                self.models, self._made_of = models, made_of
                ready(models)

            def work(progress: Progress) -> "OpenModels":
                from ..jobs.models import open_models

                assert table
                return open_models(settings, table, trust, progress)

            self.app.jobs.start("Preparing the models", work, keep)

        def start() -> None:
            if self.models and self._made_of == self._ingredients():
                ready(self.models)
                return
            if self.models and self.models.settings == self._settings:
                self.app.tell("The data or a model file was read afresh, so the models are prepared again.")
            self._with_trust(lambda trust: self.app.opener.need(partial(prepare, trust)))

        self.app.opener.need(start)

    def _ingredients(self) -> object:
        return self._settings, self.session.table, self.session.inputs(self._settings)
