#!/usr/bin/env bats
# The cache state is measured, and the device's evidence agrees, on each kind of storage.
# shellcheck disable=SC2154 # bats sets $stderr
load ../support/common
load ../support/system
expects_pages_to_stay

SIZE=$((4 << 20))

# Leaves the pages dirty, unlike mkfile.
write_now() {
    head -c "$SIZE" /dev/urandom >"$1"
}

# is_controlled FILE [RUNNER]: cold, warm and keep all do what they say.
is_controlled() {
    local file=$1
    shift
    record "$@" sequential-read "$file"
    holds ".cache.resident_before == 0 and .totals.bytes == $SIZE"
    holds ".totals.device_bytes >= $SIZE and .totals.device_bytes < 1.25 * $SIZE"
    warns_only

    record "$@" sequential-read "$file" --cache warm
    holds '.cache.resident_before == 1 and .totals.device_bytes == 0'
    warns_only

    record "$@" sequential-read "$file" --cache keep
    holds '.cache.resident_before == 1 and .cache.prepare_ns == 0 and .totals.device_bytes == 0'

    run -0 "$@" foreread cache evict "$file"
    [ "$(cached_bytes "$file")" -eq 0 ]
    record "$@" sequential-read "$file" --cache keep
    holds ".cache.resident_before == 0 and .totals.device_bytes >= $SIZE"
}

# is_hidden_from_nobody FILE: root owns it.
is_hidden_from_nobody() {
    record as_nobody sequential-read "$1"
    holds ".cache.resident_before == null and .totals.device_bytes >= $SIZE"
    warns residency_unknown "$1" "use a file of your own"
    warns_only residency_unknown

    record as_nobody sequential-read "$1" --cache warm
    holds '.cache.resident_before == null and .totals.device_bytes == 0'
    run -0 as_nobody sequential-read "$1"
    contains "$output" "cold, not verified"
    run -0 as_nobody foreread cache status "$1"
    contains "$output" "unknown how much"
}

is_controlled_by_anyone() {
    admit_nobody
    write_now "$1/roots"
    is_controlled "$1/roots"
    write_now "$1/roots"
    chmod 644 "$1/roots"
    is_hidden_from_nobody "$1/roots"
    write_now "$1/own"
    chown nobody "$1/own"
    chmod 400 "$1/own"
    is_controlled "$1/own" as_nobody
}

# describes_queue DEVICE: the record agrees with sysfs.
describes_queue() {
    local queue=/sys/block/${1##*/}/queue
    holds ".host.device == \"${1##*/}\" and .host.queue_size == $(<"$queue/nr_requests")"
    holds ".host.rotational == ($(<"$queue/rotational") == 1)"
    contains "$(<"$queue/scheduler")" "[$(field .host.scheduler)]"
}

# A running program has its own file mapped. It ends when the test closes its input.
run_from() {
    local line
    cp "$(command -v cat)" "$1"
    coproc "./$1" 3>&-
    undo_later stop_running "$COPROC_PID" "${COPROC[1]}"
    echo started >&"${COPROC[1]}"
    read -r line <&"${COPROC[0]}"
    [ "$line" = started ]
}

stop_running() {
    local input=$2
    exec {input}>&-
    wait "$1"
}

@test "a file written a moment ago starts cold, and the device reads all of it" {
    write_now data
    is_controlled data
}

@test "every backend reads a cold file from the device, and a warm one from memory" {
    skip_unless_all_backends_run
    mkfile data "$SIZE"
    for way in "${READING_WAYS[@]}"; do
        # shellcheck disable=SC2086 # several words
        record random-read data 8 --no-repeat $way
        holds ".cache.resident_before == 0 and .totals.device_bytes >= $SIZE"
        [[ $way != *direct ]] || continue
        # shellcheck disable=SC2086
        record random-read data 8 --no-repeat --cache warm $way
        holds '.cache.resident_before == 1 and .totals.device_bytes == 0'
    done
    record prefetch-threads -n 2 data --no-repeat
    holds ".cache.resident_before == 0 and .totals.device_bytes >= $SIZE"
}

@test "the state is that of the region, and of every client's file" {
    mkfile data0 "$SIZE"
    mkfile data1 "$SIZE"
    record sequential-read data0 --cache warm --offset 1000001 --size 1000001
    holds '.cache.resident_before == 1 and .cache.region_bytes == 1000001'
    holds '.totals.device_bytes == 0'

    foreread cache warm data0
    foreread cache evict data1
    record sequential-read 'data{client}' --clients 2 --cache keep
    holds '.cache.resident_before == 0.5'
    record sequential-read 'data{client}' --clients 2
    holds ".cache.resident_before == 0 and .totals.device_bytes >= 2 * $SIZE"
}

@test "eviction leaves other files alone" {
    write_now data
    write_now other
    record sequential-read data
    [ "$(cached_bytes other)" -eq "$SIZE" ]
}

@test "eviction tries again when pages stay" {
    write_now data
    # The first call is the sampler's advice.
    record strace -qq -o log -P "$PWD/data" -e inject=fadvise64:retval=0:when=2..4 \
        sequential-read data
    holds ".cache.resident_before == 0 and .totals.device_bytes >= $SIZE"
    [ "$(grep -c 'DONTNEED.*INJECTED' log)" -eq 3 ]
}

@test "a file that cannot be flushed is not called cold" {
    write_now data
    record -3 strace -qq -o log -e inject=fdatasync:error=EIO sequential-read data
    contains "$stderr" "data: cannot make it cold: Input/output error; pass --cache keep"
}

@test "warm is prepared the same way, whatever was cached" {
    mkfile data "$SIZE"
    for before in evict warm; do
        foreread cache "$before" data
        strace -qq -s0 -o "$before.log" -P "$PWD/data" -e trace=read,fadvise64 \
            sequential-read data --cache warm
    done
    diff evict.log warm.log
    [ "$(sed '1,/DONTNEED/d' warm.log | grep -c '^read.* = 131072$')" -eq 32 ]
}

@test "warm is verified" {
    mkfile data "$SIZE"
    record -3 strace -qq -o log -P "$PWD/data" -e inject=read:retval=4096 \
        sequential-read data --cache warm
    contains "$stderr" "data: cannot make it warm: only 0% stays cached"
}

@test "an empty file among others can be warmed and evicted" {
    touch empty
    run -0 foreread cache warm empty
    run -0 foreread cache evict empty
}

@test "pages that another process has mapped cannot be made cold" {
    run_from cat
    record -3 sequential-read cat
    holds '.status == "skipped" and .totals.elapsed_ns == null'
    contains "$stderr" "Another process has it mapped"
    contains "$stderr" "--cache keep"
    record sequential-read cat --cache warm
    holds '.cache.resident_before == 1'
}

@test "ext4, as root and as nobody" {
    mount_image disk ext4 noatime,commit=17
    is_controlled_by_anyone disk
    holds '.host.filesystem == "ext4"'
    holds '.host.mount_options | split(",") | contains(["rw", "noatime", "commit=17"])'
    holds ".host.read_ahead_kb == $(blockdev --getra "$DEVICE") / 2"
    describes_queue "$DEVICE"
}

@test "ext4, mounted read-only" {
    mount_image disk ext4
    write_now disk/data
    mount -o remount,ro disk
    is_controlled disk/data
}

@test "btrfs, as root and as nobody" {
    mount_image disk btrfs
    is_controlled_by_anyone disk
    holds '.host.filesystem == "btrfs"'
    holds ".host.read_ahead_kb == $(<"/sys/fs/btrfs/$(blkid -po value -s UUID "$DEVICE")/bdi/read_ahead_kb")"
    describes_queue "$DEVICE"
}

@test "overlayfs, as root and as nobody, in either layer" {
    mount_image disk ext4
    mkdir disk/lower
    write_now disk/lower/below
    mount_overlay merged disk
    is_controlled merged/below
    [ ! -e disk/upper/below ]
    is_controlled_by_anyone merged
    holds '.host.filesystem == "overlay"'
}

# evicts_many DIRECTORY COMMAND...: it costs no sync, and one wait at most, besides the clock's.
evicts_many() {
    cat "$1"/* >/dev/null
    strace -qq -o log -e trace=fdatasync,fsync,nanosleep,clock_nanosleep "${@:2}" >out 2>err
    [ "$(grep -c sync log)" -eq 0 ]
    [ "$(grep -c sleep log)" -le 2 ]
}

# Leaves their pages dirty.
write_many() {
    mkdir -p "$1"
    head -c $((200 * 4096)) /dev/urandom | split -b 4096 - "$1/"
}

none_is_cached() {
    [ "$(fincore -nbo RES "$1"/* | sort -u | tr -d ' ')" = 0 ]
}

# many_come_out_cold DIRECTORY: when dirty, and then cheaply when clean.
many_come_out_cold() {
    write_many "$1"
    foreread cache evict "$1"/* >out
    none_is_cached "$1"
    evicts_many "$1" foreread cache evict "$1"/*
    none_is_cached "$1"

    printf '%s,0,4096\n' "$1"/* | sed '1i file,offset,length' >reads.csv
    evicts_many "$1" foreread replay reads.csv --json
    output=$(<out)
    holds '.cache.resident_before == 0 and .totals.device_bytes >= 200 * 4096'
}

@test "many small files are made cold without a sync for each" {
    many_come_out_cold many
}

@test "many small files share one wait where reads in flight, or all pages, are hidden" {
    mount_image disk ext4
    mount_overlay merged disk
    many_come_out_cold merged/many

    admit_nobody
    write_many disk/others
    evicts_many disk/others setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
        ./foreread cache evict disk/others/*
    none_is_cached disk/others
}

@test "tmpfs is never cold, and says what to do" {
    mount_on memory -t tmpfs tmpfs
    admit_nobody
    write_now memory/data
    chown nobody memory/data
    for runner in env as_nobody; do
        record -3 "$runner" sequential-read memory/data
        contains "$stderr" "tmpfs keeps files only in memory; move it to a disk, or pass --cache warm"
        run -3 "$runner" foreread cache evict memory/data
        for state in warm keep; do
            record "$runner" sequential-read memory/data --cache "$state"
            holds '.cache.resident_before == 1 and .totals.device_bytes == 0'
            holds '.host.filesystem == "tmpfs" and .host.device == null'
            warns_only
        done
    done

    truncate -s 1M memory/holes
    record -3 sequential-read memory/holes --cache warm
    contains "$stderr" "tmpfs keeps no pages for holes"
}

@test "tmpfs is never cold behind overlayfs either" {
    mount_on memory -t tmpfs tmpfs
    mount_overlay merged memory
    write_now merged/data
    record -3 sequential-read merged/data
    contains "$stderr" "it lives in memory"

    admit_nobody
    chmod 644 merged/data
    record as_nobody sequential-read merged/data
    warns_only residency_unknown device_not_read
}

@test "a file that claims to be on ZFS is evicted, never sampled, and recorded as unknown" {
    write_now data
    [ "$(printf '\1\0' | od -An -td2 | xargs)" -eq 1 ] || skip "it needs a little-endian CPU"
    # ZFS's magic number goes into f_type.
    record strace -qq -o log -P "$PWD/data" -e inject=fstatfs:poke_exit=@arg2=c12fc12f \
        sequential-read data
    holds '.cache.resident_before == null and .totals.device_bytes == null'
    warns residency_unknown "ZFS has a cache of its own" "--prepare 'zpool export"
    holds '.zfs.record_bytes > 0 and .zfs.arc.machine_wide'
    grep -q DONTNEED log
    [ "$(grep -c '^read(' log)" -eq 0 ]
}

@test "a block device, with its queue in the record" {
    mkfile image "$SIZE"
    attach image --read-only --sector-size 4096
    record sequential-read "$DEVICE" --checksum
    holds ".cache.resident_before == 0 and .totals.device_bytes == $SIZE"
    holds ".totals.checksum == \"$(crc32 <image)\" and .host.filesystem == null"
    holds ".host.read_ahead_kb == $(blockdev --getra "$DEVICE") / 2"
    describes_queue "$DEVICE"
    warns_only

    record sequential-read "$DEVICE" --cache warm
    holds '.cache.resident_before == 1 and .totals.device_bytes == 0'
    record random-read "$DEVICE" 0 100 --backend direct
    holds '.totals.device_bytes == 100 * 8192'
    record -3 random-read "$DEVICE" --backend direct --block-size 512
    contains "$stderr" "alignment of 4096 bytes"
    run -0 foreread cache warm "$DEVICE"
    contains "$output" "when its last user closes it"
}

@test "a mounted block device cannot be made cold" {
    mount_image disk ext4
    record -3 sequential-read "$DEVICE" --size 1M
    contains "$stderr" "It is mounted"
}

@test "the record describes the host, and the CPU's part" {
    mkfile data "$SIZE"
    record random-read data 0 20 --backend direct --work-time 1ms
    holds ".host.kernel == \"$(uname -r)\" and .host.name == \"$(uname -n)\""
    holds ".host.cpus == $(getconf _NPROCESSORS_ONLN)"
    holds ".host.memory_bytes == $(getconf _PHYS_PAGES) * $(getconf PAGESIZE)"
    holds ".host.filesystem == \"$(findmnt -no FSTYPE -T data | tail -1)\""
    holds '.totals | .user_ns + .system_ns > 0 and .voluntary_switches + .involuntary_switches > 0'
    [ "$(uname -m)" = x86_64 ] || return 0
    contains "$(grep -m1 '^model name' /proc/cpuinfo)" ": $(field .host.cpu)"
    holds ".host.virtual == ($(grep -cw hypervisor /proc/cpuinfo) > 0)"
}

@test "a directory gets one line for its regular files, and links are not followed out of it" {
    mkdir -p tree/deep outside empty
    mkfile tree/a 1M
    mkfile tree/deep/b 3M
    mkfile outside/c 1M
    : >tree/nothing
    ln tree/a tree/deep/same
    ln -s ../outside tree/folder
    ln -s ../outside/c tree/file
    ln -s tree link
    mkfifo tree/fifo

    run -0 foreread cache warm link outside/c
    [ "$output" = $'link: 100% of 4 MiB cached, in 3 files\noutside/c: 100% of 1 MiB cached' ]
    run -0 strace -qq -o calls.log -e trace=openat foreread cache evict link/ empty
    [ "$output" = $'link/: 0% of 4 MiB cached, in 3 files\nempty: 0% of 0 B cached, in 0 files' ]
    run -1 grep -E 'outside|folder|/file"|fifo' calls.log
    foreread cache warm tree/a
    run -0 foreread cache status tree
    [ "$output" = "tree: 25.0% of 4 MiB cached, in 3 files" ]
}

@test "a directory's troubles are told once, and do not stop its other files" {
    mkdir tree
    mkfile tree/a 8K
    tee tree/{b,c} <tree/a >out
    run -2 --separate-stderr strace -qq -o calls.log -P tree/b -P tree/c -e trace=openat -e inject=openat:error=EACCES \
        foreread cache evict tree
    [ "$output" = "tree: 0% of 8 KiB cached, in 1 file" ]
    [ "$(grep -c 'Permission denied' <<<"$stderr")" -eq 1 ]
    contains "$stderr" "2 of its files failed"
}
