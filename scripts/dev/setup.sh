#!/bin/sh
# Installs the Debian packages that foreread needs. The arguments are make's other goals: the
# tools of the tests, checks and benchmarks are added only when those are asked for.
set -eu

packages="gcc make libc6-dev pkg-config liburing-dev libaio-dev systemtap-sdt-dev gnuplot-nox"
packages="$packages bpftrace"
packages="$packages libjansson-dev"
for goal in "$@"; do
    case $goal in
    test)
        packages="$packages libcmocka-dev bats strace jq time util-linux util-linux-extra"
        packages="$packages libfuse3-dev e2fsprogs btrfs-progs mount"
        packages="$packages procps"
        ;;
    lint) packages="$packages clang-format clang-tidy shellcheck libcmocka-dev libfuse3-dev" ;;
    instructions) packages="$packages valgrind" ;;
    bench) packages="$packages valgrind fio jq util-linux" ;;
    typecheck) packages="$packages clang" ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: $packages" >&2
    exit 3
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    echo "setup: installing takes root, and there is no sudo; ask for: apt-get install$missing" >&2
    exit 3
fi

echo "setup: installing$missing"
as_root apt-get -qq update
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
