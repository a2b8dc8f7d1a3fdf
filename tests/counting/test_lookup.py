"""From a text to its code, in SQL."""

import duckdb
import pytest

from audit_core.counting.groups import MAX_BRANCHES, lookup


@pytest.mark.parametrize("more", [0, MAX_BRANCHES, 300])
@pytest.mark.parametrize("odd", ["O'Neil", "", "a\0b", "é)", "back\\", "1"])
def test_each_text_gets_its_own_code_however_many_there_are(more, odd):
    codes = {odd: 7, "A": 1, "a": 2, "a ": 1, "same": 999} | {f"g{n}": n for n in range(more)}
    texts = [*codes, "G1", " a", "absent", "0", "01", None]
    query = f"SELECT x, {lookup('x', codes, 999)} FROM unnest(?::VARCHAR[]) t(x)"
    assert dict(duckdb.execute(query, [texts]).fetchall()) == {text: codes.get(text, 999) for text in texts}
