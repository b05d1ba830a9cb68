#!/usr/bin/env bats
# The other ways to hint, --hint-size and --uncached: the calls that they make, and their refusals.
# shellcheck disable=SC2154 # set by bats's `run`
load ../support/common
expects_pages_to_stay

# offsets CALL COMMAND...: of each such call on the file, but for the trial past its end.
offsets() {
    strace -qq -s0 -y -o log -e "trace=$1" "${@:2}" >/dev/null 2>&1
    grep "<$PWD/data>" log | grep -v 4611686018427387904
}

@test "readahead and nowait hint each block once, in the order of the reads" {
    skip_unless_runs --backend nowait
    mkfile data 4M
    calls data random-read data 4 50 --seed 1 | sed -n 's/^hint //p' | cut -d' ' -f1 >expected
    [ "$(wc -l <expected)" -eq 50 ]
    offsets readahead random-read data 4 50 --seed 1 --backend readahead | sed -E 's/.*>, ([0-9]+), 8192\).*/\1/' | diff expected -
    offsets preadv2 random-read data 4 50 --seed 1 --backend nowait | sed -E 's/.*, 1, ([0-9]+), RWF_NOWAIT\).*/\1/' | diff expected -
}

@test "io_uring_fadvise sends its hints in batches, and they reach the disk" {
    skip_unless_runs --backend io_uring_fadvise
    mkfile data 4M
    strace -qq -o log -e trace=io_uring_enter,fadvise64 random-read data 16 160 --backend io_uring_fadvise --batch 8 >/dev/null
    [ "$(grep -c 'io_uring_enter([0-9]*, 8,' log)" -ge 15 ]
    run -1 grep 'WILLNEED' log
    # One block is read, so only hints can have fetched the others.
    record foreread stream data --policy fixed --pattern random --backend io_uring_fadvise --distance 32 --segment 32 \
        --consume 1 --count 32 --advice random --set reset-wait=off
    holds '.engine.batch == 8 and .totals.device_bytes >= 32 * 8192 and .totals.reads == 1'
}

@test "every way to hint delivers the same bytes, with a pool and long reads too" {
    skip_unless_all_backends_run
    mkfile data 4M
    record sequential-read data 0 -1 --checksum
    local sum way
    sum=$(field .totals.checksum)
    for way in readahead nowait io_uring_fadvise; do
        for words in "--distance 1" "--distance 64 --combine 32 --hint-size 4K" "--policy pg19 --pool 1M"; do
            # shellcheck disable=SC2086 # several words
            record foreread stream data --pattern backward --backend $way $words --checksum
            [ "$(field .totals.checksum)" = "$sum" ]
        done
    done
}

@test "--hint-size splits hints, and the limit that doctor gives is where the kernel cuts one" {
    mkfile data 64M
    [ "$(calls data sequential-read data 1 1 --size 1M --block-size 1M --hint-size 512K | xargs)" = \
        "hint 0 524288 hint 524288 524288 read 0 1048576" ]
    [ -e "/sys/dev/block/$(stat -c %Hd:%Ld data)" ] || skip "no disk's queue is to be seen here"
    record foreread doctor data
    local limit
    limit=$(field .hint_limit_bytes)

    printf 'file,offset,length,op\ndata,0,%d,fadv_willneed\ndata,0,4096,read\n' $((64 << 20)) >t.csv
    foreread cache evict data
    record foreread replay t.csv --cache keep
    holds "(.totals.device_bytes - $limit | fabs) < 65536 and any(.warnings[]; .code == \"hints_cut\")"
    record sequential-read data 1 1 --block-size 64M --hint-size 64M
    holds 'any(.warnings[]; .code == "hints_cut") and .totals.needless_hints == null'
    record sequential-read data 1 1 --block-size 64M --hint-size "$limit"
    holds 'all(.warnings[]; .code != "hints_cut") and .totals.needless_hints == 0'
}

@test "--uncached leaves nothing in the cache" {
    mkfile data 4M
    python3 -c 'import os; os.preadv(os.open("data", 0), [bytearray(1)], 0, 0x80)' || skip "this kernel or filesystem lacks RWF_DONTCACHE"
    for way in pread workers io_uring; do
        skip_unless_runs --backend $way
        record random-read data 4 512 --backend $way --uncached --advice random
        [ "$(fincore -nbo RES data)" -lt 400000 ]
    done
    record random-read data 4 512 --backend mmap --uncached
    holds 'any(.warnings[]; .code == "option_ignored")'
}

@test "a kernel without these calls gets a refusal, before anything is evicted" {
    mkfile data 1M
    foreread cache warm data
    run -3 strace -o log -e inject=preadv2:error=EOPNOTSUPP random-read data 4 10 --uncached
    contains "$output" "needs Linux 6.14"
    run -3 strace -o log -e inject=preadv2:error=ENOSYS random-read data 4 10 --backend nowait
    contains "$output" "needs Linux 5.9"
    run -3 strace -o log -e inject=readahead:error=EINVAL random-read data 4 10 --backend readahead
    contains "$output" "readahead(2) is unavailable"
    [ "$(fincore -nbo RES data)" -eq $((1 << 20)) ]
    run -3 prefetch-threads -n 2 data 4 --backend readahead
}
