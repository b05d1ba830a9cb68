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

# quantile FRACTION: of the numbers on standard input.
quantile() {
    sort -g | awk -v q="$1" '{ v[NR] = $1 } END {
        at = 1 + q * (NR - 1); low = int(at)
        printf "%.4g\n", v[low] + (at - low) * (v[low + 1] - v[low]) }'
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

median() {
    cut -d' ' -f"${2:-1}" "$1" | quantile 0.5
}

# interval: the 95% interval of the median of the numbers on standard input, from their ranks.
interval() {
    sort -g | awk '{ v[NR] = $1 } END {
        term = tail = 0.5 ^ NR
        for (out = 0; tail + (term *= (NR - out) / (out + 1)) <= 0.025; out++) tail += term
        printf "%.2f to %.2f", v[out + 1], v[NR - out] }'
}

# compare NAME OURS THEIRS RELATION TARGET [COLUMN]: the median of a race's ratios, round by round.
compare() {
    local column=${6:-1}
    paste <(cut -d' ' -f"$column" "$2") <(cut -d' ' -f"$column" "$3") |
        awk '{ print $1 / $2 }' >ratios
    judge "$1" "$(quantile 0.5 <ratios)" "$4" "$5" \
        "$(printf '%s in %d rounds; %.3g against %.3g' "$(interval <ratios)" "$(wc -l <ratios)" \
            "$(median "$2" "$column")" "$(median "$3" "$column")")"
}

finish() {
    [ "$missed" -eq 0 ] || { echo "$missed missed" >&2 && exit 1; }
}
