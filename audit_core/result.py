"""The one result type. Checks fill it, history stores it, and every view is drawn from it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from .errors import InputError
from .settings import Settings
from .settings.models import KINDS
from .version import VERSION

FLAGGED, WARNING, INCONCLUSIVE, UNDEFINED, CLEAR = "flagged", "warning", "inconclusive", "undefined", "clear"
VERDICTS = (FLAGGED, WARNING, INCONCLUSIVE, UNDEFINED, CLEAR)
"""From worst to best. The empty verdict means that nothing was judged."""

MISSING = "(missing)"


def severity(verdict: str) -> int:
    """A sort key that puts the worst verdict first."""
    return VERDICTS.index(verdict) if verdict else len(VERDICTS)


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=severity, default="")


class Measurement(NamedTuple):
    """One figure. The first seven fields identify it within an audit."""

    dimension: str = ""
    model: str = ""
    variant: str = ""
    attribute: str = ""
    group: str = ""
    item: str = ""
    metric: str = ""
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    verdict: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        return self[:7]

    def at(self, **fields: Any) -> "Measurement":
        """A copy with other fields. Checks build a place this way, and then give figures `of` it."""
        return self._replace(**fields)

    def of(
        self,
        metric: str,
        value: float | None = None,
        low: float | None = None,
        high: float | None = None,
        n: int | None = None,
        verdict: str = "",
    ) -> "Measurement":
        """A figure at the same place."""
        return Measurement._make((*self[:6], metric, value, low, high, n, verdict))

    def finding(self, code: str, verdict: str, message: str, weight: float = 0.0) -> "Finding":
        """A finding about this figure or place."""
        return Finding(code, verdict, message, *self[:7], weight)


class Finding(NamedTuple):
    """Something that the auditor should know, in a sentence, and the figures that it is about."""

    code: str
    verdict: str
    message: str
    dimension: str = ""
    model: str = ""
    variant: str = ""
    attribute: str = ""
    group: str = ""
    item: str = ""
    metric: str = ""
    weight: float = 0.0
    """Orders findings of one verdict, the heaviest first: 0 is slight and 1 is as bad as it gets."""

    @property
    def key(self) -> tuple[str, ...]:
        """What stays the same when a later audit finds the same thing."""
        return (self.code, *self[3:10])


class Fact(NamedTuple):
    """How a result came about, as text: the data's hash, band edges, the features used, a sample's size."""

    name: str
    text: str


Entry = Measurement | Finding | Fact
"""What a check yields."""


class Answer(NamedTuple):
    """The answer to one checklist question: yes, partly, no, n/a, or empty with only a note."""

    checklist: str
    question: str
    answer: str
    note: str = ""
    carried: bool = False
    """Taken over from an earlier audit, and not yet confirmed."""


class Review(NamedTuple):
    """The auditor's word on a finding: open, accepted or fixed, and why."""

    finding: tuple[str, ...]
    status: str
    note: str = ""


@dataclass(frozen=True)
class Audit:
    """Everything that is known about one audit. Use `dataclasses.replace` for a changed copy."""

    settings: Settings = field(default_factory=Settings)
    measurements: tuple[Measurement, ...] = ()
    findings: tuple[Finding, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    answers: tuple[Answer, ...] = ()
    reviews: tuple[Review, ...] = ()
    kind: str = "audit"
    """audit, study, sources, checklist or imported."""
    place: str = ""
    """Where the user stopped in the app."""
    id: str = field(default_factory=lambda: "a" + os.urandom(5).hex())
    created: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    version: str = VERSION

    @classmethod
    def of(cls, settings: Settings, entries: Iterable[Entry], kind: str = "audit") -> "Audit":
        """Gather what checks yield, with the worst finding first."""
        gathered = list(entries)
        findings = (entry for entry in gathered if isinstance(entry, Finding))
        return cls(
            settings=settings.without_secrets(),
            measurements=tuple(entry for entry in gathered if isinstance(entry, Measurement)),
            findings=worst_first(findings),
            facts=dict(entry for entry in gathered if isinstance(entry, Fact)),
            kind=kind,
        )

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
        facts = {name: text for name, text in self.facts.items() if not name.startswith("question:")}
        return {
            "format": 1,
            "run": {**facts, **run, "settings": self.settings.options()},
            "measurements": [measurement._asdict() for measurement in self.measurements],
            "findings": [finding._asdict() for finding in self.findings],
        }

    def to_frame(self) -> Any:
        """The measurements as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.measurements, columns=Measurement._fields)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Within a verdict, the real decisions come before a model that was trained to stand in for them."""
    return tuple(sorted(findings, key=lambda each: (severity(each.verdict), each.model in KINDS, -each.weight)))
