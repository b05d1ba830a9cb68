# For tests that mount, change user, or step in while a program runs. Load it after common: its
# teardown undoes everything, also after a failure.
# shellcheck disable=SC2154 # bats sets $output and $stderr

UNDO=()

# undo_later COMMAND...: teardown runs these, the last one first.
undo_later() {
    UNDO=("$(printf '%q ' "$@")" "${UNDO[@]}")
}

teardown() {
    local step failed=0
    for step in "${UNDO[@]}"; do
        eval "$step" || failed=1
    done
    return "$failed"
}

# mount_on DIRECTORY ARGUMENT...
mount_on() {
    skip_unless_root
    skip_unless_mounts
    mkdir "$1"
    if ! mount "${@:2}" "$1"; then
        [ "$2" != -t ] || grep -qw "$3" /proc/filesystems || skip "the kernel has no $3"
        skip "cannot mount here: ${*:2}"
    fi
    undo_later umount "$PWD/$1"
}

# attach IMAGE [OPTION...]: leaves the name of a new loop device in $DEVICE.
attach() {
    skip_unless_root
    losetup -f >/dev/null 2>&1 || skip "it needs a loop device"
    DEVICE=$(losetup --find --show "${@:2}" "$1")
    undo_later losetup --detach "$DEVICE"
}

# mount_image DIRECTORY TYPE [MOUNT-OPTIONS]: a new filesystem on $DEVICE.
mount_image() {
    skip_unless_root
    command -v "mkfs.$2" >/dev/null || skip "mkfs.$2 is not installed"
    truncate -s 128M "$1.image"
    "mkfs.$2" -q "$1.image" >/dev/null
    attach "$1.image"
    mount_on "$1" -t "$2" -o "${3:-defaults}" "$DEVICE"
}

# mount_overlay DIRECTORY BASE: over BASE/lower.
mount_overlay() {
    mkdir -p "$2"/{lower,upper,work}
    mount_on "$1" -t overlay -o "lowerdir=$2/lower,upperdir=$2/upper,workdir=$2/work" overlay
}

# Copies the programs here, since `nobody` may be unable to reach the checkout.
admit_nobody() {
    skip_unless_root
    chmod 755 .
    install -m 755 "$BIN"/{foreread,sequential-read} .
}

# as_nobody PROGRAM ARGUMENT...
as_nobody() {
    setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "./$1" "${@:2}"
}

# interrupted_by ACTION CALL FILE COMMAND...: stops COMMAND after its first such system call on
# FILE, runs the shell text ACTION, and lets it go on.
interrupted_by() {
    local action=$1 call=$2 file=$3 tracer stopped
    shift 3
    : >stop.log
    strace -f -qq -o stop.log -P "$PWD/$file" -e "inject=$call:signal=STOP:when=1" "$@" &
    tracer=$!
    until stopped=$(awk '/stopped by SIGSTOP/ { print $1; exit }' stop.log) && [ -n "$stopped" ]; do
        kill -0 "$tracer" || return
        sleep 0.01
    done
    (eval "$action") >&2 || true
    kill -CONT "$stopped"
    wait "$tracer"
}

cached_bytes() {
    fincore -nbro RES "$1"
}

# warns CODE PART...: the record and standard error both have it, and its message has each part.
warns() {
    local code=$1 message part
    shift
    message=$(field ".warnings[] | select(.code == \"$code\") | .message")
    [ -n "$message" ] || fail "no $code among: $(field '[.warnings[].code] | join(" ")')"
    contains "$stderr" "warning: $message [$code]"
    for part in "$@"; do
        contains "$message" "$part"
    done
}

# warns_only [CODE...]: in the record's order. Whether a run is too short, or shares its CPUs with
# the other tests, is left to chance.
warns_only() {
    local codes
    codes=$(field '[.warnings[].code] - ["short_run", "cpus_shared"] | join(" ")')
    [ "$codes" = "$*" ] || fail "expected the warnings '$*', and got: $stderr"
}
