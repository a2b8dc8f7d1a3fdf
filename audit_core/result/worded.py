"""An audit under the auditor's names for its columns and groups. Only views use it: what is saved keeps the data's."""

from dataclasses import replace
from typing import TypeVar

from ..metrics.metric import STRATA
from ..metrics.outcome_kinds import DECISIONS, LABELS
from ..metrics.regressions import ENTERED, ESTIMATED, PARTS, PAY, PROBABILITIES, UNIT
from ..settings import Settings
from ..settings.specs import CODES, GroupBy
from ..settings.wording import WITHOUT_WORDS
from .audit import Audit
from .groups import FACTOR, Attribute, Layer
from .measurement import Fact, Finding, Measurement
from .words import SLICE_NAME, Words

Placed = TypeVar("Placed", Measurement, Finding)
_ABOUT_COLUMNS = ("cuts", CODES, "decision", "meaning", "stage", PROBABILITIES, ESTIMATED, ENTERED, UNIT)


def worded(audit: Audit) -> Audit:
    """Its measurements and findings keep their positions."""
    return audit.derived(_renamed) if audit.words.renames else audit


def _renamed(audit: Audit) -> Audit:
    words, settings = audit.words, audit.settings
    strata = [layer for layer in audit.layers if layer.kind == STRATA]
    levels = {level: words.group(layer.column, level) for layer in strata for level in layer.levels}
    slices = audit.facts_named(SLICE_NAME)

    def model(name: str) -> str:
        is_column = name in (*audit.decisions, *settings.price, settings.pay, settings.variable_pay)
        return words.column(name) if is_column else words.stage(name) or name

    def item(each: Placed) -> str:
        if each.dimension in ("proxies", "explanations") or each.metric in (*PARTS, "control_association"):
            return words.column(each.item)
        if each.dimension == "flips":
            return words.group(each.attribute, each.item)
        # A period, a band of scores or a question may be spelled as a stratum is.
        in_stratum = each.dimension in (LABELS.dimension, DECISIONS.dimension, PAY) and each.metric != "calibration"
        return levels.get(each.item, each.item) if in_stratum else each.item

    def renamed(each: Placed) -> Placed:
        group = slices.get(each.group) if each.dimension == "slices" else None
        return each._replace(
            model=model(each.model),
            variant=words.stage(each.variant) or each.variant,
            attribute=words.column(each.attribute),
            group=group or words.group(each.attribute, each.group),
            against=words.group(each.attribute, each.against),
            item=item(each),
        )

    def attribute(each: Attribute) -> Attribute:
        groups, unknown = (tuple(words.group(each.name, g) for g in some) for some in (each.groups, each.unknown))
        return Attribute(words.column(each.name), groups, tuple(map(words.column, each.parts)), unknown)

    def layer(each: Layer) -> Layer:
        named = tuple(words.group(each.column, level) for level in each.levels)
        return Layer(each.kind, words.column(each.column), named if each.kind in (STRATA, FACTOR) else each.levels)

    def fact(each: Fact) -> Fact:
        if each.name == "slice of":
            each = each._replace(text=words.group(each.attribute, each.text), about=slices.get(each.about, each.about))
        about = words.column(each.about) if each.name in _ABOUT_COLUMNS else each.about
        return each._replace(about=about, attribute=words.column(each.attribute))

    findings = tuple(map(renamed, audit.findings))
    keys = {old.key: new.key for old, new in zip(audit.findings, findings, strict=True)}
    return replace(
        audit,
        settings=_renamed_roles(audit.settings, words),
        measurements=tuple(map(renamed, audit.measurements)),
        findings=findings,
        provenance=tuple(fact(each) for each in audit.provenance if each.name != SLICE_NAME),
        reviews=tuple(review._replace(key=keys.get(review.key, review.key)) for review in audit.reviews),
        attributes=tuple(map(attribute, audit.attributes)),
        layers=tuple(map(layer, audit.layers)),
    )


def _renamed_roles(settings: Settings, words: Words) -> Settings:
    """Without the names themselves, so that nothing is renamed twice."""
    return replace(
        settings,
        column_name=(),
        age_on="",
        stage=tuple(replace(each, own_name=words.stage(each.name), typed="") for each in settings.stage),
        group_name=(),
        label=words.column(settings.label),
        score=words.column(settings.score),
        target=words.column(settings.target),
        prediction=tuple(map(words.column, settings.prediction)),
        price=tuple(map(words.column, settings.price)),
        pay=words.column(settings.pay),
        variable_pay=words.column(settings.variable_pay),
        probabilities=tuple(replace(each, name=words.column(each.name)) for each in settings.probabilities),
        control=tuple(GroupBy(words.column(each.column), each.cuts, each.kind) for each in settings.control),
        within=tuple(GroupBy(words.column(each.column), each.cuts, each.kind) for each in settings.within),
    )


def in_words_of(later: Audit, audit: Audit) -> Audit:
    """An earlier audit under a later one's names, so that their groups still match."""
    names = {name: getattr(later.settings, name) for name in WITHOUT_WORDS}
    facts = (
        *(fact for fact in audit.provenance if fact.name != SLICE_NAME),
        *(fact for fact in later.provenance if fact.name == SLICE_NAME),
    )
    renamed = replace(audit, settings=replace(audit.settings, **names), provenance=facts)
    return worded(renamed) if later.words.renames else audit


def as_saved(audit: Audit, shown: Placed) -> Placed:
    """The audit's own measurement or finding, from what a view showed of it."""
    field = "findings" if isinstance(shown, Finding) else "measurements"
    pairs = zip(getattr(audit, field), getattr(worded(audit), field), strict=True)
    return next((own for own, renamed in pairs if renamed.key == shown.key), shown)
