#!/usr/bin/env bash
# Runs the main job from each way of installing, in a folder outside the checkout. Other tests need
# the build tree, so instead of deleting it, this has the loader list every file that it opens.
#
#   install.sh BUILD_FOLDER [--full]    --full also compiles the whole engine through FetchContent
set -euo pipefail
unset FOOTPATH_PLUGIN_PATH LD_LIBRARY_PATH

build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$1" >&2
  exit 1
}

quietly() { "$@" >"$scratch/output" 2>&1 || fail "$(cat "$scratch/output")"; }

nasa=${FOOTPATH_DATA:-}/nasa-http/access_log_Aug95_first20k.gz
if [[ -f $nasa ]]; then
  cp "$nasa" nasa.gz
  log=$scratch/nasa.gz page=/history/apollo/apollo.html expected=/history/apollo/apollo-13/apollo-13.html
else
  echo "FOOTPATH_DATA has no NASA log, so a generated log stands in"
  log=$scratch/generated.log page=/ponds/digging expected=/ponds/liners
  python3 "$root/samples/demo/generate_log.py" >"$log"
fi

# job FOLDER COMMAND...: the command must recommend well, with code from under FOLDER alone.
job() {
  local folder=$1 answer
  shift
  rm -f site.db* loaded.*
  answer=$(LD_DEBUG=files LD_DEBUG_OUTPUT=$scratch/loaded "$@")
  [[ $answer == *"$expected"* ]] || fail "Expected $expected among: $answer"
  grep -q "calling init: $folder/.*footpath-plugins/" loaded.* || fail "No plugin came from $folder"
  if grep -h 'calling init: .*footpath' loaded.* | grep -vF "init: $scratch/"; then
    fail "Those were loaded from outside the installation"
  fi
}

by_command() {
  "$@" import site.db "$log"
  "$@" train site.db >/dev/null
  "$@" recommend site.db --session "$page" -k 5
}

echo "An installed tree works after it is moved"
quietly cmake --install "$build" --prefix first
mv first moved
if grep -rIlF -e "$root/" -e "$build" -e "$scratch/first" moved; then fail "Those hold a path"; fi
find moved -type f \( -name footpath -o -name '*.so*' \) -exec readelf -d '{}' + >linking
if grep -E 'PATH.*(\[|:)/' linking; then fail "A program or a library searches an absolute path"; fi
job "$scratch/moved" by_command moved/bin/footpath

mkdir application
cp "$root"/{tests/install/CMakeLists.txt,samples/quickstart.c,tests/abi/old_plugin.c} application

echo "find_package builds a program and a plugin"
quietly cmake -S application -B found -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved"
quietly cmake --build found
job "$scratch/moved" found/quickstart site.db "$log" "$page"
quietly moved/bin/footpath plugins old --plugin-path found

echo "pkg-config builds a program"
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/moved" -name footpath.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs footpath)
cc application/quickstart.c "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir footpath)" \
  -o quickstart
job "$scratch/moved" ./quickstart site.db "$log" "$page"

"$root/packages/make.sh" "$build" packages deb tarball
echo "The .deb works, and names what it needs"
[[ $(dpkg-deb --field packages/footpath_*.deb Depends) == *libsqlite3-0* ]] ||
  fail "The .deb does not depend on SQLite"
quietly apt-get install --simulate ./packages/footpath_*.deb
dpkg-deb --extract packages/footpath_*.deb deb
job "$scratch/deb" by_command deb/usr/bin/footpath

echo "The tarball works in a root where an ordinary installation lacks its libraries"
mkdir tarball
tar -xf packages/footpath-*.tar.gz -C tarball --strip-components=1
bare=("$root/tests/support/bare_root.sh" "$scratch" --)
"${bare[@]}" tarball/bin/footpath --version
[[ $("${bare[@]}" moved/bin/footpath --version 2>&1) == *"cannot open shared object"* ]] ||
  fail "The root is not bare"
rm -f site.db*
[[ $(by_command "${bare[@]}" tarball/bin/footpath) == *"$expected"* ]] || fail "Expected $expected"
for notice in tarball/licenses/{{bzip2,highway,icu,libarchive,nettle,sqlite3}.txt,common/LGPL}; do
  [[ -s $notice ]] || fail "$notice is missing"
done

echo "The tarball's server answers, and stops when told"
coproc server { exec tarball/bin/footpath serve site.db --port 0 2>&1; }
# shellcheck disable=SC2154 # coproc sets it
server_id=$server_PID
read -rt 30 greeting <&"${server[0]}"
answer=$(curl -sS --noproxy '*' --json "{\"session\": [\"$page\"]}" \
  "$(grep -o 'http://[^ ]*[0-9]' <<<"$greeting")/recommend") || true
kill "$server_id"
wait "$server_id"
[[ $answer == *"$expected"* ]] || fail "The server said $greeting, and then $answer"

echo "The tarball's SQLite and ICU stay apart from an application's"
nm -Du "$build/lib/libfootpath.so" | grep -oP ' \K(sqlite3_\w+|u\w+_\d+)$' |
  sed 's/.*/void &(void) { _Exit(9); }/' | cc -include stdlib.h -shared -fPIC -xc - -o others.so
if LD_PRELOAD=$scratch/others.so moved/bin/footpath models site.db; then
  fail "The application's copies were not in the way"
fi
quietly cmake -S application -B carried -G Ninja -DCMAKE_PREFIX_PATH="$scratch/tarball"
quietly cmake --build carried
job "$scratch/tarball" env LD_PRELOAD="$scratch/others.so" carried/quickstart site.db "$log" "$page"

echo "A build names all that is missing, and the command that installs it"
mkdir no_modules
if PKG_CONFIG_LIBDIR=no_modules cmake -S "$root" -B lacking -G Ninja \
  -DCMAKE_DISABLE_FIND_PACKAGE_ICU=ON >output 2>&1; then fail "It needs nothing"; fi
grep -q '^ *sudo apt-get install libicu-dev libarchive-dev .* libtomlplusplus-dev$' output ||
  fail "$(cat output)"

echo "FetchContent gives the same targets, and needs no test framework"
quietly cmake -S application -B fetched -G Ninja -DFOOTPATH_CHECKOUT="$root" \
  -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
quietly cmake --build fetched --target old
plan=$(ninja -C fetched -t commands quickstart)
[[ $plan == *"-o quickstart "*libfootpath.so* && $plan == *footpath-plugins/auto.so* ]] ||
  fail "Building the application would not give it the library and the plugins"
if [[ ${2:-} == --full ]]; then
  quietly cmake --build fetched --target quickstart -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  job "$scratch/fetched" fetched/quickstart site.db "$log" "$page"
fi
