"""Data flows one way: settings, table, counts or rows, checks, result, then history and views."""

import ast
from importlib.util import resolve_name

import pytest

from support import ROOT

UI = ("textual", "rich", "typer", "audit_tui")
LATER = ("audit_core.history", "audit_core.export", "audit_core.runner", "audit_core.api")
MEASURING = ("audit_core.checks", "audit_core.models", "audit_core.study", "audit_core.sources")
FORBIDDEN = {
    "audit_core": UI,
    "audit_core/settings": (*LATER, *MEASURING, "audit_core.readers", "audit_core.result"),
    "audit_core/metrics": (*LATER, *MEASURING, "audit_core.readers"),
    "audit_core/readers": (*LATER, *MEASURING),
    "audit_core/checks": (*LATER, "audit_core.models", "audit_core.study", "audit_core.sources"),
    "audit_core/models": ("audit_core.history", "audit_core.export"),
    "audit_core/study": LATER,
    "audit_core/sources": LATER,
    "audit_core/history": ("audit_core.export",),
    "tui/render": ("textual", "typer", *MEASURING, "audit_core.readers", "audit_core.views.sections"),
    "tui/cli": ("textual",),
}


def nodes(folder):
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(ROOT), node


def imported(path, node):
    package = ".".join(path.parent.parts).replace("tui", "audit_tui", path.parts[0] == "tui")
    if isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        return [f"{module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_import_directions(folder):
    banned = tuple(f"{name}." for name in FORBIDDEN[folder])
    found = [(str(path), name) for path, node in nodes(folder) for name in imported(path, node)]
    assert [(path, name) for path, name in found if f"{name}.".startswith(banned)] == []


def test_the_library_never_prints():
    calls = ((path, node.func) for path, node in nodes("audit_core") if isinstance(node, ast.Call))
    assert [str(path) for path, called in calls if getattr(called, "id", "") == "print"] == []
