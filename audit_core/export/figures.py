"""Audits, comparisons and verifications as JSON and CSV."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import write_private
from ..result import Audit, Measurement
from ..result.measurement import FIELDS, READING
from ..targets import check_target
from .formats import FIGURE_FORMATS, FORMATS, Figures, format_of

if TYPE_CHECKING:
    from ..comparison.changes import Comparison
    from ..comparison.reaudit import Carried
    from ..comparison.verify import Verification


def of_audit(audit: Audit) -> Figures:
    return Figures(audit.to_dict, FIELDS, lambda: map(Measurement.row, audit.measurements))


def of_comparison(comparison: "Comparison", carried: Sequence["Carried"] = ()) -> Figures:
    from ..comparison.changes import CHANGE_FIELDS
    from ..comparison.other_changes import changed_answers
    from ..comparison.reaudit import Reaudit
    from ..comparison.summary import findings

    earlier, later = comparison.earlier, comparison.later

    def record() -> dict[str, object]:
        return later.to_dict() | {
            "earlier": earlier.to_dict()["run"],
            "measurements": [dict(zip(CHANGE_FIELDS, change.row(), strict=True)) for change in comparison.changes],
            "findings": [finding._asdict() for finding in findings(comparison)],
            "problems": [each.to_dict() for each in Reaudit(earlier, later, carried).problems],
            "circumstances": [each._asdict() for each in comparison.other_changes],
            "answers": [each._asdict() for each in changed_answers(earlier, later)],
        }

    return Figures(record, CHANGE_FIELDS, lambda: (change.row() for change in comparison.changes))


def of_verification(result: "Verification") -> Figures:
    header = (*FIELDS, *(f"recorded_{name}" for name in READING))
    rows = [
        (
            *each.figure.key,
            *(getattr(side or Measurement(), name) for side in (each.recomputed, each.recorded) for name in READING),
        )
        for each in result.differences
    ]

    def record() -> dict[str, object]:
        return result.audit.to_dict() | {
            "agrees": result.agrees,
            "checked": result.checked,
            "measurements": [dict(zip(header, row, strict=True)) for row in rows],
            "findings": [finding._asdict() for finding in result.problems],
        }

    return Figures(record, header, lambda: rows)


def write_figures(result: "Audit | Comparison | Verification", output: str | Path, history: str | Path = "") -> Path:
    """Write what `--format json` or `--format csv` prints, according to the extension of `output`."""
    from ..comparison.backlog import backlog
    from ..comparison.changes import Comparison
    from ..history import History

    if isinstance(result, Audit):
        audit, figures = result, of_audit(result)
    elif isinstance(result, Comparison):
        listing = History(Path(history).expanduser()).listing() if history else []
        audit, figures = result.later, of_comparison(result, backlog(listing, result.earlier, result.later))
    else:
        audit, figures = result.audit, of_verification(result)
    target = Path(output).expanduser()
    name = format_of(target, FIGURE_FORMATS)
    check_target(target, audit.settings, history, figures.header if name == "csv" else ())
    write_private(target, FORMATS[name].render(figures))
    return target
