/* Skimming may give up on anything, but must never pass a line that Jansson would refuse. */
#include <string.h>

#include "../support/unit.h"
#include "lib/base/random.h"
#include "tools/report/input/skim.h"

#ifdef FRD_HAVE_JANSSON
#include <jansson.h>
#endif

static const char record[] =
    "{\"schema\": 1, \"started\": \"today\", \"status\": \"ok\", \"labels\": {\"repeat\": \"3\"}, "
    "\"params\": {\"seed\": \"42\", \"file\": \"d\\u00e9\"}, \"cache\": {\"a\": [-0.5e-3, true, "
    "[], "
    "{}, {\"b\": null, \"c\": false}]}, \"totals\": {\"reads\": 10, \"bytes\": 7}, "
    "\"latency\": {\"advise\": {}, \"read\": {\"buckets\": [[4, 1]]}}}";

TEST(a_record_splits_into_its_setup_and_its_run)
{
    char setup[sizeof record] = {0}, run[sizeof record] = {0};
    struct frd_skim skim = {.setup = setup, .run = run};

    assert_true(frd_skim(&skim, record, strlen(record)));
    assert_string_equal(setup,
                        "{\"status\": \"ok\",\"labels\": {},\"params\": {\"file\": \"d\\u00e9\"}}");
    assert_string_equal(run, "{\"schema\": 1,\"status\": \"ok\",\"totals\": {\"bytes\": 7},"
                             "\"latency\": {\"read\": {\"buckets\": [[4, 1]]}}}");
}

TEST(damage_never_hides_in_what_is_left_out)
{
#ifdef FRD_HAVE_JANSSON
    static const char noise[] = "{}[]\",:\\ 01-.en\x01\xff";
    struct frd_random random = {1};
    size_t passed = 0;

    for (int trial = 0; trial < 50000; trial++) {
        char line[sizeof record], setup[sizeof record], run[sizeof record];
        struct frd_skim skim = {.setup = setup, .run = run};
        memcpy(line, record, sizeof record);
        for (int i = 0; i <= trial % 2; i++)
            line[frd_random_below(&random, sizeof record - 1)] =
                noise[frd_random_below(&random, sizeof noise)];
        if (!frd_skim(&skim, line, sizeof record - 1))
            continue;

        json_t *const parts[] = {json_loadb(setup, skim.setup_length, 0, NULL),
                                 json_loadb(run, skim.run_length, 0, NULL),
                                 json_loadb(line, sizeof record - 1, 0, NULL)};
        assert_int_equal(parts[0] != NULL && parts[1] != NULL, parts[2] != NULL);
        passed++;
        for (size_t i = 0; i < FRD_COUNT_OF(parts); i++)
            json_decref(parts[i]);
    }
    assert_in_range(passed, 5000, 25000);
#else
    print_message("built without Jansson\n");
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_splits_into_its_setup_and_its_run),
        cmocka_unit_test(damage_never_hides_in_what_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
