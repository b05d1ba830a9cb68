/* Chooses a way of reading for each workload, and a distance for each series. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/results/stages.h"

static enum frd_obstacle find_obstacle(const struct frd_report *report,
                                       struct frd_cell *const *cells, size_t count)
{
    bool too_few = false;
    if (count < 2)
        return FRD_OBSTACLE_ONE_WAY;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && frd_caches_differ(report, cells[i - 1], cells[i]))
            return FRD_OBSTACLE_CACHES;
        too_few |= cells[i]->times.count < FRD_REPEATS_FOR_INTERVAL;
    }
    if (cells[0]->has_rate && cells[0]->measure == NULL)
        return FRD_OBSTACLE_RATE;
    return too_few ? FRD_OBSTACLE_TOO_FEW : FRD_OBSTACLE_NONE;
}

static const struct frd_cell *lowest_of(struct frd_cell *const *cells, size_t count)
{
    const struct frd_cell *lowest = cells[0];
    for (size_t i = 1; i < count; i++)
        if (cells[i]->time.value < lowest->time.value)
            lowest = cells[i];
    return lowest;
}

/* `cells` has room for those of any series. */
static void choose_distance(const struct frd_report *report, const struct frd_series *series,
                            struct frd_cell **cells)
{
    size_t count = 0;
    for (size_t i = 0; i < series->cell_count; i++)
        if (series->cells[i]->times.count > 0)
            cells[count++] = series->cells[i];
    if (find_obstacle(report, cells, count) != FRD_OBSTACLE_NONE)
        return;

    const struct frd_cell *const best = lowest_of(cells, count);
    while (*cells != best && !frd_is_as_good((*cells)->times, best->times))
        cells++;
    (*cells)->is_enough = true;
}

/* The lower, the simpler: pread, then other plain reading, and then the rest. */
static size_t complexity_of(const struct frd_report *report, const struct frd_cell *cell)
{
    const bool is_pread = strcmp(frd_cell_value(report, cell, "backend"), "pread") == 0;
    const size_t rank = !frd_cell_is_plain(report, cell) ? 2 : !is_pread;
    return rank * FRD_FIELD_LIMIT + frd_cell_departures(report, cell);
}

static void find_reference(const struct frd_report *report, struct frd_decision *decision)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < decision->cell_count; i++) {
        const size_t complexity = complexity_of(report, decision->cells[i]);
        if (complexity < least)
            decision->reference = decision->cells[i];
        least = frd_min(least, complexity);
    }
    decision->reference_is_plain = frd_cell_is_plain(report, decision->reference);
}

bool frd_cell_surely_gains(const struct frd_cell *cell)
{
    return cell->gain.low > 1;
}

/*
 * Noise in the best cell's runs can excuse much. It does not excuse a cell that surely loses to the
 * reference, nor the reference if another surely beats it by enough.
 */
static void find_the_good(struct frd_decision *decision)
{
    const struct frd_cell *const reference = decision->reference;
    bool is_beaten = false;

    for (size_t i = 0; i < decision->cell_count; i++)
        is_beaten |= frd_cell_surely_gains(decision->cells[i]) &&
                     !frd_is_as_good(reference->times, decision->cells[i]->times);
    for (size_t i = 0; i < decision->cell_count; i++) {
        struct frd_cell *const cell = decision->cells[i];
        const bool loses = cell == reference ? is_beaten : cell->gain.high < 1;
        cell->is_as_good = cell == decision->best ||
                           (!loses && frd_is_as_good(cell->times, decision->best->times));
    }
}

/* The reference if it is good, and otherwise the best way at its least good distance. */
static void choose(const struct frd_report *report, struct frd_decision *decision)
{
    const struct frd_cell *surest = NULL; /* a sure gain is preferred to a lucky one */

    find_the_good(decision);
    for (size_t i = 0; i < decision->cell_count; i++) {
        const struct frd_cell *const cell = decision->cells[i];
        if (cell->is_as_good && frd_cell_surely_gains(cell) &&
            (surest == NULL || cell->time.value < surest->time.value))
            surest = cell;
    }
    for (size_t i = decision->cell_count; i-- > 0;) {
        const struct frd_cell *const cell = decision->cells[i];
        if (cell->is_as_good &&
            (surest != NULL ? frd_cell_surely_gains(cell) : cell->gain.value > 1) &&
            frd_cell_order(report, cell, surest != NULL ? surest : decision->best,
                           (struct frd_dimensions){FRD_KIND_WAY, NULL}) == 0)
            decision->chosen = cell;
    }
    if (decision->reference->is_as_good)
        decision->chosen = decision->reference;
}

static void decide(const struct frd_report *report, struct frd_decision *decision)
{
    find_reference(report, decision);
    decision->best = lowest_of(decision->cells, decision->cell_count);
    decision->obstacle = find_obstacle(report, decision->cells, decision->cell_count);
    const bool is_comparable =
        decision->obstacle == FRD_OBSTACLE_NONE || decision->obstacle == FRD_OBSTACLE_TOO_FEW;

    for (size_t i = 0; i < decision->cell_count; i++) {
        struct frd_cell *const cell = decision->cells[i];
        cell->decision = decision;
        if (is_comparable)
            cell->gain = cell == decision->reference
                             ? (struct frd_estimate){1, NAN, NAN}
                             : frd_ratio(decision->reference->times, cell->times);
    }
    if (decision->obstacle == FRD_OBSTACLE_NONE)
        choose(report, decision);
}

/* Held only against itself, a way that loses to plain reading could look like a gain. */
static void compare_with_references(struct frd_report *report)
{
    bool has_choice = false, all_plain = true;
    for (size_t i = 0; i < report->decision_count; i++) {
        has_choice |= report->decisions[i].cell_count > 1;
        all_plain &= report->decisions[i].reference_is_plain;
    }
    if (!has_choice)
        return;

    report->baseline_name = all_plain ? "plain reading" : "the simplest way of reading";
    report->is_by_references = true;
    report->compared_count = 0;
    for (struct frd_cell *cell = report->cells; cell < report->cells + report->cell_count; cell++) {
        cell->baseline = NULL;
        cell->relative = (struct frd_estimate){NAN, NAN, NAN};
        cell->cache_differs = false;
        cell->is_baseline = cell->decision != NULL && cell == cell->decision->reference;
        if (cell->decision != NULL && !cell->is_baseline)
            frd_cell_compare(report, cell, cell->decision->reference);
    }
}

void frd_report_decide(struct frd_report *report)
{
    static const struct frd_dimensions keys[] = {{FRD_KINDS_WORKLOAD | FRD_KIND_SIDE, NULL},
                                                 {FRD_KIND_WAY, NULL},
                                                 {FRD_KIND_DISTANCE, NULL},
                                                 {0}};
    const size_t count = frd_report_list_results(report, &report->cells_by_decision);
    struct frd_cell **const cells = report->cells_by_decision;
    struct frd_cell **const room = frd_report_allocate(report, count, sizeof *room);
    report->decisions = frd_report_allocate(report, count, sizeof *report->decisions);

    if (!report->out_of_memory) {
        for (size_t i = 0; i < report->series_count && frd_column_is_distance(report->axis); i++)
            choose_distance(report, &report->series[i], room);
        frd_cells_sort(report, cells, count, keys);
        for (size_t first = 0, alike; first < count; first += alike) {
            struct frd_decision *const decision = &report->decisions[report->decision_count++];
            alike = frd_cells_alike(report, cells + first, count - first, keys[0]);
            *decision = (struct frd_decision){.cells = cells + first, .cell_count = alike};
            decide(report, decision);
        }
    }
    free(room);
    if (report->options.is_for_people && report->options.baselines[0] == NULL &&
        report->side == NULL)
        compare_with_references(report);
}
