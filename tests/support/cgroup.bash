# For tests that run under scripts/limit.sh. Load it after common.
# shellcheck disable=SC2034 # shared with the tests

LIMIT=$ROOT/scripts/limit.sh

# skip_unless_limits memory|blkio: asks the kernel, since a fault of the script must not pass for a skip.
skip_unless_limits() {
    skip_unless_root
    local path
    path=$(sed -n "s/^[0-9]*:$1://p" /proc/self/cgroup)
    if [ -n "$path" ]; then
        [ -w "/sys/fs/cgroup/$1$path" ] && return
    elif grep -qsw "${1/blkio/io}" /sys/fs/cgroup/cgroup.controllers && [ -w /sys/fs/cgroup ]; then
        [ -d /run/systemd/system ] && return
        [ ! -e /sys/fs/cgroup/cgroup.type ] && grep -qx 0::/ /proc/self/cgroup && return
    fi
    skip "it needs the right to make a cgroup"
}

# groups_in FILE: the directories of the script's cgroups, given a copy of /proc/self/cgroup.
groups_in() {
    sed -n '/foreread-limit/s|^[0-9]*:\([^:]*\):|/sys/fs/cgroup/\1|p' "$1"
}
