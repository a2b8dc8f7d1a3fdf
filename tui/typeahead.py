"""Keys that arrive together, as they do over a slow link, act as if they had been typed one by one.

Textual sends a whole packet of keys to the widget that has focus, before the first of them has had its effect.
The text that follows a key which opens a dialog would be lost, or taken for commands.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

LONGEST_WAIT = 2.0


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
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
        while True:
            self._released = await self._held.get()
            self._busy = True
            self._app.post_message(self._released)
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_WAIT):
                    await self._settle()
            self._busy = False

    def _route(self) -> list[Any]:
        """The way that a key takes: from the app to the focus, and back up."""
        return (
            [self._app, *(self._app.focused or self._app.screen).ancestors_with_self] if self._app.screen_stack else []
        )

    async def _settle(self) -> None:
        before: list[Any] = []
        while (route := self._route()) != before or any(node.message_queue_size for node in route):
            for node in (before := route):
                await _caught_up(node)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        # A widget that is removed meanwhile never gets to it.
        while node.is_running and not reached.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(reached.wait(), 0.02)
