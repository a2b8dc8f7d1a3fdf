"""`--fail-on`: the verdicts and trends that set the exit status, anywhere or in one dimension or metric."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from audit_core.errors import InputError, suggest
from audit_core.registry import DIMENSIONS, METRICS
from audit_core.result import UNDEFINED, VERDICTS, Audit, Measurement
from audit_core.result.widest import is_reference, underlying
from audit_core.stats.changes import GONE, INCOMPARABLE, NEW, SAME

if TYPE_CHECKING:
    from audit_core.comparison.changes import Change


class Gate(NamedTuple):
    word: str
    """A verdict or a trend."""
    name: str = ""

    def __str__(self) -> str:
        return f"--fail-on {self.word}:{self.name}"

    def covers(self, figure: Measurement) -> bool:
        return not self.name or self.name in (figure.dimension, figure.metric, underlying(figure).metric)


def gates(fail_on: Iterable[str] | None, known: Sequence[str] = VERDICTS) -> list[Gate]:
    """A misspelt word is refused, or the gate would never close."""
    found, names = [], [*DIMENSIONS, *METRICS]
    for typed in (typed for each in fail_on or () for typed in each.lower().split(",") if typed.strip()):
        word, colon, name = map(str.strip, typed.partition(":"))
        if word not in known:
            raise InputError(f"--fail-on cannot be '{word}'.", remedy=suggest(word, known))
        if colon and name not in names:
            raise InputError(f"--fail-on {word}: there is no dimension or metric '{name}'.", suggest(name, names))
        found.append(Gate(word, name))
    if fail_on and not found:
        raise InputError("--fail-on is empty.", remedy="Name a verdict, such as flagged, or leave it out.")
    return found


def closes(chosen: Sequence[Gate], audit: Audit, changes: Sequence["Change"] = ()) -> bool:
    """Whether any gate closes. If none does, one that had nothing to look at is refused: it must not pass."""
    seen = {gate: set(_verdicts(gate, audit) if gate.word in VERDICTS else _trends(gate, changes)) for gate in chosen}
    if any(gate.word in words for gate, words in seen.items()):
        return True
    for gate, words in seen.items():
        blind = {UNDEFINED, NEW, GONE, INCOMPARABLE} if gate.word not in (NEW, GONE, INCOMPARABLE) else set()
        if gate.name and words <= blind:
            what = "this audit did not measure" if gate.word in VERDICTS else "these audits cannot be compared on"
            raise InputError(
                f"{gate} has nothing to judge: {what} '{gate.name}'.",
                remedy="Add the columns or the check that it needs, or name something else.",
            )
    return False


def unjudged(chosen: Sequence[Gate], audit: Audit) -> Iterator[str]:
    """Some figures get a verdict only when they are bad, and others never, so this is said and not refused."""
    for gate in chosen:
        if gate.name and gate.word in VERDICTS and not any(_verdicts(gate, audit)):
            yield f"{gate} passes, but no figure of '{gate.name}' has any verdict in this audit."


def _verdicts(gate: Gate, audit: Audit) -> Iterator[str]:
    for figure in filter(gate.covers, audit.measurements):
        if figure.verdict or not (figure.value is None or is_reference(figure)):
            yield figure.verdict
    yield from (finding.verdict for finding in audit.findings if finding.verdict and gate.covers(finding.place))


def _trends(gate: Gate, changes: Sequence["Change"]) -> Iterator[str]:
    measured = (each for each in changes if each.trend != SAME or each.figure.value is not None)
    return (each.trend for each in measured if gate.covers(each.figure) and not is_reference(each.figure))
