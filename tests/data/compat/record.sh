#!/bin/bash
# Writes the fixtures that `commands` names and records/ lacks. It never changes one that exists.
# BIN names the programs' directory, which has scripts/ too; by default this checkout.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../../.." && pwd)
PATH=${BIN:-$ROOT}:${BIN:-$ROOT}/scripts:$PATH
# shellcheck source=tests/support/compat.bash
. "$ROOT/tests/support/compat.bash"

scratch=$(mktemp -d "${TEST_DIR:-/var/tmp}/foreread-compat.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
compat_inputs

# The rest of each line stays byte for byte as it was written.
without_this_machine() {
    sed -E 's/("host": \{"name": ")[^"]*/\1lab1/; s/("mount_options": ")[^"]*/\1rw,relatime/' |
        awk -v here="$PWD/" '{ while ((at = index($0, here)) > 0) $0 = substr($0, 1, at - 1) substr($0, at + length(here)) } 1'
}

for name in $(compat_names); do
    [ ! -e "$COMPAT/records/$name.jsonl" ] || continue
    compat_run "$name" | without_this_machine >"$name.new"
    foreread report --format csv - <"$name.new" >"$name.report"
    cp "$name.new" "$COMPAT/records/$name.jsonl"
    cp "$name.report" "$COMPAT/records/$name.csv"
    echo "wrote records/$name.jsonl and records/$name.csv"
done
