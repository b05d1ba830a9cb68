#!/bin/bash
# Runs the WAL tests against live servers of every version, or with "record" makes their samples anew.
# A version is looked for in PG_VERSIONS_DIR/MAJOR/bin, and otherwise installed there from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../.."
top=$PWD
# shellcheck source=tests/support/postgres.bash
. tests/support/postgres.bash
# shellcheck source=tests/support/wal.bash
. tests/support/wal.bash

: "${PG_VERSIONS_DIR:=/var/tmp/foreread-postgres}"

install_version() {
    PG_BIN=$PG_VERSIONS_DIR/$1/bin
    if [ ! -x "$PG_BIN/initdb" ]; then
        command -v micromamba >/dev/null ||
            { echo "$0: install micromamba, or put PostgreSQL $1 in $PG_BIN" >&2 && exit 3; }
        micromamba create -q -y -p "$PG_VERSIONS_DIR/$1" --override-channels -c conda-forge "postgresql=$1"
    fi
    pg_find
}

record() (
    sample=$top/tests/data/wal/$PG_MAJOR
    work=$(mktemp -d /tmp/wal.XXXXXX)
    trap 'pg_stop_all; rm -rf "$work"' EXIT
    chmod 711 "$work"
    cd "$work"
    pg_init data --wal-segsize 1 --data-checksums
    pg_set data "wal_recycle = off" # old contents would triple the sample's size
    in_use=$(LC_ALL=C "$PG_BIN/pg_controldata" data | sed -n 's/.*REDO WAL file: *//p')
    find data/pg_wal -type f ! -name "$in_use" -delete
    wal_make data
    wal_expect data | xz -9 >"$sample.references.xz"
    first=$((0x$(cut -d / -f 2 data.start) >> 20))
    for segment in data/pg_wal/00000001*; do # initdb's is not needed
        ((0x${segment: -8} >= first)) || rm "$segment"
    done
    tar -c --owner 0 --group 0 --numeric-owner data.start data/PG_VERSION data/global/pg_control \
        data/pg_wal/0* | xz -9 >"$sample.tar.xz"
)

for major in 13 14 15 16 17 18; do
    install_version "$major"
    "$PG_BIN/postgres" --version
    if [ "${1:-}" = record ]; then record; else tests/run.sh wal; fi
done
