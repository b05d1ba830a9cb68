#!/bin/sh
# Fills $STAGE/man from docs/man. A subcommand with no page of its own there gets subcommand.scd.
set -eu
# shellcheck source=scripts/package/common.sh
. scripts/package/common.sh

command -v scdoc >/dev/null ||
    die "scdoc is missing. 'make setup' installs it, and WITHOUT=scdoc leaves out the manual pages"
fix_date
make_work_directory
mkdir "$work/man"

# render PAGE: from standard input. Hyphenation would break the names of commands and options.
render() {
    scdoc >"$work/roff"
    sed 's/^\.TH /.nr HY 0\
&/' "$work/roff" >"$work/man/$1"
}

sed -n 's/^=== //p' "$STAGE/help" | while read -r command; do
    page=$(echo "$command" | tr ' ' -).1
    source=docs/man/$page.scd
    [ -e "$source" ] || source=docs/man/subcommand.scd
    awk -f scripts/package/help.awk -f scripts/package/man.awk "page=$command" "source=$source" \
        "$STAGE/help" >"$work/page"
    render "$page" <"$work/page"
done
render libforeread.3 <docs/man/libforeread.3.scd

rm -rf "$STAGE/man"
cp -R "$work/man" "$STAGE/man"
