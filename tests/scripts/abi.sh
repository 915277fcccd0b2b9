#!/usr/bin/env bash
# Holds both C boundaries to docs/reference/compatibility.md.
#
#   abi.sh BUILD_FOLDER             check
#   abi.sh BUILD_FOLDER --renew     after an addition: record it, then check
set -euo pipefail
export LC_ALL=C

build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
abi=$root/tests/abi
library=$build/lib/libfootpath.so
current=(-I"$root/capi/include" -I"$root/sdk/include")
frozen=(-I"$abi/frozen")
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
renew="If that is an addition, run: tests/scripts/abi.sh build --renew"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
printf '#include <footpath.h>\n#include <footpath/plugin.h>\n' >both.c

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# The linker lists a version's name as an absolute symbol.
exports_of() { nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort; }
functions_in() { cc -E -P "$@" both.c | grep -oP '\bfootpath_(?!plugin_entry)\w+(?=\()' | sort -u; }
constants_in() { cc -E -dM "$@" both.c | grep -E '^#define (FP|FOOTPATH)_' | sort; }

# abidiff reads types from debug information. The library has none, and reaches plugin.h's types
# through no exported symbol, so the types come from the headers, with each function given a body.
build_surface() {
  sed -zE 's/(\nFOOTPATH_API [^;]*);/\1 {}/g' "$root/capi/include/footpath.h" >surface.c
  echo '#include <footpath/plugin.h>' >>surface.c
  sed -nE 's/^typedef struct (fp_\w+) \{/void reach_\1(\1* value) {}/p' \
    "$root/sdk/include/footpath/plugin.h" >>surface.c
  cc -std=c99 -g -w -shared -fPIC "${current[@]}" surface.c -o surface.so
  abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --type-id-style hash surface.so >surface.abi
}

# A line of fields.inc for each field of each struct.
measure_fields() {
  {
    cat both.c - <<'END'
#include <stdio.h>
#define SHOW(type, field) \
  printf("FIELD(" #type ", " #field ", %zu, %zu);\n", offsetof(type, field), sizeof((type*)0)->field)
int main(void) {
END
    awk -F"'" '/<class-decl / { type = $2 } /<var-decl / { print "SHOW(" type ", " $2 ");" }' \
      surface.abi
    echo '}'
  } >measure.c
  cc "${current[@]}" measure.c -o measure
  ./measure
}

build_surface
case ${2:-} in
  --renew)
    exports_of "$library" >"$abi/symbols.txt"
    cp surface.abi "$abi/baseline.abi"
    measure_fields | sort -u -t, -k1,1 -k3,3n -k2 -o "$abi/fields.inc" - "$abi/fields.inc"
    ;;
  '') ;;
  *) fail "Unknown option $2" ;;
esac

echo "Each header compiles alone as C99 and as C++"
for header in footpath.h footpath/plugin.h; do
  echo "#include <$header>" >one.c
  cc -std=c99 "${strict[@]}" -Wstrict-prototypes "${current[@]}" -fsyntax-only one.c
  for standard in c++11 c++20; do
    c++ -x c++ -std=$standard "${strict[@]}" "${current[@]}" -fsyntax-only one.c
  done
done

echo "The library exports the listed symbols, which are the header's functions"
[[ $(objdump -p "$library") =~ SONAME\ +libfootpath\.so\.1$'\n' ]] || fail "The soname changed."
exports_of "$library" >exports.txt
sed 's/@.*//' exports.txt | sort | diff <(functions_in "${current[@]}") - ||
  fail "footpath.h (<) and the library (>) disagree."
lost=$(comm -23 "$abi/symbols.txt" exports.txt)
[[ -z $lost ]] || fail "No longer exported:" "$lost"
added=$(comm -13 "$abi/symbols.txt" exports.txt)
if [[ -n $added ]]; then
  printf '%s\n' "Exported, but not listed:" "$added" "$renew" >&2
  # A function may be tried out before it becomes a promise, but not merged.
  [[ ${CI:-} != true ]] || exit 1
fi

echo "Each plugin exports its entry alone, and does not link the library"
for plugin in "$build"/lib/footpath-plugins/*.so; do
  [[ $(exports_of "$plugin" | sed 's/@.*//') == footpath_plugin_entry ]] ||
    fail "$plugin exports more, or less."
  [[ $(objdump -p "$plugin") != *libfootpath* ]] || fail "$plugin links the library."
done

echo "Struct layouts are as pinned"
cc -std=c11 "${strict[@]}" "${current[@]}" -fsyntax-only "$abi/layouts.c"

echo "abidiff finds no change"
abidiff --no-architecture --no-added-syms "$abi/baseline.abi" surface.abi ||
  fail "The types changed." "$renew"

echo "No function or constant of version 1 is gone or changed"
for list in functions_in constants_in; do
  lost=$(comm -23 <($list "${frozen[@]}") <($list "${current[@]}"))
  [[ -z $lost ]] || fail "Gone or changed:" "$lost"
done

echo "A version 1 client and a version 1 plugin work with this library"
mkdir plugins
cc -std=c99 "${strict[@]}" "${frozen[@]}" -shared -fPIC "$abi/old_plugin.c" -o plugins/old.so
cc -std=c99 "${strict[@]}" "${frozen[@]}" "$abi/old_client.c" "$library" \
  -Wl,-rpath,"$build/lib" -o old_client
FOOTPATH_PLUGIN_PATH=$scratch/plugins ./old_client old.db
