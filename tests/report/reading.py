"""What all the tests of the page share: the browser that FOOTPATH_BROWSER names, and a folder."""

import atexit
import json
import os
import re
import tempfile
import unittest

from chromium import Chromium
from firefox import Firefox

scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
atexit.register(scratch.cleanup)
folder = scratch.name
kind = {"chromium": Chromium, "firefox": Firefox}[os.environ["FOOTPATH_BROWSER"]]
browser = kind(f"{folder}/profile")
atexit.register(browser.close)


def words_in(selector):
    return [" ".join(words.split()) for words in browser.each(selector, "e.innerText")]


def numbers_in(words):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", words)]


def table_in(selector):
    return browser.each(f"{selector} tbody tr", "[...e.cells].map((cell) => cell.textContent)")


def search(words):
    """Pastes them into the search box."""
    box = "document.querySelector('input')"
    browser.run(f"({box}.focus(), {box}.select())")
    browser.run(f"document.execCommand('insertText', false, {json.dumps(words)})")
    return browser.each("#matches .name")


def chosen():
    browser.settle()
    return words_in("#recommendations .chosen")[0]


def show_all(section):
    more = f"document.querySelector('{section} .pill')"
    browser.run(f"(() => {{ while (!{more}.hidden) {more}.click() }})()")


def steps_on_map():
    """Each is (from, to, times), read from how the stops are nested."""
    name = "querySelector('.name').textContent"
    step = (
        f"[e.parentElement.parentElement.parentElement.{name}, e.{name}, e.lastChild.textContent]"
    )
    return [(a, b, *numbers_in(times)) for a, b, times in browser.each("li li > .stop", step)]


class PageTest(unittest.TestCase):
    maxDiff = None

    def tearDown(self):
        self.assertEqual(browser.faults(), [])
        self.assertEqual(browser.requests(), [], "the page asked for more than itself")

    def assert_fits(self, width):
        """Nothing reaches past the screen or its card, and no name is cut off."""
        browser.emulate(width=width)
        browser.each("details", "e.open = true")
        browser.settle()
        overflow = "e.clientWidth && e.scrollWidth - e.clientWidth"
        self.assertEqual(set(browser.each("html, .card, .stop, .name, h3", overflow)), {0})
