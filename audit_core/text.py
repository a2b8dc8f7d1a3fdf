"""Users' text: when two spellings are one value, and how it stays harmless wherever it goes."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

MISSING = "(missing)"
"""The group of people whose value is not known."""
_ERROR_CELLS = (
    "#N/A #REF! #DIV/0! #VALUE! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! "
    "#PYTHON! #GETTING_DATA #ERROR!",
    "#NV #BEZUG! #WERT! #ZAHL! #ÜBERLAUF! #KALK!",  # German
    "#VALEUR! #NOM? #NOMBRE! #NUL! #PROPAGATION! #EPARS!",  # French
    "#N/D #¡REF! #¡DIV/0! #¡VALOR! #¿NOMBRE? #¡NUM! #¡NULO! #¡DESBORDAMIENTO!",  # Spanish
    "#VALOR! #NOME? #NÚM! #NULO! #DESPEJAR! #RIF! #VALORE! #NULLO! #ESPANSIONE!",  # Portuguese, Italian
    "#N/B #VERW! #DEEL/0! #WAARDE! #NAAM? #GETAL! #LEEG! #OVERLOPEN!",  # Dutch
    "#SAKNAS! #REFERENS! #DIVISION/0! #VÄRDEFEL! #NAMN? #OGILTIGT! #SKÄRNING!",  # Swedish
    "#I/T #REFERENCE! #VÆRDI! #VERDI! #NAVN?",  # Danish, Norwegian
    "#N/D! #ADR! #DZIEL/0! #ARG! #NAZWA? #LICZBA! #ZERO!",  # Polish
    "#Н/Д #ССЫЛКА! #ДЕЛ/0! #ЗНАЧ! #ИМЯ? #ЧИСЛО! #ПУСТО!",  # Russian
    *(f"Err:{code} Fehler:{code}" for code in range(501, 541)),  # LibreOffice
)
NO_VALUE = frozenset({MISSING, *" ".join(_ERROR_CELLS).casefold().split()})
"""Not known in any role, and never a blank: a spreadsheet's errors, and what readers write for a user-missing code."""
NOT_KNOWN = NO_VALUE | {"", "na", "n/a", "nan", "null", "?"}
"""Not known where an outcome, a number or a date is wanted."""
BLANK = "blank"
"""How an option names the empty value."""

_PLAIN_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9]\d*))(?:\.0*|,0{1,2})")
_TRAILING_ZEROS = re.compile(r"(-?\d+\.\d*[1-9])0+")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BIRTH = re.compile(r"birth|(?<![a-z])(born|d\.?o\.?b)(?![a-z])|geb(urt|oorte)|naissance|nacimiento|nascita|nascimento")
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


def fold(value: str) -> str:
    """The same for values that differ only in case, outer spaces or Unicode form, and for 1 and 1.0."""
    text = unicodedata.normalize("NFKC", value).strip("\0\u200b\ufeff").strip().casefold()
    number = _WHOLE_NUMBER.fullmatch(text) or _TRAILING_ZEROS.fullmatch(text)
    return number[1] if number else text


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    """The same for column names that differ only in case, spaces or Unicode form."""
    return " ".join(fold(name).split())


def names_a_birth(name: str) -> bool:
    """Whether a column is named for the date of birth."""
    return bool(_BIRTH.search(fold(name)))


def merge_spellings(found: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """Counts of spellings, commonest first, as counts of values in their commonest spelling."""
    totals: Counter[str] = Counter()
    shown: dict[str, str] = {}
    for text, number in found:
        totals[shown.setdefault(fold(text), text.strip())] += number
    return totals.most_common()


def printable(text: str) -> str:
    """One line with no escape codes or direction overrides."""
    return _CONTROL.sub(lambda found: " " if found[0] in "\t\r\n" else "?", text)


def neutralise(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `restore` gives back the original."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Rows as CSV with numbers at full precision, None as an empty cell, and text neutralised."""
    out = io.StringIO()
    cells = ([neutralise(cell) if cell and isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(out, lineterminator="\n").writerows(cells)
    return out.getvalue()


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a sentence: 'a, b and c', or 'a, b and 7 more'."""
    every = list(names)
    shown = every if len(every) <= most else [*every[: most - 1], f"{len(every) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def joined(parts: Sequence[str]) -> str:
    """The name of an intersection. A part is quoted where it could blur into the other."""
    if len(parts) == 1:
        return parts[0]
    blurs = (" & " in f" {part} " or part.startswith('"') for part in parts)
    return " & ".join('"' + p.replace('"', '""') + '"' if b else p for p, b in zip(parts, blurs, strict=True))


def counted(number: float, one: str, many: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,.0f} {one if round(number) == 1 else many or one + 's'}"


def capitalised(text: str) -> str:
    """With a capital first letter, unless its first word is a column's name such as `age_cat` or `eGFR`."""
    first = text.partition(" ")[0].rstrip(":,")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def people(number: float) -> str:
    return counted(number, "person", "people")


def parse_number(text: str) -> float | None:
    """A number typed in an option."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def plain(number: float) -> str:
    """A number in full, without a needless `.0`."""
    return repr(number).removesuffix(".0")


def level_order(level: str) -> tuple[bool, bool, float, str]:
    """A sort key: numbers by size, then words, and last what is not known."""
    number = parse_number(level)
    return level == MISSING, number is None, number or 0, fold(level)


def same_names(typed: str, names: Sequence[str]) -> list[str]:
    """The columns that a name can mean: itself, or else those that differ from it only in case or spaces."""
    return [typed] if typed in names else [name for name in names if fold_name(name) == fold_name(typed)]
