"""Runs a command in a fork of a process that has already imported the product, which is most of a short run.

Each command still has a process, streams and an exit status of its own. This file is also the server's script.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from importlib import import_module
from pathlib import Path

PATIENCE = 300
STREAMS = {1: "stdout", 2: "stderr"}
ON_DEMAND = ("audit_core.readers.engines", "audit_core.sources", "audit_core.study")
"""These bring large libraries that few commands need."""


@cache
def _server():
    pipe = subprocess.PIPE
    server = subprocess.Popen([sys.executable, "-P", __file__], stdin=pipe, stdout=pipe, encoding="utf-8")
    atexit.register(server.communicate)
    return server


def forked(words, cwd=None):
    """As `subprocess.run` would run audit-tui, with its output captured."""
    with tempfile.TemporaryDirectory() as folder:
        request = {"words": words, "cwd": str(Path(cwd or ".").resolve()), "env": dict(os.environ), "folder": folder}
        print(json.dumps(request), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        output = (Path(folder, name).read_text(encoding="utf-8") for name in STREAMS.values())
        return subprocess.CompletedProcess(words, status, *output)


def _import_all(package):
    for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        if module.name not in ON_DEMAND:
            (_import_all if module.ispkg else import_module)(module.name)


def _run(words, cwd, env, folder):
    from audit_tui.cli import main

    signal.alarm(PATIENCE)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, name in STREAMS.items():
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir, sys.argv[1:] = None, words
    try:
        main()
    except SystemExit as leaving:
        # Taking down the libraries' modules one by one would take longer than the command.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(leaving.code or 0)


def _serve():
    gc.disable()
    for package in ("audit_core", "audit_tui.cli", "audit_tui.render"):
        _import_all(package)
    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(**json.loads(line))
            return
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
