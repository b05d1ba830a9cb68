#include "lib/pattern/block_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "lib/base/lines.h"
#include "lib/base/units.h"
#include "lib/base/userfile.h"
#include "lib/os/watched.h"

/* The longest list fits on one line, with 18 digits, a comma and a space for each block. */
#define LINE_LIMIT_BYTES ((size_t)2 << 30)

enum {
    BLOCK_LIMIT = 100000000,
    WORD_LIMIT_BYTES = 31, /* longer than any number */
};

static bool is_separator(char c)
{
    return isspace((unsigned char)c) || c == ',' || c == ';';
}

/* Copies the next word and returns its length, or 0 at the line's end. A `#` starts a new word. */
static size_t take_word(const char **line, char word[static WORD_LIMIT_BYTES + 1])
{
    /* Joining two lists leaves a byte-order mark in mid-line if the first had no final newline. */
    const char *at = *line;
    for (size_t skip; (skip = is_separator(*at) ? 1 : frd_byte_order_mark_bytes(at)) > 0;)
        at += skip;

    size_t length = 0;
    while (*at != '\0' && (*at != '#' || length == 0) && !is_separator(*at) &&
           length < WORD_LIMIT_BYTES)
        word[length++] = *at++;
    word[length] = '\0';
    *line = at;
    return length;
}

/* A spreadsheet's #N/A, #REF! or #NAME? stands where a number should, and is no comment. */
static bool begins_comment(const char *word)
{
    if (word[0] != '#' || strcmp(word, "#N/A") == 0)
        return false;
    const char *const rest = word + 1 + strspn(word + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return rest == word + 1 || (strcmp(rest, "!") != 0 && strcmp(rest, "?") != 0);
}

/* Exports write 7 as "7" or 7.0 too. But 7.000 may well be seven thousand. */
static bool parse_number(const char *word, size_t length, uint64_t *number)
{
    if (length > 2 && word[0] == '"' && word[length - 1] == '"') {
        word++;
        length -= 2;
    }
    if (length > 2 && strncmp(word + length - 2, ".0", 2) == 0)
        length -= 2;
    *number = strtoull(word, NULL, 10);
    return strspn(word, "0123456789") == length && length <= 18;
}

static bool append(struct frd_block_list *list, uint64_t number, const char *path,
                   struct frd_error *error)
{
    if (list->count == BLOCK_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "%s: the limit is %s blocks; use --loops", path,
                        frd_show_count(BLOCK_LIMIT).text);
    uint64_t *const numbers = frd_array_grown(list->numbers, list->count, sizeof number);
    if (numbers == NULL)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: out of memory; list fewer blocks", path);
    list->numbers = numbers;
    list->numbers[list->count++] = number;
    list->highest = frd_max(list->highest, number);
    return true;
}

static bool refuse_word(const struct frd_lines *lines, char *word, struct frd_error *error)
{
    for (char *c = word; *c != '\0'; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    frd_lines_refuse(lines, error,
                     "'%s' is not a block number; write whole numbers of up to 18 digits, with "
                     "white space or commas between",
                     word);
    return false;
}

static bool take_line(struct frd_block_list *list, const struct frd_lines *lines, const char *line,
                      struct frd_error *error)
{
    char word[WORD_LIMIT_BYTES + 1] = "";
    for (size_t length; (length = take_word(&line, word)) > 0 && !begins_comment(word);) {
        uint64_t number;
        if (!parse_number(word, length, &number))
            return refuse_word(lines, word, error);
        if (!append(list, number, lines->path, error))
            return false;
    }
    return true;
}

bool frd_block_list_read(struct frd_block_list *list, const char *path,
                         const struct frd_watch *watch, struct frd_error *error)
{
    *list = (struct frd_block_list){0};
    if (path[0] == '\0')
        return true;

    FILE *const in = frd_watched_open(path, watch);
    if (in == NULL)
        return frd_userfile_refuse(path, "a list of block numbers", error);

    struct frd_lines lines = {.in = in, .path = path, .limit_bytes = LINE_LIMIT_BYTES};
    const char *line = frd_lines_next(&lines, error);
    while (line != NULL && take_line(list, &lines, line, error))
        line = frd_lines_next(&lines, error);
    frd_lines_free(&lines);
    fclose(in);
    return error->status == FRD_OK;
}
