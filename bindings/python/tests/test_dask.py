"""footpath.dask on a cluster of worker processes, against one machine."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import time

import footpath
import footpath.dask
import pytest
from cluster_fits import assert_one_machine_agrees, hour_of_log
from dask.sizeof import sizeof
from footpath.dask._tasks import Counted, Parsed


@pytest.mark.parametrize("shards", [1, 2, 4, 7])
@pytest.mark.parametrize("model", ["pagegather", "pino"])
def test_any_number_of_shards_gives_the_model_of_one_machine(client, tmp_path, logs, model, shards):
    report = footpath.dask.train(client, tmp_path / "site.db", logs, model=model, shards=shards)
    imported = assert_one_machine_agrees(tmp_path / "site.db", logs, model)
    for key in ("import", "types", "sample"):
        del imported[key]
    assert report["import"] == imported
    assert report["shards"] == shards


def test_many_files_and_parts_under_the_databases_settings(client, tmp_path):
    paths = [tmp_path / f"{hour}.log.gz" for hour in (4, 9, 0, 2, 1, 3, 8, 7, 6, 5)]
    for path in paths:
        path.write_bytes(gzip.compress(hour_of_log(int(path.name[0])).encode()))
    stored = {"complete_paths": True, "min_visitor_views": 65}
    with footpath.open(tmp_path / "site.db") as engine:
        engine.configure(**stored)
    settings = {"window": 40}
    footpath.dask.train(
        client, tmp_path / "site.db", paths, model="pagegather", settings=settings, parts=9
    )
    assert_one_machine_agrees(tmp_path / "site.db", paths, "pagegather", settings, **stored)


def test_lines_that_two_files_share_count_once(client, tmp_path, logs):
    (tmp_path / "copy.gz").write_bytes(gzip.compress(logs[0].read_bytes()))
    (tmp_path / "grown.log").write_text(hour_of_log(2) + hour_of_log(3))
    (tmp_path / "empty.log").touch()
    paths = [*logs, tmp_path / "empty.log", tmp_path / "copy.gz", tmp_path / "grown.log"]
    report = footpath.dask.train(client, tmp_path / "site.db", paths, model="pino")
    assert report["import"]["events"] == 4 * 600
    assert_one_machine_agrees(tmp_path / "site.db", paths, "pino")


def test_tails_that_overlap_count_once_in_one_run_and_the_next(client, tmp_path):
    lines = "".join(map(hour_of_log, range(3))).splitlines(keepends=True)
    paths = [tmp_path / f"{start}.log" for start in (0, 450, 900)]
    for path in paths:
        path.write_text("".join(lines[int(path.stem) :][:900]))
    for given in (paths[:2], paths):
        footpath.dask.train(
            client, tmp_path / "site.db", given, model="pino", state=tmp_path / "state"
        )
    assert_one_machine_agrees(tmp_path / "site.db", paths, "pino")


def test_with_a_state_a_later_run_reads_only_new_lines(client, tmp_path, logs):
    def run(paths, **more):
        database, state = tmp_path / "site.db", tmp_path / "state"
        return footpath.dask.train(client, database, paths, model="pino", state=state, **more)

    def stop(stage, done, total):
        if stage == "summing":
            raise footpath.CancelledError

    assert not run([logs[0], logs[2]], shards=4)["updated"]
    logs[2].write_text(hour_of_log(2) + hour_of_log(3))
    with pytest.raises(footpath.CancelledError):
        run(logs, progress=stop)
    report = run(logs)
    assert (report["updated"], report["import"]["events"]) == (True, 2 * 600)
    assert_one_machine_agrees(tmp_path / "site.db", logs, "pino")
    assert len(list((tmp_path / "state").glob("run-*"))) == 1
    with pytest.raises(footpath.InvalidArgumentError, match="the state has 2 parts"):
        run(logs, parts=3)


def test_errors_name_their_cause(client, tmp_path, logs):
    def run(paths, **more):
        footpath.dask.train(client, tmp_path / "site.db", paths, **{"model": "pino", **more})

    with pytest.raises(footpath.InvalidArgumentError, match="markov cannot be fitted in shards"):
        run(logs, model="markov")
    with pytest.raises(footpath.InvalidArgumentError, match="neighbours cannot be fitted in"):
        run(logs, model="auto", settings={"members": ["neighbours"]})
    with pytest.raises(footpath.InvalidArgumentError, match="max_dist"):
        run(logs, settings={"max_dits": 3})
    with pytest.raises(footpath.NotFoundError, match=r"absent\.log"):
        run([*logs, tmp_path / "absent.log"])
    logs[0].write_text("")
    with pytest.raises(footpath.Error, match="all files are empty"):
        run(logs[0])
    with footpath.open(tmp_path / "site.db") as engine:
        assert engine.models() == []


def test_a_failed_run_leaves_the_clients_other_work_and_none_of_its_own(client, tmp_path, logs):
    other = client.submit(abs, -7)
    other.result()
    with pytest.raises(footpath.NotFoundError) as failure:
        footpath.dask.train(client, tmp_path / "site.db", [*logs, "absent.log"], model="pino")
    deadline = time.monotonic() + 30
    while set(client.cluster.scheduler.tasks) != {other.key}:
        assert time.monotonic() < deadline, failure
        time.sleep(0.05)
    assert client.submit(abs, other).result() == 7


def test_a_plain_fit_or_update_does_not_replace_its_model(client, tmp_path, logs):
    footpath.dask.train(client, tmp_path / "site.db", logs, model="pino")
    with footpath.open(tmp_path / "site.db") as engine:
        engine.observe(user="u", item="/7")
        for model, update in (("pino", True), ("pino", False), (None, False)):
            with pytest.raises(footpath.InvalidArgumentError, match="fitted in shards"):
                engine.train(model, update=update)
        engine.maintain()
        assert [model["name"] for model in engine.models()] == ["pino"]
        assert engine.recommend(session=["/7"])


def walks(count, seed):
    """Most steps follow one of a page's two links, so that more data tells more of them."""
    chance = random.Random(seed)
    for _ in range(count):
        walk = [chance.randrange(3000)]
        while len(walk) < 5:
            linked = (walk[-1] * 7 + chance.choice((1, 1, 2))) % 3000
            walk.append(linked if chance.random() < 0.8 else chance.randrange(3000))
        yield [f"p{page}" for page in walk]


@pytest.fixture
def walk_files(tmp_path):
    paths = [tmp_path / f"{number}.csv" for number in range(2)]
    for number, path in enumerate(paths):
        rows = [
            f"u{number}-{user},{page},{1_700_000_000 + user * 100 + step}\n"
            for user, walk in enumerate(walks(3000, number))
            for step, page in enumerate(walk)
        ]
        path.write_text("user,item,time\n" + "".join(rows))
    return paths


def mean_reciprocal_rank(engine):
    total = 0
    for *session, wanted in walks(2000, "test"):
        items = [hit.item for hit in engine.recommend(session=session)]
        total += 1 / (items.index(wanted) + 1) if wanted in items else 0
    return total / 2000


def test_auto_nears_one_machine_from_a_sample_though_a_worker_dies(client, tmp_path, walk_files):
    settings = {"queries": 3000}
    kill, killed = killer(client, ("counting", 1))
    options = {"settings": settings, "sample": 10_000, "parts": 3, "progress": kill}
    report = footpath.dask.train(client, tmp_path / "site.db", walk_files, **options)
    assert killed
    assert report["sampled_views"] < report["views"] / 2
    with footpath.open(tmp_path / "site.db") as merged, footpath.open(tmp_path / "one.db") as one:
        one.import_files(walk_files)
        one.train(settings=settings)
        assert mean_reciprocal_rank(merged) > 0.98 * mean_reciprocal_rank(one)

        for user in range(30):
            for step, item in enumerate(("p1", "fresh")):
                merged.observe(user=f"v{user}", item=item, time=1_700_400_000 + user * 9 + step)
        assert "fresh" in [hit.item for hit in merged.recommend(session=["p1"], k=3)]
        with pytest.raises(footpath.InvalidArgumentError, match="fitted in shards"):
            merged.train()


def test_auto_with_a_state_counts_earlier_files_too(client, tmp_path, walk_files):
    options = {"settings": {"queries": 0}, "state": tmp_path / "state"}
    views = [
        footpath.dask.train(client, tmp_path / "site.db", path, **options)["views"]
        for path in walk_files
    ]
    assert views[1] > 1.9 * views[0]


def test_auto_reads_the_items_of_a_database_that_is_in_use(client, tmp_path, walk_files):
    with footpath.open(tmp_path / "site.db") as live:
        live.put_items([{"item": f"p{page}", "title": f"topic{page % 7}"} for page in range(3000)])

        def observe(stage, done, total):
            live.observe(user="live", item=f"new-{stage}")

        options = {"settings": {"queries": 0}, "progress": observe}
        report = footpath.dask.train(client, tmp_path / "site.db", walk_files[0], **options)
        assert report["sampled_views"] == report["views"]
        live.put_items([{"item": "unseen", "title": "topic3"}])
        assert {int(hit.item[1:]) % 7 for hit in live.recommend(similar_to="unseen", k=5)} == {3}


def test_a_local_default_model_is_fitted_beside_one_from_the_cluster(client, tmp_path, logs):
    with footpath.open(tmp_path / "site.db") as engine:
        engine.observe(user="u", item="/7")
        engine.train()
        footpath.dask.train(client, tmp_path / "site.db", logs, model="pino")
        assert engine.train(update=True)["model"] == engine.train()["model"] == "auto"


def test_dask_knows_the_size_of_results():
    megabyte = bytes(1 << 20)
    assert sizeof(Parsed({}, b"", megabyte, [megabyte] * 2)) >= 3 << 20
    assert sizeof(Counted({}, megabyte, [megabyte] * 2)) >= 3 << 20


def test_it_runs_from_a_shell(client, tmp_path, logs):
    command = [sys.executable, "-m", "footpath.dask", "--scheduler", client.scheduler.address]
    words = ["site.db", *(log.name for log in logs), "--model", "pino", "--set", "rank=mean"]
    report = json.loads(subprocess.check_output([*command, *words, "--json"], cwd=tmp_path))
    assert report["import"]["events"] == 3 * 600
    assert_one_machine_agrees(tmp_path / "site.db", logs, "pino", {"rank": "mean"})


def killer(client, moment, before=lambda: None):
    """A progress callback that kills the worker with the most data, and the list of the killed."""
    killed = []

    def kill(stage, done, total):
        if (stage, done) != moment or killed:
            return
        before()
        held = client.run(lambda dask_worker: (dask_worker.state.nbytes, os.getpid()))
        killed.append(max(held.values())[1])
        os.kill(killed[0], signal.SIGKILL)

    client.wait_for_workers(2)
    return kill, killed


@pytest.mark.parametrize("moment", [("parsing", 2), ("counting", 3)])
def test_a_worker_killed_midway_changes_nothing(client, tmp_path, logs, moment):
    kill, killed = killer(client, moment)
    options = {"shards": 4, "parts": 5, "state": tmp_path / "state", "progress": kill}
    footpath.dask.train(client, tmp_path / "site.db", logs, model="pagegather", **options)
    assert killed
    assert_one_machine_agrees(tmp_path / "site.db", logs, "pagegather")


def test_a_file_that_changed_before_it_was_read_again_is_refused(client, tmp_path, logs):
    kill, _ = killer(client, ("parsing", 1), lambda: logs[0].write_text(hour_of_log(5)))
    with pytest.raises(footpath.InvalidArgumentError, match="changed during the run"):
        footpath.dask.train(client, tmp_path / "site.db", logs[0], model="pino", progress=kill)
