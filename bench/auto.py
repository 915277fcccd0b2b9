#!/usr/bin/env python3
"""Measures the default model beside implicit's ALS, and on data of awkward shapes.

"peer" fits both on Diginetica and asks them from Python, in turns. "upkeep" measures what its model
costs to store, update, publish and share. "opening" starts the command for one answer, with all the
users and with a tenth. "shapes" fits generated events at two sizes.

    FOOTPATH_DATA=... bench/auto.py --build build [--events N] [PART...]
"""

from __future__ import annotations

import argparse
import ctypes
import importlib
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from markdown_table import heading, row
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits
from validation import data_file

Numbers: TypeAlias = NDArray[np.int64]
Events = tuple[Numbers, Numbers]  # each view's session and item

QUERIES = 3000
WORKERS = 8
TURN = 100  # queries in a row, so that each side has the cache to itself and both meet any noise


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


def megabytes_on_disk(database: Path) -> float:
    """With its log and its caches."""
    return sum(path.stat().st_size for path in database.parent.glob(f"{database.name}*")) / 1e6


def megabytes_in_memory(field: str) -> float:
    """One of the kernel's sums over this process's memory."""
    return int(Path("/proc/self/smaps_rollup").read_text().split(f"\n{field}:")[1].split()[0]) / 1e3


def observe_new_sessions(engine: Any, events: int) -> None:
    sessions, items = diginetica("train")
    engine.observe_many({"user": sessions[:events] + sessions.max(), "item": items[:events]})


class JsonCaller:
    """Asks as a language with only a foreign-function interface would, and parses the answer."""

    def __init__(self, build: Path, database: Path) -> None:
        self.library = ctypes.CDLL(str(build / "lib/libfootpath.so"))
        self.engine = ctypes.c_void_p()
        if self.library.footpath_open(bytes(database), None, ctypes.byref(self.engine)):
            raise RuntimeError(f"cannot open {database}")

    def recommend(self, **query: object) -> Any:
        answer = ctypes.c_char_p()
        text = json.dumps(query).encode()
        if self.library.footpath_recommend_json(self.engine, text, None, ctypes.byref(answer)):
            raise RuntimeError(f"{query} failed")
        hits = json.loads(answer.value or b"")
        self.library.footpath_free(answer)
        return hits


class Bench:
    def __init__(self, build: Path, folder: Path, events: int) -> None:
        self.build = build
        self.folder = folder
        self.events = events

    def open(self, database: Path) -> Any:
        sys.path.insert(0, str(self.build / "python"))
        return importlib.import_module("footpath").open(database)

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
        sessions, items = diginetica("train")
        views = csr_matrix((np.ones(len(items), np.float32), (sessions, items)))
        database = self.database((sessions, items), "%d,%d")
        engine = self.open(database)
        # implicit asks for this: its own threads do the work of a fit.
        with threadpool_limits(1, "blas"):
            als = AlternatingLeastSquares()
            theirs = timed(partial(als.fit, views, show_progress=False))
            item_item = CosineRecommender()
            counting = timed(partial(item_item.fit, views.astype(float), show_progress=False))
        ours = timed(engine.train)
        heading("Diginetica", "`auto`", "ALS", "ALS over `auto`", "Item-item")
        fits = zip(("Fit, s", "Fit, CPU s"), ours, theirs, counting, strict=True)
        for name, own, other, simple in fits:
            row(name, f"{own:.1f}", f"{other:.1f}", f"{other / own:.1f}", f"{simple:.2f}")
        als.num_threads = 1  # which answers one query soonest
        engine.backup(live_database := database.with_name("live.db"))
        live = self.open(live_database)
        observe_new_sessions(live, 1000)

        # ALS gets a stored user's row ready made. Footpath gets that user's views as a session.
        users = np.random.default_rng(1).choice(np.unique(sessions), QUERIES).tolist()
        rows = (items[slice(*sessions.searchsorted([user, user + 1]))] for user in users)
        paths = [list(map(str, path)) for path in rows]

        def by_factors(user: int, seen: Numbers) -> Numbers:
            scores = als.item_factors @ als.user_factors[user]
            scores[seen] = -np.inf
            best = np.argpartition(scores, -20)[-20:]
            return best[np.argsort(-scores[best])]

        def by_session(asked: Any) -> list[Callable[[], object]]:
            return [partial(asked.recommend, session=path, k=20) for path in paths]

        askers: dict[str, list[Callable[[], object]]] = {
            "by session": by_session(engine),
            "by stored user": [partial(engine.recommend, user=str(user), k=20) for user in users],
            "by session, through JSON": by_session(JsonCaller(self.build, database)),
            "by session, 1,000 events after the fit": by_session(live),
            "ALS": [partial(als.recommend, user, views[user], N=20) for user in users],
            "Item-item": [
                partial(item_item.recommend, user, views[user].astype(float), N=20)
                for user in users
            ],
            "NumPy": [partial(by_factors, user, views[user].indices) for user in users],
        }
        micros: dict[str, list[float]] = {name: [] for name in askers}
        with threadpool_limits(1, "blas"):
            for first in range(0, QUERIES, TURN):
                for name, calls in askers.items():
                    micros[name] += [timed(call)[0] * 1e6 for call in calls[first : first + TURN]]
        medians = {name: statistics.median(times[TURN:]) for name, times in micros.items()}
        usual, bare = medians.pop("ALS"), medians.pop("NumPy")
        simple = medians.pop("Item-item")
        pairs = [(name, own, min(usual, bare)) for name, own in medians.items()]
        pairs.append(("by session, beside `recommend`", medians["by session"], usual))
        for name, own, other in pairs:
            figures = f"{own:.0f}", f"{other:.0f}", f"{other / own:.1f}", f"{simple:.0f}"
            row(f"Median query {name}, µs", *figures)

    def work(self, database: Path, all_served: Barrier, sizes: Any) -> None:
        """One of the workers that serve a model. Gives its share of memory, and of mapped files."""
        before = [megabytes_in_memory(field) for field in ("Pss_Anon", "Pss_File")]
        with self.open(database) as engine:
            for user in range(QUERIES):
                engine.recommend(user=str(user))
            all_served.wait()
            after = [megabytes_in_memory(field) for field in ("Pss_Anon", "Pss_File")]
            sizes.put(np.subtract(after, before))
            all_served.wait()

    def upkeep(self) -> None:
        database = self.database(diginetica("train"), "%d,%d")
        events_alone = megabytes_on_disk(database)
        heading("Diginetica", "Measured", "Beside", "Ratio")

        def compare(name: str, value: float, beside: str, other: float) -> None:
            row(name, f"{value:.3g}", f"{beside}: {other:.3g}", f"{value / other:.2g}")

        def cpu_seconds(*arguments: str) -> float:
            usage = self.run("train", database, *arguments)
            return usage.ru_utime + usage.ru_stime

        fit = cpu_seconds()
        with self.open(database) as engine:
            for events in (100, 10_000):
                observe_new_sessions(engine, events)
                engine.recommend(user="1")
                name = f"`train --update` after {events:,} events, CPU s"
                compare(name, cpu_seconds("--update"), "a full fit", fit)
            first = timed(partial(engine.recommend, user="1"))[1]
        compare("The first query after another process publishes, CPU s", first, "a full fit", fit)
        compare(
            "The file and its caches, MB",
            megabytes_on_disk(database),
            "the events alone",
            events_alone,
        )

        context = multiprocessing.get_context("spawn")
        arguments = (database, context.Barrier(WORKERS), sizes := context.Queue())
        workers = [context.Process(target=self.work, args=arguments) for _ in range(WORKERS)]
        for worker in workers:
            worker.start()
        own, mapped = np.sum([sizes.get() for _ in workers], axis=0)
        for worker in workers:
            worker.join()
        model = next(database.parent.glob("*-model.*")).stat().st_size / 1e6
        compare(
            f"Mapped by {WORKERS} processes in all, with the libraries, MB",
            mapped,
            "the model",
            model,
        )
        compare(
            "Each one's own: items, users, tail and page cache, MB",
            own / WORKERS,
            "the model",
            model,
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
        heading("Shape", "Views", "Fit, CPU s", "Peak MB", "Files, MB", "First answer, CPU ms")
        for name, generate in SHAPES.items():
            for count in (self.events // 10, self.events):
                database = self.database(generate(count))
                usage = self.run("train", database)
                row(
                    name,
                    f"{count:,}",
                    f"{usage.ru_utime + usage.ru_stime:.1f}",
                    f"{usage.ru_maxrss / 1024:.0f}",
                    f"{megabytes_on_disk(database):.0f}",
                    f"{self.first_answer(database):.0f}",
                )


# A child's peak memory starts from its parent's, so "peer", which grows this process, comes last.
PARTS = {
    "shapes": Bench.shapes,
    "opening": Bench.opening,
    "upkeep": Bench.upkeep,
    "peer": Bench.peer,
}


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
