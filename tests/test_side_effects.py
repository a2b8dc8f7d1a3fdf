"""A program that imports or calls audit_core finds its process-wide settings as it left them.

The steps run in a fresh process, with this file as its script. Other libraries are imported first, since what
they do to the process on import is their own affair.
"""

import ast
import csv
import decimal
import gc
import json
import locale
import logging
import os
import pkgutil
import random
import signal
import socket
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from threadpoolctl import threadpool_info

SWITCH = "ORT_DISABLE_TELEMETRY"


def process_settings():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    settings = {
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "environment": (dict(os.environ), Path.cwd(), tempfile.gettempdir(), locale.setlocale(locale.LC_ALL)),
        "warnings": (warnings.filters, warnings.showwarning),
        "logging": {
            each.name: (each.level, each.disabled, each.filters, each.propagate)
            for each in loggers
            if isinstance(each, logging.Logger) and (each.level or each.disabled or each.filters or not each.propagate)
        },
        "log handlers": (logging.root.handlers, logging.root.manager.disable, logging.getLoggerClass()),
        "signals": [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)],
        "interpreter": (sys.path, sys.getrecursionlimit(), sys.getswitchinterval(), sys.excepthook, gc.isenabled()),
        "sockets": socket.getdefaulttimeout(),
        "decimal": (decimal.getcontext().prec, decimal.getcontext().rounding),
        "random": (hash(random.getstate()), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        "numpy": (np.geterr(), np.get_printoptions()),
        "pandas": pandas_options(pd.options),
        "scikit-learn": sklearn.get_config(),
        "threads": sorted((pool["filepath"], pool["num_threads"]) for pool in threadpool_info()),
    }
    return {name: repr(value) for name, value in settings.items()}


def pandas_options(group):
    with warnings.catch_warnings(action="ignore"):
        found = {name: getattr(group, name) for name in dir(group)}
    return {name: pandas_options(each) if type(each) is type(group) else each for name, each in found.items()}


def import_other_libraries():
    for path in Path(find_spec("audit_core").origin).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            with suppress(ImportError):
                if isinstance(node, ast.Import):
                    import_module(node.names[0].name)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    import_module(node.module)


def audit_a_file():
    from audit_core import audit

    # Mixed line ends send every row through the csv module, and the last cell is past that module's usual limit.
    Path("notes.csv").write_bytes(b"sex,hired,note\r\n" + b"F,1,a\nM,0,b\r\n" * 20 + b"F,0," + b"x" * 200_000 + b"\n")
    assert audit("notes.csv", protected="sex", prediction="hired", favourable=1).measurements


def audit_a_model():
    from audit_core import audit

    chance = np.random.default_rng(0)
    frame = pd.DataFrame({"sex": chance.choice(["F", "M"], 200), "income": chance.normal(size=200).round(2)})
    frame["repaid"] = (frame.income + chance.normal(size=200) > 0).astype(int)
    # The network's Shapley values are sampled, for which shap uses NumPy's global generator.
    options = {"model": ["tree", "mlp"], "mitigate": "tree", "checks": ["mitigation", "explanations"]}
    assert audit(frame, protected="sex", label="repaid", favourable=1, **options).measurements


def import_an_extra():
    from audit_core.errors import import_extra

    import_extra("json", "sql")


def import_every_module():
    for module in pkgutil.walk_packages(import_module("audit_core").__path__, "audit_core."):
        try:
            import_module(module.name)
        except ModuleNotFoundError as error:
            if error.name.partition(".")[0] not in ("py4j", "pyspark", "sqlalchemy"):
                raise


STEPS = (audit_a_file, audit_a_model, import_an_extra, import_every_module)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    # With the tests' own limit of one thread, a limit that was left behind would not show.
    ours = (SWITCH, "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    folder = tmp_path_factory.mktemp("side-effects")
    return json.loads(subprocess.check_output([sys.executable, "-P", __file__], cwd=folder, env=environment))


@pytest.mark.parametrize("step", [step.__name__ for step in STEPS])
def test_no_process_wide_setting_changes(changed, step):
    assert changed[step] == []


@pytest.mark.parametrize("before", [None, "0"])
def test_telemetry_is_off_while_an_extra_is_imported(before, tmp_path, monkeypatch):
    from audit_core.errors import import_extra

    (tmp_path / f"runtime_{before}.py").write_text(f"import os\nseen = os.environ.get('{SWITCH}')\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv(SWITCH)
    if before:
        monkeypatch.setenv(SWITCH, before)
    assert import_extra(f"runtime_{before}", "onnx").seen == "1"


def test_a_reader_that_ends_first_leaves_long_cells_to_the_other():
    from audit_core.files import long_csv_cells

    before = csv.field_size_limit(100)
    try:
        with ExitStack() as first, ExitStack() as second:
            first.enter_context(long_csv_cells(200))
            second.enter_context(long_csv_cells(300))
            first.close()
            assert list(csv.reader(["x" * 300])) == [["x" * 300]]
        assert csv.field_size_limit() == 100
    finally:
        csv.field_size_limit(before)


if __name__ == "__main__":
    import_other_libraries()
    changes = {}
    for step in STEPS:
        earlier = process_settings()
        step()
        changes[step.__name__] = [name for name, value in process_settings().items() if value != earlier[name]]
    print(json.dumps(changes))
