"""One declaration per setting serves the command line, the spec, the Python API and history."""

import math
import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from ..errors import InputError, suggest
from .specs import Spec

Group = TypeVar("Group")
_TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


class Option(NamedTuple):
    """How a setting is typed and checked. The type of its default is the type of the setting."""

    help: str
    metavar: str = ""
    names: tuple[str, ...] = ()
    """Its names without dashes, the usual one first, where they differ from the field's."""
    choices: tuple[str, ...] = ()
    between: tuple[float, float] | None = None
    commas: bool = False
    """A repeatable setting that also takes `A,B,C`."""
    joiner: str = "="
    """Turns a spec's `{age: 25}` into the typed form."""
    path: bool = False
    """May name a file, which a spec gives relative to itself."""
    spec: type[Spec] | None = None
    """The type that its text is parsed into, if it has a syntax."""
    label: str = ""
    """What the app calls it, where that is not its name."""


def option(default: Any, help: str, metavar: str = "", **more: Any) -> Any:
    """Declare a setting. A default of `()` makes it repeatable."""
    return field(default=default, metadata={"option": Option(help, metavar, **more)})


@dataclass_transform(frozen_default=True)
def option_group(group: type[Group]) -> type[Group]:
    """A part of `Settings`. It gets no methods of its own, as writing those is much of a short run's time."""
    return dataclass(frozen=True, init=False, repr=False, eq=False)(group)


class Setting(NamedTuple):
    """A declared field, as the code that reads and writes settings sees it."""

    field: str
    default: Any
    option: Option

    @property
    def names(self) -> tuple[str, ...]:
        return self.option.names or (self.field.replace("_", "-"),)

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def label(self) -> str:
        return self.option.label or self.name.replace("-", " ").capitalize()

    def convert(self, given: Any) -> Any:
        """Turn what was typed, loaded or passed into this setting's type."""
        if given is None:
            return self.default
        if self.option.spec and isinstance(given, Spec) and not isinstance(self.default, tuple):
            return given
        if isinstance(self.default, tuple):
            return tuple(self._chosen(text) for text in self._texts(given))
        if isinstance(given, list | tuple | Mapping):
            raise InputError(f"--{self.name} takes one value, not a list.", remedy="Give a single value.")
        text = str(given)
        if not text.strip(" "):
            return text if isinstance(self.default, str) and text else self.default
        if isinstance(self.default, str) or self.option.spec:
            return self._chosen(text)
        if isinstance(self.default, bool):
            if text.strip().lower() not in _TRUTHS:
                raise InputError(f"--{self.name} cannot be '{text}'.", remedy="Write true or false.")
            return _TRUTHS[text.strip().lower()]
        return self._number(text)

    def _texts(self, given: Any) -> list[Any]:
        if isinstance(given, Spec):
            return [given if self.option.spec else str(given)]
        if isinstance(given, Mapping):
            if given and all(isinstance(value, Mapping) for value in given.values()):
                return [f"{key}:{text}" for key, value in given.items() for text in self._texts(value)]
            return [f"{key}{self.option.joiner}{','.join(self._texts(value))}" for key, value in given.items()]
        if isinstance(given, str | os.PathLike) or not hasattr(given, "__iter__"):
            parts = [part.strip() for part in str(given).split(",")] if self.option.commas else [str(given)]
            return [part for part in parts if part]
        return [text for each in given for text in self._texts(each)]

    def _chosen(self, text: Any) -> Any:
        if self.option.spec:
            return text if isinstance(text, Spec) else self.option.spec.parse(text)
        if not self.option.choices:
            return text
        if text.strip().lower() not in self.option.choices:
            raise InputError(f"--{self.name} cannot be '{text}'.", remedy=suggest(text, self.option.choices))
        return text.strip().lower()

    def _number(self, text: str) -> float:
        low, high = self.option.between or (-math.inf, math.inf)
        whole = isinstance(self.default, int)
        try:
            number = int(text) if whole else float(text)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            limits = f" from {low:,} to {high:,}" if self.option.between else ""
            raise InputError(
                f"--{self.name} cannot be '{text}'.",
                remedy=f"Give a {'whole ' if whole else ''}number{limits}.",
            )
        return number


def declared(group: Any) -> list[Setting]:
    """The settings of one group of options, or of `Settings` as a whole."""
    found: tuple[Field[Any], ...] = fields(group)
    return [Setting(each.name, each.default, each.metadata["option"]) for each in found if each.metadata]
