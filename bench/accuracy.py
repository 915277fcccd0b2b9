#!/usr/bin/env python3
"""Scores the default model on the test splits that papers report, and shows what each member adds.

No setting may be chosen by these figures: validation.py has the tasks for that.

    FOOTPATH_DATA=... bench/accuracy.py --build build [TASK...] [--prepare COMMAND]
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_table import row
from validation import (
    Question,
    Split,
    Visit,
    call,
    grades,
    joined,
    nasa_views,
    path_of,
    runs_by,
    split_at_pauses,
    store,
    table,
    unread_stories,
)

SEEDS = (1, 2, 3, 4, 5)

Answers = list[tuple[Question, str]]
Metric = Callable[[Answers], float]


def each_next_view(learned: list[Visit], asked: list[Visit]) -> Split:
    questions = [
        Question({"session": path[:at], "seen": "keep"}, [path[at]])
        for path in map(path_of, asked)
        for at in range(1, len(path))
    ]
    return Split(joined(learned), questions)


def diginetica() -> Split:
    train, test = (table(f"diginetica/{part}.csv.gz") for part in ("train", "test"))
    return each_next_view([train], runs_by("session", test))


def beauty() -> Split:
    histories = runs_by("user", table("amazon-beauty/events.csv.gz"))
    questions = [Question({"user": h[-1]["user"], "k": 10}, [h[-1]["item"]]) for h in histories]
    return Split(joined(history[:-1] for history in histories), questions)


def nasa_visits() -> list[Visit]:
    return split_at_pauses([view | {"item": unquote(view["item"])} for view in nasa_views()])


def nasa() -> Split:
    visits = nasa_visits()
    cut = len(visits) * 4 // 5
    return each_next_view(visits[:cut], visits[cut:])


def nasa_halves() -> Split:
    """As Pino's authors prepared it: no repeats, no rare pages, and four pages or more."""
    visits = [[run[0] for run in runs_by("item", visit)] for visit in nasa_visits()]
    readers = Counter(path_of(joined(visits)))
    visits = [[e for e in visit if readers[e["item"]] * 1000 >= len(visits)] for visit in visits]
    visits = [visit for visit in visits if len(visit) >= 4]
    cut = len(visits) * 4 // 5
    query = {"k": 5, "fallback": False}
    questions = [
        Question(query | {"session": path[: len(path) // 2]}, path[len(path) // 2 :])
        for path in map(path_of, visits[cut:])
    ]
    return Split(joined(visits[:cut]), questions)


def citeulike() -> Split:
    """Every fifth paper is new."""
    papers = table("citeulike-a/items.csv.gz")
    for paper in papers:
        paper["category"] = "old" if int(paper["item"]) % 5 else "new"
    saves = table("citeulike-a/events.csv.gz")
    old = [save for save in saves if int(save["item"]) % 5]
    readers = {save["user"] for save in old}
    questions = [
        Question({"user": run[0]["user"], "categories": ["new"]}, path_of(run))
        for run in runs_by("user", (save for save in saves if int(save["item"]) % 5 == 0))
        if run[0]["user"] in readers
    ]
    return Split(old, questions, papers)


def mean_grade(which: int) -> Metric:
    return lambda answers: statistics.fmean(grades(*pair)[which] for pair in answers)


def effectiveness(answers: Answers) -> float:
    """The harmonic mean of Pino's four measures."""
    lists = [
        ({hit["item"] for hit in json.loads(answer)["items"]}, set(question.wanted))
        for question, answer in answers
    ]
    answered = [(offered, wanted) for offered, wanted in lists if offered]
    if not answered:
        return 0
    return statistics.harmonic_mean(
        [
            len(answered) / len(lists),
            statistics.fmean(bool(offered & wanted) for offered, wanted in answered),
            sum(len(offered & wanted) / len(offered) for offered, wanted in answered) / len(lists),
            sum(len(offered & wanted) / len(wanted) for offered, wanted in answered) / len(lists),
        ]
    )


@dataclass
class Task:
    title: str
    split: Callable[[], Split]
    metrics: dict[str, Metric]


NEXT_VIEW = {"hit@20": mean_grade(0), "MRR@20": mean_grade(1)}
NEW_ITEMS = {"NDCG@20": mean_grade(2)}
TASKS = {
    "diginetica": Task("Diginetica", diginetica, NEXT_VIEW),
    "beauty": Task("Beauty", beauty, {"NDCG@10": mean_grade(2)}),
    "nasa": Task("NASA", nasa, NEXT_VIEW),
    "nasa-halves": Task("NASA, halves", nasa_halves, {"effectiveness": effectiveness}),
    "citeulike": Task("CiteULike", citeulike, NEW_ITEMS),
    "caixin": Task("Caixin", lambda: unread_stories("caixin-news", 0.75, 1), NEW_ITEMS),
}


def score(task: Task, footpath: Path, database: Path, prepare: str) -> list[dict[str, Any]]:
    """Prints the task's rows, and gives the default model's report on its members."""
    split = task.split()
    store(split, footpath, database)
    if prepare:
        call([*shlex.split(prepare), database])
    batch = "".join(json.dumps({"k": 20, **question.query}) + "\n" for question in split.questions)

    def measure(model: str, *flags: str) -> tuple[dict[str, Any], dict[str, float]]:
        report, _ = call([footpath, "train", database, "--json", "--model", model, *flags])
        lines, _ = call([footpath, "recommend", database, "--model", model, "--batch"], batch)
        answers = list(zip(split.questions, lines.splitlines(), strict=True))
        return json.loads(report), {name: metric(answers) for name, metric in task.metrics.items()}

    fits = [measure("auto", "--set", f"seed={seed}") for seed in SEEDS]
    members: list[dict[str, Any]] = fits[0][0]["members"]
    alone = {member["name"]: measure(member["name"])[1] for member in members}
    for name in task.metrics:
        best, member = max((theirs[name], member) for member, theirs in alone.items())
        figures = [ours[name] for _, ours in fits]
        mean = statistics.fmean(figures)
        spread = (max(figures) - min(figures)) / mean
        cells = f"{mean:.4f}", f"{spread:.1%}", f"{best:.4f} (`{member}`)"
        row(task.title, f"{len(split.questions):,}", name, *cells)
    return members


def gain_of(member: dict[str, Any]) -> str:
    gain = f"{member['gain']:z.3f}" if "gain" in member else ""
    return gain if member["role"] == "blended" or not gain else f"({gain})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--prepare", help="a command to run on each database before the fits")
    options = parser.parse_args()
    if unknown := set(options.tasks) - set(TASKS):
        parser.error(f"no such task: {', '.join(sorted(unknown))}")
    tasks = [TASKS[name] for name in options.tasks or TASKS]

    row("Task", "Queries", "Metric", "`auto`", "Spread", "Its best member")
    row("---", "---:", "---", "---:", "---:", "---")
    reports = []
    for task in tasks:
        with tempfile.TemporaryDirectory() as folder:
            database = Path(folder, "task.db")
            reports.append(score(task, options.build / "bin/footpath", database, options.prepare))
    print()
    row("Member's gain", *(task.title for task in tasks))
    row("---", *["---:"] * len(tasks))
    for members in zip(*reports, strict=True):
        row(f"`{members[0]['name']}`", *map(gain_of, members))


if __name__ == "__main__":
    main()
