#!/usr/bin/env bash
# Tests the package in a new project.
# shellcheck source=bindings/testing.sh
source "$(dirname "$0")/../testing.sh"
need node npm

install_footpath
unset LD_LIBRARY_PATH
make_packages npm
export npm_config_loglevel=error npm_config_audit=false npm_config_fund=false

mkdir "$work/app"
cd "$work/app"
cp -r "$bindings/node"/{sample.mjs,test} .
echo '{"private": true}' >package.json
typescript=$(npm --prefix "$bindings/node" pkg get devDependencies.typescript | tr -d '"')
npm install --prefer-offline "$work"/dist/footpath-*.tgz "typescript@$typescript"
node_modules/.bin/tsc --noEmit --strict --module nodenext test/types.mts

node=$(node -p process.execPath)
check_sample in_bare_root "$node" -- "$node" "$PWD/sample.mjs"
in_bare_root -- node_modules/.bin/footpath --version | diff - <("$work/prefix/bin/footpath" --version)
check_scenario node "$PWD/test/driver.mjs"
node --test --test-reporter=spec test/engine.test.mjs

# Packed straight from its folder, the package carries no library, and uses an installed one.
rm -r node_modules/footpath/native
LD_LIBRARY_PATH=$library_folder node --input-type=module -e 'import "footpath"'
