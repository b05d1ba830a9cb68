/* Numbers with fio's units. What fio would cut short without a word is warned of or refused. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/units.h"
#include "tools/job/jobfile/parser.h"

enum {
    NESTING_LIMIT = 32
};

static const char prefixes[] = "kmgtp";
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

struct scan {
    const struct frd_job_entry *entry;
    const char *at;
    unsigned nesting;
    bool is_for_bc; /* fio would have bc compute it */
};

static char peek(struct scan *scan)
{
    scan->at += strspn(scan->at, " \t");
    return *scan->at;
}

static bool too_large(const struct frd_job_entry *entry)
{
    return FRD_REFUSE(entry, "the number is too large");
}

static bool read_digits(struct scan *scan, uint64_t *number)
{
    if (!isdigit((unsigned char)peek(scan)))
        return FRD_REFUSE(scan->entry, "expected a whole number that is not negative");
    const bool is_hex = strncasecmp(scan->at, "0x", 2) == 0;
    char *end;
    errno = 0;
    *number = strtoull(scan->at, &end, is_hex ? 16 : 10);
    scan->at = end;
    return errno == 0 || too_large(scan->entry);
}

static uint64_t power_of(uint64_t base, uint64_t exponent)
{
    if (base < 2)
        return exponent == 0 ? 1 : base;
    uint64_t product = 1;
    for (; exponent > 0 && product != UINT64_MAX; exponent--)
        product = frd_saturating_product(product, base);
    return product;
}

/*
 * The bytes in the unit at `unit`, or 0 if it is not one. In fio, "k" is kb_base and "KiB" is the
 * other of 1000 and 1024.
 */
static uint64_t unit_bytes(const struct frd_job_entry *entry, const char *unit)
{
    const size_t length = strspn(unit, letters);
    if (length == 0 || (length == 1 && tolower((unsigned char)*unit) == 'b'))
        return 1;

    const char *const prefix = strchr(prefixes, tolower((unsigned char)*unit));
    const bool is_plain = length == 1 || (length == 2 && strchr("bBiI", unit[1]) != NULL);
    if (prefix == NULL || !(is_plain || (length == 3 && strncasecmp(unit + 1, "ib", 2) == 0)))
        return 0;
    const bool is_binary = is_plain == (entry->section->values[FRD_KEY_KB_BASE].number == 1024);
    return power_of(is_binary ? 1024 : 1000, (uint64_t)(prefix - prefixes) + 1);
}

static bool refuse_fraction(const struct frd_job_entry *entry, uint64_t whole, const char *point)
{
    const size_t digits = strspn(point + 1, "0123456789");
    const uint64_t unit = unit_bytes(entry, point + 1 + digits);
    const double meant = ((double)whole + strtod(point, NULL)) * (double)unit;
    if (unit <= 1 || meant >= 0x1p63)
        return FRD_REFUSE(entry, "fio reads this as %" PRIu64 "; write a whole number", whole);

    uint64_t number = (uint64_t)(meant + 0.5);
    const uint64_t base = entry->section->values[FRD_KEY_KB_BASE].number;
    size_t steps = 0;
    for (; number > 0 && number % base == 0 && steps < strlen(prefixes); steps++)
        number /= base;
    return FRD_REFUSE(entry, "fio reads this as %" PRIu64 "; write %" PRIu64 "%.*s", whole, number,
                      steps > 0, &" kMGTP"[steps]);
}

static bool read_literal(struct scan *scan, uint64_t *number)
{
    const struct frd_job_entry *const entry = scan->entry;
    uint64_t digits;
    const bool is_hex = peek(scan) == '0' && tolower((unsigned char)scan->at[1]) == 'x';
    if (!read_digits(scan, &digits))
        return false;
    if (scan->is_for_bc && isalpha((unsigned char)*scan->at))
        return FRD_REFUSE(entry, "fio has bc compute a value with a keyword, and bc knows no "
                                 "units; write each number in full");
    if (scan->is_for_bc && scan->at[0] == '.')
        return FRD_REFUSE(entry, "foreread computes in whole numbers; for *0.75, write *3/4");
    if (is_hex && isalpha((unsigned char)*scan->at))
        return FRD_REFUSE(entry, "fio drops what follows a hexadecimal number; write it in full");
    if (scan->at[0] == '.')
        return refuse_fraction(entry, digits, scan->at);

    const char *const unit = scan->at;
    const size_t length = strspn(unit, letters);
    const uint64_t bytes = unit_bytes(entry, unit);
    if (bytes == 0)
        return FRD_REFUSE(entry, "'%.*s' is no unit; use k, M, G, T or P", (int)frd_min(length, 32),
                          unit);
    if (__builtin_mul_overflow(digits, bytes, number))
        return too_large(entry);

    scan->at += length;
    entry->seen->units |= bytes > 1;
    if (length == 3 && bytes % 1000 == 0)
        frd_jobfile_note(entry->jobfile, entry->value.place,
                         "%" PRIu64 "%.3s is %s, as in fio; for powers of 1024, write %" PRIu64
                         "%c",
                         digits, unit, frd_show_count(*number).text, digits, *unit);
    return true;
}

static bool apply(const struct frd_job_entry *entry, char sign, uint64_t *left, uint64_t right)
{
    if ((sign == '/' || sign == '%') && right == 0)
        return FRD_REFUSE(entry, "it divides by zero");
    if (sign == '-' && right > *left)
        return FRD_REFUSE(entry, "it goes below zero");

    if (sign == '+')
        *left += frd_min(right, UINT64_MAX - *left);
    else if (sign == '-')
        *left -= right;
    else if (sign == '*')
        *left = frd_saturating_product(*left, right);
    else if (sign == '^')
        *left = power_of(*left, right);
    else
        *left = sign == '/' ? *left / right : *left % right;
    return *left != UINT64_MAX || too_large(entry);
}

/* Reads operands joined by the signs of `level`. Past the last level, it reads one operand. */
/* NOLINTNEXTLINE(misc-no-recursion): NESTING_LIMIT bounds it */
static bool evaluate(struct scan *scan, size_t level, uint64_t *number)
{
    static const char *const signs[] = {"+-", "*/%", "^"};

    if (level < FRD_COUNT_OF(signs)) {
        bool ok = evaluate(scan, level + 1, number);
        while (ok && peek(scan) != '\0' && strchr(signs[level], *scan->at) != NULL) {
            const char sign = *scan->at++;
            uint64_t right;
            ok = evaluate(scan, level + 1, &right) && apply(scan->entry, sign, number, right);
            if (ok && sign == '^' && peek(scan) == '^')
                return FRD_REFUSE(scan->entry, "a power of a power needs parentheses");
        }
        return ok;
    }
    if (peek(scan) != '(')
        return read_literal(scan, number);
    if (++scan->nesting > NESTING_LIMIT)
        return FRD_REFUSE(scan->entry, "the limit is %d nested parentheses", NESTING_LIMIT);
    scan->at++;
    if (!evaluate(scan, 0, number))
        return false;
    if (peek(scan) != ')')
        return FRD_REFUSE(scan->entry, "expected one of + - * / %% ^ or a closing parenthesis");
    scan->at++;
    scan->nesting--;
    return true;
}

/* A code has room for one warning, so the first such line gets it and later ones get notes. */
static void warn_of_arithmetic(const struct frd_job_entry *entry, const char *text, uint64_t number)
{
    const struct frd_job_value *const value = &entry->value;
    struct frd_place *const warned = &entry->jobfile->arithmetic_warning;

    if (warned->path == NULL) {
        *warned = value->place;
        frd_warn(&entry->jobfile->warnings, FRD_WARN_ARITHMETIC_IGNORED,
                 "%.300s:%" PRIu64 ": %s=%.100s means %" PRIu64 ", as in fio, which drops the "
                 "rest; to have it computed, write (%.100s)",
                 value->place.path, value->place.line, value->key, text, number, text);
    } else if (warned->line != value->place.line || strcmp(warned->path, value->place.path) != 0) {
        frd_jobfile_note(entry->jobfile, value->place,
                         "%s=%.100s means %" PRIu64 "; to have it computed, write (%.100s)",
                         value->key, text, number, text);
    }
}

/* fio computes a value that holds a keyword and one of four signs, with no need of parentheses. */
static bool is_keyword_arithmetic(const struct frd_job_entry *entry, const char *text)
{
    return entry->value.has_keyword && strpbrk(text, "+-*/") != NULL;
}

char *frd_cut(char *text, const char *marks)
{
    char *const mark = strpbrk(text, marks);
    if (mark == NULL)
        return NULL;
    *mark = '\0';
    return mark + 1;
}

bool frd_entry_number(const struct frd_job_entry *entry, const char *text, uint64_t *number)
{
    struct scan scan = {.entry = entry, .at = text};
    scan.is_for_bc = peek(&scan) != '(' && is_keyword_arithmetic(entry, text);
    const bool is_computed = peek(&scan) == '(' || scan.is_for_bc;
    if (!evaluate(&scan, is_computed ? 0 : SIZE_MAX, number))
        return false;
    if (peek(&scan) == '\0')
        return true;
    if (is_computed || strchr("+-*/^", *scan.at) == NULL)
        return FRD_REFUSE(entry,
                          "fio stops reading at %" PRIu64 " and drops '%.32s'; write one number, "
                          "with no separators and no space before its unit",
                          *number, scan.at);

    warn_of_arithmetic(entry, text, *number);
    return true;
}

bool frd_entry_time(const struct frd_job_entry *entry, uint64_t usual_unit_ns, uint64_t *ns)
{
    static const char names[] = "us usec ms msec s sec m min h d";
    static const uint64_t units_us[] = {1,       1,        1000,     1000,       1000000,
                                        1000000, 60000000, 60000000, 3600000000, 86400000000};
    struct scan scan = {.entry = entry, .at = entry->value.text};
    uint64_t number = 0;
    if (is_keyword_arithmetic(entry, scan.at)) {
        if (!frd_entry_number(entry, scan.at, &number))
            return false;
        scan.at = "";
    } else if (!read_digits(&scan, &number)) {
        return false;
    }

    const int unit = frd_name_index(names, scan.at);
    if (unit < 0 && strchr(scan.at, '-') != NULL)
        return FRD_REFUSE(entry, "foreread lacks ranges of times; give one");
    if (*scan.at != '\0' && unit < 0)
        return FRD_REFUSE(entry, "write a whole number, and then us, ms, s, m, h or d with no "
                                 "space: 1500ms, not 1.5s");
    *ns = frd_saturating_product(number,
                                 unit < 0 ? usual_unit_ns : units_us[unit] * FRD_MICROSECOND_NS);
    return true;
}
