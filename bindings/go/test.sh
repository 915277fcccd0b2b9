#!/usr/bin/env bash
# Tests the module. The sample then fetches it from a proxy's folder, and links the tarball.
# shellcheck source=bindings/testing.sh
source "$(dirname "$0")/../testing.sh"
need go

install_footpath
make_packages go tarball
tar -C "$work" -xf "$work"/dist/footpath-*.tar.gz
tarball=$(echo "$work"/footpath-*)
unset LD_LIBRARY_PATH
export PKG_CONFIG_PATH=$tarball/lib/pkgconfig CGO_LDFLAGS=-Wl,-rpath,$tarball/lib
export GOPROXY=file://$work/dist/goproxy GONOSUMDB=footpath.invalid
export GOMODCACHE=$work/modules GOFLAGS=-modcacherw

copy_sources "$bindings/go" "$work/module"
cd "$work/module"
go test -count=1 -vet=off .
go build -o "$work/driver" ./internal/driver

mv sample "$work/app"
cd "$work/app"
go mod init app 2>/dev/null
go get footpath.invalid/footpath
go build -o "$work/sample"

# A program may also take the module from a checkout, under a name of its own.
sed -i 's|"footpath.invalid/footpath"|"footpath"|' main.go
go mod edit -require=footpath@v0.0.0 -replace=footpath=../module
go list -deps . >/dev/null
cd "$work"
rm -rf module app

check_sample in_bare_root -- "$work/sample"
check_scenario "$work/driver"
