#!/usr/bin/env bats
# Each warning comes when it should, with its cause and remedy, and a sound run draws none.
# shellcheck disable=SC2154,SC2086 # bats sets $stderr; a way of reading is several words
load ../support/common
load ../support/system
expects_pages_to_stay

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkfile data 2M
}

# is_sound COMMAND...: the consumer's work makes 256 accesses long enough to time.
is_sound() {
    record "$@" --work-time 200us
    holds '[.warnings[].code] - ["cpus_shared"] == []' # other tests run at the same time
    [ "$(grep -vc 'cpus_shared\|^$' <<<"$stderr")" -eq 0 ]
}

@test "a sound run prints no warning" {
    skip_unless_all_backends_run
    for way in "--backend fadvise" "--backend io_uring" "--backend libaio --direct" \
        "--backend workers"; do
        is_sound random-read data 8 256 $way
    done
    is_sound random-read data 0 256 --backend direct --size 8K
    is_sound random-read data 0 256 --cache warm --size 8K
    is_sound sequential-read data 8 -1
    is_sound sequential-read data --block-size 512 --size 128K
    is_sound sequential-read data --backend null
    is_sound prefetch-threads data --no-repeat
}

@test "every code has a test" {
    codes=$(sed -n 's/.* X([A-Z_]*, "\([a-z_]*\)".*/\1/p' "$ROOT/src/lib/base/warning.h")
    contains "$codes" sparse_file
    for code in $codes; do
        grep -rq "warns $code \|warning $code\|\.code == \"$code\"\|FRD_WARN_${code^^}" "$ROOT/tests" || fail "none for $code"
    done
}

@test "distance_ignored" {
    record sequential-read data 8 --backend pread
    warns distance_ignored "distance 8 changes nothing" "choose fadvise, io_uring"
    warns_only distance_ignored
}

@test "option_ignored" {
    for option in "--async always" --sqpoll "--task-work coop" "--register-buffers on" \
        "--register-files on" "--batch 4" --no-repeat; do
        record sequential-read data $option
        warns option_ignored "${option% *} changes nothing" "it needs"
    done
    record sequential-read data --backend null --checksum
    warns option_ignored --checksum "a backend that reads"
    record sequential-read data --backend direct --cache warm
    warns option_ignored "--cache warm" "without O_DIRECT"
    record prefetch-threads data 0 10
    warns option_ignored "the threads have nothing to do" "-n 0"
}

@test "combine_limited" {
    record sequential-read data 4 --combine 8
    warns combine_limited "distance 4" "raise the distance"
    record sequential-read data 8 --combine 8
    warns_only
}

@test "libaio_buffered" {
    skip_unless_runs --backend libaio
    record sequential-read data 8 --backend libaio
    warns libaio_buffered "nothing overlaps" "add --direct"
}

@test "buffers_unregistered" {
    skip_unless_runs --backend io_uring --direct --register-buffers on
    record strace -qq -o log -e inject=io_uring_register:error=ENOMEM \
        sequential-read data 8 --backend io_uring --direct --register-files off
    warns buffers_unregistered "Cannot allocate memory" "ulimit -l"
    holds '.engine.io_uring.registered_buffers == false'
}

@test "sparse_file goes by the region, cached or not" {
    truncate -s 8M data
    for state in cold:3 warm:0 keep:0; do
        record "-${state#*:}" sequential-read data --cache "${state%:*}"
        warns sparse_file "data is sparse: 75.0%" "foreread mkfile"
    done
    record sequential-read data --size 2M
    warns_only
}

@test "sparse_file without FIEMAP" {
    truncate -s 8M data
    record -3 strace -qq -o log -P "$PWD/data" -e inject=ioctl:error=EOPNOTSUPP sequential-read data
    warns sparse_file "75.0%"
}

@test "unwritten_file, cached or not, until it is written" {
    fallocate -l 4M data || skip "this filesystem has no fallocate"
    for state in cold:3 warm:0 keep:0; do
        record "-${state#*:}" sequential-read data --cache "${state%:*}"
        warns unwritten_file "50.0% of the region was never written" "foreread mkfile"
    done
    dd if=/dev/urandom of=data bs=1M count=4 conv=notrunc status=none
    record sequential-read data
    warns_only
}

@test "zero_filled, but not for a header of zeros" {
    head -c 2M /dev/zero >zeros
    for state in cold warm keep; do
        record sequential-read zeros --cache "$state"
        warns zero_filled "zeros holds only zeros" "foreread mkfile"
    done
    dd if=/dev/zero of=data bs=256K count=1 conv=notrunc status=none
    record sequential-read data
    warns_only
}

# sampling_leaves_cold FILE
sampling_leaves_cold() {
    foreread cache evict "$1"
    for state in keep cold; do
        record sequential-read "$1" --cache "$state"
        holds '.cache.resident_before == 0'
        foreread cache evict "$1"
    done
}

@test "sampling does not warm the file" {
    head -c 2M /dev/zero >zeros
    head -c 100 /dev/zero >tiny
    for file in data zeros tiny; do
        sampling_leaves_cold "$file"
    done
}

@test "sampling does not warm a file whose direct reads go through the cache" {
    mount_image packed btrfs compress
    mount_image journalled ext4 data=journal
    mount_image plain btrfs
    for disk in packed journalled plain; do
        head -c 2M /dev/zero >"$disk/zeros"
        head -c 100 /dev/zero >"$disk/tiny"
        sync -f "$disk"
        sampling_leaves_cold "$disk/zeros"
        sampling_leaves_cold "$disk/tiny"
    done
}

@test "cache_disturbed" {
    mv data data0
    mkfile data1 2M
    record interrupted_by 'cksum data0' fdatasync data1 sequential-read 'data{client}' --clients 2
    warns cache_disturbed "50.0% of the region was cached" "stop whatever else"
    holds '.cache.resident_before == 0.5'
}

@test "device_not_read, when another process fills the cache" {
    record -3 interrupted_by 'cksum data' pread64 data sequential-read data --advice random
    warns device_not_read "of the 2 MiB that a cold run must fetch" "plain disk"
    warns_only device_not_read
}

@test "warm_read_device" {
    record -3 interrupted_by 'foreread cache evict data' pread64 data sequential-read data --cache warm
    warns warm_read_device "pages were evicted" "--size"
    warns_only warm_read_device
}

@test "mostly_repeats, from where half of the reads repeat" {
    record random-read data 0 380 --seed 1 --no-repeat=off
    warns_only
    record random-read data 0 440 --no-repeat=off
    warns mostly_repeats "about 52.2% of the reads" "--no-repeat"
    record random-read data 0 220 --clients 2 --no-repeat=off
    warns mostly_repeats "about 52.2% of the reads"
    foreread cache evict data
    record prefetch-threads data --no-repeat --loops 4 --cache keep
    warns mostly_repeats "about 75.0% of the reads"
}

@test "mostly_repeats, for small blocks that share pages" {
    record random-read data --no-repeat --block-size 512
    warns mostly_repeats "about 87.5% of the reads" "blocks of a page"
    record random-read data 0 200 --block-size 512
    warns_only
}

@test "mostly_repeats, for a cold scan that is cold only once" {
    foreread cache evict data
    record sequential-read data --loops 4 --cache keep
    warns mostly_repeats "about 75.0% of the reads" "--cache cold"
    record sequential-read data --clients 4
    warns mostly_repeats "about 75.0% of the reads" "{client}"
    record sequential-read data --loops 4 --cache warm
    warns_only
}

@test "short_run comes exactly when the run took under 50 ms" {
    for work in 0 45ms 50ms; do
        record random-read data 0 1 --cache warm --work-time "$work"
        holds '(.totals.elapsed_ns < 50e6) == any(.warnings[]; .code == "short_run")'
        [ "$(field '.totals.elapsed_ns < 50e6')" = false ] || warns short_run "50 ms" "make more reads"
    done
}

@test "file_changed, by growing or in place" {
    for change in 'echo more >>data' 'echo other 1<>data'; do
        touch -d yesterday data
        record interrupted_by "$change" pread64 data sequential-read data
        warns file_changed "data changed during the run" "nothing else uses"
    done
}

@test "the text output has the warnings too, on standard error" {
    truncate -s 8M data
    run -0 --separate-stderr sequential-read data --cache keep
    contains "$stderr" "[sparse_file]"
    [[ $output != *warning* ]]
}

@test "option_ignored names every option that nothing reads, or that has nothing to do" {
    record random-read data 8 100 --workers 32 --order completion
    warns option_ignored "--workers changes nothing here; it needs --backend workers" \
        "--order changes nothing here; it needs an asynchronous backend"
    record random-read data 0 100 --backend direct --advice random
    warns option_ignored --advice "without O_DIRECT"
    record random-read data 4 100 --backend workers --batch 8
    warns option_ignored --batch "this distance allows 4"
    record prefetch-threads data -n 0 -f --count 100
    warns option_ignored --hint "-n 1 or more"
    record foreread stream --backend sim --device cloud --workers 4 --count 10
    warns option_ignored "--device cloud,workers=4"
    record random-read data 8 10 --combine 4 --seed 1
    warns option_ignored --combine "blocks that adjoin"

    # A default is no request, and the baseline of the threads is no mistake.
    record random-read data 8 100 --workers 3 --order stream
    warns_only
    record prefetch-threads data -n 0 --count 100
    warns_only
}

@test "figures that a backend cannot reach are not reported" {
    record foreread stream data --policy auto --backend direct --pattern random --count 200
    warns distance_ignored "the distance that auto chooses"
    holds '.totals | .mean_distance == 0 and .max_distance == 0'
    record random-read data 16 500 --backend null
    holds '.totals | .mean_distance > 15 and .mean_outstanding == 1 and .max_outstanding == 1'
}

@test "waits for another client's pread have a histogram of their own" {
    record strace -qq -f -o log -P "$PWD/data" -e inject=pread64:delay_exit=5000 \
        foreread stream data --backend pread --pool 1M --clients 2 --count 20
    holds '.totals.waits == null and .latency.stall == null and .latency.pool_wait.count > 0'
}

@test "schedule_overhead" {
    record random-read data 0 20000 --cache warm --block-size 64 --schedule events
    warns schedule_overhead "run without --schedule"
    record foreread stream --backend sim --count 20000 --schedule events
    warns_only
}

@test "cpus_shared, but not when the clients only wait for one another" {
    [ "$(cut -d' ' -f3 /proc/self/schedstat)" -gt 0 ] || skip "the kernel keeps no schedstat"
    cpu=$(taskset -cp $$ | sed 's/.*: //; s/[,-].*//')
    timeout 20 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    record random-read data 0 1e15 --backend null --time 400ms --cpus "$cpu"
    kill $!
    warns cpus_shared "waiting for a CPU" "--cpus"
    holds '.totals | .cpu_wait_ns > 0 and .other_cpu_ns > 0'

    record random-read data 0 1e15 --backend null --time 200ms --cpus "$cpu" --clients 2
    holds '.totals.other_cpu_ns > .totals.elapsed_ns / 10 or .warnings == []'
}

@test "the text of a cold run says what share came from the cache" {
    run -0 --separate-stderr sequential-read data --clients 2
    [[ $output =~ "cached    at least "(49\.|50\.0) ]]
    record sequential-read data --clients 2
    holds '.cache.served | . > 0.45 and . <= 0.5'
    run -0 --separate-stderr sequential-read data
    [[ $output != *"cached  "* ]]
    record sequential-read data --backend direct --loops 2
    holds '.cache.served == 0'
    record sequential-read data --cache warm
    holds '.cache.served == null'
}

@test "a ramp that has cached the file is noticed" {
    printf '%s\n' '[a]' filename=data rw=randread norandommap time_based ramp_time=400ms runtime=100ms \
        bs=256k >ramp.fio
    record foreread job ramp.fio
    warns mostly_repeats "ramp_time"
    warns_only mostly_repeats
    holds '.cache.served > 0.5'
}

@test "sections that share a file are judged as clients that share it" {
    printf '%s\n' '[global]' filename=data rw=randread thinktime=50 '[a]' '[b]' '[c]' '[d]' >four.fio
    record foreread job four.fio
    holds '.cache.region_bytes == 2097152 and .totals.bytes == 4 * 2097152'
    holds '(.cache.served - 1 + .totals.device_bytes / .totals.bytes | fabs) < 1e-6 and .jobs[0].cache.served == null'
    warns mostly_repeats "sections that run at once"
    warns_only mostly_repeats

    printf '%s\n' '[global]' filename=data size=1m '[a]' '[b]' stonewall offset=512k >stages.fio
    record foreread job stages.fio
    holds '.cache.region_bytes == 1536 * 1024 and .jobs[1].cache.region_bytes == 1048576'
}
