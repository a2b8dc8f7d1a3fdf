import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from audit_tui.garbage import collect_seldom

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["AUDIT_TUI_DEBUG"] = "1"
# Each worker has one core. A numerical library's further threads would only spin while they wait for it.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
# Without cached bytecode, every child process compiles the product anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
collect_seldom()
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a new file, and gives its path."""

    def save(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
