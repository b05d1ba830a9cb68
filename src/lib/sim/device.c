#include "lib/sim/device.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/os/process.h"

#define DELAY .quantity = {FRD_UNIT_NS, 0, 10 * FRD_SECOND_NS}
#define SERVERS .quantity = {FRD_UNIT_COUNT, 0, 65536}
#define RATE .quantity = {FRD_UNIT_BYTES, 0, 1024 * FRD_TIB}

const struct frd_parameter frd_device_parameters[FRD_DEVICE_FIGURE_COUNT + 1] = {
    [FRD_DEVICE_LATENCY_NS] = {"latency", DELAY},
    [FRD_DEVICE_CHANNELS] = {"channels", SERVERS},
    [FRD_DEVICE_BANDWIDTH] = {"bandwidth", RATE},
    [FRD_DEVICE_IOPS] = {"iops", .quantity = {FRD_UNIT_COUNT, 0, FRD_SECOND_NS}},
    [FRD_DEVICE_SEEK_NS] = {"seek", DELAY},
    [FRD_DEVICE_JITTER] = {"jitter", .real_max = 1},
    [FRD_DEVICE_CPU_NS] = {"cpu", DELAY},
    [FRD_DEVICE_COPY_BANDWIDTH] = {"copy", RATE},
    [FRD_DEVICE_DISPATCH_NS] = {"dispatch", DELAY},
    [FRD_DEVICE_WORKERS] = {"workers", SERVERS},
    [FRD_DEVICE_ASYNC_NS] = {"async", DELAY},
    [FRD_DEVICE_ERRORS] = {"errors", .real_max = 1},
    [FRD_DEVICE_SHORT_READS] = {"short", .real_max = 1},
};

const struct frd_device_preset frd_device_presets[] = {
    {"nvme", "latency=80us,channels=64,bandwidth=3G,iops=600k,jitter=0.2,cpu=1500ns,async=5us"},
    {"sata", "latency=150us,channels=16,bandwidth=520M,iops=90k,jitter=0.2,cpu=3us,async=5us"},
    {"cloud", "latency=1ms,channels=64,bandwidth=500M,iops=16k,jitter=0.5,cpu=3us,async=5us"},
    {"hdd", "latency=50us,channels=1,bandwidth=180M,seek=8ms,jitter=0.5,cpu=3us,async=5us"},
    {"cache", "cpu=500ns,copy=8G,async=5us"},
    {0},
};

bool frd_device_parse(const char *text, struct frd_device_model *model, struct frd_error *error)
{
    const size_t length = strcspn(text, ",:=");
    *model = (struct frd_device_model){{0}};

    if (text[length] != '=') {
        const struct frd_device_preset *preset = frd_device_presets;
        while (preset->name != NULL &&
               (strlen(preset->name) != length || strncasecmp(preset->name, text, length) != 0))
            preset++;
        if (preset->name == NULL)
            return FRD_FAIL(error, FRD_INVALID,
                            "device: '%.64s' is unknown; choose from nvme, sata, cloud, hdd and "
                            "cache, or give figures such as latency=1ms,channels=8",
                            text);
        frd_parameters_parse(frd_device_parameters, "device", preset->figures, model->figures,
                             error);
        text += length + (text[length] != '\0');
    }
    return frd_parameters_parse(frd_device_parameters, "device", text, model->figures, error);
}

bool frd_device_open(struct frd_device *device, const struct frd_device_model *model, uint64_t seed,
                     struct frd_error *error)
{
    const size_t channels = (size_t)model->figures[FRD_DEVICE_CHANNELS];
    const size_t workers = (size_t)model->figures[FRD_DEVICE_WORKERS];

    *device = (struct frd_device){
        .model = *model,
        .channels.moments = frd_allocate(channels + 1, sizeof(struct frd_moment), error),
        .workers.moments = frd_allocate(workers + 1, sizeof(struct frd_moment), error),
        .jitter = {frd_seed_for(seed, 0)},
        .faults = {frd_seed_for(seed, 1)},
    };
    return device->channels.moments != NULL && device->workers.moments != NULL;
}

void frd_device_close(struct frd_device *device)
{
    free(device->channels.moments);
    free(device->workers.moments);
}

static double later(double a_ns, double b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

static double at_rate_ns(double amount, double per_second)
{
    return per_second > 0 ? amount * (double)FRD_SECOND_NS / per_second : 0;
}

static uint64_t whole_ns(double time_ns)
{
    return (uint64_t)(time_ns + 0.5);
}

static bool is_handed_off(const double *figures, enum frd_route route)
{
    const bool has_workers = figures[FRD_DEVICE_DISPATCH_NS] + figures[FRD_DEVICE_WORKERS] > 0;
    return route == FRD_ROUTE_FORCED || (route == FRD_ROUTE_USUAL && has_workers);
}

static double cpu_ns(const double *figures, uint32_t length)
{
    return figures[FRD_DEVICE_CPU_NS] + at_rate_ns(length, figures[FRD_DEVICE_COPY_BANDWIDTH]);
}

uint64_t frd_device_cost_ns(const struct frd_device *device, uint32_t length, enum frd_route route)
{
    const double *const figures = device->model.figures;
    return is_handed_off(figures, route) ? 0 : whole_ns(cpu_ns(figures, length));
}

/* When the first of so many servers is free. 0 stands for as many as are needed. */
static double take_server(struct frd_heap *busy, double servers, double now_ns)
{
    const bool must_queue = servers > 0 && busy->count == (uint32_t)servers;
    return must_queue ? later(now_ns, (double)frd_heap_pop(busy).time_ns) : now_ns;
}

static void occupy_server(struct frd_heap *busy, double servers, uint64_t until_ns)
{
    if (servers > 0)
        frd_heap_push(busy, (struct frd_moment){.time_ns = until_ns});
}

static double service_ns(struct frd_device *device, struct frd_extent extent)
{
    const double *const figures = device->model.figures;
    const bool seeks = extent.file != device->head.file ||
                       extent.offset != device->head.offset + device->head.length;
    const double luck = 2 * frd_random_fraction(&device->jitter) - 1;

    device->head = extent;
    return (figures[FRD_DEVICE_LATENCY_NS] + (seeks ? figures[FRD_DEVICE_SEEK_NS] : 0)) *
           (1 + luck * figures[FRD_DEVICE_JITTER]);
}

static int64_t draw_result(struct frd_device *device, uint32_t length)
{
    const double *const figures = device->model.figures;
    if (frd_random_fraction(&device->faults) < figures[FRD_DEVICE_ERRORS])
        return -EIO;
    return frd_random_fraction(&device->faults) < figures[FRD_DEVICE_SHORT_READS]
               ? length - length / 2
               : length;
}

struct frd_moment frd_device_submit(struct frd_device *device, uint64_t now_ns,
                                    struct frd_extent extent, enum frd_route route)
{
    const double *const figures = device->model.figures;
    const bool handed_off = is_handed_off(figures, route);
    const double workers = handed_off ? figures[FRD_DEVICE_WORKERS] : 0;
    double begin_ns = (double)now_ns;

    if (handed_off) {
        begin_ns += figures[FRD_DEVICE_DISPATCH_NS] +
                    (route == FRD_ROUTE_FORCED ? figures[FRD_DEVICE_ASYNC_NS] : 0);
        begin_ns =
            take_server(&device->workers, workers, begin_ns) + cpu_ns(figures, extent.length);
    }
    begin_ns = take_server(&device->channels, figures[FRD_DEVICE_CHANNELS], begin_ns);

    const double transfer_ns = at_rate_ns(extent.length, figures[FRD_DEVICE_BANDWIDTH]);
    const double spacing_ns = later(transfer_ns, at_rate_ns(1, figures[FRD_DEVICE_IOPS]));
    if (spacing_ns > 0) {
        begin_ns = later(begin_ns, device->admits_at_ns);
        device->admits_at_ns = begin_ns + spacing_ns;
    }

    const uint64_t end_ns = whole_ns(begin_ns + service_ns(device, extent) + transfer_ns);
    occupy_server(&device->channels, figures[FRD_DEVICE_CHANNELS], end_ns);
    occupy_server(&device->workers, workers, end_ns);
    return (struct frd_moment){.time_ns = end_ns, .result = draw_result(device, extent.length)};
}
