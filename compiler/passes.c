#include "compiler/passes.h"

#include "compiler/doubles/lower.h"
#include "compiler/gather_bindings.h"
#include "compiler/stages/lowering.h"
#include "heddle/passes.h"
#include "ir/pass.h"
#include "ir/text.h"

/* Each round can unroll a loop whose count or size the round before made known. */
enum { MAX_UNROLL_ROUNDS = 4 };

struct pipeline {
    struct ir_pass pass;
    const struct pass_options *options;
};

static void validate(const struct pipeline *p, const char *stage)
{
    const struct ir_shader *shader = p->pass.shader;
    const struct ir_instr *faulty;
    const char *fault = ir_validate(shader, p->pass.scratch, &faulty);
    if (!fault)
        return;
    if (p->options->validate_each)
        diag_report(shader->arena->diag, DIAG_INFO, DIAG_NO_OFFSET, "%s",
                    ir_print_marked(shader, p->pass.scratch, faulty, fault));
    ir_fail(&p->pass, DIAG_INTERNAL, "the IR is invalid after %s: %s: %s", stage,
            faulty ? ir_op_info[faulty->op].name : "shader", fault);
}

static void finish_stage(const struct pipeline *p, const char *stage, bool must_validate)
{
    const char *wanted = p->options->print_after;
    if (must_validate)
        validate(p, stage);
    if (wanted && (strcmp(wanted, stage) == 0 || strcmp(wanted, "all") == 0))
        diag_report(p->pass.shader->arena->diag, DIAG_INFO, DIAG_NO_OFFSET, "; after %s\n%s", stage,
                    ir_print(p->pass.shader, p->pass.scratch));
    arena_reset(p->pass.scratch);
}

static bool run(const struct pipeline *p, const char *name, bool (*pass)(const struct ir_pass *))
{
    bool progress = pass(&p->pass);
    finish_stage(p, name, p->options->validate_each);
    return progress;
}

#define RUN(name) run(p, #name, ir_##name)
#define WANTS(name)                                                                                \
    (p->options->optimize && heddle_runs_pass(&p->options->tuning, HEDDLE_PASS_##name))
#define MAY_RUN(name) (WANTS(name) && RUN(name))

static void clean_up(const struct pipeline *p)
{
    if (WANTS(simplify))
        RUN(simplify);
    else
        RUN(remove_dead_branches);
    RUN(remove_dead_code);
}

/* Unrolling makes indices constant, which frees more variables, which may fix more counts. */
static void unroll(const struct pipeline *p)
{
    for (int round = 0; p->options->optimize && round < MAX_UNROLL_ROUNDS; round++) {
        bool progress = MAY_RUN(convert_ifs);
        progress |= MAY_RUN(unroll_loops);
        progress |= RUN(variables_to_ssa);
        if (!progress)
            break;
        clean_up(p);
    }
}

/* Leaves only words and bools. Each step may make work for those after it. */
static void lower_widths(const struct pipeline *p)
{
    RUN(find_constant_tables);
    if (WANTS(hoist_invariants))
        RUN(hoist_invariants);
    RUN(lower_local_arrays);
    RUN(lower_long_scans);
    run(p, "lower_doubles", lower_doubles);
    clean_up(p);
    RUN(lower_halves);
    RUN(lower_pairs);
    clean_up(p);
    RUN(lower_subword_accesses);
    RUN(lower_narrow_integers);
    clean_up(p);
}

/* The target's own operations. */
static void finish(const struct pipeline *p)
{
    bool optimize = p->options->optimize;
    if (p->pass.shader->widths & IR_OTHER_WIDTHS && p->pass.target->needs_words)
        lower_widths(p);
    if (MAY_RUN(narrow_ranges))
        clean_up(p);
    bool lowered = RUN(find_constant_tables);
    if (optimize) {
        lowered |= MAY_RUN(hoist_invariants);
        lowered |= MAY_RUN(unroll_partially);
        lowered |= MAY_RUN(divide_by_constants);
        lowered |= MAY_RUN(combine_atomics);
    }
    lowered |= RUN(lower_for_target);
    lowered |= RUN(variables_to_ssa);
    lowered |= RUN(lower_local_arrays);
    if (lowered)
        clean_up(p);

    if (optimize) {
        if (MAY_RUN(split_addresses))
            clean_up(p);
        if (MAY_RUN(hoist_invariants))
            clean_up(p);
        if (MAY_RUN(reduce_strength))
            clean_up(p);
        if (RUN(merge_loads))
            RUN(propagate_copies);
        if (WANTS(sink_specials))
            RUN(sink_specials);
    }
    RUN(mark_divergence);
}

static struct pipeline new_pipeline(struct ir_shader *shader, const struct pass_options *options,
                                    struct arena *scratch)
{
    const struct heddle_tuning *tuning = &options->tuning;
    struct ir_unroll_limits limits = { tuning->unroll_trips, tuning->unroll_size,
                                       tuning->unroll_factor };
    shader->subgroup_size = options->target->subgroup_size;
    return (struct pipeline){
        { shader, scratch, options->target, options->may_remove, options->user, limits }, options
    };
}

void compiler_run_passes(struct ir_shader *shader, const struct pass_options *options,
                         struct arena *scratch)
{
    const struct pipeline pipeline = new_pipeline(shader, options, scratch), *p = &pipeline;

    /* One function, with plain structure. */
    finish_stage(p, "input", true);
    RUN(lower_local_initializers);
    RUN(lower_continues);
    RUN(lower_returns);
    if (RUN(inline_calls)) {
        RUN(propagate_copies);
        RUN(simplify_paths);
    }
    RUN(drop_other_functions);
    RUN(unwrap_once_loops);
    RUN(close_scopes);

    /* The interface. */
    RUN(lower_initializers);
    RUN(split_copies);
    RUN(split_io_blocks);
    RUN(lower_resources);
    RUN(merge_shared);
    if (RUN(lower_pointers))
        RUN(propagate_copies);
    RUN(remove_dead_variables);
    RUN(merge_clip_cull);
    RUN(gather_xfb);
    RUN(propagate_invariance);
    RUN(infer_access);

    /* Debugging, which is no part of the interface. */
    if (options->check_indices)
        RUN(check_indices);
    RUN(lower_prints);

    /* Values and byte addresses. */
    if (options->target->needs_words)
        RUN(widen_io);
    RUN(lower_builtins);
    RUN(variables_to_ssa);
    RUN(lower_memory);
    if (RUN(zero_shared))
        RUN(variables_to_ssa);
    clean_up(p);
    if (RUN(lower_images))
        clean_up(p);
    if (MAY_RUN(defer_exits))
        clean_up(p);
    unroll(p);
    if (options->awaits_state)
        RUN(mark_divergence);
    else
        finish(p);
}

void compiler_lower_stage(struct ir_shader *shader, const struct pass_options *options,
                          struct arena *scratch)
{
    const struct pipeline pipeline = new_pipeline(shader, options, scratch), *p = &pipeline;
    if (shader->stage == IR_STAGE_VERTEX) {
        run(p, "lower_vertex", lower_vertex);
    } else if (shader->stage == IR_STAGE_TESS_CONTROL) {
        run(p, "lower_tess_control", lower_tess_control);
    } else if (shader->stage == IR_STAGE_TESS_EVALUATION) {
        run(p, "lower_tess_evaluation", lower_tess_evaluation);
    } else if (shader->stage == IR_STAGE_GEOMETRY) {
        run(p, "lower_geometry", lower_geometry);
    } else {
        run(p, "lower_fragment", lower_fragment);
        RUN(lower_images);
        RUN(lower_terminates);
        RUN(lower_demotes);
        RUN(lower_derivatives);
    }
    RUN(variables_to_ssa);
    clean_up(p);
    unroll(p);
    finish(p);
}

void compiler_gather_bindings(struct ir_shader *shader, const struct pass_options *options,
                              struct arena *scratch, bool arrays_too)
{
    const struct pipeline pipeline = new_pipeline(shader, options, scratch), *p = &pipeline;
    run(p, "gather_bindings", arrays_too ? gather_all_bindings : gather_lone_bindings);
    RUN(mark_divergence);
}

void compiler_look_up_descriptors(struct ir_shader *shader, const struct pass_options *options,
                                  struct arena *scratch)
{
    const struct pipeline pipeline = new_pipeline(shader, options, scratch), *p = &pipeline;
    if (!heddle_runs_pass(&options->tuning, HEDDLE_PASS_look_up_by_lane))
        RUN(loop_over_descriptors);
    if (WANTS(merge_bounds_checks))
        RUN(merge_bounds_checks);
    RUN(look_up_descriptors);
    clean_up(p);
    if (MAY_RUN(hoist_invariants))
        clean_up(p);
    RUN(check_bounds);
    clean_up(p);
    RUN(mark_divergence);
}

bool compiler_has_pass(const char *name)
{
    static const char *const others[] = { "input",
                                          "all",
                                          "gather_bindings",
                                          "lower_doubles",
                                          "lower_vertex",
                                          "lower_tess_control",
                                          "lower_tess_evaluation",
                                          "lower_geometry",
                                          "lower_fragment" };
    for (size_t i = 0; i < ARRAY_COUNT(others); i++)
        if (strcmp(name, others[i]) == 0)
            return true;
    return ir_find_pass(name);
}
