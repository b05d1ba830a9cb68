#!/bin/bash
# Fetches what a guest needs from Debian 12's archive, and unpacks it under GUEST_DIR. It installs
# nothing, needs no root, and keeps what it has already made.
#
#   fetch.sh KERNEL [zfs]    KERNEL is 6.1 or 6.12. With zfs, it also builds that release's ZFS module
set -euo pipefail
# shellcheck source=scripts/guest/common.sh
. "$(dirname "$0")/common.sh"

TOOLS=(busybox-static dmsetup e2fsprogs xfsprogs btrfs-progs nfs-kernel-server)

kernel=${1:-}
case $kernel in
6.1) suite=bookworm ;;
6.12) suite=bookworm-backports ;;
*) fail "usage: $0 6.1|6.12 [zfs]" ;;
esac
[ "$(uname -m) $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" = "x86_64 bookworm" ] ||
    fail "guests are built from Debian 12's packages for x86-64, and only on such a machine"

# ZFS is in contrib and Linux 6.12 in backports, so apt gets sources and lists of its own.
apt_dir=$GUEST_DIR/apt
APT=(-qq -o "Dir::Etc::sourcelist=$apt_dir/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$apt_dir/lists" -o "Dir::Cache=$apt_dir/cache" -o Debug::NoLocking=1
    -o APT::Sandbox::User=root)

update() {
    local archive
    [ -z "${is_updated:-}" ] || return 0
    # shellcheck disable=SC2016 # apt's own fields
    archive=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Label: Debian' | sed -n 1p)
    [ -n "$archive" ] || fail "apt knows no Debian archive; run apt-get update"
    mkdir -p "$apt_dir/lists/partial" "$apt_dir/cache/archives/partial"
    printf 'deb %s %s main contrib\n' "$archive" bookworm "$archive" bookworm-backports >"$apt_dir/sources.list"
    apt-get "${APT[@]}" update
    is_updated=yes
}

# needs PACKAGE PATTERN: those of its dependencies whose names match.
needs() {
    LC_ALL=C apt-cache "${APT[@]}" -t "$suite" depends "$1" |
        awk -v pattern="$2" '$1 ~ /Depends:/ && $2 ~ pattern { print $2 }'
}

# unpack DIRECTORY APT-GET-ARGUMENT...: whatever that downloads.
unpack() {
    local into=$1 downloads=$apt_dir/cache/archives deb
    rm -f "$downloads"/*.deb
    (cd "$downloads" && apt-get "${APT[@]}" "${@:2}")
    for deb in "$downloads"/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$into"
        rm "$deb"
    done
}

# With the libraries that this machine lacks. The rest are taken from it.
unpack_programs() {
    unpack "$1" install --yes --download-only --reinstall --no-install-recommends "${@:2}"
}

make_tools() {
    unpack_programs "$1" "${TOOLS[@]}"
}

make_kernel() {
    unpack "$1" -t "$suite" download "$(needs linux-image-cloud-amd64 ^linux-image)"
    depmod -b "$1" "$(release_in "$1")"
}

# The headers expect to be installed, and name their other parts by absolute paths.
unpack_headers() {
    local headers link
    headers=$(needs linux-headers-cloud-amd64 ^linux-headers)
    # shellcheck disable=SC2046 # one word for each package
    unpack "$1" -t "$suite" download "$headers" $(needs "$headers" '^linux-(headers|kbuild)')
    sed -i "s| /usr/src/| $1/usr/src/|" "$1/usr/src/$headers/Makefile"
    rm -f "$1/usr/src/$headers/vmlinux" # with it, each module would need pahole
    find "$1/usr/src" -type l -lname '/*' | while read -r link; do
        ln -sfn "$1$(readlink "$link")" "$link"
    done
}

make_zfs() {
    local into=$1 work=$1/work release
    release=$(release_in "$GUEST_DIR/linux-$kernel")
    mkdir "$work"
    unpack_headers "$work"
    [ -d "$work/usr/src/linux-headers-$release" ] ||
        fail "Debian has moved on from Linux $release; remove $GUEST_DIR/linux-$kernel"
    unpack "$work" -t "$suite" download zfs-dkms

    echo "guest: building ZFS for Linux $release, which takes about 9 minutes of CPU" >&2
    (
        cd "$work"/usr/src/zfs-*
        export KCFLAGS=-g0
        ./configure --with-config=kernel --disable-dependency-tracking \
            --with-linux="$(echo "$work"/usr/src/linux-headers-*-common)" \
            --with-linux-obj="$work/usr/src/linux-headers-$release" && make -j"$(nproc)" -C module
    ) >"$into/build.log" 2>&1 || fail "ZFS did not build; see $into/build.log"
    mkdir "$into/modules"
    find "$work"/usr/src/zfs-*/module -name '*.ko' -exec cp -t "$into/modules" {} +
    rm -rf "$work"
    unpack_programs "$into" -t "$suite" zfsutils-linux
}

# keep NAME FUNCTION: makes GUEST_DIR/NAME, unless that was finished before.
keep() {
    local directory=$GUEST_DIR/$1
    [ ! -e "$directory/.finished" ] || return 0
    echo "guest: fetching $1" >&2
    update
    rm -rf "$directory"
    mkdir -p "$directory"
    "$2" "$directory"
    touch "$directory/.finished"
}

mkdir -p "$GUEST_DIR"
exec {lock}>"$GUEST_DIR/lock"
flock "$lock"
keep tools make_tools
keep "linux-$kernel" make_kernel
[ "${2:-}" != zfs ] || keep "zfs-$kernel" make_zfs
