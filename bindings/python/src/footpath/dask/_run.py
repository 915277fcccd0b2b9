"""The stages of one run, as Dask futures. A future that is dropped frees its data."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import dask.config
from distributed import Client, Future, as_completed

from .._engine import Engine
from .._errors import Error
from .._library import Json
from .._long_calls import Progress
from . import _tasks
from ._state import State

# How many parcels one task joins, which bounds its memory.
_FAN_IN = 8


class Run:
    """`site` is the client's own database: it has every item and the ledger, and no events."""

    def __init__(self, client: Client, job: _tasks.Job, site: Engine, progress: Progress) -> None:
        self._client = client
        self._job = job
        self._site = site
        self._progress = progress
        self._futures: weakref.WeakSet[Future] = weakref.WeakSet()
        self._events: list[list[Future]] = [[] for _ in range(job.parts)]
        self._counts: list[list[Future]] = [[] for _ in range(job.shards)]
        self._items: list[Future] = []

    def cancel(self) -> None:
        # Client.cancel on futures that depend on each other makes the scheduler drop the client.
        for future in list(self._futures):
            future.release()

    def parse(self, paths: Sequence[str]) -> list[Json]:
        """Shuffles the files' events by visitor, and gives `site` their items."""
        ledger = self._send(self._site.pack("ledger")[0])
        waiting = [self._start_parsing(path, ledger) for path in paths][::-1]
        reports, items = [], []
        for done, path in enumerate(paths):
            self._progress("parsing", done, len(paths))
            parsed, report, read = self._accept(path, *waiting.pop())
            reports.append(report)
            origin = (path, _tasks.hash_of(read))
            items.append(self._submit(_tasks.share_of, parsed, None, *origin))
            for part, events in enumerate(self._events):
                events.append(self._submit(_tasks.share_of, parsed, part, *origin))
        self._progress("parsing", len(paths), len(paths))
        self._site.unpack(self._client.gather(self._join(items, _tasks.join_items)))
        return reports

    def sample(self, most_events: int, state: State | None) -> tuple[int, list[bytes]]:
        """How many events the sampled parts have, and those of some of their visitors.

        Parts are alike, so the first tells how many to take.
        """

        def start(part: int) -> Future:
            before = None if state is None else state.files_of(part)[0]
            arguments = (self._job, part, most_events, before, *self._events[part])
            return self._submit(_tasks.sample, *arguments)

        [(events, first)] = self._gather("sampling", [start(0)])
        parts = min(self._job.parts, most_events // max(events, 1))
        others = self._gather("sampling", [start(part) for part in range(1, parts)])
        total = events + sum(more for more, _ in others)
        return total, [first, *(parcel for _, parcel in others)]

    def count(self, items: bytes, plan: bytes, state: State | None) -> list[Json]:
        """Counts each part, and shuffles the counts by shard."""
        common = (self._send(plan), self._send(items))
        reports = [self._start_counting(part, common, state) for part in range(self._job.parts)]
        # The sums start as their counts arrive, so that those need not all be held.
        self._counts = [self._join(counts, _tasks.add_up, False) for counts in self._counts]
        counted = self._gather("counting", reports)
        # The parts have the events of earlier runs too, so they know best who opened each page.
        self._site.unpack(self._client.gather(self._join(self._items, _tasks.join_items)))
        self._items.clear()
        return counted

    def prune(self) -> list[bytes]:
        pruned = [self._submit(_tasks.add_up, self._job, True, *counts) for counts in self._counts]
        self._counts.clear()
        return self._gather("summing", pruned)

    def _start_parsing(self, path: str, ledger: Future) -> tuple[Future, Future]:
        parsed = self._submit(_tasks.parse, self._job, path, ledger)
        return parsed, self._submit(_tasks.summary_of, parsed)

    def _accept(self, path: str, parsed: Future, summary: Future) -> tuple[Future, Json, bytes]:
        report, ledger = summary.result()
        try:
            self._site.unpack([ledger])
        except Error as error:
            if error.name != "bad_input":
                raise
            # It shares lines with an earlier file, so it is read again by a worker that knows them.
            parsed, summary = self._start_parsing(path, self._send(self._site.pack("ledger")[0]))
            report, ledger = summary.result()
            self._site.unpack([ledger])
        return parsed, report, ledger

    def _start_counting(self, part: int, common: Sequence[Future], state: State | None) -> Future:
        files = (None, None) if state is None else state.files_of(part)
        counted = self._submit(_tasks.count, self._job, *files, *common, *self._events[part])
        self._events[part].clear()
        for shard, counts in enumerate(self._counts):
            counts.append(self._submit(_tasks.counts_of, counted, shard))
        self._items.append(self._submit(getattr, counted, "items"))
        return self._submit(getattr, counted, "report")

    def _join(self, parcels: list[Future], task: Callable[..., bytes], *more: Any) -> list[Future]:
        """Joins parcels in a tree, until one more task could take them all."""
        while len(parcels) > _FAN_IN:
            groups = (parcels[at : at + _FAN_IN] for at in range(0, len(parcels), _FAN_IN))
            parcels = [self._submit(task, self._job, *more, *group) for group in groups]
        return parcels

    def _gather(self, stage: str, futures: list[Future]) -> list[Any]:
        self._progress(stage, 0, len(futures))
        results = {}
        for future in as_completed(futures):
            results[future.key] = future.result()
            self._progress(stage, len(results), len(futures))
        return [results[future.key] for future in futures]

    def _send(self, parcel: bytes) -> Future:
        # Scattered data would be lost with its worker. A task's argument stays with the scheduler.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self._submit(bytes, parcel)

    def _submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        future = self._client.submit(task, *arguments, pure=False)
        self._futures.add(future)
        return future
