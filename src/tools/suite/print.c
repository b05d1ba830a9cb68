#include <string.h>

#include "lib/base/json.h"
#include "lib/run/record.h"
#include "tools/suite/command.h"

static const char *const side_names[FRD_SIDES] = {"policy", "baseline"};
static const char *const change_names[] = {[FRD_BETTER] = "better", [FRD_WORSE] = "worse"};

size_t suite_count_passes(const struct standings *standings, enum frd_side side)
{
    size_t count = 0;
    for (size_t i = 0; i < standings->count; i++)
        count += standings->contests[i].trials[side].passed;
    return count;
}

/* ---- Text ---- */

static void print_contender(const struct frd_spec *spec)
{
    printf("%s%s%s", spec->policy->name, spec->settings[0] != '\0' ? "," : "", spec->settings);
}

static void print_ratio(double now, double before)
{
    if (before == 0)
        printf("0 to %.0f", now);
    else if (now >= 2 * before)
        printf("x%.*f", now < 10 * before, now / before);
    else if (now > 0 && now < before / 100)
        printf("/%.0f", before / now); /* -100% would say that none is left */
    else
        printf("%+.0f%%", 100 * (now - before) / before);
}

static void print_changes(const struct frd_contest *contest, enum frd_change change)
{
    bool is_first = true;

    for (const struct frd_cost *cost = frd_costs; cost < frd_costs + FRD_COST_COUNT; cost++) {
        if (frd_contest_change(contest, cost->measure) != change)
            continue;
        printf("%s%s%s %s ", is_first ? "  " : "", is_first ? change_names[change] : "",
               is_first ? ":" : ",", cost->label);
        print_ratio(contest->trials[FRD_POLICY].seen.measures[cost->measure],
                    contest->trials[FRD_BASELINE].seen.measures[cost->measure]);
        is_first = false;
    }
}

static void print_line(const char *keyword, const char *text)
{
    if (text != NULL && text[0] != '\0')
        printf("    %-7s %s\n", keyword, text);
}

static void print_assertions(const struct frd_contest *contest, bool in_detail)
{
    const struct frd_scenario *const scenario = contest->scenario;
    const struct frd_trial *const trials = contest->trials;

    print_line("shows", scenario->shows);
    if (in_detail) {
        print_line("stream", scenario->options);
        print_line("blocks", scenario->blocks);
        print_line("preload", scenario->preload);
    }
    print_line("FAILED", trials[FRD_POLICY].failure);
    for (size_t i = 0; i < scenario->expectation_count; i++) {
        const struct frd_expectation *const expectation = &scenario->expectations[i];
        const struct frd_judgement verdict =
            frd_expectation_check(expectation, &trials[FRD_POLICY].seen);
        if (in_detail)
            printf("    %-7s %s: got %s (baseline: %s)\n", verdict.holds ? "holds" : "FAILED",
                   expectation->text, verdict.found,
                   frd_expectation_check(expectation, &trials[FRD_BASELINE].seen).found);
        else if (!verdict.holds)
            printf("    FAILED  %s: got %s\n", expectation->text, verdict.found);
    }
}

static void print_contest(const struct frd_contest *contest, int name_width, bool in_detail)
{
    const struct frd_trial *const trial = &contest->trials[FRD_POLICY];
    const double elapsed_ns = trial->seen.measures[FRD_MEASURE_ELAPSED];

    printf("%-*s %-6s %-4s %8s", name_width, contest->scenario->name,
           trial->passed ? "pass" : "FAIL", contest->trials[FRD_BASELINE].passed ? "pass" : "fail",
           trial->simulated ? frd_measure_show(FRD_MEASURE_ELAPSED, elapsed_ns).text : "untimed");
    print_changes(contest, FRD_BETTER);
    print_changes(contest, FRD_WORSE);
    putchar('\n');
    if (in_detail || !trial->passed)
        print_assertions(contest, in_detail);
}

static void print_summary(const struct standings *standings)
{
    printf("\nPassed %zu of %zu, and the baseline %zu. Scenarios that differ by over %d%%:\n",
           suite_count_passes(standings, FRD_POLICY), standings->count,
           suite_count_passes(standings, FRD_BASELINE), FRD_NOTABLE_PERCENT);
    for (enum frd_change change = FRD_BETTER; change <= FRD_WORSE; change++) {
        printf("  %-6s", change_names[change]);
        for (const struct frd_cost *cost = frd_costs; cost < frd_costs + FRD_COST_COUNT; cost++) {
            size_t count = 0;
            for (size_t i = 0; i < standings->count; i++)
                count += frd_contest_change(&standings->contests[i], cost->measure) == change;
            printf("   %s %2zu", cost->label, count);
        }
        putchar('\n');
    }
}

void suite_print_text(const struct standings *standings, bool in_detail)
{
    size_t name_width = strlen("scenario");
    for (size_t i = 0; i < standings->count; i++)
        name_width = frd_max(name_width, strlen(standings->contests[i].scenario->name));

    fputs("foreread suite: ", stdout);
    print_contender(&standings->contenders[FRD_POLICY]);
    fputs(" against the baseline ", stdout);
    print_contender(&standings->contenders[FRD_BASELINE]);
    printf("\nTimes are simulated, and say nothing of this machine.\n\n"
           "%-*s policy base     time  against the baseline\n",
           (int)name_width, "scenario");
    for (size_t i = 0; i < standings->count; i++)
        print_contest(&standings->contests[i], (int)name_width, in_detail);
    print_summary(standings);
}

/* ---- JSON ---- */

static void write_trial(const struct frd_contest *contest, enum frd_side side,
                        struct frd_json *json)
{
    const struct frd_scenario *const scenario = contest->scenario;
    const struct frd_trial *const trial = &contest->trials[side];

    frd_json_open(json, side_names[side], '{');
    frd_json_bool(json, "passed", trial->passed);
    frd_json_fact(json, "error", trial->failure);
    frd_json_open(json, "assertions", '[');
    for (size_t i = 0; i < scenario->expectation_count; i++) {
        const struct frd_judgement verdict =
            frd_expectation_check(&scenario->expectations[i], &trial->seen);
        frd_json_open(json, NULL, '{');
        frd_json_string(json, "expect", scenario->expectations[i].text);
        frd_json_bool(json, "holds", verdict.holds);
        frd_json_string(json, "got", verdict.found);
        frd_json_close(json, '}');
    }
    frd_json_close(json, ']');

    frd_json_open(json, "figures", '{');
    for (enum frd_measure measure = 0; measure < FRD_MEASURE_COUNT; measure++) {
        char key[32];
        snprintf(key, sizeof key, "%s%s", frd_measures[measure].name,
                 frd_measures[measure].scale == FRD_SCALE_NS ? "_ns" : "");
        frd_json_real(json, key, trial->seen.measures[measure]);
    }
    frd_json_close(json, '}');
    frd_json_close(json, '}');
}

static void write_contest(const struct frd_contest *contest, struct frd_json *json)
{
    frd_json_open(json, NULL, '{');
    frd_json_string(json, "name", contest->scenario->name);
    frd_json_string(json, "shows", contest->scenario->shows);
    frd_json_string(json, "stream", contest->scenario->options);
    frd_json_bool(json, "simulated", contest->trials[FRD_POLICY].simulated);
    for (enum frd_side side = 0; side < FRD_SIDES; side++)
        write_trial(contest, side, json);
    for (enum frd_change change = FRD_BETTER; change <= FRD_WORSE; change++) {
        frd_json_open(json, change_names[change], '[');
        for (const struct frd_cost *cost = frd_costs; cost < frd_costs + FRD_COST_COUNT; cost++)
            if (frd_contest_change(contest, cost->measure) == change)
                frd_json_string(json, NULL, cost->label);
        frd_json_close(json, ']');
    }
    frd_json_close(json, '}');
}

void suite_print_json(const struct standings *standings)
{
    struct frd_json json = {.out = stdout};

    frd_json_open(&json, NULL, '{');
    frd_record_heading(&json, "suite", NULL, &standings->error);
    frd_json_bool(&json, "simulated", true);
    for (enum frd_side side = 0; side < FRD_SIDES; side++) {
        frd_json_open(&json, side_names[side], '{');
        frd_json_string(&json, "name", standings->contenders[side].policy->name);
        frd_json_fact(&json, "set", standings->contenders[side].settings);
        frd_json_count(&json, "passed", suite_count_passes(standings, side));
        frd_json_close(&json, '}');
    }
    frd_json_open(&json, "scenarios", '[');
    for (size_t i = 0; i < standings->count; i++)
        write_contest(&standings->contests[i], &json);
    frd_json_close(&json, ']');
    frd_json_close(&json, '}');
    putchar('\n');
}
