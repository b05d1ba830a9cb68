# For the tests of foreread report: real records, changed by jq, and ways to look at the output.
# shellcheck disable=SC2154,SC2016 # set by bats's `run`; jq's own dollars

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkfile data 1M
    random-read data 0 50 --json 2>/dev/null | jq -c '.warnings = []' >real.json
}

setup() {
    skip_unless_built_with jansson
    cd "$BATS_TEST_TMPDIR" || return
}

# runs FILTER MS...: a real record for each time, changed by a jq filter, as a sweep would label it.
runs() {
    local filter=$1
    shift
    jq -c --arg text "${TEXT:-}" '$ARGS.positional[] as $ms | .totals.elapsed_ns = ($ms | tonumber) * 1e6 |
        .params.seed = $ms | .labels.repeat = $ms | .labels.sweep = $ms | '"$filter" \
        "$BATS_FILE_TMPDIR/real.json" --args "$@"
}

# around FILTER MS: five runs with that median.
around() {
    runs "$1" $(($2 + 2)) $(($2 - 1)) "$2" $(($2 - 2)) $(($2 + 1))
}

# columns NAMES ARGUMENT...: those columns of the CSV, with a space after each row.
columns() {
    local names=$1
    shift
    foreread report --format csv "$@" | awk -F, -v names="$names" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, wanted, ","); next }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], i < count ? "," : " " }'
}

dimensions() {
    foreread report --format csv "$@" | sed -n '1s/,*status,.*//p'
}

same() {
    [ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# says [-STATUS] PART ARGUMENT...: the output or the messages hold it, however it is wrapped.
says() {
    local expected=-0
    if [[ $1 == -[0-9] ]]; then
        expected=$1
        shift
    fi
    run "$expected" foreread report "${@:2}"
    contains "$(tr -s ' \n' ' ' <<<"$output")" "$1"
}

distances() {
    around '.params.distance = 64' 20
    around '.params.distance = 0' 100
    around '.params.distance = 16' 21
    around '.params.distance = 4' 50
}

skip_without_gnuplot() {
    command -v gnuplot >/dev/null || skip "gnuplot is not installed"
}
