"""A table of items as an array of footpath_item."""

import ctypes
from ctypes import POINTER, c_char_p, c_float, c_int64, c_size_t, c_uint32
from datetime import date
from typing import Any

from ._library import text, texts, to_json
from ._tables import ABSENT, Table, attribute_value, read_table
from ._vectors import floats

ItemTime = date | float

_VECTOR_COLUMNS = ("vector", "embedding", "embeddings")
_COLUMNS = (
    "item", "title", "text", "categories", "category", "hidden", "published", "expires",
    "attributes", *_VECTOR_COLUMNS,
)  # fmt: skip
_VISIBILITY = {None: 0, False: 1, True: 2}
_NO_TIME = -(2**63)


class _Item(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("visibility", c_uint32),
        ("item", c_char_p),
        ("title", c_char_p),
        ("text", c_char_p),
        ("categories", POINTER(c_char_p)),
        ("category_count", c_size_t),
        ("published", c_int64),
        ("expires", c_int64),
        ("attributes", c_char_p),
        ("vector", POINTER(c_float)),
        ("vector_size", c_size_t),
    )


def _time(milliseconds: int | None) -> int:
    return 0 if milliseconds is None else milliseconds or _NO_TIME


def _attributes(row: dict[str, Any]) -> bytes | None:
    others = {name: value for name, value in row.items() if name not in _COLUMNS}
    given = others | dict(row.get("attributes") or {})
    values = {name: attribute_value(value) for name, value in given.items() if value is not ABSENT}
    return to_json(values) if values else None


def _categories(row: dict[str, Any]) -> Any:
    """A frame that was read from a file of items has that file's column."""
    cell = row.get("category")
    if isinstance(cell, str | int):
        return [part.strip() for part in str(cell).split("|") if part.strip()]
    return row.get("categories") if cell is None else cell


def _vector(row: dict[str, Any]) -> dict[str, Any]:
    given = next((row[name] for name in _VECTOR_COLUMNS if row.get(name) is not None), None)
    if given is None:
        return {}
    numbers = floats(given, row.get("item"))
    size = len(numbers)
    return {"vector": (c_float * size).from_buffer_copy(numbers), "vector_size": size}


def _item(row: dict[str, Any]) -> _Item:
    hidden, categories = row.get("hidden"), _categories(row)
    if hidden not in _VISIBILITY:
        raise TypeError(f"hidden must be True, False or None, not {hidden!r:.80}")
    return _Item(
        ctypes.sizeof(_Item),
        _VISIBILITY[hidden],
        *(text(row.get(name), name) for name in ("item", "title", "text")),
        *(() if categories is None else texts(categories, "categories")),
        published=_time(row.get("published")),
        expires=_time(row.get("expires")),
        attributes=_attributes(row),
        **_vector(row),
    )


def item_array(table: Table) -> tuple[Any, c_size_t]:
    columns = read_table(table, _COLUMNS, others=True)
    rows = zip(*columns.values(), strict=True)
    items = [_item(dict(zip(columns, row, strict=True))) for row in rows]
    return (_Item * len(items))(*items), c_size_t(len(items))
