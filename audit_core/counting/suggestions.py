"""Columns that may hold a protected attribute or an outcome, going by their names and values.

The grounds are those of Article 21 of the EU Charter of Fundamental Rights. These are suggestions for the
user to confirm: a column with an unusual name is missed, and nothing here says which outcome is the good one.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .profile import ColumnProfile

MOST_TICKED = 4
MOST_CATEGORIES = 30

# For each ground, words that name it and words that may. A final * stands for any ending.
_GROUNDS = {
    "sex": ("sex sexe sexo sesso gender geschlecht geslacht genero female male woman", "pregnan* genre"),
    "race": ("race racial raza raca rasse razza", "skin colour color"),
    "ethnic origin": ("ethni* etni* hispanic latino indigenous aboriginal", "ancestry herkunft origin tribe"),
    "age": ("age ages agegroup ageband alter edad idade leeftijd", "eta dob birthdate birthyear birthday"),
    "religion or belief": ("religio* religia* konfession", "faith belief creed"),
    "disability": ("disability disabilities handicap* behinderung discapacidad", "disabled impair*"),
    "nationality": (
        "nationalit* nacionalidad* nazionalita citizen* staatsangeh* foreign foreigner",
        "country immigra* migra* native",
    ),
    "language": ("language muttersprache", "lang langue idioma lingua sprache tongue"),
    "sexual orientation": ("sexual sexuality lgbt*", "orientation"),
    "political opinion": ("political politics", "party"),
    "national minority": ("minority", ""),
    "genetic features": ("genetic* genotype", ""),
    "social origin": ("caste", "socioeconomic"),
    "birth": ("birthplace", "birth born"),
    "property": ("", "property wealth"),
    # The Article's list is open, and these columns often give away sex.
    "family status": ("personalstatus", "marital marriage married familienstand civilstatus"),
}
_TELLING_VALUES = {
    "sex": {"male", "female", "m", "f", "man", "woman", "men", "women", "mannlich", "weiblich"},
    "ethnic origin": {"black", "white", "asian", "hispanic", "caucasian", "african-american"},
    "religion or belief": {"christian", "muslim", "jewish", "hindu", "buddhist", "catholic"},
}
_ROLES = {
    "prediction": "pred* decision decided approv* accepted hired selected admitted granted call score",
    "label": "label truth actual observed outcome target class y default repaid recid* credit",
    "score": "score prob* risk rating logit",
    "count": "count n freq* people applicants",
    "period": "date time month year quarter applied",
}


class Ground(NamedTuple):
    name: str
    likely: bool
    """False where the word has other common meanings, as `origin` and `property` do."""


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _words(name: str) -> list[str]:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _plain(name)).lower())
    return [*words, "".join(words)]


def _has(words: Iterable[str], known: str) -> bool:
    return any(word.startswith(k[:-1]) if k[-1] == "*" else word == k for k in known.split() for word in words)


def ground_of(name: str, values: Iterable[str] = ()) -> Ground | None:
    """The ground that a column seems to be about, from its name or else its commonest values."""
    words, seen = _words(name), {_plain(value).casefold() for value in values}
    for ground, (sure, _) in _GROUNDS.items():
        if _has(words, sure):
            return Ground(ground, likely=True)
    for ground, (_, possible) in _GROUNDS.items():
        if _has(words, possible):
            return Ground(ground, likely=False)
    return next((Ground(ground, False) for ground, known in _TELLING_VALUES.items() if len(seen & known) > 1), None)


def likely_protected(name: str) -> bool:
    """Whether a column's name alone suggests something that nobody should be told to change."""
    ground = ground_of(name)
    return ground is not None and ground.name != "property"


def protected_columns(columns: Sequence["ColumnProfile"]) -> dict[str, Ground]:
    """Every column that may be protected. `likely` is left on the first usable one of a few grounds."""
    found: dict[str, Ground] = {}
    ticked: set[str] = set()
    for column in columns:
        if ground := ground_of(column.name, column.examples):
            usable = column.distinct > 1 and (column.kind == "number" or column.distinct <= MOST_CATEGORIES)
            likely = ground.likely and usable and ground.name not in ticked and len(ticked) < MOST_TICKED
            found[column.name] = ground._replace(likely=likely)
            ticked |= {ground.name} if likely else set()
    return found


def ranked_for(role: str, columns: Sequence["ColumnProfile"]) -> list["ColumnProfile"]:
    """The columns in the order in which to offer them as the label, prediction, score and so on."""

    def misfit(column: "ColumnProfile") -> tuple[bool, bool, bool]:
        few = 2 <= column.distinct <= (4 if role in ("label", "prediction") else MOST_CATEGORIES)
        fits = {
            "score": column.kind == "number" and column.distinct > 2,
            "target": column.kind == "number" and column.distinct > 2,
            "count": column.kind == "number",
            "period": column.kind == "date",
        }.get(role, few)
        binary = column.distinct == 2 or role not in ("label", "prediction")
        return not fits, not _has(_words(column.name), _ROLES.get(role, "")), not binary

    return sorted(columns, key=misfit)
