/*
 * Each block once, in random order, with no table.
 *
 * The blocks fill a nearly square grid. Moving a cell along its row by a hash of the row, and then
 * along its column by a hash of the column, can be undone, so it permutes the cells (a Feistel
 * network). The few cells past the last block are skipped.
 */
#include "pattern/pattern.h"

enum {
    ROUNDS = 2
};

static void choose_shuffled(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const unsigned column_bits = (unsigned)(64 - __builtin_clzll(blocks)) / 2;
    const uint64_t column_mask = (UINT64_C(1) << column_bits) - 1;
    const uint64_t rows = (blocks + column_mask) >> column_bits;

    uint64_t keys[ROUNDS][2];
    for (uint64_t round = 0; round < ROUNDS; round++) {
        keys[round][0] = frd_seed_for(pattern->seed, 2 * round);
        keys[round][1] = frd_seed_for(pattern->seed, 2 * round + 1);
    }

    uint64_t cell = pattern->cursor;
    for (size_t filled = 0; filled < count; cell++) {
        uint64_t row = cell >> column_bits;
        uint64_t column = cell & column_mask;
        for (size_t round = 0; round < ROUNDS; round++) {
            column ^= frd_hash(keys[round][0] * (row + 1)) & column_mask;
            row += frd_reduce(frd_hash(keys[round][1] * (column + 1)), rows);
            row -= row >= rows ? rows : 0;
        }
        const uint64_t block = row << column_bits | column;
        if (block < blocks)
            accesses[filled++].offset = block;
    }
    pattern->cursor = cell;
}

const struct frd_pattern_type frd_pattern_shuffle = {.visits_once = true,
                                                     .choose = choose_shuffled};
