"""The stages, withdrawals and job families that an applicant export seems to hold. The user confirms each."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product

from ..settings import Settings
from ..settings.editing import column_of
from ..settings.scope_editing import values_of
from ..text import fold
from .names import ground_of, has_word, words_of
from .profile import PASSES, ColumnProfile
from .suggestions import MOST_CATEGORIES

USUAL_STAGES = ("Shortlisted", "Interviewed", "Offered", "Hired")
STRAY_PASSES = 0.05
"""The share of a stage's passes that may lack the stage before, as slips in real records do."""

_STAGE_WORDS = ("shortlist* screen*", "interview*", "offer*", "hire hired started onboard*")
_OF_HIRING = f"{' '.join(_STAGE_WORDS)} assess* longlist* onsite stage round"
_WITHDRAWALS = "withdr* declin* dropout dropped noshow"
_WAITING = {("on", "hold"), *product(("in", "under"), ("review", "progress", "process", "consideration"))}
_FAMILIES = ("jobfamily family", "jobgroup jobcategory function", "department dept", "job role position occupation")


def funnel(columns: Sequence[ColumnProfile]) -> list[str]:
    """The longest run of yes/no columns in which each lies within the one before. Named stages count double."""

    def worth(run: list[ColumnProfile]) -> int:
        return len(run) + sum(map(_names_a_stage, run))

    ticked = (each for each in columns if each.passed and not ground_of(each.name) and not _says_withdrew(each.name))
    ticked = (each for each in ticked if each.kind != "date" or _names_a_stage(each))
    runs: list[list[ColumnProfile]] = []
    for column in sorted(ticked, key=lambda each: -each.passed.bit_count()):
        wider = (run for run in runs if _lies_within(column, run[-1]))
        runs.append([*max(wider, key=worth, default=[]), column])
    best = max(runs, key=worth, default=[])
    return [each.name for each in best] if len(best) > 1 else []


def _lies_within(later: ColumnProfile, earlier: ColumnProfile) -> bool:
    return (later.passed & ~earlier.passed).bit_count() <= STRAY_PASSES * later.passed.bit_count()


def _names_a_stage(column: ColumnProfile) -> bool:
    return has_word(words_of(column.name), _OF_HIRING)


def looks_like_hiring(columns: Sequence[ColumnProfile]) -> bool:
    """Nesting alone is not enough: whoever repaid a loan was also approved."""
    nested = funnel(columns)
    return sum(_names_a_stage(each) for each in columns if each.name in nested) > 1 or bool(status_column(columns))


def passing_values(columns: Sequence[ColumnProfile], chosen: Iterable[str]) -> list[str]:
    """How these columns say yes, or nothing if one of them does not."""
    found = {each.name: [value for value in each.categories if fold(value) in PASSES] for each in columns}
    own = [found.get(name, []) for name in chosen]
    return list({fold(value): value for values in own for value in values}.values()) if all(own) else []


def how_far(status: str) -> int | None:
    """How many of the usual stages a status seems to have passed, if it says."""
    words = words_of(status)
    named = [at for at, known in enumerate(_STAGE_WORDS, 1) if has_word(words, known)]
    if len(named) != 1 or has_word(words, "not no non un pending awaiting scheduled freeze"):
        return None
    # Whoever is refused at the screen has not passed it, but one refused at the interview did get an interview.
    at_the_screen = has_word(words, "screen*") and (has_word(words, "reject* fail*") or "after" not in words)
    return named[0] - (at_the_screen or has_word(words, "before pre"))


def is_open(settings: Settings, status: str) -> bool:
    """Whether a status says that the application still waits for a decision, and is not given as a refusal."""
    words = words_of(status)
    waits = has_word(words, "pending awaiting waiting scheduled ongoing") or not _WAITING.isdisjoint(pairwise(words))
    ended = has_word(words, f"reject* fail* refus* closed cancel* expired no not {_WITHDRAWALS}")
    return waits and not ended and fold(status) not in map(fold, settings.other)


def status_column(columns: Sequence[ColumnProfile]) -> str:
    """One whose values name several stages, one of them past the screen."""

    def stages_named(column: ColumnProfile) -> int:
        return len(set(map(how_far, column.categories)) - {None})

    best = max((each for each in columns if each.distinct > 2), key=stages_named, default=None)
    return best.name if best and stages_named(best) > 1 else ""


def _says_withdrew(text: str) -> bool:
    """A bare 'declined' is as often the employer's word, and 'decline to answer' is about another question."""
    words = words_of(text)
    if has_word(words, "answer say state identify disclose specify respond employer company not"):
        return False
    return has_word(words, _WITHDRAWALS) and (not has_word(words, "declin*") or len(words) > 2)


def withdrawals(column: str, values: Iterable[str]) -> list[str]:
    if _says_withdrew(column):
        return [value for value in values if fold(value) in PASSES]
    return list(filter(_says_withdrew, values))


def withdrawal_column(columns: Sequence[ColumnProfile]) -> str:
    found = (each.name for each in columns if not ground_of(each.name) and withdrawals(each.name, each.categories))
    return next(found, "")


def unticked_withdrawals(settings: Settings, columns: Sequence[ColumnProfile]) -> list[str]:
    """Values that read like a withdrawal, and are not given as one."""
    name = withdrawal_column(columns)
    present = next((each.categories for each in columns if each.name == name), ())
    given = (each for each in settings.withdrew if column_of(each, [name]))
    ticked = {fold(value) for each in given for value in values_of(each.listing, present)}
    return [value for value in withdrawals(name, present) if fold(value) not in ticked]


def job_family(columns: Sequence[ColumnProfile]) -> str:
    few = [each.name for each in columns if 1 < each.distinct <= MOST_CATEGORIES and not each.passed]
    usable = [name for name in few if not ground_of(name) and not has_word(words_of(name), "status size members")]
    return next((name for known in _FAMILIES for name in usable if has_word(words_of(name), known)), "")
