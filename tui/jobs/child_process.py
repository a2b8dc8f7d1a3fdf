"""A call in a process of its own, which can be stopped at any moment and can start a pool.

A process that has finished its call waits for the next, with its libraries loaded and whatever the call has kept.
"""

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from audit_core.errors import Cancelled, InputError, explained
from audit_core.history import SavedAudit
from audit_core.progress import Progress, interruptible

from ..garbage import collect_seldom

_STOP = b""


def portable(listing: Iterable[SavedAudit]) -> list[SavedAudit]:
    """Saved audits that can be sent to a child: their own bytes, and nothing that was parsed from them."""
    return [SavedAudit(saved.id, [bytes(save) for save in saved.saves]) for saved in listing]


def _current_folder() -> Path:
    try:
        return Path.cwd()
    except OSError:  # It has been removed.
        return Path()


class _Child:
    def __init__(self) -> None:
        self.born = time.monotonic()
        # A killed child cannot clear up, so its temporary files go in a folder of ours.
        self._folder = tempfile.TemporaryDirectory(prefix="audit-tui-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self._environment(),
            start_new_session=True,
        )

    def _environment(self) -> dict[str, str]:
        return os.environ | {"TMPDIR": self._folder.name}

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Through a pipe, since an address may hold a password. It runs where a new child would."""
        self.send(pickle.dumps((_current_folder(), self._environment(), pickle.dumps((function, arguments)))))

    def send(self, message: bytes | str) -> None:
        """A call, the name of a module to import, or the request to stop."""
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(message))
        self._process.stdin.flush()

    def receive(self) -> tuple[str, Any]:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def end(self) -> None:
        with suppress(BrokenPipeError), self._folder, self._process:
            self.kill()


_lock = threading.Lock()
_waiting: list[_Child] = []


def _waiting_child() -> _Child | None:
    with _lock:
        child = _waiting.pop() if _waiting else None
    if child and not child.alive:
        child.end()
        return None
    return child


def _let_wait(child: _Child) -> None:
    """Of two the older, which has kept more."""
    with _lock:
        older, *surplus = sorted([child, *_waiting], key=lambda each: each.born)
        _waiting[:] = [older]
    for each in surplus:
        each.end()


def load_ahead(module: str) -> None:
    """Have the waiting child import what a likely call needs, while the user is still choosing."""
    with suppress(OSError):  # The call itself will say what is wrong.
        child = _waiting_child() or _Child()
        try:
            child.send(module)
        finally:
            _let_wait(child)


@atexit.register
def end_waiting_child() -> None:
    if child := _waiting_child():
        child.end()


class ChildProcess:
    """With `patience`, a call that is asked to stop has that many seconds to return what it has so far.

    A call that leaves a pool or a large model behind needs a process for it `only`.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any, patience: float = 0, only: bool = False) -> None:
        self._function, self._arguments = function, arguments
        self._patience, self._only = patience, only or patience > 0
        self._child: _Child | None = None
        self._killed = False

    def __call__(self, progress: Progress) -> Any:
        self._child = child = (None if self._only else _waiting_child()) or _Child()
        finished = False
        try:
            result = self._converse(child, progress)
            finished = True
            return result
        finally:
            with _lock:
                self._child = None
            # After a failure, its threads may still be at work.
            if finished and not (self._only or self._killed):
                _let_wait(child)
            else:
                child.end()

    def until_cancelled(self, progress: Progress) -> Any:
        """As one step of a job, whose checkpoints end it."""
        return interruptible(lambda: self(progress), self.kill)

    def _converse(self, child: _Child, progress: Progress) -> Any:
        progress("", None)
        try:
            child.call(self._function, self._arguments)
            while True:
                kind, content = child.receive()
                if kind == "result":
                    return content
                if kind == "error":
                    raise content
                with suppress(Cancelled):
                    progress(*content)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise InputError(
                "The work ended before it had a result, perhaps for lack of memory.",
                remedy="Try fewer checks or models at once.",
            ) from error

    def stop(self) -> None:
        patience, self._patience = self._patience, 0
        if not (patience and (child := self._child)):
            self.kill()
            return
        with suppress(OSError, ValueError):
            child.send(_STOP)
        deadline = threading.Timer(patience, self.kill)
        deadline.daemon = True
        deadline.start()

    def kill(self) -> None:
        with _lock:
            if self._child:
                self._killed = True
                self._child.kill()


def _sendable(error: InputError) -> InputError:
    """As the nearest kind that the app may answer with a question. Others can hold what cannot be pickled."""
    kind = next(each for each in type(error).__mro__ if each.__module__ == InputError.__module__)
    plain = kind(error.cause, error.remedy)
    vars(plain).update({name: each for name, each in vars(error).items() if hasattr(kind, name)})
    return plain


def _serve_parent() -> None:
    collect_seldom()
    # Whatever a library prints must stay out of the channel, and whatever it starts must not read from it.
    orders, channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    lock, stopping, calls = threading.Lock(), threading.Event(), queue.SimpleQueue[bytes | str]()

    def send(kind: str, content: Any) -> None:
        with lock:
            channel.write(pickle.dumps((kind, content)))
            channel.flush()

    def progress(step: str, share: float | None) -> None:
        if stopping.is_set():
            raise Cancelled
        send("progress", (step, share))

    def listen() -> None:
        try:
            while True:
                if (message := pickle.load(orders)) == _STOP:
                    stopping.set()
                else:
                    calls.put(message)
        finally:  # The parent has gone.
            os.killpg(0, signal.SIGKILL)

    def answer(message: bytes | str) -> None:
        if isinstance(message, str):
            with suppress(Exception):  # Nobody is listening. The call that needs it will say what is wrong.
                import_module(message)
            return
        folder, environment, call = pickle.loads(message)
        with suppress(OSError):  # A user may start the app in a folder that is closed to them.
            os.chdir(folder)
        os.environ.update(environment)
        function, arguments = pickle.loads(call)
        send("result", function(*arguments, progress=progress))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer(calls.get())
        except Exception as error:
            send("error", _sendable(explained(error)))


if __name__ == "__main__":
    _serve_parent()
