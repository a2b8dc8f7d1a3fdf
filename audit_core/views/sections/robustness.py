"""The paper's table of models under attack, and each model's flip rates."""

from collections.abc import Iterator

from ...metrics import show_interval
from ...models.variants import ATTACKS
from ...result import Audit, Measurement
from ..types import Row, Scale, Table, View
from .grid import picked, size
from .modelling import figures, models_in, notes, value

HEADLINE = ("robustness", "auc_real", "auc_adversarial", "flip_rate")
SIZES = ("features_changed", "distance_used")


def views(audit: Audit) -> Iterator[View]:
    names = models_in(audit, "robustness")
    yield from (note for note in notes(audit, "robustness") if note.finding and not note.finding.variant)
    if names:
        yield _models(audit, names)
    for name in names:
        yield _attacks(audit, name)
        yield _budgets(audit, name)
        yield _groups(audit, name)


def _models(audit: Audit, names: list[str]) -> Table:
    rows = []
    for name in names:
        found = figures(audit, "robustness", name)
        robustness, real, attacked, flips = map(found.get, HEADLINE)
        generator = figures(audit, "robustness", name, item="generator")
        cells = (name, *map(value, (real, attacked, robustness, flips, generator.get("robustness"))))
        rows.append(Row(cells, picked(found, HEADLINE) + picked(generator, ("robustness",))))
    return Table(
        "Models under the stronger attack",
        ("model", "real AUC", "adversarial AUC", "robustness", "flip rate", "robustness to generator"),
        tuple(rows),
        note="Robustness is adversarial over real AUC. A model near chance has little to lose, so it looks robust.",
    )


def _attacks(audit: Audit, model: str) -> Table:
    rows = []
    for item, title in ATTACKS.items():
        found = figures(audit, "robustness", model, item=item)
        shown = ("flip_rate", "auc_adversarial", "robustness", *SIZES)
        rows.append(Row((title, *(value(found.get(metric)) for metric in shown)), picked(found, shown)))
    return Table(
        f"Attacks on {model}",
        ("attack", "flip rate", "adversarial AUC", "robustness", "features changed", "distance used"),
        tuple(rows),
        note=f"Budget: {audit.facts.get(f'budget:{model}')}.",
    )


def _budgets(audit: Audit, model: str) -> Table:
    levels: dict[str, list[Measurement]] = {}
    for figure in audit.select("robustness", model=model, metric="flip_rate"):
        if level := figure.item.partition(": ")[2]:
            levels.setdefault(level, []).append(figure)
    rows = tuple(Row((level, *map(value, found)), tuple(found)) for level, found in levels.items())
    return Table(f"Flip rate of {model} by budget", ("changing at most", *map(str.lower, ATTACKS.values())), rows)


def _groups(audit: Audit, model: str) -> Table:
    rows = []
    for figure in audit.select("robustness", model=model, variant="", metric="flip_rate"):
        if figure.group or figure.item.startswith("from "):
            name = f"{figure.attribute}: {figure.group}" if figure.group else f"decided {figure.item[5:-1]}y"
            cells = (name, size(figure), value(figure), show_interval(figure))
            rows.append(Row(cells, (figure,), bar=figure))
    return Table(
        f"Whose decisions {model} lets flip",
        ("who", "rows", "flip rate", "interval"),
        tuple(rows),
        Scale(0, 1),
    )
