#!/bin/bash
# Runs the tests for `make test`, which sets BIN and BUILD. Arguments choose some by name, as in
# `make test TESTS="histogram order"`. Data goes to TEST_DIR, which must be on a disk.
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

for name in "$@"; do
    echo "# $name"
    if [ -e "unit/$name.c" ]; then
        CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tests/unit/$name" 2>&1
    else
        bats --tap --print-output-on-failure "cli/$name.bats" 2>&1 </dev/null
    fi || echo "Bail out! $name ended with status $?"
done | tee "$log"

skipped=$(grep -ci '^ok .*# skip' "$log")
echo "$(($(grep -c '^ok ' "$log") - skipped)) passed, $(grep -c '^not ok ' "$log") failed, $skipped skipped"
! grep -q '^not ok \|^Bail out!' "$log"
