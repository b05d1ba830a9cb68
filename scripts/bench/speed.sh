#!/bin/bash
# foreread, fio and a bare loop on the same work, interleaved. Arguments choose rows by name.
# shellcheck disable=SC2317 # `race` calls the runners by name
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=${ROUNDS:-15}
PIN=(taskset -c "$(($(nproc) - 1))")
TUNED=(--fixedbufs --registerfiles)
BATCHED=(--iodepth_batch_submit=16 --iodepth_batch_complete_min=16 --iodepth_batch_complete_max=32)

# Each prints reads a second, and CPU time for each read in ns. Like fio and the bare loop, ours draws
# each block independently.
ours() {
    "${PIN[@]}" random-read "$@" --cache keep --no-repeat=off --advice random --json 2>/dev/null |
        jq -er '.totals | "\(.reads * 1e9 / .elapsed_ns) \((.user_ns + .system_ns) / .reads)"'
}

theirs() {
    "${PIN[@]}" "${FIO[@]}" --io_size=1p "$@" | jq -er '.jobs[0] | "\(.read.iops) \(
        (.usr_cpu + .sys_cpu) * 1e4 * .job_runtime / .read.total_ios)"'
}

in_seconds() {
    calculate "$(median "$1") / 1e9" %.2f
}

row_instructions() {
    echo "For reference, instructions for each pread: fio $(
        instructions "${FIO[@]}" --thread --filename=cached --bs=8k --io_size=1p --number_ios=
    ), the bare loop $(instructions "$BARE" pread cached 8192 '')"
}

row_null() {
    a() { ours cached 0 2e7 --backend null; }
    b() { theirs --ioengine=null --size=64m --bs=8k --number_ios=3000000; }
    c() { "${PIN[@]}" "$BARE" null cached 8192 20000000; }
    race "$ROUNDS" a b c
    compare "null backend / fio" a b '>=' 6
    echo "  the bare loop makes $(median c) a second"
}

row_clients() {
    clients() {
        random-read cached 0 2e7 --backend null --clients "$1" --cpus 0,1 --json |
            jq -e '.totals | .reads * 1e9 / .elapsed_ns'
    }
    a() { clients 2; }
    b() { clients 1; }
    race "$ROUNDS" a b
    compare "null backend, two clients / one" a b '>=' 1.8
}

# A virtual CPU changes speed every few seconds, so close rows take many short rounds.
row_pread() {
    a() { ours cached 0 2e5 --backend pread --block-size 64; }
    b() { theirs --ioengine=psync --filename=cached --bs=64 --number_ios=200000; }
    c() { "${PIN[@]}" "$BARE" pread cached 64 200000; }
    race $((4 * ROUNDS)) b a c
    compare "cached 64-byte pread / the bare loop" a c '>=' 0.95
    compare "cached 64-byte pread / fio" a b '>=' 1.3
}

row_io_uring() {
    a() { ours cached 32 1e5 --backend io_uring --order completion; }
    b() {
        theirs --ioengine=io_uring --filename=cached --bs=8k --iodepth=32 --number_ios=100000 \
            "${TUNED[@]}" "${BATCHED[@]}"
    }
    c() { "${PIN[@]}" "$BARE" io_uring cached 8192 100000; }
    race $((4 * ROUNDS)) b a c
    compare "cached 8K io_uring / tuned fio" a b '>=' 1.2
    echo "  the bare loop makes $(median c) a second"
}

# A gain is the rate at distance 20 over that at distance 0, in the same round.
row_mmap() {
    foreread mkfile mapped 1G >/dev/null
    cold() { foreread cache evict mapped >/dev/null && "$@" | cut -d' ' -f1; }
    gain() { { cold "$@" 20 && cold "$@" 0; } | xargs | awk 'NF != 2 { exit 1 } { print $1 / $2 }'; }
    a() { gain ours mapped --count 5000 --backend mmap --distance; }
    b() { gain "${PIN[@]}" "$BARE" mmap mapped 8192 5000; }
    race "$ROUNDS" a b
    compare "cold mmap: gain at distance 20 / bare loop's" a b '>=' 0.9

    foreread cache warm cached >/dev/null
    a() { ours cached 20 2e5 --backend mmap; }
    b() { "${PIN[@]}" "$BARE" mmap cached 8192 200000 20; }
    c() { ours cached 0 2e6 --backend mmap; }
    d() { "${PIN[@]}" "$BARE" mmap cached 8192 2000000 0; }
    race $((4 * ROUNDS)) a b c d
    compare "cached mmap at distance 20 / the bare loop" a b '>=' 0.9
    echo "  at distance 0, with no system call, foreread makes $(median c) a second and the bare loop $(median d)"
}

row_hints() {
    foreread mkfile hinted 1G >/dev/null
    local way distance words
    cold() { foreread cache evict hinted >/dev/null && "$@"; }
    for way in fadvise readahead nowait io_uring_fadvise uncached; do
        distance=32 words=(--backend "$way")
        [ $way != uncached ] || distance=0 words=(--uncached)
        a() { ours cached "$distance" 5e4 "${words[@]}"; }
        b() { "${PIN[@]}" "$BARE" "$way" cached 8192 50000 "$distance"; }
        c() { cold ours hinted "$distance" 8000 "${words[@]}"; }
        d() { cold "${PIN[@]}" "$BARE" "$way" hinted 8192 8000 "$distance"; }
        race "$ROUNDS" a b c d
        compare "cached, $way / the bare loop" a b '>=' 0.95
        compare "  cold" c d '>=' 0.95
    done
}

# The library's read stream: with nothing set, and then with the settings of a loop written by hand.
row_stream() {
    local stream=$BUILD/scripts/bench/stream way file blocks
    foreread mkfile streamed 1G >/dev/null
    timed() { { [ "$2" = cached ] || foreread cache evict "$2" >/dev/null; } && "${PIN[@]}" "$stream" "$@"; }
    untuned() {
        a() { timed stream "${blocks[@]}"; }
        b() { timed pread "${blocks[@]}"; }
        race "$ROUNDS" a b
        compare "stream / pread loop, $1" a b '>=' "$2"
    }
    blocks=(streamed random 10000) && untuned "cold random" 3
    blocks=(streamed forward 131072) && untuned "cold forward" 0.9
    blocks=(cached random 100000) && untuned "cached random" 0.85
    blocks=(cached forward 8192) && untuned "cached forward" 0.85

    for way in fadvise:fadvise io_uring:liburing; do
        for file in streamed cached; do
            blocks=("$file" random "$([ $file = cached ] && echo 100000 || echo 10000)")
            a() { timed stream "${blocks[@]}" "backend=${way%:*}" distance=32; }
            b() { timed "${way#*:}" "${blocks[@]}"; }
            c() { { [ "$file" = cached ] || foreread cache evict "$file" >/dev/null; } && ours "$file" 32 "${blocks[2]}" --backend "${way%:*}"; }
            race "$ROUNDS" a b c
            compare "stream / ${way#*:} loop, ${file/streamed/cold}" a b '>=' 0.95
            compare "  / random-read" a c '>=' 0.95
        done
    done

    [ "$(id -u)" -eq 0 ] || { echo "the emulated disk needs root" && return; }
    foreread mkfile clouded 256M >/dev/null
    cloud() { foreread emulate --device cloud clouded -- "$stream" "$1" clouded random "$2" 2>/dev/null; }
    a() { cloud stream 8000; }
    b() { cloud pread 500; }
    race 5 a b
    compare "stream / pread loop, EMULATED cloud" a b '>=' 10
}

# Batching helps fio on some devices and hurts it on others, so it runs both ways.
row_direct() {
    foreread mkfile direct 1G >/dev/null
    local engine tuning best
    for engine in io_uring libaio; do
        tuning=()
        [ $engine = libaio ] || tuning=("${TUNED[@]}")
        a() { ours direct 32 5e4 --backend "$engine" --direct --order completion; }
        b() {
            theirs --ioengine="$engine" --filename=direct --direct=1 --bs=8k --iodepth=32 \
                --number_ios=50000 "${tuning[@]}" "$@"
        }
        c() { b "${BATCHED[@]}"; }
        race $((2 * ROUNDS)) b a c
        best=$(awk "BEGIN { print ($(median b) > $(median c) ? \"b\" : \"c\") }")
        compare "direct 8K $engine / fio's faster set-up" a "$best" '>=' 0.97
        compare "  CPU for each read" a "$best" '<=' 1 2
    done
}

# Both programs get the same words, and every CPU.
row_pasted() {
    foreread mkfile data 1G >/dev/null
    pasted() {
        "$@" --name=x --filename=data --rw=randread --bs=4k --iodepth=64 --ioengine=libaio --direct=1 --numjobs=4 \
            --runtime=2 --time_based --group_reporting --output-format=json --readonly 2>/dev/null |
            jq -er '.jobs[0] | "\(.read.iops) \((.usr_cpu + .sys_cpu) * 1e4 * .job_runtime / .read.total_ios)"'
    }
    a() { pasted foreread fio; }
    b() { pasted fio; }
    race $((2 * ROUNDS)) a b
    compare "the pasted job / fio" a b '>=' 1
    compare "  CPU for each read" a b '<=' 1 2
}

# The depth that we print against rate times latency, and our mean latency against fio's. Both
# are pinned, because a rate changes by half with whether the disk's interrupts come to the same CPU.
# Where the CPU is the limit, the cheaper program has the lower latency; with BS=128k the disk is.
row_depth() {
    foreread mkfile deep 512M >/dev/null
    local engine depth words
    a() {
        "${PIN[@]}" foreread fio "${words[@]}" --json 2>/dev/null | jq -er '.latency.read.mean_ns as $ns |
            .totals | "\($ns) \(.accesses / .elapsed_ns * $ns / .mean_in_flight) \(.mean_in_flight)"'
    }
    b() { "${PIN[@]}" fio "${words[@]}" --readonly --output-format=json | jq -er '.jobs[0].read.lat_ns.mean'; }
    for engine in libaio io_uring; do
        for depth in 32 256 1024; do
            words=(--name=x --filename=deep --rw=randread "--bs=${BS:-4k}" --direct=1 "--ioengine=$engine"
                "--iodepth=$depth" --time_based --runtime=1)
            race "$ROUNDS" a b
            judge "$engine, depth $depth: latency, % from fio's" \
                "$(percent_from "$(median a)" "$(median b)")" '<=' 15 "$(median a) against $(median b) ns"
            judge "  in flight, % from iodepth" "$(percent_from "$(median a 3)" $depth)" '<=' 10
            judge "  rate x latency, % from that" "$(percent_from "$(median a 2)" 1)" '<=' 10
        done
    done
}

# fio's figures and ours, on a disk that takes 5 ms for each read. It needs root, so it runs only by name.
row_figures() {
    foreread mkfile slow 64M >/dev/null
    figures() {
        foreread emulate --device latency=5ms slow -- \
            "$@" --name=x --filename=slow --rw=randread --direct=1 --runtime=1 --time_based --group_reporting \
            --output-format=json --readonly "${job[@]}" 2>/dev/null |
            jq -er '.jobs[0].read | "\(.iops) \(.bw_bytes) \(.clat_ns.percentile | "\(."50.000000") \(."99.000000")")"'
    }
    a() { figures foreread fio; }
    b() { figures fio; }
    local job words column names=('' iops bw_bytes 'median clat' 'p99 clat')
    for words in --ioengine=psync '--ioengine=libaio --iodepth=8 --numjobs=2'; do
        read -ra job <<<"$words"
        race $(((ROUNDS + 1) / 2)) a b
        for column in 1 2 3 4; do
            judge "EMULATED at 5 ms, ${job[0]#*=}: ${names[column]}, % from fio's" \
                "$(percent_from "$(median a $column)" "$(median b $column)")" \
                '<=' 10 "$(median a $column) against $(median b $column)"
        done
    done
}

# The record's times are virtual, so the whole process is timed.
row_sim() {
    a() {
        "${PIN[@]}" "$BARE" spawn foreread stream --backend sim --policy pg19 --pool 128M \
            --pattern zipf --size 1G --count 2e6 --seed 1 | awk '{ print 2e6 * 1e3 / $1 }'
    }
    race "$ROUNDS" a
    judge "simulated pg19: million accesses a second" "$(median a)" '>=' 2
}

row_start() {
    a() { "$BARE" spawn random-read cached 0 1 --cache keep 2>/dev/null; }
    b() { "$BARE" spawn "${FIO[@]}" --filename=cached --bs=8k --number_ios=1; }
    race "$ROUNDS" a b
    judge "one read: start to exit, ms" "$(calculate "$(median a) / 1e6")" '<=' 10 "fio $(calculate "$(median b) / 1e6")"
    judge "one read: peak memory, MB" "$(calculate "$(median a 2) / 976.6")" '<=' 4 "fio $(calculate "$(median b 2) / 976.6")"
}

row_cold() {
    mkdir small
    head -c $((10000 * 8192)) /dev/urandom | split -a 4 -b 8192 - small/
    sync -f small
    printf '%s,0,8192\n' small/* | sed '1i file,offset,length' >small.csv
    a() { foreread replay small.csv --json 2>/dev/null | jq -e .cache.prepare_ns; }
    b() { cat small/* >/dev/null && "$BARE" spawn foreread cache evict small/*; }
    race 3 a b
    judge "10,000 small files made cold by replay, s" "$(in_seconds a)" '<=' 2
    judge "  by cache evict, s" "$(in_seconds b)" '<=' 2
}

# The consumer spins by the clock that times reads, and the elapsed time is CLOCK_MONOTONIC's.
row_clock() {
    judge "10 s by our clock: error, %" "$(
        random-read cached 0 10 --backend null --work-time 1s --json |
            jq -e '(.totals.elapsed_ns - 1e10 | fabs) / 1e4 | round / 1e4'
    )" '<=' 0.1
}

row_report() {
    make_records cached 10000 >joined
    split -l 1 -a 4 joined part.
    foreread report part.* >table
    grep -q '^10,000 runs in 1,000 cells' table
    a() { "$BARE" spawn foreread report joined; }
    b() { "$BARE" spawn foreread report part.*; }
    race 3 a b
    judge "report of 10,000 records, s" "$(in_seconds a)" '<=' 3 "$(($(wc -c <joined) / 1000000)) MB of JSON"
    judge "  peak memory, MB" "$(calculate "$(median a 2) / 976.6")" '<=' 200
    judge "  as 10,000 files, s" "$(in_seconds b)" '<=' "$(calculate "3 * $(in_seconds a) + 1")"
}

# pgbench's load and transactions, and then updates: small records and page images, from the cache.
row_wal() {
    # shellcheck source=tests/support/postgres.bash
    . "$ROOT/tests/support/postgres.bash"
    PG_SCRATCH=$work pg_find || { echo "there is no PostgreSQL; run make setup bench" >&2 && exit 3; }
    trap 'pg_stop_all; rm -rf "$work"' EXIT
    chmod 711 .
    pg_init cluster
    pg_set cluster "wal_keep_size = 4GB" "autovacuum = off"
    pg_start cluster
    local start early end
    start=$(pg_sql cluster "SELECT pg_current_wal_lsn()")
    pg_client cluster pgbench -i -s 5 -q 2>/dev/null
    early=$(pg_sql cluster CHECKPOINT "SELECT pg_current_wal_lsn()")
    pg_client cluster pgbench -n -t 5000 >/dev/null
    end=$(pg_sql cluster "UPDATE pgbench_accounts SET abalance = 1" "UPDATE pgbench_accounts SET abalance = 2" \
        "SELECT pg_current_wal_lsn()")
    local sizes
    sizes=$(pg_sql cluster "SELECT pg_size_pretty('$end'::pg_lsn - '$start') || ' of WAL against ' ||
        pg_size_pretty('$early'::pg_lsn - '$start')")
    pg_stop cluster

    a() { "${PIN[@]}" "$BARE" spawn foreread wal list cluster --start "$start" --end "${1:-$end}"; }
    b() { "${PIN[@]}" "$BARE" spawn "$PG_BIN/pg_waldump" -p cluster/pg_wal -s "$start" -e "$end" "$@"; }
    c() { b --quiet; }
    d() { a "$early"; }
    race $(((ROUNDS + 1) / 2)) b a c d
    compare "pg_waldump's time / wal list's" b a '>=' 2
    echo "  with --quiet, which checks the WAL and prints nothing, pg_waldump takes $(ratio c a) times wal list's time"
    judge "  growth of peak memory, KB" "$(awk "BEGIN { print $(median a 2) - $(median d 2) }")" '<=' 256 \
        "$sizes; $(median a 2) KB"
}

foreread mkfile cached 64M >/dev/null
foreread cache warm cached >/dev/null
echo "$(fio --version), $(uname -sr),$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)"
[ $# -gt 0 ] || set -- instructions null clients pread io_uring mmap hints stream direct pasted depth sim start cold clock report wal
for row in "$@"; do
    "row_$row"
done
finish
