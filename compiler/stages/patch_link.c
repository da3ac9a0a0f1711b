/* patch_link.c: the execution modes of the two tessellation shaders, and which of the control
 * shader's outputs go in which words of a patch record. */
#include <spirv/unified1/spirv.h>

#include "compiler/stages/lowering.h"
#include "frontend/grammar.h"
#include "ir/aggregate.h"

_Static_assert(DOMAIN_TRIANGLES == SpvExecutionModeTriangles &&
                   DOMAIN_QUADS == SpvExecutionModeQuads &&
                   DOMAIN_ISOLINES == SpvExecutionModeIsolines &&
                   SPACING_EQUAL == SpvExecutionModeSpacingEqual &&
                   SPACING_EVEN == SpvExecutionModeSpacingFractionalEven &&
                   SPACING_ODD == SpvExecutionModeSpacingFractionalOdd,
               "the tessellator takes the modes as they are");

enum { USE_READ = 1, USE_WRITTEN = 2, USE_BOTH = USE_READ | USE_WRITTEN };

static void agree(struct diag *diag, uint32_t *choice, uint32_t value, const char *what)
{
    if (*choice != IR_UNSET && *choice != value)
        LINK_FAIL(diag, DIAG_INVALID, "the tessellation shaders disagree about the %s", what);
    *choice = value;
}

/* Either shader may give any of them. */
static void read_modes(struct diag *diag, const struct ir_shader *shader,
                       struct heddle_tessellation_info *info)
{
    vec_for_each (given, &shader->execution_modes) {
        switch (given->mode) {
        case SpvExecutionModeTriangles:
        case SpvExecutionModeQuads:
        case SpvExecutionModeIsolines: agree(diag, &info->domain, given->mode, "domain"); break;
        case SpvExecutionModeSpacingEqual:
        case SpvExecutionModeSpacingFractionalEven:
        case SpvExecutionModeSpacingFractionalOdd:
            agree(diag, &info->spacing, given->mode, "spacing");
            break;
        case SpvExecutionModeVertexOrderCw:
        case SpvExecutionModeVertexOrderCcw:
            agree(diag, &info->order, given->mode, "order of vertices");
            break;
        case SpvExecutionModeOutputVertices:
            agree(diag, &info->vertices, given->operand, "number of vertices in a patch");
            break;
        case SpvExecutionModePointMode: info->point_mode = true; break;
        default: break;
        }
    }
}

static uint32_t given_or(uint32_t choice, uint32_t absent)
{
    return choice == IR_UNSET ? absent : choice;
}

static void complete_modes(struct diag *diag, struct heddle_tessellation_info *info, bool is_alone)
{
    if (!is_alone && (info->domain == IR_UNSET || info->vertices == IR_UNSET))
        LINK_FAIL(diag, DIAG_INVALID, "neither tessellation shader gives the %s",
                  info->domain == IR_UNSET ? "domain" : "number of vertices in a patch");
    info->domain = given_or(info->domain, DOMAIN_TRIANGLES);
    info->spacing = given_or(info->spacing, SPACING_EQUAL);
    info->order = given_or(info->order, SpvExecutionModeVertexOrderCcw);
    info->vertices = given_or(info->vertices, HEDDLE_MAX_PATCH_VERTICES);
    if (!info->vertices || info->vertices > HEDDLE_MAX_PATCH_VERTICES)
        LINK_FAIL(diag, DIAG_UNSUPPORTED, "a patch has 1 to %d vertices, not %u",
                  HEDDLE_MAX_PATCH_VERTICES, info->vertices);
}

static bool is_level(const struct ir_var *var)
{
    return var->io.builtin == SpvBuiltInTessLevelOuter ||
           var->io.builtin == SpvBuiltInTessLevelInner;
}

static bool domain_has_level(uint32_t domain, unsigned word)
{
    if (domain == DOMAIN_TRIANGLES)
        return word < PATCH_OUTER_LEVELS + 3 || word == PATCH_INNER_LEVELS;
    return domain == DOMAIN_QUADS || word < PATCH_OUTER_LEVELS + 2;
}

bool is_in_patch_record(const struct ir_shader *shader, const struct ir_var *var)
{
    if (shader->stage == IR_STAGE_TESS_CONTROL)
        return var->mode == IR_MODE_OUTPUT;
    return var->mode == IR_MODE_INPUT &&
           (var->per_vertex || var->io.builtin == IR_UNSET || is_level(var));
}

static uint32_t vertex_scalars(const struct ir_var *var)
{
    return (var->per_vertex ? var->type->element : var->type)->scalars;
}

/* The levels count as the patch's first signals, so that they have its record's first words. */
static unsigned patch_signal(struct diag *diag, const struct ir_shader *shader,
                             const struct ir_var *var, uint32_t scalar)
{
    if (var->io.builtin == SpvBuiltInTessLevelOuter)
        return PATCH_OUTER_LEVELS + scalar % (PATCH_INNER_LEVELS - PATCH_OUTER_LEVELS);
    if (var->io.builtin == SpvBuiltInTessLevelInner)
        return PATCH_INNER_LEVELS + scalar % (PATCH_ID - PATCH_INNER_LEVELS);
    unsigned signal = stage_signal(diag, shader, var, scalar);
    if (signal > SIGNAL_POINT_SIZE)
        LINK_FAIL(diag, DIAG_UNSUPPORTED,
                  "the built-in %s cannot pass between tessellation shaders",
                  spirv_built_in_name(var->io.builtin) ? spirv_built_in_name(var->io.builtin)
                                                       : ir_var_name(var));
    return PATCH_VARYINGS + signal;
}

/* A dynamic index gives a word to every signal from the variable's first to its last, so that
 * words are as far apart as signals, however either shader groups them into variables. */
static void mark_uses(struct diag *diag, const struct ir_shader *shader,
                      uint8_t uses[2][PATCH_SIGNALS])
{
    ir_for_each_instr (instr, shader->entry) {
        const struct ir_var *var = ir_accessed_var(instr);
        if (!var || !is_in_patch_record(shader, var))
            continue;
        int64_t scalar = stage_scalar_in_vertex(var, instr);
        uint8_t *own = uses[var->per_vertex];
        if (scalar >= 0) {
            own[patch_signal(diag, shader, var, scalar)] |=
                instr->op == IR_OP_STORE_DEREF ? USE_WRITTEN : USE_READ;
            continue;
        }
        unsigned last = patch_signal(diag, shader, var, vertex_scalars(var) - 1);
        for (unsigned signal = patch_signal(diag, shader, var, 0); signal <= last; signal++)
            own[signal] |= is_level(var) && instr->op != IR_OP_STORE_DEREF ? USE_READ : USE_BOTH;
    }
}

void link_patch(struct stage_chain *chain, struct diag *diag, struct heddle_linkage *linkage)
{
    struct patch_link *link = &chain->patch;
    struct heddle_tessellation_info *info = &link->info;
    *info = (struct heddle_tessellation_info){ IR_UNSET, IR_UNSET, IR_UNSET, IR_UNSET };
    uint8_t uses[2][PATCH_SIGNALS] = { 0 }, assumed = 0;
    for (enum ir_stage stage = IR_STAGE_TESS_CONTROL; stage <= IR_STAGE_TESS_EVALUATION; stage++) {
        if (chain->shaders[stage]) {
            read_modes(diag, chain->shaders[stage], info);
            mark_uses(diag, chain->shaders[stage], uses);
        } else {
            assumed = stage == IR_STAGE_TESS_CONTROL ? USE_WRITTEN : USE_READ;
        }
    }
    if (assumed && chain->shaders[IR_STAGE_VERTEX])
        LINK_FAIL(diag, DIAG_INVALID, "a pipeline needs both tessellation shaders, or neither");
    complete_modes(diag, info, assumed);

    for (unsigned word = 0; word < PATCH_ID; word++) {
        unsigned use = uses[false][word] | (domain_has_level(info->domain, word) ? USE_READ : 0);
        link->unwritten_levels |= (use == USE_READ) << word;
    }
    memset(uses[false], USE_BOTH, PATCH_VARYINGS);
    for (int per_vertex = 0; per_vertex < 2; per_vertex++) {
        for (unsigned signal = 0; signal < PATCH_SIGNALS; signal++) {
            uint8_t use = uses[per_vertex][signal];
            bool passes = use && (use | assumed) == USE_BOTH;
            link->word_of[per_vertex][signal] = passes ? info->patch_words : NO_PATCH_WORD;
            info->patch_words += passes * (per_vertex ? info->vertices : 1);
        }
    }
    info->corners = info->point_mode ? 1 : info->domain == DOMAIN_ISOLINES ? 2 : 3;
    linkage->tessellation = *info;
    linkage->drawn_corners = info->corners;
}

/* How many signals past the variable's first the access reaches. */
static struct ir_instr *signal_distance(struct ir_builder *b, const struct ir_var *var,
                                        const struct ir_steps *steps)
{
    struct diag *diag = b->shader->arena->diag;
    const struct ir_type *type = var->per_vertex ? var->type->element : var->type;
    unsigned first = patch_signal(diag, b->shader, var, 0);
    struct ir_instr *dynamic = U32(0);
    uint32_t scalar = 0;
    for (unsigned i = var->per_vertex; i < steps->count; i++) {
        struct ir_instr *index = ir_resolve(steps->index[i]);
        if (type->kind == IR_TYPE_STRUCT) {
            scalar += type->members[index->value].first_scalar;
            type = type->members[index->value].type;
            continue;
        }
        uint32_t length = type->length;
        type = type->element;
        if (ir_is_const(index) || length < 2) {
            scalar += (length < 2 ? 0 : index->value % length) * type->scalars;
        } else if (var->io.builtin == SpvBuiltInClipDistance) {
            uint32_t clips = (var->mode == IR_MODE_INPUT ? b->shader->input_distances
                                                         : b->shader->output_distances)
                                 .clip;
            uint32_t gap = clips ? SIGNAL_CULL - SIGNAL_CLIP - clips : 0;
            dynamic = OP(IADD, index, OP(SELECT, OP(ULT, index, U32(clips)), U32(0), U32(gap)));
        } else {
            unsigned stride = patch_signal(diag, b->shader, var, scalar + type->scalars) -
                              patch_signal(diag, b->shader, var, scalar);
            struct ir_instr *step = ir_op_imm(b, IR_OP_IMUL, index, stride);
            dynamic = ir_is_value(dynamic, 0) ? step : OP(IADD, dynamic, step);
        }
    }
    return ir_op_imm(b, IR_OP_IADD, dynamic, patch_signal(diag, b->shader, var, scalar) - first);
}

/* Returns false for a scalar that has no word. */
static bool find_place(struct ir_builder *b, const struct patch_link *link,
                       const struct ir_instr *access, struct stage_place *place)
{
    const struct ir_var *var = ir_accessed_var(access);
    struct ir_steps steps;
    ir_get_steps(b, access, &steps);
    unsigned signal = patch_signal(b->shader->arena->diag, b->shader, var, 0);
    struct ir_instr *distance = signal_distance(b, var, &steps), *words = distance;
    if (ir_is_const(distance)) {
        signal += distance->value;
        words = U32(0);
    }
    if (link->word_of[var->per_vertex][signal] == NO_PATCH_WORD)
        return false;
    if (var->per_vertex) {
        struct ir_instr *vertex = ir_resolve(steps.index[0]);
        words = ir_is_const(words)
                    ? vertex
                    : OP(IADD, ir_op_imm(b, IR_OP_IMUL, words, link->info.vertices), vertex);
    }
    place->constant = 4 * link->word_of[var->per_vertex][signal];
    if (ir_is_const(words))
        place->constant += 4 * words->value;
    else
        place->offset = OP(IADD, OP(IMUL, words, U32(4)), place->offset);
    return true;
}

void lower_patch_accesses(struct lowering *l, const struct patch_link *link,
                          struct ir_instr *record)
{
    struct ir_builder *b = l->b, outer = *b;
    struct ir_shader *shader = b->shader;
    ir_for_each_instr (instr, shader->entry) {
        const struct ir_var *var = ir_accessed_var(instr);
        if (!var || !is_in_patch_record(shader, var))
            continue;
        *b = ir_builder_before(shader, instr);
        struct stage_place place = { STAGE_BINDING_PATCHES, 0, record };
        bool has_word = find_place(b, link, instr, &place);
        if (instr->op == IR_OP_STORE_DEREF) {
            if (has_word)
                stage_access(l, IR_OP_STORE, place, instr->src[1]);
            ir_remove(instr);
            continue;
        }
        struct ir_instr *value = has_word ? stage_access(l, IR_OP_LOAD, place, NULL) : U32(0);
        if (has_word && var->mode == IR_MODE_OUTPUT)
            value->flags &= ~IR_CAN_REORDER;
        ir_replace(instr, value);
    }
    *b = outer;
}
