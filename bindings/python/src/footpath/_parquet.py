"""Hands Parquet files to the importer as the text that it reads."""

import contextlib
import json
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from ._errors import error_for
from ._library import Json, Path

_MAGIC = b"PAR1\x15"
_BAD_INPUT = 3


def import_with_parquet(
    paths: Path | Iterable[Path],
    options: dict[str, Any],
    run: Callable[[list[Path], dict[str, Any]], Json],
) -> Json:
    """Calls `run` with a temporary copy in place of each Parquet file, in the options too."""
    chosen = options.get("file_names") or {}
    names: dict[str, str] = {}
    with contextlib.ExitStack() as copies:

        def readable(path: Path) -> Path:
            if not _is_parquet(path):
                return path
            folder = copies.enter_context(tempfile.TemporaryDirectory(prefix="footpath-"))
            copy = os.path.join(folder, "rows")
            _write_as_text(os.fsdecode(path), copy)
            name = os.fsencode(path).decode(errors="replace")
            names[copy] = chosen.get(name, name)
            return copy

        def each(given: Path | Iterable[Path]) -> list[Path]:
            paths = [given] if isinstance(given, str | os.PathLike) else given
            return [readable(path) for path in paths]

        lists = {
            kind: [os.fsdecode(path) for path in each(options[kind])]
            for kind in ("items", "users", "pages")
            if options.get(kind) is not None
        }
        files = each(paths)
        report = run(files, options | lists | ({"file_names": chosen | names} if names else {}))
    for part in (report, *report.get("also", {}).values()) if names else ():
        # A report of pages only counts its files.
        for file in part["files"] if isinstance(part["files"], list) else ():
            if file["path"] in names.values():
                file["format"] = "Parquet"
    return report


def _is_parquet(path: Path) -> bool:
    # A pipe cannot be read twice, and the importer tells what is wrong with any other path.
    if not isinstance(path, str | bytes | os.PathLike) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def _write_as_text(name: str, copy: str) -> None:
    try:
        import pyarrow
        import pyarrow.csv
        import pyarrow.parquet
    except ImportError as error:
        message = f"{name} is Parquet, which needs pyarrow: pip install pyarrow"
        raise error_for(_BAD_INPUT, "bad_input", message) from error
    with open(copy, "wb") as out:
        try:
            source = pyarrow.parquet.ParquetFile(name)
            # CSV is many times faster, but has no lists.
            is_flat = not any(pyarrow.types.is_nested(one.type) for one in source.schema_arrow)
            for number, batch in enumerate(_batches(pyarrow, source)):
                if is_flat:
                    options = pyarrow.csv.WriteOptions(include_header=number == 0)
                    pyarrow.csv.write_csv(batch, out, options)
                else:
                    lines = (json.dumps(_plain(row)) + "\n" for row in batch.to_pylist())
                    out.write("".join(lines).encode())
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno is not None:
                raise
            message = f"{name} cannot be read as Parquet: {error}"
            raise error_for(_BAD_INPUT, "bad_input", message) from error


def _batches(pyarrow: Any, source: Any) -> Iterator[Any]:
    """With times in UTC, and without the row numbers that pandas stores."""

    def simplified(column: Any) -> Any:
        if pyarrow.types.is_timestamp(column.type):
            return column.cast(pyarrow.timestamp("ms"), safe=False)
        if pyarrow.types.is_floating(column.type):
            # Ids with gaps have become floats, and long ones would be written with an exponent.
            with contextlib.suppress(pyarrow.ArrowException):
                return column.cast(pyarrow.int64())
        if pyarrow.types.is_float32(column.type):
            # Merely widened, 19.99 would be 19.9899997, which a condition on 19.99 would miss.
            return column.cast(pyarrow.string()).cast(pyarrow.float64())
        return column

    for batch in source.iter_batches():
        names = [name for name in batch.schema.names if not name.startswith("__index_level_")]
        yield pyarrow.record_batch([simplified(batch[name]) for name in names], names)


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            return None
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    return value if value is None or isinstance(value, str | int) else str(value)
