"""How often a process of ours looks for garbage."""

import atexit
import gc


def collect_seldom() -> None:
    """By default, looking among freshly imported modules, and again on the way out, is a tenth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
