#include "compiler/stages/link.h"

#include <spirv/unified1/spirv.h>

#include "compiler/stages/routing.h"
#include "ir/address.h"
#include "ir/aggregate.h"

_Static_assert(VERTEX_VARYINGS + SIGNAL_POSITION < UINT8_MAX, "a word's number fits in a byte");

static void check_distances(struct diag *diag, struct ir_distances counts)
{
    if (counts.clip + counts.cull > HEDDLE_MAX_DISTANCES)
        LINK_FAIL(diag, DIAG_UNSUPPORTED, "%u clip and cull distances are over the limit of %d",
                  counts.clip + counts.cull, HEDDLE_MAX_DISTANCES);
}

/* Only a module that declares a built-in twice, or in an array of blocks, can pass its end. */
static unsigned builtin_signal(struct diag *diag, unsigned first, uint32_t count, uint32_t scalar)
{
    if (scalar >= count)
        LINK_FAIL(diag, DIAG_INVALID, "a built-in input or output is declared more than once");
    return first + scalar;
}

static unsigned distance_signal(struct diag *diag, struct ir_distances counts, uint32_t scalar)
{
    check_distances(diag, counts);
    return scalar < counts.clip
               ? SIGNAL_CLIP + scalar
               : builtin_signal(diag, SIGNAL_CULL, counts.cull, scalar - counts.clip);
}

static unsigned located_signal(struct diag *diag, const char *name, uint32_t location,
                               uint32_t component)
{
    if (location >= HEDDLE_MAX_VARYING_LOCATIONS)
        LINK_FAIL(diag, DIAG_UNSUPPORTED, "%s reaches location %u, and the last is %d", name,
                  location, HEDDLE_MAX_VARYING_LOCATIONS - 1);
    if (component > 3)
        LINK_FAIL(diag, DIAG_INVALID, "%s runs past the last component of location %u", name,
                  location);
    return 4 * location + component;
}

static const struct ir_type *vertex_type(const struct ir_var *var)
{
    return var->per_vertex ? var->type->element : var->type;
}

unsigned stage_signal(struct diag *diag, const struct ir_shader *shader, const struct ir_var *var,
                      uint32_t scalar)
{
    switch (var->io.builtin) {
    case IR_UNSET: break;
    case SpvBuiltInPosition: return builtin_signal(diag, SIGNAL_POSITION, 4, scalar);
    case SpvBuiltInPointSize: return SIGNAL_POINT_SIZE;
    case SpvBuiltInPrimitiveId: return SIGNAL_PRIMITIVE_ID;
    case SpvBuiltInLayer: return var->mode == IR_MODE_OUTPUT ? SIGNAL_LAYER : SIGNAL_NONE;
    case SpvBuiltInViewportIndex:
        return var->mode == IR_MODE_OUTPUT ? SIGNAL_VIEWPORT : SIGNAL_NONE;
    case SpvBuiltInClipDistance:
        return distance_signal(
            diag, var->mode == IR_MODE_INPUT ? shader->input_distances : shader->output_distances,
            scalar);
    default: return SIGNAL_NONE;
    }

    const struct ir_type *type = vertex_type(var);
    uint32_t location = var->io.location;
    if (var->block_count) {
        uint32_t each = type->scalars / var->block_count;
        location += scalar / each * var->block_locations;
        scalar %= each;
    }
    while (type->kind > IR_TYPE_VECTOR) {
        if (type->kind == IR_TYPE_STRUCT) {
            const struct ir_member *member = &type->members[ir_type_member_of(type, scalar)];
            for (const struct ir_member *earlier = type->members; earlier < member; earlier++)
                location += ir_type_locations(earlier->type);
            scalar -= member->first_scalar;
            type = member->type;
        } else {
            type = type->element;
            location += scalar / type->scalars * ir_type_locations(type);
            scalar %= type->scalars;
        }
    }
    if (ir_type_locate(type, scalar).type->bits != 32)
        LINK_FAIL(diag, DIAG_INVALID, "the input or output %s holds a bool", ir_var_name(var));
    uint32_t first = var->io.component == IR_UNSET ? 0 : var->io.component;
    return located_signal(diag, ir_var_name(var), location, first + scalar);
}

static void give_word(struct stage_link *link, unsigned signal)
{
    if (signal != SIGNAL_NONE && link->word_of[signal] == NO_WORD)
        link->word_of[signal] = link->linkage.vertex_words++;
}

int64_t stage_scalar_in_vertex(const struct ir_var *var, const struct ir_instr *access)
{
    if (!var->per_vertex)
        return ir_accessed_scalar(access);
    uint32_t scalar = access->imm, scalars = vertex_type(var)->scalars;
    if (access->src[0] == var->deref)
        return scalar % scalars;
    for (const struct ir_instr *path = access->src[0]; path->src[0] != var->deref;
         path = path->src[0]) {
        if (path->op == IR_OP_DEREF_MEMBER)
            scalar += ir_deref_type(path->src[0])->members[path->imm].first_scalar;
        else if (ir_is_const(ir_resolve(path->src[1])))
            scalar += ir_resolve(path->src[1])->value * path->type->scalars;
        else
            return IR_SCALAR_DYNAMIC;
    }
    return scalar < scalars ? scalar : scalars - 1;
}

static void find_read_signals(struct diag *diag, const struct ir_shader *shader,
                              bool read[SIGNAL_NONE + 1])
{
    ir_for_each_instr (instr, shader->entry) {
        const struct ir_var *var = ir_accessed_var(instr);
        if (!var || var->mode != IR_MODE_INPUT)
            continue;
        int64_t scalar = stage_scalar_in_vertex(var, instr);
        if (scalar >= 0)
            read[stage_signal(diag, shader, var, scalar)] = true;
        for (uint32_t i = 0; scalar == IR_SCALAR_DYNAMIC && i < vertex_type(var)->scalars; i++)
            read[stage_signal(diag, shader, var, i)] = true;
    }
}

static void place_input(struct stage_link *link, struct diag *diag, const struct ir_shader *shader,
                        const bool *read, const struct ir_var *var)
{
    for (uint32_t i = 0; i < vertex_type(var)->scalars; i++) {
        unsigned signal = stage_signal(diag, shader, var, i);
        if (read[signal])
            give_word(link, signal);
    }
}

static void place_inputs(struct stage_link *link, struct diag *diag,
                         const struct ir_shader *fragment, const bool *read,
                         enum interpolation kind)
{
    if (!fragment)
        return;
    vec_for_each (var, &fragment->vars)
        if ((*var)->mode == IR_MODE_INPUT && stage_interpolation(*var) == kind)
            place_input(link, diag, fragment, read, *var);
}

static void place_outputs(struct stage_link *link, struct diag *diag,
                          const struct ir_shader *vertex)
{
    vec_for_each (var, &vertex->vars)
        for (uint32_t i = 0; (*var)->mode == IR_MODE_OUTPUT && i < (*var)->type->scalars; i++)
            give_word(link, stage_signal(diag, vertex, *var, i));
}

static unsigned captured_signal(struct diag *diag, const struct ir_xfb_output *run, uint32_t i)
{
    switch (run->builtin) {
    case IR_UNSET:
        return located_signal(diag, "a captured output", run->location, run->component + i);
    case SpvBuiltInPosition: return builtin_signal(diag, SIGNAL_POSITION, 4, i);
    case SpvBuiltInPointSize: return SIGNAL_POINT_SIZE;
    case SpvBuiltInClipDistance: return SIGNAL_CLIP + i;
    case SpvBuiltInCullDistance: return SIGNAL_CULL + i;
    case SpvBuiltInPrimitiveId: return SIGNAL_PRIMITIVE_ID;
    case SpvBuiltInLayer: return SIGNAL_LAYER;
    case SpvBuiltInViewportIndex: return SIGNAL_VIEWPORT;
    default: LINK_FAIL(diag, DIAG_UNSUPPORTED, "built-in %u cannot be captured", run->builtin);
    }
}

static void place_captures(struct stage_link *link, struct diag *diag, const struct ir_xfb *xfb)
{
    struct heddle_linkage *linkage = &link->linkage;
    for (unsigned i = 0; i < IR_MAX_XFB_BUFFERS; i++) {
        linkage->feedback_strides[i] = xfb->buffers[i].stride;
        linkage->feedback_streams[i] = xfb->buffers[i].stream;
    }
    vec_for_each (run, &xfb->outputs) {
        for (uint32_t i = 0; i < run->component_count; i++) {
            if (linkage->capture_count == HEDDLE_MAX_CAPTURES)
                LINK_FAIL(diag, DIAG_UNSUPPORTED, "transform feedback captures more than %d words",
                          HEDDLE_MAX_CAPTURES);
            unsigned signal = captured_signal(diag, run, i);
            give_word(link, signal);
            link->keeps_point_size |= signal == SIGNAL_POINT_SIZE;
            linkage->captures[linkage->capture_count++] =
                (struct heddle_capture){ link->word_of[signal], run->buffer, run->offset + 4 * i };
        }
    }
}

static void begin_link(struct stage_link *link, bool is_last)
{
    *link =
        (struct stage_link){ .linkage.vertex_words = is_last ? VERTEX_VARYINGS : VERTEX_STATUS + 1,
                             .is_last = is_last,
                             .keeps_point_size = !is_last };
    memset(link->word_of, NO_WORD, sizeof link->word_of);
}

/* Such a record holds what the next stage reads of each vertex. Its VERTEX_STATUS is written only
 * where primitives restart. */
static void link_inner(struct stage_link *link, struct diag *diag, const struct ir_shader *next)
{
    begin_link(link, false);
    bool read[SIGNAL_NONE + 1] = { 0 };
    find_read_signals(diag, next, read);
    for (unsigned i = 0; i < 4; i++)
        link->word_of[SIGNAL_POSITION + i] =
            read[SIGNAL_POSITION + i] ? VERTEX_POSITION + i : NO_WORD;
    vec_for_each (var, &next->vars)
        if ((*var)->mode == IR_MODE_INPUT && (*var)->per_vertex)
            place_input(link, diag, next, read, *var);
}

/* `vertex` is the last stage before set-up. */
static void link_last(struct stage_link *link, struct diag *diag, const struct ir_shader *vertex,
                      const struct ir_shader *fragment, bool keep_outputs)
{
    begin_link(link, true);
    struct heddle_linkage *linkage = &link->linkage;
    for (unsigned i = 0; i < 4; i++)
        link->word_of[SIGNAL_POSITION + i] = VERTEX_POSITION + i;
    link->word_of[SIGNAL_POINT_SIZE] = VERTEX_POINT_SIZE;

    bool read[SIGNAL_NONE + 1] = { 0 };
    if (fragment)
        find_read_signals(diag, fragment, read);
    bool passes_id = read[SIGNAL_PRIMITIVE_ID] && vertex && vertex->stage == IR_STAGE_GEOMETRY;
    read[SIGNAL_PRIMITIVE_ID] = false;
    place_inputs(link, diag, fragment, read, INTERPOLATION_SMOOTH);
    if (vertex) {
        check_distances(diag, vertex->output_distances);
        link->clip_distances = vertex->output_distances.clip;
        for (uint32_t i = 0; i < link->clip_distances; i++)
            give_word(link, SIGNAL_CLIP + i);
        if (keep_outputs)
            place_outputs(link, diag, vertex);
    }
    uint32_t after_smooth = linkage->vertex_words;
    place_inputs(link, diag, fragment, read, INTERPOLATION_LINEAR);
    uint32_t after_linear = linkage->vertex_words;
    place_inputs(link, diag, fragment, read, INTERPOLATION_FLAT);
    if (passes_id)
        give_word(link, SIGNAL_PRIMITIVE_ID);

    linkage->smooth_varyings = after_smooth - VERTEX_VARYINGS;
    linkage->linear_varyings = after_linear - after_smooth;
    linkage->flat_varyings = linkage->vertex_words - after_linear;
    linkage->plane_words =
        PLANE_VARYINGS + 3 * (after_linear - VERTEX_VARYINGS) + linkage->flat_varyings;
    if (vertex)
        place_captures(link, diag, &vertex->xfb);
}

enum ir_stage stage_before(const struct stage_chain *chain, enum ir_stage stage)
{
    while (stage > IR_STAGE_VERTEX && !chain->shaders[--stage])
        continue;
    return stage;
}

uint32_t stage_execution_mode(const struct ir_shader *shader, uint32_t mode, uint32_t absent)
{
    vec_for_each (given, &shader->execution_modes)
        if (given->mode == mode)
            return given->operand;
    return absent;
}

void stage_link_chain(struct stage_chain *chain, struct diag *diag, bool keep_outputs)
{
    const struct ir_shader *const *shaders = chain->shaders;
    enum ir_stage last = stage_before(chain, IR_STAGE_FRAGMENT);
    struct heddle_linkage *linkage = &chain->outputs[last].linkage;
    link_last(&chain->outputs[last], diag, last == IR_STAGE_TESS_CONTROL ? NULL : shaders[last],
              shaders[IR_STAGE_FRAGMENT], keep_outputs);
    if (shaders[IR_STAGE_TESS_CONTROL])
        link_inner(&chain->outputs[IR_STAGE_VERTEX], diag, shaders[IR_STAGE_TESS_CONTROL]);
    if (shaders[IR_STAGE_TESS_CONTROL] || shaders[IR_STAGE_TESS_EVALUATION])
        link_patch(chain, diag, linkage);
    if (shaders[IR_STAGE_GEOMETRY]) {
        link_inner(&chain->outputs[stage_before(chain, IR_STAGE_GEOMETRY)], diag,
                   shaders[IR_STAGE_GEOMETRY]);
        link_geometry(diag, shaders[IR_STAGE_GEOMETRY], linkage);
    }
    link_routes(chain, last);
    for (enum ir_stage stage = IR_STAGE_VERTEX; stage < IR_STAGE_FRAGMENT; stage++)
        linkage->record_words[HEDDLE_STAGE_VERTEX + stage] =
            chain->outputs[stage].linkage.vertex_words;
}

uint32_t stage_plane_word(const struct stage_link *link, unsigned signal)
{
    uint32_t planes = link->linkage.smooth_varyings + link->linkage.linear_varyings;
    uint32_t varying = link->word_of[signal] - VERTEX_VARYINGS;
    return PLANE_VARYINGS + varying + 2 * (varying < planes ? varying : planes);
}
