#!/bin/bash
# Runs the tests for `make test`, which sets BIN and BUILD. Arguments choose some by name, as in
# `make test TESTS="histogram order"`. Data goes to TEST_DIR, which must be on a disk.
# TEST_JOBS files run at once.
set -u
cd "$(dirname "$0")" || exit

TMPDIR=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-test.XXXXXX") || exit
export TMPDIR BIN BUILD SANITIZE
trap 'rm -rf --one-file-system "$TMPDIR"' EXIT
chmod 755 "$TMPDIR"
log=$TMPDIR/log

# An exit status of their own, so that a finding never passes for an expected failure.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99

if [ $# -eq 0 ]; then
    for path in unit/*.c cli/*.bats; do
        name=${path##*/}
        set -- "$@" "${name%.*}"
    done
fi

run_one() {
    {
        echo "# $1"
        if [ -e "unit/$1.c" ]; then
            CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tests/unit/$1"
        else
            bats --tap --print-output-on-failure "cli/$1.bats" </dev/null
        fi || echo "Bail out! $1 ended with status $?"
    } >"$TMPDIR/$1.tap" 2>&1
    flock "$TMPDIR" cat "$TMPDIR/$1.tap"
}
export -f run_one

# shellcheck disable=SC2016 # for the inner shell
printf '%s\n' "$@" | xargs -P "${TEST_JOBS:-$(nproc)}" -n 1 bash -c 'run_one "$1"' - | tee "$log"

skipped=$(grep -ci '^ok .*# skip' "$log")
echo "$(($(grep -c '^ok ' "$log") - skipped)) passed, $(grep -c '^not ok ' "$log") failed, $skipped skipped"
! grep -q '^not ok \|^Bail out!' "$log"
