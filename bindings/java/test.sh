#!/usr/bin/env bash
# Runs the unit tests on an installed library, and then uses the jar that carries its own.
# shellcheck source=bindings/testing.sh
source "$(dirname "$0")/../testing.sh"
need java mvn

install_footpath
make_packages jar
# Java reads the names of files in the locale's encoding.
export LC_ALL=C.UTF-8
copy_sources "$bindings/java" "$work/source"
cd "$work/source"
mvn --batch-mode --no-transfer-progress test dependency:copy-dependencies \
  -DincludeScope=runtime -DoutputDirectory="$work/dist" | grep -E 'ERROR|WARN|Tests run|BUILD'
mv target/test-classes sample/Sample.java "$work"
cd "$work"
rm -rf source
unset LD_LIBRARY_PATH

java_home=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
# Debian's JDK links to its settings in /etc.
mapfile -t settings < <(find "$java_home" -lname '/etc/*' -xtype f -printf '%l\n' | xargs -r dirname)
check_sample in_bare_root "$java_home" "${settings[@]}" -- \
  "$java_home/bin/java" -cp "$work/dist/*" "$work/Sample.java"
compgen -G "$work/home/.cache/footpath/*/lib/libfootpath.so.1" >/dev/null ||
  fail "The jar did not unpack into the cache"

# Ids must cross as UTF-8, whatever the default encoding is. No folder can be made in this cache.
mkdir tmp
check_scenario env XDG_CACHE_HOME=/dev/null java -Dfile.encoding=ISO-8859-1 \
  -Djava.io.tmpdir="$work/tmp" -Djna.tmpdir="$work/tmp" -cp "$work/dist/*:$work/test-classes" \
  footpath.scenario.Driver
rmdir tmp || fail "The jar left its temporary files behind"
