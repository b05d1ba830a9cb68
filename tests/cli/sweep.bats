#!/usr/bin/env bats
load ../support/common

@test "a data file is swept over distance and direction" {
    mkfile data 256K
    "$ROOT/scripts/sweep.sh" -r 2 -o out.jsonl data
    [ "$(jq -sc 'group_by([.params.distance, .params.direction]) | map(length) | [length, unique]' out.jsonl)" = "[10,[2]]" ]
}
