/* records.c: how the stages before set-up write their outputs and read those of the one before. */
#include "compiler/stages/lowering.h"
#include "compiler/stages/routing.h"
#include "ir/address.h"
#include "ir/aggregate.h"

/* A word for each earlier record, and the other lines of each earlier block. */
struct ir_instr *stage_record_offset(struct ir_builder *b, struct ir_instr *number, uint32_t words)
{
    struct ir_instr *other_lines =
        OP(IMUL, OP(UDIV, number, U32(RECORD_BLOCK)), U32((words - 1) * RECORD_WORD_BYTES));
    return OP(IADD, other_lines, OP(IMUL, number, U32(4)));
}

void stage_store_word(struct lowering *l, struct ir_instr *record, unsigned word,
                      struct ir_instr *value)
{
    struct stage_place place = { STAGE_BINDING_VERTEX_RECORDS, 0, record,
                                 word * RECORD_WORD_BYTES };
    stage_access(l, IR_OP_STORE, place, value);
}

void stage_write_record(struct lowering *l, struct ir_instr *record, bool points)
{
    struct ir_builder *b = l->b;
    const struct stage_link *link = l->link;
    struct ir_instr *values[SIGNAL_NONE + 1] = { [SIGNAL_POINT_SIZE] = F32(1) };
    vec_for_each (var, &b->shader->vars)
        for (uint32_t i = 0; (*var)->mode == IR_MODE_OUTPUT && i < (*var)->type->scalars; i++)
            values[stage_signal(b->shader->arena->diag, b->shader, *var, i)] =
                ir_load_deref(b, (*var)->deref, i);

    struct ir_instr *status = route_status(l);
    for (unsigned signal = 0; signal < SIGNAL_COUNT; signal++) {
        struct ir_instr *value = values[signal] ? values[signal] : U32(0);
        bool wanted = signal != SIGNAL_POINT_SIZE || points || link->keeps_point_size;
        if (link->word_of[signal] != NO_WORD && wanted)
            stage_store_word(l, record, link->word_of[signal], value);
        if (signal >= SIGNAL_CLIP && signal < SIGNAL_POSITION && values[signal])
            status =
                OP(IOR, status,
                   OP(SELECT, OP(FLT, value, F32(0)), U32(1 << (signal - SIGNAL_CLIP)), U32(0)));
    }
    if (link->is_last)
        stage_store_word(l, record, VERTEX_STATUS, status);
}

struct vertex_access stage_vertex_access(struct ir_builder *b, const struct ir_instr *access)
{
    const struct ir_type *type = ir_accessed_var(access)->type->element;
    struct ir_steps steps;
    ir_get_steps(b, access, &steps);
    struct ir_instr *scalar = U32(0), *last = U32(type->scalars - 1);
    for (unsigned i = 1; i < steps.count; i++) {
        struct ir_instr *index = ir_resolve(steps.index[i]), *step;
        if (type->kind == IR_TYPE_STRUCT) {
            step = U32(type->members[index->value].first_scalar);
            type = type->members[index->value].type;
        } else {
            type = type->element;
            step = OP(IMUL, index, U32(type->scalars));
        }
        scalar = OP(IADD, step, scalar);
    }
    return (struct vertex_access){ ir_resolve(steps.index[0]), OP(UMIN, scalar, last) };
}

static struct ir_instr *read_input(struct lowering *l, const struct stage_link *input,
                                   const struct ir_instr *load, stage_record_finder find_record)
{
    struct ir_builder *b = l->b;
    const struct ir_var *var = ir_accessed_var(load);
    struct vertex_access access = stage_vertex_access(b, load);
    bool is_fixed = ir_is_const(access.scalar);
    unsigned signal =
        stage_signal(b->shader->arena->diag, b->shader, var, is_fixed ? access.scalar->value : 0);
    if (signal == SIGNAL_NONE || input->word_of[signal] == NO_WORD)
        stage_refuse_builtin(l, var);
    struct ir_instr *record = find_record(l, access.vertex);
    if (!is_fixed)
        record = OP(IADD, record, OP(IMUL, access.scalar, U32(RECORD_WORD_BYTES)));
    return stage_load(l, STAGE_BINDING_VERTEX_RECORDS, record,
                      input->word_of[signal] * RECORD_WORD_BYTES);
}

void stage_lower_vertex_inputs(struct lowering *l, const struct stage_link *input,
                               stage_record_finder find_record)
{
    struct ir_builder outer = *l->b;
    ir_for_each_instr (instr, outer.shader->entry) {
        const struct ir_var *var = ir_accessed_var(instr);
        if (instr->op != IR_OP_LOAD_DEREF || var->mode != IR_MODE_INPUT || !var->per_vertex)
            continue;
        *l->b = ir_builder_before(outer.shader, instr);
        ir_replace(instr, read_input(l, input, instr, find_record));
    }
    *l->b = outer;
}
