#include "runtime/places.h"

#include <search.h>
#include <stdio.h>
#include <string.h>

#include "backend-rtl/isa/assembly.h"

static int compare_addresses(const void *a, const void *b)
{
    const struct pipeline *first = a, *second = b;
    return (first->range.address > second->range.address) -
           (first->range.address < second->range.address);
}

VkResult places_add(struct gpu *gpu, struct pipeline *pipeline)
{
    pthread_mutex_lock(&gpu->places_mutex);
    if (tsearch(pipeline, &gpu->pipelines_by_address, compare_addresses))
        pipeline->number = ++gpu->last_program_number;
    pthread_mutex_unlock(&gpu->places_mutex);
    return pipeline->number ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void places_remove(struct gpu *gpu, struct pipeline *pipeline)
{
    if (!pipeline->number)
        return;
    pthread_mutex_lock(&gpu->places_mutex);
    tdelete(pipeline, &gpu->pipelines_by_address, compare_addresses);
    pthread_mutex_unlock(&gpu->places_mutex);
}

struct pipeline *pipeline_at(struct gpu *gpu, uint32_t program_address)
{
    struct pipeline key = { .range.address = program_address };
    pthread_mutex_lock(&gpu->places_mutex);
    struct pipeline **node = tfind(&key, &gpu->pipelines_by_address, compare_addresses);
    struct pipeline *pipeline = node ? *node : NULL;
    pthread_mutex_unlock(&gpu->places_mutex);
    return pipeline;
}

void describe_origin(const struct pipeline *pipeline, uint32_t origin, struct heddle_place *place)
{
    static const char *const stages[] = { [HEDDLE_STAGE_COMPUTE] = "compute",
                                          [HEDDLE_STAGE_VERTEX] = "vertex",
                                          [HEDDLE_STAGE_TESS_CONTROL] = "tessellation control",
                                          [HEDDLE_STAGE_TESS_EVALUATION] =
                                              "tessellation evaluation",
                                          [HEDDLE_STAGE_GEOMETRY] = "geometry",
                                          [HEDDLE_STAGE_FRAGMENT] = "fragment" };
    const struct heddle_program *program = pipeline->program;
    place->instruction[0] = '\0';
    place->program = pipeline->number;
    place->stage = pipeline->stage;
    place->pipeline = pipeline->handle;
    place->name = pipeline->library_name ? pipeline->library_name : stages[pipeline->stage];
    place->pc = 0;
    place->line = HEDDLE_ORIGIN_LINE(origin);

    const char *name = place->line && program->files ? program->files : "";
    for (uint32_t file = HEDDLE_ORIGIN_FILE(origin); file && *name; name++)
        file -= *name == '\n';
    snprintf(place->file, sizeof place->file, "%.*s", (int)strcspn(name, "\n"), name);
}

void describe_place(const struct pipeline *pipeline, uint32_t pc, struct heddle_place *place)
{
    static_assert(sizeof place->instruction >= ISA_INSTRUCTION_TEXT_BYTES, "the text must fit");
    const struct heddle_program *program = pipeline->program;
    bool exists = pc < program->instruction_count;
    describe_origin(pipeline, exists ? program->origins[pc] : 0, place);
    place->pc = pc;
    if (exists)
        isa_format_instruction(program->code[pc], program, place->instruction);
}

bool describe_warp(struct gpu *gpu, const struct device_warp *warp, struct heddle_warp *out)
{
    const struct pipeline *pipeline = pipeline_at(gpu, warp->program_address);
    if (!pipeline)
        return false;
    out->core = warp->core;
    out->warp = warp->warp;
    out->subgroup = warp->subgroup;
    memcpy(out->workgroup, warp->group, sizeof out->workgroup);
    out->mask = warp->exec;
    out->at_barrier = warp->waits;
    describe_place(pipeline, warp->pc, &out->place);
    return true;
}
