# The output file: checking it, locking it, and appending to it whatever happens to it meanwhile.
# Descriptor 9 appends to it and holds its lock. Descriptor 3 can read it even when it has no name.
# shellcheck shell=sh disable=SC2154

# A first look, which spares awk a data file's endless line.
check_output() {
    [ "$out" != - ] || die 2 "-o needs a file, since a rerun reads it"
    [ -e "$out" ] || return 0
    [ -f "$out" ] || die 2 "$out is not a regular file; name another with -o"
    [ -r "$out" ] || die 2 "$out: permission denied"
    case $(opening "$out") in
    '{' | '{"'*) ;;
    '??{?"?'* | '???{?"?'*) die 2 "$out is UTF-16, and is left as it is. Save it as UTF-8" ;;
    '[{"'*) die 2 "$out is a JSON array, and is left as it is. \"jq -c '.[]'\" puts one record on each line" ;;
    *'{"schema":1,"program"'*) die 2 "$out has other text before its first record, and is left as it is. Remove that text, or name another with -o" ;;
    '') [ "$(($(first_bytes 4097 "$out" | wc -c)))" -le 4096 ] ;;
    *) false ;;
    esac || die 2 "$out is not a result file, and is left as it is. Name another with -o"
}

# FreeBSD has lockf, and macOS lockf or perl. Each takes the same lock as flock, on the descriptor,
# and exits with 75 if another has it. Any other failure means that it could not try.
lock_as_bsd_does() {
    lockf -s -t 0 9 2>/dev/null && return
    [ $? -ne 75 ] || return 75
    # shellcheck disable=SC2016 # perl's variable
    perl -MFcntl=:flock -e 'open(F, ">>&=9") or exit 1;
        exit(flock(F, LOCK_EX | LOCK_NB) ? 0 : $!{EWOULDBLOCK} ? 75 : 1)' 2>/dev/null
}

# Every kind of lock ends with this process. With none of the tools, the open descriptor is the lock.
try_lock() {
    if command -v flock >/dev/null; then
        flock -n 9
        return
    fi
    lock_as_bsd_does && return
    [ $? -ne 75 ] || return 1
    [ -e /proc/self/fd/9 ] || die 3 "cannot lock $out against a second sweep; install flock or perl"
    for holder in /proc/[0-9]*/fd/9; do
        # shellcheck disable=SC3013 # in POSIX since 2024, and in every shell long before
        if [ "$holder" -ef "$out" ] && [ "$holder" != "/proc/$$/fd/9" ] && ! [ "${holder%/fd/9}" -ef /proc/self ]; then
            return 1
        fi
    done
}

# Sets $inode and $bytes for the file that has the name now. BusyBox's wc would read all of it.
look_at_output() {
    listing=$(trap '' HUP INT TERM && ls -dinL -- "$out" 2>/dev/null) || true
    # shellcheck disable=SC2086 # the name is cut off, and the rest has no wildcard
    set -- ${listing%"$out"}
    inode=${1-} bytes=${6-}
}

# shorten_output BYTES
shorten_output() {
    dd of="$out" bs=1 seek="$1" </dev/null 2>/dev/null || die 1 "cannot shorten $out"
}

# Locks the output file, and leaves it ending in a whole line.
open_output() {
    cause=$( (: >>"$out") 2>&1) || die 2 "cannot write to $out: ${cause##*: }"
    # shellcheck disable=SC2094 # on purpose
    exec 9>>"$out" 3<"$out"
    # The children of a sweep that has just been killed may need a moment to go.
    try_lock || { sleep 1 && try_lock; } || die 2 "another sweep is writing to $out"

    torn_at=$(ask torn) || exit
    if [ -n "$torn_at" ]; then
        shorten_output "$torn_at"
        say "removed the torn last line of $out"
    fi
    if [ -n "$(tail -c 1 <"$out")" ]; then
        cause=$(echo | copy 9) || die 1 "cannot write to $out: $cause; the same command resumes"
    fi
    look_at_output
    our_inode=$inode our_bytes=$bytes
}

# set_aside RECORD: copies the open file and RECORD, which may be empty, to a new file.
set_aside() {
    # The descriptor can be read only once, so zeros test for room first.
    for aside in "$out" "${TMPDIR:-/tmp}/${out##*/}" "./${out##*/}"; do
        aside=$(mktemp -- "$aside.XXXXXX" 2>/dev/null) || continue
        if dd if=/dev/zero of="$aside" bs=4096 count=$(((our_bytes + ${#1}) / 4096 + 1)) 2>/dev/null; then
            { cat <&3 && printf %s "${1:+$1$newline}"; } >"$aside" || break
            say "the records so far are kept in $aside"
            return
        fi
        rm -f -- "$aside"
    done
    say "there is no room for a copy of the records${1:+. The last run gave: $1}"
}

# follow_output RECORD: an editor or `sed -i` puts a new file under the name, and records that went
# to the old one would be lost. RECORD is saved if the sweep cannot go on.
follow_output() {
    look_at_output
    [ "$inode $bytes" != "$our_inode $our_bytes" ] || return 0
    exec 9>&-
    if [ -n "$inode" ]; then
        say "$out was changed during the sweep"
    else
        say "$out was moved or removed during the sweep, so it is written again"
        # If not even the name can be made, the check below says why.
        if (set -C && : >"$out") 2>/dev/null && ! cause=$(copy 9 9>>"$out" <&3); then
            die 1 "cannot write to $out: $cause${1:+. The last run gave: $1}"
        fi
    fi
    if ! (check_output && open_output); then
        set_aside "$1"
        die 1 "cannot go on with $out"
    fi
    [ -z "$inode" ] || [ "$inode" = "$our_inode" ] || set_aside ""
    open_output
}

append() {
    follow_output "$1"
    # The shell's printf does not tell why it failed, so cat tries again.
    if ! printf '%s\n' "$1" >&9 2>/dev/null; then
        shorten_output "$our_bytes"
        if ! cause=$(printf '%s\n' "$1" | copy 9); then
            shorten_output "$our_bytes"
            set_aside "$1"
            die 1 "cannot write to $out: $cause; the same command resumes"
        fi
    fi
    look_at_output
    our_bytes=$bytes
}
