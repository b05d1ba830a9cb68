#!/usr/bin/env bats
# What others wrote for fio: scripts that parse its output, front ends, and published commands.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; jq and awk have variables of their own
load ../../support/common
load ../../support/disk
load ../../support/processes
load ../../support/fio

# bats test_tags=unsanitized
@test "the normal and terse output of twenty jobs parses as fio's does, with the same counts" {
    need_fio
    skip_unless_all_backends_run
    mkfile data 16M
    run -0 python3 "$ROOT/tests/support/fio_outputs.py" counts data
    [ "$output" = "20 jobs, 0 differences" ]
}

@test "the figures of the text and the terse line are those of the reads, and a model's say so" {
    local -r job=(foreread fio --name='a;b' --size=4000k --backend sim --device latency=2ms)
    run -0 --separate-stderr "${job[@]}"
    contains "$output" "  read: IOPS=500, BW=2000KiB/s (2048kB/s)(4000KiB/2000msec)"
    contains "$output" "   bw (  KiB/s): min= 2000, max= 2000, per=100.00%, avg=2000.00, stdev= 0.00, samples=4"
    contains "$output" "SIMULATED"
    [[ $output != *" cpu "* && $output != *"Disk stats"* ]]
    run -0 --separate-stderr "${job[@]}" --bwavgtime=100 --iopsavgtime=1000
    [ "$(grep -o 'samples=.*' <<<"$output" | xargs)" = "samples=20 samples=2" ]

    run -0 --separate-stderr "${job[@]}" --minimal
    [ "$(cut -d';' -f3-9,14,15,88-93 <<<"$output")" = "a,b;0;0;4000;2000;500;2000;2000;2000;;;;;;100.0%" ]
    [[ $output == "3;fio-3."*"-foreread-"*"-SIMULATED;"* ]]
}

@test "each terse version has fio's fields" {
    need_fio
    mkfile data 1M
    for version in 3 4 5; do
        options=(--name=a --filename=data --minimal "--terse-version=$version" --disk_util=0)
        [ "$(foreread fio "${options[@]}" 2>/dev/null | tr -cd ';')" = "$("${FIO[@]}" "${options[@]}" | tr -cd ';')" ]
    done
}

@test "the disk's statistics are its counters over the run" {
    mkfile data 4M
    skip_unless_runs --direct
    record foreread fio --name=a --filename=data --direct=1 --output-format=normal,terse --output=out
    [ "$(jq .device <<<"$output")" != null ] || skip "no disk's queue is to be seen here"
    local -r reads=$(sed -En 's|^  [^ ]+: ios=([0-9]+)/.*, in_queue=[0-9]+, util=[0-9.]+%$|\1|p' out)
    [ "$reads" -ge 1024 ]
    [ "$(grep '^3;' out | cut -d';' -f123)" = "$reads" ]
}

@test "notes and warnings are in the output, where it has room for them" {
    mkfile data 64K
    local -r job=(foreread fio --name=a --filename=data --fsync=1 --backend null)
    run -0 --separate-stderr "${job[@]}"
    [ -z "$stderr" ]
    contains "$output" "foreread: note: command line: fsync is passed over"
    contains "$output" "[short_run]"
    run -0 --separate-stderr "${job[@]}" --output-format=json
    [ -z "$stderr" ]
    holds '.foreread | (.notes[0] | test("fsync")) and any(.warnings[]; .code == "short_run")'
    run -0 --separate-stderr "${job[@]}" --minimal
    [ "${#lines[@]}" = 1 ]
    contains "$stderr" "[short_run]"
}

@test "--status-interval prints the figures so far while the job runs" {
    mkfile data 1M
    foreread fio --name=a --filename=data --thinktime=10ms --runtime=1h --time_based --status-interval=50ms \
        --output-format=json >out 2>/dev/null 3>&- &
    undo_later end_process $!
    has_grown() { jq -se '[.[].jobs[0].read.total_ios] | unique | length > 2' out >/dev/null 2>&1; }
    eventually has_grown
    kill $!
    wait $! || true
    jq -se '[.[].jobs[0]] | (map(.read.total_ios) | . == sort) and all(.read | .io_bytes == 4096 * .total_ios) and
        .[0].usr_cpu == null and .[-1].usr_cpu != null' out
}

# bats test_tags=unsanitized
@test "bench-fio makes all its runs with foreread in fio's place, and fio-plot draws them" {
    [ -d "$ROOT/build/fio-plot/fio_plot" ] || skip "there is no fio-plot; 'make setup test' installs one"
    skip_unless_runs --backend libaio --direct
    mkfile "data$$" 8M # bench-fio names a file in /tmp after it
    undo_later rm -f "/tmp/data$$-tmpjobfile.fio"
    mkdir bin
    printf '#!/bin/sh\nexec foreread fio "$@"\n' >bin/fio
    chmod +x bin/fio
    local -r python=(env "PATH=$PWD/bin:$PATH" "PYTHONPATH=$ROOT/build/fio-plot" "MPLCONFIGDIR=$PWD" PYTHONUTF8=1 python3)
    "${python[@]}" -m bench_fio --target "data$$" --type file --size 8m --mode randread --iodepth 1 8 --numjobs 1 2 \
        --runtime 1 --output out
    jq -se 'length == 4 and all(.jobs[0].read.total_ios > 0 and (."fio version" | test("foreread")))' out/*/4k/*.json
    "${python[@]}" -m fio_plot -i out/*/4k -T bars -r randread -l -d 1 8 -n 2 -o bars.png
    [ "$(stat -c %s bars.png)" -gt 30000 ]
}

@test "a mix that only reads is run, and any other is refused" {
    mkfile small 4M
    record foreread fio --name=x --filename=small --rw=randrw --rwmixread=100 --bs=16k
    holds '.totals.accesses == 256 and .jobs[0].fio.rw == "randread"'
    record foreread fio --name=x --filename=small --rw=rw --rwmixwrite=0 --bs=16k
    holds '.totals.accesses == 256 and .jobs[0].fio.rw == "read"'
    for mix in "" --rwmixread=99 "--rwmixread=100 --rwmixwrite=1"; do
        # shellcheck disable=SC2086 # several words
        run -2 foreread fio --name=x --filename=small --rw=randrw $mix
        contains "$output" writes
    done
}

@test "lists of directories, opendir and read_iolog read what fio reads" {
    need_fio
    mkdir -p d/a d/b d/tree/deep
    for name in a/j.0.0 b/j.1.0 a/j.2.0 a/named tree/one tree/deep/two; do mkfile "d/$name" 32K; done
    mkfile d/tree/tiny 100
    printf '%s\n' 'fio version 2 iolog' 'd/a/named '{add,open,'read 8192 4096','read 0 512','read 8192 4096',close} >log
    local options words
    while read -r options; do
        read -ra words <<<"--name=j --invalidate=0 $options"
        reads "${FIO[@]}" "${words[@]}" | sort >theirs
        [ -s theirs ]
        diff theirs <(reads foreread fio "${words[@]}" | sort) || fail "$options"
    done <<'END'
--directory=d/a:d/b --numjobs=3 --size=32k
--directory=d/a:d/b --filename=named
--opendir=d/tree
--opendir=d/tree --rw=randread --bs=8k
--read_iolog=log
END
    run -0 foreread fio --name=j --read_iolog=log --ioengine=posixaio --iodepth=2
    contains "$output" "issued rwts: total=3,0,0,0"
    for output_file in log d/a/named; do run -2 foreread fio --name=j --read_iolog=log --output=$output_file; done
    echo 'd/a/named write 0 512' >>log
    run -2 foreread fio --name=j --read_iolog=log
    contains "$output" "has writes"
}

@test "a log's times are kept, unless replay_no_stall is set" {
    printf '%s\n' 'fio version 3 iolog' '0 f read 0 4096' '5000000 f read 4096 4096' >log
    record foreread fio --name=j --read_iolog=log --backend sim --device latency=1ms
    holds '.totals.elapsed_ns == 5001000000'
    record foreread fio --name=j --read_iolog=log --replay_no_stall=1 --backend sim --device latency=1ms
    holds '.totals.elapsed_ns == 2000000'
}

@test "blockalign gives fio's offsets" {
    need_fio
    mkdir d
    mkfile d/a 64K
    for sizes in "--bs=16k --blockalign=4k" "--bs=4k --ba=24k"; do
        read -ra words <<<"--name=j --filename=d/a --rw=randread --invalidate=0 --io_size=8m $sizes"
        diff <(reads "${FIO[@]}" "${words[@]}" | sort -u) <(reads foreread fio "${words[@]}" | sort -u)
    done
}

@test "no option of a current fio is called misspelt" {
    use_current_fio
    local option
    for option in ramp_size ss_interval ratecycle $({ fio --cmdhelp && for engine in libaio io_uring pvsync2 mmap; do
        fio --enghelp=$engine
    done; } | sed -En 's/^\s*([a-z][a-z0-9_-]+)\s*:.*/\1/p' | sort -u); do
        run foreread fio --dry-run --name=x "--$option=1"
        [[ $output != *"unknown option"* ]] || fail "$output"
    done
}

@test "the names that fio has changed have their current meaning" {
    use_current_fio
    mkfile data 64K
    order() { foreread fio --name=j --size=1m --rw=randread --backend sim --json "$@" | jq .params.seed; }
    [ "$(order)" = "$(order --allrandrepeat=1)" ]
    [ "$(order --allrandrepeat=0)" != "$(order --allrandrepeat=0)" ]

    local -r job=(--name=j --filename=data --thinktime=5ms --log_avg_msec=20 --log_alternate_epoch=1 --output-format=json)
    for value in avg max both; do
        "${FIO[@]}" "${job[@]}" --log_window_value=$value --write_lat_log=theirs >/dev/null
        run -0 foreread fio "${job[@]}" --log_window_value=$value --write_lat_log=ours
        [ "$(head -1 ours_clat.1.log | tr -cd ,)" = "$(head -1 theirs_clat.1.log | tr -cd ,)" ]
    done
    awk -F, -v start="$(jq '.jobs[0].job_start' <<<"$output")" '$1 < start || $1 > start + 6e4 || $2 > $3 { exit 1 }' ours_clat.1.log
}

# bats test_tags=unsanitized
@test "100 generated jobs make the reads of a current fio too" {
    use_current_fio
    run -0 python3 "$ROOT/tests/support/compare_fio.py" "$(command -v foreread)" 2 100
    [ "$output" = "100 jobs, 0 differences" ]
}

@test "with continue_on_error, bad blocks are counted as fio counts them, and the job goes on" {
    need_fio
    skip_unless_all_backends_run
    mkfile data 1M
    disk_serve data
    disk eio 524288
    local -r job=(--name=a "--filename=$DISK_RAW" --rw=randread --loops=2 --invalidate=0 --output=out)
    local -r counts='.jobs[0] | [.error, .total_err, .first_error, (.read | .io_bytes, .total_ios, .lat_ns.N)]'
    local options

    "${FIO[@]}" "${job[@]}" --continue_on_error=read --output-format=json
    sed -n '/^{/,$p' out | jq -c "$counts" >theirs
    [ "$(cat theirs)" = "[5,2,5,$((510 * 4096)),512,510]" ]
    for options in '' '--ioengine=io_uring --iodepth=8' '--ioengine=libaio --iodepth=8' \
        '--backend workers --distance 8' '--backend fadvise --distance 8'; do
        # shellcheck disable=SC2086 # several words
        foreread fio "${job[@]}" --continue_on_error=read --output-format=json $options
        jq -c "$counts" out | diff theirs -
    done

    record foreread fio "${job[@]}" --continue_on_error=all --output-format=normal,terse
    holds '.jobs[0].fio.continue_on_error == "all" and .totals.failed_blocks == 2 and .totals.bytes == 510 * 4096'
    holds 'any(.warnings[]; .code == "reads_failed" and (.message | contains("2 of 512 blocks")))'
    grep -Fx '     errors    : total=2, first_error=5/<Input/output error>' out
    grep '^3;[^;]*;a;0;5;2040;.*;2;5$' out

    run -1 foreread fio "${job[@]}" --continue_on_error=write --output-format=json
    [ "$(jq '.jobs[0].error' out)" = 5 ]
}

@test "a job may have more files than descriptors" {
    skip_unless_all_backends_run
    mkdir tree
    head -c $((200 * 16384)) /dev/urandom | split -b 16384 - tree/
    local -r job=(foreread fio --name=a --opendir=tree --bs=8k --openfiles=4 --loops=2 --checksum)
    local options sum evictions

    for options in '' --ioengine=mmap '--ioengine=io_uring --iodepth=4 --order stream' --numjobs=2; do
        # shellcheck disable=SC2086 # several words
        record "${job[@]}" $options
        sum=$(jq '.jobs[0].clients[0].checksum' <<<"$output")
        evictions=$(jq .totals.invalidations <<<"$output")
        holds 'all(.warnings[]; .code != "files_reopened")'
        # shellcheck disable=SC2086
        record prlimit --nofile=64:64 "${job[@]}" $options
        holds ".jobs[0] | .clients[0].checksum == $sum and .clients[0].accesses == 800 and .totals.invalidations == $evictions"
        holds 'any(.warnings[]; .code == "files_reopened")'
    done
    record prlimit --nofile=64:64 foreread fio --name=a --nrfiles=200 --filesize=8k --ioengine=null
    holds '.totals.accesses == 400'
}

@test "of a thousand files, 256 are sampled for zeros, and a large one always is" {
    mkdir tree
    head -c $((1000 * 4096)) /dev/urandom | split -a 3 -b 4096 - tree/
    head -c 64K /dev/zero >tree/zeros
    record strace -f -y -o calls -e trace=read foreread fio --name=a --opendir=tree
    holds 'any(.warnings[]; .code == "zero_filled" and (.message | contains("tree/zeros")))'
    local -r sampled=$(grep -o 'tree/[a-z]*>' calls | sort -u | wc -l)
    ((sampled >= 250 && sampled <= 257))
}
