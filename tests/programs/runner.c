/* runner.c: runs one random program after another, on devices that stay open. The arguments are
 * Heddle's manifest and, if it is not the system's, lavapipe's. A request on standard input is
 *
 *     DEVICE,FLAGS,SETTINGS GROUPS SOURCE_BYTES
 *
 * followed by the GLSL and the input. The reply is the line "TICKS SPILLED_VALUES" and the output.
 * Any failure ends the process, with its cause on standard error. shell.py declares the bindings.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/runtime/image_harness.h"

enum {
    INPUT_BYTES = 2048,
    TABLES = 6,
    TABLE_STRIDE = 256,
    TOTAL_BYTES = 256,
    COLUMNS = 4,
    COLUMN_BYTES = 256 * 4,
    ROW_START = TOTAL_BYTES + COLUMNS * COLUMN_BYTES,
    PACKED_START = ROW_START + 256 * 16 * 4,
    OUTPUT_BYTES = PACKED_START + 32768,
    CYCLE_LIMIT = 50 * 1000 * 1000,
    SECONDS_LIMIT = 300,
};

struct device {
    char name[1024];
    bool is_heddle;
    struct harness vk;
    struct buffer input, output;
    VkPipelineLayout layout;
    VkDescriptorSet set;
};

static void on_report(void *user, const struct heddle_report *report)
{
    if (report->kind != HEDDLE_REPORT_MODEL_BUILD)
        fprintf(stderr, "%s\n", report->text);
}

static void choose_options(char *name)
{
    const char *device = strsep(&name, ","), *flags = strsep(&name, ","), *settings[64];
    uint32_t count = 0;
    while (name && count < LENGTH(settings))
        settings[count++] = strsep(&name, ",");
    struct heddle_options options = {
        .device = device,
        .overrides = settings,
        .override_count = count,
        .cycle_limit = CYCLE_LIMIT,
        .debug = { .no_optimize = !strcmp(flags, "no-optimize"),
                   .validate = !strcmp(flags, "validate-ir") },
        .report = on_report,
    };
    OK(INSTANCE_FUNCTION(vkSetOptionsHEDDLE)(vk.physical, &options));
}

static struct buffer make_addressable_buffer(size_t bytes, VkDeviceAddress *address)
{
    VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    struct buffer buffer;
    OK(vkCreateBuffer(vk.device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk.device, buffer.handle, &needs);
    VkMemoryAllocateFlagsInfo flags = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
    VkMemoryAllocateInfo allocation = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                        needs.memoryTypeBits >> 1 };
    VkDeviceMemory memory;
    OK(vkAllocateMemory(vk.device, &allocation, NULL, &memory));
    OK(vkMapMemory(vk.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.bytes));
    OK(vkBindBufferMemory(vk.device, buffer.handle, memory, 0));
    *address = DEVICE_FUNCTION(vkGetBufferDeviceAddressKHR)(
        vk.device, &(VkBufferDeviceAddressInfo){ VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                 .buffer = buffer.handle });
    return buffer;
}

static void describe_buffers(struct device *d)
{
    d->input = make_buffer(INPUT_BYTES);
    struct buffer address = make_buffer(sizeof(VkDeviceAddress));
    d->output = make_addressable_buffer(OUTPUT_BYTES, (VkDeviceAddress *)address.bytes);
    *(VkDeviceAddress *)address.bytes += PACKED_START;
    VkBuffer in = d->input.handle, out = d->output.handle;
    VkDescriptorBufferInfo tables[TABLES], columns[COLUMNS];
    for (size_t i = 0; i < TABLES; i++)
        tables[i] = (VkDescriptorBufferInfo){ in, i * TABLE_STRIDE, (40 + 4 * i) * 4 };
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] = (VkDescriptorBufferInfo){ out, TOTAL_BYTES + i * COLUMN_BYTES, COLUMN_BYTES };

    const VkDescriptorSetLayoutBinding bindings[] = {
        BINDING(0, STORAGE, 1),
        BINDING(1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1),
        BINDING(2, STORAGE, 1),
        BINDING(3, STORAGE, 1),
        BINDING(4, STORAGE, TABLES),
        BINDING(5, STORAGE, COLUMNS),
        BINDING(6, STORAGE, 1),
        BINDING(7, STORAGE, 1),
        BINDING(8, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1),
    };
    const VkDescriptorBufferInfo *ranges[] = {
        &(VkDescriptorBufferInfo){ in, 0, INPUT_BYTES },
        &(VkDescriptorBufferInfo){ in, 0, INPUT_BYTES },
        &(VkDescriptorBufferInfo){ out, ROW_START, PACKED_START - ROW_START },
        &(VkDescriptorBufferInfo){ out, 0, TOTAL_BYTES },
        tables,
        columns,
        &(VkDescriptorBufferInfo){ out, TOTAL_BYTES, ROW_START - TOTAL_BYTES },
        &(VkDescriptorBufferInfo){ out, PACKED_START, VK_WHOLE_SIZE },
        &(VkDescriptorBufferInfo){ address.handle, 0, VK_WHOLE_SIZE },
    };
    VkDescriptorSetLayout layout = make_set_layout(LENGTH(bindings), bindings, NULL);
    d->layout = make_layout(1, &layout);
    d->set = make_set(layout, 0);
    for (uint32_t i = 0; i < LENGTH(bindings); i++)
        write_descriptors(d->set, i, 0, bindings[i].descriptorType, bindings[i].descriptorCount,
                          ranges[i]);
}

/* Points the harness at the device, and opens it if it is new. */
static struct device *use_device(char *name, char *const *manifests)
{
    static struct device devices[64];
    struct device *d = devices;
    while (*d->name && strcmp(d->name, name) != 0)
        assert_true(++d < devices + LENGTH(devices));
    vk = d->vk;
    if (*d->name)
        return d;

    snprintf(d->name, sizeof d->name, "%s", name);
    d->is_heddle = strcmp(name, "lavapipe") != 0;
    const char *manifest = manifests[!d->is_heddle];
    OK(manifest ? setenv("VK_DRIVER_FILES", manifest, true) : unsetenv("VK_DRIVER_FILES"));
    VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1 };
    VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application };
    OK(vkCreateInstance(&info, NULL, &vk.instance));
    choose_driver(d->is_heddle ? "Heddle" : "llvmpipe");
    if (d->is_heddle)
        choose_options(name);
    open_device(NULL);
    describe_buffers(d);
    d->vk = vk;
    return d;
}

/* A program runs on several devices in a row, so the last one is kept. Takes the source. */
static VkShaderModuleCreateInfo compile(char *source)
{
    static char *last_source;
    static uint32_t *words;
    static size_t bytes;
    if (!last_source || strcmp(source, last_source) != 0) {
        free(words);
        words = compile_glsl(source, VK_SHADER_STAGE_COMPUTE_BIT, &bytes);
    }
    free(last_source);
    last_source = source;
    return (VkShaderModuleCreateInfo){ VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = bytes, .pCode = words };
}

static uint64_t ticks(const struct device *d)
{
    struct heddle_run_statistics statistics = { 0 };
    if (d->is_heddle)
        DEVICE_FUNCTION(vkGetRunStatisticsHEDDLE)(vk.device, &statistics);
    return statistics.ticks;
}

static uint64_t spilled_values(VkPipeline pipeline)
{
    VkPipelineExecutableInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL,
                                         pipeline };
    VkPipelineExecutableStatisticKHR all[32];
    uint32_t count = LENGTH(all), i = 0;
    for (size_t n = 0; n < count; n++)
        all[n] = (VkPipelineExecutableStatisticKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR
        };
    OK(DEVICE_FUNCTION(vkGetPipelineExecutableStatisticsKHR)(vk.device, &info, &count, all));
    while (!strcasestr(all[i].name, "spill"))
        assert_true(++i < count);
    return all[i].value.u64;
}

static void run_program(const struct device *d, char *source, uint32_t groups)
{
    VkShaderModuleCreateInfo code = compile(source);
    VkShaderModule module;
    OK(vkCreateShaderModule(vk.device, &code, NULL, &module));
    VkComputePipelineCreateInfo info = pipeline_info(module, d->layout);
    info.flags = d->is_heddle ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(vk.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));

    memset(d->output.bytes, 0, OUTPUT_BYTES);
    uint64_t start = ticks(d);
    VkCommandBuffer commands = begin();
    bind(commands, pipeline, d->layout, d->set);
    vkCmdPushConstants(commands, d->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 32, d->input.bytes);
    dispatch(commands, groups);
    end_and_run(commands);

    printf("%" PRIu64 " %" PRIu64 "\n", ticks(d) - start,
           d->is_heddle ? spilled_values(pipeline) : 0);
    fwrite(d->output.bytes, 1, OUTPUT_BYTES, stdout);
    fflush(stdout);
    vkFreeCommandBuffers(vk.device, vk.command_pool, 1, &commands);
    vkDestroyPipeline(vk.device, pipeline, NULL);
    vkDestroyShaderModule(vk.device, module, NULL);
}

int main(int argument_count, char **arguments)
{
    assert_in_range(argument_count, 2, 3);
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line;
        struct device *d = use_device(strsep(&rest, " "), arguments + 1);
        uint32_t groups = strtoul(rest, &rest, 10);
        size_t source_bytes = strtoul(rest, NULL, 10);
        char *source = calloc(source_bytes + 1, 1);
        assert_int_equal(fread(source, 1, source_bytes, stdin), source_bytes);
        assert_int_equal(fread(d->input.bytes, 1, INPUT_BYTES, stdin), INPUT_BYTES);
        alarm(SECONDS_LIMIT);
        run_program(d, source, groups);
        alarm(0);
    }
    _exit(0); /* The devices' threads still run. */
}
