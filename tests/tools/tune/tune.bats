#!/usr/bin/env bats
# foreread tune. What it should find is known only on a simulated device.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; jq has variables
load ../../support/common
load ../../support/system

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

@test "a report on the saved runs names the same winner" {
    skip_unless_built_with jansson
    record foreread tune --device latency=1ms,channels=4,jitter=0.1 --seed 1 --save runs.jsonl
    foreread report --format csv runs.jsonl | python3 -c 'import csv, sys
for row in csv.DictReader(sys.stdin):
    if row["answer"] == "use": print(row["distance"], "%.3f" % float(row["gain"]))' >named
    diff named <(field '.best.random | "\(.distance) \(.gain.value)"' | xargs printf '%s %.3f\n')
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
}

@test "the answer fits a screen, and its commands and lines are what they say" {
    options=(--device "latency=1ms,channels=48" --seed 1)
    record foreread tune "${options[@]}"
    holds '.postgresql | all(.[]; .value == null or (.value as $value | .as_good | index($value)))'
    answer=$output
    record sh -c "$(jq -r .best.random.command <<<"$answer") \"\$1\"" -
    holds ".params | {backend, direct, distance, combine} ==
        $(jq -c '.best.random | {backend, direct, distance, combine}' <<<"$answer")"

    run -0 foreread tune "${options[@]}"
    [ "$(wc -l <<<"$output")" -le 26 ]
    sed -n '/^# PostgreSQL 18, 1 client/,$p' <<<"$output" >advice.conf
    grep -q '^effective_io_concurrency = 64' advice.conf
    run -1 grep -vE '^(#|[a-z_]+ = [0-9a-zA-Z_]+ +#)' advice.conf
}

@test "on a real file every run is cold, long enough and saved, with a worker for each read" {
    mkfile "it's data" 32M
    before=$(stat -c %y "it's data"; crc32 <"it's data")
    record foreread tune "it's data" --budget 4s --save runs.jsonl
    holds '[.warnings[].code] - ["cpus_shared"] == []'
    holds ".runs == $(grep -c '"status": "ok"' runs.jsonl)"
    output=$(jq -s 'map(select(.status == "ok"))' runs.jsonl)
    holds 'all(.cache.resident_before == 0 and .cache.served < 0.01)'
    holds '[.[].warnings[].code] - ["cpus_shared"] == []'
    holds 'map(.params | select(.backend == "workers") | .workers * .combine == .distance) | length > 0 and all'
    foreread report runs.jsonl >/dev/null
    [ "$(stat -c %y "it's data"; crc32 <"it's data")" = "$before" ]
}

@test "a file that cannot support advice is refused at once, and stays cached" {
    expects_pages_to_stay
    truncate -s 1G sparse
    fallocate -l 64M allocated
    mkfile small 1M
    mkfile part 32M
    cp part few-blocks
    truncate -s 40M part
    cat small part >/dev/null
    while IFS='|' read -r part arguments; do
        # shellcheck disable=SC2086 # several words
        record -3 foreread tune $arguments --save runs.jsonl
        contains "$stderr" "$part"
        contains "$stderr" "or a directory for tune to make one in"
        holds '.runs == 0 and all(.best[]; . == null) and all(.postgresql[]; .value == null)'
    done <<END
100% of it is holes|sparse
100% of it is allocated but never written|allocated
20.0% of it is holes|part
name a file of 32 MiB or more|small
name a file of 512 MiB or more|few-blocks --block-size 1M
END
    [ ! -e runs.jsonl ]
    [ "$(cached_bytes small)" -eq $((1 << 20)) ]
    [ "$(cached_bytes part)" -ge $((32 << 20)) ]
}

@test "while other work shares the CPUs, it names no best and the defaults stay" {
    [ "$(cut -d' ' -f3 /proc/self/schedstat)" -gt 0 ] || skip "the kernel keeps no schedstat"
    mkfile data 32M
    cpu=$(taskset -cp $$ | sed 's/.*: //; s/[,-].*//')
    timeout 60 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    undo_later kill $!
    # A run that needs less than its share of the CPU never waits. On a busy disk, most need little.
    record nice -n 10 taskset -c "$cpu" foreread tune data --budget 4s
    warns cpus_shared "nothing is advised"
    holds 'all(.best[]; .backend == null and .command == null and .gain == null)'
    holds 'all(.postgresql[]; .value == null) and .postgresql_withheld == "other work shared the CPUs"'
    holds '.fit == null and .needed_read_ahead_kb == null'
}

@test "the text of --prepare reaches no output, and a printed command asks for it" {
    options=(--device latency=1ms --prepare 'true s3cret')
    foreread tune "${options[@]}" --save runs.jsonl >text 2>&1
    record foreread tune "${options[@]}"
    holds '.params.prepare | startswith("true#")'
    command=$(field .best.random.command)
    run -1 grep s3cret text runs.jsonl - <<<"$output$stderr"
    grep -q 'set PREPARE' text

    run ! sh -c "$command"
    contains "$output" PREPARE
    PREPARE='touch prepared' sh -c "$command"
    [ -e prepared ]
}

@test "it leaves three quarters of a filesystem's free space alone" {
    mount_image small ext4
    record -3 foreread tune small
    contains "$stderr" "so as not to fill the disk"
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
    mkfile data 32M
    record strace -f -qq -o log --seccomp-bpf -e trace=io_uring_setup \
        -e inject=io_uring_setup:error=EPERM foreread tune data --budget 4s --backend io_uring
    holds '.unavailable | contains("io_uring buffered")'
    holds '.runs > 0 and ([.best[].backend] | index("io_uring")) == null'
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
2|is a file to read|data --save ./data
2|is a file to read|records --save records
2|is not a file of records|records --save data
2|is not a file of records|data --save /dev/zero
3|name a place on a disk|/dev/shm
2|choose from 13|data --postgres 12
2|server has no|data --server work_mem=4MB
3|nothing to tune|data --backend pread
3|one --block-size|data --block-size 4K-8K
END
    [ "$(cat data records | crc32)" = "$before" ]
}

@test "a file's name does not decide whether a way that cannot run is left out" {
    mkfile cold.dat 32M
    record foreread tune cold.dat --budget 1s --block-size 1000 --backend workers
    holds '.unavailable == "workers direct"'
}
