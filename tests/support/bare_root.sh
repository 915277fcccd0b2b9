#!/usr/bin/env bash
# Runs a command in a root that has what any manylinux package may assume, and nothing else of this
# machine but a folder to work in and the files of one runtime.
#
#   bare_root.sh WORK_FOLDER [RUNTIME_FILE_OR_FOLDER...] -- COMMAND...
#
# A file brings the libraries that it links.
set -euo pipefail

if ! bwrap --unshare-net --ro-bind / / --proc /proc true; then
  echo "Skipped: a bare root needs Bubblewrap, and leave to make namespaces" >&2
  exit 77
fi

work=$1
shift
paths=()
while [[ $1 != -- ]]; do
  paths+=("$1")
  shift
done
shift

linked() { env -u LD_LIBRARY_PATH ldd "$@" | grep -oP '/\S+(?= \(0x)'; }

# Named as the loader names them, which is not as the compiler does.
system=$(dirname "$(linked "$BASH" | grep /libc.so)")
paths+=("$system"/lib{c.so.6,dl.so.2,gcc_s.so.1,m.so.6,pthread.so.0,rt.so.1,stdc++.so.6,z.so.1})
mounts=()
while read -r path; do
  mounts+=(--ro-bind "$path" "$path")
done < <(for path in "${paths[@]}"; do
  echo "$path"
  [[ -d $path ]] || linked "$path" || true
done | xargs -d '\n' realpath --no-symlinks | LC_ALL=C sort -u)

exec bwrap --unshare-net --die-with-parent --clearenv --setenv HOME "$work/home" \
  --setenv XDG_CACHE_HOME "$work/home/.cache" --setenv LC_ALL C.UTF-8 \
  --proc /proc --dev /dev --tmpfs /tmp "${mounts[@]}" --bind "$work" "$work" -- "$@"
