"""Every private name of Textual's that we use, each with its reason. Check them all when Textual's bound is raised."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from textual._context import visible_screen_stack

# The driver has its own input loop, which needs the parser that turns bytes into events.
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen
from textual.strip import Strip

from audit_core.errors import exit_status

__all__ = ["NoTracebackApp", "XTermParser", "has_pending_work", "screen_strips", "set_output"]


class NoTracebackApp(App[None]):
    def last_words(self, error: Exception) -> Any:
        """What is printed in place of the traceback."""
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print local variables, which can hold people's records, and has no public hook for this.
        self._return_code = exit_status(error)
        # `run_test` raises the error again from these two.
        self._exception = self._exception or error
        self._exception_event.set()
        self.panic(self.last_words(error))


def set_output(driver: Driver, output: object) -> None:
    """The driver's writer thread takes its file from here, and the constructor has no argument for it."""
    driver._file = output  # type: ignore[attr-defined]


def measure_with(driver: Driver, size: Callable[[], tuple[int, int]]) -> None:
    """The driver would measure standard output, which is diverted while a model works."""
    driver._get_terminal_size = size  # type: ignore[attr-defined]


def has_pending_work(app: App[Any]) -> bool:
    """For tests and benchmarks: `Pilot.pause` waits for an idle processor, which is slow and a matter of luck."""
    nodes = [app, *app.screen.walk_children(with_self=True)]
    waiting = any(node.message_queue_size or node._next_callbacks for node in nodes)
    return bool(waiting or app.screen._layout_required or app.screen._callbacks)


@contextmanager
def painting_on_request() -> Iterator[None]:
    """For tests: a key causes half a dozen frames, which a headless app would paint and throw away."""

    def forget(screen: Screen[Any]) -> None:
        screen._dirty_widgets.clear()
        screen._compositor._dirty_regions.clear()

    paint, Screen._compositor_refresh = Screen._compositor_refresh, forget  # type: ignore[method-assign,assignment]
    try:
        yield
    finally:
        Screen._compositor_refresh = paint  # type: ignore[method-assign]


def screen_strips(app: App[Any], settled: bool = False) -> list[Strip]:
    """For tests and the screenshot: Textual's public export is SVG only."""
    if not settled:
        app.screen._refresh_layout()
    visible_screen_stack.set(app._background_screens)  # As when painting, or a dialog would have nothing behind it.
    return app.screen._compositor.render_strips()
