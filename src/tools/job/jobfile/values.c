/* Reading the value of an option, by its kind. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "lib/base/units.h"
#include "tools/job/jobfile/parser.h"

#define YEAR_NS (365 * FRD_DAY_NS)

/* ---- Block sizes ---- */

static bool read_block(const struct frd_job_entry *entry, const char *text, uint64_t *bytes)
{
    return frd_entry_number(entry, text, bytes) &&
           ((*bytes >= 1 && *bytes <= FRD_GIB) ||
            FRD_REFUSE(entry, "a block has from 1 byte to 1 GiB"));
}

static bool read_range(struct frd_job_entry *entry, char *text)
{
    const char *const second = frd_cut(text, "-:");
    uint64_t ends[2];
    if (second == NULL)
        return FRD_REFUSE(entry, "write LOW-HIGH");
    if (!read_block(entry, text, &ends[0]) || !read_block(entry, second, &ends[1]))
        return false;
    entry->value.number = frd_min(ends[0], ends[1]);
    entry->value.upper = frd_max(ends[0], ends[1]);
    return true;
}

/* Blank shares divide what is left, and the largest takes whatever remains after that. */
static bool complete_shares(const struct frd_job_entry *entry, uint32_t total, uint32_t blanks)
{
    struct frd_section *const section = entry->section;
    struct frd_share *largest = &section->shares[0];
    if (total > 100)
        return FRD_REFUSE(entry, "the shares add up to more than 100");

    uint32_t left = 100 - total;
    const uint32_t each = left / (uint32_t)frd_max(blanks, 1);
    for (uint32_t i = 0; i < section->share_count; i++) {
        struct frd_share *const share = &section->shares[i];
        if (share->percent == UINT32_MAX) {
            share->percent = each;
            left -= each;
        }
        if (share->bytes % entry->value.number != 0)
            frd_jobfile_note(entry->jobfile, entry->value.place,
                             "as in fio, bssplit's sizes are rounded down to multiples of the "
                             "least, %" PRIu64,
                             entry->value.number);
        share->bytes -= share->bytes % (uint32_t)entry->value.number;
        largest = share->percent >= largest->percent ? share : largest;
    }
    largest->percent += left;
    if (left > 0 && blanks == 0)
        frd_jobfile_note(entry->jobfile, entry->value.place,
                         "bssplit's shares add up to %" PRIu32 ", so the largest takes the rest",
                         total);
    return true;
}

static bool read_split(struct frd_job_entry *entry, char *text)
{
    struct frd_section *const section = entry->section;
    uint32_t total = 0;
    uint32_t blanks = 0;

    section->share_count = 0;
    entry->value.number = UINT64_MAX;
    for (char *rest; text != NULL && *text != '\0'; text = rest) {
        rest = frd_cut(text, ":");
        const char *const share = frd_cut(text, "/");
        const bool is_blank = share == NULL || *share == '\0';
        uint64_t bytes;
        uint64_t percent = 0;
        if (section->share_count == FRD_SHARE_LIMIT)
            return FRD_REFUSE(entry, "the limit is %d sizes", FRD_SHARE_LIMIT);
        if (!read_block(entry, text, &bytes) ||
            (!is_blank && !frd_entry_number(entry, share, &percent)))
            return false;

        /* fio takes a share of 0 for a blank one. */
        section->shares[section->share_count++] =
            (struct frd_share){(uint32_t)bytes, percent == 0 ? UINT32_MAX : (uint32_t)percent};
        total += (uint32_t)frd_min(percent, 101);
        blanks += percent == 0;
        entry->value.number = frd_min(entry->value.number, bytes);
        entry->value.upper = frd_max(entry->value.upper, bytes);
    }
    return complete_shares(entry, total, blanks);
}

/* ---- Other values ---- */

static bool read_bounded(struct frd_job_entry *entry, const struct frd_key_rule *rule, char *text)
{
    struct frd_job_value *const value = &entry->value;
    char *const last = text + strlen(text) - 1;

    value->is_percent = rule->kind == FRD_AS_BYTES && *last == '%';
    if (value->is_percent)
        *last = '\0';
    if (!frd_entry_number(entry, text, &value->number))
        return false;
    const uint64_t max = value->is_percent ? 100 : rule->max;
    return (value->number >= rule->min && value->number <= max) ||
           FRD_REFUSE(entry, "the least is %" PRIu64 ", and the limit is %" PRIu64 "%s", rule->min,
                      max, value->is_percent ? "%" : "");
}

/* The colon of rw=read:-8k or of file_service_type=random:4 is followed by a number. */
static bool read_suffix(struct frd_job_entry *entry, const char *text)
{
    const bool is_rw = entry->key == FRD_KEY_RW, is_negative = is_rw && *text == '-';
    uint64_t number;
    if (is_rw && (entry->value.number == FRD_RW_RANDREAD || entry->value.number == FRD_RW_RANDRW))
        return FRD_REFUSE(entry,
                          "foreread lacks runs of reads from each random offset; drop the number");
    if (!frd_entry_number(entry, text + is_negative, &number))
        return false;
    entry->value.upper = is_negative ? -number : number;
    return number <= FRD_TIB || FRD_REFUSE(entry, "the number is too large");
}

static bool read_word(struct frd_job_entry *entry, const struct frd_key_rule *rule, char *text)
{
    const char *const suffix = rule->kind == FRD_AS_SUFFIXED_WORD ? frd_cut(text, ":") : NULL;
    const int index = frd_name_index(rule->words, text);
    entry->value.number = (uint64_t)index;
    if (index < 0)
        return FRD_REFUSE(entry, "foreread takes one of: %s",
                          entry->key == FRD_KEY_RW ? "read randread" : rule->words);
    return suffix == NULL || read_suffix(entry, suffix);
}

static bool read_file_size(struct frd_job_entry *entry, char *text)
{
    const char *const second = *text != '(' ? frd_cut(text, "-:") : NULL;
    uint64_t ends[2];
    if (!frd_entry_number(entry, text, &ends[0]) ||
        !frd_entry_number(entry, second != NULL ? second : text, &ends[1]))
        return false;
    entry->value.number = frd_min(ends[0], ends[1]);
    entry->value.upper = frd_max(ends[0], ends[1]);
    return (entry->value.number > 0 && entry->value.upper <= INT64_MAX) ||
           FRD_REFUSE(entry, "write a size above 0, or LOW-HIGH");
}

static bool read_switch(struct frd_job_entry *entry, const char *text)
{
    const bool is_on = strcmp(text, "0") != 0;
    entry->value.number = is_on != (strcasecmp(entry->value.key, "buffered") == 0);
    return *text == '\0' || frd_name_index("0 1", text) >= 0 || FRD_REFUSE(entry, "write 0 or 1");
}

/* Under its older name, it was a switch between the first two. */
static bool read_window_value(struct frd_job_entry *entry, const struct frd_key_rule *rule,
                              char *text)
{
    entry->value.number = FRD_WINDOW_MAX;
    if (*text != '\0' && !read_word(entry, rule, text))
        return false;
    entry->value.number %= FRD_WINDOW_BOTH + 1;
    return true;
}

bool frd_entry_value(struct frd_job_entry *entry, const struct frd_key_rule *rule, char *text)
{
    struct frd_job_value *const value = &entry->value;

    /* Values for writes and trims follow a comma. */
    if (rule->kind == FRD_AS_BLOCK || rule->kind == FRD_AS_RANGE || rule->kind == FRD_AS_SPLIT ||
        rule->kind == FRD_AS_RATE) {
        const char *const others = frd_cut(text, ",");
        if (others != NULL && *text == '\0' &&
            (rule->kind == FRD_AS_BLOCK || rule->kind == FRD_AS_RATE)) {
            value->number = entry->section->values[entry->key].number;
            return true;
        }
        if (others != NULL && strspn(others, "0123456789") == 3 &&
            (others[3] == '\0' || others[3] == ','))
            frd_jobfile_note(entry->jobfile, value->place,
                             "reads take '%.32s'; what follows a comma is for writes", text);
    }
    if (*text == '\0' && rule->kind != FRD_AS_SWITCH && rule->kind != FRD_AS_OPTIONAL_TEXT &&
        rule->kind != FRD_AS_WINDOW_VALUE)
        return FRD_REFUSE(entry, "it needs a value");

    switch (rule->kind) {
    case FRD_AS_TEXT:
    case FRD_AS_OPTIONAL_TEXT:
        return true;
    case FRD_AS_WINDOW_VALUE:
        return read_window_value(entry, rule, text);
    case FRD_AS_FILE_SIZE:
        return read_file_size(entry, text);
    case FRD_AS_SWITCH:
        return read_switch(entry, text);
    case FRD_AS_WORD:
    case FRD_AS_SUFFIXED_WORD:
        return read_word(entry, rule, text);
    case FRD_AS_SECONDS:
    case FRD_AS_MICROSECONDS:
        return frd_entry_time(entry,
                              rule->kind == FRD_AS_SECONDS ? FRD_SECOND_NS : FRD_MICROSECOND_NS,
                              &value->number) &&
               (value->number <= YEAR_NS || FRD_REFUSE(entry, "the limit is 365 days"));
    case FRD_AS_BLOCK:
        return read_block(entry, text, &value->number);
    case FRD_AS_RANGE:
        return read_range(entry, text);
    case FRD_AS_SPLIT:
        return read_split(entry, text);
    case FRD_AS_DISTRIBUTION:
        return frd_entry_distribution(entry, text);
    default:
        return read_bounded(entry, rule, text);
    }
}
