/* The ways to write a report on schedules. */
#ifndef FRD_TOOLS_REPORT_SCHEDULE_FORMATS_H
#define FRD_TOOLS_REPORT_SCHEDULE_FORMATS_H

#include <stdio.h>

#include "tools/report/schedule/schedule.h"

void frd_schedules_text(FILE *out, const struct frd_schedules *schedules);
void frd_schedules_markdown(FILE *out, const struct frd_schedules *schedules);
void frd_schedules_csv(FILE *out, const struct frd_schedules *schedules);

/* Without gnuplot the page keeps its tables, and both it and `no_plots` say why. */
void frd_schedules_html(FILE *out, const struct frd_schedules *schedules,
                        struct frd_error *no_plots);
bool frd_schedules_svg(FILE *out, const struct frd_schedules *schedules, struct frd_error *error);

/* The page's pictures, or nothing if gnuplot has trouble. */
void frd_schedules_figure(FILE *out, const struct frd_schedules *schedules,
                          struct frd_gnuplot *gnuplot);

#endif
