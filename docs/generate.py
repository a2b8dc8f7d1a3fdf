"""Writes the reference of commands and metrics from the declarations that the program uses. Run by `make docs`."""

from collections.abc import Iterator
from pathlib import Path

import typer

from audit_core.registry import CHECKS
from audit_core.settings import GROUPS, Settings
from audit_core.settings.option import declared
from audit_tui.cli import build

PAGES = Path(__file__).parent / "reference"
MARK = "<!-- The rest of this page is written by `make docs`. -->\n"
COMMON_FROM = 3
"""An option that so many commands have alike is listed once."""
_BETTER = {"one": "near 1", "zero": "near 0"}


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(*columns: str) -> str:
    return row(*columns) + "\n|" + "---|" * len(columns)


def typed(parameter) -> str:
    if not parameter.opts[0].startswith("-"):
        return f"`{parameter.metavar or parameter.name.upper()}`"
    value = "" if parameter.is_flag else f" {parameter.metavar or '|'.join(getattr(parameter.type, 'choices', ()))}"
    return ", ".join(f"`{name}{value.rstrip()}`" for name in parameter.opts)


def commands() -> Iterator[str]:
    program = typer.main.get_command(build()).commands
    fields = {setting.field for setting in declared(Settings)}
    parameters, taken, own = {}, {}, {}
    for name, command in program.items():
        every = {each.name: each for each in command.params}
        taken[name] = fields & every.keys() if "spec" in every else set()
        parameters |= {field: every[field] for field in taken[name]}
        own[name] = [(typed(each), each.help) for each in command.params if each.name not in {"spec", *taken[name]}]
    takers = {option: [name for name in own if option in own[name]] for options in own.values() for option in options}
    common = {option: names for option, names in takers.items() if len(names) >= COMMON_FROM}

    yield f"\n## Common options\n\n{table('Option', 'Meaning', 'Commands')}"
    yield from (row(*option, ", ".join(names)) for option, names in common.items())
    for name, command in program.items():
        summary = " ".join(command.help.partition("\n\n")[0].split())
        yield f"\n## `audit-tui {name}`\n\n{summary}"
        if rows := [row(*option) for option in own[name] if option not in common]:
            yield from ("", table("Option", "Meaning"), *rows)
        if titles := [title for title, group in GROUPS.items() if taken[name] & {s.field for s in declared(group)}]:
            links = (f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles)
            yield f"\nIt also takes `--spec` and settings from: {'; '.join(links)}."
    for title, group in GROUPS.items():
        yield f"\n## {title}\n\n{table('Setting', 'Meaning')}"
        yield from (row(typed(parameters[s.field]), parameters[s.field].help) for s in declared(group))


def metrics() -> Iterator[str]:
    for check in (check for check in CHECKS if check.metrics):
        title = check.section or check.name.capitalize()
        yield f"\n## {title}\n\n{table('Metric', 'Meaning', 'Better')}"
        for metric in check.metrics:
            source = f" ({metric.source})" if metric.source else ""
            meaning = f"**{metric.label}**{source}. {metric.definition}"
            yield row(f"`{metric.name}`", meaning, _BETTER.get(metric.better, metric.better))


def pages() -> dict[Path, str]:
    paths = {PAGES / f"{write.__name__}.md": write for write in (commands, metrics)}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(write()) + "\n"
        for path, write in paths.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
