"""Calls into footpath.h through ctypes, which releases the GIL.

An argument is bytes, None, a ctypes value, or a Handle, which stands for its engine.
"""

import ctypes
import json
import operator
import os
from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p, c_size_t, c_void_p
from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Any

from . import _native
from ._errors import error_for, invalid
from ._watch import WatchedHandle

Id = str | int
Path = str | os.PathLike[str]
Json = dict[str, Any]

# Symbols are also sought in what a module links, so this is the library that the module uses.
_library = ctypes.CDLL(_native.__file__)
_library.footpath_version.restype = c_char_p
_library.footpath_error_name.restype = c_char_p
_library.footpath_error_message.restype = c_char_p
_library.footpath_error_free.restype = None
_library.footpath_free.restype = None


def version() -> str:
    """The library's version, such as "1.1.0"."""
    return str(_library.footpath_version(), "utf-8")


def call(name: str, *arguments: Any) -> None:
    if arguments and isinstance(arguments[0], WatchedHandle):
        with arguments[0] as handle:
            return call(name, handle, *arguments[1:])
    if arguments and isinstance(arguments[0], _native.Handle):
        with arguments[0] as engine:
            return call(name, c_void_p(engine), *arguments[1:])
    function = getattr(_library, name)
    function.restype = c_void_p
    error = c_void_p(function(*arguments))
    if not error:
        return None
    try:
        raise error_for(
            _library.footpath_error_code(error),
            _library.footpath_error_name(error).decode(),
            _library.footpath_error_message(error).decode(),
        )
    finally:
        _library.footpath_error_free(error)


def call_for_text(name: str, *arguments: Any) -> str:
    result = c_char_p()
    try:
        call(name, *arguments, byref(result))
        return (result.value or b"").decode()
    finally:
        _library.footpath_free(result)


def call_for_json(name: str, *arguments: Any) -> Json:
    result: Json = json.loads(call_for_text(name, *arguments))
    return result


def _whole(encoded: bytes, name: str) -> bytes:
    if b"\0" in encoded:
        raise invalid(f"{name} must not hold a zero character")
    return encoded


def text(value: Id | None, name: str) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, str):
        return _whole(value.encode(), name)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a str or an int, not {value!r:.80}")
    return b"%d" % operator.index(value)


def id_text(value: Id | None) -> str | None:
    """An id as JSON must have it."""
    encoded = text(value, "an id")
    return None if encoded is None else encoded.decode()


def file_name(path: Path) -> bytes:
    return _whole(os.fsencode(path), "a path")


def array(values: list[Any]) -> tuple[Any, c_size_t]:
    return (c_char_p * len(values))(*values), c_size_t(len(values))


def id_list(values: Iterable[Id], name: str) -> list[Id]:
    if isinstance(values, str | bytes):
        raise TypeError(f"{name} must be a list, not {values!r:.80}")
    return list(values)


def texts(values: Iterable[Id], name: str) -> tuple[Any, c_size_t]:
    return array([text(value, name) for value in id_list(values, name)])


def end_to_end(parcels: Iterable[bytes]) -> tuple[bytes, c_size_t]:
    joined = parcels if isinstance(parcels, bytes) else b"".join(parcels)
    return joined, c_size_t(len(joined))


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        if isinstance(value, datetime):
            value = datetime.fromtimestamp(value.timestamp(), timezone.utc)
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"{value!r:.80} cannot be an option or an attribute")


def to_json(value: Mapping[str, Any] | list[Json]) -> bytes:
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False).encode()


def given(options: Mapping[str, Any], **more: Any) -> bytes:
    """The options that are not None, as JSON. The library has the defaults of the others."""
    pairs = (*options.items(), *more.items())
    return to_json({key: value for key, value in pairs if value is not None})
