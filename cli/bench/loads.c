/* loads.c: the work that interfaces.c times. The shaders that cover a large buffer or image run on
 * the emulator, since the RTL's speed is a figure of its own. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/amber/amber.h"
#include "cli/bench/interfaces.h"
#include "cli/commands/commands.h"
#include "cli/support/tool.h"
#include "cli/vulkan/pipeline.h"

enum { GROUP_SIZE = 64, WORDS_IN_MEGABYTE = 1 << 18 };

static const char *counting_script(uint32_t words, const char *contents, uint32_t groups_x,
                                   uint32_t groups_y)
{
    return format(
        "#!amber\nSHADER compute count GLSL\n#version 450\n"
        "layout(local_size_x = %d) in;\n"
        "layout(constant_id = 0) const uint step = 1;\n"
        "layout(binding = 0) buffer Words { uint words[]; };\n"
        "void main() { words[gl_WorkGroupID.y * %d + gl_GlobalInvocationID.x] += step; }\n"
        "END\n"
        "BUFFER words DATA_TYPE uint32 SIZE %u %s\n"
        "PIPELINE compute counting\nATTACH count\n"
        "BIND BUFFER words AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n"
        "RUN counting %u %u 1\n",
        GROUP_SIZE, WORDS_IN_MEGABYTE, words, contents, groups_x, groups_y);
}

static string_list run_command(struct device_options device, const char *script)
{
    int file = memfd_create("script", 0);
    string_list command = { 0 };
    if (write(file, script, strlen(script)) < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot write a script: %s", strerror(errno));
    APPEND_WORDS(command, "heddle", "run", format("/dev/fd/%d", file));
    if (device.device)
        APPEND_WORDS(command, "--device", device.device);
    if (device.config)
        APPEND_WORDS(command, "--config", device.config);
    FOR_EACH (override, device.overrides)
        APPEND_WORDS(command, "--set", *override);
    APPEND(command, NULL);
    return command;
}

static void run_script(struct device_options device, const char *script)
{
    string_list command = run_command(device, script);
    enum status status = command_run((int)command.count - 2, (char **)command.items + 1);
    if (status)
        _exit(status);
}

static struct device_options emulator(const struct device_options *device)
{
    return (struct device_options){ "emu", device->config, device->overrides };
}

static const char *one_group_script(uint32_t words)
{
    return format("%sEXPECT words IDX 0 EQ 1\n", counting_script(words, "FILL 0", 1, 1));
}

void run_on_untouched_buffer(const struct device_options *device, uint32_t megabytes)
{
    run_script(*device, one_group_script(megabytes * WORDS_IN_MEGABYTE));
}

/* As a new program, so that loading it counts too. */
void run_trivial_script(const struct device_options *device, uint32_t size)
{
    (void)size;
    execv("/proc/self/exe", (char **)run_command(*device, one_group_script(GROUP_SIZE)).items);
    fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run heddle: %s", strerror(errno));
}

void run_on_buffer(const struct device_options *device, uint32_t megabytes)
{
    uint32_t words = megabytes * WORDS_IN_MEGABYTE;
    const char *script =
        counting_script(words, "SERIES_FROM 0 INC_BY 1", WORDS_IN_MEGABYTE / GROUP_SIZE, megabytes);
    run_script(emulator(device),
               format("%sEXPECT words IDX %u EQ %u\n", script, 4 * (words - 1), words));
}

void run_on_image(const struct device_options *device, uint32_t megapixels)
{
    uint32_t side = 1024;
    while (side * side < megapixels << 20)
        side *= 2;
    const char *script =
        format("#!amber\nSHADER compute paint GLSL\n#version 450\n"
               "layout(local_size_x = 8, local_size_y = 8) in;\n"
               "layout(binding = 0, rgba8) uniform image2D picture;\n"
               "void main() {\n"
               "    ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
               "    imageStore(picture, at, vec4(at & 255, 0, 255) / 255);\n"
               "}\nEND\n"
               "IMAGE picture FORMAT R8G8B8A8_UNORM DIM_2D WIDTH %u HEIGHT %u FILL 0\n"
               "PIPELINE compute painting\nATTACH paint\n"
               "BIND BUFFER picture AS storage_image DESCRIPTOR_SET 0 BINDING 0\nEND\n"
               "RUN painting %u %u 1\n"
               "EXPECT picture IDX %u %u SIZE 1 1 EQ_RGBA 255 254 0 255\n",
               side, side, side / 8, side / 8, side - 1, side - 2);
    run_script(emulator(device), script);
}

/* One workgroup that adds to each word of a buffer. */
struct counter {
    struct job *job;
    struct gpu *gpu;
    struct queue *queue;
    struct resources *resources;
};

static struct counter open_counter(const struct device_options *device)
{
    const char *script = counting_script(GROUP_SIZE, "FILL 0", 1, 1);
    struct counter counter = { amber_load("counter.amber",
                                          (struct bytes){ (char *)script, strlen(script) },
                                          (struct source_options){ 0 }),
                               gpu_open(device, (requirement_list){ 0 }) };
    counter.queue = queue_create(counter.gpu);
    counter.resources = resources_create(counter.job, counter.queue);
    return counter;
}

static void count_up(const struct counter *counter, struct gpu_pipeline *made, uint32_t times,
                     uint32_t expected)
{
    const struct pipeline *pipeline = counter->job->pipelines.items[0];
    gpu_pipeline_bind(counter->resources, made, pipeline);
    VkCommandBuffer commands = queue_begin(counter->queue);
    gpu_pipeline_record(counter->resources, made, pipeline);
    for (uint32_t i = 0; i < times; i++) {
        vkCmdDispatch(commands, 1, 1, 1);
        queue_barrier(counter->queue);
    }
    queue_finish(counter->queue, NOWHERE, "Counting");
    const uint32_t *words = (const uint32_t *)counter->resources->contents[0];
    if (words[0] != expected || words[GROUP_SIZE - 1] != expected)
        fail_with(STATUS_WRONG_RESULT, NOWHERE, "the count is %u, not %u", words[0], expected);
}

void submit_dispatches(const struct device_options *device, uint32_t count)
{
    struct counter counter = open_counter(device);
    struct gpu_pipeline made = gpu_pipeline_create(counter.gpu, counter.job->launches.items);
    count_up(&counter, &made, count, count);
}

/* No two are alike, and all are alive at once. */
void create_pipelines(const struct device_options *device, uint32_t count)
{
    struct counter counter = open_counter(device);
    struct stage *stage = &counter.job->pipelines.items[0]->stages[HEDDLE_STAGE_COMPUTE];
    struct gpu_pipeline *made = allocate(count, sizeof *made);
    stage_specialize(stage, (struct heddle_specialization){ 0 });
    for (uint32_t i = 0; i < count; i++) {
        stage->specializations.items[0].bits = i + 1;
        made[i] = gpu_pipeline_create(counter.gpu, counter.job->launches.items);
    }
    count_up(&counter, &made[count - 1], 1, count);
    for (uint32_t i = 0; i < count; i++)
        gpu_pipeline_destroy(counter.gpu, &made[i]);
}

/* It stays mapped through a submit that does not use it. */
void allocate_untouched(const struct device_options *device, uint32_t megabytes)
{
    struct counter counter = open_counter(device);
    const struct gpu *gpu = counter.gpu;
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &types);
    VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .allocationSize = (VkDeviceSize)megabytes << 20,
                                  .memoryTypeIndex = types.memoryTypeCount - 1 };
    VkDeviceMemory memory;
    void *mapped;
    GPU_CALL(gpu, NOWHERE, vkAllocateMemory, gpu->device, &info, NULL, &memory);
    GPU_CALL(gpu, NOWHERE, vkMapMemory, gpu->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    struct gpu_pipeline made = gpu_pipeline_create(gpu, counter.job->launches.items);
    count_up(&counter, &made, 1, 1);
    vkFreeMemory(gpu->device, memory, NULL);
}
