#!/usr/bin/env bats
# foreread prefetch: what it loads, in which order, and that the command runs whatever happens.
# shellcheck disable=SC2154,SC2016 # set by bats's `run`; for the inner shell
load ../../support/common
load ../../support/system
load ../../support/program
load ../../support/cgroup
load ../../support/disk

# A command that ends once FILE has BYTES cached, and reads none of it.
AWAIT=(timeout 20 sh -c 'until [ "$(fincore -nbo RES "$0")" -ge "$1" ]; do sleep 0.01; done')

# hints COMMAND...: "OFFSET LENGTH" for each hint on a file here.
hints() {
    strace -fz -qq -o log -e trace=fadvise64 -e signal=none -y "$@" >told 2>err
    sed -En "s,.*fadvise64\(.*<$PWD/.*>\, ([0-9]+)\, ([0-9]+)\, POSIX_FADV_WILLNEED.*,\1 \2,p" log
}

# trace: "NAME OFFSET LENGTH" lines become a trace.
trace() {
    echo file,offset,length
    tr ' ' ,
}

@test "it loads each page once, in order of first use, and no other" {
    expects_pages_to_stay
    subject rooted data 300 | grep -v ' 4096 4096' >wanted
    cat wanted wanted | trace >t.csv
    foreread cache evict data
    hints foreread prefetch t.csv -- "${AWAIT[@]}" data $((300 * 4096)) >given
    diff <(cut -d' ' -f2- wanted) given
    [ "$(cached_bytes data)" -eq $((300 * 4096)) ]
    [ ! -s err ]
}

@test "without a command it waits for the pages, so that cache save and prefetch bring a cache back" {
    expects_pages_to_stay
    mkdir 'a, "b"' && head -c 2M data | split -b 3000 - 'a, "b"/'
    foreread cache evict .
    subject exact data 500 >/dev/null
    foreread cache warm 'a, "b"'
    foreread cache save . >"$BATS_FILE_TMPDIR/hot.csv"
    foreread cache evict .
    run -0 foreread prefetch - <"$BATS_FILE_TMPDIR/hot.csv"
    [ "$output" = "standard input: loaded 4.69 MiB" ]
    foreread cache save . | diff "$BATS_FILE_TMPDIR/hot.csv" -
}

@test "neighbours make one request, and a file that is nearly all wanted is read and not hinted" {
    printf 'data %d 4096\n' 8192 409600 4096 0 12288 | trace >t.csv
    [ "$(hints foreread prefetch t.csv | xargs)" = "0 16384 409600 4096" ]

    seq 0 4096 $(((8 << 20) - 1)) | awk 'NR % 5 { print "data", $1, 1 }' | shuf --random-source=data | trace >t.csv
    foreread cache evict data
    [ "$(hints foreread prefetch t.csv | wc -l)" -lt 1000 ]
    has_arrived() { [ "$(cached_bytes data)" -ge $((2040 * 4096)) ]; }
    eventually has_arrived # the last reads may still be in flight
}

@test "it becomes the command, which has no child and nothing of ours in it" {
    subject plain data 300 | trace >t.csv
    foreread prefetch t.csv -- sh -c 'echo $$ >pid; exec cat /proc/self/maps /proc/self/environ /proc/thread-self/children' >seen &
    wait $!
    [ "$(cat pid)" -eq $! ]
    run ! grep -ai 'libforeread\|FOREREAD_CHANNEL' seen
    run -0 foreread prefetch t.csv -- python3 -c 'import os
try: print(os.waitpid(-1, 0x40000000))
except ChildProcessError: pass'
    [ -z "$output" ]
    run -127 foreread prefetch t.csv -- ./absent
    run -126 foreread prefetch t.csv -- ./data
}

@test "when all is cached it gives no hint, opens few files, and ends with the command" {
    mkdir files && head -c 8M data | split -a 3 -b 2000 - files/
    foreread record -- tar cf - files >/dev/zero
    strace -f -qq -o log -e trace=openat,fadvise64 -e signal=none -y foreread prefetch reads.csv -- true
    [ "$(grep -c WILLNEED log)" -eq 0 ]
    [ "$(grep -c "^[0-9]* *openat.*$PWD/files/" log)" -le 32 ]
}

@test "a page that the sample missed is loaded in the end" {
    subject plain data 1000 | trace >t.csv
    echo other,0,4096 >>t.csv
    mkfile other 4K && foreread cache evict other && foreread cache warm data
    foreread prefetch t.csv -- "${AWAIT[@]}" other 4096
}

@test "with a missing, stale or damaged trace it says so, and runs the command" {
    subject plain data 300 | trace >t.csv
    sed s/^data/gone/ t.csv >stale.csv
    sed 's/,\([0-9]*\),/,9\1000000,/' t.csv >shrunk.csv
    { head -n 101 t.csv && printf 'data,81'; } >torn.csv
    : >empty.csv
    for pair in absent:"No such file" stale.csv:"is stale" shrunk.csv:"is stale" torn.csv:"torn.csv:102" \
        empty.csv:"is empty" data:data .:. -:"standard input"; do
        run -7 --separate-stderr foreread prefetch "${pair%%:*}" -- sh -c 'sleep 0.1; echo ran; exit 7'
        [ "$output" = ran ]
        contains "$stderr" "${pair#*:}"
        run -2 foreread prefetch "${pair%%:*}" </dev/null
    done

    foreread cache evict data
    foreread prefetch torn.csv -- "${AWAIT[@]}" data $((100 * 4096))
}

@test "it reads any trace that replay does, those of 0.1.0 too, and opens nothing but files" {
    expects_pages_to_stay
    strace -y -s0 -o app.trace subject plain data 100 >/dev/null
    mv data moved && foreread cache evict moved
    foreread prefetch --map data=moved app.trace
    [ "$(cached_bytes moved)" -eq $((100 * 4096)) ]

    cp moved data && mkfifo pipe && foreread cache evict data
    foreread prefetch --map /srv/db/orders=data "$ROOT/tests/data/compat/inputs/recording.csv"
    [ "$(cached_bytes data)" -eq $((5 * 4096)) ]
    printf '%s 0 4096\n' pipe /dev/zero /proc/self/status . | trace >t.csv
    echo data,0,1M >>t.csv
    strace -f -qq -o log -e trace=openat foreread prefetch t.csv
    run ! grep '"pipe"\|"zero"\|"status"' log
}

@test "it evicts nothing, even where the trace did" {
    expects_pages_to_stay
    printf 'file,offset,length,op\ndata,0,0,fadv_dontneed\ndata,81920,8192,read\ndata,0,0,fadv_dontneed\n' >t.csv
    foreread cache warm data
    foreread prefetch t.csv
    [ "$(cached_bytes data)" -eq $((8 << 20)) ]
}

@test "where requests are scarce it makes fewer and larger ones" {
    skip_unless_disk_runs
    mkfile large 64M
    seq 0 16383 | shuf -n 3000 --random-source=data | awk '{ print "large", $1 * 4096, 4096 }' | trace >t.csv
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 foreread emulate --device gp3 large -- \
        strace -f -qq -o log -e trace=fadvise64 foreread prefetch t.csv
    [ "$(grep -c WILLNEED log)" -lt 1500 ]
}

@test "with more than fits in memory it keeps pace with the command, and fetches nothing twice" {
    skip_unless_limits memory
    mkfile large 256M
    subject plain large 30000 | trace >t.csv
    limited=("$ROOT/scripts/limit.sh" --memory 32M --)

    foreread cache evict large
    [ "$(hints "${limited[@]}" foreread prefetch t.csv -- sleep 0.5 | wc -l)" -le 4096 ]
    foreread cache evict large
    [ "$(hints "${limited[@]}" foreread prefetch t.csv -- subject exact large 9000 | wc -l)" -ge 9000 ]
    [ -z "$(sed -n 's/.*>, \([0-9]*\), .*WILLNEED.*/\1/p' log | sort | uniq -d)" ]
    run -0 "${limited[@]}" foreread prefetch t.csv
    contains "$output" "does not fit in memory"
}

@test "a scan is read and not hinted, even while the trace is still being read" {
    expects_pages_to_stay
    seq 0 16384 $(((8 << 20) - 1)) | awk '{ print "data", $1, 16384 }' | trace >t.csv
    foreread cache evict data
    [ "$(hints foreread prefetch t.csv -- sleep 0.3 | wc -l)" -le 1 ]
    [ "$(cached_bytes data)" -ge $((8 << 20)) ]
}
