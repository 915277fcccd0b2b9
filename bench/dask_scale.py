#!/usr/bin/env python3
"""Measures footpath.dask on local workers: the speed-up with two, and their memory as B grows.

The logs are generated: walks along the links of a large site, with jumps to popular pages. Each row
has a new cluster of one-thread workers, which keep finished results on disk, and divides both the
visitors and the counts B ways. Every model is checked against that of one process.

    cmake --build build --target footpath_python && bench/dask_scale.py --build build
"""

from __future__ import annotations

import argparse
import itertools
import random
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import dask.config
from distributed import Client, LocalCluster

FILES = 16
PAGES = 50_000
MODEL = "pagegather"
RUNS = [(1, 4), (2, 1), (2, 2), (2, 4), (2, 8), (2, 16)]  # workers and B
ESTIMATED_CORES = 64
SPARE_MB = 2048


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def write_logs(folder: Path, views: int) -> Iterator[Path]:
    chance = random.Random(1)
    popularity = list(itertools.accumulate(1 / (10 + page) for page in range(PAGES)))
    links = [chance.sample(range(PAGES), 6) for _ in range(PAGES)]
    for day in range(1, FILES + 1):
        lines: list[str] = []
        while len(lines) < views // FILES:
            visitor = f"v{chance.randrange(views // 16)}.example"
            second = chance.randrange(80_000)
            page = None
            while page is None or chance.random() < 0.88:
                if page is None or chance.random() < 0.2:
                    page = chance.choices(range(PAGES), cum_weights=popularity)[0]
                else:
                    page = chance.choice(links[page])
                second += 20
                clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
                request = f'"GET /articles/{page}.html HTTP/1.1" 200 9000'
                lines.append(f"{visitor} - - [{day:02}/Mar/2024:{clock} +0000] {request}\n")
        path = folder / f"{day}.log"
        path.write_text("".join(lines))
        yield path


def usage() -> tuple[float, float]:
    """This process's CPU seconds and peak megabytes. getrusage's peak would count its parent's."""
    status = Path("/proc/self/status").read_text()
    return time.process_time(), int(status.split("VmHWM:")[1].split()[0]) / 1024


def fit_alone(database: Path, logs: list[Path]) -> None:
    import footpath

    with footpath.open(database, threads=1) as engine:
        engine.import_files(logs)
        engine.train(MODEL)


def model_bytes(database: Path) -> list[tuple[bytes]]:
    query = (
        "SELECT bytes FROM model_parts JOIN part_chunks USING (part)"
        " WHERE name = 'model' ORDER BY number"
    )
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def measure(database: Path, logs: list[Path], workers: int, shards: int | None) -> Run:
    """Prints a row. Without `shards`, one worker imports and trains."""
    import footpath.dask

    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=database.parent,
    )
    with cluster, Client(cluster) as client:
        idle = client.run(usage)
        start = time.perf_counter()
        if shards is None:
            client.submit(fit_alone, database, logs).result()
        else:
            footpath.dask.train(client, database, logs, model=MODEL, shards=shards, parts=shards)
        seconds = time.perf_counter() - start
        used = client.run(usage)
    spent = [used[worker][0] - idle[worker][0] for worker in used]
    cpu = " + ".join(f"{each:.1f}" for each in spent)
    peaks = " and ".join(f"{peak:.0f}" for _, peak in used.values())
    label = shards or "none: `import` and `train`"
    print(f"| {workers} | {label} | {seconds:.1f} s | {cpu} s | {peaks} MB |", flush=True)
    return Run(seconds, sum(spent), max(peak for _, peak in used.values()))


def print_estimate(runs: dict[tuple[int, int], Run], views: int) -> None:
    speedup = runs[1, 4].seconds / runs[2, 4].seconds
    cpu_seconds = runs[2, 16].cpu_seconds * 1e9 / views
    minutes = cpu_seconds / ESTIMATED_CORES / (speedup / 2) / 60
    mb_a_view = (runs[2, 1].peak_mb - runs[2, 16].peak_mb) / (views * 15 / 16)
    print(f"\nAt B = 4, two workers are {speedup:.2f} times as fast as one.\n")
    print("| Estimate for a billion views | | Worked out as |\n| --- | --- | --- |")
    print(f"| CPU time | {cpu_seconds / 3600:.1f} hours | The workers' CPU at B = 16, scaled up |")
    print(
        f"| Time on {ESTIMATED_CORES} cores | {minutes:.0f} minutes "
        "| CPU time / (cores × efficiency), where efficiency is the speed-up above / 2 |"
    )
    print(
        f"| Memory for each view | {mb_a_view * 2**20:.0f} bytes "
        "| (Peak memory at B = 1, minus that at B = 16) / (15/16 of the views) |"
    )
    print(
        f"| `parts`, with {SPARE_MB // 1024} GB for each thread | {mb_a_view * 1e9 / SPARE_MB:.0f} "
        "| A billion views × memory for each view / a thread's memory |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--views", type=int, default=2_000_000)
    options = parser.parse_args()
    sys.path.insert(0, str(options.build.resolve() / "python"))
    dask.config.set({"distributed.worker.memory.target": 0.001})

    with tempfile.TemporaryDirectory() as folder:
        logs = list(write_logs(Path(folder), options.views))
        print(f"| Workers | B | Time for {options.views:,} views | Workers' CPU | Peak memory |")
        print("| --- | --- | --- | --- | --- |")
        whole = Path(folder, "whole.db")
        measure(whole, logs, 1, None)
        runs = {}
        for workers, shards in RUNS:
            database = Path(folder, f"{workers}-{shards}.db")
            runs[workers, shards] = measure(database, logs, workers, shards)
            if model_bytes(database) != model_bytes(whole):
                raise RuntimeError(f"{shards} shards gave another model than one process")
    print_estimate(runs, options.views)


if __name__ == "__main__":
    main()
