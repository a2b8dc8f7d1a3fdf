"""YAML as plain text, lists and mappings, within limits."""

from typing import Any

import yaml

from .errors import InputError

MAX_VALUES = 50_000
MAX_DEPTH = 20


def parse(text: str, name: str) -> Any:
    try:
        _check_depth(text, name)
        node = yaml.compose(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name}{where} is not valid YAML: {getattr(error, 'problem', None) or 'it cannot be read'}.",
            remedy="Indent with spaces, and put quotes around text that has a colon or bracket in it.",
        ) from error
    return _Builder(name).build(node, 0) if node else None


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} is past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels, counting aliases.",
        remedy="Write the values out, without nested aliases.",
    )


def _check_depth(text: str, name: str) -> None:
    """Composing recurses, so nesting is measured on the flat stream of events first."""
    depth = 0
    for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_large(name)


class _Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.values = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            raise _too_large(self.name)
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.build(child, depth + 1) for child in node.value]
        mapping: dict[str, Any] = {}
        for key, child in node.value:
            if str(key.value) in mapping:
                raise InputError(
                    f"{self.name}, line {key.start_mark.line + 1} repeats '{key.value}'.",
                    remedy="Give it once; write several values as a list, such as [a, b].",
                )
            mapping[str(key.value)] = self.build(child, depth + 1)
        return mapping
