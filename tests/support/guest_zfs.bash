# The checks that hold for every version of ZFS. Each version's own file has the others.
# shellcheck disable=SC2154,SC2086 # from guest.bash and bats; a set of options is several words

EMPTY_THE_ARC='zpool export tank && zpool import -d /dev/dm-0 tank'
COLD=(--prepare "$EMPTY_THE_ARC")

# boot_zfs KERNEL [OPTION]...
boot_zfs() {
    boot --zfs --kernel "$@"
    guest eval 'make_pool recordsize=8k && foreread mkfile /mnt/data 32M &&
        zfs set recordsize=128k tank && foreread mkfile /mnt/wide 64M && chmod 644 /mnt/* && delay_reads 10'
}

# arc_count NAME
arc_count() {
    guest awk "\$1 == \"$1\" { print \$3 }" /proc/spl/kstat/zfs/arcstats
}

# The misses of the record in $output, in records, are what the disk supplied. Metadata adds a little.
misses_match_the_disk() {
    holds "(.zfs.arc.misses * .zfs.record_bytes) as \$bytes | \$bytes > 0 and
        $fetched >= \$bytes and $fetched < \$bytes + 1048576"
}

# a_cold_run_has_the_arcs_misses VERSION
a_cold_run_has_the_arcs_misses() {
    local before
    guest eval "$EMPTY_THE_ARC"
    before=$(arc_count demand_data_misses)
    counted without_root random-read /mnt/data 0 300 --seed 1 --no-repeat
    holds ".zfs | (.version | startswith(\"$1.\")) and .record_bytes == 8192 and .arc.machine_wide"
    holds ".zfs.arc.demand_misses == $(($(arc_count demand_data_misses) - before))"
    holds '.cache.resident_before == null and .cache.served < 0.02 and .totals.device_bytes == null'
    misses_match_the_disk
    warns_only residency_unknown
    [[ $stderr != *primarycache* ]]
}

a_run_that_the_arc_served_says_so() {
    guest random-read /mnt/data 0 300 --seed 1 --no-repeat "${COLD[@]}"
    for options in "--backend pread" "--backend direct" "--backend workers --direct"; do
        counted -3 without_root random-read /mnt/data 0 300 --seed 1 --no-repeat $options
        [ "$fetched" -eq 0 ]
        holds '.zfs.arc.misses == 0 and .zfs.arc.hits >= 300 and .cache.served == 1'
        holds '.status == "skipped"'
        contains "$stderr" "--prepare 'zpool export"
    done
    guest eval 'printf "[a]\nfilename=/mnt/data\nrw=randread\nbs=8k\nsize=800k\nfadvise_hint=0\n" >a.fio'
    record guest foreread job a.fio "${COLD[@]}"
    holds '.zfs.arc.misses >= 100 and .zfs == .jobs[0].zfs'
    warns_only residency_unknown
    record -3 guest foreread job a.fio
    contains "$stderr" "must fetch 100 records"

    # Half of the reads are those of the earlier run.
    guest random-read /mnt/data 0 100 --seed 2 --no-repeat "${COLD[@]}"
    record guest random-read /mnt/data 0 200 --seed 2 --no-repeat
    holds '.cache.served | . > 0.4 and . <= 0.5'
}

large_records_are_named() {
    guest eval "$EMPTY_THE_ARC"
    counted guest random-read /mnt/wide 0 300 --seed 1
    holds '.zfs.record_bytes == 131072 and .cache.served < 0.02'
    misses_match_the_disk
    warns_only residency_unknown
    run -3 guest random-read /mnt/wide 0 300 --seed 1
    contains "$output" "records of 128 KiB"
    contains "$output" "this was no cold run"

    record guest sequential-read /mnt/wide 0 backward --size 4M "${COLD[@]}"
    warns_only residency_unknown
}

eviction_claims_no_success() {
    run -3 without_root foreread cache evict /mnt/data
    contains "$output" "cannot evict it from ZFS's own cache"
    run -0 without_root foreread cache status /mnt/data
    contains "$output" "unknown how much"
}

random_advice_is_said_to_be_ignored() {
    record guest sequential-read /mnt/data --size 4M --advice random "${COLD[@]}"
    holds '.zfs.arc.prefetch_misses > 100'
    warns option_ignored "reads ahead as it would without it"
}

tune_advises_only_from_cold_runs() {
    record -3 without_root foreread tune /mnt/data --budget 20s
    contains "$stderr" "advice needs cold ones"
    holds '[.postgresql[]?.value] | all(. == null)'

    record guest foreread tune /mnt/data --budget 6s --backend workers --save /tmp/tune.jsonl "${COLD[@]}"
    output=$(guest cat /tmp/tune.jsonl | jq -s 'map(select(.params.direct | not))')
    holds 'length >= 2 and all(.cache.served < 0.2 and .params.prepare != null)'
}

a_sweep_prepares_each_run() {
    guest sweep.sh -r 2 -o /tmp/sweep.jsonl distance=0,8 -- \
        random-read /mnt/data '{distance}' 50 --seed 1 --no-repeat --backend workers "${COLD[@]}"
    output=$(guest cat /tmp/sweep.jsonl | jq -s .)
    holds 'length == 4 and all(.zfs.arc.misses >= 50)'
}

# whatif_on_zfs OPTION...: leaves the record in $output.
whatif_on_zfs() {
    run -0 --separate-stderr guest foreread whatif --json --distance 16 "$@" -- \
        random-read /mnt/data 0 200 --no-repeat --seed 1 --cache keep
    holds '.recording.reads >= 200 and .cold.device_bytes == null and .verdict != "little_to_gain"'
}
