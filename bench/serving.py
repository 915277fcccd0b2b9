#!/usr/bin/env python3
"""Measures a live engine on a generated shop, and how its costs grow with the data.

At scale 1 the shop has 2M events, 100,000 users and 20,000 items. A session starts at an item drawn
by Zipf's law, and each next view is near the one before or, one time in five, drawn anew.

    bench/serving.py --build build [--scale N] [JOB...]
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import duckdb
import numpy as np
from implicit.nearest_neighbours import CosineRecommender
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

SESSION_LENGTH = 5
SESSIONS_PER_USER = 4
COUNTING_MODELS = ("pino", "markov", "rules")
MODELS = (*COUNTING_MODELS, "auto")
Numbers: TypeAlias = NDArray[np.int64]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def generate(users: int, items: int, seed: int = 1) -> dict[str, Numbers]:
    """Another seed gives other users of the same shop."""
    random = np.random.default_rng(seed)
    sessions = users * SESSIONS_PER_USER
    shelf = np.random.default_rng(0).permutation(items)
    popular = shelf[(items ** random.random((sessions, SESSION_LENGTH))).astype(np.int64) - 1]
    views = popular.copy()
    for step in range(1, SESSION_LENGTH):
        near = (views[:, step - 1] + random.geometric(0.1, sessions)) % items
        views[:, step] = np.where(random.random(sessions) < 0.8, near, popular[:, step])
    starts = 1_700_000_000 + random.integers(0, 90 * 86_400, (sessions, 1))
    return {
        "user": np.repeat(np.arange(users), SESSIONS_PER_USER * SESSION_LENGTH),
        "item": views.ravel(),
        "time": (starts + 60 * np.arange(SESSION_LENGTH)).ravel(),
    }


@dataclass
class Cost:
    seconds: float
    peak_mb: float


class Shop:
    def __init__(self, build: Path, folder: Path, users: int, items: int) -> None:
        self.build, self.users, self.items = build, users, items
        self.path = folder / f"shop-{users}-{items}.db"
        self.costs = {"import": self.add(generate(users, items))}
        self.imported_mb = self.path.stat().st_size / 1e6

    def add(self, events: dict[str, Numbers]) -> Cost:
        file = self.path.with_suffix(".csv")
        with duckdb.connect() as db:
            db.register("events", events)
            rows = db.sql(
                "SELECT 'u' || events.user AS user, 'i' || item AS item, time FROM events"
            )
            rows.write_csv(str(file))
        cost = self.run("import", str(file))
        file.unlink()
        return cost

    def run(self, command: str, *arguments: str) -> Cost:
        # A child of this large process would start with its peak memory.
        timer = ["/usr/bin/time", "--format", "%e %M", str(self.build / "bin/footpath")]
        done = subprocess.run(
            [*timer, command, self.path, *arguments], check=True, capture_output=True, text=True
        )
        seconds, kilobytes = done.stderr.split()[-2:]
        return Cost(float(seconds), int(kilobytes) / 1e3)

    def fit(self, model: str) -> Cost:
        if model not in self.costs:
            self.costs[model] = self.run("train", "--model", model)
        return self.costs[model]

    def copy(self) -> Shop:
        other = object.__new__(Shop)
        other.__dict__ = self.__dict__ | {"path": self.path.with_name("copy.db")}
        shutil.copy(self.path, other.path)
        return other

    def time_calls(self, job: str, *arguments: str) -> list[float]:
        command = [self.build / "bin/bench_calls", job, self.path, *arguments]
        return [float(word) for word in subprocess.check_output(command).split()]  # type: ignore[arg-type]


def from_c(shop: Shop) -> None:
    rows = []
    for model in MODELS:
        shop.fit(model)
        first, p50, p99, rate, gain = shop.time_calls("queries", model)
        times = (f"{value:.0f} µs" for value in (p50, p99, first))
        rows.append([f"`{model}`", *times, f"{rate:,.0f}", f"{gain:.2f}×"])
    header = ("Model", "p50", "p99", "p50, user not cached", "Queries a second", "Two threads")
    print_table("A query for a known user, from C:", header, rows)


def median_microseconds(*askers: Callable[[int], object]) -> list[float]:
    """They take turns, so that all meet the same noise. The first turn only warms the caches."""
    times: list[list[float]] = [[] for _ in askers]
    for _ in range(10):
        for ask, own in zip(askers, times, strict=True):
            for user in range(2000):
                start = time.perf_counter()
                ask(user)
                own.append(time.perf_counter() - start)
    return [statistics.median(own[2000:]) * 1e6 for own in times]


def from_python(shop: Shop) -> None:
    sys.path.insert(0, str(shop.build / "python"))
    import footpath

    events = generate(shop.users, shop.items)
    views = csr_matrix((np.ones(len(events["user"])), (events["user"], events["item"])))
    peer = CosineRecommender()
    peer.fit(views, show_progress=False)
    own_rows = [views[user] for user in range(2000)]
    names = [f"u{user}" for user in range(2000)]
    rows = []
    for model in COUNTING_MODELS:
        shop.fit(model)
        with footpath.open(shop.path) as engine:
            ours, theirs = median_microseconds(
                lambda user: engine.recommend(user=names[user], model=model),  # noqa: B023
                lambda user: peer.recommend(user, own_rows[user]),
            )
        rows.append([f"`{model}`", f"{ours:.0f} µs", f"{theirs:.0f} µs, {theirs / ours:.1f}×"])
    header = ("Model", "Footpath", "Peer, handed the user's row")
    print_table("The median query from Python, beside `implicit`'s item-item model:", header, rows)


def opening(shop: Shop) -> None:
    small = Shop(shop.build, shop.path.parent, shop.users // 10, shop.items)
    rows = []
    for model in ("pino", "auto"):
        times = []
        for one in (small, shop):
            one.fit(model)
            times.append(min(one.time_calls("open", model)[0] for _ in range(7)))
        rows.append(
            [f"`{model}`", *(f"{ms:.0f} ms" for ms in times), f"{times[1] / times[0]:.2f}×"]
        )
    header = ("Model", f"{small.users:,} users", f"{shop.users:,} users", "Ratio")
    print_table("Opening a database and answering once:", header, rows)


def histories(shop: Shop) -> None:
    models = ("pino", "auto")
    for model in models:
        shop.fit(model)
    scratch = shop.copy()
    for user, length in ((-1, 100), (-2, 100_000)):
        events = generate(length // (SESSION_LENGTH * SESSIONS_PER_USER), shop.items)
        scratch.add(events | {"user": np.full(length, user)})
    rows = []
    for model in models:
        short, long = (scratch.time_calls("user", model, user) for user in ("u-1", "u-2"))
        cells = (f"{a:.0f} and {b:.0f} µs" for a, b in zip(short, long, strict=True))
        rows.append([f"`{model}`", *cells])
    header = ("Model", "Cached", "Just after an event", "Not cached")
    print_table("The median query for users with 100 and with 100,000 events:", header, rows)


def passing(shop: Shop) -> None:
    shop.fit("pino")
    count = shop.users * 10
    megabytes = shop.copy().time_calls("passing", "pino", str(count))
    header = ["Users so far", *(f"{count * fifth // 5:,}" for fifth in range(1, 6))]
    row = ["Resident memory", *(f"{mb:.0f} MB" for mb in megabytes)]
    print_table("New users who each view an item and ask:", header, [row])


def observing(shop: Shop) -> None:
    header = ("One a call", "100 a call", "Strict", "Strict, 8 threads")
    rates = [f"{rate:,.0f}" for rate in shop.copy().time_calls("observe")]
    print_table("Events observed a second:", header, [rates])


def growth(shop: Shop) -> None:
    large = Shop(shop.build, shop.path.parent, shop.users * 10, shop.items * 10)
    rows = []
    for job in ("import", *MODELS):
        a, b = shop.fit(job), large.fit(job)
        name = job if job == "import" else f"fit `{job}`"
        rows.append([name, *(f"{c.seconds:.1f} s, {c.peak_mb:,.0f} MB" for c in (a, b))])
    for model in MODELS:
        medians = (one.time_calls("queries", model)[1] for one in (shop, large))
        rows.append([f"query `{model}`, p50", *(f"{value:.0f} µs" for value in medians)])
    rows.append(["file after import", *(f"{one.imported_mb:,.0f} MB" for one in (shop, large))])
    files = (one.path.parent.glob(f"{one.path.name}*") for one in (shop, large))
    sizes = (sum(path.stat().st_size for path in paths) / 1e6 for paths in files)
    rows.append(["file and caches with these models", *(f"{size:,.0f} MB" for size in sizes)])
    per_user = SESSION_LENGTH * SESSIONS_PER_USER
    header = ["Job", *(f"{one.users * per_user:,} events" for one in (shop, large))]
    print_table("Time and peak memory, with ten times the events, users and items:", header, rows)


JOBS = {
    job.__name__: job
    for job in (from_c, from_python, opening, histories, passing, observing, growth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        users, items = int(100_000 * options.scale), int(20_000 * options.scale)
        shop = Shop(options.build.resolve(), Path(folder), users, items)
        for job in options.jobs or JOBS:
            JOBS[job](shop)


if __name__ == "__main__":
    main()
