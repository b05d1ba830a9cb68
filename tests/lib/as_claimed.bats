#!/usr/bin/env bats
# A run is what it says, or it is refused: cold, PostgreSQL's, or as deep as its distance.
# shellcheck disable=SC2086,SC2154 # a way is several words, and bats's `run` sets $stderr
load ../support/common
load ../support/system
expects_pages_to_stay

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkfile data 2M
}

FROM_DEVICE='.totals.device_bytes >= 0.99 * .totals.bytes'

# offsets COMMAND...: of its preads of `data`, in all threads.
offsets() {
    strace -f -qq -s0 -o log -P "$PWD/data" -e trace=pread64 "$@" >/dev/null 2>&1
    sed -En 's/.*, 8192, ([0-9]+)\).*/\1/p' log
}

@test "a plain random run reads each block once, whether one client does or several" {
    for clients in 1 4; do
        diff <(seq 0 8192 2088960) <(offsets random-read data --clients $clients | sort -n)
    done
    for program in random-read prefetch-threads "foreread stream --pattern random"; do
        record $program data
        holds "$FROM_DEVICE and .totals.accesses == 256 and .params.count == 256 and
            .params.no_repeat and .cache.renewals == 0"
    done
}

@test "--no-repeat=off draws independently, and so does a run that is not cold" {
    for options in --no-repeat=off "--cache warm" "--cache keep"; do
        [ "$(offsets random-read data 0 256 --seed 1 $options | sort -u | wc -l)" -lt 200 ]
    done
    record random-read data --cache warm --block-size 64
    holds '.totals.accesses == 100000 and .params.no_repeat == false'
}

@test "a count of three times the blocks comes from the device, however it is read" {
    skip_unless_all_backends_run
    for way in "${READING_WAYS[@]}" "--backend mmap" "--backend posix_aio"; do
        for clients in 1 4; do
            record random-read data 8 $((768 / clients)) --clients $clients $way
            holds "$FROM_DEVICE and .totals.accesses == 768 and
                .cache.renewals == (if .params.direct then 0 else 2 end)"
            holds 'all(.warnings[]; .code | IN("mostly_repeats", "device_not_read", "thrashing") | not)'
        done
    done
}

@test "so do loops, and a count beyond a scan or a list" {
    seq 0 2 255 >blocks
    for command in "sequential-read data 4 --loops 3" "prefetch-threads data -n 2 --loops 3" \
        "foreread stream data --count 700" "foreread stream data --blocks blocks --count 384" \
        "foreread stream data --pattern bitmap:share=0.5 --count 384" \
        "foreread stream data --pattern random --shared-pattern --clients 3 --count 768 --distance 4"; do
        record $command
        holds "$FROM_DEVICE and .cache.renewals == 2 and (.totals.accesses | IN(384, 700, 768))"
    done
}

@test "a partly warm cache has its share again in each pass, and warming it is not the run's reading" {
    record random-read data 0 768 --cache 50% --advice random
    holds '.cache.renewals == 2 and (.cache.served | . > 0.4 and . <= 0.51)'
}

@test "evicting again is off every clock" {
    record strace -f -qq -o log -P "$PWD/data" -e trace=fdatasync -e inject=fdatasync:delay_exit=2s:when=2 \
        random-read data 0 512 --interval 1ms --schedule events --rate 100k
    holds '.cache.renewals == 1 and .cache.renewal_ns >= 2e9'
    holds '.totals.elapsed_ns < .cache.renewal_ns and .latency.response.max_ns < .cache.renewal_ns'
    holds '.timeline[-1].end_ns == .totals.elapsed_ns and ([.timeline[].accesses] | add) == 512'
    [ "$(jq -s 'map(.time_ns // 0) | max' events)" -lt "$(field .cache.renewal_ns)" ]
}

@test "clients with files of different sizes do not wait for one that has finished" {
    mkfile data0 256K
    mkfile data1 1M
    record random-read 'data{client}' 4 128 --clients 2
    holds "$FROM_DEVICE and .cache.renewals == 3 and all(.clients[]; .accesses == 128)"
}

@test "only the region is evicted, with the folios at its ends" {
    mkfile large 16M
    cksum large
    record random-read large --offset 6M --size 4M --advice random
    holds "$FROM_DEVICE and .cache.resident_before == 0"
    record sequential-read large --cache keep --size 6M
    holds '.cache.resident_before > 0.5'
}

@test "a file of holes is refused after its figures, unless the run claims no device" {
    truncate -s 4M holes
    fallocate -l 4M reserved || skip "this filesystem has no fallocate"
    for file in holes reserved; do
        for options in "" "--cache 50%" "--backend direct --cache keep"; do
            record -3 random-read $file $options --count 512
            holds '.status == "skipped" and .totals.accesses == 512 and (.error | test("on no device"))'
        done
        record random-read $file 0 512 --cache warm
    done
    run -3 --separate-stderr random-read holes
    contains "$output" "512 reads"
    [[ $output != *"cut short"* ]]
}

@test "compression alone is no reason to refuse" {
    mount_image packed btrfs compress
    yes | head -c 8M >packed/text
    sync -f packed
    record sequential-read packed/text
    holds '.status == "ok" and .totals.device_bytes < .totals.bytes / 2'
}

@test "pg18 and pg19 are those servers" {
    local run=(foreread stream --backend sim --device cloud --pattern rhythm --seed 1)
    for policy in pg18 pg19; do
        record "${run[@]}" --policy $policy --server default --async $policy
        totals=$(field '.totals | tojson')
        record "${run[@]}" --policy $policy
        holds ".totals == $totals and .engine.pin_limit == 94 and .params.async == \"$policy\""
    done
    holds '(.totals.elapsed_ns / 1e7 | round) == 129 and .totals.async_reads > 0'
    record "${run[@]}" --policy pg19 --server none --async never
    holds '(.totals.elapsed_ns / 1e6 | round) == 784 and .totals.async_reads == 0 and .engine.server == null'
}

@test "workers follow the distance, except under PostgreSQL's policies" {
    while read -r threads command; do
        record strace -qq -o log -e trace=clone,clone3 $command --backend workers --count 100
        holds ".params.workers == $threads"
        [ "$(grep -c CLONE_THREAD log)" -ge "$threads" ]
    done <<END
64 random-read data 64
1 random-read data 0
16 random-read data 8 --clients 2
5 random-read data 64 --workers 5
8 foreread stream data --policy auto --io-concurrency 8
3 foreread stream data --policy pg18 --io-concurrency 64
3 foreread stream data --policy pg19
END
}
