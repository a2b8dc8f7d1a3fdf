"""Drives the app as a user would: by its keys, and by what is on the screen."""

import asyncio
from contextlib import ExitStack

from textual.events import Key
from textual.keys import _character_to_key

from audit_core.settings import Settings
from audit_tui.app.application import AuditApp
from audit_tui.app.session import Session


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.keystrokes = 0

    async def settle(self):
        """Wait until no job or message is left, and the screen has caught up."""
        async with asyncio.timeout(240):
            quiet = 0
            while quiet < 2 and self.app.is_running and not self.app._exit:
                if self.app.jobs or not self.app.typeahead.idle:
                    await asyncio.sleep(0.002)
                    continue
                await self.pilot.pause(0)
                nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
                waiting = any(node.message_queue_size or node._next_callbacks for node in nodes)
                quiet = (
                    0
                    if waiting or self.app.jobs or not self.app.typeahead.idle or self.app.screen._layout_required
                    else quiet + 1
                )

    async def press(self, *keys, wait=True):
        for key in keys:
            self.keystrokes += 1
            # Pilot.press waits for the processor to go idle, which is slow and a matter of luck.
            self.app.simulate_key(key)
            await (self.settle() if wait else asyncio.sleep(0.05))

    async def type(self, text):
        """All at once, as in one packet. A carriage return is Enter."""
        for character in text:
            self.keystrokes += 1
            self.app.post_message(Key("enter" if character == "\r" else _character_to_key(character), character))
        await self.settle()

    def sees(self):
        """The screen as text."""
        self.app.screen._refresh_layout()
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    def reads(self):
        """The screen's words, whatever lines and boxes they are wrapped in."""
        return " ".join(self.sees().replace("│", " ").split())


def drive(scenario, history, settings=None, resume=False, demo=False, ascii=False, size=(80, 24)):
    """Run `async def scenario(user)` in a fresh app, and return what it returns."""

    async def main():
        with ExitStack() as scratch:
            app = AuditApp(Session((settings or Settings()).anchored(), history, scratch, demo), resume, ascii)
            try:
                async with app.run_test(size=size) as pilot:
                    user = User(pilot)
                    await user.settle()
                    return await scenario(user)
            finally:
                app.clear_up()

    return asyncio.run(main())
