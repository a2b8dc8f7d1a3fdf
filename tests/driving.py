"""Drives the app as a user would: by its keys, and by what is on the screen."""

import asyncio
from contextlib import ExitStack

from audit_core.settings import Settings
from audit_tui.app.application import AuditApp
from audit_tui.session import Session
from audit_tui.textual_internals import XTermParser, has_pending_work, painting_on_request, screen_strips


class User:
    def __init__(self, pilot, every_frame=True):
        self.pilot, self.app, self.every_frame = pilot, pilot.app, every_frame
        self.keystrokes = 0

    async def settle(self):
        """Wait until no job or message is left, and the screen has caught up."""
        async with asyncio.timeout(240):
            quiet = 0
            while quiet < 2 and self.app.is_running and self.app.return_code is None:
                if self._busy():
                    await asyncio.sleep(0.002)
                    continue
                await self.pilot.pause(0)
                quiet = 0 if self._busy() or has_pending_work(self.app) else quiet + 1
        if quiet and not self.every_frame:
            # Every screen that a user could read is painted, whether or not the test reads it.
            screen_strips(self.app, settled=True)

    def _busy(self):
        searching = any(worker.node is not self.app and not worker.is_finished for worker in self.app.workers)
        return self.app.jobs.active or searching or not self.app.typeahead.idle

    async def press(self, *keys, wait=True):
        for key in keys:
            self.keystrokes += 1
            # Pilot.press waits for the processor to go idle, which is slow and a matter of luck.
            self.app.simulate_key(key)
            await (self.settle() if wait else asyncio.sleep(0.05))

    async def type(self, text):
        """All at once, as in one packet. A carriage return is Enter."""
        for key in XTermParser().feed(text):
            self.keystrokes += 1
            self.app.post_message(key)
        await self.settle()

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.sees().split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.settle()

    def sees(self):
        """The screen as text."""
        return "\n".join(strip.text.rstrip() for strip in screen_strips(self.app))

    def reads(self):
        """The screen's words, whatever lines and boxes they are wrapped in."""
        return " ".join(self.sees().replace("│", " ").split())


def drive(scenario, history, settings=None, resume=False, demo="", ascii=False, size=(80, 24), every_frame=False):
    """Run `async def scenario(user)` in a fresh app, and return what it returns."""

    async def main():
        with ExitStack() as scratch:
            if not every_frame:
                scratch.enter_context(painting_on_request())
            app = AuditApp(Session((settings or Settings()).anchored(), history, scratch, demo), resume, ascii)
            try:
                async with app.run_test(size=size) as pilot:
                    user = User(pilot, every_frame)
                    await user.settle()
                    return await scenario(user)
            finally:
                app.clear_up()

    return asyncio.run(main())
