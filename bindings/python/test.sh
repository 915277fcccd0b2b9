#!/usr/bin/env bash
# Tests the wheel that carries its libraries, and installing from a git URL.
# shellcheck source=bindings/testing.sh
source "$(dirname "$0")/../testing.sh"
need python3 git
[[ -f $build/python/footpath/_native.abi3.so ]] ||
  skip "CMake found no Python 3.10 or later with its headers (python3-dev)"

install_footpath
unset LD_LIBRARY_PATH PKG_CONFIG_PATH
make_packages wheel
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_COMPILE=1

# The tests' own packages are large, so they are kept from run to run.
tools=$root/.tools/python
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install --upgrade 'pip>=23'
"$tools/bin/pip" install -r "$bindings/python/tests/requirements.txt"

# With the same options and relative paths as the main build, ccache has every object already.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
settings=(--config-settings=build-dir=build)
for name in FOOTPATH_WERROR CMAKE_{C,CXX}_COMPILER{,_LAUNCHER}; do
  settings+=("--config-settings=cmake.define.$name=$(cached "$name")")
done
mkdir "$work/tmp"
# The locale is part of ccache's key, and Python would otherwise set one.
export TMPDIR=$work/tmp CCACHE_BASEDIR=$work PYTHONCOERCECLOCALE=0

copy_sources "$root" "$work/source"
git -C "$work/source" init -q
git -C "$work/source" add -A
git -C "$work/source" -c user.name=test -c user.email=test@localhost commit -qm "The working tree"

python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
"$python" -m venv --without-pip "$work/from-git"
"$tools/bin/pip" --python "$work/from-git" install "${settings[@]}" "git+file://$work/source"
rm -rf "$work/source"
check_sample "$work/from-git/bin/python" "$bindings/python/sample.py"

"$python" -m venv --without-pip "$work/from-wheel"
"$tools/bin/pip" --python "$work/from-wheel" install "$work"/dist/*-cp310-abi3-manylinux_*.whl
mapfile -t runtime < <("$python" -c 'import _ctypes, sys, sysconfig
print(sysconfig.get_path("stdlib"), getattr(_ctypes, "__file__", sys.executable), sep="\n")')
cp "$bindings/python/sample.py" "$work"
check_sample in_bare_root "$python" "${runtime[@]}" -- "$work/from-wheel/bin/python" "$work/sample.py"
for venv in "$work/from-git" "$work/from-wheel"; do
  diff <("$venv/bin/footpath" --version) <("$work/prefix/bin/footpath" --version)
done
check_scenario "$work/from-wheel/bin/python" "$bindings/python/tests/driver.py"

cd "$work"
PYTHONPATH=$(echo "$work"/from-wheel/lib/python*/site-packages) \
  "$tools/bin/pytest" -q -rs -p no:cacheprovider "$bindings/python/tests" "$root/samples/web"
