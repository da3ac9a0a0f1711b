/* profile.c: puts a recording in the order that reports want, and notes what it leaves out. */
#include "cli/profile/profile.h"

#include <stdlib.h>

#include "cli/support/report.h"

/* Of two that cost the same, the one that was made first. */
static int costliest_first(uint64_t first, uint64_t second, uint64_t first_place,
                           uint64_t second_place)
{
    if (first != second)
        return first > second ? -1 : 1;
    return (first_place > second_place) - (first_place < second_place);
}

static int compare_programs(const void *a, const void *b)
{
    const struct recorded_program *first = ((const struct profiled_program *)a)->recorded;
    const struct recorded_program *second = ((const struct profiled_program *)b)->recorded;
    return costliest_first(cost_uses(&first->total), cost_uses(&second->total), first->number,
                           second->number);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *first = *(struct row *const *)a, *second = *(struct row *const *)b;
    return costliest_first(cost_uses(&first->cost), cost_uses(&second->cost), first->line,
                           second->line);
}

static int compare_works(const void *a, const void *b)
{
    const struct recorded_work *first = *(const struct recorded_work *const *)a;
    const struct recorded_work *second = *(const struct recorded_work *const *)b;
    return costliest_first(first->ticks, second->ticks, first->index, second->index);
}

/* A board does not say what ran, so there it is the programs that the works name. */
static void add_programs(struct profile *profile, bool trusts_files)
{
    const struct recording *recording = profile->recording;
    bool *is_named = allocate(recording->programs.count + 1, sizeof *is_named);
    FOR_EACH (work, recording->works)
        for (size_t i = 0; i < COUNT_OF((*work)->work.programs); i++)
            is_named[(*work)->work.programs[i]] = recording->device.is_board;
    FOR_EACH (program, recording->programs)
        if (cost_uses(&(*program)->total) || is_named[(*program)->number])
            APPEND(profile->programs, program_rows(recording, *program, trusts_files));
    FOR_EACH (program, profile->programs)
        FOR_EACH (row, program->rows)
            APPEND(profile->rows, *row);
    if (!profile->rows.count)
        return;
    qsort(profile->programs.items, profile->programs.count, sizeof *profile->programs.items,
          compare_programs);
    qsort(profile->rows.items, profile->rows.count, sizeof(void *), compare_rows);
}

static void add_notes(struct profile *profile)
{
    const struct heddle_device_record *device = &profile->recording->device;
    if (device->is_board)
        APPEND(profile->notes, "A board has only counters. For cycles by line, run on rtl with the "
                               "board's config.");
    if (!device->counts_cycles)
        APPEND(profile->notes, "emu counts instructions and lanes. For cycles, stalls, caches and "
                               "conflicts, use --device rtl.");
    else if (device->config.cores > 1)
        APPEND(profile->notes,
               format("Cycles by cause, shader and line are summed over the %u cores.",
                      device->config.cores));

    uint64_t in_rows = 0;
    bool lacks_lines = false;
    FOR_EACH (row, profile->rows) {
        in_rows += cost_uses(&(*row)->cost);
        lacks_lines |= (*row)->kind == ROW_INSTRUCTION;
    }
    if (lacks_lines)
        APPEND(profile->notes, "A shader that was built without -g has no lines, so its "
                               "instructions are listed.");
    /* The two come by separate ways, so a change to the RTL could part them. */
    if (!device->is_board && in_rows != profile->uses)
        warn_at(NOWHERE, "the lines add up to %s %s, but the hardware counted %s",
                with_commas(in_rows), profile->unit, with_commas(profile->uses));
}

struct profile *profile_create(const char *title, const struct recording *recording,
                               bool trusts_files)
{
    struct profile *profile = NEW(struct profile);
    *profile = (struct profile){
        .title = title,
        .recording = recording,
        .unit = recording->device.counts_cycles ? "cycles" : "instructions",
        .uses = cost_uses(&recording->total),
        .rates = rates_of(recording, &recording->total),
        .limits = limits_of(recording, &recording->total),
        .verdict = verdict_of(recording, &recording->total),
    };
    add_programs(profile, trusts_files);
    FOR_EACH (work, recording->works)
        APPEND(profile->works, *work);
    if (profile->works.count)
        qsort(profile->works.items, profile->works.count, sizeof(void *), compare_works);
    add_notes(profile);
    return profile;
}

const char *profile_headline(const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    const struct heddle_device_record *device = &recording->device;
    uint64_t in_shaders = device->counts_cycles ? profile->uses / device->config.cores : 0;
    const char *commands = "";
    if (in_shaders && recording->ticks > in_shaders)
        commands = format(": %s running shaders, and %s in commands", with_commas(in_shaders),
                          with_commas(recording->ticks - in_shaders));
    return format("%s %s on %s%s", with_commas(recording->ticks), profile->unit, device->device,
                  commands);
}
