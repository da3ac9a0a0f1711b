/* names.c: what the things in a recording are called. */
#include <string.h>

#include "cli/recording/recording.h"
#include "cli/support/report.h"

uint64_t counter_named(const struct recording *recording, const struct heddle_cost *cost,
                       const char *name)
{
    for (uint32_t i = 0; i < recording->device.counter_count; i++)
        if (!strcmp(recording->device.counters[i].name, name))
            return cost->counters[i];
    return 0;
}

uint64_t cost_uses(const struct heddle_cost *cost)
{
    uint64_t sum = 0;
    for (int use = 0; use < HEDDLE_CYCLE_USES; use++)
        sum += cost->counters[use];
    return sum;
}

const struct recorded_program *program_numbered(const struct recording *recording, uint32_t which)
{
    return which ? recording->programs.items[which - 1] : NULL;
}

const char *program_name(const struct recorded_program *program)
{
    const char *stage = program->facts.name;
    if (!program->facts.pipeline)
        return format("driver: %s", stage);
    if (*program->debug_name)
        return format("%s (%s)", program->debug_name, stage);
    if (*program->facts.file)
        return program->facts.file;
    return format("%s shader %u", stage, program->number);
}

const char *work_kind(const struct recorded_work *work)
{
    if (work->work.kind != HEDDLE_WORK_DRAWS)
        return work->work.kind == HEDDLE_WORK_DISPATCH ? "dispatch" : "other";
    return work->work.draws > 1 ? "draws" : work->work.draws ? "draw" : "clear";
}

static const char *describe(const struct recording *recording, const struct heddle_work *work)
{
    const uint32_t *size = work->size;
    const struct recorded_program *last =
        program_numbered(recording, work->programs[work->programs[1] != 0]);
    const char *shader = last ? program_name(last) : "";
    if (work->kind == HEDDLE_WORK_OTHER)
        return "copies and other work of the driver's";
    if (work->kind == HEDDLE_WORK_DISPATCH && work->is_indirect)
        return format("indirect dispatch of %s", shader);
    if (work->kind == HEDDLE_WORK_DISPATCH)
        return format("dispatch %ux%ux%u of %s", size[0], size[1], size[2], shader);
    if (work->draws != 1)
        return work->draws ? format("%s draws, the first with %s", with_commas(work->draws), shader)
                           : "clear";
    if (work->is_indirect)
        return format("indirect draw with %s", shader);
    return format("draw of %s%s vertices with %s", size[1] == 1 ? "" : format("%u x ", size[1]),
                  with_commas(size[0]), shader);
}

const char *work_name(const struct recording *recording, const struct recorded_work *work)
{
    const char *label = work->work.label;
    const char *place = work->index ? format(" (no. %u of its submit)", work->index + 1) : "";
    return format("%s%s%s%s", label, *label ? ": " : "", describe(recording, &work->work), place);
}
