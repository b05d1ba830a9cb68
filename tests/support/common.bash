# Loaded by every bats file. Each test runs in an empty directory, with the programs on PATH.
# shellcheck disable=SC2034,SC2154 # shared with the tests, and set by bats's `run`
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PATH=$BIN:$PATH

# Every way of reading real data, as options.
READING_WAYS=(
    "--backend fadvise" "--backend pread" "--backend direct"
    "--backend io_uring" "--backend io_uring --direct"
    "--backend libaio" "--backend libaio --direct"
    "--backend workers" "--backend workers --direct"
)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

fail() {
    echo "$*" >&2
    return 1
}

# mkfile NAME SIZE
mkfile() {
    foreread mkfile "$1" "$2" >/dev/null
}

# record [-STATUS] COMMAND...: runs it with --json, expecting that exit status (default 0), and
# leaves the record in $output and the messages in $stderr.
record() {
    local expected=-0
    if [[ $1 == -[0-9]* ]]; then
        expected=$1
        shift
    fi
    echo "running: $*" >&2
    run "$expected" --separate-stderr "$@" --json
}

# holds FILTER: jq finds it true of the record in $output.
holds() {
    [ "$(jq "$1" <<<"$output")" = true ] || fail "not true: $1"
}

field() {
    jq -r "$1" <<<"$output"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"
}

# The CRC-32 of standard input, as gzip computes it.
crc32() {
    gzip -1 | tail -c 8 | od -An -N4 -tx4 | tr -d ' '
}

# LeakSanitizer cannot run under a tracer.
strace() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 command strace "$@"
}

# calls FILE COMMAND...: its hints and preads on FILE, as "hint|read OFFSET LENGTH" lines.
# The whole trace is left in calls.log.
calls() {
    local file=$1 log=calls.$BASHPID # two may run at once, as in diff <(calls) <(calls)
    shift
    strace -qq -s0 -o "$log" -P "$PWD/$file" -e trace=pread64,preadv,fadvise64 "$@" >calls.out 2>calls.err
    sed -En 's/^pread64\(.*, ([0-9]+), ([0-9]+)\).*/read \2 \1/p
        s/^fadvise64\([0-9]+, ([0-9]+), ([0-9]+), POSIX_FADV_WILLNEED.*/hint \1 \2/p' "$log"
    mv "$log" calls.log
}

# skip_unless_runs OPTION...: for a backend that this build or kernel may lack.
skip_unless_runs() {
    [ -e probe ] || mkfile probe 8K
    run --separate-stderr sequential-read probe --cache keep "$@"
    [ "$status" -ne 3 ] || skip "$stderr"
}

skip_unless_all_backends_run() {
    skip_unless_runs --backend io_uring --direct
    skip_unless_runs --backend libaio --direct
}

skip_if_sanitized() {
    [ -z "$SANITIZE" ] || skip "the sanitizers $1"
}
