"""What the tests do in a headless browser. chromium.py and firefox.py speak to each."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

HEIGHT = 800


class Browser(ABC):
    """Both browsers answer numbered JSON commands, and send events in between."""

    def __init__(self):
        self.sent, self.events, self.session = 0, [], {}

    @abstractmethod
    def write(self, text): ...

    @abstractmethod
    def read(self): ...

    @abstractmethod
    def close(self): ...

    @abstractmethod
    def set_screen(self, width, scheme): ...

    @abstractmethod
    def load(self, address):
        """Loads the address, or with None the same one again."""

    @abstractmethod
    def run(self, script):
        """The value of an expression, after any promise."""

    @abstractmethod
    def press(self, *keys): ...

    @abstractmethod
    def type(self, text): ...

    @abstractmethod
    def touch(self, x, y): ...

    @abstractmethod
    def faults(self):
        """Uncaught exceptions, and whatever else the page logged."""

    @abstractmethod
    def requests(self):
        """The addresses that the page asked for, other than its own."""

    def receive(self):
        message = json.loads(self.read())
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **params):
        self.sent += 1
        self.write(
            json.dumps({"id": self.sent, "method": method, "params": params, **self.session})
        )
        while (reply := self.receive()).get("id") != self.sent:
            pass
        if "error" in reply:
            raise RuntimeError(reply)
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def emulate(self, width=1280, scheme="light"):
        self.set_screen(width, scheme)
        self.settle()

    def settle(self):
        self.run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def open(self, path, fragment="", **emulation):
        self.load("about:blank")
        self.emulate(**emulation)
        self.events.clear()
        self.load(Path(path).resolve().as_uri() + fragment)
        self.settle()

    def reload(self):
        self.load(None)
        self.settle()

    def go(self, steps):
        """Back or forward, within the page."""
        self.run(f"new Promise((done) => {{ onhashchange = () => done(); history.go({steps}) }})")
        self.settle()

    def each(self, selector, expression="e.textContent"):
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})"
        )

    def tap(self, selector, number=0):
        element = f"document.querySelectorAll({json.dumps(selector)})[{number}]"
        self.run(f"{element}.scrollIntoView({{ block: 'center' }})")
        self.settle()
        box = self.run(f"{element}.getClientRects()[0].toJSON()")
        # The click comes some time after the finger has lifted.
        self.run("void (clicked = new Promise((done) => addEventListener('click', () => done())))")
        self.touch(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))
        self.run("Promise.race([clicked, new Promise((_, fail) => setTimeout(fail, 10000))])")
        self.settle()
