"""Opens a page in real Chromium, through the DevTools protocol on a pair of pipes."""

import base64
import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

FLAGS = [
    "--headless",
    "--no-sandbox",  # which cannot start as root, and the pages are our own
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]


class Page:
    """`requests` has every address that it asked for, and `errors` all that it complained of."""

    def __init__(self, commands, answers):
        self.commands, self.answers, self.unread = commands, answers, b""
        self.requests, self.errors, self.events = [], [], []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Network", "Runtime", "Log"]:
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.answers.read(1 << 16)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        self.events.append(event)
        if event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        elif event in ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"):
            self.errors.append(details)
        return message

    def call(self, method, **parameters):
        message = {"id": 1, "method": method, "params": parameters, **self.session}
        self.commands.write(json.dumps(message).encode() + b"\0")
        while "id" not in (answer := self.receive()):
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def resize(self, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def load(self, path):
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """The expression's value for each element `e` that the selector finds."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map(e => {expression})")

    def screenshot(self, path):
        picture = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(picture["data"]))


@contextlib.contextmanager
def open_page(path, width=1280):
    (their_input, commands), (answers, their_output) = os.pipe(), os.pipe()
    # Chromium takes the pipes as descriptors 3 and 4.
    launch = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        subprocess.Popen(
            [*launch, *FLAGS, f"--user-data-dir={profile}"], stdin=their_input, stdout=their_output
        ),
        open(answers, "rb", buffering=0) as reader,
        open(commands, "wb", buffering=0) as writer,  # Closing it ends Chromium.
    ):
        os.close(their_input)
        os.close(their_output)
        page = Page(writer, reader)
        page.resize(width)
        page.load(path)
        yield page
