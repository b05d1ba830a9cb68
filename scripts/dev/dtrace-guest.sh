#!/bin/bash
# make test-dtrace: runs each DTrace script under DTrace 2, in a guest with Linux 6.12, and holds its
# counts against the program's. DTrace comes from Debian unstable, and is only unpacked.
set -euo pipefail
# shellcheck source=scripts/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=scripts/dev/debian-suites.bash
. "$ROOT/scripts/dev/debian-suites.bash"

LIBRARIES=usr/lib/x86_64-linux-gnu
READS=200
tree=$GUEST_DIR/dtrace
work=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-dtrace.XXXXXX")
trap '"$ROOT/scripts/guest/guest.sh" stop "$work/guest"; rm -rf "$work"' EXIT

# It needs a newer C library than the guest's, so it gets all its own, under /opt.
fetch_dtrace() {
    suites_open "$work" unstable
    suites_fetch dtrace
    suites_unpack "$work/tree/opt"
    mkdir -p "$work/tree/$LIBRARIES" "$GUEST_DIR"
    rm -rf "$work/tree/opt"/{usr/share,$LIBRARIES/gconv}
    mv "$work/tree/opt/$LIBRARIES/dtrace" "$work/tree/$LIBRARIES/"
    mv "$work/tree" "$tree"
}

# program PATH LINE...
program() {
    mkdir -p "$(dirname "$work/added/$1")"
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$work/added/$1"
    chmod 755 "$work/added/$1"
}

# With /freebsd in its PATH, trace.sh takes FreeBSD's way, and its script gets Linux's names.
# shellcheck disable=SC2016 # for the guest's shell
add_programs() {
    program usr/local/bin/dtrace \
        "exec /opt/$LIBRARIES/ld-linux-x86-64.so.2 --library-path /opt/$LIBRARIES /opt/usr/sbin/dtrace \"\$@\""
    program freebsd/uname 'echo FreeBSD'
    program freebsd/dtrace 'sed -i "s/::pread:/::pread64:/; s/::posix_fadvise:/::fadvise64:/" "$2"' \
        'exec /usr/local/bin/dtrace "$@"'
    cp "$BASH" "$work/added/usr/local/bin/"
    cp -L /lib/x86_64-linux-gnu/libtinfo.so.6 "$work/added/usr/local/"
}

guest() {
    "$ROOT/scripts/guest/guest.sh" run "$work/guest" "$@"
}

# trace SCRIPT [OPTION]...: leaves the record in `record`, and DTrace's output in `traced`.
trace() {
    script=$1
    traced=$(guest dtrace -Z -s "/scripts/tracers/$script" \
        -c "/usr/local/bin/random-read /mnt/data 20 $READS --no-repeat --json${2:+ ${*:2}}" 2>"$work/log") ||
        fail "$script: $(<"$work/log")"
    record=$(grep '^{"schema"' <<<"$traced") || fail "$script: there is no record: $traced"
}

# buckets TITLE: the filled ones of that histogram, as a record writes them.
buckets() {
    awk -v title="$1" '/^  [a-z]/ { sub(/ +$/, ""); inside = $0 == "  " title }
        inside && /[|]/ && $NF > 0 { print "[" $1 "," $NF "]" }' <<<"$traced" | jq -cs .
}

# expect WHAT FOUND WANTED
expect() {
    [ "$2" = "$3" ] || fail "$script: $1: $2, and not $3:"$'\n'"$traced"
    echo "ok $script: $1"
}

# counts TITLE: that histogram has an entry for each read.
counts() {
    expect "entries in $1" "$(buckets "$1" | jq 'map(.[1]) | add')" $READS
}

[ -d "$tree" ] || fetch_dtrace
add_programs
"$ROOT/scripts/guest/guest.sh" start "$work/guest" --kernel 6.12 --add "$tree" --add "$work/added"
guest eval 'mount -t tracefs nodev /sys/kernel/tracing && mount -t debugfs nodev /sys/kernel/debug &&
    make_filesystem ext4 && foreread mkfile /mnt/data 16M && dtrace -V'

trace pread.d
counts 'pread (ns)'
trace fadvise.d
counts 'fadvise (ns)'
trace io_uring.d --backend io_uring --direct
counts 'io_uring (ns)'
trace block.d --backend direct
counts 'block (ns)'
expect bytes "$(awk '/block [(]bytes[)]/ { print $NF }' <<<"$traced")" "$(jq .totals.device_bytes <<<"$record")"
trace probes.d
expect "the reads' buckets" "$(buckets read)" "$(jq -c .latency.read.buckets <<<"$record")"
expect "the hints' buckets" "$(buckets hint)" "$(jq -c .latency.advise.buckets <<<"$record")"

script=freebsd.d
traced=$(guest env PATH=/freebsd:/usr/local/bin:/bin:/usr/bin LD_LIBRARY_PATH=/usr/local \
    bash /scripts/trace.sh random-read /mnt/data 20 $READS --no-repeat 2>&1) || fail "$script: $traced"
expect hints "$(grep '^  hints' <<<"$traced")" "  hints     foreread $READS, dtrace $READS: equal"
# The loader makes a few preads of its own.
expect reads "$(grep -Ec "^  reads +foreread $READS, dtrace [0-9]+: (equal|[1-9][0-9]? more)" <<<"$traced")" 1
