#include "runtime/debugger.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "runtime/lint.h"
#include "runtime/mailbox.h"
#include "runtime/prints.h"

static VkResult refuse_file(const struct gpu *gpu, const char *path)
{
    return report_error(gpu->physical, VK_ERROR_INITIALIZATION_FAILED, "cannot write %s: %s", path,
                        strerror(errno));
}

/* Asked ahead of the model's build, which is long and may be interrupted: so it leaves no file. */
static bool can_write(const char *path)
{
    bool existed = !access(path, F_OK);
    FILE *file = fopen(path, "ae");
    return file && !fclose(file) && (existed || !unlink(path));
}

VkResult debugger_create(struct gpu *gpu, struct sim_options *options)
{
    const struct debug_settings *settings = &gpu->physical->debugging;
    struct debugger *debugger = gpu->debugger =
        object_reallocate(&gpu->base, NULL, sizeof *debugger);
    if (!debugger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *debugger = (struct debugger){ .watch = { *settings->trace ? trace_step : NULL,
                                              settings->lint ? lint_fault : NULL, gpu } };
    pthread_mutex_init(&debugger->mutex, NULL);
    STAILQ_INIT(&debugger->letters);
    STAILQ_INIT(&debugger->findings);

    options->finds_livelocks = true;
    options->span = settings->cycles;
    if (*settings->trace || settings->lint)
        options->watch = &debugger->watch;
    if (*settings->wave) {
        if (!can_write(settings->wave))
            return refuse_file(gpu, settings->wave);
        options->waveform = settings->wave;
    }
    if (*settings->trace)
        debugger->trace = open_debug_file(settings->trace, "we");
    return debugger->trace || !*settings->trace ? VK_SUCCESS : refuse_file(gpu, settings->trace);
}

void debugger_destroy(struct gpu *gpu)
{
    struct debugger *debugger = gpu->debugger;
    if (!debugger)
        return;
    mailbox_deliver(gpu);
    lint_destroy(debugger);
    if (debugger->trace)
        fclose(debugger->trace);
    if (debugger->prints.address)
        gpu_free(gpu, &debugger->prints);
    pthread_mutex_destroy(&debugger->mutex);
    object_free(&gpu->base, debugger);
    gpu->debugger = NULL;
}

void debugger_start_submit(struct gpu *gpu)
{
    struct device *device = gpu->device;
    uint64_t limit = gpu->physical->debugging.cycle_limit;
    device->deadline = limit ? device->ops->progress(device) + limit + 1 : 0;
    gpu->debugger->is_running = true;
}

void debugger_finish_submit(struct gpu *gpu)
{
    struct debugger *debugger = gpu->debugger;
    debugger->is_running = false;
    prints_collect(gpu);
    if (debugger->trace && (fflush(debugger->trace) || ferror(debugger->trace))) {
        mailbox_post(gpu, (struct heddle_report){ HEDDLE_REPORT_WARNING },
                     "the trace in %s is cut short: %s", gpu->physical->debugging.trace,
                     strerror(errno));
        fclose(debugger->trace);
        debugger->trace = NULL;
    }
}

bool debugger_check_for_loss(struct gpu *gpu, enum device_status status)
{
    struct device *device = gpu->device;
    const char *hint = gpu->physical->info.clock_hz
                           ? "; a board cannot tell where its warps are, but the device emu can"
                           : "";
    char cause[ERROR_BYTES];
    if (status == DEVICE_LOST)
        stpcpy(cause, device->error);
    else if (device->deadline && device->ops->progress(device) >= device->deadline)
        snprintf(cause, sizeof cause, "the run passed the limit of %" PRIu64 " %s%s",
                 gpu->physical->debugging.cycle_limit,
                 device->counts_cycles ? "cycles" : "instructions", hint);
    else if (gpu->debugger->must_stop)
        snprintf(cause, sizeof cause, "the run was stopped%s", hint);
    else
        return false;

    struct device_warp warps[DEVICE_MAX_WARPS];
    bool hangs = status != DEVICE_LOST || device->is_stuck;
    size_t count = hangs ? device->ops->inspect(device, warps) : 0;
    debugger_finish_submit(gpu);
    device->ops->reset(device); /* which ends a waveform, before the application can exit */
    report_hang(gpu, cause, warps, count);
    return true;
}

VkBool32 heddle_StopHEDDLE(VkDevice device)
{
    struct debugger *debugger = gpu_from(device)->debugger;
    debugger->must_stop = true;
    return debugger->is_running;
}
