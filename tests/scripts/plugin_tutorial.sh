#!/usr/bin/env bash
# Follows docs/guide/plugin-tutorial.md in an empty folder, against an installed tree alone. A code
# block under a line that names a file becomes that file, and the shell blocks run in order.
#
#   plugin_tutorial.sh BUILD_FOLDER
set -euo pipefail
unset FOOTPATH_PLUGIN_PATH LD_LIBRARY_PATH

page=$(realpath "$(dirname "$0")/../../docs/guide/plugin-tutorial.md")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/installed" >/dev/null
export PATH=$scratch/installed/bin:$PATH CMAKE_PREFIX_PATH=$scratch/installed
mkdir "$scratch/plugin"
cd "$scratch/plugin"

awk '
  /^```$/ { file = ""; next }
  /^```sh$/ { file = "../steps.sh"; next }
  /^```/ { file = named; next }
  file != "" { print > file; next }
  /^`[^` ]+`:$/ { named = substr($0, 2, length($0) - 3) }
' "$page"

lines=$(wc -l <destination.cpp)
((lines < 60)) || { echo "The plugin has $lines lines" >&2 && exit 1; }
# shellcheck source=/dev/null
source ../steps.sh

python3 - <<'END'
import json
import subprocess

def footpath(*words):
    return json.loads(subprocess.check_output(["footpath", *words, "--json"]))

def best(model):
    answer = footpath("recommend", "site.db", "--model", model, "--session", "/trail-7/1", "-k", "1")
    return answer["items"][0]

assert best("destination")["item"] == "/trail-7/4", best("destination")
assert best("auto")["why"]["member"] == "destination", best("auto")
report = footpath("evaluate", "site.db", "--model", "destination", "--protocol", "last")
assert report["models"][0]["mrr"] == 1, report
END
