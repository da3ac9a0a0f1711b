/* inputs.h: a stage's inputs as it declares them, which reflection knows only after compiling. */
#ifndef CLI_SHADER_INPUTS_H
#define CLI_SHADER_INPUTS_H

#include "cli/shader/shader.h"

struct stage_input {
    const char *name; /* "" if it has none */
    uint32_t location;
    const struct heddle_type *type; /* a scalar or a vector */
};

typedef LIST(struct stage_input) stage_input_list;

/* One for each location that a variable of numbers takes; blocks and built-ins are left out. */
stage_input_list stage_inputs(const struct stage *stage);
/* Whether its entry point has this SpvExecutionMode. */
bool stage_has_mode(const struct stage *stage, uint32_t mode);
uint32_t stage_mode_operand(const struct stage *stage, uint32_t mode, uint32_t absent);

#endif
