/* Starts a profile, and tells of programs and of what the simulator's profiler finds in them. */
#include "runtime/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/occupancy.h"
#include "boards/serial/serial.h"
#include "runtime/places.h"
#include "sim/profile/profiler.h"

static_assert(COUNTER_COUNT <= HEDDLE_COST_COUNTERS, "a record must hold every counter");

static void tell(const struct gpu *gpu, enum heddle_record_kind kind, const void *head,
                 size_t head_bytes, const void *rest, size_t rest_bytes)
{
    const struct heddle_profile_options *options = &gpu->profile.options;
    if (options->record)
        options->record(options->user, kind, head, head_bytes, rest, rest_bytes);
}

void profile_module(const struct gpu *gpu, const struct heddle_shader *shader, const void *words,
                    size_t bytes)
{
    struct heddle_key_record head = { (uintptr_t)shader };
    if (gpu->profile.options.by_instruction)
        tell(gpu, HEDDLE_RECORD_MODULE, &head, sizeof head, words, bytes);
}

void profile_name(const struct gpu *gpu, uint64_t pipeline, const char *name)
{
    struct heddle_key_record head = { pipeline };
    tell(gpu, HEDDLE_RECORD_NAME, &head, sizeof head, name, name ? strlen(name) : 0);
}

/* NULL if memory runs out, and the profile then has no listing of this program. */
static char *list_instructions(const struct pipeline *pipeline, size_t *bytes)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, bytes);
    if (!out)
        return NULL;
    for (uint32_t pc = 0; pc < pipeline->program->instruction_count; pc++) {
        struct heddle_place place;
        describe_place(pipeline, pc, &place);
        fprintf(out, "%s%c%s%c%u%c", place.instruction, 0, place.file, 0, place.line, 0);
    }
    fclose(out);
    return text;
}

void profile_program(const struct gpu *gpu, const struct pipeline *pipeline,
                     const struct heddle_shader *shader)
{
    if (!gpu->profile.options.record)
        return;
    const struct heddle_program *program = pipeline->program;
    const struct heddle_config *config = &gpu->device->config;
    struct occupancy occupancy = pipeline->stage == HEDDLE_STAGE_FRAGMENT
                                     ? occupancy_of_fragments(program, config)
                                     : occupancy_of(program, config);
    struct heddle_place place;
    describe_place(pipeline, 0, &place);
    struct heddle_program_record head = {
        .pipeline = (uint64_t)place.pipeline,
        .shader = pipeline->library_name ? 0 : (uintptr_t)shader,
        .number = place.program,
        .instruction_count = program->instruction_count,
        .vector_registers = program->vector_registers,
        .scalar_registers = program->scalar_registers,
        .shared_bytes = program->shared_bytes,
        .spilled_values = program->spilled_values,
        .resident_warps = occupancy.resident_groups * occupancy.warps_per_group,
    };
    snprintf(head.name, sizeof head.name, "%s", place.name);
    const char *files = program->files ? program->files : "", *end = strchrnul(files, '\n');
    const char *slash = memrchr(files, '/', end - files), *file = slash ? slash + 1 : files;
    snprintf(head.file, sizeof head.file, "%.*s", (int)(end - file), file);
    snprintf(head.occupancy_limit, sizeof head.occupancy_limit, "%s", occupancy.limit);

    size_t bytes = 0;
    bool is_listed = gpu->profile.options.by_instruction && !pipeline->library_name;
    char *listing = is_listed ? list_instructions(pipeline, &bytes) : NULL;
    tell(gpu, HEDDLE_RECORD_PROGRAM, &head, sizeof head, listing, listing ? bytes : 0);
    free(listing);
}

static void tell_costs(void *user, uint32_t reading, uint32_t address,
                       const struct heddle_cost *costs, size_t count)
{
    struct gpu *gpu = user;
    const struct pipeline *pipeline = pipeline_at(gpu, address);
    struct heddle_costs_record head = { reading, pipeline ? pipeline->number : 0 };
    struct heddle_cost whole = { HEDDLE_NO_INSTRUCTION };
    if (!pipeline || pipeline->library_name) {
        for (size_t i = 0; i < count; i++)
            heddle_add_cost(&whole, &costs[i]);
        costs = &whole;
        count = 1;
    }
    tell(gpu, HEDDLE_RECORD_COSTS, &head, sizeof head, costs, count * sizeof *costs);
}

static void tell_activity(void *user, const struct heddle_activity *activity)
{
    tell(user, HEDDLE_RECORD_ACTIVITY, activity, sizeof *activity, NULL, 0);
}

static void tell_slices(void *user, struct heddle_slice *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct pipeline *pipeline = pipeline_at(user, slices[i].program);
        slices[i].program = pipeline ? pipeline->number : 0;
    }
    tell(user, HEDDLE_RECORD_SLICES, NULL, 0, slices, count * sizeof *slices);
}

VkResult heddle_StartProfileHEDDLE(VkDevice device, const struct heddle_profile_options *options)
{
    struct gpu *gpu = gpu_from(device);
    const struct heddle_device_info *info = &gpu->physical->info;
    struct heddle_device_record head = { .config = info->config,
                                         .counts_cycles = info->counts_cycles,
                                         .is_board = serial_port_of(info->device) != NULL,
                                         .counter_count = COUNTER_COUNT };
    struct profile_watch watch = { tell_costs, tell_activity, tell_slices, gpu, options->timeline };
    if (options->by_instruction && !head.is_board && !sim_start_profile(gpu->device, &watch))
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    gpu->profile.options = *options;
    snprintf(head.device, sizeof head.device, "%s", info->device);
    snprintf(head.config_name, sizeof head.config_name, "%s", info->config_name);
    for (int i = 0; i < COUNTER_COUNT; i++) {
        snprintf(head.counters[i].name, sizeof head.counters[i].name, "%s",
                 device_counter_info[i].name);
        snprintf(head.counters[i].description, sizeof head.counters[i].description, "%s",
                 device_counter_info[i].description);
    }
    tell(gpu, HEDDLE_RECORD_DEVICE, &head, sizeof head, NULL, 0);
    return VK_SUCCESS;
}
