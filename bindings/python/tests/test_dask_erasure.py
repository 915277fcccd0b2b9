"""forget and retention, in a fit on Dask and in its state."""

import time

import footpath
import footpath.dask
import pytest
from cluster_fits import AGENT, assert_one_machine_agrees


def test_a_new_run_does_not_bring_a_forgotten_user_back(client, tmp_path):
    events, database = tmp_path / "events.csv", tmp_path / "site.db"
    events.write_text("user,item\nann,a\nann,b\nsolo,a\nsolo,theirs\n")
    footpath.dask.train(client, database, events, model="rules", state=tmp_path / "state")
    with footpath.open(database) as engine:
        engine.observe(user="solo", item="a")
        assert engine.forget(["solo"]) == {"users": 1, "events": 3}
    for state in (None, tmp_path / "new-state"):
        report = footpath.dask.train(client, database, events, model="rules", state=state)
        assert (report["views"], report["import"]["skipped"]["erased"]) == (2, 2)
        with footpath.open(database) as engine:
            assert [hit.item for hit in engine.recommend(session=["a"])] == ["b"]


def test_forget_reaches_the_state(client, logs, tmp_path):
    secret = (
        f'192.0.2.200 - - [01/Mar/2024:02:59:59 +0000] "GET /%s HTTP/1.1" 200 9 "-" "{AGENT}"\n'
    )
    extra = tmp_path / "extra.log"
    extra.write_text(secret % 35 + secret % "dear-quillon")
    database, state = tmp_path / "site.db", tmp_path / "state"
    footpath.dask.train(client, database, [*logs[:2], extra], model="rules", state=state)

    def stored():
        files = [database, *(path for path in state.rglob("*") if path.is_file())]
        return b"".join(path.read_bytes() for path in files)

    with footpath.open(database) as engine:
        visitor = engine.visitor_id("192.0.2.200", AGENT)
        assert "/dear-quillon" not in [hit.item for hit in engine.recommend(session=["/35"], k=200)]
        assert visitor.encode() in stored() and b"quillon" in stored()
        assert engine.forget([visitor]) == {"users": 1, "events": 2}
        assert engine.recommend(session=["/35"])
    assert visitor.encode() not in stored() and b"quillon" not in stored()

    footpath.dask.train(client, database, [*logs, extra], model="rules", state=state)
    assert_one_machine_agrees(database, logs, "rules")


@pytest.mark.parametrize("model", ["rules", "auto"])
def test_retention_erases_old_items_from_the_state_and_the_database(client, tmp_path, model):
    def visits(name, days_ago, users, pages):
        start = int(time.time()) - days_ago * 86400
        rows = [f"{user},{page},{start + at}\n" for user in users for at, page in enumerate(pages)]
        (tmp_path / name).write_text("user,item,time\n" + "".join(rows))
        return tmp_path / name

    files = [
        visits("old.csv", 40, ["early"], ["home", "quillon", "undated"]),
        visits("new.csv", 2, range(8), ["home", "news"]),
        tmp_path / "undated.csv",
    ]
    files[2].write_text("user,item\nother,home\nother,undated\n")
    database, state = tmp_path / "site.db", tmp_path / "state"

    def fit_and_ask():
        footpath.dask.train(client, database, files, model=model, state=state, parts=3)
        with footpath.open(database) as engine:
            return {hit.item for hit in engine.recommend(session=["home"])}

    assert fit_and_ask() == {"news", "quillon", "undated"}
    with footpath.open(database) as engine:
        engine.configure(retention_days=30)
    for _ in range(2):
        assert fit_and_ask() == {"news", "undated"}
        stored = [
            path for path in (*tmp_path.glob("site.db*"), *state.rglob("*")) if path.is_file()
        ]
        assert [path for path in stored if b"quillon" in path.read_bytes()] == []


def test_a_state_whose_events_have_all_expired_is_emptied(client, logs, tmp_path):
    database, state = tmp_path / "site.db", tmp_path / "state"
    footpath.dask.train(client, database, logs[0], state=state)
    with footpath.open(database) as engine:
        engine.configure(retention_days=1)
    assert footpath.dask.train(client, database, logs[0], state=state)["items"] == 0


def test_forget_in_a_restored_database_keeps_items_that_others_opened_since(client, tmp_path):
    files = [tmp_path / "1.csv", tmp_path / "2.csv"]
    files[0].write_text("user,item\nann,a\nann,b\nbob,a\n")
    files[1].write_text("user,item\ncid,a\ncid,b\n")
    database, options = tmp_path / "site.db", {"model": "rules", "state": tmp_path / "state"}
    footpath.dask.train(client, database, files[0], **options)
    with footpath.open(database) as engine:
        engine.backup(tmp_path / "backup.db")
    footpath.dask.train(client, database, files, **options)
    footpath.restore(database, tmp_path / "backup.db")
    with footpath.open(database) as engine:
        engine.forget(["ann"])
    footpath.dask.train(client, database, files, **options)
    with footpath.open(database) as engine:
        assert [hit.item for hit in engine.recommend(session=["a"])] == ["b"]
