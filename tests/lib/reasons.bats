#!/usr/bin/env bats
# What a run says of its time, its hints and its disk. `make bench-reasons` has the independent checks.
# shellcheck disable=SC2154 # set by bats's `run`
load ../support/common
load ../support/system
load ../support/cgroup
load ../support/disk
expects_pages_to_stay

slow_disk() {
    mkfile data 16M
    disk_mount data
    disk delay "$1"
}

@test "every backend times each access once, and a hinted one's time has its hints in it" {
    mkfile data 4M
    for way in pread fadvise workers mmap posix_aio null sim; do
        for distance in 0 8; do
            record random-read data $distance 200 --backend $way
            holds '.latency.access.count == 200'
        done
    done
    record random-read data 8 200 --cache warm
    holds '.latency | (.access.mean_ns - .read.mean_ns - .advise.mean_ns) >= -2'
    record random-read data 8 200 --cache warm --work-time 2ms
    holds '.latency.access.p50_ns < 2e6'
    record random-read data 8 200 --timing off
    holds '.latency == {} and .totals.late_hints == null'
    record random-read --backend sim --device latency=1ms,channels=64 --distance 10 --count 1000
    holds '.latency.access | .p50_ns == 0 and .max_ns >= 990000 and .mean_ns < 120000'
}

@test "a hint for a cached block is needless, and readahead is what nobody asked for" {
    mkfile data 16M
    for way in fadvise nowait mmap; do
        skip_unless_runs --backend $way
        record random-read data 8 2048 --backend $way --advice random --cache 25%
        holds '.totals | .hints == 2048 and (.needless_hints - 512 | fabs) <= 20 and .evicted_hints == 0'
    done
    record random-read data 8 500 --cache warm
    holds '.totals | .needless_hints == 500 and .late_hints <= 5 and .unasked_bytes == 0'
    record sequential-read data 8 1 --block-size 1K --size 1M
    holds '.totals | .hints == 1024 and (.needless_hints - 768 | fabs) <= 10'
    record random-read data 0 10 --backend mmap
    holds '.totals | .unasked_bytes >= .device_bytes - 2 * .bytes and .unasked_bytes > 0 and .late_hints == 0'
}

@test "on a slow disk, hints one ahead are all late, and time for them makes none late" {
    slow_disk 3000
    record random-read "$DISK/data" 1 100 --block-size 4K
    holds '.totals | .late_hints >= 80 and .needless_hints == 0 and .asleep_ns > .elapsed_ns / 4'
    holds '.device | .requests >= 100 and .requests <= 104 and .mean_request_bytes < 5000 and .our_share > 0.95'
    holds ".device | .name == \"${DISK_DEVICE##*/}\" and .mean_latency_ns > 2.9e6 and .mean_queue < 1.2"
    holds '.bottleneck == "latency"'
    record random-read "$DISK/data" 16 40 --block-size 4K --work-time 10ms
    holds '.totals.late_hints <= 3 and .bottleneck == "cpu"'
}

@test "a run names no limit that others' reads could explain, or that it cannot see" {
    slow_disk 3000
    record random-read "$DISK/data" 1 100 --neighbour 300
    holds '.device.our_share < 0.8 and .bottleneck == null'
    record random-read "$DISK/data" 1 2
    holds '.device.busy_share == null and (.bottleneck == null or .totals.elapsed_ns >= 5e7)'
    record random-read "$DISK/data" 1 20 --rate 100
    holds '.totals.asleep_ns == null and .bottleneck == null'
    record random-read data --backend sim --distance 4
    holds '.device == null and .bottleneck == null and .totals.asleep_ns == null and .totals.unasked_bytes == null'
}

@test "the disk's counts leave out a ramp, and go on over passes" {
    slow_disk 1000
    record random-read "$DISK/data" 4 1e9 --backend workers --direct --ramp 200ms --time 200ms
    holds '(.device.requests - .totals.accesses | fabs) <= 12'
    record random-read "$DISK/data" 4 384 --size 1M --advice random
    holds '.cache.renewals == 2 and (.device.requests - 384 | fabs) <= 8 and .totals.needless_hints == 0'
}

@test "a disk at its cap is the limit" {
    skip_unless_limits blkio
    mount_image disk ext4
    mkfile disk/data 8M
    record "$LIMIT" --iops 200 --device-of disk -- random-read disk/data 2 200 --backend workers --direct
    holds '.bottleneck == "device"'
}

# bats test_tags=unsanitized
@test "a run that fetches each block twice counts its hints as evicted, and blames memory" {
    skip_unless_limits memory
    mkfile data 64M
    record "$LIMIT" --memory 12M -- random-read data 4000 4000 --block-size 16K --advice random
    holds '.totals | .evicted_hints > 0.8 * .hints and .late_hints < 0.2 * .hints and .unasked_bytes < .bytes / 10'
    holds '.bottleneck == "memory"'
}

@test "a partition and btrfs show their whole disk, and an overlay shows none" {
    skip_unless_mounts
    shows_disk() {
        mkfile "$1/data" 4M
        record random-read "$1/data" 4 200 --advice random
        holds ".device | .name == \"${DEVICE##*/}\" and (.bytes - 200 * 8192 | fabs) < 100000 and .our_share > 0.95"
    }
    truncate -s 64M image
    attach image
    addpart "$DEVICE" 1 2048 120000
    IFS=: read -r major minor <"/sys/class/block/${DEVICE##*/}p1/dev"
    mknod part b "$major" "$minor"
    mkfs.ext4 -q part
    mount_on disk -t ext4 part
    shows_disk disk
    holds '.host.device | endswith("p1")'

    mount_overlay merged disk/layers
    mkfile merged/data 1M
    record random-read merged/data 4 50
    holds '.host.filesystem == "overlay" and .device == null'

    grep -qw btrfs /proc/filesystems || skip "the kernel has no btrfs"
    mount_image tree btrfs
    shows_disk tree
}

@test "the summary comes last and fits a terminal, and --quiet prints only that" {
    mkfile data 64M
    sequential-read data 16 1 --seed 1 --quiet >quiet
    sequential-read data 16 1 --seed 1 >whole
    [ "$(wc -l <quiet)" -le 20 ]
    run -1 grep Distribution quiet
    sed -n '/^  rate/,$p' quiet >summary
    run -1 grep '.\{81\}' summary
    [ "$(sed -n '/^sequential-read/,/^  rate/p' whole | cut -c-12)" = "$(sed '/^  rate/q' quiet | cut -c-12)" ]
    [ "$(sed -n '/^sequential-read/,$p' whole | grep -c Distribution)" -eq 0 ]
}

@test "a hinted forward scan shows its small requests, and that they displaced readahead" {
    slow_disk 0
    run -0 sequential-read "$DISK/data" 1 1 --quiet
    contains "$output" "reads of 8"
    contains "$output" "the hints displaced the kernel's readahead"
    run -0 sequential-read "$DISK/data" 0 1 --quiet
    contains "$output" "readahead made the requests"
}
