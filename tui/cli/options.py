"""The options that commands share, and those that come from the settings."""

import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from audit_core.errors import InputError
from audit_core.export.formats import FIGURE_FORMATS
from audit_core.settings import (
    GROUPS,
    CheckOptions,
    ColumnOptions,
    ModelOptions,
    ReadingOptions,
    RegressionOptions,
    SelectionOptions,
    Settings,
    WordOptions,
)
from audit_core.settings.option import Setting, declared

Output = StrEnum("Output", ("table", *FIGURE_FORMATS))  # type: ignore[misc]
TABLE = Output["table"]
OF_AN_AUDIT = (
    ReadingOptions,
    ColumnOptions,
    SelectionOptions,
    RegressionOptions,
    CheckOptions,
    WordOptions,
    ModelOptions,
)


Format = Annotated[Output, typer.Option("--format", case_sensitive=False, help="How to print the results.")]
HistoryFile = Annotated[
    Path | None, typer.Option("--history", metavar="FILE", help="Add the audit to this history file.")
]
FailOn = Annotated[
    list[str] | None,
    typer.Option(
        "--fail-on",
        metavar="VERDICT[:NAME]",
        help="Exit with status 1 on this verdict, anywhere or in the dimension or metric NAME. Repeatable.",
    ),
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
            settings = base.updated({k: v for k, v in typed.items() if v not in (None, [], ())})
            command(settings=settings.confirmed() if typed.get("model_command") else settings, **given)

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


class Strict(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would keep the last in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _, _, given = self.make_parser(ctx).parse_args(args=list(args))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                    raise InputError(
                        f"{' or '.join(option.opts)} takes one value, and is given {times} times.",
                        remedy="Give it once, or run the command once for each value.",
                    )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except EOFError as error:
            # Typer would take it for ctrl+d at a prompt and exit with 1, which here means that a gate has closed.
            raise RuntimeError("EOFError").with_traceback(error.__traceback__) from error
