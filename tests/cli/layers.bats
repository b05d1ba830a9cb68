#!/usr/bin/env bats
# scripts/dev/check-layers.sh, on trees of one line.
load ../support/common

# check FILE LINE
check() {
    rm -rf src
    mkdir -p "src/$(dirname "$1")"
    echo "$2" >"src/$1"
    "$ROOT/scripts/dev/check-layers.sh" "$PWD/src"
}

# rejects FILE LINE COMPLAINT
rejects() {
    run -1 check "$1" "$2"
    contains "$output" "$3"
    contains "$output" "$1:1:"
}

@test "includes point down the layers" {
    skip_if_sanitized "see nothing of a script"
    check cmd/foreread/a.c '#include "os/file.h"'
    rejects os/linux/a.c '#include "run/spec.h"' "the wrong way"
    rejects pool/a.c '#include "record/json.h"' "the wrong way"
    rejects novel/a.c '#include "base/base.h"' "the wrong way"
}

@test "two directories of one layer do not include each other" {
    skip_if_sanitized "see nothing of a script"
    check report/a.c '#include "schedule/schedule.h"'
    mkdir src/schedule
    echo '#include "report/report.h"' >src/schedule/a.c
    run -1 "$ROOT/scripts/dev/check-layers.sh" "$PWD/src"
    contains "$output" "loop"
}

@test "only os/ knows the system or the CPU" {
    skip_if_sanitized "see nothing of a script"
    local line
    for line in '#ifdef __linux__' '#if defined(__APPLE__)' '#elif __FreeBSD__ > 13' \
        '    defined(__x86_64__)' '# ifndef __aarch64__' '#if FRD_ON_LINUX'; do
        check os/a.c "$line"
        rejects run/a.c "$line" "the system or the CPU"
    done
    for line in '#include <linux/fs.h>' '#include <sys/vfs.h>' '#include <liburing.h>'; do
        check os/linux/a.c "$line"
        rejects backend/a.c "$line" "some systems lack"
    done
    check backend/io_uring.c '#include <liburing.h>'
    check run/a.c '#include <sys/stat.h>'
}

@test "a system's own headers stay in its directory" {
    skip_if_sanitized "see nothing of a script"
    check os/linux/a.c '#include "os/linux/sysfs.h"'
    check os/macos/a.c '#include "os/bsd/sysctl.h"'
    rejects run/a.c '#include "os/linux/sysfs.h"' "private to os/"
    rejects run/a.c '#include "os/port.h"' "private to os/"
    rejects os/a.c '#include "os/linux/sysfs.h"' "another system"
    rejects os/linux/a.c '#include "os/bsd/sysctl.h"' "another system"
}
