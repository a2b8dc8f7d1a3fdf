"""A scoring program: rows as CSV on its standard input, and one answer a line. Imports nothing heavy."""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ...errors import InputError
from ...progress import interruptible
from ...reuse import Volatile

NAME = "command"
MOST_ROWS = 8192
LONGEST_LINE = 200
REMEMBERED = 128
"""Batches. Several checks ask about the same rows, and a program is slow to start."""
_BY_HAND = "Run it yourself on a few rows. What it prints is not shown here, as that may quote someone's record."


def words_of(command: str) -> list[str]:
    """Split as a shell would, though no shell runs it."""
    try:
        words = shlex.split(command)
        marks = shlex.shlex(command, punctuation_chars=True)
        marks.whitespace_split, marks.commenters = True, ""
        operators = []
        with suppress(ValueError):  # This reading keeps quotes, and is stricter about them.
            operators = [word for word in marks if set(word) <= set("|&;<>") or word.startswith(("$", "~", "`"))]
    except ValueError as error:
        raise InputError(f"The scoring command cannot be read: {str(error).lower()}.", "Check its quotes.") from error
    if operators:
        raise InputError(
            f"The scoring command has {operators[0]}, which needs a shell, and it is run without one.",
            remedy="Write it out in full, or put it in a script and name that.",
        )
    if not (words and shutil.which(words[0])):
        raise InputError(
            f"The scoring command's program, '{''.join(words[:1])}', is not there or cannot be run.",
            remedy="Give its path, or put its interpreter first, as in: python score.py",
        )
    return words


class ScoringCommand(Volatile):
    def __init__(self, command: str, seconds: float) -> None:
        self.words, self.seconds = words_of(command), seconds
        self._answers: dict[bytes, list[str]] = {}

    def __call__(self, frame: Any) -> list[str]:
        batches = (frame.iloc[start : start + MOST_ROWS] for start in range(0, len(frame), MOST_ROWS))
        return [answer for batch in batches for answer in self._asked(batch)]

    def _asked(self, batch: Any) -> list[str]:
        given = batch.to_csv(index=False, lineterminator="\n", float_format=_written).encode()
        key = hashlib.sha256(given).digest()
        if key in self._answers:
            return self._answers[key]
        printed = self._run(given, LONGEST_LINE * (len(batch) + 1))
        lines = [line.strip() for line in printed.decode("utf-8-sig", "replace").rstrip().splitlines()]
        if len(lines) != len(batch):
            raise InputError(
                f"The scoring command was given {len(batch):,} rows, and printed {len(lines):,} lines.",
                remedy="It must skip the header, and print one score or decision for each row, and nothing else.",
            )
        if len(self._answers) < REMEMBERED:
            self._answers[key] = lines
        return lines

    def _run(self, given: bytes, most: int) -> bytes:
        late = threading.Event()
        with _started(self.words) as (process, group):

            def converse() -> bytes:
                assert process.stdout
                threading.Thread(target=_feed, args=(process.stdin, given), daemon=True).start()
                with process.stdout:
                    printed = process.stdout.read(most)
                if len(printed) == most:
                    raise InputError("The scoring command prints far more than one answer a row.", _BY_HAND)
                process.wait()
                return printed

            def give_up() -> None:
                late.set()
                _end(group)

            timer = threading.Timer(self.seconds, give_up)
            timer.daemon = True
            timer.start()
            try:
                printed = interruptible(converse, lambda: _end(group), patience=1)
            finally:
                timer.cancel()
        if late.is_set():
            raise InputError(
                f"The scoring command took more than {self.seconds:g} seconds over one batch of rows, and was stopped.",
                remedy="Give it longer (`--model-timeout`), or check that it is not waiting for something.",
            )
        if status := process.returncode:
            how = f"status {status}" if status > 0 else f"signal {-status}"
            raise InputError(f"The scoring command failed with {how}.", _BY_HAND)
        return printed


def _written(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _feed(pipe: IO[bytes], given: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(given)


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


@contextmanager
def _started(words: list[str]) -> Iterator[tuple["subprocess.Popen[bytes]", int]]:
    """In a process group with a guard, which ends the group even if this process is killed outright."""
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    watch = ["/bin/sh", "-c", "read _; kill -KILL 0"]
    with subprocess.Popen(watch, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0) as guard:
        try:
            process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=nowhere, process_group=guard.pid)
        except OSError as error:
            raise InputError(
                f"The scoring command cannot be started: {error.strerror}.",
                remedy="Put its interpreter first, as in: python score.py",
            ) from error
        try:
            yield process, guard.pid
        finally:
            _end(guard.pid)
            process.kill()
            process.wait()
