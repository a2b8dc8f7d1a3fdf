"""Menus, tabs and the palette, in an app that has no session."""

import asyncio

import pytest

from audit_tui.app.application import AuditApp
from audit_tui.textual_internals import screen_strips
from audit_tui.widgets.host import WidgetHost
from audit_tui.widgets.menu import Choice, Menu
from audit_tui.widgets.palette import Command, Palette
from audit_tui.widgets.tabs import TabBar
from support import ROOT

ODD = "[b]a[/x] \x1b[31m"


class Bench(WidgetHost):
    CSS_PATH = ROOT / "tui" / "app" / AuditApp.CSS_PATH

    def lines(self):
        return [strip.text.rstrip() for strip in screen_strips(self)]

    def styled(self, attribute):
        """The text that is drawn reversed, underlined or the like."""
        parts = (part for strip in screen_strips(self) for part in strip)
        return "".join(part.text for part in parts if getattr(part.style, attribute, False)).strip()


@pytest.fixture(autouse=True)
def no_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")


def show(kind, scenario):
    async def main():
        app = Bench(ansi_color=True)
        app.theme, app.animation_level = "ansi-dark", "none"
        async with app.run_test(size=(80, 24)) as pilot:
            await app.mount(widget := kind())
            widget.focus()
            await pilot.pause()
            await scenario(app, pilot, widget)

    asyncio.run(main())


def test_the_cursor_shows_without_colour_skips_headings_and_stops_at_the_ends():
    async def scenario(app, pilot, menu):
        menu.show([Choice(None, "Top"), Choice(1, ODD), Choice(None, "Middle"), Choice(2, "second")])
        await pilot.press("k", "pageup")
        assert app.lines()[:2] == ["  Top", "› [b]a[/x] ?[31m"]
        await pilot.press("j", "j")
        assert app.styled("reverse") == "second"

    show(Menu, scenario)


def test_a_long_menu_is_filtered_and_keeps_its_place_when_filled_again():
    async def scenario(app, pilot, menu):
        menu.show(Choice(n, f"column {n}") for n in range(5000))
        await pilot.press("slash", *"499")
        assert "/499_" in app.lines()[-1] and app.lines()[1].strip() == "column 1499"
        await pilot.press("down", "enter")
        before = app.lines()
        assert "› column 1499" in [line[:13] for line in before] and "/499" not in before[-1]
        menu.show(menu.choices)
        await pilot.pause()
        assert app.lines() == before

    show(Menu, scenario)


def test_the_current_tab_stays_in_sight_and_arrows_say_where_there_are_more():
    titles = {str(n): f"Section {n}" for n in range(11)} | {"odd": ODD}

    async def scenario(app, pilot, tabs):
        for current, title, arrows in (("0", "Section 0", "›"), ("6", "Section 6", "‹›"), ("odd", "[b]a[/x] ?", "‹")):
            tabs.show(titles, current)
            async with asyncio.timeout(30):
                while [each for each in app.lines()[0] if each in "‹›"] != list(arrows):
                    await pilot.pause(0.01)
            await pilot.pause()
            assert app.styled("underline").startswith(title)
            assert set(app.lines()[0].strip("‹ ›").split()) <= {"Section", *titles, "[b]a[/x]", "?[31m"}

    show(TabBar, scenario)


def test_the_palette_marks_its_command_without_colour_and_shows_markup_as_text():
    ran = []

    async def scenario(app, pilot, _):
        await app.push_screen(Palette([Command("First", "", pytest.fail), Command(ODD, "", lambda: ran.append(1))]))
        await app.workers.wait_for_complete()
        await pilot.press("down")
        assert app.styled("underline") == "[b]a[/x] ?[31m"
        await pilot.press("enter")
        await pilot.pause()

    show(Menu, scenario)
    assert ran == [1]
