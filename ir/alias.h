/* alias.h: which writes can change what a load reads. */
#pragma once

#include "ir/pass.h"

/* Accesses to different memories never alias. */
enum ir_memory { IR_MEMORY_DEVICE, IR_MEMORY_SHARED, IR_MEMORY_SCRATCH, IR_MEMORY_COUNT };

static inline enum ir_memory ir_memory_of(enum ir_mode mode)
{
    return mode == IR_MODE_SHARED    ? IR_MEMORY_SHARED
           : mode == IR_MODE_SCRATCH ? IR_MEMORY_SCRATCH
                                     : IR_MEMORY_DEVICE;
}

/* A mask of the memories that an instruction writes, or in which it reveals others' writes. */
static inline unsigned ir_memories_changed(const struct ir_instr *instr)
{
    if (instr->op == IR_OP_BARRIER)
        return 1 << IR_MEMORY_DEVICE | 1 << IR_MEMORY_SHARED;
    if (!ir_is(instr, IR_IS_WRITES))
        return 0;
    if (ir_is_memory_access(instr) || ir_is(instr, IR_IS_IMAGE))
        return 1 << ir_memory_of(instr->mode);
    enum ir_mode mode = instr->src[0]->mode;
    return ir_mode_is_local(mode) || mode == IR_MODE_OUTPUT ? 0 : 1 << ir_memory_of(mode);
}

/* `change` is any instruction that changes the memory of `access`, a LOAD or STORE. */
static inline bool ir_may_alias(const struct ir_instr *access, const struct ir_instr *change)
{
    if (!ir_is_memory_access(change))
        return true;
    if (memcmp(access->src, change->src, IR_SRC_DATA * sizeof *access->src) == 0)
        return access->imm < change->imm + ir_access_bits(change) / 8 &&
               change->imm < access->imm + ir_access_bits(access) / 8;
    if (!ir_mode_is_resource(access->mode))
        return access->var == change->var;
    uint32_t flags = access->flags | change->flags;
    return (flags & (IR_RESTRICT | IR_ALIASED)) != IR_RESTRICT ||
           (access->var->set == change->var->set && access->var->binding == change->var->binding);
}
