#include "lib/stream/pins.h"

/* NULL if the array lacks it. */
static uint64_t *find(struct frd_pins *pins, uint64_t pin)
{
    for (size_t i = 0; i < FRD_RECENT_PINS; i++)
        if (pins->recent[i] == pin)
            return &pins->recent[i];
    return NULL;
}

static void make_recent(struct frd_pins *pins, uint64_t pin)
{
    uint64_t *place = find(pins, 0);
    if (place == NULL) {
        place = &pins->recent[pins->hand++ % FRD_RECENT_PINS];
        pins->overflowed++;
    }
    *place = pin;
}

void frd_pins_take(struct frd_pins *pins, uint32_t count)
{
    for (; count > 0; count--)
        make_recent(pins, ++pins->taken);
}

void frd_pins_consume(struct frd_pins *pins)
{
    const uint64_t previous = pins->consumed++;
    if (find(pins, pins->consumed) == NULL) {
        pins->overflowed--;
        make_recent(pins, pins->consumed);
    }
    if (previous == 0)
        return;

    uint64_t *const place = find(pins, previous);
    if (place != NULL)
        *place = 0;
    else
        pins->overflowed--;
}

uint32_t frd_pins_allowance(const struct frd_pins *pins, uint32_t limit)
{
    return limit - (uint32_t)frd_min(pins->overflowed + FRD_RECENT_PINS, limit);
}
