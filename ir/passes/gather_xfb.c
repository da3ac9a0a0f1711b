/* gather_xfb.c: fills shader->xfb from the outputs that have both a buffer and an offset. Element i
 * of an array of blocks goes to the i-th buffer after the block's. Blocks must be split, and the
 * distances merged. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "ir/pass.h"

enum { MAX_CAPTURED_SCALARS = 4096 };

struct capture {
    const struct ir_pass *pass;
    struct ir_xfb_output next;
};

static void add_run(struct capture *c, uint32_t count)
{
    struct ir_shader *shader = c->pass->shader;
    c->next.component_count = count;
    vec_push(shader->arena, &shader->xfb.outputs, c->next);
    c->next.offset += 4 * count;
}

/* Whatever holds a 64-bit number both starts and ends at a multiple of 8 bytes. */
static void align_for(struct capture *c, const struct ir_type *type)
{
    if (type->widths & 64)
        c->next.offset = (c->next.offset + 7) & ~7u;
}

static void add_type(struct capture *c, const struct ir_type *type)
{
    if (!type->scalars)
        return;
    align_for(c, type);
    if (type->kind > IR_TYPE_VECTOR) {
        for (uint32_t i = 0; i < type->length; i++)
            add_type(c, type->kind == IR_TYPE_STRUCT ? type->members[i].type : type->element);
        align_for(c, type);
        return;
    }
    for (uint32_t words = type->scalars * (type->widths & 64 ? 2 : 1); words; c->next.location++) {
        uint32_t count = words < 4 ? words : 4;
        add_run(c, count);
        words -= count;
    }
}

static uint32_t or_zero(uint32_t value)
{
    return value == IR_UNSET ? 0 : value;
}

/* Starts on block `block` of an output. Returns false if it is not captured. */
static bool begin_capture(struct capture *c, const struct ir_io *io, uint32_t block)
{
    if (io->xfb_buffer == IR_UNSET || io->xfb_offset == IR_UNSET)
        return false;
    uint64_t buffer = (uint64_t)io->xfb_buffer + block;
    if (buffer >= IR_MAX_XFB_BUFFERS)
        ir_fail(c->pass, DIAG_UNSUPPORTED, "transform feedback has only %d buffers",
                IR_MAX_XFB_BUFFERS);

    __auto_type layout = &c->pass->shader->xfb.buffers[buffer];
    if (layout->used && layout->stream != or_zero(io->stream))
        ir_fail(c->pass, DIAG_INVALID, "transform feedback buffer %u takes two streams",
                (unsigned)buffer);
    layout->used = true;
    layout->stream = or_zero(io->stream);
    if (io->xfb_stride != IR_UNSET)
        layout->stride = io->xfb_stride;

    c->next = (struct ir_xfb_output){ .buffer = buffer,
                                      .offset = io->xfb_offset,
                                      .builtin = io->builtin,
                                      .location = io->location,
                                      .component = or_zero(io->component) };
    return true;
}

static void add_var(struct capture *c, const struct ir_var *var)
{
    const struct ir_shader *shader = c->pass->shader;
    const struct ir_type *type = var->type;
    for (uint32_t blocks = 1; blocks < var->block_count; type = type->element)
        blocks *= type->length;

    for (uint32_t i = 0; (i == 0 || i < var->block_count) && begin_capture(c, &var->io, i); i++) {
        if (type->scalars > MAX_CAPTURED_SCALARS)
            ir_fail(c->pass, DIAG_UNSUPPORTED, "captured output %s has more than %d scalars",
                    ir_var_name(var), MAX_CAPTURED_SCALARS);
        if (var->io.builtin == SpvBuiltInClipDistance) {
            add_run(c, shader->output_distances.clip);
        } else if (var->io.builtin != IR_UNSET) {
            add_run(c, type->scalars);
        } else {
            c->next.location += i * var->block_locations;
            add_type(c, type);
        }
    }
}

static int compare_outputs(const void *first, const void *second)
{
    const struct ir_xfb_output *a = first, *b = second;
    if (a->buffer != b->buffer)
        return a->buffer < b->buffer ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

bool ir_gather_xfb(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    struct capture c = { .pass = pass };
    if (!shader->xfb.enabled)
        return false;

    shader->xfb = (struct ir_xfb){ .enabled = true };
    vec_for_each (var, &shader->vars)
        if ((*var)->mode == IR_MODE_OUTPUT)
            add_var(&c, *var);
    if (begin_capture(&c, &shader->cull_output, 0))
        add_run(&c, shader->output_distances.cull);
    if (!shader->xfb.outputs.count)
        return false;
    qsort(shader->xfb.outputs.items, shader->xfb.outputs.count, sizeof(struct ir_xfb_output),
          compare_outputs);
    return true;
}
