#!/usr/bin/env python3
"""Simulates visitors who click on what they are shown, with and without a placement.

A visitor is a real user. Half of what they really chose is known at the start, and the other half
is what they like. They look at position p with the chance 1/p.

FOOTPATH_DATA=... bench/closed_loop.py --build build [--validation]
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import statistics
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from accuracy import row
from validation import call, path_of, runs_by, table
from where import Engine

SEEDS = (1, 2, 3)
ITEMS = 2000
VISITS = 8000
LATE_SHARE = 0.3
CLICK_IF_LIKED = 0.7
CLICK_OTHERWISE = 0.002
START = 1_700_000_000  # seconds
SECONDS_BETWEEN_VISITS = 10


@dataclass
class World:
    titles: dict[str, str]
    known: dict[str, list[str]]
    liked: dict[str, set[str]]
    late: list[str]  # the items that arrive during the run, in order


def make_world(data: str, has_arrivals: bool) -> World:
    events = table(f"{data}/events.csv.gz")
    items = {item for item, _ in Counter(path_of(events)).most_common(ITEMS)}
    titles = {
        one["item"]: one["title"] for one in table(f"{data}/items.csv.gz") if one["item"] in items
    }
    draw = random.Random(0)
    late = draw.sample(sorted(items), int(LATE_SHARE * ITEMS) if has_arrivals else 0)
    early = items.difference(late)
    world = World(titles, {}, {}, late)
    for history in runs_by("user", events):
        chosen = sorted(items.intersection(path_of(history)))
        draw.shuffle(chosen)
        if len(chosen) >= 4:
            known = [item for item in chosen[: len(chosen) // 2] if item in early]
            world.known[history[0]["user"]] = known
            world.liked[history[0]["user"]] = set(chosen).difference(known)
    return world


def train(world: World, footpath: Path, database: Path) -> None:
    pairs = [(user, item) for user, items in world.known.items() for item in items]
    random.Random(0).shuffle(pairs)
    events = (
        {"user": user, "item": item, "time": START - 100 * (len(pairs) - at)}
        for at, (user, item) in enumerate(pairs)
    )
    late = set(world.late)
    items = (
        {"item": item, "title": title} for item, title in world.titles.items() if item not in late
    )
    for rows, flags in ((items, ["--items"]), (events, [])):
        call(
            [footpath, "import", database, *flags, "-"],
            "".join(json.dumps(one) + "\n" for one in rows),
        )
    call([footpath, "train", database, "--json"])


def run(world: World, engine: Engine, policy: str, people: int, seed: int) -> int:
    """The clicks. Every policy meets the same visitors, who look at the same positions."""
    draw = random.Random(seed)
    users = draw.sample(sorted(world.liked), min(people, len(world.liked)))
    visitors = draw.choices(users, [draw.lognormvariate(0, 1) for _ in users], k=VISITS)
    shown: dict[str, Counter[str]] = defaultdict(Counter)
    clicks = arrived = 0
    for visit, user in enumerate(visitors):
        for item in world.late[arrived : len(world.late) * visit // VISITS]:
            engine.declare(item, world.titles.get(item, ""))
            arrived += 1
        query: dict[str, object] = {"user": user}
        if policy == "placement":
            query["placement"] = "home"
        elif policy == "rule":
            query["exclude"] = [item for item, times in shown[user].items() if times >= 2]
        answer = json.loads(engine.ask(json.dumps(query).encode()))
        lots = [draw.random() for _ in range(10)]
        for place, hit in enumerate(answer["items"]):
            shown[user][hit["item"]] += 1
            chance = CLICK_IF_LIKED if hit["item"] in world.liked[user] else CLICK_OTHERWISE
            if lots[place] < chance / (place + 1):
                clicks += 1
                time = START + visit * SECONDS_BETWEEN_VISITS
                event = {
                    "user": user,
                    "item": hit["item"],
                    "time": time,
                    "request": answer.get("request"),
                }
                engine.text("observe_json", json.dumps(event).encode(), None)
    return clicks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument(
        "--validation", action="store_true", help="use the data that settings are chosen on"
    )
    options = parser.parse_args()
    data = "amazon-beauty" if options.validation else "citeulike-a"
    row(
        "New items",
        "Visits a person",
        "Clicks without a placement",
        "With one, by seed",
        "With the rule",
    )
    row("---", "---:", "---:", "---", "---:")
    with tempfile.TemporaryDirectory() as folder:
        for has_arrivals in (True, False):
            world = make_world(data, has_arrivals)
            trained = Path(folder, f"{has_arrivals}.db")
            train(world, options.build / "bin/footpath", trained)
            for people in (800, 4000):
                clicks: dict[str, list[int]] = defaultdict(list)
                for policy in ("plain", "placement", "rule"):
                    for seed in SEEDS:
                        copy = Path(folder, "copy.db")
                        shutil.copy(trained, copy)
                        engine = Engine(options.build, copy)
                        clicks[policy].append(run(world, engine, policy, people, seed))
                        engine.close()
                gains = (
                    ours / plain - 1
                    for ours, plain in zip(clicks["placement"], clicks["plain"], strict=True)
                )
                row(
                    "Arrive" if has_arrivals else "None",
                    f"{VISITS / min(people, len(world.liked)):.0f}",
                    f"{statistics.fmean(clicks['plain']):,.0f}",
                    ", ".join(f"{gain:+.0%}" for gain in gains),
                    f"{sum(clicks['rule']) / sum(clicks['plain']) - 1:+.0%}",
                )


if __name__ == "__main__":
    main()
