"""Small made-up sites, each a database that the command works on."""

import json
import os
import subprocess
import time
from pathlib import Path

START = 1_700_006_400  # 15 Nov 2023, 00:00 UTC

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!--<script>"
HOSTILE = {  # titles by id
    f"/{MARKUP}": "",
    "javascript:document.title='ran'": "",
    "/titled": f"{MARKUP}{{{{script}}}}&amp;",
    '/" onfocus="document.title=\'ran\'" autofocus="': "=1+1",
    "//other.invalid/page": "@SUM(A1)",
    "/\\other.invalid/page": "\x1b[31mred\x1b]0;title\x07\x9b\u202eexe.txt",
}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class Site:
    def __init__(self, folder, name):
        self.folder = Path(folder, name)
        self.folder.mkdir()
        self.database = self.folder / "site.db"
        self.users = 0

    def run(self, command, *arguments, check=True, stdin=""):
        line = [os.environ["FOOTPATH"], command, self.database, *arguments]
        done = subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8", check=False)
        if check and done.returncode != 0:
            raise AssertionError(done.stderr)
        return done

    def add(self, rows, *flags):
        file = self.folder / "rows.jsonl"
        file.write_text(json_lines(rows))
        self.run("import", *flags, file)

    def visit(self, paths):
        """Each path is a new user's, and begins an hour after the one before."""
        rows = []
        for path in paths:
            user, start = f"reader-{self.users}", START + 3600 * self.users
            rows += [
                {"user": user, "item": item, "time": start + 20 * at}
                for at, item in enumerate(path)
            ]
            self.users += 1
        self.add(rows)

    def log(self, visits, status=200):
        """Each is (address, seconds after START, path)."""
        lines = []
        for address, start, path in visits:
            for at, page in enumerate(path):
                stamp = time.strftime("%d/%b/%Y:%H:%M:%S", time.gmtime(START + start + 20 * at))
                lines.append(f'{address} - - [{stamp} +0000] "GET {page} HTTP/1.1" {status} 1\n')
        self.run("import", "-", stdin="".join(lines))

    def batch(self, command, rows):
        done = self.run(command, "--batch", "--json", stdin=json_lines(rows))
        return [json.loads(line) for line in done.stdout.splitlines()]

    def train(self, *runs):
        for model, *settings in map(str.split, runs):
            self.run("train", "--model", model, *(f"--set={setting}" for setting in settings))

    def report(self, *flags, name="report.html"):
        page = self.folder / name
        self.summary = json.loads(self.run("report", "-o", page, "--json", *flags).stdout)
        return page

    def json(self, command, *arguments):
        return json.loads(self.run(command, *arguments, "--json").stdout)


def library(folder):
    """120 visits, to three shelves of three books: in English, Persian and Chinese."""
    shelves = {
        "garden": ["Growing roses in clay soil", "Pruning roses", "Compost for clay soil"],
        "کتاب": ["تاریخ ایران باستان", "کتاب‌های تاریخ ایران", "شعر فارسی باستان"],
        "新闻": ["北京 经济 新闻", "上海 经济 发展", "北京 城市 发展"],
    }
    site = Site(folder, "library")
    books = [
        {"item": f"/{shelf}/{number}", "title": title}
        for shelf, titles in shelves.items()
        for number, title in enumerate(titles)
    ]
    site.add(books, "--items")
    turns = ["garden", "کتاب", "garden", "新闻", "garden", "کتاب"] * 20
    site.visit(["/", *(f"/{shelf}/{number}" for number in range(3)), "/bye"] for shelf in turns)
    site.train("pagegather threshold=0.9", "kmeans clusters=3", "interest", "markov", "auto")
    return site


def hostile(folder):
    """Every id, title, term, name and file here would do harm if it were not kept as text."""
    site = Site(folder, "hostile")
    site.add(
        [{"item": item, "title": title} for item, title in HOSTILE.items() if title], "--items"
    )
    ids = list(HOSTILE)
    site.visit(ids[turn % 6 :] + ids[: turn % 6] for turn in range(36))
    site.add(
        [{"user": MARKUP, "item": item, "time": START + 9 * at} for at, item in enumerate(ids)]
    )
    log = site.folder / "<img src=x>.log"
    log.write_text('203.0.113.1 - - [15/Nov/2023:01:00:00 +0000] "GET /titled HTTP/1.1" 200 1\n?\n')
    site.run("import", log)
    classes = json.dumps({MARKUP: ["img", "src", "script", "red"]})
    site.run("train", "--model", "interest", f"--set=classes={classes}")
    site.train("pagegather", "kmeans clusters=2")
    site.run("train", "--model", "markov", "--as", "<img src=x>")
    arms = ["--arm", f"{MARKUP.partition('=')[0]}={{}}", "--arm", "<b>={}"]
    site.run("experiment", MARKUP, "--placement", MARKUP, *arms)
    site.run("recommend", "--user", "reader-1", "--placement", MARKUP)
    return site
