#include "lib/run/schedule.h"

#include <string.h>

#include "lib/base/userfile.h"
#include "lib/run/record.h"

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

static void write_heading(FILE *out, const struct frd_plan *plan)
{
    const struct frd_spec *const spec = plan->spec;
    struct frd_json json = {.out = out};
    frd_json_open(&json, NULL, '{');
    frd_json_count(&json, "schedule", FORMAT);
    frd_json_string(&json, "program", spec->program->name);
    frd_json_bool(&json, "simulated", frd_backend_has(spec->io.backend, FRD_VIRTUAL_TIME));
    frd_record_params(&json, spec, plan->workload);
    frd_json_close(&json, '}');
    putc('\n', out);
}

static bool can_write(int cause, const char *path, struct frd_error *error)
{
    if (cause == EINTR)
        return FRD_FAIL(error, FRD_INTERRUPTED, "%s: interrupted while waiting for a reader", path);
    return cause == 0 || FRD_FAIL(error, FRD_INVALID, "%s: cannot write the schedule there: %s",
                                  path, strerror(cause));
}

bool frd_schedule_open(struct frd_output *output, const struct frd_plan *plan,
                       struct frd_error *error)
{
    const char *const path = plan->spec->run.schedule;

    if (path[0] == '\0')
        return true;
    if (!frd_userfile_may_write(path, signature) || is_an_input(path, &plan->targets))
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: exists and is no schedule; name a new file for --schedule", path);
    return can_write(frd_output_open(output, path, FRD_OUTPUT_REPLACE, plan->watch), path, error);
}

bool frd_schedule_begin(struct frd_output *output, const struct frd_plan *plan,
                        struct frd_error *error)
{
    if (output->stream == NULL)
        return true;
    if (!can_write(frd_output_begin(output), output->path, error))
        return false;
    write_heading(output->stream, plan);
    return true;
}

void frd_schedule_close(struct frd_output *output, struct frd_error *error)
{
    const int cause = frd_output_close(output);
    if (cause != 0)
        frd_error_set(error, cause == EINTR ? FRD_INTERRUPTED : FRD_FAILED,
                      "%s: the schedule is incomplete: %s", output->path,
                      cause == EINTR ? "interrupted while nothing read it" : strerror(cause));
}

static void write_extent(const struct frd_schedule_event *event, struct frd_json *json)
{
    if (event->has_several_files)
        frd_json_count(json, "file", event->extent->file);
    frd_json_count(json, "offset", event->extent->offset);
    frd_json_count(json, "length", event->extent->length);
    if (event->block == FRD_UNKNOWN)
        return;
    frd_json_count(json, "block", event->block);
    frd_json_count(json, "blocks", event->blocks);
}

static void write_event(void *out, const struct frd_schedule_event *event)
{
    static const char *const names[] = {
        [FRD_NOTE_HINT] = "hint",   [FRD_NOTE_READ] = "read",   [FRD_NOTE_DONE] = "done",
        [FRD_NOTE_WAIT] = "wait",   [FRD_NOTE_HIT] = "hit",     [FRD_NOTE_DISTANCE] = "distance",
        [FRD_NOTE_RESET] = "reset", [FRD_NOTE_PAUSE] = "pause", [FRD_NOTE_RESUME] = "resume",
    };
    struct frd_json json = {.out = out};

    flockfile(out);
    frd_json_open(&json, NULL, '{');
    frd_json_count(&json, "time_ns", event->time_ns);
    frd_json_count(&json, "client", event->client);
    frd_json_string(&json, "event", names[event->kind]);
    if (event->extent != NULL)
        write_extent(event, &json);
    if (event->duration_ns != FRD_UNKNOWN)
        frd_json_count(&json, "duration_ns", event->duration_ns);
    if (event->by_helper) {
        frd_json_bool(&json, "helper", true);
    } else {
        frd_json_count(&json, "distance", event->distance);
        frd_json_count(&json, "combine", event->combine);
        frd_json_count(&json, "held", event->held);
        frd_json_count(&json, "in_flight", event->in_flight);
    }
    frd_json_close(&json, '}');
    putc('\n', out);
    funlockfile(out);
}

struct frd_schedule_sink frd_schedule_file_sink(FILE *out)
{
    return (struct frd_schedule_sink){write_event, out};
}
