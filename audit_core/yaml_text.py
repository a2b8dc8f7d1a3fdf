"""YAML as plain text, lists and mappings, within limits."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import yaml

from .errors import InputError

MAX_VALUES = 50_000
MAX_DEPTH = 20
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse(text: str, name: str) -> Any:
    try:
        _check_depth(text, name)
        node = yaml.compose(text, Loader=_LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name}{where} is not valid YAML: {getattr(error, 'problem', None) or 'it cannot be read'}.",
            remedy="Indent with spaces, and put quotes around text that has a colon or bracket in it.",
        ) from error
    return _build(node, name, 0, count(1)) if node else None


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} is past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels, counting aliases.",
        remedy="Write the values out, without nested aliases.",
    )


def _check_depth(text: str, name: str) -> None:
    """Composing recurses, so nesting is measured on the flat stream of events first."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_large(name)


def _build(node: yaml.Node, name: str, depth: int, built: Iterator[int]) -> Any:
    if next(built) > MAX_VALUES or depth > MAX_DEPTH:
        raise _too_large(name)
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_build(child, name, depth + 1, built) for child in node.value]
    mapping: dict[str, Any] = {}
    for key, child in node.value:
        if str(key.value) in mapping:
            raise InputError(
                f"{name}, line {key.start_mark.line + 1} repeats '{key.value}'.",
                remedy="Give it once; write several values as a list, such as [a, b].",
            )
        mapping[str(key.value)] = _build(child, name, depth + 1, built)
    return mapping
