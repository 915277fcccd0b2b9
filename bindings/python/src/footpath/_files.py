"""What is done to a database's file without an engine, as it may be too damaged to open."""

from typing import Any

from ._library import Json, Path, call_for_json, file_name, given
from ._long_calls import Progress, with_progress


def restore(path: Path, backup: Path, *, progress: Progress | None = None, **options: Any) -> Json:
    """Replaces the content of a database, which may be in use, with a backup's, in one step."""
    names = file_name(path), file_name(backup)
    return with_progress(progress, call_for_json, "footpath_restore", *names, given(options))


def check(path: Path, *, progress: Progress | None = None, **options: Any) -> Json:
    """Verifies all that a database stores. Damage is no error: see "sound" and "problems"."""
    return with_progress(progress, call_for_json, "footpath_check", file_name(path), given(options))
