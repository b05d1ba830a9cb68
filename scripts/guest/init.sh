#!/bin/busybox sh
# A guest's first process. It takes commands from the second serial port, a line of base64 each, and
# answers with a line: STATUS:OUTPUT:ERRORS.
# shellcheck shell=sh
/bin/busybox mkdir -p /sbin /usr/bin /usr/sbin /proc /sys /dev /tmp /run /mnt /etc /var/lib/nfs
/bin/busybox --install -s
export PATH=/usr/local/bin:/scripts:/bin:/sbin:/usr/bin:/usr/sbin

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
ln -s /proc/self/fd /dev/fd
printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh >/etc/passwd
chmod 1777 /tmp
hostname guest
modprobe -a virtio_pci virtio_blk
cd /tmp || exit

exec 3<>/dev/ttyS1
stty raw -echo 115200 <&3
echo ready >&3
while read -r line <&3; do
    (
        # shellcheck source=scripts/guest/disks.sh
        . /scripts/guest/disks.sh
        eval "$(echo "$line" | base64 -d)"
    ) </dev/null >/run/output 2>/run/errors 3>&-
    echo "$?:$(base64 -w0 /run/output):$(base64 -w0 /run/errors)" >&3
done
