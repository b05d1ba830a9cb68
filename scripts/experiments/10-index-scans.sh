# shellcheck shell=bash
experiment "When does prefetching lose on an index scan?" \
    "Tomas Vondra and Alexandre Felipe, on pgsql-hackers (index prefetching, March 2026)" \
    "They scanned a PostgreSQL table of 550 MB, with 15 rows on a page and keys in table order or random.
[index-scan.sh](../scripts/experiments/index-scan.sh) makes those reads with the policy \`pg19\`, and none of a server's
other work. Distance 0 is no prefetching, and the others are caps. Below the published scale, the pool shrinks with
the table. Our stand-in for instrumentation is \`--timing\`."

data data "$(by_scale 17M 512M 10G)"
caps=$(by_scale 0,1,none 0,1,4,16,64,128,none 0,1,4,16,64,128,none)
table=$(by_scale 256K 32M 550M) pool=$(by_scale 64K 8M 128M)
random=(data --pattern index:correlation=0 --size "$table")
ordered=(data --pattern index:correlation=1 --size "$(by_scale 1M 256M 550M)" --pool "$(by_scale 256K 64M 128M)")

for method in workers io_uring; do
    sweep "random-keys-$method" 5 distance=0 direct=off,on "distance=$caps" \
        -- index-scan.sh '{distance}' $method "${random[@]}" --pool "$pool" '--direct={direct}' --timing off
    sweep "ordered-keys-$method" 5 distance=0 direct=off,on "distance=$caps" \
        -- index-scan.sh '{distance}' $method "${ordered[@]}" '--direct={direct}' --timing off
done
sweep large-pool 7 distance=0 direct=off,on distance=0,none \
    -- index-scan.sh '{distance}' workers data --pattern index:correlation=0 --size "$(by_scale 256K 32M 550M)" \
    --pool "$(by_scale 4M 512M 8G)" '--direct={direct}' --timing off
sweep busy-consumer 7 distance=0 work-time=0us,100us distance=0,1 \
    -- index-scan.sh '{distance}' workers "${ordered[@]}" --work-time '{work-time}' --timing off
sweep instrumentation 21 timing=off timing=off,all \
    -- index-scan.sh none io_uring "${random[@]}" --pool "$pool" --direct --timing '{timing}'

ratio ordered-keys-workers direct=off distance=0 distance=1
claim "Cap 1 with workers loses only with random keys, and not with ordered ones (buffered)" \
    "it loses only with random keys, cap 1 and workers" - 1.1
ratio random-keys-workers direct=on distance=0 distance=1
claim "It loses with random keys, cap 1 and workers (direct)" "loses" 1 -
ratio random-keys-workers direct=off distance=0 distance=1
claim "The same, buffered" "loses" 1 -
ratio random-keys-workers direct=off distance=0 distance=none
claim "It does not lose with random keys and no cap (buffered, workers)" "no loss" - 1.1
ratio random-keys-workers direct=on distance=0 distance=none
claim "Nor when direct (workers)" "no loss" - 1.1
ratio random-keys-io_uring direct=on distance=0 distance=none
claim "Nor with io_uring (direct)" "no loss" - 1.1
ratio random-keys-io_uring direct=off distance=0 distance=none
claim "Nor with io_uring (buffered)" "no loss" - 1.1
ratio ordered-keys-workers direct=on distance=0 distance=none
claim "It does not lose with ordered keys and no cap (direct, workers)" "no loss" - 1.1
ratio ordered-keys-io_uring direct=off distance=0 distance=1
claim "Nor with ordered keys, cap 1 and io_uring (buffered)" "no loss" - 1.1
ratio random-keys-workers direct=off distance=0 distance=4
claim "Nor with random keys, cap 4 and workers (buffered)" "no loss" - 1.1
ratio large-pool direct=on distance=0 distance=none
claim "Nor with a pool larger than the table (direct, workers)" "no loss" - 1.1
ratio instrumentation '' timing=off timing=all
claim "Instrumentation costs under 5%" "probably" - 1.05

figure ordered-keys-workers 'direct=off distance=0' '100 * .voluntary_switches / .reads' "% of reads"
check "With ordered keys, buffered and without prefetching, hardly any read sleeps" - 5
figure random-keys-workers 'direct=off distance=0' '100 * .voluntary_switches / .reads' "% of reads"
check "Few do with random keys" - 15
figure ordered-keys-workers 'direct=off distance=1' '.voluntary_switches / .reads' "sleeps for each read"
check "Through workers at cap 1, nearly every read does" 0.9 -
ratio busy-consumer work-time=100us distance=0 distance=1
check "A consumer that works 100 µs on each page hides most of that" - 1.06
because "Why short caps can lose on buffered reads" \
    "Most of these reads are served by the page cache, so there is little latency to hide. A short cap then
adds only the cost of an asynchronous read: with workers, a hand-over and a wake-up that take longer than the copy. A query does work between its reads, which overlaps with the hand-over. Our
consumer does none, so this is the worst case."
