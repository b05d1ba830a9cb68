#!/bin/bash
# The steps of `make cross` that are not builds.
#
#   cross.sh setup              puts zig and Jansson's source under build/
#   cross.sh formats TARGET...  checks that each target's programs are for its system and CPU
#   cross.sh musl NATIVE        runs the readers for musl, and compares them with those in NATIVE
#   cross.sh arm64 NATIVE       the same for all four programs for arm64, under qemu
set -euo pipefail
cd "$(dirname "$0")/../.."

ZIG_VERSION=0.17.1
COLD='.cache.resident_before == 0 and .totals.device_bytes >= .totals.bytes'

fail() {
    echo "cross: $*" >&2
    exit 1
}

install_zig() {
    [ ! -d "build/zig/ziglang-$ZIG_VERSION.dist-info" ] || return 0
    echo "setup: installing zig $ZIG_VERSION under build/"
    rm -rf build/zig
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
        --no-cache-dir --no-compile --no-deps --only-binary :all: --target build/zig \
        "ziglang==$ZIG_VERSION"
}

# apt gets a list of sources of its own, since few machines have one for source packages.
fetch_jansson() {
    local work=$PWD/build/jansson.new source
    [ ! -d build/jansson ] || return 0
    echo "setup: fetching Jansson's source into build/"
    source=$(apt-cache madison libjansson-dev | awk '{ sub("/", " ", $6); print "deb-src", $5, $6; exit }')
    [ -n "$source" ] || fail "apt knows no libjansson-dev; run apt-get update"
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,tree}
    echo "$source" >"$work/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" source --download-only jansson >/dev/null)
    tar -xf "$work"/jansson_*.orig.tar.*z --no-same-owner --strip-components=1 -C "$work/tree"
    cp /usr/include/jansson_config.h "$work/tree/src/"
    printf '#define HAVE_%s_H 1\n' STDINT UNISTD >"$work/tree/src/jansson_private_config.h"
    mv "$work/tree" build/jansson
    rm -rf "$work"
}

setup() {
    install_zig
    fetch_jansson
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
        for program in sequential-read random-read prefetch-threads foreread; do
            [ "$target/$program" != musl/foreread ] || continue
            found=$(file -b "build/cross/$target/$program")
            # shellcheck disable=SC2053 # it is a pattern
            [[ $found == $wanted ]] || fail "$target/$program is: $found"
        done
        echo "cross $target: linked"
    done
}

# theirs PROGRAM ARGUMENT...
theirs() {
    "${emulator[@]}" "$other/$1" "${@:2}"
}

# agrees FILTER PROGRAM OPTION...: the filter holds of the other build's record, and both builds
# were given the same options and delivered the same bytes.
agrees() {
    local filter=$1 program=$2 theirs ours
    shift 2
    set -- "$@" --seed 7 --checksum --json
    theirs=$(theirs "$program" "$@" 2>"$data.log") || fail "$program $*: $(<"$data.log")"
    ours=$("$native/$program" "$@" 2>"$data.log") || fail "native $program $*: $(<"$data.log")"
    jq -e --argjson native "$ours" "$filter and .params == \$native.params and
        .totals.bytes > 0 and .totals.bytes == \$native.totals.bytes and
        .totals.checksum != null and .totals.checksum == \$native.totals.checksum" \
        <<<"$theirs" >/dev/null || fail "$program $*: wanted $filter, and the native checksum: $theirs"
    echo "$theirs" >>"$directory/records"
    runs=$((runs + 1))
}

# says_the_same ARGUMENT...: both builds of foreread succeed, and print the same.
says_the_same() {
    theirs foreread "$@" >"$directory/theirs" 2>"$data.log" || fail "foreread $*: $(<"$data.log")"
    "$native/foreread" "$@" >"$directory/ours" 2>"$data.log" || fail "native foreread $*: $(<"$data.log")"
    [ -s "$directory/ours" ] || fail "foreread $* printed nothing"
    diff "$directory"/{ours,theirs} >&2 || fail "foreread $* printed something else than the native one"
    runs=$((runs + 1))
}

# refuses STATUS TEXT OPTION...
refuses() {
    local wanted=$1 text=$2 status=0 said
    shift 2
    said=$(theirs random-read "$data" "$@" 2>&1) || status=$?
    [[ $status == "$wanted" && $said == *"$text"* ]] || fail "random-read $*: exit $status: $said"
    runs=$((runs + 1))
}

# begin TARGET NATIVE [EMULATOR...]
begin() {
    other=build/cross/$1 native=$2 runs=0 emulator=("${@:3}")
    directory=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-cross.XXXXXX")
    trap 'rm -rf "$directory"' EXIT
    data=$directory/file
}

try_readers() {
    local crc cpu
    crc=$(gzip -1 <"$data" | tail -c 8 | od -An -N4 -tx4 | tr -d ' ')
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

    agrees "$COLD and .totals.checksum == \"$crc\"" sequential-read "$data" 8 1
    agrees "$COLD and .totals.reads == 1024" sequential-read "$data" 0 -1 --backend=pread
    agrees '.cache.resident_before == 1' sequential-read "$data" --cache warm
    agrees "$COLD and .totals.hints == 500" random-read "$data" 20 500 --no-repeat
    agrees "$COLD" random-read "$data" 16 500 --no-repeat --backend workers --cpus "$cpu"
    agrees '.totals.accesses == 2000' random-read "$data" 4 500 --clients 4 --backend workers
    agrees "$COLD and .totals.hints == 500" random-read "$data" 20 500 --no-repeat --backend mmap
    agrees "$COLD" random-read "$data" 16 500 --no-repeat --backend posix_aio
    agrees "$COLD and .totals.helper_reads > 0" prefetch-threads "$data" -n3 32 500 --no-repeat --work-time 200us
    agrees "$COLD and .totals.hints > 0" prefetch-threads "$data" -fn 2 32 500 --no-repeat --work-time 200us

    refuses 2 "unknown option '--dist'" --dist 4
    refuses 2 "unknown option '-z'" -z
    refuses 2 "--distance needs a value" --distance
    refuses 3 "built without liburing" --backend io_uring
}

musl() {
    begin musl "$1"
    head -c 8M /dev/urandom >"$data"
    try_readers
    agrees "$COLD and .totals.hints == 0" random-read "$data" 0 500 --backend direct
    agrees "$COLD" random-read "$data" 16 500 --backend workers --direct --block-size 4K
    echo "cross musl: $runs runs passed"
}

# No direct reads: qemu 7.2 loses their alignment from statx, so they are refused.
arm64() {
    local libraries=/usr/aarch64-linux-gnu
    { command -v qemu-aarch64 >/dev/null && [ -d $libraries/lib ]; } ||
        fail "there is no qemu-aarch64, or no $libraries; run 'make setup cross'"
    begin aarch64-linux-gnu "$1" qemu-aarch64 -L $libraries
    theirs foreread mkfile "$data" 8M >/dev/null
    try_readers
    agrees '.totals.accesses > 0' foreread stream "$data" --policy pg19
    says_the_same suite
    says_the_same report "$directory/records"

    # The log's checksums take arm64's own instruction.
    tar -xf tests/data/wal/18.tar.xz -C "$directory"
    says_the_same wal list "$directory/data" --start "$(<"$directory/data.start")"
    echo "cross aarch64-linux-gnu: $runs runs passed under qemu"
}

case ${1-} in
setup | formats | musl | arm64) "$@" ;;
*) fail "usage: $0 setup | formats TARGET... | musl NATIVE | arm64 NATIVE" ;;
esac
