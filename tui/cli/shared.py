"""What the commands have in common: options from the settings, progress, and printing results."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit_core.errors import InputError, suggest
from audit_core.progress import Progress, quiet
from audit_core.result import VERDICTS, Audit, Measurement
from audit_core.settings import GROUPS, Settings
from audit_core.settings.option import Setting, declared
from audit_core.text import csv_text, printable

if TYPE_CHECKING:
    from audit_core.views.types import View


class Output(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


Format = Annotated[Output, typer.Option("--format", case_sensitive=False, help="How to print the results.")]
HistoryFile = Annotated[
    Path | None, typer.Option("--history", metavar="FILE", help="Add the audit to this history file.")
]
FailOn = Annotated[
    list[str] | None,
    typer.Option("--fail-on", metavar="VERDICT[,VERDICT]", help="Exit with status 1 if one of these occurs."),
]
TrustModel = Annotated[
    bool, typer.Option("--trust-model", help="Load a pickle or joblib model, which runs any code that is in it.")
]
Ascii = Annotated[bool, typer.Option("--ascii", help="Draw with plain ASCII characters.")]
_Spec = Annotated[
    Path | None, typer.Option("--spec", metavar="FILE", help="A YAML file of these options; those given here win.")
]


def takes(*groups: Any, leaving: Iterable[str] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these groups of options (or single ones, by field name) and --spec, as one `settings`."""
    names = {each for group in groups for each in ([group] if isinstance(group, str) else _fields(group))}
    chosen = [(title, s) for title, s in _titled() if s.field in names and s.field not in leaving]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_settings(spec: Path | None, **given: Any) -> None:
            typed = {setting.field: given.pop(setting.field) for _, setting in chosen}
            base = Settings.from_spec(spec) if spec else Settings()
            command(settings=base.updated({k: v for k, v in typed.items() if v not in (None, [], ())}), **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        added = [(setting.field, _annotation(title, setting)) for title, setting in chosen] + [("spec", _Spec)]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added]
        parameters += [parameter.replace(kind=keyword) for parameter in own]
        with_settings.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_settings.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_settings

    return decorate


def _fields(group: Any) -> list[str]:
    return [setting.field for setting in declared(group)]


def _titled() -> list[tuple[str, Setting]]:
    """Every setting with the heading that it has in --help."""
    return [(title, setting) for title, group in GROUPS.items() for setting in declared(group)]


def _annotation(title: str, setting: Setting) -> Any:
    option, default = setting.option, setting.default
    if setting.field == "data":
        return Annotated[list[str] | None, typer.Argument(metavar="DATA", help=option.help, show_default=False)]
    names = [f"--{name}" for name in setting.names]
    text = option.help + (f" Default: {default}." if default and "default" not in option.help else "")
    kind = bool if isinstance(default, bool) else list[str] if isinstance(default, tuple) else str
    more: dict[str, Any] = {} if kind is bool else {"metavar": option.metavar}
    return Annotated[kind | None, typer.Option(*names, help=text, rich_help_panel=title, show_default=False, **more)]


def failing(fail_on: list[str] | None, known: Iterable[str] = VERDICTS) -> set[str]:
    """The words of --fail-on. A misspelt one is refused, or the gate would never close."""
    words = {word.strip().lower() for each in fail_on or () for word in each.split(",") if word.strip()}
    if unknown := words - set(known):
        raise InputError(f"--fail-on cannot be '{min(unknown)}'.", remedy=suggest(min(unknown), known))
    return words


def prepare(history: Path | None, fail_on: list[str] | None = None) -> None:
    """Refuse before the work what `finish` would refuse after it."""
    failing(fail_on)
    if history:
        from audit_core.history import History

        History(history).check()


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Progress on standard error, if that is a terminal and the work lasts long enough to notice."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from .progress import Ticker

    with Ticker(sys.stderr) as ticker:
        yield ticker.report


def print_views(views: Iterable["View"], ascii: bool = False) -> None:
    from rich.console import Console

    from ..render import lines
    from ..render.alphabet import only_ascii

    console = Console(highlight=False)
    width = min(console.width, 140) if console.is_terminal else max(console.width, 100)
    for number, view in enumerate(views):
        drawn = [line.text for line in lines(view, width, ascii or only_ascii())]
        print(end="\n" if number else "")
        if console.is_terminal:
            console.print(*drawn, sep="\n", soft_wrap=True)
        else:
            print(*(text.plain.rstrip() for text in drawn), sep="\n")


def print_json(content: Any) -> None:
    import json

    print(json.dumps(content, allow_nan=False))


def print_csv(rows: Iterable[Any]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(csv_text(rows).encode("utf-8", "replace"))


def print_audit(audit: Audit, output: Output, ascii: bool = False) -> None:
    if output == Output.json:
        print_json(audit.to_dict())
    elif output == Output.csv:
        print_csv([Measurement._fields, *audit.measurements])
    else:
        from audit_core.views.sections import sections
        from audit_core.views.types import Note

        headed = ((Note(f"== {each.title} =="), *each.views) for each in sections(audit))
        print_views((view for views in headed for view in views), ascii)


def finish(
    audit: Audit, output: Output, history: Path | None = None, fail_on: list[str] | None = None, ascii: bool = False
) -> None:
    """Save, print and set the exit status. The results are printed even if they could not be saved."""
    try:
        if history:
            from audit_core.history import History, following

            saved = History(history)
            kept = following(saved, audit)
            saved.save(kept)
            for message in sorted(finding.message for finding in {*kept.findings} - {*audit.findings}):
                tell(message)
            tell(f"Saved to {history}.")
    finally:
        print_audit(audit, output, ascii)
    if failing(fail_on) & audit.verdicts():
        raise typer.Exit(1)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
