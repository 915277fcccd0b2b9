#!/usr/bin/env python3
"""Measures the default model beside implicit's ALS, and on data of awkward shapes.

"peer" fits both on Diginetica and asks them from Python, in turns. "opening" starts the command for
one answer, with all the users and with a tenth. "shapes" fits generated events at two sizes.

    FOOTPATH_DATA=... bench/auto.py --build build [--events N] [PART...]
"""

from __future__ import annotations

import argparse
import importlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from implicit.als import AlternatingLeastSquares
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits
from validation import data_file

Numbers: TypeAlias = NDArray[np.int64]
Events = tuple[Numbers, Numbers]  # each view's session and item

QUERIES = 3000
TURN = 100  # queries in a row, so that each side has the cache to itself and both meet any noise


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the processors."""
    start, spent = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - start, time.process_time() - spent


def diginetica(part: str) -> Events:
    views = np.loadtxt(data_file(f"diginetica/{part}.csv.gz"), np.int64, delimiter=",", skiprows=1)
    return views[:, 0], views[:, 1]


def shop(count: int, items: int = 2000) -> Events:
    """Visits of five views, which start by Zipf's law and go on to nearby items."""
    random = np.random.default_rng(1)
    steps = random.integers(1, 12, (count // 5, 5))
    steps[:, 0] = items ** random.random(count // 5)
    return np.arange(steps.size) // 5, steps.cumsum(axis=1).ravel() % items


def one_visitor(count: int) -> Events:
    sessions, items = shop(count)
    return sessions * 0, items


def page_in_every_session(count: int) -> Events:
    sessions, items = shop(count)
    items[::5] = 0
    return sessions, items


SHAPES: dict[str, Callable[[int], Events]] = {
    "An ordinary shop": shop,
    "One user has every view": one_visitor,
    "A page is in every session": page_in_every_session,
    "Each URL is seen once": lambda count: (np.arange(count) // 5, np.arange(count)),
}


class Bench:
    def __init__(self, build: Path, folder: Path, events: int) -> None:
        self.build = build
        self.folder = folder
        self.events = events

    def run(self, *arguments: str | Path) -> resource.struct_rusage:
        """What one run of the command used."""
        command = [self.build / "bin" / "footpath", *arguments]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=subprocess.PIPE, text=True) as child:
            complaints = child.stderr.read() if child.stderr else ""
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise RuntimeError(complaints)
        return usage

    def database(self, events: Events, form: str = "%d,/shop/item-%d.html") -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        source = folder / "events.csv"
        np.savetxt(source, np.column_stack(events), form, header="user,item", comments="")
        self.run("import", folder / "site.db", source)
        return folder / "site.db"

    def peer(self) -> None:
        sys.path.insert(0, str(self.build / "python"))
        footpath = importlib.import_module("footpath")
        sessions, items = diginetica("train")
        views = csr_matrix((np.ones(len(items), np.float32), (sessions, items)))
        engine = footpath.open(self.database((sessions, items), "%d,%d"))
        # implicit asks for this: its own threads do the work of a fit.
        with threadpool_limits(1, "blas"):
            als = AlternatingLeastSquares()
            theirs = timed(partial(als.fit, views, show_progress=False))
        ours = timed(engine.train)
        heading("Diginetica", "`auto`", "ALS", "ALS over `auto`")
        for name, own, other in zip(("Fit, s", "Fit, CPU s"), ours, theirs, strict=True):
            row(name, f"{own:.1f}", f"{other:.1f}", f"{other / own:.1f}")

        # ALS gets a stored user's row ready made. Footpath gets that user's views as a session.
        users = np.random.default_rng(1).choice(np.unique(sessions), QUERIES).tolist()
        paths = [items[slice(*sessions.searchsorted([user, user + 1]))] for user in users]
        askers: list[list[Callable[[], object]]] = [
            [partial(engine.recommend, session=list(map(str, path)), k=20) for path in paths],
            [partial(engine.recommend, user=str(user), k=20) for user in users],
            [partial(als.recommend, user, views[user], N=20) for user in users],
        ]
        micros: list[list[float]] = [[] for _ in askers]
        with threadpool_limits(1, "blas"):
            for first in range(0, QUERIES, TURN):
                for calls, times in zip(askers, micros, strict=True):
                    times.extend(timed(call)[0] * 1e6 for call in calls[first : first + TURN])
        engine.close()
        median = statistics.median(micros[-1][TURN:])
        for name, times in zip(("session", "stored user"), micros, strict=False):
            for label, share in (("median", 50), ("p99 (ALS: median)", 99)):
                own = float(np.percentile(times[TURN:], share))
                row(
                    f"Query by {name}, {label}, µs",
                    f"{own:.0f}",
                    f"{median:.0f}",
                    f"{median / own:.1f}",
                )

    def first_answer(self, database: Path) -> float:
        """Processor milliseconds to start, open the database, load the model and answer."""
        runs = [self.run("recommend", database, "--user", "0") for _ in range(5)]
        return min(usage.ru_utime + usage.ru_stime for usage in runs) * 1000

    def opening(self) -> None:
        heading("Open and answer once, CPU ms", "A tenth of the users", "All", "Ratio")
        for name, (sessions, items) in (
            (f"A shop of 2,000 items, {self.events // 5:,} users", shop(self.events)),
            ("Diginetica", diginetica("train")),
        ):
            times = []
            for kept in (sessions % 10 == 0, sessions >= 0):
                database = self.database((sessions[kept], items[kept]), "%d,%d")
                self.run("train", database)
                times.append(self.first_answer(database))
            row(name, f"{times[0]:.0f}", f"{times[1]:.0f}", f"{times[1] / times[0]:.1f}")

    def shapes(self) -> None:
        heading("Shape", "Views", "Fit, CPU s", "Peak MB", "File MB", "First answer, CPU ms")
        for name, generate in SHAPES.items():
            for count in (self.events // 10, self.events):
                database = self.database(generate(count))
                usage = self.run("train", database)
                row(
                    name,
                    f"{count:,}",
                    f"{usage.ru_utime + usage.ru_stime:.1f}",
                    f"{usage.ru_maxrss / 1024:.0f}",
                    f"{database.stat().st_size / 2**20:.0f}",
                    f"{self.first_answer(database):.0f}",
                )


# A child's peak memory starts from its parent's, so "peer", which grows this process, comes last.
PARTS = {"shapes": Bench.shapes, "opening": Bench.opening, "peer": Bench.peer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--events", type=int, default=1_000_000, help="of the larger size")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "FOOTPATH_DATA" not in os.environ and options.parts != ["shapes"]:
        parser.error("set FOOTPATH_DATA to the folder of data sets")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build.resolve(), Path(folder), options.events)
        for name, part in PARTS.items():
            if name in (options.parts or PARTS):
                part(bench)


if __name__ == "__main__":
    main()
