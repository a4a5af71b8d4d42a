#!/bin/sh
# Feeds each fuzz target of a build its seeds, and reports as Automake's tests do.
set -eu

build=$(cd "${1:?Usage: replay.sh BUILD_DIR}" && pwd)
cd "$(dirname "$0")/../.."
export srcdir=.
seeds=$(mktemp -d)
trap 'rm -rf "$seeds"' EXIT
/usr/bin/python3 tests/fuzz/seeds.py "$seeds"

status=0
for source in tests/fuzz/fuzz_*.c; do
    name=$(basename "$source" .c)
    if count=$("$build/tests/fuzz/$name" "$seeds/$name"); then
        echo "PASS: $name ($count)"
    else
        echo "FAIL: $name"
        status=1
    fi
done
exit $status
