"""What the checks of an audit found, and the ways to look it up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import InputError, suggest
from ..metrics.counts import SELECTION
from ..registry import dimension
from ..settings import Settings
from ..settings.models import KINDS
from ..text import MISSING
from .groups import Attribute, Layer, Parts, crossings, intersections
from .measurement import PLACE, POSITIONS, Fact, Finding, Measurement, place_of
from .words import Words

_NARROWEST_FIRST = ("group", "metric", "item", "attribute", "variant", "model")


@dataclass(frozen=True)
class Results:
    settings: Settings = field(default_factory=Settings)
    measurements: tuple[Measurement, ...] = ()
    findings: tuple[Finding, ...] = ()
    provenance: tuple[Fact, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    layers: tuple[Layer, ...] = ()

    @cached_property
    def facts(self) -> Mapping[str, str]:
        """The provenance as text, by name."""
        return {fact.key: fact.text for fact in self.provenance}

    def fact(self, name: str, about: str = "", attribute: str = "") -> str:
        return self.facts.get(Fact(name, "", about, attribute).key, "")

    def facts_named(self, name: str) -> dict[str, str]:
        """The text of each, by what it is about."""
        return {fact.about: fact.text for fact in self.provenance if fact.name == name}

    @cached_property
    def _intersections(self) -> dict[tuple[str, str], Parts]:
        return intersections(self.attributes)

    def parts(self, attribute: str, group: str = "") -> Parts:
        """The single attributes and groups that an intersection is made of. Anything else is its own one part."""
        return self._intersections.get((attribute, group), ((attribute, group),))

    def unknown_parts(self, attribute: str, group: str) -> int:
        """How many of a group's one or two parts are not known: blank, or a value that says so."""
        return sum(part in self._unknown for part in self.parts(attribute, group))

    @cached_property
    def _unknown(self) -> set[tuple[str, str]]:
        return {(each.name, value) for each in self.attributes for value in (MISSING, *each.unknown)}

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        """Where several were audited, their columns, each of which is the `model` of its figures."""
        return tuple(self.facts_named("decision"))

    def is_stand_in(self, model: str) -> bool:
        """Whether it was trained for the audit, and so says nothing of the system itself."""
        return model in KINDS and model not in self.decisions

    def step_of(self, figure: Measurement) -> str:
        """Its stage or cut, if any. A Local Law 144 figure has that as its `model`, since its variant is taken."""
        name = figure.model if figure.variant == SELECTION else figure.variant
        return name if name in self.settings.steps else ""

    def model_of(self, figure: Measurement) -> str:
        """Its `model`, unless that names a stage, a cut or an amount."""
        is_amount = dimension(figure.dimension).regressed and figure.model not in self.decisions
        return "" if is_amount or (figure.variant == SELECTION and self.step_of(figure)) else figure.model

    def is_pair(self, attribute: str) -> bool:
        return (attribute, "") in self._intersections

    def levels(self, kind: str) -> tuple[str, ...]:
        """The strata, periods or score bands, in order."""
        return next((layer.levels for layer in self.layers if layer.kind == kind), ())

    @cached_property
    def _indexes(self) -> dict[tuple[str | None, str], Mapping[Any, list[Measurement]]]:
        return {}

    def _having(self, dimension: str | None, name: str, value: str) -> Sequence[Measurement]:
        """Those of a dimension, or of all, with this value in one field. Each index is made on first use."""
        if (dimension, name) not in self._indexes:
            index, position = defaultdict(list), POSITIONS[name]
            for figure in self.measurements if dimension is None else self._having(None, "dimension", dimension):
                index[figure[position]].append(figure)
            self._indexes[dimension, name] = index
        return self._indexes[dimension, name].get(value, ())

    def select(self, dimension: str | None = None, **fields: str) -> list[Measurement]:
        """The measurements whose fields have these values, in recorded order."""
        if unknown := fields.keys() - POSITIONS.keys():
            raise InputError(f"A measurement has no '{min(unknown)}'.", suggest(min(unknown), PLACE))
        if narrowest := next((name for name in _NARROWEST_FIRST if fields.get(name)), ""):
            chosen = self._having(dimension, narrowest, fields.pop(narrowest))
        else:
            chosen = self.measurements if dimension is None else self._having(None, "dimension", dimension)
        for name, value in fields.items():
            position = POSITIONS[name]
            chosen = [measurement for measurement in chosen if measurement[position] == value]
        return list(chosen)

    def get(self, metric: str, **fields: str) -> Measurement:
        """One measurement. Its model, variant, attribute, group and item are empty unless given."""
        wanted = dict.fromkeys(("model", "variant", "attribute", "group", "item"), "") | fields
        found = self.select(metric=metric, **wanted)
        if len(found) != 1:
            raise InputError(
                f"{len(found)} measurements of '{metric}' match {fields}.",
                remedy="Name the dimension, attribute and group; select() lists what is there.",
            )
        return found[0]

    @property
    def rows_read(self) -> float | None:
        return next((figure.value for figure in self.select("data", metric="rows_read")), None)

    def verdicts(self) -> set[str]:
        """Every verdict that occurred."""
        return ({m.verdict for m in self.measurements} | {f.verdict for f in self.findings}) - {""}

    @cached_property
    def _by_place(self) -> dict[tuple[str, ...], Measurement]:
        return dict(zip(map(place_of, self.measurements), self.measurements, strict=True))

    def find(self, place: Measurement) -> Measurement | None:
        return self._by_place.get(place.key)

    @cached_property
    def words(self) -> Words:
        return Words(self.settings, self._intersections | crossings(self.layers))
