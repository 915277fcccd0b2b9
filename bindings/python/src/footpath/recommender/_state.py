"""A model's state as bytes. They hold only data, so reading them runs no code of their choosing.

After the prefix come a JSON tree and the blocks of raw bytes that it points to, each aligned to 16.
In the tree, a value that JSON has no word for is a list that begins with its kind.
"""

import json
import math
import struct
import sys
import zlib
from typing import Any

import numpy as np

_FORMAT = b"pystate1"
_PREFIX = struct.Struct("<8sQQ")  # the format, the CRC-32 of the rest, and the tree's size
_ALIGNMENT = 16
_ARRAY_KINDS = "biufcmMSU"  # not objects or records
_SPARSE_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)


class _Writer:
    def __init__(self) -> None:
        self.blocks: list[Any] = []
        self._size = 0

    def node(self, value: Any, path: str) -> Any:
        # A subclass, such as defaultdict, would come back without its behaviour.
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind in (list, tuple):
            members = (self.node(one, f"{path}[{at}]") for at, one in enumerate(value))
            return [kind.__name__, *members]
        if kind is dict:
            pairs = (
                [self.node(key, f"a key of {path}"), self.node(one, f"{path}[{key!r:.40}]")]
                for key, one in value.items()
            )
            return ["dict", *pairs]
        if kind is bytes:
            return ["bytes", self._block(value), len(value)]
        if kind is np.ndarray or isinstance(value, np.generic):
            return ["array" if kind is np.ndarray else "scalar", *self._array(value, path)]
        # No one has a sparse matrix without having imported this.
        sparse = sys.modules.get("scipy.sparse")
        if sparse is not None and sparse.issparse(value):
            packed = value if value.format == "csc" else value.tocsr()
            arrays = (self.node(one, path) for one in (packed.data, packed.indices, packed.indptr))
            shape = [int(size) for size in value.shape]
            return ["sparse", value.format, isinstance(value, sparse.spmatrix), shape, *arrays]
        raise TypeError(f"{path} is of the type {kind.__module__}.{kind.__qualname__}")

    def _array(self, value: Any, path: str) -> list[Any]:
        array = np.asarray(value)
        if array.dtype.kind not in _ARRAY_KINDS:
            raise TypeError(f"{path} is an array of {array.dtype}")
        order: Any = "F" if array.flags.fnc else "C"
        start = self._block(array.ravel(order).view(np.uint8))
        return [array.dtype.str, array.shape, order, start]

    def _block(self, data: Any) -> int:
        start, padding = self._size, _padding(len(data))
        self.blocks += [data, padding]
        self._size += len(data) + len(padding)
        return start


def _array_in(blocks: memoryview, spelled: str, shape: list[int], order: Any, start: int) -> Any:
    dtype = np.dtype(spelled)
    if dtype.kind not in _ARRAY_KINDS or min(shape, default=0) < 0:
        raise ValueError(f"it has an array of {dtype} and of shape {shape}")
    return np.frombuffer(blocks, dtype, math.prod(shape), start).reshape(shape, order=order)


def _sparse_from(form: str, is_matrix: bool, shape: list[int], arrays: tuple[Any, ...]) -> Any:
    from scipy import sparse

    if form == "csc":
        packed = (sparse.csc_matrix if is_matrix else sparse.csc_array)(arrays, tuple(shape))
    else:
        packed = (sparse.csr_matrix if is_matrix else sparse.csr_array)(arrays, tuple(shape))
    # SciPy's routines trust the indices, and its own check passes over those of an empty matrix.
    packed.check_format(full_check=True)
    if (packed.indptr[1:] < packed.indptr[:-1]).any():
        raise ValueError("it has a sparse matrix whose rows are out of order")
    return packed.asformat(form)


def _value(node: Any, blocks: memoryview) -> Any:
    match node:
        case None | bool() | int() | float() | str():
            return node
        case ["list", *members]:
            return [_value(one, blocks) for one in members]
        case ["tuple", *members]:
            return tuple(_value(one, blocks) for one in members)
        case ["dict", *pairs]:
            return {_value(key, blocks): _value(one, blocks) for key, one in pairs}
        case ["bytes", start, size]:
            return bytes(blocks[start : start + size])
        case ["array", *layout]:
            return _array_in(blocks, *layout)
        case ["scalar", *layout]:
            return _array_in(blocks, *layout)[()]
        case ["sparse", form, is_matrix, shape, *arrays] if form in _SPARSE_FORMATS:
            return _sparse_from(form, is_matrix, shape, tuple(_value(a, blocks) for a in arrays))
    raise ValueError(f"it has a value of an unknown kind: {node!r:.40}")


def to_bytes(state: Any, name: str) -> bytes:
    """Raises TypeError with the path, from `name`, of a value that cannot be stored."""
    writer = _Writer()
    tree = json.dumps(writer.node(state, name), separators=(",", ":")).encode()
    pieces = [tree, _padding(_PREFIX.size + len(tree)), *writer.blocks]
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    return b"".join([_PREFIX.pack(_FORMAT, checksum, len(tree)), *pieces])


def from_bytes(data: bytearray) -> Any:
    """The arrays share `data`. Raises ValueError if it is not what `to_bytes` wrote."""
    if len(data) < _PREFIX.size or not data.startswith(_FORMAT):
        raise ValueError("it was not stored by a recommender in Python")
    _, checksum, size = _PREFIX.unpack_from(data)
    rest = memoryview(data)[_PREFIX.size :]
    if zlib.crc32(rest) != checksum or size > len(rest):
        raise ValueError("its checksum is wrong")
    try:
        blocks = rest[size + len(_padding(_PREFIX.size + size)) :]
        return _value(json.loads(bytes(rest[:size])), blocks)
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"it is malformed ({error})") from error
