#!/usr/bin/env python3
"""Times fitting `pino` on 3,000 pages against SciPy's Dijkstra on the same graph.

The sessions are generated: walks along a site's links, with jumps to popular pages. Footpath's CPU
time is that of the whole `train` command, which also reads the sessions, counts them and stores the
model. SciPy is given the finished graph and, where the nearest pages are enough, the least
distance that fills every cluster. Footpath's distances are checked against SciPy's.

    bench/pino_fit.py --build build
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import random
import resource
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

PAGES = 3000
SESSIONS = 50_000
MAX_DIST = 20
CLUSTER_SIZE = 60  # pino's default
ROUNDS = 3


def generate_sessions() -> list[list[int]]:
    chance = random.Random(1)
    popularity = list(itertools.accumulate(1 / (10 + page) for page in range(PAGES)))
    links = [chance.sample(range(PAGES), 6) for _ in range(PAGES)]
    sessions = []
    for _ in range(SESSIONS):
        pages = chance.choices(range(PAGES), cum_weights=popularity)
        while chance.random() < 0.83:
            if chance.random() < 0.1:
                pages += chance.choices(range(PAGES), cum_weights=popularity)
            else:
                pages.append(chance.choice(links[pages[-1]]))
        sessions.append(list(dict.fromkeys(pages)))
    return sessions


def graph_of(sessions: list[list[int]]) -> csr_array:
    holding = Counter(itertools.chain.from_iterable(sessions))
    follows = Counter(pair for pages in sessions for pair in itertools.combinations(pages, 2))
    weights = ((holding[page] / count, page, later) for (page, later), count in follows.items())
    kept, rows, columns = zip(*(edge for edge in weights if edge[0] <= MAX_DIST), strict=True)
    return csr_array((kept, (rows, columns)), shape=(PAGES, PAGES))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def search_seconds(graph: csr_array, limit: float) -> float:
    start = time.process_time()
    dijkstra(graph, limit=limit)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    command = parser.parse_args().build / "bin/footpath"

    sessions = generate_sessions()
    graph = graph_of(sessions)
    distances = dijkstra(graph)
    clusters = np.sort(distances)[:, : CLUSTER_SIZE + 1]
    limits = {"mean": math.inf, "total": clusters[np.isfinite(clusters)].max()}
    print(f"| {PAGES:,} pages, {graph.nnz:,} edges | `pino`, CPU s | SciPy, CPU s |", end="")
    print(" SciPy over `pino` |\n" + "| --- " * 4 + "|")

    with tempfile.TemporaryDirectory() as folder:
        database, events = Path(folder, "site.db"), Path(folder, "events.csv")

        def footpath(verb: str, *words: object) -> bytes:
            return subprocess.check_output([command, verb, database, *map(str, words), "--json"])

        def fit(rank: str) -> float:
            before = children_seconds()
            footpath("train", "--model=pino", f"--set=rank={rank}", f"--set=max_dist={MAX_DIST}")
            return children_seconds() - before

        rows = (f"{number},{page}\n" for number, pages in enumerate(sessions) for page in pages)
        events.write_text("session,item\n" + "".join(rows))
        footpath("import", events)
        for rank, limit in limits.items():
            rounds = [(fit(rank), search_seconds(graph, limit)) for _ in range(ROUNDS)]
            own, peer = map(min, zip(*rounds, strict=True))
            print(f"| `rank={rank}` | {own:.2f} | {peer:.2f} | {peer / own:.1f} |")

        for page in range(0, PAGES, 150):
            hits = json.loads(footpath("recommend", "--session", page, "-k", 20))["items"]
            for hit, nearest in zip(hits, sorted(distances[page])[1:21], strict=True):
                if not math.isclose(1 / hit["score"], nearest, rel_tol=1e-5):
                    raise RuntimeError(f"from page {page}, {hit} is not at distance {nearest}")


if __name__ == "__main__":
    main()
