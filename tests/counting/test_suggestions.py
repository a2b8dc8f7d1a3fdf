"""Which columns are offered as protected."""

import pytest

from audit_core.counting.names import ground_of
from audit_core.counting.profile import ColumnProfile
from audit_core.counting.suggestions import protected_columns


@pytest.mark.parametrize(
    ("name", "ground"),
    [
        ("SEX", "sex"),
        ("applicantGender", "sex"),
        ("age_cat", "age"),
        ("Nationalité", "nationality"),
        ("Ethnicity (self-reported)", "ethnic origin"),
        ("mortgage", None),
        ("wage", None),
        ("Essex", None),
        ("trace_id", None),
    ],
)
def test_grounds_are_found_by_whole_words(name, ground):
    found = ground_of(name)
    assert (found and found.name) == ground


def test_only_one_usable_column_per_ground_is_ticked():
    def column(name, kind, distinct, *examples):
        return ColumnProfile(name, kind, distinct, 0, 1000, True, examples)

    columns = [column("age", "number", 60), column("age_band", "text", 4), column("race_notes", "text", 900)]
    found = protected_columns([*columns, column("q7", "text", 2, "Male", "Female")])
    assert {name: ground.likely for name, ground in found.items()} == {
        "age": True,
        "age_band": False,
        "race_notes": False,
        "q7": False,
    }
