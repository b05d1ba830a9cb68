#!/usr/bin/env bats
# foreread report: grouping, comparing, reading and the formats.
# shellcheck disable=SC2154,SC2016 # set by bats's `run`; jq's and labels' own dollars and backticks
load ../../support/common
load ../../support/report

@test "cells get a median, an interval and a time relative to the smallest distance" {
    distances >r
    same "$(dimensions r)" distance
    same "$(columns distance,runs,median_ns,low_ns,high_ns,confidence r | cut -d' ' -f1)" \
        0,5,100000000,98000000,102000000,0.9375
    same "$(columns distance,relative,verdict,answer r)" \
        "0,1,baseline, 4,0.5,faster, 16,0.21,faster,use 64,0.2,faster,as_good "
    same "$(columns verdict --baseline distance=64 r)" "slower slower noise baseline "
    says "Use fadvise at distance 16. It is 4.76 times (4.35-5.26) as fast as plain reading. As good: fadvise at distance 64." r
    contains "$output" "93.75%"
    same "$(awk 'length > 78' <<<"$output")" ""
}

@test "percentiles and CPU are medians of the runs, and null stays unknown" {
    runs '.latency.access += {p50_ns: ($ms | tonumber), p99_ns: 70, p999_ns: null} |
        .totals += {user_ns: 5, system_ns: ($ms | tonumber)}' 10 90 20 >r
    same "$(columns p50_ns,p99_ns,p999_ns,cpu_ns r)" "20,70,,25 "
    runs '.latency = {} | .totals.user_ns = null' 10 >r
    same "$(columns median_ns,p50_ns,cpu_ns r)" "10000000,, "
}

@test "too few repeats give no interval, no verdict and no advice" {
    { runs . 100 101 102 103 && runs '.params.distance = 8' 10 11 12 13; } >r
    same "$(columns low_ns,relative_low,verdict,answer,more_rounds r)" ",,baseline,cannot_tell,1 ,,,, "
    says "Cannot tell; about 1 more round would." r
}

@test "a label and the param that it repeats are one dimension, under either spelling" {
    mkfile data 256K
    for size in 4K 16K; do
        for direction in forward backward; do
            sequential-read data 0 $direction --block-size $size --work-time 1us --json \
                --label block-size=$size --label direction=$direction --label work-time=1us
        done
    done >r 2>/dev/null
    same "$(columns block-size,direction r)" "4K,backward 16K,backward 4K,forward 16K,forward "
    for spelling in block-size=16K block_size=16384 block_size=16kib; do
        same "$(columns verdict --baseline $spelling r)" " baseline  baseline "
    done
    same "$(columns direction,verdict --baseline direction=1 r)" \
        "backward, forward,baseline backward, forward,baseline "
    says -2 "there are 4K, 16K" --baseline block-size=8K r
    says -2 "choose from" --baseline colour=red r
}

@test "a param that follows another is explained, and is no column" {
    { around '.params.backend = "pread"' 10 && around '.params += {backend: "direct", direct: true}' 30; } >r
    same "$(dimensions r)" backend
    says "direct follows backend: true for direct; false for pread" r
    same "$(columns backend,relative --baseline direct=false r)" "direct,3 pread,1 "
}

@test "a lone baseline cell serves every other" {
    around '.params.backend = "pread"' 100 >r
    for cell in '"fadvise", distance: 4' '"fadvise", distance: 8' '"workers", distance: 4'; do
        around ".params += {backend: $cell}" 50 >>r
    done
    same "$(columns relative --baseline backend=pread r)" "0.5 0.5 1 0.5 "
}

@test "runs without a result are listed with their reasons, and enter no median" {
    {
        around '.labels.distance = "0" | .warnings = [{code: "short_run", message: "took \($ms)"}]' 100
        runs '.labels.distance = "0" | .status = "interrupted"' 1 2 3 4 5 6
        runs '.labels.distance = "0" | .totals.elapsed_ns = null' 1
        runs '.labels.distance = "4" | .status = "skipped" | .error = "no ring here"' 1
        runs '.labels.distance = "8" | .status = "failed" | .params = {} | .host = {}' 1
    } >r
    same "$(dimensions r)" distance
    same "$(columns distance,status,runs,left_out,median_ns r)" \
        "0,ok,5,7,100000000 4,skipped,0,1, 8,failed,0,1, "
    for format in text markdown html; do
        says "short_run, 5 runs: took 102" --format $format r
        contains "$output" "skipped, 1 run: no ring here"
    done
}

@test "a run that died without params is placed by its labels" {
    local -r dead='.status = "failed" | .params = {} | .host = {}'
    {
        around '.labels.d = "0" | .params.distance = 0' 100
        runs ".labels.d = \"4\" | $dead" 1
        around '.labels.d = "16" | .params.distance = 16' 50
    } >r
    same "$(columns distance,status r)" "0,ok 4,failed 16,ok "
    jq -c '.labels.d |= "x" + .' r >named
    same "$(columns d,distance,status named)" "x0,0,ok x4,,failed x16,16,ok "
}

@test "swept policies are set against one another, whatever their default distances" {
    for device in cloud nvme; do
        for policy in fixed pg19; do
            foreread stream --backend sim --policy $policy --device $device --pattern random \
                --count 100 --json --label policy=$policy --label device=$device
        done
    done >r
    same "$(dimensions r)" device,policy,simulated
    same "$(columns policy,verdict r)" "fixed,baseline pg19, fixed,baseline pg19, "
    says "distance follows policy: 0 for fixed; none for pg19" r
    contains "$output" "median is that of policy pg19"
    same "$(dimensions --baseline device=nvme r)" policy,device,simulated
}

@test "swept threads are set against none, though no threads means no distance" {
    mkfile data 1M
    for threads in 0 1 4; do
        prefetch-threads data 32 10 -n $threads --json --label threads=$threads 2>/dev/null
    done >r
    same "$(columns threads,verdict r)" "0,baseline 1, 4, "
    says "distance follows threads: 0 for 0; 32 for 1, 4" r
}

@test "hosts, kernels, and real and simulated runs are never pooled" {
    for change in '.host.name = "zeta"' '.host.kernel += "-new"' '.simulated = true'; do
        { around . 100 && around "$change" 10; } >r
        same "$(columns runs,median_ns r)" "5,100000000 5,10000000 "
    done
    same "$(columns simulated,relative r)" "false, true, "
    around '.simulated = true' 10 >r
    same "$(columns simulated r)" "true "
    says SIMULATED r
}

@test "merged files keep each host's baseline, and say when they share a cell" {
    { around . 100 && around '.params.distance = 8' 50; } >a
    jq -c '.host.name = "zeta" | .totals.elapsed_ns += 1e8' a >b
    same "$(columns relative a b)" "1 0.5 1 0.75 "
    jq -c '.totals.elapsed_ns += 1' a >c
    says "2 cells hold runs from more than one" a c
    says -2 "the same file" a ./a
}

@test "unequal work is compared for each access or each MiB" {
    { around . 100 && around '.params.distance = 8 | .totals.accesses *= 4 | .totals.bytes *= 4' 100; } >r
    same "$(columns per,relative r)" "access,1 access,0.25 "
    { around . 100 && around '.params.block_size *= 2 | .totals.bytes *= 2' 100; } >r
    same "$(columns per,relative r)" "MiB,1 MiB,0.5 "
    says "different amounts of work, so time and CPU time are given per MiB" r
    around '.params.time_ns = 1e8' 100 >r
    says "had a time limit" r
}

@test "new params and fields are welcome, and a new schema is refused" {
    {
        around '.params += {distance: null, set: {a: [1]}} | .novel = [{}]' 10
        around '.params += {distance: 16, set: {a: [1]}}' 20 | sed 's/"work_sum":null/"work_sum":18446744073709551615/'
    } >r
    same "$(columns distance,runs r)" "16,5 none,5 "
    runs '.schema = 2' 1 >>r
    says -2 "r:11: the record has schema 2" r
}

@test "two files are compared across kernels, and --fail-slower needs size and certainty" {
    { around . 100 && around '.params.distance = 8' 50; } >before
    { around . 100 && around '.params.distance = 8' 60; } |
        jq -c '.host += {name: "other", kernel: "99"}' >after
    same "$(columns distance,results,relative --compare before after)" \
        "0,before,1 0,after,1 8,before,1 8,after,1.2 "
    says "99 for after" --compare before after
    says -1 "REGRESSION: distance=8: takes 1.20 times" --fail-slower 10 before after
    says "1 slower" --fail-slower 20% before after
    says "1 faster" --fail-slower 0 after before
    says -1 "REGRESSION" --fail-slower 10 --baseline distance=8 before

    { around . 100 && runs '.params.distance = 8' 10 20 70 80 90; } >after
    says -3 "may be noise; more runs would tell" --fail-slower 10 before after
}

@test "fleets are compared host by host" {
    { around . 100 && around '.host += {name: "zeta", kernel: "1"}' 10; } >before
    { around '.host.kernel = "2"' 100 && around '.host += {name: "zeta", kernel: "3"}' 20; } >after
    says -1 "REGRESSION: host=zeta: takes 2.00 times" --fail-slower 50 before after
}

@test "--fail-slower never passes what it could not judge" {
    { around . 100 && around '.params.distance = 8' 50; } >before
    head -9 before >after
    says -3 "fewer than 5 runs" --fail-slower 10 before after
    head -5 before >after
    says -3 "not run again" --fail-slower 10 before after
    runs '.params.distance = 8 | .status = "failed"' 1 >>after
    says -3 "no result" --fail-slower 10 before after
    jq -c '.simulated = true' before >after
    says -3 "cannot judge" --fail-slower 10 before after
}

@test "--fail-slower does not pass over failed runs, unless they came before" {
    around . 100 >good
    { cat good && runs '.status = "failed"' 1 2 3 4 5; } >half
    says -3 "some of its runs failed" --fail-slower 10 good half
    says "left out: 5 failed" --fail-slower 10 half good
    { cat good && runs '.status = "skipped"' 1; } >after
    says -3 "some of its runs were skipped" --fail-slower 10 good after
    { cat good && runs '.params.distance = 8 | .status = "failed"' 1; } >after
    says -3 "distance=8: its runs failed" --fail-slower 10 good after
    { cat good && runs '.status = "interrupted"' 1; } >resumed
    says "left out: 1 interrupted" --fail-slower 10 good resumed
}

@test "--fail-slower allows for the number of cells, or says how many runs that needs" {
    # Two sweeps of one busy machine, with six runs in each cell.
    local -r sweeps=("$ROOT"/tests/data/report/same-system-{1,2}.jsonl)
    says -3 "For 30 comparisons, 7 runs are needed on each side" --fail-slower 10 "${sweeps[@]}"
    [[ $output != *REGRESSION* ]]

    around '.labels.n = (range(30) | tostring)' 100 >before
    jq -c 'if .labels.n == "7" then .totals.elapsed_ns *= 10 else . end' before >after
    says -3 "7 runs" --fail-slower 10 before after
    jq -c '., (.params.seed += "0")' before >more-before
    jq -c '., (.params.seed += "0")' after >more-after
    says -1 "REGRESSION: n=7" --fail-slower 10 more-before more-after
}

@test "a record counts once, however its copy is written" {
    { runs . 100 101 102 && runs '.params.distance = 8' 125 126 127; } >a
    jq -cS . a | sed 's/"resident_before":0,/"resident_before":0.0,/; s/":/": /g' >b
    cat a a >twice
    same "$(columns runs,verdict a b)" "3,baseline 3, "
    same "$(columns runs,verdict twice)" "3,baseline 3, "
    says "6 copies are left out" a b
    [[ $output != *"holds no records"* ]]
    says "Both files hold 6 of the same records" --compare a twice
}

@test "files of one name and different contents are kept apart, and the difference is named" {
    around . 100 >before
    for change in region_bytes=.cache.region_bytes trace.reads=.trace.reads wal.end=.wal.end; do
        around "${change#*=} = 7" 200 >after
        same "$(columns runs before after)" "5 5 "
        same "$(dimensions before after)" "${change%=*}"
        says -1 "Changed: ${change%=*} is" --fail-slower 10 before after
    done
}

@test "a job file that was edited is kept apart, and the edit is named" {
    mkfile data 64K
    local -r job='[global]\nfilename=data\nrw=randread\n[a]\nbs=8k\n[b]\n%s\n'
    for edit in thinktime=10:fio.thinktime_ns norandommap:fio.norandommap bssplit=4k/50:16k/50:fio.bssplit \
        bs=16k:sections.block_size stonewall:sections.stage; do
        # shellcheck disable=SC2059 # the job is the format
        for side in before: "after:${edit%:*}"; do
            printf "$job" "${side#*:}" >j.fio
            foreread job j.fio --json >"${side%%:*}"
        done
        says "2 runs in 2 cells" before after
        says "Changed: ${edit##*:} is" --compare before after
    done
}

@test "a job's sections get rows of their own, and in CSV with --sections" {
    printf '[global]\nsize=4m\n[rand4k]\nrw=randread\nbs=4k\n[<seq>]\nstonewall\nrw=read\nbs=1m\n' >j.fio
    for distance in 1 8; do
        foreread job j.fio --backend sim --distance $distance --json
    done >r
    same "$(columns distance,median_ns r)" "$(jq -j '"\(.params.distance),\(.totals.elapsed_ns) "' r)"
    same "$(columns section,median_ns --sections r)" \
        "$(jq -j '., .jobs[] | "\(.name // ""),\(.totals.elapsed_ns) "' r)"
    same "$(columns p99_ns --sections r | cut -d' ' -f2)" "$(jq -n 'input.jobs[0].latency.access.p99_ns' r)"
    same "$(columns relative --sections r | awk '{ printf "%.3f", $5 }')" \
        "$(printf %.3f "$(jq -s 'map(.jobs[0].totals.elapsed_ns) | .[1] / .[0]' r)")"
    same "$(foreread report r | grep -c '^ *\[rand4k\] \|^ *\[<seq>\] ')" 4
    same "$(foreread report --format markdown r | grep -cF '| \[&lt;seq&gt;\] |')" 2
    same "$(PATH=$BIN foreread report --format html r 2>/dev/null | grep -oF '>[&lt;seq&gt;]<' | wc -l)" 4 # two tables
}

# kept RESIDENT CACHED: a filter for a run under --cache keep, with those two shares.
kept() {
    echo "(.params.cache, .cache.requested) = \"keep\" | .cache.resident_before = ($1) |
        .totals.device_bytes = (.totals.bytes * (1 - ($2)) | round)"
}

@test "runs that found the cache in different states get no verdict" {
    expects_pages_to_stay
    around "$(kept 0 0)" 100 >cold
    around "$(kept 1 1)" 10 >warm
    same "$(columns resident_before,runs,relative cold warm)" "0%,5,1 100%,5, "
    says -3 "Changed: resident_before is 100% for before; 0% for after" --fail-slower 10 warm cold

    # A run that repeats the reads of the one before it finds them all, in a file that is nearly cold.
    { around "$(kept 0.02 1)" 10 && around "$(kept 0 0) | .params.distance = 16" 50; } >r
    same "$(columns distance,from_cache,verdict,answer r)" "0,100%,baseline, 16,0%,, "
    says "Cannot tell, because the runs found the cache in different states" r
    contains "$output" "No verdict for 1 cell"

    # O_DIRECT passes the cache by, and --cache cold is a choice.
    { around "$(kept 1 0) | .params.direct = true" 100 && around "$(kept 0 0) | .params.direct = true" 101; } >r
    same "$(columns runs r)" "10 "
    { around . 100 && cat warm; } >r
    same "$(columns cache,verdict r)" "cold,baseline keep,faster "
}

@test "a steady cache that jitters pools its runs, at any level" {
    for level in 0 0.08 0.23 0.48 0.73 0.88 0.96; do
        share="$level + (\$ms | tonumber) % 5 / 100"
        { around "$(kept "$share" "$share")" 100 && around "$(kept "$share" "$share") | .params.distance = 8" 50; } >r
        same "$(columns runs,verdict r)" "5,baseline 5,faster "
    done

    mkfile data 1M
    foreread cache warm data
    "$ROOT/scripts/sweep.sh" -r 3 -o swept distance=0,16 -- random-read data '{distance}' 50 --cache keep
    same "$(columns distance,runs swept)" "0,3 16,3 "
}

@test "CSV has every label that varies, and no heading twice" {
    { around '.labels.depth = "low"' 100 && around '.labels.depth = "high" | .params.distance = 8' 50; } >r
    same "$(columns distance,depth r)" "0,low 8,high "
    jq -c '.labels += {status: .labels.depth, "label.status": .labels.depth, distance: .labels.depth,
        results: .labels.depth, section: .labels.depth}' r >named
    same "$(columns status,label.status named)" "ok,high ok,low "
    same "$(foreread report --format csv --sections --compare named named | head -1 | tr , '\n' | sort | uniq -d)" ""
}

@test "ten thousand files read as their records do in one" {
    jq -c '{schema, status, totals: {elapsed_ns: range(1; 10001)}}' "$BATS_FILE_TMPDIR/real.json" >all
    split -l 1 -a 4 all part.
    same "$(columns runs,median_ns part.*)" "10000,5000.5 "
}

@test "control characters in records and names never reach the terminal" {
    local -r name=$'r\e[2J\xc2\x9b'
    TEXT=$'x\e[2J\r\a\xc2\x9b' runs '.labels[$text] = ($text, "y") | .params.file = $text |
        .jobs = [{name: $text, totals}, {name: $text, totals}] | .warnings = [{code: $text, message: $text}],
        (.status = "failed" | .error = $text)' 10 >"$name"
    for arguments in "" "--format markdown" "--baseline a=b" "--fail-slower 1 $name" "$name" "absent$name"; do
        read -ra words <<<"$arguments"
        run foreread report "${words[@]}" "$name"
        contains "$output" '[2J'
        same "$(LC_ALL=C grep -c $'[\e\r\a\x9b]' <<<"$output")" 0
    done
}

@test "a picture shows its --title" {
    skip_without_gnuplot
    distances >r
    random-read "$BATS_FILE_TMPDIR/data" 2 4 --schedule schedule
    for file in r schedule; do
        foreread report --format svg --title 'Night <1> & `2`' $file >picture
        same "$(python3 -c 'import xml.etree.ElementTree as xml
print(xml.parse("picture").find("{*}text").text)')" 'Night <1> & `2`'
    done
}

@test "bad arguments are refused" {
    distances >r
    says -2 "needs two files" --fail-slower 10 r
    says -2 "takes two files" --compare r
    says -2 "drop --baseline" --compare --baseline distance=0 r r
    says -2 "write NAME=VALUE" --baseline distance r
    says -2 "choose from text" --format pdf r
    for percent in -1 ten nan 1e1 5x ''; do
        says -2 "write a percentage" --fail-slower "$percent" r r
    done
    says -2 "absent: No such file" absent
    says -2 "Is a directory" .
    says -2 "no records" /dev/null
}

@test "CRLF, byte-order marks, blank lines and a missing last newline read the same" {
    distances >clean
    foreread report - <clean >expected
    sed 's/$/\r/' clean | foreread report - | cmp - expected
    sed '1~7s/^/\xef\xbb\xbf/' clean | foreread report - | cmp - expected
    sed 's/^/\n \t\r\n/' clean | foreread report - | cmp - expected
    head -c -1 clean | foreread report - | cmp - expected
    tr '\n' '\r' <clean | foreread report - | cmp - expected
}

@test "runs share a cell unless their program, version, host, labels or params differ" {
    for change in . '.program = "x"' '.version = "9"' '.host.cpu = "y"' '.labels.a = "b"' \
        '.params.a = 1' '.simulated = true' '.status = "failed" | .error = $ms'; do
        around '.warnings = [{code: $ms}] | .latency.access.buckets[0][1] = ($ms | tonumber) | '"$change" 10
    done >r
    says "40 runs in 7 cells" r
}

@test "a record may fill a line of 4 MiB, and no more" {
    runs . 10 >short
    { head -c -2 short && printf '%*s}\n' $((4194305 - $(wc -c <short))) ''; } >r
    same "$(columns runs r)" "1 "
    sed 's/^{/{ /' r >long
    says -2 "long:1: the line is too long; the limit is 4194304 bytes" long
    says -2 ":1: the line is too long" <(yes | tr -d '\n')
}

@test "a broken line is reported with its number, however far in" {
    runs . $(seq 2500) >clean
    same "$(columns runs,median_ns clean)" "2500,1250500000 "
    sed '2400s/"totals"/totals/; 2450s/^/x/; 1s/^/\n/' clean >r
    says -2 "r:2401: not JSON" r
    head -3 clean | head -c -20 >r
    says -2 ":3: not JSON" r
    contains "$output" "torn"
    head -1 clean | iconv -t UTF-16 >r
    says -2 "UTF-16" r
    head -1 clean | jq . >r
    says -2 "jq -c" r
    echo '[1]' >r
    says -2 ":1: not a result record" r
    runs '.totals.elapsed_ns = "1"' 1 >r
    says -2 ":1: elapsed_ns is neither" r
    says -2 ":1: this is UTF-16, compressed or not text" /dev/zero
}

@test "labels stay text in every format, and in gnuplot" {
    skip_without_gnuplot
    local hostile=('<script>alert(1)</script>&amp;' '=1+1' '`touch ran`' "'.system('touch ran').'"
        $'"a",b|c\\' $'x\n!touch ran\e[2J' '%s%n ~0~ @x_{y}')
    # shellcheck disable=SC2034 # for `runs`
    for TEXT in "${hostile[@]}"; do
        runs '.labels["<b>"] = $text | .params.distance = (0, 4)' 10
    done >r
    jq -c 'select(.params.distance == 0)' r >axis

    for file in r axis; do
        foreread report --format svg --plot latency $file >tail.svg
        foreread report --format svg $file >r.svg
        foreread report --format html --title '</title><script>' $file >r.html
        foreread report --format markdown $file >r.md
        same "$(cat tail.svg r.svg r.html r.md | grep -c -e '<script' -e '<b>' -e $'\e' -e 'Plots are missing')" 0
        contains "$(<tail.svg)" '`touch ran`'
        contains "$(<r.svg)" '`touch'
        contains "$(<r.svg)" '&lt;script&gt;'
    done
    [ ! -e ran ]
    contains "$(foreread report --format svg r)" '%s%n ~0~ @x_{y}<'
    contains "$(<r.html)" '&lt;script&gt;alert(1)&lt;/script&gt;&amp;amp;'
    contains "$(<r.md)" '| \`touch ran\` |'
    contains "$(<r.md)" '| "a",b\|c\\ |'
    run -0 foreread report --format csv r
    contains "$output" $'\n"\'=1+1",0,'
    contains "$output" $'\n"""a"",b|c\\",0,'
    says 'x?!touch ran?[2J' r
}

@test "the page is one file, with plots and a matrix that needs no colour" {
    skip_without_gnuplot
    distances >r
    foreread report --format html --baseline distance=16 r >page 2>messages
    [ ! -s messages ]
    same "$(grep -c '^<svg' page)" 8 # medians, two kinds of percentiles, and histograms, at two widths
    contains "$(<page)" '>▲ 4.76<'
    contains "$(<page)" '>≈ 0.95<'
    same "$(grep -cE "<script|<link|src=|href=[\"'][^#]|url\([^#]" page)" 0
    same "$(grep -oE " id=[\"'][^\"']*" page | sort | uniq -d)" ""
}

@test "one run, no result and many series all make a page" {
    skip_without_gnuplot
    runs . 10 >one
    runs '.status = "skipped" | .params.distance = (0, 1)' 1 >none
    runs '.latency = {} | .params.distance = (0, 1) | .labels.n = (range(13) | tostring)' 5 >many
    for expected in one=8 none=0 many=2; do
        foreread report --format html "${expected%=*}" >page 2>messages
        [ ! -s messages ]
        same "$(grep -c '^<svg' page)" "${expected#*=}"
    done
    runs '.labels.n = (range(49) | tostring) | .params.distance = (0, 1)' 5 >many
    says -3 "one picture holds 48 panels" --format svg many
    says "Only the first 48 panels are drawn" --format html many
}

@test "without gnuplot the page keeps its tables, and says so" {
    distances >r
    run -0 --separate-stderr env PATH="$BIN" foreread report --format html r
    contains "$output" "Plots are missing: gnuplot is not in PATH"
    contains "$output" "▼ 0.50"
    contains "$output" ">98-102 ms</td>"
    contains "$stderr" "gnuplot"
    run -3 env PATH="$BIN" foreread report --format svg r
}

@test "the three small programs do without Jansson" {
    contains "$(ldd "$BIN/foreread")" jansson
    same "$(ldd "$BIN"/{sequential-read,random-read,prefetch-threads} | grep -c jansson)" 0
}
