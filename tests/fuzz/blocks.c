/* Lists of block numbers, and through them the line reader. */
#include <string.h>

#include "input_file.h"
#include "lib/pattern/block_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const path = input_file(data, size);
    struct frd_block_list list;
    struct frd_error error = {0};

    if (frd_block_list_read(&list, path, &(struct frd_watch){0}, &error)) {
        uint64_t highest = 0;
        for (uint64_t i = 0; i < list.count; i++)
            highest = frd_max(highest, list.numbers[i]);
        require(highest == list.highest && highest < UINT64_C(1000000000000000000));
        require(list.count <= (size + 1) / 2);
        require(size == 0 || memchr(data, '\0', size) == NULL);
    } else {
        require(error.status == FRD_INVALID && strncmp(error.message, path, strlen(path)) == 0);
    }
    free(list.numbers);
    return 0;
}
