#!/bin/bash
# capped-sweep.sh FILE IOPS ARGUMENT...: runs sweep.sh with those arguments, and prints its records.
# Meanwhile ./capped is FILE as a read-only loop device, with that cap. Exits with 3 where it may not.
set -euo pipefail
scripts=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

if ! device=$(losetup --find --show --read-only --direct-io=on -- "$1"); then
    echo "capped-sweep.sh: cannot make a loop device; run it as root" >&2
    exit 3
fi
# A device that is detached while open goes away at its last close, so no ending leaves it behind.
exec 9<"$device"
losetup --detach "$device"

records=$(mktemp -d capped.XXXXXX)
ln -s "$device" capped || { rmdir "$records" && exit 2; }
trap 'rm -rf capped "$records"' EXIT

"$scripts/limit.sh" --iops "$2" --device-of "$device" \
    -- "$scripts/sweep.sh" -o "$records/sweep.jsonl" "${@:3}" >/dev/null
cat "$records/sweep.jsonl"
