"""Vectors as data frames hold them, and as they save them."""

import sqlite3
import struct

import footpath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ITEMS = ["a", "b", "c"]
MATRIX = np.random.default_rng(1).normal(size=(3, 100)).astype("float32")
FRAME = pd.DataFrame({"item": ITEMS, "vector": list(MATRIX)})


def assert_stored(tmp_path, expected=MATRIX):
    """Reads the file as docs/reference/file-format.md describes it."""
    db = sqlite3.connect(f"file:{tmp_path / 'test.db'}?mode=ro", uri=True)
    query = "SELECT bytes FROM item_vectors JOIN items ON items.id = item_vectors.id / 256"
    blobs = [blob for (blob,) in db.execute(f"{query} ORDER BY name")]
    db.close()
    found = [np.frombuffer(b[4:], "<i2") / 32767 * struct.unpack("<f", b[:4])[0] for b in blobs]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.rename(columns={"vector": "embedding"}),
        FRAME.assign(vector=list(map(str, MATRIX))),
        pl.DataFrame({"item": ITEMS, "vector": MATRIX}),
        pa.table({"item": ITEMS, "vector": list(MATRIX)}),
        {"item": ITEMS, "vector": np.asfortranarray(MATRIX, "float64")},
        [{"item": item, "vector": row.tolist()} for item, row in zip(ITEMS, MATRIX, strict=True)],
    ],
)
def test_every_kind_of_table_gives_the_same_vectors(engine, tmp_path, table):
    engine.put_items(table)
    assert_stored(tmp_path)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: FRAME.to_csv(path, index=False),
        lambda path: FRAME.to_csv(path, sep=";", index=False),
        lambda path: FRAME.assign(vector=list(map(list, MATRIX))).to_csv(path, sep="\t"),
        lambda path: FRAME.to_json(path, orient="records", lines=True),
        lambda path: FRAME.to_json(path, orient="records", indent=2),
        FRAME.to_parquet,
    ],
)
def test_every_file_of_pandas_gives_the_same_vectors(engine, tmp_path, save):
    save(tmp_path / "items")
    assert engine.import_files(tmp_path / "items", kind="items")["vectors"]["items"] == 3
    assert_stored(tmp_path)


def test_a_long_array_that_numpy_cut_short_is_refused(engine, tmp_path):
    pd.DataFrame({"item": ["a"], "vector": [np.ones(1536)]}).to_csv(tmp_path / "items.csv")
    with pytest.raises(footpath.Error, match=r'"a" was cut short.*tolist'):
        engine.import_files(tmp_path / "items.csv", kind="items")


def test_a_gap_keeps_the_vector_and_an_empty_one_removes_it(engine, tmp_path):
    engine.put_items(FRAME)
    engine.put_items(FRAME.assign(vector=[np.nan, np.array([]), None]))
    assert_stored(tmp_path, MATRIX[[0, 2]])


@pytest.mark.parametrize(
    "bad", [[1.0], [1, np.nan], [1, None], np.array([1, np.inf]), np.ones((2, 2)), b"12345678", 7]
)
def test_a_bad_vector_names_its_item(engine, bad):
    with pytest.raises(footpath.InvalidArgumentError, match='"bad"'):
        engine.put_items([{"item": "good", "vector": [1, 2]}, {"item": "bad", "vector": bad}])
    assert engine.stats()["items"] == 0


def test_an_embedding_with_nan_names_its_item(engine):
    engine.put_item("a", title="Pot")
    (item,) = engine.texts_to_embed("m")["items"]
    with pytest.raises(footpath.InvalidArgumentError, match='"a" has NaN'):
        engine.put_embeddings("m", [item | {"vector": [1, np.nan]}])


def test_parcels_carry_no_vectors_and_leave_the_stored_ones(engine, tmp_path):
    engine.put_items(FRAME)
    with footpath.open(tmp_path / "part.db") as part:
        part.unpack(engine.pack(kind="items"))
        assert "vectors" not in part.stats()
        engine.unpack(part.pack(kind="items"))
    assert_stored(tmp_path)


def test_a_batch_of_one_is_a_vector_and_a_set_is_not(engine):
    engine.put_item("a", vector=np.ones((1, 3)))
    assert engine.stats()["vectors"]["size"] == 3
    with pytest.raises(footpath.InvalidArgumentError, match='"b"'):
        engine.put_item("b", vector={1.0, 2.0, 3.0})
