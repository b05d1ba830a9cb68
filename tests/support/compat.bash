# Runs the commands of tests/data/compat/commands. Plain bash, for the tests and for record.sh.
# The caller sets ROOT, and puts the programs and sweep.sh on PATH.
COMPAT=$ROOT/tests/data/compat

compat_names() {
    awk '!/^#/ { print $1 }' "$COMPAT/commands"
}

# Fills the current directory with what the commands read. The bytes are the same everywhere.
compat_inputs() {
    cp "$COMPAT"/inputs/* .
    seq 200000 >data && truncate -s 1M data
    compat_cluster cluster
    cc -shared -fPIC -I "$COMPAT/include" "$COMPAT/policy.c" -o policy.so
}

# compat_cluster DIR: a crashed server's WAL, with `data` as the table that most of it names.
compat_cluster() {
    local database=$1/pg_tblspc/16384/PG_15_202209061/5
    mkdir -p "$1/base/5" "$database"
    tar --no-same-owner --strip-components 1 -C "$1" -xf "$ROOT/tests/data/wal/15.tar.xz" data
    cp data "$database/16385"
}

# compat_interrupt COMMAND...: signals it once its schedule shows that it is reading.
compat_interrupt() {
    mkfifo events
    "$@" --schedule events &
    local pid=$!
    { head -n 100 && kill -TERM "$pid" && cat; } <events >/dev/null
    rm events
    wait "$pid"
}

# compat_run NAME: prints what its command does, and fails unless the exit status is the listed one.
compat_run() {
    local name expected command status=0
    read -r name expected command < <(grep "^$1 " "$COMPAT/commands")
    (eval "$command") </dev/null || status=$?
    [ "$status" -eq "$expected" ] || { echo "$name: exit status $status, not $expected" >&2 && return 1; }
}
