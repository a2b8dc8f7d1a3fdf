"""Each model's accuracy, its features, the audit of its decisions, and its cost."""

from collections.abc import Iterator

from ...result import Audit
from ..views import Note, Row, Table, View
from .fairness import model_views
from .modelling import figures, models_in, present, value, with_interval

SKILL = ("accuracy", "f1", "auc")
COST = ("train_seconds", "decision_seconds", "model_bytes")


def views(audit: Audit) -> Iterator[View]:
    names = models_in(audit, "fairness")
    yield from (Note(f.message, f) for f in audit.findings if f.code.startswith("model_"))
    yield from _skill(audit, names)
    for name in names:
        yield Note(described(audit, name))
        yield from model_views(audit, name)
    yield from _cost(audit)


def described(audit: Audit, name: str) -> str:
    """What a model is, and which rows and features it uses."""
    kind, rows, used, protected, identifiers = (
        audit.facts.get(f"{fact}:{name}", "")
        for fact in ("model", "rows", "features", "protected features", "identifiers")
    )
    sentences = (
        f"{name}: {kind}, on {rows}.",
        f"Features: {used}.",
        f"Protected columns among them: {protected}."
        if protected
        else "No protected column is among them, although others may stand in for one.",
        f"Left out as identifiers: {identifiers}." if identifiers else "",
    )
    return " ".join(filter(None, sentences))


def _skill(audit: Audit, names: list[str]) -> Iterator[Table]:
    rows, baseline = [], ""
    for name in names:
        found = figures(audit, "fairness", name)
        if "accuracy" in found:
            accuracy, f1, auc = (found.get(metric) for metric in SKILL)
            cells = (
                name,
                f"{found['accuracy'].n or 0:,}",
                with_interval(accuracy),
                value(f1),
                with_interval(auc),
            )
            rows.append(Row(cells, present(found, *SKILL, "majority_accuracy")))
            baseline = value(found.get("majority_accuracy"))
    if rows:
        note = f"Giving everyone the commoner outcome would be right {baseline} of the time."
        yield Table("How well each model decides", ("model", "rows", "accuracy", "F1", "AUC"), tuple(rows), note=note)


def _cost(audit: Audit) -> Iterator[Table]:
    measured, estimated = [], []
    for name in models_in(audit, "cost"):
        found = figures(audit, "cost", name)
        cells = ("unknown" if each.value is None else value(each) for each in present(found, *COST))
        measured.append(Row((name, *cells), present(found, *COST)))
        for item in ("training", "1,000 decisions"):
            if estimates := present(figures(audit, "cost", name, item=item), "energy_estimate", "co2_estimate"):
                estimated.append(Row((f"{name}, {item}", *(f"{each.value:.3g}" for each in estimates)), estimates))
    if measured:
        columns = ("model", "CPU to train", "CPU per 1,000 decisions", "size")
        yield Table("Cost, measured on this machine", columns, tuple(measured))
        note = f"Not measured: CPU time at {audit.facts.get('cost factors')}. Set yours with --watts and --co2-per-kwh."
        yield Table("Energy and CO2, estimated", ("for", "joules", "mg of CO2"), tuple(estimated), note=note)
