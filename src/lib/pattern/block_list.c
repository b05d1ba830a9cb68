#include "lib/pattern/block_list.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "lib/base/units.h"
#include "lib/base/userfile.h"

enum {
    BLOCK_LIMIT = 100000000
};

struct source {
    const char *path;
    FILE *in;
    uint64_t line;
};

static bool is_separator(int c)
{
    return isspace(c) || c == ',' || c == ';';
}

/* Returns the word's length, which is 0 at the end. A `#` can only begin a word. */
static size_t read_word(struct source *source, char *word, size_t size)
{
    int c = getc(source->in);
    for (int last = 0; is_separator(c); last = c, c = getc(source->in))
        source->line += c == '\r' || (c == '\n' && last != '\r');

    size_t length = 0;
    for (; c != EOF && (c != '#' || length == 0) && !is_separator(c) && length + 1 < size;
         c = getc(source->in))
        word[length++] = (char)c;
    word[length] = '\0';
    ungetc(c, source->in);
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

static void skip_line(struct source *source)
{
    int c = getc(source->in);
    while (c != EOF && c != '\n' && c != '\r')
        c = getc(source->in);
    ungetc(c, source->in);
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

static bool refuse_word(const struct source *source, char *word, size_t length,
                        struct frd_error *error)
{
    if (strncmp(word, "\xff\xfe", 2) == 0 || strncmp(word, "\xfe\xff", 2) == 0)
        return FRD_FAIL(error, FRD_INVALID, "%s: is UTF-16; save it as UTF-8", source->path);
    for (size_t i = 0; i < length; i++)
        word[i] = isprint((unsigned char)word[i]) ? word[i] : '?';
    return FRD_FAIL(error, FRD_INVALID,
                    "%s:%" PRIu64 ": '%s' is not a block number; write whole numbers of up to 18 "
                    "digits, with white space or commas between",
                    source->path, source->line, word);
}

static bool read_numbers(struct source *source, struct frd_block_list *list,
                         struct frd_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char text[32] = "";

    for (size_t length; (length = read_word(source, text, sizeof text)) > 0;) {
        const size_t skipped = strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
        char *const word = text + skipped;
        length -= skipped;

        uint64_t number;
        if (begins_comment(word))
            skip_line(source);
        else if (!parse_number(word, length, &number))
            return refuse_word(source, word, length, error);
        else if (length > 0 && !append(list, number, source->path, error))
            return false;
    }
    return !ferror(source->in) ||
           FRD_FAIL(error, FRD_INVALID, "%s: cannot read it: %s", source->path, strerror(errno));
}

bool frd_block_list_read(struct frd_block_list *list, const char *path, struct frd_error *error)
{
    *list = (struct frd_block_list){0};
    if (path[0] == '\0')
        return true;

    struct source source = {path, frd_userfile_open(path, "a list of block numbers", error), 1};
    if (source.in == NULL)
        return false;
    const bool ok = read_numbers(&source, list, error);
    frd_userfile_close(source.in);
    return ok;
}
