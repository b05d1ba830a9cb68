#!/bin/bash
# Runs a sweep on ZFS 2.3 in an emulated guest, and prints its records.
#
#   zfs-sweep.sh IMAGE SIZE SWEEP-ARGUMENT...
#
# IMAGE is the guest's disk. If it does not exist, it gets the pool `tank`, with records of 8 KiB and
# the file /mnt/data of SIZE. Each read of the disk is delayed by 10 ms.
set -euo pipefail
guest=$(dirname "$0")/../guest/guest.sh
image=$1 size=$2
shift 2

directory=$(mktemp -d "$image.XXXXXX")
trap '"$guest" stop "$directory/guest"; rm -r "$directory"' EXIT
trap 'exit 143' HUP INT TERM

set_up='delay_reads 0 && modprobe zfs && zpool import -d /dev/dm-0 tank'
if [ ! -e "$image" ]; then
    truncate -s 2G "$image"
    set_up="make_pool recordsize=8k && foreread mkfile /mnt/data $size"
fi
"$guest" start "$directory/guest" --zfs --memory 320 --disk "$image" || exit 3
"$guest" run "$directory/guest" eval "$set_up && delay_reads 10" >&2
"$guest" run "$directory/guest" sweep.sh -o records.jsonl "$@" --label emulated=qemu >/dev/null
"$guest" run "$directory/guest" cat records.jsonl
"$guest" run "$directory/guest" zpool export tank
