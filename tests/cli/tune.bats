#!/usr/bin/env bats
# foreread tune. What it should find is known only on a simulated device.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; jq has variables
load ../support/common
load ../support/system

@test "it finds the knee of a simulated device" {
    for channels in 2 8 64; do
        record foreread tune --device "latency=1ms,channels=$channels" --seed 1
        holds ".simulated and .best.random.distance == $channels"
        holds ".best.random | .prefetching == \"helps\" and .gain.value > 0.95 * $channels"
        holds '.fit == null'
    done
    record foreread tune --device latency=1ms,iops=16k --seed 1
    holds '.best.random.distance == 16'
}

# advises DEVICE CONCURRENCY AS_GOOD [OPTION]...
advises() {
    record foreread tune --device "$1" --seed 1 "${@:4}"
    holds ".postgresql.effective_io_concurrency | .value == \"$2\" and (.as_good | join(\" \")) == \"$3\""
}

@test "among settings that tie, the default is advised, and otherwise the gentlest" {
    advises latency=1ms,channels=4 16 "4 16 64 256"
    holds '.postgresql_gain == {bitmap: null, sequential: null}'
    advises latency=1ms,channels=1 16 "1 4 16 64 256"
    advises latency=1ms,channels=48 64 "64 256"
    holds '.postgresql_gain.bitmap | .low > 2.5 and .high < 3.1'
    advises latency=1ms,channels=4 4 "4 10 16 64 256" --postgres 17
    holds '.postgresql.maintenance_io_concurrency.value == "10" and .postgresql.io_method.value == null'
}

@test "several clients need less each, though VACUUM is still one process" {
    advises latency=1ms,channels=48 16 "16 64 256" --clients 4
    holds '.postgresql.maintenance_io_concurrency.value == "64" and .params.clients == 4'
}

@test "the advice keeps within the server's pins, and the caps rise with it" {
    advises latency=1ms 16 16 --server max_connections=900
    advises latency=1ms 256 256 --server shared_buffers=8GB --postgres 19
    holds '.postgresql.io_max_concurrency.value == "256"'

    record foreread tune --device latency=1ms,iops=1k --server shared_buffers=8GB --seed 1
    holds '.postgresql | .io_combine_limit.value == "1024kB" and .io_max_combine_limit.value == "1024kB"'
    record foreread tune --device latency=1ms,iops=1k --server shared_buffers=8GB --seed 1 --postgres 17
    holds '.postgresql | .io_combine_limit.value == "256kB" and (has("io_max_combine_limit") | not)'
}

@test "a cap on IOPS is named, and a limit on bandwidth is not taken for one" {
    record foreread tune --device latency=1ms,iops=3k,jitter=0.5 --seed 1
    holds '.iops_cap == {value: 3000, source: "measured"}'
    for device in latency=1ms,bandwidth=24M latency=1ms; do
        record foreread tune --device $device --seed 1
        holds '.iops_cap == null'
    done
}

@test "on one channel it says that prefetching does not help, and credits larger reads apart" {
    for device in latency=1ms,channels=1 hdd; do
        record foreread tune --device $device --seed 1
        holds '.best.random | .distance == 0 and .prefetching == "does_not_help"'
    done
    holds '.best.backward | .distance == 0 and .combine > 1 and .gain.low > 10'
    run -0 foreread tune --device hdd --seed 1
    contains "${lines[0]}" SIMULATED
    contains "$output" "random   Prefetching does not help"
}

@test "with too few runs it claims nothing" {
    mkfile data 8M
    record strace -f -qq -o log --seccomp-bpf -e trace=fdatasync \
        -e inject=fdatasync:delay_enter=150ms foreread tune data --budget 1s
    holds '[.best[] | values | .prefetching] - ["too_noisy"] == []'
    holds '.best.forward == null and all(.postgresql[]; .value == null and .as_good == [])'
}

@test "on a real file the answer fits a screen, and its commands and saved runs work" {
    mkfile "it's data" 64M
    before=$(stat -c %y "it's data"; crc32 <"it's data")
    record foreread tune "it's data" --budget 10s --save runs.jsonl
    holds '[.best | .random, .backward, .forward
        | (.backend | type), (.direct | type), (.distance | type)] | unique == ["boolean", "number", "string"]'
    holds '["effective_io_concurrency", "io_combine_limit", "io_method", "maintenance_io_concurrency"] -
        (.postgresql | keys) == []'
    holds '.postgresql | all(.[]; .value == null or (.value as $value | .as_good | index($value)))'
    [ "$(jq -sc 'map(select(.program == "stream") | .params | [.policy, .direct, .server != null]) | unique' \
        runs.jsonl)" = '[["pg18",false,true]]' ]
    holds ".runs == $(grep -c '"status": "ok"' runs.jsonl)"
    warns short_run "--budget"
    [ "$(jq -s 'map(select(.status == "ok").cache.resident_before) | max' runs.jsonl)" = 0 ]

    answer=$output
    for pattern in random backward forward; do
        record sh -c "$(jq -r ".best.$pattern.command" <<<"$answer") \"\$1\"" -
        holds ".params | {backend, direct, distance, combine} ==
            $(jq -c ".best.$pattern | {backend, direct, distance, combine}" <<<"$answer")"
    done
    foreread report runs.jsonl >/dev/null
    [ "$(stat -c %y "it's data"; crc32 <"it's data")" = "$before" ]

    run -0 --separate-stderr foreread tune "it's data" --budget 2s
    [ "$(wc -l <<<"$output")" -le 26 ]
    sed -n '/^# PostgreSQL 18, 1 client/,$p' <<<"$output" >advice.conf
    grep -q effective_io_concurrency advice.conf
    run -1 grep -vE '^(#|[a-z_]+ = [0-9a-zA-Z_]+ +#)' advice.conf
}

@test "a small file gets through every round, and still has all its answers" {
    skip_unless_runs --backend workers --direct
    mkfile data 256K
    record foreread tune data --backend workers
    holds 'all(.best[]; .backend != null and .gain.value > 0) and .fit != null'
}

@test "in a directory it makes its own file, and leaves none, after a signal too" {
    mkdir empty
    record foreread tune empty --budget 2s
    holds '.runs > 0'
    [ -z "$(ls -A empty)" ]

    for call in write pread64; do
        record -143 strace -f -qq -o log -e inject=$call:signal=TERM:when=9 foreread tune empty
        holds '.status == "interrupted"'
        [ -z "$(ls -A empty)" ]
    done
}

@test "a backend that cannot run is named and left out" {
    skip_unless_runs --backend io_uring
    mkfile data 8M
    record strace -f -qq -o log --seccomp-bpf -e trace=io_uring_setup \
        -e inject=io_uring_setup:error=EPERM foreread tune data --budget 2s
    holds '.unavailable | contains("io_uring buffered")'
    holds '[.best[].backend] | index("io_uring") == null'
}

@test "bad input is refused, and --save overwrites nothing" {
    mkfile data 1M
    random-read data 0 10 --json >records
    before=$(cat data records | crc32)
    while IFS='|' read -r expected part arguments; do
        # shellcheck disable=SC2086 # several words
        record "-$expected" foreread tune $arguments
        contains "$stderr" "$part"
        holds '.runs == 0 and .best.random == null'
    done <<END
2|No such file|missing
2|budget|data --budget 20
2|is the file to read|data --save ./data
2|is the file to read|records --save records
2|holds no records|records --save data
2|holds no records|data --save /dev/zero
3|name a place on a disk|/dev/shm
2|choose from 17|data --postgres 16
2|server has no|data --server work_mem=4MB
3|nothing to tune|data --backend pread
3|one --block-size|data --block-size 4K-8K
END
    [ "$(cat data records | crc32)" = "$before" ]
}

@test "a file's name does not decide whether a way that cannot run is left out" {
    mkfile cold.dat 4M
    record foreread tune cold.dat --budget 1s --block-size 1000 --backend workers
    holds '.unavailable == "workers direct"'
}
