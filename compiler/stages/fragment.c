/* fragment.c: wraps a fragment shader in the tests that come before it and the writes that come
 * after. The rasterizer runs no two warps on one pixel at once, so none of it needs a lock. */
#include "compiler/stages/fragment.h"

#include <spirv/unified1/spirv.h>

#include "backend-rtl/device/layouts.h"

/* What the shader's own code does. */
struct habits {
    bool discards, has_side_effects, needs_helpers, asks_for_early_tests;
    const struct ir_var *depth, *sample_mask;
};

static bool is_derivative(const struct ir_instr *instr)
{
    return instr->op == IR_OP_DDX || instr->op == IR_OP_DDY || instr->op == IR_OP_NEIGHBOR;
}

static bool is_subgroup_operation(const struct ir_instr *instr)
{
    return ir_is(instr, IR_IS_CONVERGENT) && !is_derivative(instr) && instr->op != IR_OP_IS_HELPER;
}

static struct habits find_habits(const struct fragment *f)
{
    const struct ir_shader *shader = f->l.pass->shader;
    struct habits habits = { 0 };
    ir_for_each_instr (instr, shader->entry) {
        habits.discards |= instr->op == IR_OP_TERMINATE || instr->op == IR_OP_DEMOTE;
        habits.has_side_effects |= ir_is(instr, IR_IS_WRITES) && instr->mode == IR_MODE_STORAGE;
        habits.needs_helpers |= is_derivative(instr) || is_subgroup_operation(instr);
    }
    vec_for_each (mode, &shader->execution_modes)
        habits.asks_for_early_tests |= mode->mode == SpvExecutionModeEarlyFragmentTests;
    vec_for_each (var, &shader->vars) {
        if ((*var)->mode != IR_MODE_OUTPUT || (*var)->io.builtin == IR_UNSET)
            continue;
        if ((*var)->io.builtin == SpvBuiltInFragDepth)
            habits.depth = *var;
        else if ((*var)->io.builtin == SpvBuiltInSampleMask)
            habits.sample_mask = *var;
        else
            stage_refuse_builtin(&f->l, *var);
    }
    habits.discards |= habits.sample_mask || f->state->alpha_to_coverage;
    return habits;
}

/* A demoted lane that nothing needs may as well stop. And many shaders take derivatives after a
 * discard, which Vulkan leaves undefined; there the lane stays as a helper, unless a loop or a
 * subgroup operation could tell. */
static void choose_how_to_discard(struct ir_func *func, bool needs_helpers)
{
    bool derivative_follows = false, would_show = false;
    ir_for_each_instr_reverse (instr, func) {
        derivative_follows |= is_derivative(instr);
        would_show |= instr->op == IR_OP_END_LOOP || is_subgroup_operation(instr);
        if (instr->op == IR_OP_DEMOTE && !needs_helpers)
            instr->op = IR_OP_TERMINATE;
        else if (instr->op == IR_OP_TERMINATE && derivative_follows && !would_show)
            instr->op = IR_OP_DEMOTE;
    }
}

static struct ir_instr *any_alive(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *any = NULL;
    FOR_EACH_SAMPLE (sample, f)
        any = any ? OP(IOR, any, sample->alive) : sample->alive;
    return any;
}

static void count_samples(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    if (!f->state->count_fragments)
        return;
    FOR_EACH_SAMPLE (sample, f) {
        struct ir_instr *counted = ir_begin_if(b, sample->alive);
        struct stage_place count = { STAGE_BINDING_OCCLUSION, 0,
                                     FRAGMENT_PARAMETER(f, occlusion_offset, NULL) };
        stage_access(&f->l, IR_OP_ATOMIC, count, U32(1))->subop = IR_ATOMIC_ADD;
        ir_end_if(b, counted);
    }
}

/* By index, then location. A channel that the shader lacks is NULL. */
typedef struct ir_instr *color_outputs[2][HEDDLE_MAX_VARYING_LOCATIONS][FORMAT_CHANNELS];

static void load_colors(struct ir_builder *b, color_outputs colors)
{
    vec_for_each (item, &b->shader->vars) {
        const struct ir_var *var = *item;
        if (var->mode != IR_MODE_OUTPUT || var->io.builtin != IR_UNSET)
            continue;
        for (uint32_t i = 0; i < var->type->scalars; i++) {
            unsigned signal = stage_signal(b->shader->arena->diag, b->shader, var, i);
            colors[var->io.index == 1][signal / 4][signal % 4] = ir_load_deref(b, var->deref, i);
        }
    }
}

/* Returns whether the shader has any of the channels. The others become 0, or 1 for alpha. */
static bool complete_color(struct fragment *f, struct ir_instr **color, bool is_integer)
{
    struct ir_builder *b = f->l.b;
    bool any = color[0] || color[1] || color[2] || color[3];
    for (unsigned i = 0; i < 3; i++)
        color[i] = color[i] ? color[i] : U32(0);
    if (!color[3] || (f->state->alpha_to_one && !is_integer))
        color[3] = is_integer ? U32(1) : F32(1);
    return any;
}

static void write_colors(struct fragment *f, color_outputs colors)
{
    for (unsigned i = 0; i < HEDDLE_MAX_COLOR_ATTACHMENTS; i++) {
        const struct heddle_color_attachment *attachment = &f->state->colors[i];
        bool is_integer = format_is_integer(format_from_vulkan(attachment->format));
        complete_color(f, colors[1][i], is_integer);
        if (complete_color(f, colors[0][i], is_integer) && attachment->format)
            write_color(f, attachment, colors[0][i], colors[1][i]);
    }
}

/* Whether the sample outlives the shader. */
static struct ir_instr *survives(struct fragment *f, const struct sample *sample,
                                 const struct habits *habits, struct ir_instr *alpha)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *alive = OP(INOT, ir_build(b, IR_OP_IS_HELPER, 1, 0, NULL));
    if (f->sample_count > 1)
        alive = OP(IAND, alive, sample->alive);
    if (habits->sample_mask) {
        struct ir_instr *mask = ir_load_deref(b, habits->sample_mask->deref, 0);
        alive = OP(IAND, alive, OP(INE, OP(IAND, mask, OP(ISHL, U32(1), sample->number)), U32(0)));
    }
    if (f->state->alpha_to_coverage && alpha) {
        struct ir_instr *share = F32(f->state->multisampled ? 1.0F / SAMPLE_COUNT : 1);
        struct ir_instr *least = OP(FMUL, OP(FADD, OP(U2F, sample->number), F32(0.5F)), share);
        alive = OP(IAND, alive, OP(FGE, alpha, least));
    }
    return alive;
}

/* Finds the samples that one run of the shader stands for. */
static struct sample_loop find_samples(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    locate_fragment(f);
    if (!f->state->multisampled) {
        struct ir_instr *alive = OP(IAND, f->covered, place_and_clip(f));
        f->sample_count = 1;
        f->samples[0] =
            (struct sample){ U32(0), .covered = f->covered, .depth = f->depth,
                             .alive = f->state->masked_out & 1 ? ir_bool(b, false) : alive };
        return (struct sample_loop){ 0 };
    }
    cover_samples(f);
    struct sample_loop loop = begin_sample_loop(f);
    find_sample_depths(f);
    FOR_EACH_SAMPLE (sample, f)
        sample->alive = sample->covered;
    return loop;
}

static void apply_tests(struct fragment *f, struct sample *sample, bool writes)
{
    struct ir_builder *b = f->l.b;
    if (writes)
        write_depth_stencil(f, sample);
    sample->alive = OP(IAND, sample->alive, sample->tested.passes);
    sample->tested.passes = ir_bool(b, true);
}

/* Leaves the cursor where the lanes that are `alive` run, with the helpers that they need. */
static void enter_shader(struct ir_builder *b, struct ir_instr *alive, bool needs_helpers)
{
    ir_begin_if(b, needs_helpers ? OP(VOTE_ANY, alive) : alive);
    if (!needs_helpers)
        return;
    struct ir_instr *helps = ir_begin_if(b, OP(INOT, alive));
    ir_build(b, IR_OP_DEMOTE, 0, 0, NULL);
    ir_end_if(b, helps);
}

bool lower_fragment(const struct ir_pass *pass)
{
    const struct stage_request *request = pass->user;
    const struct heddle_fragment_state *state = request->fragment;
    struct ir_shader *shader = pass->shader;
    struct ir_builder builder = ir_builder_at_end(shader->entry), *b = &builder;
    struct fragment f = { { pass, b, request->link }, state };
    unsigned largest = __builtin_ctz(DEVICE_TILE_SIZE);
    if (state->log2_tile_width - 1u >= largest || state->log2_tile_height - 1u >= largest)
        ir_fail(pass, DIAG_INVALID, "a tile's sides are from 2 to %d pixels", DEVICE_TILE_SIZE);

    struct habits habits = find_habits(&f);
    choose_how_to_discard(shader->entry, habits.needs_helpers);
    struct stage_body body = stage_begin(shader);
    struct sample_loop loop = find_samples(&f);

    /* The tests come first wherever no one can tell. If the shader may still discard, what they
     * write waits for its end. */
    bool forced = habits.asks_for_early_tests;
    bool tests_early = forced || (!habits.has_side_effects && !habits.depth &&
                                  !(habits.discards && failure_writes_stencil(&f)));
    bool writes_early = forced || (tests_early && !habits.discards);
    if (tests_early) {
        FOR_EACH_SAMPLE (sample, &f)
            sample->tested = test_depth_stencil(&f, sample);
        FOR_EACH_SAMPLE (sample, &f)
            apply_tests(&f, sample, writes_early);
    }
    if (forced)
        count_samples(&f);

    enter_shader(b, any_alive(&f), habits.needs_helpers);
    struct ir_instr *before_body = b->cursor->prev;
    stage_insert_body(b, body);
    lower_inputs(&f, before_body->next, b->cursor);

    color_outputs colors = { 0 };
    load_colors(b, colors);
    FOR_EACH_SAMPLE (sample, &f) {
        sample->alive = survives(&f, sample, &habits, colors[0][0][3]);
        if (habits.depth)
            sample->depth = ir_load_deref(b, habits.depth->deref, 0);
        if (!tests_early)
            sample->tested = test_depth_stencil(&f, sample);
    }
    FOR_EACH_SAMPLE (sample, &f)
        apply_tests(&f, sample, !writes_early);
    if (!forced)
        count_samples(&f);
    ir_begin_if(b, any_alive(&f));
    write_colors(&f, colors);
    stage_make_io_private(shader);
    end_sample_loop(pass, loop);
    return true;
}
