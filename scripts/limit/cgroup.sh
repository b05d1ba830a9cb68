# Makes and removes children of the caller's own cgroup, v1 or v2, for limit.sh.
# shellcheck shell=sh disable=SC2154

GROUP_NAME=foreread-limit
memory_group='' io_group=''
# For v2: the caller's cgroup, what was enabled there, its children before ours, and where we wait.
home='' enabled='' siblings='' waiting_room=''

# own_group [CONTROLLER]: prints the directory of our cgroup in v1's hierarchy for it, or else in v2's.
# A container's mount shows only a part of the hierarchy.
own_group() {
    awk -v wanted="${1-}" '
        function lists(list) { return index("," list ",", "," wanted ",") }
        function plain(text) { gsub(/\\040/, " ", text); gsub(/\\134/, "\\", text); return text }
        NR == FNR {
            split($0, part, ":")
            if (lists(part[2]))
                path = substr($0, length(part[1] part[2]) + 3) "/"
            next
        }
        path != "" && path !~ /^\/\.\.\// && (wanted == "" ? $(NF - 2) == "cgroup2" : $(NF - 2) == "cgroup" && lists($NF)) {
            root = $4 == "/" ? "" : plain($4)
            if (index(path, root "/") == 1)
                found = plain($5) substr(path, length(root) + 1)
        }
        END { sub(/\/+$/, "", found); if (found == "") exit 1; print found }
    ' /proc/self/cgroup /proc/self/mountinfo
}

# is_limited BYTES IOPS DISK: whether our own cgroup has these limits. Each may be empty.
is_limited() {
    if [ -n "$1" ]; then
        limit=$(cat "$(own_group memory)/memory.limit_in_bytes" || cat "$(own_group)/memory.max") &&
            [ "$limit" != max ] && [ "$limit" -le "$1" ] || return
    fi
    [ -z "$2" ] || grep -q "^$3 .*riops=$2 " "$(own_group)/io.max"
}

# put TEXT FILE: if that fails, leaves the system's reason in $reason.
put() {
    reason=$(trap '' HUP INT QUIT TERM && echo "$1" | cat 2>&1 >"$2") 2>/dev/null && return
    reason=${reason##*: }
    reason=${reason:-cannot open it}
    return 1
}

# set_limit TEXT FILE
set_limit() {
    put "$1" "$2" || die 3 "the kernel refused '$1' for ${2##*/}: $reason"
}

# make_child DIRECTORY: sets $made. Anyone may read it, so that a command that drops root sees its limits.
make_child() {
    made=$(trap '' HUP INT QUIT TERM && mktemp -d "$1/$GROUP_NAME.XXXXXX" 2>&1) ||
        die 3 "cannot make a cgroup in $1: ${made##*: }. Use sudo; in a container, set the limit on the container itself"
    (trap '' HUP INT QUIT TERM && chmod 755 "$made")
}

children_of() {
    echo "$1"/*/
}

# v2 limits a child only by the controllers that its parent enables. And no cgroup but the machine's
# root may both enable one and hold a process, so this script may have to step into a child itself.
enable_controller() {
    grep -qw "$1" "$home/cgroup.controllers" ||
        die 3 "the cgroup $home has no $1 controller. Use sudo, or add it to the parent's cgroup.subtree_control"
    ! grep -qw "$1" "$home/cgroup.subtree_control" || return 0
    if [ -z "$waiting_room" ] && [ -e "$home/cgroup.type" ]; then
        while read -r process; do
            [ "$process" = $$ ] ||
                die 3 "cgroup v2 cannot limit a child of $home, which holds other processes. Start $me alone in a cgroup, or from the root cgroup; in a container, set the limit on the container itself"
        done <"$home/cgroup.procs"
        make_child "$home" && waiting_room=$made
        put $$ "$waiting_room/cgroup.procs" || die 3 "cannot leave the cgroup $home: $reason. Use sudo"
    fi
    put "+$1" "$home/cgroup.subtree_control" || die 3 "cannot enable the $1 controller in $home: $reason. Use sudo"
    enabled="$enabled -$1"
}

# make_v2_group CONTROLLER: sets $made. One group serves both limits.
make_v2_group() {
    if [ -n "$home" ]; then
        enable_controller "$1"
        made=$memory_group
    else
        home=$(own_group) || die 3 "no cgroup filesystem with the $1 controller is mounted; try: mount -t cgroup2 none /sys/fs/cgroup"
        siblings=$(children_of "$home")
        [ -w "$home" ] || make_child "$home" # which says why not
        enable_controller "$1"
        make_child "$home"
    fi
}

# With swap, the limit would not bound the command's own memory.
limit_memory() {
    if parent=$(own_group memory); then
        make_child "$parent" && memory_group=$made
        set_limit "$1" "$made/memory.limit_in_bytes"
        if [ -e "$made/memory.memsw.limit_in_bytes" ]; then
            set_limit "$1" "$made/memory.memsw.limit_in_bytes"
        else
            set_limit 0 "$made/memory.swappiness"
        fi
    else
        make_v2_group memory && memory_group=$made
        set_limit "$1" "$made/memory.max"
        [ ! -e "$made/memory.swap.max" ] || set_limit 0 "$made/memory.swap.max"
    fi
}

# limit_iops IOPS DISK. v1's caps do not reach a child, so it gets a copy of its parent's.
limit_iops() {
    if parent=$(own_group blkio); then
        make_child "$parent" && io_group=$made
        require_throttling "$made/blkio.throttle.read_iops_device"
        for kind in read_iops write_iops read_bps write_bps; do
            rules=blkio.throttle.${kind}_device
            case $kind in *_iops) set_limit "$2 $1" "$made/$rules" ;; esac
            while read -r device cap; do
                case $kind,$device in *_iops,"$2") [ "$cap" -lt "$1" ] || continue ;; esac
                set_limit "$device $cap" "$made/$rules"
            done <"$parent/$rules"
        done
    else
        make_v2_group io && io_group=$made
        require_throttling "$made/io.max"
        set_limit "$2 riops=$1 wiops=$1" "$made/io.max"
    fi
}

require_throttling() {
    [ -e "$1" ] || die 3 "this kernel cannot cap a disk; use one built with CONFIG_BLK_DEV_THROTTLING"
}

# make_groups BYTES IOPS DISK: sets $memory_group and $io_group, for the limits that are not empty.
make_groups() {
    [ -z "$1" ] || limit_memory "$1"
    [ -z "$2" ] || limit_iops "$2" "$3"
}

ran_out_of_memory() {
    [ -n "$memory_group" ] && grep -qs '^oom_kill [1-9]' "$memory_group/memory.events" "$memory_group/memory.oom_control"
}

# remove_group DIRECTORY SIGNAL: after a signal, what the command left running is ended too.
remove_group() {
    [ -d "$1" ] || return 0
    if [ -n "$2" ]; then
        while read -r process; do
            [ "$process" -eq 0 ] || kill -s TERM "$process" 2>/dev/null # 0 is outside our PID namespace
        done <"$1/cgroup.procs"
    fi
    for pause in 0.01 0.05 0.2 0.5 1 0; do
        rmdir "$1" 2>/dev/null && return
        sleep "$pause"
    done
    say "warning: the command left processes running, still limited; when they end, run: rmdir $1"
}

# remove_groups SIGNAL. The controllers stay enabled if a newer cgroup than ours may be using them.
remove_groups() {
    trap '' HUP INT QUIT TERM
    remove_group "$memory_group" "$1"
    [ "$io_group" = "$memory_group" ] || remove_group "$io_group" "$1"

    if [ -n "$waiting_room" ]; then
        [ ! -d "$memory_group" ] && [ ! -d "$io_group" ] || return 0
        [ -z "$enabled" ] || put "$enabled" "$home/cgroup.subtree_control"
        put $$ "$home/cgroup.procs" && remove_group "$waiting_room" ''
    elif [ -n "$enabled" ] && [ "$(children_of "$home")" = "$siblings" ]; then
        put "$enabled" "$home/cgroup.subtree_control"
    fi
}
