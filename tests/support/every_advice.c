/* every_advice MAJOR: every postgresql.conf that tune could advise, as NAME=VALUE, one to a line.
 */
#include <stdio.h>

#include "lib/base/parameters.h"
#include "tools/tune/advice.h"

static void print(const struct frd_pg_question *question, struct frd_io_config way)
{
    static struct frd_pg_advice advice;
    const struct frd_pg_version *const version = &frd_pg_versions[question->version];
    struct frd_pg_line lines[FRD_PG_LINE_LIMIT];

    for (enum frd_pg_setting setting = 0; setting < FRD_PG_SETTINGS; setting++)
        advice.choices[setting].chosen = way;
    if (!version->has_methods)
        advice.choices[FRD_PG_METHOD].chosen.backend = NULL;
    if (way.workers == 0)
        advice.choices[FRD_PG_WORKERS].chosen.backend = NULL;

    for (size_t i = 0, count = frd_pg_lines(question, &advice, lines); i < count; i++)
        if (lines[i].value.text[0] != '\0')
            printf("%s=%s ", lines[i].name, lines[i].value.text);
    putchar('\n');
}

static void print_for_method(const struct frd_pg_question *question, struct frd_io_config way)
{
    const struct frd_pg_version *const version = &frd_pg_versions[question->version];

    for (const uint32_t *concurrency = frd_pg_concurrencies; *concurrency != 0; concurrency++) {
        way.concurrency = *concurrency;
        way.io_max_concurrency = version->has_caps && *concurrency > 16 ? *concurrency : 0;
        for (const uint32_t *combine = frd_pg_combines; *combine != 0; combine++) {
            way.combine = *combine;
            if (way.combine <= version->most_combine)
                print(question, way);
        }
    }
}

int main(int argc, char **argv)
{
    struct frd_pg_question question = {0};
    struct frd_error error = {0};
    uint64_t index;
    if (argc != 2 || !frd_choice_find("version", FRD_PG_VERSION_WORDS, argv[1], &index, &error))
        return 2;
    question.version = (uint32_t)index;

    const size_t methods = frd_pg_versions[index].has_methods ? SIZE_MAX : 1;
    for (size_t i = 0; i < methods && frd_pg_backends[i] != NULL; i++) {
        struct frd_io_config way = {.backend = frd_backend_named(frd_pg_backends[i])};
        if (!frd_backend_reads(way.backend, "workers"))
            print_for_method(&question, way);
        for (const uint32_t *workers = frd_pg_worker_counts;
             frd_backend_reads(way.backend, "workers") && *workers != 0; workers++) {
            way.workers = *workers;
            if (way.workers >= frd_pg_versions[index].workers)
                print_for_method(&question, way);
        }
    }
    return 0;
}
