/* inline_calls.c: replaces every call in the entry point with a copy of the callee, outermost
 * first, so the work is the size of the result. Early returns must be gone. With no recursion, the
 * copies can share the callee's variables. */
#include "ir/pass.h"

enum { MAX_INSTRUCTIONS = 1 << 22 };

/* A function's mark is its size with all calls inlined, or one of these. */
#define UNSEEN 0
#define ON_STACK UINT64_MAX

static void check_call_graph(const struct ir_pass *pass)
{
    struct frame {
        struct ir_func *func;
        struct ir_instr *instr;
        uint64_t size;
    };
    VEC(struct frame) stack = { 0 };
    struct ir_func *entry = pass->shader->entry;

    vec_for_each (func, &pass->shader->funcs)
        (*func)->mark = UNSEEN;
    vec_push(pass->scratch, &stack, (struct frame){ entry, entry->end->next, 1 });
    entry->mark = ON_STACK;

    while (stack.count) {
        struct frame *top = &vec_last(&stack);
        struct ir_func *callee = top->instr->op == IR_OP_CALL ? top->instr->callee : NULL;
        if (top->instr->op == IR_OP_END) {
            top->func->mark = top->size;
            stack.count--;
        } else if (callee && callee->mark == ON_STACK) {
            ir_fail(pass, DIAG_INVALID, "function %s is recursive, which Vulkan forbids",
                    callee->name ? callee->name : "(unnamed)");
        } else if (callee && callee->mark == UNSEEN) {
            callee->mark = ON_STACK;
            vec_push(pass->scratch, &stack, (struct frame){ callee, callee->end->next, 1 });
        } else {
            top->size += callee ? callee->mark : 1;
            top->instr->link = NULL;
            top->instr = top->instr->next;
            if (top->size > MAX_INSTRUCTIONS)
                ir_fail(
                    pass, DIAG_UNSUPPORTED,
                    "the shader is over the limit of %d instructions once its calls are inlined",
                    MAX_INSTRUCTIONS);
        }
    }
}

/* Leaves the call's `link` at the copy of the RETURN, if there is one. */
static void inline_call(struct ir_shader *shader, struct ir_instr *call)
{
    struct ir_builder b = ir_builder_before(shader, call);
    struct ir_instr *end = call->callee->end;

    ir_clone_range(&b, end->next, end);
    ir_for_each_instr (instr, call->callee)
        if (instr->op == IR_OP_PARAM)
            ir_replace(instr->link, call->src[instr->imm]);
    if (end->prev->op == IR_OP_RETURN) {
        call->link = end->prev->link;
        ir_remove(call->link);
    }
    ir_remove(call);
}

bool ir_inline_calls(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_CALL])
        return false;

    struct ir_shader *shader = pass->shader;
    bool progress = false;
    check_call_graph(pass);

    for (struct ir_instr *instr = shader->entry->end->next; instr->op != IR_OP_END;
         instr = instr->next) {
        if (instr->op == IR_OP_CALL) {
            struct ir_instr *call = instr;
            instr = call->prev;
            inline_call(shader, call);
            progress = true;
        } else if (instr->op == IR_OP_EXTRACT && instr->src[0]->op == IR_OP_CALL) {
            const struct ir_instr *results = instr->src[0]->link;
            ir_replace(instr, results ? results->src[instr->imm] : ir_undef(shader, instr->bits));
        }
    }
    return progress;
}
