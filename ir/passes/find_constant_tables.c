/* find_constant_tables.c: a local array whose every scalar is only ever given one constant becomes
 * read-only data, and its stores go. Where they stood does not matter: a load that came before its
 * store was undefined. Equal tables share their data. */
#include "ir/address.h"

enum { MAX_TABLE_SCALARS = 1 << 16, TABLES_COMPARED = 64 };

struct table {
    uint32_t *words;
    bool *stored;
};

static uint32_t word_count(const struct ir_var *var)
{
    return var->type->packed_size[IR_PACKING_SPREAD] / 4;
}

/* Returns false if the store shows that its variable is no table. */
static bool record_store(const struct ir_pass *pass, const struct ir_instr *store,
                         struct ir_var *var)
{
    struct table *table = var->aux;
    struct ir_instr *value = store->op == IR_OP_STORE_DEREF ? ir_resolve(store->src[1]) : NULL;
    int64_t scalar = ir_accessed_scalar(store);
    if (!value || !ir_is_const(value) || scalar < 0)
        return false;
    if (!table->words) {
        table->words = arena_new_zeroed(pass->scratch, uint32_t, word_count(var));
        table->stored = arena_new_zeroed(pass->scratch, bool, var->type->scalars);
    }
    struct ir_scalar_place place = ir_type_locate(var->type, scalar);
    value = ir_spread_scalar(&(struct ir_builder){ pass->shader }, place.type, value);
    uint32_t *words = &table->words[place.packed_offset[IR_PACKING_SPREAD] / 4];
    if (table->stored[scalar] && memcmp(words, &value->value, value->bits / 8) != 0)
        return false;
    table->stored[scalar] = true;
    memcpy(words, &value->value, value->bits / 8);
    return true;
}

static void place_table(const struct ir_pass *pass, struct ir_var *var, struct ir_var **placed,
                        uint32_t placed_count)
{
    struct ir_shader *shader = pass->shader;
    const uint32_t *words = ((const struct table *)var->aux)->words;
    uint32_t count = word_count(var), size = 4 * shader->constant_data.count;

    ir_set_var_mode(var, IR_MODE_CONSTANT);
    for (uint32_t i = 0; i < placed_count && i < TABLES_COMPARED; i++) {
        const struct table *other = placed[i]->aux;
        if (word_count(placed[i]) == count && memcmp(other->words, words, 4 * count) == 0) {
            var->offset = placed[i]->offset;
            return;
        }
    }
    ir_place_var(pass, var, &size, "constant");
    for (uint32_t i = 0; i < count; i++)
        vec_push(shader->arena, &shader->constant_data, words[i]);
}

bool ir_find_constant_tables(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    VEC(struct ir_instr *) stores = { 0 };
    VEC(struct ir_var *) tables = { 0 };
    bool any = false;

    vec_for_each (var, &shader->vars) {
        bool fits = ir_mode_is_local((*var)->mode) && (*var)->type->scalars <= MAX_TABLE_SCALARS;
        (*var)->aux = fits ? arena_new_zeroed(pass->scratch, struct table, 1) : NULL;
        any |= fits;
    }
    if (!any)
        return false;

    ir_for_each_instr (instr, shader->entry) {
        struct ir_var *var = ir_is(instr, IR_IS_WRITES) ? ir_root_var(instr->src[0]) : NULL;
        if (!var || !var->aux)
            continue;
        if (record_store(pass, instr, var))
            vec_push(pass->scratch, &stores, instr);
        else
            var->aux = NULL;
    }
    vec_for_each (store, &stores) {
        struct ir_var *var = ir_root_var((*store)->src[0]);
        if (!var->aux)
            continue;
        if (var->mode != IR_MODE_CONSTANT) {
            place_table(pass, var, tables.items, tables.count);
            vec_push(pass->scratch, &tables, var);
        }
        ir_remove(*store);
    }
    if (tables.count)
        ir_lower_paths(pass, 1 << IR_MODE_CONSTANT);
    return tables.count;
}
