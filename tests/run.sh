#!/bin/bash
# Runs the tests for `make test`, which sets BIN and BUILD. Each argument names a file or a directory,
# as in `make test TESTS="histogram report"`; without any, all but release/ run. TAGS picks cases.
# Data goes to TEST_DIR, which must be on a disk.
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
SLOWEST=(experiments extending follow faults sweep trace tune job fio postgres doctor choice)

# These run one after another. `record --cold` and `whatif` evict the shell and its libraries, so a
# recording beside them would read those twice, and warn of it.
EVICTING=(docs emulate tools/program)

[ $# -gt 0 ] || set -- lib cli tools scripts
mapfile -t files < <(find ./* \( -name data -o -name fuzz -o -name support \) -prune -o \
    \( -name '*.bats' -o -name '*.c' \) -print | cut -c3- | sort)

# named NAME...: the file of each name or, failing that, the files under the directory.
named() {
    local name status=0
    for name; do
        printf '/%s\n' "${files[@]}" | grep -E "/$name\.(bats|c)$" || printf '/%s\n' "${files[@]}" | grep -F "/${name%/}/" ||
            { echo "$0: no test is called $name" >&2 && status=1; }
    done
    return $status
}
chosen=$(named "$@") || exit 2
mapfile -t files < <(cut -c2- <<<"$chosen")

# A line for each job, with its files.
list_jobs() {
    local in_turn
    in_turn=$(named "${EVICTING[@]}" 2>/dev/null | cut -c2-)
    paste -sd' ' <<<"$in_turn"
    { named "${SLOWEST[@]}" 2>/dev/null; echo "$chosen"; } | cut -c2- | awk '!seen[$0]++' | grep -vxF "$in_turn"
}

run_one() {
    local TIMEFORMAT="# $1: %1R s, with %1U s of user and %1S s of system time" tags=${TAGS-}
    [ -z "${SANITIZE-}" ] || tags+=${tags:+,}'!unsanitized'
    time {
        case $1 in
        *.c) CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tests/${1%.c}" ;;
        *) bats --tap --print-output-on-failure ${tags:+--filter-tags "$tags"} "$1" </dev/null ;;
        esac || echo "Bail out! $1 ended with status $?"
    } >"$2.tap" 2>&1
}

report_one() {
    local log=$TMPDIR/${1//\//-}
    run_one "$1" "$log" 2>"$log.time"
    flock "$TMPDIR" cat "$log".{time,tap}
}
export -f run_one report_one

# shellcheck disable=SC2016 # for the inner shell
list_jobs | xargs -P "${TEST_JOBS:-$(($(nproc) + 1))}" -L 1 bash -c 'for file; do report_one "$file"; done' - | tee "$log"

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
