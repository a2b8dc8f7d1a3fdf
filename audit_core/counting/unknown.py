"""Protected values that name no one kind of people: those that say they are not known, and catch-alls."""

import re

from ..text import NO_VALUE, fold
from .names import unaccented

_TOLD = (
    "known|stated|provided|available|reported|recorded|specified|disclosed|declared|given|answered|collected|"
    "identified|determined|ascertained|obtained|asked|indicated|supplied|entered|captured"
)
_TELL = "say|answer|state|disclose|respond|specify|identify|provide|report|declare|share|tell|know"
_PHRASE = re.compile(
    rf"\b(?:(?:not (?:yet )?|un)(?:{_TOLD})|"
    rf"(?:not|dont|didnt|doesnt|unable)(?: wish| want)?(?: to)?(?: self)? (?:{_TELL})|"
    rf"(?:declined?s?|refused?s?)(?: to(?: self)? (?:{_TELL}))?|no (?:answer|response|data|information|reply)|"
    r"non ?(?:response|disclosure)|unable to (?:obtain|determine)|missing|withheld|unk|refusal|opted out|"
    r"free form text only|"
    r"unbekannt|keine angaben?|inconnue?|non (?:renseigne|precise)e?|desconocid[oa]|prefiero no decir(?:lo)?|"
    r"nao informad[oa]|onbekend|sconosciuto)\b"
)
# Any other word names a real group, as in 'Asian, not specified'.
_FILLER = re.compile(
    r"others?|i|id|would|do|did|does|prefer\w*|rather|cho+ses?|or|and|is|was|by|to|my|the|this|in|of|self|identification|"
    r"information|info|data|value|question|answer|applicant|patient|client|candidate|respondent|"
    r"race|ethnic\w*|origin|group|sex|gender|identity|age|religion|disability|nationality|orientation|status|"
    r"mail|internet|telephone|application|\d+"
)
_CATCH_ALL = re.compile(
    r"\(?((all|any|some)[ _-])?(others?|misc\.?|miscellaneous|rest|remainder|joint)"
    r"([ _-](races?|ethnicit(y|ies)|(ethnic )?groups?|religions?|nationalit(y|ies)|countr(y|ies)|categor(y|ies)))?\)?"
)
_MARKS = NO_VALUE | {"?", "null", "nan"}
_DOUBTFUL = ("na", "n/a", "none", "not applicable")


def says_unknown(value: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented(fold(value)))))
    rest, phrases = _PHRASE.subn("", words)
    return fold(value) in _MARKS or bool(phrases and all(map(_FILLER.fullmatch, rest.split())))


def may_be_unknown(value: str) -> bool:
    """These can be real groups too: Native American, no religion."""
    return fold(value) in _DOUBTFUL


def is_catch_all(value: str) -> bool:
    return bool(_CATCH_ALL.fullmatch(fold(value)))
