import pytest
from reporting import once

import audit_core


@once
def labelled(path, groups, **options):
    """An audit of counts given as {group: (selected, people)}; the label agrees with 4 decisions in 5."""
    rows = [
        f"{group},{level},{decision},{label},{people * share // 10}\n"
        for group, (selected, total) in groups.items()
        for decision, people in ((1, selected), (0, total - selected))
        for level in "xy"
        for label, share in ((decision, 4), (1 - decision, 1))
    ]
    path.write_text("g,level,p,y,n\n" + "".join(rows), encoding="utf-8")
    outcome = {} if "adverse" in options else {"favourable": "1"}
    return audit_core.audit(path, **{"protected": "g", "prediction": "p", "count": "n"} | outcome | options)


@pytest.fixture
def audit(tmp_path):
    return lambda groups, **options: labelled(tmp_path / f"{len(list(tmp_path.iterdir()))}.csv", groups, **options)
