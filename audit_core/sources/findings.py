"""The news-source audit in sentences. They say how coverage differs, never who is right."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

from ..result import CLEAR, FLAGGED, INCONCLUSIVE, UNDEFINED, WARNING, Finding, Measurement
from ..text import counted, listed
from .standing import OutletStanding

SAME_STORY, OTHER_STORY = 0.6, 0.4
FIELD_GAP = 0.5
finding = partial(Finding, dimension="sources")
_OTHERS = {
    WARNING: (
        "outlets_far_apart",
        "Far from the other outlets overall, but not clearly further than those lie from each other: {}.",
    ),
    INCONCLUSIVE: ("outlets_unsettled", "A large divergence overall is neither shown nor ruled out for {}."),
    UNDEFINED: ("outlets_not_compared", "No other outlet covers the events of {}."),
    CLEAR: ("outlets_alike", "No large divergence overall for {}. Agreeing is not the same as being right."),
}


class FlaggedOutlet(NamedTuple):
    standing: OutletStanding
    overlap: float | None
    terms: list[str]


def leads(found: list[FlaggedOutlet], filled: list[Measurement]) -> Iterator[Finding]:
    """One finding for each flagged outlet: about all events if it is flagged there, or else its worst."""
    grouped = defaultdict(list)
    for lead in sorted(found, key=lambda lead: (bool(lead.standing.event), -lead.standing.divergence)):
        grouped[lead.standing.outlet].append(lead)
    unlike = {figure.group for figure in _unusual(filled)}
    for outlet, ((standing, overlap, terms), *more) in grouped.items():
        where = f"on '{standing.event}'" if standing.event else "overall"
        events = listed((f"'{lead.standing.event}'" for lead in more), 4)
        sentences = [
            f"{outlet} diverges from the other outlets {where} ({standing.divergence:.2f}, where they have "
            f"{standing.usual:.2f}; {counted(standing.articles, 'article')}){events and ', and on '}{events}.",
            _story(overlap),
            f"Terms that set it apart: {', '.join(terms[:5])}." if terms else "",
            "It fills other text fields than most, which may explain this." if outlet in unlike else "",
            "This is a lead: read the articles.",
        ]
        yield finding(
            "outlet_diverges",
            FLAGGED,
            " ".join(filter(None, sentences)),
            group=outlet,
            item=standing.event,
            metric="divergence",
            weight=standing.divergence / (2 if standing.event else 1),
        )


def _story(overlap: float | None) -> str:
    if overlap is None:
        return ""
    if overlap >= SAME_STORY:
        told = "the same story in its own wording"
    else:
        told = "another story" if overlap <= OTHER_STORY else "only part of the same story"
    return f"It seems to tell {told}, using {overlap:.0%} of their key terms."


def others(overall: list[OutletStanding], outlets: list[str], with_style: bool) -> Iterator[Finding]:
    """What is left to say of the outlets that are not flagged overall."""
    verdicts = dict.fromkeys(outlets, UNDEFINED) | {each.outlet: each.verdict for each in overall}
    for verdict, (code, message) in _OTHERS.items():
        if names := [outlet for outlet in outlets if verdicts[outlet] == verdict]:
            unseen = " A constant slant is not counted." if verdict == CLEAR and not with_style else ""
            yield finding(code, verdict, message.format(listed(names, 8)) + unseen, metric="divergence", weight=0.5)


def own_style(standing: OutletStanding, terms: list[str]) -> Finding:
    return finding(
        "outlet_style",
        "",
        f"{standing.outlet} stands apart once its constant style is counted ({standing.divergence:.2f}, where the "
        f"others have {standing.usual:.2f}). The figures cannot tell a house style from a constant "
        "slant." + (f" Read its terms: {', '.join(terms[:5])}." if terms else ""),
        group=standing.outlet,
        metric="divergence_with_style",
        weight=standing.divergence,
    )


def style_unknown(outlets: list[str]) -> Iterator[Finding]:
    if outlets:
        yield finding(
            "style_not_separated",
            "",
            f"Style cannot be told from account for {listed(outlets, 8)}: that takes two events shared with another "
            "outlet. Their divergence includes style, and so is not flagged.",
            metric="divergence",
        )


def fields_differ(filled: list[Measurement]) -> Iterator[Finding]:
    for field, shares in _by_field(filled).items():
        fullest = max(shares.values())
        if lacking := [outlet for outlet, share in shares.items() if fullest - share >= FIELD_GAP]:
            yield finding(
                "text_fields_differ",
                WARNING,
                f"'{field}' is often or always empty for {listed(lacking)}, while others fill it in, so unlike "
                "kinds of text are compared. Repeat the audit with one text column at a time.",
                item=field,
                metric="field_filled",
            )


def _by_field(filled: list[Measurement]) -> dict[str, dict[str, float]]:
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for figure in filled:
        shares[figure.item][figure.group] = figure.value or 0.0
    return shares


def _unusual(filled: list[Measurement]) -> list[Measurement]:
    usual = {field: median(shares.values()) for field, shares in _by_field(filled).items()}
    return [figure for figure in filled if abs((figure.value or 0.0) - usual[figure.item]) >= FIELD_GAP]


def left_out(reasons: Counter[str], read: int) -> Iterator[Finding]:
    if reasons:
        why = ", ".join(f"{rows:,} with {reason}" for reason, rows in reasons.most_common())
        yield finding(
            "articles_left_out",
            WARNING if reasons.total() > 0.05 * read else "",
            f"Left out {reasons.total():,} of {counted(read, 'row')}: {why}.",
        )
