/* Marks the dispatches and draws in a command buffer, and gives each its part of the counters. */
#include <stdio.h>
#include <string.h>

#include "runtime/command_buffer.h"
#include "runtime/queue.h"

/* What the device writes around one piece of work. */
struct readings {
    uint64_t before[COUNTER_COUNT], start, end, after[COUNTER_COUNT];
};

struct marked_work {
    struct heddle_work work;
    size_t opening, closing; /* where the two pairs of commands that take the readings are */
    uint32_t readings;
};

static bool reads_each_work(const struct gpu *gpu)
{
    return gpu->profile.options.grain != HEDDLE_GRAIN_SUBMIT;
}

bool profile_parts_draws(const struct gpu *gpu)
{
    return gpu->profile.options.grain == HEDDLE_GRAIN_DRAW;
}

/* Returns where they are. */
static size_t reserve_readings(struct command_buffer *commands)
{
    size_t position = commands->records.count;
    for (int i = 0; i < 2 && reads_each_work(commands->gpu); i++)
        record(commands, command_end());
    return position;
}

static void place_readings(struct command_buffer *commands, struct marked_work *marked)
{
    if (!reads_each_work(commands->gpu))
        return;
    uint32_t address = marked->readings = record_data(commands, sizeof(struct readings));
    if (commands->error != VK_SUCCESS)
        return;
    struct device_record *records = commands->records.items;
    records[marked->opening] = command_counters(address + offsetof(struct readings, before));
    records[marked->opening + 1] = command_timestamp(address + offsetof(struct readings, start));
    records[marked->closing] = command_timestamp(address + offsetof(struct readings, end));
    records[marked->closing + 1] = command_counters(address + offsetof(struct readings, after));
}

static struct heddle_work labelled(const struct command_buffer *commands, struct heddle_work work)
{
    strncpy(work.label, commands->marks.label, sizeof work.label);
    return work;
}

static void begin_work(struct command_buffer *commands, struct heddle_work work)
{
    struct marked_work marked = { work, reserve_readings(commands) };
    record_items(commands, &commands->marks.works, &marked, sizeof marked, 1);
}

void profile_begin_dispatch(struct command_buffer *commands, const uint32_t groups[3])
{
    if (!commands->gpu->profile.options.record)
        return;
    struct heddle_work work = { HEDDLE_WORK_DISPATCH, .is_indirect = !groups,
                                .programs = { commands->compute.pipeline->number } };
    if (groups)
        memcpy(work.size, groups, sizeof work.size);
    begin_work(commands, labelled(commands, work));
}

void profile_draw(struct command_buffer *commands, const struct batch_draw *draw,
                  const struct graphics_pipeline *pipeline)
{
    struct heddle_work *draws = &commands->marks.draws;
    if (!commands->gpu->profile.options.record || draws->draws++)
        return;
    *draws = labelled(commands, *draws);
    static const enum heddle_stage stages[] = { HEDDLE_STAGE_VERTEX, HEDDLE_STAGE_FRAGMENT,
                                                HEDDLE_STAGE_TESS_CONTROL,
                                                HEDDLE_STAGE_TESS_EVALUATION,
                                                HEDDLE_STAGE_GEOMETRY };
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        const struct pipeline *program = pipeline->programs[stages[i]];
        draws->programs[i] = program ? program->number : 0;
    }
    draws->is_indirect = draw->source != DRAW_DIRECT;
    if (!draws->is_indirect) {
        draws->size[0] = draw->count;
        draws->size[1] = draw->instances;
    }
}

void profile_begin_draws(struct command_buffer *commands)
{
    if (!commands->gpu->profile.options.record)
        return;
    struct heddle_work work = commands->marks.draws;
    commands->marks.draws = (struct heddle_work){ 0 };
    work.kind = HEDDLE_WORK_DRAWS;
    begin_work(commands, work.draws ? work : labelled(commands, work));
}

void profile_end_work(struct command_buffer *commands)
{
    if (!commands->marks.works.count || commands->error != VK_SUCCESS)
        return;
    struct marked_work *works = commands->marks.works.items;
    struct marked_work *last = &works[commands->marks.works.count - 1];
    last->closing = reserve_readings(commands);
    place_readings(commands, last);
}

/* Each copy gets readings of its own. */
void profile_secondary(struct command_buffer *commands, const struct command_buffer *secondary)
{
    const struct marked_work *works = secondary->marks.works.items;
    size_t start = commands->records.count - secondary->records.count;
    for (size_t i = 0; i < secondary->marks.works.count; i++) {
        struct marked_work copy = { *works[i].work.label ? works[i].work
                                                         : labelled(commands, works[i].work),
                                    start + works[i].opening, start + works[i].closing };
        place_readings(commands, &copy);
        record_items(commands, &commands->marks.works, &copy, sizeof copy, 1);
    }
}

void heddle_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
    assert(commands);
    struct profile_marks *marks = &command_buffer_from(commands)->marks;
    size_t length = strlen(marks->label);
    if (marks->label_depth < sizeof marks->outer_lengths) {
        marks->outer_lengths[marks->label_depth] = length;
        snprintf(marks->label + length, sizeof marks->label - length, "%s%s", length ? " / " : "",
                 label->pLabelName);
    }
    marks->label_depth++;
}

/* It may end a label that an earlier command buffer began. */
void heddle_CmdEndDebugUtilsLabelEXT(VkCommandBuffer commands)
{
    struct profile_marks *marks = &command_buffer_from(commands)->marks;
    if (marks->label_depth && --marks->label_depth < sizeof marks->outer_lengths)
        marks->label[marks->outer_lengths[marks->label_depth]] = '\0';
}

bool profile_has_readings(const struct command_buffer *commands)
{
    return commands->marks.works.count && reads_each_work(commands->gpu);
}

static uint64_t change(uint64_t before, uint64_t after)
{
    return (after - before) % (UINT64_C(1) << DEVICE_COUNTER_BITS);
}

static void tell_work(const struct profile *profile, const struct heddle_work_record *head)
{
    profile->options.record(profile->options.user, HEDDLE_RECORD_WORK, head, sizeof *head, NULL, 0);
}

void profile_take_readings(struct gpu *gpu, const struct command_buffer *commands)
{
    struct profile *profile = &gpu->profile;
    const struct marked_work *works = commands->marks.works.items;
    for (size_t i = 0; profile_has_readings(commands) && i < commands->marks.works.count; i++) {
        const struct readings *readings = gpu_pointer(gpu, works[i].readings);
        struct heddle_work_record head = { works[i].work,
                                           works[i].readings + offsetof(struct readings, after),
                                           profile->works++,
                                           change(readings->start, readings->end) };
        for (int counter = 0; counter < COUNTER_COUNT; counter++) {
            head.counters[counter] = change(readings->before[counter], readings->after[counter]);
            profile->counted[counter] += head.counters[counter];
        }
        tell_work(profile, &head);
    }
}

void profile_end_job(struct gpu *gpu, const struct job *job, const uint64_t *before,
                     const uint64_t *after)
{
    struct profile *profile = &gpu->profile;
    if (!profile->options.record)
        return;
    struct heddle_work_record rest = { .key = HEDDLE_REST_OF_SUBMIT };
    for (uint32_t i = job->count; i-- && !reads_each_work(gpu);) {
        const struct array *works = &job->commands[i]->marks.works;
        if (works->count)
            rest.work = ((const struct marked_work *)works->items)->work;
    }
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        rest.counters[counter] =
            change(before[counter], after[counter]) - profile->counted[counter];
        profile->counted[counter] = 0;
    }
    profile->works = 0;
    tell_work(profile, &rest);
}
