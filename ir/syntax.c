#include "ir/syntax.h"

const char *const ir_stage_names[] = { "vertex",   "tess_control", "tess_evaluation",
                                       "geometry", "fragment",     "compute",
                                       NULL };
const char *const ir_mode_names[] = { "none",    "function", "private", "input",   "output",
                                      "shared",  "push",     "uniform", "storage", "image",
                                      "scratch", "constant", NULL };
const char *const ir_type_kind_names[] = { "bool",  "i",      "u",     "f",       "vec",     "mat",
                                           "array", "struct", "image", "sampler", "sampled", NULL };
const char *const ir_flag_names[] = { "exact",        "divergent",
                                      "non_uniform",  "sampler_non_uniform",
                                      "non_writable", "non_readable",
                                      "restrict",     "aliased",
                                      "coherent",     "volatile",
                                      "can_reorder",  "flatten",
                                      "keep",         "sparse",
                                      "unparted",     "in_bounds",
                                      "by_address",   NULL };
const char *const ir_io_flag_names[] = { "flat",  "no_perspective", "centroid", "sample",
                                         "patch", "invariant",      NULL };

#define NAMED(name, type, member, fallback)                                                        \
    {                                                                                              \
        name, offsetof(struct type, member), sizeof(((struct type *)0)->member), fallback          \
    }
#define FIELD(type, member, fallback) NAMED(#member, type, member, fallback)

const struct ir_field ir_shader_fields[] = {
    NAMED("size_x", ir_shader, workgroup_size[0], 1),
    NAMED("size_y", ir_shader, workgroup_size[1], 1),
    NAMED("size_z", ir_shader, workgroup_size[2], 1),
    FIELD(ir_shader, scopes_closed, true),
    FIELD(ir_shader, shared_size, 0),
    FIELD(ir_shader, scratch_size, 0),
    NAMED("xfb", ir_shader, xfb.enabled, false),
    NAMED("clip_in", ir_shader, input_distances.clip, 0),
    NAMED("cull_in", ir_shader, input_distances.cull, 0),
    NAMED("clip_out", ir_shader, output_distances.clip, 0),
    NAMED("cull_out", ir_shader, output_distances.cull, 0),
    { NULL },
};

const struct ir_field ir_var_fields[] = {
    FIELD(ir_var, set, 0),
    FIELD(ir_var, binding, 0),
    FIELD(ir_var, input_attachment, IR_UNSET),
    FIELD(ir_var, per_vertex, false),
    FIELD(ir_var, block_count, 0),
    FIELD(ir_var, block_locations, 0),
    FIELD(ir_var, offset, 0),
    FIELD(ir_var, zero_initialized, false),
    FIELD(ir_var, has_layout, false),
    FIELD(ir_var, is_device_memory, false),
    { NULL },
};

const struct ir_field ir_io_fields[] = {
    FIELD(ir_io, builtin, IR_UNSET),
    FIELD(ir_io, location, IR_UNSET),
    FIELD(ir_io, component, IR_UNSET),
    FIELD(ir_io, index, IR_UNSET),
    FIELD(ir_io, xfb_buffer, IR_UNSET),
    FIELD(ir_io, xfb_stride, IR_UNSET),
    FIELD(ir_io, xfb_offset, IR_UNSET),
    FIELD(ir_io, stream, IR_UNSET),
    { NULL },
};

const struct ir_field ir_image_fields[] = {
    FIELD(ir_image_info, dim, 0),
    FIELD(ir_image_info, format, 0),
    FIELD(ir_image_info, arrayed, false),
    FIELD(ir_image_info, multisampled, false),
    FIELD(ir_image_info, depth, false),
    FIELD(ir_image_info, storage, false),
    { NULL },
};

const struct ir_field ir_func_fields[] = {
    NAMED("params", ir_func, param_count, 0),
    NAMED("results", ir_func, result_count, 0),
    { NULL },
};

const struct ir_field ir_xfb_output_fields[] = {
    FIELD(ir_xfb_output, buffer, IR_UNSET),
    FIELD(ir_xfb_output, offset, IR_UNSET),
    FIELD(ir_xfb_output, builtin, IR_UNSET),
    FIELD(ir_xfb_output, location, IR_UNSET),
    FIELD(ir_xfb_output, component, 0),
    NAMED("count", ir_xfb_output, component_count, 0),
    { NULL },
};

const char *const *ir_subop_names(enum ir_op op)
{
    static const char *const atomics[] = { "add", "imin", "umin", "imax",     "umax",
                                           "and", "or",   "xor",  "exchange", "compare_exchange",
                                           NULL };
    static const char *const scopes[] = { "none", "subgroup", "workgroup", NULL };
    static const char *const operations[] = {
#define IR_OP(NAME, name, srcs, properties) #name,
#include "ir/ops.def"
#undef IR_OP
        NULL
    };

    switch (op) {
    case IR_OP_ATOMIC:
    case IR_OP_ATOMIC_DEREF:
    case IR_OP_IMAGE_ATOMIC: return atomics;
    case IR_OP_BARRIER: return scopes;
    case IR_OP_REDUCE:
    case IR_OP_INCLUSIVE_SCAN:
    case IR_OP_EXCLUSIVE_SCAN: return operations;
    default: return NULL;
    }
}

unsigned ir_default_bits(const struct ir_instr *instr)
{
    if (ir_is(instr, IR_IS_VOID | IR_IS_COMPARES))
        return ir_is(instr, IR_IS_COMPARES);
    unsigned first = instr->op == IR_OP_SELECT;
    if (instr->src_count <= first || !instr->src[first])
        return 32;

    const struct ir_instr *src = instr->src[first];
    if (instr->op == IR_OP_LOAD_DEREF && ir_is(src, IR_IS_DEREF) &&
        instr->imm < ir_deref_type(src)->scalars)
        return ir_type_locate(ir_deref_type(src), instr->imm).type->bits;
    return instr->op == IR_OP_BALLOT || instr->op == IR_OP_CALL ? 32 : src->bits;
}
