#!/bin/sh
# Fuzzes the targets named, or all of them, side by side under ASan and UBSan.
# Needs clang and libclang-rt-dev. OUTDIR keeps the corpus, the logs and what crashed.
set -eu

usage="Usage: run.sh OUTDIR SECONDS [fuzz_X...]"
mkdir -p "${1:?$usage}"
out=$(cd "$1" && pwd)
seconds=${2:?$usage}
shift 2
cd "$(dirname "$0")/../.."
export srcdir=.
targets=${*:-$(basename -s .c tests/fuzz/fuzz_*.c)}

packages="libsecp256k1 libwebsockets openssl libcjson libsodium sqlite3 libutf8proc"
packages="$packages libqrencode expat zlib uchardet"
cflags=$(pkg-config --cflags "$packages")
libs="$(pkg-config --libs "$packages") -lwslay -lhttp_parser"

compile() {
    # shellcheck disable=SC2086 # lists of words
    ${FUZZ_CC:-clang} -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all $cflags \
        -Isrc -Itests -D_GNU_SOURCE -DPACKAGE='"krog"' -DPACKAGE_VERSION='""' -DLOCALEDIR='""' \
        "$@"
}

mkdir -p "$out/objects"
for source in $(find src/*/ -name '*.c') tests/support/commune.c tests/support/vectors.c; do
    case $source in src/cli/* | src/tui/* | src/practice/*) continue ;; esac
    compile -fsanitize=fuzzer-no-link -c "$source" -o "$out/objects/$(echo "$source" | tr / -).o"
done
rm -f "$out/libkrog.a"
ar qcs "$out/libkrog.a" "$out"/objects/*.o
/usr/bin/python3 tests/fuzz/seeds.py "$out/corpus"

running=
for name in $targets; do
    # shellcheck disable=SC2086 # a list of words
    compile -fsanitize=fuzzer "tests/fuzz/$name.c" "$out/libkrog.a" $libs -o "$out/$name"
    "$out/$name" -max_total_time="$seconds" -print_final_stats=1 -artifact_prefix="$out/$name-" \
        "$out/corpus/$name" >"$out/$name.log" 2>&1 &
    running="$running $!"
done

status=0
for process in $running; do
    wait "$process" || status=1
done
for name in $targets; do
    echo "$name: $(grep -E -m 1 'DONE|SUMMARY' "$out/$name.log")"
done
exit $status
