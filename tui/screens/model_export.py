"""Exporting a model or its decisions: which variant, as what, and where."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit_core.models.requested import check_export
from audit_core.models.variants import ALTERNATIVE, MITIGATIONS, REFITTED, THRESHOLDS, UNMITIGATED, VARIANTS
from audit_core.views.sections.mitigation import is_barred
from audit_core.views.sections.modelling import figures, value

from ..widgets.dialogs import Ask, Choose
from ..widgets.menu import Choice
from .alternatives import choose_alternative
from .base import BaseApp
from .files import confirm_replacing, typed_path, unused

if TYPE_CHECKING:
    from audit_core.models.inspection import OpenModels

FORMS = (
    Choice(".csv", "Its decisions", "CSV, one line for each row of the data"),
    Choice(".skops", "The model", "a scikit-learn pipeline in a skops file"),
    Choice(".joblib", "The model, as joblib", "for steps that skops cannot save"),
)


class Variant(NamedTuple):
    name: str
    attribute: str = ""


def _variants(app: BaseApp, models: "OpenModels", model: str) -> Iterator[Choice]:
    yield Choice(Variant(UNMITIGATED), VARIANTS[UNMITIGATED])
    if models.model(model).loaded:
        yield Choice(Variant(REFITTED), VARIANTS[REFITTED], "on the mitigations' rows, with no mitigation")
    yield Choice(Variant(ALTERNATIVE), "A less discriminatory alternative", "search, and pick from the frontier")
    for attribute in models.model(model).sample.groups:
        yield Choice(None, f"Mitigated for {attribute}")
        for name in MITIGATIONS:
            found, about = figures(app.session.audit, "mitigation", model, variant=name, attribute=attribute), []
            if found and not (app.session.stale or app.session.outdated):
                about.append(f"accuracy {value(found.get('accuracy'))}, bias {value(found.get('bias_measure'))}")
            if about and is_barred(found):
                about.append("not deployable")
            elif name == THRESHOLDS:
                about.append(f"needs {attribute}")
            yield Choice(Variant(name, attribute), VARIANTS[name], ", ".join(about))


def export_model(app: BaseApp, models: "OpenModels", model: str) -> None:
    def ask_form(variant: Variant) -> None:
        if variant.name == ALTERNATIVE:
            choose_alternative(app, models, model, lambda name: ask_form(Variant(name)))
        else:
            app.ask(Choose("Export what?", FORMS), partial(ask_path, variant))

    def written(path: Path, caution: str) -> None:
        app.tell(f"Wrote {path}.")
        if caution:
            app.ask(Choose(f"Wrote {path.name}", [Choice(True, "Close")], lead=caution), lambda _: None)

    def ask_path(variant: Variant, suffix: str) -> None:
        def checked(typed: str) -> Path:
            path = app.session.folder / typed_path(typed)
            check_export(path, variant.name, models.settings, as_model=suffix != ".csv")
            return path

        def write(path: Path) -> None:
            export = models.export_model if suffix != ".csv" else models.export_decisions
            work = partial(export, path, model, variant.name, variant.attribute)
            app.jobs.start(f"Exporting {path.name}", work, partial(written, path))

        offered = unused(app.session.folder / f"{Path(model).stem}-{variant.name}{suffix}")
        dialog = Ask("Export to", offered, "Only you will be able to read the file.", checked)
        app.ask(dialog, lambda path: confirm_replacing(app, path, partial(write, path)))

    app.ask(Choose(f"Export which variant of {model}?", _variants(app, models, model)), ask_form)
