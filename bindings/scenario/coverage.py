"""Fails if footpath.h has a function or an error code that a binding, or the scenario, lacks."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

BINDINGS = Path(__file__).resolve().parents[1]
SOURCES = {
    "python": ["src/**/*.py", "native/*.c"],
    "node": ["src/*.ts"],
    "java": ["src/main/**/*.java"],
    "go": ["*.go"],
}
COMMENTS = re.compile(r'/\*.*?\*/|//[^\n]*|""".*?"""|# [^\n]*', re.DOTALL)
# Drivers reach these through other calls.
WITHOUT_A_STEP = re.compile(r"footpath_(error_|answer_|free$)")
# These take tables of C functions, which only Python's binding makes. They have tests of their own.
FOR_PLUGINS = {"footpath_register_plugin", "footpath_check_plugin_entry"}


def code_in(files: list[Path]) -> str:
    return "\n".join(COMMENTS.sub("", file.read_text(encoding="utf-8")) for file in files)


def gaps(header: str) -> Iterator[str]:
    functions = set(re.findall(r"\b(footpath_\w+)\(", header))
    assert "footpath_open" in functions
    for binding, patterns in SOURCES.items():
        code = code_in([file for glob in patterns for file in (BINDINGS / binding).glob(glob)])
        wanted = functions if binding == "python" else functions - FOR_PLUGINS
        for function in sorted(wanted - set(re.findall(r"footpath_\w+", code))):
            yield f"bindings/{binding} lacks {function}"

    steps = json.loads((BINDINGS / "scenario/scenario.json").read_text(encoding="utf-8"))["steps"]
    for function in sorted(
        functions - FOR_PLUGINS - {f"footpath_{step['call']}" for step in steps}
    ):
        if not WITHOUT_A_STEP.match(function):
            yield f"the scenario never calls {function}"

    # The other two take the codes' names from the library.
    go, node = code_in([BINDINGS / "go/errors.go"]), code_in([BINDINGS / "node/src/errors.ts"])
    for name in re.findall(r"#define FOOTPATH_(\w+) \d", header.split("footpath_error_code")[0]):
        if f"C.FOOTPATH_{name}" not in go or f'"{name.lower()}"' not in node:
            yield f"bindings/go or bindings/node lacks the code FOOTPATH_{name}"


if __name__ == "__main__":
    sys.exit("\n".join(gaps(code_in([BINDINGS.parent / "capi/include/footpath.h"]))) or 0)
