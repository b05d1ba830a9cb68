/* The memory that a parsed job file owns. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "tools/job/jobfile/parser.h"

const char *frd_jobfile_keep(struct frd_jobfile *jobfile, const char *text)
{
    char **const strings = frd_array_grown(jobfile->strings, jobfile->string_count, sizeof(char *));
    if (strings == NULL)
        return NULL;
    jobfile->strings = strings;
    return strings[jobfile->string_count++] = strdup(text);
}

void frd_jobfile_free(struct frd_jobfile *jobfile)
{
    for (uint64_t i = 0; i < jobfile->string_count; i++)
        free(jobfile->strings[i]);
    free(jobfile->strings);
    free(jobfile->paths);
    free(jobfile->written);
    free(jobfile->sections);
}
