"""What a column's name says of it. The grounds are those of Article 21 of the EU Charter of Fundamental Rights."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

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
_GROUP_WORDS = {
    "sex": " ".join(_TELLING_VALUES["sex"]),
    "race": "white whi black bla asian asi hisp* latin* caucasian african api aian aapi nhpi nonwhite",
    "religion": " ".join(_TELLING_VALUES["religion or belief"]),
}
_PERSON = (
    "person|individual|customer|cust|client|applicant|candidate|employee|emp|worker|staff|patient|user|member|"
    "student|borrower|subject|respondent|participant|defendant|claimant|tenant|policyholder|household|hh|"
    "debtor|payer|buyer|holder|cardholder|beneficiary|recipient|insured|resident|voter|pupil|offender|"
    "inmate|jobseeker|subscriber"
)
_IDENTIFIER = re.compile(
    rf"(\w+ )*({_PERSON}|account|acct|loan|application|contract) ?"
    rf"(id|identifier|uuid|guid|no|nr|nbr|num|number|key|ref|reference|hash|token)|id ?({_PERSON})|"
    r"id|pid|uid|ssn|mrn|e ?mail( address)?|national id|kunden ?(nummer|nr|id)|personalnummer"
)
_PERSONAL = re.compile(
    rf"((\w+ )*(first|last|sur|full|given|family|user|{_PERSON}) ?)?name|(vor|nach)name|"
    r"(\w+ )*(e ?mail|(tele)?phone|ssn|iban|passport)( ?(address|no|nr|number))?|(home|street|ip) ?address"
)
_RUN_TOGETHER = re.compile(rf"({_PERSON}|appl?)age|age(yrs|years|at\w+)")
_RECORD = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key|index|ref)$|^id[\W_]|^column 1$|^unnamed: 0$)|[a-z]I[Dd]$")
_WEIGHT = re.compile(r"weight|wgt|wght|\bwt|wt\b|gewicht|\bpoids\b|\bpeso\b|\bponder")
_SHARED = (
    "zip* postcode postal fips tract county region district state dept department branch store site "
    "office school team job occupation industry requisition req vacancy posting"
)
_CODED = f"code* id {_SHARED}"


class Ground(NamedTuple):
    name: str
    likely: bool
    """False where the word has other common meanings, as `origin` and `property` do."""


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def words_of(name: str) -> list[str]:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(name)).lower())
    return [*words, "".join(words)]


def has_word(words: Iterable[str], known: str) -> bool:
    return any(word.startswith(k[:-1]) if k[-1] == "*" else word == k for k in known.split() for word in words)


def ground_of(name: str, values: Iterable[str] = ()) -> Ground | None:
    """The ground that a column seems to be about, from its name or else its commonest values."""
    words, seen = words_of(name), {unaccented(value).casefold() for value in values}
    for ground, (sure, _) in _GROUNDS.items():
        if has_word(words, sure):
            return Ground(ground, likely=True)
    for ground, (_, possible) in _GROUNDS.items():
        if has_word(words, possible):
            return Ground(ground, likely=False)
    return next((Ground(ground, False) for ground, known in _TELLING_VALUES.items() if len(seen & known) > 1), None)


def ground_of_group(name: str) -> str:
    """The attribute that a column such as `p_black` names a group of, or nothing."""
    return next((ground for ground, known in _GROUP_WORDS.items() if has_word(words_of(name), known)), "")


def names_the_rest(name: str) -> bool:
    """Everyone outside a group, as `p_other` and `non_hispanic` do."""
    return has_word(words_of(name), "other non not")


def names_an_identifier(name: str) -> bool:
    """Of a person, as `customer_id` does and `job_id` does not."""
    return bool(_IDENTIFIER.fullmatch(" ".join(words_of(name)[:-1])))


def names_a_person(name: str) -> bool:
    return bool(re.fullmatch(_PERSON, words_of(name)[-1]))


def names_someone(name: str) -> bool:
    """An identifier, or a name or address, which two people can share and so is never taken for `--person`."""
    return names_an_identifier(name) or bool(_PERSONAL.fullmatch(" ".join(words_of(name)[:-1])))


def names_a_record(name: str) -> bool:
    """The key of anything: a person, a case or a branch."""
    return bool(_RECORD.search(name))


def names_a_shared_thing(name: str) -> bool:
    return has_word(words_of(name), f"{_SHARED} city town neighbo* college university role position title grade")


def describes_a_figure(name: str) -> bool:
    """As `credit_score_type` does, which says whose score was used and is none itself."""
    return bool(re.search(r"(score|rating) (type|model|source|version|date)$", " ".join(words_of(name)[:-1])))


def names_a_weight(name: str) -> bool:
    return bool(_WEIGHT.search(" ".join(words_of(name))))


@lru_cache(maxsize=8192)
def names_an_age(name: str) -> bool:
    """Of anything, on any scale."""
    words = words_of(name)
    return has_word(words, " ".join(_GROUNDS["age"])) or any(map(_RUN_TOGETHER.fullmatch, words))


@lru_cache(maxsize=8192)
def names_an_age_in_years(name: str) -> bool:
    """Of a person, and with no word besides that could make it another scale, such as `days` or `centred`."""
    plain = rf"(({_PERSON}|co) )*(age|alter|edad|idade|leeftijd)( in)?( years| yrs| at \w+)?"
    return bool(re.fullmatch(plain, " ".join(words_of(name)[:-1])))


def names_codes(name: str) -> bool:
    """Whether a column is named for something that has kinds and no amount, such as a nationality or a branch."""
    ground = ground_of(name)
    if ground and (ground.likely or ground.name not in ("birth", "property")):
        return True
    return has_word(words_of(name)[-2:], _CODED) and not has_word(
        words_of(name), "years months days tenure income pay salary"
    )


def may_hold_codes(name: str) -> bool:
    """Of a control, whose numbers would otherwise be taken for a quantity."""
    kinds = "type purpose product status category channel occupancy"
    is_coded = names_codes(name) and not (names_an_age(name) or has_word(words_of(name), "grade level"))
    return is_coded or has_word(words_of(name)[-2:], kinds)


def likely_protected(name: str) -> bool:
    """Whether a column's name alone suggests something that nobody should be told to change."""
    ground = ground_of(name)
    return ground is not None and ground.name != "property"
