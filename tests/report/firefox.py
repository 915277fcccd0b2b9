"""Firefox, through WebDriver BiDi, which it speaks itself on a local port."""

import json
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import websocket
from browser import HEIGHT, Browser

KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Escape": "\ue00c",
    "ArrowUp": "\ue013",
    "ArrowDown": "\ue015",
}
PREFERENCES = {"network.dns.disabled": True, "ui.useOverlayScrollbars": 1}
FLAGS = ["--headless", "--no-remote", "--remote-debugging-port=0", "--remote-allow-system-access"]


class Firefox(Browser):
    def __init__(self, profile):
        super().__init__()
        Path(profile).mkdir()
        Path(profile, "user.js").write_text(
            "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in PREFERENCES.items())
        )
        self.process = subprocess.Popen(
            [shutil.which("firefox-esr") or "firefox", *FLAGS, "--profile", profile],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"HOME": str(profile)},
            text=True,
        )
        for line in self.process.stdout:
            if address := re.search(r"ws://\S+", line):
                break
        else:
            raise RuntimeError("Firefox has ended")
        threading.Thread(target=self.process.stdout.read, daemon=True).start()
        self.socket = websocket.create_connection(
            f"{address[0]}/session", timeout=120, suppress_origin=True, http_no_proxy=["*"]
        )
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        windows = self.send("browsingContext.getTree", **{"moz:scope": "chrome"})
        self.window = windows["contexts"][0]["context"]
        events = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]
        self.send("session.subscribe", events=events, contexts=[self.tab])

    def write(self, text):
        self.socket.send(text)

    def read(self):
        return self.socket.recv()

    def close(self):
        self.send("browser.close")
        self.socket.shutdown()
        self.process.wait()
        self.process.stdout.close()

    def set_screen(self, width, scheme):
        size = {"width": width, "height": HEIGHT}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)
        # BiDi has no command for the scheme, so this changes the browser's own setting.
        setting = f"'layout.css.prefers-color-scheme.content-override', {int(scheme == 'light')}"
        self.run(f"Services.prefs.setIntPref({setting})", self.window)
        is_set = f"matchMedia('(prefers-color-scheme: {scheme})').matches && innerWidth == {width}"
        self.run(
            f"new Promise(function wait(done) {{ {is_set} ? done() : setTimeout(wait, 9, done) }})"
        )

    def load(self, address):
        if address is None:
            self.send("browsingContext.reload", context=self.tab, wait="complete")
        else:
            self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def run(self, script, context=None):
        reply = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({script}) ?? null))()",
            target={"context": context or self.tab},
            awaitPromise=True,
        )
        if reply["type"] == "exception":
            raise RuntimeError(reply["exceptionDetails"]["text"])
        return json.loads(reply["result"]["value"])

    def act(self, **source):
        self.send("input.performActions", context=self.tab, actions=[source])

    def press(self, *keys):
        actions = [
            {"type": move, "value": KEYS.get(key, key)}
            for key in keys
            for move in ("keyDown", "keyUp")
        ]
        self.act(type="key", id="keyboard", actions=actions)

    def type(self, text):
        self.press(*text)

    def touch(self, x, y):
        actions = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.act(type="pointer", id="finger", parameters={"pointerType": "touch"}, actions=actions)

    def faults(self):
        return self.seen("log.entryAdded") + self.seen("browsingContext.userPromptOpened")

    def requests(self):
        sent = self.seen("network.beforeRequestSent")
        addresses = [one["request"]["url"] for one in sent if one["navigation"] is None]
        return [one for one in addresses if not one.startswith("data:")]  # its own fonts
