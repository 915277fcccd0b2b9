"""What is stored of a class."""

import collections
import json
import pickle
import struct
import zlib

import footpath
import numpy as np
import pytest
from footpath.recommender._state import from_bytes, to_bytes
from recommenders import Counts, items_of
from scipy import sparse

TABLE = np.array([[0, 1.5, 0], [2, 0, 3]], np.float32)


def stored_and_read(value):
    return from_bytes(bytearray(to_bytes(value, "it")))


def test_plain_values_come_back_with_their_types():
    value = {(1, "a"): [None, True, 2**70, -np.inf, "é\0\ud800", b"\xff", ("list", 1)], 2: {}}
    value[np.int16(3)] = [np.float64(0.1), np.bool_(True), np.str_("x")]
    assert repr(stored_and_read(value)) == repr(value)


@pytest.mark.parametrize(
    "array",
    [
        TABLE,
        TABLE.T,
        TABLE[:, ::2],
        TABLE.astype(">i2"),
        np.zeros((0, 4)),
        np.array(7),
        np.array(["a", "bc"]),
        np.array(["2024-03-05"], "datetime64[D]"),
    ],
)
def test_an_array_comes_back_aligned_and_writable(array):
    _, read = stored_and_read([b"odd", array])
    np.testing.assert_array_equal(read, array, strict=True)
    assert read.flags.aligned and read.flags.writeable


@pytest.mark.parametrize(
    "kind", [sparse.csr_array, sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix]
)
def test_a_sparse_matrix_comes_back_as_its_kind(kind):
    read = stored_and_read(kind(TABLE))
    assert type(read) is kind
    np.testing.assert_array_equal(read.toarray(), TABLE, strict=True)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.array([{}]), "is an array of object"),
        (collections.defaultdict(int), "is of the type collections.defaultdict"),
        (print, "is of the type builtins.builtin_function"),
    ],
)
def test_what_would_need_pickling_is_refused_by_its_path(trained, value, message):
    class Hoarder(Counts):
        def fit(self, data):
            self.layers = [0, value]

    trained.register(Hoarder)
    with pytest.raises(TypeError, match=rf"\['layers'\]\[1\] {message}.* save\(\)"):
        trained.train("hoarder")
    assert [model["name"] for model in trained.models()] == ["popular"]


def test_a_class_may_save_and_load_itself(trained):
    class Own(Counts):
        def save(self):
            return bytes(self.views.tolist())

        @classmethod
        def load(cls, state):
            made = cls()
            made.views = list(state)
            return made

    trained.register(Own)
    trained.train("own")
    assert items_of(trained.recommend(model="own", fallback=False)) == ["a", "b", "c"]
    trained.register(Counts, name="own")
    with pytest.raises(footpath.Error, match=r"has no load\(state\)") as caught:
        trained.recommend(model="own")
    assert caught.value.name == "damaged"


def with_tree(tree, blocks=b""):
    """A state whose checksum is right."""
    text = json.dumps(tree).encode()
    rest = text + bytes(-(24 + len(text)) % 16) + blocks
    return bytearray(struct.pack("<8sQQ", b"pystate1", zlib.crc32(rest), len(text)) + rest)


def integers(first, count):
    return ["array", "<i4", [count], "C", 4 * first]


def test_only_data_is_read():
    assert list(from_bytes(with_tree(integers(1, 1), struct.pack("<2i", 5, 6)))) == [6]
    one_entry = ["sparse", "csr", False, [1, 2], integers(0, 1), integers(1, 1), integers(2, 2)]
    assert from_bytes(with_tree(one_entry, struct.pack("<4i", 5, 1, 0, 1)))[0, 1] == 5
    for wrong in (
        bytearray(pickle.dumps(TABLE)),
        bytearray(to_bytes(TABLE, "it")[:-1] + b"x"),
        with_tree(["array", "O", [1], "C", 0], bytes(8)),
        with_tree(integers(0, 9), bytes(8)),
        with_tree(["call", "print"]),
        with_tree(["dict", 1]),
        with_tree(one_entry, struct.pack("<4i", 5, 99, 0, 1)),
    ):
        with pytest.raises(ValueError):
            from_bytes(wrong)
