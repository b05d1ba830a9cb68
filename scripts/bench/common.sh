# shellcheck shell=bash
# What the benchmark's rows share. BIN holds the programs and BARE the bare loop.
set -euo pipefail
export LC_ALL=C
PATH=$BIN:$PATH

work=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
missed=0

# fio with what it needs to time each read into one histogram, as we do, and nothing more.
# shellcheck disable=SC2034 # for the scripts that load this one
FIO=(fio --name=bench --readonly --rw=randread --norandommap --invalidate=0 --clocksource=cpu
    --disable_lat=1 --disable_slat=1 --disable_bw_measurement=1 --output-format=json)

# instructions COMMAND...: user instructions for each read. The command's last argument is
# completed by a count, and the difference between two counts leaves start-up out.
instructions() {
    local count totals=()
    for count in "${COUNT:-20000}" $((2 * ${COUNT:-20000})); do
        valgrind --tool=callgrind --callgrind-out-file=profile "${@:1:$#-1}" "${!#}$count" \
            >log 2>&1 || { cat log >&2 && return 1; }
        totals+=("$(sed -n 's/^totals: //p' profile)")
    done
    echo $(((totals[1] - totals[0]) / ${COUNT:-20000}))
}

# judge NAME VALUE RELATION TARGET [DETAIL]: prints a row. RELATION is <= or >=.
judge() {
    local verdict=met
    awk "BEGIN { exit !($2 $3 $4) }" || { verdict=MISSED && missed=$((missed + 1)); }
    printf '%-46s %8s  %2s %-5s %-6s %s\n' "$1" "$2" "$3" "$4" "$verdict" "${5:-}"
}

# calculate EXPRESSION [FORMAT]
calculate() {
    awk "BEGIN { printf \"${2:-%.4g}\", ($1) }"
}

# percent_from VALUE OTHER: how far apart they are.
percent_from() {
    calculate "100 * sqrt(($1 / $2 - 1) ^ 2)" %.1f
}

# race ROUNDS FUNCTION...: runs each in turn, ROUNDS times, and collects their lines in files of the
# same names. Each round is shuffled, so that neither drift nor a neighbour favours any.
race() {
    local rounds=$1 round runner
    shift
    rm -f "$@"
    for ((round = 0; round < rounds; round++)); do
        for runner in $(shuf -e "$@"); do
            # shellcheck disable=SC2094 # a function, and a file of its name
            "$runner" >>"$runner"
        done
    done
}

# as_records FILE [COLUMN]: each of a race's figures passes for a time in ms, for `foreread report`.
as_records() {
    awk -v column="${2:-1}" '{ printf "{\"schema\": 1, \"status\": \"ok\", \"labels\": {\"repeat\": \"%d\"}, " \
        "\"totals\": {\"elapsed_ns\": %.9g}}\n", NR, $column * 1e6 }' "$1"
}

# make_records FILE COUNT: real records, relabelled into 1,000 cells, each with its own seed and time.
make_records() {
    random-read "$1" 4 20000 --cache keep --json --label cell=0 2>/dev/null |
        sed -E 's/("cell": "|"distance": |"seed": "|"totals": [{]"elapsed_ns": )[0-9]+/\1\t/g' |
        awk -F '\t' -v count="$2" '{
            for (i = 0; i < count; i++)
                print $1 (i % 100) $2 (int(i / 100) % 10) $3 i $4 int(1e8 * (1 + rand())) $5
        }'
}

# reported COLUMN ARGUMENT...: from the last row of the report's CSV.
reported() {
    foreread report --format csv "${@:2}" |
        awk -F , -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } END { print $at[name] }'
}

# median FILE [COLUMN]
median() {
    calculate "$(reported median_ns <(as_records "$@")) / 1e6"
}

# ratio OURS THEIRS [COLUMN] [END]: of their medians, or the END of its interval: _low or _high.
# Too few rounds have no interval.
ratio() {
    local value
    value=$(reported "relative${4-}" --compare <(as_records "$2" "${3-}") <(as_records "$1" "${3-}"))
    if [ -z "$value" ] && [ -n "${4-}" ]; then echo null; else calculate "$value" %.3g; fi
}

# compare NAME OURS THEIRS RELATION TARGET [COLUMN]
compare() {
    judge "$1" "$(ratio "$2" "$3" "${6-}")" "$4" "$5" "$(ratio "$2" "$3" "${6-}" _low) to $(
        ratio "$2" "$3" "${6-}" _high) in $(wc -l <"$2") rounds; $(median "$2" "${6-}") against $(median "$3" "${6-}")"
}

finish() {
    [ "$missed" -eq 0 ] || { echo "$missed missed" >&2 && exit 1; }
}
