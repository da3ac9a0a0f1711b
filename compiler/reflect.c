#include "compiler/reflect.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "backend-rtl/codegen/format.h"
#include "frontend/grammar.h"

_Static_assert((int)HEDDLE_TYPE_BOOL == IR_TYPE_BOOL && (int)HEDDLE_TYPE_STRUCT == IR_TYPE_STRUCT,
               "the kinds of data are in the same order");

static const char *or_empty(const char *name)
{
    return name ? name : "";
}

static uint32_t saturate(uint64_t size)
{
    return size < UINT32_MAX ? size : UINT32_MAX;
}

static const struct heddle_type *reflect_type(struct arena *arena, const struct ir_type *from)
{
    if (from->is_pointer)
        from = ir_type_scalar(arena, IR_TYPE_UINT, 64);
    struct heddle_type type = {
        .kind = (enum heddle_type_kind)from->kind,
        .name = or_empty(from->name),
        .length = from->length,
        .stride = from->stride,
    };
    if (ir_type_is_scalar(from)) {
        type.size = from->kind == IR_TYPE_BOOL ? sizeof(uint32_t) : from->bits / 8;
    } else if (from->kind == IR_TYPE_STRUCT) {
        struct heddle_member *members = arena_new(arena, struct heddle_member, from->length);
        for (uint32_t i = 0; i < from->length; i++) {
            const struct ir_member *member = &from->members[i];
            members[i] = (struct heddle_member){ or_empty(member->name), member->offset,
                                                 reflect_type(arena, member->type) };
            uint32_t end = saturate((uint64_t)member->offset + members[i].type->size);
            type.size = end > type.size ? end : type.size;
        }
        type.members = members;
    } else {
        type.element = reflect_type(arena, from->element);
        if (from->length)
            type.size = saturate((uint64_t)(from->length - 1) * from->stride + type.element->size);
    }
    return arena_copy(arena, &type, sizeof type);
}

static const struct heddle_type *reflect_block(struct arena *arena, const struct ir_type *from)
{
    struct heddle_type block = *reflect_type(arena, from);
    struct heddle_member *members =
        arena_copy(arena, block.members, block.length * sizeof *members);
    for (uint32_t i = 0; i < block.length; i++) {
        if (!from->members[i].type->pointee)
            continue;
        struct heddle_type address = *members[i].type;
        address.pointee = reflect_type(arena, from->members[i].type->pointee);
        members[i].type = arena_copy(arena, &address, sizeof address);
    }
    block.members = members;
    return arena_copy(arena, &block, sizeof block);
}

static struct heddle_entry_point reflect_entry_point(struct spirv_entry_point entry)
{
    bool known = entry.model <= SpvExecutionModelGLCompute;
    return (struct heddle_entry_point){ entry.name, known ? HEDDLE_STAGE_VERTEX + entry.model
                                                          : HEDDLE_STAGE_OTHER };
}

static enum heddle_binding_kind binding_kind(enum ir_mode mode, const struct ir_type *type)
{
    if (mode != IR_MODE_IMAGE)
        return mode == IR_MODE_UNIFORM ? HEDDLE_BINDING_UNIFORM_BUFFER
                                       : HEDDLE_BINDING_STORAGE_BUFFER;
    if (type->kind == IR_TYPE_SAMPLER)
        return HEDDLE_BINDING_SAMPLER;
    if (type->image.dim == SpvDimSubpassData)
        return HEDDLE_BINDING_INPUT_ATTACHMENT;
    if (type->image.dim == SpvDimBuffer)
        return type->image.storage ? HEDDLE_BINDING_STORAGE_TEXEL_BUFFER
                                   : HEDDLE_BINDING_UNIFORM_TEXEL_BUFFER;
    if (type->kind == IR_TYPE_SAMPLED_IMAGE)
        return HEDDLE_BINDING_COMBINED_IMAGE_SAMPLER;
    return type->image.storage ? HEDDLE_BINDING_STORAGE_IMAGE : HEDDLE_BINDING_SAMPLED_IMAGE;
}

static const struct heddle_image_type *reflect_image(struct arena *arena,
                                                     const struct ir_type *type)
{
    if (type->kind == IR_TYPE_SAMPLED_IMAGE)
        type = type->element;
    if (type->kind != IR_TYPE_IMAGE)
        return NULL;
    struct heddle_image_type image = {
        .dimension = type->image.dim,
        .arrayed = type->image.arrayed,
        .multisampled = type->image.multisampled,
        .depth = type->image.depth,
        .texel = (enum heddle_type_kind)type->element->kind,
        .format = format_declared(type->image.format),
    };
    return arena_copy(arena, &image, sizeof image);
}

/* A qualifier on every member of a block counts as the block's. */
static uint32_t declared_access(const struct ir_var *var, const struct ir_type *single)
{
    if (single->kind != IR_TYPE_STRUCT)
        return var->access | (single->image.storage ? 0 : IR_NON_WRITABLE);
    uint32_t common = IR_ACCESS_FLAGS;
    for (uint32_t i = 0; i < single->length; i++)
        common &= single->members[i].access;
    return var->access | common | (var->mode == IR_MODE_UNIFORM ? IR_NON_WRITABLE : 0);
}

static struct heddle_binding reflect_binding(struct arena *arena, struct spirv_resource resource,
                                             bool after_passes)
{
    const struct ir_var *var = resource.var;
    const struct ir_type *single = var->type;
    uint32_t count = 1;
    for (; single->kind == IR_TYPE_ARRAY; single = single->element)
        count = saturate((uint64_t)count * single->length);

    uint32_t access = declared_access(var, single);
    if (after_passes && !var->mark)
        access = IR_NON_READABLE | IR_NON_WRITABLE;
    else if (after_passes && single->kind != IR_TYPE_SAMPLER)
        access = var->inferred_access;
    return (struct heddle_binding){
        .set = var->set,
        .binding = var->binding,
        .kind = binding_kind(var->mode, single),
        .count = count,
        .name = or_empty(var->name),
        .block = var->mode == IR_MODE_IMAGE ? NULL : reflect_block(arena, single),
        .used = resource.used,
        .read = !(access & IR_NON_READABLE),
        .written = !(access & IR_NON_WRITABLE),
        .image = reflect_image(arena, single),
    };
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_resources(const void *left, const void *right)
{
    const struct ir_var *a = ((const struct spirv_resource *)left)->var;
    const struct ir_var *b = ((const struct spirv_resource *)right)->var;
    if (a->set != b->set)
        return compare_numbers(a->set, b->set);
    return a->binding != b->binding ? compare_numbers(a->binding, b->binding)
                                    : compare_numbers(a->id, b->id);
}

static void reflect_resources(const struct spirv_module *module, bool after_passes,
                              struct heddle_reflection *out)
{
    struct arena *arena = module->shader->arena;
    uint32_t count = module->resources.count;
    if (count)
        qsort(module->resources.items, count, sizeof *module->resources.items, compare_resources);
    /* The mark says that the passes kept the variable. */
    vec_for_each (resource, &module->resources)
        resource->var->mark = false;
    vec_for_each (var, &module->shader->vars)
        (*var)->mark = true;

    struct heddle_binding *bindings = arena_new(arena, struct heddle_binding, count);
    out->bindings = bindings;
    out->push_constants_name = "";
    vec_for_each (resource, &module->resources) {
        if (!resource->used && module->entry_points.count > 1)
            continue;
        if (resource->var->mode != IR_MODE_PUSH) {
            bindings[out->binding_count++] = reflect_binding(arena, *resource, after_passes);
        } else if (resource->used || !out->push_constants) {
            out->push_constants = reflect_block(arena, resource->var->type);
            out->push_constants_name = or_empty(resource->var->name);
            out->push_constants_used = resource->used;
        }
    }
}

static const char *built_in_name(uint32_t built_in)
{
    return built_in == IR_UNSET ? NULL : or_empty(spirv_built_in_name(built_in));
}

static uint32_t or_zero(uint32_t number)
{
    return number == IR_UNSET ? 0 : number;
}

static const struct heddle_io *reflect_io(const struct ir_shader *shader, enum ir_mode mode,
                                          uint32_t *count)
{
    VEC(struct heddle_io) list = { 0 };
    vec_for_each (slot, &shader->vars) {
        const struct ir_var *var = *slot;
        if (var->mode != mode)
            continue;
        const struct ir_type *type = var->per_vertex ? var->type->element : var->type;
        uint32_t flags = var->io.flags;
        vec_push(shader->arena, &list,
                 {
                     .name = or_empty(var->name),
                     .built_in = built_in_name(var->io.builtin),
                     .location = or_zero(var->io.location),
                     .component = or_zero(var->io.component),
                     .location_count = var->io.builtin == IR_UNSET ? ir_type_locations(type) : 0,
                     .interpolation = flags & IR_IO_FLAT ? HEDDLE_INTERPOLATION_FLAT
                                      : flags & IR_IO_NO_PERSPECTIVE
                                          ? HEDDLE_INTERPOLATION_NO_PERSPECTIVE
                                          : HEDDLE_INTERPOLATION_SMOOTH,
                     .patch = flags & IR_IO_PATCH,
                 });
    }
    *count = list.count;
    return list.items;
}

static void reflect_feedback(const struct ir_shader *shader, struct heddle_reflection *out)
{
    const struct ir_xfb *xfb = &shader->xfb;
    VEC(struct heddle_feedback_buffer) buffers = { 0 };
    for (uint32_t i = 0; i < IR_MAX_XFB_BUFFERS; i++) {
        if (xfb->buffers[i].used)
            vec_push(shader->arena, &buffers,
                     { i, xfb->buffers[i].stride, xfb->buffers[i].stream });
    }
    VEC(struct heddle_feedback_output) outputs = { 0 };
    vec_for_each (run, &xfb->outputs) {
        vec_push(shader->arena, &outputs,
                 { built_in_name(run->builtin), or_zero(run->location), run->component,
                   run->component_count, run->buffer, run->offset });
    }
    out->feedback_buffers = buffers.items;
    out->feedback_buffer_count = buffers.count;
    out->feedback_outputs = outputs.items;
    out->feedback_output_count = outputs.count;
}

void reflect(const struct spirv_module *module, bool after_passes, struct heddle_reflection *out)
{
    const struct ir_shader *shader = module->shader;
    VEC(struct heddle_entry_point) entry_points = { 0 };
    vec_for_each (entry, &module->entry_points)
        vec_push(shader->arena, &entry_points, reflect_entry_point(*entry));
    VEC(struct heddle_spec_constant) constants = { 0 };
    vec_for_each (constant, &module->spec_constants) {
        vec_push(shader->arena, &constants,
                 { constant->id, or_empty(constant->name),
                   reflect_type(shader->arena, constant->type), constant->default_bits,
                   constant->bits });
    }

    *out = (struct heddle_reflection){
        .spirv_version = module->version,
        .entry_points = entry_points.items,
        .entry_point_count = entry_points.count,
        .entry_point = reflect_entry_point(module->entry_point),
        .spec_constants = constants.items,
        .spec_constant_count = constants.count,
    };
    memcpy(out->workgroup_size, shader->workgroup_size, sizeof out->workgroup_size);
    reflect_resources(module, after_passes, out);
    if (after_passes) {
        out->inputs = reflect_io(shader, IR_MODE_INPUT, &out->input_count);
        out->outputs = reflect_io(shader, IR_MODE_OUTPUT, &out->output_count);
        reflect_feedback(shader, out);
    }
}
