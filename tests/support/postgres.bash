# Private PostgreSQL servers. Each listens only on a Unix socket in its own data directory, DIR.
# Plain bash, so that scripts can use it too. Call pg_find first, and pg_stop_all at the end.

# pg_find: sets PG_BIN, unless it is set, to Debian's newest server, and PG_MAJOR. Fails without one.
# Outside bats, PG_SCRATCH may name a directory for a copy, should nobody be unable to reach it.
pg_find() {
    local top scratch=${PG_SCRATCH:-${BATS_FILE_TMPDIR:-}}
    top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
    if [ -z "${PG_BIN:-}" ]; then
        PG_BIN=$(printf '%s\n' "$top"/build/postgresql/usr/lib/postgresql/*/bin /usr/lib/postgresql/*/bin |
            while read -r bin; do [ ! -x "$bin/initdb" ] || echo "$bin"; done | sort -V | tail -n 1)
    fi
    [ -x "$PG_BIN/initdb" ] || return 1
    if [[ $PG_BIN == "$top"/build/postgresql/* && -n $scratch ]] && ! pg_as test -x "$PG_BIN/initdb"; then
        cp -a "$top/build/postgresql" "$scratch" # the checkout is in a private home
        pg_open_up "$scratch"
        PG_BIN=$scratch${PG_BIN#"$top/build"}
    fi
    PG_MAJOR=$("$PG_BIN/postgres" --version | sed -E 's/^[^0-9]*([0-9]+).*/\1/')
    export PG_BIN PG_MAJOR
}

# pg_as COMMAND...: the server refuses to run as root, so root runs it as nobody.
pg_as() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"
    else
        "$@"
    fi
}

# pg_open_up DIR: lets others pass through DIR and the test run's own directories above it.
pg_open_up() {
    local dir
    dir=$(cd "$1" && pwd)
    while [ -n "${BATS_RUN_TMPDIR:-}" ] && [[ $dir == "$BATS_RUN_TMPDIR"* || $dir == "${TMPDIR:-}" ]]; do
        chmod o+x "$dir"
        dir=$(dirname "$dir")
    done
}

# pg_mkdir DIR: an empty directory that the server may use. Outside bats, nobody must be able to
# reach its parent.
pg_mkdir() {
    mkdir -m 700 "$1" || return
    [ "$(id -u)" -eq 0 ] || return 0
    pg_open_up "$(dirname "$1")"
    chown nobody: "$1"
}

# pg_init DIR [INITDB_OPTION]...
pg_init() {
    local dir=$1
    shift
    pg_mkdir "$dir" || return
    pg_as "$PG_BIN/initdb" -D "$dir" -U postgres -A trust --no-sync --locale C -E UTF8 "$@" >/dev/null || return
    # "." is the data directory. A socket's whole path would be too long under a test's directory.
    pg_set "$dir" "listen_addresses = ''" "unix_socket_directories = '.'" "port = 5432" "fsync = off"
}

# pg_set DIR LINE...: adds to postgresql.conf.
pg_set() {
    printf '%s\n' "${@:2}" >>"$1/postgresql.conf"
}

# pg_host DIR: a short name for the running server's socket directory, for PGHOST or host=.
# Only root and the server's user can follow it.
pg_host() {
    echo "/proc/$(head -n 1 "$1/postmaster.pid")/cwd"
}

# pg_start DIR: returns once it takes connections. Its log is DIR.log.
pg_start() {
    local dir
    dir=$(cd "$1" && pwd)
    echo "$dir" >>"${PG_STARTED:=${BATS_FILE_TMPDIR:-$PWD}/started-servers}"
    pg_as "$PG_BIN/postgres" -D "$dir" >>"$dir.log" 2>&1 </dev/null 3>&- &
    local job=$! tries
    for ((tries = 0; tries < 3000; tries++)); do
        ! pg_client "$dir" pg_isready -q 2>/dev/null || return 0
        kill -0 "$job" 2>/dev/null || break
        sleep 0.02
    done
    tail -n 20 "$dir.log" >&2
    return 1
}

# pg_stop DIR [SIGNAL]: INT is a clean stop, and QUIT is as a crash. Returns once it has gone.
pg_stop() {
    local pid
    pid=$(head -n 1 "$1/postmaster.pid" 2>/dev/null) || return 0
    [ "/proc/$pid/cwd" -ef "$1" ] || return 0 # a copied or stale file
    kill -"${2:-INT}" "$pid"
    while [ -e "/proc/$pid/cwd" ]; do sleep 0.02; done
}

pg_stop_all() {
    local dir list=${PG_STARTED:-${BATS_FILE_TMPDIR:-$PWD}/started-servers}
    [ -e "$list" ] || return 0
    while read -r dir; do pg_stop "$dir" QUIT; done <"$list"
    rm "$list"
}

# pg_client DIR PROGRAM [ARGUMENT]...: psql, pgbench or pg_basebackup, connected to that server.
pg_client() {
    local directory
    {
        env -u PGHOSTADDR -u PGSERVICE PGHOST="/proc/self/fd/$directory" PGPORT=5432 PGUSER=postgres \
            PGDATABASE=postgres "$PG_BIN/$2" "${@:3}"
    } {directory}<"$1"
    local status=$?
    exec {directory}<&-
    return "$status"
}

# pg_sql DIR [SQL]...: runs each, or else standard input, and prints bare values.
pg_sql() {
    local dir=$1 each commands=()
    shift
    for each; do commands+=(-c "$each"); done
    pg_client "$dir" psql -XqAt -v ON_ERROR_STOP=1 "${commands[@]}"
}
