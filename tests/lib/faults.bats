#!/usr/bin/env bats
# Faults end cleanly on every backend: a named cause, a partial record and the documented status.
# shellcheck disable=SC2086,SC2154 # a way is several words, and bats's `run` sets $stderr
load ../support/common
load ../support/disk
load ../support/faults

BAD=$((64 * 8192)) # the middle of the file

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    skip_unless_all_backends_run
    mkfile data 1M
}

# delivered_all WAY [FILTER]: each scan got the whole file, or random readers did between them, with
# the right bytes. FILTER may use $copies, the times that the file was read.
delivered_all() {
    local copies=.params.clients
    [[ $1 != prefetch-threads* ]] || copies=1
    local in_order=true # out of order, the sum of the bytes has to do
    [[ $1 != *completion* && $1 != prefetch-threads* ]] || in_order=false
    : "${CRC:=$(crc32 <data)}"
    : "${SUM:=$(sequential-read data --cache keep --work 8K --json 2>/dev/null | jq .totals.work_sum)}"
    holds "$copies as \$copies | .params.clients as \$clients |
        .status == \"ok\" and all(.clients[]; .bytes * \$clients == 1048576 * \$copies) and
        (all(.clients[]; .checksum == \"$CRC\") or ($in_order | not)) and
        .totals.work_sum == $SUM * \$copies and $ALL_REAPED and (${2-true})"
}
CHECKED="--checksum --work 8K"

# ---- Reads that fail or fall short ----

@test "EIO names the file, the offset and the cause" {
    disk_serve data
    disk eio $BAD
    for way in "${ALL_WAYS[@]}"; do
        record -1 $way "$DISK_RAW" --cache keep
        ended_with failed "/raw: (read|prefetch) at offset $BAD: Input/output error" \
            ".totals.bytes < .params.clients * 1048576"
    done
}

@test "EIO from under ext4 fails the run, with the reads in flight reaped" {
    disk_mount data
    disk delay 200
    disk eio "$(disk_offset data $BAD)"
    for way in "${ALL_WAYS[@]}"; do
        record -1 $way "$DISK/data"
        # The block layer merges neighbours, and they fail together.
        ended_with failed "/data: (read|prefetch) at offset [0-9]+: Input/output error"
    done
}

@test "the partial record holds exactly what came before the error" {
    disk_serve data
    disk eio $BAD
    for way in "${READING_WAYS[@]}"; do
        record -1 sequential-read "$DISK_RAW" 8 $way --cache keep --checksum
        holds ".totals.bytes == $BAD and .totals.checksum == \"$(head -c $BAD data | crc32)\""
    done
    run -1 --separate-stderr sequential-read "$DISK_RAW" 8 --cache keep
    contains "$output" "cut short"
    contains "$output" "512 KiB delivered"
}

@test "one client's error stops the others" {
    ln -s data data0
    disk_serve data
    ln -s "$DISK_RAW" data1
    disk eio $BAD
    for backend in fadvise io_uring libaio workers; do
        start sequential-read 'data{client}' 8 --clients 2 --loops 1e9 --backend $backend --cache keep
        finish 1
        ended_with failed "data1: read at offset $BAD"
    done
}

# facebook/rocksdb 6441
@test "a read that completes in part is finished, and counted" {
    disk_serve data
    for way in "${ALL_WAYS[@]}"; do
        disk clear
        disk short $((BAD + 4096))
        disk short $((1048576 - 4096))
        record $way "$DISK_RAW" --cache keep $CHECKED
        delivered_all "$way" ".totals.short_reads >= 2 * \$copies"
    done
}

@test "a direct read that stops off its alignment goes on from an aligned place" {
    disk_serve data
    for backend in pread io_uring libaio workers; do
        disk clear
        disk short $((BAD + 100)) 1
        disk short $((BAD + 5000)) 1
        record sequential-read "$DISK_RAW" 8 --backend $backend --direct --cache keep $CHECKED
        delivered_all $backend '.totals.short_reads == 2 and .totals.reads == 130'
    done
}

@test "a read that gets no further ends the run, with the true size of the file" {
    disk_serve data
    for way in "${READING_WAYS[@]}"; do
        disk clear
        disk end $((BAD + 100))
        record -1 sequential-read "$DISK_RAW" 8 $way --cache keep
        ended_with failed "read at offset $((BAD + 100)): unexpected end of file, though it has 1048576"
    done
}

@test "a read that meets EINTR is tried again" {
    disk_serve data
    for way in "${ALL_WAYS[@]}"; do
        disk clear
        disk eintr $BAD 5
        record $way "$DISK_RAW" --cache keep $CHECKED
        delivered_all "$way"
        disk_holds '.faults == 5'
    done
}

@test "EINTR without end is an error, but not while the read makes progress" {
    disk_serve data
    for backend in pread io_uring libaio workers; do
        disk clear
        disk eintr $BAD
        record -1 sequential-read "$DISK_RAW" 8 --backend $backend --cache keep
        ended_with failed "read at offset $BAD: Interrupted system call"

        disk clear
        disk eintr $BAD 60
        disk short $((BAD + 4096))
        disk eintr $((BAD + 4096)) 60
        record sequential-read "$DISK_RAW" 8 --backend $backend --cache keep $CHECKED
        delivered_all $backend '.totals.reads == 128 + 121'
    done
}

@test "a file that shrinks fails the run" {
    mv data whole
    for way in "${ALL_WAYS[@]}"; do
        cp whole data
        start $way data --loops 1e9
        eventually has_read 1048576
        truncate -s $((BAD + 100)) data
        finish 1
        ended_with failed "data: read at offset [0-9]+: .*shrank.* ends at offset $((BAD + 100))"
    done
}

# ---- System calls that fail ----

@test "hints, submissions and waits that are interrupted or put off are tried again" {
    while read -r injection way; do
        record inject $injection $way data $CHECKED
        delivered_all "$way"
        was_injected
    done <<END
fadvise64:error=EINTR:when=9+3 sequential-read --distance 8
fadvise64:error=EINTR:when=1+2 prefetch-threads --no-repeat -f --work-time 1ms --cache keep
io_uring_enter:error=EINTR:when=1+2 sequential-read --distance 8 --backend io_uring --direct
io_uring_enter:error=EINTR:when=1+2 sequential-read --distance 8 --backend io_uring --task-work defer
io_uring_enter:error=EAGAIN:when=1..3 sequential-read --distance 8 --backend io_uring --direct
io_submit:error=EAGAIN:when=1+3 sequential-read --distance 8 --backend libaio --direct
io_getevents:error=EINTR:when=1+2 sequential-read --distance 8 --backend libaio --direct --order completion
END
}

@test "a hint, a submission or a wait that fails ends the run" {
    record -1 inject fadvise64:error=EIO:when=20 sequential-read data 8 --cache keep
    offset=$(sed -En 's/.*fadvise64\([0-9]+, ([0-9]+),.*INJECTED.*/\1/p' injected.log)
    ended_with failed "data: hint at offset $offset: Input/output" '.totals.accesses > 0'

    while IFS='|' read -r injection way message; do
        record -1 inject $injection $way data --cache keep
        ended_with failed "data: $message"
    done <<END
fadvise64:error=EIO|prefetch-threads -f --work-time 1ms|prefetch at offset [0-9]+: Input/output
io_uring_enter:error=EPERM:when=5+|sequential-read --distance 8 --backend io_uring --direct|io_uring: cannot .*not permitted
io_submit:error=EPERM:when=3+|sequential-read --distance 8 --backend libaio --direct|libaio: cannot submit the read at offset [0-9]+: .*not permitted
io_getevents:error=EINVAL:when=2|sequential-read --distance 8 --backend libaio --direct|libaio: cannot wait for reads: Invalid
END
}

@test "a polling thread that misses its wake-up call does not hang the run" {
    # It goes to sleep after a second without work, here while the eviction is delayed.
    record inject io_uring_enter:error=EINTR:when=1+2 -e trace=io_uring_enter,fadvise64 \
        -e inject=fadvise64:delay_exit=1200ms:when=1 \
        sequential-read data 8 --backend io_uring --direct --sqpoll $CHECKED
    delivered_all io_uring
    was_injected
}

@test "a forbidden backend is refused before any eviction, and nothing stands in for it" {
    expects_pages_to_stay
    cat data >/dev/null
    while read -r injection backend options; do
        record -3 inject $injection sequential-read data 8 --backend $backend $options
        holds ".status == \"skipped\" and .totals.reads == null and .params.backend == \"$backend\" and
            (.error | test(\"^$backend is unavailable: .*; .*try --backend\"))"
    done <<END
io_uring_setup:error=EPERM io_uring
io_uring_setup:error=ENOSYS io_uring --direct --clients 3
io_uring_enter:error=EPERM io_uring
io_uring_enter:error=EPERM io_uring --direct --order completion --clients 3
io_uring_enter:error=EPERM io_uring --sqpoll
io_setup:error=ENOSYS libaio --direct
io_submit:error=EPERM libaio --direct --clients 3
END
    contains "$(foreread cache status data)" "100% of"
}

# with_memlock BYTES COMMAND...: root too is bound by the limit once it lacks CAP_IPC_LOCK.
with_memlock() {
    local limit=$1 bound=()
    shift
    [ "$(id -u)" -ne 0 ] || bound=(setpriv --inh-caps -ipc_lock --bounding-set -ipc_lock)
    prlimit --memlock="$limit" "${bound[@]}" "$@"
}

@test "only the hard limit on locked memory costs io_uring its registered buffers" {
    skip_unless_runs --backend io_uring --register-buffers on
    record with_memlock 65536:4194304 sequential-read data 16 --block-size 64K --backend io_uring
    holds '.engine.io_uring.registered_buffers'
}

@test "a low locked-memory limit costs io_uring its registered buffers, and says so" {
    way="sequential-read data 64 --block-size 64K --loops 4 --backend io_uring"
    for options in "" "--direct --clients 3"; do
        record with_memlock 2097152 $way $options --checksum
        holds ".engine.io_uring.registered_buffers == false and
            all(.clients[]; .checksum == \"$(cat data data data data | crc32)\") and
            any(.warnings[]; .code == \"buffers_unregistered\")"
        record -3 with_memlock 2097152 $way $options --register-buffers on
        contains "$stderr" "ulimit -l"
    done

    # Some kernels charge the ring itself.
    run --separate-stderr with_memlock 0 $way --json
    holds '.status == "skipped" or .engine.io_uring.registered_buffers == false'
    contains "$stderr" "ulimit -l"
    for backend in fadvise direct libaio workers; do
        record with_memlock 0 sequential-read data 8 --backend $backend $CHECKED
        delivered_all $backend
    done
}

# ---- Output that cannot be written ----

to_full() { "$@" >/dev/full; }
to_closed() { "$@" >&-; }
to_broken_pipe() {
    [ -p pipe ] || mkfifo pipe
    # shellcheck disable=SC2094 # the reading end is there only to let the writing end open
    "$@" 9<>pipe >pipe 9<&-
}

@test "a full or closed standard output is an error" {
    crc=$(crc32 <data)
    for command in "sequential-read data 8 --backend "{fadvise,direct,io_uring,libaio,workers} \
        "random-read data 8 100 --json" "prefetch-threads data 8 100" "random-read --help" \
        "foreread --version" "foreread cache status data"; do
        for case in "to_full No space left" "to_closed Bad file descriptor" "to_broken_pipe Broken pipe"; do
            run -1 --separate-stderr ${case%% *} $command
            contains "$stderr" "cannot write to standard output: ${case#* }"
        done
    done
    [ "$(crc32 <data)" = "$crc" ]
}

@test "a full or closed standard error costs only the messages" {
    output=$(sequential-read data 8 --backend pread --json 2>/dev/full)
    holds '.status == "ok" and any(.warnings[]; .code == "distance_ignored")'
    output=$(sequential-read data --json $CHECKED 2>&- <&-)
    delivered_all pread
}

# ---- Signals ----

@test "SIGINT and SIGTERM print what was measured" {
    for way in "${ALL_WAYS[@]}"; do
        for signal in INT:130 TERM:143; do
            start $way data --loops 1e9
            eventually has_read $((16 << 20)) # more than its own code, which another test may evict
            kill -${signal%:*} "$READER"
            finish ${signal#*:}
            ended_with interrupted "interrupted after [0-9,]+ accesses" '.totals.accesses > 0'
        done
    done
}

@test "a signal ends the first filling of a long window" {
    record -130 strace -qq -o log -e inject=fadvise64:signal=INT:when=100 \
        random-read data 100000 --cache keep
    holds '.status == "interrupted" and .totals.hints < 1000'
}

@test "after a signal, a read that is stuck is waited for and counted as waste" {
    disk_serve data
    for options in "io_uring" "io_uring --direct" "libaio --direct" "workers"; do
        disk hold $((7 * 8192))
        start sequential-read "$DISK_RAW" 8 --backend $options --work-time 1m --cache keep
        eventually disk_is_holding
        kill -INT "$READER"
        sleep 0.1
        [ ! -s reader.out ]
        disk clear
        finish 130
        ended_with interrupted interrupted \
            '.totals.accesses == 1 and .totals.wasted_bytes == (.totals.reads - 1) * 8192'
    done
}

@test "a run that stops does not work through a long queue of the workers'" {
    disk_serve data
    disk delay 10000
    disk eio 0
    way="sequential-read $DISK_RAW 128 --backend workers --workers 1 --clients 2 --cache keep"
    record -1 $way
    ended_with failed "read at offset 0" '.totals.reads < 200 and .totals.wasted_bytes < 200 * 8192'

    disk clear
    record $way --clients 1 --time 30ms
    holds "$ALL_REAPED and .totals.reads < 100 and .totals.wasted_bytes == .totals.reads * 8192 - .totals.bytes"
    disk_holds ".reads - $(field .totals.reads) | . == 0 or . == 1" # the content is sampled
}

@test "a signal during the last read still marks the run as interrupted" {
    disk_serve data
    disk hold $((1048576 - 1))
    start sequential-read "$DISK_RAW" 128 --backend libaio --direct --cache keep
    eventually disk_is_holding
    sleep 0.1
    kill -INT "$READER"
    disk clear
    finish 130
    ended_with interrupted interrupted
}

@test "a signal while the cache is being set up measures nothing" {
    record -143 inject read:signal=TERM:when=4 -P "$PWD/data" sequential-read data --cache warm
    holds '.status == "interrupted" and .error == "interrupted while warming" and .totals.reads == null'
}

@test "a second signal gives up on a read that never returns" {
    disk_mount data
    for backend in io_uring workers; do
        disk hold "$(disk_offset data 0)"
        start sequential-read "$DISK/data" 8 --backend $backend
        eventually disk_is_holding
        kill -INT "$READER"
        sleep 1.2
        kill -TERM "$READER"
        finish 143
        disk clear
    done
}
