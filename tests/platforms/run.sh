#!/usr/bin/env bash
# Runs the main job with another build of the command, which must answer as the ordinary one does.
#
#   run.sh BUILD_FOLDER OTHER_COMMAND...
set -euo pipefail

ordinary=$(realpath "$1")/bin/footpath
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
python3 "$root/samples/demo/generate_log.py" | sed -n 1,800p | gzip >access.log.gz

ask() { "${@:2}" recommend "$1" --session /ponds/digging -k 5 --json; }

# job DATABASE COMMAND...
job() {
  "${@:2}" import "$1" access.log.gz >&2
  "${@:2}" train "$1" >&2
  ask "$@"
}

job ordinary.db "$ordinary" >expected
grep -q /ponds/liners expected
job other.db "${@:2}" | diff expected -
echo "Its own model gives the same items and scores"
ask ordinary.db "${@:2}" | diff expected -
ask other.db "$ordinary" | diff expected -
echo "Each build reads the other's file"
