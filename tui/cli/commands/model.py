import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit_core.errors import InputError
from audit_core.export.formats import Figures
from audit_core.models import requested
from audit_core.models.variants import ALTERNATIVE, METHODS, UNMITIGATED, VARIANTS
from audit_core.result.words import Words
from audit_core.settings import ColumnOptions, ModelOptions, ReadingOptions, Settings, WordOptions
from audit_core.text import counted
from audit_core.views.types import Row, Table

from ..options import TABLE, Ascii, Format, Output, TrustModel, takes
from ..output import emit, showing_progress, tell

if TYPE_CHECKING:
    from audit_core.models.explanations.cases import Case, Refusal
    from audit_core.models.inspection import OpenModels

_UNUSED = ("confidence", "mitigate", "attack_features", "attack_distance", "watts", "co2_per_kwh")
_VARIANT = f"What to export: {', '.join(VARIANTS)}, {ALTERNATIVE} (the confirmed one) or {ALTERNATIVE}-N."
_VOTE = f"Vote for the most {{}} explanation: {', '.join(METHODS)}."


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


@takes(ReadingOptions, ColumnOptions, ModelOptions, WordOptions, leaving=_UNUSED)
def command(
    settings: Settings,
    cases: Annotated[bool, typer.Option("--cases", help="List the rows that the model refuses.")] = False,
    explain: Annotated[
        list[int] | None, _option("--explain", "ROW", "Explain a refused data row, from 1. Repeatable.")
    ] = None,
    export: Annotated[Path | None, _option("--export", "FILE", "Write the model as a .skops or .joblib file.")] = None,
    decisions: Annotated[Path | None, _option("--decisions", "FILE", "Write every row's decision as CSV.")] = None,
    variant: Annotated[str, _option("--variant", "NAME", _VARIANT)] = UNMITIGATED,
    attribute: Annotated[str, _option("--attribute", "COL", "The attribute that --variant mitigates for.")] = "",
    understandable: Annotated[str, _option("--understandable", "KIND", _VOTE.format("understandable"))] = "",
    acceptable: Annotated[str, _option("--acceptable", "KIND", _VOTE.format("acceptable"))] = "",
    history: Annotated[
        Path | None, _option("--history", "FILE", "Show this history's votes; new ones go to its newest audit.")
    ] = None,
    output: Format = TABLE,
    trust_model: TrustModel = False,
    ascii: Ascii = False,
) -> None:
    """Explain a model's refusals, export it or its decisions, or vote on explanations.

    It trains or loads the same model as `run`; of several, it takes the first. Cases are never saved.

    Example: audit-tui model --spec loans.yaml --model logistic --explain 12
    """
    votes = {"understandable": understandable, "acceptable": acceptable}
    asked = (cases, explain, export, decisions)
    if history or any(votes.values()):
        if any(asked) or not history:
            raise InputError("Votes go with --history alone.", "Vote in one command, and do the rest in another.")
        _vote(history, votes, output, ascii)
        return
    if not any(asked) or (cases and explain):
        raise InputError("Say what to do with the model.", "Add --cases or --explain ROW, --export or --decisions.")
    if variant != UNMITIGATED and (cases or explain):
        raise InputError("Only the unmitigated model's cases are explained.", "Use --variant with an export alone.")
    for path in filter(None, (export, decisions)):
        requested.check_export(path, variant, settings, as_model=path is export)
    first = {"model": settings.model[:1], "model_command": ""} if settings.model else {}
    settings = settings.updated({"mitigate": ()} | (first if settings.has_model else {"model": "tree"}))
    requested.precheck(settings, trust_model)

    from audit_core.counting.counts import named
    from audit_core.models.inspection import OpenModels
    from audit_core.readers import open_table

    with showing_progress() as progress, open_table(settings) as table:
        settings = named(table, settings)
        models = OpenModels.open(settings, table, progress, trust_model)
        refusals = models.refusals(progress=progress) if cases else []
        explained = [models.explain(row, progress=progress) for row in explain or ()]
        cautions = {
            write(target, variant=variant, attribute=attribute, progress=progress)
            for target, write in ((export, models.export_model), (decisions, models.export_decisions))
            if target
        }
    for path in filter(None, (export, decisions)):
        tell(f"Wrote {path}, from {models.model().name} ({VARIANTS.get(variant, variant).lower()}).")
    for caution in filter(None, cautions):
        tell(caution)
    if cases:
        _print_refusals(models, refusals, output, ascii)
    if explained:
        _print_cases(explained, Words(settings), output, ascii)


def _print_refusals(models: "OpenModels", refusals: "list[Refusal]", output: Output, ascii: bool) -> None:
    from ...cases import TRUTH

    model = models.model()
    attributes = list(model.sample.groups)
    figures = Figures(
        lambda: {"model": model.name, "attributes": attributes, "refusals": list(map(_plain, refusals))},
        ("row", "wrongly", "held_out", *attributes),
        lambda: ((each.row, each.wrongly, each.held_out, *each.groups) for each in refusals),
    )
    words = Words(models.settings)
    rows = (
        Row(
            (
                str(each.row),
                TRUTH[each.wrongly],
                "yes" if each.held_out else "no",
                *map(words.group, attributes, each.groups),
            )
        )
        for each in refusals
    )
    title = f"{model.name} refuses {counted(len(refusals), 'case')} of {len(model.rows):,}"
    emit(
        output,
        figures,
        lambda: [Table(title, ("row", "label", "held out", *map(words.column, attributes)), tuple(rows))],
        ascii,
    )


def _print_cases(cases: "list[Case]", words: Words, output: Output, ascii: bool) -> None:
    from ...alphabet import only_ascii
    from ...cases import case_lines

    rows: list[tuple[Any, ...]] = []
    for case in cases:
        row = case.refusal.row
        rows += [(row, kind, *reason) for kind in ("shapley", "surrogate") for reason in getattr(case, kind)]
        rows += [(row, "counterfactual", each.feature, f"is {each.needed}", None) for each in case.counterfactual]
    header = ("row", "explanation", "feature", "condition", "weight")
    figures = Figures(lambda: {"cases": [_plain(asdict(case)) for case in cases]}, header, lambda: rows)
    if output != TABLE:
        emit(output, figures, list, ascii)
    else:
        width = shutil.get_terminal_size((100, 24)).columns
        drawn = (case_lines(case, width, ascii or only_ascii(), words) for case in cases)
        print("\n\n".join("\n".join(line.plain.rstrip() for line in lines) for lines in drawn))


def _plain(part: Any) -> Any:
    """JSON would write named tuples as bare lists."""
    if hasattr(part, "_asdict") or isinstance(part, dict):
        return {name: _plain(each) for name, each in (part if isinstance(part, dict) else part._asdict()).items()}
    return list(map(_plain, part)) if isinstance(part, tuple) else part


def _vote(path: Path, votes: dict[str, str], output: Output, ascii: bool) -> None:
    from audit_core.history import History
    from audit_core.models.survey import QUESTIONS, tally, with_vote
    from audit_core.views.sections.explanations import survey_table

    history = History(path)
    audit = history.latest()
    if any(votes.values()):
        for question, method in votes.items():
            audit = with_vote(audit, question, method) if method else audit
        history.save(audit)
    totals = tally(history.audits())
    figures = Figures(
        lambda: {question: {method: totals[question, method] for method in METHODS} for question in QUESTIONS},
        ("explanation", *QUESTIONS),
        lambda: ((method, *(totals[question, method] for question in QUESTIONS)) for method in METHODS),
    )
    emit(output, figures, lambda: [survey_table(totals, f"Votes in {path.name}")], ascii)
