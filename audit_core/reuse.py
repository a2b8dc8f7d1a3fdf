"""Costly work that a series of audits need not repeat.

A result is filed under a digest of everything that its function was given, so there is nothing to invalidate:
other rows, another model or another setting make another key. Of the settings, those count that the function read.
"""

import hashlib
import inspect
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

from .settings import Settings

Given = ParamSpec("Given")
Result = TypeVar("Result")

MOST_BYTES = 200_000_000
_FIELDS = frozenset(each.name for each in fields(Settings))


class Volatile:
    """Its answers hang on more than its own state, as a program's do. Nothing that is made from it is kept."""


class _Exact(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Volatile):
            raise pickle.PicklingError(type(value).__name__)
        return NotImplemented


def _digest(value: object) -> bytes:
    digest = hashlib.sha256()
    pickler = _Exact(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
    pickler.fast = True  # Otherwise equal values are written differently, by which of them are one object.
    pickler.dump(value)
    return digest.digest()


def _watched(settings: Settings, read: set[str]) -> Settings:
    """The same settings, which note each field that is read. To copy them is to read them all."""

    class Watched(Settings):
        def __getattribute__(self, name: str) -> Any:
            if name in _FIELDS:
                read.add(name)
            elif name.startswith("__"):
                read.update(_FIELDS if name != "__class__" else ())
            else:
                return super().__getattribute__(name)
            return getattr(settings, name)

    return object.__new__(Watched)


class KeptWork:
    """Results as pickles, so that no caller can change one. Those that were used longest ago make room."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._most_bytes, self._lock = most_bytes, threading.Lock()
        self._results: dict[bytes, bytes] = {}
        self._read: dict[bytes, set[frozenset[str]]] = {}
        """For each call, the sets of fields that it has been seen to read."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For the whole process, since the work is done on many threads."""
        _in_use.append(self)
        try:
            yield
        finally:
            _in_use.remove(self)

    def result(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        settings, read = arguments.get("settings"), set[str]()
        given = {name: each for name, each in arguments.items() if name != "progress"}
        if isinstance(settings, Settings):
            del given["settings"]
            arguments = arguments | {"settings": _watched(settings, read)}

        def work() -> Any:
            found = function(**arguments)
            return list(found) if inspect.isgenerator(found) else found

        def called() -> bytes:
            return _digest((function.__module__, function.__qualname__, given))

        try:
            call = called()
        except Exception:  # What cannot be written down cannot be known again. Any library's error may say so.
            return work()

        def key(names: Iterable[str]) -> bytes:
            return _digest((call, [(name, getattr(settings, name)) for name in sorted(names)]))

        with self._lock:
            known = list(self._read.get(call, ()))
        for names in known:
            if kept := self._take(key(names)):
                return pickle.loads(kept)
        found = work()
        with suppress(Exception):
            if called() != call:  # It has changed an argument, which a kept result would not do.
                return found
            kept = pickle.dumps(found, pickle.HIGHEST_PROTOCOL)
            # The copy goes on, so that later work is given the same bytes now as it will be next time.
            found, names = pickle.loads(kept), frozenset(read)
            self._put(key(names), kept)
            with self._lock:
                self._read.setdefault(call, set()).add(names)
        return found

    def _take(self, key: bytes) -> bytes:
        with self._lock:
            if kept := self._results.pop(key, b""):
                self._results[key] = kept
        return kept

    def _put(self, key: bytes, kept: bytes) -> None:
        with self._lock:
            if len(kept) <= self._most_bytes:
                self._results[key] = kept
            while sum(map(len, self._results.values())) > self._most_bytes:
                del self._results[next(iter(self._results))]


_in_use: list[KeptWork] = []


def reusable(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """For a function whose result follows from its arguments alone, and which reads no file and no table.

    An argument named `progress` does not count, and of one named `settings` only the fields that are read.
    Unless a `KeptWork` is in use, the function is just called.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def reusing(*values: Given.args, **named: Given.kwargs) -> Any:
        if not _in_use:
            return function(*values, **named)
        found = _in_use[-1].result(function, signature.bind(*values, **named).arguments)
        return iter(found) if inspect.isgeneratorfunction(function) else found

    return reusing
