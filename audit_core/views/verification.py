"""What `verify` found."""

from collections.abc import Iterator

from ..comparison.as_recorded import has_earlier_rules, same_rules
from ..comparison.summary import name_of
from ..comparison.verify import Difference, Verification, differing, readings
from ..history.choosing import when
from ..history.saves import EDITED, subject
from ..result import Measurement
from ..text import counted
from .types import Note, Row, Table, View

MOST_PROBLEMS, MOST_FIGURES = 6, 20


def views(result: Verification) -> Iterator[View]:
    audit, again = result.audit, result.recomputed
    earlier_rules = has_earlier_rules(audit)
    which = f"The audit of {when(audit.created)} ({subject(audit)})"
    if result.agrees:
        yield Note(f"{which} is verified: all {result.checked:,} figures were recomputed and agree.")
    else:
        differing = counted(len(result.differences), "figure differs", "figures differ")
        yield Note(
            f"{which} is NOT verified: {differing if result.differences else 'its figures agree, but see below'}."
        )
    if "sha256" not in audit.facts and audit.kind != "checklist":
        yield Note("The data came from a database or from Python, so it has no hash to check.")
    elif (digest := audit.facts.get("sha256")) and digest == again.facts.get("sha256"):
        yield Note(f"The data is the file that was audited, with SHA-256 {digest}.")
    if left := len(audit.measurements) - result.checked:
        kinds = "timings, estimates from them, votes" + (" or changed definitions" if earlier_rules else "")
        yield Note(f"{counted(left, 'figure')} cannot be repeated ({kinds}).")
    if earlier_rules:
        yield Note(
            "The rules for verdicts have changed since, so only its figures were checked, with its own references "
            "and bands. Run the audit again for today's verdicts, which can find more."
        )
    if audit.answers:
        yield Note("Checklist scores were recomputed from the recorded answers, which are self-declared.")
    if EDITED in audit.facts:
        yield Note("Another program changed this audit's rows, so figures were compared to five digits.")
    if audit.version != again.version:
        yield Note(f"It was made with audit-tui {audit.version}, and recomputed with {again.version}.")
    if not (result.agrees or same_rules(audit, again)):
        yield Note("Some rules have changed since it was made, which can explain a difference. CHANGELOG.md has them.")
    # The hashes come first. One changed cell moves hundreds of figures, which must not push the verdict off the screen.
    yield from (Note(finding.message, finding) for finding in result.problems[:MOST_PROBLEMS])
    if (more := len(result.problems) - MOST_PROBLEMS) > 0:
        yield Note(f"And {more:,} more, which the verification as JSON has.", faint=True)
    if rows := tuple(map(_row, result.differences[:MOST_FIGURES])):
        more = len(result.differences) - len(rows)
        note = f"And {more:,} more, which the verification as CSV has." if more else ""
        yield Table("Figures that differ", ("figure", "recorded", "recomputed"), rows, note=note)


def _row(difference: Difference) -> Row:
    old, new = difference
    field = differing(old, new) if old and new else "value"

    def cell(figure: Measurement | None) -> str:
        """In full: rounding could hide the difference."""
        value = readings(figure)[field] if figure else "absent"
        return "undefined" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)

    name = name_of(difference.figure) + ("" if field == "value" else f" [{field}]")
    return Row((name, cell(old), cell(new)), (difference.figure,))
