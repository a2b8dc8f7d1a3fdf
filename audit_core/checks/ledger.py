"""What became of every row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from ..counting import totals
from ..counting.age_codes import NEIGHBOURS, RANGES, as_number
from ..counting.ages import IMPOSSIBLE, NO_DAY
from ..counting.counts import Counts
from ..counting.groups import Grouping
from ..counting.names import names_an_age
from ..counting.numbers import Cells
from ..counting.roles import Roles, regressed_columns
from ..counting.tally import AttributeTallies
from ..metrics.counts import NO_AGES, NOT_AN_AGE, OLDEST, OUTSIDE, WITHDREW
from ..metrics.regressions import SAMPLE
from ..registry import CHECKS
from ..result import MISSING, WARNING, Entry, Fact, Finding, Measurement
from ..result.words import Words
from ..settings.specs import CODES
from ..stats.confusion import Tally
from ..text import counted, fold, listed, people, plain
from .context import Context

NOTABLE = 0.05
"""The share of rows left out, or of people of unknown group, that earns a warning."""


def _look_alikes(groups: Iterable[str]) -> list[list[str]]:
    """Groups that differ only in accents, inner spaces or stray punctuation, and so may be typing slips."""
    found: dict[str, list[str]] = {}
    for group in groups:
        letters = unicodedata.normalize("NFKD", fold(group))
        found.setdefault(re.sub(r"(?<!\d)[\s.,_*]|[\u0300-\u036f]|-(?=[a-z])", "", letters), []).append(group)
    return [alike for alike in found.values() if len(alike) > 1]


def check(context: Context) -> Iterator[Entry]:
    counts, words, place = context.counts, context.words, Measurement("data")
    reasons = dict(counts.excluded)
    if context.settings.needs_rows:
        from ..counting import cases

        reasons = dict(Counter(reasons) + Counter(cases.lacking(context.cases, counts.reading)))
        if context.cases.is_sample:
            drawn = cases.drawn(context.cases, context.settings.seed)
            yield Fact(SAMPLE, drawn)
            yield place.finding("sampled", "", f"Figures on controls, prices, pay and probabilities come from {drawn}.")
    excluded = sum(reasons.values())
    yield place.of("rows_read", counts.rows)
    yield place.of("rows_used", counts.rows - excluded)
    yield place.of("rows_excluded", excluded)
    yield from (place.at(item=reason).of("rows_excluded", rows) for reason, rows in reasons.items())
    everyone = counts.everyone.people
    yield place.of("people", everyone)
    inside = counts.rows - sum(counts.reading.cells.outside.values())
    lacking = {why: rows for why, rows in reasons.items() if not why.startswith((OUTSIDE, WITHDREW))}
    if lacked := sum(lacking.values()):
        each = listed(f"{rows:,} with {reason}" for reason, rows in lacking.items())
        message = f"{lacked:,} of {counted(inside, 'row')} left out of some figures: {each}."
        yield place.finding("rows_excluded", WARNING if lacked > NOTABLE * inside else "", message, 0.1)
    yield from _ageless(counts, place)
    yield from _age_codes(counts.reading, place, words)
    yield from _design(counts, place, words)
    yield from _idle_known(context, place)
    yield from _idle_missing(context, place)
    yield from _labelled_numbers(counts, place, words)
    for grouping in counts.reading.divisions:
        yield from _guess(grouping, place.at(item=grouping.name), words)
    for grouping, attribute in zip(counts.reading.groupings, counts.attributes, strict=False):
        yield from _groups(grouping, attribute, everyone, words)


def _groups(grouping: Grouping, attribute: AttributeTallies, everyone: int, words: Words) -> Iterator[Finding]:
    here, name = Measurement("data", attribute=attribute.name), words.column(attribute.name)
    if unknown := attribute.groups.get(MISSING):
        message = f"For {unknown.people:,} of {people(everyone)}, {name} is not known. They form the group {MISSING}."
        yield here.finding("missing_group", WARNING if unknown.people > NOTABLE * everyone else "", message, 0.05)
    if grouping.unknown:
        size = Tally.total(attribute.groups[group] for group in grouping.unknown).people
        message = (
            f"For {size:,} of {people(everyone)}, {name} is {words.groups(attribute.name, grouping.unknown)}. That "
            "is read as not known: shown, but never the standard for others, unless it is declared a real group."
        )
        yield here.finding("unknown_group", WARNING if size > NOTABLE * everyone else "", message, 0.05)
    for alike in _look_alikes(attribute.groups):
        message = (
            f"In {name}, {len(alike)} spellings are counted apart: {words.groups(attribute.name, alike)}. "
            "If they are one group, join them."
        )
        yield here.at(group=alike[0]).finding("alike_groups", WARNING, message, 0.2)
    for group in grouping.doubtful:
        if words.group(attribute.name, group) == group:
            message = f"In {name}, '{group}' is kept as a group. If it means 'not known', declare it so."
        else:
            message = f"In {name}, the value '{group}' is kept as the group {words.groups(attribute.name, [group])}."
        yield here.at(group=group).finding("maybe_missing", "", message)


def _ageless(counts: Counts, place: Measurement) -> Iterator[Finding]:
    cells = counts.reading.cells
    for column, age in cells.ages.items():
        [(impossible, undated)] = cells.rows(f"sum(n) FILTER ({age} = {IMPOSSIBLE}), sum(n) FILTER ({age} = {NO_DAY})")
        reasons = [f"{counted(impossible, 'row')} with an age under 0 or over {OLDEST}"] if impossible else []
        reasons += [f"{counted(undated, 'row')} with no day to take it on"] if undated else []
        if reasons:
            message = f"Despite a date in {column}, the age is not known for {listed(reasons)}."
            yield place.at(item=column).finding("no_age", "", message, 0.1)


def _age_codes(reading: Roles, place: Measurement, words: Words) -> Iterator[Entry]:
    """Rows that lack a control are in the ledger for that."""
    cells = reading.cells
    every = Cells(cells.table, cells.counted or cells.name, cells.settings)
    for column in reading.columns:
        if codes := cells.age_codes(column):
            number = as_number(cells.table, column)
            listable = f"{number} IN ({', '.join(codes - RANGES) or 'NULL'})"
            present = [plain(code) for (code,) in every.rows(f"DISTINCT {number}", f"WHERE {listable} ORDER BY 1")]
            for bound, test in cells.age_ranges(column, number).items():
                present += [bound] * len(every.rows("1", f"WHERE {test} AND {listable} IS NOT TRUE LIMIT 1"))
            if present:
                yield Fact(NOT_AN_AGE, ",".join(present), column)
                message = (
                    f"In {words.column(column)}, an age of {listed(present, len(present))} is read as a code for "
                    "'not known'. If it is a real value, declare it so."
                )
                yield place.at(item=column).finding("age_code", "", message, 0.1)


def _design(counts: Counts, place: Measurement, words: Words) -> Iterator[Finding]:
    reading = counts.reading
    if column := reading.design.get("person"):
        [(rows, blank)] = reading.cells.rows(
            f"sum(n), sum(n) FILTER ({reading.person} IS NULL)", f"WHERE {reading.weight} IS NOT NULL"
        )
        message = (
            f"Rows with the same {words.column(column)} are one person: {counted(rows, 'row')}, "
            f"{people(counts.everyone.people)}. Rates are over rows, and their intervals allow for the repeats. "
            "Scores and further checks take one row of each person at random."
        )
        yield place.finding("repeated_people", "", message, 0.1)
        if blank:
            message = f"{counted(blank, 'row')} with no {words.column(column)}: each is taken for a person of its own."
            yield place.finding("no_person", WARNING if blank > NOTABLE * rows else "", message, 0.1)
    for column in reading.doubted:
        message = (
            f"{words.column(column)} repeats, but its rows differ in the protected attributes, so each row is taken "
            "for a person. If those rows belong together, the intervals are too narrow: make it the person column."
        )
        yield place.at(item=column).finding("maybe_person", WARNING, message, 0.1)
    for column in reading.stray:
        message = (
            f"A few values of {words.column(column)} occur twice, too few to move an interval, so each row is "
            "taken for a person."
        )
        yield place.at(item=column).finding("stray_repeats", "", message)
    if column := reading.design.get("weight"):
        message = f"Rates and shares are weighted by {words.column(column)}, and their intervals allow for it."
        yield place.finding("weighted", "", message, 0.1)


def _idle_known(context: Context, place: Measurement) -> Iterator[Finding]:
    reading, columns = context.counts.reading, context.table.columns
    groups = {c: set(map(fold, each.groups)) for c, each in zip(reading.protected, reading.groupings, strict=True)}
    # Whether any other number is a code depends on the rows, and those of a control are not counted.
    odd = (each.value for each in context.settings.known if re.fullmatch(r"0|-\d+|\d{3,}", each.value))
    doubtful = {*odd, *RANGES, *map(str, NEIGHBOURS)}
    groups |= {c: {*groups.get(c, ()), *NO_AGES, *doubtful} for c in filter(names_an_age, columns)}
    for value in context.settings.known:
        if context.settings.count and totals.is_named(value.value):
            continue  # It may vouch for a value of any column, which would be taken for a total.
        if not any(value.in_column([value], column, columns) & found for column, found in groups.items()):
            message = f"Declaring {value.said()} a real group changes nothing: no protected attribute has that group."
            yield place.at(item=str(value)).finding("known_unused", WARNING, message)


def _numeric(reading: Roles) -> list[str]:
    """The columns that were read as numbers."""
    table = reading.cells.table
    columns = [column for role, column in reading.roles.items() if role in ("score", "target", "weight", "count")]
    return list(dict.fromkeys([*columns, *(table.find(each.name) for each in reading.divisions if each.edges)]))


def _idle_missing(context: Context, place: Measurement) -> Iterator[Finding]:
    """A mistyped code would leave the real one to be averaged in."""
    reading, columns = context.counts.reading, context.table.columns
    numeric = _numeric(reading)
    reads_rows = context.settings.has_model or any(context.wants(each.name) for each in CHECKS if each.help)
    for value in context.settings.missing:
        meant = {column: folded for column in columns for folded in value.in_column([value], column, columns)}
        used = [column for column in reading.columns if column in meant]
        if any(reading.cells.has(column, meant[column], column in numeric) for column in used):
            continue
        if context.settings.needs_rows and value in context.cases.declared:
            continue
        used += [column for column in regressed_columns(context.table, context.settings) if column in meant]
        declared = f"{value.said()}, given as a code for 'not known',"
        if used:
            # Checks that read whole rows may find it in a column that was not counted.
            elsewhere = reads_rows and len(used) < len(meant)
            message = f"{declared} matches no value of {listed(map(context.words.column, used))}. "
            message += "Any in other columns are read as not known." if elsewhere else "Check how the file writes it."
            yield place.at(item=str(value)).finding("missing_unused", "" if elsewhere else WARNING, message)
        elif not reads_rows:
            message = f"{declared} changes nothing: this audit does not use that column."
            yield place.at(item=str(value)).finding("missing_unused", "", message)


def _labelled_numbers(counts: Counts, place: Measurement, words: Words) -> Iterator[Finding]:
    """A label may show that its code is no quantity, as in 999 for 'Withdrew'."""
    cells = counts.reading.cells
    for column in _numeric(counts.reading):
        missing = cells.missing(column)
        codes = {label: plain(code) for label, code in cells.codes(column).items() if code is not None}
        if shown := listed(f"{code} ('{label}')" for label, code in codes.items() if code not in missing):
            message = (
                f"In {words.column(column)}, labelled codes count as numbers: {shown}. "
                "Declare any that is not one as 'not known'."
            )
            yield place.at(item=column).finding("labelled_numbers", "", message, 0.1)


def _guess(grouping: Grouping, place: Measurement, words: Words) -> Iterator[Finding]:
    name = words.column(grouping.name)
    if grouping.guess == CODES:
        message = f"The numbers in {name} are read as codes. If they are a quantity, cut them into bands."
        yield place.finding("read_as_codes", "", message)
    elif grouping.guess and not names_an_age(grouping.name):
        message = f"The numbers in {name} are cut at their quartiles. If they are codes, declare them so."
        yield place.finding("read_as_quantity", "", message)
