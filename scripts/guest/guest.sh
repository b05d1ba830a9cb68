#!/bin/bash
# Boots one of Debian's kernels under qemu, and runs commands in it. The CPU is emulated, so this
# needs no root and no KVM. The guest has no network device, and sees none of this machine's files.
#
#   guest.sh start DIRECTORY [OPTION]...    keeps the guest's files in DIRECTORY
#       --kernel 6.1|6.12    (default: 6.12)
#       --zfs                with that release's ZFS: 2.1 or 2.3
#       --memory MIB         (default: 1024)
#       --disk IMAGE         for /dev/vda (default: an empty one of 2 GiB)
#       --add TREE           copied over the guest's root
#   guest.sh run DIRECTORY COMMAND...       with its output and exit status, and no input
#   guest.sh stop DIRECTORY
#
# The guest has BusyBox, the programs in BIN, our scripts, and the functions of disks.sh.
set -euo pipefail
# shellcheck source=scripts/guest/common.sh
. "$(dirname "$0")/common.sh"

MODULES=(virtio_pci virtio_blk dm_delay ext4 xfs btrfs nfsd nfsv4 crc32c_generic)
TOOLS=(sbin/dmsetup sbin/mke2fs sbin/mkfs.xfs sbin/mkfs.btrfs sbin/mount.nfs usr/sbin/{exportfs,rpc.nfsd,rpc.mountd})
LONGEST_LIFE=3h # in case nothing stops it

# add_program FILE TREE: with its libraries, from the unpacked TREE where that has them.
add_program() {
    local libraries=$2/lib/x86_64-linux-gnu:$2/usr/lib/x86_64-linux-gnu
    cp "$1" "$image/usr/local/bin/"
    LD_LIBRARY_PATH=$libraries ldd "$1" | awk '$2 == "=>" { print $3 }' |
        xargs -r cp -Lft "$image/lib/x86_64-linux-gnu"
}

add_programs() {
    local name
    mkdir -p "$image"/{bin,lib64,lib/x86_64-linux-gnu,usr/local/bin}
    cp "$GUEST_DIR/tools/bin/busybox" "$image/bin/"
    cp -L /lib64/ld-linux-x86-64.so.2 "$image/lib64/"
    cp -L /lib/x86_64-linux-gnu/libgcc_s.so.1 "$image/lib/x86_64-linux-gnu/" # for pthread_cancel
    for name in "${TOOLS[@]}"; do
        add_program "$GUEST_DIR/tools/$name" "$GUEST_DIR/tools"
    done
    for name in foreread sequential-read random-read prefetch-threads libforeread-preload.so; do
        add_program "${BIN:-$ROOT}/$name" "$GUEST_DIR/tools"
    done
    for name in ${zfs:+zfs zpool}; do
        add_program "$(realpath "$zfs/sbin/$name")" "$zfs"
    done
    cp -r "$ROOT/scripts" "$image/scripts"
    cp "$ROOT/scripts/guest/init.sh" "$image/init"
}

add_modules() {
    local into=$image/lib/modules/$release
    mkdir -p "$into"
    modprobe -d "$linux" -S "$release" -C /dev/null --show-depends --all "${MODULES[@]}" |
        awk '$1 == "insmod" { print $2 }' | sort -u | xargs cp -t "$into"
    find "$into" -name '*.xz' -exec unxz {} +
    [ -z "$zfs" ] || cp "$zfs"/modules/*.ko "$into"
    cp "$linux/lib/modules/$release"/modules.{builtin,builtin.modinfo,order} "$into"
    depmod -b "$image" "$release"
}

start() {
    local kernel=6.12 zfs='' memory_mib=1024 disk='' trees=() tree
    while [ $# -gt 0 ]; do
        case $1 in
        --kernel) kernel=$2 && shift ;;
        --memory) memory_mib=$2 && shift ;;
        --disk) disk=$(realpath -e -- "$2") && shift || exit ;;
        --add) trees+=("$2") && shift ;;
        --zfs) zfs=zfs ;;
        *) fail "unknown option '$1'" ;;
        esac
        shift
    done
    command -v qemu-system-x86_64 >/dev/null || fail "qemu is missing; run 'make setup test-release'"
    "$ROOT/scripts/guest/fetch.sh" "$kernel" $zfs

    local linux=$GUEST_DIR/linux-$kernel image=$guest/image release
    release=$(release_in "$linux")
    zfs=${zfs:+$GUEST_DIR/zfs-$kernel}
    mkdir "$guest"
    add_programs
    add_modules
    for tree in "${trees[@]}"; do cp -a "$tree/." "$image"; done
    (cd "$image" && find . | cpio --quiet -o -H newc -R 0:0) >"$guest/initramfs"
    rm -r "$image"

    if [ -n "$disk" ]; then ln -s "$disk" "$guest/disk"; else truncate -s 2G "$guest/disk"; fi
    mkfifo "$guest/shell.in" "$guest/shell.out"
    # With cx16, Linux 6.12 panics under qemu 7.2.
    (cd "$guest" && exec timeout "$LONGEST_LIFE" qemu-system-x86_64 -accel tcg -cpu qemu64,-cx16 \
        -m "$memory_mib" -nodefaults -nic none -display none -no-reboot \
        -serial file:console.log -serial pipe:shell -drive file=disk,format=raw,if=virtio,cache=unsafe \
        -kernel "$linux/boot/vmlinuz-$release" -initrd initramfs \
        -append 'console=ttyS0 quiet panic=-1 mitigations=off') </dev/null >"$guest/qemu.log" 2>&1 3>&- &
    echo $! >"$guest/pid"

    exec {replies}<>"$guest/shell.out"
    await_line
    rm "$guest/initramfs"
}

is_running() {
    kill -0 "$(<"$guest/pid")" 2>/dev/null
}

# Leaves the guest's next line in `line`.
await_line() {
    local part
    line=''
    until IFS= read -r -t 1 -u "$replies" part; do
        line+=$part
        is_running || fail "it has stopped:"$'\n'"$(tail -n 30 "$guest/qemu.log" "$guest/console.log")"
    done
    line+=$part
}

# init.sh is the other end.
run() {
    local word command='' status output errors
    is_running || fail "$guest is not running"
    for word; do command+="'${word//\'/\'\\\'\'}' "; done

    exec {replies}<>"$guest/shell.out"
    base64 -w0 <<<"$command" | sed 's/$/\n/' >"$guest/shell.in"
    await_line
    IFS=: read -r status output errors <<<"$line"
    base64 -d <<<"$output"
    base64 -d <<<"$errors" >&2
    return "$status"
}

stop() {
    [ -e "$guest/pid" ] || return 0
    ! is_running || kill "$(<"$guest/pid")"
    rm -f "$guest"/{pid,disk}
}

case ${1:-}:${2:-} in
start:?* | run:?* | stop:?*)
    guest=$(realpath -m -- "$2")
    "$1" "${@:3}"
    ;;
*) fail "usage: $0 start|run|stop DIRECTORY ..." ;;
esac
