/*
 * fio's I/O logs. Version 3 starts each line with microseconds, and version 2 has `wait` instead.
 * fio waits until OFFSET milliseconds after the job began, whatever its manual says.
 *
 *     [TIME] FILE add|open|close
 *     [TIME] FILE read|write|trim|sync|datasync|wait OFFSET LENGTH
 */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "tools/common/trace/format.h"

#define BLANKS " \t"

enum effect {
    NOTHING,
    READS,
    WRITES,
    WAITS,
};

static const struct action {
    const char *word;
    bool has_range;
    enum effect effect;
} actions[] = {
    {"read", true, READS},     {"write", true, WRITES},     {"trim", true, WRITES},
    {"sync", true, NOTHING},   {"datasync", true, NOTHING}, {"sync_file_range", true, NOTHING},
    {"wait", true, WAITS},     {"add", false, NOTHING},     {"open", false, NOTHING},
    {"close", false, NOTHING},
};

struct log {
    struct frd_feed *feed;
    struct frd_collector *collector;
    uint64_t version; /* 0 before the first line */
    uint64_t began_ns;
    uint64_t now_ns;
};

static bool is_heading(const char *line, uint64_t *version)
{
    static const char start[] = "fio version ";
    line += strspn(line, BLANKS);
    if (strncasecmp(line, start, strlen(start)) != 0)
        return false;
    line += strlen(start);
    return frd_scan_count(&line, version) && strcasecmp(line, " iolog") == 0;
}

static bool recognises(char *line)
{
    uint64_t version;
    return is_heading(line, &version);
}

/* Words come off the end, since fio writes a name with spaces as it is. */
static const char *cut_last_word(char *line, size_t *length)
{
    while (*length > 0 && strchr(BLANKS, line[*length - 1]) == NULL)
        --*length;
    const size_t word_at = *length;
    while (*length > 0 && strchr(BLANKS, line[*length - 1]) != NULL)
        line[--*length] = '\0';
    return word_at > 0 ? line + word_at : "";
}

static const struct action *find_action(const char *word)
{
    for (size_t i = 0; i < FRD_COUNT_OF(actions); i++)
        if (strcasecmp(word, actions[i].word) == 0)
            return &actions[i];
    return NULL;
}

static bool set_clock(struct log *log, uint64_t count, uint64_t unit_ns)
{
    const uint64_t later_ns = frd_saturating_product(count, unit_ns);
    if (later_ns > INT64_MAX - log->began_ns)
        return frd_feed_refuse(log->feed, "the time is too large; it counts %sseconds",
                               unit_ns == FRD_MILLISECOND_NS ? "milli" : "micro");
    log->now_ns = log->began_ns + later_ns;
    return true;
}

/* A time that has passed is not waited for. */
static bool wait_until(struct log *log, uint64_t milliseconds)
{
    return log->version != 2 ||
           milliseconds <= (log->now_ns - log->began_ns) / FRD_MILLISECOND_NS ||
           set_clock(log, milliseconds, FRD_MILLISECOND_NS);
}

static bool take_entry(struct log *log, char *line)
{
    if (log->version == 3) {
        const char *rest = line;
        uint64_t microseconds;
        if (!frd_scan_count(&rest, &microseconds) || strspn(rest, BLANKS) == 0)
            return frd_feed_refuse(log->feed,
                                   "in version 3, a line starts with a time in microseconds");
        if (!set_clock(log, microseconds, FRD_MICROSECOND_NS))
            return false;
        line += (size_t)(rest - line) + strspn(rest, BLANKS);
    }

    size_t length = strlen(line);
    const char *const last = cut_last_word(line, &length);
    const struct action *action = find_action(last);
    if (action != NULL && !action->has_range)
        return true;

    const char *const offset = cut_last_word(line, &length);
    action = find_action(cut_last_word(line, &length));
    if (action == NULL || !action->has_range)
        return frd_feed_refuse(log->feed, "expected FILE add|open|close, or FILE "
                                          "read|write|trim|sync|datasync|wait OFFSET LENGTH");

    struct frd_recorded recorded = {line, .time_ns = log->now_ns,
                                    .is_write = action->effect == WRITES};
    if (!frd_is_count(offset, &recorded.offset) || !frd_is_count(last, &recorded.length))
        return frd_feed_refuse(log->feed,
                               "cannot read '%.32s %.32s'; the offset and the length are "
                               "decimal numbers below 2^63",
                               offset, last);
    if (action->effect == WAITS)
        return wait_until(log, recorded.offset);
    return action->effect == NOTHING || frd_collect(log->collector, recorded);
}

static void read_log(struct frd_feed *feed, struct frd_collector *collector)
{
    struct log log = {.feed = feed, .collector = collector};

    for (char *line; (line = frd_feed_take(feed)) != NULL;) {
        /* fio appends to a log that exists, heading and all. */
        if (is_heading(line, &log.version)) {
            log.began_ns = log.now_ns;
            if (log.version != 2 && log.version != 3)
                frd_feed_refuse(feed, "this is version %" PRIu64 "; only 2 and 3 are known",
                                log.version);
        } else if (log.version == 0) {
            frd_feed_refuse(feed, "a log starts with 'fio version 2 iolog', or version 3");
        } else {
            take_entry(&log, line + strspn(line, BLANKS));
        }
    }
    if (log.version == 2 && log.now_ns == 0)
        collector->trace->span_ns = collector->trace->options.gaps ? 0 : FRD_UNKNOWN;
}

const struct frd_trace_format frd_trace_iolog = {"fio", "fio I/O log", recognises,
                                                 .read = read_log};
