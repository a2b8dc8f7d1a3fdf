"""The models of an audit, ready to be questioned: their refused cases, explanations and exports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..counting.sample import Sample, sample
from ..errors import InputError, suggest
from ..files import write_private
from ..progress import Progress, quiet
from ..readers.table import SourceTable
from ..result.words import Words
from ..settings import Settings
from ..settings.whole import NOTHING_TO_REFIT
from ..text import listed
from . import export, recorded, requested
from .attacks.unchangeable import unchangeable
from .deciders import Cutoff
from .loading.load import load
from .loading.own import OwnModel
from .loading.scorers import decides
from .mitigation.conclusion import caution
from .model import Model
from .threads import alone, together
from .training.file import ready_to_refit
from .training.train import most_rows, require_trainable, train
from .variants import MITIGATIONS, REFITTED, UNMITIGATED, VARIANTS, candidate_in

if TYPE_CHECKING:
    from .alternatives.search import AlternativeSearch
    from .explanations.cases import Case, Refusal
    from .explanations.shapley import Shapley

Fitting = Callable[[Sequence[Callable[[], Model]], str, Progress], list[Model]]


@dataclass
class OpenModels:
    """Nothing that is asked of it is recorded in history. Its table has to stay open."""

    settings: Settings
    table: SourceTable
    models: dict[str, Model]
    fixed: frozenset[str]
    fitting: Fitting = together
    """Runs fits, which reach no checkpoint. The app runs them in a process that it can kill."""
    _explainers: "dict[str, Shapley]" = field(default_factory=dict)
    _searches: "dict[str, AlternativeSearch]" = field(default_factory=dict)
    _mitigated: dict[tuple[str, str, str], Model] = field(default_factory=dict)

    @classmethod
    def open(
        cls,
        settings: Settings,
        table: SourceTable,
        progress: Progress = quiet,
        trust_model: bool = False,
        fitting: Fitting = together,
    ) -> "OpenModels":
        """Load and train the models. Files come first, so that a bad one is refused before any training."""
        requested.precheck(settings, trust_model)
        fixed = frozenset(map(table.find, settings.fixed))
        chosen = requested.chosen(settings)
        ready = {name: _load(path, settings, table, progress, trust_model) for name, path in chosen.items() if path}
        if settings.train and not ready:
            raise InputError(*NOTHING_TO_REFIT)
        ready = {name: ready_to_refit(model, table, settings) for name, model in ready.items()}
        if len(ready) == 1:
            [(name, own)] = ready.items()
            facts = alone(lambda: list(recorded.compared(own, settings)), f"Checking {name}", progress)
            ready[name] = replace(own, notes=(*own.notes, *facts)) if facts else own
        for name, own in ready.items():
            if decides(own.classifier):  # One that fails on these rows is refused before any other work.
                alone(own.decisions, f"Checking {name}", progress)
        if kinds := [name for name in chosen if name not in ready]:
            progress("Sampling rows", None)
            rows = sample(table, settings, settings.model_rows)
            require_trainable(rows)
            if len(rows) > (limit := most_rows(rows)):
                rows = sample(table, settings, limit)
                require_trainable(rows)
            tasks = [partial(train, kind, rows, settings) for kind in kinds]
            ready |= zip(kinds, fitting(tasks, f"Training {listed(kinds)}", progress), strict=True)
        return cls(settings, table, {name: ready[name] for name in chosen}, fixed, fitting)

    def model(self, name: str = "") -> Model:
        """A model by name; the first if none is given."""
        if name and name not in self.models:
            raise InputError(f"There is no model named '{name}' here.", remedy=suggest(name, self.models))
        return self.models[name or next(iter(self.models))]

    def refusals(self, model: str = "", progress: Progress = quiet) -> "list[Refusal]":
        """The cases of the sample that get the unfavourable outcome: held-out, wrongly refused ones first."""
        from .explanations.cases import Refusal

        subject, helps = self.model(model), self.settings.helps
        refused = np.flatnonzero(alone(subject.decisions, "Deciding", progress) != helps)
        columns = zip(
            subject.sample.positions[refused].tolist(),
            (None if np.isnan(label) else bool(label == helps) for label in subject.label[refused]),
            (subject.loaded | ~np.isin(refused, subject.split.training)).tolist(),
            map(tuple, subject.sample.groups.to_numpy(object)[refused]),
            strict=True,
        )
        found = {Refusal(*each) for each in columns}
        return sorted(found, key=lambda case: (not case.held_out, not case.wrongly, case.row))

    def explain(self, row: int, model: str = "", progress: Progress = quiet) -> "Case":
        """Three explanations of the refusal of a row, counted from 1."""
        subject = self.model(model)
        refusal = next((case for case in self.refusals(model) if case.row == row), None)
        positions = np.flatnonzero(subject.sample.positions == row)
        if refusal is None:
            cause = f"is not refused by {subject.name}" if len(positions) else "is not among the model's rows"
            raise InputError(f"Row {row} {cause}.", remedy="Choose one of the refused rows (`--cases`).")

        def work() -> "Case":
            from .explanations.cases import explain
            from .explanations.shapley import Shapley

            if subject.name not in self._explainers:
                self._explainers[subject.name] = Shapley(subject, self.settings.helps)
            shapley = self._explainers[subject.name]
            return explain(shapley, positions[0], refusal, self.unchangeable(subject), self.settings.attack_queries)

        return alone(work, f"Explaining row {row}", progress)

    def unchangeable(self, model: Model) -> frozenset[str]:
        return unchangeable(model, self.fixed)

    def export_model(
        self,
        path: str | Path,
        model: str = "",
        variant: str = UNMITIGATED,
        attribute: str = "",
        progress: Progress = quiet,
    ) -> str:
        """Write a model, or one of its mitigations, as a skops or joblib file. Returns any bar to deploying it."""
        requested.check_export(path, variant, self.settings, as_model=True)
        chosen, attribute = self._variant(model, variant, attribute, progress)
        write_private(
            path, alone(partial(export.model_file, chosen, Path(path), attribute), "Saving the model", progress)
        )
        return self._caution(chosen, variant)

    def export_decisions(
        self,
        path: str | Path,
        model: str = "",
        variant: str = UNMITIGATED,
        attribute: str = "",
        progress: Progress = quiet,
    ) -> str:
        """Write the decision for every row as CSV, in the user's own labels. Returns any bar to deploying them."""
        requested.check_export(path, variant, self.settings, as_model=False)
        chosen, attribute = self._variant(model, variant, attribute, progress)
        everyone: Sample = chosen.sample
        if len(chosen.rows) < everyone.population:
            progress("Reading every row", None)
            everyone = sample(
                self.table, self.settings, everyone.population, chosen.space.names, self.model(model).loaded
            )
        if len(everyone) < everyone.population:
            raise InputError(
                f"Decisions can be exported for at most {len(everyone):,} rows of this width.",
                remedy="Export the model instead, and apply it to the data in parts.",
            )
        write_private(path, alone(partial(export.decisions_file, chosen, everyone, attribute), "Deciding", progress))
        return self._caution(chosen, variant)

    def alternatives(self, model: str = "", progress: Progress = quiet) -> "AlternativeSearch":
        """The search that an audit with these settings reports. It is made once."""
        from .alternatives.search import search

        subject = self.model(model)
        if subject.name not in self._searches:
            self._searches[subject.name] = search(subject, self.settings, progress)
        return self._searches[subject.name]

    def _caution(self, chosen: Model, variant: str) -> str:
        cutoff, said = chosen.classifier, []
        if isinstance(cutoff, Cutoff) and chosen.fitted_here and chosen.named == (cutoff.positive,):
            said.append(f"It gives '{chosen.outcomes[1]}' from a chance of {cutoff.threshold:.4f}.")
        if wanted := candidate_in(variant):
            found = self.alternatives(chosen.name)
            if protected := found.bench.protected:
                said.append(f"No candidate uses {listed(map(Words(self.settings).column, protected), 12)}.")
            said.append(f"It is {found.described(found.candidate(wanted))}.")
        elif variant in MITIGATIONS:
            said.append(caution(chosen))
        return " ".join(said).strip()

    def _variant(self, model: str, variant: str, attribute: str, progress: Progress) -> tuple[Model, str]:
        subject = self.model(model)
        if variant == UNMITIGATED:
            return subject, ""
        if wanted := candidate_in(variant):
            if attribute:
                raise InputError("An alternative is not made for one attribute.", "Leave it out (`--attribute`).")
            fitted = self.alternatives(model, progress).candidate(wanted).model
            assert fitted
            return fitted, ""
        from .mitigation.methods import require_mitigable
        from .mitigation.results import why_not

        require_mitigable(subject)
        if variant == REFITTED:
            return self._mitigation(subject, "", variant, "Refitting", progress), ""
        attributes = list(subject.sample.groups)
        attribute = attribute or (attributes[0] if len(attributes) == 1 else "")
        if attribute not in attributes:
            raise InputError("Say which attribute to mitigate for (`--attribute`).", suggest(attribute, attributes))
        if reason := why_not(subject, attribute):
            raise InputError(reason, remedy="Join groups (`--group`), or choose another attribute.")
        step = f"Mitigating: {VARIANTS[variant].lower()}"
        return self._mitigation(subject, attribute, variant, step, progress), attribute

    def _mitigation(self, subject: Model, attribute: str, variant: str, step: str, progress: Progress) -> Model:
        """Fitted once, since a model and its decisions are often exported together."""
        from .mitigation.methods import mitigate

        if (key := (subject.name, attribute, variant)) not in self._mitigated:
            [self._mitigated[key]] = self.fitting([partial(mitigate, subject, attribute, variant)], step, progress)
        return self._mitigated[key]


def _load(
    path: Path | requested.Unsaved, settings: Settings, table: SourceTable, progress: Progress, trust_model: bool
) -> Model:
    step = f"Loading {path.name}"
    file = alone(partial(OwnModel.of, path, settings, trust_model), step, progress)
    names, columns = file.columns(table.columns), None
    if names:
        try:
            columns = [table.find(name) for name in names]
        except InputError as error:
            raise InputError(f"{path.name} needs a column that the data lacks. {error.cause}", error.remedy) from error
        if settings.label and table.find(settings.label) in columns:
            raise InputError(
                f"{path.name} takes the label, {settings.label}, as an input.",
                remedy="Check --label, or save the model again without that column.",
            )
    rows = sample(table, settings, settings.model_rows, columns, as_written=True)
    return alone(partial(load, file, rows, names, settings), step, progress)
