#!/bin/sh
# Runs sequential-read over distances and directions, in interleaved rounds.
set -eu

usage="Usage: sweep.sh [-r REPEATS] [-o OUT.jsonl] FILE"
repeats=5
out=sweep.jsonl
while getopts r:o: letter; do
    case $letter in
    r) repeats=$OPTARG ;;
    o) out=$OPTARG ;;
    *) echo "$usage" >&2 && exit 2 ;;
    esac
done
shift $((OPTIND - 1))
if [ $# -ne 1 ]; then
    echo "$usage" >&2
    exit 2
fi

for repeat in $(seq "$repeats"); do
    for direction in 1 -1; do
        for distance in 0 1 4 16 64; do
            "$(dirname "$0")/../sequential-read" --json --label "repeat=$repeat" \
                -- "$1" "$distance" "$direction" >>"$out"
            elapsed_ns=$(sed -n '$s/.*"totals": {"elapsed_ns": \([0-9]*\).*/\1/p' "$out")
            echo "round $repeat, direction $direction, distance $distance: $((elapsed_ns / 1000000)) ms"
        done
    done
done
