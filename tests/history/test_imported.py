"""The file of the AGQC web questionnaire."""

import csv

import pytest
from histories import example

from audit_core import checklists
from audit_core.errors import InputError
from audit_core.history import History


def agqc_file(path, *rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*checklists.load("agqc").categories, "Timestamp"], *rows])


def test_the_web_questionnaires_file_is_read_but_never_written(path):
    agqc_file(path, [1] + [0.25] * 14 + ["3/4/2024"], [0.5] * 15 + ["1/2/2024, 1:05:00 PM"])
    first, second = History(path).audits()
    assert (first.created, second.created) == ("2024-01-02T13:05:00Z", "2024-03-04T00:00:00Z")
    assert (second.kind, second.get("score", variant="agqc").value) == ("imported", pytest.approx(0.3))
    assert second.get("score", variant="agqc", item="Fundamental Rights").value == 1
    with pytest.raises(InputError, match="never changed"):
        History(path).save(example())
    agqc_file(path, [2] * 15 + ["3/4/2024"])
    with pytest.raises(InputError, match="line 2: '2' is not a score"):
        History(path).audits()
