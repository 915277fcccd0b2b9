# What the bindings' test.sh and lint.sh share. They take the build folder, and source this first.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

build=$(cd "${1:?name the build folder}" && pwd)
bindings=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(dirname "$bindings")
# Packages are tried here, outside the checkout.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset FOOTPATH_PLUGIN_PATH PYTHONPATH
# Maven ends before the optimizing compiler would pay.
export MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

skip() {
  echo "Skipped: $*" >&2
  exit 77
}

fail() {
  echo "$*" >&2
  exit 1
}

need() {
  local program
  for program; do command -v "$program" >/dev/null || skip "$program is not installed"; done
}

# copy_sources FOLDER DESTINATION: what git would commit of a folder, without what was built there.
copy_sources() {
  mkdir -p "$2"
  git -C "$1" ls-files -z --cached --others --exclude-standard |
    tar -C "$1" --null --ignore-failed-read -cf - -T - | tar -C "$2" -xf -
}

# Installs the build under $work, where later commands find it, and compiles the C driver.
install_footpath() {
  pkg-config --exists jansson || skip "the scenario's C driver needs Jansson (libjansson-dev)"
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name footpath.pc)")
  library_folder=$(dirname "$PKG_CONFIG_PATH")
  export PKG_CONFIG_PATH LD_LIBRARY_PATH=$library_folder
  # shellcheck disable=SC2046 # the flags are words
  cc -std=c99 -Wall -Wextra -Werror "$bindings/scenario/driver.c" -o "$work/c-driver" \
    -Wl,-rpath,"$library_folder" $(pkg-config --cflags --libs footpath jansson)
}

# make_packages KIND...: into $work/dist.
make_packages() { "$root/packages/make.sh" "$build" "$work/dist" "$@"; }

# in_bare_root [RUNTIME_FILE_OR_FOLDER...] -- COMMAND...
in_bare_root() { "$root/tests/support/bare_root.sh" "$work" "$@"; }

# check_scenario DRIVER_COMMAND...
check_scenario() { python3 "$bindings/scenario/check.py" "$work/c-driver" "$@"; }

# check_sample COMMAND...: a sample imports a log, trains and recommends, and must print what the
# installed `footpath` command finds.
check_sample() {
  local folder log
  folder=$(mktemp -d -p "$work")
  log=$folder/access.log
  if [[ -n ${FOOTPATH_DATA:-} ]]; then
    cp "$FOOTPATH_DATA/nasa-http/access_log_Aug95_first20k.gz" "$log"
  else
    echo "FOOTPATH_DATA is not set, so the sample reads a generated log instead of NASA's."
    python3 "$root/samples/demo/generate_log.py" >"$log"
  fi
  (cd "$folder" && "$@" sample.db "$log") | tee "$folder/printed"
  python3 "$bindings/scenario/sample_output.py" "$work/prefix/bin/footpath" "$folder/command.db" \
    "$log" | diff - "$folder/printed"
}
