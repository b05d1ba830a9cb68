#include <string.h>

#include "../support/unit.h"
#include "pattern/pattern.h"

enum {
    MOST = 20000
};
static struct frd_extent accesses[MOST];

static size_t collect(struct frd_pattern pattern, size_t batch)
{
    size_t count = 0;
    for (size_t got = 1; got > 0; count += got)
        got = frd_pattern_fill(&pattern, accesses + count, frd_min(batch, MOST - count));
    return count;
}

TEST(once_through_patterns_cover_each_byte_once)
{
    const struct frd_pattern_type *const types[] = {&frd_pattern_forward, &frd_pattern_backward,
                                                    &frd_pattern_shuffle};
    for (uint64_t seed = 0; seed < 900; seed++) {
        struct frd_random random = {seed};
        const struct frd_region region = {frd_random_below(&random, 100),
                                          1 + frd_random_below(&random, 5000)};
        const uint32_t least = 1 + (uint32_t)frd_random_below(&random, 40);
        const uint32_t most = least + (seed % 2 ? (uint32_t)frd_random_below(&random, 90) : 0);
        const struct frd_layout layout =
            frd_layout_of(region, (struct frd_block_size){least, most}, seed);
        const size_t count =
            collect(frd_pattern_of(types[seed % 3], layout, UINT64_MAX, 1, seed), 1 + seed % 7);

        uint8_t visits[5100] = {0};
        const uint64_t end = region.offset + region.size_bytes;
        for (size_t i = 0; i < count; i++) {
            const bool is_last = accesses[i].offset + accesses[i].length == end;
            assert_in_range(accesses[i].length, is_last ? 1 : least, most);
            for (uint32_t byte = 0; byte < accesses[i].length; byte++)
                visits[accesses[i].offset + byte]++;
        }
        for (uint64_t byte = 0; byte < sizeof visits; byte++)
            assert_int_equal(visits[byte], byte >= region.offset && byte < end);
    }
}

static struct frd_layout blocks_of_one_byte(uint64_t blocks)
{
    return frd_layout_of((struct frd_region){0, blocks}, (struct frd_block_size){1, 1}, 0);
}

TEST(random_blocks_are_spread_evenly)
{
    uint32_t visits[20] = {0};
    const size_t count =
        collect(frd_pattern_of(&frd_pattern_random, blocks_of_one_byte(20), MOST - 1, 1, 7), 256);
    assert_int_equal(count, MOST - 1);
    for (size_t i = 0; i < count; i++)
        visits[accesses[i].offset]++;
    for (size_t block = 0; block < 20; block++)
        assert_in_range(visits[block], 880, 1120); /* four standard deviations */
}

/* Near neighbours would wake the kernel's readahead, and flatter the baseline. */
TEST(a_shuffle_has_no_more_neighbours_than_chance_gives)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        const uint64_t blocks = 16000 + 48 * seed;
        const size_t count = collect(
            frd_pattern_of(&frd_pattern_shuffle, blocks_of_one_byte(blocks), blocks, 1, seed), 256);
        uint64_t near = 0;
        uint64_t rises = 0;
        for (size_t i = 1; i < count; i++) {
            near += accesses[i].offset + 16 - accesses[i - 1].offset <= 32;
            rises += accesses[i].offset > accesses[i - 1].offset;
        }
        assert_in_range(near, 8, 64); /* chance gives 32 */
        assert_in_range(rises, count * 48 / 100, count * 52 / 100);
    }
}

TEST(each_loop_repeats_the_first)
{
    const struct frd_pattern_type *const types[] = {&frd_pattern_random, &frd_pattern_shuffle};
    for (size_t i = 0; i < FRD_COUNT_OF(types); i++) {
        assert_int_equal(collect(frd_pattern_of(types[i], blocks_of_one_byte(999), 300, 3, 5), 64),
                         900);
        assert_memory_equal(accesses, accesses + 600, 300 * sizeof accesses[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(once_through_patterns_cover_each_byte_once),
        cmocka_unit_test(random_blocks_are_spread_evenly),
        cmocka_unit_test(a_shuffle_has_no_more_neighbours_than_chance_gives),
        cmocka_unit_test(each_loop_repeats_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
