# The checks that each kernel's guest must pass.
# shellcheck disable=SC2154,SC2086 # from guest.bash and bats; a command is several words

# device_bytes_are_true FILESYSTEM
device_bytes_are_true() {
    local command checksums=()
    guest eval "umount /mnt; make_filesystem $1 && foreread mkfile /mnt/data 32M"
    guest sequential-read /mnt/data --size 8K # loads the programs' and the file's metadata
    for command in "sequential-read /mnt/data 0" "sequential-read /mnt/data 8 --backend io_uring --direct" \
        "sequential-read /mnt/data 8 --backend mmap" "random-read /mnt/data 20 2000" \
        "random-read /mnt/data 20 2000 --backend workers" "random-read /mnt/data 20 2000 --backend libaio --direct" \
        "prefetch-threads -n 2 /mnt/data 20 2000"; do
        counted guest $command --seed 1 --checksum
        holds ".host.filesystem == \"$1\" and .cache.resident_before == 0 and .zfs == null"
        holds "(.totals.device_bytes / $fetched - 1 | fabs) < 0.01"
        holds ".device | (.bytes / $fetched - 1 | fabs) < 0.01 and .our_share > 0.99"
        warns_only
        checksums+=("$(field .totals.checksum)")
    done
    [ "$(printf '%s\n' "${checksums[@]}" | uniq | wc -l)" -eq 2 ] # the scans', and the random reads'

    record guest sequential-read /mnt/data --cache warm
    holds '.cache.resident_before == 1 and .totals.device_bytes == 0'
}

nfs_claims_no_device() {
    guest eval 'umount /mnt; make_filesystem ext4 && foreread mkfile /mnt/data 8M && make_nfs'
    guest foreread cache warm /mnt/data
    for options in "20 200" "0 200 --backend direct"; do
        counted guest random-read /nfs/data $options
        [ "$fetched" -eq 0 ]
        holds '.totals.device_bytes == null and .cache.served == null and .device == null'
        warns server_cache "may have answered from its own cache"
    done
    run -0 guest random-read /nfs/data 20 200
    contains "$output" "bytes from the device unknown"
    run -0 guest foreread cache evict /nfs/data
    contains "$output" "its server may still have it cached"

    counted guest random-read /nfs/data 20 200 --no-repeat --prepare 'foreread cache evict /mnt/data'
    [ "$fetched" -ge $((200 * 8192)) ]
    record guest random-read /nfs/data 20 200 --cache warm
    warns_only
    guest eval 'umount /nfs && rpc.nfsd 0 && exportfs -uaf'
}

limits_hold_under_cgroup_v2() {
    guest eval 'grep -q " /mnt " /proc/mounts || make_filesystem ext4; foreread mkfile /mnt/large 192M'
    local limited=(guest limit.sh --memory 32M --)
    record "${limited[@]}" random-read /mnt/large 16 8000 --no-repeat --advice random
    holds '.host.memory_limit_bytes == 32 * 1048576 and .totals.device_bytes < 1.1 * .totals.bytes'
    warns_only
    record "${limited[@]}" random-read /mnt/large 6000 12000 --no-repeat --advice random
    holds '.totals.device_bytes >= 1.5 * .totals.bytes'
    warns thrashing
    record -3 "${limited[@]}" random-read /mnt/large 8192 --backend io_uring
    contains "$stderr" "32 MiB"

    record guest limit.sh --iops 100 --device-of /mnt/large -- random-read /mnt/large 0 1000000 --backend direct --time 2s
    holds '.host.iops_limit == 100 and .totals.reads < 100 * (.totals.elapsed_ns / 1e9 + 0.3)'
    run -7 guest limit.sh --memory 32M -- sh -c 'exit 7'
    run -3 without_root limit.sh --memory 32M -- true
    run -0 guest find /sys/fs/cgroup -mindepth 1 -type d
    [ -z "$output" ]
}

# Linux has no cachestat before 6.5.
programs_are_watched() {
    local mapped=(random-read /mnt/data 0 200 --no-repeat --seed 1 --backend mmap --block-size 4K --advice random)
    watched() {
        run -0 --separate-stderr "$1" foreread whatif --json --repeat 1 --distance 8 -- "${mapped[@]}" --cache keep
        holds '.recording.page_bytes == 200 * 4096 and .unseen_share < 0.1 and .prefetch.device_bytes >= 200 * 4096'
    }
    guest eval "umount /mnt; make_filesystem ext4 && foreread mkfile /mnt/data 32M && chmod 666 /mnt/data"
    watched without_root

    # Only its owner, or root, can tell the pages that were touched from readahead.
    guest chown nobody /mnt/data
    for user in guest without_root; do
        watched $user
        holds '.recording.faults == 200'
    done
}
