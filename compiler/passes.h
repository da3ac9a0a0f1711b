/* passes.h: takes a shader from the form that the front end emits to the one that code generation
 * receives. ir/ir.h describes both. */
#pragma once

#include "heddle/config.h"
#include "ir/target.h"

struct pass_options {
    const struct ir_target *target;
    bool optimize;
    struct heddle_tuning tuning;
    bool validate_each;
    bool check_indices;
    bool awaits_state; /* stop before the target's own operations, for compiler_lower_stage */
    /* The name of a pass, "input" or "all": reports the IR after each run of it, as DIAG_INFO. */
    const char *print_after;
    /* Asked of each unused variable. NULL lets all go. */
    bool (*may_remove)(const struct ir_var *var, void *user);
    void *user;
};

/* Runs under the caller's diag_guard. The caller owns and frees `scratch`, which this resets. */
void compiler_run_passes(struct ir_shader *shader, const struct pass_options *options,
                         struct arena *scratch);
/* The rest, for a copy of a vertex or fragment shader. `user` is a stage_request. */
void compiler_lower_stage(struct ir_shader *shader, const struct pass_options *options,
                          struct arena *scratch);
/* More, for a copy of a compute shader, on a core without the descriptor unit. */
void compiler_look_up_descriptors(struct ir_shader *shader, const struct pass_options *options,
                                  struct arena *scratch);
/* Before that, for a shader whose bindings need more slots than the core has. */
void compiler_gather_bindings(struct ir_shader *shader, const struct pass_options *options,
                              struct arena *scratch, bool arrays_too);
/* Whether `print_after` may be `name`. */
bool compiler_has_pass(const char *name);
