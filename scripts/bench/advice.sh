#!/bin/bash
# What tune and `stream --server` predict, against the real thing. Arguments choose rows by name.
# It needs root, for loop devices of its own, and PostgreSQL 18 in PG_BIN.
# shellcheck disable=SC2317 # `race` calls the runners by name
HERE=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/bench/common.sh
. "$HERE/common.sh"
# shellcheck source=tests/support/postgres.bash
. "$HERE/../../tests/support/postgres.bash"

PG_SCRATCH=$work
ROUNDS=${ROUNDS:-41}
loop=''

clean_up() {
    pg_stop_all
    if [ -n "$loop" ]; then umount loop && losetup --detach "$loop"; fi
    rm -rf --one-file-system "$work"
}
trap clean_up EXIT

elapsed_ms() {
    "$@" --json 2>/dev/null | jq '.totals.elapsed_ns / 1e6'
}

divide() {
    calculate "($1) / ($2)" %.3f
}

# ---- stream --server ----

# A key has about 1,000 rows of the 1 GiB table.
make_server() {
    [ ! -e server ] || return 0
    PG_BIN=${PG_BIN:-${PG_VERSIONS_DIR:-/var/tmp/foreread-postgres}/18/bin}
    pg_find
    chmod 711 "$work"
    pg_init server
    pg_set server "io_method = sync" "autovacuum = off" "jit = off" "max_parallel_workers_per_gather = 0" \
        "enable_seqscan = off" "enable_indexscan = off"
    pg_start server
    pg_sql server "CREATE EXTENSION pg_buffercache" \
        "CREATE UNLOGGED TABLE t AS SELECT (random() * 4400)::int AS k, repeat('x', 200) AS pad
            FROM generate_series(1, 4400000)" \
        "CREATE INDEX ON t (k) WHERE k <= 40" "VACUUM (FREEZE, ANALYZE) t" CHECKPOINT
    table=server/$(pg_sql server "SELECT pg_relation_filepath('t')")
    sync
    STREAM=(foreread stream "$table" --server default --policy "pg$PG_MAJOR" --scan bitmap --blocks blocks)
}

EMPTY="DO 'BEGIN PERFORM pg_buffercache_evict_relation(''t''); END'"

blocks_of() {
    pg_sql server "SELECT DISTINCT (ctid::text::point)[0] FROM t WHERE $1 ORDER BY 1 ${2:+LIMIT $2}"
}

row_limit() {
    local key concurrency queries=() read_by_server read_by_stream
    make_server
    for key in {1..40}; do
        queries+=("SELECT count(pad) FROM (SELECT pad FROM t WHERE k = $key LIMIT 10) AS some_rows")
        blocks_of "k = $key" 500
    done >blocks
    for concurrency in 16 256; do
        read_by_server=$(pg_sql server "$EMPTY" "SET effective_io_concurrency = $concurrency" "${queries[@]}" \
            "SELECT count(*) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('t')" | tail -n 1)
        read_by_stream=$("${STREAM[@]}" --io-concurrency $concurrency --segment 500 --consume 10 --json \
            2>/dev/null | jq '.totals.reads * .totals.mean_read_bytes / 8192 | round')
        judge "blocks of 40 LIMIT 10 queries at $concurrency: error" \
            "$(divide "sqrt(($read_by_stream - $read_by_server) ^ 2)" "$read_by_server")" '<=' 0.1 \
            "the server $read_by_server, stream $read_by_stream"
    done
}

# on_server CONCURRENCY evict|warm: the session has run the query before, as a pooled one has.
on_server() {
    local query="SELECT count(pad) FROM t WHERE k BETWEEN 1 AND 4"
    pg_sql server "SET effective_io_concurrency = $1" "$query" "$EMPTY" "\\! foreread cache $2 $table" \
        '\timing on' "$query" | sed -n 's/^Time: \([0-9.]*\).*/\1/p'
}

server_warm() { on_server 1 warm; }
server_1() { on_server 1 evict; }
server_16() { on_server 16 evict; }
stream_warm() { elapsed_ms "${STREAM[@]}" --io-concurrency 1 --cache warm; }
stream_1() { elapsed_ms "${STREAM[@]}" --io-concurrency 1 --work-time "${work_ns}ns"; }
stream_16() { elapsed_ms "${STREAM[@]}" --io-concurrency 16 --work-time "${work_ns}ns"; }

row_gain() {
    local real ours
    make_server
    blocks_of "k BETWEEN 1 AND 4" >blocks
    race 9 server_warm stream_warm
    work_ns=$(divide "($(median server_warm) - $(median stream_warm)) * 1e6" "$(wc -l <blocks)" | cut -d . -f 1)
    race "$ROUNDS" server_1 server_16 stream_1 stream_16
    real=$(divide "$(median server_1)" "$(median server_16)")
    ours=$(divide "$(median stream_1)" "$(median stream_16)")
    judge "gain from concurrency 1 to 16: error" "$(divide "sqrt(($ours - $real) ^ 2)" "$real")" '<=' 0.25 \
        "the server $real, stream $ours with $work_ns ns of work"
}

# ---- tune's readahead, and its model ----

# run_tune FILE RECORD
run_tune() {
    foreread tune "$1" --json 2>/dev/null >"$2" || return
    jq -e '.needed_read_ahead_kb and .fit' "$2" >/dev/null ||
        { echo "tune gave no advice for $1; run this on a quiet machine" >&2 && return 1; }
}

# check_read_ahead NAME DEVICE FILE: tune sees Linux's default of 128.
check_read_ahead() {
    local setting=/sys/block/${2#/dev/}/queue/read_ahead_kb before advised kb round best
    before=$(<"$setting")
    echo 128 >"$setting"
    run_tune "$3" "$1.json" || { echo "$before" >"$setting" && return 1; }
    advised=$(jq .needed_read_ahead_kb "$1.json")
    rm -f kb-*
    for ((round = 0; round < 11; round++)); do
        for kb in $(shuf -e 128 256 512 1024 2048 4096 8192 16384); do
            echo "$kb" >"$setting"
            elapsed_ms sequential-read "$3" 0 --backend pread >>"kb-$kb"
        done
    done
    echo "$before" >"$setting"
    best=$(for kb in kb-*; do echo "$(median "$kb") ${kb#kb-}"; done | sort -g | sed -n 1p)
    judge "read_ahead_kb, $1: advised / best" "$(divide "$(median "kb-$advised")" "${best% *}")" '<=' 1.15 \
        "advised $advised, best ${best#* }; 128 takes $(divide "$(median kb-128)" "${best% *}")"
}

row_readahead() {
    fallocate -l 400M image
    loop=$(losetup --find --show --direct-io=on image)
    mkfs.ext4 -q -E nodiscard,lazy_itable_init=0 "$loop"
    mkdir loop && mount "$loop" loop
    foreread mkfile loop/data 256M >/dev/null
    check_read_ahead loop "$loop" loop/data
}

# The disk lasts as long as one command, so the next row is a run of this script.
row_emulated() {
    foreread mkfile data 256M >/dev/null
    SLOW=$PWD/data foreread emulate --device latency=2ms data -- "$HERE/advice.sh" slow || missed=$((missed + 1))
}

row_slow() {
    check_read_ahead EMULATED "/dev/$(random-read "$SLOW" 0 1 --json 2>/dev/null | jq -r .host.device)" "$SLOW"
    check_model "$SLOW" EMULATED.json
}

# check_model FILE RECORD: tune measures distances that are powers of two, and sizes of 8, 32 and 128 KiB.
check_model() {
    local file=$1 device distance size options real predicted
    device=$(jq -r .fit.device "$2")
    on_disk() { elapsed_ms random-read "$file" "${options[@]}" --backend io_uring --direct; }
    for distance in 3 6 12 24 48; do
        for size in 4K 16K 64K; do
            options=(--distance "$distance" --count $((distance * 100)) --block-size "$size" --no-repeat=off)
            race 3 on_disk
            real=$(median on_disk)
            predicted=$(elapsed_ms random-read "${options[@]}" --backend sim --device "$device")
            divide "sqrt(($predicted - $real) ^ 2)" "$real" && echo
        done
    done >errors
    judge "the model, at 15 held-out points: mean error" "$(divide "$(paste -sd + errors)" 15)" '<=' 0.1 \
        "worst $(sort -g errors | tail -n 1); $device"
}

[ $# -gt 0 ] || set -- limit gain readahead emulated
for row; do "row_$row"; done
finish
