"""Everything that is known about one audit."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from ..display import HTML
from ..settings import Settings
from ..settings.kept import KeptReferences
from ..settings.models import KINDS
from ..text import counted, listed, printable
from ..version import VERSION
from .by_group import by_group
from .checklist import Answer, Checklist, answer_dicts
from .groups import Attribute, Layer
from .measurement import FIELDS, Fact, Finding, Measurement
from .problems import Problem, Review, gather, review_of
from .results import Results
from .verdicts import FLAGGED, INCONCLUSIVE, WARNING, severity

Entry = Measurement | Finding | Fact | Attribute | Layer
"""What a check yields."""


@dataclass(frozen=True, repr=False)
class Audit(Results):
    """Use `dataclasses.replace` for a changed copy."""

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
    def problems(self) -> tuple[Problem, ...]:
        """The flags and warnings, gathered by their subject, the worst first."""
        return gather(self)

    @cached_property
    def _copies(self) -> "dict[Callable[[Audit], Audit], Audit]":
        return {}

    def derived(self, make: "Callable[[Audit], Audit]") -> "Audit":
        """A copy that many views need, made once, so that they also share its indexes."""
        if make not in self._copies:
            self._copies[make] = make(self)
        return self._copies[make]

    def left_at(self, place: str, draft: Settings | None) -> "Audit":
        """A copy with another place and draft. No problem depends on those, so none is gathered again."""
        moved = replace(self, place=place, draft=draft)
        if "problems" in vars(self):
            vars(moved)["problems"] = self.problems
        return moved

    def review_of(self, problem: Problem) -> Review:
        """The auditor's word on a problem. It is open until they say otherwise."""
        return review_of(self, problem, self.reviews)

    def with_review(self, review: Review) -> "Audit":
        return replace(self, reviews=(*(each for each in self.reviews if each.key != review.key), review))

    def reviewed(self, problem: Problem, **changes: Any) -> "Audit":
        """A copy in which these fields of a problem's review have changed."""
        return self.with_review(self.review_of(problem).changed(**changes))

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
            "problems": [problem.to_dict() | self.review_of(problem).to_dict() for problem in self.problems],
        } | ({"answers": answer_dicts(self.answers)} if self.answers else {})

    def to_frame(self) -> Any:
        """The measurements as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame([each.row() for each in self.measurements], columns=FIELDS)

    @property
    def by_group(self) -> Any:
        """A pandas DataFrame of each single attribute's groups, with their figures, intervals and verdicts."""
        return self.by_group_of()

    def by_group_of(self, *attributes: str, model: str | None = None, stage: str | None = None) -> Any:
        """The same for one attribute or the intersection of two, and for a model or a stage."""
        return by_group(self, attributes, model, stage)

    def __repr__(self) -> str:
        verdicts = [problem.verdict for problem in self.problems]
        told = [f"{verdicts.count(FLAGGED):,} flagged", counted(verdicts.count(WARNING), "warning")]
        if unsettled := sum(finding.verdict == INCONCLUSIVE for finding in self.findings):
            told.append(f"{unsettled:,} inconclusive")
        if skipped := sum(finding.code == "skipped" for finding in self.findings):
            told.append(f"{skipped:,} skipped")
        kind = "" if self.kind == "audit" else f" ({self.kind})"
        rows = "" if self.rows_read is None else f" of {counted(self.rows_read, 'row')}"
        by = f" by {listed(names, 3)}" if (names := self.settings.attribute_names) else ""
        return printable(f"<Audit {self.id}{kind}{rows}{by}: {', '.join(told) if self.measurements else 'no results'}>")

    def _repr_html_(self) -> str | None:
        return HTML["Audit"](self)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Within a verdict, the real decisions come before a model that was trained to stand in for them."""
    return tuple(sorted(findings, key=lambda each: (severity(each.verdict), each.model in KINDS, -each.weight)))
