"""The imbalance study of Mecati et al.: how much unfairness does imbalance in an attribute risk?"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_private
from ..progress import Progress, quiet
from ..readers import reading
from ..result import Audit
from ..settings import Settings
from ..settings.models import KINDS
from ..settings.studies import STUDY_SETTINGS
from ..targets import check_target
from ..text import fold_name
from .runs import HEADER, Study

__all__ = ["Study", "conduct", "run"]


def run(settings: Settings, rows: Any = None, progress: Progress = quiet, runs: str | Path = "") -> Audit:
    if runs:
        check_target(runs, settings, header=HEADER)
    study = conduct(settings, rows, progress)
    if runs:
        write_private(runs, study.runs_csv())
    return study.audit


def conduct(settings: Settings, rows: Any = None, progress: Progress = quiet) -> Study:
    """The audit with its individual runs. If it is stopped, it holds those that were finished."""
    if settings.target:  # It is no feature, though the study has no use for it either.
        settings = replace(settings, exclude=(*settings.exclude, settings.target))
    # The words for the levels of a factor, which a spec may give, are of no use here, and are no mistake.
    factors = {fold_name(each.column) for each in settings.within}
    levels = tuple(each for each in settings.group_name if fold_name(each.column) not in factors)
    kept = settings.kept._replace(groups={})
    settings = replace(settings.only(STUDY_SETTINGS), group_name=levels, kept=kept).with_one_order()
    if not settings.label:
        raise InputError("The study trains models, so it needs a label.", "Name its column with --label.")
    if unknown := [name for name in settings.model if name.casefold() not in KINDS]:
        raise InputError(
            f"The study trains its own models, and '{unknown[0]}' is no kind of model.",
            f"Choose from: {', '.join(KINDS)}.",
        )
    with reading(settings, rows, progress, "Reading the rows") as (opened, progress):
        from ..counting.counts import named
        from .subjects import subjects

        settings = named(opened, settings.fitted(opened.columns))
        found, entries = subjects(opened, settings, progress)
    from .experiments import experiments
    from .summary import summarise

    made = experiments(found, settings, progress)
    entries += [entry for experiment in made for entry in summarise(experiment, settings)]
    return Study(Audit.of(settings.anchored(), entries, kind="study"), made)
