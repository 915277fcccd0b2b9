"""Prints a GoogleTest filter that leaves out the tests that took longer than SECONDS.

list_slow.py FOLDER_OF_JSON_REPORTS SECONDS
"""

import json
import sys
from pathlib import Path

folder, limit = Path(sys.argv[1]), float(sys.argv[2])
slow = [
    f"{suite['name']}.{test['name']}"
    for report in sorted(folder.glob("*.json"))
    for suite in json.loads(report.read_text())["testsuites"]
    for test in suite["testsuite"]
    if float(test["time"].removesuffix("s")) > limit
]
print(f"Leaving out {len(slow)} tests that took over {limit} s in ./dev test", file=sys.stderr)
print("*-" + ":".join(slow))
