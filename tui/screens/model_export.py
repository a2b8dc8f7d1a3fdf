"""Exporting a model or its decisions: which variant, as what, and where."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from audit_core.models.requested import check_export
from audit_core.models.variants import THRESHOLDS, UNMITIGATED, VARIANTS
from audit_core.views.sections.modelling import figures, value

from ..widgets.dialogs import Ask, Choose, Confirm
from ..widgets.menu import Choice
from .saving import typed_path, unused

if TYPE_CHECKING:
    from audit_core.models.inspection import OpenModels

    from ..app.application import AuditApp


@dataclass
class Export:
    shell: "AuditApp"
    models: "OpenModels"
    model: str
    variant: str = UNMITIGATED
    attribute: str = ""
    suffix: str = ""

    def start(self) -> None:
        choices = [Choice((UNMITIGATED, ""), VARIANTS[UNMITIGATED])]
        for attribute in self.models.model(self.model).sample.groups:
            choices.append(Choice(None, f"Mitigated for {attribute}"))
            mitigations = (variant for variant in VARIANTS if variant != UNMITIGATED)
            choices += [Choice((each, attribute), VARIANTS[each], self._about(each, attribute)) for each in mitigations]
        self.shell.ask(Choose(f"Export which variant of {self.model}?", choices), self._ask_form)

    def _about(self, variant: str, attribute: str) -> str:
        session = self.shell.session
        found = figures(session.audit, "mitigation", self.model, variant=variant, attribute=attribute)
        measured = f"accuracy {value(found.get('accuracy'))}, bias {value(found.get('bias_measure'))}"
        parts = (measured * bool(found and not session.stale), f"needs {attribute}" * (variant == THRESHOLDS))
        return ", ".join(filter(None, parts))

    def _ask_form(self, chosen: tuple[str, str]) -> None:
        self.variant, self.attribute = chosen
        forms = [
            Choice(".csv", "Its decisions", "CSV, one line for each row of the data"),
            Choice(".skops", "The model", "a scikit-learn pipeline in a skops file"),
        ]
        self.shell.ask(Choose("Export what?", forms), self._ask_path)

    def _ask_path(self, suffix: str) -> None:
        self.suffix = suffix
        offered = self.shell.session.folder / f"{Path(self.model).stem}-{self.variant}{suffix}"
        dialog = Ask("Export to", unused(offered), "Only you will be able to read the file.", self._target)
        self.shell.ask(dialog, self._confirm)

    def _target(self, typed: str) -> Path:
        path = self.shell.session.folder / typed_path(typed)
        check_export(path, self.variant, self.models.settings, as_model=self.suffix == ".skops")
        return path

    def _confirm(self, typed: str) -> None:
        path = self._target(typed)
        if path.exists():
            dialog = Confirm("Replace the file?", f"{path} already exists.", yes="Yes, replace it")
            self.shell.ask(dialog, lambda yes: self._write(path) if yes else None)
        else:
            self._write(path)

    def _write(self, path: Path) -> None:
        write = self.models.export_model if self.suffix == ".skops" else self.models.export_decisions
        work = partial(write, path, self.model, self.variant, self.attribute)
        self.shell.work(f"Exporting {path.name}", work, lambda _: self.shell.tell(f"Wrote {path}"))
