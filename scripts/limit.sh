#!/bin/sh
# Runs a command under a limit on memory or a cap on IOPS. The manual is docs/conditions.md.
set -u

me=${0##*/}
self=$(readlink -f -- "$0" 2>/dev/null) || self=$0
scripts=$(CDPATH='' cd -- "$(dirname -- "$self")" && pwd)
# shellcheck source=scripts/sweep/say.sh
. "$scripts/sweep/say.sh"
# shellcheck source=scripts/limit/cgroup.sh
. "$scripts/limit/cgroup.sh"

case $scripts in
*/share/foreread) programs=${scripts%/share/foreread}/bin ;;
*) programs=${scripts%/*} ;;
esac

usage() {
    example=$me sweep=foreread-sweep
    [ "$me" != limit.sh ] || example=scripts/$me sweep=scripts/sweep.sh
    cat <<END
Usage: $me [--memory SIZE] [--iops N --device-of FILE] -- COMMAND...

Runs COMMAND in a new cgroup with these limits, and removes the cgroup
afterwards. It uses systemd-run where that works, and otherwise makes a child of
your own cgroup, which usually needs root. Other processes are not limited.

Options:
  --memory SIZE         memory, with the page cache that COMMAND fills and no
                        swap; at least 1M, or none
  --iops N              reads a second, and writes a second; or none
  --device-of FILE      the disk that --iops caps: a file on it, or the device
  -h, --help            print this help
  --version             print the version

Exit status: the command's, 2 bad arguments, 3 the limit cannot be set here,
127 no such command.

Examples:
  sudo $example --memory 64M -- random-read data 8192 --advice random
  sudo $example --iops 500 --device-of data -- $sweep data
END
}

# quantity TEXT BASE LEAST MOST: prints it as a whole number. K is BASE, as in the programs' options.
quantity() {
    LC_ALL=C awk 'BEGIN {
        text = tolower(ARGV[1])
        if (!match(text, /^[0-9]+(_[0-9]+)*([.][0-9]+)?(e[0-9]+)?/))
            exit 1
        number = substr(text, 1, RLENGTH)
        suffix = substr(text, RLENGTH + 1)
        if (suffix !~ (ARGV[2] == 1024 ? "^(b|[kmgt](i?b)?)?$" : "^[kmg]?$"))
            exit 1
        gsub(/_/, "", number)
        for (power = suffix == "" ? 0 : index("kmgt", substr(suffix, 1, 1)); power > 0; power--)
            number *= ARGV[2]
        whole = sprintf("%.0f", number)
        if (whole - number > 1e-6 || number - whole > 1e-6 || whole + 0 < ARGV[3] + 0 || whole + 0 > ARGV[4] + 0)
            exit 1
        print whole
    }' "$@"
}

# take_option NAME VALUE
take_option() {
    case $1=$2 in
    "$1=" | "$1=--") die 2 "$1 needs a value; see --help" ;;
    --memory=none) memory='' ;;
    --iops=none) iops=none ;;
    --memory=*)
        memory=$(quantity "$2" 1024 1048576 1125899906842624) ||
            die 2 "memory: cannot use '$2'; write a size from 1M to 1024T, such as 64M or 1.5G, or none"
        ;;
    --iops=*)
        iops=$(quantity "$2" 1000 2 1000000000) ||
            die 2 "iops: cannot use '$2'; write a count from 2 to 1g, such as 500 or 3k, or none"
        ;;
    *) file=$2 ;;
    esac
}

# number_of BLOCK-DEVICE: prints MAJOR:MINOR.
number_of() {
    hex=$(stat -L -c '%t %T' -- "$1") && echo "$((0x${hex% *})):$((0x${hex#* }))"
}

# device_under FILE: prints MAJOR:MINOR. It goes by the mount, because btrfs gives its files a number
# that no disk has.
device_under() {
    mount=$(sed -n 's/^mnt_id:[[:space:]]*//p' /proc/self/fdinfo/0 <"$1")
    read -r number type source <<END
$(awk -v id="$mount" '$1 == id { number = $3; sub(/.* - /, ""); print number, $1, $2 }' /proc/self/mountinfo)
END
    if [ "${number%:*}" != 0 ]; then
        echo "$number"
    elif [ -b "$source" ]; then
        for member in /sys/fs/btrfs/*/devices/"$(basename "$(readlink -f "$source")")"; do
            set -- "$1" "${member%/*}"/*
        done
        [ $# -le 2 ] || die 3 "$1 is on a btrfs of several disks, and a cap is for one; give --device-of that disk"
        number_of "$source"
    else
        die 3 "$1 is on $type, which has no disk of its own to cap; use a file on a disk, or give --device-of the disk beneath"
    fi
}

# disk_of FILE: prints the MAJOR:MINOR of the whole disk, since the kernel caps no partition.
disk_of() {
    [ -e "$1" ] || die 2 "$1: no such file"
    if [ -b "$1" ]; then
        number=$(number_of "$1")
    else
        [ -f "$1" ] || [ -d "$1" ] || die 2 "$1 is not a file, a directory or a block device"
        [ -r "$1" ] || die 2 "$1: permission denied"
        number=$(device_under "$1")
    fi || exit
    if [ -e "/sys/dev/block/$number/partition" ]; then cat "/sys/dev/block/$number/../dev"; else echo "$number"; fi
}

# in_scope RUNNER COMMAND...: RUNNER is exec or command.
in_scope() {
    runner=$1
    shift
    set -- -- "$@"
    [ -z "$memory" ] || set -- -p "MemoryMax=$memory" -p MemorySwapMax=0 "$@"
    [ -z "$iops" ] || set -- -p "IOReadIOPSMax=/dev/block/$disk $iops" -p "IOWriteIOPSMax=/dev/block/$disk $iops" "$@"
    [ "$(id -u)" -eq 0 ] || set -- --user "$@"
    case $(systemd-run --help) in *--expand-environment*) set -- --expand-environment=no "$@" ;; esac
    "$runner" systemd-run --scope --quiet --collect --no-ask-password --unit "$GROUP_NAME-$$-$runner" "$@"
}

# systemd accepts a limit that it has no controller for, so a trial scope looks at its own files. A
# scope is no child of ours, and would escape the limits of an outer run of this script.
systemd_can_limit() {
    [ -d /run/systemd/system ] && ! grep -q "/$GROUP_NAME" /proc/self/cgroup || return
    # shellcheck disable=SC2016 # the inner shell's arguments
    in_scope command sh -c '. "$1" && is_limited "$2" "$3" "$4"' sh "$scripts/limit/cgroup.sh" \
        "$memory" "$iops" "$disk" </dev/null >/dev/null 2>&1
}

# shellcheck disable=SC2317 # the traps call it
pass_on() {
    signal=$1 signal_status=$2 was_woken=yes
    [ -z "$child" ] || kill -s "$signal" "$child" 2>/dev/null
}

# The command runs in the background, so that a signal is passed on at once. A shell makes such a
# command ignore INT and QUIT. Where env cannot undo that, they are passed on as TERM.
catch_signals() {
    child='' signal='' undo_ignoring='' int=TERM quit=TERM
    if env --default-signal=INT,QUIT true 2>/dev/null; then undo_ignoring=yes int=INT quit=QUIT; fi
    trap 'pass_on HUP 129' HUP
    trap 'pass_on $int 130' INT
    trap 'pass_on $quit 131' QUIT
    trap 'pass_on TERM 143' TERM
}

# run_in_groups COMMAND...: sets $status.
run_in_groups() {
    [ -z "$signal" ] || exit "$signal_status"
    # shellcheck disable=SC2016 # the inner shell's arguments
    set -- sh -c 'for group in "$1" "$2"; do
            [ -z "$group" ] || echo $$ 2>/dev/null >"$group/cgroup.procs" ||
                { echo "$0: cannot enter the new cgroup; use sudo" >&2 && exit 3; }
        done
        shift 2 && exec "$@"' "$me" "$memory_group" "$io_group" "$@"
    [ -z "$undo_ignoring" ] || set -- env --default-signal=INT,QUIT "$@"
    { true 9<&0; } 2>/dev/null || exec </dev/null
    { "$@" <&9 9<&- & } 9<&0
    child=$!
    [ -z "$signal" ] || kill -s TERM "$child"

    was_woken=yes status=0
    while [ -n "$was_woken" ]; do
        was_woken='' earlier=$status
        wait "$child" 2>/dev/null
        status=$?
        # The signal came as the command ended, and an earlier wait took its status.
        [ "$status" -ne 127 ] || [ -z "$signal" ] || status=$earlier
    done
    child=''
    [ -z "$signal" ] || [ "$status" -ne 143 ] || status=$signal_status
}

memory='' iops='' file='' disk=''
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) usage && exit ;;
    --version) exec "$programs/sequential-read" --version ;;
    --memory | --iops | --device-of) take_option "$1" "${2-}" && shift ;;
    --memory=* | --iops=* | --device-of=*) take_option "${1%%=*}" "${1#*=}" ;;
    --) shift && break ;;
    -*) die 2 "unknown option '$1'; see --help" ;;
    *) break ;;
    esac
    shift
done
[ $# -gt 0 ] || die 2 "name a command after --; see --help"
[ -n "$iops" ] || [ -z "$file" ] || die 2 "--device-of needs --iops N"
[ "$iops" != none ] || iops=''
[ -z "$iops" ] || [ -n "$file" ] || die 2 "--iops needs --device-of FILE, to say which disk to cap"

# Our own programs are found even though sudo resets PATH.
case $1 in
*/*) [ -f "$1" ] && [ -x "$1" ] ;;
*) command -v -- "$1" >/dev/null || { [ -f "$programs/$1" ] && [ -x "$programs/$1" ] && PATH=$PATH:$programs; } ;;
esac || die 127 "cannot run $1: no such program"
[ -n "$memory$iops" ] || exec "$@"

[ -r /proc/self/cgroup ] || die 3 "this needs Linux's cgroups; on FreeBSD, see rctl(8)"
[ -z "$iops" ] || disk=$(disk_of "$file") || exit
if systemd_can_limit; then in_scope exec "$@"; fi

catch_signals
trap 'remove_groups "$signal"' EXIT
make_groups "$memory" "$iops" "$disk"
run_in_groups "$@"
! ran_out_of_memory || say "the kernel killed a process for lack of memory; raise --memory"
exit "$status"
