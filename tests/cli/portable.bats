#!/usr/bin/env bats
# The ways that foreread takes on FreeBSD and macOS, as far as hiding /proc shows them here.
# The sanitizers need /proc.
# bats file_tags=unsanitized
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; shell text as data
load ../support/common
load ../support/system

BARE=(unshare -m sh -c 'mount -t tmpfs none /proc && exec "$@"' sh)

setup() {
    skip_unless_mounts
    cd "$BATS_TEST_TMPDIR" || return
    mkdir place
}

@test "without /proc, suite says the same, through files in TMPDIR that it removes" {
    run -0 --separate-stderr "${BARE[@]}" env TMPDIR="$PWD/place" foreread suite
    [ "$output" = "$(foreread suite)" ]
    [ -z "$(ls -A place)" ]
    run -3 "${BARE[@]}" env TMPDIR="$PWD/absent" foreread suite
    contains "$output" "cannot make a temporary file: No such file or directory"
}

@test "without /proc, mkfile and doctor leave only what was asked for" {
    cd place
    run -0 "${BARE[@]}" foreread mkfile data 1M
    [ "$(stat -c %s data)" -eq $((1 << 20)) ]
    record "${BARE[@]}" env PATH="$BIN" foreread doctor
    holds '[.checks | .file, .cold, .pread, .workers | .works] == [true, true, true, true]'
    [ "$(ls -A)" = data ]
}

@test "without /proc, a report has its plots" {
    command -v gnuplot >/dev/null || skip "gnuplot is not installed"
    local records=$ROOT/tests/data/report/same-system-1.jsonl
    run -0 --separate-stderr "${BARE[@]}" foreread report --format html "$records"
    contains "$output" "<svg"
    [ "$output" = "$(foreread report --format html "$records")" ]
}
