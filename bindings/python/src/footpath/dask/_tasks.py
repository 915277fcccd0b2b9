"""What workers run. Each task has a database of its own, and keeps nothing on the worker, so Dask
can run it again anywhere."""

import contextlib
import hashlib
import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from distributed import get_worker

from .._engine import Engine
from .._errors import Error, invalid
from .._library import Json
from ._state import PartFiles

_MOST_PARTS = 65_536


@dataclass(frozen=True)
class Job:
    stored_settings: Json
    plugin_paths: list[str]
    import_options: Json
    model: str
    settings: Json | None
    shards: int
    parts: int

    def open(self, path: Path, threads: int | None = 1) -> Engine:
        engine = Engine(path, threads=threads, plugin_paths=self.plugin_paths)
        engine.configure(**self.stored_settings)
        return engine


@dataclass(frozen=True)
class Parsed:
    report: Json
    ledger: bytes
    items: bytes
    events: list[bytes]  # for each part

    # Dask asks this to decide what to spill to disk, and which worker to move a task to.
    def __sizeof__(self) -> int:
        return sum(map(len, [self.ledger, self.items, *self.events]))


@dataclass(frozen=True)
class Counted:
    report: Json
    items: bytes
    counts: list[bytes]  # for each shard

    def __sizeof__(self) -> int:
        return sum(map(len, [self.items, *self.counts]))


@contextlib.contextmanager
def _scratch_path() -> Iterator[Path]:
    # Dask clears this folder after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        yield Path(folder, "scratch.db")


def parse(job: Job, path: str, ledger: bytes) -> Parsed:
    """Reads what the ledger does not know of one file, and shares its events among the parts."""
    with _scratch_path() as scratch, job.open(scratch) as engine:
        engine.unpack([ledger])
        try:
            report = engine.import_files(path, **job.import_options)
        except Error as error:
            # An empty file among others is usual, since logrotate leaves one.
            if not str(error).endswith("it is empty, or only a header"):
                raise
            report = {"warnings": [f"{path} is empty"]}
        events = engine.pack("events", parts=job.parts)
        return Parsed(report, engine.pack("ledger")[0], engine.pack("items")[0], events)


def summary_of(parsed: Parsed) -> tuple[Json, bytes]:
    return parsed.report, parsed.ledger


def share_of(parsed: Parsed, part: int | None, path: str, ledger_hash: bytes) -> bytes:
    """One part's events, or with None the items."""
    # After the loss of a worker a file is read again, and must give what it gave before.
    if hash_of(parsed.ledger) != ledger_hash:
        raise invalid(f"{path} changed during the run; give a copy of it, or run again")
    return parsed.items if part is None else parsed.events[part]


def hash_of(ledger: bytes) -> bytes:
    return hashlib.sha256(ledger).digest()


def join_items(job: Job, *items: bytes) -> bytes:
    with _scratch_path() as scratch, job.open(scratch) as engine:
        engine.unpack(items)
        return engine.pack("items")[0]


def sample(
    job: Job, part: int, most_events: int, before: PartFiles | None, *parcels: bytes
) -> tuple[int, bytes]:
    """How many events a part has, and those of as many of its visitors as `most_events` allows."""
    with _scratch_path() as scratch:
        if before is not None:
            before.fetch(scratch)
        with job.open(scratch) as engine:
            engine.expire()
            engine.unpack(parcels)
            events: int = engine.stats()["events"]
            # Visitors are dealt by their hash modulo the parts, so a multiple divides this part.
            pieces = min(max(1, math.ceil(events / most_events)), _MOST_PARTS // job.parts)
            return events, engine.pack("events", parts=job.parts * pieces)[part]


def count(
    job: Job, before: PartFiles | None, after: PartFiles | None, plan: bytes, *parcels: bytes
) -> Counted:
    """Counts one part's sessions. Counts by a pilot's `plan` are of no use to the next run."""
    with _scratch_path() as scratch:
        earlier = b"" if before is None else before.fetch(scratch)
        with job.open(scratch) as engine:
            # The client expired its items earlier, so this leaves none that its list lacks.
            engine.expire()
            engine.unpack(parcels)
            counts, report = engine.count_shards(
                job.model, settings=job.settings, shards=job.shards, earlier=[plan or earlier]
            )
            items = engine.pack("items")[0]
        if after is not None:
            after.store(scratch, [] if plan else counts)
        return Counted(report, items, counts)


def counts_of(counted: Counted, shard: int) -> bytes:
    return counted.counts[shard]


def add_up(job: Job, prune: bool, *counts: bytes) -> bytes:
    with _scratch_path() as scratch, job.open(scratch) as engine:
        return engine.sum_shard(counts, prune=prune)
