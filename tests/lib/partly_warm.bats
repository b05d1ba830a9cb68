#!/usr/bin/env bats
# --cache N%: which pages are resident at the start, and what the checks make of the hits.
# shellcheck disable=SC2154 # bats sets $stderr
load ../support/common
load ../support/system
expects_pages_to_stay

PATH=$ROOT/scripts:$PATH
DATA=$BATS_FILE_TMPDIR/data

setup_file() {
    mkfile "$DATA" 8M
}

# warmed SHARE SEED: the offset of each 8K block that set-up reads.
warmed() {
    strace -qq -s0 -o log -P "$DATA" -e trace=fadvise64 \
        random-read "$DATA" 0 1 --cache "$1" --seed "$2" >/dev/null 2>&1
    awk -F', ' '/WILLNEED/ { for (at = $2; at < $2 + $3; at += 8192) print at }' log | sort
}

@test "the share is resident in whole blocks, and just the rest comes from the device" {
    local share
    for share in 0 12.5 75 100; do
        record random-read "$DATA" 8 1024 --no-repeat --advice random --cache "$share%"
        holds ".params.cache == \"$share%\" and .cache.requested == \"$share%\""
        holds ".cache.resident_before == $share / 100"
        holds "(.totals.device_bytes / .totals.bytes - (1 - $share / 100) | fabs) < 0.02"
        warns_only
    done

    # Hits are no more common early in a shuffle than late.
    record random-read "$DATA" 0 512 --no-repeat --advice random --cache 50% --seed 1
    holds '.cache.served > 0.42 and .cache.served < 0.58'
}

@test "the seed chooses the blocks, and a larger share keeps those of a smaller" {
    warmed 25% 1 >quarter
    [ "$(wc -l <quarter)" -eq 256 ]
    warmed 25% 1 | cmp - quarter
    [ "$(warmed 50% 1 | comm -12 - quarter | wc -l)" -eq 256 ]
    [ "$(warmed 25% 2 | comm -12 - quarter | wc -l)" -lt 128 ]
}

@test "every kind of run gets its share, whatever its blocks and its region" {
    local words
    printf '[global]\nfilename=%s\nrw=randread\nsize=4m\n[a]\nnumjobs=2\n[b]\nbs=8k\n[c]\noffset=4m\n' "$DATA" >three.fio
    { echo file,offset,length && seq -f "$DATA,%.0f,8192" 0 16384 8000000; } >reads.csv
    while read -ra words; do
        record "${words[@]}" --cache 30%
        holds '(.cache.resident_before - 0.3 | fabs) < 0.01'
        holds 'all(.warnings[].code; . != "cache_disturbed" and . != "device_not_read")'
    done <<END
sequential-read $DATA 4 -1 --offset 1000 --size 3M --block-size 1000
random-read $DATA 4 100 --block-size 1K-20K --clients 2
prefetch-threads $DATA 4 100
foreread stream $DATA --policy pg18 --backend workers --pool 1M
foreread replay reads.csv
foreread job three.fio
END
}

@test "a share that was missed, holes, repeats and O_DIRECT still draw their warnings" {
    record random-read "$DATA" 0 1 --size 16K --cache 25%
    warns cache_disturbed "and not 25.0%"
    record random-read "$DATA" 0 5000 --cache 50% --no-repeat=off
    warns mostly_repeats
    record random-read "$DATA" 0 20 --cache 99% --seed 1 # so few reads may all hit
    warns_only
    truncate -s 8M holes
    record -3 random-read holes 0 1024 --cache 50%
    warns device_not_read "of the 4 MiB that a partly warm run must fetch"
    record random-read "$DATA" 0 20 --backend null --cache 50%
    warns option_ignored "--cache 50% changes nothing"
    skip_unless_runs --direct
    record random-read "$DATA" 0 20 --backend direct --cache 50%
    warns option_ignored "--cache 50% changes nothing"
}

@test "a bad share is refused, and so is a file that cannot be evicted" {
    local share
    for share in 101% -1% % 1.234% 1e1% 5.% 50%%; do
        run -2 random-read "$DATA" --cache "$share"
        contains "$output" "cannot use '$share'; write a share from 0% to 100%"
    done
    run -2 random-read "$DATA" --cache 50
    contains "$output" "or a share such as 90%"
    mount_on memory -t tmpfs none
    mkfile memory/data 1M
    run -3 random-read memory/data --cache 50%
    contains "$output" "tmpfs keeps files only in memory"
}

@test "a sweep varies the share, and the report puts the shares in order" {
    skip_unless_built_with jansson
    sweep.sh -r 1 -o runs.jsonl cache=99.5%,5%,99.25%,100% -- random-read "$DATA" 4 50 --cache '{cache}' >/dev/null
    [ "$(foreread report --format csv runs.jsonl | cut -d, -f1 | xargs)" = "cache 5% 99.25% 99.5% 100%" ]
}
