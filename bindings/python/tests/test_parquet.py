import io
import json
import sys
from datetime import datetime, timedelta, timezone

import footpath
import pyarrow
import pyarrow.parquet
import pytest


@pytest.fixture
def parquet(tmp_path):
    def write(columns, name="data"):
        path = tmp_path / f"{name}.parquet"
        pyarrow.parquet.write_table(pyarrow.table(columns), path)
        return path

    return write


def events(engine, *keys):
    out = io.BytesIO()
    engine.export(out)
    rows = map(json.loads, out.getvalue().splitlines())
    return sorted(tuple(row.get(key) for key in keys) for row in rows)


def test_columns_are_found_by_name_and_a_second_import_adds_nothing(engine, parquet):
    noon = datetime(2024, 3, 5, 13, tzinfo=timezone(timedelta(hours=1)))
    path = parquet(
        {
            "userId": [12345678901.0, 7.0],
            "movieId": pyarrow.array(["007", 'a,"b"']).dictionary_encode(),
            "rating": [4.5, None],
            "timestamp": [noon, noon],
        }
    )
    report = engine.import_files(path)
    assert (report["files"][0]["path"], report["files"][0]["format"]) == (str(path), "Parquet")
    assert engine.import_files(path)["events"] == 0
    assert events(engine, "user", "item", "rating", "time") == [
        ("12345678901", "007", 4.5, "2024-03-05T12:00:00Z"),
        ("7", 'a,"b"', None, "2024-03-05T12:00:00Z"),
    ]


def test_a_nested_basket_gives_each_item(engine, parquet):
    basket = [{"item_id": "mug", "quantity": 2}, {"item_id": "pot", "quantity": None}]
    times = pyarrow.array([1709640000_000000001], pyarrow.timestamp("ns"))
    engine.import_files(parquet({"user_pseudo_id": ["1.2"], "items": [basket], "time": times}))
    assert events(engine, "item", "quantity", "time") == [
        ("mug", 2, "2024-03-05T12:00:00Z"),
        ("pot", None, "2024-03-05T12:00:00Z"),
    ]


def test_items_keep_their_lists(engine, parquet):
    path = parquet({"sku": ["a", "b"], "categories": [["x", "y"], ["z"]], "price": [1.5, 2.0]})
    report = engine.import_files(path, kind="items", item_columns={"item": "sku"})
    assert report["attributes"] == {"price": "number"}
    assert [hit.item for hit in engine.recommend(categories=["y"])] == ["a"]


@pytest.mark.parametrize("more", [{}, {"categories": [["x"], ["y"]]}])
def test_a_price_in_single_precision_is_the_one_that_was_written(engine, parquet, more):
    prices = pyarrow.array([19.99, float("nan")], pyarrow.float32())
    engine.import_files(parquet({"item": ["a", "b"], "price": prices} | more), kind="items")
    assert [hit.item for hit in engine.recommend(where={"price": 19.99})] == ["a"]


def test_lists_beside_events_are_read_and_listed_under_their_own_names(engine, parquet):
    paths = [
        parquet({"user": ["u"], "item": ["a"]}),
        parquet({"item": ["a", "b"], "title": ["Tea", "Pot"]}, "items"),
        parquet({"user": ["v"], "likes": ["tea"]}, "users"),
    ]
    report = engine.import_files(paths[0], items=paths[1], users=[paths[2]])
    assert report["also"]["items"]["files"][0]["format"] == "Parquet"
    (listed,) = engine.imports()["imports"]
    assert (listed["events"], listed["items"], listed["users"]) == (1, 2, 1)
    assert listed["files"] == [str(path) for path in paths]


def test_rows_past_the_first_batch_are_read(engine, parquet):
    path = parquet({"user": range(70_000), "item": ["a"] * 70_000})
    assert engine.import_files(path)["events"] == 70_000


def test_a_refusal_names_the_file_that_was_given(engine, parquet):
    path = parquet({"user": ["u"], "sku": ["a"]})
    with pytest.raises(footpath.Error, match="item=sku") as refusal:
        engine.import_files(path)
    assert str(refusal.value).startswith(f"{path}: ")


def test_a_damaged_file_stores_nothing(engine, parquet):
    path = parquet({"user": ["u"], "item": ["a"]})
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(footpath.Error, match="cannot be read as Parquet"):
        engine.import_files(path)
    assert engine.stats()["events"] == 0


def test_without_pyarrow_the_error_says_to_install_it(engine, parquet, monkeypatch):
    path = parquet({"user": ["u"], "item": ["a"]})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(footpath.Error, match="pip install pyarrow"):
        engine.import_files(path)
