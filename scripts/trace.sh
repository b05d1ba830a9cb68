#!/usr/bin/env bash
# Runs one of our programs under a tracer, and prints the tracer's histograms beside its own.
callers_variables=$(export -p)
set -u

self=$(readlink -f -- "${BASH_SOURCE[0]}") || self=${BASH_SOURCE[0]}
scripts=${self%/*}
tracers=$scripts/tracers
. "$scripts/lib/start.sh"

usage() {
    local example=$me
    [ "$me" != trace.sh ] || example=scripts/$me # sudo would not find it by its name
    cat <<END
Usage: $me COMMAND...

Runs a foreread program under bpftrace. After the program's own output come its
histograms beside the kernel's, for pread, fadvise, io_uring and the block
layer. Only the timed part is traced. With --json, standard output holds only
the record, and the tables go to standard error. It needs root.

It also traces a program of yours that links libforeread, for as long as that
has a read stream open or a run going.

On FreeBSD it uses DTrace, for pread and posix_fadvise in the whole process.

Options:
  -h, --help            print this help
  --version             print the version

Exit status: the command's, 2 bad input, 3 tracing is impossible here.

Examples:
  sudo $example random-read data 20
  sudo $example sequential-read data 8 --backend io_uring --direct
END
}

warn() {
    say "warning: $1"
}

# Looks among our own programs too, because sudo resets PATH.
find_program() {
    local path
    path=$(type -P -- "$1") || { [[ $1 != */* ]] && path=$programs/$1; } || return
    [ -f "$path" ] && [ -x "$path" ] || return
    [[ $path == /* ]] && echo "$path" || echo "$PWD/$path"
}

# Sets $events, and $with_tracefs, which goes before a command that needs them. If tracefs is not
# mounted, each such command mounts it in a namespace of its own, so that the machine is unchanged.
find_events() {
    local mount='mount -t tracefs nodev /sys/kernel/tracing' complaint
    for events in /sys/kernel/tracing/events /sys/kernel/debug/tracing/events; do
        [ ! -d "$events" ] || return 0
    done
    events=/sys/kernel/tracing/events
    with_tracefs=(unshare -m sh -c "$mount"' && exec "$@"' sh)
    complaint=$("${with_tracefs[@]}" ls -d "$events" 2>&1) ||
        die 3 "cannot mount tracefs (${complaint%%$'\n'*}); try outside any container"
}

has_event() {
    "${with_tracefs[@]}" test -d "$events/$1"
}

# layer NAME: its script, without the lines that the joined script may hold only once.
layer() {
    local text event
    text=$(grep -v '^usdt:\|^END' "$tracers/$1.bt")
    ! has_event io_uring/io_uring_submit_sqe || text=${text//_submit_req/_submit_sqe}
    while read -r event; do
        if ! has_event "$event"; then
            warn "$1 is not traced: this kernel has no tracepoint $event"
            return
        fi
    done < <(sed -En 's|^tracepoint:(\w+):(\w+).*|\1/\2|p' <<<"$text")
    echo "$text"
}

# bpftrace prints nothing of a script's until it has attached every probe.
joined_script() {
    local name
    echo 'interval:ms:10 /!@attached/ { @attached = 1; print("attached"); }'
    # shellcheck disable=SC2016 # bpftrace's own $1
    echo 'usdt:$1:foreread:start /pid == cpid/ { @runs = count(); }'
    grep '^usdt:' "$tracers/pread.bt"
    for name in pread fadvise io_uring block; do
        layer "$name"
    done
}

# bpftrace complains of the locked-memory limit even when all is well.
tracer_complaints() {
    grep -v RLIMIT_MEMLOCK "$scratch/complaints" >&2
}

# Newer versions print pages of remarks while they compile, on a script that must suit older ones
# too and on the kernel's headers. Of those lines, only a probe that was left out matters.
complaints_of_the_run() {
    [ "$tracer" = bpftrace ] || lines_compiling=0
    awk -v compiled="$lines_compiling" 'NR > compiled || /ERROR|WARNING.*[Aa]ttach/' "$scratch/complaints" |
        grep -v RLIMIT_MEMLOCK >&2
}

# The probes of a user's program are in our shared library. Only the loader knows which that is.
linked_library() {
    (eval "$callers_variables" && ldd "$program") 2>/dev/null |
        sed -n 's/^[[:space:]]*libforeread\.so[.0-9]* => \(.*\) (0x.*/\1/p' | xargs -rd '\n' realpath --
}

prepare_bpftrace() {
    # A probe's name cannot hold every character that a path can.
    library=$(linked_library)
    ln -s "${library:-$program}" "$scratch/program"
    (cd "$scratch" && "${with_tracefs[@]}" bpftrace -l usdt:./program:foreread:start 2>complaints) | grep -q . || {
        tracer_complaints
        die 3 "$1 has no foreread probes. If it is one of our programs, install systemtap-sdt-dev \
and build it again. A wrapper such as taskset goes before $me"
    }
}

# A tracer's -c would split arguments at spaces and hide the exit status. So the command is our own
# child, which waits at a gate until the probes are attached. It gives up if we die first.
hold_command() {
    mkfifo "$scratch/gate" || exit 3
    note_environment
    (
        trap - INT QUIT # a background job starts with these ignored
        enlist TERM
        read -r _ <"$scratch/gate" && become "$program" "$@" >"$scratch/output"
    ) <&0 &
    command_pid=$!
    close_descriptors "$janitor_fd" 255 # bash reads this script from 255
    exec {gate}>"$scratch/gate" </dev/null
}

# In a session of its own, so that it outlasts a Ctrl-C and sees the command's last reads.
start_bpftrace() {
    joined_script | sed "s/\bcpid\b/$command_pid/g" >"$scratch/script.bt"
    # A ring holds more than the default of 4,096 keys. The variable's name depends on the version.
    (
        enlist TERM
        exec env -C "$scratch" BPFTRACE_MAP_KEYS_MAX=65536 BPFTRACE_MAX_MAP_KEYS=65536 \
            setsid "${with_tracefs[@]}" bpftrace -B none script.bt ./program
    ) >"$scratch/maps" 2>"$scratch/complaints" {gate}>&- &
}

# DTrace leaves an ignored signal ignored, so it outlasts a Ctrl-C.
start_dtrace() {
    {
        sed "s/[$]target/$command_pid/g" "$tracers/freebsd.d"
        printf '%s\n' 'BEGIN { printf("attached\n"); }'
    } >"$scratch/script.d"
    (
        trap '' INT QUIT HUP
        enlist TERM
        exec dtrace -s "$scratch/script.d"
    ) >"$scratch/maps" 2>"$scratch/complaints" {gate}>&- &
}

start_tracer() {
    : >"$scratch/maps"
    if [ "$tracer" = dtrace ]; then start_dtrace; else start_bpftrace; fi
    tracer_pid=$!
    until grep -qx attached "$scratch/maps"; do
        if ! kill -0 "$tracer_pid" 2>/dev/null; then
            tracer_complaints
            die 3 "$tracer cannot attach its probes, so the command was not run"
        fi
        sleep 0.02
    done
    lines_compiling=$(wc -l <"$scratch/complaints")
}

# Every signal is the command's, except that job control stops and continues the two together.
run_command() {
    local signal
    for signal in $(compgen -A signal SIG); do
        [[ $signal != SIG@(KILL|STOP|CHLD|TSTP|TTIN|TTOU|CONT|JUNK*) ]] || continue
        # shellcheck disable=SC2064 # expanded now on purpose
        trap "[ -n \"\$status\" ] || kill -s $signal $command_pid 2>/dev/null" "$signal"
    done
    echo go >&"$gate"
    reap "$command_pid"
}

# bpftrace 0.17 misses a signal that comes between two of its waits, so it is asked until it ends.
# DTrace is asked once, since a second signal cuts its output short.
stop_tracer() {
    while kill -TERM "$tracer_pid" 2>/dev/null && [ "$tracer" = bpftrace ]; do
        sleep 0.1
    done
    reap "$tracer_pid"
}

compare() {
    me=$me LC_ALL=C awk -f "$tracers/compare.awk" side=ours "$scratch/output" "side=$tracer" "$scratch/maps"
}

# The kernel gives the first PID namespace a fixed number.
explain_empty_trace() {
    [ "$(readlink /proc/self/ns/pid)" = "pid:[4026531836]" ] ||
        die 3 "bpftrace saw nothing from inside this PID namespace; trace on the host"
    warn "the command had no timed part, so nothing was traced"
}

case ${1-} in
-h | --help) usage && exit ;;
--version) exec "$programs/foreread" --version ;;
--) shift ;;
-*) die 2 "unknown option '$1'; the command comes first, as in --help" ;;
esac
[ $# -gt 0 ] || { usage >&2 && exit 2; }

program=$(find_program "$1") || die 2 "$1: no such program in PATH or in $programs"
case $(uname -s 2>/dev/null) in
FreeBSD) tracer=dtrace remedy="it comes with FreeBSD, in /usr/sbin" ;;
Darwin) die 3 "tracing needs Linux or FreeBSD" ;;
*) tracer=bpftrace remedy="install the package of that name" ;;
esac
[ "$EUID" -eq 0 ] || die 3 "tracing needs root; run it with sudo"
command -v $tracer >/dev/null || die 3 "$tracer is not in PATH; $remedy"
with_tracefs=() status=''
[ $tracer != bpftrace ] || find_events

hire_janitor
[ $tracer != bpftrace ] || prepare_bpftrace "$1"

hold_command "${@:2}"
start_tracer
run_command
status=$?
stop_tracer
traced=$?

cat "$scratch/output" || status=$((status ? status : 1))
complaints_of_the_run
if [ "$traced" -ne 0 ]; then
    die $((status ? status : 1)) "$tracer ended with status $traced, so there is no trace"
elif [ "$tracer" = bpftrace ] && ! grep -q '^@runs: [1-9]' "$scratch/maps"; then
    [ "$status" -ne 0 ] || explain_empty_trace
elif [ "$status" -ne 0 ] && [ ! -s "$scratch/output" ] && [ "$tracer" = dtrace ]; then
    : # the command has said why it did not run
elif [ -n "${library-}" ] && ! grep -q '^{"schema"' "$scratch/output"; then
    : >"$scratch/output" # it was the program's own, and has no histogram of ours
    compare >&2
elif grep -q '^{"schema"' "$scratch/output"; then
    compare >&2
else
    compare || status=$((status ? status : 1))
fi
exit "$status"
