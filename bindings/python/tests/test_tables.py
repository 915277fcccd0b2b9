import io
import json
from datetime import datetime, timedelta, timezone

import footpath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

TEHRAN = timezone(timedelta(hours=3, minutes=30))
NOON = datetime(2024, 3, 5, 12, 0, 0, 250_000, tzinfo=timezone.utc)
NOON_SECONDS = 1_709_640_000.25
COLUMNS = {
    "user": [7, None, 9],
    "session": [None, "s", None],
    "item": ["/کتاب", "/书", "/c"],
    "time": [NOON, NOON + timedelta(hours=1), NOON + timedelta(hours=2)],
    "weight": [2.5, None, 3.0],
}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


def stored(engine):
    file = io.StringIO()
    engine.export(file)
    events = [json.loads(line) for line in file.getvalue().splitlines()]
    return sorted(events, key=lambda event: event["time"])


def time_of(event):
    return datetime.fromisoformat(event["time"].replace("Z", "+00:00"))


TABLES = {
    "columns": lambda: COLUMNS,
    "rows": lambda: iter(ROWS),
    "pandas, where the users became floats": lambda: pd.DataFrame(COLUMNS),
    "pandas with NA": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas on Arrow": lambda: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categories": lambda: pd.DataFrame(COLUMNS).astype({"session": "category"}),
    "pandas records": lambda: pd.DataFrame(COLUMNS).to_dict("records"),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars categories": lambda: pl.DataFrame(COLUMNS).cast({"item": pl.Categorical}),
    "arrow in chunks": lambda: pa.concat_tables([pa.table(COLUMNS)[:1], pa.table(COLUMNS)[1:]]),
    "arrow batch": lambda: pa.record_batch(COLUMNS),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_stores_the_same_events(engine, kind):
    engine.observe_many(TABLES[kind]())
    events = stored(engine)
    assert [event.get("user") for event in events] == ["7", None, "9"]
    assert [event["item"] for event in events] == COLUMNS["item"]
    assert [time_of(event) for event in events] == COLUMNS["time"]
    assert [events[0]["weight"], events[2]["weight"]] == [2.5, 3.0]


NAIVE = NOON.replace(tzinfo=None)
TIMES = {
    "seconds": lambda: [NOON_SECONDS, None],
    "another zone": lambda: [NOON.astimezone(TEHRAN), None],
    "numpy seconds": lambda: np.array([NOON_SECONDS, np.nan]),
    "numpy": lambda: np.array([NAIVE, "NaT"], dtype="datetime64[ns]"),
    "pandas naive": lambda: pd.Series([NAIVE, None]),
    "pandas in another zone": lambda: pd.Series([NOON, None]).dt.tz_convert(TEHRAN),
    "pandas on Arrow": lambda: pd.Series(
        [NOON, None], dtype=pd.ArrowDtype(pa.timestamp("us", "+03:30"))
    ),
    "polars naive": lambda: pl.Series([NAIVE, None]),
    "arrow nanoseconds": lambda: pa.array([NOON, None], pa.timestamp("ns", "+03:30")),
}


@pytest.mark.parametrize("kind", TIMES)
def test_times_keep_their_instant_and_a_gap_is_now(engine, kind):
    start = datetime.now(timezone.utc) - timedelta(seconds=1)
    engine.observe_many({"user": ["u", "v"], "item": ["a", "b"], "time": TIMES[kind]()})
    first, second = map(time_of, stored(engine))
    assert first == NOON
    assert second >= start


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"timestamp": [1, 2]}, "unknown column 'timestamp'"),
        ({"item": ["a"]}, "differ in length"),
        ({"item": "ab"}, "must be a list"),
        ({"user": [1.0, 2.0**53]}, "read it as text"),
        ({"time": [1, NOON_SECONDS * 1000]}, "not milliseconds"),
        ({"time": ["2024-03-05", "2024-03-06"]}, "must be a datetime"),
        ({"item": ["a", "b\0c"]}, "zero character"),
        ({"user": ["u", None]}, "user"),
    ],
)
def test_a_bad_table_names_its_fault_and_stores_nothing(engine, change, cause):
    with pytest.raises((footpath.InvalidArgumentError, TypeError), match=cause):
        engine.observe_many({"user": ["u", "v"], "item": ["a", "b"]} | change)
    assert engine.stats()["events"] == 0


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_items_come_in_tables_too(trained, make):
    categories = [["news"], ["news", "art"], None]
    trained.put_items(
        make({"item": list("abc"), "categories": categories, "hidden": [True, None, False]})
    )
    assert [hit.item for hit in trained.recommend(categories=["news"])] == ["b"]


PRODUCTS = {
    "item": list("abc"),
    "category": ["tea | green", "tea", None],
    "price": [19.99, None, 5.0],
    "stock": [3, 0, 7],
    "on_sale": [True, False, None],
    "tags": [["x", "y"], [], None],
}
SINGLE = pa.table(PRODUCTS).set_column(2, "price", pa.array(PRODUCTS["price"], pa.float32()))


def fields_of(engine, *names):
    hits = engine.recommend(fields=names)
    return {hit.item: {k: v for k, v in hit.fields.items() if v is not None} for hit in hits}


@pytest.mark.parametrize(
    "table",
    [
        PRODUCTS,
        pd.DataFrame(PRODUCTS),
        pd.DataFrame(PRODUCTS).convert_dtypes(),
        pd.DataFrame(PRODUCTS).to_dict("records"),
        pl.DataFrame(PRODUCTS),
        SINGLE,
        SINGLE.to_pandas(),
        pl.from_arrow(SINGLE),
    ],
)
def test_other_columns_are_attributes_and_a_gap_is_no_value(trained, table):
    trained.put_item("b", attributes={"price": 1})
    trained.put_items(table)
    assert fields_of(trained, "price", "stock", "on_sale", "tags") == {
        "a": {"price": 19.99, "stock": 3, "on_sale": True, "tags": ["x", "y"]},
        "b": {"stock": 0, "on_sale": False, "tags": []},
        "c": {"price": 5, "stock": 7},
    }
    assert [hit.item for hit in trained.recommend(categories=["green"])] == ["a"]


def test_a_row_keeps_the_attributes_that_only_other_rows_name(trained):
    trained.put_items({"item": list("abc"), "price": [1, 2, 3]})
    trained.put_items([{"item": "a", "price": pd.NA}, {"item": "b"}, {"item": "c", "price": 4}])
    assert fields_of(trained, "price") == {"a": {}, "b": {"price": 2}, "c": {"price": 4}}


def test_attributes_and_conditions_may_hold_numpy_values(trained):
    given = {"price": np.float32(19.99), "new": np.True_, "tags": np.array(["x"]), "n": np.nan}
    trained.put_item("b", attributes=given)
    hits = trained.recommend(where={"price": {"$gte": np.float64(19.99)}}, fields=["new", "tags"])
    assert [(hit.item, hit.fields) for hit in hits] == [("b", {"new": True, "tags": ["x"]})]


def test_a_gap_among_ratings_is_none_and_zero_is_a_rating(engine):
    engine.observe_many(
        pd.DataFrame(COLUMNS | {"rating": [0, None, 4.5], "quantity": [None, 2, -1]})
    )
    found = [(event.get("rating"), event.get("quantity")) for event in stored(engine)]
    assert found == [(0, None), (None, 2), (4.5, -1)]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_row_with_a_request_is_a_click_and_a_gap_is_none(trained, table):
    trained.configure(click_minutes=0)
    request = trained.recommend(user="u", placement="home").request
    trained.observe_many(
        table({"user": ["u", "u"], "item": ["a", "b"], "request": [None, request]})
    )
    (home,) = trained.results()["placements"]
    assert [position["clicks"] for position in home["positions"]] == [0, 1, 0]
