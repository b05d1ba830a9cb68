# shellcheck shell=bash
experiment "What do tiny reads cost?" "the notes on simulating irmin-pack with fio (2023)" \
    "\`foreread job\` runs [the published job](../scripts/experiments/6-tiny-reads.fio): 100 loops of random
reads of 50 or 100 bytes, with an eviction before each loop. The notes' file had 3.7 GB.
[A second job](../scripts/experiments/tiny-spread.fio) spreads one loop's reads over the whole file."

data data "$(by_scale 2M 512M 3.5G)"
limit=$(by_scale 20ms '' '')
sweep jobs 5 job=6-tiny-reads job=6-tiny-reads,tiny-spread -- foreread job '{job}.fio' ${limit:+--time "$limit"}

figure jobs job=6-tiny-reads '.accesses / .elapsed_ns * 1e6' "thousand reads/s"
claim "The job makes about 330,000 reads a second, give or take a factor of two" "328 thousand reads/s, or 21.0 MiB/s" 164 656
figure jobs job=6-tiny-reads '.bytes / 1048576' MiB
claim "It reads 56.4 MiB in all" "56.4 MiB" 56.3 56.5
figure jobs job=6-tiny-reads '.latency.read.p50_ns' ns
claim "The median read comes from memory" "231 ns" - 4000
figure jobs job=6-tiny-reads '.latency.read.p99_ns / 1000' µs
claim "The 99th percentile waits for the device" "151 µs" 16 -

figure jobs job=6-tiny-reads '100 - 100 * .device_bytes / 4096 / .accesses' "%"
check "Nearly all reads are hits, going by the pages that the device supplied" 97 99
ratio jobs '' job=6-tiny-reads job=tiny-spread
check "The same reads over the whole file are many times slower" 5 -
because "The trap: it measures the page cache" \
    "To fio, \`size\` is the region as well as the amount. The job touches only the file's first 145 pages,
so the rate is mostly that of the page cache, and says little about a store of gigabytes. Use \`io_size\` for
the amount. foreread gives this job the warning \`mostly_repeats\`."
