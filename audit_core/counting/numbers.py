"""Columns of text read as numbers, on purpose and in the workspace, however many values they have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ..errors import InputError, StrayText
from ..metrics.counts import NO_AGES
from ..readers.conventions import NUMBER, SHOWN_COMMA, Decimal
from ..readers.numerals import Numeral, tidied, with_numbers
from ..readers.table import SourceTable
from ..readers.workspace import double, literal, literals
from ..settings import Settings
from ..text import BLANK, NO_VALUE, NOT_KNOWN, fold, parse_number, plain
from .age_codes import NEGATIVE, RANGES, age_codes
from .names import names_an_age
from .ranks import ranked
from .unknown import may_be_unknown, says_unknown

THINNING = 64
GLANCE = 200
"""Rows."""


class NotNumeric(StrayText):
    """A column holds text that is neither a number nor a known way to write 'missing'."""


@dataclass(frozen=True)
class Cells:
    """A workspace table of a source's text, and the settings that say how to read it."""

    table: SourceTable
    name: str
    settings: Settings
    weight: str = "n"
    """SQL for the people that one of its rows stands for."""
    counted: str = ""
    """The table that it was made from, if it is not as the source was counted."""
    prepared: Callable[[str], str] = str
    """Makes of any relation of the source's text what was made of that table."""
    ages: Mapping[str, str] = field(default_factory=dict)
    """For each column of birth dates, SQL for the age, which is below 0 where there is none."""
    outside: Mapping[str, int] = field(default_factory=dict)
    """The rows that are not in it, by reason."""
    parsed: Sequence[Numeral] = ()

    @classmethod
    def of(cls, table: SourceTable, name: str, settings: Settings, columns: Sequence[str]) -> "Cells":
        """Those that a table gave for these columns."""
        parsed = [each for each in table.parsed.get(name, ()) if each.text in map(table.local, columns)]
        return cls(table, name, settings, prepared=partial(with_numbers, parsed), parsed=parsed)

    def rows(self, select: str, rest: str = "") -> list[tuple]:
        return self.table.workspace.rows(f"SELECT {select} FROM {self.name} {rest}")

    def spellings(self, column: str, limit: int) -> list[tuple[str, int]]:
        """Up to `limit` of a column's values as they are written, commonest first, with their people."""
        text = f"coalesce({self.table.local(column)}, '')"
        return self.rows(f"{text}, coalesce(sum({self.weight}), 0)", f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}")

    def some_spellings(self, column: str, limit: int) -> list[tuple[str, int]]:
        """As `spellings`, but of one in THINNING of the values if there are so many."""
        text = self.table.local(column)
        if any(each.text == text for each in self.parsed):
            thinned = replace(self, name=f"(FROM {self.name} WHERE hash({text}) % {THINNING} = 0)")
            if len(found := thinned.spellings(column, limit)) == limit:
                return found
        return self.spellings(column, limit)

    def then(self, step: Callable[[str], str], name: str = "") -> "Cells":
        """After a further step of preparation, whose result may have been kept under a name."""
        return replace(
            self,
            name=name or step(self.name),
            counted=self.counted or self.name,
            prepared=lambda relation: step(self.prepared(relation)),
        )

    def missing(self, column: str) -> set[str]:
        """The values, folded, that are not known in a column whatever its role."""
        return self.declared(column) | self.age_codes(column)

    def declared(self, column: str) -> set[str]:
        """Those of them that can be told without looking at a row."""
        columns = self.table.columns
        return self.settings.missing_in(column, columns) | (NO_VALUE - self.settings.known_in(column, columns))

    def age_codes(self, column: str) -> set[str]:
        """Those that mean 'not known' in a column of ages, unless the user has said what they mean."""
        settings, columns = self.settings, self.table.columns
        if settings.kept.every_age or not names_an_age(column):
            return set()
        joins = (each for each in settings.group if self.table.match(each.column) == [column])
        settled = {fold(value) for each in joins for value in each.members}
        settled |= settings.known_in(column, columns) | settings.missing_in(column, columns)
        codes = set(age_codes(self.table, self.counted or self.name, column)) - settled
        is_centred = NEGATIVE in settings.known_in(column, columns)
        return {code for code in codes if code in NO_AGES or not (is_centred and code.startswith("-"))}

    def age_ranges(self, column: str, value: str) -> dict[str, str]:
        """For each of those codes that is a range, SQL for whether `value` is in it and not vouched for."""
        known = filter(None, map(parse_number, self.settings.known_in(column, self.table.columns)))
        is_not_known = "".join(f" AND {value} != {double(each)}" for each in sorted(known))
        return {bound: f"{value} {bound}{is_not_known}" for bound in sorted(RANGES & self.age_codes(column))}

    def codes(self, column: str) -> dict[str, float | None]:
        """The number behind each value label of a partly labelled column, and None if it says 'not known'."""
        missing = self.missing(column)
        return {
            label: None if fold(label) in missing or says_unknown(label) or may_be_unknown(label) else code
            for label, code in self.table.codes.get(column, {}).items()
        }

    def _unlabelled(self, column: str) -> str:
        """SQL for a column's text, with codes in place of their labels."""
        raw = self.table.local(column)
        codes = {label: "" if code is None else plain(code) for label, code in self.codes(column).items()}
        cases = " ".join(f"WHEN {literal(label)} THEN {literal(code)}" for label, code in codes.items())
        return f"(CASE {raw} {cases} ELSE {raw} END)" if cases else raw

    def number(self, column: str, whole: bool = False) -> str:
        """SQL for a column as a DOUBLE, and NULL where it is not known."""
        if age := self.ages.get(column):
            return f"(CASE WHEN {age} >= 0 THEN {age}::DOUBLE END)"
        raw, (value, fails) = self._unlabelled(column), self._plainly(column, whole)
        known = self._known(column, tidied(raw))
        # The first test spares reading the text, and the CASE keeps the slow one from being tried before it.
        if self.rows("1", f"WHERE ({fails}) AND CASE WHEN {fails} THEN {known} END LIMIT 1"):
            texts = f"(FROM (SELECT {tidied(raw)} AS text FROM {self.name}) WHERE {self._known(column, 'text')})"
            value = self._read(Numeral(raw, self._mark(column, texts, whole) or "point", is_formatted=True))
            # No other way to say 'not known' reads as a number.
            if any(map(str.isdigit, "".join(self.missing(column) - NO_VALUE))):
                value = f"CASE WHEN {known} THEN {value} END"
        return self._without_codes(column, value)

    def plain_numbers(self, columns: Sequence[str]) -> dict[str, str]:
        """As `number`, for those of many columns that hold nothing but plain numbers, and none with a leading zero."""
        values, others = {}, {}
        for column in columns:
            values[column], fails = self._plainly(column)
            known = self._known(column, self._unlabelled(column))
            others[column] = f"bool_or(CASE WHEN {fails} THEN {known} ELSE {self.is_padded(column)} END)"
        # Most text shows itself in the first rows, which spares the look at all of them.
        for rows in (f"(FROM {self.name} LIMIT {GLANCE})", self.name):
            [found] = self.table.workspace.rows(f"SELECT {', '.join([*others.values(), 'count(*)'])} FROM {rows}")
            others = {column: others[column] for column, has_any in zip(others, found, strict=False) if not has_any}
        return {column: self._without_codes(column, values[column]) for column in others}

    def is_padded(self, column: str) -> str:
        """SQL for whether a value has a leading zero, as codes do."""
        raw = self.table.local(column)
        return f"CASE WHEN {raw} >= '00' AND {raw} < '0:' THEN ltrim({raw}, '0123456789') = '' END"

    def _plainly(self, column: str, whole: bool = False) -> tuple[str, str]:
        """SQL for the quickest reading of a column, and for whether it fails on a value."""
        raw = self._unlabelled(column)
        usual = Decimal(self.settings.decimal, shown=True) if self.settings.decimal else self.table.decimal
        # In a count a comma may set off thousands, and a code for 'not known' that has one is known by its text.
        has_comma = usual == SHOWN_COMMA and not (whole or "," in "".join(self.missing(column)))
        numeral = Numeral(raw, "comma" if has_comma else "point")
        fails = f"NOT coalesce(isfinite({self._read(numeral)}), false)"
        fails += "" if usual.mark == numeral.mark else f" OR contains({raw}, '.')"
        return self._read(numeral), fails

    def _known(self, column: str, text: str) -> str:
        # One constant, since a long IN becomes a join, which takes longer to plan than most of these queries to run.
        return f"NOT list_contains({literals(sorted({*NOT_KNOWN, *self.missing(column)}))}, lower({text}))"

    def _without_codes(self, column: str, value: str) -> str:
        codes = [double(code) for each in sorted(self.missing(column)) if (code := parse_number(each)) is not None]
        is_no_code = "".join(f" AND {value} != {code}" for code in codes)
        is_no_code += "".join(f" AND NOT ({test})" for test in self.age_ranges(column, value).values())
        return f"(CASE WHEN isfinite({value}){is_no_code} THEN {value} END)"

    def _read(self, numeral: Numeral) -> str:
        return numeral.name if numeral in self.parsed else numeral.sql

    def has(self, column: str, value: str, as_number: bool) -> bool:
        """Whether a folded value of `--missing` is in a column."""
        if self.counted:
            return Cells(self.table, self.counted, self.settings).has(
                column, value, as_number and column not in self.ages
            )
        raw = f"coalesce({self.table.local(column)}, '')"
        if as_number and (code := parse_number(value)) is not None:
            # As written first, since a code may break the column's way with decimal marks.
            if self.rows("1", f"WHERE trim({raw}) = {literal(value)} LIMIT 1"):
                return True
            others = tuple(
                each for each in self.settings.missing if fold(each.among(self.table.columns).value) != value
            )
            number = replace(self, settings=replace(self.settings, missing=others)).number(column)
            return bool(self.rows("1", f"WHERE {number} = {double(code)} LIMIT 1"))
        # Leaving out plain numbers keeps a score's million values in the workspace.
        rest = (
            "" if parse_number(value) is not None else f"WHERE NOT coalesce(isfinite(TRY_CAST({raw} AS DOUBLE)), false)"
        )
        return any(value in (fold(text), fold(text) or BLANK) for (text,) in self.rows(f"DISTINCT {raw}", rest))

    def _mark(self, column: str, texts: str, whole: bool) -> str:
        """The decimal mark of a column, from the relation of its known values' `text`. Empty if it has none."""
        fits = ", ".join(f"regexp_full_match(text, {literal(pattern)}) AS {mark}" for mark, pattern in NUMBER.items())
        kinds = ("NOT point AND NOT comma", "point AND NOT comma", "comma AND NOT point")
        firsts = (f"min(text) FILTER ({kind})" for kind in (*kinds, "contains(text, ',')", "contains(text, '.')"))
        [(neither, only_point, only_comma, with_comma, with_point)] = self.table.workspace.rows(
            f"SELECT {', '.join(firsts)} FROM (SELECT text, {fits} FROM {texts})"
        )
        if neither is not None:
            text = self.table.cited(column, f"'{neither[:40]}'", "text")
            error = NotNumeric(
                f"Column '{column}' should hold numbers, but has {text}.",
                remedy="Correct it, or name it with --missing if it means 'not known'.",
            )
            error.column, error.value = column, self.table.cited(column, neither, "")
            raise error
        if only_point and only_comma:
            text = self.table.cited(column, f"'{only_comma}'")
            raise NotNumeric(
                f"Column '{column}' mixes decimal marks: {text} has a comma, and others a point.",
                "Use one of the two.",
            )
        if only_point or only_comma:
            return "point" if only_point else "comma"
        if self.settings.decimal or not (with_comma or with_point):
            return self.settings.decimal
        if whole and not (with_comma and with_point):
            return "point" if with_comma else "comma"
        if self.table.decimal.shown or (self.table.decimal.mark and not with_comma):
            return self.table.decimal.mark
        text = self.table.cited(column, f"'{with_comma or with_point}'")
        raise InputError(
            f"In column '{column}', {text} could have a decimal mark or a thousands mark.",
            remedy="Say which it is with --decimal (`--decimal point` or `--decimal comma`).",
        )

    def ranked(self, number: str, shares: Sequence[float]) -> list[tuple[float, float]]:
        """For each share of people, the first value that reaches it and the first that passes it."""
        return ranked(self.table.workspace, self.values(number), shares)

    def values(self, number: str) -> str:
        """The relation of each cell's known number `x`, and its people `w`."""
        return f"(FROM (SELECT {number} AS x, {self.weight} AS w FROM {self.name}) WHERE x IS NOT NULL AND w > 0)"
