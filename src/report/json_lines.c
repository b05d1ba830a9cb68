/* A file of records, one on each line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report/json_record.h"
#include "report/skim.h"

enum {
    LINE_LIMIT_BYTES = 4 << 20,
    REMEMBERED_BYTES = 32 << 20, /* of setups' texts; any further setups are parsed each time */
    REMEMBERED_LIMIT = 1 << 15,
};

struct line {
    const char *text; /* a NUL follows */
    size_t length;
    bool ended; /* by a newline */
};

struct reader {
    FILE *file;
    const char *side;
    size_t start, end;    /* of the unread part of `buffer` */
    struct frd_set known; /* setups, as skimmed */
    size_t known_bytes;
    uint32_t setups[REMEMBERED_LIMIT]; /* by number in `known` */
    char buffer[LINE_LIMIT_BYTES + 1], setup[LINE_LIMIT_BYTES + 1], run[LINE_LIMIT_BYTES + 1];
};

/* False at the end of the file, or with an error. */
static bool next_line(struct reader *reader, struct line *line, struct frd_error *error)
{
    char *newline;
    while (!(newline = memchr(reader->buffer + reader->start, '\n', reader->end - reader->start)) &&
           !feof(reader->file)) {
        reader->end -= reader->start;
        memmove(reader->buffer, reader->buffer + reader->start, reader->end);
        reader->start = 0;
        if (reader->end == LINE_LIMIT_BYTES)
            return FRD_FAIL(error, FRD_INVALID, "longer than %d MiB, so not a result record",
                            LINE_LIMIT_BYTES >> 20);
        reader->end +=
            fread(reader->buffer + reader->end, 1, LINE_LIMIT_BYTES - reader->end, reader->file);
        if (ferror(reader->file))
            return FRD_FAIL(error, FRD_INVALID, "%s", strerror(errno));
    }
    if (reader->start == reader->end)
        return false;

    const char *text = reader->buffer + reader->start;
    char *const end = newline != NULL ? newline : reader->buffer + reader->end;
    *end = '\0';
    reader->start = (size_t)(end - reader->buffer) + (newline != NULL);

    /* Files that were joined have byte-order marks in the middle too. */
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    text += strspn(text, " \t\r");
    *line = (struct line){text, (size_t)(end - text), newline != NULL};
    return true;
}

static json_t *parse(const char *text, size_t length, json_error_t *trouble)
{
    json_t *const record = json_loadb(text, length, JSON_REJECT_DUPLICATES, trouble);
    if (record != NULL || json_error_code(trouble) != json_error_numeric_overflow)
        return record;
    /* Jansson's integers are signed, and ours are not. */
    return json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, trouble);
}

static const char *likely_cause(const struct line *line, const json_error_t *trouble)
{
    if (line->length >= 2 && (!memcmp(line->text, "\xff\xfe", 2) ||
                              !memcmp(line->text, "\xfe\xff", 2) || line->text[1] == '\0'))
        return "; the file looks like UTF-16, so save it as UTF-8";
    if (line->length >= 2 && !memcmp(line->text, "\x1f\x8b", 2))
        return "; the file looks compressed, so pipe it through zcat and name '-'";
    if (json_error_code(trouble) == json_error_invalid_utf8)
        return "; save the file as UTF-8";
    if (json_error_code(trouble) == json_error_end_of_input_expected ||
        (line->ended && line->length <= 2))
        return "; each record needs one line of its own, as from 'jq -c'";
    return line->ended ? "" : "; the last line is torn, so rerun the sweep or delete the line";
}

static void remember(struct reader *reader, const struct frd_skim *skim, uint32_t setup)
{
    if (reader->known.count == REMEMBERED_LIMIT || reader->known_bytes > REMEMBERED_BYTES)
        return;
    const uint32_t number = frd_set_add(&reader->known, skim->setup, skim->setup_length);
    if (!reader->known.failed)
        reader->setups[number] = setup;
    reader->known_bytes += skim->setup_length;
}

/* Jansson reads all of the first record of each setup, and of any line that skimming gives up on.
 */
static void take_line(struct frd_results *results, struct reader *reader, const struct line *line,
                      struct frd_error *error)
{
    struct frd_skim skim = {.setup = reader->setup, .run = reader->run};
    const bool skimmed = frd_skim(&skim, line->text, line->length);
    uint32_t number;
    const bool known = skimmed && !reader->known.failed &&
                       frd_set_find(&reader->known, skim.setup, skim.setup_length, &number);

    json_error_t trouble;
    json_t *const record = known ? parse(skim.run, skim.run_length, &trouble)
                                 : parse(line->text, line->length, &trouble);
    if (record == NULL) {
        for (char *c = trouble.text; *c != '\0'; c++)
            if ((unsigned char)*c < ' ')
                *c = '?';
        frd_error_set(error, FRD_INVALID, "not JSON: %s%s", trouble.text,
                      likely_cause(line, &trouble));
        return;
    }

    const uint32_t *const setup = known ? &reader->setups[number] : NULL;
    if (frd_results_take(results, record, reader->side, setup, error) && skimmed && !known)
        remember(reader, &skim, results->runs[results->run_count - 1].setup);
    json_decref(record);
}

bool frd_results_read(struct frd_results *results, FILE *file, const char *name, const char *side,
                      struct frd_error *error)
{
    struct reader *const reader = calloc(1, sizeof *reader);
    if (reader == NULL)
        return FRD_FAIL(error, FRD_FAILED, "out of memory");
    reader->file = file;
    reader->side = side;

    struct frd_error cause = {0};
    size_t number = 1;
    for (struct line line; next_line(reader, &line, &cause); number++) {
        if (line.length > 0)
            take_line(results, reader, &line, &cause);
        if (cause.status != FRD_OK)
            break;
    }
    if (ferror(file))
        frd_error_set(error, cause.status, "%s: %s", name, cause.message);
    else if (cause.status != FRD_OK)
        frd_error_set(error, cause.status, "%s: line %zu: %s", name, number, cause.message);

    frd_set_free(&reader->known);
    free(reader);
    results->input_count++;
    return error->status == FRD_OK;
}
