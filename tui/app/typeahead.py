"""Keys that arrive together, as they do over a slow link, act as if they had been typed one by one.

Textual sends a whole packet of keys to the widget that has focus, before the first of them has had its effect.
The text that follows a key which opens a dialog would be lost, or taken for commands.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input

LONGEST_WAIT = 2.0
CALM_ROUNDS = 3


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self.app = app
        self._held: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None
        self._busy = False

    @property
    def idle(self) -> bool:
        return self._held.empty() and not self._busy

    def holds(self, event: events.Event) -> bool:
        """Take a new key, to be sent to the app again when its turn comes."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded or event is self._released:
            return False
        self._held.put_nowait(event)
        return True

    async def release(self) -> None:
        after_text = False
        while True:
            event = await self._held.get()
            self._busy = True
            # Text on its way into a field changes nothing else at once, and need only get past the app.
            is_text = isinstance(self.app.focused, Input) and getattr(event, "is_printable", False)
            if after_text and not is_text:
                await _patiently(self._settle())
            self._released, after_text = event, is_text
            self.app.post_message(event)
            await _patiently(_caught_up(self.app) if is_text else self._settle())
            self._busy = False

    def _route(self) -> list[Any]:
        """The way that a key takes: from the app to the focus, and back up."""
        return [self.app, *(self.app.focused or self.app.screen).ancestors_with_self] if self.app.screen_stack else []

    async def _settle(self) -> None:
        """A key's action may post a message, whose handler may move the focus: go round until it stays put."""
        before: list[Any] = []
        calm = 0
        while calm < CALM_ROUNDS:
            route = self._route()
            calm, before = calm + 1 if route == before else 1, route
            for node in route:
                await _caught_up(node)
            # The command palette searches in a worker, and Enter must not take a result of the search before.
            while any(each.node is not self.app and not each.is_finished for each in self.app.workers):
                calm = 0
                await asyncio.sleep(0.005)


async def _patiently(waiting: Awaitable[None]) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(waiting, LONGEST_WAIT)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        # A widget that is removed meanwhile never gets to it.
        while node.is_running and not reached.done():
            await asyncio.wait([reached], timeout=0.02)
