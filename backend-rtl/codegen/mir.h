/* mir.h: machine IR. The core's own instructions on SSA values, in blocks that are in code order.
 *
 * A program has two control-flow graphs, one for each register file. The scalar graph is the path
 * that the warp takes: through both arms of a divergent if, and through the glue blocks that
 * change exec. The vector graph is the path of one lane, which never enters a glue block. A vector
 * write touches only active lanes, so two vector values may share a register unless they are live
 * together on that second graph.
 *
 * Outside glue blocks, exec is constant up to a block's branch, and is never zero. */
#pragma once

#include "backend-rtl/codegen/routines.h"
#include "backend-rtl/isa/isa.h"
#include "base/vec.h"

/* A register file. */
enum mir_file { MIR_SCALAR, MIR_VECTOR, MIR_FILES };

/* The numbers of values. Those below MIR_FIRST_VALUE need no register. */
enum { MIR_ZERO, MIR_EXEC, MIR_LANE, MIR_IMM, MIR_FIRST_VALUE };

struct mir_value {
    uint8_t file;
    uint8_t reg;      /* an operand code, once allocated; ISA_ZERO for an unused phi */
    bool is_phi;      /* defined on entry to a block, by the moves of its predecessors */
    bool is_updated;  /* some instruction rewrites it in place */
    bool is_constant; /* always holds `constant`, so it can be made again instead of spilled */
    bool is_banished; /* kept in scratch between blocks, so liveness does not trace it */
    bool is_global;   /* live on entry to some block; set by liveness */
    uint32_t constant;
};

enum mir_operand { MIR_A, MIR_B, MIR_C, MIR_DST, MIR_OPERANDS };

enum mir_dst_role {
    MIR_DEFINES,
    MIR_READS,   /* the data of a store */
    MIR_UPDATES, /* read, then written: lane masks that collect bits, and compare-and-swap */
    MIR_RUNS,    /* a and dst are MIR_ZERO, and `run` stands for them */
};

enum mir_ordering {
    MIR_ORDER_BY_SLOT, /* after earlier stores to the same memory */
    MIR_ORDER_NONE,    /* a load of something that never changes */
    MIR_ORDER_ALL,     /* no shared or buffer access moves across it */
};

/* Moves in one list happen together. MIR_ZERO as source leaves any value. */
struct mir_move {
    uint32_t phi, source;
};

typedef VEC(struct mir_move) mir_move_list;

enum { MIR_RUN_SOURCES = 8, MIR_RUN_RESULTS = 6 };

/* The vector values that a texture instruction reads from consecutive registers, and those that it
 * writes to consecutive registers. The two runs may overlap. Before allocation they are values like
 * any other: a source may stand twice, or live on. Per-lane descriptor indices join the sources, so
 * that no move for the runs can disturb them.
 *
 * A call has runs too, as have the start (a `nop`) and the `return` of a routine. */
struct mir_run {
    uint32_t sources[MIR_RUN_SOURCES];
    uint32_t results[MIR_RUN_RESULTS]; /* MIR_ZERO for one that nothing reads */
    uint8_t source_count, result_count;
    uint8_t kills;                 /* as in an instruction, for the sources */
    uint8_t index_places[MIR_DST]; /* for b and c: 1 + its place among the sources, or 0 */
    struct isa_texture texture;
    uint32_t literal;    /* in place of the instruction's `imm`; of a call, its routine_id */
    bool is_pinned;      /* both runs start at v0 */
    uint8_t overwritten; /* so many registers from v0, by a call */

    /* Set by allocation. The moves bring to the runs the values whose own registers lie elsewhere,
     * and take others out of the way and back. They name registers, by mir_register. */
    uint8_t first_source, first_result;
    mir_move_list before, after;
};

/* Three uses go beyond the instruction set, until emission: `nop` is a memory barrier and takes no
 * space, a scratch `offset` may be of any size, and a scratch store's data may be scalar. */
struct mir_instr {
    uint32_t operands[MIR_OPERANDS];
    union {
        struct {
            uint32_t imm, offset;
        };
        struct mir_run *run;
    };
    uint32_t line; /* a HEDDLE_ORIGIN */
    uint8_t opcode, dst_role, ordering, slot;
    uint8_t neg, abs;
    uint8_t kills;       /* bit n: operand n is the value's last use; set by liveness */
    bool is_non_uniform; /* the source marks its descriptor index */
};

enum mir_edge { MIR_NEXT, MIR_TAKEN };

typedef VEC(uint32_t) mir_value_list;
typedef VEC(struct mir_instr) mir_instr_list;

/* A block with a taken edge in the scalar graph ends in a conditional branch, and has no moves. */
struct mir_block {
    mir_instr_list instrs;
    mir_value_list phis;
    mir_move_list moves; /* after the instructions */
    struct mir_block *successors[MIR_FILES][2];
    uint32_t index, loop_depth;
    bool is_glue, is_loop_header, has_runs;

    /* Set by liveness. */
    mir_value_list live_in[MIR_FILES]; /* without the phis */
    uint32_t demand[MIR_FILES];        /* the most values that are live at once */
};

struct mir_program {
    struct arena *arena;
    VEC(struct mir_block *) blocks;
    VEC(struct mir_value) values;
    VEC(struct heddle_slot) slots;
    uint32_t push_constant_bytes, scratch_bytes, spilled_values;
    uint32_t widest_run; /* 0 if there is none */
    bool uses_textures, is_routine;
    const struct routine *routines;
    uint32_t call_registers; /* the most that any call overwrites */
    /* Emission adds this to each scalar register's number. Those below are the routines', or in a
     * routine, the return address. */
    uint32_t first_scalar;
    uint32_t first_register_name; /* see mir_register */
    uint32_t demand[MIR_FILES];
    /* How many registers values may use. The spiller's temporaries come right after them. */
    uint32_t budget[MIR_FILES];
    /* The vector registers at the top of the budget that cost resident warps, as a mask. They are
     * there only to keep runs from needing moves. */
    uint64_t costly_registers;
};

/* In the order of the opcodes, from each of b_ieq, s_ieq and v_ieq. */
enum mir_comparison {
    MIR_IEQ,
    MIR_INE,
    MIR_ILT,
    MIR_ILE,
    MIR_ULT,
    MIR_ULE,
    MIR_FEQ,
    MIR_FNE,
    MIR_FLT,
    MIR_FLE,
    MIR_FLTU,
    MIR_FLEU,
};

/* The comparison of (b, a) that holds exactly when this one of (a, b) fails. */
static inline enum mir_comparison mir_opposite(enum mir_comparison comparison)
{
    return comparison >= MIR_FLT ? MIR_FLT + MIR_FLEU - comparison : comparison ^ 1;
}

static inline bool mir_is_value(uint32_t operand)
{
    return operand >= MIR_FIRST_VALUE;
}

static inline struct mir_value *mir_value(const struct mir_program *program, uint32_t id)
{
    return &program->values.items[id];
}

static inline uint32_t mir_new_value(struct mir_program *program, enum mir_file file)
{
    vec_push(program->arena, &program->values, { .file = file, .reg = ISA_ZERO });
    return program->values.count - 1;
}

/* The operands that an instruction reads are the first this many. */
static inline unsigned mir_read_count(const struct mir_instr *instr)
{
    return instr->dst_role == MIR_DEFINES ? MIR_DST : MIR_OPERANDS;
}

/* The value that an instruction defines, or 0. */
static inline uint32_t mir_defined(const struct mir_instr *instr)
{
    uint32_t dst = instr->operands[MIR_DST];
    return instr->dst_role == MIR_DEFINES && mir_is_value(dst) ? dst : 0;
}

static inline struct mir_run *mir_run(const struct mir_instr *instr)
{
    return instr->dst_role == MIR_RUNS ? instr->run : NULL;
}

/* The registers that the instruction needs beside those of the values that outlive it. */
static inline unsigned mir_run_width(const struct mir_run *run)
{
    unsigned written = run->overwritten > run->result_count ? run->overwritten : run->result_count;
    return run->source_count > written ? run->source_count : written;
}

static inline bool mir_is_pinned(const struct mir_instr *instr)
{
    return mir_run(instr) && instr->run->is_pinned;
}

/* `i` counts an instruction's run of sources or results, which may be none. */
#define mir_for_each_source(i, instr)                                                              \
    for (unsigned(i) = 0; mir_run(instr) && (i) < (instr)->run->source_count; (i)++)
#define mir_for_each_result(i, instr)                                                              \
    for (unsigned(i) = 0; mir_run(instr) && (i) < (instr)->run->result_count; (i)++)

/* A value that stands for a vector register, whatever it holds. Allocation makes these. */
static inline uint32_t mir_register(const struct mir_program *program, unsigned reg)
{
    return program->first_register_name + reg;
}

/* A shuffle writes some lanes before it has read others, so its result needs a register that none
 * of its operands has. */
static inline bool mir_writes_early(const struct mir_instr *instr)
{
    return instr->opcode == ISA_OP_SHUFFLE || instr->opcode == ISA_OP_SHUFFLE_XOR;
}

static inline struct mir_instr mir_copy(enum mir_file file, uint32_t dst, uint32_t source)
{
    if (file == MIR_VECTOR)
        return (struct mir_instr){ { [MIR_A] = source, [MIR_DST] = dst }, .opcode = ISA_OP_V_MOV };
    return (struct mir_instr){ { [MIR_B] = source, [MIR_DST] = dst }, .opcode = ISA_OP_S_MOV };
}

static inline bool mir_has_branch(const struct mir_block *block)
{
    return block->successors[MIR_SCALAR][MIR_TAKEN];
}

static inline bool mir_accesses_memory(const struct mir_instr *instr)
{
    return isa_info[instr->opcode].uses & ISA_USES_OFFSET && instr->opcode != ISA_OP_SIZE;
}

static inline unsigned mir_first_register(enum mir_file file)
{
    return file == MIR_VECTOR ? ISA_V0 : ISA_S0;
}

/* The steps, in the order in which codegen.c runs them. */

struct ir_shader;
void mir_select(struct mir_program *program, const struct ir_shader *shader);
void mir_remove_dead_code(struct mir_program *program);
void mir_compute_liveness(struct mir_program *program);

/* Spilling cannot work in fewer registers than an instruction has operands. */
static inline uint32_t mir_min_budget(const struct mir_program *program, enum mir_file file)
{
    return file == MIR_VECTOR && program->widest_run > MIR_OPERANDS ? program->widest_run
                                                                    : MIR_OPERANDS;
}

/* Brings one file's demand down to its budget, and computes liveness again. */
void mir_spill(struct mir_program *program, enum mir_file file);

/* These three keep liveness valid. Scheduling never takes the demand past the budget. */
void mir_schedule(struct mir_program *program);
void mir_allocate(struct mir_program *program);
/* NULL if every instruction finds its values in its registers, or else what is wrong. */
const char *mir_check_allocation(const struct mir_program *program);

void mir_lower_moves(struct mir_program *program);
void mir_tidy_branches(struct mir_program *program);
/* Fills in the code, its origins, the slots and the register counts. */
struct heddle_program *mir_emit(const struct mir_program *program, uint32_t constant_data_bytes,
                                struct text files);
