#!/usr/bin/env bats
# OpenZFS 2.3 on Linux 6.12.
# shellcheck disable=SC2154 # from guest.bash and bats
load ../../support/common
load ../../support/system
load ../../support/guest
load ../../support/guest_zfs

setup_file() {
    boot_zfs 6.12
}

@test "without root, a cold run's record has the misses that the ARC and the disk counted" {
    a_cold_run_has_the_arcs_misses 2.3
}

@test "a cold or direct run that the ARC served says so" {
    a_run_that_the_arc_served_says_so
}

@test "records that are larger than the reads are named, and do not pass for a cache" {
    large_records_are_named
}

@test "cache evict claims no success" {
    eviction_claims_no_success
}

@test "--advice random is said to be ignored" {
    random_advice_is_said_to_be_ignored
}

@test "tune advises only from cold runs" {
    tune_advises_only_from_cold_runs
}

@test "a sweep prepares each run" {
    a_sweep_prepares_each_run
}

@test "hints become prefetches" {
    record guest random-read /mnt/data 20 300 --no-repeat "${COLD[@]}"
    holds '.zfs.arc.prefetch_misses >= 290 and .zfs.arc.demand_misses < 10'
    warns_only residency_unknown
}

@test "direct reads of part of a record are allowed, and pass the ARC by" {
    guest eval "$EMPTY_THE_ARC"
    counted guest random-read /mnt/wide 0 50 --backend direct
    [ "$fetched" -ge $((50 * 8192)) ]
    holds '.zfs.arc.hits == 0 and .zfs.arc.misses == 0'
    warns_only residency_unknown
    record -3 guest random-read /mnt/wide 0 50 --backend direct --block-size 512
}

@test "where the dataset turns direct reads off, they draw option_ignored" {
    guest zfs set direct=disabled tank
    record guest random-read /mnt/data 0 50 --backend direct "${COLD[@]}"
    guest zfs inherit direct tank
    warns option_ignored "the dataset's 'direct' property"
}

@test "sequential advice fetches data before the clock starts, so the run is not cold" {
    guest eval "$EMPTY_THE_ARC"
    counted -3 guest sequential-read /mnt/data --size 8K --advice sequential
    [ "$fetched" -gt $((1024 * 1024)) ]
    warns cache_disturbed "sequential advice"
}

@test "the experiment on ZFS runs, and its page says that it is emulated" {
    "$ROOT/scripts/experiments/run.sh" --scale quick --dir . --output results 21
    grep -q '| EMULATED: ' results/21-zfs.md
    output=$(zcat results/records/*.gz | jq -s .)
    holds 'length == 6 and all(.status == "ok" and .zfs.arc.misses >= 20 and .labels.emulated == "qemu")'
}

@test "whatif does not take runs that the ARC served for cold ones" {
    whatif_on_zfs --repeat 1
    holds '.reason == "not_cold" and .waiting_share == null'
}
