#!/usr/bin/env python3
"""Fits the default model on Dask's local workers, each of which is capped at 4 GB.

"accuracy" sets it beside one machine on validation tasks. Those are small, so the sample is held to
a share of their events. "large" does so on the generated shop of serving.py. "scale" fits more of
that shop, and works out a billion events.

    FOOTPATH_DATA=... bench/dask_auto.py --build build [--events N] [PART...]
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from dask_scale import usage
from distributed import Client, LocalCluster
from serving import SESSION_LENGTH, SESSIONS_PER_USER, generate, print_table
from validation import Question, call, grade_model, prepare

WORKERS = 2
EVENTS_PER_PART = 4_000_000
ITEMS = 100_000
LARGE_EVENTS = 16_000_000
TASKS = ("diginetica", "nasa", "fifa")
SAMPLED_SHARES = (1, 0.25)
QUESTIONS = 30_000


@contextmanager
def local_workers(folder: Path) -> Iterator[Client]:
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit="4GB",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=folder,
    )
    with cluster, Client(cluster) as client:
        yield client


def train(*arguments: Any, **options: Any) -> Any:
    return importlib.import_module("footpath.dask").train(*arguments, **options)


def write_shop(folder: Path, events: int) -> Iterator[Path]:
    users = EVENTS_PER_PART // (SESSION_LENGTH * SESSIONS_PER_USER)
    for number in range(max(1, events // EVENTS_PER_PART)):
        path = folder / f"{number}.csv.zst"
        with duckdb.connect() as db:
            db.register("events", generate(users, ITEMS, seed=number))
            query = f"SELECT 'u{number}-' || events.user AS user, item, time FROM events"
            db.sql(query).write_csv(str(path), compression="zstd")
        yield path


def scale(folder: Path, options: argparse.Namespace) -> None:
    files = list(write_shop(folder, options.events))
    with local_workers(folder) as client:
        idle = client.run(usage)
        start = usage()[0]
        report = train(client, folder / "site.db", files, parts=len(files), shards=4)
        own_cpu = usage()[0] - start
        used = client.run(usage)
    if used.keys() != idle.keys():
        raise RuntimeError("a worker passed its cap, and was replaced")
    cpu = sum(used[worker][0] - idle[worker][0] for worker in used)
    events = report["import"]["events"]
    factor = 1e9 / events
    model = next(folder.glob("site.db-model.*")).stat().st_size / 1e6
    rows = [
        ["`parts`", f"{len(files)}", f"{len(files) * factor:.0f}"],
        ["Workers' CPU", f"{cpu / 60:.0f} minutes", f"{cpu * factor / 3600:.1f} hours"],
        ["A worker's peak memory", f"{max(peak for _, peak in used.values()):,.0f} MB", "the same"],
        ["The client's CPU", f"{own_cpu:.0f} s", "the same"],
        ["The client's peak memory", f"{usage()[1]:,.0f} MB", "the same"],
        ["The model", f"{model:.0f} MB", "about the same"],
        ["Time on 64 busy cores", "", f"{(cpu * factor / 64 + own_cpu) / 60:.0f} minutes"],
    ]
    print_table(
        f"A shop of {ITEMS:,} items:", ["", f"{events:,} events", "A billion, on paper"], rows
    )


def accuracy(folder: Path, options: argparse.Namespace) -> None:
    footpath = options.build / "bin" / "footpath"
    rows = []
    with local_workers(folder) as client:
        for task in TASKS:
            whole, questions = prepare(task, footpath, folder)
            events = json.loads(call([footpath, "stats", whole, "--json"])[0])["events"]
            call([footpath, "train", whole])
            databases = [whole]
            for share in SAMPLED_SHARES:
                databases.append(folder / f"{task}-{share}.db")
                source = whole.with_suffix(".csv")
                train(client, databases[-1], source, sample=int(1.1 * share * events), parts=4)
            asked = questions[:: math.ceil(len(questions) / QUESTIONS)]
            alone, *others = (grade_model(footpath, one, asked, "auto")[0][2] for one in databases)
            cells = (f"{ndcg:.4f} ({ndcg / alone - 1:+.1%})" for ndcg in others)
            rows.append([task, f"{alone:.4f}", *cells])
    header = ["Task", "One machine", *(f"A sample of {share:.0%}" for share in SAMPLED_SHARES)]
    print_table("NDCG@20:", header, rows)


def large(folder: Path, options: argparse.Namespace) -> None:
    """With the default sample, on a shop that one machine can still fit."""
    footpath = options.build / "bin" / "footpath"
    files = list(write_shop(folder, LARGE_EVENTS))
    call([footpath, "import", folder / "whole.db", *files])
    call([footpath, "train", folder / "whole.db"])
    with local_workers(folder) as client:
        train(client, folder / "site.db", files, parts=len(files), shards=2)
    views = generate(QUESTIONS // SESSIONS_PER_USER, ITEMS, seed=len(files))["item"]
    sessions = views.astype(str).reshape(-1, SESSION_LENGTH).tolist()
    questions = [Question({"session": start, "seen": "keep"}, [last]) for *start, last in sessions]
    alone, shared = (
        grade_model(footpath, folder / name, questions, "auto")[0][2]
        for name in ("whole.db", "site.db")
    )
    row = [f"{LARGE_EVENTS:,}", f"{alone:.4f}", f"{shared:.4f} ({shared / alone - 1:+.1%})"]
    print_table("On the generated shop:", ["Events", "One machine", "The default sample"], [row])


PARTS = {"accuracy": accuracy, "large": large, "scale": scale}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--events", type=int, default=100_000_000)
    options = parser.parse_args()
    sys.path.insert(0, str(options.build.resolve() / "python"))
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder), options)


if __name__ == "__main__":
    main()
