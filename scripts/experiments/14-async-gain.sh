# shellcheck shell=bash
experiment "When does IOSQE_ASYNC pay?" "Andres Freund and others, on pgsql-hackers (read stream heuristics, March and April 2026)" \
    "io_uring reads a cached file, 1 to 128 blocks of 8 KiB at a time, with and without \`IOSQE_ASYNC\`. The published
figures are from a machine with many cores, and from one of them."

data data "$(by_scale 17M 512M 10G)"
read=(random-read data '{distance}' 1e9 --block-size '{block-size}' --backend io_uring --async '{async}' --cache warm
    --size "$(by_scale 4M 256M 4G)" --time "$(by_scale 2ms 200ms 5s)" --order completion --timing off)
sweep small-reads 5 async=never block-size=8K,32K async=never,always distance=1,8,32 -- "${read[@]}"
sweep large-reads 5 async=never block-size=64K,1M async=never,always distance=1,8,32 -- "${read[@]}"
sweep one-core 9 async=never block-size=128K async=never,always distance=16 -- taskset -c 0 "${read[@]}"

ratio large-reads 'block-size=64K distance=32' async=never async=always
needs_cpus 8
claim "With many cores it pays well at 8 blocks and depth 32" "0.18×: 6.90 → 38.24 GiB/s" - 0.5
ratio small-reads 'block-size=32K distance=8' async=never async=always
needs_cpus 4
claim "It pays at 4 blocks and depth 8" "0.44×: 7.29 → 16.63 GiB/s" - 1
ratio small-reads 'block-size=8K distance=1' async=never async=always
claim "It loses at 1 block and depth 1" "4.0×: 4.21 → 1.05 GiB/s" 1 -
ratio one-core '' async=never async=always
claim "On one core it does not pay, at 16 blocks and depth 16" "1.11×: 7.45 → 6.72 GiB/s" 0.95 -
