#!/bin/sh
# Prints every command's --help, each after a line "=== COMMAND", for help.awk.
set -eu
# shellcheck source=scripts/package/common.sh
. scripts/package/common.sh

# describe DIRECTORY PROGRAM [SUBCOMMAND]...: it and the commands under it.
describe() (
    directory=$1
    shift
    echo "=== $*"
    program=$1
    shift
    help=$("$directory/$program" "$@" --help)
    printf '%s\n' "$help"
    for command in $(printf '%s\n' "$help" | sed -n '/^Commands.*:$/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p'); do
        describe "$directory" "$program" "$@" "$command"
    done
)

for program in $PROGRAMS; do
    describe "$BIN" "$program"
done

# A script's help uses the name that it was called by.
make_work_directory
for script in $SCRIPTS; do
    ln -s "$PWD/scripts/$script.sh" "$work/foreread-$script"
    describe "$work" "foreread-$script"
done
