#include "tools/common/trace/strace_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/trace/feed.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* A line may start with a pid or a time. No pid, and no relative time, is larger than these. */
#define PID_LIMIT (UINT64_C(1) << 22)
#define EPOCH_FROM_NS (100000000 * FRD_SECOND_NS)

static bool skip(const char **text, const char *start)
{
    const size_t length = strlen(start);
    const bool is_there = strncmp(*text, start, length) == 0;
    *text += is_there ? length : 0;
    return is_there;
}

static const char *after_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static const char *after(const char *text, char closing)
{
    const char *const end = strchr(text, closing);
    return end != NULL ? end + 1 : text;
}

/* "[pid 7] " on standard error and "7 " in a file; -Y makes that "7<name>". */
static const char *take_pid(const char *text, struct frd_strace_line *line)
{
    const char *at = text;
    const bool is_bracketed = skip(&at, "[pid");
    uint64_t pid;

    at = after_blanks(at);
    if (!frd_scan_count(&at, &pid) || pid > PID_LIMIT)
        return text;
    if (*at == '<')
        at = after(at, '>');
    if (is_bracketed ? !skip(&at, "]") : after_blanks(at) == at)
        return text;
    line->pid = (uint32_t)pid;
    return after_blanks(at);
}

static const char *take_time(const char *text, struct frd_strace_line *line)
{
    const char *at = text;
    uint64_t hours, minutes, ns;

    if (frd_scan_count(&at, &hours) && hours < 24 && skip(&at, ":") &&
        frd_scan_count(&at, &minutes) && minutes < 60 && skip(&at, ":") &&
        frd_scan_scaled(&at, FRD_SECOND_NS, &ns) && ns < 61 * FRD_SECOND_NS) {
        line->clock = FRD_STRACE_TIME_OF_DAY;
        line->time_ns = (hours * 60 + minutes) * 60 * FRD_SECOND_NS + ns;
        return after_blanks(at);
    }
    at = text;
    if (!frd_scan_scaled(&at, FRD_SECOND_NS, &line->time_ns) || after_blanks(at) == at)
        return text;
    line->clock = line->time_ns >= EPOCH_FROM_NS ? FRD_STRACE_EPOCH : FRD_STRACE_RELATIVE;
    return after_blanks(at);
}

static bool cut_ending(char *text, const char *ending)
{
    const size_t length = strlen(text), ending_length = strlen(ending);
    if (length < ending_length || strcmp(text + length - ending_length, ending) != 0)
        return false;
    text[length - ending_length] = '\0';
    return true;
}

static bool is_remark(const char *text)
{
    static const char *const starts[] = {
        "--- ", "+++ ", "> ", "| ", "* ", "[ Process ", "% time", "------", "System call usage"};
    for (size_t i = 0; i < FRD_COUNT_OF(starts); i++)
        if (skip(&text, starts[i]))
            return true;
    return strstr(text, "strace: ") != NULL;
}

struct frd_strace_line frd_strace_line(char *text)
{
    struct frd_strace_line line = {.kind = FRD_STRACE_UNKNOWN};
    const char *at = take_time(take_pid(after_blanks(text), &line), &line);

    /* -r beside -t, then -n and -i. */
    if (skip(&at, "(+"))
        at = after_blanks(after(at, ')'));
    for (int i = 0; i < 2 && at[0] == '[' && strncmp(at, "[ Process ", 10) != 0; i++)
        at = after_blanks(after(at, ']'));

    const char *const body = at;
    const bool resumes = skip(&at, "<... ");
    const size_t length = strspn(at, NAME_LETTERS);
    const char *rest = at + length;
    if (length > 0 && length < sizeof line.name && skip(&rest, resumes ? " resumed>" : "(")) {
        memcpy(line.name, at, length);
        line.rest = text + (rest - text);
        line.kind = resumes ? FRD_STRACE_RESUMED : FRD_STRACE_CALL;
        if (!resumes && cut_ending(line.rest, "<unfinished ...>"))
            line.kind = FRD_STRACE_UNFINISHED;
        else if (cut_ending(line.rest, " ...>")) /* detached, or its pid changed */
            line.kind = FRD_STRACE_REMARK;
    } else if (skip(&at, "+++ exited") || skip(&at, "+++ killed")) {
        line.kind = FRD_STRACE_EXIT;
    } else if (is_remark(body) || (line.clock == FRD_STRACE_RELATIVE && isdigit((uint8_t)*body))) {
        line.kind = FRD_STRACE_REMARK;
        if (isdigit((uint8_t)*body)) /* a row of -C's table, whose percentage is no time */
            line.clock = FRD_STRACE_UNTIMED;
    }
    return line;
}

char *frd_strace_interruption(char *text)
{
    static const char message[] = "strace: Process ";
    for (char *found = text; (found = strstr(found, message)) != NULL; found++) {
        const char *at = found + strlen(message);
        uint64_t pid;
        if (frd_scan_count(&at, &pid) && (skip(&at, " attached") || skip(&at, " detached")) &&
            *at == '\0')
            return memchr(text, '(', (size_t)(found - text)) != NULL ? found : NULL;
    }
    return NULL;
}

/* These two go from an opening character to its closing one, or to the end of the text. */
static char *end_of_string(char *at)
{
    for (at++; *at != '\0' && *at != '"'; at++)
        at += at[0] == '\\' && at[1] != '\0';
    return at;
}

/* A path has its own < and > escaped. A socket has brackets, and in them arrows and strings. */
static char *end_of_name(char *at)
{
    const bool is_path = at[1] == '/' || at[1] == '\\';
    int angles = 0, brackets = 0;
    for (; *at != '\0'; at++) {
        if (!is_path && *at == '"' && *(at = end_of_string(at)) == '\0')
            break;
        brackets += is_path ? 0 : (*at == '[') - (*at == ']');
        angles += brackets > 0 ? 0 : (*at == '<') - (*at == '>');
        if (angles == 0)
            break;
    }
    return at;
}

/* To the comma or parenthesis that ends an argument, or to the end of the text. */
static char *end_of_argument(char *start)
{
    int depth = 0;
    for (char *at = start;; at++) {
        if (*at == '"')
            at = end_of_string(at);
        else if (*at == '<' && at > start && isalnum((uint8_t)at[-1]) && at[1] != '<')
            at = end_of_name(at);
        if (*at == '\0' || (depth == 0 && (*at == ',' || *at == ')')))
            return at;
        depth +=
            (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    }
}

bool frd_strace_split(char *rest, struct frd_strace_call *call)
{
    size_t count = 0;
    char ending;
    char *end;
    do {
        rest += strspn(rest, " ");
        end = end_of_argument(rest);
        ending = *end;
        if (count < FRD_STRACE_ARGUMENTS)
            call->arguments[count++] = rest;
        rest = end + (ending != '\0');
        *end = '\0';
    } while (ending == ',');
    while (count < FRD_STRACE_ARGUMENTS)
        call->arguments[count++] = end;

    rest += strspn(rest, " \t");
    const bool has_result = ending == ')' && *rest == '=';
    call->result = has_result ? rest + 1 + strspn(rest + 1, " ") : end;
    return *call->result != '\0';
}

static char take_escape(char **at)
{
    static const char letters[] = "ntrvf", meanings[] = "\n\t\r\v\f";
    const bool is_hex = **at == 'x';
    char digits[4] = "";
    const size_t count =
        frd_min(strspn(*at + is_hex, is_hex ? "0123456789abcdef" : "01234567"), is_hex ? 2 : 3);
    if (count > 0) {
        memcpy(digits, *at + is_hex, count);
        *at += is_hex + count;
        return (char)strtoul(digits, NULL, is_hex ? 16 : 8);
    }
    const char *const letter = strchr(letters, **at);
    const char *const meaning = letter != NULL ? &meanings[letter - letters] : *at;
    ++*at;
    return *meaning;
}

static char *unescape(char *text)
{
    char *out = text + strcspn(text, "\\");
    for (char *in = out; *in != '\0'; out++) {
        *out = *in++;
        if (*out == '\\' && *in != '\0')
            *out = take_escape(&in);
    }
    *out = '\0';
    return text;
}

char *frd_strace_string(char *argument)
{
    char *const end = *argument == '"' ? end_of_string(argument) : NULL;
    if (end == NULL || *end != '"' || end[1] == '.')
        return NULL;
    *end = '\0';
    return unescape(argument + 1);
}

struct frd_strace_descriptor frd_strace_descriptor(char *argument)
{
    const char *at = argument;
    uint64_t number = 0;
    struct frd_strace_descriptor descriptor = {.is_valid = frd_scan_count(&at, &number) &&
                                                           number <= INT32_MAX && *at != 'x'};
    descriptor.number = (uint32_t)number;

    /* After a blank, it would be the time that -T adds. */
    char *const name = argument + strcspn(argument, " <");
    if (*name == '<') {
        name[1 + strcspn(name + 1, "<>")] = '\0';
        descriptor.name = unescape(name + 1);
    }
    return descriptor;
}

bool frd_strace_has_flag(const char *flags, const char *name, uint64_t bit)
{
    const char *const label = strstr(flags, "flags=");
    return strstr(flags, name) != NULL ||
           (strtoull(label != NULL ? label + strlen("flags=") : flags, NULL, 0) & bit) != 0;
}

bool frd_strace_is_constant(const char *text, const char *name, uint64_t value)
{
    return strcmp(text, name) == 0 ||
           (text[0] >= '0' && text[0] <= '9' && strtoull(text, NULL, 0) == value);
}
