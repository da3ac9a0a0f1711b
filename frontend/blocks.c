/* blocks.c: labels and phis. A phi is a variable that each predecessor stores just before it
 * branches, and that the phi loads; a pass turns it back into SSA. */
#include "frontend/blocks.h"

static struct block *mention_block(struct reader *r, uint32_t position)
{
    struct id *id = spirv_mention(r, position);
    if (id->kind == ID_UNDEFINED) {
        id->kind = ID_BLOCK;
        id->block = arena_new_zeroed(r->scratch, struct block, 1);
        id->block->function = r->function;
    }
    struct block *block = id_at(r, position, ID_BLOCK)->block;
    if (block->function != r->function)
        invalid(r, "the label %%%u is in another function", word(r, position));
    return block;
}

struct block *spirv_block_at(struct reader *r, uint32_t position)
{
    struct block *block = mention_block(r, position);
    if (!block->start)
        invalid(r, "this function has no label %%%u", word(r, position));
    return block;
}

static void note_phi(struct reader *r, struct block *block)
{
    /* A phi of anything else is refused when it is reached, if it ever is. */
    bool is_data = spirv_is_data_type(r, 1);
    struct ir_instr *variable = is_data ? spirv_temporary(r, spirv_result_type(r)) : NULL;
    vec_push(r->scratch, &block->phi_variables, variable);
    for (uint32_t i = 3; variable && i < r->length; i += 2) {
        struct block *parent = mention_block(r, i + 1);
        struct phi_source source = { parent->phi_sources, variable, r->at, i };
        parent->phi_sources = arena_copy(r->scratch, &source, sizeof source);
    }
}

static bool is_terminator(uint32_t opcode)
{
    return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
           opcode == SpvOpTerminateInvocation;
}

static void scan_block(struct reader *r)
{
    struct block *block = mention_block(r, 1);
    if (block->start)
        invalid(r, "%%%u is defined twice", word(r, 1));
    block->start = r->at;
    for (advance(r); !is_terminator(r->opcode); advance(r)) {
        if (r->opcode == SpvOpPhi)
            note_phi(r, block);
        else if (r->opcode == SpvOpSelectionMerge || r->opcode == SpvOpLoopMerge)
            block->merge = r->at;
        else if (r->opcode == SpvOpLabel || r->opcode == SpvOpFunctionEnd)
            invalid(r, "the block before it does not end in a branch or return");
    }
    block->terminator = r->at;
}

struct block *spirv_find_blocks(struct reader *r)
{
    struct block *first = mention_block(r, 1);
    for (; r->opcode != SpvOpFunctionEnd; advance(r)) {
        if (r->opcode == SpvOpLabel)
            scan_block(r);
        else if (r->opcode != SpvOpLine && r->opcode != SpvOpNoLine && r->opcode != SpvOpExtInst)
            invalid(r, "stands outside any block");
    }
    return first;
}

void spirv_read_phi(struct reader *r)
{
    const struct ir_type *type = spirv_result_type(r);
    spirv_set_value(r, spirv_load(r, *r->next_phi++, type, 0));
}

void spirv_translate_block(struct reader *r, struct block *block)
{
    r->next_phi = block->phi_variables.items;
    r->b.loc = 0;
    seek(r, block->start);
    if (block->emitted)
        invalid(r, "the control flow is not structured: two constructs share %%%u", word(r, 1));
    block->emitted = true;
    for (advance(r); r->at != block->terminator; advance(r)) {
        if (r->at != block->merge)
            spirv_read_instruction(r);
    }
    r->b.exact = false;
    for (const struct phi_source *source = block->phi_sources; source; source = source->next) {
        seek(r, source->at);
        const struct ir_type *type = ir_deref_type(source->variable);
        spirv_store(r, source->variable, spirv_value_of_type(r, source->position, type), 0);
    }
}
