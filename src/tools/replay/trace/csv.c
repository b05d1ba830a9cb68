/* A table of reads, as scripts and spreadsheets save one: file, offset, length, and maybe more. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/units.h"
#include "tools/replay/trace/format.h"

#define DELIMITERS ",;\t|"

enum {
    FIELD_LIMIT = 256,
    HEADING_BYTES = 32,
    ABSENT = FIELD_LIMIT,
};

enum column {
    NAME,
    OFFSET,
    LENGTH,
    TIME,
    OPERATION,
    COLUMN_COUNT,
};

/* Where a table has two headings for one column, the earlier row here wins. */
static const struct heading {
    const char *word;
    enum column column;
} headings[] = {
    {"path", NAME},     {"filepath", NAME},       {"file", NAME},        {"filename", NAME},
    {"offset", OFFSET}, {"length", LENGTH},       {"len", LENGTH},       {"bytes", LENGTH},
    {"size", LENGTH},   {"timestamp", TIME},      {"time", TIME},        {"op", OPERATION},
    {"rw", OPERATION},  {"operation", OPERATION}, {"action", OPERATION}, {"type", OPERATION},
};

static const struct {
    const char *word;
    uint64_t ns;
} time_units[] = {
    {"s", FRD_SECOND_NS},
    {"sec", FRD_SECOND_NS},
    {"seconds", FRD_SECOND_NS},
    {"ms", FRD_MILLISECOND_NS},
    {"us", FRD_MICROSECOND_NS},
    {"µs", FRD_MICROSECOND_NS},
    {"ns", 1},
};

struct row {
    uint32_t count; /* up to the last field that is not empty */
    char *fields[FIELD_LIMIT];
};

struct layout {
    char delimiter;
    uint32_t width;
    uint32_t places[COLUMN_COUNT];
    uint64_t time_unit_ns;
    bool is_ambiguous;
};

/* Returns what follows the closing quote, or NULL if there is none. */
static char *unquote(char *field)
{
    char *out = field;
    for (char *in = field + 1; *in != '\0'; *out++ = *in++)
        if (*in == '"' && *++in != '"') {
            *out = '\0';
            return in;
        }
    return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *split(char *line, char delimiter, struct row *row)
{
    const char *const blanks = delimiter == '\t' ? " " : " \t";
    row->count = 0;

    for (uint32_t i = 0; i < FIELD_LIMIT; i++) {
        char *const field = line + strspn(line, blanks);
        const bool is_quoted = *field == '"';
        char *end = is_quoted ? unquote(field) : strchrnul(field, delimiter);
        if (end == NULL)
            return "a quote is not closed; a field cannot span lines";
        end += strspn(end, blanks);
        if (*end != delimiter && *end != '\0')
            return "text follows a closing quote; write a quote inside a field twice";

        const bool is_last = *end == '\0';
        line = end + 1;
        while (!is_quoted && end > field && strchr(blanks, end[-1]) != NULL)
            end--;
        *end = '\0';
        row->fields[i] = field;
        if (*field != '\0')
            row->count = i + 1;
        if (is_last)
            return NULL;
    }
    return "there are too many fields; the limit is 256";
}

static uint64_t time_unit_ns(const char *word)
{
    for (size_t i = 0; i < FRD_COUNT_OF(time_units); i++)
        if (strcasecmp(word, time_units[i].word) == 0)
            return time_units[i].ns;
    return 0;
}

/* "Time (ms)" and "time_ms" are both the heading "time" with a unit. */
static const struct heading *find_heading(const char *field, uint64_t *unit_ns)
{
    char word[HEADING_BYTES] = "";
    for (size_t used = 0; *field != '\0' && used < sizeof word - 1; field++)
        if (isalnum((unsigned char)*field) || strchr("µ", *field) != NULL)
            word[used++] = (char)tolower((unsigned char)*field);

    for (const struct heading *at = headings; at < headings + FRD_COUNT_OF(headings); at++) {
        if (strncmp(word, at->word, strlen(at->word)) != 0)
            continue;
        const char *const unit = word + strlen(at->word);
        *unit_ns = *unit == '\0' ? FRD_SECOND_NS : time_unit_ns(unit);
        if (*unit == '\0' || (at->column == TIME && *unit_ns != 0) ||
            ((at->column == OFFSET || at->column == LENGTH) && strcmp(unit, "bytes") == 0))
            return at;
    }
    return NULL;
}

static bool is_header(const struct row *row, struct layout *layout)
{
    const struct heading *chosen[COLUMN_COUNT] = {0};
    *layout = (struct layout){layout->delimiter, row->count,
                              .places = {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}};

    for (uint32_t i = 0; i < row->count; i++) {
        uint64_t unit_ns;
        const struct heading *const heading = find_heading(row->fields[i], &unit_ns);
        if (heading == NULL)
            continue;
        layout->is_ambiguous |= chosen[heading->column] == heading;
        if (chosen[heading->column] != NULL && chosen[heading->column] < heading)
            continue;
        chosen[heading->column] = heading;
        layout->places[heading->column] = i;
        if (heading->column == TIME)
            layout->time_unit_ns = unit_ns;
    }
    return chosen[NAME] != NULL && chosen[OFFSET] != NULL && chosen[LENGTH] != NULL;
}

/* Without a header, the columns are file, offset, length and perhaps time. */
static bool is_bare_row(const struct row *row, struct layout *layout)
{
    *layout = (struct layout){layout->delimiter, 4, {0, 1, 2, 3, ABSENT}, FRD_SECOND_NS, false};
    return row->count >= 3 && row->count <= 4 && isdigit((unsigned char)row->fields[1][0]) &&
           isdigit((unsigned char)row->fields[2][0]) &&
           (row->count == 3 || isdigit((unsigned char)row->fields[3][0]));
}

static bool fits(const char *line, bool (*test)(const struct row *, struct layout *),
                 struct layout *layout)
{
    char copy[FRD_LINE_LIMIT_BYTES + 1];
    struct row row;
    for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++) {
        layout->delimiter = *delimiter;
        memcpy(copy, line, strlen(line) + 1);
        if (split(copy, *delimiter, &row) == NULL && test(&row, layout))
            return true;
    }
    return false;
}

static bool recognises(char *line)
{
    struct layout layout;
    return fits(line, is_header, &layout) || fits(line, is_bare_row, &layout);
}

/* Skips any title lines, and returns the first row of data. */
static char *find_layout(struct frd_feed *feed, struct layout *layout)
{
    bool may_be_header = false;
    for (char *line; (line = frd_feed_take(feed)) != NULL;) {
        if (fits(line, is_header, layout)) {
            if (layout->is_ambiguous)
                frd_feed_refuse(feed, "two columns have the same heading; rename one");
            return frd_feed_take(feed);
        }
        if (line[0] != '#' && fits(line, is_bare_row, layout)) {
            if (!may_be_header)
                return line;
            break;
        }
        /*
         * A line of three fields is an unknown header or a bad row, and must not be skipped as a
         * title: the columns below it could be in any order.
         */
        const char *const first = strpbrk(line, DELIMITERS);
        const char *const second = first != NULL ? strchr(first + 1, *first) : NULL;
        may_be_header |= line[0] != '#' && second != NULL && second[strspn(second, DELIMITERS)];
    }
    frd_feed_refuse(feed, "no header above this line has the columns file, offset and "
                          "length; add one, or correct the rows above");
    return NULL;
}

static bool read_bytes(const struct frd_feed *feed, const char *what, const char *text,
                       uint64_t *bytes)
{
    if (frd_is_count(text, bytes))
        return true;
    if (strncasecmp(text, "0x", 2) == 0 && isxdigit((unsigned char)text[2])) {
        char *end;
        *bytes = strtoull(text, &end, 16);
        if (*end == '\0' && *bytes <= INT64_MAX)
            return true;
    }

    /* 512.000 may be 512 or 512,000, and a spreadsheet's 1.23457E+11 has lost its last digits. */
    const char *const mark = strpbrk(text, ".,");
    if (mark != NULL && (strspn(mark + 1, "0123456789") == 3 || strpbrk(mark, "eE") != NULL))
        return frd_feed_refuse(feed, "%s: '%.64s' is ambiguous or rounded; save it as plain digits",
                               what, text);
    struct frd_error error = {0};
    return frd_parse((struct frd_quantity){FRD_UNIT_BYTES, 0, INT64_MAX}, what, text, bytes,
                     &error) ||
           frd_feed_refuse(feed, "%.512s", error.message);
}

/* Returns FRD_UNKNOWN for anything but a number, which may have an exponent or its own unit. */
static uint64_t read_time_ns(const char *text, uint64_t unit_ns)
{
    const char *rest = text + strspn(text, "0123456789.,");
    if (*rest == 'e' || *rest == 'E') {
        char *end;
        const double ns = strtod(text, &end) * (double)unit_ns;
        return *end == '\0' && ns < (double)INT64_MAX ? (uint64_t)ns : FRD_UNKNOWN;
    }

    uint64_t ns;
    if (*rest != '\0')
        unit_ns = time_unit_ns(rest + strspn(rest, " "));
    return unit_ns != 0 && frd_scan_scaled(&text, unit_ns, &ns) && text == rest ? ns : FRD_UNKNOWN;
}

static bool read_operation(const struct frd_feed *feed, const char *word, bool *is_write)
{
    *is_write = strcasecmp(word, "w") == 0 || strcasestr(word, "write") != NULL;
    return *is_write || strcasecmp(word, "r") == 0 || strcasestr(word, "read") != NULL ||
           frd_feed_refuse(feed, "the operation '%.64s' is neither read nor write", word);
}

static bool take_row(struct frd_collector *collector, const struct layout *layout, char *line)
{
    const struct frd_feed *const feed = collector->feed;
    const bool has_hash = line[0] == '#';
    struct row row;
    const char *const fault = split(line, layout->delimiter, &row);

    const char *cells[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        cells[i] = layout->places[i] < row.count ? row.fields[layout->places[i]] : "";

    /* Comments, empty rows, and the second header of two tables that were joined. */
    struct layout other = *layout;
    if (!isdigit((unsigned char)cells[OFFSET][0]) &&
        (has_hash || (fault == NULL && row.count == 0) ||
         (is_header(&row, &other) && other.time_unit_ns == layout->time_unit_ns &&
          memcmp(other.places, layout->places, sizeof other.places) == 0)))
        return true;

    if (fault != NULL)
        return frd_feed_refuse(feed, "%s", fault);
    if (row.count > layout->width)
        return frd_feed_refuse(feed, "there are more fields than columns; put quotes round "
                                     "a field that holds the separator");
    if (cells[NAME][0] == '\0' || cells[OFFSET][0] == '\0' || cells[LENGTH][0] == '\0')
        return frd_feed_refuse(feed, "a row needs a file, an offset and a length");

    struct frd_recorded recorded = {cells[NAME],
                                    .time_ns = read_time_ns(cells[TIME], layout->time_unit_ns)};
    if (recorded.time_ns == FRD_UNKNOWN && cells[TIME][0] != '\0' && collector->trace->options.gaps)
        return frd_feed_refuse(feed,
                               "time: cannot read '%.64s'; write seconds, or name the unit in "
                               "the heading, as in time_us",
                               cells[TIME]);
    return read_bytes(feed, "offset", cells[OFFSET], &recorded.offset) &&
           read_bytes(feed, "length", cells[LENGTH], &recorded.length) &&
           (layout->places[OPERATION] == ABSENT ||
            read_operation(feed, cells[OPERATION], &recorded.is_write)) &&
           frd_collect(collector, recorded);
}

static void read_table(struct frd_feed *feed, struct frd_collector *collector)
{
    struct layout layout;
    for (char *line = find_layout(feed, &layout); line != NULL; line = frd_feed_take(feed))
        take_row(collector, &layout, line);
}

const struct frd_trace_format frd_trace_csv = {"csv", "CSV", recognises, read_table};
