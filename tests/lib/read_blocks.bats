#!/usr/bin/env bats
# The read stream, through its example, on a disk that fails.
# shellcheck disable=SC2086,SC2154 # a way is several words, and bats's `run` sets $stderr
load ../support/common
load ../support/disk
load ../support/read_blocks

READ_BLOCKS=$BUILD/scripts/examples/read-blocks

@test "the example writes what dd does, on every backend" {
    skip_unless_all_backends_run
    writes_what_dd_does "$READ_BLOCKS"
}

@test "an I/O error is that of its own block, after all the blocks before it" {
    skip_unless_all_backends_run
    mkfile data 1M
    disk_mount data
    disk eio "$(disk_offset data $((64 * 8192)))"
    for way in "${STREAM_WAYS[@]}"; do
        echo "$way"
        foreread cache evict "$DISK/data"
        seq 0 127 >numbers
        run -1 --separate-stderr bash -c '"$@" <numbers >out' - "$READ_BLOCKS" "$DISK/data" $way
        [ "$stderr" = "read-blocks: block 64: Input/output error" ]
        head -c $((64 * 8192)) data | cmp - out
    done
}

@test "short and interrupted reads are carried on" {
    skip_unless_all_backends_run
    mkfile data 1M
    disk_serve data
    for way in "" "distance=16 combine=4" backend=workers backend=io_uring; do
        disk clear
        disk short 100000
        disk eintr 300000 3
        seq 0 127 | "$READ_BLOCKS" "$DISK_RAW" $way | cmp - data
        disk_holds '.faults >= 4'
    done
}

@test "with nothing set it hints a slow disk, and spares cached blocks" {
    mkfile data 16M
    hints() { strace -qq -o log -e trace=fadvise64 "$READ_BLOCKS" "$@" >/dev/null && wc -l <log; }
    disk_mount data
    disk delay 2000
    [ "$(seq 0 5 2000 | hints "$DISK/data")" -ge 380 ]

    # Under strace every read looks slow, so the library is asked instead.
    # Losing the CPU looks like a wait too. On a busy machine, about one run in eight keeps it.
    [ -z "$SANITIZE" ] || return 0
    for _ in {1..200}; do
        record foreread stream data --policy auto --pool none --pattern random --cache warm --count 2000
        ! holds '.totals.hints / .totals.reads < 0.05' || return 0
    done
    fail "every run hinted cached blocks"
}

@test "a line that is no number is refused" {
    mkfile data 64K
    run -2 "$READ_BLOCKS" data <<<$'1\nx'
    contains "$output" "not a block's number: x"
    [ "$(printf '1\r\n 2 \n' | "$READ_BLOCKS" data | wc -c)" -eq 16384 ]
}
