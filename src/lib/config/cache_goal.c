#include "lib/config/cache_goal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/parameters.h"

#define WORDS "cold|warm|keep"

#define ALL_HUNDREDTHS 10000

/* Times 100, it must be a whole number, which the parser of counts can tell exactly. */
static bool parse_percent(const char *text, size_t length, uint64_t *hundredths)
{
    char scaled[32];
    return length < sizeof scaled - strlen("e2") && strspn(text, "0123456789.") == length &&
           snprintf(scaled, sizeof scaled, "%.*se2", (int)length, text) > 0 &&
           frd_parse((struct frd_quantity){FRD_UNIT_COUNT, 0, ALL_HUNDREDTHS}, "", scaled,
                     hundredths, &(struct frd_error){0});
}

bool frd_cache_goal_parse(const char *text, struct frd_cache_goal *goal, struct frd_error *error)
{
    const size_t length = strlen(text);
    uint64_t number;

    if (length > 0 && text[length - 1] == '%') {
        if (!parse_percent(text, length - 1, &number))
            return FRD_FAIL(error, FRD_INVALID,
                            "cache: cannot use '%.64s'; write a share from 0%% to 100%% with at "
                            "most two decimals, such as 90%% or 99.5%%",
                            text);
        *goal = (struct frd_cache_goal){FRD_CACHE_PARTIAL, (uint32_t)number};
        return true;
    }
    if (!frd_choice_find("cache", WORDS, text, &number, &(struct frd_error){0}))
        return FRD_FAIL(error, FRD_INVALID,
                        "cache: '%.64s' is unknown; choose from " WORDS ", or a share such as 90%%",
                        text);
    *goal = (struct frd_cache_goal){(enum frd_cache_state)number, 0};
    return true;
}

struct frd_shown frd_cache_goal_name(struct frd_cache_goal goal)
{
    if (goal.state != FRD_CACHE_PARTIAL)
        return frd_choice_word(WORDS, goal.state);

    struct frd_shown shown;
    snprintf(shown.text, sizeof shown.text, "%g%%", goal.percent_hundredths / 100.0);
    return shown;
}

double frd_cache_goal_share(struct frd_cache_goal goal)
{
    if (goal.state == FRD_CACHE_KEEP)
        return NAN;
    return goal.state == FRD_CACHE_WARM ? 1 : (double)goal.percent_hundredths / ALL_HUNDREDTHS;
}
