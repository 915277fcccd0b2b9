#!/usr/bin/env python3
"""Kills writers at random moments, and counts the kills after which anything was lost or damaged.

It runs the tests of tests/store/kills_test.cpp over and over, each time on a new database and
with a new seed. A run is short, so that the database stays small and a kill stays cheap.

    bench/kills.py --build build [--kills N] [--jobs N]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

KILLS_PER_RUN = 20


class Work(NamedTuple):
    name: str
    test: str
    share: int  # of 100 kills
    demand: str


WORKS = [
    Work("`observe`", "WhileObserving", 50, "Every call that returned is there; none is in part"),
    Work("`import`", "WhileImporting", 15, "All of it or none, and importing again finishes it"),
    Work("`train`", "WhileTraining", 15, "A whole model answers as before"),
    Work("`forget`", "WhileErasing", 10, "The erased are gone, and no one else is"),
    Work("`restore`", "WhileRestoring", 10, "All of the old content, or all of the new"),
]


def survives(program: Path, work: Work, kills: int, seed: int) -> bool:
    environment = os.environ | {"FOOTPATH_KILLS": str(kills), "FOOTPATH_KILL_SEED": str(seed)}
    run = subprocess.run(
        [str(program), f"--gtest_filter=Kills.{work.test}*"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    passed = run.returncode == 0 and "[  PASSED  ] 1 test." in run.stdout
    if not passed:
        print(f"{work.name}, seed {seed}:\n{run.stdout}{run.stderr}", file=sys.stderr)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=10_000, help="a multiple of 100")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.kills < 100 or options.kills % 100 != 0:
        parser.error("--kills must be a multiple of 100")
    program = options.build / "bin" / "test_store"
    if not program.exists():
        parser.error(f"build {program} first")

    planned = {work: options.kills * work.share // 100 for work in WORKS}
    runs = [
        (work, min(KILLS_PER_RUN, kills - done), done)
        for work, kills in planned.items()
        for done in range(0, kills, KILLS_PER_RUN)
    ]
    start = time.monotonic()
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda run: survives(program, *run), runs))
    # A run ends at its first failure.
    failures = Counter(run[0] for run, passed in zip(runs, outcomes, strict=True) if not passed)

    print("| Killed during | Kills | Failures | After each kill, the file is sound, and |")
    print("| --- | --- | --- | --- |")
    for work, kills in planned.items():
        print(f"| {work.name} | {kills:,} | {failures[work]} | {work.demand} |")
    print(f"| All | {options.kills:,} | {failures.total()} | |")
    print(f"{time.monotonic() - start:.0f} seconds", file=sys.stderr)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
