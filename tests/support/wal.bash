# WAL with every feature that the reader knows, and what pg_waldump makes of it.
# Load postgres.bash, and call pg_find, first.

# wal_make DIR: from a new cluster to a crashed one on timeline 2. DIR.start is where our WAL starts.
wal_make() {
    local dir=$1 method strategy=
    pg_set "$dir" "wal_level = logical" "wal_keep_size = 1GB" "autovacuum = off" "shared_buffers = 16MB" \
        "wal_retrieve_retry_interval = 10ms"
    pg_mkdir "$dir.space"
    pg_start "$dir"
    pg_sql "$dir" "SELECT pg_switch_wal()" "SELECT pg_current_wal_insert_lsn()" | tail -n 1 >"$dir.start"
    [ "$PG_MAJOR" -lt 15 ] || strategy="STRATEGY file_copy"

    pg_sql "$dir" >/dev/null <<SQL
SET wal_compression = on;
CREATE TABLESPACE space LOCATION '$(cd "$dir.space" && pwd)';
CREATE TABLE t (id int, pad char(200)) WITH (fillfactor = 70) TABLESPACE space;
INSERT INTO t SELECT i, '' FROM generate_series(1, 1200) i;
CREATE INDEX ON t (id);
CREATE INDEX ON t USING hash (id);
CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY);
CREATE DATABASE copied $strategy;
DELETE FROM t WHERE id > 900;
VACUUM t;
SELECT pg_logical_emit_message(false, 'longer than a segment', repeat('x', 1200000));
CREATE TABLE gone AS SELECT generate_series(1, 100) id;
DELETE FROM gone;
TRUNCATE gone;
DROP TABLE gone;
SELECT pg_switch_wal();
SELECT pg_replication_origin_create('origin'), pg_replication_origin_session_setup('origin');
BEGIN; SAVEPOINT s; UPDATE t SET pad = 'origin' WHERE id = 1; COMMIT;
SET wal_consistency_checking = heap;
UPDATE t SET pad = 'verified' WHERE id < 4;
CREATE TABLE large (id int);
SQL
    for method in lz4 zstd off; do
        pg_sql "$dir" "SET wal_compression = $method" 2>/dev/null || continue
        pg_sql "$dir" CHECKPOINT "SET wal_compression = $method" "UPDATE t SET pad = '$method' WHERE id % 300 = 0"
    done
    wal_pass_a_gigabyte "$dir"
    wal_promote "$dir"
    pg_sql "$dir" CHECKPOINT "SET wal_compression = on" "UPDATE t SET pad = 'a' WHERE id % 7 = 0" \
        "UPDATE t SET pad = 'b' WHERE id % 31 = 0" "DELETE FROM large WHERE ctid = '(131072,1)'" \
        "UPDATE t SET pad = 'c' WHERE id % 29 = 0" "DELETE FROM large WHERE ctid = '(131072,2)'"
    pg_stop "$dir" QUIT
}

# A hole stands in for the table's first gigabyte, and new rows go to its last block.
wal_pass_a_gigabyte() {
    local file
    file=$1/$(pg_sql "$1" "SELECT pg_relation_filepath('large')")
    pg_as truncate -s 1G "$file"
    pg_as truncate -s 8K "$file.1"
    pg_sql "$1" "INSERT INTO large VALUES (1), (2)"
}

wal_promote() {
    pg_stop "$1"
    pg_as touch "$1/standby.signal"
    pg_start "$1"
    pg_sql "$1" "SELECT pg_promote()" >/dev/null
}

# wal_dump DIR OPTION...: pg_waldump's references, in the words of `foreread wal list` but for `init`.
wal_dump() {
    "$PG_BIN/pg_waldump" -p "$1/pg_wal" --bkp-details "${@:2}" 2>"$1.dump-errors" | awk '
        /^rmgr:/ { match($0, /lsn: [^,]*/); lsn = substr($0, RSTART + 5, RLENGTH - 5) }
        match($0, /blkref #[0-9]+: rel /) {
            split(substr($0, RSTART), word, " ")
            print lsn, word[4], word[6], word[8] (/\(FPW/ ? " image" : "") \
                (/compression saved/ ? " compressed" : "") (/verification/ ? " verify" : "")
        }'
}

# wal_expect DIR: the same for all that wal_make wrote. pg_waldump reads one timeline at a time.
wal_expect() {
    local fork
    fork=$(cut -f 2 "$1/pg_wal/00000002.history")
    wal_dump "$1" -t 1 -s "$(cat "$1.start")" -e "$fork"
    wal_dump "$1" -t 2 -s "$fork" || true # it takes the end of the WAL for an error
}
