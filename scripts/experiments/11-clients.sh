# shellcheck shell=bash
experiment "Does index prefetching still help with many clients?" \
    "Tomas Vondra, on pgsql-hackers (index prefetching, March 2026)" \
    "As [experiment 10](10-index-scans.md) with no cap, but 1 to 8 clients start together, each on its own table.
They share one pool, and 12 or 32 workers. Of their whole matrix we run a part: the pool is always the small one, and
random keys are read only with direct I/O."

for client in 0 1 2 3 4 5 6 7; do
    data table$client "$(by_scale 256K 256M 550M)"
done
tables=('table{client}' --clients '{clients}' --timing off)
scan=(index-scan.sh '{distance}' workers "${tables[@]}")
random=(--pattern index:correlation=0 --count "$(by_scale 50 10000 1000000)" --pool "$(by_scale 1M 8M 128M)" --direct)
ordered=(--pattern index:correlation=1 --pool "$(by_scale 1M 32M 128M)")

sweep random-keys 9 distance=0 clients=1,2,4,8 distance=0,none -- "${scan[@]}" "${random[@]}" --workers 12
sweep more-workers 5 workers=12 clients=1,8 workers=12,32 distance=none -- "${scan[@]}" "${random[@]}" --workers '{workers}'
sweep io_uring 5 distance=0 clients=1,8 distance=0,none -- index-scan.sh '{distance}' io_uring "${tables[@]}" "${random[@]}"
sweep ordered-keys 7 distance=0 direct=off,on clients=1,8 distance=0,none \
    -- "${scan[@]}" "${ordered[@]}" --workers 12 '--direct={direct}'
sweep simulated-device 5 distance=0 clients=1,8 distance=0,16 \
    -- random-read --backend sim --device sata,channels=8 --clients '{clients}' --distance '{distance}' --count 3000 --timing off

ratio random-keys clients=8 distance=0 distance=none
claim "With random keys and 8 clients, the gain is nearly gone (direct, workers)" "0.96×, as the device saturates" 0.8 1.25
ratio random-keys clients=1 distance=0 distance=none
claim "With one client it is large" "0.64×" - 0.8
ratio ordered-keys 'direct=on clients=1' distance=0 distance=none
claim "Ordered keys gain with direct I/O" "a gain" - 1
ratio ordered-keys 'direct=off clients=1' distance=0 distance=none
claim "They hardly gain when buffered" "hardly any" 0.8 1.25
untold "Four cells lose, perhaps through signals between processes" "four cells" "our workers are threads, and send no signals"

ratio simulated-device clients=1 distance=0 distance=16
check "On a device that serves 8 reads at once, one client gains much" - 0.5
ratio simulated-device clients=8 distance=0 distance=16
check "Eight clients fill it without prefetching, and gain nothing" 0.9 1.1
because "Saturation is enough to explain it" \
    "The simulator has a CPU for each client, and shows the effect with the device alone. On a real machine with fewer CPUs than
clients and workers, the CPUs can saturate first, and these runs do not tell the two apart."
