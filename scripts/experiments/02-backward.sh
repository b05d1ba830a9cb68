# shellcheck shell=bash
experiment "Do hints help a backward scan?" "Thomas Munro, in some-io-tests (2019)" \
    "A cold file is read backward in 8 KiB blocks, where the kernel's readahead does nothing."

data data "$(by_scale 2M 512M 10G)"
sweep hints 9 distance=0 distance=0,4,20,64 \
    -- sequential-read data '{distance}' backward --size "$(by_scale 1M 128M 10G)"

ratio hints '' distance=0 distance=20
claim "Hinting 20 blocks ahead speeds a backward scan up" \
    "most preads fall from the 262 µs bucket to the 4 µs one, on a patched FreeBSD and ZFS" - 1
figure hints distance=0 '.latency.read.p50_ns / 1000' µs
claim "Without hints, the median pread waits for the device" "262 µs bucket" 16 -
figure hints distance=20 '.latency.read.p50_ns / 1000' µs
claim "With them, it is a copy from memory" "4 µs bucket" - 16
