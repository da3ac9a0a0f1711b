/* geometry.c: makes a geometry shader a program that reads its primitive from a list, and writes a
 * record for each vertex that it emits. chain_layouts.h says where they go. */
#include <spirv/unified1/spirv.h>

#include "compiler/library/chain_layouts.h"
#include "compiler/stages/lowering.h"
#include "compiler/stages/routing.h"

/* What one invocation has emitted to a stream so far. All are local variables. */
struct stream {
    struct ir_instr *vertices, *primitives;
    struct ir_instr *strip; /* the vertices since the last EndPrimitive */
    uint32_t rank;          /* among the streams in use */
};

struct geometry {
    struct lowering l; /* first, so that find_corner can reach the rest */
    const struct heddle_geometry_info *info;
    uint32_t corners; /* of what it emits */
    bool points;
    struct ir_instr *invocation; /* within the chunk */
    struct ir_instr *entry;      /* of its primitive in the list, in bytes */
    struct ir_instr *stride, *records, *table;
    struct stream streams[HEDDLE_MAX_STREAMS];
};

#define CHAIN(g, field)                                                                            \
    stage_load(&(g)->l, STAGE_BINDING_CHAIN, NULL, offsetof(struct chain_progress, field))

static uint32_t input_corners(struct diag *diag, const struct ir_shader *shader)
{
    vec_for_each (mode, &shader->execution_modes) {
        switch (mode->mode) {
        case SpvExecutionModeInputPoints: return 1;
        case SpvExecutionModeInputLines: return 2;
        case SpvExecutionModeTriangles: return 3;
        case SpvExecutionModeInputLinesAdjacency: return 4;
        case SpvExecutionModeInputTrianglesAdjacency: return 6;
        default: break;
        }
    }
    LINK_FAIL(diag, DIAG_INVALID, "the geometry shader does not say what primitives it takes");
}

static uint32_t output_corners(struct diag *diag, const struct ir_shader *shader)
{
    vec_for_each (mode, &shader->execution_modes) {
        switch (mode->mode) {
        case SpvExecutionModeOutputPoints: return 1;
        case SpvExecutionModeOutputLineStrip: return 2;
        case SpvExecutionModeOutputTriangleStrip: return 3;
        default: break;
        }
    }
    LINK_FAIL(diag, DIAG_INVALID, "the geometry shader does not say what primitives it emits");
}

static bool is_stream_operation(const struct ir_instr *instr)
{
    return instr->op == IR_OP_EMIT_VERTEX || instr->op == IR_OP_END_PRIMITIVE;
}

void link_geometry(struct diag *diag, const struct ir_shader *shader,
                   struct heddle_linkage *linkage)
{
    struct heddle_geometry_info *info = &linkage->geometry;
    info->input_corners = input_corners(diag, shader);
    linkage->drawn_corners = output_corners(diag, shader);
    info->invocations = stage_execution_mode(shader, SpvExecutionModeInvocations, 1);
    info->max_vertices = stage_execution_mode(shader, SpvExecutionModeOutputVertices, IR_UNSET);
    if (info->max_vertices == IR_UNSET)
        LINK_FAIL(diag, DIAG_INVALID,
                  "the geometry shader does not say how many vertices it emits");
    if (info->max_vertices > HEDDLE_MAX_GEOMETRY_VERTICES)
        LINK_FAIL(diag, DIAG_UNSUPPORTED, "a geometry shader emits at most %d vertices, not %u",
                  HEDDLE_MAX_GEOMETRY_VERTICES, info->max_vertices);
    if (!info->invocations || info->invocations > HEDDLE_MAX_GEOMETRY_INVOCATIONS)
        LINK_FAIL(diag, DIAG_UNSUPPORTED, "a geometry shader has 1 to %d invocations, not %u",
                  HEDDLE_MAX_GEOMETRY_INVOCATIONS, info->invocations);
    ir_for_each_instr (instr, shader->entry) {
        if (is_stream_operation(instr) && instr->imm >= HEDDLE_MAX_STREAMS)
            LINK_FAIL(diag, DIAG_UNSUPPORTED, "stream %u is past the last, which is %d", instr->imm,
                      HEDDLE_MAX_STREAMS - 1);
        if (instr->op == IR_OP_EMIT_VERTEX)
            info->streams |= 1U << instr->imm;
    }
}

static struct ir_instr *load_entry(struct geometry *g, struct ir_instr *word)
{
    struct ir_builder *b = g->l.b;
    return stage_load(&g->l, STAGE_BINDING_VERTEX_RECORDS,
                      OP(IADD, g->entry, OP(IMUL, word, U32(RECORD_WORD_BYTES))), 0);
}

static struct ir_instr *find_corner(struct lowering *l, struct ir_instr *vertex)
{
    struct geometry *g = (struct geometry *)l;
    struct ir_builder *b = l->b;
    vertex = OP(UMIN, vertex, U32(g->info->input_corners - 1));
    return OP(IMUL, load_entry(g, OP(IADD, vertex, U32(LIST_CORNERS))), U32(4));
}

static void store_in_table(struct geometry *g, const struct stream *stream, struct ir_instr *row,
                           struct ir_instr *column, struct ir_instr *value)
{
    struct ir_builder *b = g->l.b;
    row = OP(IADD, row, U32(stream->rank * GEOMETRY_ROWS(g->info->max_vertices)));
    struct ir_instr *word = OP(IADD, OP(IMUL, row, g->stride), column);
    stage_store_word(&g->l, OP(IADD, OP(IMUL, word, U32(4)), g->table), 0, value);
}

/* Returns the value before. */
static struct ir_instr *increment(struct ir_builder *b, struct ir_instr *counter)
{
    struct ir_instr *before = ir_load_deref(b, counter, 0);
    ir_store_deref(b, counter, 0, OP(IADD, before, U32(1)));
    return before;
}

static void note_end(struct geometry *g, const struct stream *stream, struct ir_instr *record)
{
    struct ir_builder *b = g->l.b;
    struct ir_instr *position = increment(b, stream->strip);
    struct ir_instr *completes = ir_begin_if(b, OP(UGE, position, U32(g->corners - 1)));
    struct ir_instr *odd = g->corners == 3 ? OP(IAND, position, U32(1)) : U32(0);
    store_in_table(g, stream, OP(IADD, increment(b, stream->primitives), U32(GEOMETRY_ROW_ENDS)),
                   g->invocation, OP(IADD, OP(IMUL, record, U32(2)), odd));
    ir_end_if(b, completes);
}

/* A vertex past the declared number is dropped, since it would land on another's record. */
static void emit_vertex(struct geometry *g, const struct stream *stream)
{
    struct ir_builder *b = g->l.b;
    uint32_t most = g->info->max_vertices;
    struct ir_instr *fits =
        ir_begin_if(b, OP(ULT, ir_load_deref(b, stream->vertices, 0), U32(most)));
    struct ir_instr *row = OP(IADD, increment(b, stream->vertices), U32(stream->rank * most));
    struct ir_instr *record = OP(IADD, OP(IMUL, row, g->stride), g->invocation);
    struct ir_instr *offset = stage_record_offset(b, record, g->l.link->linkage.vertex_words);
    stage_write_record(&g->l, OP(IADD, offset, g->records), g->points);
    if (g->corners > 1)
        note_end(g, stream, record);
    ir_end_if(b, fits);
}

static void lower_stream_operations(struct geometry *g)
{
    struct ir_builder *b = g->l.b, outer = *b;
    ir_for_each_instr (instr, outer.shader->entry) {
        if (!is_stream_operation(instr))
            continue;
        const struct stream *stream = &g->streams[instr->imm];
        *b = ir_builder_before(outer.shader, instr);
        if (instr->op == IR_OP_EMIT_VERTEX)
            emit_vertex(g, stream);
        else if (stream->strip)
            ir_store_deref(b, stream->strip, 0, U32(0));
        ir_remove(instr);
    }
    *b = outer;
}

static struct ir_instr *new_counter(struct ir_builder *b, const char *name)
{
    struct ir_instr *counter = ir_local_create(b->shader, 32, name)->deref;
    ir_store_deref(b, counter, 0, U32(0));
    return counter;
}

static void open_streams(struct geometry *g)
{
    struct ir_builder *b = g->l.b;
    for (uint32_t rest = g->info->streams, rank = 0; rest; rest &= rest - 1) {
        struct stream *stream = &g->streams[__builtin_ctz(rest)];
        stream->vertices = new_counter(b, "vertices");
        stream->primitives = g->corners == 1 ? stream->vertices : new_counter(b, "primitives");
        stream->strip = new_counter(b, "strip");
        stream->rank = rank++;
    }
}

static void store_counts(struct geometry *g)
{
    struct ir_builder *b = g->l.b;
    for (uint32_t rest = g->info->streams; rest; rest &= rest - 1) {
        const struct stream *stream = &g->streams[__builtin_ctz(rest)];
        store_in_table(g, stream, U32(GEOMETRY_ROW_COUNTS), g->invocation,
                       ir_load_deref(b, stream->primitives, 0));
    }
}

/* Idle lanes take part too, since a sum over a whole warp is the fastest. */
static void store_totals(struct geometry *g, struct ir_instr *group)
{
    struct ir_builder *b = g->l.b;
    for (uint32_t rest = g->info->streams; rest; rest &= rest - 1) {
        const struct stream *stream = &g->streams[__builtin_ctz(rest)];
        struct ir_instr *total = OP(REDUCE, ir_load_deref(b, stream->primitives, 0));
        total->subop = IR_OP_IADD;
        store_in_table(g, stream, U32(GEOMETRY_ROW_TOTALS), group, total);
    }
}

static struct ir_instr *builtin_input(struct geometry *g, const struct ir_var *var,
                                      struct ir_instr *number)
{
    struct ir_builder *b = g->l.b;
    switch (var->io.builtin) {
    case SpvBuiltInPrimitiveId: return load_entry(g, U32(LIST_ID));
    case SpvBuiltInInvocationId: return OP(UMOD, number, U32(g->info->invocations));
    case SpvBuiltInViewIndex: return stage_view_index(&g->l);
    case SpvBuiltInDeviceIndex: return U32(0);
    default: stage_refuse_builtin(&g->l, var);
    }
}

static void find_primitive(struct geometry *g)
{
    struct ir_builder *b = g->l.b;
    struct ir_instr *number = OP(IADD, g->invocation, CHAIN(g, geometry.first));
    struct ir_instr *entry = stage_record_offset(b, OP(UDIV, number, U32(g->info->invocations)),
                                                 LIST_WORDS(g->info->input_corners));
    g->entry = OP(IADD, entry, CHAIN(g, lists[LIST_GEOMETRY_INPUT].offset));
    for (uint32_t i = 0; i < b->shader->vars.count; i++) {
        const struct ir_var *var = b->shader->vars.items[i];
        if (var->mode == IR_MODE_INPUT && var->mark && !var->per_vertex)
            ir_store_deref(b, var->deref, 0, builtin_input(g, var, number));
    }
}

bool lower_geometry(const struct ir_pass *pass)
{
    const struct stage_request *request = pass->user;
    const struct heddle_linkage *linkage = &request->link->linkage;
    struct ir_shader *shader = pass->shader;
    struct ir_builder builder = ir_builder_at_end(shader->entry), *b = &builder;
    struct geometry g = { { pass, b, request->link },
                          &linkage->geometry,
                          linkage->drawn_corners,
                          request->chain_state->points || linkage->drawn_corners == 1 };
    struct stage_body body = stage_begin(shader);

    struct ir_instr *group = ir_load_builtin(b, SpvBuiltInWorkgroupId, 0);
    struct ir_instr *lane = ir_load_builtin(b, SpvBuiltInLocalInvocationIndex, 0);
    g.invocation = OP(IADD, lane, OP(IMUL, group, U32(shader->subgroup_size)));
    g.stride = CHAIN(&g, geometry.stride);
    g.records = CHAIN(&g, geometry.records);
    g.table = CHAIN(&g, geometry.table);
    open_streams(&g);

    struct ir_instr *exists = ir_begin_if(b, OP(ULT, g.invocation, CHAIN(&g, geometry.count)));
    find_primitive(&g);
    stage_insert_body(b, body);
    stage_lower_vertex_inputs(&g.l, request->input, find_corner);
    lower_stream_operations(&g);
    store_counts(&g);
    ir_end_if(b, exists);
    store_totals(&g, group);
    stage_make_io_private(shader);
    return true;
}
