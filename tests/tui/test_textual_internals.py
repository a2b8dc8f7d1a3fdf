"""Textual's private names are used in one module only."""

import ast
import re
from pathlib import Path

import pytest
import textual

from support import ROOT

SOURCES = [
    *(path for path in (ROOT / "tui").rglob("*.py") if path.name != "textual_internals.py"),
    ROOT / "tests" / "driving.py",
    ROOT / "docs" / "screenshot.py",
]
BASES = "app dom message_pump screen widget scroll_view command driver drivers/linux_driver"
BASES += " widgets/_input widgets/_option_list widgets/_tabs"
"""The modules of the classes that ours derive from."""
THEIRS = {
    name
    for module in BASES.split()
    for name in re.findall(r"(?:self\.|def )(_[a-z]\w*)", (Path(textual.__file__).parent / f"{module}.py").read_text())
}
STANDARD_LIBRARY = {"_replace", "_fields", "_asdict", "_make", "_exit"}
"""Public, despite their spelling."""


def private_names(source):
    """Private imports from Textual, private attributes that the file did not make, and overrides of Textual's."""
    found, made, used = set(), set(), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths = (f"{getattr(node, 'module', None) or ''}.{alias.name}".lstrip(".") for alias in node.names)
            found |= {path for path in paths if path.startswith("textual.") and "._" in path}
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            made.add(node.name)
        elif isinstance(node, ast.Attribute):
            on_self = isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") == "self"
            (made if on_self else used).add(node.attr)
    foreign = {name for name in used - made - STANDARD_LIBRARY if re.match("_[a-z]", name)}
    return found | foreign | (made & THEIRS) if "textual" in source or "widgets" in source else foreign & THEIRS


def test_no_other_module_uses_a_private_name():
    found = {str(path.relative_to(ROOT)): private_names(path.read_text(encoding="utf-8")) for path in SOURCES}
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from textual._xterm_parser import XTermParser",
        "from textual.keys import _character_to_key",
        "import textual._context",
        "app.screen._compositor",
        "import textual\nself._file = output",
        "import textual\ndef _handle_exception(self, error): ...",
    ],
)
def test_each_kind_of_use_is_noticed(source):
    assert private_names(source)
