#!/usr/bin/env bash
# Builds the libFuzzer harnesses under ASan and UBSan, and runs them one after another.
#
#   tests/fuzz/run.sh [SECONDS_EACH] [HARNESS...]
#
# Besides what `./dev build` installs, it needs the packages clang-19, libclang-rt-19-dev and llvm-19,
# or another Clang from 16 on in CC and CXX: older ones cannot compile libstdc++'s ranges.
# build-fuzz/corpus carries over from run to run, and findings go to build-fuzz/findings.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$here/../../build-fuzz
seconds=${1:-600}
harnesses=("${@:2}")
((${#harnesses[@]})) || mapfile -t harnesses < <(basename -s .cpp "$here"/*.cpp)

export CC=${CC:-clang-19} CXX=${CXX:-clang++-19}
[[ -f $build/build.ninja ]] || cmake -S "$here/../.." -B "$build" -G Ninja \
  --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DFOOTPATH_FUZZ=ON -DCMAKE_BUILD_TYPE=Debug \
  -DFOOTPATH_SANITIZE=address,undefined,fuzzer-no-link \
  -DCMAKE_CXX_FLAGS_DEBUG="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS"
cmake --build "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${harnesses[@]/#/fuzz_}"

status=0
for name in "${harnesses[@]}"; do
  folders=("$build/corpus/$name")
  mkdir -p "${folders[0]}" "$build/findings"
  [[ ! -d $here/seeds/$name ]] || folders+=("$here/seeds/$name")
  [[ $name != logs && $name != event_files ]] || folders+=("$here/../ingest/cases")
  log=$build/$name.log
  if FOOTPATH_FUZZ_CORPUS=${folders[0]} UBSAN_OPTIONS=print_stacktrace=1 \
    "$build/lib/fuzz_$name" -max_total_time="$seconds" -timeout=10 -malloc_limit_mb=512 -keep_seed=1 \
    -artifact_prefix="$build/findings/$name-" "${folders[@]}" >"$log" 2>&1; then
    echo "$name: no finding; $(grep DONE "$log")"
  else
    echo "$name: FAILED; see $log"
    status=1
  fi
done
exit $status
