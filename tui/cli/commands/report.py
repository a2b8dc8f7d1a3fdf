import inspect
from pathlib import Path
from typing import Annotated

import typer

from audit_core.export import SMALLEST
from audit_core.export.statements import STATEMENTS

from ..output import tell


def command(
    history: Annotated[Path, typer.Argument(metavar="FILE", help="A history file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write: .html, .md, .docx or .xlsx.")
    ],
    template: Annotated[
        str, typer.Option("--template", metavar="NAME", help="audit, summary, ai-act or ll144.")
    ] = "audit",
    audit: Annotated[
        list[str] | None,
        typer.Option(
            "--audit",
            metavar="WHICH",
            help="The audit to report on, by number, id or date; repeat it to add a checklist, study or "
            "news-source audit. Default: the last audit of decisions (of its runs, the last that is pinned or "
            "concluded, if any is), with those saved after it.",
        ),
    ] = None,
    smallest_group: Annotated[
        int,
        typer.Option(
            "--smallest-group",
            metavar="N",
            min=0,
            help="Withhold the outcomes of smaller groups, and what would give them away; 0 shows everything.",
        ),
    ] = SMALLEST,
    **statements: str | None,
) -> None:
    """Write a report from a history file, as HTML, Markdown, Word or Excel."""
    from audit_core.export.reports import write_report

    written = write_report(history, output, template, audit or (), smallest_group, tell, **statements)
    tell(f"Wrote {written}.")


def _option(name: str) -> inspect.Parameter:
    flag, panel = "--" + name.replace("_", "-"), "Statements, which are saved to the history"
    option = typer.Option(flag, metavar="TEXT", help=STATEMENTS[name].help, rich_help_panel=panel)
    kind = Annotated[str | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


# The statements are declared once, for this command, the app and the Python API.
_parameters = [*list(inspect.signature(command).parameters.values())[:-1], *map(_option, STATEMENTS)]
command.__signature__ = inspect.Signature(_parameters)  # type: ignore[attr-defined]
command.__annotations__ = {parameter.name: parameter.annotation for parameter in _parameters}
