#!/usr/bin/env python3
"""Replays real feeds as their sites would (ask, then observe), and measures what being live costs.

The cost is compared with release 1.0, which is built once from this repository's history.

    FOOTPATH_DATA=... bench/live.py --build build [JOB...]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from markdown_table import heading, row
from validation import Event, Split, call, joined, nasa_views, split_at_pauses, store, table

RELEASE_1_0 = "f5c862577f20f7009d60c4a62942815694ad7da1"
SEEDS = (1, 2, 3)
START = 1_700_000_000
SESSION_GAP = 1800
HALF_LIVES = (1, 6, 24, 720)  # hours


@dataclass
class Feed:
    events: list[Event]
    titles: dict[str, str]


def stories(name: str) -> Feed:
    titles = {row["item"]: " ".join(row["title"].split()) for row in table(f"{name}/items.csv.gz")}
    events = [row for row in table(f"{name}/events.csv.gz") if row["item"] in titles]
    return Feed(sorted(events, key=lambda row: int(row["time"])), titles)


def nasa() -> Feed:
    views = joined(split_at_pauses(nasa_views()))
    events = [{key: view[key] for key in ("user", "item", "time")} for view in views]
    return Feed(sorted(events, key=lambda row: int(row["time"])), {})


FEEDS: dict[str, Callable[[], Feed]] = {
    "Caixin": lambda: stories("caixin-news"),
    "Deskdrop": lambda: stories("deskdrop"),
    "NASA": nasa,
}


@dataclass
class Run:
    answers: list[list[str]]
    seconds: float
    megabytes: float


def questions(feed: Feed) -> dict[int, str]:
    """The views that are scored, by their place: those of the second half, less repeats."""
    seen: set[tuple[str, str]] = set()
    wanted = {}
    for at, event in enumerate(feed.events):
        if at >= len(feed.events) // 2 and (event["user"], event["item"]) not in seen:
            wanted[at] = event["item"]
        seen.add((event["user"], event["item"]))
    return wanted


def scores(feed: Feed, answers: list[list[str]]) -> tuple[float, float]:
    """Hit rate and MRR."""
    pairs = zip(questions(feed).values(), answers, strict=True)
    ranks = [answer.index(item) + 1 for item, answer in pairs if item in answer]
    return len(ranks) / len(answers), sum(1 / rank for rank in ranks) / len(answers)


def recent_steps(feed: Feed, trending: list[list[str]], hours: int) -> list[list[str]]:
    """The simple rule: what has lately followed the session's last item, then what is trending."""
    fillers = dict(zip(questions(feed), trending, strict=True))
    # Each count is the logarithm of a sum that grows with time, so that none has to be faded.
    steps: dict[str, dict[str, float]] = defaultdict(dict)
    seen: dict[str, set[str]] = defaultdict(set)
    latest: dict[str, tuple[str, int]] = {}
    answers = []
    for at, event in enumerate(feed.events):
        user, item, time = event["user"], event["item"], int(event["time"])
        last, then = latest.get(user, ("", 0))
        followers = steps[last] if time - then <= SESSION_GAP else {}
        if at in fillers:
            unseen = sorted(followers.keys() - seen[user], key=lambda one: (-followers[one], one))
            answers.append(list(dict.fromkeys(unseen[:10] + fillers[at]))[:10])
        followers[item] = np.logaddexp2(followers.get(item, -np.inf), time / (3600 * hours))
        seen[user].add(item)
        latest[user] = item, time
    return answers


def view_step(event: Event) -> str:
    return f"view\t{event['user']}\t{event['item']}\t{int(event['time']) * 1000}"


@dataclass
class Bench:
    build: Path
    folder: Path

    def new_database(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder), "site.db")

    def drive(
        self, database: Path, steps: Iterable[str], model: str = "auto", library: Path | None = None
    ) -> Run:
        *answers, costs = subprocess.check_output(
            [self.build / "bin/bench_feed", database, model],
            input="".join(f"{step}\n" for step in steps),
            env=os.environ | {"LD_LIBRARY_PATH": str((library or self.build) / "lib")},
            encoding="utf-8",
        ).splitlines()
        seconds, kibibytes = map(float, costs.split())
        lists = [[hit["item"] for hit in json.loads(answer)["items"]] for answer in answers]
        return Run(lists, seconds, kibibytes / 1024)

    def replay(self, feed: Feed, model: str, seed: int | None, library: Path | None = None) -> Run:
        """No seed means no training."""
        database, half = self.new_database(), len(feed.events) // 2
        undeclared = dict(feed.titles)
        if seed is not None:
            footpath = (library or self.build) / "bin/footpath"
            known = sorted({event["item"] for event in feed.events[:half]} & undeclared.keys())
            items = [{"item": item, "title": undeclared.pop(item)} for item in known]
            store(Split(feed.events[:half], [], items), footpath, database)
            call([footpath, "train", database, "--set", f"seed={seed}", "--json"])
        steps, asked = [], questions(feed)
        for at, event in enumerate(feed.events):
            item = event["item"]
            if at in asked:
                steps.append(f"ask\t{event['user']}")
            if at >= half or seed is None:
                steps.append(view_step(event))
                if item in undeclared:
                    steps.append(f"item\t{item}\t{undeclared.pop(item)}")
        return self.drive(database, steps, model, library)

    def release(self) -> Path:
        source = self.build / "release-1.0"
        if not (source / "build/bin/footpath").exists():
            source.mkdir(exist_ok=True)
            archive = ["git", "-C", str(Path(__file__).parent.parent), "archive", RELEASE_1_0]
            subprocess.run(
                ["tar", "-xC", source], input=subprocess.check_output(archive), check=True
            )
            subprocess.run([source / "dev", "build"], check=True)
        return source / "build"

    def made_up(self, events: int, items: int) -> Path:
        """A database with a year of events, most of which are of the latest items."""
        draw = random.Random(1)

        def lines() -> Iterator[str]:
            yield "user,item,time\n"
            for at in range(events):
                newest = (at + 1) * items // events
                item = newest if at % 3 == 0 else max(newest - int(draw.paretovariate(0.7)), 0)
                user = at // 40 + draw.randrange(50)
                yield f"u{user},i{item},{START + at * 365 * 86_400 // events}\n"

        database = self.new_database()
        with database.with_suffix(".csv").open("w") as file:
            file.writelines(lines())
        call(
            [
                self.build / "bin/footpath",
                "import",
                database,
                database.with_suffix(".csv"),
                "--json",
            ]
        )
        return database


def feeds(bench: Bench) -> None:
    heading(
        "Feed",
        "`auto`, trained once",
        "`auto`, never trained",
        "Recent steps",
        "`trending`",
        "1.0's `auto`, trained once",
        "Ask and observe",
        "Against 1.0",
    )
    for name, read in FEEDS.items():
        feed = read()
        released = bench.replay(feed, "auto", SEEDS[0], bench.release())
        trained = [bench.replay(feed, "auto", seed) for seed in SEEDS]
        hits, mrrs = zip(*(scores(feed, run.answers) for run in trained), strict=True)
        trending = bench.replay(feed, "trending", None).answers
        others = [
            scores(feed, bench.replay(feed, "auto", None).answers),
            max(scores(feed, recent_steps(feed, trending, hours)) for hours in HALF_LIVES),
            scores(feed, trending),
            scores(feed, released.answers),
        ]
        seconds = statistics.mean(run.seconds for run in trained)
        spread = statistics.stdev(hits)
        row(
            name,
            f"{statistics.mean(hits):.3f} (± {spread:.3f}) / {statistics.mean(mrrs):.3f}",
            *(f"{hit:.3f} / {mrr:.3f}" for hit, mrr in others),
            f"{seconds * 2e6 / len(feed.events):.0f} µs",
            f"{seconds / released.seconds:.2f} times",
        )


def processes(bench: Bench) -> None:
    feed, count = FEEDS["Caixin"](), 8
    half = len(feed.events) // 2
    later = feed.events[half : half + 16_000]
    asks = [f"ask\t{user}" for user in sorted({event["user"] for event in later[-1000:]})]
    heading("Eight processes ask and observe at once", "Lists compared", "Lists that differ")
    for trained in (False, True):
        database = bench.new_database()
        store(Split(feed.events[:half], []), bench.build / "bin/footpath", database)
        if trained:
            call([bench.build / "bin/footpath", "train", database, "--json"])
        program = [str(bench.build / "bin/bench_feed"), str(database), "auto"]
        running = [
            subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            for _ in range(count)
        ]

        def work(process: subprocess.Popen[str], share: list[Event]) -> None:
            assert process.stdin is not None and process.stdout is not None
            for event in share:
                print(
                    view_step(event),
                    f"ask\t{event['user']}",
                    sep="\n",
                    file=process.stdin,
                    flush=True,
                )
                process.stdout.readline()

        with ThreadPoolExecutor(count) as pool:
            list(pool.map(work, running, [later[at::count] for at in range(count)]))
        asked = "\n".join(asks) + "\n"
        first, *rest = (process.communicate(asked)[0].splitlines()[:-1] for process in running)
        differing = sum(a != b for answers in rest for a, b in zip(first, answers, strict=True))
        row("Trained" if trained else "Never trained", f"{count * len(first):,}", str(differing))


def opening(bench: Bench) -> None:
    heading("A million events and no fit: open and ask", "First process", "Later ones")
    database = bench.made_up(1_000_000, 20_000)
    times = [bench.drive(database, ["ask\tu1"]).seconds for _ in range(4)]
    row(
        "20,000 items", f"{times[0] * 1000:.0f} ms", f"{statistics.median(times[1:]) * 1000:.0f} ms"
    )


def memory(bench: Bench) -> None:
    heading("A year of events", "Items", "Peak with `auto`", "Of which the tail", "Checkpoint")
    for events, items in ((300_000, 100_000), (3_000_000, 1_000_000)):
        database = bench.made_up(events, items)
        # A model that has a catalogue and no tail to speak of.
        bench.drive(database, ["ask\tu1"], "newest")
        without = bench.drive(database, ["ask\tu1"], "newest").megabytes
        draw, steps = random.Random(2), []
        for at in range(300_000):
            event = {"user": f"v{at // 10}", "item": f"i{draw.randrange(items)}"}
            steps.append(view_step(event | {"time": str(START + 365 * 86_400 + at)}))
            if at % 500 == 0:
                steps.append("ask\tu1")
        peak = bench.drive(database, steps).megabytes
        size = "SELECT length(bytes) FROM tails WHERE model = 'auto'"
        checkpoint = int(call(["sqlite3", database, size])[0]) / 2**20
        row(
            f"{events:,}",
            f"{items:,}",
            f"{peak:.0f} MB",
            f"{peak - without:.0f} MB",
            f"{checkpoint:.1f} MB",
        )


def main() -> None:
    jobs = {job.__name__: job for job in (feeds, processes, opening, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(jobs)}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.jobs or jobs:
            jobs[name](Bench(options.build.resolve(), Path(folder)))


if __name__ == "__main__":
    main()
