# Functions that every command in a guest may call. Each makes something of /dev/vda, on /mnt.
# shellcheck shell=sh

# BusyBox's shell would prefer its own programs of these names.
mke2fs() { /usr/local/bin/mke2fs "$@"; }

# make_filesystem ext4|xfs|btrfs
make_filesystem() {
    case $1 in
    ext4) mke2fs -qF -t ext4 -E lazy_itable_init=0,lazy_journal_init=0,nodiscard -N 1024 /dev/vda ;;
    *) "mkfs.$1" -qfK /dev/vda ;;
    esac && modprobe "$1" && mount -t "$1" -o noatime /dev/vda /mnt
}

# Serves /mnt to the guest itself, over its loopback interface, and mounts it on /nfs.
make_nfs() {
    ip link set lo up && modprobe -a nfsd nfsv4 && mount -t nfsd nfsd /proc/fs/nfsd &&
        touch /var/lib/nfs/etab /etc/exports &&
        exportfs -o rw,no_root_squash,insecure,fsid=0 127.0.0.1:/mnt &&
        rpc.mountd -N 2 -N 3 >/dev/null 2>&1 &&
        rpc.nfsd -p 2049 -N 3 -G 10 -L 10 -H 127.0.0.1 2 &&
        mkdir -p /nfs && mount.nfs 127.0.0.1:/ /nfs -n -o vers=4.2,port=2049
}

# delay_reads MILLISECONDS: of /dev/dm-0, which passes everything on to /dev/vda. Any number of
# reads wait at once.
delay_reads() {
    set -- "0 $(blockdev --getsz /dev/vda) delay /dev/vda 0 $1 /dev/vda 0 0"
    if [ -e /dev/dm-0 ]; then
        dmsetup reload slow --table "$1" && dmsetup --noudevsync resume slow
    else
        modprobe dm_delay && dmsetup --noudevsync create slow --table "$1"
    fi
}

# make_pool PROPERTY...: the pool `tank`, on /dev/dm-0.
make_pool() {
    delay_reads 0 && modprobe zfs && zpool create -f -o ashift=12 -O atime=off -m /mnt tank /dev/dm-0 &&
        for property; do zfs set "$property" tank || return; done
}

# disk_bytes: how much has been read from /dev/vda.
disk_bytes() {
    awk '{ printf "%.0f\n", $3 * 512 }' /sys/block/vda/stat
}
