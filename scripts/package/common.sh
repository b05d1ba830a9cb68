# What the packaging scripts share. scripts/dev/install.mk runs them from the top of the tree, and
# sets BIN, STAGE, VERSION and SONAME.
# shellcheck shell=sh disable=SC2034

PROGRAMS="sequential-read random-read prefetch-threads foreread"
SCRIPTS="sweep fleet trace limit postgres-check"
umask 022
export LC_ALL=C

die() {
    name=${0##*/}
    printf '%s: %s\n' "${name%.sh}" "$1" >&2
    exit 1
}

# Dates the output by the source, so that a second build gives the same bytes. In a tree from
# `make dist`, every file has the commit's time.
fix_date() {
    [ -n "${SOURCE_DATE_EPOCH-}" ] ||
        SOURCE_DATE_EPOCH=$([ -e .git ] && git log -1 --format=%ct 2>/dev/null) ||
        SOURCE_DATE_EPOCH=$(date -r Makefile +%s)
    export SOURCE_DATE_EPOCH
}

# Sets $work to a directory that goes when the script ends.
make_work_directory() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
}
