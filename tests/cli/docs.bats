#!/usr/bin/env bats
# Runs the commands in README.md and docs/*.md. DOCS="README.md docs/tune.md" picks some pages.
#
# Every block is fenced, and names its language:
#   sh        commands, which are run
#   console   the same after "$ ", with their output. That is compared if the block has "--backend sim"
#             or "foreread suite"; a line of "..." stands for any lines
#   text      a synopsis or output; like c, diff, json, csv and ini, it is not run
#
# A command must exit with 0, unless its comment says "exits with N". The line above a fence may be:
#   <!-- not run: REASON -->   for root, other hosts, make's goals, installing, or an absolute path
#   <!-- file: NAME -->        the block is that file, and is there for the page's commands
#
# Each page has one shell and one new directory, which looks like a built checkout, with the programs
# on PATH too. It has a file `data`, unless the page makes that. `prepare` adds whatever else a page
# takes for granted, and support/docs.sed makes the sizes smaller.
#
# The sanitizers see these commands in other tests.
# bats file_tags=unsanitized
# shellcheck disable=SC2154 # set by bats's `run`
load ../support/common
load ../support/postgres
load ../support/compat

teardown() {
    pg_stop_all
}

docs() {
    python3 "$ROOT/tests/support/docs.py" "$@"
}

# prepare PAGE
prepare() {
    ln -s "$BIN"/{foreread,random-read,sequential-read,prefetch-threads} "$ROOT"/{scripts,include,tests} .
    mkdir build && ln -s "$BUILD" build/release
    grep -q 'foreread mkfile data' "$ROOT/$1" || mkfile data 8M

    case $1 in
    README.md) sqlite3 app.db "CREATE TABLE orders(customer, note)" ;;
    docs/report.md)
        scripts/sweep.sh -r 1 backend=pread,fadvise -- random-read data 4 100 --backend '{backend}' &>/dev/null
        for name in lab1 lab2 lab3 before after; do cp "$COMPAT/records/sweep.jsonl" $name.jsonl; done
        ;;
    docs/suite.md) cc -shared -fPIC -I include scripts/examples/additive.c -o mine.so ;;
    docs/measuring.md) cp "$COMPAT/records/sweep.jsonl" results.jsonl ;;
    docs/install.md) # as if this build were installed
        printf '%s\n' 'Name: foreread' 'Description: this build' 'Version: 0' 'Cflags: -Iinclude' \
            "Libs: build/release/libforeread.a -pthread $(grep -ow -- '-l[a-z0-9]*' "$BUILD/flags" | xargs)" >foreread.pc
        export PKG_CONFIG_PATH=$PWD
        ;;
    docs/wal*.md) compat_cluster crashed ;;
    docs/stream.md)
        pg_init server && pg_start server
        pg_sql server "CREATE TABLE t AS SELECT i * 617 % 5000 AS k FROM generate_series(1, 5000) i"
        PGHOST=$(pg_host server) PATH=$PG_BIN:$PATH
        ;;
    esac
}

# run_page PAGE: libpq can reach no server but the one that `prepare` may start.
run_page() (
    unset PGHOSTADDR PGSERVICE
    export PGHOST=$PWD/nowhere PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
    mkdir "${1//\//-}" && cd "${1//\//-}" || return
    prepare "$1"
    docs write "$ROOT/$1" && docs run "$ROOT/$1" "$ROOT/tests/support/docs.sed"
)

@test "every block in the manual says whether it is run" {
    docs fences "$ROOT"/README.md "$ROOT"/docs/*.md
}

@test "every relative link and anchor leads somewhere" {
    mapfile -t pages < <(find "$ROOT" -name build -prune -o -name '*.md' -print)
    [ "${#pages[@]}" -gt 10 ]
    docs links "${pages[@]}"
}

@test "the manual's commands run, and simulated ones print what it shows" {
    skip_unless_all_backends_run
    for tool in gnuplot sqlite3 strace; do type -P $tool >/dev/null || skip "$tool is not installed"; done
    pg_find || skip "there is no PostgreSQL; make setup test unpacks one"

    for page in ${DOCS:-$(cd "$ROOT" && echo README.md docs/*.md)}; do
        [ "$page" = docs/extending.md ] || run_page "$page" || broken=yes # extending.bats runs that one
    done
    [ -z "${broken:-}" ]
}

@test "a wrong command, output, fence or link is noticed, and nothing runs on a page that reaches too far" {
    # shellcheck disable=SC2016 # Markdown
    printf '%s\n' '# Title' '```sh' 'false | cat' 'true # exits with 2' '```' '```console' '$ echo one' two '```' \
        '```' '```' '' '    indented' '[a](absent.md) [b](#titel) [c](#title)' >page.md
    run -1 docs run page.md
    [ "$(grep -o '^page.md:[0-9]*: [a-z]*' <<<"$output" | xargs)" = "page.md:3: exit page.md:4: exit page.md:7: the" ]
    run -1 docs fences page.md
    [ "$(cut -d: -f2 <<<"$output" | xargs)" = "10 13" ]
    run -1 docs links page.md
    [ "$output" = $'page.md:14: absent.md: no such file\npage.md:14: #titel: no such heading' ]

    for command in "echo make all" "echo scripts/fleet.sh data" "echo /var/lib"; do
        # shellcheck disable=SC2016
        printf '%s\n' '```sh' 'touch ran' "$command" '```' >far.md
        run -1 docs run far.md
        contains "$output" "reaches beyond the test"
        [ ! -e ran ]
    done
}
