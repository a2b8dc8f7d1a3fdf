"""The problems of a report, in the auditor's order, each with what they said of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..comparison.reaudit import Reaudit
from ..result import FLAGGED, Audit, Problem, Review
from ..result.problems.problem import ProblemSubject
from ..text import counted
from ..views.sections.overview import problem_list
from ..views.types import ProblemRow


class Item(NamedTuple):
    number: int
    row: ProblemRow
    review: Review
    is_found: bool
    """Whether this audit has the problem. If not, an earlier one had."""

    @property
    def problem(self) -> Problem:
        return self.row.problem

    @property
    def numbered(self) -> ProblemRow:
        return replace(self.row, headline=f"{self.number}. {self.row.headline}")


def agenda(audit: Audit, since: Reaudit | None = None) -> list[Item]:
    """Those that the auditor chose come first. A re-audit's follow in the order of its overview."""
    found = {
        row.problem.subject: Item(0, row, audit.review_of(row.problem), is_found=True)
        for row in problem_list(audit).rows
    }
    items = [*(_followed(found, since) if since else ()), *found.values()]
    items.sort(key=lambda item: (not item.review.rank, item.review.rank))
    return [item._replace(number=number) for number, item in enumerate(items, 1)]


def _followed(found: dict[ProblemSubject, Item], since: Reaudit) -> Iterator[Item]:
    """Takes each out of `found`, whose wording has the figures that the comparison may have had to do without."""
    for each, row in zip(since.flags_first, problem_list(since.later, since).rows, strict=True):
        if item := found.pop(each.problem.subject, None):
            detail = tuple(filter(None, (each.evidence, *item.row.detail)))
            yield item._replace(row=replace(item.row, fate=each.fate, detail=detail, caution=each.caution))
        elif each.earlier:
            yield Item(0, row, each.review, is_found=False)


def the_rest(items: Sequence[Item], shown: int, where: str) -> str:
    """What a shortened list leaves out, so that no choice of problems can hide a flag."""
    if not (rest := items[shown:]):
        return ""
    flagged = sum(item.row.tag == FLAGGED for item in rest)
    of_them = f"{flagged or 'none'} of them flagged" if len(rest) > 1 else "flagged" if flagged else "not flagged"
    return f"{counted(len(rest), 'more problem')}, {of_them}, {'are' if len(rest) > 1 else 'is'} in {where}."
