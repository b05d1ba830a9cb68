#!/bin/bash
# Runs the published experiments, and writes their pages. results/README.md says how to read them.
set -euo pipefail
export LC_ALL=C

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
root=${here%/*/*}
PATH=${BIN:-$root}:$root/scripts:$here:$PATH

usage() {
    cat <<'END'
Usage: scripts/experiments/run.sh [OPTION]... [NUMBER]...

Runs the experiments with these numbers, or all 16. Then it writes a page for
each experiment that has records, and an index.

Options:
  --scale NAME        small: under an hour, and 6 GiB of disk (default)
                      published: the authors' sizes; many hours, and 100 GiB
                      quick: only shows that everything runs
  --dir DIRECTORY     on the disk to measure (default: /var/tmp)
  --output DIRECTORY  for records and pages (default: results/, or
                      build/results/ if quick)
  --pages             run nothing: only write the pages from the records
  -h, --help          print this help

Exit status: 0 ran, 1 an experiment failed, 2 bad input, 3 impossible here,
128 + signal.
END
}

die() {
    echo "experiments: $2" >&2
    exit "$1"
}

scale=small dir=/var/tmp output='' pages_only='' chosen=()
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) usage && exit ;;
    --pages) pages_only=yes ;;
    --*=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --scale | --dir | --output)
        [ -n "${2-}" ] || die 2 "$1 needs a value; see --help"
        declare "${1#--}=$2"
        shift
        ;;
    [1-9] | [0-9][0-9])
        chosen+=("$(compgen -G "$here/$(printf %02d "${1#0}")-*.sh")") || die 2 "there is no experiment $1"
        ;;
    *) die 2 "unknown argument '$1'; see --help" ;;
    esac
    shift
done
case $scale in
quick) output=${output:-$root/build/results} ;;
small | published) output=${output:-$root/results} ;;
*) die 2 "the scale is quick, small or published, not '$scale'" ;;
esac
[ ${#chosen[@]} -gt 0 ] || chosen=("$here"/[0-9][0-9]-*.sh)
[ -d "$dir" ] || die 2 "$dir is not a directory"
for program in foreread jq; do
    command -v $program >/dev/null || die 3 "$program is missing; run 'make setup experiments'"
done

mkdir -p -- "$output/records" "$output/plots"
output=$(realpath -- "$output")
work=$(mktemp -d "$(realpath -- "$dir")/foreread-experiments.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
chmod 755 "$work" # the standby's servers may run as another user
cd "$work"
cp "$here"/*.fio .

# by_scale QUICK SMALL PUBLISHED
by_scale() {
    case $scale in quick) echo "$1" ;; small) echo "$2" ;; published) echo "$3" ;; esac
}

# play measure|page SCRIPT: each script is read twice, with other meanings for its words.
play() (
    id=${2##*/} && id=${id%.sh}
    # shellcheck source=/dev/null
    . "$here/lib/$1.sh"
    # shellcheck source=/dev/null
    . "$2"
    finish
)

# A function called from a condition would run without `set -e`.
attempt() {
    set +e
    (set -e && "$@")
    local status=$?
    set -e
    [ $status -le 128 ] || exit $status
    [ $status -eq 0 ] || failed+=" ${3##*/}"
}

failed='' done=0
for script in "${chosen[@]}"; do
    [ -z "$pages_only" ] || break
    printf '== %d of %d, after %d min: %s\n' $((++done)) ${#chosen[@]} $((SECONDS / 60)) "${script##*/}" >&2
    attempt play measure "$script"
done

: >index.tsv
for script in "$here"/[0-9][0-9]-*.sh; do
    ! compgen -G "$output/records/$(basename "$script" .sh).*.jsonl" >/dev/null || attempt play page "$script"
done
# shellcheck source=scripts/experiments/lib/index.sh
. "$here/lib/index.sh"

[ -z "$failed" ] || die 1 "failed:$failed"
echo "experiments: done in $((SECONDS / 60)) min; see $output/README.md" >&2
