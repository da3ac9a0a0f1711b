/* codegen.c: the order of the steps, and the sharing of registers among warps. */
#include "backend-rtl/codegen/codegen.h"

#include <stdlib.h>

#include "backend-rtl/codegen/mir.h"
#include "backend-rtl/device/occupancy.h"
#include "heddle/passes.h"

/* What emit.c needs beside the budget: a saved exec and a scratch offset, and a word to store. */
enum { SPILL_SCALARS = 2, SPILL_VECTORS = 1 };

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

#define refuse(program, ...)                                                                       \
    diag_fail((program)->arena->diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET, __VA_ARGS__)

static void check_limits(const struct mir_program *program, const struct ir_shader *shader,
                         const struct heddle_config *config)
{
    const uint32_t *size = shader->workgroup_size;
    uint32_t most = config->warps * shader->subgroup_size;
    if (!size[0] || !size[1] || !size[2])
        refuse(program, "a workgroup of %u x %u x %u has no invocations", size[0], size[1],
               size[2]);
    if ((double)size[0] * size[1] * size[2] > most)
        refuse(program,
               "a workgroup of %u x %u x %u is over the limit of %u invocations (warps = %u, "
               "subgroup_size = %u)",
               size[0], size[1], size[2], most, config->warps, shader->subgroup_size);
    if (shader->shared_size > config->shared_bytes)
        refuse(program,
               "the shader needs %u bytes of shared memory, over the limit of %u (shared_bytes)",
               shader->shared_size, config->shared_bytes);
}

/* Spills only what cannot fit beside the other warps of one workgroup. */
static void fit_one_workgroup(struct mir_program *program, const struct heddle_config *config,
                              uint32_t warps)
{
    uint32_t *budget = program->budget;
    const uint32_t *demand = program->demand;
    budget[MIR_VECTOR] = smaller(ISA_VECTOR_REGISTERS, config->registers / warps);
    budget[MIR_SCALAR] =
        warps <= config->warps / 2 ? ISA_SCALAR_REGISTERS : ISA_OWN_SCALAR_REGISTERS;
    budget[MIR_SCALAR] -= program->first_scalar;
    if (demand[MIR_VECTOR] <= budget[MIR_VECTOR] && demand[MIR_SCALAR] <= budget[MIR_SCALAR])
        return;

    uint32_t fewest = mir_min_budget(program, MIR_VECTOR) + SPILL_VECTORS;
    if (budget[MIR_VECTOR] < fewest)
        refuse(program,
               "a workgroup of %u subgroups leaves each %u vector registers (registers = %u), and "
               "the shader needs at least %u",
               warps, budget[MIR_VECTOR], config->registers, fewest);
    budget[MIR_SCALAR] -= SPILL_SCALARS;
    bool scalars_spill = demand[MIR_SCALAR] > budget[MIR_SCALAR];
    if (scalars_spill)
        budget[MIR_VECTOR] -= SPILL_VECTORS;
    bool vectors_spill = demand[MIR_VECTOR] > budget[MIR_VECTOR];
    if (scalars_spill)
        mir_spill(program, MIR_SCALAR);
    if (vectors_spill)
        mir_spill(program, MIR_VECTOR);
}

/* Lowers the budgets to the most that costs no resident workgroup. */
static void keep_occupancy(struct mir_program *program, struct heddle_program *shape,
                           const struct heddle_config *config)
{
    uint32_t *budget = program->budget;
    shape->vector_registers = program->demand[MIR_VECTOR];
    shape->scalar_registers = program->first_scalar + program->demand[MIR_SCALAR];
    struct occupancy occupancy = occupancy_of(shape, config);
    uint32_t warps = occupancy.resident_groups * occupancy.warps_per_group;
    budget[MIR_VECTOR] = smaller(budget[MIR_VECTOR], config->registers / warps);
    if (warps > config->warps / 2)
        budget[MIR_SCALAR] =
            smaller(budget[MIR_SCALAR], ISA_OWN_SCALAR_REGISTERS - program->first_scalar);
}

/* In a full register file, a run seldom finds its place free. A few more registers mend that, and
 * half of the warps are still enough to hide the texture unit's latency. */
static void make_room_for_runs(struct mir_program *program, uint32_t limit,
                               const struct heddle_config *config)
{
    enum { EXTRA_REGISTERS = 4 };
    uint32_t *budget = &program->budget[MIR_VECTOR];
    limit = smaller(limit, config->registers / (config->warps / 2));
    for (limit = smaller(limit, *budget + EXTRA_REGISTERS); *budget < limit; ++*budget)
        program->costly_registers |= 1ULL << *budget;
}

static _Noreturn void fail_verification(const struct mir_program *program, const char *fault)
{
    diag_fail(program->arena->diag, DIAG_INTERNAL, DIAG_NO_OFFSET, "code generation went wrong: %s",
              fault);
}

static void allocate_and_tidy(struct mir_program *program, bool verify)
{
    mir_allocate(program);
    const char *fault = verify ? mir_check_allocation(program) : NULL;
    if (fault)
        fail_verification(program, fault);
    mir_lower_moves(program);
    mir_tidy_branches(program);
}

static struct text list_files(const struct ir_shader *shader, struct arena *arena)
{
    struct text files = { arena };
    vec_for_each (name, &shader->files)
        text_append(&files, "%.*s\n", (int)strcspn(*name, "\r\n"), *name);
    return files;
}

struct heddle_program *codegen_compile(const struct ir_shader *shader, struct arena *scratch,
                                       const struct heddle_config *config,
                                       const struct routine routines[ROUTINE_COUNT], bool verify)
{
    struct mir_program program = { .arena = scratch,
                                   .scratch_bytes = shader->scratch_size,
                                   .routines = routines };
    check_limits(&program, shader, config);
    /* All warps of fragments share one tile, so it does not limit how many are resident. */
    struct heddle_program shape = { .shared_bytes = shader->stage == IR_STAGE_FRAGMENT
                                                        ? 0
                                                        : shader->shared_size };
    memcpy(shape.workgroup_size, shader->workgroup_size, sizeof shape.workgroup_size);

    mir_select(&program, shader);
    if (program.slots.count > ISA_BINDING_SLOTS)
        return NULL;
    if (program.uses_textures && !config->texture)
        refuse(&program,
               "the shader reads a sampled image or a uniform texel buffer, and this core "
               "has no texture unit (texture = 0); storage images work without one");
    mir_remove_dead_code(&program);
    mir_compute_liveness(&program);
    fit_one_workgroup(&program, config, occupancy_of(&shape, config).warps_per_group);
    uint32_t vector_limit = program.budget[MIR_VECTOR];
    keep_occupancy(&program, &shape, config);
    if (heddle_runs_pass(&config->tuning, HEDDLE_PASS_schedule))
        mir_schedule(&program);
    if (program.uses_textures)
        make_room_for_runs(&program, vector_limit, config);
    allocate_and_tidy(&program, verify);

    uint32_t constant_bytes = shader->constant_data.count * sizeof(uint32_t);
    struct heddle_program *out = mir_emit(&program, constant_bytes, list_files(shader, scratch));
    memcpy(out->workgroup_size, shape.workgroup_size, sizeof shape.workgroup_size);
    out->subgroup_size = shader->subgroup_size;
    out->shared_bytes = shader->shared_size;
    out->scratch_bytes = program.scratch_bytes;
    out->push_constant_bytes = program.push_constant_bytes;
    out->spilled_values = program.spilled_values;
    if (constant_bytes)
        memcpy(out->constant_data, shader->constant_data.items, constant_bytes);

    struct isa_error error;
    if (verify && !isa_program_validate(out, &error)) {
        free(out);
        fail_verification(&program, error.text);
    }
    return out;
}

/* Every register more is one that each caller loses, so the budget is the demand. */
struct heddle_program *codegen_compile_routine(const struct ir_shader *shader,
                                               struct arena *scratch)
{
    struct mir_program program = { .arena = scratch, .is_routine = true };
    mir_select(&program, shader);
    mir_remove_dead_code(&program);
    mir_compute_liveness(&program);
    if (program.demand[MIR_VECTOR] > ROUTINE_MAX_REGISTERS)
        refuse(&program, "a routine needs %u vector registers, and may have %d",
               program.demand[MIR_VECTOR], ROUTINE_MAX_REGISTERS);
    memcpy(program.budget, program.demand, sizeof program.budget);
    mir_schedule(&program);
    allocate_and_tidy(&program, true);
    return mir_emit(&program, 0, (struct text){ scratch });
}
