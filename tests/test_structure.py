"""Data flows one way: settings, table, counts or rows, checks, result, then history and views."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support import ROOT

LAYERS = [
    "version",
    "display",
    "errors",
    "text",
    "secrets",
    "yaml_text",
    "files",
    "progress",
    "metrics",
    "stats",
    "registry",
    "settings",
    "reuse",
    "targets",
    "result",
    "demo",
    "readers",
    "counting",
    "population",
    "checks",
    "matched",
    "models",
    "study",
    "sources",
    "checklists",
    "runner",
    "history",
    "comparison",
    "disclosure",
    "views",
    "export",
    "api",
]
"""Each part of the library imports only those before it."""
FORBIDDEN = {
    "audit_core": ("textual", "rich", "typer", "audit_tui"),
    "audit_core.stats": ("audit_core.metrics", "audit_core.errors"),
    "audit_tui.render": ("textual", "typer", "audit_core.checks", "audit_core.readers", "audit_core.views.sections"),
    "audit_tui.cli": ("textual",),
}


def _name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(({"tui": "audit_tui"}.get(parts[0], parts[0]), *parts[1:])).removesuffix(".__init__")


PATHS = {_name(path): path for folder in ("audit_core", "tui") for path in (ROOT / folder).rglob("*.py")}
NODES = {name: list(ast.walk(ast.parse(path.read_text(encoding="utf-8")))) for name, path in PATHS.items()}


def _imports(module):
    """Wherever they stand: at the top, inside a function, or under TYPE_CHECKING."""
    package = module if PATHS[module].name == "__init__.py" else module.rpartition(".")[0]
    for node in NODES[module]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{base}.{alias.name}") in PATHS else base for alias in node.names)


IMPORTS = {module: set(_imports(module)) for module in PATHS}


def within(name, package):
    return f"{name}.".startswith(f"{package}.")


def test_no_module_imports_itself_by_any_detour():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) > len(PATHS) > 200


def test_the_parts_of_the_library_import_in_one_direction():
    def layer(name):
        """The package's root is above them all."""
        return LAYERS.index(name.split(".")[1]) if "." in name else len(LAYERS)

    ours = ((module, name) for module in IMPORTS for name in IMPORTS[module] if within(name, "audit_core"))
    assert [
        (module, name) for module, name in ours if within(module, "audit_core") and layer(name) > layer(module)
    ] == []


@pytest.mark.parametrize("package", FORBIDDEN)
def test_what_a_package_never_imports(package):
    found = [(module, name) for module in IMPORTS if within(module, package) for name in IMPORTS[module]]
    assert found
    assert [each for each in found if any(within(each[1], banned) for banned in FORBIDDEN[package])] == []


def test_the_library_never_prints():
    calls = ((module, node.func) for module in NODES for node in NODES[module] if isinstance(node, ast.Call))
    assert [
        module for module, called in calls if within(module, "audit_core") and getattr(called, "id", "") == "print"
    ] == []


def test_no_two_public_classes_share_a_name():
    classes = (node for nodes in NODES.values() for node in nodes if isinstance(node, ast.ClassDef))
    names = Counter(node.name for node in classes if not node.col_offset and node.name[0] != "_")
    assert [name for name, times in names.items() if times > 1] == []
