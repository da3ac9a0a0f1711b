/* select.h: what the files of instruction selection share. Selection walks the IR once. It emits
 * every instruction, even one that its user then folds in; mir_remove_dead_code sweeps up. */
#pragma once

#include "backend-rtl/codegen/mir.h"
#include "heddle/config.h"
#include "ir/ir.h"

/* A value's number, or MIR_IMM with a constant. */
struct operand {
    uint32_t id, constant;
    bool neg, abs;
};

#define OPERAND_ZERO ((struct operand){ MIR_ZERO })
#define OPERAND_EXEC ((struct operand){ MIR_EXEC })

/* A bool is a lane mask in a scalar register. This says what its inactive lanes hold. */
enum mask_kind {
    MASK_LOOSE,   /* anything */
    MASK_TRIMMED, /* zeros, as exec was in the block that made it */
    MASK_WHOLE,   /* all 32 bits are the same */
};

/* What is known of one IR value. */
struct selected {
    struct operand operand;
    const struct mir_block *block;
    const struct construct *dissolved_by; /* of a phi that has no register: its if */
    uint32_t uses, uses_in_sums;
    uint16_t edge; /* of a break: which source of its loop's phis it has */
    bool in_vector;
    uint8_t mask_kind;
    uint8_t channels; /* of a tuple: those that are read */
};

/* A constant or scalar that already has a copy in a register. */
struct register_copy {
    struct operand source;
    uint32_t id, position;
};

enum { RECENT_COPIES = 8, HOISTED_CONSTANTS = 8 };

/* An if or loop that is being selected. */
struct construct {
    struct construct *parent;
    struct construct *outer_scope, *outer_loop;
    const struct ir_instr *end;
    struct mir_block *before, *other, *after; /* `other` is the else arm, or the loop's header */
    /* The glue block where the warp goes on when no lane is left. NULL if lanes do not part. */
    struct mir_block *rejoin;
    uint32_t parked; /* the lanes that wait there */
    /* An `else if` shares the merge of the if that heads its chain, and needs no mask of its own
     * past its then arm. `else_sources` has what the else arm brings to each of the head's phis. */
    struct construct *head;
    const struct ir_instr **else_sources;
    bool in_then_arm, has_break, after_is_reached;
    uint32_t hoisted[HOISTED_CONSTANTS], hoisted_count;
};

struct selector {
    struct mir_program *program;
    const struct ir_shader *shader;
    struct selected *selected; /* by IR index */
    struct mir_block *block;   /* NULL where no lane can be */
    uint32_t line, loop_depth;
    struct construct *construct, *loop;
    struct construct *scope; /* the innermost loop, or if with parked lanes */
    struct register_copy copies[RECENT_COPIES];
    uint32_t copy_count;
    uint32_t exec_copy;        /* a value that equals exec in this block, or 0 */
    struct mir_run *arguments; /* these two are a routine's */
    const struct ir_instr *results[ROUTINE_MAX_RESULTS];
};

static inline struct selected *selected(const struct selector *s, const struct ir_instr *value)
{
    return &s->selected[value->index];
}

static inline struct operand operand_constant(uint32_t value)
{
    return (struct operand){ value ? MIR_IMM : MIR_ZERO, value };
}

static inline bool operand_is_constant(struct operand operand)
{
    return operand.id == MIR_IMM || operand.id == MIR_ZERO;
}

static inline struct operand operand_of(const struct selector *s, const struct ir_instr *value)
{
    if (ir_is(value, IR_IS_LEAF))
        return operand_constant(value->bits == 1 ? -(uint32_t)value->value : value->value);
    return selected(s, value)->operand;
}

static inline enum mir_file operand_file(const struct selector *s, struct operand operand)
{
    return mir_value(s->program, operand.id)->file;
}

static inline enum mir_file file_of(const struct selector *s, const struct ir_instr *value)
{
    return selected(s, value)->in_vector ? MIR_VECTOR : MIR_SCALAR;
}

/* Whether folding the value into its user removes its instruction, and moves no work into a loop.
 */
static inline bool can_fold(const struct selector *s, const struct ir_instr *value)
{
    return selected(s, value)->uses == 1 && selected(s, value)->block == s->block;
}

/* select.c */

/* The pointer lasts until the next instruction is added. */
struct mir_instr *select_append(struct selector *s, struct mir_instr instr);
/* An arithmetic or branch instruction. Constants that it cannot hold go to registers. */
struct mir_instr *select_build(struct selector *s, enum isa_opcode opcode, uint32_t dst,
                               struct operand a, struct operand b, struct operand c);
/* The same, into a new value of the file that the opcode writes. */
struct operand select_op3(struct selector *s, enum isa_opcode opcode, struct operand a,
                          struct operand b, struct operand c);
struct operand select_op(struct selector *s, enum isa_opcode opcode, struct operand a,
                         struct operand b);
/* A new value that holds the operand. */
uint32_t select_copy(struct selector *s, enum mir_file file, struct operand source);
/* The operand's own register if it has one in that file, or else a copy that may be shared. */
uint32_t select_register(struct selector *s, enum mir_file file, struct operand source);
void select_start_block(struct selector *s, struct mir_block *block);

/* select_files.c: counts uses, numbers each loop's breaks in `mark`, and sets `in_vector`. */
void select_choose_files(struct selector *s);
/* Whether the then arm always leaves the loop, so that the if's phis only rename. */
bool select_then_arm_breaks(const struct ir_instr *end_if);

/* select_alu.c */

struct comparison {
    enum mir_comparison kind;
    struct operand a, b;
};

struct operand select_alu(struct selector *s, const struct ir_instr *instr);
bool select_is_comparison(const struct ir_instr *instr);
struct comparison select_comparison(const struct selector *s, const struct ir_instr *compare,
                                    bool negate);
struct operand select_compare(struct selector *s, struct comparison comparison);
/* Looks through negations, flipping `negated` for each. */
const struct ir_instr *select_strip_not(const struct ir_instr *condition, bool *negated);
/* A bool with zeros for inactive lanes. */
struct operand select_ballot(struct selector *s, const struct ir_instr *condition);
/* A uniform bool as a word that is nonzero exactly when it is true. */
struct operand select_truth(struct selector *s, const struct ir_instr *condition);

/* select_by_rule.c: false if no rule matches. */
bool select_by_rule(struct selector *s, const struct ir_instr *instr, struct operand *result);

/* select_memory.c */

struct operand select_access(struct selector *s, const struct ir_instr *instr);
/* Of a BUFFER_SIZE too. */
struct operand select_descriptor_word(struct selector *s, const struct ir_instr *instr);
struct operand select_binding(struct selector *s, const struct ir_instr *instr);
struct operand select_descriptor_load(struct selector *s, const struct ir_instr *instr);
struct operand select_shuffle(struct selector *s, const struct ir_instr *instr);
struct operand select_special(struct selector *s, enum isa_opcode opcode, struct operand source);
/* A register that the memory unit can read, or MIR_ZERO. */
uint32_t select_address_register(struct selector *s, struct operand operand);
void select_descriptor_index(struct selector *s, struct mir_instr *instr, struct operand index);

/* select_slots.c */

/* `var` is NULL for what is not a binding. */
unsigned select_slot(struct selector *s, enum heddle_slot_kind kind, const struct ir_var *var);
/* Of a buffer or an image. */
unsigned select_binding_slot(struct selector *s, const struct ir_instr *resource);
/* The slot of a texture operation's images, which that of its samplers follows. */
unsigned select_sampling_slot(struct selector *s, const struct ir_instr *texture);
/* Makes those pairs ahead of all else, so that queries and fetches can share them. */
void select_pair_slots(struct selector *s);

/* select_texture.c */

void select_run_source(struct selector *s, struct mir_run *run, struct operand source);
void select_append_run(struct selector *s, struct mir_instr instr);
struct operand select_texture(struct selector *s, const struct ir_instr *texture);
struct operand select_channel(const struct selector *s, const struct ir_instr *extract);

/* select_call.c */

struct operand select_call(struct selector *s, const struct ir_instr *call);
void select_routine_start(struct selector *s);
/* Of a LOAD_DEREF of an argument, or a STORE_DEREF of a result. */
struct operand select_routine_word(struct selector *s, const struct ir_instr *access);
void select_routine_end(struct selector *s);

/* select_control.c */

struct mir_block *select_new_block(struct selector *s);
void select_control(struct selector *s, const struct ir_instr *instr);
