import gc
import io
import json
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime, timedelta

import footpath
import pytest


def items(hits):
    return [hit.item for hit in hits]


def test_hits_outlive_their_engine_and_their_list(trained):
    hit = trained.recommend()[1]
    trained.close()
    gc.collect()
    assert (hit.item, hit.why["model"]) == ("b", "popular")
    assert hit.score == pytest.approx(2 / 3)


def test_hits_and_errors_survive_pickling(trained):
    hits = trained.recommend()
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert hits[0] != hits[1]
    with pytest.raises(LookupError) as caught:
        trained.recommend(model="absent")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.code, copy.name) == (footpath.NotFoundError, 2, "not_found")


def test_fields_and_the_reason_for_no_hits_survive_pickling(trained):
    trained.put_item("a", attributes={"price": 5})
    hits, none = pickle.loads(
        pickle.dumps([trained.recommend(where={"price": n}, fields=["price"]) for n in (5, 6)])
    )
    assert (hits[0].fields, hits.empty) == ({"price": 5}, None)
    assert (none, none.empty["filter"]) == ([], "where")


def test_a_condition_on_published_takes_a_datetime(trained):
    trained.put_item("a", published=datetime.now() - timedelta(hours=3))
    trained.put_item("b", published=datetime.now() - timedelta(hours=1))
    recent = {"published": {"$gt": datetime.now() - timedelta(hours=2)}}
    assert items(trained.recommend(where=recent)) == ["b"]


def test_lists_may_be_any_iterable_and_ids_may_be_ints(trained):
    assert items(trained.recommend(among={"b", "c"}, exclude=iter(["b"]))) == ["c"]
    assert items(trained.recommend(user=1)) == ["c"]
    assert trained.report(io.BytesIO(), users=[1], compare="none")["warnings"] == []
    assert trained.forget([1])["events"] == 2


@pytest.mark.parametrize(
    "query",
    [
        {"session": "ab"},
        {"user": 1.5},
        {"user": True},
        {"k": 2.5},
        {"among": [b"a"]},
        {"kk": 1},
        {"half_life": "1h"},
    ],
)
def test_an_argument_of_the_wrong_type_is_named(trained, query):
    with pytest.raises(TypeError, match=next(iter(query))):
        trained.recommend(**query)


@pytest.mark.parametrize(
    "query", [{"half_life": 0}, {"k": -1}, {"k": 2**32 + 1}, {"offset": -1}, {"seen": "all"}]
)
def test_a_value_that_the_struct_cannot_hold_is_refused(trained, query):
    with pytest.raises(ValueError, match=next(iter(query))):
        trained.recommend(**query)


@pytest.mark.parametrize(
    "time", [1_709_650_800_000, 1_709_650_800e6, 1_709_650.8, datetime.fromtimestamp(1_709_650.8)]
)
def test_a_time_in_the_wrong_unit_is_refused(trained, time):
    with pytest.raises(footpath.InvalidArgumentError, match="seconds"):
        trained.observe(user="u", item="a", time=time)
    with pytest.raises(footpath.InvalidArgumentError, match="seconds"):
        trained.observe_many({"user": ["u"], "item": ["a"], "time": [time]})
    assert trained.stats()["events"] == 6


def test_an_items_dates_may_be_datetimes_and_zero_clears_them(trained):
    trained.put_item("a", published=datetime.now() + timedelta(hours=1))
    trained.put_item("b", expires=datetime.now() - timedelta(hours=1))
    assert items(trained.recommend()) == ["c"]
    trained.put_items([{"item": "a", "published": 0}, {"item": "b", "title": "Still gone"}])
    assert items(trained.recommend()) == ["a", "c"]
    with pytest.raises(TypeError, match="published"):
        trained.put_item("a", published=True)


def test_one_id_is_not_taken_for_a_list_of_its_letters(trained):
    with pytest.raises(TypeError, match="list"):
        trained.forget("12")
    assert trained.stats()["users"] == 3


def test_exporting_the_user_none_does_not_export_everyone(trained):
    with pytest.raises(footpath.InvalidArgumentError):
        trained.export(io.StringIO(), user=None)


def test_output_goes_to_binary_files_too(trained):
    file = io.BytesIO()
    trained.export(file)
    assert sorted(json.loads(line)["item"] for line in file.getvalue().splitlines()) == list(
        "aaabbc"
    )


def test_queries_hold_no_references_to_their_arguments(trained):
    item, boost = "".join(["a", "bc"]), {"news": 2.0}
    before = sys.getrefcount(item), sys.getrefcount(boost), sys.getrefcount(footpath.Hit)
    for _ in range(100):
        trained.recommend(user=item, session=[item], boost=boost)
        trained.observe(user=item, item=item)
    assert (sys.getrefcount(item), sys.getrefcount(boost), sys.getrefcount(footpath.Hit)) == before


def test_closing_under_running_queries_ends_them_with_an_error(trained):
    def ask_until_closed(closes):
        with pytest.raises(footpath.ClosedError):
            for turn in range(10**7):
                assert items(trained.recommend()) == ["a", "b", "c"]
                if closes and turn == 200:
                    trained.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask_until_closed, [False, False, False, True]))


def test_the_command_comes_with_the_package(trained, tmp_path):
    command = [sys.executable, "-m", "footpath", "stats", tmp_path / "test.db", "--json"]
    assert json.loads(subprocess.check_output(command))["events"] == 6


def test_importing_the_package_imports_no_data_frame_library():
    modules = subprocess.check_output(
        [sys.executable, "-c", "import footpath, sys; print(*sys.modules)"], text=True
    )
    assert not {"numpy", "pandas", "polars", "pyarrow"} & set(modules.split())


def test_the_request_and_the_arm_survive_pickling(trained):
    trained.start_experiment("size", placement="home", arms={"z": {"k": 1}, "a": {"k": 2}})
    hits = trained.recommend(user="u", placement="home")
    copy = pickle.loads(pickle.dumps(hits))
    assert (copy.request, copy.arm) == (hits.request, {1: "z", 2: "a"}[len(hits)])
    trained.observe(user="v", item="a", request=copy.request)
    assert trained.results()["placements"][0]["clicks"] == 1


def test_other_threads_run_while_a_placed_query_waits_for_the_lock(trained, tmp_path):
    with closing(sqlite3.connect(tmp_path / "test.db")) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        waiting = pool.submit(trained.recommend, placement="home")
        assert not wait([waiting], timeout=0.2).done
        other.rollback()
        assert waiting.result().request


def test_a_default_that_is_spelled_out_overrules_the_arm(trained):
    arm = {"seen": "keep", "adapt": False}
    trained.start_experiment("seen", placement="home", arms={"a": arm, "b": arm})
    assert items(trained.recommend(user="1", placement="home")) == ["a", "b", "c"]
    assert items(trained.recommend(user="1", placement="home", seen="drop")) == ["c"]
