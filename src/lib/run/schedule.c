#include "lib/run/schedule.h"

#include <string.h>

#include "lib/base/userfile.h"
#include "lib/config/options.h"

enum {
    FORMAT = 1
};

static const char signature[] = "{\"schedule\": ";

static bool is_an_input(const char *path, const struct frd_targets *targets)
{
    for (uint32_t i = 0; i < targets->count; i++)
        if (targets->each[i].path != NULL && frd_userfile_same(path, targets->each[i].path))
            return true;
    return false;
}

static void write_heading(FILE *out, const struct frd_spec *spec)
{
    struct frd_json json = {.out = out};
    frd_json_open(&json, NULL, '{');
    frd_json_count(&json, "schedule", FORMAT);
    frd_json_string(&json, "program", frd_program_name(spec->program));
    frd_json_bool(&json, "simulated", frd_backend_has(spec->io.backend, FRD_VIRTUAL_TIME));
    frd_options_write(spec, &json);
    frd_json_close(&json, '}');
    putc('\n', out);
}

bool frd_schedule_open(FILE **out, const struct frd_plan *plan, struct frd_error *error)
{
    const char *const path = plan->spec->run.schedule;

    *out = plan->spec->schedule_out;
    if (*out == NULL && path[0] != '\0') {
        if (!frd_userfile_may_write(path, signature) || is_an_input(path, plan->targets))
            return FRD_FAIL(error, FRD_INVALID,
                            "%s: exists and is no schedule; name a new file for --schedule", path);
        *out = fopen(path, "we");
        if (*out == NULL)
            return FRD_FAIL(error, FRD_INVALID, "%s: cannot write the schedule there: %s", path,
                            strerror(errno));
    }
    if (*out != NULL)
        write_heading(*out, plan->spec);
    return true;
}

void frd_schedule_close(FILE *out, const struct frd_spec *spec, struct frd_error *error)
{
    if (out == NULL)
        return;
    const bool had_failed = ferror(out) != 0;
    if (had_failed) /* the cause was lost with the buffer, so provoke it again */
        putc('\n', out);
    const bool ends_well = (out == spec->schedule_out ? fflush(out) : fclose(out)) == 0;
    if (had_failed || !ends_well)
        frd_error_set(error, FRD_FAILED, "%s: the schedule is incomplete: %s", spec->run.schedule,
                      ends_well ? "a write failed" : strerror(errno));
}

static void write_extent(const struct frd_event_writer *event_writer,
                         const struct frd_extent *extent, struct frd_json *json)
{
    if (event_writer->stream->io.file_count > 1)
        frd_json_count(json, "file", extent->file);
    frd_json_count(json, "offset", extent->offset);
    frd_json_count(json, "length", extent->length);
    if (event_writer->block_bytes == 0)
        return;
    frd_json_count(json, "block",
                   (extent->offset - event_writer->region_offset) / event_writer->block_bytes);
    frd_json_count(json, "blocks", frd_divide_up(extent->length, event_writer->block_bytes));
}

static void see(const struct frd_event_sink *sink, const struct frd_note *note)
{
    static const char *const events[] = {
        [FRD_NOTE_HINT] = "hint",   [FRD_NOTE_READ] = "read",   [FRD_NOTE_DONE] = "done",
        [FRD_NOTE_WAIT] = "wait",   [FRD_NOTE_HIT] = "hit",     [FRD_NOTE_DISTANCE] = "distance",
        [FRD_NOTE_RESET] = "reset", [FRD_NOTE_PAUSE] = "pause", [FRD_NOTE_RESUME] = "resume",
    };
    const struct frd_event_writer *const event_writer = (const struct frd_event_writer *)sink;
    const struct frd_stream *const stream = event_writer->stream;
    struct frd_json json = {.out = event_writer->out};

    flockfile(event_writer->out);
    frd_json_open(&json, NULL, '{');
    frd_json_count(&json, "time_ns",
                   note->time_ns - frd_min(event_writer->origin_ns, note->time_ns));
    frd_json_count(&json, "client", stream->io.client);
    frd_json_string(&json, "event", events[note->kind]);
    if (note->extent != NULL)
        write_extent(event_writer, note->extent, &json);
    if (note->duration_ns != FRD_UNKNOWN)
        frd_json_count(&json, "duration_ns", note->duration_ns);
    if (note->by_helper) { /* the stream is another thread's */
        frd_json_bool(&json, "helper", true);
    } else {
        frd_json_count(&json, "distance", stream->policy.limits.distance);
        frd_json_count(&json, "combine", stream->policy.limits.combine);
        frd_json_count(&json, "held", stream->window.held);
        frd_json_count(&json, "in_flight", stream->window.reads - stream->quiet_reads);
    }
    frd_json_close(&json, '}');
    putc('\n', event_writer->out);
    funlockfile(event_writer->out);
}

void frd_event_writer_init(struct frd_event_writer *event_writer, const struct frd_plan *plan,
                           const struct frd_stream *stream)
{
    const struct frd_block_size size = plan->spec->pattern.block_size;
    *event_writer = (struct frd_event_writer){
        .sink = {see},
        .out = plan->schedule,
        .stream = stream,
        .region_offset = plan->spec->target.offset,
        .block_bytes = size.min_bytes == size.max_bytes && plan->spec->workload == NULL &&
                               plan->spec->program != FRD_JOB
                           ? size.max_bytes
                           : 0,
    };
}
