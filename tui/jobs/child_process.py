"""One call in a process of its own, which can be stopped at any moment and can start a pool."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from audit_core.errors import Cancelled, InputError, explained
from audit_core.history import SavedAudit
from audit_core.progress import Progress, interruptible


def portable(listing: Iterable[SavedAudit]) -> list[SavedAudit]:
    """Saved audits that can be sent to a child: their own bytes, and nothing that was parsed from them."""
    return [SavedAudit(saved.id, [bytes(save) for save in saved.saves]) for saved in listing]


class ChildProcess:
    """With `patience`, a call that is asked to stop has that many seconds to return what it has so far."""

    def __init__(self, function: Callable[..., Any], *arguments: Any, patience: float = 0) -> None:
        self._call = (function, arguments)
        self._patience = patience
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, progress: Progress) -> Any:
        # The call goes through a pipe, since an address may hold a password. A killed child cannot
        # clear up, so its temporary files go in a folder of ours.
        with (
            tempfile.TemporaryDirectory(prefix="audit-tui-", ignore_cleanup_errors=True) as folder,
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"TMPDIR": folder},
                start_new_session=True,
            ) as self._process,
        ):
            try:
                return self._converse(progress)
            finally:
                self.kill()

    def until_cancelled(self, progress: Progress) -> Any:
        """As one step of a job, whose checkpoints end it."""
        return interruptible(lambda: self(progress), self.kill)

    def _converse(self, progress: Progress) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        progress("", None)
        try:
            pickle.dump(self._call, self._process.stdin)
            self._process.stdin.flush()
            while True:
                kind, content = pickle.load(self._process.stdout)
                if kind == "result":
                    return content
                if kind == "error":
                    raise InputError(*content)
                with suppress(Cancelled):
                    progress(*content)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise InputError(
                "The work ended before it had a result, perhaps for lack of memory.",
                remedy="Try fewer checks or models at once.",
            ) from error

    def stop(self) -> None:
        patience, self._patience = self._patience, 0
        if not (patience and self._process and self._process.stdin):
            self.kill()
            return
        with suppress(OSError, ValueError):
            os.write(self._process.stdin.fileno(), b".")
        deadline = threading.Timer(patience, self.kill)
        deadline.daemon = True
        deadline.start()

    def kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)


def _serve_parent() -> None:
    # Whatever a library prints must stay out of the channel.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    lock, stopping = threading.Lock(), threading.Event()

    def send(kind: str, content: Any) -> None:
        with lock:
            channel.write(pickle.dumps((kind, content)))
            channel.flush()

    def progress(step: str, share: float | None) -> None:
        if stopping.is_set():
            raise Cancelled
        send("progress", (step, share))

    def end_with_parent() -> None:
        while os.read(0, 1):
            stopping.set()
        os.killpg(0, signal.SIGKILL)

    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        threading.Thread(target=end_with_parent, daemon=True).start()
        send("result", function(*arguments, progress=progress))
    except Exception as error:
        known = explained(error)
        send("error", (known.cause, known.remedy))


if __name__ == "__main__":
    _serve_parent()
