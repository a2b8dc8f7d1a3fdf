"""Which groups are men and women, for the figures that the law defines by those two."""

from collections.abc import Iterable

from ..text import fold
from .words import Words

_MEN = (
    "m male males man men männlich mann männer h homme hommes masculin hombre hombres varón varon varones masculino "
    "uomo uomini maschio"
)
_WOMEN = (
    "f w v female females woman women weiblich frau frauen femme femmes féminin mujer mujeres femenino feminino donna "
    "donne femmina vrouw"
)

_SPANISH = ("sexo", "género", "genero")


def men_and_women(words: Words, attribute: str, groups: Iterable[str]) -> tuple[str, str]:
    """By the data's names or the auditor's. Both are empty unless each is plainly one group."""
    called = {group: fold(words.group(attribute, group)) for group in groups}
    if "v" in called.values() and fold(attribute) in _SPANISH:
        return "", ""  # Varón and mujer have the initials of vrouw and man.
    men, women = ([g for g, name in called.items() if name in known.split()] for known in (_MEN, _WOMEN))
    return (men[0], women[0]) if len(men) == len(women) == 1 else ("", "")
