# shellcheck shell=bash
experiment "Do hints disturb forward readahead?" "Thomas Munro, in some-io-tests (2019)" \
    "A cold file is read forward in 8 KiB blocks, with and without hints. He read 10 GiB."

data data "$(by_scale 2M 512M 10G)"
sweep hints 9 distance=0 distance=0,1,4,20 -- sequential-read data '{distance}'
sweep without-readahead 5 advice=normal advice=normal,random distance=0,1 \
    -- sequential-read data '{distance}' --advice '{advice}' --size "$(by_scale 1M 128M 10G)"

ratio hints '' distance=0 distance=1
claim "Hinting one block ahead slows a forward scan" \
    "14.7×: 5.6 s → 82.5 s on Linux and ext4. 1.12× on a patched FreeBSD and ZFS" 1 -
ratio hints '' distance=0 distance=20
claim "Longer hints do not help either" "never hint forward reads" 0.95 -

ratio without-readahead distance=0 advice=normal advice=random
check "Without hints, turning the kernel's readahead off makes the scan much slower" 2 -
ratio without-readahead distance=1 advice=normal advice=random
check "With hints, turning it off makes little difference" 0.5 1.5
figure hints distance=0 '100 * .voluntary_switches / .reads' "% of reads"
check "Without hints, few reads sleep" - 5
figure hints distance=1 '100 * .voluntary_switches / .reads' "% of reads"
check "With hints one block ahead, many do" 10 -
because "Hints take the place of readahead" \
    "A hinted block is already in the page cache when its pread comes, so the kernel has no miss from which to start
its own large reads. The scan is left with one small request for each block. What that costs depends on the device's latency,
so the size of the loss does not carry over between machines."
