"""Picking audits from one or several history files."""

from collections.abc import Iterable, Sequence

from ..errors import InputError
from .baseline import baseline, fold_trials, same_system
from .saves import DRAFT, SavedAudit, oldest_first, with_results
from .store import History


def combined(histories: Iterable[History]) -> list[SavedAudit]:
    """The audits of several files, oldest first. Of two copies of an audit, the one saved further counts."""
    found: dict[str, SavedAudit] = {}
    for history in histories:
        for saved in history.required():
            if saved.id not in found or len(saved.saves) > len(found[saved.id].saves):
                found[saved.id] = saved
    return oldest_first(found.values())


def comparable(listing: Sequence[SavedAudit], last: SavedAudit) -> list[SavedAudit]:
    """The audits up to `last` that may share figures with it."""
    older = [saved for saved in listing[: listing.index(last)] if saved.kind != DRAFT]
    # A study or a news-source audit in between shares no figure with an audit of decisions.
    apart = {"study", "sources"}
    alike = [saved for saved in older if saved.kind == last.kind or not apart & {saved.kind, last.kind}]
    return [*(alike or older), last]


def series(listing: Sequence[SavedAudit], last: SavedAudit) -> list[SavedAudit]:
    """The audits to draw trends over: without trial runs, or those of another system in the same file."""
    alike = [
        saved
        for saved in comparable(listing, last)
        if {saved.kind, last.kind} != {"audit"} or same_system(saved.settings, last.settings)
    ]
    folded = fold_trials(alike)
    at = next(at for at, each in enumerate(folded) if last in each.runs)
    # With nothing but runs on one set of data, those are what there is to follow.
    return [*(each.most_like(last.settings) for each in folded[:at]), last] if at else alike


def before(listing: Sequence[SavedAudit], later: SavedAudit) -> SavedAudit | None:
    """What an audit is compared with unless the user says: its baseline, or else the one saved before it."""
    return baseline(listing, later) or next(reversed(comparable(listing, later)[:-1]), None)


def choose(listing: Sequence[SavedAudit], typed: str) -> SavedAudit:
    """An audit by its number (1 is the oldest, -1 the newest), the start of its id, or its date."""
    text = typed.strip().lower()
    if text.removeprefix("-").isdecimal() and len(text) < 10 and 0 < abs(number := int(text)) <= len(listing):
        return listing[number - (number > 0)]
    matches = [
        saved
        for saved in listing
        if text and (saved.id.startswith(text) or (len(text) >= 4 and saved.created.lower().startswith(text)))
    ]
    if len(matches) != 1:
        raise InputError(
            f"{len(matches)} audits match '{typed}'." if matches else f"No audit matches '{typed}'.",
            remedy=f"Give a number from 1 to {len(listing)}, an id or a date (`audit-tui history FILE`).",
        )
    return matches[0]


def last_pair(listing: Sequence[SavedAudit], earlier: str = "", later: str = "") -> tuple[SavedAudit, SavedAudit]:
    """The two audits chosen; by default the newest, and its baseline."""
    second = choose(listing, later) if later else with_results(listing)[-1]
    first = choose(listing, earlier) if earlier else before(listing, second)
    if not first:
        raise InputError(
            "There is no earlier audit to compare with.",
            remedy="Save another audit (`--history FILE`), or name a second history file.",
        )
    if first is second:
        raise InputError(
            "Both choices are the same audit.", remedy="Choose two different ones (`--earlier` and `--later`)."
        )
    return first, second


def when(created: str) -> str:
    """'2025-01-02 03:04', in UTC."""
    return created[:16].replace("T", " ")
