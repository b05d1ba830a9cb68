#!/usr/bin/env bats
# scripts/limit.sh, on whichever kind of cgroup this machine has.
# bats file_tags=unsanitized
# shellcheck disable=SC2016,SC2154 # shell text as data; bats sets $stderr
load ../support/common
load ../support/system
load ../support/cgroup

# The cgroups that the command named in ./groups are gone. systemd removes a scope a moment later.
groups_are_gone() {
    local group
    [ -n "$(groups_in groups)" ]
    [ ! -d /run/systemd/system ] || sleep 1
    for group in $(groups_in groups); do
        [ ! -e "$group" ] || fail "$group is left"
    done
}

# Prints each limit of the cgroups that it runs in.
SHOW='for group in $(sed -n "/foreread-limit/s|^[0-9]*:\([^:]*\):|/sys/fs/cgroup/\1|p" /proc/self/cgroup); do
    cd $group && cat memory.limit_in_bytes memory.max blkio.throttle.read_iops_device io.max 2>/dev/null; done; true'

@test "bad arguments are refused by name, and nothing runs" {
    local words part
    while IFS='|' read -r words part; do
        read -ra words <<<"$words"
        run -2 "$LIMIT" "${words[@]}" -- touch ran
        contains "$output" "$part"
    done <<'END'
--memory|--memory needs a value
--memory=|--memory needs a value
--memory 64|memory: cannot use '64'
--memory 64Q|memory: cannot use '64Q'
--memory -1G|memory: cannot use '-1G'
--memory 1.0000001M|memory: cannot use
--memory 1e30|memory: cannot use
--iops 0 --device-of .|iops: cannot use '0'
--iops 2.5 --device-of .|iops: cannot use '2.5'
--iops 500|--iops needs --device-of
--device-of .|--device-of needs --iops
--iops 500 --device-of missing|missing: no such file
--iops 500 --device-of /dev/null|not a file, a directory or a block device
--cpus 1|unknown option '--cpus'
END
    [ ! -e ran ]
    run -2 "$LIMIT" --memory 64M
    run -127 "$LIMIT" --memory 64M -- no-such-program
    run -0 "$LIMIT" --memory none --iops none --device-of . -- cat /proc/self/cgroup
    [ "$output" = "$(cat /proc/self/cgroup)" ]
}

@test "the command gets its limit, input and arguments, and its status is passed on, in each shell" {
    skip_unless_limits memory
    local shell
    for shell in sh bash "busybox sh"; do
        command -v "${shell% *}" >/dev/null || continue
        # shellcheck disable=SC2086 # two words
        run -7 $shell "$LIMIT" --memory 1.5GiB -- \
            sh -c 'cat /proc/self/cgroup >groups; cat; echo "$1"; eval "$2"; exit 7' sh 'a  $b' "$SHOW" <<<input
        [ "$output" = $'input\na  $b\n1610612736' ]
        groups_are_gone
    done
}

@test "a signal reaches the command, and the cgroup goes with all that was in it" {
    skip_unless_limits memory
    local signal script status
    mkfifo ready
    for signal in HUP INT TERM; do
        env --default-signal=HUP,INT "$LIMIT" --memory 64M -- \
            sh -c 'cat /proc/self/cgroup >groups; [ -d /run/systemd/system ] || sleep 30 & echo >ready; exec sleep 30' 3>&- &
        script=$! status=0
        read -r <ready
        kill -s "$signal" "$script"
        wait "$script" || status=$?
        [ "$status" -eq $((128 + $(kill -l "$signal"))) ]
        groups_are_gone
    done
}

@test "a command that outgrows the limit is killed" {
    skip_unless_limits memory
    run -137 "$LIMIT" --memory 16M -- dd if=/dev/zero of=/dev/null bs=64M count=1
    [ -d /run/systemd/system ] || contains "$output" "for lack of memory; raise --memory"
}

@test "the cap goes on the whole disk under a file, a partition or btrfs" {
    skip_unless_limits blkio
    truncate -s 8M parted
    attach parted --partscan
    addpart "$DEVICE" 1 2048 8192
    local name=${DEVICE#/dev/} major minor
    IFS=: read -r major minor <"/sys/block/$name/${name}p1/dev"
    mknod partition b "$major" "$minor"
    run -0 "$LIMIT" --iops 3k --device-of partition -- sh -c "$SHOW"
    [[ $output == "$(cat "/sys/block/$name/dev") "*3000* ]]

    local type
    for type in ext4 btrfs; do
        mount_image "$type" "$type"
        touch "$type/file"
        run -0 "$LIMIT" --iops 500 --device-of "$type/file" -- sh -c "cat /proc/self/cgroup >groups; $SHOW"
        [[ $output == "$(cat "/sys/block/${DEVICE#/dev/}/dev") "*500* ]]
        groups_are_gone
    done
}

@test "a file with no disk, and a user with no right, get status 3 and the remedy" {
    mount_on memory -t tmpfs none
    run -3 "$LIMIT" --iops 500 --device-of memory -- touch ran
    contains "$output" "memory is on tmpfs, which has no disk of its own to cap; use a file on a disk"

    skip_unless_limits memory
    cd "$(mktemp -d)" # `nobody` cannot reach a test's own directory
    chmod 777 .
    cp -r "$ROOT"/scripts/{limit.sh,limit,sweep} .
    run -3 as_nobody limit.sh --memory 64M -- touch ran
    contains "$output" "Use sudo"
    [ ! -e ran ]
}
