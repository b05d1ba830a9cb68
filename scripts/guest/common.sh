# What fetch.sh and guest.sh share.
# shellcheck shell=bash
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
GUEST_DIR=$(realpath -m "${GUEST_DIR:-$ROOT/build/guests}")
PATH=$PATH:/usr/sbin:/sbin # for depmod and modprobe

fail() {
    echo "guest: $*" >&2
    exit 1
}

# release_in DIRECTORY: of the kernel that is unpacked there.
release_in() {
    basename "$1"/boot/vmlinuz-* | sed 's/^vmlinuz-//'
}
