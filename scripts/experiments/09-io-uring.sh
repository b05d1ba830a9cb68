# shellcheck shell=bash
experiment "How fast is io_uring?" "the notes on simulating irmin-pack with fio (2023)" \
    "In [the published job](../scripts/experiments/9-io-uring.fio), 8 threads each keep 16 buffered reads of 64,000 bytes
in flight, all in the same 100 MB. Each thread evicts it before each of its loops, which \`cache=warm\` leaves out.
The notes ran 100 loops."

data data "$(by_scale 17M 512M 3.5G)"
sweep threads 5 clients=8 cache=cold,warm clients=1,2,8 \
    -- foreread job 9-io-uring.fio --clients '{clients}' --cache '{cache}' --loops "$(by_scale 1 10 100)" \
    --size "$(by_scale 1M 100000000 100000000)"

rate='.bytes / 1048576 / .elapsed_ns * 1e9'
figure threads 'cache=cold clients=8' "$rate" MiB/s
claim "The job reads gigabytes a second" "8,955 MiB/s, or 147 thousand reads/s" 2048 -
figure threads 'cache=cold clients=8' '.accesses / .params.loops' "reads in a loop"
claim "It makes 12,496 reads in each loop" "1,249,600 in 100 loops" 12496 12496

figure threads 'cache=cold clients=8' '100 * .device_bytes / .bytes' "%"
check "The device supplies under half of the bytes" - 50
ratio threads cache=cold clients=8 clients=1
check "One thread, with nobody to read for it, is slower for each read" 1 -
because "It measures copying" \
    "A block that one thread has read is in the page cache for the other seven, so the rate is not the device's."
