/* routines.h: machine code that programs reach with `call`.
 *
 * A routine takes its arguments from v0 up, and leaves its results from v0 up. It may overwrite the
 * lowest registers of each file, as many as it declares, and finds its return address in s0. It
 * keeps exec, touches no memory and calls nothing. */
#pragma once

#include <stdint.h>

enum routine_id {
#define ROUTINE(name, words, glsl) ROUTINE_##name,
#include "backend-rtl/codegen/routines.def"
#undef ROUTINE
    ROUTINE_COUNT
};

enum { ROUTINE_MAX_ARGUMENTS = 6, ROUTINE_MAX_RESULTS = 2 };
/* Every config leaves a warp 16 vector registers, and spilling needs one. The build checks this. */
enum { ROUTINE_MAX_REGISTERS = 15 };

struct routine {
    const uint64_t *code; /* branch targets count from its start */
    uint32_t instruction_count, vector_registers, scalar_registers;
};

/* By routine_id. The build makes them of compiler/doubles/. */
extern const struct routine compiled_routines[ROUTINE_COUNT];
