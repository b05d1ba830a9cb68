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
claim "The job reads about 9 GiB/s, give or take a factor of two" "8,955 MiB/s, or 147 thousand reads/s" 4478 17910
figure threads 'cache=cold clients=8' '.accesses / .params.loops' "reads in a loop"
claim "It makes 12,496 reads in each loop" "1,249,600 in 100 loops" 12496 12496

figure threads 'cache=cold clients=8' '100 * .device_bytes / .bytes' "%"
check "The evictions send some of the bytes to the device, and not most" 5 60
ratio threads clients=8 cache=cold cache=warm
check "Without them, the job is far faster" - 0.5
figure threads 'cache=warm clients=8' "$rate" MiB/s
check "It then reaches half of the published rate, or more" 4478 -
because "The evictions set the rate, not io_uring" \
    "A block that one thread has read is in the page cache for the others, until one of them begins a loop and evicts it. So the
job times the device, the evictions and the refilling of the cache together, and its rate does not carry over to another machine."
