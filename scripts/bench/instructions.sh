#!/bin/bash
# The harness's cost in instructions, which the machine's noise cannot move. CI runs it.
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

foreread mkfile data 16M >/dev/null
truncate -s 160M large
truncate -s 1T huge

ours() {
    instructions random-read "$@" --cache keep --seed 1 --count=
}

# no_dearer NAME COST USUAL_COST
no_dearer() {
    judge "  $1" "$2" '<=' $(($3 * 11 / 10))
}

echo "User instructions for each timed read"
pread=$(ours data --backend pread)
judge "pread" "$pread" '<=' 200
no_dearer "ten times the count" "$(COUNT=200000 ours data --backend pread)" "$pread"
no_dearer "ten times the file" "$(ours large --backend pread)" "$pread"

hinted=$(ours data 20)
judge "a hint and a pread, at distance 20" "$hinted" '<=' 400
no_dearer "ten times the distance" "$(ours data 200)" "$hinted"

judge "mmap: a hint and a touch, at distance 20" "$(ours data 20 --backend mmap)" '<=' 400

streamed() {
    instructions foreread stream data --policy fixed --pattern random "$@" --cache keep --seed 1 \
        --count=
}
judge "foreread stream --policy fixed: pread" "$(streamed --backend pread)" '<=' 200
judge "  a hint and a pread, at distance 20" "$(streamed --distance 20)" '<=' 400

shuffled=$(COUNT=10000 ours large --backend null --no-repeat)
judge "null backend with --no-repeat" "$shuffled" '<=' 200
no_dearer "on 1 TiB" "$(ours huge --backend null --no-repeat)" "$shuffled"
finish
