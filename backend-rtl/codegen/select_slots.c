/* select_slots.c: gives each plane of descriptors that the shader reaches a slot. */
#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/select.h"

static uint32_t descriptor_count(const struct ir_type *type)
{
    uint32_t count = 1;
    for (; type->kind == IR_TYPE_ARRAY; type = type->element)
        count *= type->length;
    return count;
}

static const char *binding_name(const struct ir_var *var)
{
    const char *block_name = ir_type_without_arrays(var->type)->name;
    return var->name && var->name[0] ? var->name : block_name ? block_name : "";
}

/* `var` is NULL for what is not a binding. */
static struct heddle_slot describe(enum heddle_slot_kind kind, const struct ir_var *var)
{
    return var ? (struct heddle_slot){ kind, var->set, var->binding, descriptor_count(var->type) }
               : (struct heddle_slot){ kind, .array_size = 1 };
}

/* Variables that alias one binding share its slot, which is as long as the longest of them. */
static bool share(struct heddle_slot *slot, enum heddle_slot_kind kind, const struct ir_var *var)
{
    if (slot->kind != kind || (var && (slot->set != var->set || slot->binding != var->binding)))
        return false;
    uint32_t count = describe(kind, var).array_size;
    if (slot->array_size && (!count || count > slot->array_size))
        slot->array_size = count;
    return true;
}

static unsigned add_slot(struct selector *s, enum heddle_slot_kind kind, const struct ir_var *var)
{
    struct mir_program *program = s->program;
    struct heddle_slot *added = vec_add(program->arena, &program->slots);
    *added = describe(kind, var);
    bool named = var; /* only in its first slot, so that assembly can tell them apart */
    for (const struct heddle_slot *slot = program->slots.items; slot < added; slot++)
        named &= !slot->name[0] || slot->kind == HEDDLE_SLOT_DEVICE_MEMORY ||
                 slot->set != added->set || slot->binding != added->binding;
    if (kind == HEDDLE_SLOT_DEVICE_MEMORY)
        memcpy(added->name, "memory", sizeof "memory");
    if (named)
        memcpy(added->name, binding_name(var), strnlen(binding_name(var), sizeof added->name - 1));
    return program->slots.count - 1;
}

unsigned select_slot(struct selector *s, enum heddle_slot_kind kind, const struct ir_var *var)
{
    vec_for_each (slot, &s->program->slots) {
        if (share(slot, kind, var))
            return slot - s->program->slots.items;
    }
    return add_slot(s, kind, var);
}

static enum heddle_slot_kind kind_of(const struct ir_var *var)
{
    if (var->mode != IR_MODE_IMAGE)
        return var->mode == IR_MODE_STORAGE ? HEDDLE_SLOT_STORAGE_BUFFER
                                            : HEDDLE_SLOT_UNIFORM_BUFFER;
    const struct ir_image_info *image = &ir_type_without_arrays(var->type)->image;
    if (image->dim == SpvDimBuffer)
        return image->storage ? HEDDLE_SLOT_STORAGE_TEXEL_BUFFER : HEDDLE_SLOT_UNIFORM_TEXEL_BUFFER;
    return image->storage && image->dim != SpvDimSubpassData ? HEDDLE_SLOT_STORAGE_IMAGE
                                                             : HEDDLE_SLOT_SAMPLED_IMAGE;
}

unsigned select_binding_slot(struct selector *s, const struct ir_instr *resource)
{
    /* The list of gathered bindings is constant data, which assembly shows only with its slot. */
    if (resource->var->set == HEDDLE_GATHERED_SET)
        select_slot(s, HEDDLE_SLOT_CONSTANT_DATA, NULL);
    return select_slot(s, kind_of(resource->var), resource->var);
}

unsigned select_sampling_slot(struct selector *s, const struct ir_instr *texture)
{
    const struct ir_var *image = texture->src[IR_IMAGE_SRC_IMAGE]->var;
    const struct ir_var *sampler = texture->src[IR_IMAGE_SRC_SAMPLER]->var;
    for (uint32_t slot = 0; slot + 1 < s->program->slots.count; slot++) {
        struct heddle_slot *pair = &s->program->slots.items[slot];
        if (share(&pair[0], HEDDLE_SLOT_SAMPLED_IMAGE, image) &&
            share(&pair[1], HEDDLE_SLOT_SAMPLER, sampler))
            return slot;
    }
    add_slot(s, HEDDLE_SLOT_SAMPLED_IMAGE, image);
    return add_slot(s, HEDDLE_SLOT_SAMPLER, sampler) - 1;
}

void select_pair_slots(struct selector *s)
{
    const bool *had = s->shader->ever_had;
    if (!had[IR_OP_TEXTURE_SAMPLE] && !had[IR_OP_TEXTURE_GATHER])
        return;
    ir_for_each_instr (instr, s->shader->entry) {
        if (instr->op == IR_OP_TEXTURE_SAMPLE || instr->op == IR_OP_TEXTURE_GATHER)
            select_sampling_slot(s, instr);
    }
}
