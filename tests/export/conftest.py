import base64
import json
import os
import shutil
import subprocess
from itertools import count

import pytest


class Browser:
    """One Chromium for all tests, since it takes longer to start than to print. It is driven through two pipes."""

    def __init__(self, process):
        self._process, self._ids, self._unread = process, count(1), b""
        target = self._call("Target.createTarget", url="about:blank", width=1000, height=800, newWindow=True)
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        self._call("Page.enable", self._session)

    def _until(self, is_awaited):
        while True:
            while b"\0" not in self._unread:
                self._unread += (more := self._process.stdout.read1())
                assert more, "Chromium has ended"
            text, _, self._unread = self._unread.partition(b"\0")
            if is_awaited(message := json.loads(text)):
                return message

    def _call(self, method, session=(), **params):
        number = next(self._ids)
        self._process.stdin.write(json.dumps(dict(session, id=number, method=method, params=params)).encode() + b"\0")
        self._process.stdin.flush()
        return self._until(lambda message: message.get("id") == number)["result"]

    def _show(self, html):
        [frame] = self._call("Page.getFrameTree", self._session).values()
        self._call("Page.navigate", self._session, url="about:blank")
        self._call("Page.setDocumentContent", self._session, frameId=frame["frame"]["id"], html=html)

    def pdf(self, html):
        self._show(html)
        printed = self._call("Page.printToPDF", self._session, preferCSSPageSize=True)
        return base64.b64decode(printed["data"])

    def text(self, html):
        """What the page holds once its scripts have run."""
        self._show(html)
        return self._call("Runtime.evaluate", self._session, expression="document.body.textContent")["result"]["value"]


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("no chromium is on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync remote-debugging-pipe" + " no-sandbox" * (os.geteuid() == 0)
    words = [*(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
    # Chromium reads commands from descriptor 3 and answers on 4. It ends when they close.
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Browser(process)
