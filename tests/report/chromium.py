"""Chromium, through its DevTools pipe, which needs no driver and opens no port."""

import base64
import os
import subprocess
from pathlib import Path

from browser import HEIGHT, Browser

KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
if os.geteuid() == 0:
    FLAGS.append("--no-sandbox")  # Chromium's sandbox does not start as root


class Chromium(Browser):
    def __init__(self, profile):
        super().__init__()
        # Chromium reads commands on descriptor 3 and answers on 4.
        start = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", start, "sh", *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread = b""
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.send("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def write(self, text):
        self.process.stdin.write(text.encode() + b"\0")
        self.process.stdin.flush()

    def read(self):
        if dialogs := self.seen("Page.javascriptDialogOpening"):
            raise AssertionError(f"the page opened a dialog: {dialogs}")
        while b"\0" not in self.unread:
            block = os.read(self.process.stdout.fileno(), 1 << 20)
            if not block:
                raise RuntimeError("Chromium has ended")
            self.unread += block
        text, self.unread = self.unread.split(b"\0", 1)
        return text

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate()

    def set_screen(self, width, scheme):
        size = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send("Emulation.setEmulatedMedia", features=features)

    def load(self, address):
        loads = len(self.seen("Page.loadEventFired"))
        if address is None:
            self.send("Page.reload")
        else:
            self.send("Page.navigate", url=address)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.receive()

    def run(self, script):
        reply = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def press(self, *keys):
        for key in keys:
            fields = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            self.send(
                "Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **fields
            )
            self.send("Input.dispatchKeyEvent", type="keyUp", **fields)

    def type(self, text):
        self.send("Input.insertText", text=text)

    def touch(self, x, y):
        self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def faults(self):
        return self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded")

    def requests(self):
        sent = self.seen("Network.requestWillBeSent")
        return [one["request"]["url"] for one in sent if one["requestId"] != one["loaderId"]]

    def screenshot(self, path, top=0, height=None):
        width, bottom = self.run("[innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": top, "width": width, "height": height or bottom - top, "scale": 1}
        picture = self.send("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(picture["data"]))
