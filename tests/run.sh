#!/bin/bash
# Runs the tests for `make test`, which sets BIN and BUILD. Arguments choose some by name, as in
# `make test TESTS="histogram order"`. Data goes to TEST_DIR, which must be on a disk.
# TEST_SET=guests takes them from guests/ in place of cli/.
# TEST_JOBS files run at once: one more than the CPUs, since many wait for the disk.
# With CI=true, a skip fails unless allowed-skips.txt has its reason.
set -u
cd "$(dirname "$0")" || exit

TMPDIR=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-test.XXXXXX") || exit
export TMPDIR BIN BUILD SANITIZE
trap 'rm -rf --one-file-system "$TMPDIR"' EXIT
chmod 755 "$TMPDIR"
log=$TMPDIR/log

# An exit status of their own, so that a finding never passes for an expected failure.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99

# These start first, so that no long file runs alone at the end. Each file's heading gives its time.
SLOWEST=(experiments faults follow docs tune advice trace postgres install cache sweep compat delivery job)

if [ $# -eq 0 ]; then
    shopt -s nullglob
    for name in "${SLOWEST[@]}"; do
        [ ! -e "cli/$name.bats" ] || set -- "$@" "$name"
    done
    for path in cli/*.bats unit/*.c; do
        name=$(basename "${path%.*}")
        [[ " $* " == *" $name "* ]] || set -- "$@" "$name"
    done
fi

run_one() {
    local TIMEFORMAT="# $1: %1R s, with %1U s of user and %1S s of system time"
    time {
        if [ -e "unit/$1.c" ]; then
            CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tests/unit/$1"
        else
            bats --tap --print-output-on-failure ${SANITIZE:+--filter-tags '!unsanitized'} "${TEST_SET:-cli}/$1.bats" </dev/null
        fi || echo "Bail out! $1 ended with status $?"
    } >"$TMPDIR/$1.tap" 2>&1
}

report_one() {
    run_one "$1" 2>"$TMPDIR/$1.time"
    flock "$TMPDIR" cat "$TMPDIR/$1".{time,tap}
}
export -f run_one report_one

# shellcheck disable=SC2016 # for the inner shell
printf '%s\n' "$@" | xargs -P "${TEST_JOBS:-$(($(nproc) + 1))}" -n 1 bash -c 'report_one "$1"' - | tee "$log"

# bats writes a skip as "ok 1 NAME # skip REASON", and cmocka as "ok 1 # SKIP NAME", or with "not ok".
awk -v strict="${CI-}" '
    FILENAME == "allowed-skips.txt" {
        if (/^[^#]/) allowed[$0]
        next
    }
    /^(not )?ok / && match($0, / # (skip|SKIP)( |$)/) {
        skipped++
        if (strict == "true" && !(substr($0, RSTART + RLENGTH) in allowed)) {
            print "This reason to skip is not in tests/allowed-skips.txt: " $0
            broken = 1
        }
        next
    }
    /^ok / { passed++ }
    /^not ok / { failed++ }
    /^Bail out!/ { broken = 1 }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit broken || failed
    }
' allowed-skips.txt "$log"
