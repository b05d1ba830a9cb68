#!/bin/sh
# node.sh COPY NAME: a node's part of a fleet. COPY is the directory that fleet.sh has just filled,
# and is removed at the end. A node that is not ready records nothing, so that a rerun tries again.
set -eu

copy=$1
export FOREREAD_NODE="$2"
sweep=
trap 'rm -rf "$copy"' EXIT
trap '[ -z "$sweep" ] || kill "$sweep"; exit 1' HUP INT PIPE TERM

directory='' needed='' data_file='' data_size='' remote_data='' inputs='' repeats='' sweep_name=''
# shellcheck source=/dev/null # those, and the sweep's arguments
. "$copy/orders"
# shellcheck source=scripts/sweep/say.sh
. "$copy/scripts/sweep/say.sh"

# deliver NAME...: puts each of the inputs under its name. It replaces only a file that an earlier
# fleet left, whose checksum is kept beside it.
deliver() {
    number=0
    for name; do
        number=$((number + 1))
        sum=$(cksum <"$copy/inputs/$number") folder=$(dirname -- "$name")
        receipt=$folder/.${name##*/}.foreread
        if [ -e "$name" ]; then
            present=$(cksum <"$name") || die 2 "cannot read $name in $PWD"
            [ "$present" != "$sum" ] || continue
            if [ "$present" != "$(cat -- "$receipt" 2>/dev/null)" ]; then
                say "warning: this node has a different $name of its own, and uses that"
                continue
            fi
        fi
        # Nodes may share the directory, so the file appears whole or not at all.
        { mkdir -p -- "$folder" && part=$(mktemp -- "$receipt.XXXXXX") &&
            cat "$copy/inputs/$number" >"$part" && echo "$sum" >"$receipt" && mv -f -- "$part" "$name"; } ||
            die 2 "cannot write $name in $PWD"
    done
}

cause=$(cd -- "$directory" 2>&1) || die 2 "${cause#*cd: }"
cd -- "$directory"
for program in $needed; do
    "$copy/$program" --version >/dev/null || {
        echo "$program does not run here. It needs the same architecture, its libraries," \
            "and a TMPDIR that allows programs" >&2
        exit 3
    }
done
eval "deliver $inputs"
if [ -n "$data_file" ] && [ ! -e "$data_file" ]; then
    "$copy/foreread" mkfile -- "$data_file" "$data_size" >&2
fi
if [ -n "$remote_data" ] && [ ! -r "$remote_data" ]; then
    die 2 "cannot read $remote_data in $PWD; --mkfile makes a data file"
fi
sh "$copy/scripts/$sweep_name" -r "$repeats" -o "$copy/done.jsonl" "$@" &
sweep=$!
wait "$sweep"
