#!/usr/bin/env bats
# foreread record: what it sees, what it says it missed, and that the program is its own.
# shellcheck disable=SC2154,SC2016 # set by bats's `run`; for the recorded shell
load ../../support/common
load ../../support/system
load ../../support/program

# agrees_with_strace COMMAND...: read for read and in order, for one thread.
agrees_with_strace() {
    rm -f log.*
    strace -ff -y -s0 -o log "$@" >out.strace
    foreread record -- "$@" >out 2>err
    cmp out.strace out
    [ ! -s err ]
    python3 "$ROOT/scripts/bench/programs/strace-reads.py" "$PWD" log.* >expected
    [ "$(wc -l <expected)" -gt 50 ]
    grep "^$PWD/.*,read," reads.csv | cut -d, -f1-3 | diff expected -
}

@test "the trace is strace's, for sqlite3 and tar" {
    make_database
    agrees_with_strace sqlite3 -readonly app.db "$QUERY"
    mkdir files && head -c 1M data | split -b 15000 - files/
    agrees_with_strace tar cf - files
}

@test "threads, children, handlers, reused descriptors and locks run as without us, and are all seen" {
    cp data data.2
    for habit in plain threads forks vforks signals reuses locks; do
        echo "$habit"
        foreread record -- subject "$habit" data 400 >told 2>err
        [ ! -s err ]
        diff <(sort told) <(rows read | sort)
        [ "$habit" = signals ] || diff <(sort told) <(subject "$habit" data 400 | sort)
    done
}

@test "each thread has its own number, and its reads their order and times" {
    foreread record -- subject threads data 400 >/dev/null
    [ "$(head -n 1 reads.csv)" = file,offset,length,time,op,thread ]
    [ "$(grep ,read, reads.csv | cut -d, -f6 | sort | uniq -c | awk '{ print $1 }' | xargs)" = "100 100 100 100" ]
    awk -F, '$5 == "read" { if ($4 <= time[$6] || ($6 in offset) && ($2 - offset[$6] + 2^23) % 2^23 != 37 * 8192) exit 1
        time[$6] = $4; offset[$6] = $2 }' reads.csv
    foreread record -- subject forks data 10 >/dev/null
    [ "$(grep ,read, reads.csv | cut -d, -f6 | sort -u | wc -l)" -eq 2 ]
}

@test "hints, advice and O_DIRECT are recorded, on mappings too" {
    skip_unless_runs --direct
    foreread record -- subject hinting data 0
    [ "$(grep "^$PWD/data," reads.csv | grep -v ,cached, | cut -d, -f2,3,5 | xargs)" = "0,0,fadv_random 4096,4096,fadv_willneed \
8192,4096,fadv_willneed 36864,4096,madv_willneed 0,1,read 0,4096,read_direct" ]
}

@test "a static program's pages are recorded in order of first use, with its code, without root" {
    unprivileged
    foreread cache warm data
    as_nobody foreread record --cold -- ./subject-static exact data 600 >told 2>err
    [ ! -s err ]
    diff <(sort told) <(pages cached)
    # A look takes in a few reads, whose order is lost.
    [ "$(grep -cFxf <(head -n 300 told) <(rows cached | head -n 300))" -ge 200 ]
    [ "$(rows code | head -n 1 | cut -d' ' -f1,2)" = "subject-static 0" ]
    [ -z "$(rows read)" ]
}

@test "so are those of io_uring, stdio, raw calls and standard input, and of no file that it did not open" {
    expects_pages_to_stay
    cp data other && foreread cache warm other
    for command in "subject streams data 300" "subject raw data 300" "sh -c 'subject plain data 100; subject raw data 300 7'" \
        "subject-static plain /dev/stdin 300" "${RING_READER[*]}"; do
        [ "${command%% *}" != fio ] || skip_unless_runs io_uring
        eval "foreread record --cold -- $command" <data >/dev/null 2>err
        [ ! -s err ]
        cached=$(cached_bytes data)
        [ "$(($({ pages cached && pages read; } | sort -u | wc -l) * 4096))" -le "$cached" ]
        [ "$(pages cached | wc -l)" -ge 250 ]
    done
    [ "$(cached_bytes other)" -eq $((8 << 20)) ]
}

@test "a script's interpreter and libraries are code, even if they are another user's, and our own library is left out" {
    unprivileged
    printf '#!/bin/sh\n:\n' >script && chmod 755 script
    as_nobody foreread record --cold -- ./script 2>err
    [ ! -s err ]
    grep -q "^$(realpath /bin/sh),0,.*,code," reads.csv
    grep -q '/libc[.-].*,code,' reads.csv
    run ! grep preload reads.csv
}

@test "a mapping's touched pages are recorded through mremap and fork, whatever its readahead" {
    for habit in maps maps-unadvised; do
        foreread record --cold -- subject $habit data 200 >told 2>err
        [ ! -s err ]
        diff <(sort told) <(pages fault)
    done
    run ! grep madv_random reads.csv
    record foreread replay reads.csv
    holds '.totals.bytes == 200 * 4096'

    foreread cache evict data
    foreread record --every-page -- subject maps-unadvised data 200 >told
    diff <(sort told) <(pages fault)
    foreread cache evict data
    foreread record -- subject maps-unadvised data 200 >told
    [ -z "$(rows fault)" ]
    [ "$(pages cached | wc -l)" -gt 400 ]
}

@test "a scan of a mapping is not left to fault each page, and no row lies past a file's end" {
    mkfile large 64M
    command time -f %F -o faults foreread record --cold -- subject scans-mapping large 0
    [ "$(pages fault | wc -l)" -eq 16384 ]
    [ "$(cat faults)" -lt 8192 ]
    foreread record --cold -- subject populates data 1
    [ "$({ pages fault && pages cached && pages read; } | wc -l)" -eq 2048 ]
}

@test "what it could not see is said, with the cause, and replay repeats the warning" {
    expects_pages_to_stay
    foreread cache warm data
    for command in "subject-static plain data 500" "sh -c 'subject plain data 300 && subject raw data 900'"; do
        run -0 eval "foreread record -- $command"
        contains "$output" "was cached already"
        [ "$({ pages cached && pages read; } | sort -u | wc -l)" -eq 2048 ]
    done
    record foreread replay reads.csv
    warns reads_unseen "record with --cold"
    warns replay_differs "not the calls"

    run -0 strace -f -qq -o /dev/null -e trace=seccomp -e inject=seccomp:error=EPERM foreread record -- subject plain data 5
    contains "$output" "only the files of --only and of calls"
    [ "$(rows read | wc -l)" -eq 5 ]

    skip_unless_runs io_uring --direct
    run -0 foreread record --cold -- "${RING_READER[@]}" --direct=1 --bs=64k --number_ios=1000 --io_size=64M --norandommap
    contains "$output" O_DIRECT
}

@test "another user's data is said to be hidden" {
    unprivileged
    chown root data
    run -0 as_nobody foreread record --cold -- ./subject-static plain data 100
    contains "$output" "hides which pages of $PWD/data"
}

@test "memory that is no file, and a system's files read again and again, are nothing missed" {
    python3 -c '' # so that its directories are cached
    run -0 foreread record --cold -- python3 -c 'import os
memory = b"x" * (256 << 20)
for _ in range(500): os.sysconf("SC_NPROCESSORS_ONLN")
os.pread(os.open("data", os.O_RDONLY), 4096, 0)'
    [ -z "$output" ]
}

@test "--only names files that the command does not open, such as a server's" {
    mkfifo asked answered
    { read -r _ <asked && subject exact data 100 >told && echo >answered; } &
    foreread record --cold --only data -- sh -c 'echo >asked; read -r _ <answered'
    diff <(sort told) <(pages cached)
    [ "$(cut -d, -f1 reads.csv | sort -u | wc -l)" -eq 2 ]
}

@test "the command keeps its input, output, status and options" {
    [ "$(echo in | foreread record sh -c 'cat; echo err >&2' 2>&1 | xargs)" = "in err" ]
    run -7 foreread record -- sh -c 'exit 7'
    run -0 foreread record echo --help -o x
    [ "$output" = "--help -o x" ]
}

@test "a command that fails to start, or fails having read nothing, replaces no trace and makes none" {
    run -1 foreread record -- cat dat
    [ ! -e reads.csv ]
    foreread record -- subject plain data 3
    cp reads.csv first
    run -127 foreread record -- ./absent
    run -126 foreread record -- ./data
    run -1 foreread record -- cat dat
    run -143 foreread record -- sh -c 'kill $$'
    cmp first reads.csv

    run -7 foreread record -- sh -c 'subject plain data 5; exit 7'
    [ "$(rows read | wc -l)" -eq 5 ]
    foreread record -- true
    [ -z "$(rows read)" ]
}

@test "two at once cannot share a trace, new or old" {
    for count in 3 5; do
        foreread record -- sh -c "subject plain data $count; foreread record -- touch ran; echo \$? >status" 2>err
        [ "$(cat status)" -eq 2 ]
        grep -q "another writer" err
        [ ! -e ran ]
        [ "$(rows read | grep -c ^data)" -eq "$count" ]
    done
}

@test "a full disk, a limit on file size or a SIGKILL leaves the earlier trace whole" {
    foreread record -- subject plain data 3
    cp reads.csv first
    run -1 prlimit --fsize=$((3 << 20)) foreread record -- subject quiet data 100000
    contains "$output" "File too large"
    run -137 foreread record -- sh -c 'subject plain data 50; kill -9 $PPID'
    cmp first reads.csv

    skip_unless_mounts
    mkdir disk
    run -1 unshare -m sh -c 'mount -t tmpfs -o size=64k none disk && cp first disk/t.csv &&
        foreread record -o disk/t.csv -- subject quiet data 9000; status=$?; cp disk/* last; exit $status'
    contains "$output" "No space left"
    cmp first last
}

@test "a trace that is the command's input is not replaced" {
    foreread record -- subject plain data 3
    cp reads.csv first
    run -2 foreread record -- foreread replay ./reads.csv
    contains "$output" "is a file to read"
    run -2 foreread record -- wc <reads.csv
    cmp first reads.csv
}

@test "a trace holds nothing of the command's arguments or environment" {
    KEY=s3cret foreread record -- sh -c 'cksum data /proc/self/environ /proc/$$/cmdline; subject-static plain data 99' s3cret
    grep -q reads_unseen reads.csv
    run ! grep s3cret reads.csv
}

@test "a killed program leaves all its reads, and a killed foreread a program that goes on" {
    run -137 --separate-stderr foreread record -- subject killed data 300
    diff <(echo "$output") <(rows read)

    rm reads.csv
    run -137 foreread record -- sh -c 'subject plain data 50
        until [ "$(grep -c ,read, reads.csv)" -ge 50 ]; do sleep 0.01; done
        (sleep 0.1; kill -9 $PPID) & subject quiet data 100000 && wait && subject plain data 5 >after'
    [ "$(wc -l <after)" -eq 5 ]
    record foreread replay reads.csv --backend null
    holds '.totals.reads >= 50'
}

@test "a stopped foreread holds the program up once, and then says what it lost" {
    run -0 foreread record -- python3 -c 'import os, signal
fd = os.open("data", os.O_RDONLY)
os.kill(os.getppid(), signal.SIGSTOP)
for _ in range(200000): os.pread(fd, 1, 0)
os.kill(os.getppid(), signal.SIGCONT)'
    contains "$output" "foreread was held up"
}

@test "the program's memory does not grow with its reads" {
    few=$(foreread record -- subject quiet data 40000)
    many=$(foreread record -- subject quiet data 400000)
    [ "$(rows read | wc -l)" -eq 400000 ]
    [ "$many" -lt $((few + 1024)) ]
}

@test "replay leaves out code and the system's files, --only chooses, and odd names stay whole" {
    mkdir 'a, "b"' && cp data 'a, "b"/é ' && ln -s 'a, "b"' link
    all=(tar chf - /etc/passwd data 'link/é ')
    foreread record -- "${all[@]}" >/dev/zero
    record foreread replay reads.csv
    holds '.trace.files == 2 and .totals.bytes == 16 * 1048576'
    foreread record --only 'link/*' --only /etc -o some.csv -- "${all[@]}" >/dev/zero
    record foreread replay some.csv --backend null --only /
    holds ".trace.files >= 2 and .totals.bytes < 9 * 1048576"
    grep -q '^/etc/passwd,' some.csv

    cp data $'new\nline'
    run -0 foreread record -- cksum $'new\nline'
    contains "$output" "line break"
}

@test "a trace never lands on data, and one that is lost is an error" {
    before=$(crc32 <data)
    run -2 foreread record -o data -- touch ran
    run -2 foreread record -o absent/trace -- touch ran
    [ ! -e ran ]
    [ "$(crc32 <data)" = "$before" ]
    run -1 foreread record -o /dev/full -- subject plain data 3
    contains "$output" "cut short"
}

@test "a program built with AddressSanitizer runs, and is seen" {
    cc -D_GNU_SOURCE -fsanitize=address -pthread "$ROOT/tests/support/subject.c" -o sanitized
    ASAN_OPTIONS=detect_leaks=0 foreread record -- ./sanitized plain data 5 >told
    rows read | diff told -
}

@test "the library asks for no version of the C library, and a musl program runs with it" {
    [ "$(nm -D --undefined-only "$BIN/libforeread-preload.so" | grep -c @)" -eq 0 ]
    musl-gcc -D_GNU_SOURCE "$ROOT/tests/support/subject.c" -o on-musl
    foreread record --cold -- ./on-musl plain data 50 >told 2>err
    [ ! -s err ]
    rows read | diff told -
    grep -q '/libc.so,.*,code,' reads.csv
}

@test "the library exports only what it stands in for, works from a path with a space, and may be missing" {
    for symbol in $(nm -D --defined-only "$BIN/libforeread-preload.so" | cut -d' ' -f3); do
        [[ $symbol != frd_* && $symbol != on_* ]]
    done
    mkdir 'a b' && cp "$BIN/foreread" 'a b'
    run -0 'a b/foreread' record --cold -- subject exact data 5
    contains "$output" libforeread-preload.so
    [ "$(pages cached | wc -l)" -eq 5 ]

    cp "$BIN/libforeread-preload.so" 'a b'
    'a b/foreread' record -- subject plain data 5 >told
    rows read | diff told -
    run -0 'a b/foreread' record -- sh -c '(while kill -0 $PPID 2>/dev/null; do sleep 0.01; done; /bin/echo late) &'
    [ "$output" = late ]
}
