#!/usr/bin/env python3
"""Compares cbfo with k-means: quality on two logs, the worth of the belief space, and growth.

Quality is the mean over several seeds. For growth, NASA's visitors are copied under new names,
each copy with a fifth of its views dropped at random so that no two are alike. Times are processor
seconds for the whole of `footpath train`.

    FOOTPATH_DATA=... bench/segments.py --build build [--seeds N] [--copies N...] [PART...]
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from markdown_table import heading, row
from validation import call, data_file

Report = dict[str, Any]

LOGS = {
    "NASA": ("nasa-http/access_log_Jul95_first200k.gz", []),
    "EPA": ("epa-http/epa-http.txt.gz", ["--log-start", "1995-08-01T00:00:00-04:00"]),
}
PUBLISHED_SEARCH = "population=100 iterations=100 focus=1 swims=0"
PUBLISHED_VECTORS = "vectors=seconds min_share=0 max_share=1"


class Bench:
    def __init__(self, build: Path, folder: Path, seeds: int, copies: list[int]) -> None:
        self.footpath = build / "bin" / "footpath"
        self.folder = folder
        self.seeds = seeds
        self.copies = copies
        self.databases = {name: folder / f"{name}.db" for name in LOGS}
        for name, (log, flags) in LOGS.items():
            call([self.footpath, "import", self.databases[name], data_file(log), *flags])

    def fit(self, database: Path, run: str, seed: int = 1) -> Report:
        model, *settings = run.split()
        flags = [word for pair in (*settings, f"seed={seed}") for word in ("--set", pair)]
        report, seconds = call(
            [self.footpath, "train", database, "--json", "--model", model, *flags]
        )
        listing, _ = call([self.footpath, "clusters", database, "--json", "--model", model])
        sizes = [cluster["size"] for cluster in json.loads(listing)["clusters"]]
        shares = {"smallest": min(sizes) / sum(sizes), "largest": max(sizes) / sum(sizes)}
        return {**json.loads(report), **shares, "cpu": seconds}

    def fits(self, log: str, run: str) -> list[Report]:
        return [self.fit(self.databases[log], run, seed + 1) for seed in range(self.seeds)]

    def quality(self) -> None:
        heading(
            "Log", "Model", "Segments", "Sizes", "Davies-Bouldin", "Intra-cluster", "CS", "CPU s"
        )
        for log in LOGS:
            for run in (
                *(f"kmeans clusters={k}" for k in (10, 20, 30)),
                "cbfo",
                "cbfo min_share=0.04",
            ):
                quality_row(log, f"`{run}`", self.fits(log, run))

    def published(self) -> None:
        heading(
            "Log", "Model", "Segments", "Sizes", "Davies-Bouldin", "Intra-cluster", "CS", "CPU s"
        )
        runs = {
            "`kmeans vectors=seconds clusters=20`": "kmeans vectors=seconds clusters=20",
            "`cbfo` as published": f"cbfo {PUBLISHED_SEARCH} {PUBLISHED_VECTORS}",
            "`cbfo`, published search on default vectors": f"cbfo {PUBLISHED_SEARCH}",
        }
        for log, database in self.databases.items():
            for name, run in runs.items():
                quality_row(log, name, [self.fit(database, run)])

    def beliefs(self) -> None:
        heading("Log", "Search", "With beliefs", "Blind", "Change")
        for log in LOGS:
            for name, run in (("default", "cbfo"), ("`swims=0`", "cbfo swims=0")):
                guided, blind = (
                    [report["davies_bouldin"] for report in self.fits(log, f"{run} beliefs={on}")]
                    for on in ("true", "false")
                )
                row(
                    log,
                    name,
                    spread(guided),
                    spread(blind),
                    f"{mean(guided) / mean(blind) - 1:+.1%}",
                )

    def growth(self) -> None:
        heading("Visitors", "`cbfo`, CPU s", "per 1,000 visitors", "`kmeans`, CPU s", "Ratio")
        exported, _ = call([self.footpath, "export", self.databases["NASA"]])
        events = [json.loads(line) for line in exported.splitlines()]
        database = self.folder / "copies.db"
        for copy in range(1, max(self.copies) + 1):
            call([self.footpath, "import", database, "-"], "".join(thinned(events, copy)))
            if copy not in self.copies:
                continue
            cbfo, kmeans = (self.fit(database, run) for run in ("cbfo", "kmeans clusters=30"))
            visitors, seconds = cbfo["visitors"], cbfo["cpu"]
            times = (seconds, seconds / visitors * 1000, kmeans["cpu"])
            row(
                f"{visitors:,}",
                *(f"{time:.2f}" for time in times),
                f"{seconds / kmeans['cpu']:.1f}",
            )


def thinned(events: list[Report], copy: int) -> Iterable[str]:
    chance = random.Random(copy)
    for event in events:
        if chance.random() >= 0.2:
            view = {"user": f"{copy}.{event['user']}", "item": event["item"], "time": event["time"]}
            yield json.dumps(view) + "\n"


def spread(values: list[float]) -> str:
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def quality_row(log: str, name: str, reports: list[Report]) -> None:
    def column(key: str) -> list[float]:
        return [report[key] for report in reports]

    sizes = f"{min(column('smallest')):.1%} to {max(column('largest')):.1%}"
    means = (f"{mean(column(key)):.2f}" for key in ("intra_cluster_distance", "cs", "cpu"))
    row(
        log,
        name,
        f"{mean(column('segments')):.0f}",
        sizes,
        spread(column("davies_bouldin")),
        *means,
    )


PARTS = {
    "quality": Bench.quality,
    "published": Bench.published,
    "beliefs": Bench.beliefs,
    "growth": Bench.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build, Path(folder), options.seeds, options.copies)
        for part in options.parts or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
