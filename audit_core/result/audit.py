"""Everything that is known about one audit."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..settings import Settings
from ..settings.kept import KeptReferences
from ..settings.models import KINDS
from ..text import MISSING
from ..version import VERSION
from .checklist import Answer, Checklist, Review
from .groups import Attribute, Layer, Parts, intersections
from .measurement import FIELDS, Fact, Finding, Measurement
from .verdicts import severity

Entry = Measurement | Finding | Fact | Attribute | Layer
"""What a check yields."""


@dataclass(frozen=True)
class Audit:
    """Use `dataclasses.replace` for a changed copy."""

    settings: Settings = field(default_factory=Settings)
    measurements: tuple[Measurement, ...] = ()
    findings: tuple[Finding, ...] = ()
    provenance: tuple[Fact, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    layers: tuple[Layer, ...] = ()
    checklists: tuple[Checklist, ...] = ()
    answers: tuple[Answer, ...] = ()
    reviews: tuple[Review, ...] = ()
    kind: str = "audit"
    """audit, study, sources, checklist, imported or draft."""
    place: str = ""
    """Where the user stopped in the app."""
    draft: Settings | None = None
    """Settings that were changed in the app and not yet run. `settings` stay those of the results."""
    id: str = field(default_factory=lambda: "a" + os.urandom(5).hex())
    created: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    version: str = VERSION

    @classmethod
    def of(cls, settings: Settings, entries: Iterable[Entry], kind: str = "audit") -> "Audit":
        """Gather what checks yield, with the worst finding first."""
        gathered = list(entries)
        findings = (entry for entry in gathered if isinstance(entry, Finding))
        return cls(
            settings=replace(settings.without_secrets(), kept=KeptReferences()),
            measurements=tuple(entry for entry in gathered if isinstance(entry, Measurement)),
            findings=worst_first(findings),
            provenance=tuple({entry.key: entry for entry in gathered if isinstance(entry, Fact)}.values()),
            attributes=tuple(entry for entry in gathered if isinstance(entry, Attribute)),
            layers=tuple(dict.fromkeys(entry for entry in gathered if isinstance(entry, Layer) and entry.levels)),
            kind=kind,
        )

    @property
    def day(self) -> str:
        return self.created[:10]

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
        unknown = {(each.name, value) for each in self.attributes for value in (MISSING, *each.unknown)}
        return sum(part in unknown for part in self.parts(attribute, group))

    @property
    def decisions(self) -> tuple[str, ...]:
        """Where several were audited, their columns, each of which is the `model` of its figures."""
        return tuple(self.facts_named("decision"))

    def is_stand_in(self, model: str) -> bool:
        """Whether it was trained for the audit, and so says nothing of the system itself."""
        return model in KINDS and model not in self.decisions

    def is_pair(self, attribute: str) -> bool:
        return any(each.parts and each.name == attribute for each in self.attributes)

    def levels(self, kind: str) -> tuple[str, ...]:
        """The strata, periods or score bands, in order."""
        return next((layer.levels for layer in self.layers if layer.kind == kind), ())

    @cached_property
    def _by_dimension(self) -> dict[str, list[Measurement]]:
        index: dict[str, list[Measurement]] = {}
        for measurement in self.measurements:
            index.setdefault(measurement.dimension, []).append(measurement)
        return index

    def select(self, dimension: str | None = None, **fields: str) -> list[Measurement]:
        """The measurements whose fields have these values, in recorded order."""
        chosen = list(self.measurements if dimension is None else self._by_dimension.get(dimension, ()))
        for name, value in fields.items():
            position = Measurement._fields.index(name)
            chosen = [measurement for measurement in chosen if measurement[position] == value]
        return chosen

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

    def verdicts(self) -> set[str]:
        """Every verdict that occurred."""
        return ({m.verdict for m in self.measurements} | {f.verdict for f in self.findings}) - {""}

    def to_dict(self) -> dict[str, Any]:
        """The audit in the shape that `--format json` prints."""
        run = {"id": self.id, "created": self.created, "kind": self.kind, "version": self.version}
        asked = {each.name: {"title": each.title, "version": each.version} for each in self.checklists}
        return {
            "format": 1,
            "run": {**self.facts, **run, "settings": self.settings.options()}
            | ({"checklists": asked} if asked else {}),
            "measurements": [dict(zip(FIELDS, each.row(), strict=True)) for each in self.measurements],
            "findings": [finding._asdict() for finding in self.findings],
        }

    def to_frame(self) -> Any:
        """The measurements as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame([each.row() for each in self.measurements], columns=FIELDS)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Within a verdict, the real decisions come before a model that was trained to stand in for them."""
    return tuple(sorted(findings, key=lambda each: (severity(each.verdict), each.model in KINDS, -each.weight)))
