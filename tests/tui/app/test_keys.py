"""The list of keys says what is bound, no more and no less, and the guide says the same."""

import pkgutil
from importlib import import_module

import pytest
from driving import drive
from textual.binding import Binding

import audit_tui
from audit_tui.app.keys import KEYS
from support import ROOT

PLACES = {
    "Everywhere": "AuditApp MainScreen Menu ChoiceMenu CursorList ViewList Field SteeringField Dialog ErrorDialog "
    "SaveElsewhere Palette MorePane EarlierResults AskParagraph",
    "Data": "DataPane Preview",
    "Columns": "ColumnsPane Menu",
    "A list with ticks": "ChooseMany TickList TickMenu",
    "Stages, and ordered outcomes": "TickList TickMenu OrderedList StageColumns OutcomeOrder",
    "A status column": "StatusStages",
    "Scope and withdrawals": "TickList ValueTicks RangeDialog ConditionList",
    "An attribute's groups": "GroupsDialog SetGroups ValueMenu",
    "The outcome": "OutcomeDialog ScoreDialog ValueMenu",
    "Results": "Sections ResultsPane",
    "The threshold explorer": "ThresholdExplorer",
    "Matched files": "MatchedDialog",
    "Text to copy": "CopyDialog",
    "Checklists": "ChecklistsPane Questions ChooseRuling",
    "The study and news sources": "AnalysisPane StudyPane",
    "A refused case": "CaseDialog",
    "History": "HistoryPane",
}
"""The classes whose bindings apply in each place."""
SPELLINGS = {"1 to 6": "1, 2, 3, 4, 5, 6", "arrows": "up, down, left, right", "/": "slash", "?": "question_mark"}


@pytest.fixture(scope="module")
def bound():
    """The keys that each class of ours binds itself."""
    found = {}
    for module in pkgutil.walk_packages(audit_tui.__path__, "audit_tui."):
        if not module.name.endswith("__main__"):
            for kind in vars(import_module(module.name)).values():
                if isinstance(kind, type) and kind.__module__ == module.name and "BINDINGS" in vars(kind):
                    assert kind.__name__ not in found
                    found[kind.__name__] = {binding.key for binding in Binding.make_bindings(kind.BINDINGS)}
    return found


def documented(place):
    return {key for keys in KEYS[place] for key in SPELLINGS.get(keys, keys).split(", ")}


def test_every_class_with_bindings_has_a_place(bound):
    assert list(PLACES) == list(KEYS)
    assert set(bound) == set(" ".join(PLACES.values()).split())


@pytest.mark.parametrize("place", KEYS)
def test_documented_keys_are_bound_and_bound_keys_are_documented(place, bound):
    keys = set().union(*(bound[name] for name in PLACES[place].split()))
    assert documented(place) - keys == set(), "documented, but not bound here"
    assert keys - documented(place) - documented("Everywhere") == set(), "bound here, but not documented"


def test_the_table_in_the_manual_is_the_list_of_keys():
    table = (ROOT / "docs" / "reference" / "app.md").read_text(encoding="utf-8").partition("## Keys")[2]
    assert [line for line in table.splitlines() if line.startswith("| ")] == [
        "| Where | Key | What it does |",
        *(
            f"| {'' if number else place} | `{key}` | {meaning} |"
            for place, keys in KEYS.items()
            for number, (key, meaning) in enumerate(keys.items())
        ),
    ]


def test_f1_shows_every_key_on_one_line_of_80_columns(history):
    async def scenario(user):
        await user.press("f1")
        return user.sees()

    lines = drive(scenario, history, size=(80, 2 * sum(map(len, KEYS.values())))).splitlines()
    for key, meaning in (row for keys in KEYS.values() for row in keys.items()):
        assert any(f"  {key} " in line and meaning in line for line in lines), key
