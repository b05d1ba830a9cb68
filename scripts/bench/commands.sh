#!/bin/bash
# Each command from start to exit, beside what a user would run instead, at three sizes. Arguments
# choose rows by name. The usual size is 256 MiB, 5,000 files, 100,000 reads or 1,000 records.
# shellcheck disable=SC2317 # `race` calls the runners by name
# shellcheck source=scripts/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=${ROUNDS:-3}

# versus NAME BEFORE OURS... -- PEER...: BEFORE is a command that sets up each run.
versus() {
    local name=$1 before=$2 ours=()
    shift 2
    for (( ; $# > 0; )); do
        [ "$1" != -- ] || break
        ours+=("$1") && shift
    done
    local peer=("${@:2}")
    timed() { $before >/dev/null && "$BARE" spawn "$@" 2>log || ! cat log >&2; }
    a() { timed "${ours[@]}"; }
    b() { timed "${peer[@]}"; }
    race "$ROUNDS" a ${peer:+b}
    printf '%-24s %5s%% %9s ms %7s MB' "$name" "$percent" "$(calculate "$(median a) / 1e6")" \
        "$(calculate "$(median a 2) / 976.6")"
    [ -z "${peer-}" ] || printf '   %6s of the time of %s' "$(ratio a b)" "${peer[0]##*/}"
    echo
}

evict() { foreread cache evict data; }
warm() { foreread cache warm data; }

row_mkfile() {
    versus mkfile 'rm -f made' foreread mkfile made "${kib}K" -- \
        dd if=/dev/urandom of=made bs=64k count=$((kib / 64)) conv=fsync
    rm made
}

row_cache() {
    versus 'cache status' warm foreread cache status data -- vmtouch data
    versus 'cache evict' warm foreread cache evict data -- vmtouch -e data
    versus 'cache warm' evict foreread cache warm data -- vmtouch -t data
    foreread cache save data >saved.csv
    versus 'cache save' warm foreread cache save data
    versus prefetch evict foreread prefetch saved.csv -- vmtouch -t data
}

row_tree() {
    mkdir tree
    head -c $((percent * 50 * 8192)) data | split -a 5 -b 8192 - tree/
    sync -f tree
    versus 'cache status DIR' : foreread cache status tree -- vmtouch tree
    versus 'cache evict DIR' 'vmtouch -t tree' foreread cache evict tree -- vmtouch -e tree
    versus 'cache warm DIR' 'vmtouch -e tree' foreread cache warm tree -- vmtouch -t tree
    local job=(--name=a --opendir=tree --bs=8k --openfiles=100 --file_service_type=sequential --readonly)
    versus 'fio --opendir' : foreread fio "${job[@]}" -- fio "${job[@]}"
    rm -r tree
}

row_readers() {
    local job=(--name=a --filename=data --bs=8k --readonly) blocks=$((kib / 8 / 16))
    versus sequential-read evict sequential-read data -- dd if=data of=/dev/null bs=8k
    versus random-read evict random-read data 0 $blocks -- fio "${job[@]}" --rw=randread --number_ios=$blocks
    versus prefetch-threads evict prefetch-threads -n 4 data 16 --count $blocks
    job+=(--rw=randread --invalidate=0 --norandommap --io_size=1p "--number_ios=$reads")
    versus fio warm foreread fio "${job[@]}" -- fio "${job[@]}"
    versus 'stream, simulated' : foreread stream --backend sim --policy auto --pattern zipf --size "${kib}K" --count "$reads"
    versus 'the read stream' evict "$BUILD/scripts/bench/stream" stream data random $blocks -- \
        "$BUILD/scripts/bench/stream" pread data random $blocks
}

row_replay() {
    shuf -r -i 0-$((kib / 8 - 1)) -n "$reads" >blocks
    { printf 'fio version 2 iolog\ndata add\ndata open\n' && awk '{ printf "data read %.0f 8192\n", $1 * 8192 }' blocks; } >iolog
    awk '{ printf "%d,web,%d,Read,%.0f,8192,1\n", NR, NR % 4, $1 * 8192 * 1000 }' blocks >msr.csv
    versus replay warm foreread replay iolog --cache keep -- fio --name=a --read_iolog=iolog --invalidate=0 --readonly
    versus 'replay --fold' warm foreread replay msr.csv --format msr --onto data --fold --cache keep
}

row_record() {
    local program=(dd if=data of=/dev/null bs=64k)
    versus record warm foreread record -o recorded.csv "${program[@]}" -- strace -f -y -s0 -o traced "${program[@]}"
    versus whatif : foreread whatif --repeat 1 "${program[@]}"
}

row_report() {
    make_records data $((percent * 10)) >records
    versus report : foreread report records -- jq .totals.elapsed_ns records
    foreread stream --backend sim --policy pg19 --pattern zipf --size 1G --count "$reads" --schedule schedule >/dev/null
    versus 'report of a schedule' : foreread report schedule -- jq .time_ns schedule
}

[ $# -gt 0 ] || set -- mkfile cache tree readers replay record report
for percent in ${PERCENTS:-1 100 1000}; do
    kib=$((percent * 262144 / 100 / 64 * 64)) reads=$((percent * 1000))
    rm -f data && foreread mkfile data "${kib}K" >/dev/null
    for row in "$@"; do
        "row_$row"
    done
done
