#!/usr/bin/env python3
"""Measures the interest model: its cost as the catalogue grows, and how it follows a topic.

    FOOTPATH_DATA=... bench/interest.py --build build [--only cost|topics]

The larger catalogue holds each Wikispeedia article ten times: once whole, and nine times with a
different third of its words left out. The events are the same for both.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import sqlite3
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from validation import Event, call, runs_by, table

DAY = 86_400
READERS_PER_TOPIC = 10
FARS_TOPICS = ("world", "politics", "social", "sports", "economy")


class Site:
    def __init__(self, build: Path, folder: Path, name: str) -> None:
        self.footpath = build / "bin/footpath"
        self.database = folder / f"{name}.db"

    def run(self, command: str, *arguments: str | Path, lines: str = "") -> tuple[str, float]:
        return call([self.footpath, command, self.database, *arguments], lines)

    def load(self, rows: Iterable[Event], *flags: str) -> None:
        source = self.database.with_suffix(".jsonl")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        self.run("import", *flags, source)

    def fit(self) -> float:
        return self.run("train", "--model", "interest")[1]

    def ask(self, users: Iterable[str]) -> tuple[list[list[str]], float]:
        batch = "".join(json.dumps({"user": user, "fallback": False}) + "\n" for user in users)
        lines, seconds = self.run("recommend", "--batch", lines=batch)
        answers = [json.loads(line)["items"] for line in lines.splitlines()]
        return [[hit["item"] for hit in hits] for hits in answers], seconds


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def enlarged(articles: list[Event], times: int) -> Iterator[Event]:
    chance = random.Random(1)
    for article in articles:
        yield article
        words = article["text"].split()
        for copy in range(1, times):
            text = " ".join(chance.sample(words, len(words) * 2 // 3))
            yield {**article, "item": f"{article['item']}/{copy}", "text": text}


def cost(build: Path, folder: Path) -> None:
    articles, events = table("wikispeedia/items.csv.gz"), table("wikispeedia/events.csv.gz")
    users = [run[0]["user"] for run in runs_by("user", events)][::8]
    print_head(
        "Items",
        "Fit, CPU s",
        "Model, MB",
        "Load, CPU s",
        "Query, CPU µs",
        "Profile bytes, median",
        "Largest",
    )
    for times in (1, 10):
        site = Site(build, folder, f"wikispeedia-{times}")
        site.load(enlarged(articles, times), "--items")
        site.load(events)
        fit = site.fit()
        site.ask(users)  # stores their profiles
        load = site.ask(users[:1])[1]
        query = (site.ask(users * 2)[1] - load) / (len(users) * 2)
        (model,) = json.loads(site.run("models", "--json")[0])["models"]
        with closing(sqlite3.connect(site.database)) as connection:
            sizes = [size for (size,) in connection.execute("SELECT length(bytes) FROM profiles")]
        print_row(
            f"{len(articles) * times:,}",
            f"{fit:.1f}",
            f"{model['bytes'] / 1e6:.0f}",
            f"{load:.2f}",
            f"{query * 1e6:,.0f}",
            f"{statistics.median(sizes):,.0f}",
            f"{max(sizes):,}",
        )


def follow_topics(site: Site, items: list[Event], topics: list[str]) -> list[float]:
    """Readers view ten items of one topic, then five of the next topic on each later day."""
    topic_of = {item["item"]: item["category"].split("/")[0] for item in items}
    # A section such as a province's has every subject, so it could not grade an offer.
    items = [item for item in items if topic_of[item["item"]] in topics]
    shelves = {topic: [item for item in topic_of if topic_of[item] == topic] for topic in topics}
    site.load(({**item, "category": ""} for item in items), "--items")
    site.fit()
    chance = random.Random(1)
    readers: dict[str, tuple[str, str]] = {}
    events: list[Event] = []
    stages = (0, 1, 3, 5)
    for first, second in zip(topics, topics[1:] + topics[:1], strict=True):
        for number in range(READERS_PER_TOPIC):
            later = chance.sample(shelves[second], 25)
            visits = [chance.sample(shelves[first], 10), *(later[at::5] for at in range(5))]
            for stage in stages:
                user = f"{stage}-{first}-{number}"
                readers[user] = first, second
                events += [
                    {"user": user, "item": item, "time": str(1_700_000_000 + day * DAY + at)}
                    for day, visit in enumerate(visits[: stage + 1])
                    for at, item in enumerate(visit)
                ]
    site.load(events)
    offers = dict(zip(readers, site.ask(readers)[0], strict=True))

    def share(stage: int, which: int) -> float:
        return statistics.mean(
            sum(topic_of[item] == pair[which] for item in offers[user]) / 10
            for user, pair in readers.items()
            if user.startswith(f"{stage}-")
        )

    by_chance = statistics.mean(len(shelf) / len(items) for shelf in shelves.values())
    return [by_chance, share(0, 0), *(share(stage, 1) for stage in stages[1:]), share(5, 0)]


def topic_shares(build: Path, folder: Path) -> None:
    print_head(
        "Data",
        "By chance",
        "First topic",
        "Second, after 1 session",
        "After 3",
        "After 5",
        "First, after 5",
    )
    for name in ("thucnews-titles", "fars-news"):
        items = table(f"{name}/items.csv.gz")
        topics = FARS_TOPICS if name == "fars-news" else {item["category"] for item in items}
        shares = follow_topics(Site(build, folder, name), items, sorted(topics))
        print_row(name, *(f"{share:.0%}" for share in shares))


def main() -> None:
    parts = {"cost": cost, "topics": topic_shares}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    if "FOOTPATH_DATA" not in os.environ:
        parser.error("set FOOTPATH_DATA to the folder of data sets")
    with tempfile.TemporaryDirectory() as folder:
        for part in [options.only] if options.only else parts:
            parts[part](options.build, Path(folder))
            print()


if __name__ == "__main__":
    main()
