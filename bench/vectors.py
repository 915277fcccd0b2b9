#!/usr/bin/env python3
"""Measures the search of vectors, beside Faiss's flat index on one thread.

Each query asks for the ten items most like one, and goes through the JSON call. Faiss is asked
one query at a time, as a site would ask. Times are the processor's, and the median of the rounds.

    bench/vectors.py --build build [--items N] [--kind NAME]...
"""

from __future__ import annotations

import argparse
import ctypes
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from where import Engine, Item, microseconds

SIZE = 384
TOP = 10
ROUNDS = 10
CALLS = 30
BATCH = 10_000
ONE_IN = 4  # the items that the filter allows


def gaussian(draw: np.random.Generator, count: int) -> Any:
    return draw.standard_normal((count, SIZE), dtype=np.float32)


def clustered(draw: np.random.Generator, count: int) -> Any:
    """Like sentence vectors: a common direction, a falling spectrum, subjects and their topics."""
    subjects = gaussian(draw, 100)
    topics = subjects[draw.integers(0, len(subjects), count // 100)] + gaussian(draw, count // 100)
    vectors = gaussian(draw, count)
    vectors += topics[draw.integers(0, len(topics), count)]
    vectors *= (1 + np.arange(SIZE, dtype=np.float32) / 16) ** -0.5
    vectors = vectors @ np.linalg.qr(gaussian(draw, SIZE))[0]
    vectors += 0.7 * gaussian(draw, 1)
    return vectors


KINDS = {"Clustered": clustered, "Gaussian": gaussian}


def store(engine: Engine, vectors: Any) -> None:
    for first in range(0, len(vectors), BATCH):
        items = [
            Item(
                ctypes.sizeof(Item),
                item=b"%d" % item,
                attributes=b'{"shelf": %d}' % (item % ONE_IN),
                vector=vectors[item].ctypes.data,
                vector_size=SIZE,
            )
            for item in range(first, min(first + BATCH, len(vectors)))
        ]
        array = (Item * len(items))(*items)
        engine.call("put_items", engine.handle, array, ctypes.c_size_t(len(items)))


def compare(engine: Engine, vectors: Any, step: int, keys: dict[str, Any]) -> list[str]:
    """Faiss gets an index of just every `step`-th item, which is its fastest way to filter."""
    index = faiss.IndexFlatIP(SIZE)
    index.add(vectors[::step])
    ours: dict[int, bytes] = {}
    theirs: dict[int, Any] = {}

    def ask(item: int) -> None:
        ours[item] = engine.ask(json.dumps({"similar_to": str(item), "k": TOP, **keys}).encode())

    def ask_faiss(item: int) -> None:
        theirs[item] = index.search(vectors[item : item + 1], TOP + 1)[1][0]

    ask(0)
    rounds = np.random.default_rng(2).choice(len(vectors), (ROUNDS, CALLS), replace=False).tolist()
    times = [(microseconds(ask, items), microseconds(ask_faiss, items)) for items in rounds]
    own, peer = map(statistics.median, zip(*times, strict=True))
    shared = 0
    for item, places in theirs.items():
        best = [other for other in places * step if other != item][:TOP]
        shared += sum(int(hit["item"]) in best for hit in json.loads(ours[item])["items"])
    recall = shared / (TOP * len(theirs))
    return [f"{own / 1000:.2f}", f"{peer / 1000:.2f}", f"{peer / own:.1f}", f"{recall:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--kind", action="append", choices=KINDS)
    options = parser.parse_args()
    faiss.omp_set_num_threads(1)
    print(f"| {options.items:,} vectors | Allowed | Footpath, ms | Faiss, ms |", end="")
    print(" Faiss over Footpath | Of Faiss's top ten | Fit, CPU s |\n" + "| --- " * 7 + "|")
    for kind in options.kind or KINDS:
        vectors = KINDS[kind](np.random.default_rng(1), options.items)
        faiss.normalize_L2(vectors)
        with tempfile.TemporaryDirectory() as folder:
            engine = Engine(options.build, Path(folder) / "site.db")
            store(engine, vectors)
            start = time.process_time()
            engine.text("train", b'{"model": "vectors"}', None, None)
            fit = f"{time.process_time() - start:.1f}"
            for cells in (
                ["All", *compare(engine, vectors, 1, {}), fit],
                ["A quarter", *compare(engine, vectors, ONE_IN, {"where": {"shelf": 0}}), ""],
            ):
                print("| " + " | ".join([kind, *cells]) + " |", flush=True)
            engine.close()


if __name__ == "__main__":
    main()
