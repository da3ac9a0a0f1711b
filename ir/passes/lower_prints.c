/* lower_prints.c: a PRINT claims room in the driver's buffer, and stores its record there. One that
 * does not fit is only counted. It comes after infer_access, so that the shader's own loads keep
 * their freedom. ir/notes.h has the layout. */
#include "ir/address.h"
#include "ir/expand.h"
#include "ir/notes.h"

enum { WORD_BYTES = sizeof(uint32_t), HEADER_WORDS = sizeof(struct ir_print_buffer) / WORD_BYTES };

#define FIELD(name) offsetof(struct ir_print_buffer, name)

static struct ir_instr *access_word(const struct ir_pass *pass, struct ir_builder *b, enum ir_op op,
                                    struct ir_instr *buffer, struct ir_instr *offset,
                                    uint32_t constant, struct ir_instr *data)
{
    struct ir_instr *srcs[] = { [IR_SRC_RESOURCE] = buffer, [IR_SRC_DATA] = data };
    struct ir_instr *access = ir_build(b, op, op == IR_OP_STORE ? 0 : 32, ARRAY_COUNT(srcs), srcs);
    access->var = buffer->var;
    access->mode = IR_MODE_STORAGE;
    access->flags = IR_RESTRICT;
    ir_set_address(pass, access, offset, NULL, constant);
    return access;
}

static struct ir_instr *load_program_word(const struct ir_pass *pass, struct ir_builder *b,
                                          struct ir_var *notes)
{
    struct ir_instr *srcs[IR_SRC_DATA] = { ir_undef(b->shader, 32) };
    struct ir_instr *load = ir_build(b, IR_OP_LOAD, 32, ARRAY_COUNT(srcs), srcs);
    load->var = notes;
    load->mode = IR_MODE_CONSTANT;
    load->flags = IR_CAN_REORDER;
    ir_set_address(pass, load, NULL, NULL, IR_NOTE_PROGRAM_OFFSET);
    return load;
}

static void lower(const struct ir_pass *pass, struct ir_instr *print, struct ir_var *prints,
                  struct ir_var *notes)
{
    struct ir_builder builder = ir_builder_before(pass->shader, print), *b = &builder;
    struct ir_instr *buffer = OP(RESOURCE_INDEX, U32(0));
    buffer->var = prints;
    uint32_t words = IR_PRINT_RECORD_WORDS + print->src_count;
    struct ir_instr *room = OP(USHR, OP(BUFFER_SIZE, buffer), U32(2));
    struct ir_instr *first =
        access_word(pass, b, IR_OP_ATOMIC, buffer, NULL, FIELD(claimed), U32(words));
    first->subop = IR_ATOMIC_ADD;

    struct ir_instr *fits =
        ir_begin_if(b, OP(UGE, room, OP(IADD, first, U32(HEADER_WORDS + words))));
    struct ir_instr *record = OP(IMUL, first, U32(WORD_BYTES));
    for (uint32_t i = words; i--;) {
        struct ir_instr *value = i >= IR_PRINT_RECORD_WORDS ? print->src[i - IR_PRINT_RECORD_WORDS]
                                 : i                        ? U32(print->imm)
                                                            : load_program_word(pass, b, notes);
        access_word(pass, b, IR_OP_STORE, buffer, record, FIELD(records) + i * WORD_BYTES, value);
    }
    /* Or else the count of a shader that never stops printing would wrap around. */
    ir_begin_else(b, fits);
    access_word(pass, b, IR_OP_ATOMIC, buffer, NULL, FIELD(claimed), room)->subop = IR_ATOMIC_UMIN;
    access_word(pass, b, IR_OP_ATOMIC, buffer, NULL, FIELD(dropped), U32(1))->subop = IR_ATOMIC_ADD;
    ir_remove(print);
}

bool ir_lower_prints(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    if (!shader->ever_had[IR_OP_PRINT])
        return false;
    struct ir_var *prints = ir_debug_buffer(shader, IR_DEBUG_BINDING_PRINTS, "debug_prints");
    struct ir_var *notes = ir_var_create(shader, IR_MODE_CONSTANT, prints->type, "notes");
    ir_for_each_instr (instr, shader->entry)
        if (instr->op == IR_OP_PRINT)
            lower(pass, instr, prints, notes);
    return true;
}
