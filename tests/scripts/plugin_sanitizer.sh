#!/usr/bin/env bash
# Follows the advice on sanitizers in docs/reference/plugin-checks.md, on a plugin that reads past
# the end of a vector when it is told to.
#
#   plugin_sanitizer.sh BUILD_FOLDER
set -euo pipefail
unset FOOTPATH_PLUGIN_PATH LD_LIBRARY_PATH

root=$(realpath "$(dirname "$0")/../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/installed" >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/installed" -name footpath.pc)")
export PATH=$scratch/installed/bin:$PATH PKG_CONFIG_PATH
cd "$scratch"
cp "$root/tests/conformance/faulty.c" my_plugin.c
sed -n '/^## Under sanitizers/,$p' "$root/docs/reference/plugin-checks.md" |
  awk '/^```$/ { exit } inside; /^```sh$/ { inside = 1 }' >steps.sh

bash -e steps.sh | grep "passed every check"
if bash -c "$(tail -n 1 steps.sh) --set fault='short vector'" >printed 2>&1; then
  echo "The sanitizer let a bad read pass" >&2 && exit 1
fi
grep heap-buffer-overflow printed | grep 'my_plugin.c:[0-9]* in fit'
grep '^FAILED *ordinary data' printed
