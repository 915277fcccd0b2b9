#!/usr/bin/env bash
# Writes reports with the command, and reads them in headless Chromium and Firefox:
#   report.sh BUILD_FOLDER [UNITTEST_ARGUMENT...]
set -euo pipefail

root=$(dirname "$0")/../..
command -v chromium >/dev/null || { echo "chromium is not installed" && exit 77; }
command -v firefox-esr firefox >/dev/null || { echo "firefox is not installed" && exit 77; }
tools=$root/.tools/browser
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check websocket-client==1.8.0

FOOTPATH=$(realpath "$1")/bin/footpath
export FOOTPATH
status=0
for browser in chromium firefox; do
  echo "In $browser:"
  FOOTPATH_BROWSER=$browser "$tools/bin/python" -B -m unittest discover \
    --start-directory "$root/tests/report" "${@:2}" || status=1
done
exit $status
