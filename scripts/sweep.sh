#!/bin/sh
# Runs the cross product of some parameters in shuffled rounds, and resumes from its output file.
# The parts are in scripts/sweep/, and the manual is docs/sweeps.md.
set -eu

me=${0##*/}
self=$(readlink -f -- "$0" 2>/dev/null) || self=$0
scripts=$(CDPATH='' cd -- "$(dirname -- "$self")" && pwd)
# shellcheck source=scripts/sweep/common.sh
. "$scripts/sweep/common.sh"

usage() {
    cat <<END
Usage: $me [OPTION]... NAME=V1,V2,... ... -- COMMAND...
       $me [OPTION]... FILE

Runs COMMAND for every combination of the values, with each {NAME} replaced, in
shuffled rounds, and then prints the report. The same command resumes a sweep.
Write \, for a comma within a value.

FILE is a sweep file, or else a data file or block device, which sequential-read
reads at distances 0, 1, 4, 16 and 64, in both directions.

Options:
  -r, --repeats N       rounds; a higher number adds rounds later (default: 5)
  -o, --output FILE     the result records (default: sweep.jsonl)
  --dry-run             list the commands that are left, and run nothing
  -h, --help            print this help
  --version             print the version

Exit status: 0 ran, 1 a run failed, 2 bad input, 3 every run was impossible
here, 128 + signal.

Examples:
  $me data
  $me -r 9 -o out.jsonl distance=0,4,64 backend=fadvise,io_uring \\
      -- random-read data {distance} --backend {backend}

A sweep file:
  repeats = 9
  distance = 0, 4, 64
  command = random-read data {distance}
END
}

take_own_option() {
    take_option "$@"
}

# spool WRITER READER: opens a nameless temporary file on two descriptors, so that not even SIGKILL
# leaves anything behind. Each read takes up where the last one ended.
spool() {
    spool=$(mktemp "${TMPDIR:-/tmp}/sweep.XXXXXX") || die 3 "set TMPDIR to a directory that can be written"
    eval "exec $1>>\"\$spool\" $2<\"\$spool\""
    rm -f "$spool"
}

stop() {
    signal_code=$1
    [ -z "$child" ] || kill -TERM "$child" 2>/dev/null || true
}

# The plan calls this for each run.
# shellcheck disable=SC2317
describe() {
    title=$1 program=$2 labels=$3
}

# execute COMMAND...: sets $code. It runs in the background so that a signal is passed on at once.
execute() {
    # A run that outlived a killed sweep would disturb the rerun's figures.
    [ -z "$has_setpriv" ] || set -- setpriv --pdeathsig TERM -- "$@"
    (exec "$@" </dev/null >&5 2>&7 4<&- 5>&- 6<&- 7>&- 8<&- 9>&-) &
    child=$!
    [ -z "$signal_code" ] || stop "$signal_code"
    code=0
    wait "$child" 2>/dev/null || code=$?
    while [ -n "$signal_code" ] && kill -0 "$child" 2>/dev/null; do
        wait "$child" 2>/dev/null || true
    done
    child=
}

# See outcome.awk. Signals wait, so that a finished run is kept. The report carries the warnings.
judge() (
    trap '' HUP INT TERM
    messages=$(LC_ALL=C tr -d '\000' <&8 | LC_ALL=C sed '/^[a-z -]*: warning: .*\[[a-z_]*\]$/d')
    [ -z "$messages" ] || printf '%s\n' "$messages" >&2
    with_awk "outcome record" "code=$code" "signal_code=$signal_code" "program=$program" \
        "labels=$labels" "started=${now#* }" "machine=$machine" \
        "last_words=$(printf %.500s "${messages##*"$newline"}")" -- <&6
)

clock() {
    now=$(trap '' HUP INT TERM && date -u '+%s %Y-%m-%dT%H:%M:%SZ')
}

show_progress() {
    seconds=$(((${now% *} - began) * left / ran))
    if [ "$left" -eq 0 ]; then
        estimate=
    elif [ "$seconds" -lt 120 ]; then
        estimate=", about $((seconds + 1)) s left"
    elif [ "$seconds" -lt 7200 ]; then
        estimate=", about $((seconds / 60)) min left"
    else
        estimate=", about $((seconds / 3600)) h $((seconds / 60 % 60)) min left"
    fi
    printf '[%d/%d] %s: %s%s\n' $((total - left)) "$total" "$title" "$1" "$estimate" >&2
}

# shellcheck disable=SC2120 # the plan sets the arguments
run_plan() {
    spool 3 4
    ask runs >&3
    exec 3>&-
    spool 5 6
    spool 7 8
    has_setpriv=$(setpriv --pdeathsig TERM echo yes 2>/dev/null) || true
    machine=$(uname -n)
    clock
    began=${now% *} ran=0 child='' signal_code=''
    trap 'stop 129' HUP
    trap 'stop 130' INT
    trap 'stop 143' TERM

    while [ -z "$signal_code" ] && IFS= read -r run <&4; do
        eval "$run" # plan.awk has quoted every word
        execute "$@"
        outcome=$(judge) || [ -n "$signal_code" ] || die 1 "cannot read the record of: $title"
        case $outcome in
        *"$newline"*) append "${outcome#*"$newline"}" ;;
        *) signal_code=${signal_code:-$code} && break ;;
        esac
        [ -z "$node" ] || printf '%s\n' "${outcome#*"$newline"}"
        ran=$((ran + 1)) left=$((left - 1))
        clock
        show_progress "${outcome%%"$newline"*}"
    done
    [ -z "$signal_code" ] || die "$signal_code" "interrupted with $left of $total runs left; the same command resumes"
    trap - HUP INT TERM
}

tally() {
    counts=$(ask tally) || exit
    # shellcheck disable=SC2086 # four numbers
    set -- $counts
    left=$1 ok=$2 failed=$3 skipped=$4
}

# On a node of a fleet, runs get its name as a label, and their records go to standard output too.
node=${FOREREAD_NODE-} nodes=${FOREREAD_NODE-}
for name in $PROGRAMS; do
    [ -n "$node" ] || [ ! -e "./$name" ] || here="$here $name "
done
[ -z "$programs" ] || PATH=${programs%/}:$PATH

take_arguments "$@"
eval "set -- $operands"
if [ $# -eq 1 ]; then
    check_readable "$1"
    if is_data "$1"; then words=$(default_sweep "$1"); else words=$(read_sweep_file "$1") || exit; fi
    eval "$words"
fi
define "$@"
check_output
if [ -n "$dry_run" ]; then
    ask list
    exit
fi
case $first_word in
'') ;;
*/*) [ -f "$first_word" ] && [ -x "$first_word" ] ;;
*) command -v -- "$first_word" >/dev/null ;;
esac || die 2 "cannot run $first_word: no such program. $where_ours_are"

open_output
tally
[ "$left" -eq "$total" ] || say "resuming: $((total - left)) of $total runs are done"
run_plan
[ -z "$node" ] || exit 0

tally
status=0
report || [ "$ok" -eq 0 ] || status=1
finish "$ok" "$failed" "$skipped" "$status"
