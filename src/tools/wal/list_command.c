#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/console.h"
#include "tools/wal/command.h"

enum {
    LINE_LIMIT_BYTES = 128,
    PLACES = 64,
    BATCH_BYTES = 64 * 1024,
};

struct request {
    struct frd_wal_stretch stretch;
    struct frd_error error;
};

/* Lines are made by hand, because printf would take several times as long as reading the WAL. */
static char *put_decimal(char *out, uint32_t value, char after)
{
    size_t count = 1;
    for (uint64_t bound = 10; value >= bound; bound *= 10)
        count++;
    for (size_t i = count; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    out[count] = after;
    return out + count + 1;
}

static char *put_hexadecimal(char *out, uint32_t value, int digits, char after)
{
    for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4)
        *out++ = "0123456789ABCDEF"[value >> shift & 0xf];
    *out = after;
    return out + 1;
}

/* "TABLESPACE/DATABASE/RELATION FORK ", kept because few relations make most of the lines. */
struct place {
    struct frd_wal_reference of;
    size_t length;
    char text[48];
};

static char *put_place(char *out, struct place *last, const struct frd_wal_reference *reference)
{
    if (last->length == 0 || last->of.fork != reference->fork ||
        !frd_wal_same_relation(last->of.relation, reference->relation)) {
        char *end = put_decimal(last->text, reference->relation.tablespace, '/');
        end = put_decimal(end, reference->relation.database, '/');
        end = put_decimal(end, reference->relation.number, ' ');
        end = stpcpy(end, frd_wal_fork_name(reference->fork));
        *end++ = ' ';
        last->length = (size_t)(end - last->text);
        last->of = *reference;
    }
    memcpy(out, last->text, sizeof last->text);
    return out + last->length;
}

static char *put_line(char *out, uint64_t lsn, const struct frd_wal_reference *reference)
{
    static const struct {
        enum frd_wal_flag flag;
        const char *word;
    } flags[] = {
        {FRD_WAL_IMAGE, "image "},
        {FRD_WAL_COMPRESSED, "compressed "},
        {FRD_WAL_VERIFY, "verify "},
        {FRD_WAL_WILL_INIT, "init "},
    };
    static struct place places[PLACES];
    const uint32_t high = (uint32_t)(lsn >> 32);
    out = put_hexadecimal(out, high, (35 - __builtin_clz(high | 1)) / 4, '/');
    out = put_hexadecimal(out, (uint32_t)lsn, 8, ' ');
    out = put_place(out, &places[reference->relation.number % PLACES], reference);
    out = put_decimal(out, reference->block, ' ');
    for (size_t i = 0; reference->flags != 0 && i < FRD_COUNT_OF(flags); i++)
        if (reference->flags & flags[i].flag)
            out = stpcpy(out, flags[i].word);
    out[-1] = '\n';
    return out;
}

static void list(struct frd_wal_reader *reader, struct frd_error *error)
{
    static char batch[BATCH_BYTES + FRD_WAL_REFERENCE_LIMIT * LINE_LIMIT_BYTES];
    const uint64_t start_lsn = frd_wal_position(reader);
    struct frd_wal_record record;
    char *out = batch;

    while (frd_wal_next(reader, &record, error) == FRD_WAL_RECORD) {
        for (uint32_t i = 0; i < record.reference_count; i++)
            out = put_line(out, record.lsn, &record.references[i]);
        if (out - batch >= BATCH_BYTES) {
            if (fwrite(batch, (size_t)(out - batch), 1, stdout) != 1)
                return;
            out = batch;
        }
    }
    fwrite(batch, 1, (size_t)(out - batch), stdout);
    if (error->status == FRD_OK && frd_wal_position(reader) == start_lsn)
        console_warn("there is no record to list from %s on", frd_show_lsn(start_lsn).text);
}

int wal_list_main(int argc, char **argv)
{
    struct request request = {0};
    const struct command command = {
        .usage = "foreread wal list [OPTION]... DATADIR",
        .about = "Prints a line for each block that PostgreSQL's WAL names:\n"
                 "  LSN TABLESPACE/DATABASE/RELATION FORK BLOCK [FLAG]...\n"
                 "Flags: image (the record carries the page), compressed, verify (the image is\n"
                 "only for checking), init (the page starts empty).",
        .examples =
            "  foreread wal list /var/lib/postgresql/17/main\n"
            "  foreread wal list backup --wal-dir archive --start 0/3000028 --end 0/5000000",
        .options = wal_stretch_options,
        .settings = &request.stretch,
    };
    const struct operands operands = args_parse(&command, argc, argv, &request.error);
    if (!args_expect(&command, operands, 1, 1, &request.error))
        return console_finish(&request.error);

    signal(SIGPIPE, SIG_DFL); /* a listing is often piped to head, and that is no failure */
    struct frd_wal_cluster cluster;
    struct frd_wal_reader *const reader =
        frd_wal_open_stretch(&cluster, operands.each[0], &request.stretch, &request.error);
    if (reader != NULL)
        list(reader, &request.error);
    frd_wal_close(reader);
    return console_finish(&request.error);
}
