"""What a recommender is given. Every array is its own, to keep or to change."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Columns = Sequence[bytes]
"""The starts, users, items, times, weights and types of an fp_sessions."""

# From plugin.h.
_NONE = 0xFFFFFFFF
_FIRST_TIME = -(1 << 50)
_QUERY_SIMILAR, _QUERY_NEXT_SESSION, _QUERY_TOGETHER = 1, 2, 4
_ATTRIBUTE_BOOLEAN, _ATTRIBUTE_TEXT = 1, 2


def type_code(name: str) -> int:
    """The number that stands for an event type, such as "purchase", in `types`."""
    code = 2166136261
    for byte in name.casefold().encode().translate(None, b" _-"):
        code = (code ^ byte) * 16777619 & 0xFFFFFFFF
    return code ^ 0xDBA4F4F8


@dataclass(frozen=True)
class Item:
    """What describes an item. A text attribute is a list, even of one value."""

    title: str
    text: str
    categories: list[str]
    attributes: dict[str, float | bool | list[str]]
    published: float | None
    vector: NDArray[np.float32] | None


def _item_from(fields: list[Any]) -> Item:
    title, text, published, categories, entries, vector = fields
    attributes: dict[str, Any] = {}
    for name, kind, number, value in entries:
        if kind == _ATTRIBUTE_TEXT:
            attributes.setdefault(name, []).append(value)
        else:
            attributes[name] = bool(number) if kind == _ATTRIBUTE_BOOLEAN else number
    numbers = None if vector is None else np.frombuffer(vector, np.float32)
    return Item(title, text, categories, attributes, published / 1000 or None, numbers)


class _Events:
    """Sessions as flat arrays, oldest first. Session s is `items[starts[s]:starts[s + 1]]`."""

    item_count: int
    """Items are numbered from 0, anew in each fit."""
    starts: NDArray[np.int64]
    items: NDArray[np.int64]
    weights: NDArray[np.float32]
    """Above 0. A plain view weighs 1."""
    times: NDArray[np.float64]
    """Seconds since 1970, or NaN."""
    types: NDArray[np.uint32]
    """See `type_code`. A view is 0."""

    def __init__(self, columns: Columns, item_count: int) -> None:
        starts, _, items, times, weights, types = columns
        self.item_count = item_count
        self.starts = np.frombuffer(starts, np.int64).copy()
        # Unsigned 32-bit numbers would wrap around in a caller's arithmetic.
        self.items = np.frombuffer(items, np.uint32).astype(np.int64)
        self.weights = np.frombuffer(weights, np.float32).copy()
        stamps = np.frombuffer(times, np.int64)
        self.times = stamps / 1000
        self.times[stamps < _FIRST_TIME] = np.nan
        self.types = np.frombuffer(types or bytes(len(items)), np.uint32).copy()

    def sessions(self) -> list[NDArray[np.int64]]:
        """The items of each session."""
        return [self.items[start:end] for start, end in itertools.pairwise(self.starts.tolist())]

    def _matrix(self, rows: NDArray[np.int64], row_count: int) -> Any:
        from scipy.sparse import csr_array

        # Many libraries take only 32-bit indices, and SciPy keeps the type that it is given.
        index = np.int32 if max(row_count, self.item_count) < 2**31 else np.int64
        places = rows.astype(index), self.items.astype(index)
        return csr_array((self.weights, places), shape=(row_count, self.item_count))


class Data(_Events):
    """What `fit` learns from. No session is empty, but an item may be in none."""

    user_count: int
    users: NDArray[np.int64]
    """For each session, a number from 0, or -1 if it is anonymous."""
    threads: int
    """How many the engine was told to use."""

    def __init__(
        self,
        columns: Columns,
        item_count: int,
        user_count: int,
        threads: int,
        read_item: Callable[[int], list[Any]],
        hear_progress: Callable[[int, int], None],
    ) -> None:
        super().__init__(columns, item_count)
        self.user_count = user_count
        self.users = np.frombuffer(columns[1], np.uint32).astype(np.int64)
        self.users[self.users == _NONE] = -1
        self.threads = threads
        self._read_item = read_item
        self._hear_progress = hear_progress

    def matrix(self, by: Literal["user", "session"] = "user") -> Any:
        """The summed weights as SciPy's `csr_array`, with a column for each item.

        By user, each anonymous session has a row of its own, after those of the users.
        """
        if by == "session":
            rows, row_count = np.arange(len(self.users)), len(self.users)
        elif by == "user":
            is_anonymous = self.users < 0
            rows = np.where(is_anonymous, self.user_count + is_anonymous.cumsum() - 1, self.users)
            row_count = self.user_count + int(is_anonymous.sum())
        else:
            raise ValueError(f'by must be "user" or "session", not {by!r:.80}')
        return self._matrix(rows.repeat(np.diff(self.starts)), row_count)

    def item(self, number: int) -> Item:
        """Reads an item's description from the database, which is possible only during `fit`."""
        return _item_from(self._read_item(number))

    def progress(self, done: int, total: int) -> None:
        """Tells whoever trains how far the fit is."""
        self._hear_progress(done, total)


class Query(_Events):
    """One person's latest sessions. The last is the live one, and may be empty."""

    allowed: NDArray[np.bool_]
    """For each item, whether it may be offered. The others are dropped from any answer."""
    k: int
    """How many allowed items are wanted."""
    kind: Literal["next", "next_session", "similar", "together"]
    """Asks what follows, what the next visit wants, or what is like or goes with `live`."""
    now: float
    """About the time of the newest event, or NaN."""

    def __init__(
        self, columns: Columns, item_count: int, mask: bytes, k: int, flags: int, now: int
    ) -> None:
        super().__init__(columns, item_count)
        bits = np.frombuffer(mask, np.uint64).astype("<u8", copy=False).view(np.uint8)
        self.allowed = np.unpackbits(bits, count=item_count, bitorder="little").view(np.bool_)
        self.k = k
        self.now = now / 1000 or np.nan
        if flags & _QUERY_SIMILAR:
            self.kind = "similar"
        elif flags & _QUERY_TOGETHER:
            self.kind = "together"
        else:
            self.kind = "next_session" if flags & _QUERY_NEXT_SESSION else "next"

    @property
    def live(self) -> NDArray[np.int64]:
        """The items of the live session."""
        return self.items[self.starts[-2] :]

    def matrix(self) -> Any:
        """This person as one row, like those of `Data.matrix`."""
        return self._matrix(np.zeros_like(self.items), 1)
