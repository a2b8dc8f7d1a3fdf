"""What is studied: each attribute's groups and people, checked before any model is fitted."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..counting.counts import count
from ..counting.roles import unhonoured
from ..counting.sample import Sample, sample
from ..errors import InputError, suggest
from ..models.threads import alone
from ..progress import Progress
from ..readers.table import SourceTable
from ..result import WARNING, Entry, Fact, Finding
from ..result.words import Words
from ..settings import Settings
from ..text import counted, fold_name, listed, people
from .needed import needed
from .resampling import Population, prepare
from .shapes import Arrangement, plan

MOST_GROUPS = 30
LEAST_PEOPLE = 20


class Subject(NamedTuple):
    attribute: str
    groups: dict[str, int]
    arrangements: list[Arrangement]
    population: Population


def subjects(table: SourceTable, settings: Settings, progress: Progress) -> tuple[list[Subject], list[Entry]]:
    """The attributes to study, and what can be said before any run."""
    counts = count(table, settings)
    if design := counts.reading.design:
        raise InputError(
            f"The study resamples single rows, and cannot allow for {unhonoured(design)}.",
            "Study one row for each person, without weights. To take the rows as they are, choose no person column "
            "(`--person none`).",
        )
    rows = sample(table, settings, settings.model_rows)
    known = ~np.isnan(rows.label)
    if known.sum() < LEAST_PEOPLE or np.ptp(rows.label[known]) == 0:
        raise InputError(
            f"The study needs both outcomes of '{settings.label}' and at least {LEAST_PEOPLE} people with one.",
            "Check --label, or use more of the data.",
        )
    entries: list[Entry] = [*table.facts(), *counts.facts(settings), *_method(rows, known, settings)]
    found, words = [], Words(settings)
    for attribute, column in _chosen(rows, settings):
        groups = rows.groups[attribute][known].cat.remove_unused_categories()
        groups = groups.cat.reorder_categories(sorted(groups.cat.categories))  # However they were declared.
        sizes = {str(name): int(size) for name, size in groups.value_counts(sort=False).items()}
        _check_groups(attribute, sizes)
        arrangements = plan(len(sizes), settings.permutations.most, settings.seeds, settings.seed)
        features = rows.features[known].drop(columns=[column, *rows.identifiers], errors="ignore")
        if features.empty:
            raise InputError(
                f"There is no column besides {attribute} and the outcomes to train a model on.",
                "Give the data with its features, or give fewer of them to --exclude.",
            )
        codes = groups.cat.codes.to_numpy(dtype=np.int64)
        work = partial(prepare, features, rows.label[known], codes, column in rows.features)
        found.append(Subject(attribute, sizes, arrangements, alone(work, "Finding neighbours", progress)))

        used = [name for name in rows.features if name not in rows.identifiers]
        entries.append(Fact("study", f"Features: {listed(used, 30)}.", "features"))
        everyone = next(each.groups for each in counts.attributes if each.name == attribute)
        entries += needed(attribute, {group: tally.people for group, tally in everyone.items()}, words)
        if absent := words.groups(attribute, (group for group in everyone if group not in sizes)):
            message = f"{words.column(attribute)} has nobody in {absent} among the rows studied, so that is left out."
            entries.append(Finding("groups_left_out", WARNING, message, "study", attribute=attribute))
    return found, entries


def _chosen(rows: Sample, settings: Settings) -> list[tuple[str, str]]:
    """Attributes by name, each with its column."""
    every = list(zip(rows.groups.columns, rows.protected, strict=True))
    if not settings.attribute:
        return every
    named = fold_name(settings.attribute)
    chosen = [
        each
        for each, typed in zip(every, settings.protected, strict=True)
        if named in (fold_name(each[0]), fold_name(str(typed)))
    ]
    if not chosen:
        raise InputError(
            f"'{settings.attribute}' is not a protected attribute, and so cannot be studied (`--attribute`).",
            suggest(settings.attribute, rows.groups.columns),
        )
    return chosen


def _check_groups(attribute: str, sizes: dict[str, int]) -> None:
    if len(sizes) < 2:
        raise InputError(
            f"{attribute} has only one group, '{next(iter(sizes))}', so there is no balance to vary.",
            "Choose an attribute with two or more groups.",
        )
    if len(sizes) > MOST_GROUPS:
        raise InputError(
            f"{attribute} has {len(sizes)} groups, and the study's limit is {MOST_GROUPS}.",
            "Join some (`--group`), or cut a number into bands.",
        )


def _method(rows: Sample, known: Any, settings: Settings) -> Iterator[Entry]:
    drawn = f", from a seeded sample of {len(rows):,} of {rows.population:,}" if len(rows) < rows.population else ""
    unlabelled = len(rows) - int(known.sum())
    yield Fact(
        "study",
        f"Runs start from {people(known.sum())}{drawn}."
        + (f" Left out: {counted(unlabelled, 'row')} without a label." if unlabelled else "")
        + (f" Left out as identifiers: {listed(rows.identifiers)}." if rows.identifiers else ""),
        "rows",
    )
    yield Finding(
        "study_split",
        "",
        "As in the paper, resampling came before the split, so the test part holds synthetic relatives of people in "
        "the training part, which can give false warnings. Splitting first would test only real people."
        if settings.resample_first
        else "Only the training part was resampled; every model was tested on real people.",
        "study",
    )
