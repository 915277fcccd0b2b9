"""Reads rows, and the columns of pandas, Polars, Arrow and NumPy, without importing any of them."""

import struct
from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, timezone
from typing import Any

from ._errors import invalid

Table = Any
"""A data frame, an Arrow table, a mapping of names to columns, or an iterable of mappings."""

Column = tuple[Any, ...]

# The order of native/observe.c.
EVENT_COLUMNS = (
    "user", "session", "item", "type", "text", "time", "weight", "bytes", "rating", "quantity",
    "request",
)  # fmt: skip

ABSENT: Any = object()
"""In a column that was made from rows: this row lacks the key."""

_TIME_COLUMNS = ("time", "published", "expires")
_NUMBER_COLUMNS = ("weight", "rating", "quantity")
_LAST_SECOND = 253_402_300_799  # of the year 9999
_EXACT_FLOATS = 2**53
_NOT_A_TIME = -(2**63)


def milliseconds(time: Any, name: str = "time") -> int | None:
    if time is None or time != time:  # NaN and NaT
        return None
    if isinstance(time, datetime):
        time = time.timestamp()
    elif isinstance(time, date):
        time = datetime(time.year, time.month, time.day, tzinfo=timezone.utc).timestamp()
    elif not hasattr(time, "__float__") or isinstance(time, str | bool) or _kind(time) == "M":
        raise TypeError(f"{name} must be a datetime or seconds since 1970, not {time!r:.80}")
    if not abs(time) <= _LAST_SECOND:
        raise invalid(f"the time {time} is out of range; give seconds since 1970, not milliseconds")
    # Down, as data frames round, once the noise of a float is gone.
    return round(float(time) * 1e6) // 1000


def read_table(table: Table, known: Collection[str], *, others: bool = False) -> dict[str, Column]:
    """Columns of one length, with None for what is missing and times in milliseconds.

    With `others`, columns that are not known are taken too, with their values as they are.
    """
    columns = _columns_of(table, known)
    for name in columns:
        # Passing over "timestamp" or "user_id" would store the wrong events without a word.
        if name not in known and not others:
            raise invalid(f"unknown column {name!r}; drop it, or rename it to {', '.join(known)}")
    result = {name: _read_column(name, column, name in known) for name, column in columns.items()}
    lengths = {name: len(column) for name, column in result.items()}
    if len(set(lengths.values())) > 1:
        raise invalid(f"the columns differ in length: {lengths}")
    return result


def _columns_of(table: Table, known: Collection[str]) -> Mapping[str, Any]:
    if isinstance(table, Mapping):
        return table
    names = getattr(table, "column_names", getattr(table, "columns", None))
    if names is not None:
        return {name: table[name] for name in names}
    rows = list(table)
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        raise TypeError("expected a data frame, a mapping of columns, or rows that are mappings")
    gaps = {name: None if name in known else ABSENT for name in set().union(*rows)}
    return {name: [row.get(name, gap) for row in rows] for name, gap in gaps.items()}


def _read_column(name: str, column: Any, is_known: bool) -> Column:
    if isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise TypeError(f"the column {name!r} must be a list, not {column!r:.80}")
    if not is_known:
        values = _values(column)
        return tuple(map(_as_written, values) if _is_single_precision(column) else values)
    if getattr(column, "ndim", 1) == 2 and _kind(column) == "f":
        return tuple(column)  # a matrix of vectors, which would take 8 times the memory as lists
    if name in _TIME_COLUMNS:
        times = _native_times(column)
        if times is None:
            times = (milliseconds(value, name) for value in _values(column))
        return tuple(times)
    values = _values(column)
    if float not in set(map(type, values)):
        return tuple(values)
    if name in _NUMBER_COLUMNS:
        return tuple(value if value == value else None for value in values)
    return tuple(_whole_number(name, value) if type(value) is float else value for value in values)


def _library_of(column: Any) -> str:
    return type(column).__module__.partition(".")[0]


def _kind(array: Any) -> str | None:
    return getattr(getattr(array, "dtype", None), "kind", None)


def _is_single_precision(array: Any) -> bool:
    kind = str(getattr(array, "dtype", getattr(array, "type", ""))).lower()
    return kind in ("float32", "float", "float[pyarrow]")


def _as_written(value: float | None) -> float | None:
    """In single precision 19.99 is 19.9899997, which a condition on 19.99 would miss."""
    if value is None:
        return None
    short = float(f"{value:.7g}")
    return short if struct.pack("f", short) == struct.pack("f", value) else float(value)


def attribute_value(value: Any) -> Any:
    """None for NaN, NaT and NA, which JSON lacks."""
    if isinstance(value, Iterable):
        return value
    if type(value).__name__ == "NAType" or value != value:
        return None
    return _as_written(value) if _is_single_precision(value) else value


def _values(column: Any) -> list[Any]:
    values: list[Any]
    match _library_of(column):
        case "pandas":
            values = column.astype(object).to_numpy(na_value=None).tolist()
        case "polars":
            values = column.to_list()
        case "pyarrow":
            values = column.to_pylist()
        case "numpy":
            values = column.tolist()
        case _:
            values = list(column)
    return values


def _native_times(column: Any) -> Iterable[int | None] | None:
    """Converts a column of timestamps as a whole, many times faster than through datetime."""
    times: list[int | None]
    match _library_of(column):
        case "polars" if column.dtype.is_temporal():
            times = column.dt.epoch("ms").to_list()
        case "pyarrow" if str(column.type).startswith("timestamp"):
            times = column.cast("timestamp[ms]", safe=False).cast("int64").to_pylist()
        case "pandas" | "numpy" if _kind(column) == "M":
            array = column.to_numpy("datetime64[ms]") if hasattr(column, "to_numpy") else column
            numbers = array.astype("datetime64[ms]").astype("int64").tolist()
            times = [None if number == _NOT_A_TIME else number for number in numbers]
        case _:
            return None
    return times


def _whole_number(name: str, value: float) -> int | None:
    """A column of whole numbers turns into floats when it has gaps."""
    if value != value:
        return None
    if not value.is_integer() or abs(value) >= _EXACT_FLOATS:
        raise invalid(f"the column {name!r} holds the float {value}; read it as text or integers")
    return int(value)
