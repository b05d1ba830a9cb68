#!/usr/bin/env bats
# The system calls are exactly those that the definition of distance gives.
load ../support/common

# expected DISTANCE: the definition, applied to the "OFFSET LENGTH" lines on standard input.
expected() {
    awk -v d="$1" '{ access[n++] = $0 } END {
        for (i = 0; i < d && i < n; i++) print "hint", access[i]
        for (i = 0; i < n; i++) {
            print "read", access[i]
            if (d > 0 && i + d < n) print "hint", access[i + d]
        }
    }'
}

# The blocks of a file of 20 whole blocks and 100 bytes.
blocks() {
    seq -f '%.0f 8192' 0 8192 $((19 * 8192))
    echo "$((20 * 8192)) 100"
}

@test "a forward scan hints and reads by the definition" {
    mkfile data $((20 * 8192 + 100))
    for distance in 0 1 7 22; do
        diff <(blocks | expected "$distance") <(calls data sequential-read data "$distance")
    done
}

@test "a backward scan hints and reads by the definition" {
    mkfile data $((20 * 8192 + 100))
    for distance in 0 1 7 22; do
        diff <(blocks | tac | expected "$distance") <(calls data sequential-read data "$distance" -1)
    done
}

@test "random reads hint by the definition, across batches of the pattern" {
    mkfile data 6M
    calls data random-read data 0 700 --seed 5 | cut -d' ' -f2- >accesses
    [ "$(wc -l <accesses)" -eq 700 ]
    for distance in 1 7 300 701; do
        diff <(expected "$distance" <accesses) <(calls data random-read data "$distance" 700 --seed 5)
    done
}

@test "--combine leaves the distance of scattered reads as it is" {
    truncate -s 1G data
    calls data random-read data 7 300 --cache keep --seed 5 >apart
    calls data random-read data 7 300 --cache keep --seed 5 --combine 4 | diff apart -
    [ "$(wc -l <apart)" -eq 600 ]
}

@test "--combine merges neighbours in both directions" {
    mkfile data 10K
    for distance in 0 8; do
        run calls data sequential-read data "$distance" 1 --block-size 1K --combine 4
        [ "$(grep read <<<"$output" | xargs)" = "read 0 4096 read 4096 4096 read 8192 2048" ]
        run calls data sequential-read data "$distance" -1 --block-size 1K --combine 4
        [ "$(grep read <<<"$output" | xargs)" = "read 6144 4096 read 2048 4096 read 0 2048" ]
    done
}

@test "a distance given to pread or direct changes nothing, and is warned of" {
    mkfile data 64K
    for backend in pread direct; do
        diff <(seq -f 'read %.0f 8192' 0 8192 57344) <(calls data sequential-read data 7 --backend $backend)
        record sequential-read data 7 --backend $backend
        holds '.totals.mean_distance == 0 and any(.warnings[]; .code == "distance_ignored")'
    done
}

@test "--offset, --size and --loops bound and repeat the pattern" {
    mkfile data 64K
    run calls data sequential-read data --offset 1000 --size 10000 --loops 2
    [ "$(xargs <<<"$output")" = "read 1000 8192 read 9192 1808 read 1000 8192 read 9192 1808" ]
}

@test "--advice is given once, on the descriptor that reads" {
    mkfile data 8K
    for advice in random sequential noreuse; do
        calls data sequential-read data --advice $advice
        fd=$(sed -En 's/^pread64\(([0-9]+),.*/\1/p' calls.log)
        [ "$(grep -c "^fadvise64($fd, 0, 0, POSIX_FADV_${advice^^})" calls.log)" -eq 1 ]
    done
}

@test "io_uring submits the distance up front, and then one read for each step" {
    expects_pages_to_stay
    skip_unless_runs --backend io_uring
    mkfile data 160K
    strace -qq -o log -e trace=io_uring_enter sequential-read data 7 --backend io_uring --cache warm
    # The first submission is the trial of the ring.
    [ "$(awk -F', ' '/^io_uring_enter/ && $2 > 0 { print $2 }' log | xargs)" = "1 7 1 1 1 1 1 1 1 1 1 1 1 1 1" ]
}

@test "in completion order, starts are batched while finished reads wait" {
    expects_pages_to_stay
    skip_unless_runs --backend io_uring
    mkfile data 640K
    strace -qq -o log -e trace=io_uring_enter \
        sequential-read data 32 --backend io_uring --cache warm --order completion
    [ "$(awk -F', ' '/^io_uring_enter/ && $2 > 0 { print $2 }' log | xargs)" = "1 32 16 16 16" ]
}

@test "--async flags the reads that its rule names" {
    skip_unless_runs --backend io_uring --direct
    mkfile data 800K
    while read -r flagged options; do
        # shellcheck disable=SC2086
        record sequential-read data --backend io_uring $options
        holds ".totals.async_reads == $flagged"
    done <<'END'
0 8 --async never
100 8 --async always
0 5 --async pg18
95 6 --async pg18
0 6 --async pg18 --direct
0 4 --async pg19
96 5 --async pg19
25 4 --async pg19 --combine 4
0 4 --async pg18 --combine 4
END
}
