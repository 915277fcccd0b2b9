#!/usr/bin/env python3
"""Measures what `where` adds to a query, beside NumPy working out the same mask.

Every call has new values. Times are the processor's, and the median of many short rounds.

    bench/where.py --build build [--items N]
"""

from __future__ import annotations

import argparse
import ctypes
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

BRANDS = 200
TAGS = 30
ROUNDS = 21
CALLS = 100


class Item(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint32),
        ("visibility", ctypes.c_uint32),
        ("item", ctypes.c_char_p),
        ("title", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("categories", ctypes.c_void_p),
        ("category_count", ctypes.c_size_t),
        ("published", ctypes.c_int64),
        ("expires", ctypes.c_int64),
        ("attributes", ctypes.c_char_p),
        ("vector", ctypes.c_void_p),
        ("vector_size", ctypes.c_size_t),
    )


class Engine:
    def __init__(self, build: Path, path: Path) -> None:
        self.library = ctypes.CDLL(str(build.resolve() / "lib/libfootpath.so"))
        self.handle = ctypes.c_void_p()
        self.call("open", bytes(path), None, ctypes.byref(self.handle))

    def call(self, name: str, *arguments: Any) -> None:
        function = self.library[f"footpath_{name}"]
        function.restype = ctypes.c_void_p
        if error := function(*arguments):
            self.library.footpath_error_message.restype = ctypes.c_char_p
            raise SystemExit(self.library.footpath_error_message(ctypes.c_void_p(error)).decode())

    def put(self, changes: dict[int, dict[str, Any]]) -> None:
        items = [
            Item(ctypes.sizeof(Item), item=b"i%d" % item, attributes=json.dumps(values).encode())
            for item, values in changes.items()
        ]
        array = (Item * len(items))(*items)
        self.call("put_items", self.handle, array, ctypes.c_size_t(len(items)))

    def declare(self, name: str, title: str) -> None:
        item = Item(ctypes.sizeof(Item), item=name.encode(), title=title.encode())
        self.call("put_items", self.handle, ctypes.byref(item), ctypes.c_size_t(1))

    def close(self) -> None:
        self.library.footpath_close(self.handle)

    def text(self, name: str, *arguments: Any) -> bytes:
        result = ctypes.c_char_p()
        self.call(name, self.handle, *arguments, ctypes.byref(result))
        text = result.value or b""
        self.library.footpath_free(result)
        return text

    def ask(self, query: bytes) -> bytes:
        return self.text("recommend_json", query, None)


class Shop:
    """The same items in the engine and in columns. NumPy gets text as codes, and lists as bits."""

    def __init__(self, engine: Engine, count: int) -> None:
        draw = np.random.default_rng(1)
        self.price = np.round(draw.uniform(1, 200, count), 2)
        self.brand = draw.integers(0, BRANDS, count).astype(np.uint8)
        self.in_stock = draw.random(count) < 0.8
        tags = draw.integers(0, TAGS, (count, 3))
        self.tags = np.bitwise_or.reduce(1 << tags, axis=1).astype(np.uint32)
        engine.put(
            {
                item: {
                    "price": self.price[item],
                    "brand": f"b{self.brand[item]}",
                    "in_stock": bool(self.in_stock[item]),
                    "tags": [f"t{tag}" for tag in tags[item]],
                }
                for item in range(count)
            }
        )
        viewed = (count ** draw.random(count)).astype(np.int64) - 1
        events = (f'{{"user": "u{at // 5}", "item": "i{item}"}}' for at, item in enumerate(viewed))
        lines = "\n".join(events).encode()
        engine.text("observe_json", lines, None)
        engine.text("train", b'{"model": "pino"}', None, None)

    def has_brand(self, brands: Sequence[int]) -> Any:
        # For so few values this is faster than `isin` and than a table.
        mask = self.brand == brands[0]
        for brand in brands[1:]:
            mask |= self.brand == brand
        return mask

    def one_bound(self) -> tuple[Any, Callable[[], Any]]:
        most = random.uniform(10, 190)
        return {"price": {"$lt": most}}, lambda: self.price < most

    def typical(self) -> tuple[Any, Callable[[], Any]]:
        least, most = random.uniform(1, 50), random.uniform(60, 200)
        brands = random.sample(range(BRANDS), 5)
        where = {
            "price": {"$gte": least, "$lt": most},
            "brand": {"$in": [f"b{brand}" for brand in brands]},
            "in_stock": True,
        }
        return (
            where,
            lambda: (
                (self.price >= least) & (self.price < most) & self.has_brand(brands) & self.in_stock
            ),
        )

    def nested(self) -> tuple[Any, Callable[[], Any]]:
        most = random.uniform(10, 190)
        one, other = random.sample(range(TAGS), 2)
        both = np.uint32(1 << one | 1 << other)
        brands = random.sample(range(BRANDS), 5)
        where = {
            "$or": [{"price": {"$lt": most}}, {"tags": {"$all": [f"t{one}", f"t{other}"]}}],
            "brand": {"$nin": [f"b{brand}" for brand in brands]},
        }
        return (
            where,
            lambda: ((self.price < most) | (self.tags & both == both)) & ~self.has_brand(brands),
        )


def microseconds(function: Callable[[Any], object], arguments: Sequence[Any]) -> float:
    start = time.process_time()
    for argument in arguments:
        function(argument)
    return (time.process_time() - start) / len(arguments) * 1e6


def query(**keys: Any) -> bytes:
    return json.dumps({"session": [f"i{random.randrange(100)}"], **keys}).encode()


def compare(engine: Engine, draw: Callable[[], tuple[Any, Callable[[], Any]]]) -> list[str]:
    where, mask = draw()
    listed = {"rank": [f"i{item}" for item in range(min(len(mask()), 5000))], "where": where}
    found = sorted(int(hit["item"][1:]) for hit in json.loads(engine.ask(query(**listed)))["items"])
    if found != np.flatnonzero(mask()[:5000]).tolist():
        raise SystemExit(f"NumPy admits other items for {where}")
    rounds = []
    for _ in range(ROUNDS):
        wheres, masks = zip(*(draw() for _ in range(CALLS)), strict=True)
        plain = microseconds(engine.ask, [query() for _ in wheres])
        filtered = microseconds(engine.ask, [query(where=one) for one in wheres])
        rounds.append((plain, filtered - plain, microseconds(lambda work: work(), masks)))
    plain, added, peer = map(statistics.median, zip(*rounds, strict=True))
    return [f"{plain:.0f}", f"{added:.0f}", f"{peer:.0f}", f"{peer / added:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(options.build, Path(folder) / "shop.db")
        shop = Shop(engine, options.items)
        engine.ask(query())
        first = microseconds(engine.ask, [query(where=shop.typical()[0])])
        print(
            f"| {options.items:,} items | Plain query, µs | `where` adds, µs | NumPy, µs |", end=""
        )
        print(" NumPy over `where` |\n" + "| --- " * 5 + "|")
        for name, draw in (
            ("One bound", shop.one_bound),
            ("A range, `$in` of five and a boolean", shop.typical),
            ("`$or` of a bound and `$all`, and `$nin`", shop.nested),
        ):
            print("| " + " | ".join([name, *compare(engine, draw)]) + " |")

        def change_and_ask(item: int) -> None:
            engine.put({item: {"price": random.uniform(1, 200), "in_stock": random.random() < 0.8}})
            engine.ask(query(where={"price": {"$lt": 100}, "in_stock": True}))

        change = microseconds(change_and_ask, random.choices(range(options.items), k=1000))
        print(
            f"\nThe first query that names three attributes takes {first / 1000:.0f} ms.", end=" "
        )
        print(f"Changing an item's price and stock, and then asking, takes {change:.0f} µs.")


if __name__ == "__main__":
    main()
