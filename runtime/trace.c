/* Writes a line for each instruction that passes the filters, as text or as JSON. The driver does
 * this itself, so that any Vulkan program can be traced. */
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "runtime/debugger.h"
#include "runtime/places.h"

struct line {
    const struct gpu *gpu;
    const struct sim_step *step;
    struct heddle_place place;
    uint32_t first_lane, end_lane; /* of those shown */
};

static bool holds(struct sim_span span, uint64_t value)
{
    return value >= span.first && value <= span.last;
}

static bool is_active(const struct line *line, uint32_t lane)
{
    return line->step->warp.exec >> lane & 1;
}

static bool passes_filters(struct gpu *gpu, struct line *line)
{
    const struct debug_settings *settings = &gpu->physical->debugging;
    const struct device_warp *warp = &line->step->warp;
    const uint32_t values[FILTER_LINE] = { warp->core,     warp->warp,     warp->subgroup, warp->pc,
                                           warp->group[0], warp->group[1], warp->group[2] };
    for (enum trace_filter key = 0; key < FILTER_LINE; key++) {
        if (!holds(settings->filters[key], values[key]))
            return false;
    }

    struct sim_span lanes = settings->filters[FILTER_LANE];
    uint32_t size = heddle_subgroup_size(&gpu->device->config);
    line->first_lane = MIN(lanes.first, size);
    line->end_lane = MIN(lanes.last, size - 1) + 1;
    uint64_t shown = (1ULL << line->end_lane) - (1ULL << line->first_lane);
    const struct pipeline *pipeline = pipeline_at(gpu, warp->program_address);
    if (!pipeline || (line->end_lane - line->first_lane < size && !(shown & warp->exec)) ||
        (pipeline->library_name && !*settings->traced_shader))
        return false;

    describe_place(pipeline, warp->pc, &line->place);
    const char *shader = settings->traced_shader;
    return holds(settings->filters[FILTER_LINE], line->place.line) &&
           (!*shader || !strcmp(shader, "all") || !strcmp(shader, line->place.name));
}

/* Most of a trace is these, so they are not left to fprintf. */
static void print_word(FILE *out, uint32_t word)
{
    fputc_unlocked(' ', out);
    for (int shift = 28; shift >= 0; shift -= 4)
        fputc_unlocked("0123456789abcdef"[word >> shift & 0xf], out);
}

/* One word stands for all active lanes, if they agree. */
static void print_value(FILE *out, const struct line *line, const struct sim_value *value)
{
    const uint32_t *common = value->is_scalar ? value->words : NULL;
    bool agree = true;
    for (uint32_t lane = line->first_lane; lane < line->end_lane && !value->is_scalar; lane++) {
        common = common || !is_active(line, lane) ? common : &value->words[lane];
        agree &= !is_active(line, lane) || value->words[lane] == *common;
    }
    if (!common)
        return;
    fprintf(out, "  %s:", value->name);
    if (agree)
        print_word(out, *common);
    for (uint32_t lane = line->first_lane; lane < line->end_lane && !agree; lane++) {
        if (is_active(line, lane))
            print_word(out, value->words[lane]);
        else
            fputs(" --------", out);
    }
}

static void print_text(FILE *out, const struct line *line)
{
    const struct device_warp *warp = &line->step->warp;
    const struct heddle_place *place = &line->place;
    fprintf(out, "%8" PRIu64 " core %u warp %-2u workgroup %u,%u,%u %s pc %-4u mask %0*x  %-40s",
            line->step->time, warp->core, warp->warp, warp->group[0], warp->group[1],
            warp->group[2], place->name, warp->pc,
            (int)heddle_subgroup_size(&line->gpu->device->config) / 4, warp->exec,
            place->instruction);
    if (place->line)
        fprintf(out, " %s:%u", place->file, place->line);
    for (uint32_t i = 0; i < line->step->value_count; i++)
        print_value(out, line, &line->step->values[i]);
}

static json_t *value_json(const struct line *line, const struct sim_value *value)
{
    if (value->is_scalar)
        return json_integer(value->words[0]);
    json_t *lanes = json_array();
    for (uint32_t lane = line->first_lane; lane < line->end_lane; lane++)
        json_array_append_new(lanes, is_active(line, lane) ? json_integer(value->words[lane])
                                                           : json_null());
    return lanes;
}

static void print_json(FILE *out, const struct line *line)
{
    const struct device_warp *warp = &line->step->warp;
    const struct heddle_place *place = &line->place;
    json_t *values = json_object();
    for (uint32_t i = 0; i < line->step->value_count; i++)
        json_object_set_new(values, line->step->values[i].name,
                            value_json(line, &line->step->values[i]));
    json_t *object = json_pack(
        "{s:I, s:i, s:i, s:[i,i,i], s:i, s:s, s:i, s:i, s:I, s:s, s:o*, s:o*, s:o}", "time",
        (json_int_t)line->step->time, "core", warp->core, "warp", warp->warp, "workgroup",
        warp->group[0], warp->group[1], warp->group[2], "subgroup", warp->subgroup, "shader",
        place->name, "program", place->program, "pc", warp->pc, "mask", (json_int_t)warp->exec,
        "instruction", place->instruction, "file", place->line ? json_string(place->file) : NULL,
        "line", place->line ? json_integer(place->line) : NULL, "values", values);
    json_dumpf(object, out, JSON_COMPACT);
    json_decref(object);
}

void trace_step(void *user, const struct sim_step *step)
{
    struct gpu *gpu = user;
    FILE *out = gpu->debugger->trace;
    struct line line;
    line.gpu = gpu;
    line.step = step;
    if (!out || !passes_filters(gpu, &line))
        return;
    (gpu->physical->debugging.trace_as_json ? print_json : print_text)(out, &line);
    fputc('\n', out);
}
