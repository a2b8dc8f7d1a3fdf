"""The wheel, as a user has it: outside the checkout, with nothing but what it packs."""

import io
import os
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from support import ROOT


@pytest.mark.skipif(not os.environ.get("CI"), reason="building a wheel needs a package index; set CI=true")
def test_the_wheel_runs_the_demo_a_checklist_and_a_report(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--no-index", "--target", site, wheel], check=True)

    packed = set(zipfile.ZipFile(wheel).namelist())
    for folder, package in {"audit_core": "audit_core", "tui": "audit_tui", "checklists": "audit_checklists"}.items():
        files = (path.relative_to(source / folder) for path in (source / folder).rglob("*") if path.is_file())
        assert {f"{package}/{path}" for path in files} <= packed
    assert not any(name.startswith(("tui/", "checklists/", "tests/")) for name in packed)

    def installed(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=environment, text=True)

    assert installed("-c", "import audit_core; print(audit_core.__file__)").startswith(str(site))
    program = str(site / "bin" / "audit-tui")
    assert "FLAGGED" in installed(program, "run", "--demo", "--history", "h.csv")
    blank = installed(program, "checklist", "dataset", "--blank")
    pd.read_csv(io.StringIO(blank)).assign(answer="yes").to_csv(tmp_path / "answers.csv", index=False)
    assert "100" in installed(program, "checklist", "dataset", "--answers", "answers.csv", "--history", "h.csv")
    installed(program, "report", "h.csv", "--output", "report.html")
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
