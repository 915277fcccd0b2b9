#!/usr/bin/env bash
# Builds the sample plugins as their authors would, and gives each the behavioural suite and a
# worked example.
#
#   sample_plugins.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
footpath=$build/bin/footpath
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir plugins
export FOOTPATH_PLUGIN_PATH=$scratch/plugins

# Two components: a b c d, and x y z. Page b is in four sessions, c in two, and d in one.
number=0
for session in 'a b c' 'a b c' 'a b' 'b d' 'x y z'; do
  number=$((number + 1))
  for item in $session; do echo "$number,$item"; done
done | sed '1i session,item' >events.csv
"$footpath" import site.db events.csv >/dev/null

# expect MODEL SESSION_AS_JSON ITEMS
expect() {
  local items
  items=$(echo "{\"session\": $2, \"fallback\": false}" |
    "$footpath" recommend site.db --model "$1" --batch |
    python3 -c 'import json; print(*(hit["item"] for hit in json.loads(input())["items"]))')
  [[ $items == "$3" ]] || { echo "$1 gave '$items' for $2, not '$3'" >&2 && exit 1; }
}

echo "SUGGEST, in C"
cc -std=c99 -O2 -Wall -Wextra -Wpedantic -Werror -shared -fPIC -I"$root/sdk/include" \
  "$root/samples/plugins/suggest/suggest.c" -o plugins/suggest.so
"$footpath" plugins check plugins/suggest.so
"$footpath" train site.db --model suggest >/dev/null
expect suggest '["b"]' 'a c d'         # 3/4, 2/4 and 1/4
expect suggest '["c", "a", "x"]' 'b d' # the component with two of the three pages
expect suggest '["y"]' 'x z'
"$footpath" train site.db --model suggest --set min_weight=0.3 >/dev/null
expect suggest '["b"]' 'a c'

echo "Lately, a tail in C"
cc -std=c99 -O2 -Wall -Wextra -Wpedantic -Werror -shared -fPIC -I"$root/sdk/include" \
  "$root/samples/plugins/lately/lately.c" -o plugins/lately.so
"$footpath" plugins check plugins/lately.so
expect lately '["y"]' 'z x d b a c' # with no training

echo "WebPUM, in Rust"
command -v cargo >/dev/null || { echo "Skipped: cargo is not installed" >&2 && exit 77; }
export CARGO_TARGET_DIR=$build/webpum
manifest=$root/samples/plugins/webpum/Cargo.toml
cargo test --quiet --locked --manifest-path "$manifest"
cargo build --quiet --locked --release --manifest-path "$manifest"
cp "$CARGO_TARGET_DIR/release/libwebpum.so" plugins
if ldd plugins/libwebpum.so | grep 'stdc++'; then exit 1; fi
"$footpath" plugins check plugins/libwebpum.so
"$footpath" train site.db --model webpum >/dev/null
expect webpum '["b"]' 'a c d'               # 3/5, 4/7 and 1/3
expect webpum '["x", "y", "c", "b", "a"]' z # two pages in a pattern's order beat three against it
