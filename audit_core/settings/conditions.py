"""Options that pick rows by their values: a condition, a stage and the top of a ranking."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

from ..errors import InputError
from ..text import fold, fold_name, parse_number, plain
from .specs import ColumnSpec, Spec, splits

IS, IS_NOT = "=", "!="
COMPARISONS = {"<=": "at most", ">=": "at least", "<": "under", ">": "over"}
_SIGN = re.compile(r"!=|<=|>=|==?|<|>")
ANY_DATE = "any date"
"""How a stage says that whoever has a date in its column passed."""


def values_in(listing: str, present: Collection[str]) -> list[str]:
    """The values of `V1,V2`. One that is `present`, folded, may itself hold commas."""
    pieces, found = listing.split(","), []
    while pieces:
        size = next((n for n in range(len(pieces), 1, -1) if fold(",".join(pieces[:n])) in present), 1)
        found.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return found


@dataclass(frozen=True)
class Condition(ColumnSpec):
    """`COL=V1,V2`, `COL!=V1,V2`, or a comparison with a number or a date."""

    sign: str
    listing: str

    @classmethod
    def readings(cls, text: str) -> Iterator[Self]:
        signs = [sign for sign in _SIGN.finditer(text) if text[: sign.start()].strip()]
        if not signs:
            raise InputError(
                f"'{text}' is no condition.", "Give a column and its values, or a limit (`COL=V1,V2` or `COL>=5`)."
            )
        for sign in signs:
            yield cls(text[: sign.start()].strip(), sign[0].replace("==", IS), text[sign.end() :].strip())

    @property
    def is_period(self) -> bool:
        """Whether it compares dates, and so chooses the period that is audited rather than the kind of case."""
        return self.sign in COMPARISONS and parse_number(self.listing) is None

    @property
    def meaning(self) -> tuple[object, ...]:
        """The same however it is spelled or ordered."""
        return fold_name(self.column), self.sign, frozenset(map(fold, self.listing.split(",")))

    def written(self) -> str:
        return f"{self.column}{self.sign}{self.listing}"

    def said(self) -> str:
        values = re.sub(r",(?=\S)", ", ", self.listing) if self.sign in (IS, IS_NOT) else self.listing
        how = {IS: "is", IS_NOT: "is not"}.get(self.sign) or f"is {COMPARISONS[self.sign]}"
        return f"{self.column} {how} {values or 'blank'}"


@dataclass(frozen=True)
class Stage(ColumnSpec):
    """`COL`, in which the favourable value passes, `COL:any date`, or `NAME=COL:V1,V2` for the statuses that pass."""

    own_name: str = ""
    listing: str = ""

    @classmethod
    def readings(cls, text: str) -> Iterator[Self]:
        named = [(name.strip(), rest) for name, rest in splits(text, "=") if name.strip()]
        for name, rest in named:
            yield from (cls(column.strip(), name, values) for column, values in splits(rest, ":") if values.strip())
        yield from (cls(rest.strip(), name) for name, rest in named)
        yield from (cls(column.strip(), "", rest) for column, rest in splits(text, ":") if fold(rest) == ANY_DATE)
        yield cls(text.strip())

    @property
    def is_dated(self) -> bool:
        return fold(self.listing) == ANY_DATE

    @property
    def is_status(self) -> bool:
        return bool(self.listing) and not self.is_dated

    @property
    def name(self) -> str:
        return self.own_name or self.column

    def written(self) -> str:
        return f"{self.own_name}=" * bool(self.own_name) + self.column + f":{self.listing}" * bool(self.listing)

    def said(self) -> str:
        return self.name


@dataclass(frozen=True)
class Top(Spec):
    """`N` places, or `P%` of them."""

    size: float
    is_share: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        is_share, size = text.strip().endswith("%"), parse_number(text.strip().removesuffix("%"))
        if size is None or not (0 < size < 100 if is_share else size >= 1 and size.is_integer()):
            raise InputError(f"--top cannot be '{text}'.", "Give a whole number such as 10, or a share such as 20%.")
        return cls(size, is_share, typed=text)

    def written(self) -> str:
        return plain(self.size) + "%" * self.is_share
