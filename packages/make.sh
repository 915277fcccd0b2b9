#!/usr/bin/env bash
# Makes the packages. `./dev package` and `./dev test` install what this needs.
#
#   make.sh BUILD_FOLDER OUT_FOLDER KIND...     KIND is wheel, tarball, npm, jar, go or deb
#
# The wheel is made first, and the tarball, the npm package and the jar carry its native files.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
# Beside the build folder, the compiler's commands are the same, and ccache has every object.
stage=$build-package
native=$stage/repaired/tree/footpath
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
version=$(cached CMAKE_PROJECT_VERSION)
machine=$(uname -m)

# Status 77 tells `dev` that a toolchain is absent.
need() { command -v "$1" >/dev/null || { echo "Skipped: $1 is not installed" >&2 && exit 77; }; }

is_repaired() {
  [[ -f $stage/repaired/done ]] && [[ -z $(cd "$root" &&
    find CMakeLists.txt pyproject.toml bindings/python capi cli cmake packages plugins sdk \
      -name __pycache__ -prune -o -newer "$stage/repaired/done" -print -quit) ]]
}

repair() (
  is_repaired && exit
  need dpkg-query
  local tools=$root/.tools/package name
  local settings=("-Cbuild-dir=$stage" -Ccmake.define.FOOTPATH_STATIC_LIBARCHIVE=ON)
  export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=$tools/bin:$PATH
  [[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
  "$tools/bin/pip" install -r "$root/packages/requirements.txt"
  for name in FOOTPATH_WERROR CMAKE_{C,CXX}_COMPILER{,_LAUNCHER}; do
    settings+=("-Ccmake.define.$name=$(cached "$name")")
  done
  touch "$work/done"
  # The locale is part of ccache's key, and Python would otherwise set one.
  CCACHE_BASEDIR=$root PYTHONCOERCECLOCALE=0 "$tools/bin/pip" wheel --no-deps \
    --no-build-isolation "${settings[@]}" --wheel-dir "$work/plain" "$root"
  rm -rf "$stage/repaired"
  "$tools/bin/python" "$root/packages/repair.py" "$work"/plain/*.whl "$stage/repaired"
  cp -p "$work/done" "$stage/repaired"
)

# copy_native FOLDER
copy_native() {
  repair
  mkdir -p "$1"
  cp -r "$native"/{bin,lib,licenses} "$1"
}

make_wheel() {
  repair
  # One with other tags would stay, and pip takes only one.
  rm -f "$out"/footpath-*.whl
  cp "$stage"/repaired/*.whl "$out"
}

make_tarball() {
  local name=footpath-$version-linux-$machine
  copy_native "$work/$name"
  cmake --install "$stage" --prefix "$work/$name" --component development >/dev/null
  tar -C "$work" --owner=0 --group=0 --sort=name -czf "$out/$name.tar.gz" "$name"
}

make_npm() (
  need npm
  export npm_config_loglevel=error npm_config_audit=false npm_config_fund=false
  copy_native "$work/npm/native"
  cp -r "$root"/bindings/node/{src,.npmrc,package.json,package-lock.json,tsconfig.json} "$work/npm"
  cd "$work/npm"
  npm ci --prefer-offline >/dev/null
  npm pkg set 'files[]=native' bin.footpath=native/bin/footpath 'libc[]=glibc' \
    "cpu[]=$(node -p process.arch)"
  npm pack --pack-destination "$out" >/dev/null
)

make_jar() (
  need mvn
  mkdir -p "$work/java/src"
  cp -r "$root/bindings/java/src/main" "$work/java/src"
  cp "$root/bindings/java/pom.xml" "$work/java"
  # JNA's name for the platform, under which Loader.java looks.
  local folder=$work/java/src/main/resources/footpath/native/linux-${machine/_/-}
  copy_native "$folder"
  rm -r "${folder:?}/bin"
  (cd "$folder" && find lib -type f | sort | xargs sha256sum >SHA256SUMS)
  mvn --batch-mode --quiet -f "$work/java" -Dmaven.test.skip package >&2
  cp "$work/java/target/footpath-$version.jar" "$out"
  cp "$work/java/pom.xml" "$out/footpath-$version.pom"
)

# A folder that speaks Go's module proxy protocol, from a disk or from any web server.
make_go() {
  local module versions
  module=$(sed -n 's/^module //p' "$root/bindings/go/go.mod")
  versions=$out/goproxy/$module/@v
  mkdir -p "$versions" "$work/go/$module@v$version"
  cp "$root"/bindings/go/{go.mod,*.go} "$work/go/$module@v$version"
  rm -f "$versions/v$version.zip"
  (cd "$work/go" && zip -qrXD "$versions/v$version.zip" .)
  cp "$root/bindings/go/go.mod" "$versions/v$version.mod"
  echo "{\"Version\": \"v$version\"}" >"$versions/v$version.info"
  echo "v$version" >"$versions/list"
}

make_deb() {
  cpack --config "$build/CPackConfig.cmake" -B "$work/deb" >/dev/null
  cp "$work"/deb/*.deb "$out"
}

for kind in "${@:3}"; do "make_$kind"; done
