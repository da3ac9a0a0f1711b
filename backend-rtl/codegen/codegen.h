/* codegen.h: optimized IR to machine code. docs/codegen.md describes the steps. */
#pragma once

#include "backend-rtl/codegen/routines.h"
#include "heddle/config.h"
#include "heddle/program.h"
#include "ir/target.h"

/* What the IR passes need to know of the core. A config may change only the subgroup size. */
extern const struct ir_target codegen_target;

/* Compiles a shader that the passes have lowered for codegen_target. It only reads the
 * shader. A failure leaves through the scratch arena's diag. `verify` also checks the register
 * allocation and every instruction. Release the result with free(). It is NULL if the shader needs
 * more slots than the core has. */
struct heddle_program *codegen_compile(const struct ir_shader *shader, struct arena *scratch,
                                       const struct heddle_config *config,
                                       const struct routine routines[ROUTINE_COUNT], bool verify);

/* Compiles a routine for any config. Its arguments are the shader's scalar inputs and its results
 * the outputs, by location, each stored once at the end. */
struct heddle_program *codegen_compile_routine(const struct ir_shader *shader,
                                               struct arena *scratch);
