#!/usr/bin/env python3
"""Compares the sample plugins in Python with simple rules, and `auto` with and without them.

cmake --build build --target footpath_python
FOOTPATH_DATA=... bench/python_plugins.py --build build [TASK]
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from validation import TASKS, Question, grades, prepare

SAMPLES = Path(__file__).resolve().parent.parent / "samples" / "plugins" / "python"
SIMPLE_RULES = ("popular", "trending", "transitions", "rules")
CLASSES = {"ease": "EASE", "als": "ALS"}


def measure(engine: Any, questions: list[Question], label: str, model: str, **given: Any) -> None:
    start = time.process_time()
    report = engine.train(model, settings=given)
    fitted = time.process_time()
    queries = [json.dumps({"model": model, "k": 20, **question.query}) for question in questions]
    answers = [engine.recommend_json(query) for query in queries]
    each = (time.process_time() - fitted) / len(questions)
    hits, _, ndcgs = zip(*map(grades, questions, answers), strict=True)
    margin = 1.96 * statistics.stdev(ndcgs) / math.sqrt(len(ndcgs))
    blended = [
        f"`{member['name']}`"
        for member in report.get("members", [])
        if member["name"] in CLASSES and member["role"] == "blended"
    ]
    cells = [
        label,
        f"{statistics.fmean(hits):.3f}",
        f"{statistics.fmean(ndcgs):.3f} ±{margin:.3f}",
        f"{fitted - start:.1f}",
        f"{each * 1e6:.0f}",
        ", ".join(blended),
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="deskdrop-last", choices=TASKS)
    parser.add_argument("--build", type=Path, required=True)
    options = parser.parse_args()
    sys.path[:0] = [str(options.build / "python"), str(SAMPLES)]
    footpath = importlib.import_module("footpath")

    print("| Model | Hit at 20 | NDCG at 20 | Fit, CPU s | Query, CPU µs | Blended from Python |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        command = options.build / "bin" / "footpath"
        database, questions = prepare(options.task, command, Path(folder))
        with footpath.open(database) as engine:
            for model in (*SIMPLE_RULES, "auto"):
                measure(engine, questions, f"`{model}`", model)
            for model, name in CLASSES.items():
                engine.register(getattr(importlib.import_module(model), name))
                measure(engine, questions, f"`{model}`", model)
            measure(engine, questions, "`auto`, with both registered", "auto")
            measure(engine, questions, "The same, with `screen=false`", "auto", screen=False)


if __name__ == "__main__":
    main()
