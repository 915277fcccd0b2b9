#!/usr/bin/env python3
"""Compares every method, with its published form and the sample plugins, by `footpath evaluate`.

It needs a C compiler and cargo, for the samples.

    FOOTPATH_DATA=... bench/methods.py --build build [COLUMN...]
"""

from __future__ import annotations

import argparse
import csv
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation import call, data_file, joined, runs_by, table

ROOT = Path(__file__).resolve().parent.parent

Arguments = list[str | Path]
Result = dict[str, Any]

MODELS = {
    "auto": "",
    "markov": "",
    "markov:combine=sum,clusters=7": "as published",
    "markov:combine=backoff,clusters=1": "its rival",
    "pino": "",
    "pino:rank=mean,max_dist=7": "as published",
    "pagegather": "",
    "kmeans": "",
    "cbfo": "",
    "interest": "",
    "rules": "",
    "transitions": "",
    "walk": "",
    "neighbours": "",
    "popular": "",
}
SAMPLES = {"suggest": "sample", "webpum": "sample"}


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.footpath = build / "bin" / "footpath"
        self.folder = folder
        self.samples = build_samples(build, folder / "samples")

    def load(self, name: str, *arguments: str | Path) -> Path:
        database = self.folder / f"{name}.db"
        call([self.footpath, "import", database, *arguments])
        return database

    def evaluate(self, models: dict[str, str], arguments: Arguments) -> dict[str, Result]:
        flags = [word for model in models for word in ("--model", model)]
        if "--protocol" not in arguments:
            flags += ["--protocol", "next"]
        report, _ = call([self.footpath, "evaluate", *arguments, *flags, "--json"])
        return {result["model"]: result for result in json.loads(report)["models"]}

    def evaluate_all(self, arguments: Arguments) -> dict[str, Result]:
        # In two runs, as `auto` would blend the samples if it could find them.
        samples = self.evaluate(SAMPLES, [*arguments, "--plugin-path", self.samples])
        return self.evaluate(MODELS, arguments) | samples


def build_samples(build: Path, folder: Path) -> Path:
    folder.mkdir()
    source = ROOT / "samples" / "plugins"
    flags: Arguments = ["-O2", "-shared", "-fPIC", "-I", ROOT / "sdk" / "include"]
    call(["cc", *flags, source / "suggest" / "suggest.c", "-o", folder / "suggest.so"])
    flags = ["--manifest-path", source / "webpum" / "Cargo.toml", "--target-dir", build / "webpum"]
    call(["cargo", "build", "--quiet", "--locked", "--release", *flags])
    shutil.copy(build / "webpum" / "release" / "libwebpum.so", folder)
    return folder


def nasa(bench: Bench) -> Arguments:
    return [bench.load("nasa", data_file("nasa-http/access_log_Jul95_first200k.gz"))]


def nasa_halves(bench: Bench) -> Arguments:
    return [*nasa(bench), "--protocol", "halves", "--folds", "10"]


def epa(bench: Bench) -> Arguments:
    log = data_file("epa-http/epa-http.txt.gz")
    return [bench.load("epa", log, "--log-start", "1995-08-01T00:00:00-04:00")]


def diginetica(bench: Bench) -> Arguments:
    """Only the latest sessions, as seventeen fits on all of them take minutes."""
    train, test = table("diginetica/train.csv.gz"), table("diginetica/test.csv.gz")
    events = bench.folder / "diginetica.csv"
    with events.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["session", "item"])
        writer.writeheader()
        writer.writerows(joined(runs_by("session", train + test)[-30_000:]))
    return [bench.load("diginetica", events)]


def caixin(bench: Bench) -> Arguments:
    bench.load("caixin", "--items", data_file("caixin-news/items.csv.gz"))
    database = bench.load("caixin", data_file("caixin-news/events.csv.gz"))
    return [database, "--history", "--seen", "drop"]


@dataclass
class Column:
    heading: str
    metric: str
    prepare: Callable[[Bench], Arguments]


COLUMNS = {
    "nasa": Column("NASA", "mrr", nasa),
    "halves": Column("NASA, halves", "effectiveness", nasa_halves),
    "epa": Column("EPA", "mrr", epa),
    "diginetica": Column("Diginetica", "mrr", diginetica),
    "caixin": Column("Caixin", "mrr", caixin),
}


def cells_of(results: list[Result], metric: str) -> list[str]:
    """Each model's figure, the best in bold, and then the longest arm of any interval."""
    best = max(result[metric] for result in results)
    margin = max(
        abs(end - result[metric]) for result in results for end in result["intervals"][metric]
    )
    values = [result[metric] for result in results]
    return [*(f"**{x:.3f}**" if x == best else f"{x:.3f}" for x in values), f"±{margin:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("columns", nargs="*", metavar="COLUMN", help=", ".join(COLUMNS))
    options = parser.parse_args()
    if unknown := set(options.columns) - set(COLUMNS):
        parser.error(f"no column is named {min(unknown)}; they are {', '.join(COLUMNS)}")

    models = MODELS | SAMPLES
    labels = [f"`{model}` ({note})" if note else f"`{model}`" for model, note in models.items()]
    columns = [["Model", "---", *labels, "Widest 95% interval"]]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build.resolve(), Path(folder))
        for name in options.columns or COLUMNS:
            column = COLUMNS[name]
            results = bench.evaluate_all(column.prepare(bench))
            cells = cells_of([results[model] for model in models], column.metric)
            columns.append([column.heading, "---:", *cells])
    for row in zip(*columns, strict=True):
        print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
