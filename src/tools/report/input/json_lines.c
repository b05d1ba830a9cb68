/* A file with a record, or a schedule's heading or event, on each line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/input/input.h"
#include "tools/report/input/json_record.h"
#include "tools/report/input/json_schedule.h"
#include "tools/report/input/skim.h"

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
    const char *name, *side;
    struct frd_schedule *schedule; /* that this file's events belong to */
    size_t start, end;             /* of the unread part of `buffer` */
    struct frd_set known;          /* setups, as skimmed */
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
            return FRD_FAIL(error, FRD_INVALID,
                            "longer than %d MiB, so not a result record or an event",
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

static const char *likely_cause(const struct reader *reader, const struct line *line,
                                const json_error_t *trouble)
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
    if (line->ended)
        return "";
    return reader->schedule != NULL
               ? "; the last line is torn, so delete it"
               : "; the last line is torn, so rerun the sweep or delete the line";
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

static void refuse(const struct reader *reader, const struct line *line, json_error_t *trouble,
                   struct frd_error *error)
{
    for (char *c = trouble->text; *c != '\0'; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    frd_error_set(error, FRD_INVALID, "not JSON: %s%s", trouble->text,
                  likely_cause(reader, line, trouble));
}

/* Whatever is not a result among results. */
static void take_of_schedule(struct frd_input *input, struct reader *reader, json_t *json,
                             struct frd_error *error)
{
    struct frd_entry entry;
    if (frd_is_heading(json) ? input->results.run_count > 0
                             : json_object_get(json, "schema") != NULL)
        frd_error_set(error, FRD_INVALID,
                      "schedules and results cannot be mixed; report on each kind by itself");
    else if (frd_is_heading(json))
        reader->schedule = frd_heading_take(&input->schedules, json, reader->name, error);
    else if (!frd_is_event(json))
        frd_error_set(error, FRD_INVALID,
                      "not a schedule's event, which is an object with an event and a time_ns");
    else if (reader->schedule == NULL)
        frd_error_set(error, FRD_INVALID,
                      "an event without its schedule's first line, which starts {\"schedule\": 1");
    else if (frd_entry_read(&entry, json, error))
        frd_schedule_take(reader->schedule, &entry, error);
}

/* Jansson reads all of the first record of each setup, and of any line that skimming gives up on.
 */
static void take_line(struct frd_input *input, struct reader *reader, const struct line *line,
                      struct frd_error *error)
{
    struct frd_entry entry;
    if (reader->schedule != NULL && frd_entry_skim(&entry, line->text, line->length)) {
        frd_schedule_take(reader->schedule, &entry, error);
        return;
    }

    struct frd_results *const results = &input->results;
    struct frd_skim skim = {.setup = reader->setup, .run = reader->run};
    const bool skimmed = frd_skim(&skim, line->text, line->length);
    uint32_t number;
    const bool known = skimmed && !reader->known.failed &&
                       frd_set_find(&reader->known, skim.setup, skim.setup_length, &number);

    json_error_t trouble;
    json_t *const record = known ? parse(skim.run, skim.run_length, &trouble)
                                 : parse(line->text, line->length, &trouble);
    const uint32_t *const setup = known ? &reader->setups[number] : NULL;
    if (record == NULL)
        refuse(reader, line, &trouble, error);
    else if (input->schedules.count > 0 || frd_is_heading(record) || frd_is_event(record))
        take_of_schedule(input, reader, record, error);
    else if (frd_results_take(results, record, reader->side, setup, error) && skimmed && !known)
        remember(reader, &skim, results->runs[results->run_count - 1].setup);
    json_decref(record);
}

bool frd_input_read(struct frd_input *input, FILE *file, const char *name, const char *side,
                    struct frd_error *error)
{
    struct reader *const reader = calloc(1, sizeof *reader);
    if (reader == NULL)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "out of memory");
    reader->file = file;
    reader->name = name;
    reader->side = side;

    struct frd_error cause = {0};
    size_t number = 1;
    for (struct line line; next_line(reader, &line, &cause); number++) {
        if (line.length > 0)
            take_line(input, reader, &line, &cause);
        if (cause.status != FRD_OK)
            break;
    }
    if (ferror(file))
        frd_error_set(error, cause.status, "%s: cannot read it: %s", name, cause.message);
    else if (cause.status != FRD_OK)
        frd_error_set(error, cause.status, "%s:%zu: %s", name, number, cause.message);

    frd_set_free(&reader->known);
    free(reader);
    input->results.input_count++;
    return error->status == FRD_OK;
}
