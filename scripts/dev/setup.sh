#!/bin/sh
# Installs the Debian packages that foreread needs. The arguments are make's other goals: the
# tools of the tests, checks and benchmarks are added only when those are asked for.
set -eu

packages="gcc make libc6-dev pkg-config liburing-dev libaio-dev systemtap-sdt-dev gnuplot-nox"
packages="$packages bpftrace"
packages="$packages libjansson-dev"
packages="$packages clustershell openssh-client"
for goal in "$@"; do
    case $goal in
    test)
        packages="$packages libcmocka-dev bats strace jq time util-linux util-linux-extra"
        packages="$packages libfuse3-dev e2fsprogs btrfs-progs mount"
        packages="$packages busybox libnss-wrapper"
        packages="$packages python3 procps"
        packages="$packages fio sqlite3"
        ;;
    lint) packages="$packages clang-format clang-tidy shellcheck libcmocka-dev libfuse3-dev" ;;
    fuzz) packages="$packages clang libclang-rt-dev" ;;
    instructions) packages="$packages valgrind" ;;
    bench) packages="$packages valgrind fio jq util-linux" ;;
    typecheck) packages="$packages clang" ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: $packages" >&2
    exit 3
fi

# Installing openssh-server would start the machine's sshd and enable it for every boot. The fleet
# test needs only the program, so the package is unpacked under build/, and its libraries installed.
unpacked=$(cd "$(dirname "$0")/../.." && pwd)/build/openssh-server
needs_sshd=
case " $* " in
*" test "*) [ -x /usr/sbin/sshd ] || [ -x "$unpacked/usr/sbin/sshd" ] || needs_sshd=yes ;;
esac

# add_missing PACKAGE...: naming an installed package to apt-get would upgrade it.
add_missing() {
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
}

missing=
# shellcheck disable=SC2086 # one word for each package
add_missing $packages
[ -n "$missing$needs_sshd" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    [ -n "$missing" ] || exit 0 # the fleet test says why it skips
    echo "setup: installing takes root, and there is no sudo; ask for: apt-get install$missing" >&2
    exit 3
fi

echo "setup: installing$missing${needs_sshd:+ (and unpacking sshd)}"
as_root apt-get -qq update
if [ -n "$needs_sshd" ]; then
    # shellcheck disable=SC2046
    add_missing $(LC_ALL=C apt-cache depends openssh-server | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }')
    mkdir -p "$unpacked"
    (cd "$unpacked" && apt-get -qq download openssh-server && dpkg-deb -x ./*.deb . && rm ./*.deb)
fi
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
