/* rtl_device.c: the `rtl` device, and `check`, which is the same with a checker looking on. */
#include <stdlib.h>
#include <unistd.h>

#include "sim/check/checker.h"
#include "sim/host_device.h"
#include "sim/model/bus.h"
#include "sim/model/load.h"
#include "sim/model/warp_tracker.h"
#include "sim/tools.h"

#define RESET_CYCLES 4
#define SLICE_CYCLES 128
#define PROBE_CYCLES 16384
/* `unique` leaves the state at power-up for each run to choose. */
#define MODEL_OPTIONS "--top-module heddle_sim --x-initial unique"
#define MODEL_FILES                                                                                \
    "sim/heddle_sim.sv", "sim/model/ports.h", "sim/model/model.h", "sim/model/shim.cpp"

static const struct model_design design = {
    .title = "this config",
    .options = MODEL_OPTIONS,
    .files = (const char *const[]){ MODEL_FILES, NULL },
    .symbol = "heddle_model_interface",
};

/* It keeps every signal, and so is slower even while it writes nothing. */
static const struct model_design waveform_design = {
    .title = "this config with waveforms",
    .options = MODEL_OPTIONS " --timescale 1ns/1ns --trace-fst --trace-structs "
                             "--trace-max-width 1024 --no-trace-params",
    .files = (const char *const[]){ MODEL_FILES, "sim/model/waveform.h", "sim/model/fst_writer.cc",
                                    NULL },
    .symbol = "heddle_model_interface",
    .is_huge = true,
    .writes_fst = true,
};

/* Splitting or reordering a process can part a counter from the variables that decide it. */
static const struct model_design coverage_design = {
    .title = "this config with line coverage",
    .options = MODEL_OPTIONS " --coverage-line -fno-split -fno-reorder",
    .files = (const char *const[]){ MODEL_FILES, "sim/model/coverage.h", NULL },
    .symbol = "heddle_model_interface",
    .is_huge = true,
};

struct rtl_device {
    struct host_device host;
    const struct model_interface *interface;
    struct model *model;
    struct model_ports ports;
    struct bus bus;
    struct warp_tracker tracker;
    uint64_t stall_seed;
    uint32_t power_up_seed;
    const char *coverage;
    struct checker *checker; /* NULL on `rtl` */
};

/* Each model leaves its counts in a file of its own. If that fails, it adds no coverage. */
static void destroy_model(struct rtl_device *device)
{
    char path[PATH_MAX];
    if (!device->model)
        return;
    if (device->coverage && path_format(path, "%s/XXXXXX", device->coverage) &&
        !close(mkstemp(path)))
        device->interface->save_coverage(device->model, path);
    device->interface->destroy(device->model);
}

/* A new model, since the checker must know what is left in every register and RAM. */
static bool reset(struct host_device *host)
{
    struct rtl_device *device = (struct rtl_device *)host;
    destroy_model(device);
    device->model = device->interface->create(&device->ports, device->power_up_seed);
    if (!device->model)
        return device_fail(&host->device, "out of memory");
    bus_reset(&device->bus, &host->device.config, host->memory, device->stall_seed);
    device->tracker = (struct warp_tracker){ 0 };
    if (device->checker)
        checker_reset(device->checker);

    *device->ports.rst_i = 1;
    for (int cycle = 0; cycle < RESET_CYCLES; cycle++) {
        const char *failure = device->interface->tick(device->model);
        if (failure)
            return device_fail(&host->device, "the RTL stopped in reset: %s", failure);
    }
    *device->ports.rst_i = 0;

    if (device->checker && device->power_up_seed)
        device->interface->list_words(device->model, checker_adopt_word, device->checker);
    if (device->power_up_seed != SIM_POWER_UP_ONES)
        device->power_up_seed *= 69069; /* odd, so that only 0 gives 0 */
    return true;
}

static bool open_rtl(struct host_device *host, const struct sim_options *options)
{
    struct rtl_device *device = (struct rtl_device *)host;
    bool emulates = options->kind == SIM_CHECK || options->watch;
    if (emulates)
        device->checker = checker_create(host, options);
    else
        memory_create(&host->memory, options->config.memory_bytes);
    if (!host->memory.bytes || (emulates && !device->checker))
        return device_fail_to_allocate(&host->device);
    device->stall_seed = options->stall_seed;
    device->coverage = options->waveform ? NULL : options->coverage;
    /* Random state would reach lines during reset that no program does. */
    device->power_up_seed = device->coverage ? 0 : options->power_up_seed;
    const struct model_design *plain = device->coverage ? &coverage_design : &design;
    device->interface =
        model_load(options->waveform ? &waveform_design : plain, options, &host->device);
    if (!device->interface || !reset(host))
        return false;
    return !options->waveform ||
           device->interface->record(device->model, options->waveform, options->span.first,
                                     options->span.last) ||
           device_fail(&host->device, "cannot write %s", options->waveform);
}

static void start(struct host_device *host, uint32_t commands)
{
    struct rtl_device *device = (struct rtl_device *)host;
    *device->ports.start_i = 1;
    *device->ports.commands_i = commands;
    if (device->checker)
        checker_start(device->checker, commands);
}

static enum device_status advance(struct host_device *host)
{
    struct rtl_device *device = (struct rtl_device *)host;
    const struct model_ports *ports = &device->ports;

    for (uint32_t left = host_allowance(host, SLICE_CYCLES); left; left--) {
        bus_cycle(&device->bus, ports, host->progress);
        tracker_cycle(&device->tracker, host, ports);
        if (device->checker && !checker_cycle(device->checker, ports))
            return DEVICE_LOST;
        if (host->profiler && !profiler_cycle(host->profiler, ports, host->progress))
            return DEVICE_LOST;
        const char *failure = device->interface->tick(device->model);
        if (failure) {
            device_fail(&host->device, "the RTL stopped in cycle %llu: %s",
                        (unsigned long long)host->progress, failure);
            return DEVICE_LOST;
        }
        host->progress++;
        *ports->start_i = 0;
        if (!*ports->busy_o)
            return !device->checker || checker_finish(device->checker) ? DEVICE_DONE : DEVICE_LOST;
    }
    return tracker_check_progress(&device->tracker, host) ? DEVICE_BUSY : DEVICE_LOST;
}

static size_t list_warps(const struct host_device *host, struct device_warp *warps)
{
    return tracker_list_warps(&((const struct rtl_device *)host)->tracker, warps);
}

static void close_rtl(struct host_device *host)
{
    struct rtl_device *device = (struct rtl_device *)host;
    destroy_model(device);
    checker_destroy(device->checker);
}

const struct host_engine rtl_engine = {
    sizeof(struct rtl_device), open_rtl, start, advance, reset, close_rtl, list_warps, PROBE_CYCLES,
};
