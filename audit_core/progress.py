"""How long work tells its caller where it is, and learns that it should stop."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Takes the step in words and its finished share, if known. Raises `Cancelled` to stop the work."""


def quiet(step: str, done: float | None) -> None:
    """Progress that nobody watches."""
