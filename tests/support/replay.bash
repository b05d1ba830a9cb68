# What the tests of foreread replay share.

# planned TRACE OPTION...: its reads as "FILE:OFFSET+LENGTH ...", with files numbered from 0.
planned() {
    foreread replay "$@" --backend sim --schedule plan.jsonl >plan.out 2>plan.err || cat plan.err
    jq -r 'select(.event == "read") | "\(.file // 0):\(.offset)+\(.length)"' plan.jsonl | xargs
}

# plans READS TRACE OPTION...
plans() {
    local got
    got=$(planned "${@:2}")
    [ "$got" = "$1" ] || fail "$2 gave: $got"
}

# refuses MESSAGE OPTION...: the trace on standard input.
refuses() {
    cat >bad
    record -2 foreread replay bad --backend sim "${@:2}"
    contains "$(field .error)" "$1"
}

warning() {
    field ".warnings[] | select(.code == \"$1\") | .message"
}

# doubts CODES TRACE OPTION...: which of reads_unseen and replay_differs it draws. Leaves the record.
doubts() {
    record foreread replay "${@:2}" --backend sim
    holds "[.warnings[].code | select(test(\"unseen|differs\"))] | join(\" \") == \"$1\""
}
