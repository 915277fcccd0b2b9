#!/usr/bin/env python3
"""Asks a shop's questions about Online Retail's latest orders, each beside the best simple rule.

FOOTPATH_DATA=... bench/shop.py --build build [--validation]
"""

from __future__ import annotations

import argparse
import csv
import json
import lzma
import random
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from accuracy import SEEDS, row
from validation import (
    Question,
    Split,
    Visit,
    call,
    data_file,
    grades,
    joined,
    path_of,
    runs_by,
    store,
)

AUDIENCE = 100
Rule = Callable[[dict[str, Any]], list[str]]


def read_orders() -> list[Visit]:
    """Known customers' orders, without returns, postage and fees. Oldest first."""
    with lzma.open(data_file("online-retail/orders.csv.xz"), "rt", newline="") as file:
        lines = [
            {
                "session": line["InvoiceNo"],
                "user": line["CustomerID"].removesuffix(".0"),
                "item": line["StockCode"],
                "time": line["InvoiceDate"],
                "type": "purchase",
            }
            for line in csv.DictReader(file)
            if line["CustomerID"] and int(line["Quantity"]) > 0 and line["StockCode"][0].isdigit()
        ]
    return sorted(runs_by("session", lines), key=lambda order: order[0]["time"])


def carts(orders: list[Visit], key: str, most_shown: int) -> list[Question]:
    questions = []
    for number, order in enumerate(orders):
        items = sorted(set(path_of(order)))
        random.Random(number).shuffle(items)
        if shown := min(most_shown, len(items) - 1):
            questions.append(Question({key: items[:shown], "k": 10}, items[shown:]))
    return questions


def next_orders(earlier: list[Visit], later: list[Visit]) -> list[Question]:
    known = {order[0]["user"] for order in earlier}
    first = {order[0]["user"]: order for order in reversed(later) if order[0]["user"] in known}
    return [
        Question({"user": user, "k": 10, "seen": "keep"}, sorted(set(path_of(order))))
        for user, order in first.items()
    ]


def best(scores: dict[str, float], count: int, without: Iterable[str] = ()) -> list[str]:
    return sorted(scores.keys() - set(without), key=lambda key: (-scores[key], key))[:count]


class Rules:
    """What a shop's developer would write in a few lines."""

    def __init__(self, orders: list[Visit]) -> None:
        now = datetime.fromisoformat(orders[-1][0]["time"])
        self.trend: dict[str, float] = defaultdict(float)
        self.own: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self.holding: dict[str, list[set[str]]] = defaultdict(list)
        for order in orders:
            days = (now - datetime.fromisoformat(order[0]["time"])).total_seconds() / 86400
            items = set(path_of(order))
            for item in items:
                self.holding[item].append(items)
            for item in path_of(order):
                self.trend[item] += 0.5 ** (days / 7)
                self.own[order[0]["user"]][item] += 0.5 ** (days / 90)

    def bought_with(self, query: dict[str, Any]) -> list[str]:
        """Shares of the given items' latest 200 orders."""
        given = query.get("session") or query["together_with"]
        shares: dict[str, float] = defaultdict(float)
        for orders in (self.holding[item][-200:] for item in given):
            for other, count in Counter(item for order in orders for item in order).items():
                shares[other] += count / len(orders)
        return best(shares, 10, given)

    def bought_before(self, query: dict[str, Any]) -> list[str]:
        own = self.own[query["user"]]
        return best({item: count * self.trend[item] ** 0.5 for item, count in own.items()}, 10)


def figures(
    questions: list[Question], lists: list[list[str]], bestsellers: set[str]
) -> tuple[float, float]:
    """NDCG, and the share of the offers that are bestsellers."""
    answers = (json.dumps({"items": [{"item": item} for item in items]}) for items in lists)
    return (
        statistics.fmean(grade[2] for grade in map(grades, questions, answers)),
        statistics.fmean(item in bestsellers for items in lists for item in items),
    )


def print_audiences(command: list[str | Path], earlier: list[Visit], later: list[Visit]) -> None:
    activity = Counter(line["user"] for line in joined(earlier))
    had = {run[0]["item"]: {one["user"] for one in run} for run in runs_by("item", joined(earlier))}
    buyers = {
        run[0]["item"]: {one["user"] for one in run if one["user"] in activity}
        for run in runs_by("item", joined(later))
    }
    new = {item: users - had[item] for item, users in buyers.items() if item in had}
    items = random.Random(1).sample(sorted(item for item in new if len(new[item]) >= 5), 40)
    ours, rule = [], []
    for item in items:
        answer = json.loads(call([*command, item, "-k", str(AUDIENCE), "--json"])[0])
        ours.append(len(new[item] & {one["user"] for one in answer["users"]}) / len(new[item]))
        active = best(dict(activity), AUDIENCE, had[item])
        rule.append(len(new[item].intersection(active)) / len(new[item]))
    row("Items", f"Later first buyers among {AUDIENCE} of `audience`", "Among the most active")
    row("---:", "---:", "---:")
    row(str(len(items)), f"{statistics.fmean(ours):.1%}", f"{statistics.fmean(rule):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--validation", action="store_true", help="leave the last tenth unread")
    options = parser.parse_args()
    footpath = options.build / "bin/footpath"
    earlier = read_orders()
    later: list[Visit] = []
    for _ in range(2 if options.validation else 1):
        earlier, later = earlier[: len(earlier) * 9 // 10], earlier[len(earlier) * 9 // 10 :]
    rules = Rules(earlier)
    bestsellers = set(best(rules.trend, 50))
    tasks: dict[str, tuple[list[Question], Rule]] = {
        "Next order": (next_orders(earlier, later), rules.bought_before),
        "Cart": (carts(later, "session", 3), rules.bought_with),
        "`together_with`": (carts(later, "together_with", 1), rules.bought_with),
    }

    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "shop.db")
        store(Split(joined(earlier), []), footpath, database)

        def ask(questions: list[Question]) -> tuple[float, float]:
            batch = "".join(json.dumps(question.query) + "\n" for question in questions)
            lines = call([footpath, "recommend", database, "--batch"], batch)[0].splitlines()
            lists = [[hit["item"] for hit in json.loads(line)["items"]] for line in lines]
            return figures(questions, lists, bestsellers)

        runs = [[ask(questions) for questions, _ in tasks.values()]]
        for seed in SEEDS:
            call([footpath, "train", database, "--json", "--set", f"seed={seed}"])
            runs.append([ask(questions) for questions, _ in tasks.values()])

        row("Question", "Queries", "`auto`, by seed", "Untrained", "Simple rule", "Bestsellers")
        row("---", "---:", "---", "---:", "---:", "---")
        for (name, (questions, rule)), (untrained, *fits) in zip(
            tasks.items(), zip(*runs, strict=True), strict=True
        ):
            simple = figures(questions, [rule(one.query) for one in questions], bestsellers)
            row(
                name,
                f"{len(questions):,}",
                ", ".join(f"{ndcg:.3f}" for ndcg, _ in fits),
                f"{untrained[0]:.3f}",
                f"{simple[0]:.3f}",
                f"{fits[0][1]:.0%}, and {simple[1]:.0%} by the rule",
            )
        print()
        print_audiences([footpath, "audience", database], earlier, later)


if __name__ == "__main__":
    main()
