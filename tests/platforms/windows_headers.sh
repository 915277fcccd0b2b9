#!/usr/bin/env bash
# Compiles the two C headers for Windows, and looks at what they import and export.
#
#   windows_headers.sh CLANG
set -euo pipefail

clang=$1
cd "$(dirname "$0")/../.."

# expect PATTERN HEADER CODE [OPTION...]
expect() {
  local compiled
  compiled=$("$clang" --target=x86_64-pc-windows-msvc -ffreestanding -Wall -Werror -S -emit-llvm \
    -Icapi/include -Isdk/include -include "$2" "${@:4}" -xc - -o - <<<"$3")
  grep -q "$1" <<<"$compiled" || { echo "Expected $1 in: $compiled" >&2 && exit 1; }
}

expect 'dllimport.*@footpath_version' footpath.h 'void use(void) { footpath_version(); }'
expect 'dllexport.*@footpath_version' footpath.h \
  'const char* footpath_version(void) { return 0; }' -DFOOTPATH_BUILDING
# The host looks this up by name, so nothing imports it.
expect 'dllexport.*@footpath_plugin_entry' footpath/plugin.h \
  'const fp_plugin* footpath_plugin_entry(void) { return 0; }'
echo "Both headers import and export properly on Windows"
