"""Logs to fit on a cluster, and the same fit on one machine."""

import random
import sqlite3
from contextlib import closing

import footpath
import footpath.dask

AGENT = "Mozilla/5.0 (X11; Linux x86_64) Firefox/123.0"


def hour_of_log(hour):
    """Visitors' sessions run on from hour to hour, and each hour brings new pages."""
    chance = random.Random(hour)
    lines = []
    for second in range(0, 3600, 6):
        page = (hour * 5 + chance.randrange(15)) * 7 % 101
        referrer = (hour * 5 + chance.randrange(15)) * 7 % 101
        lines.append(
            f"192.0.2.{chance.randrange(90)} - - "
            f"[01/Mar/2024:{hour:02}:{second // 60:02}:{second % 60:02} +0000] "
            f'"GET /{page} HTTP/1.1" 200 100 "/{referrer}" "{AGENT}"\n'
        )
    return "".join(lines)


def model_bytes(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(
            "SELECT name, bytes FROM model_parts JOIN part_chunks USING (part)"
            " WHERE name IN ('model', 'fallback')"
            " AND model = (SELECT max(id) FROM models) ORDER BY name, number"
        ).fetchall()


def assert_one_machine_agrees(database, paths, model, settings=None, **stored):
    whole = database.with_name("whole.db")
    with footpath.open(whole) as one, footpath.open(database) as merged:
        one.configure(**stored)
        imported = one.import_files(paths)
        one.train(model, settings=settings)
        expected = one.recommend(session=["/35"], k=50)
        assert len(expected) > 10
        hits = merged.recommend(session=["/35"], k=50)
        assert [(hit.item, hit.score) for hit in hits] == [
            (hit.item, hit.score) for hit in expected
        ]
        assert merged.stats()["events"] == 0
    assert model_bytes(database) == model_bytes(whole)
    return imported
