/*
 * A file of records, one on each line. Parsing is nearly all of a report's time, so threads share
 * each batch of lines. The records are then taken in order.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "report/json_record.h"

enum {
    LINE_LIMIT_BYTES = 4 << 20,
    BATCH_LINES = 256,
    THREADS = 4,
};

struct line {
    size_t number;
    const char *text;
    size_t length;
    json_t *record;
};

struct reader {
    FILE *file;
    const char *name;
    size_t line_number;
    size_t start, end; /* of the unread part of `buffer` */
    size_t line_count;
    struct line lines[BATCH_LINES];
    char buffer[LINE_LIMIT_BYTES];
};

struct share {
    struct reader *reader;
    size_t first;
};

static json_t *parse(const struct line *line, json_error_t *trouble)
{
    json_t *const record = json_loadb(line->text, line->length, JSON_REJECT_DUPLICATES, trouble);
    if (record != NULL || json_error_code(trouble) != json_error_numeric_overflow)
        return record;
    /* Jansson's integers are signed, and ours are not. */
    return json_loadb(line->text, line->length, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL,
                      trouble);
}

/* Freeing the last batch here shares that work too. */
static void *parse_share(void *context)
{
    const struct share *const share = context;
    for (size_t i = share->first; i < share->first + BATCH_LINES / THREADS; i++) {
        struct line *const line = &share->reader->lines[i];
        json_error_t trouble;
        json_decref(line->record);
        line->record = i < share->reader->line_count ? parse(line, &trouble) : NULL;
    }
    return NULL;
}

static void parse_batch(struct reader *reader)
{
    struct share shares[THREADS];
    pthread_t threads[THREADS];
    bool started[THREADS];

    for (size_t i = 0; i < THREADS; i++) {
        shares[i] = (struct share){reader, i * (BATCH_LINES / THREADS)};
        started[i] = shares[i].first < reader->line_count &&
                     pthread_create(&threads[i], NULL, parse_share, &shares[i]) == 0;
    }
    for (size_t i = 0; i < THREADS; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            parse_share(&shares[i]);
    }
}

/* Files that were joined have byte-order marks in the middle too. */
static void add_line(struct reader *reader, const char *text, size_t length)
{
    const char *const end = text + length;
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    while (text < end && (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n'))
        text++;

    reader->line_number++;
    if (text < end) {
        struct line *const line = &reader->lines[reader->line_count++];
        *line = (struct line){reader->line_number, text, (size_t)(end - text), line->record};
    }
}

static void split_lines(struct reader *reader)
{
    while (reader->line_count < BATCH_LINES && reader->start < reader->end) {
        const char *const text = reader->buffer + reader->start;
        const size_t left = reader->end - reader->start;
        const char *const newline = memchr(text, '\n', left);
        if (newline == NULL && !feof(reader->file))
            return;
        const size_t length = newline != NULL ? (size_t)(newline - text) + 1 : left;
        add_line(reader, text, length);
        reader->start += length;
    }
}

/* False at the end of the file, or with an error. */
static bool next_batch(struct reader *reader, struct frd_error *error)
{
    reader->line_count = 0;
    for (split_lines(reader); reader->line_count == 0 && !feof(reader->file); split_lines(reader)) {
        reader->end -= reader->start;
        memmove(reader->buffer, reader->buffer + reader->start, reader->end);
        reader->start = 0;
        if (reader->end == LINE_LIMIT_BYTES)
            return FRD_FAIL(error, FRD_INVALID,
                            "%s: line %zu: longer than %d MiB, so not a result record",
                            reader->name, reader->line_number + 1, LINE_LIMIT_BYTES >> 20);
        reader->end +=
            fread(reader->buffer + reader->end, 1, LINE_LIMIT_BYTES - reader->end, reader->file);
        if (ferror(reader->file))
            return FRD_FAIL(error, FRD_INVALID, "%s: %s", reader->name, strerror(errno));
    }
    return reader->line_count > 0;
}

static const char *likely_cause(const struct line *line, const json_error_t *trouble)
{
    const bool ended = line->text[line->length - 1] == '\n';
    if (line->length >= 2 && (!memcmp(line->text, "\xff\xfe", 2) ||
                              !memcmp(line->text, "\xfe\xff", 2) || line->text[1] == '\0'))
        return "; the file looks like UTF-16, so save it as UTF-8";
    if (line->length >= 2 && !memcmp(line->text, "\x1f\x8b", 2))
        return "; the file looks compressed, so pipe it through zcat and name '-'";
    if (json_error_code(trouble) == json_error_invalid_utf8)
        return "; save the file as UTF-8";
    if (json_error_code(trouble) == json_error_end_of_input_expected ||
        (ended && line->length <= 3))
        return "; each record needs one line of its own, as from 'jq -c'";
    return ended ? "" : "; the last line is torn, so rerun the sweep or delete the line";
}

static void take_line(struct frd_results *results, const struct reader *reader,
                      const struct line *line, const char *side, struct frd_error *error)
{
    struct frd_error cause;
    cause.status = FRD_OK;
    if (line->record == NULL) {
        json_error_t trouble;
        json_decref(parse(line, &trouble));
        for (char *c = trouble.text; *c != '\0'; c++)
            if ((unsigned char)*c < ' ')
                *c = '?';
        frd_error_set(&cause, FRD_INVALID, "not JSON: %s%s", trouble.text,
                      likely_cause(line, &trouble));
    } else if (frd_results_take(results, line->record, side, &cause)) {
        return;
    }
    frd_error_set(error, cause.status, "%s: line %zu: %s", reader->name, line->number,
                  cause.message);
}

bool frd_results_read(struct frd_results *results, FILE *file, const char *name, const char *side,
                      struct frd_error *error)
{
    struct reader *const reader = calloc(1, sizeof *reader);
    if (reader == NULL)
        return FRD_FAIL(error, FRD_FAILED, "out of memory");
    reader->file = file;
    reader->name = name;

    json_object_seed(0); /* before threads race to do it */
    while (error->status == FRD_OK && next_batch(reader, error)) {
        parse_batch(reader);
        for (size_t i = 0; i < reader->line_count && error->status == FRD_OK; i++)
            take_line(results, reader, &reader->lines[i], side, error);
    }
    for (size_t i = 0; i < BATCH_LINES; i++)
        json_decref(reader->lines[i].record);
    free(reader);
    results->input_count++;
    return error->status == FRD_OK;
}
