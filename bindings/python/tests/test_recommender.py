"""A class as a plugin: what it is given, what it may return, and where it can be used."""

import gc
import json
import subprocess
import sys
import traceback
import weakref
from dataclasses import dataclass
from typing import Annotated, Literal

import footpath
import numpy as np
import pytest
from footpath.recommender import Setting, type_code
from recommenders import Counts, Successor, add_readers, items_of, member_of, page

NOON = 1_700_000_000
BLEND = {"members": ["successor", "rules"], "queries": 500}


def answering(engine, answer):
    """The items that the engine serves if `recommend` returns `answer`. There are a, b and c."""

    class Fixed(Counts):
        def recommend(self, query):
            return answer

    engine.register(Fixed)
    engine.train("fixed")
    return items_of(engine.recommend(model="fixed", fallback=False))


def test_a_class_is_trained_stored_and_served_after_reopening(trained, tmp_path):
    trained.register(Counts)
    assert trained.train("counts")["plugin"] == "counts"
    with footpath.open(tmp_path / "test.db") as reopened:
        with pytest.raises(footpath.NotFoundError, match='needs the plugin "counts"'):
            reopened.recommend(model="counts")
        reopened.register(Counts)
        hits = reopened.recommend(model="counts", exclude=["b"])
        assert [(hit.item, hit.score) for hit in hits] == [("a", 3), ("c", 1)]
        assert items_of(reopened.recommend(model="counts", rank=["c", "b"])) == ["b", "c"]


def test_registering_again_replaces_the_class_of_a_loaded_model(trained):
    class Rarest(Counts):
        def recommend(self, query):
            return 1 / self.views

    trained.register(Counts)
    trained.train("counts")
    assert items_of(trained.recommend(model="counts")) == ["a", "b", "c"]
    trained.register(Rarest, name="counts")
    assert items_of(trained.recommend(model="counts")) == ["c", "b", "a"]


def test_closing_lets_go_of_the_class_and_its_models(trained):
    class Passing(Counts):
        pass

    trained.register(Passing)
    trained.train("passing")
    trained.recommend(model="passing")
    alive = weakref.ref(Passing)
    del Passing
    gc.collect()
    assert alive() is not None
    trained.close()
    gc.collect()
    assert alive() is None


def test_an_engine_in_a_cycle_with_its_class_is_collected(tmp_path):
    def use():
        cyclic = type("Cyclic", (Counts,), {"engine": footpath.open(tmp_path / "test.db")})
        cyclic.engine.register(cyclic)
        cyclic.engine.train("cyclic")
        cyclic.engine.recommend(model="cyclic")
        assert (tmp_path / "test.db-wal").exists()

    use()
    gc.collect()
    assert not (tmp_path / "test.db-wal").exists()


def test_what_fit_and_recommend_are_given_can_be_kept(engine):
    kept = {}

    class Spy:
        def fit(self, data):
            kept.update(data=data, item=data.item(1))
            with pytest.raises(IndexError, match="no item 3 among 3"):
                data.item(3)

        def recommend(self, query):
            kept[query.kind] = query

    engine.configure(event_weights={"purchase": 4})
    engine.put_item(
        "b", title="Tea", categories=["drinks"], published=NOON - 9, vector=[1, 0],
        attributes={"price": 2.5, "fresh": True, "tags": ["x", "y"]},
    )  # fmt: skip
    engine.observe(user="ann", item="a", time=NOON)
    engine.observe(user="ann", item="b", time=NOON + 1, type="purchase")
    engine.observe(session="s", item="c", time=NOON + 4000)
    engine.observe(user="ann", item="a", time=NOON + 9000)
    engine.register(Spy)
    engine.train("spy")
    engine.recommend(model="spy", user="ann")
    engine.recommend(model="spy", similar_to="c")
    engine.close()

    data, item, query = kept["data"], kept["item"], kept["next"]
    assert [list(session) for session in data.sessions()] == [[0, 1], [2], [0]]
    assert list(data.users) == [0, -1, 0]
    assert list(data.times - NOON) == [0, 1, 4000, 9000]
    assert list(data.types) == [0, type_code("Purchase"), 0, 0]
    assert data.matrix().toarray().tolist() == [[2, 4, 0], [0, 0, 1]]
    assert data.matrix("session").toarray().tolist() == [[1, 4, 0], [0, 0, 1], [1, 0, 0]]
    assert (item.title, item.categories, item.published) == ("Tea", ["drinks"], NOON - 9)
    assert item.attributes == {"price": 2.5, "fresh": True, "tags": ["x", "y"]}
    assert list(item.vector) == [1, 0]
    with pytest.raises(RuntimeError, match="only during fit"):
        data.item(1)
    assert (list(query.items), list(query.live)) == ([0, 1, 0], [0])
    assert list(query.allowed) == [False, False, True]
    assert query.matrix().toarray().tolist() == [[2, 4, 0]]
    assert list(kept["similar"].live) == [2]


def test_the_arguments_of_the_constructor_are_settings(trained):
    made = []

    @dataclass
    class Tunable(Counts):
        rate: Annotated[float, Setting("How fast", min=0)] = 1
        depth: int = 2
        loss: Literal["bpr", "warp"] = "bpr"
        bias: bool = False
        tags: tuple[str, ...] = ()

        def __post_init__(self):
            made.append(tuple(vars(self).values()))

    trained.register(Tunable)
    trained.train("tunable", settings={"rate": 0.5, "loss": "warp", "bias": True, "tags": ["x"]})
    assert {repr(values) for values in made} == {"(0.5, 2, 'warp', True, ('x',))"}
    for wrong in ({"rate": -1}, {"depth": 0.5}, {"loss": "hinge"}, {"rat": 1}):
        with pytest.raises(footpath.InvalidArgumentError, match=next(iter(wrong))):
            trained.train("tunable", settings=wrong)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fit": None}, "no method fit"),
        ({"save": lambda self: b""}, r"both save\(\) and load"),
        ({"__slots__": ("x",)}, "has __slots__"),
        ({"__init__": lambda self, size: None}, "size must take a keyword, and have a default"),
        ({"__init__": lambda self, seed=None: None}, "argument seed must be a bool"),
    ],
)
def test_a_class_that_cannot_serve_is_refused_at_once(engine, changes, message):
    with pytest.raises(TypeError, match=message):
        engine.register(type("Wrong", (Counts,), changes))


def test_an_instance_or_a_wrong_name_is_refused(engine):
    with pytest.raises(TypeError, match="must be a class"):
        engine.register(Counts())
    with pytest.raises(footpath.InvalidArgumentError, match="lower-case"):
        engine.register(Counts, name="My counts")
    with pytest.raises(footpath.InvalidArgumentError, match='has the name "popular"'):
        engine.register(Counts, name="popular")


@pytest.mark.parametrize(
    ("answer", "served"),
    [
        ([1, 3, 3], "bca"),
        (np.array([[0.5, 0, -1]]), "ac"),
        (np.array([-2, 0, -np.inf]), "ba"),
        (np.zeros(3), ""),
        (([2, 0], [0, 0]), "ac"),
        ((np.array([[1, 2]], np.uint8), [[-np.inf, 1]]), "c"),
        (([], []), ""),
        (None, ""),
    ],
)
def test_scores_are_ranked_with_ties_by_item(trained, answer, served):
    assert answering(trained, answer) == list(served)


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ([1, 2], ValueError, "2 scores for 3 items"),
        ([1, np.nan, 2], ValueError, "the score nan"),
        ([1, 1e300, 2], ValueError, r"the score 1e\+300"),
        (np.ones((3, 3)), ValueError, r"shape \(3, 3\)"),
        (["a", "b", "c"], TypeError, "a score for each item"),
        ({0: 1.0}, TypeError, "a score for each item"),
        ([[1], [1, 2]], TypeError, "a score for each item"),
        ((1, 2, 3), TypeError, "a tuple of 3"),
        (([0.5], [1]), TypeError, "as integers"),
        (([0, 1], [1]), ValueError, "2 items with 1 scores"),
        (([3], [1]), ValueError, "the item 3, but there are 3"),
        (([-1], [1]), ValueError, "the item -1"),
        (([1, 1], [1, 2]), ValueError, "the item 1 twice"),
    ],
)
def test_a_bad_answer_is_named(trained, answer, error, message):
    with pytest.raises(error, match=f"Fixed.recommend .*{message}"):
        answering(trained, answer)


@pytest.mark.parametrize("method", ["__init__", "fit", "recommend"])
def test_an_exception_reaches_the_caller_with_its_traceback(trained, method):
    def stumble(self, *_):
        try:
            return {}["key"]
        except KeyError:
            raise ZeroDivisionError("é\0\n" * 500)  # noqa: B904

    add_readers(trained, 10)
    trained.register(type("Clumsy", (Counts,), {method: stumble}))
    for use in (
        lambda: trained.evaluate(models=["clumsy"]),
        lambda: (trained.train("clumsy"), trained.recommend(model="clumsy")),
    ):
        with pytest.raises(ZeroDivisionError) as caught:
            use()
        assert traceback.extract_tb(caught.tb)[-1].name == "stumble"
        assert isinstance(caught.value.__context__, KeyError)


def test_it_is_evaluated_beside_other_models(engine):
    add_readers(engine, 50)
    for number in range(200):
        engine.put_item(page(number), title="A page")
    engine.register(Successor)
    report = engine.evaluate(models=["successor", "rules"], protocol="next", k=1)
    assert [model["hit_rate"] for model in report["models"]] == [1, 0]


def test_the_checks_pass_a_sound_class_and_find_faults():
    class Unseeded(Counts):
        def fit(self, data):
            self.views = np.random.default_rng().random(data.item_count)

    class Hasty(Counts):
        def recommend(self, query):
            return self.views * query.live[-1]

    def faults(recommender):
        checks = footpath.check_plugin(recommender)["checks"]
        assert len(checks) > 15
        return {check["name"]: check["message"] for check in checks if not check["passed"]}

    assert faults(Counts) == {}
    assert list(faults(Unseeded)) == ["any thread count"]
    message = faults(Hasty)["ordinary data"]
    assert "IndexError" in message and "test_recommender.py, line" in message


@pytest.fixture
def blended(engine):
    add_readers(engine)
    engine.register(Successor)
    assert member_of(engine.train("auto", settings=BLEND), "successor")["role"] == "blended"
    return engine


def test_auto_blends_it_and_goes_on_without_it(blended, tmp_path):
    with footpath.open(tmp_path / "test.db") as other:
        assert items_of(other.recommend(session=[page(41)], k=1)) == [page(42)]
        assert page(44) not in items_of(other.recommend(session=[page(43)], fallback=False))
        (warning,) = other.warnings()
        assert "goes on without successor" in warning
        other.register(Successor)
        for engine in (blended, other):
            hit = engine.recommend(session=[page(43)])[0]
            assert (hit.item, hit.why["member"]) == (page(44), "successor")


def test_the_command_lacks_it_as_it_may_any_plugin(blended, tmp_path):
    def run(name, *arguments):
        command = [sys.executable, "-m", "footpath", name, tmp_path / "test.db", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    blended.train("successor")
    served = run("recommend", "--session", page(41))
    assert served.returncode == 0 and page(42) in served.stdout
    assert "goes on without successor" in served.stderr
    refused = run("recommend", "--model", "successor")
    assert refused.returncode == 1 and 'needs the plugin "successor"' in refused.stderr

    blended.observe_many({"user": range(1000, 1150), "item": [page(0)] * 150})
    report = json.loads(run("maintain", "--json").stdout)
    assert report["done"] == []
    assert "fitting successor is left for a later call" in str(report["warnings"])
    assert 'its member "successor" is missing here' in str(report["warnings"])
    assert {task["model"] for task in blended.maintain()["done"]} == {"successor", "auto"}
    assert blended.recommend(session=[page(43)])[0].why["member"] == "successor"


def test_auto_warns_of_a_member_that_raises_and_keeps_nothing_of_it(engine):
    instances = weakref.WeakSet()

    class Broken(Successor):
        def fit(self, data):
            instances.add(self)
            raise OSError("out of order")

    add_readers(engine)
    engine.register(Broken, name="successor")
    report = engine.train("auto", settings=BLEND)
    assert member_of(report, "successor")["role"] == "failed"
    assert "OSError: out of order (test_recommender.py, line" in report["warnings"][0]
    gc.collect()
    assert not instances


def test_the_package_needs_numpy_only_for_this(tmp_path):
    program = """if True:
        import sys
        sys.modules["numpy"] = None
        import footpath
        engine = footpath.open(sys.argv[1])
        print(engine.recommend())
        engine.register(object)"""
    command = [sys.executable, "-c", program, tmp_path / "test.db"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "[]\n" and "pip install numpy" in done.stderr
