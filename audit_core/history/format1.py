"""The migration from format 1, which kept structure inside names and text. Only here is that text taken apart."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from ..errors import InputError
from ..metrics.metric import BANDS, PERIODS, STRATA
from ..result import Attribute, Audit, Checklist, Fact, Layer, Link, Measurement, Question, joined
from ..settings import Settings
from ..stats.rates import Rate
from ..text import level_order

_RATES = {"share", "base_rate", "selection_rate", "tpr", "fpr", "fnr", "tnr", "precision", "npv", "fdr", "for"}
_RATES |= {"accuracy", "calibration", "slice_rate", "comparison_rate", "flip_rate"}
_BAND = re.compile(r"\(missing\)|(<|>=|[-\d.e+]+ to <)[-\d.e+]+")
_RENAMED: dict[tuple[str, ...], tuple[str, ...]] = {
    ("skipped", "fairness", "", "", "", "", "audit", ""): ("skipped", "fairness", "", "", "", "", "models", "")
}


def migrated(audit: Audit) -> Audit:
    place, _, draft = audit.place.partition(" ")
    facts = [_fact(fact) for fact in audit.provenance]
    attributes = tuple(_attributes(audit))
    settings = _as_run(audit).fitted([each.name for each in attributes])
    audit = replace(audit, settings=settings)
    with suppress(ValueError, AttributeError, InputError):  # Usually there is no draft.
        audit = replace(audit, draft=Settings().updated(json.loads(draft)))
    return replace(
        audit,
        place=place,
        measurements=tuple(map(_with_rate, audit.measurements)),
        findings=tuple(each._replace(item="models") if each.key in _RENAMED else each for each in audit.findings),
        reviews=tuple(each._replace(key=_RENAMED.get(each.key, each.key)) for each in audit.reviews),
        provenance=tuple(fact for fact in facts if fact.name not in ("checklist", "question")),
        attributes=attributes,
        layers=tuple(layer for layer in _layers(audit) if layer.levels),
        checklists=tuple(_checklist(fact, facts) for fact in facts if fact.name == "checklist"),
    )


def _as_run(audit: Audit) -> Settings:
    """The settings, with what was then the default spelt out."""
    if audit.kind == "study":
        return replace(audit.settings, split_first=audit.settings.split_first or "false").with_one_order()
    return replace(audit.settings, keep_style=True) if audit.kind == "sources" else audit.settings


def _fact(fact: Fact) -> Fact:
    name, _, about = fact.key.partition(":")
    if name == "threshold constraint":
        return Fact(name, fact.text, *about.split(":", 1))
    return Fact(name, fact.text, about)


def _with_rate(figure: Measurement) -> Measurement:
    if figure.metric not in _RATES or figure.n is None:
        return figure
    hits = (figure.value or 0) * figure.n
    by_lot = figure.item == "expected" or figure.dimension in ("mitigation", "robustness")
    return figure.at(rate=Rate.counted(hits if by_lot else round(hits), figure.n))


def _attributes(audit: Audit) -> Iterator[Attribute]:
    groups: dict[str, list[str]] = {}
    for figure in audit.select("balance", variant="", metric="count"):
        groups.setdefault(figure.attribute, []).append(figure.group)
    pairs = {joined(parts): parts for parts in permutations(groups, 2)}
    for name, found in groups.items():
        yield Attribute(name, parts=pairs[name]) if name in pairs else Attribute(name, tuple(found))


def _layers(audit: Audit) -> Iterator[Layer]:
    def levels(*dimensions: str, metrics: tuple[str, ...] = ("base_rate", "selection_rate")) -> set[str]:
        figures = (figure for name in dimensions for figure in audit.select(name, model=""))
        return {figure.item for figure in figures if figure.item and figure.metric in metrics}

    def lower_edge(band: str) -> float:
        return float("-inf" if band[0] == "<" else "inf" if band[0] == "(" else band.removeprefix(">=").split()[0])

    settings = audit.settings
    bands = levels("fairness", metrics=("calibration",))
    yield Layer(BANDS, settings.score, tuple(sorted(bands, key=lower_edge)))
    for within in settings.within[:1]:
        strata = levels("bias", "fairness")
        banded = within.cuts and all(map(_BAND.fullmatch, strata))
        yield Layer(STRATA, within.column, tuple(sorted(strata, key=lower_edge if banded else level_order)))
    if settings.period:
        yield Layer(PERIODS, settings.period.column, tuple(sorted(levels("periods"))))


def _checklist(head: Fact, facts: list[Fact]) -> Checklist:
    texts = (fact.text for fact in facts if fact.name == "question" and fact.about.partition(":")[2] == head.about)
    try:
        about = json.loads(head.text)
        questions = tuple(
            Question(key, category, text, help, tuple(Link(*map(tuple, link)) for link in links), tuple(articles))
            for key, category, text, help, links, articles in map(json.loads, texts)
        )
        return Checklist(head.about, about["title"], about["version"], questions, about["credit"])
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(
            f"The history's record of the checklist '{head.about}' has been changed and cannot be read.",
            remedy="Use a backup of the history file.",
        ) from error
