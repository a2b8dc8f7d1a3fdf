"""The JSON, CSV and reports of three known audits do not change by accident.

After a change that is meant, write the digests again with: PIN=1 pytest tests/test_pinned_outputs.py
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest

from support import ROOT, command, public

PINS = Path(__file__).with_suffix(".json")
AUDITS = {"demo": "", "german-credit": "german.data", "compas": "compas_for_aequitas.csv"}
OF_THIS_RUN = (
    r"\ba[0-9a-f]{10}\b|\d{4}-\d\d-\d\dT[\d:]+Z|\d+ [A-Z][a-z]+ 20\d\d"
    r"|(?<=[ \"'>])/[^ \"<]*/(?=[^ /]+\.(csv|data))"
)


def digest(text):
    """Without the id, the date, the folder and the last digits, which differ between machines."""
    steady = re.sub(r"\d\.\d{10,}", lambda found: f"{float(found[0]):.8f}", re.sub(OF_THIS_RUN, "", text))
    return hashlib.sha256(steady.encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", AUDITS)
def test_outputs_are_as_pinned(name, tmp_path):
    data = [public(AUDITS[name]), "--spec", ROOT / "examples" / f"{name}.yaml"] if AUDITS[name] else ["--demo"]
    history = tmp_path / "history.csv"
    outputs = {
        "json": command("run", *data, "--format", "json", "--history", history).stdout,
        "csv": command("run", *data, "--format", "csv").stdout,
    }
    for report in ("audit.html", "audit.md", "ai-act.md"):
        command("report", history, "--output", tmp_path / report, "--template", Path(report).stem)
        outputs[report] = (tmp_path / report).read_text(encoding="utf-8")
    found, pinned = {kind: digest(text) for kind, text in outputs.items()}, json.loads(PINS.read_text())
    if os.environ.get("PIN"):
        PINS.write_text(json.dumps(pinned | {name: found}, indent=2) + "\n")
    assert found == pinned.get(name)
