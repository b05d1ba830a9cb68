#!/usr/bin/env bats
# Odd names, tight limits, and inputs and outputs that never end.
# shellcheck disable=SC2154 # set by bats's `run`
load ../support/common

@test "no control character in a name reaches the terminal, and the record keeps the name" {
    local name=$'a\e[2J\xc2\x9bé' command
    run -0 foreread mkfile "$name" 1M
    [ "$output" = "a?[2J?é: 1 MiB written and synced" ]
    echo 0 >"$name.list"
    printf 'scenario one\nshows a?[2J\xc2\x9bé\nstream --count 1\nexpect reads = 1\n' >scenarios

    for command in "foreread mkfile $name 1M" "foreread cache status $name" "foreread doctor $name" \
        "random-read $name 1 10" "random-read $name.missing" "foreread stream $name --blocks $name.list" \
        "foreread $name" "foreread suite --scenarios scenarios one"; do
        read -ra command <<<"$command"
        run "${command[@]}"
        contains "$output" 'a?[2J?é'
        [[ $output != *$'\e'* ]]
    done

    record random-read "$name" 1 10
    [ "$(field .params.file)" = "$name" ]
}
