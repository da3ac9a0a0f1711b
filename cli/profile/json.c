/* json.c: the profile for programs. docs/profiling.md lists the fields. */
#include "cli/commands/commands.h"
#include "cli/profile/profile.h"
#include "cli/support/report.h"

#define FORMAT_VERSION 1

static void set_count(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* Counters that are zero are left out of parts, since an instruction moves only a few. */
static json_t *counters_of(const struct profile *profile, const struct heddle_cost *cost,
                           bool has_zeros)
{
    const struct heddle_device_record *device = &profile->recording->device;
    json_t *counters = json_object();
    for (uint32_t i = 0; i < device->counter_count; i++)
        if (cost->counters[i] || has_zeros)
            set_count(counters, device->counters[i].name, cost->counters[i]);
    return counters;
}

static json_t *with_cost(json_t *object, const struct profile *profile,
                         const struct heddle_cost *cost)
{
    set_count(object, "total", cost_uses(cost));
    json_object_set_new(object, "counters", counters_of(profile, cost, false));
    if (cost->memory_lanes)
        set_count(object, "memory_lanes", cost->memory_lanes);
    if (cost->splits)
        set_count(object, "splits", cost->splits);
    return object;
}

static json_t *measures_json(measure_list measures)
{
    json_t *object = json_object();
    FOR_EACH (measure, measures)
        json_object_set_new(object, measure->key, json_real(measure->value));
    return object;
}

static json_t *with_summary(json_t *object, const struct profile *profile,
                            const struct heddle_cost *cost)
{
    measure_list limits = limits_of(profile->recording, cost);
    set_count(object, "total", cost_uses(cost));
    json_object_update_new(object, json_pack("{s:o, s:o, s:o, s:s?}", "counters",
                                             counters_of(profile, cost, true), "rates",
                                             measures_json(rates_of(profile->recording, cost)),
                                             "limits", measures_json(limits), "nearest_limit",
                                             limits.count ? limits.items->key : NULL));
    return object;
}

static json_t *work_json(const struct profile *profile, const struct recorded_work *recorded)
{
    const struct heddle_work *work = &recorded->work;
    json_t *runs = json_array(), *shares = json_array();
    FOR_EACH (ticks, recorded->run_ticks)
        json_array_append_new(runs, json_integer((json_int_t)*ticks));
    FOR_EACH (share, recorded->shares)
        json_array_append_new(shares, json_pack("{s:i, s:I}", "program", share->program->number,
                                                "total", (json_int_t)share->uses));
    json_t *object = json_pack("{s:s, s:o, s:o, s:i, s:I, s:o, s:o}", "kind", work_kind(recorded),
                               "name", json_text(work_name(profile->recording, recorded)), "label",
                               json_text(work->label), "index", recorded->index, profile->unit,
                               (json_int_t)recorded->ticks, "runs", runs, "programs", shares);
    if (work->kind == HEDDLE_WORK_DRAWS)
        set_count(object, "draws", work->draws);
    if (work->kind == HEDDLE_WORK_DISPATCH && !work->is_indirect)
        json_object_set_new(object, "groups",
                            json_pack("[i,i,i]", work->size[0], work->size[1], work->size[2]));
    if (work->draws == 1 && !work->is_indirect) {
        set_count(object, "vertices", work->size[0]);
        set_count(object, "instances", work->size[1]);
    }
    return with_summary(object, profile, &recorded->cost);
}

static json_t *place_json(const char *file, uint32_t line)
{
    return line ? json_pack("{s:o, s:i}", "file", json_text(file), "line", line) : json_object();
}

static json_t *line_json(const struct profile *profile, const struct row *row)
{
    json_t *object = place_json(row->file, row->line), *findings = json_array();
    FOR_EACH (finding, row->findings)
        json_array_append_new(
            findings, json_pack("{s:s, s:s}", "kind", finding->kind, "text", finding->text));
    if (row->kind == ROW_LINE)
        json_object_set_new(object, "source", json_text(row->source));
    if (row->kind == ROW_INSTRUCTION)
        set_count(object, "pc", instruction_pc(row, row->instructions.items[0]));
    json_object_set_new(object, "findings", findings);
    return with_cost(object, profile, &row->cost);
}

static json_t *program_json(const struct profile *profile, const struct profiled_program *program)
{
    const struct recorded_program *recorded = program->recorded;
    const struct heddle_program_record *facts = &recorded->facts;
    json_t *lines = json_array(), *instructions = json_array();
    FOR_EACH (row, program->rows)
        if ((*row)->kind != ROW_REST)
            json_array_append_new(lines, line_json(profile, *row));
    FOR_EACH (instruction, recorded->instructions) {
        json_t *object = place_json(instruction->file, instruction->line);
        set_count(object, "pc", json_array_size(instructions));
        json_object_set_new(object, "text", json_text(instruction->text));
        json_array_append_new(instructions, with_cost(object, profile, &instruction->cost));
    }
    json_t *object = json_pack(
        "{s:i, s:o, s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:s}", "program", recorded->number, "name",
        json_text(program_name(recorded)), "stage", facts->pipeline ? facts->name : "driver",
        "instruction_count", facts->instruction_count, "vector_registers", facts->vector_registers,
        "scalar_registers", facts->scalar_registers, "shared_bytes", facts->shared_bytes,
        "spilled_values", facts->spilled_values, "resident_warps", facts->resident_warps,
        "occupancy_limit", facts->occupancy_limit);
    json_object_update_new(with_cost(object, profile, &recorded->total),
                           json_pack("{s:o, s:o, s:o}", "lines", lines, "instructions",
                                     instructions, "rest",
                                     with_cost(json_object(), profile, &recorded->rest)));
    return object;
}

json_t *profile_json(const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    json_t *works = json_array(), *programs = json_array(), *notes = json_array();
    FOR_EACH (work, recording->works)
        json_array_append_new(works, work_json(profile, *work));
    FOR_EACH (program, profile->programs)
        json_array_append_new(programs, program_json(profile, program));
    FOR_EACH (note, profile->notes)
        json_array_append_new(notes, json_text(*note));
    json_t *object = json_pack("{s:i, s:o, s:o, s:I}", "format_version", FORMAT_VERSION, "device",
                               json_text(recording->device.device), "config",
                               config_json(&recording->device.config), profile->unit,
                               (json_int_t)recording->ticks);
    json_object_update_new(
        with_summary(object, profile, &recording->total),
        json_pack("{s:o, s:o, s:o}", "notes", notes, "work", works, "programs", programs));
    return object;
}
