/* compile_routines.c: a tool of the build. It prints the C file that defines compiled_routines, so
 * that a shader with doubles pays only for copying their machine code. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend-rtl/codegen/codegen.h"
#include "compiler/passes.h"
#include "frontend/frontend.h"
#include "routines_spirv.h"

static void report(void *user, enum diag_level level, size_t offset, const char *message)
{
    (void)user, (void)level, (void)offset;
    fprintf(stderr, "compile_routines: %s\n", message);
}

static void compile(void *arenas)
{
    struct arena *arena = arenas, *scratch = arena + 1;
    puts("#include \"backend-rtl/codegen/routines.h\"\n"
         "const struct routine compiled_routines[ROUTINE_COUNT] = {");
    for (unsigned id = 0; id < ROUTINE_COUNT; id++) {
        struct spirv_options source = { routines_spirv,
                                        sizeof routines_spirv,
                                        SPIRV_ANY_MODEL,
                                        .specializations = &(struct spirv_specialization){ 0, id },
                                        .specialization_count = 1,
                                        .subgroup_size = codegen_target.subgroup_size };
        struct ir_shader *shader = spirv_read(arena, scratch, &source)->shader;
        compiler_run_passes(shader, &(struct pass_options){ &codegen_target, .optimize = true },
                            scratch);
        struct heddle_program *routine = codegen_compile_routine(shader, scratch);
        printf("{ (const uint64_t[]){");
        for (uint32_t i = 0; i < routine->instruction_count; i++)
            printf("\n%#" PRIx64 ",", routine->code[i]);
        printf("}, %u, %u, %u },\n", routine->instruction_count, routine->vector_registers,
               routine->scalar_registers);
        free(routine);
    }
    puts("};");
}

int main(void)
{
    struct diag diag = { report };
    struct arena arenas[] = { { .diag = &diag }, { .diag = &diag } };
    bool done = diag_guard(&diag, compile, arenas) == DIAG_OK;
    arena_free(&arenas[0]);
    arena_free(&arenas[1]);
    return !done;
}
