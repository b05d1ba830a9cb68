#!/usr/bin/env bats
# foreread mkfile and foreread cache.
load ../../support/common
expects_pages_to_stay

@test "mkfile writes data that neither compresses nor repeats, and syncs it" {
    strace -qq -o log -e trace=fsync foreread mkfile data 2.5M
    grep -q '^fsync.* = 0' log
    [ "$(stat -c %s data)" -eq 2621440 ]
    [ "$(gzip -1 <data | wc -c)" -ge 2621440 ]
    [ "$(od -An -v -w4096 -tx8 data | sort -u | wc -l)" -eq 640 ]
}

@test "a large file leaves the cache as it is written" {
    strace -qq -o log -e trace=fadvise64 foreread mkfile data 33M
    [ "$(grep -c DONTNEED log)" -eq 2 ]
    [ "$(foreread cache status data)" = "data: 0% of 33 MiB cached" ]
}

@test "mkfile never overwrites, even through a dangling link" {
    echo precious >data
    ln -s elsewhere link
    run -2 foreread mkfile data 1M
    contains "$output" "exists"
    run -2 foreread mkfile link 1M
    [ "$(cat data)" = precious ]
    [ ! -e elsewhere ]
}

@test "mkfile refuses a name that stands for each client's file" {
    run -2 foreread mkfile 'table{client}' 64K
    contains "$output" "make each one"
    [ ! -e 'table{client}' ]
}

@test "mkfile checks the free space first" {
    mkdir out
    run -3 foreread mkfile out/data 900000T
    contains "$output" "not enough space"
    [ -z "$(ls -A out)" ]
}

@test "mkfile leaves nothing after a write error or a signal" {
    mkdir out
    run -1 strace -qq -o log -e inject=write:error=ENOSPC:when=3 foreread mkfile out/data 8M
    contains "$output" "No space left"
    run -143 strace -qq -o log -e inject=write:signal=TERM:when=3 foreread mkfile out/data 8M
    run -137 strace -qq -o log -e inject=write:signal=KILL:when=3 foreread mkfile out/data 8M
    [ -z "$(ls -A out)" ]
}

@test "cache evict, warm and status agree with fincore" {
    mkfile one 1M
    mkfile two 2M
    run -0 foreread cache evict one two
    [ "$(fincore -nbo RES one two | xargs)" = "0 0" ]
    run -0 foreread cache warm two
    [ "$(fincore -nbo RES one two | xargs)" = "0 2097152" ]
    run -0 foreread cache status one two
    [ "$output" = $'one: 0% of 1 MiB cached\ntwo: 100% of 2 MiB cached' ]
}

@test "cache warm evicts nothing" {
    mkfile data 4M
    foreread cache evict data
    run -0 strace -qq -o log -e trace=fadvise64 foreread cache warm data
    contains "$output" "100% of 4 MiB"
    run -1 grep DONTNEED log
}

@test "cache goes on past a missing file, and exits with 2" {
    mkfile data 1M
    run -2 foreread cache evict missing data
    contains "$output" "missing: No such file"
    contains "$output" "data: 0%"
}

@test "cache takes a range, of a file or of each one in a directory" {
    mkdir all && mkfile all/data 8M && mkfile all/short 4K && foreread cache evict all
    [ "$(foreread cache warm --offset 4M --size 64K all/data)" = "all/data: 100% of 64 KiB cached" ]
    [ "$(foreread cache status --size 4M all)" = "all: 0% of 4.00 MiB cached, in 2 files" ]
    foreread cache warm all/data
    [ "$(foreread cache evict --offset 2M --size 2M all/data)" = "all/data: 0% of 2 MiB cached" ]
    [ "$(foreread cache status all/data)" = "all/data: 75.0% of 8 MiB cached" ]
    [ "$(foreread cache save --offset 1M --size 4M all/data | tail -n +2 | xargs)" = \
        "$(pwd -P)/all/data,1048576,1048576,,cached, $(pwd -P)/all/data,4194304,1048576,,cached," ]
    run -2 foreread cache evict --offset 8M all/data
    contains "$output" "past its end"
}

@test "cache evict waits once for a directory's mapped files, and not for each" {
    mkdir all
    for i in {1..20}; do mkfile "all/$i" 64K; done
    # sleeps PATH: how often eviction sleeps while all the files are mapped.
    sleeps() {
        python3 -c 'import glob, mmap, os, subprocess, sys
maps = [mmap.mmap(os.open(name, os.O_RDONLY), 0, prot=mmap.PROT_READ) for name in glob.glob("all/*")]
[each[:] for each in maps]
subprocess.run(sys.argv[1:])' strace -f -qq -o calls -e trace=/nanosleep foreread cache evict "$1" >/dev/null 2>&1
        wc -l <calls
    }
    local -r one=$(sleeps all/1)
    [ "$one" -gt 0 ]
    [ "$(sleeps all)" -le $((3 * one + 20)) ]
}

@test "cache opens a directory's files once to show or evict them, and hints small ones ahead to warm them" {
    mkdir tree
    head -c $((100 * 8192)) /dev/urandom | split -b 8192 - tree/
    mkfile tree/large 1M
    calls() { strace -y -o calls -e "trace=$1" foreread cache "$2" tree && grep -c 'tree/' calls; }

    run -0 calls openat status
    [ "${lines[1]}" = 101 ]
    foreread cache evict tree
    run -0 calls fadvise64 warm
    [ "$output" = $'tree: 100% of 1.78 MiB cached, in 101 files\n100' ]
    [ "$(fincore -nbo RES tree/* | sort -nu | xargs)" = "8192 1048576" ]

    run -0 calls openat evict
    [ "${lines[0]}" = "tree: 0% of 1.78 MiB cached, in 101 files" ]
    [ "$(fincore -nbo RES tree/* | sort -nu | xargs)" = 0 ]
    # Without cachestat, reads in flight cannot be seen, and each file is looked at again.
    [ "${lines[1]}" = 101 ] || [ "${lines[1]}" = 202 ]
}
