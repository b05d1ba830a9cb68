#include "cli/reader.h"
#include "tools/common/policy.h"
#include "tools/wal/command.h"

static struct frd_wal_reads reads;

static enum frd_status set(struct frd_spec *spec, const char *name, const char *value)
{
    return wal_stretch_set(&reads.stretch, name, value, &spec->error)
               ? spec->error.status
               : policy_spec_set(spec, name, value);
}

static void load(struct frd_spec *spec, const struct frd_watch *watch)
{
    spec->workload = &reads.workload;
    if (frd_wal_list_reads(&reads, spec->target.file, watch, &spec->error) &&
        reads.workload.count == 0)
        frd_error_set(
            &spec->error, FRD_IMPOSSIBLE,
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
    .program = FRD_WAL_REPLAY,
    .usage = "foreread wal replay [OPTION]... DATADIR",
    .operands = {"file"},
    .about = "Reads the blocks that PostgreSQL's recovery would read for this WAL, with any\n"
             "backend, policy and distance. It applies nothing, and writes nothing.\n"
             "--cache cold evicts those files, so beside a running server use --cache keep.",
    .examples = "  foreread wal replay backup --distance 0\n"
                "  foreread wal replay backup --distance 32\n"
                "  foreread wal replay backup --wal-dir archive --backend io_uring --policy pg19",
    .explain = policy_explain,
    .flags = wal_stretch_flags,
    .set = set,
    .load = load,
    .print = print,
};

int wal_replay_main(int argc, char **argv)
{
    const int status = reader_main(&replay, argc, argv);
    frd_access_list_free(&reads.workload);
    return status;
}
