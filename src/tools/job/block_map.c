#include "tools/job/block_map.h"

static uint64_t words_for(uint64_t bits)
{
    return frd_divide_up(bits, 64);
}

uint64_t frd_block_map_bytes(uint64_t blocks)
{
    uint64_t words = 1;
    for (uint64_t bits = blocks; bits > 64; bits = words_for(bits))
        words += words_for(bits);
    return words * sizeof(uint64_t);
}

bool frd_block_map_take(uint64_t *map, uint64_t blocks, uint64_t block)
{
    if (map[block / 64] >> block % 64 & 1)
        return false;
    for (uint64_t bits = blocks, bit = block;; bits = words_for(bits), bit /= 64) {
        map[bit / 64] |= UINT64_C(1) << bit % 64;
        if (map[bit / 64] != UINT64_MAX || bits <= 64)
            return true;
        map += words_for(bits);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each level, of which there are at most 11 */
uint64_t frd_block_map_next(const uint64_t *map, uint64_t blocks, uint64_t from)
{
    if (from >= blocks)
        return blocks;

    const uint64_t words = words_for(blocks);
    uint64_t word = from / 64;
    uint64_t unread = ~map[word] & UINT64_MAX << from % 64;
    if (unread == 0) {
        word = words > 1 ? frd_block_map_next(map + words, words, word + 1) : words;
        if (word == words)
            return blocks;
        unread = ~map[word];
    }
    return frd_min(word * 64 + (uint64_t)__builtin_ctzll(unread), blocks);
}
