"""Repeats a recorded audit, so that a second reviewer can check every figure in it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..checklists import keep_answers
from ..demo import is_demo, written_again
from ..errors import InputError
from ..history.records import UNKNOWN_SETTING
from ..history.saves import EDITED
from ..metrics.metric import BANDS, Role
from ..progress import Progress, quiet
from ..readers.arrays import ARRAYS
from ..registry import describe
from ..result import FLAGGED, Audit, Finding, Measurement
from ..result.measurement import READING
from ..secrets import is_address
from ..settings import Settings
from ..text import capitalised, counted
from .as_recorded import (
    as_then,
    has_earlier_rules,
    rule_changed,
    same_rules,
    selective_tables,
    settings_as_recorded,
    without_later_metrics,
)
from .own_scores import has_extremes, own_scores

Figures = dict[tuple[str, ...], Measurement]


class Difference(NamedTuple):
    """A figure as recorded and as recomputed; None where it is absent."""

    recorded: Measurement | None
    recomputed: Measurement | None

    @property
    def figure(self) -> Measurement:
        return self.recomputed or self.recorded or Measurement()


@dataclass(frozen=True)
class Verification:
    audit: Audit
    recomputed: Audit
    checked: int
    differences: tuple[Difference, ...]
    problems: tuple[Finding, ...]
    """Hashes and findings that differ."""

    def __repr__(self) -> str:
        faults = f"{counted(len(self.differences), 'difference')}, {counted(len(self.problems), 'other problem')}"
        told = "agrees" if self.agrees else faults
        return f"<Verification of {self.audit.id}, {counted(self.checked, 'figure')}: {told}>"

    @property
    def agrees(self) -> bool:
        return not (self.differences or self.problems)


def is_repeatable(figure: Measurement) -> bool:
    return Role.UNREPEATABLE not in describe(figure.metric).role


def close(first: float | None, second: float | None, rounded: bool = False) -> bool:
    """Equal but for the last digits, of which a spreadsheet keeps fewer."""
    if first is None or second is None:
        return first is second
    return math.isclose(first, second, rel_tol=1e-5 if rounded else 1e-9, abs_tol=1e-6 if rounded else 1e-12)


def verify(
    audit: Audit,
    folder: Path = Path(),
    trust_model: bool = False,
    progress: Progress = quiet,
    **moved: Any,
) -> Verification:
    """`moved` says where an input is now, by its option. A lost file is also looked for in `folder`."""
    with ExitStack() as scratch:
        if is_demo(audit.settings) and not moved.get("data"):
            # The demo's file went with its temporary folder, but its seed makes it again.
            temporary = Path(scratch.enter_context(TemporaryDirectory(prefix="audit-tui-")))
            moved["data"] = written_again(audit.settings, temporary).data
        again = keep_answers(audit, _repeated(audit, folder, trust_model, progress, moved))
    again = without_later_metrics(again, audit)
    old, new = ({m.key: m for m in each.measurements if is_repeatable(m)} for each in (audit, again))
    problems = tuple(_changed_hashes(audit, again))
    if earlier := has_extremes(audit):
        old, new = _given_by_both(old, new, audit.levels(BANDS) == again.levels(BANDS))
    if has_earlier_rules(audit):
        selective = selective_tables(again)
        keys = [key for key in old if not rule_changed(old[key], new.get(key), again, selective)]
        old, new = (
            {key: old[key] for key in keys},
            {key: as_then(old[key], new[key]) for key in keys if key in new},
        )
    elif not earlier:
        problems += tuple(_changed_findings(audit, again))
    differences = [
        Difference(old.get(key), new.get(key))
        for key in old | new
        if key not in old or key not in new or differing(old[key], new[key], EDITED in audit.facts)
    ]
    return Verification(audit, again, len(old), tuple(differences), problems)


def _given_by_both(old: Figures, new: Figures, same_bands: bool) -> tuple[Figures, Figures]:
    """Without the figures of scores that were recorded then and are not now, or the other way round."""
    gone = own_scores(old.values())
    gone |= {key for key, figure in new.items() if figure.metric == "score_quantile" and key not in old}
    gone |= {key for key, figure in (old | new).items() if figure.metric == "calibration" and not same_bands}
    return {k: f for k, f in old.items() if k not in gone}, {k: f for k, f in new.items() if k not in gone}


def readings(figure: Measurement) -> dict[str, Any]:
    """All that is recorded at a figure's place."""
    return {name: getattr(figure, name) for name in READING} | {"numerator": figure.rate and figure.rate.hits}


def differing(old: Measurement, new: Measurement, rounded: bool = False) -> str:
    """The first of their readings that differs, if any does."""
    theirs = readings(new)
    for name, value in readings(old).items():
        if value != theirs[name] and (name in ("n", "verdict") or not close(value, theirs[name], rounded)):
            return name
    return ""


def _repeated(audit: Audit, folder: Path, trust: bool, progress: Progress, moved: Mapping[str, Any]) -> Audit:
    if audit.kind == "checklist":
        return Audit(audit.settings, kind=audit.kind)
    if audit.kind not in ("audit", "study", "sources"):
        raise InputError(
            f"This audit ({audit.kind}) has no data or answers to recompute it from.",
            remedy="Choose another (`--audit N`) from the history (`audit-tui history FILE`).",
        )
    if unknown := list(audit.facts_named(UNKNOWN_SETTING)):
        raise InputError(
            f"This audit was made with a value of --{unknown[0]} that this release cannot use.",
            remedy=f"Verify it with audit-tui {audit.version}.",
        )
    if any(finding.code == "study_partial" for finding in audit.findings):
        raise InputError(
            "This study was stopped early, so the same runs cannot be repeated.", "Run it to its end, and verify that."
        )
    if (arrays := audit.fact(ARRAYS)) and not moved.get("data"):
        raise InputError(
            f"This audit took {arrays} from arrays in Python, whose values are not recorded.",
            remedy="Write its rows to one file, with each array as a column of that name, and give it (`--data FILE`).",
        )
    settings = _located(settings_as_recorded(audit), folder, {name: value for name, value in moved.items() if value})
    if audit.kind == "audit":
        from ..runner import run

        return run(settings, progress=progress, trust_model=trust)
    return import_module(f"..{audit.kind}", __package__).run(settings, progress=progress)


def _located(settings: Settings, folder: Path, moved: dict[str, Any]) -> Settings:
    def find(name: str, option: str) -> str:
        # A history may come from anyone, so what it names on a network is never contacted unasked.
        if is_address(name) or name.startswith("hub:"):
            raise InputError(
                f"This audit used {name}, which verify does not contact unless you name it.",
                remedy=f"Connect to it yourself, with any password (`--{option} ADDRESS`).",
            )
        beside = folder / Path(name).name
        return str(beside) if Path(name).is_absolute() and not Path(name).exists() and beside.exists() else name

    changes: dict[str, Any] = {}
    for option in ("data", "model", "train", "join", "population", "encoder"):
        if option not in moved:
            value = getattr(settings, option)
            changes[option] = find(value, option) if isinstance(value, str) else [find(v, option) for v in value]
    located = replace(settings, **changes).updated(moved)
    if "model_command" in moved:
        located = located.confirmed()
    if "data" in moved and not any(map(is_address, located.data)):
        # An export of the rows stands in for the table or query that they were read from.
        located = replace(located, table="", query="")
    if "data" not in moved:
        lost = [name for name in located.data if name == "-" or not Path(name).exists()]
        if lost or not located.data:
            raise InputError(
                f"The audit's data, {lost[0]}, is not there."
                if lost and lost[0] != "-"
                else "The audit's data came from standard input or from Python, not from a file.",
                remedy="Put its file beside the history, or say where it is now (`--data FILE`).",
            )
    return located


def _changed_hashes(audit: Audit, again: Audit) -> Iterator[Finding]:
    for fact in audit.provenance:
        if fact.name == "sha256" and again.facts.get(fact.key) != fact.text:
            message = (
                f"{capitalised(fact.about or 'the data')} is not the file that was audited: its SHA-256 is "
                f"{again.facts.get(fact.key, 'not known')}, and {fact.text} was recorded."
            )
            yield Finding("hash_differs", FLAGGED, message, "data", item=fact.key)


def _changed_findings(audit: Audit, again: Audit) -> Iterator[Finding]:
    # Another release may word a finding differently, and a moved file has another name.
    worded = same_rules(audit, again) and audit.settings == again.settings
    old, new = ({(f.key, f.verdict, f.message if worded else ""): f for f in each.findings} for each in (audit, again))
    for ours, others, lead in ((old, new, "Recorded, but not found again"), (new, old, "Found, but not recorded")):
        for key, finding in ours.items():
            if key not in others:
                yield finding._replace(code="finding_differs", verdict="warning", message=f"{lead}: {finding.message}")
