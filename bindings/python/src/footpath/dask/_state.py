"""The folder that carries events and counts from one run to the next.

A run writes a folder of its own beside the last one's, and then names it in current.json. So one
that fails changes nothing. No database is opened in place: its user works on a copy.
The library's forget knows this layout (sdk/engine/privacy/state_folders.cpp).
"""

import contextlib
import fcntl
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._errors import error_for, invalid

_BUSY = 7
_RUNS = "run-" + "[0-9a-f]" * 32


@dataclass(frozen=True)
class PartFiles:
    """One part's database and counts."""

    folder: Path

    def fetch(self, database: Path) -> bytes:
        self._require(self.folder)
        shutil.copyfile(self.folder / "events.db", database)
        counts = self.folder / "counts"
        return counts.read_bytes() if counts.exists() else b""  # forget removes them

    def store(self, database: Path, counts: list[bytes]) -> None:
        self._require(self.folder.parent)
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            draft = Path(scratch, "part")
            draft.mkdir()
            shutil.copyfile(database, draft / "events.db")
            with (draft / "counts").open("wb") as file:
                file.writelines(counts)
            try:
                draft.rename(self.folder)
            except OSError:
                # A task that is run again finds its own earlier work.
                if not self.folder.is_dir():
                    raise

    @staticmethod
    def _require(folder: Path) -> None:
        if not folder.is_dir():
            raise invalid(f"a worker cannot see {folder}; all must share the state folder")


class State:
    def __init__(self, folder: Path) -> None:
        self._pointer = folder / "current.json"
        current = json.loads(self._pointer.read_text()) if self._pointer.exists() else {}
        self.parts: int | None = current.get("parts")
        self.shards: int | None = current.get("shards")
        self._last: Path | None = folder / current["run"] if current else None
        self._next = folder / f"run-{uuid.uuid4().hex}"
        self._next.mkdir(mode=0o770)  # it holds events

    def fetch_site(self, database: Path) -> None:
        if self._last is not None:
            shutil.copyfile(self._last / "site.db", database)

    def files_of(self, part: int) -> tuple[PartFiles | None, PartFiles]:
        """As the last run left them, and for this one to write."""
        name = f"part-{part}"
        return PartFiles(self._last / name) if self._last else None, PartFiles(self._next / name)

    def commit(self, site: Path, parts: int, shards: int) -> None:
        shutil.copyfile(site, self._next / "site.db")
        draft = self._next / self._pointer.name
        draft.write_text(json.dumps({"run": self._next.name, "parts": parts, "shards": shards}))
        draft.replace(self._pointer)
        self._last = self._next

    def remove_other_runs(self) -> None:
        for run in self._pointer.parent.glob(_RUNS):
            if run != self._last:
                shutil.rmtree(run, ignore_errors=True)


@contextlib.contextmanager
def open_state(folder: Path) -> Iterator[State]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # forget removes the file when it is done with it.
            held = os.fstat(lock.fileno()).st_nlink > 0
        except BlockingIOError:
            held = False
        if not held:
            raise error_for(_BUSY, "busy", f"another run, or forget, is using {folder}")
        state = State(folder)
        try:
            yield state
        finally:
            state.remove_other_runs()
