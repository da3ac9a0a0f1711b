/* program.c: a kernel that is another program, which draws in a window of an X server of its own.
 */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/bench/bench.h"
#include "cli/bench/frame_meter.h"
#include "cli/job/image.h"
#include "cli/job/pixels.h"
#include "cli/support/tool.h"

/* Where a texture is sampled with no filter, a pixel on the edge of a texel may take either side.
 */
#define OUTLIERS_ALLOWED 0.005

struct frames {
    const struct frame_record *record;
    char *pixels;
};

const char *program_obstacle(const struct kernel *kernel, const struct device_options *device)
{
    if (device->overrides.count)
        return "another program takes a config, but not --set";
    if (!find_program("xvfb-run") || !find_program(kernel->program.items[0]))
        return format("it needs xvfb-run and %s", kernel->program.items[0]);
    return NULL;
}

static string_list under_x_server(const char *driver)
{
    string_list command = { 0 };
    APPEND_WORDS(command, "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24",
                 "env", format("VK_DRIVER_FILES=%s", driver),
                 format("VK_ICD_FILENAMES=%s", driver));
    return command;
}

void run_unmetered(const struct kernel *kernel, const char *device)
{
    string_list command = under_x_server(heddle_manifest());
    APPEND(command, format("HEDDLE_DEVICE=%s", device));
    FOR_EACH (word, kernel->program)
        APPEND(command, *word);
    struct tool_result result = run_tool(command, NULL, (struct bytes){ "" });
    if (!result.succeeded)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s failed: %s", kernel->name, result.messages);
}

static struct frames run_program(const struct kernel *kernel, const char *driver,
                                 string_list settings)
{
    const char *layer =
        own_file("cli/bench/frame_meter.json", "lib/heddle/layers/frame_meter.json");
    int file = memfd_create("frames", MFD_CLOEXEC);
    if (file < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run %s: %s", kernel->name, strerror(errno));
    string_list command = under_x_server(driver);
    APPEND_WORDS(command, format("VK_LAYER_PATH=%s", directory_of(layer)),
                 format("VK_INSTANCE_LAYERS=%s", FRAME_METER_LAYER),
                 format("%s=/proc/%d/fd/%d", FRAME_METER_VARIABLE, getpid(), file));
    FOR_EACH (setting, settings)
        APPEND(command, *setting);
    FOR_EACH (word, kernel->program)
        APPEND(command, *word);
    struct tool_result result = run_tool(command, NULL, (struct bytes){ "" });
    struct bytes written = read_descriptor(file);
    close(file);
    const struct frame_record *record = (const struct frame_record *)written.data;
    if (!result.succeeded || written.size < sizeof *record ||
        written.size - sizeof *record != (size_t)4 * record->width * record->height)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s did not show two frames: %s", kernel->name,
                  result.messages);
    char *pixels = written.data + sizeof *record;
    for (size_t alpha = 3; alpha < written.size - sizeof *record; alpha += 4)
        pixels[alpha] = (char)UINT8_MAX;
    return (struct frames){ record, pixels };
}

const uint8_t *last_window(const struct kernel *kernel, const char *device)
{
    string_list settings = { 0 };
    APPEND(settings, format("HEDDLE_DEVICE=%s", device));
    return (const uint8_t *)run_program(kernel, heddle_manifest(), settings).pixels;
}

static struct outcome one_frame(const struct frame_record *record)
{
    struct outcome outcome = { .ticks = record->ticks / record->frames };
    struct heddle_run_statistics *statistics = &outcome.statistics;
    *statistics =
        (struct heddle_run_statistics){ outcome.ticks, record->simulation_ns / record->frames,
                                        record->counter_count };
    for (uint32_t i = 0; i < record->counter_count; i++) {
        const struct frame_counter *counter = &record->counters[i];
        statistics->counters[i] = (struct heddle_counter){ counter->name, counter->description,
                                                           counter->value / record->frames };
    }
    return outcome;
}

/* Distributions name it for their processor. */
static const char *reference_manifest(void)
{
    glob_t found;
    if (glob("/{usr/share,usr/local/share,etc}/vulkan/icd.d/lvp_icd*.json", GLOB_BRACE, NULL,
             &found))
        fail_with(STATUS_CANNOT_RUN, NOWHERE,
                  "there is no lavapipe: install Mesa's Vulkan drivers");
    const char *paths = found.gl_pathv[0];
    for (size_t i = 1; i < found.gl_pathc; i++)
        paths = format("%s:%s", paths, found.gl_pathv[i]);
    paths = format("%s", paths);
    globfree(&found);
    return paths;
}

void measure_program(struct kernel *kernel, const struct device_options *device)
{
    string_list settings = { 0 };
    if (device->device)
        APPEND(settings, format("HEDDLE_DEVICE=%s", device->device));
    if (device->config)
        APPEND(settings, format("HEDDLE_CONFIG=%s", device->config));
    struct frames ours = run_program(kernel, heddle_manifest(), settings);
    struct frames reference = run_program(kernel, reference_manifest(), settings);
    const struct frame_record *record = ours.record;
    if (record->width != reference.record->width || record->height != reference.record->height)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s changed its window's size between runs",
                  kernel->name);
    kernel->outcome = one_frame(record);

    struct image image = plain_image();
    image.extent = (VkExtent3D){ record->width, record->height, 1 };
    const struct buffer *window = job_add_image(
        NEW(struct job), "the window", format_numbered(VK_FORMAT_B8G8R8A8_UNORM), image, NOWHERE);
    struct allowance allowance = DEFAULT_ALLOWANCE;
    allowance.outliers = OUTLIERS_ALLOWED;
    compare_image(&kernel->comparison, window, ours.pixels, reference.pixels, allowance);
}
