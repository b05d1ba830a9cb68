#!/bin/sh
# Fails if an include points up the layers of docs/architecture.md, across within layer 1 or round in
# a circle, or if code outside os/ depends on the system or the CPU.
set -eu
cd "${1:-src}"

# Each line is "./LAYER/.../FILE:NUMBER:TEXT".
grep -rn --include='*.[ch]' '' . | awk '
    function complain(why) {
        print why ": " $0
        failed = 1
    }
    function set_of(words, set,    list, i) {
        for (i = split(words, list, " "); i > 0; i--)
            set[list[i]]
    }
    BEGIN {
        n = split("foreread base os;pattern policy pool record render;backend trace wal;stream sim;run;" \
            "jobfile tune report schedule suite follow doctor;cmd", layers, ";")
        for (i = 1; i <= n; i++)
            for (j = split(layers[i], names, " "); j > 0; j--)
                layer[names[j]] = i - 1

        # C, POSIX, getopt_long, and the libraries that exist everywhere.
        set_of("assert ctype errno float inttypes limits locale math setjmp signal stdalign " \
            "stdarg stdatomic stdbool stddef stdint stdio stdlib string time wchar wctype " \
            "dirent dlfcn fcntl fnmatch glob libgen poll pthread pwd sched spawn strings termios " \
            "unistd sys/mman sys/resource sys/stat sys/statvfs sys/time sys/types sys/uio " \
            "sys/utsname sys/wait getopt jansson libpq-fe", portable)
        own_header["./backend/io_uring.c"] = "liburing"
        own_header["./backend/libaio.c"] = "libaio"

        platform = "(^|[^A-Za-z0-9_])(__(gnu_)?linux|__APPLE|__MACH|__[A-Za-z]*BSD|__unix|__GLIBC|" \
            "_WIN32|__x86|__amd64|__i386|__aarch64|__AARCH64|__arm|__ARM|__powerpc|__riscv|" \
            "__s390|__SSE|__AVX|__builtin_(ia32|arm|aarch64|cpu))"
    }
    {
        file = substr($0, 1, index($0, ":") - 1)
        split(file, parts, "/")
        from = parts[2]
        text = $0
        sub(/^[^:]*:[0-9]*:/, "", text)
    }
    from != "os" && (text ~ platform || text ~ /^ *# *(el)?if.*FRD_ON_LINUX/) {
        complain("only os/ may depend on the system or the CPU")
    }
    text !~ /^ *# *include/ || !match(text, /["<][^">]*/) { next }
    { header = substr(text, RSTART + 1, RLENGTH - 1) }

    substr(text, RSTART, 1) == "<" {
        sub(/\.h$/, "", header)
        if (from != "os" && !(header in portable) && header != own_header[file])
            complain("only os/ may include a header that some systems lack")
        next
    }
    {
        depth = split(header, wanted, "/")
        to = wanted[1]
        if (!(from in layer) || !(to in layer) || layer[to] > layer[from] ||
            (layer[from] == 1 && layer[to] == 1 && from != to))
            complain("include points the wrong way")
        else if (to == "os" && from != "os" && (depth > 2 || header == "os/port.h"))
            complain("that header is private to os/")
        else if (to == "os" && depth > 2 && wanted[2] != parts[3] &&
            !(wanted[2] == "bsd" && parts[3] ~ /^(freebsd|macos)$/))
            complain("that header belongs to another system")
    }
    END { exit failed }
'

# Directories of one layer may use one another, but only one way. tsort names those in a loop.
grep -r --include='*.[ch]' '^#include "' . | sed -E 's|^\./([^/]*)/[^"]*"([^/]*)/.*|\1 \2|' | tsort >/dev/null
