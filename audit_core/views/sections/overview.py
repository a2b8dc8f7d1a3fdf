"""The answer on one screen: the scores, then the problems, then what is not settled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from ...metrics.regressions import DIMENSIONS
from ...result import FLAGGED, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Audit, Problem, Review
from ...result.formatting import show, show_day
from ...result.problems.reviews import OPEN
from ...result.worded import worded
from ...secrets import is_address
from ...settings import Settings
from ...text import counted, listed
from ..alike import alike_scores
from ..scoreboard import attribute_scores, trust_scores
from ..scorecard import scorecard
from ..types import Note, ProblemList, ProblemRow, Scoreboard, ScoreRow, View

if TYPE_CHECKING:
    from ...comparison.reaudit import Carried, FollowUp, Reaudit

MOST_DOUBTS = 3
LAPSED = "unclear"
"""The tag of an earlier problem that is neither found again nor shown to be fixed."""
_ON_THE_BOARD = ("balance", "bias", "fairness", "checklist", *DIMENSIONS)


def views(
    audit: Audit, earlier: Audit | None = None, most_rows: int = 0, carried: Sequence["Carried"] = ()
) -> Iterator[View]:
    """`earlier` is the baseline of a re-audit. With `most_rows`, only so many attributes are listed."""
    if audit.kind != "audit" or not audit.measurements:
        return
    since = None
    if earlier:
        from ...comparison.reaudit import Reaudit

        since = Reaudit(earlier, audit, carried)
    told, limits = headline(audit, since.lapsed_flags if since else 0), unusual_limits(audit)
    told += f" Only where {conditions(audit)}." * bool(audit.settings.where) + f" Judged with {limits}." * bool(limits)
    yield Note(told, strong=True)
    yield attribute_scores(audit, since, "Change", most_rows)
    yield from (alike := list(alike_scores(audit)))
    trust = trust_scores(audit, since)
    untold = Note("Trust, self-declared: none of the three checklists is answered yet.", faint=True)
    # Two tables of scores leave a small screen no line to spare above the problems.
    yield from [_in_a_line(trust) if alike else trust] if trust.rows else [untold] * (not alike)
    if (problems := problem_list(audit, since)).rows:
        yield problems
    yield from [untold] * bool(alike and not trust.rows)
    shown = worded(audit)
    yield from _doubts(shown)
    further = scorecard(shown, without=_ON_THE_BOARD)
    if rows := tuple(row for row in further.rows if row.verdict not in SERIOUS and row.cells[1] != "skipped"):
        yield replace(further, title="Further checks", rows=rows)
    elif further.note:
        yield Note(further.note, faint=True)


def _in_a_line(trust: Scoreboard) -> Note:
    def said(row: ScoreRow) -> str:
        score = row.scores[0]
        caveat = score.whose or score.word
        return (
            f"{row.name.removesuffix(' transparency').partition(' (')[0]} {score.text}{f' ({caveat})' * bool(caveat)}"
        )

    return Note(f"{trust.columns[0]}: {', '.join(map(said, trust.rows))}.")


def headline(audit: Audit, lapsed_flags: int = 0) -> str:
    verdicts = Counter(problem.verdict for problem in audit.problems)
    parts = [f"{counted(verdicts[FLAGGED], 'problem')} flagged" if verdicts[FLAGGED] else "nothing flagged"]
    parts += [f"{counted(lapsed_flags, 'earlier flag')} open"] if lapsed_flags else []
    parts += [counted(verdicts[WARNING], "warning")] if verdicts[WARNING] else []
    unsettled = sum(finding.verdict == INCONCLUSIVE and finding.dimension != "checklist" for finding in audit.findings)
    parts += [f"{unsettled:,} inconclusive"] if unsettled and not verdicts[FLAGGED] else []
    skipped = sum(finding.code == "skipped" for finding in audit.findings)
    parts += [f"{counted(skipped, 'check')} skipped"] if skipped else []
    sizes = [f"{show('count', figure.value)} people in " for figure in audit.select("data", metric="people")]
    where = f"{''.join(sizes)}{_source(audit)}"
    return f"{where}: {', '.join(parts)}." if where else f"{', '.join(parts).capitalize()}."


def conditions(audit: Audit) -> str:
    """Of the scope, in the auditor's words."""
    return "; ".join(replace(each, column=audit.words.column(each.column)).said() for each in audit.settings.where)


def unusual_limits(audit: Audit) -> str:
    """The bands and confidence that are not the defaults, since every verdict depends on them."""
    own, usual, told = audit.settings, Settings(), []
    for name, band, default in (
        ("impact", own.impact_band, usual.impact_band),
        ("error", own.error_band, usual.error_band),
    ):
        if band != default:
            told.append(f"a {'laxer' if band < default else 'stricter'} {name} band ({band:g}, usually {default:g})")
    if own.confidence != usual.confidence:
        told.append(f"{own.confidence * 100:g}% confidence (usually {usual.confidence * 100:g}%)")
    return listed(told)


def _source(audit: Audit) -> str:
    source = audit.facts.get("source", "")
    return source if is_address(source) else PurePath(source).name


def problem_list(audit: Audit, since: "Reaudit | None" = None) -> ProblemList:
    """A re-audit opens with what became of each earlier flag. The new flags follow, and then the warnings."""
    if not since:
        return ProblemList("", tuple(_row(problem, audit.review_of(problem)) for problem in audit.problems))
    from ...comparison.reaudit import FATES

    def tally(flagged: bool) -> str:
        fates = Counter(each.fate for each in since.problems if each.has_flag == flagged)
        return ", ".join(f"{fates[fate]:,} {fate}" for fate in FATES if fates[fate])

    flags, warnings = tally(True), tally(False)
    told = f"{flags}; warnings: {warnings}" if flags and warnings else flags or warnings
    title = f"Since the audit of {show_day(since.earlier.day)}: {told or 'no problem then or now'}"
    return ProblemList(title, tuple(map(_followed, since.flags_first)))


def _row(problem: Problem, review: Review) -> ProblemRow:
    status = "" if review.status == OPEN else "marked fixed" if review.status == "fixed" else review.status
    return ProblemRow(problem.verdict, problem.headline, problem.detail, problem, status=status, note=review.note)


def _followed(each: "FollowUp") -> ProblemRow:
    from ...comparison.reaudit import BETTER, FIXED

    row = replace(_row(each.problem, each.review), caution=each.caution)
    evidence = (each.evidence,) if each.evidence else ()
    if evidence and not each.earlier:
        return replace(row, fate="newly examined")
    if each.later and each.has_flag and each.later.verdict != FLAGGED and each.fate != BETTER:
        # Why the flag's going is no comfort matters more than the warning's own figures.
        return replace(row, fate=each.fate, detail=(*evidence, *row.detail))
    if each.later:
        return replace(row, fate=each.fate, detail=(*row.detail[:1], *evidence, *row.detail[1:]))
    tag, fate = (FIXED, "") if each.fate == FIXED else (LAPSED, each.fate)
    return replace(
        row, tag=tag, fate=fate, headline=f"Was: {row.headline}", detail=evidence, status=row.status if fate else ""
    )


def _doubts(audit: Audit) -> Iterator[View]:
    """No problem is not a pass: what was skipped, and the gaps that chance could explain."""
    unsettled = [each for each in audit.findings if each.verdict in (INCONCLUSIVE, UNDEFINED)]
    unsettled = [each for each in unsettled if each.dimension != "checklist"]
    told = {(problem.attribute, problem.group) for problem in audit.problems}
    shown = [each for each in unsettled if each.code == "skipped"]
    # A weight of 1 marks an estimate outside its band, or labels that cannot give error rates.
    weighty = [each for each in unsettled if each.weight >= 1 or not told]
    # What may have happened to people of unknown group says little beside a problem.
    weighty = [
        each for each in weighty if not (told and each.group and audit.unknown_parts(each.attribute, each.group))
    ]
    shown += [each for each in weighty if each not in shown and (each.attribute, each.group) not in told][:MOST_DOUBTS]
    yield from (Note(finding.message, finding) for finding in shown)
    rest = Counter(finding.verdict for finding in unsettled if finding not in shown)
    if rest:
        kinds = listed(f"{number:,} {verdict}" for verdict, number in rest.items())
        yield Note(f"Not settled{' either' if shown else ''}: {kinds}, listed under Findings.", faint=True)
