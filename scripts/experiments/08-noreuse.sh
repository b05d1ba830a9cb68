# shellcheck shell=bash
experiment "Does NOREUSE help?" "the notes on simulating irmin-pack with fio (2023)" \
    "[The published job](../scripts/experiments/8-tiny-noreuse.fio) is that of experiment 6 with
\`fadvise_hint=noreuse\`. fio's default for it is \`random\`, and \`normal\` is no advice at all."

data data "$(by_scale 2M 512M 3.5G)"
sweep advice 17 advice=random advice=random,noreuse,normal \
    -- foreread job 8-tiny-noreuse.fio --advice '{advice}' --loops "$(by_scale 1 100 100)"

ratio advice '' advice=random advice=noreuse
claim "The job is faster with NOREUSE" "0.76×: 21.0 → 27.7 MiB/s" - 1

ratio advice '' advice=random advice=normal
check "No advice at all is faster too" - 1
ratio advice '' advice=normal advice=noreuse
check "NOREUSE is about as fast as no advice" 0.75 1.33
figure advice advice=random '.voluntary_switches / .params.loops' "sleeps in a loop"
check "With RANDOM, each of the 145 pages is waited for" 130 -
figure advice advice=noreuse '.voluntary_switches / .params.loops' "sleeps in a loop"
check "With NOREUSE, fewer are" - 130
because "The trap: it is not NOREUSE that helps" \
    "NOREUSE takes the place of fio's usual \`POSIX_FADV_RANDOM\`, and so turns the kernel's readahead back on.
In a region this small, whatever is read ahead is soon used."
