/* vertex.c: wraps a vertex shader in index fetch, vertex fetch and the writing of its record. */
#include <spirv/unified1/spirv.h>

#include "compiler/stages/lowering.h"
#include "compiler/stages/routing.h"

struct vertex {
    struct lowering l;
    const struct heddle_vertex_state *state;
    struct ir_instr *slice;  /* its offset in bytes */
    struct ir_instr *record; /* likewise */
    struct ir_instr *vertex_index, *instance_index;
};

#define SLICE(v, field)                                                                            \
    stage_load(&(v)->l, STAGE_BINDING_VERTEX_SLICES, (v)->slice,                                   \
               offsetof(struct vertex_slice, field))

static struct ir_instr *find_record(struct vertex *v, struct ir_instr *group, struct ir_instr *lane)
{
    struct ir_builder *b = v->l.b;
    uint32_t words = v->l.link->linkage.vertex_words;
    struct ir_instr *first =
        OP(IADD, OP(IMUL, group, U32(4 * words * VERTEX_GROUP_SIZE)), SLICE(v, record_offset));
    return OP(IADD, stage_record_offset(b, lane, words), first);
}

/* Sets the instance, and returns the element. Most slices have one instance, and skip the division.
 */
static struct ir_instr *find_element(struct vertex *v, struct ir_instr *number)
{
    struct ir_builder *b = v->l.b;
    struct ir_instr *elements = SLICE(v, elements), *first_instance = SLICE(v, first_instance);
    struct ir_instr *first = SLICE(v, first_element), *lead = SLICE(v, lead_element);
    struct ir_instr *several = ir_begin_if(b, OP(ULT, elements, SLICE(v, records)));
    struct ir_instr *quotient = OP(UDIV, number, elements);
    ir_end_if(b, several);
    struct ir_instr *instance = ir_phi(b, quotient, U32(0));
    v->instance_index = OP(IADD, instance, first_instance);

    struct ir_instr *element = OP(ISUB, number, OP(IMUL, instance, elements));
    lead = OP(SELECT, OP(IEQ, lead, U32(STAGE_NONE)), first, lead);
    return OP(SELECT, OP(IEQ, element, U32(0)), lead, OP(IADD, element, first));
}

static uint32_t index_mask(const struct heddle_vertex_state *state)
{
    return UINT32_MAX >> (32 - 8 * state->index_bytes);
}

static struct ir_instr *fetch_index(struct vertex *v, struct ir_instr *element)
{
    struct ir_builder *b = v->l.b;
    struct ir_instr *start = stage_load(&v->l, STAGE_BINDING_VERTEX_PARAMETERS, NULL,
                                        offsetof(struct vertex_parameters, index_offset));
    struct ir_instr *offset = OP(IADD, OP(IMUL, element, U32(v->state->index_bytes)), start);
    struct ir_instr *word = stage_load(&v->l, STAGE_BINDING_INDICES, offset, 0);
    if (v->state->index_bytes == 4)
        return word;
    return OP(IAND, OP(USHR, word, OP(ISHL, offset, U32(3))), U32(index_mask(v->state)));
}

static struct ir_instr *builtin_input(struct vertex *v, const struct ir_var *var)
{
    switch (var->io.builtin) {
    case SpvBuiltInVertexIndex: return v->vertex_index;
    case SpvBuiltInInstanceIndex: return v->instance_index;
    case SpvBuiltInBaseVertex: return SLICE(v, base_vertex);
    case SpvBuiltInBaseInstance: return SLICE(v, base_instance);
    case SpvBuiltInDrawIndex: return SLICE(v, draw_index);
    case SpvBuiltInViewIndex: return stage_view_index(&v->l);
    case SpvBuiltInDeviceIndex: return ir_u32(v->l.b, 0);
    default: stage_refuse_builtin(&v->l, var);
    }
}

static void read_attribute(struct vertex *v, unsigned location, bool is_float,
                           struct ir_instr *values[FORMAT_CHANNELS])
{
    struct ir_builder *b = v->l.b;
    bool upper = location > 0 && !v->state->attributes[location].format &&
                 heddle_wide_channels(v->state->attributes[location - 1].format) > 2;
    location -= upper;
    const struct heddle_vertex_attribute *attribute = &v->state->attributes[location];
    if (!attribute->format) {
        values[0] = values[1] = values[2] = U32(0);
        values[3] = is_float ? F32(1) : U32(1);
        return;
    }
    if (attribute->binding >= STAGE_MAX_VERTEX_BINDINGS)
        ir_fail(v->l.pass, DIAG_UNSUPPORTED, "vertex binding %u is past the last, which is %d",
                attribute->binding, STAGE_MAX_VERTEX_BINDINGS - 1);
    bool by_instance = v->state->instance_bindings >> attribute->binding & 1;
    fetch_attribute(&v->l, v->state, location, upper,
                    by_instance ? v->instance_index : v->vertex_index, values);
}

/* Dead code removal drops the fetches of what the shader does not read. */
static void fill_inputs(struct vertex *v)
{
    struct ir_shader *shader = v->l.pass->shader;
    struct ir_instr *attributes[HEDDLE_MAX_VERTEX_ATTRIBUTES][FORMAT_CHANNELS] = { 0 };
    _Static_assert(HEDDLE_MAX_VERTEX_ATTRIBUTES == HEDDLE_MAX_VARYING_LOCATIONS, "one limit");
    for (uint32_t n = 0; n < shader->vars.count; n++) {
        const struct ir_var *var = shader->vars.items[n];
        if (var->mode != IR_MODE_INPUT || !var->mark)
            continue;
        if (var->io.builtin != IR_UNSET) {
            ir_store_deref(v->l.b, var->deref, 0, builtin_input(v, var));
            continue;
        }
        for (uint32_t i = 0; i < var->type->scalars; i++) {
            unsigned signal = stage_signal(shader->arena->diag, shader, var, i);
            struct ir_instr **values = attributes[signal / 4];
            if (!values[0])
                read_attribute(v, signal / 4,
                               ir_type_locate(var->type, i).type->kind == IR_TYPE_FLOAT, values);
            ir_store_deref(v->l.b, var->deref, i, values[signal % 4]);
        }
    }
}

bool lower_vertex(const struct ir_pass *pass)
{
    const struct stage_request *request = pass->user;
    const struct heddle_vertex_state *state = request->vertex;
    struct ir_shader *shader = pass->shader;
    struct ir_builder builder = ir_builder_at_end(shader->entry), *b = &builder;
    struct vertex v = { { pass, b, request->link }, state };
    if (state->index_bytes > 4 || state->index_bytes == 3)
        ir_fail(pass, DIAG_INVALID, "an index has 1, 2 or 4 bytes, not %u", state->index_bytes);
    struct stage_body body = stage_begin(shader);

    struct ir_instr *group = ir_load_builtin(b, SpvBuiltInWorkgroupId, 0);
    struct ir_instr *lane = ir_load_builtin(b, SpvBuiltInLocalInvocationIndex, 0);
    struct ir_instr *number = OP(IADD, lane, OP(IMUL, group, U32(VERTEX_GROUP_SIZE)));
    v.slice =
        OP(IMUL, ir_load_builtin(b, SpvBuiltInWorkgroupId, 1), U32(sizeof(struct vertex_slice)));
    struct ir_instr *draw_state = SLICE(&v, state);
    ir_begin_if(b, OP(ULT, number, SLICE(&v, records)));

    v.record = find_record(&v, group, lane);
    v.vertex_index = find_element(&v, number);
    if (state->index_bytes) {
        struct ir_instr *index = fetch_index(&v, v.vertex_index);
        v.vertex_index = OP(IADD, index, SLICE(&v, base_vertex));
        if (state->restart) {
            struct ir_instr *restarts = ir_begin_if(b, OP(IEQ, index, U32(index_mask(state))));
            stage_store_word(&v.l, v.record, VERTEX_STATUS, U32(VERTEX_STATUS_RESTART));
            ir_begin_else(b, restarts);
        }
    }
    fill_inputs(&v);
    stage_insert_body(b, body);
    stage_write_record(&v.l, v.record, state->points);
    if (state->restart && !v.l.link->is_last)
        stage_store_word(&v.l, v.record, VERTEX_STATUS, U32(0));
    if (state->push_by_state)
        stage_index_push_constants(&v.l, draw_state);
    stage_make_io_private(shader);
    return true;
}
