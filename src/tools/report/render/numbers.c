#include "tools/report/render/numbers.h"

#include <math.h>
#include <stdio.h>

struct frd_shown frd_show_word(const char *text)
{
    struct frd_shown shown;
    snprintf(shown.text, sizeof shown.text, "%s", text);
    return shown;
}

struct frd_shown frd_show_digits(double value)
{
    struct frd_shown shown;
    const int decimals = value == 0 ? 0 : (value < 99.95) + (value < 9.995) + (value < 0.09995);
    snprintf(shown.text, sizeof shown.text, "%.*f", decimals, value);
    return isnan(value) ? frd_show_word("-") : shown;
}

static const char *unit_for(double ns, double *scale)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (*scale = 1; unit + 1 < FRD_COUNT_OF(names) && ns / *scale >= 999.5; unit++)
        *scale *= 1000;
    return names[unit];
}

struct frd_shown frd_show_time(double ns)
{
    struct frd_shown shown;
    double scale;
    const char *const unit = unit_for(ns, &scale);
    snprintf(shown.text, sizeof shown.text, "%.20s %s", frd_show_digits(ns / scale).text, unit);
    return isnan(ns) ? frd_show_word("-") : shown;
}

struct frd_shown frd_show_round_time(double ns)
{
    struct frd_shown shown;
    double scale;
    const char *const unit = unit_for(ns, &scale);
    snprintf(shown.text, sizeof shown.text, "%g %s", ns / scale, unit);
    return ns > 0 ? shown : frd_show_word("0");
}

struct frd_shown frd_show_time_interval(double ns, double low_ns, double high_ns)
{
    struct frd_shown shown;
    double scale;
    const char *const unit = unit_for(ns, &scale);
    snprintf(shown.text, sizeof shown.text, "%.13s-%.13s %s", frd_show_digits(low_ns / scale).text,
             frd_show_digits(high_ns / scale).text, unit);
    return isnan(low_ns) ? frd_show_word("-") : shown;
}
