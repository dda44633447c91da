"""Real Chromium without a window, driven through its DevTools port on loopback."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from websockets.sync.client import connect

from support.loopback import eventually

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
    "--window-size=900,700",
)


class Tab:
    def __init__(self, devtools):
        self._devtools = devtools

    def call(self, method, **parameters):
        self._devtools.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        return json.loads(self._devtools.recv(120))["result"]

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression)["result"].get("value")


@contextmanager
def chromium(profile):
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on the PATH")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [program, *_FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            file = profile / "DevToolsActivePort"
            port = eventually(lambda: file.exists() and file.read_text().split(), 120)[0]

            def pages():
                with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/json") as answer:
                    return [target for target in json.load(answer) if target["type"] == "page"]

            with connect(eventually(pages)[0]["webSocketDebuggerUrl"], proxy=None, max_size=None) as devtools:
                yield Tab(devtools)
        finally:
            browser.terminate()
