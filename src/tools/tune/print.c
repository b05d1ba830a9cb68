#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/console.h"
#include "lib/base/utf8.h"
#include "lib/run/record.h"
#include "tools/tune/command.h"

static const char *const pattern_names[FRD_TUNE_PATTERNS] = {"random", "backward", "forward"};

static bool is_simulated(const struct frd_tuning *tuning)
{
    return frd_backend_has(tuning->base.io.backend, FRD_VIRTUAL_TIME);
}

/* In $'...', which can spell out what a terminal must not be sent. */
static void put_escaped_word(FILE *out, const char *text)
{
    fputs("$'", out);
    for (size_t length; *text != '\0'; text += frd_max(length, 1)) {
        length = *text == '\'' || *text == '\\' ? 0 : frd_printable_length(text);
        if (length == 0)
            fprintf(out, "\\%03o", (unsigned char)*text);
        else
            fwrite(text, 1, length, out);
    }
    putc('\'', out);
}

static void put_shell_word(FILE *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,=:+";
    const bool quotes = text[strspn(text, plain)] != '\0';

    fputs(text[0] == '-' ? "./" : "", out);
    if (strcmp(console_plain(text).text, text) != 0) {
        put_escaped_word(out, text);
        return;
    }
    fputs(quotes ? "'" : "", out);
    for (; *text != '\0'; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            putc(*text, out);
    fputs(quotes ? "'" : "", out);
}

static void put_command(FILE *out, const struct frd_tuning *tuning, struct tune_subject subject,
                        enum frd_tune_pattern pattern)
{
    const struct frd_io_config way = tuning->answers[pattern].best.way;
    const uint32_t block_bytes = tuning->base.pattern.block_size.max_bytes;

    fputs(pattern == FRD_TUNE_RANDOM ? "random-read " : "sequential-read ", out);
    if (subject.path != NULL) {
        put_shell_word(out, subject.path);
        fputs(subject.is_directory ? "/data " : " ", out);
    } else {
        fputs("--distance ", out);
    }
    fprintf(out, "%" PRIu32, way.distance);
    if (pattern == FRD_TUNE_BACKWARD)
        fputs(subject.path != NULL ? " -1" : " --direction -1", out);
    fprintf(out, " --backend %s%s", way.backend->name, way.direct ? " --direct" : "");
    if (is_simulated(tuning) && tuning->base.io.device[0] != '\0') {
        fputs(" --device ", out);
        put_shell_word(out, tuning->base.io.device);
    }
    if (frd_backend_reads(way.backend, "workers"))
        fprintf(out, " --workers %" PRIu32, frd_io_config_workers(way));
    if (way.combine > 1)
        fprintf(out, " --combine %" PRIu32, way.combine);
    if (block_bytes != 8 * FRD_KIB)
        fprintf(out, " --block-size %" PRIu32, block_bytes);
    if (pattern == FRD_TUNE_RANDOM)
        fputs(" --no-repeat", out);
    if (tuning->base.run.prepare[0] != '\0') {
        fputs(" --prepare ", out);
        put_shell_word(out, tuning->base.run.prepare);
    }
}

/* ---- Text ---- */

static void print_gain(struct frd_estimate gain)
{
    printf("%.2f times", gain.value);
    if (!isnan(gain.low))
        printf(" (%.2f-%.2f)", gain.low, gain.high);
}

static void print_verdict(const struct frd_answer_for *answer)
{
    if (answer->effect == FRD_HELPS) {
        puts("Prefetching helps.");
    } else if (isnan(answer->prefetch_gain.low)) {
        puts("Too few runs to tell whether prefetching helps; raise --budget.");
    } else {
        fputs(answer->effect == FRD_TOO_NOISY ? "The machine was too noisy to tell. Prefetching:"
              : answer->effect == FRD_HURTS   ? "Prefetching hurts:"
                                              : "Prefetching does not help:",
              stdout);
        putchar(' ');
        print_gain(answer->prefetch_gain);
        puts(" the speed.");
    }
}

static void print_answer(const struct frd_tuning *tuning, struct tune_subject subject,
                         enum frd_tune_pattern pattern)
{
    const struct frd_answer_for *const answer = &tuning->answers[pattern];
    const struct frd_io_config way = answer->best.way;
    const double cpu_ns = frd_candidate_cpu_ns(&answer->best);

    printf("%-9s", pattern_names[pattern]);
    if (answer->effect == FRD_NOT_MEASURED) {
        puts(tuning->error.status == FRD_OK ? "Not measured; raise --budget." : "Not measured.");
        return;
    }
    print_verdict(answer);

    printf("  best   %s%s, distance %" PRIu32, way.backend->name, way.direct ? " direct" : "",
           way.distance);
    if (way.combine > 1)
        printf(", combine %" PRIu32, way.combine);
    printf(": %.1f MiB/s", tune_mib_per_second(tuning, &answer->best));
    if (way.distance > 0 || way.combine > 1) {
        printf(", ");
        print_gain(answer->gain);
        printf(" plain %s", is_simulated(tuning) ? "reads" : "pread");
    }
    if (!isnan(cpu_ns))
        printf("\n  CPU    %s a block; plain pread takes %s", frd_show_ns((uint64_t)cpu_ns).text,
               frd_show_ns((uint64_t)frd_candidate_cpu_ns(&answer->plain)).text);
    printf("\n  repeat ");
    put_command(stdout, tuning, subject, pattern);
    putchar('\n');
}

static void print_heading(const struct frd_tuning *tuning, struct tune_subject subject)
{
    if (is_simulated(tuning))
        printf("tune: SIMULATED device %s", tuning->base.io.device[0] != '\0'
                                                ? tuning->base.io.device
                                                : frd_device_presets[0].name);
    else
        printf("tune %s: %s, cold, %s on %s", console_plain(subject.path).text,
               frd_show_bytes(tuning->file_bytes).text,
               tuning->disk.filesystem[0] != '\0' ? tuning->disk.filesystem : "no filesystem",
               tuning->disk.device[0] != '\0' ? tuning->disk.device : "an unknown device");
    printf(", %s blocks, %s runs in %s\n",
           frd_show_bytes(tuning->base.pattern.block_size.max_bytes).text,
           frd_show_count(tuning->runs).text, frd_show_ns(tuning->elapsed_ns).text);
    if (tuning->unavailable[0] != '\0')
        printf("Left out, for 'foreread doctor' to explain: %s\n", tuning->unavailable);
    if (subject.is_directory) {
        printf("To repeat a run, first: foreread mkfile ");
        put_shell_word(stdout, subject.path);
        printf("/data %" PRIu64 "M\n", tuning->file_bytes / FRD_MIB);
    }
    putchar('\n');
}

void tune_print_text(const struct frd_tuning *tuning, struct tune_subject subject)
{
    struct tune_advice advice[TUNE_ADVICE_COUNT];
    const struct frd_fit *const fit = &tuning->fit;

    print_heading(tuning, subject);
    for (enum frd_tune_pattern pattern = 0; pattern < FRD_TUNE_PATTERNS; pattern++)
        print_answer(tuning, subject, pattern);

    tune_advise(tuning, advice);
    if (advice[1].value[0] != '\0')
        puts(
            "\nFor PostgreSQL, going by one reader's buffered reads on an idle device. No setting\n"
            "was changed. io_method needs PostgreSQL 18, and io_combine_limit 17.");
    for (size_t i = 0; i < TUNE_ADVICE_COUNT; i++)
        if (advice[i].value[0] != '\0')
            printf("  %s = %s\n      # %s\n", advice[i].name, advice[i].value, advice[i].evidence);

    if (fit->device[0] != '\0')
        printf("\n%s: off by up to %.0f%% for direct random reads.\n  --device %s\n",
               fit->worst_error <= FRD_FIT_TOLERANCE ? "A model for the simulator"
                                                     : "The simulator's fit is poor",
               ceil(100 * fit->worst_error), fit->device);
    else if (!is_simulated(tuning) && tuning->error.status == FRD_OK)
        puts("\nNo model for the simulator: it takes direct random reads at several distances.");
}

/* ---- JSON ---- */

static void write_estimate(struct frd_json *json, const char *key, struct frd_estimate estimate)
{
    frd_json_open(json, key, '{');
    frd_json_real(json, "value", estimate.value);
    frd_json_real(json, "low", estimate.low);
    frd_json_real(json, "high", estimate.high);
    frd_json_close(json, '}');
}

static void write_answer(const struct frd_tuning *tuning, struct tune_subject subject,
                         enum frd_tune_pattern pattern, struct frd_json *json)
{
    static const char *const effects[] = {
        [FRD_HELPS] = "helps",
        [FRD_DOES_NOT_HELP] = "does_not_help",
        [FRD_HURTS] = "hurts",
        [FRD_TOO_NOISY] = "too_noisy",
    };
    const struct frd_answer_for *const answer = &tuning->answers[pattern];
    const struct frd_io_config way = answer->best.way;
    if (answer->effect == FRD_NOT_MEASURED) {
        frd_json_null(json, pattern_names[pattern]);
        return;
    }

    char command[5 * FRD_PATH_BYTES] = "";
    FILE *const out = fmemopen(command, sizeof command - 1, "w");
    if (out != NULL) {
        put_command(out, tuning, subject, pattern);
        fclose(out);
    }
    frd_json_open(json, pattern_names[pattern], '{');
    frd_json_string(json, "backend", way.backend->name);
    frd_json_bool(json, "direct", way.direct);
    frd_json_count(json, "distance", way.distance);
    frd_json_count(json, "combine", way.combine);
    frd_json_count(json, "workers",
                   frd_backend_reads(way.backend, "workers") ? frd_io_config_workers(way)
                                                             : FRD_UNKNOWN);
    frd_json_string(json, "prefetching", effects[answer->effect]);
    write_estimate(json, "prefetching_gain", answer->prefetch_gain);
    write_estimate(json, "gain", answer->gain);
    frd_json_count(json, "runs", answer->best.runs);
    frd_json_real(json, "block_ns", frd_candidate_ns(&answer->best));
    frd_json_real(json, "block_cpu_ns", frd_candidate_cpu_ns(&answer->best));
    frd_json_real(json, "plain_block_ns", frd_candidate_ns(&answer->plain));
    frd_json_real(json, "plain_block_cpu_ns", frd_candidate_cpu_ns(&answer->plain));
    frd_json_fact(json, "command", command);
    frd_json_close(json, '}');
}

static void write_advice(const struct frd_tuning *tuning, struct frd_json *json)
{
    struct tune_advice advice[TUNE_ADVICE_COUNT];
    tune_advise(tuning, advice);

    frd_json_open(json, "postgresql", '{');
    for (size_t i = 0; i < TUNE_ADVICE_COUNT; i++) {
        frd_json_open(json, advice[i].name, '{');
        frd_json_fact(json, "value", advice[i].value);
        frd_json_fact(json, "evidence", advice[i].evidence);
        frd_json_close(json, '}');
    }
    frd_json_close(json, '}');

    if (tuning->fit.device[0] == '\0') {
        frd_json_null(json, "fit");
        return;
    }
    frd_json_open(json, "fit", '{');
    frd_json_string(json, "device", tuning->fit.device);
    frd_json_real(json, "worst_error", tuning->fit.worst_error);
    frd_json_bool(json, "poor", tuning->fit.worst_error > FRD_FIT_TOLERANCE);
    frd_json_close(json, '}');
}

void tune_print_json(const struct frd_tuning *tuning, struct tune_subject subject)
{
    struct frd_json json = {.out = stdout};
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, tuning->base.run.seed);

    frd_json_open(&json, NULL, '{');
    frd_record_heading(&json, "tune", &tuning->started, &tuning->error);
    frd_json_bool(&json, "simulated", is_simulated(tuning));
    frd_json_open(&json, "params", '{');
    frd_json_string(&json, "file", subject.path);
    frd_json_count(&json, "budget_ns", tuning->budget_ns);
    frd_json_count(&json, "block_size", tuning->base.pattern.block_size.max_bytes);
    frd_json_string(&json, "backend",
                    frd_spec_has(&tuning->base, "backend") ? tuning->base.io.backend->name : NULL);
    frd_json_fact(&json, "device", tuning->base.io.device);
    frd_json_string(&json, "seed", seed);
    frd_json_fact(&json, "prepare", tuning->base.run.prepare);
    frd_json_close(&json, '}');
    frd_record_host(&json, &tuning->host, &tuning->disk);
    frd_json_count(&json, "runs", tuning->runs);
    frd_json_count(&json, "elapsed_ns", tuning->elapsed_ns);
    frd_json_fact(&json, "unavailable", tuning->unavailable);

    frd_json_open(&json, "best", '{');
    for (enum frd_tune_pattern pattern = 0; pattern < FRD_TUNE_PATTERNS; pattern++)
        write_answer(tuning, subject, pattern, &json);
    frd_json_close(&json, '}');
    write_advice(tuning, &json);
    frd_warnings_write(&tuning->warnings, &json);
    frd_json_close(&json, '}');
    putchar('\n');
}
