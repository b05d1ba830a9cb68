/*
 * Each block once, in random order, with no table.
 *
 * The blocks fill a nearly square grid. Moving a cell along its row by a hash of the row, and then
 * along its column by a hash of the column, can be undone, so it permutes the cells (a Feistel
 * network). The few cells past the last block are skipped.
 */
#include "pattern/pattern.h"

static uint64_t mix(uint64_t key, uint64_t value)
{
    return frd_hash(key * (value + 1));
}

static uint64_t rotate(uint64_t row, uint64_t bits, uint64_t rows)
{
    row += frd_reduce(bits, rows);
    return row >= rows ? row - rows : row;
}

static void choose_shuffled(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const unsigned column_bits = (unsigned)(64 - __builtin_clzll(blocks)) / 2;
    const uint64_t column_mask = (UINT64_C(1) << column_bits) - 1;
    const uint64_t rows = (blocks + column_mask) >> column_bits;

    const uint64_t keys[] = {frd_seed_for(pattern->seed, 0), frd_seed_for(pattern->seed, 1),
                             frd_seed_for(pattern->seed, 2), frd_seed_for(pattern->seed, 3)};

    uint64_t cell = pattern->cursor;
    for (size_t filled = 0; filled < count; cell++) {
        uint64_t row = cell >> column_bits;
        uint64_t column = (cell ^ mix(keys[0], row)) & column_mask;
        row = rotate(row, mix(keys[1], column), rows);
        column ^= mix(keys[2], row) & column_mask;
        row = rotate(row, mix(keys[3], column), rows);

        const uint64_t block = row << column_bits | column;
        if (block < blocks)
            accesses[filled++].offset = block;
    }
    pattern->cursor = cell;
}

const struct frd_pattern_type frd_pattern_shuffle = {.visits_once = true,
                                                     .choose = choose_shuffled};
