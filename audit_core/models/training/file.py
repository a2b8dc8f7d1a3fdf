"""The file of rows that a user's model is refitted on, read with the groups and outcome of the audited data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...counting.roles import read
from ...counting.sample import Sample, sample
from ...errors import InputError
from ...readers import open_table
from ...readers.table import SourceTable
from ...result import WARNING, Entry, Fact, Finding
from ...settings import Settings
from ...settings.auditing import NOBODY
from ...settings.reading import FILE_LAYOUT
from ...settings.specs import CODES, GroupBy
from ...text import fold, listed, parse_number
from ..model import Model, Split
from ..variants import TRAINING_FILE
from .train import FEWEST_OF_EACH, can_split, favoured, split

_SHARED = ("decimal", "missing", "group", "known", "label", "favourable", "adverse", "other", "age_on", "date_order")
COMMON = 0.1
"""A value that this share of one file's rows has, and no row of the other, is probably written otherwise there."""
_NO_ROWS = np.empty(0, int)


def ready_to_refit(model: Model, table: SourceTable, settings: Settings) -> Model:
    """A loaded model, with its rows parted in a way that does not depend on which outcome is named."""
    model = replace(model, helps=settings.helps)
    if settings.train:
        return _with_file(model, table, settings)
    if len(model.split.test):
        return replace(model, split=split(favoured(model.label, model.helps), model.seed, model.sample.person))
    return model


def _with_file(model: Model, table: SourceTable, settings: Settings) -> Model:
    name = Path(settings.train).name
    if not settings.label:
        raise InputError(f"Refitting on {name} needs a label in both files.", "Name its column (`--label COL`).")
    try:
        theirs = _settings(table, settings)
        with open_table(theirs) as file:
            rows = _aligned(model, sample(file, theirs, settings.model_rows, model.space.names, as_written=True))
            digest = _digest(file)
        if digest and digest == _digest(table):
            raise InputError("They are the audited rows themselves.", "Give other rows, or no training rows.")
    except InputError as error:
        raise InputError(f"The training rows in {name} cannot be used. {error.cause}", error.remedy) from error
    test = np.random.default_rng(model.seed).permutation(np.flatnonzero(~np.isnan(model.label)))
    notes = (*model.notes, *_notes(model, rows, name, digest))
    return replace(model, training=rows, split=Split(_NO_ROWS, _NO_ROWS, test), notes=notes)


def _digest(table: SourceTable) -> str:
    return next((fact.text for fact in table.facts() if fact.name == "sha256"), "")


def _settings(table: SourceTable, settings: Settings) -> Settings:
    """The audited data's bands are kept: the file's own quartiles would make other groups."""
    with table.workspace.lock:
        groupings = read(table, settings).groupings
    alike = any(Path(name).suffix.lower() == Path(settings.train).suffix.lower() for name in settings.data)
    return Settings(
        data=(settings.train,),
        protected=tuple(GroupBy(each.name, each.edges, "" if each.edges else CODES) for each in groupings),
        person=NOBODY,
        seed=settings.seed,
        **{name: getattr(settings, name) for name in (*_SHARED, *(FILE_LAYOUT if alike else ()))},
    )


def _aligned(model: Model, rows: Sample) -> Sample:
    """With the audited data's names for columns and groups."""
    if not can_split(rows.label):
        raise InputError(
            f"They need at least {FEWEST_OF_EACH} rows with each of {listed(model.outcomes)}.",
            remedy="Check that both files write the label alike.",
        )
    features, groups = rows.features.set_axis(model.space.names, axis=1), {}
    for name, column in features.items():
        audited = model.sample.features[name]
        if column.isna().all() and audited.notna().any():
            raise InputError(f"'{name}' is empty there.", "Check how the file was exported.")
        if column.dtype != float and audited.dtype == float:
            words = [f" such as '{each[:40]}'" for each in column.cat.categories if parse_number(each) is None]
            raise InputError(
                f"'{name}' holds text{''.join(words[:1])} there, and numbers in the audited data.",
                remedy="Write both alike, or leave a value that is not known blank.",
            )
    for name, (_, column) in zip(model.sample.groups, rows.groups.items(), strict=True):
        ours = {fold(group): group for group in model.sample.groups[name].unique()}
        if not ours.keys() & set(map(fold, column.unique())):
            raise InputError(
                f"'{name}' has {listed(column.unique())} there, and {listed(ours.values())} in the audited data.",
                remedy="Write the groups alike in both files.",
            )
        groups[name] = pd.Categorical([ours.get(fold(group), group) for group in column])
    return replace(rows, features=features, groups=pd.DataFrame(groups))


def _written_otherwise(*columns: pd.Series) -> bool:
    ours, theirs = (each.value_counts(normalize=True).rename(lambda value: fold(str(value))) for each in columns)
    return any((one[~one.index.isin(other.index)] >= COMMON).any() for one, other in ((ours, theirs), (theirs, ours)))


def _notes(model: Model, rows: Sample, name: str, digest: str) -> Iterator[Entry]:
    used = int((~np.isnan(rows.label)).sum())
    drawn = f", from a sample of {len(rows):,}" if len(rows) < rows.population else ""
    yield Fact("training rows", f"{used:,} labelled rows of the {rows.population:,} in {name}{drawn}", model.name)
    if digest:
        yield Fact("sha256", digest, TRAINING_FILE)
    categories = (feature.name for feature in model.space.features if feature.categories is not None)
    if unlike := [each for each in categories if _written_otherwise(model.sample.features[each], rows.features[each])]:
        message = (
            f"A common value of {listed(unlike)} is in only one of the audited data and {name}. If the two write it "
            f"differently, every refit of {model.name} is wrong."
        )
        yield Finding("model_unknown_values", WARNING, message, "fairness", model.name, item=TRAINING_FILE)
    ours, theirs = (
        pd.util.hash_pandas_object(each.features[model.space.names], False) for each in (model.sample, rows)
    )
    # Rows with few distinct values meet by chance, about as often as they repeat within one file.
    by_chance = ours.duplicated(keep=False).mean() * max(1, len(theirs) / len(ours))
    if (shared := ours.isin(theirs).mean()) > 0.02 + 2 * by_chance:
        message = (
            f"{shared:.0%} of the audited rows are also among the training rows in {name}, "
            f"so {model.name} and its refits look more accurate than they are."
        )
        yield Finding("training_rows_audited", WARNING, message, "fairness", model.name)
