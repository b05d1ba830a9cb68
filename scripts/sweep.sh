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

# no_room CAUSE
no_room() {
    die 1 "cannot write to TMPDIR ($tmp): $1. Make room or set TMPDIR; the same command resumes"
}

# spool WRITER READER [BYTES]: opens a nameless temporary file on two descriptors, so that not even
# SIGKILL leaves anything behind. BYTES of zeros hold room for the writer, which overwrites them.
spool() {
    spool=$(trap '' HUP INT TERM && mktemp "$tmp/sweep.XXXXXX" 2>&1) ||
        die 3 "cannot make a file in TMPDIR ($tmp): ${spool##*: }. Set TMPDIR to a directory that can be written"
    mode='>>' cause=''
    if [ $# -eq 3 ]; then
        mode='<>'
        cause=$(trap '' HUP INT TERM && zeros "$3" | copy 9 9>>"$spool") || [ ! -s "$spool" ] || cause=
    fi
    eval "exec $1$mode\"\$spool\" $2<\"\$spool\""
    (trap '' HUP INT TERM && rm -f "$spool")
    [ -z "$cause" ] || no_room "$cause"
}

zeros() {
    first_bytes "$1" /dev/zero
}

stop() {
    signal_code=$1
    [ -z "$child" ] || kill -TERM "$child" 2>/dev/null || true
}

# The plan calls this for each run.
# shellcheck disable=SC2317
describe() {
    round=$1 title=$2 program=$3 labels=$4
}

# execute COMMAND...: sets $code. It runs in the background so that a signal is passed on at once.
execute() {
    # A run that outlived a killed sweep would disturb the rerun's figures.
    [ -z "$has_setpriv" ] || set -- setpriv --pdeathsig TERM -- "$@"
    (exec "$@" </dev/null >&5 2>&7 3<&- 4<&- 5>&- 6<&- 7>&- 8<&- 9>&-) &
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
    [ -z "$messages" ] || printf '%s\n' "$messages" | printable >&2
    LC_ALL=C tr -d '\000' <&6 | with_awk "outcome record" "code=$code" "signal_code=$signal_code" "program=$program" \
        "labels=$labels" "started=${now#* }" "machine=$machine" \
        "last_words=$(printf %.500s "${messages##*"$newline"}")" --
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

# A node's records are kept by fleet.sh.
# shellcheck disable=SC2317 # keep_held calls it
keep() {
    if [ -n "$node" ]; then printf '%s\n' "$1"; else append "$1"; fi
}

keep_held() {
    kept=0
    while [ "$kept" -lt "$held" ]; do
        kept=$((kept + 1))
        eval "keep \"\$held_$kept\"; unset held_$kept"
    done
    held=0 refusals=0
}

# take_record RECORD: a refused run's record is held back until another run gets further. If a whole
# round is refused, the mistake is in what the cells share, and more rounds would only repeat it.
take_record() {
    held=$((held + 1))
    eval "held_$held=\$1"
    case $code in
    2 | 127) ;; # bad arguments or a missing input, and a wrapper's "not found"
    *)
        keep_held
        return
        ;;
    esac
    [ "$round" = "$refused_round" ] || refused_round=$round refusals=0
    refusals=$((refusals + 1))
}

give_up() {
    [ -z "$is_new" ] || [ -s "$out" ] || rm -f -- "$out"
    die 1 "every run of round $round was refused, so the sweep stops, and records none of them. Mend the cause and rerun"
}

# shellcheck disable=SC2120 # the plan sets the arguments
run_plan() {
    cause=$(ask runs | copy 5) || no_room "$cause"
    has_setpriv=$(setpriv --pdeathsig TERM echo yes 2>/dev/null) || true
    machine=$(uname -n)
    clock
    began=${now% *} ran=0 child='' signal_code='' held=0 refusals=0 refused_round=''
    trap 'stop 129' HUP
    trap 'stop 130' INT
    trap 'stop 143' TERM

    while [ -z "$signal_code" ] && IFS= read -r run <&4; do
        eval "$run" # plan.awk has quoted every word
        spool 7 8
        spool 5 6 16384
        execute "$@"
        outcome=$(judge) || [ -n "$signal_code" ] || die 1 "cannot read the record of: $title"
        case $outcome in
        # A run that had nowhere to print has not failed.
        failed:*) cause=$(zeros 4096 | copy 7) || [ -n "$signal_code" ] || no_room "$cause" ;;
        *"$newline"*) ;;
        *) signal_code=${signal_code:-$code} && break ;;
        esac
        exec 5>&- 6<&- 7>&- 8<&-
        take_record "${outcome#*"$newline"}"
        ran=$((ran + 1)) left=$((left - 1))
        clock
        show_progress "${outcome%%"$newline"*}"
        [ "$refusals" -lt $((total / repeats)) ] || [ "$left" -eq 0 ] || give_up
    done
    keep_held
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

tmp=${TMPDIR:-/tmp} is_new=
[ -e "$out" ] || [ -L "$out" ] || is_new=yes
spool 5 4
open_output
tally
[ "$left" -eq "$total" ] || say "resuming: $((total - left)) of $total runs are done"
run_plan
[ -z "$node" ] || exit 0

follow_output ""
tally
status=0
[ ! -s "$out" ] || report || [ "$ok" -eq 0 ] || status=1
if [ "$left" -gt 0 ]; then
    say "$left of $total runs were taken out of $out during the sweep; the same command runs them again"
    status=1
fi
finish "$ok" "$failed" "$skipped" "$status"
