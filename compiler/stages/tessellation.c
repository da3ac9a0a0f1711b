/* tessellation.c: makes programs of the two tessellation shaders. The control program has a lane
 * for each vertex that it makes, and keeps its outputs in the patch's record all along. The
 * evaluation program has a lane for each point of a round. */
#include <spirv/unified1/spirv.h>

#include "compiler/library/chain_layouts.h"
#include "compiler/stages/routing.h"

struct control {
    struct lowering l; /* first, so that find_input can reach the rest */
    const struct stage_request *request;
    struct ir_instr *first_input; /* the number of the patch's first vertex record */
    struct ir_instr *id;
};

#define CHAIN(l, field)                                                                            \
    stage_load(l, STAGE_BINDING_CHAIN, NULL, offsetof(struct chain_progress, field))

static struct ir_instr *find_input(struct lowering *l, struct ir_instr *vertex)
{
    const struct control *c = (const struct control *)l;
    struct ir_builder *b = l->b;
    return stage_record_offset(b, OP(IADD, c->first_input, vertex),
                               c->request->input->linkage.vertex_words);
}

/* A field of the strip_place of a patch, which follows the one that is carried. */
static struct ir_instr *load_place(struct control *c, struct ir_instr *number, size_t field)
{
    struct ir_builder *b = c->l.b;
    return stage_load(&c->l, STAGE_BINDING_STRIPS,
                      OP(IMUL, number, U32(sizeof(struct strip_place))),
                      sizeof(struct strip_place) + field);
}

/* Sets `first_input` and `id`. Most slices have one instance, and skip the division. With restart
 * a patch may start at any element, and the result says whether one does; else it is NULL. */
static struct ir_instr *find_patch(struct control *c, struct ir_instr *patch)
{
    struct ir_builder *b = c->l.b;
    struct ir_instr *each = CHAIN(&c->l, slice.instance_primitives);
    struct ir_instr *several = ir_begin_if(b, OP(ULT, each, CHAIN(&c->l, slice.primitives)));
    struct ir_instr *remainder = OP(UMOD, patch, each);
    ir_end_if(b, several);
    struct ir_instr *number = ir_phi(b, remainder, patch);
    uint32_t vertices = c->request->chain_state->patch_vertices;
    if (!c->request->chain_state->restart) {
        c->id = OP(IADD, number, CHAIN(&c->l, slice.first_primitive));
        c->first_input = OP(IMUL, patch, U32(vertices));
        return NULL;
    }
    /* No patch starts at the last few elements of each instance. */
    c->first_input = OP(IADD, patch, OP(IMUL, OP(UDIV, patch, each), U32(vertices - 1)));
    c->id = load_place(c, number, offsetof(struct strip_place, id));
    return OP(INE, load_place(c, number, offsetof(struct strip_place, position)), U32(STAGE_NONE));
}

static struct ir_instr *common_builtin(struct lowering *l, const struct ir_var *var)
{
    switch (var->io.builtin) {
    case SpvBuiltInViewIndex: return stage_view_index(l);
    case SpvBuiltInDeviceIndex: return ir_u32(l->b, 0);
    default: stage_refuse_builtin(l, var);
    }
}

static struct ir_instr *control_builtin(struct control *c, const struct ir_var *var,
                                        struct ir_instr *invocation)
{
    switch (var->io.builtin) {
    case SpvBuiltInInvocationId: return invocation;
    case SpvBuiltInPrimitiveId: return c->id;
    case SpvBuiltInPatchVertices: return ir_u32(c->l.b, c->request->chain_state->patch_vertices);
    default: return common_builtin(&c->l, var);
    }
}

static void store_in_patch(struct lowering *l, struct ir_instr *record, unsigned word,
                           struct ir_instr *value)
{
    struct stage_place place = { STAGE_BINDING_PATCHES, 0, record, 4 * word };
    stage_access(l, IR_OP_STORE, place, value);
}

/* A patch lies within one warp or has a workgroup to itself, so barriers stay as they are. */
bool lower_tess_control(const struct ir_pass *pass)
{
    const struct stage_request *request = pass->user;
    const struct patch_link *link = &request->chain->patch;
    struct ir_shader *shader = pass->shader;
    struct ir_builder builder = ir_builder_at_end(shader->entry), *b = &builder;
    struct control c = { { pass, b, request->link }, request };
    uint32_t inputs = request->chain_state->patch_vertices, vertices = link->info.vertices;
    if (!inputs || inputs > HEDDLE_MAX_PATCH_VERTICES)
        ir_fail(pass, DIAG_UNSUPPORTED, "a patch has 1 to %d control points, not %u",
                HEDDLE_MAX_PATCH_VERTICES, inputs);
    struct stage_body body = stage_begin(shader);
    uint32_t patches = CONTROL_GROUP_PATCHES(shader->subgroup_size, vertices);
    shader->workgroup_size[0] = vertices;
    shader->workgroup_size[1] = patches;

    struct ir_instr *group = ir_load_builtin(b, SpvBuiltInWorkgroupId, 0);
    struct ir_instr *invocation = ir_load_builtin(b, SpvBuiltInLocalInvocationId, 0);
    struct ir_instr *patch =
        OP(IADD, ir_load_builtin(b, SpvBuiltInLocalInvocationId, 1), OP(IMUL, group, U32(patches)));
    if (patches > 1)
        ir_begin_if(b, OP(ULT, patch, CHAIN(&c.l, slice.primitives)));
    struct ir_instr *exists = find_patch(&c, patch);
    for (uint32_t i = 0; i < shader->vars.count; i++) {
        const struct ir_var *var = shader->vars.items[i];
        if (var->mode == IR_MODE_INPUT && var->mark && !var->per_vertex)
            ir_store_deref(b, var->deref, 0, control_builtin(&c, var, invocation));
    }

    struct ir_instr *record = OP(IMUL, patch, U32(4 * link->info.patch_words));
    if (exists) {
        struct ir_instr *is_void = ir_begin_if(b, OP(INOT, exists));
        store_in_patch(&c.l, record, PATCH_OUTER_LEVELS, F32(0)); /* which discards it */
        ir_begin_else(b, is_void);
    }
    store_in_patch(&c.l, record, PATCH_ID, c.id);
    for (uint32_t rest = link->unwritten_levels; rest; rest &= rest - 1)
        store_in_patch(&c.l, record, __builtin_ctz(rest), F32(0));
    if (body.first)
        ir_move_range_before(b->cursor, body.first, body.last->next);
    stage_lower_vertex_inputs(&c.l, request->input, find_input);
    lower_patch_accesses(&c.l, link, record);
    stage_make_io_private(shader);
    return true;
}

/* The program's own outputs will replace the word. */
static struct ir_instr *load_from_point(struct lowering *l, struct ir_instr *record, unsigned word)
{
    struct ir_instr *load =
        stage_load(l, STAGE_BINDING_VERTEX_RECORDS, record, word * RECORD_WORD_BYTES);
    load->flags &= ~IR_CAN_REORDER;
    return load;
}

/* The tessellator's coordinates are so coarse that the third is exact. */
static void fill_coordinates(struct lowering *l, const struct ir_var *var, struct ir_instr *record,
                             uint32_t domain)
{
    struct ir_builder *b = l->b;
    struct ir_instr *u = load_from_point(l, record, POINT_U);
    struct ir_instr *v = load_from_point(l, record, POINT_V);
    b->exact = true;
    struct ir_instr *w = domain == DOMAIN_TRIANGLES ? OP(FSUB, OP(FSUB, F32(1), u), v) : F32(0);
    b->exact = false;
    ir_store_deref(b, var->deref, 0, u);
    ir_store_deref(b, var->deref, 1, v);
    ir_store_deref(b, var->deref, 2, w);
}

static struct ir_instr *evaluation_builtin(struct lowering *l, const struct ir_var *var,
                                           struct ir_instr *patch, uint32_t vertices)
{
    switch (var->io.builtin) {
    case SpvBuiltInPrimitiveId: return stage_load(l, STAGE_BINDING_PATCHES, patch, 4 * PATCH_ID);
    case SpvBuiltInPatchVertices: return ir_u32(l->b, vertices);
    default: return common_builtin(l, var);
    }
}

bool lower_tess_evaluation(const struct ir_pass *pass)
{
    const struct stage_request *request = pass->user;
    const struct patch_link *link = &request->chain->patch;
    struct ir_shader *shader = pass->shader;
    struct ir_builder builder = ir_builder_at_end(shader->entry), *b = &builder;
    struct lowering lowering = { pass, b, request->link }, *l = &lowering;
    struct stage_body body = stage_begin(shader);

    struct ir_instr *group = ir_load_builtin(b, SpvBuiltInWorkgroupId, 0);
    struct ir_instr *lane = ir_load_builtin(b, SpvBuiltInLocalInvocationIndex, 0);
    struct ir_instr *point = OP(IADD, lane, OP(IMUL, group, U32(shader->subgroup_size)));
    ir_begin_if(b, OP(ULT, point, CHAIN(l, tessellation.points)));
    struct ir_instr *record = stage_record_offset(b, point, l->link->linkage.vertex_words);
    record = OP(IADD, record, CHAIN(l, tessellation.records));
    struct ir_instr *patch = load_from_point(l, record, POINT_PATCH);
    for (uint32_t i = 0; i < shader->vars.count; i++) {
        const struct ir_var *var = shader->vars.items[i];
        if (var->mode != IR_MODE_INPUT || !var->mark || is_in_patch_record(shader, var))
            continue;
        if (var->io.builtin == SpvBuiltInTessCoord)
            fill_coordinates(l, var, record, link->info.domain);
        else
            ir_store_deref(b, var->deref, 0,
                           evaluation_builtin(l, var, patch, link->info.vertices));
    }

    stage_insert_body(b, body);
    lower_patch_accesses(l, link, patch);
    stage_write_record(l, record, request->chain_state->points || link->info.point_mode);
    stage_make_io_private(shader);
    return true;
}
