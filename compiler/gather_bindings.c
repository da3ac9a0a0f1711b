#include "compiler/gather_bindings.h"

#include "heddle/program.h"
#include "ir/expand.h"

enum { FIRST_WORD, COUNT_WORD };

static bool is_applications(const struct ir_var *var)
{
    return ir_mode_is_resource(var->mode) && !var->is_device_memory &&
           var->set < HEDDLE_GATHERED_SET;
}

/* Returns the binding's place in the list that starts at that word of the constant data. */
static uint32_t list_binding(struct ir_shader *shader, uint32_t list, const struct ir_var *var)
{
    const uint32_t *words = &shader->constant_data.items[list];
    for (uint32_t i = 0; i < words[0]; i++) {
        if (words[1 + 2 * i] == var->set && words[2 + 2 * i] == var->binding)
            return i;
    }
    vec_push(shader->arena, &shader->constant_data, var->set);
    vec_push(shader->arena, &shader->constant_data, var->binding);
    return shader->constant_data.items[list]++;
}

static struct ir_instr *entry_word(struct ir_builder *b, struct ir_instr *entry, unsigned word)
{
    struct ir_instr *value = OP(DESCRIPTOR_WORD, entry);
    value->imm = word;
    return value;
}

static struct ir_instr *gathered_index(struct ir_builder *b, const struct ir_instr *resource)
{
    struct ir_instr *entry = OP(RESOURCE_INDEX, U32(resource->var->mark - 1));
    entry->var = resource->var;
    struct ir_instr *index = ir_resolve(resource->src[0]);
    struct ir_instr *in_range = OP(ULT, index, entry_word(b, entry, COUNT_WORD));
    struct ir_instr *moved = OP(IADD, entry_word(b, entry, FIRST_WORD), index);
    return OP(SELECT, in_range, moved, U32(UINT32_MAX));
}

/* A gathered variable's mark is its place in the list, plus one. */
static bool gather(struct ir_shader *shader, bool arrays_too)
{
    uint32_t list = shader->constant_data.count;
    vec_push(shader->arena, &shader->constant_data, 0);
    vec_for_each (var, &shader->vars)
        (*var)->mark = 0;
    ir_for_each_instr (instr, shader->entry) {
        if (instr->op != IR_OP_RESOURCE_INDEX)
            continue;
        struct ir_var *var = instr->var;
        if (is_applications(var) && (arrays_too || var->type->kind != IR_TYPE_ARRAY)) {
            var->mark = list_binding(shader, list, var) + 1;
            var->set = HEDDLE_GATHERED_SET;
            var->binding = list;
            var->name = "gathered";
        }
        if (var->mark) {
            struct ir_builder b = ir_builder_before(shader, instr);
            instr->src[0] = gathered_index(&b, instr);
        }
    }
    return true;
}

bool gather_lone_bindings(const struct ir_pass *pass)
{
    return gather(pass->shader, false);
}

bool gather_all_bindings(const struct ir_pass *pass)
{
    return gather(pass->shader, true);
}
