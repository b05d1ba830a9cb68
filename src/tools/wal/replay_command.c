#include "cli/reader.h"
#include "tools/common/replays.h"
#include "tools/wal/command.h"

static struct frd_wal_reads reads;

static const struct frd_program program = {
    .name = "wal replay",
    .option_sets = REPLAY_OPTION_SETS,
    .changes = replay_option_changes,
};

static void load(const struct frd_spec *spec, const struct frd_watch *watch,
                 struct frd_workload *workload, struct frd_error *error)
{
    *workload = frd_listed_workload(&reads.workload);
    if (frd_wal_list_reads(&reads, spec->target.file, watch, error) && reads.workload.count == 0)
        frd_error_set(
            error, FRD_IMPOSSIBLE,
            "%s: recovery would read no block for the WAL from %s to %s (skipped: %s); "
            "give an earlier --start, or use a base backup or a crashed server's directory",
            spec->target.file, frd_show_lsn(reads.start_lsn).text, frd_show_lsn(reads.end_lsn).text,
            wal_show_skips(reads.skipped));
}

static void print(const struct frd_result *result)
{
    (void)result;
    printf("  wal       PostgreSQL %u, %s to %s: %s records, %s references, %s to read\n",
           reads.cluster.major, frd_show_lsn(reads.start_lsn).text,
           frd_show_lsn(reads.end_lsn).text, frd_show_count(reads.records).text,
           frd_show_count(reads.references).text, frd_show_count(reads.workload.count).text);
    printf("  skipped   %s\n", wal_show_skips(reads.skipped));
}

static const struct reader replay = {
    .program = &program,
    .usage = "foreread wal replay [OPTION]... DATADIR",
    .operands = {"file"},
    .about = "Reads the blocks that PostgreSQL's recovery would read for this WAL, with any\n"
             "backend, policy and distance. It applies nothing, and writes nothing.\n"
             "--cache cold evicts those files, so beside a running server use --cache keep.",
    .examples = "  foreread wal replay backup --distance 0\n"
                "  foreread wal replay backup --distance 32\n"
                "  foreread wal replay backup --wal-dir archive --backend io_uring --policy pg19",
    .options = wal_stretch_options,
    .settings = &reads.stretch,
    .load = load,
    .print = print,
};

int wal_replay_main(int argc, char **argv)
{
    const int status = reader_main(&replay, argc, argv);
    frd_access_list_free(&reads.workload);
    return status;
}
