"""Which file was audited."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..files import file_errors


class Fingerprint:
    """The SHA-256 of a file, or of several files' digests, worked out beside the count."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._states = self._state()
        self._digests: list[str] = []
        self.wanted = True
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _state(self) -> list[tuple[int, int]]:
        return [(found.st_size, found.st_mtime_ns) for found in map(Path.stat, self._paths)]

    def _read(self) -> None:
        block = bytearray(1 << 22)
        for path in self._paths:
            digest = hashlib.sha256()
            try:
                with path.open("rb", buffering=0) as file:
                    while self.wanted and (size := file.readinto(block)):
                        digest.update(memoryview(block)[:size])
            except OSError:
                return
            self._digests.append(digest.hexdigest())

    def check(self, name: str) -> None:
        with file_errors(name):
            if self._state() != self._states:
                raise InputError(f"{name} has changed since it was opened.", "Open it again once it is complete.")

    def result(self, name: str) -> str:
        self._thread.join()
        if len(self._digests) < len(self._paths):
            raise InputError(f"{name} could not be read to its end.", "Check the file and open it again.")
        if len(self._digests) == 1:
            return self._digests[0]
        return hashlib.sha256("".join(sorted(self._digests)).encode()).hexdigest()
