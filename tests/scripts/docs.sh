#!/usr/bin/env bash
# Usage: docs.sh BUILD_FOLDER
set -euo pipefail
python3 "$(dirname "$0")/../docs/links.py"
python3 "$(dirname "$0")/../docs/examples.py" "$1"
