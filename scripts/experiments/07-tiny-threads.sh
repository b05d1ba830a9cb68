# shellcheck shell=bash
experiment "Do tiny reads scale with threads?" "the notes on simulating irmin-pack with fio (2023)" \
    "[The published job](../scripts/experiments/7-tiny-threads.fio) is that of experiment 6 with N threads.
In [a second job](../scripts/experiments/tiny-apart.fio), they really divide the bytes, and have a region each.
The job behind the published table is uncertain: the one output that the notes show is of another, with 10
threads and 50 to 300 bytes."

data data "$(by_scale 17M 512M 3.5G)"
loops=$(by_scale 1 20 100)
sweep threads 7 clients=1 clients=1,2,4,8,16 -- env 'N={clients}' foreread job 7-tiny-threads.fio --loops "$loops"
sweep apart 5 clients=1 clients=1,2,16 -- env 'N={clients}' foreread job tiny-apart.fio --loops "$loops"

ratio threads '' clients=1 clients=16
needs_cpus 16
claim "16 threads are about 11 times as fast as one" "0.09×: 21 → 234 MiB/s" - 0.18
ratio threads '' clients=1 clients=2
needs_cpus 2
claim "Two threads are faster than one" "0.36×: 21 → 58.8 MiB/s" - 1

figure threads clients=16 '.bytes / .params.loops / 591394' "times 591,394 bytes in a loop"
check "16 threads each read the whole amount" 15.9 16.1
figure threads clients=16 '.cache.region_bytes' bytes
check "They share one region" - 591394
because "The trap: fio ignores the division" \
    "To fio, \`size=591394 / N\` is 591394, so more threads do more work, all in the same 145 pages. Put the
division in parentheses, and add \`offset_increment\`. foreread gives this job the warning \`arithmetic_ignored\`."
