/* The value of --cache. Its name must give the same goal again. */
#include <string.h>

#include "input_file.h"
#include "lib/config/cache_goal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = strndup((const char *)data, size);
    struct frd_cache_goal goal, again;
    struct frd_error error = {0};

    require(text != NULL);
    if (frd_cache_goal_parse(text, &goal, &error)) {
        require(frd_cache_goal_parse(frd_cache_goal_name(goal).text, &again, &error));
        require(again.state == goal.state && again.percent_hundredths == goal.percent_hundredths);
        require(goal.state == FRD_CACHE_KEEP || frd_cache_goal_share(goal) <= 1);
    } else {
        require(error.status == FRD_INVALID);
    }
    free(text);
    return 0;
}
