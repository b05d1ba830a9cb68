/*
 * A program from outside the project, written against release 0.1.0 of foreread.h. It calls every
 * function there. Every later release must build it unchanged, as C and as C++, and run it.
 *
 *     cc outside.c $(pkg-config --cflags --libs foreread) -o outside && ./outside FILE
 */
#include <foreread/foreread.h>
#include <stdio.h>
#include <stdlib.h>

/* Scripts see these as exit statuses, and old binaries hold them as numbers. */
typedef char statuses_keep_their_values[FRD_OK == 0 && FRD_FAILED == 1 && FRD_INVALID == 2 &&
                                                FRD_IMPOSSIBLE == 3 && FRD_INTERRUPTED == 4
                                            ? 1
                                            : -1];

static const char *const options[][2] = {
    {"distance", "20"}, {"count", "1000"},  {"seed", "1"},
    {"cache", "keep"},  {"checksum", "on"}, {"label", "header=" FRD_VERSION},
};

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: outside FILE\n", stderr);
        return FRD_INVALID;
    }
    struct frd_spec *const spec = frd_spec_new("random-read");
    if (spec == NULL)
        return FRD_FAILED;

    /* A refusal is remembered, and comes back in the result. */
    enum frd_status status = frd_spec_set(spec, "file", argv[1]);
    for (size_t i = 0; status == FRD_OK && i < sizeof options / sizeof options[0]; i++)
        status = frd_spec_set(spec, options[i][0], options[i][1]);

    struct frd_result *const result = frd_run(spec);
    frd_spec_free(spec);
    if (result == NULL)
        return FRD_FAILED;

    char *const record = frd_result_json(result);
    status = record != NULL ? frd_result_status(result) : FRD_FAILED;
    if (record != NULL)
        puts(record);
    if (frd_result_error(result) != NULL)
        fprintf(stderr, "outside: %s\n", frd_result_error(result));

    free(record);
    frd_result_free(result);
    return (int)status;
}
