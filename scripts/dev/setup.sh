#!/bin/sh
# Installs the Debian packages that foreread needs. The arguments are make's other goals: the
# tools of the tests, checks and benchmarks are added only when those are asked for.
set -eu

# What the three readers are built with is enough for the demo.
packages="gcc make libc6-dev pkg-config liburing-dev libaio-dev systemtap-sdt-dev"
[ "$*" = demo ] || packages="$packages libjansson-dev libpq-dev libseccomp-dev libfuse3-dev e2fsprogs
    gnuplot-nox bpftrace strace scdoc clustershell openssh-client"
guests="qemu-system-x86 cpio kmod xz-utils libelf1"
case " $* " in *" test-release "*) set -- "$@" test cross ;; esac
for goal in "$@"; do
    case $goal in
    test | test-postgres)
        packages="$packages libcmocka-dev bats jq gojq time util-linux util-linux-extra"
        packages="$packages btrfs-progs mount"
        packages="$packages busybox original-awk libnss-wrapper"
        packages="$packages python3 python3-pip procps"
        packages="$packages fio bc sqlite3 musl-tools"
        packages="$packages xz-utils"
        packages="$packages dpkg-dev zsh man-db git g++"
        ;;
    lint) packages="$packages clang-format clang-tidy shellcheck libcmocka-dev liblmdb-dev" ;;
    fuzz) packages="$packages clang libclang-rt-dev" ;;
    instructions) packages="$packages valgrind" ;;
    bench) packages="$packages valgrind fio jq util-linux" ;;
    bench-programs) packages="$packages jq python3 python3-venv sqlite3 rocksdb-tools liblmdb-dev fio ripgrep vmtouch
        time util-linux-extra"
        command -v go >/dev/null || packages="$packages golang-go" ;;
    bench-emulation) packages="$packages fio jq python3" ;;
    bench-commands) packages="$packages fio jq vmtouch strace" ;;
    bench-reasons) packages="$packages jq sysstat bpftrace" ;;
    bench-policies | bench-advice) packages="$packages jq" ;;
    cross) packages="$packages python3 python3-pip musl-tools file jq qemu-user libc6-arm64-cross" ;;
    test-release) packages="$packages $guests" ;;
    test-dtrace) packages="$packages $guests jq" ;;
    deb) packages="$packages dpkg-dev" ;;
    experiments) packages="$packages $guests jq util-linux" ;;
    typecheck) packages="$packages clang" ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: $packages" >&2
    exit 3
fi

# Installing openssh-server would start the machine's sshd and enable it for every boot. The fleet
# test needs only the program, so the package is unpacked under build/, and its libraries installed.
build=$(cd "$(dirname "$0")/../.." && pwd)/build
unpacked=$build/openssh-server
needs_sshd=
case " $* " in
*" test-release "*) [ -x /usr/sbin/sshd ] || [ -x "$unpacked/usr/sbin/sshd" ] || needs_sshd=yes ;;
esac

# PostgreSQL likewise: installing it would create a cluster, and start it at every boot.
needs_postgres=
case " $* " in
*" test "* | *" bench "* | *" bench-programs "* | *" experiments "*) needs_postgres=yes ;;
esac
for initdb in /usr/lib/postgresql/*/bin/initdb "$build"/postgresql/usr/lib/postgresql/*/bin/initdb; do
    [ ! -x "$initdb" ] || needs_postgres=
done

# fio's example jobs, and fio-plot from PyPI, are only inputs of the tests. They go under build/ too.
needs_fio_inputs=
case " $* " in
*" test "*) [ -d "$build/fio-examples/usr" ] && [ -d "$build/fio-plot/fio_plot" ] || needs_fio_inputs=yes ;;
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
[ -n "$missing$needs_sshd$needs_postgres$needs_fio_inputs" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    [ -n "$missing" ] || exit 0 # the tests say why they skip
    echo "setup: installing takes root, and there is no sudo; ask for: apt-get install$missing" >&2
    exit 3
fi

echo "setup: installing$missing${needs_sshd:+ (and unpacking sshd)}${needs_postgres:+ (and unpacking PostgreSQL)}" \
    "${needs_fio_inputs:+(and fetching fio-examples and fio-plot)}"
as_root apt-get -qq update
if [ -n "$needs_sshd" ]; then
    # shellcheck disable=SC2046
    add_missing $(LC_ALL=C apt-cache depends openssh-server | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }')
    mkdir -p "$unpacked"
    (cd "$unpacked" && apt-get -qq download openssh-server && dpkg-deb -x ./*.deb . && rm ./*.deb)
fi
if [ -n "$needs_postgres" ]; then
    major=$(LC_ALL=C apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
    set -- "postgresql-$major" "postgresql-client-$major"
    # shellcheck disable=SC2046 # LLVM is large, and only for the JIT compiler, which is taken out
    add_missing tzdata $(LC_ALL=C apt-cache depends "$@" | awk '$1 == "Depends:" && $2 ~ /^lib/ && $2 !~ /llvm/ { print $2 }')
    mkdir -p "$build/postgresql"
    (cd "$build/postgresql" && apt-get -qq download "$@" && for deb in ./*.deb; do dpkg-deb -x "$deb" .; done &&
        rm -f ./*.deb usr/lib/postgresql/*/lib/llvmjit.so)
fi
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
if [ -n "$needs_fio_inputs" ]; then
    mkdir -p "$build/fio-examples"
    (cd "$build/fio-examples" && apt-get -qq download fio-examples && dpkg-deb -x ./*.deb . && rm ./*.deb)
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-compile --upgrade \
        --target "$build/fio-plot" fio-plot==1.1.21 || echo "setup: fio-plot is not to be had, so its test will skip" >&2
fi
