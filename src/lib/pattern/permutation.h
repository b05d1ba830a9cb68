/*
 * A seeded permutation of 0 to size - 1, with no table.
 *
 * The numbers fill a nearly square grid. Moving a cell along its row by a hash of the row, and then
 * along its column by a hash of the column, can be undone, so it permutes the cells (a Feistel
 * network). The last row may have a few cells to spare.
 */
#ifndef FRD_PATTERN_PERMUTATION_H
#define FRD_PATTERN_PERMUTATION_H

#include "lib/base/random.h"

struct frd_permutation {
    uint64_t size;
    unsigned column_bits;
    uint64_t column_mask;
    uint64_t rows;
    uint64_t keys[4];
};

static inline struct frd_permutation frd_permutation_of(uint64_t size, uint64_t seed)
{
    const unsigned column_bits = (unsigned)(64 - __builtin_clzll(size)) / 2;
    const uint64_t column_mask = (UINT64_C(1) << column_bits) - 1;
    return (struct frd_permutation){
        .size = size,
        .column_bits = column_bits,
        .column_mask = column_mask,
        .rows = (size + column_mask) >> column_bits,
        .keys = {frd_seed_for(seed, 0), frd_seed_for(seed, 1), frd_seed_for(seed, 2),
                 frd_seed_for(seed, 3)},
    };
}

FRD_HOT uint64_t frd_permutation_round(const struct frd_permutation *permutation, uint64_t row,
                                       uint64_t *column, const uint64_t keys[2])
{
    *column ^= frd_hash(keys[0] * (row + 1)) & permutation->column_mask;
    row += frd_reduce(frd_hash(keys[1] * (*column + 1)), permutation->rows);
    return row >= permutation->rows ? row - permutation->rows : row;
}

/* The answer may be a spare cell, which is not below the size. */
FRD_HOT uint64_t frd_permute_cell(const struct frd_permutation *permutation, uint64_t cell)
{
    uint64_t row = cell >> permutation->column_bits;
    uint64_t column = cell & permutation->column_mask;
    row = frd_permutation_round(permutation, row, &column, &permutation->keys[0]);
    row = frd_permutation_round(permutation, row, &column, &permutation->keys[2]);
    return row << permutation->column_bits | column;
}

static inline uint64_t frd_permute(const struct frd_permutation *permutation, uint64_t number)
{
    do
        number = frd_permute_cell(permutation, number);
    while (number >= permutation->size);
    return number;
}

#endif
