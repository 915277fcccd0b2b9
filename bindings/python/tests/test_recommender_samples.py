"""The samples in samples/plugins/python, and the guide's examples."""

import re
from pathlib import Path

import footpath
import numpy as np
import pytest
from recommenders import items_of, member_of, page
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[3]
SAMPLES = ROOT / "samples/plugins/python"


@pytest.fixture
def samples(monkeypatch):
    monkeypatch.syspath_prepend(SAMPLES)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    from als import ALS
    from ease import EASE

    with threadpool_limits(1, "blas"):
        yield {"ease": EASE, "als": ALS}


@pytest.fixture
def seen(engine):
    """Each of 120 users sees five of the ten items of their club, of which there are four."""
    random = np.random.default_rng(1)
    table = np.zeros((120, 40))
    for user in range(120):
        items = user % 4 * 10 + random.choice(10, 5, replace=False)
        table[user, items] = 1
        engine.observe_many({"user": [user] * 5, "item": [page(item) for item in items]})
    return table


def test_ease_equals_a_ridge_regression_of_each_item_on_the_others(engine, seen, samples):
    engine.register(samples["ease"])
    engine.train("ease", settings={"l2": 5})
    hits = engine.recommend(model="ease", user=0, fallback=False)
    assert len(hits) >= 5
    for hit in hits:
        target = int(hit.item[1:])
        others = np.delete(seen, target, axis=1)
        weights = np.linalg.solve(others.T @ others + 5 * np.eye(39), others.T @ seen[:, target])
        assert hit.score == pytest.approx(others[0] @ weights, abs=1e-5)


def test_als_finds_the_clubs_and_is_blended(engine, seen, samples):
    engine.register(samples["als"])
    engine.train("als", settings={"factors": 4})
    offered = items_of(engine.recommend(model="als", session=[page(10), page(11)], k=8))
    assert sorted(offered) == [page(item) for item in range(12, 20)]
    report = engine.train("auto", settings={"members": ["als", "popular"], "als.factors": 4})
    assert member_of(report, "als")["role"] == "blended"
    assert engine.recommend(session=[page(10), page(11)])[0].why["member"] == "als"


@pytest.mark.parametrize(("name", "settings"), [("ease", {}), ("als", {"factors": 8})])
def test_each_passes_the_checks(samples, name, settings):
    report = footpath.check_plugin(samples[name], settings=settings)
    assert [check for check in report["checks"] if not check["passed"]] == []


def test_the_guide_shows_the_sample_and_its_examples_run(seen, samples, tmp_path, monkeypatch):
    guide = (ROOT / "docs/guide/python-plugins.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert (SAMPLES / "ease.py").read_text().endswith(blocks[0])
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks[1:]).replace("site.db", "test.db"), names)
    assert [model["name"] for model in names["engine"].models()] == ["ease", "auto"]
    names["engine"].close()
