# shellcheck shell=bash
experiment "Does looking too far ahead cost?" "Andres Freund and others, on pgsql-hackers (read stream heuristics, March and April 2026)" \
    "A sequential scan with the policy \`pg18\` and io_uring copies a cached file into an empty pool. With \`work=8K\` the
consumer then reads every byte. The published figures are of a PostgreSQL query, and we do not know its table's size."

data data "$(by_scale 17M 512M 10G)"
sweep concurrency 9 io-concurrency=1 work=0,8K io-concurrency=1,16,64,128,1000 \
    -- foreread stream data --policy pg18 --scan seq --backend io_uring --cache warm \
    --io-concurrency '{io-concurrency}' --work '{work}' --size "$(by_scale 8M 512M 4G)" --timing off

ratio concurrency work=8K io-concurrency=1 io-concurrency=1000
claim "Concurrency 1000 is slower than 1" "1.27×: 1,327 → 1,680 ms" 1 -
ratio concurrency work=8K io-concurrency=1 io-concurrency=64
claim "64 costs little" "1.05×: 1,327 → 1,398 ms" - 1.15

ratio concurrency work=8K io-concurrency=1 io-concurrency=1000 .user_ns
check "At concurrency 1000, the consumer takes longer over the same bytes (user CPU)" 1 -
figure concurrency 'work=8K io-concurrency=1000' '.mean_distance * 8 / 1024' MiB
check "More is copied between a block's read and its use than a CPU's cache holds" 64 -
because "It looks like CPU-cache misses" \
    "At a short distance the consumer finds each block in the CPU's cache, where the copy left it. At a long one the block has
gone back to memory. The misses themselves were not counted."
