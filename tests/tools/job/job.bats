#!/usr/bin/env bats
# foreread job, beside real fio. fio only ever runs with --readonly, on files made here.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; job files have variables of their own
load ../../support/common
load ../../support/fio
load ../../support/system

PUBLISHED=$ROOT/scripts/experiments

# job LINE...: writes j.fio, whose first section, [j], reads `data`.
job() {
    printf '%s\n' '[j]' filename=data "$@" >j.fio
}

# Each job's bytes, as "NAME BYTES" lines.
fio_bytes() {
    fio --readonly --thread --output-format=json --output=fio.json "$1"
    sed -n '/^{/,$p' fio.json | jq -r '.jobs[] | "\(.jobname) \(.read.io_bytes)"' | sort
}

our_bytes() {
    foreread job "$1" --json 2>/dev/null |
        jq -r '.jobs[] | "\(.name) \(.clients[].bytes)"' | sort
}

# io COMMAND...: its reads of `data`, and its evictions of a region, but for the 2 MiB of a cold
# run's set-up. The trace is left in io.log.
io() {
    strace -f -qq -s0 -o io.log -P "$PWD/data" -e trace=pread64,fadvise64 "$@" >/dev/null 2>&1
    sed -En '/, 0, 2097152, POSIX_FADV_DONTNEED/d; s/.*pread64.*, ([0-9]+), ([0-9]+)\).*/read \2 \1/p
        s/.*fadvise64\([0-9]+, ([0-9]+), ([1-9][0-9]*), POSIX_FADV_DONTNEED.*/evict \1 \2/p' io.log
}

# refuses PART LINE...: the job is refused at its last line.
refuses() {
    local part=$1
    shift
    job "$@"
    run -2 --separate-stderr foreread job j.fio
    contains "$stderr" "j.fio:$(($# + 2)): "
    contains "$stderr" "$part"
}

@test "each of 34 jobs reads as many bytes as fio's" {
    need_fio
    mkfile data 1M
    mkdir sub
    mkfile sub/odd 1000000
    mkfile sub/unnamed.0.0 64K
    mkfile sub/unnamed.1.0 96K
    echo bs=12k >more.inc
    export SIZE=300k
    local number=0 options
    {
        printf '[unnamed]\ndirectory=sub\nnumjobs=2\n'
        printf '[odd]\nfilename=odd\ndirectory=sub\nbs=5000,4k\n[global]\nfilename=data\n'
        while read -r options; do
            printf '[j%d]\n%s\n' $((++number)) "$(tr ' +' '\n ' <<<"$options")"
        done <<'END'
rw=read
rw=randread bs=8k size=20000
rw=randread bs=8k size=20000 norandommap
rw=randread bs=8k size=20000 norandommap loops=10
bs=8k size=20000 loops=3
bs=8k size=20000 io_size=50000
rw=randread bs=8k size=20000 io_size=50000
bs=8k size=32k io_size=50000 loops=2
bs=8k size=32k io_limit=20000 loops=3
blocksize=64KiB size=1MiB
bs=8Ki size=0x20000 fileoffset=4KB
kb_base=1000 bs=8k size=64KiB
bs=128k size=33% offset=33%
bs=128k size=50% offset=75%
size=100000 io_size=33%
rw=read:8k size=100k io_size=80%
offset=100000 bs=128k
numjobs=3 offset_increment=256k
numjobs=3 offset_increment=25% size=10% rw=randread
bsrange=4k-16k size=50000
readwrite=randread blocksize_range=50:100 size=5937
rw=randread bssplit=4k/50:16k/:64k/10 loops=2
rw=randread random_distribution=zipf:1.2 size=512k randseed=7
directory=sub
ioengine=sync size=${SIZE} fadvise_hint=0
ioengine=pvsync include+more.inc invalidate=0
ioengine=null size=512k
ioengine=libaio direct=1 iodepth=8 rw=randread loops=2
ioengine=io_uring iodepth=16 fixedbufs registerfiles force_async=2 loops=2
size=64k thinktime=100 stonewall
buffered=0 bs=64k runtime=1m
size=591394+/+16
END
    } >all.fio
    skip_unless_all_backends_run
    fio_bytes all.fio >theirs
    [ "$(cut -d' ' -f1 theirs | uniq | wc -l)" -eq 34 ]
    diff theirs <(our_bytes all.fio)
}

# bats test_tags=unsanitized
@test "300 generated jobs make fio's reads, or where chance decides, reads of the same distribution" {
    need_fio
    run -0 python3 "$ROOT/tests/support/compare_fio.py" "$(command -v foreread)" 1 300
    [ "$output" = "300 jobs, 0 differences" ]
}

@test "a value with a keyword is computed, and unnamed files take the section's heading" {
    need_fio
    mkfile data 16M
    mkfile j.0.0 64K
    printf '%s\n' '[j]' name=foo '[global]' filename=data '[a]' 'size=$pagesize*200' \
        '[b]' 'size=($mb_memory + 5) / ($mb_memory + 1) * 65536' 'numjobs=$ncpus+1-$ncpus' >j.fio
    diff <(fio_bytes j.fio) <(our_bytes j.fio)
    record foreread job j.fio
    holds "[.jobs[] | [.name, .totals.bytes]] == [[\"foo\", 65536], [\"a\", $(getconf PAGESIZE) * 200], [\"b\", 65536]]"
    holds '[.warnings[].code] | index("arithmetic_ignored") == null'
    job 'runtime=$ncpus*3/$ncpus' 'bs=($ncpus*8k/$ncpus)'
    record foreread job j.fio --dry-run
    holds '.params.time_ns == 3e9 and .params.block_size == 8192'
    refuses "bc knows no units" 'size=$ncpus*1M'
    refuses "write *3/4" 'size=$mb_memory*0.75'
}

@test "varying sizes cover a large region once, in as few reads as fio makes" {
    job size=32m rw=randread bssplit=8k/70:128k/30
    record foreread job j.fio --backend null
    holds '.totals.bytes == 33554432 and .totals.reads > 1350 and .totals.reads < 1600'
    # Over 64 * 64 * 64 blocks, so that the map of them has four levels.
    job size=300001 rw=randread bsrange=1-64 loops=2
    record foreread job j.fio --backend null
    holds '.totals.bytes == 600002'
}

@test "the order is new in each pass with randseed, randrepeat=0 or time_based" {
    # passes LINE...: how many different orders the first two passes have.
    passes() {
        job rw=randread size=64k "$@"
        foreread job j.fio --backend sim --device latency=1ms --schedule reads.jsonl >/dev/null 2>&1
        jq 'select(.event == "read") | .offset' reads.jsonl | head -n 32 | xargs -n 16 | uniq | wc -l
    }
    [ "$(passes loops=2)" -eq 1 ]
    [ "$(passes loops=2 randseed=3)" -eq 2 ]
    [ "$(passes loops=2 randrepeat=0)" -eq 2 ]
    [ "$(passes time_based runtime=40ms)" -eq 2 ]
}

@test "a sequential job makes fio's reads and evictions, in fio's order" {
    need_fio
    mkfile data 1M
    for options in "bs=64KiB loops=2" "bs=8k size=20000 io_size=50000 offset=12345" \
        "bs=128k size=33% offset=33%" "bs=8k size=32k io_size=20000 loops=3 invalidate=0"; do
        # shellcheck disable=SC2086 # a line for each word
        job $options
        io fio --readonly --thread j.fio >theirs
        grep -q '^read' theirs
        diff theirs <(io foreread job j.fio)
    done
}

@test "experiment 6 reads fio's bytes, and the device supplies as many as it does to fio" {
    need_fio
    mkfile data 1M
    sed s/loops=100/loops=30/ "$PUBLISHED"/6-*.fio >j.fio
    fio_bytes j.fio >/dev/null # so that fio's own pages are cached
    foreread cache evict data >/dev/null # fio leaves a large folio that straddles the region's end
    # A shell's counters take in its children's, once they have ended.
    theirs=$(bash -c 'fio --readonly j.fio >fio.out && grep ^read_bytes /proc/$$/io | cut -d" " -f2')
    record foreread job j.fio
    holds ".totals.bytes == $(fio_bytes j.fio | cut -d' ' -f2)"
    holds ".totals.device_bytes / $theirs | . > 0.9 and . < 1.1"
    holds '.totals.invalidations == 30 and .totals.invalidate_ns > 0'
    warns mostly_repeats "size is also the region"
    warns_only mostly_repeats
}

@test "experiments 7, 8 and 9 make the published reads" {
    truncate -s 100M data
    N=2 record foreread job "$PUBLISHED"/7-*.fio --backend null
    holds '[.clients[].bytes] == [59135000, 59135000]'
    warns arithmetic_ignored "write (591394 / 2)"
    record foreread job "$PUBLISHED"/8-*.fio --backend null
    holds '.totals.bytes == 59135000'
    record foreread job "$PUBLISHED"/9-*.fio --backend null
    holds '.totals.reads == 1249600 and .totals.bytes == 1249600 * 64000'
    holds '.totals.max_in_flight == 1' # after many passes too
    contains "$(field '.notes[0]')" "64KiB is 64,000"
}

@test "each loop opens the file and advises, and randread has each block once, in one order" {
    mkfile data 64K
    for case in 1:RANDOM sequential:SEQUENTIAL noreuse:NOREUSE; do
        job rw=randread bsrange=1k-4k loops=2 "fadvise_hint=${case%:*}"
        io foreread job j.fio --cache keep >reads
        [ "$(grep -c "0, 0, POSIX_FADV_${case#*:}" io.log)" -ge 2 ]
    done
    half=$(($(wc -l <reads) / 2))
    diff <(head -n $half reads) <(tail -n $half reads)
    run ! sort -c -k2n <(head -n $half reads)
    [ "$(head -n $half reads | sort -k2n | awk '$2 == end + 0 { end += $3 } END { print end }')" = 65536 ]
    [ "$(cut -d' ' -f3 reads | sort -nu | xargs)" = "1024 2048 3072 4096" ]
}

@test "bssplit keeps its shares, zipf its skew, and randseed its order" {
    mkfile data 1M
    job rw=randread norandommap bssplit=1k/90:8k/ io_size=4M
    io foreread job j.fio | awk '/^read/ { n++; big += $3 == 8192 } END { exit !(big > n * 0.07 && big < n * 0.13) }'
    job rw=randread random_distribution=zipf:2
    [ "$(io foreread job j.fio | sort | uniq -c | sort -nr | awk '{ print $1; exit }')" -gt 128 ]

    order() {
        job rw=randread "$@"
        foreread job j.fio --checksum --json 2>/dev/null | jq -r .totals.checksum
    }
    [ "$(order)" = "$(order)" ]
    [ "$(order randseed=5)" != "$(order randseed=6)" ]
    [ "$(order randrepeat=0)" != "$(order randrepeat=0)" ]
}

@test "every backend and policy delivers the same bytes, loop after loop" {
    skip_unless_all_backends_run
    mkfile data 256K
    job loops=3 direct=1
    expected=$(cat data data data | crc32)
    for way in "${READING_WAYS[@]}"; do
        for policy in "--distance 16" "--policy pg19"; do
            # shellcheck disable=SC2086 # several words
            record foreread job j.fio $way $policy --checksum
            holds ".totals.checksum == \"$expected\" and .totals.invalidations == 3"
        done
    done
    record foreread job j.fio --backend fadvise --distance 16
    holds '.totals.hints == 192 and .params.direct == false and (.notes[0] | test("turned off"))'
    record foreread job j.fio --backend sim --policy pg18
    holds '.simulated and .totals.bytes == 786432 and .totals.invalidations == 0'
}

@test "io_uring's options reach the ring" {
    skip_unless_runs --backend io_uring
    mkfile data 256K
    job ioengine=io_uring iodepth=8 force_async=4 fixedbufs registerfiles loops=2
    record foreread job j.fio
    holds '.totals.async_reads == 32 and .totals.max_in_flight == 8 and .params.order == "completion"'
    holds '.engine.io_uring | .registered_buffers and .registered_files'
    job ioengine=io_uring
    record foreread job j.fio
    holds '.totals.async_reads == 0 and (.engine.io_uring | .registered_buffers or .registered_files | not)'
}

@test "sections run at once, and stonewall waits" {
    expects_pages_to_stay
    mkfile data 64K
    printf '%s\n' '[global]' filename=data size=16k thinktime=20ms '[a]' '[b]' offset=16k \
        '[c]' stonewall offset=32k numjobs=2 size=4k invalidate=0 >j.fio
    sections=$(io foreread job j.fio | awk '/^read/ { printf "%d", $2 / 16384 }')
    [[ $sections =~ ^[01]{8}22$ && $sections != 00001111* && $sections != 11110000* ]]

    record foreread job j.fio
    holds '[.jobs[] | [.name, .stage, .totals.reads]] == [["a", 0, 4], ["b", 0, 4], ["c", 1, 2]]'
    holds '.totals.reads == 10 and .latency.read.count == 10 and (.clients | length) == 4'
    holds '[.jobs[].totals.elapsed_ns] as [$a, $b, $c] | .totals.elapsed_ns == ([$a, $b] | max) + $c'
    holds '.jobs[0].totals.device_bytes == null and .totals.device_bytes >= 32768'
    holds '.params.offset == null and .params.backend == "pread" and .cache.requested == null'
    record foreread job j.fio --cache warm
    holds '[.jobs[].cache.resident_before] == [1, 1, 1] and .totals.invalidations == 0'
    record foreread job j.fio --section b
    holds '[.jobs[].name] == ["b"]'
    record -3 foreread job j.fio --backend sim

    run -0 --separate-stderr foreread job j.fio
    [ "$(grep -c '^  job ' <<<"$output") $(grep -c '^  requests' <<<"$output")" = "4 1" ]
    sed -i '1a group_reporting' j.fio
    run -0 --separate-stderr foreread job j.fio
    [ "$(grep -Eo '^  (job|group) +[a-z]: [0-9]+' <<<"$output" | xargs)" = "group a: 8 group c: 2" ]
}

@test "--section may be repeated, and runs fio's sections in fio's order" {
    need_fio
    mkfile data 256K
    printf '%s\n' '[global]' filename=data stonewall '[scan]' bs=64k '[fill]' rw=write \
        '[lookups]' rw=randread size=64k >j.fio
    local chosen=(--section lookups --section scan --section lookups)
    fio --readonly --thread --output-format=json --output=fio.json "${chosen[@]}" j.fio
    record foreread job j.fio "${chosen[@]}"
    holds "[.jobs[] | [.name, .totals.reads]] == $(jq -c '[.jobs[] | [.jobname, .read.total_ios]]' fio.json)"
    holds '.params.section == ["lookups", "scan"] and .totals.reads == 20'
    record foreread job j.fio --section scan --section scan
    holds '.params.section == "scan"'
    record foreread job j.fio --section scna --section lookups
    holds '.totals.reads == 16 and (.notes[0] | startswith("j.fio: has no job [scna]"))'
    record -2 foreread job j.fio --section scna --section lokups
    contains "$stderr" "has no job [scna]"
}

@test "runtime, time_based, ramp_time and thinktime, in virtual time" {
    simulate() {
        job size=40k "$@"
        record foreread job j.fio --backend sim --device latency=1ms
    }
    simulate runtime=5ms
    holds '.totals.accesses == 5'
    simulate runtime=1 time_based
    holds '.totals.accesses == 1000 and .totals.elapsed_ns == 1e9'
    simulate runtime=100ms time_based ramp_time=25ms
    holds '.totals.accesses == 100 and .latency.read.count == 100 and .totals.elapsed_ns == 1e8'
    simulate thinktime=500
    holds '.totals.elapsed_ns == 15e6'
    job size=40k ramp_time=1
    record -3 foreread job j.fio --backend sim --device latency=1ms
    holds '.status == "skipped" and .totals.accesses == 10'
    contains "$stderr" "ended within its ramp_time"
}

@test "a ramp's evictions and device bytes are not counted" {
    mkfile data 64K
    job time_based ramp_time=200ms runtime=20ms invalidate=1 rw=randread norandommap
    record foreread job j.fio
    holds '.totals.invalidations == 0 and .totals.device_bytes < 65536 and .totals.reads > 0'
}

@test "warnings allow for the eviction in each loop" {
    mkfile data 256K
    job rw=randread loops=20
    record foreread job j.fio
    warns_only
    job rw=randread loops=20 invalidate=0
    record foreread job j.fio
    warns mostly_repeats "about 95"
    job bs=512
    record foreread job j.fio
    warns_only
}

@test "the command line overrides the job, so a sweep and its report work" {
    mkfile other 256K
    job rw=randread bs=4k loops=5 directory=nowhere
    record foreread job j.fio --filename other --block-size 8K --loops 2 --size 64K --clients 2
    holds '.totals.reads == 32 and .params.filename == "other" and .params.file == "j.fio"'

    "$ROOT/scripts/sweep.sh" -r 2 -o runs.jsonl distance=0,16 -- \
        foreread job j.fio --filename other --backend fadvise --distance '{distance}' 2>/dev/null
    [ "$(jq -sc 'map([.params.distance, .totals.hints]) | unique' runs.jsonl)" = '[[0,0],[16,320]]' ]
    run -0 --separate-stderr foreread report runs.jsonl
    contains "$output" distance
}

@test "a dry run shows each value, and needs no file" {
    job bs=64KiB 'size=(591394 / 16 + 2^4 * 4k)' runtime=2m offset=0x10 write_bw_log=x
    run -0 --separate-stderr foreread job --dry-run j.fio
    contains "$output" "64,000 bytes  (j.fio:3)"
    contains "$output" "102,498 bytes  (j.fio:4)"
    contains "$stderr" "j.fio:7: write_bw_log is passed over"
    record foreread job --dry-run j.fio
    warns files_missing "never creates"
    holds '.jobs[0].params.block_size == 64000 and .totals.reads == null'
    mkfile data 1M
    [ -z "$(io foreread job --dry-run j.fio)" ]
    [ ! -s io.log ]
}

@test "a dry run shows no value as in effect that is not" {
    # shows LINE MEANING OPTION...
    shows() {
        job "$1"
        run -0 --separate-stderr foreread job --dry-run j.fio "${@:3}"
        contains "$(tr -s ' ' <<<"$output")" " $1 $2 (j.fio:3)"
    }
    local line option
    while read -r line option; do
        shows "$line" "is replaced by ${option%=*}" "$option"
    done <<'END'
direct=1 --direct=0
buffered=1 --backend=direct
directory=d --filename=other
bs=8k --block-size=4k
bsrange=1k-2k --block-size=4k
bssplit=1k/50:2k/50 --block-size=4k
size=1m --size=2M
offset=4k --offset=0
loops=2 --loops=3
runtime=2 --time=1s
numjobs=2 --clients=3
ioengine=sync --backend=fadvise
iodepth=8 --distance=0
invalidate=1 --cache=keep
fadvise_hint=0 --advice=random
randseed=1 --seed=2
randrepeat=0 --seed=2
END
    shows iodepth=8 "is replaced by --policy" --policy pg18 --backend fadvise
    shows direct=1 "is turned off: this backend works through the page cache" --backend fadvise
    shows invalidate=1 "does nothing: this backend has no page cache" --backend sim
    shows fixedbufs "does nothing without io_uring"
    shows direct=1 "O_DIRECT on" --size 1M
    shows invalidate=1 on --cache cold
}

@test "control characters in names do not reach the terminal, and stay in the record" {
    mkfile $'d\e[2J' 64K
    printf '[a\e[2J]\nfilename=d\e[2J\nnumjobs=2\n[b]\nname=b\e[2J\nfilename=d\e[2J\nnew_group\ngroup_reporting\n' >$'j\e.fio'
    for dry in 0 1; do
        run -0 foreread job $'j\e.fio' --dry-run=$dry
        contains "$output" "b?[2J"
        [[ $output != *$'\e'* ]]
    done
    record foreread job $'j\e.fio'
    holds '.jobs[0].name == "a\u001b[2J"'
}

@test "nothing is misread in silence" {
    refuses "fio reads this as 1; write 1536k" size=1.5M
    refuses "'x' is no unit" bs=8x
    refuses "drops 'k'" "bs=64 k"
    refuses "drops ',000'" size=1,000
    refuses "hexadecimal" size=0x10k
    refuses "too large" size=99999999999P
    refuses "divides by zero" 'size=(1/0)'
    refuses "1500ms" runtime=1.5
    refuses "did you mean iodepth?" iodpeth=4
    refuses "did you mean blocksize?" block_size=4k
    refuses "lacks this option" verify=0 latency_target=100
    refuses "lacks this option" "exec_prerun=touch made"
    refuses "one of: psync" ioengine=sg
    refuses "runs of reads" rw=randread:4
    refuses "writes" rw=randrw
    refuses "not both" rate_iops=5 rate=1m
    refuses "add up to 100" random_distribution=zoned:50/5:30/15
    refuses "between 0 and 1" random_distribution=pareto:2
    refuses "hottest block" random_distribution=zipf:1.2:0.5
    refuses "such as 0,2-5" cpus_allowed=first
    refuses "lacks this option" zonemode=strided
    refuses "keep one of them" bssplit=4k/50:8k/50 bsrange=1k-2k
    refuses "more than 100" bssplit=4k/60:8k/60
    refuses "0 or 1" direct=true
    refuses "is not set" 'size=${FOREREAD_UNSET}'
    refuses "write [global]" '[Global]'
    refuses "before the section's sizes" bs=4k kb_base=1000
    refuses "cannot include" "include nothing"
}

@test "no job creates or extends a file, and a late fault is found before any read" {
    job size=1M
    record -2 foreread job j.fio
    contains "$stderr" "never creates"
    [ ! -e data ]
    mkfile data 64K
    job '[k]' stonewall filename=data size=1M
    record -2 foreread job j.fio
    holds '(.error | test("^.k. data: .*never extends")) and .totals.reads == null'
    [ "$(stat -c %s data)" -eq 65536 ]
    job direct=1 bs=4000
    record -3 foreread job j.fio
}

@test "a failure stops the other sections and the later stages" {
    mkfile data 64K
    mkfile other 64K
    job '[k]' filename=other time_based runtime=1h '[l]' stonewall filename=other
    record -1 strace -f -qq -o log -P "$PWD/data" -e inject=pread64:error=EIO:when=3 foreread job j.fio
    holds '[.jobs[0, 2].totals.accesses] == [2, null] and (.error | startswith("[j] data"))'
}

@test "a job as people save it reads like a clean one" {
    mkfile data 64K
    mkdir jobs
    printf 'loops=2\r\n' >jobs/more
    printf '\xef\xbb\xbf; why\r\n\r\n [j] \r\n\tFileName = data  \r\ninclude more\r\n\r\nbs=8K # big\r\nsize=32k' >jobs/j.fio
    record foreread job jobs/j.fio
    holds '.totals.reads == 8 and .totals.bytes == 65536'
    job
    record foreread job - <j.fio
    holds '.totals.reads == 16'
    iconv -t UTF-16 j.fio >wide.fio
    record -2 foreread job wide.fio
    contains "$stderr" "wide.fio:1: this is UTF-16"
}

@test "what a spreadsheet or a web page did to a job is named" {
    refuses "it has quotes" 'size="1m"'
    refuses "it has quotes" '"bs=8k,4k"'
    refuses "not ASCII" $'\xc2\xa0rw=read'
    refuses "not ASCII" $'rw=read\xc2\xa0'
    refuses "not ASCII" $'bsrange=4k\xe2\x80\x9316k'
    refuses "drops ',,'" size=1m,,
    job bs=1,048,576
    record foreread job --dry-run j.fio
    contains "$(field '.notes[0]')" "reads take '1'"
}

@test "input past a limit is refused" {
    refuses "the limit is 65536 bytes" "description=$(printf '%070000d' 0)"
    refuses "the limit is 1024" numjobs=1025
    refuses "nested parentheses" "size=$(printf '(%.0s' {1..40})"
    echo "include circle" >circle
    job "include circle"
    record -2 foreread job j.fio
    contains "$stderr" "circle:1: includes nest too deep"
    seq -f '[j%g]' 257 >j.fio
    record -2 foreread job j.fio
    contains "$stderr" "j.fio:257: too many jobs"
    record -2 foreread job <(echo '[j]' && yes thread)
    contains "$stderr" "the limit is 1 MiB"
    record -2 foreread job <(yes '')
    contains "$stderr" "the limit is 1048576 lines"
}
