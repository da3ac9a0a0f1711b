#include "compiler/stages/lowering.h"

#include "frontend/grammar.h"
#include "ir/address.h"
#include "ir/aggregate.h"

static struct ir_var *driver_buffer(struct lowering *l, unsigned binding)
{
    static const char *const names[STAGE_BINDING_COUNT] = {
        [STAGE_BINDING_VERTEX_PARAMETERS] = "vertex_parameters",
        [STAGE_BINDING_VERTEX_SLICES] = "vertex_slices",
        [STAGE_BINDING_INDICES] = "index_buffer",
        [STAGE_BINDING_VERTEX_BUFFERS] = "vertex_buffers",
        [STAGE_BINDING_VERTEX_RECORDS] = "vertex_records",
        [STAGE_BINDING_PLANES] = "plane_records",
        [STAGE_BINDING_FRAGMENT_PARAMETERS] = "fragment_parameters",
        [STAGE_BINDING_OCCLUSION] = "occlusion_count",
        [STAGE_BINDING_PUSH_CONSTANTS] = "push_constants",
        [STAGE_BINDING_VIEW] = "view",
        [STAGE_BINDING_STRIPS] = "strip_places",
        [STAGE_BINDING_CHAIN] = "chain",
        [STAGE_BINDING_PATCHES] = "patch_records",
    };
    if (l->buffers[binding])
        return l->buffers[binding];
    struct ir_shader *shader = l->pass->shader;
    const struct ir_type *type = ir_type_scalar(shader->arena, IR_TYPE_UINT, 32);
    if (binding == STAGE_BINDING_VERTEX_BUFFERS)
        type = ir_type_sequence(shader->arena, IR_TYPE_ARRAY, type, STAGE_MAX_VERTEX_BINDINGS, 0);
    if (binding == STAGE_BINDING_PUSH_CONSTANTS)
        type = ir_type_sequence(shader->arena, IR_TYPE_ARRAY, type, STAGE_MAX_STATES, 0);
    struct ir_var *var = ir_var_create(shader, IR_MODE_STORAGE, type, names[binding]);
    var->set = STAGE_SET;
    var->binding = binding;
    return l->buffers[binding] = var;
}

struct ir_instr *stage_access(struct lowering *l, enum ir_op op, struct stage_place place,
                              struct ir_instr *data)
{
    struct ir_builder *b = l->b;
    struct ir_instr *srcs[] = {
        [IR_SRC_RESOURCE] = OP(RESOURCE_INDEX, U32(place.descriptor)), [IR_SRC_DATA] = data
    };
    struct ir_instr *access =
        ir_build(b, op, op == IR_OP_STORE ? 0 : 32, IR_SRC_DATA + !!data, srcs);
    access->var = srcs[IR_SRC_RESOURCE]->var = driver_buffer(l, place.binding);
    access->mode = IR_MODE_STORAGE;
    access->flags = IR_RESTRICT | (data ? 0 : IR_CAN_REORDER);
    ir_set_address(l->pass, access, place.offset, NULL, place.constant);
    return access;
}

void stage_index_push_constants(struct lowering *l, struct ir_instr *index)
{
    ir_for_each_instr (load, l->pass->shader->entry) {
        if (load->op != IR_OP_LOAD || load->mode != IR_MODE_PUSH)
            continue;
        struct ir_builder before = ir_builder_before(l->pass->shader, load), *b = &before;
        struct ir_instr *resource = OP(RESOURCE_INDEX, index);
        load->var = resource->var = driver_buffer(l, STAGE_BINDING_PUSH_CONSTANTS);
        load->src[IR_SRC_RESOURCE] = resource;
        load->mode = IR_MODE_STORAGE;
        load->flags |= IR_RESTRICT | IR_CAN_REORDER;
    }
}

enum format stage_format(const struct lowering *l, uint32_t vulkan, unsigned uses, const char *role)
{
    enum format format = format_from_vulkan(vulkan);
    if (!(format_info[format].uses & uses))
        ir_fail(l->pass, DIAG_UNSUPPORTED, "VkFormat %u cannot be used for %s", vulkan, role);
    return format;
}

static bool is_io(enum ir_mode mode)
{
    return mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT;
}

void stage_make_io_private(struct ir_shader *shader)
{
    ir_for_each_instr (instr, shader->entry) {
        if (instr->op == IR_OP_LOAD_DEREF)
            instr->flags &= ~IR_CAN_REORDER;
        else if (ir_is(instr, IR_IS_DEREF) && is_io(instr->mode))
            instr->mode = IR_MODE_PRIVATE;
    }
    vec_for_each (var, &shader->vars)
        if (is_io((*var)->mode))
            ir_set_var_mode(*var, IR_MODE_PRIVATE);
}

struct stage_body stage_begin(struct ir_shader *shader)
{
    shader->workgroup_size[0] =
        shader->stage == IR_STAGE_VERTEX ? VERTEX_GROUP_SIZE : shader->subgroup_size;
    shader->workgroup_size[1] = shader->workgroup_size[2] = 1;
    vec_for_each (var, &shader->vars)
        (*var)->mark = false;
    ir_for_each_instr (instr, shader->entry)
        if (ir_accessed_var(instr))
            ir_accessed_var(instr)->mark = true;
    struct ir_instr *end = shader->entry->end;
    return (struct stage_body){ end->next == end ? NULL : end->next, end->prev };
}

void stage_insert_body(struct ir_builder *b, struct stage_body body)
{
    for (uint32_t i = 0, count = b->shader->vars.count; i < count; i++) {
        const struct ir_var *var = b->shader->vars.items[i];
        if (var->mode == IR_MODE_OUTPUT)
            ir_copy_scalars(b, var->deref, NULL, 0);
    }
    if (body.first)
        ir_move_range_before(b->cursor, body.first, body.last->next);
}

void stage_refuse_builtin(const struct lowering *l, const struct ir_var *var)
{
    const char *name = spirv_built_in_name(var->io.builtin);
    ir_fail(l->pass, DIAG_UNSUPPORTED, "the core has no built-in %s as an %s of this stage",
            name ? name : ir_var_name(var), var->mode == IR_MODE_INPUT ? "input" : "output");
}
