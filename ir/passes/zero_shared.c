/* zero_shared.c: clears the shared variables that ask for it at the start of the shader. The
 * invocations take the words in turn, and then wait for each other. Memory must be laid out. */
#include <spirv/unified1/spirv.h>

#include "ir/address.h"
#include "ir/expand.h"

static void clear(const struct ir_pass *pass, struct ir_builder *b, struct ir_var *var,
                  uint32_t bytes)
{
    const uint32_t *size = pass->shader->workgroup_size;
    uint32_t invocations = size[0] * size[1] * size[2];
    struct ir_instr *first =
        invocations > 1 ? ir_load_builtin(b, SpvBuiltInLocalInvocationIndex, 0) : U32(0);
    first = OP(ISHL, first, U32(2));

    /* The whole rounds are a uniform loop, which can be unrolled. */
    uint32_t round_bytes = 4 * invocations, rounds = round_bytes ? bytes / round_bytes : 0;
    struct ir_instr *srcs[] = { ir_undef(b->shader, 32), U32(0), U32(0), [IR_SRC_DATA] = U32(0) };
    struct ir_instr *stores[2] = { NULL };
    if (rounds) {
        struct ir_instr *loop, *round = ir_begin_counted_loop(b, rounds, &loop);
        struct ir_instr *offset = OP(IMUL, round, U32(round_bytes));
        stores[0] = ir_build(b, IR_OP_STORE, 0, ARRAY_COUNT(srcs), srcs);
        ir_set_address(pass, stores[0], first, offset, var->offset);
        ir_end_loop(b, loop);
    }
    uint32_t done = rounds * round_bytes;
    if (done < bytes) {
        struct ir_instr *within = ir_begin_if(b, OP(ULT, first, U32(bytes - done)));
        stores[1] = ir_build(b, IR_OP_STORE, 0, ARRAY_COUNT(srcs), srcs);
        ir_set_address(pass, stores[1], first, NULL, var->offset + done);
        ir_end_if(b, within);
    }
    for (unsigned i = 0; i < ARRAY_COUNT(stores); i++) {
        if (stores[i]) {
            stores[i]->var = var;
            stores[i]->mode = IR_MODE_SHARED;
        }
    }
}

bool ir_zero_shared(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    struct ir_builder b = { shader, shader->entry->end->next };
    uint32_t end = shader->shared_size;
    bool progress = false;
    for (uint32_t i = shader->vars.count; i--;) {
        struct ir_var *var = shader->vars.items[i];
        if (var->mode != IR_MODE_SHARED)
            continue;
        if (var->zero_initialized)
            clear(pass, &b, var, end - var->offset);
        progress |= var->zero_initialized;
        var->zero_initialized = false;
        end = var->offset;
    }
    if (progress)
        ir_barrier(&b, IR_SCOPE_WORKGROUP, 1 << IR_MODE_SHARED);
    return progress;
}
