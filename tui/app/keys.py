"""Every key, as the app lists them. docs/first-audit.md has the same table."""

from collections.abc import Iterator

from audit_core.views.explanation import Topic
from audit_core.views.types import View

KEYS = {
    "Everywhere": {
        "tab, shift+tab": "The next or the previous step",
        "1 to 6": "Data, Columns, Results, Checklists, More, History",
        "up, down, j, k": "Move; page up, page down, home and end work too",
        "left, right, h, l": "The next or the previous tab",
        "enter": "Open, or choose",
        "escape": "Go back; nothing is thrown away",
        "/": "Filter the list",
        "?": "Explain what is under the cursor",
        "e": "Export a report or the figures",
        "ctrl+p": "Search all commands",
        "ctrl+c": "Stop the work in progress",
        "ctrl+s": "Save to another history file",
        "ctrl+q": "Quit",
        "f1": "This list",
    },
    "Data": {
        "arrows": "Page through the rows and columns",
        "r": "Set the sheet, header row, delimiter or second file",
        "o": "Open other data",
    },
    "Columns": {
        "space": "Tick or untick a protected attribute",
        "enter": "Change a setting, or see an attribute's groups",
        "r": "Run the audit",
        "c": "Show the command that repeats it",
    },
    "An attribute's groups": {
        "b": "Cut a number into bands",
        "space, g": "Tick values, and join them into a named group",
        "u": "Undo a join",
        "r": "Make this group the reference",
    },
    "The outcome": {
        "f, a": "This value is favourable, or adverse, for the person",
        "m": "This value means that the outcome is not known",
    },
    "Results": {
        "n": "Give a finding a note and a status",
        "b": "Make this row's group the reference, and run again",
        "t": "Explore the threshold of a score",
        "y": "Copy this tab, or save it as text",
        "c": "Show the command that repeats the audit",
    },
    "Checklists": {
        "y, p, n, x": "Answer yes, partly, no or n/a, and move on",
        "enter": "Confirm an answer that was carried over",
        "backspace": "Take an answer back",
        "m": "Write a note",
        "u": "Go to the next unanswered question",
        "s": "Scores and the radar",
        "o": "Open your own checklist",
    },
}


def key_views() -> Iterator[View]:
    for place, keys in KEYS.items():
        yield Topic("\n".join([place, *(f"  {key:<19}{meaning}" for key, meaning in keys.items())]))
