# Loaded by every bats file. Each test runs in an empty directory, with the programs on PATH.
# shellcheck disable=SC2034,SC2154 # shared with the tests, and set by bats's `run`
bats_require_minimum_version 1.8.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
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

end_process() {
    kill -KILL "$1" 2>/dev/null || true
    wait "$1" 2>/dev/null || true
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

# holds FILTER: it is true of the record in $output. gojq starts ten times as fast as jq 1.6.
holds() {
    [ "$(gojq "$1" <<<"$output")" = true ] || fail "not true: $1"
}

field() {
    gojq -r "$1" <<<"$output"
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

# Called by a test or a file that needs every cached page to stay. A kernel that runs DAMON now and
# then reclaims a few unasked, so there, and only there, a test that fails is run once more.
expects_pages_to_stay() {
    ! grep -qs ^kdamond /proc/[0-9]*/comm || BATS_TEST_RETRIES=1
}

# ---- Skipping ----
#
# Never decide to skip by running foreread: its faults would pass for something that the machine lacks.
# CI allows only the reasons in tests/allowed-skips.txt. To keep a test from the sanitizers, tag it
# `unsanitized`.

# kernel_offers FEATURE [FILE]: support/probe.c lists them.
kernel_offers() {
    local status=0
    "$BUILD/tests/support/probe" "$@" || status=$?
    [ "$status" -le 1 ] || exit "$status" # a broken probe fails the test
    return "$status"
}

# built_with LIBRARY
built_with() {
    grep -qw -- "-DFRD_HAVE_${1^^}" "$BUILD/flags"
}

skip_unless_built_with() {
    built_with "$1" || skip "this build has no $1"
}

skip_unless_root() {
    [ "$(id -u)" -eq 0 ] || skip "it needs root"
}

skip_unless_mounts() {
    unshare -m true 2>/dev/null || skip "it needs the right to mount"
}

# skip_unless_runs OPTION...: for a reader's options that this build or kernel may lack.
skip_unless_runs() {
    local word file=$BATS_FILE_TMPDIR/direct-probe
    for word; do
        case $word in
        io_uring | io_uring_fadvise)
            skip_unless_built_with liburing
            kernel_offers io_uring || skip "the kernel offers no io_uring"
            ;;
        --sqpoll | defer) kernel_offers "${word#--}" || skip "the kernel offers no SQPOLL or deferred task work" ;;
        libaio)
            skip_unless_built_with libaio
            kernel_offers aio || skip "the kernel offers no AIO"
            ;;
        --direct)
            : >"$file"
            kernel_offers direct "$file" || skip "TEST_DIR's filesystem has no O_DIRECT"
            ;;
        esac
    done
}

skip_unless_all_backends_run() {
    skip_unless_runs io_uring libaio --direct
}
