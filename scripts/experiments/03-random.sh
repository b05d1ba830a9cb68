# shellcheck shell=bash
experiment "Do hints help random reads?" "Thomas Munro, in some-io-tests (2019)" \
    "Random 8 KiB blocks of a cold file. He read 100,000 blocks of 10 GB, on a machine with 4 GB of
memory. We leave the memory alone, and evict the file before each run."

data data "$(by_scale 2M 512M 10G)"
sweep hints 9 distance=0 distance=0,1,4,20,64 -- random-read data '{distance}' "$(by_scale 50 10000 100000)"

ratio hints '' distance=0 distance=20
claim "Hinting 20 blocks ahead speeds random reads up" \
    "0.20× to 0.33×: 18.8–20.0 s → 4.0–6.2 s, on a patched FreeBSD and ZFS" - 1
figure hints distance=0 '.latency.read.p50_ns / 1000' µs
claim "Without hints, the median pread waits for the device" "131 µs bucket" 16 -
figure hints distance=20 '.latency.read.p50_ns / 1000' µs
claim "With them, it is a copy from memory" "8 to 16 µs" - 16
