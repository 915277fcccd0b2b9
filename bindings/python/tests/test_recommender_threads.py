"""Recommenders under threads, Ctrl-C, fork and exit. A fault here is a hang or a crash, so each
program runs in a process of its own."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PROLOGUE = f"""
import faulthandler, os, signal, sys, threading, time
faulthandler.dump_traceback_later(100, exit=True)
sys.path.insert(0, {str(Path(__file__).parent)!r})
import footpath, pytest
from recommenders import *
signal.signal(signal.SIGINT, signal.default_int_handler)
engine = footpath.open("test.db", threads=3)
add_readers(engine, 100)
BLEND = {{"members": ["counts", "rules"], "queries": 100, "screen": False}}
"""


@pytest.fixture
def run(tmp_path):
    def run_program(program):
        command = [sys.executable, "-B", "-c", PROLOGUE + textwrap.dedent(program)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0 and not done.stderr, done.stderr

    return run_program


def test_queries_fits_and_registrations_overlap(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-4)
        engine.register(Counts)
        engine.train("counts")
        engine.train("auto", settings=BLEND)

        def work(step):
            if step % 40 == 0:
                engine.train("auto", settings=BLEND, progress=lambda *_: None)
            elif step % 10 == 0:
                engine.register(Counts)
            engine.observe(user=f"u{step}", item=page(step))
            for model in ("counts", "auto"):
                assert len(engine.recommend(model=model, user=f"u{step}", k=5)) == 5

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(120)))
        assert engine.warnings() == []
    """)


def test_each_thread_gets_its_own_exception(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-5)

        class Failing(Counts):
            def recommend(self, query):
                error = OSError("the same words")
                error.item = query.live[0]
                raise error

        def work(item):
            with pytest.raises(OSError) as caught:
                engine.recommend(model="failing", session=[page(item)])
            assert caught.value.item == item

        engine.register(Failing)
        engine.train("failing")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(400)))
    """)


def test_a_fit_that_never_ends_is_stopped_by_ctrl_c_or_by_progress(run):
    run("""
        class Endless(Counts):
            presses = True
            def fit(self, data):
                if Endless.presses:
                    os.kill(os.getpid(), signal.SIGINT)
                while True:
                    data.progress(1, 9)
                    time.sleep(0.001)

        def cancel(*heard):
            if heard[0].endswith(" counts") and heard[1:] == (1, 9):
                raise footpath.CancelledError

        engine.register(Endless, name="counts")
        for model, settings in (("counts", None), ("auto", BLEND)):
            Endless.presses = True
            with pytest.raises(KeyboardInterrupt):
                engine.train(model, settings=settings)
            Endless.presses = False
            with pytest.raises(footpath.CancelledError):
                engine.train(model, settings=settings, progress=cancel)
        assert engine.models() == []

        # This call fits on the caller's own thread.
        engine.register(Counts)
        engine.train("counts")
        engine.register(Endless, name="counts")
        Endless.presses = True
        with pytest.raises(KeyboardInterrupt):
            engine.forget([0])
        assert "footpath-fit" not in [thread.name for thread in threading.enumerate()]
    """)


def test_ctrl_c_in_a_member_is_not_taken_for_its_failure(run):
    run("""
        class Interrupted(Counts):
            def recommend(self, query):
                signal.raise_signal(signal.SIGINT)

        engine.register(Counts)
        engine.train("auto", settings=BLEND)
        engine.register(Interrupted, name="counts")
        with pytest.raises(KeyboardInterrupt):
            engine.recommend(session=[page(1)])
        assert engine.warnings() == []
    """)


def test_calling_its_own_engine_is_refused_and_another_is_not(run):
    run("""
        other = footpath.open("other.db")

        class Nosy(Counts):
            def recommend(self, query):
                assert other.stats()["events"] == 0
                for call in (engine.recommend, engine.train, lambda: engine.register(Counts)):
                    with pytest.raises(footpath.InvalidArgumentError, match="must not call"):
                        call()
                engine.close()
                return self.views

        engine.register(Nosy)
        engine.train("nosy")
        assert len(engine.recommend(model="nosy", fallback=False)) == 10
    """)


def test_a_forked_child_serves_and_a_fit_may_fork(run):
    run("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads

        def in_child(work):
            child = os.fork()
            if child == 0:
                try:
                    work()
                    os._exit(0)
                finally:
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0

        class Forking(Counts):
            def fit(self, data):
                def work():
                    assert data.items.sum() == sum(range(400))
                    pytest.raises(RuntimeError, data.item, 0)
                in_child(work)
                super().fit(data)

        def serve():
            engine.train("forking")
            assert len(engine.recommend(model="forking", fallback=False)) == 10

        engine.register(Forking)
        serve()
        in_child(serve)
    """)


def test_an_engine_that_its_class_leads_back_to_is_closed_at_exit(run, tmp_path):
    run("""
        class InThisScript(Counts):
            def recommend(self, query):
                return self.views

        engine.register(InThisScript, name="counts")
        engine.train("counts")
        engine.recommend(model="counts")
        assert os.path.exists("test.db-wal")
    """)
    assert not (tmp_path / "test.db-wal").exists()


@pytest.mark.parametrize(
    "work",
    [
        "engine.recommend(model='counts')",
        "engine.train('auto', settings=BLEND)",
        "engine.train('rules', progress=lambda *_: busy())",
    ],
)
def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call(run, work):
    run(f"""
        inside = threading.Event()

        def busy():
            inside.set()
            while True:
                time.sleep(0.0001)

        class Busy(Counts):
            def recommend(self, query):
                busy()

        class Lingering:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)

        engine.register(Busy, name="counts")
        engine.train("counts")
        threading.Thread(target=lambda: {work}, daemon=True).start()
        inside.wait()
        sys.lingering = Lingering()
    """)
