#!/usr/bin/env python3
"""Measures what a placement adds to a query, beside a plain SQLite table that logs the same answer.

Times are the wall clock's, as they include writing, and the median of many short rounds.

    bench/impressions.py --build build
"""

from __future__ import annotations

import argparse
import json
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from where import Engine, Shop

ITEMS = 100_000
ROUNDS = 15
CALLS = 4000  # enough for a round to include checkpoints


def microseconds(work: Callable[[bytes], object], queries: list[bytes]) -> float:
    start = time.perf_counter()
    for query in queries:
        work(query)
    return (time.perf_counter() - start) / len(queries) * 1e6


def used_bytes(path: Path) -> int:
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        pages, free, size = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)


def measure(build: Path, folder: Path, users: int, has_experiment: bool) -> list[str]:
    engine = Engine(build, folder / "site.db")
    Shop(engine, ITEMS)
    if has_experiment:
        arms = [{"name": "control"}, {"name": "other", "query": {"seen": "drop"}}]
        engine.text(
            "start_experiment", b"test", json.dumps({"placement": "home", "arms": arms}).encode()
        )
    peer = sqlite3.connect(folder / "peer.db", isolation_level=None)
    peer.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE shown (user TEXT, time INTEGER, placement TEXT, items TEXT);"
        "CREATE INDEX by_user ON shown (user)"
    )
    items = ",".join(str(random.randrange(ITEMS)) for _ in range(10))

    def log(user: bytes) -> None:
        peer.execute("INSERT INTO shown VALUES (?, 1700000000000, 'home', ?)", (user, items))

    before = used_bytes(folder / "site.db")
    rounds = []
    for _ in range(ROUNDS):
        names = [f"u{random.randrange(users)}" for _ in range(CALLS)]
        plain = [json.dumps({"user": name}).encode() for name in names]
        placed = [json.dumps({"user": name, "placement": "home"}).encode() for name in names]
        microseconds(engine.ask, plain)  # so that both find the users in the cache
        without = microseconds(engine.ask, plain)
        added = microseconds(engine.ask, placed) - without
        rounds.append((without, added, microseconds(log, [name.encode() for name in names])))
    size = (used_bytes(folder / "site.db") - before) / (ROUNDS * CALLS)
    without, added, logged = map(statistics.median, zip(*rounds, strict=True))
    return [
        *(f"{value:.0f}" for value in (without, added, logged)),
        f"{added / logged:.1f}",
        f"{size:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    build = parser.parse_args().build
    random.seed(1)
    print("| Ten items | Query, µs | A placement adds, µs | SQLite's insert, µs | Ratio | Bytes |")
    print("| --- " + "| ---: " * 5 + "|")
    for name, users, has_experiment in (
        ("20,000 users", 20_000, False),
        ("The same, in an experiment", 20_000, True),
        ("500 users who return all the time", 500, False),
    ):
        with tempfile.TemporaryDirectory() as folder:
            print(
                "| "
                + " | ".join([name, *measure(build, Path(folder), users, has_experiment)])
                + " |"
            )


if __name__ == "__main__":
    main()
