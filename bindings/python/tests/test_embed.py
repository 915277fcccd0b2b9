"""python -m footpath.embed, with a stand-in for the runtime, and the real one if it is there."""

import importlib.util
import json
import os
import subprocess
import sys

import footpath
import pytest
from footpath.embed import DEFAULT_MODEL

# A model's weights are its folder's file, or else its name. It logs all that it is asked.
STAND_IN = """
import os, pathlib, numpy

class Weights(numpy.ndarray):
    detach = cpu = numpy = lambda self: self

class SentenceTransformer:
    max_seq_length = 512

    def __init__(self, source, trust_remote_code=True, **options):
        assert not trust_remote_code
        if source == "absent":
            raise OSError("no such model")
        file = pathlib.Path(source, "weights")
        self.weights = file.read_bytes() if file.exists() else source.encode()
        self.batches = 0
        print("loaded", file=open("log", "a"))

    def parameters(self):
        return [numpy.frombuffer(self.weights, "uint8").view(Weights)]

    def encode(self, texts, **options):
        self.batches += 1
        if self.batches == 2 and "INTERRUPT" in os.environ:
            raise KeyboardInterrupt
        print(*map(repr, texts), sep="\\n", file=open("log", "a"))
        return numpy.array([[len(text.strip())] * 3 for text in texts], "float32")
"""

has_runtime = importlib.util.find_spec("sentence_transformers") is not None


@pytest.fixture
def run(tmp_path):
    def run(*words, status=0, stand_in=True, **env):
        # With -m, the working folder comes first on the path.
        if stand_in:
            (tmp_path / "sentence_transformers.py").write_text(STAND_IN)
        (tmp_path / "log").write_text("")
        command = [sys.executable, "-m", "footpath.embed", *words, "test.db"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        done.log = (tmp_path / "log").read_text().splitlines()
        return done

    return run


def test_only_new_and_changed_texts_are_embedded(engine, run):
    engine.put_items({"item": list("abcd"), "title": ["Pot", "Pan", None, " "]})
    done = run()
    assert f"Embedded 2 items with {DEFAULT_MODEL}@" in done.stdout
    assert "100%" in done.stderr
    engine.delete_items(["d"])
    assert run().log == []

    engine.put_item("a", text="Of clay")
    engine.put_item("b", title="Pan", attributes={"price": 5})
    engine.put_item("c", title="Wok")
    assert run().log == ["loaded", repr("Pot\nOf clay"), repr("Wok")]
    assert engine.stats()["vectors"]["items"] == 3


def test_an_interrupted_run_goes_on_with_the_same_model(engine, run):
    engine.put_items({"item": range(600), "title": [f"Story {n}" for n in range(600)]})
    assert "run it again" in run("--model", "mine", status=1, INTERRUPT="1").stderr
    first = engine.stats()["vectors"]
    assert 0 < first["items"] < 600
    assert json.loads(run("--json").stdout) == {
        "model": first["model"],
        "vectors": 600 - first["items"],
    }


def test_supplied_vectors_stay_unless_a_model_that_loads_is_to_replace_them(engine, run):
    engine.put_item("a", title="Pot", vector=[1, 2])
    refusal = run(status=1)
    assert "cannot be mixed" in refusal.stderr
    assert "--replace" in refusal.stderr
    assert refusal.log == []
    assert "no such model" in run("--replace", "--model", "absent", status=1).stderr
    assert engine.stats()["vectors"] == {"items": 1, "size": 2, "model": None}
    run("--replace")
    assert engine.stats()["vectors"]["size"] == 3


def test_a_folder_may_move_but_its_weights_may_not_change(engine, run, tmp_path):
    (tmp_path / "here").mkdir()
    (tmp_path / "here/weights").write_text("first")
    engine.put_item("a", title="Pot")
    run("--model", "here")
    engine.put_item("b", title="Pan")
    (tmp_path / "here").rename(tmp_path / "there")
    assert "Embedded 1 item " in run("--model", "there").stdout

    engine.put_item("c", title="Wok")
    (tmp_path / "here").mkdir()
    (tmp_path / "here/weights").write_text("second")
    assert "cannot be mixed" in run(status=1).stderr
    assert engine.stats()["vectors"]["items"] == 2


def test_a_mistyped_path_leaves_no_database(run, tmp_path):
    assert "no database" in run(status=1).stderr
    assert not (tmp_path / "test.db").exists()


@pytest.mark.skipif(has_runtime, reason="the extra is installed")
def test_without_the_extra_it_says_what_to_install(engine, run):
    assert "pip install 'footpath[embed]'" in run(stand_in=False, status=1).stderr


@pytest.mark.skipif(not has_runtime, reason="it needs footpath[embed]")
def test_the_default_model_matches_texts_across_languages(engine, run):
    if "vectors" not in {plugin["name"] for plugin in footpath.plugins()["plugins"]}:
        pytest.skip("the plugin vectors is not built")
    pairs = [
        ("How to bake bread at home", "如何在家烤面包"),
        ("The central bank raises interest rates", "Banco central aumenta a taxa de juros"),
        ("A rocket is launched to the moon", "پرتاب موشک به ماه"),
    ]
    engine.put_items({"item": title, "title": title} for pair in pairs for title in pair)
    run(stand_in=False)
    engine.train("vectors")
    for english, other in pairs:
        assert engine.recommend(model="vectors", similar_to=english, k=1)[0].item == other


@pytest.mark.skipif(not has_runtime, reason="it needs footpath[embed]")
def test_code_in_a_models_folder_is_not_run(engine, run, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/own.py").write_text("print('ran', file=open('log', 'w'))\nclass Own: pass")
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}]
    (tmp_path / "model/modules.json").write_text(json.dumps(modules))
    engine.put_item("a", title="Pot")
    done = run("--model", "model", stand_in=False, status=1)
    assert "own.Own" in done.stderr
    assert done.log == []
