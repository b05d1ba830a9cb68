#!/bin/bash
# record, whatif and replay on programs that we did not write. Arguments choose rows by name.
# shellcheck disable=SC2317 # `race` calls the runners by name
HERE=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/bench/common.sh
. "$HERE/common.sh"
cd -P .

ROUNDS=${ROUNDS:-15}
QUERY='SELECT max(note) FROM orders WHERE customer <'
PROGRAMS=(sqlite3 sqlite3-mmap rocksdb-1 rocksdb-8 lmdb lmdb-readahead tar)

make_data() {
    mkdir -p data/{sqlite3,lmdb,tar,plain}
    sqlite3 data/sqlite3/app.db "CREATE TABLE orders(customer, note);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300000)
        INSERT INTO orders SELECT abs(random()) % 10000, hex(randomblob(450)) FROM n;
        CREATE INDEX by_customer ON orders(customer)"
    db_bench --benchmarks=fillrandom,compact --db=data/rocksdb --num=1000000 --value_size=400 \
        --compression_type=none &>/dev/null
    "$LOOKUPS" data/lmdb load >/dev/null
    foreread mkfile data/plain/file 1G >/dev/null
    head -c 80000000 data/plain/file | split -a 4 -b 8000 - data/tar/
    sync
}

# choose PROGRAM: sets `command` and `files`.
choose() {
    files=data/${1%%-*}
    case $1 in
    sqlite3) command=(sqlite3 "$files/app.db" "$QUERY 300") ;;
    sqlite3-mmap) command=(sqlite3 "$files/app.db" "PRAGMA mmap_size = 1000000000; $QUERY 300") ;;
    rocksdb-*) command=(db_bench --benchmarks=readrandom --db="$files" --use_existing_db --readonly
        --num=1000000 --seed=1 --threads="${1#*-}" --reads=$((10000 / ${1#*-}))) ;;
    lmdb) command=("$LOOKUPS" "$files" nordahead) ;;
    lmdb-readahead) command=("$LOOKUPS" "$files" readahead) ;;
    tar) command=(tar cf - "$files") ;;
    esac
}

# Prints a command's time in ms. tar would read nothing for /dev/null.
timed() {
    local start=$EPOCHREALTIME
    "$@" &>/dev/zero
    echo "$start $EPOCHREALTIME" | awk '{ print ($2 - $1) * 1000 }'
}

cold() {
    foreread cache evict "$files" >/dev/null
    timed "$@"
}

row_cost() {
    command=(sqlite3 data/sqlite3/app.db "$QUERY 2800")
    a() { timed foreread record -- "${command[@]}"; }
    b() { timed "${command[@]}"; }
    b >/dev/null
    race $((4 * ROUNDS)) a b
    compare "recording $(($(wc -l <reads.csv) / 1000)),000 cached preads" a b '<=' 1.15

    a() { cold foreread record -- "${command[@]}"; }
    b() { cold "${command[@]}"; }
    for program in "${PROGRAMS[@]}"; do
        choose "$program"
        race "$ROUNDS" a b
        compare "recording $program, cold" a b '<=' 1.05
    done
}

row_strace() {
    for program in "${PROGRAMS[@]}"; do
        choose "$program"
        rm -f log.*
        # In one run, since the threads of RocksDB share a cache, and so read differently each time.
        foreread record --only "$files" -- strace -ff -y -s0 -o log "${command[@]}" &>/dev/zero
        "$HERE/strace-reads.py" "$PWD/$files" log.* | sort >expected
        grep ',read,' reads.csv | cut -d, -f1-3 | sort >recorded
        judge "reads that differ from strace's, $program" "$(comm -3 expected recorded | wc -l)" '<=' 0 "of $(wc -l <expected)"
    done
}

# whatif OPTION... -- COMMAND...: leaves its record in the file `answer`.
whatif() {
    foreread whatif --json "$@" >answer 2>messages || { cat messages >&2 && return 1; }
}

row_gain() {
    local -A targets=([sqlite3]=3 [lmdb]=2 [lmdb-readahead]=2)
    for program in "${PROGRAMS[@]}"; do
        choose "$program"
        whatif -- "${command[@]}"
        judge "whatif's gain, $program" \
            "$(jq '.cold.elapsed_ns / ([.prefetched[].elapsed_ns] | min) * 100 | round / 100' answer)" \
            '>=' "${targets[$program]:-0}" "$(jq -r '"\(.verdict) at \(.distance); ms: \([.cold, .prefetched[], .warm |
                .elapsed_ns / 1e6 | round] | join(" ")); unseen \(.unseen_share)"' answer)"
    done
}

row_little() {
    little() {
        whatif -- "${@:2}"
        judge "little to gain for $1" "$(jq 'if .verdict == "little_to_gain" then 1 else 0 end' answer)" \
            '>=' 1 "$(jq -r .reason answer)"
    }
    little "a forward scan" cksum data/plain/file
    little "a CPU-bound query" sqlite3 data/sqlite3/app.db "$QUERY 3;
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000000) SELECT sum(i) FROM n"
}

# The program that can prefetch by hand is our own random-read.
row_hand() {
    local backend distance
    files=data/plain
    reader() {
        command=(random-read data/plain/file "$1" 6000 --seed 1 --no-repeat --cache keep --block-size 4K
            --advice random --backend "$backend")
    }
    a() { reader 0 && whatif --repeat 1 --distance "$distance" -- "${command[@]}" && jq '.prefetched[0].elapsed_ns / 1e6' answer; }
    b() { reader "$distance" && cold "${command[@]}"; }
    for backend in fadvise mmap; do
        for distance in 4 16 64; do
            [ $backend$distance != mmap4 ] || continue
            race "$ROUNDS" a b
            compare "whatif / by hand, $backend, distance $distance" a b '<=' 1.2
            [ $backend = mmap ] || compare "  the same, from below" a b '>=' 0.8
        done
    done
}

row_replay() {
    a() { foreread replay --as-recorded reads.csv --json 2>/dev/null | jq -e '.totals.elapsed_ns / 1e6'; }
    b() { echo "$(cold "${command[@]}") $(timed "${command[@]}")" | awk '{ print $1 - $2 }'; }
    for program in "${PROGRAMS[@]}"; do
        [ "$program" != tar ] || continue
        choose "$program"
        cold foreread record -- "${command[@]}" >/dev/null
        race "$ROUNDS" a b
        compare "replay / (cold - warm), $program" a b '<=' 1.2
        compare "  the same, from below" a b '>=' 0.8
    done
}

make_data
[ $# -gt 0 ] || set -- strace cost gain little hand replay
for row; do "row_$row"; done
finish
