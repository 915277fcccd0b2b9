#!/usr/bin/env python3
"""Scores models on validation tasks, which are cut from training rows alone.

Defaults are chosen on these tasks. Where a data set has a customary test split, that split is
removed first and never read, so the figures reported on it stay honest.

    FOOTPATH_DATA=... bench/validation.py --build build [TASK...] [--run "MODEL KEY=VALUE..."]...
"""

from __future__ import annotations

import argparse
import csv
import gzip
import json
import lzma
import math
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

Event = dict[str, str]
Visit = list[Event]


@dataclass
class Question:
    query: dict[str, Any]
    wanted: list[str]


@dataclass
class Split:
    events: list[Event]
    questions: list[Question]
    catalogue: list[dict[str, str]] = field(default_factory=list)


def data_file(name: str) -> Path:
    return Path(os.environ["FOOTPATH_DATA"], name)


def table(name: str) -> list[Event]:
    csv.field_size_limit(sys.maxsize)
    with gzip.open(data_file(name), "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def runs_by(column: str, events: Iterable[Event]) -> list[Visit]:
    runs: dict[str, Visit] = {}
    for event in events:
        runs.setdefault(event[column], []).append(event)
    return list(runs.values())


def joined(visits: Iterable[Visit]) -> list[Event]:
    return [event for visit in visits for event in visit]


def path_of(visit: Visit) -> list[str]:
    return [event["item"] for event in visit]


def numbered_lines(name: str, count: int) -> list[Visit]:
    """The first sessions of a file that has one on each line, as numbers."""
    with gzip.open(data_file(name), "rt") as file:
        paths = [line.split() for line in file if line[:1].isdigit()][:count]
    return [[{"session": str(n), "item": item} for item in path] for n, path in enumerate(paths)]


def split_at_pauses(events: list[Event]) -> list[Visit]:
    """Each user's events, without reloads, cut at pauses of over half an hour. Oldest first."""
    visits: list[Visit] = []
    for history in runs_by("user", events):
        for before, event in zip([None, *history], history, strict=False):
            if before is None or int(event["time"]) - int(before["time"]) > 1800:
                visits.append([])
            elif before["item"] == event["item"]:
                continue
            visits[-1].append({**event, "session": str(len(visits))})
    return sorted(visits, key=lambda visit: int(visit[0]["time"]))


def nasa_views() -> list[Event]:
    assets = (".gif", ".jpg", ".jpeg", ".png", ".xbm", ".bmp", ".mpg", ".mpeg", ".wav", ".au")
    events = []
    log = data_file("nasa-http/access_log_Jul95_first200k.gz")
    with gzip.open(log, "rt", encoding="latin-1") as file:
        for words in map(str.split, file):
            if len(words) < 9 or words[5] != '"GET' or words[-2] not in ("200", "304"):
                continue
            url = words[6].rstrip('"')
            if not url.partition("?")[0].lower().endswith(assets):
                when = datetime.strptime(words[3] + words[4], "[%d/%b/%Y:%H:%M:%S%z]")
                time, size = str(int(when.timestamp())), words[-1].strip("-")
                events.append({"user": words[0], "item": url, "time": time, "bytes": size})
    return events


def nasa_visits() -> list[Visit]:
    """The first three quarters of the visits: the last fifth is the customary test split."""
    visits = split_at_pauses(nasa_views())
    return visits[: len(visits) * 3 // 4]


def next_view(visits: list[Visit], share: float) -> Split:
    """The latest visits are asked about view by view, and a view may repeat an earlier one."""
    cut = round(len(visits) * (1 - share))
    questions = [
        Question({"session": path[:at], "seen": "keep"}, [path[at]])
        for path in map(path_of, visits[cut:])
        for at in range(1, min(len(path), 50))
    ]
    return Split(joined(visits[:cut]), questions)


def rest_of_visit(visits: list[Visit]) -> Split:
    """Visits of four or more different pages; the second half is wanted, given the first."""
    distinct = [[run[0] for run in runs_by("item", visit)] for visit in visits]
    long = [visit for visit in distinct if len(visit) >= 4]
    cut = len(long) * 3 // 4
    questions = [
        Question({"session": path[: len(path) // 2], "k": 5}, path[len(path) // 2 :])
        for path in map(path_of, long[cut:])
    ]
    return Split(joined(long[:cut]), questions)


def users_next(histories: list[Visit]) -> Split:
    """Each user's last new item is wanted."""
    distinct = [[run[0] for run in runs_by("item", history)] for history in histories]
    long = [history for history in distinct if len(history) >= 3]
    questions = [Question({"user": run[-1]["user"]}, [run[-1]["item"]]) for run in long]
    return Split(joined(history[:-1] for history in long), questions)


def returning_users(visits: list[Visit]) -> Split:
    """What each known user reads first after a cut-off in time."""
    cut = len(visits) * 9 // 10
    known = {visit[0]["user"] for visit in visits[:cut]}
    firsts = [run for run in runs_by("user", joined(visits[cut:])) if run[0]["user"] in known]
    questions = [
        Question({"user": run[0]["user"], "seen": "keep"}, sorted(set(path_of(run[:3]))))
        for run in firsts
    ]
    return Split(joined(visits[:cut]), questions)


def unread_papers() -> Split:
    """Papers that no one has saved yet, by their text. Every fifth is the customary test split."""
    papers = [paper for paper in table("citeulike-a/items.csv.gz") if int(paper["item"]) % 5 != 0]
    for paper in papers:
        paper["category"] = "new" if int(paper["item"]) % 5 == 1 else "old"
    saves = table("citeulike-a/events.csv.gz")
    old = [save for save in saves if int(save["item"]) % 5 > 1]
    new = [save for save in saves if int(save["item"]) % 5 == 1]
    questions = [
        Question({"user": run[0]["user"], "categories": ["new"]}, path_of(run))
        for run in runs_by("user", new)
    ]
    return Split(old, questions, papers)


def unread_stories(name: str, start: float, end: float) -> Split:
    """Stories first read between two shares of the events, by their headlines.

    The last quarter of the events is the customary test split.
    """
    stories = {story["item"]: story for story in table(f"{name}/items.csv.gz")}
    reads = [read for read in table(f"{name}/events.csv.gz") if read["item"] in stories]
    times = [*(int(read["time"]) for read in reads), math.inf]
    cut, stop = (times[int(len(reads) * share)] for share in (start, end))
    before = [read for read in reads if int(read["time"]) < cut]
    old, readers = set(path_of(before)), {read["user"] for read in before}
    after = [read for read in reads if int(read["time"]) < stop and read["item"] not in old]
    questions = [
        Question({"user": run[0]["user"], "categories": ["new"]}, sorted(set(path_of(run))))
        for run in runs_by("user", after)
        if run[0]["user"] in readers
    ]
    kinds = dict.fromkeys(path_of(before), "old") | dict.fromkeys(path_of(after), "new")
    catalogue = [{**stories[item], "category": kind} for item, kind in kinds.items()]
    return Split(before, questions, catalogue)


def shop_visits(share: float) -> Split:
    visits = runs_by("session", table("diginetica/train.csv.gz"))
    return next_view(visits[: round(len(visits) * share)], 0.06)


def beauty() -> Split:
    histories = runs_by("user", table("amazon-beauty/events.csv.gz"))
    return users_next([history[:-1] for history in histories])


def long_histories() -> Split:
    """Few users who have each seen much: the longest visits to the World Cup's site."""
    visits = numbered_lines("fifa-1998/FIFA.dat.gz", 32_000)
    long = [visit for visit in visits if len(set(path_of(visit))) >= 60]
    return users_next([[{"user": e["session"], "item": e["item"]} for e in run] for run in long])


def retail_histories() -> Split:
    """Wholesalers who have each bought hundreds of things. The last fifth is left unread."""
    with lzma.open(data_file("online-retail/orders.csv.xz"), "rt", newline="") as file:
        lines = sorted(csv.DictReader(file), key=lambda line: line["InvoiceDate"])
    bought = [
        {"user": line["CustomerID"], "item": line["StockCode"]}
        for line in lines[: len(lines) * 4 // 5]
        if line["CustomerID"] and int(line["Quantity"]) > 0 and line["StockCode"][0].isdigit()
    ]
    return users_next([run for run in runs_by("user", bought) if len(run) >= 20])


def wikispeedia() -> Split:
    clicks = table("wikispeedia/events.csv.gz")
    games = runs_by("session", ({**c, "session": c["user"] + "@" + c["time"]} for c in clicks))
    split = next_view(games, 0.1)
    split.catalogue = table("wikispeedia/items.csv.gz")
    return split


TASKS: dict[str, Callable[[], Split]] = {
    "diginetica": lambda: shop_visits(1),
    "diginetica-early": lambda: shop_visits(0.8),
    "beauty": beauty,
    "nasa": lambda: next_view(nasa_visits(), 0.2),
    "nasa-rest": lambda: rest_of_visit(nasa_visits()),
    "nasa-small": lambda: next_view(nasa_visits()[:2500], 0.8),
    "wikispeedia": wikispeedia,
    "deskdrop-last": lambda: users_next(runs_by("user", table("deskdrop/events.csv.gz"))),
    "deskdrop-return": lambda: returning_users(split_at_pauses(table("deskdrop/events.csv.gz"))),
    "fifa": lambda: next_view(numbered_lines("fifa-1998/FIFA.dat.gz", 8000), 0.1),
    "fifa-long": long_histories,
    "retail-long": retail_histories,
    "msnbc": lambda: next_view(numbered_lines("msnbc/msnbc990928.seq.gz", 30_000), 0.1),
    "citeulike": unread_papers,
    "caixin": lambda: unread_stories("caixin-news", 0.55, 0.75),
    "caixin-early": lambda: unread_stories("caixin-news", 0.35, 0.55),
    "deskdrop-new": lambda: unread_stories("deskdrop", 0.5, 0.75),
}


def call(command: list[str | Path], lines: str = "") -> tuple[str, float]:
    """The command's output, and the processor time that it took."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout, spent() - start


def store(split: Split, footpath: Path, database: Path) -> None:
    for rows, flags in ((split.catalogue, ["--items"]), (split.events, [])):
        if rows:
            source = database.with_suffix(".csv")
            with source.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, rows[0].keys())
                writer.writeheader()
                writer.writerows(rows)
            call([footpath, "import", database, *flags, source])


def prepare(task: str, footpath: Path, folder: Path) -> tuple[Path, list[Question]]:
    """The task's database and questions, which are made once for each folder."""
    database, saved = folder / f"{task}.db", folder / f"{task}.json"
    if not saved.exists():
        split = TASKS[task]()
        store(split, footpath, database)
        saved.write_text(json.dumps([vars(question) for question in split.questions]))
    return database, [Question(**fields) for fields in json.loads(saved.read_text())]


def grades(question: Question, answer: str) -> tuple[float, float, float]:
    """Hit, reciprocal rank and NDCG."""
    offered = [hit["item"] for hit in json.loads(answer)["items"]]
    places = [place for place, item in enumerate(offered) if item in question.wanted]
    if not places:
        return 0, 0, 0
    best = range(min(len(question.wanted), question.query.get("k", 20)))
    gain, ideal = (sum(1 / math.log2(place + 2) for place in found) for found in (places, best))
    return 1, 1 / (places[0] + 1), gain / ideal


def grade_model(
    footpath: Path, database: Path, questions: list[Question], model: str
) -> tuple[list[float], float]:
    """The means of the grades, and the processor time for each question."""
    batch = "".join(json.dumps({"k": 20, **question.query}) + "\n" for question in questions)
    answers, asking = call([footpath, "recommend", database, "--model", model, "--batch"], batch)
    graded = map(grades, questions, answers.splitlines())
    means = [sum(column) / len(questions) for column in zip(*graded, strict=True)]
    return means, asking / len(questions)


def measure(footpath: Path, database: Path, questions: list[Question], run: str) -> list[str]:
    model, *settings = run.split()
    flags = [word for setting in settings for word in ("--set", setting)]
    report, fit = call([footpath, "train", database, "--json", "--model", model, *flags])
    database.with_suffix(f".{model}.report").write_text(report)
    means, asking = grade_model(footpath, database, questions, model)
    return [*(f"{mean:.4f}" for mean in means), f"{fit:.1f}", f"{asking * 1e6:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--run", action="append", help="a model and its settings (default: auto)")
    parser.add_argument("--questions", type=int, default=12_000, help="the most to ask per task")
    parser.add_argument("--keep", type=Path, help="a folder that keeps databases between runs")
    options = parser.parse_args()
    if unknown := set(options.tasks) - set(TASKS):
        parser.error(f"no such task: {', '.join(sorted(unknown))}")
    if "FOOTPATH_DATA" not in os.environ:
        parser.error("set FOOTPATH_DATA to the folder of data sets")

    footpath = options.build / "bin" / "footpath"
    print("| Task | Model | Queries | Hit | MRR | NDCG | Fit, CPU s | Query, CPU µs |")
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for task in options.tasks or TASKS:
            database, questions = prepare(task, footpath, folder)
            asked = questions[:: math.ceil(len(questions) / options.questions)]
            for run in options.run or ["auto"]:
                cells = [task, run, str(len(asked)), *measure(footpath, database, asked, run)]
                print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
