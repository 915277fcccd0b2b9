"""check.py C_DRIVER [COMMAND...]: plays the scenario through C, and through a binding's driver."""

import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCENARIO = json.loads(Path(__file__).with_name("scenario.json").read_text(encoding="utf-8"))
# They differ from run to run, or with the place of the installation.
VARYING_KEY = re.compile(r".*seconds|.*_ms|file|started|stopped|days")
VARYING_CALLS = {"visitor_id", "report", "check"}


def decoded(call: str, text: Any) -> Any:
    if call == "export":
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text) if call in ("recommend_json", "recommend_all") else text


def play(command: list[str], steps: list[Json], plugins: Iterable[Json] = ()) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        for plugin in plugins:
            shutil.copy(plugin["file"], folder)
        for name, lines in SCENARIO["files"].items():
            Path(folder, name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        sent = "".join(json.dumps(arguments_of(step)) + "\n" for step in steps).encode()
        output = subprocess.check_output(command, input=sent, cwd=folder, timeout=120)
    replies = [json.loads(line) for line in output.splitlines()]
    for step, reply in zip(steps, replies, strict=True):
        if "result" in reply:
            reply["result"] = decoded(step["call"], reply["result"])
    return replies


def arguments_of(step: Json) -> Json:
    """A driver never sees what is expected of it."""
    hidden = {"expect", "error", "says", "hits"}
    return {key: value for key, value in step.items() if key not in hidden}


def matches(expected: Any, found: Any, whole: bool = False) -> bool:
    if isinstance(expected, dict) and isinstance(found, dict):
        keys = expected.keys() | found.keys() if whole else expected.keys()
        return all(
            key in found and key in expected and matches(expected[key], found[key], whole)
            for key in keys
            if not VARYING_KEY.fullmatch(key)
        )
    if isinstance(expected, list) and isinstance(found, list):
        pairs = zip(expected, found, strict=False)
        return len(expected) == len(found) and all(matches(*pair, whole) for pair in pairs)
    if isinstance(found, float) and isinstance(expected, int | float) and not whole:
        return math.isclose(expected, found, rel_tol=1e-6)
    return bool(expected == found)


def is_as_expected(step: Json, reply: Json, kept: Json) -> bool:
    if "error" in step or "error" in reply:
        return step.get("error") == reply.get("error") and step.get("says", "") in reply.get(
            "message", ""
        )
    result = reply["result"]
    if "keep_as" in step:
        kept[step["keep_as"]] = result
    return (
        matches(step.get("expect", result), result)
        and step.get("says", "") in json.dumps(result, ensure_ascii=False)
        and ("hits" not in step or step["hits"] == [hit["item"] for hit in result])
        and ("same_as" not in step or result == kept[step["same_as"]])
        and ("differs_from" not in step or result != kept[step["differs_from"]])
    )


def faults_of(steps: list[Json], replies: list[Json], in_c: list[Json | None]) -> Iterator[str]:
    kept: Json = {}
    for step, reply, reference in zip(steps, replies, in_c, strict=True):
        comparable = reference and "result" in reply and step["call"] not in VARYING_CALLS
        if not is_as_expected(step, reply, kept):
            yield f"{step}\n  gave {reply}"
        elif comparable and not matches(reference, reply, whole=True):
            yield f"{step}\n  gave {reply}\n  but C gave {reference}"


def main(c_driver: str, *command: str) -> int:
    steps = SCENARIO["steps"]
    c_steps = [
        step | {"error": "invalid_argument"} if step.get("error") == "closed" else step
        for step in steps
        if "not_in_c" not in step
    ]
    installed = play([c_driver], [{"call": "plugins"}])[0]["result"]["plugins"]
    plugins = [plugin for plugin in installed if plugin["name"] == "popular"]
    c_replies = play([c_driver], c_steps, plugins)
    if command:
        references = iter(c_replies)
        in_c = [None if "not_in_c" in step else next(references) for step in steps]
        faults = list(faults_of(steps, play(list(command), steps, plugins), in_c))
    else:
        steps = c_steps
        faults = list(faults_of(steps, c_replies, [None] * len(steps)))
    print(*faults, f"scenario: {len(steps) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
