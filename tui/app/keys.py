"""Every key, as the app lists them. Tests hold the bindings and the table in docs/reference/app.md to this."""

from collections.abc import Iterator

from audit_core.views.types import Topic, View

KEYS = {
    "Everywhere": {
        "tab, shift+tab": "The next or the previous step",
        "1 to 6": "Data, Columns, Results, Checklists, More, History",
        "up, down, j, k": "Move",
        "pageup, pagedown": "Move by a page",
        "home, end": "Go to the first or the last line",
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
        "enter": "Go on to the columns",
        "r": "Set the sheet, header row, delimiter or second file",
        "o": "Open other data",
    },
    "Columns": {
        "space": "Tick or untick a protected attribute",
        "enter": "Change a setting, or see an attribute's groups",
        "w": "Give the outcome, columns and groups your own words",
        "r": "Run the audit",
        "c": "Show the command that repeats it",
    },
    "A list with ticks": {"space": "Tick or untick; enter closes the list"},
    "Stages, and ordered outcomes": {
        "space": "Tick it as the next in order, or untick it",
        "u, d": "Move it up or down in the order",
        "enter": "Confirm what is shown",
        "v": "Say which values pass a stage",
        "o": "Take the stages from one status column",
        "m": "This outcome is not known",
    },
    "A status column": {
        "left, right, h, l": "Set the last stage that this status passed",
        "m": "This status has no result yet",
        "w": "Name, add or take out stages",
        "o": "Take the stages from other columns",
    },
    "Scope and withdrawals": {
        "space": "Tick or untick a value",
        "x": "Leave the ticked values out, or keep them",
        "o": "Choose another column",
        "backspace, delete": "Remove a condition",
    },
    "An attribute's groups": {
        "b": "Cut a number into bands",
        "space, g": "Tick values or bands, and join them into a group",
        "s": "Join everyone who ticked several boxes",
        "u": "Undo a join",
        "r": "Make this group the reference",
        "w": "Give this group a name of your own",
        "m": "This value means that the group is not known",
    },
    "The outcome": {
        "f, a": "This value is favourable, or adverse, for the person",
        "m": "This value means that the outcome is not known",
        "o": "Put three or more outcomes in order",
        "w": "Give the outcome your own words",
    },
    "Results": {
        "r": "Run the audit again",
        "n": "Give a problem or a finding a note and a status",
        "a": "Write a problem's action plan",
        "f": "Choose the problems for a report's first page",
        "i": "Show or hide the intersections",
        "b": "Make this row's group the reference, and run again",
        "t": "Explore the threshold of a score",
        "m": "List matched files: refusals beside like approvals",
        "y": "Copy this tab, or save it as text",
        "c": "Show the command that repeats the audit",
    },
    "The threshold explorer": {
        "left, right, h, l": "Move the cut",
        "pageup, shift+right": "Move it up by ten cuts",
        "pagedown, shift+left": "Move it down by ten cuts",
        "enter": "Run the audit at this cut",
    },
    "Matched files": {"e": "Write the list as CSV", "n": "List more or fewer refusals"},
    "Text to copy": {"c, enter": "Send it to the clipboard", "s": "Save it to a file"},
    "Checklists": {
        "y, p, n, x": "Answer yes, partly, no or n/a, and move on",
        "enter": "Confirm a carried answer, or settle a disputed one",
        "backspace, delete": "Take your answer back",
        "m, d": "Write a note, or cite a document",
        "w": "Say who is answering",
        "b, i": "Write a blank sheet, or import a filled one",
        "u": "Go to the next unanswered or disputed question",
        "s": "Scores and the radar",
        "o": "Open your own checklist",
    },
    "The study and news sources": {"s": "Turn between settings and results", "w": "Write the study's runs as CSV"},
    "A refused case": {
        "n, p, right, left": "The next or the previous case",
        "u, a": "Vote for the most understandable, or acceptable",
    },
    "History": {
        "c": "Compare two audits",
        "p": "Pin an audit as the baseline, or take its pin off",
        "t": "Show or fold the trial runs",
        "o": "Show the audits of another file too",
    },
}


def key_views() -> Iterator[View]:
    for place, keys in KEYS.items():
        yield Topic("\n".join(f"  {key:<21}{meaning}" for key, meaning in keys.items()), heading=place)
