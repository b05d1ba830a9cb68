#!/usr/bin/env bats
# scripts/trace.sh and the USDT probes, under real bpftrace. Attaching and detaching take seconds,
# so each traced run checks several things.
#
# The sanitizers add nothing to scripts, and see these runs in other tests.
# bats file_tags=unsanitized
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets $stderr in each test
# shellcheck disable=SC2016 # quoted text is for other programs

load ../support/common
load ../support/system
load ../support/sweep

TRACE=$ROOT/scripts/trace.sh

with_tracefs() {
    unshare -m sh -c '[ -d /sys/kernel/tracing/events ] ||
        mount -t tracefs nodev /sys/kernel/tracing && exec "$@"' sh "$@"
}

setup_file() {
    export CANNOT_TRACE=
    if [ "$(id -u)" -ne 0 ]; then
        CANNOT_TRACE="it needs root"
    elif ! built_with sdt; then
        CANNOT_TRACE="this build has no sdt"
    elif [ "$(readlink /proc/self/ns/pid)" != "pid:[4026531836]" ]; then
        CANNOT_TRACE="bpftrace cannot follow a process in a PID namespace"
    elif ! with_tracefs bpftrace -e 'tracepoint:syscalls:sys_enter_pread64 /0/ {}
            interval:ms:1 { exit(); }' >/dev/null 2>&1; then
        CANNOT_TRACE="bpftrace does not work here"
    fi
}

skip_unless_traceable() {
    [ -z "$CANNOT_TRACE" ] || skip "$CANNOT_TRACE"
}

# column TEXT TABLE N: the filled buckets of that table's Nth histogram, as a record writes them.
column() {
    sed -n "/^ *$2, side by side/,/ total /p" <<<"$1" | awk -F'|' -v n="$3" '
        NF > 1 { gsub(/@/, ""); if ($(n + 1) + 0) printf "[%d,%d]\n", $1, $(n + 1) }' | jq -cs .
}

column_total() {
    column "$@" | jq 'map(.[1]) | add'
}

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || fail "expected '$2', and got '$1'"
}

# counts_agree TEXT READS HINTS
counts_agree() {
    contains "$1" "reads     foreread $2, bpftrace $2: equal"
    contains "$1" "hints     foreread $3, bpftrace $3: equal"
}

@test "timed preads and hints of all threads equal ours, whatever the arguments hold" {
    skip_unless_traceable
    local file='my "data" $(touch run); it'\''s' mounts
    mkfile "$file" 8M
    mkdir "odd dir:1" "odd tmp"
    cp "$BIN/prefetch-threads" "odd dir:1/a program"
    ln -s "$TRACE" link
    mounts=$(grep -c tracefs /proc/self/mounts || true)

    TMPDIR="$PWD/odd tmp" record ./link "odd dir:1/a program" -n 2 -f "$file" 8 500 --clients 2 \
        --advice random --label 'note="reads": 7, "latency": {*'
    same "$(field .params.file)" "$file"
    holds '.labels.note == "\"reads\": 7, \"latency\": {*" and .totals.reads == 1000'
    counts_agree "$stderr" 1000 "$(field .totals.hints)"
    same "$(column "$stderr" read 1)" "$(field '.latency.read.buckets | tojson')"
    same "$(column "$stderr" advise 1)" "$(field '.latency.advise.buckets | tojson')"
    same "$(column_total "$stderr" read 2)" 1000
    same "$(column_total "$stderr" advise 2)" "$(field .totals.hints)"

    same "$(ls -A "odd tmp")" ""
    same "$(grep -c tracefs /proc/self/mounts || true)" "$mounts"
}

@test "io_uring's reads are counted without the trial, and block requests without a neighbour's" {
    skip_unless_traceable
    skip_unless_runs --backend io_uring --direct
    mount_image disk ext4
    mkfile disk/data 4M
    random-read disk/data 0 --backend direct --time 20s --loops 1e6 --work-time 1ms \
        --cache keep >/dev/null 2>&1 3>&- &
    local neighbour=$!

    # Backward, so that requests in one batch merge at their fronts.
    run --separate-stderr "$TRACE" sequential-read disk/data 16 -1 --backend io_uring --direct \
        --batch 8
    kill "$neighbour"
    wait "$neighbour" || true
    same "$status" 0
    counts_agree "$output" 512 0
    contains "$output" "bpftrace io_uring         bpftrace block"
    contains "$output" " requests, 4194304 bytes"
    same "$(column_total "$output" read 2)" 512
    same "$(column "$output" read 1)" "$(sed -n '/^  read (ns)/,/p50/p' <<<"$output" |
        awk '/[|]/ && $NF { printf "[%d,%d]\n", $1, $NF }' | jq -cs .)"
}

@test "a signal reaches the command, whose status, warnings and last reads come through" {
    skip_unless_traceable
    truncate -s 8M sparse
    "$TRACE" random-read sparse 4 --backend workers --time 20s --loops 1e6 --work-time 1ms \
        --cache warm --json >out 2>err 3>&- &
    local script=$! program status=0
    # The workers exist just before the timed part, and wake only within it.
    until program=$(pgrep -P "$script" -x random-read) && awk '/^voluntary/ && $2 > 20 { woke++ }
            END { exit woke < 3 }' /proc/"$program"/task/*/status; do
        kill -0 "$script"
        sleep 0.05
    done
    kill -TERM "$script"
    wait "$script" || status=$?

    same "$status" 143
    output=$(<out) stderr=$(<err)
    holds '.status == "interrupted" and .totals.reads > 0'
    warns sparse_file
    counts_agree "$stderr" "$(field .totals.reads)" 0
}

@test "a subcommand runs as the command, and its failure is passed on" {
    skip_unless_traceable
    run -2 --separate-stderr "$TRACE" foreread cache status "no such file"
    contains "$stderr" "no such file: "
    same "$output" ""
}

@test "a PID namespace that blinds the tracer is not reported as a run without reads" {
    skip_unless_traceable
    mkfile data 1M
    run unshare --pid --fork --mount-proc "$TRACE" random-read data 4 100
    if [ "$status" -eq 0 ]; then # a bpftrace that translates process ids
        counts_agree "$output" 100 100
    else
        same "$status" 3
        contains "$output" "inside this PID namespace"
    fi
}

# probed PROGRAM ARGUMENT...: leaves its record in $output, and the maps of probes.bt in $MAPS.
probed() {
    cp "$BIN/$1" program
    MAPS=$(with_tracefs bpftrace -c "./program ${*:2} --json" "$ROOT/scripts/tracers/probes.bt" \
        ./program)
    output=$(grep '^{' <<<"$MAPS")
}

# map NAME: 0 if it was never set.
map() {
    awk -v name="@$1: " 'index($0, name) == 1 { value = $NF } END { print value + 0 }' <<<"$MAPS"
}

# probe_agrees PROBE OPERATION: it fired once for each, with the durations of our histogram.
probe_agrees() {
    same "$(map "fired[$1]")" "$(field ".latency.$2.count")"
    same "$(sed -n "/^@$1_ns:/,/^\$/s/^\[\([0-9KMG]*\)[^ ]* *\([0-9KMG]*)\)\? *\([1-9][0-9]*\) |.*/\1 \3/p" \
        <<<"$MAPS" | numfmt --from=iec)" "$(field ".latency.$2.buckets[] | join(\" \")")"
}

@test "the start, stop, distance, hint and read probes fire once for each event" {
    skip_unless_traceable
    mkfile data 4M
    probed random-read data 5 300 --clients 2
    same "$(map 'fired[start]') $(map 'fired[stop]') $(map clients)" "1 1 2"
    same "$(map 'fired[distance]') $(map 'distance_and_combine[5, 1]')" "2 2"
    same "$(map 'fired[hint]') $(map 'fired[read]') $(map 'fired[wait]')" "600 600 0"
    same "$(map 'bytes[hint]') $(map 'bytes[read]')" "4915200 4915200"
    probe_agrees hint advise
    probe_agrees read read
}

@test "the wait and read probes fire once for each asynchronous one" {
    skip_unless_traceable
    skip_unless_runs --backend io_uring --direct
    mkfile data 4M
    probed random-read data 1 300 --backend io_uring --direct
    holds '.totals.waits > 0'
    same "$(map 'fired[wait]') $(map 'fired[read]')" "$(field .totals.waits) 300"
    probe_agrees wait stall
    probe_agrees read read
}

@test "the table joins buckets of every size, and owns up to what differs" {
    echo '{"schema": 1, "totals": {"reads": 7, "hints": 0}, "latency": {"read": {"count": 7,' \
        '"buckets": [[0, 1], [1, 1], [1048576, 2], [2147483648, 1], [8589934592, 2]]}}}' >ours
    printf '%s\n' '@pread_ns: ' '[1]   1 |@ |' '[512, 1K)   1 |@ |' '[1M, 2M)   1 |@ |' \
        '[2G, 4G)   2 |@@|' '' '@pread_started: 6' >maps
    run -0 --separate-stderr awk -f "$ROOT/scripts/tracers/compare.awk" side=ours ours \
        side=bpftrace maps
    contains "$output" "2147483648+ |@@@@@               3 |@@@@@               2"
    same "$(column "$output" read 1 | jq -c '.[:3]')" "[[0,1],[1,1],[1048576,2]]"
    same "$(column "$output" read 2 | jq -c '.[:3]')" "[[1,1],[512,1],[1048576,1]]"
    contains "$output" "foreread 7, bpftrace 6: DIFFERENT"
    contains "$output" "untimed   1 of 6 pread requests"
    contains "$stderr" "warning: foreread counted 7 reads, and bpftrace 6"
}

@test "layers that saw nothing count as 0 in every awk" {
    echo '{"schema": 1, "totals": {"reads": 2, "hints": 0}}' >ours
    printf '%s\n' '@io_uring_ns: ' '[1]   2 |@ |' '' '@io_uring_started: 2' >maps
    for awk in awk gawk mawk original-awk; do # the last is FreeBSD's and macOS's
        command -v "$awk" >/dev/null || continue
        run -0 "$awk" -f "$ROOT/scripts/tracers/compare.awk" side=ours ours side=bpftrace maps
        counts_agree "$output" 2 0
        same "${lines[-1]}" "  block     no request seen"
    done
}

@test "bpftrace's remarks on compiling are left out, those on the run come through, and it may miss a signal" {
    skip_unless_traceable
    mkfile data 1M
    mkdir tools
    cat >tools/bpftrace <<'END'
#!/bin/sh
echo "script.bt:1: WARNING: Return value discarded." >&2
echo "WARNING: could not attach a probe" >&2
PATH=${PATH#*:} bpftrace "$@" &
trap '[ -z "$missed" ] || kill $! 2>/dev/null; missed=yes' TERM
while kill -0 $! 2>/dev/null; do wait $!; done
[ -z "$missed" ] || echo Lost 3 events >&2
END
    chmod 755 tools/bpftrace
    PATH=$PWD/tools:$PATH run -0 --separate-stderr timeout -s KILL 120 "$TRACE" random-read data 4 100
    counts_agree "$output" 100 100
    same "$(grep -v '^random-read: warning' <<<"$stderr")" $'WARNING: could not attach a probe\nLost 3 events'
}

# on SYSTEM: uname says so, and dtrace is a mock. It keeps its script, and when it is stopped prints
# what a real DTrace printed for 200 reads and 200 hints.
on() {
    skip_unless_root
    mkdir -p tools
    printf '#!/bin/sh\necho %s\n' "$1" >tools/uname
    cat >tools/dtrace <<'END'
#!/bin/sh
[ "$1" = -s ] && cp "$2" script.d || exit 2
[ ! -e unloaded ] || { echo "dtrace: DTrace device not available on system" >&2 && exit 1; }
trap 'cat "$PRINTED"; echo "dtrace: 3 dynamic variable drops" >&2; exit 0' TERM
echo attached
while sleep 0.02; do :; done
END
    chmod 755 tools/*
    export PATH=$PWD/tools:$PATH PRINTED=$ROOT/tests/data/dtrace.txt
}

@test "on FreeBSD, DTrace gets the command's id and none of our probes, and its histograms are read" {
    on FreeBSD
    mkfile data 4M
    run -0 --separate-stderr "$TRACE" sh -c 'echo $$ >pid; exec "$@"' sh "$BIN/random-read" data 20 200
    grep -qx 'syscall::pread:entry,' script.d
    grep -qx 'syscall::posix_fadvise:entry' script.d
    same "$(grep -c "^/pid == $(<pid)[ /]" script.d)" 2
    same "$(grep -c 'foreread\|[$]target' script.d)" 0

    contains "$output" "dtrace pread"
    same "$(column "$output" read 2)" \
        '[[8192,18],[16384,62],[32768,107],[65536,6],[131072,4],[1048576,1],[4194304,1],[8388608,1]]'
    same "$(column_total "$output" advise 2)" 200
    same "$(column_total "$output" read 1)" 200
    contains "$output" "reads     foreread 200, dtrace 200: equal"
    contains "$output" "hints     foreread 200, dtrace 200: equal"
    [[ ${lines[-1]} == "  hints "* ]] # and nothing of the block layer, which was not traced
    contains "$stderr" "3 dynamic variable drops"

    run -0 --separate-stderr "$TRACE" random-read data 20 198 --json
    same "$(jq .totals.reads <<<"$output")" 198
    contains "$stderr" "reads     foreread 198, dtrace 200: 2 more, in the whole process"
    run -0 --separate-stderr "$TRACE" random-read data 20 201
    contains "$stderr" "warning: foreread counted 201 reads, and dtrace 200"
    run -2 --separate-stderr "$TRACE" random-read missing
    same "$output" ""
}

@test "the command has the caller's environment, descriptors and signals, and may close a lock" {
    on FreeBSD
    is_invisible "$TRACE"
    frees_locks "$TRACE"
}

@test "any signal reaches the command, and after SIGKILL nothing is left" {
    on FreeBSD
    mkdir tmp
    mkfifo ready
    local signal script command tracer status
    for signal in USR1:7 WINCH:7 KILL:137; do
        TMPDIR=$PWD/tmp "$TRACE" sh -c 'trap "exit 7" USR1 WINCH; echo $$ >ready; while sleep 0.02; do :; done' 3>&- &
        script=$! status=0
        command=$(<ready)
        tracer=$(pgrep -P "$script" -x dtrace)
        kill -s "${signal%:*}" "$script"
        wait "$script" || status=$?
        same "$status" "${signal#*:}"
        await has_ended "$command"
        await has_ended "$tracer"
        await is_empty tmp
    done
}

@test "the command is not run if DTrace cannot attach, nor on macOS" {
    on FreeBSD
    touch unloaded
    run -3 "$TRACE" touch ran
    contains "$output" "DTrace device not available"
    contains "$output" "dtrace cannot attach its probes"
    on Darwin
    run -3 "$TRACE" touch ran
    contains "$output" "tracing needs Linux or FreeBSD"
    [ ! -e ran ]
}

@test "without root it says so" {
    local as=(./trace.sh)
    if [ "$(id -u)" -eq 0 ]; then
        admit_nobody
        as=(as_nobody trace.sh)
    fi
    install -m 755 "$TRACE" "$BIN/random-read" .
    cp -r "$ROOT/scripts/lib" .
    run -3 "${as[@]}" ./random-read data
    contains "$output" "needs root"
}

@test "without bpftrace it says so" {
    skip_unless_root
    mkdir tools
    ln -s "$(command -v readlink)" "$(command -v tr)" "$(command -v sed)" "$BASH" tools
    run -3 env PATH="$PWD/tools" "$TRACE" "$BIN/random-read" data
    contains "$output" "bpftrace is not in PATH"
}

@test "a program without probes is not run" {
    skip_unless_traceable
    run -3 "$TRACE" touch ran
    contains "$output" "touch has no foreread probes"
    [ ! -e ran ]
}

@test "a missing command is bad usage" {
    run -2 "$TRACE"
    contains "$output" "Usage:"
    run -2 "$TRACE" no-such-program
    contains "$output" "no-such-program: no such program"
    run -0 "$TRACE" --help
    contains "$output" "Examples:"
}
