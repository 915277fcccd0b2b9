#!/usr/bin/env python3
"""Measures the search of vectors, beside Faiss on one thread.

Each query asks for the ten items most like one, and goes through the JSON call. Faiss is asked
one query at a time, as a site would ask: its exact search, and the fastest of its indexes that
finds as many of the true ten as Footpath does. Times are the processor's, and the median of the
rounds.

    bench/vectors.py --build build [--items N] [--kind NAME]...
"""

from __future__ import annotations

import argparse
import ctypes
import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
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
SEARCH_WIDTHS = [2**power for power in range(9)]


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


def tuned_indexes(vectors: Any, suffices: Callable[[Any], bool]) -> Iterator[tuple[str, Any]]:
    """Each with the narrowest search that suffices, if one does."""
    lists = math.isqrt(len(vectors))
    for name, width in (
        (f"IVF{lists},Flat", "nprobe"),
        (f"PQ{SIZE // 2}x4fs,RFlat", "k_factor_rf"),
    ):
        index = faiss.index_factory(SIZE, name, faiss.METRIC_INNER_PRODUCT)
        index.train(vectors[: 40 * lists])
        index.add(vectors)
        for value in SEARCH_WIDTHS:
            faiss.ParameterSpace().set_index_parameter(index, width, value)
            if suffices(index):
                yield f"`{name}`", index
                break


def compare(engine: Engine, vectors: Any, step: int, keys: dict[str, Any]) -> list[str]:
    """Faiss gets an index of just every `step`-th item, which is its fastest way to filter."""

    def ask(item: int) -> bytes:
        return engine.ask(json.dumps({"similar_to": str(item), "k": TOP, **keys}).encode())

    def ask_faiss(index: Any, item: int) -> Any:
        return index.search(vectors[item : item + 1], TOP + 1)[1][0]

    def faiss_hits(index: Any, item: int) -> list[int]:
        return [other for other in (ask_faiss(index, item) * step).tolist() if other != item][:TOP]

    def own_hits(item: int) -> list[int]:
        return [int(hit["item"]) for hit in json.loads(ask(item))["items"]]

    def recall(hits: Callable[[int], list[int]]) -> float:
        shared = sum(len(best.intersection(hits(item))) for item, best in truth.items())
        return shared / (TOP * len(truth))

    rounds = np.random.default_rng(2).choice(len(vectors), (ROUNDS, CALLS), replace=False).tolist()
    flat = faiss.IndexFlatIP(SIZE)
    flat.add(vectors[::step])
    truth = {item: set(faiss_hits(flat, item)) for items in rounds for item in items}
    found = recall(own_hits)
    tuned = tuned_indexes(
        vectors[::step], lambda index: recall(partial(faiss_hits, index)) >= found
    )
    indexes = {"`Flat`": flat, **dict(tuned)}
    askers: list[Callable[[int], object]] = [ask]
    askers += [partial(ask_faiss, index) for index in indexes.values()]
    times = [[microseconds(asker, items) / 1000 for asker in askers] for items in rounds]
    own, *peers = map(statistics.median, zip(*times, strict=True))
    fastest, name = min(zip(peers, indexes, strict=True))
    milliseconds = (f"{value:.2f}" for value in (own, peers[0], fastest))
    return [f"{found:.1%}", *milliseconds, name, f"{fastest / own:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--kind", action="append", choices=KINDS)
    options = parser.parse_args()
    faiss.omp_set_num_threads(1)
    header = [
        f"{options.items:,} vectors",
        "Allowed",
        "Of the true ten",
        "Footpath, ms",
        "Faiss exact, ms",
        "Faiss at its fastest, ms",
        "Its index",
        "Fastest over Footpath",
        "Fit, CPU s",
    ]
    print("| " + " | ".join(header) + " |\n" + "| --- " * len(header) + "|")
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
