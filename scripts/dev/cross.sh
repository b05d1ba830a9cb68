#!/bin/bash
# The steps of `make cross` that are not builds.
#
#   cross.sh setup              installs zig under build/
#   cross.sh formats TARGET...  checks that each target's programs are for its system and CPU
#   cross.sh run OTHER NATIVE   runs the programs in OTHER, and compares them with those in NATIVE
set -euo pipefail
cd "$(dirname "$0")/../.."

ZIG_VERSION=0.17.1

fail() {
    echo "cross: $*" >&2
    exit 1
}

setup() {
    [ ! -d "build/zig/ziglang-$ZIG_VERSION.dist-info" ] || return 0
    echo "setup: installing zig $ZIG_VERSION under build/"
    rm -rf build/zig
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
        --no-cache-dir --no-compile --no-deps --only-binary :all: --target build/zig \
        "ziglang==$ZIG_VERSION"
}

formats() {
    local target program wanted found
    for target; do
        case $target in
        x86_64-freebsd) wanted='ELF 64-bit*x86-64*/libexec/ld-elf.so.1*for FreeBSD*' ;;
        aarch64-freebsd) wanted='ELF 64-bit*aarch64*/libexec/ld-elf.so.1*for FreeBSD*' ;;
        aarch64-macos) wanted='Mach-O 64-bit arm64 executable*' ;;
        x86_64-macos) wanted='Mach-O 64-bit x86_64 executable*' ;;
        aarch64-linux-gnu) wanted='ELF 64-bit*aarch64*/ld-linux-aarch64.so.1*' ;;
        musl) wanted='ELF 64-bit*static*linked*' ;;
        *) fail "$target: its format is not listed in $0" ;;
        esac
        for program in sequential-read random-read prefetch-threads; do
            found=$(file -b "build/cross/$target/$program")
            # shellcheck disable=SC2053 # it is a pattern
            [[ $found == $wanted ]] || fail "$target/$program is: $found"
        done
        echo "cross $target: linked"
    done
}

# agrees FILTER PROGRAM OPTION...: the filter holds of the other build's record, and both builds
# were given the same options and delivered the same bytes.
agrees() {
    local filter=$1 program=$2 theirs ours
    shift 2
    set -- "$data" "$@" --seed 7 --checksum --json
    theirs=$("$other/$program" "$@" 2>"$data.log") || fail "$program $*: $(<"$data.log")"
    ours=$("$native/$program" "$@" 2>"$data.log") || fail "native $program $*: $(<"$data.log")"
    jq -e --argjson native "$ours" "$filter and .params == \$native.params and
        .totals.bytes > 0 and .totals.bytes == \$native.totals.bytes and
        .totals.checksum != null and .totals.checksum == \$native.totals.checksum" \
        <<<"$theirs" >/dev/null || fail "$program $*: wanted $filter, and the native checksum: $theirs"
    runs=$((runs + 1))
}

# refuses STATUS TEXT OPTION...
refuses() {
    local wanted=$1 text=$2 status=0 said
    shift 2
    said=$("$other/random-read" "$data" "$@" 2>&1) || status=$?
    [[ $status == "$wanted" && $said == *"$text"* ]] || fail "random-read $*: exit $status: $said"
    runs=$((runs + 1))
}

run() {
    other=$1 native=$2 runs=0
    directory=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-cross.XXXXXX")
    trap 'rm -rf "$directory"' EXIT
    data=$directory/data
    head -c 8M /dev/urandom >"$data"

    local cold='.cache.resident_before == 0 and .totals.device_bytes >= .totals.bytes'
    local crc cpu
    crc=$(gzip -1 <"$data" | tail -c 8 | od -An -N4 -tx4 | tr -d ' ')
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

    agrees "$cold and .totals.checksum == \"$crc\"" sequential-read 8 1
    agrees "$cold and .totals.reads == 1024" sequential-read 0 -1 --backend=pread
    agrees '.cache.resident_before == 1' sequential-read --cache warm
    agrees "$cold and .totals.hints == 500" random-read 20 500 --no-repeat
    agrees "$cold and .totals.hints == 0" random-read 0 500 --backend direct
    agrees "$cold" random-read 16 500 --backend workers --direct --block-size 4K --cpus "$cpu"
    agrees '.totals.accesses == 2000' random-read 4 500 --clients 4 --backend workers
    agrees "$cold and .totals.hints == 500" random-read 20 500 --no-repeat --backend mmap
    agrees "$cold" random-read 16 500 --no-repeat --backend posix_aio
    agrees "$cold and .totals.helper_reads > 0" prefetch-threads -n3 32 500 --no-repeat --work-time 200us
    agrees "$cold and .totals.hints > 0" prefetch-threads -fn 2 32 500 --no-repeat --work-time 200us

    refuses 2 "unknown option '--dist'" --dist 4
    refuses 2 "unknown option '-z'" -z
    refuses 2 "--distance needs a value" --distance
    refuses 3 "built without liburing" --backend io_uring
    echo "cross ${other##*/}: $runs runs passed"
}

case ${1-} in
setup | formats | run) "$@" ;;
*) fail "usage: $0 setup | formats TARGET... | run OTHER NATIVE" ;;
esac
