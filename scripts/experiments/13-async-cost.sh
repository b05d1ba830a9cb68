# shellcheck shell=bash
experiment "What does forced IOSQE_ASYNC cost on cached blocks?" \
    "Andres Freund and others, on pgsql-hackers (read stream heuristics, March and April 2026)" \
    "io_uring reads random 8 KiB blocks of a cached file. With \`IOSQE_ASYNC\`, a kernel thread does each copy."

data data "$(by_scale 17M 512M 10G)"
limit=$(by_scale 10ms '' '')
sweep depths 9 async=never count=500,50000 async=never,always distance=1,128 \
    -- random-read data '{distance}' '{count}' --backend io_uring --async '{async}' --cache warm \
    --size "$(by_scale 1M 128M 1G)" ${limit:+--time "$limit"} --timing off

ratio depths 'count=50000 distance=1' async=never async=always
claim "At depth 1 it costs much (50,000 blocks)" "2.15×: 211 → 454 ms" 1.5 -
ratio depths 'count=500 distance=1' async=never async=always
claim "The same with 500 blocks" "2.35×: 2.3 → 5.4 ms" 1.5 -
ratio depths 'count=500 distance=128' async=never async=always
claim "At depth 128 it still costs, with 500 blocks" "1.23×: 2.2 → 2.7 ms" 1 -
ratio depths 'count=50000 distance=128' async=never async=always
claim "At depth 128 it pays, with 50,000 blocks" "0.82×: 203 → 167 ms" - 1

ratio depths 'count=50000 distance=128' async=never async=always '.user_ns + .system_ns'
check "At depth 128, IOSQE_ASYNC takes more CPU time for the same reads" 1.2 -
figure depths 'count=50000 distance=128 async=always' .host.cpus CPUs
check "There are few CPUs to spread that over" - 4
because "Why depth 128 need not pay here" \
    "IOSQE_ASYNC adds work to each read, and can only pay by copying on several CPUs at once."
