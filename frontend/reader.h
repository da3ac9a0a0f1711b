/* reader.h: the front end's state, and checked access to the instruction being read.
 *
 * A position is a word's index within that instruction, as in the specification's tables: 1 is the
 * result type and 2 the result, where there are such. Every accessor fails on a missing word, a
 * wrong kind of id or a wrong type, so the code that calls them can assume a valid module. */
#pragma once

#include <spirv/unified1/spirv.h>

#include "frontend/frontend.h"
#include "frontend/grammar.h"
#include "ir/builder.h"

/* SPV_KHR_relaxed_extended_instruction is newer than the oldest headers that we build with. */
#define SPIRV_OP_EXT_INST_WITH_FORWARD_REFS 4433
#define SPIRV_NO_MEMBER UINT32_MAX
/* A larger composite is kept in a variable, unless it is a constant. */
#define SPIRV_MAX_SPLIT_SCALARS 64

enum id_kind {
    ID_UNDEFINED,
    ID_IGNORED,  /* a result that no instruction with a meaning may use */
    ID_UNLISTED, /* an input or output of another entry point */
    ID_STRING,
    ID_IMPORT,
    ID_DEBUG_SOURCE,
    ID_VOID_TYPE,
    ID_TYPE, /* of data, images or samplers */
    ID_POINTER_TYPE,
    ID_FUNCTION_TYPE,
    ID_VALUE,
    ID_HANDLE, /* an image, a sampler, both, or an array of them */
    ID_POINTER,
    ID_TEXEL_POINTER,
    ID_FUNCTION,
    ID_BLOCK,
};

enum import { IMPORT_GLSL, IMPORT_DEBUG_INFO, IMPORT_PRINTF, IMPORT_IGNORED };

/* SPIR-V lets signed and unsigned integers stand in for each other. */
enum scalar_class { CLASS_BOOL, CLASS_INT, CLASS_FLOAT, CLASS_OTHER };

struct decoration {
    const struct decoration *next;
    uint32_t kind, member, operand; /* SpvDecoration; SPIRV_NO_MEMBER; the first operand or 0 */
};

struct member_name {
    const struct member_name *next;
    const char *name;
    uint32_t member;
};

struct type {
    const struct ir_type *ir;
    const struct id *innermost; /* itself, without its arrays */
    uint32_t parts;
    bool laid_out; /* has the offsets and strides that a buffer needs */
    bool unsized, opaque;
};

/* Data: its scalars in declaration order, or else a path to a variable that holds it. */
struct value {
    const struct ir_type *type;
    struct ir_instr **scalars;
    struct ir_instr *place;
};

struct handle {
    const struct ir_type *type;
    struct ir_instr *path;
    struct ir_instr *sampler; /* of a sampled image */
};

struct pointer {
    struct ir_instr *path;
    const struct type *pointee;
    uint32_t descriptor_arrays; /* indices still needed to reach one descriptor */
    uint32_t at;                /* the word of its variable's declaration */
};

struct texel_pointer {
    const struct ir_type *image_type;
    struct ir_instr **srcs; /* by ir_image_src */
};

struct function {
    uint32_t start; /* the word of its OpFunction */
    const char *name;
    struct ir_func *ir;
    const struct id *type;
    struct ir_instr **large_values; /* variables for the parameters, then the result; or NULLs */
    uint32_t params_received, scalars_received;
    VEC(struct call) calls;
    uint32_t call_depth; /* of the calls below it, plus one; 0 until known */
    bool queued, checking;
};

struct call {
    struct function *callee;
    uint32_t at;
};

struct id {
    uint8_t kind;
    bool hidden; /* defined, but not in scope here */
    bool constant, zero;
    bool non_uniform, no_contraction, buffer_block; /* decorations that are asked for often */
    bool listed, used; /* of a global variable: in the entry point's interface; mentioned by it */
    uint32_t type_number; /* the id of its result type, or 0 */
    const char *name;     /* in the module's own words */
    const struct decoration *decorations;
    const struct member_name *member_names;
    union {
        struct type type;
        struct {
            const struct type *pointee;
            const struct type *data; /* of such a pointer as a value; NULL if it cannot be one */
            struct ir_type *address; /* the same, if it is a device address */
            uint32_t storage_class;
        } pointer_type;
        struct {
            const struct id *result, **params;
            uint32_t param_count;
        } function_type;
        struct value value;
        struct handle handle;
        struct pointer pointer;
        struct texel_pointer texel;
        struct {
            const char *text;
            uint32_t file; /* its index in shader->files, plus one; 0 until a line names it */
        } string;
        struct id *source_file;
        enum import import;
        struct function *function;
        struct block *block;
    };
};

struct reader {
    const struct spirv_options *options;
    struct arena *arena, *scratch;
    struct spirv_module *module;
    struct ir_shader *shader;
    struct ir_builder b;

    const uint32_t *module_words;
    uint32_t module_length;
    struct id **ids;
    uint32_t bound;
    size_t work; /* spent on composites, against SPIRV_MAX_OPERATIONS */

    /* The instruction being read. */
    uint32_t at, opcode, length;
    const uint32_t *words;
    struct id *result;

    uint32_t entry_at; /* the word of the chosen OpEntryPoint */
    VEC(uint32_t) execution_modes;
    const struct value *workgroup_size; /* the built-in constant */
    bool all_exact;
    bool must_flush;                     /* no operation on floats may give a denormal */
    bool has_other_widths;               /* some type has 8, 16 or 64 bits */
    bool has_shared_blocks;              /* so shared memory has an explicit layout */
    const struct ir_type *pointer_words; /* made on first use */

    VEC(struct function *) queue;
    struct function *function;
    VEC(struct id *) locals; /* defined so far in that function */
    struct ir_instr *const *next_phi;
};

/* reader.c */

__attribute__((format(printf, 3, 4))) _Noreturn void
spirv_fail(struct reader *r, enum diag_status status, const char *format, ...);
#define invalid(r, ...) spirv_fail(r, DIAG_INVALID, __VA_ARGS__)
#define unsupported(r, ...) spirv_fail(r, DIAG_UNSUPPORTED, __VA_ARGS__)
_Noreturn void spirv_refuse_opcode(struct reader *r);
_Noreturn void spirv_refuse_id(struct reader *r, uint32_t position, enum id_kind wanted);
_Noreturn void spirv_refuse_length(struct reader *r);
/* A name from grammar.h, or the number if it has none. */
const char *spirv_name_or_number(struct reader *r, const char *name, uint32_t number);
void spirv_spend(struct reader *r, size_t work);
/* The string lies in the module's words. spirv_keep copies one for the shader; NULL stays NULL. */
const char *spirv_string(struct reader *r, uint32_t position);
const char *spirv_keep(struct reader *r, const char *text);
/* The record of an id that need not be defined yet. */
struct id *spirv_mention(struct reader *r, uint32_t position);
/* The same, for one that must not be. */
struct id *spirv_claim(struct reader *r, uint32_t position);
/* Runs `read` with r->result set, and only then brings the result into scope. */
void spirv_define(struct reader *r, void (*read)(struct reader *r));

/* Makes the instruction at a word of the module the current one. */
static inline void seek(struct reader *r, uint32_t at)
{
    r->at = at;
    r->words = r->module_words + at;
    r->opcode = at < r->module_length ? r->words[0] & SpvOpCodeMask : SpvOpMax;
    r->length = at < r->module_length ? r->words[0] >> SpvWordCountShift : 0;
    if (r->length - 1 >= r->module_length - at)
        spirv_refuse_length(r);
}

static inline void advance(struct reader *r)
{
    seek(r, r->at + r->length);
}

static inline uint32_t word(struct reader *r, uint32_t position)
{
    if (position >= r->length)
        invalid(r, "has too few operands");
    return r->words[position];
}

/* NULL for an id that is undefined or out of scope. */
static inline struct id *find_id(struct reader *r, uint32_t position)
{
    uint32_t number = word(r, position);
    struct id *id = number < r->bound ? r->ids[number] : NULL;
    return id && id->kind != ID_UNDEFINED && !id->hidden ? id : NULL;
}

static inline enum id_kind kind_at(struct reader *r, uint32_t position)
{
    const struct id *id = find_id(r, position);
    return id ? id->kind : ID_UNDEFINED;
}

static inline struct id *id_at(struct reader *r, uint32_t position, enum id_kind kind)
{
    struct id *id = find_id(r, position);
    if (!id || id->kind != kind)
        spirv_refuse_id(r, position, kind);
    return id;
}

static inline bool names_id(const struct reader *r, uint32_t position)
{
    return spirv_opcode_info(r->opcode)->id_words >> (position < 31 ? position : 31) & 1;
}

/* pointers.c */

void spirv_read_pointer_type(struct reader *r);
/* Reads the current instruction if it completes a forward declaration, and says whether it did. */
bool spirv_complete_pointer_type(struct reader *r);
/* Whether a value can have the type: not one of images, samplers, or most kinds of pointer. */
bool spirv_is_data_type(struct reader *r, uint32_t position);
/* A data type, or that of a pointer as data. */
const struct type *spirv_type(struct reader *r, uint32_t position);
const struct type *spirv_pointer_data(struct reader *r, const struct id *type);
/* NULL if the id's type is no pointer type. */
const struct id *spirv_pointer_type_of(struct reader *r, uint32_t position);
/* A pointer is held as a path or as a value. These two build the other form. */
const struct value *spirv_pointer_as_value(struct reader *r, uint32_t position);
const struct pointer *spirv_value_as_pointer(struct reader *r, uint32_t position);
/* The base of an OpPtrAccessChain, moved by its element. */
struct pointer spirv_step_pointer(struct reader *r);
/* Comparison, difference, and conversion to and from an integer. */
void spirv_read_pointer_operation(struct reader *r);

/* values.c */

static inline enum scalar_class class_of(const struct ir_type *type)
{
    switch (type->kind == IR_TYPE_VECTOR ? type->element->kind : type->kind) {
    case IR_TYPE_BOOL: return CLASS_BOOL;
    case IR_TYPE_INT:
    case IR_TYPE_UINT: return CLASS_INT;
    case IR_TYPE_FLOAT: return CLASS_FLOAT;
    default: return CLASS_OTHER;
    }
}

static inline const struct value *value_at(struct reader *r, uint32_t position)
{
    const struct id *id = find_id(r, position);
    return id && id->kind == ID_VALUE ? &id->value : spirv_pointer_as_value(r, position);
}

/* A type that a value can have. */
const struct ir_type *spirv_data_type(struct reader *r, const struct type *type);
const struct ir_type *spirv_result_type(struct reader *r);
/* Fails unless the two differ only in layout and signedness. */
void spirv_match(struct reader *r, const struct ir_type *found, const struct ir_type *wanted);
const struct value *spirv_value_of_type(struct reader *r, uint32_t position,
                                        const struct ir_type *type);
/* The scalars of a number, vector or matrix, converted to a width. Bools stay as they are. */
struct ir_instr *const *spirv_scalars_as(struct reader *r, const struct value *value,
                                         unsigned bits);
/* The components of a scalar or vector, which must have `count` of them. Numbers are converted to
 * the width asked for, which for the second and third is 32. */
struct ir_instr *const *spirv_components_as(struct reader *r, uint32_t position,
                                            enum scalar_class class, uint32_t count, unsigned bits);
struct ir_instr *const *spirv_components(struct reader *r, uint32_t position,
                                         enum scalar_class class, uint32_t count);
struct ir_instr *spirv_scalar(struct reader *r, uint32_t position, enum scalar_class class);
uint32_t spirv_constant_u32(struct reader *r, uint32_t position);
unsigned spirv_scalar_bits(const struct ir_type *type, uint32_t scalar);

/* Of the scalars of a number, vector or matrix. Any other operand is refused later. */
static inline unsigned bits_at(struct reader *r, uint32_t position)
{
    const struct ir_type *type = value_at(r, position)->type;
    return type->kind <= IR_TYPE_MATRIX ? type->widths : 32;
}

/* The width for a formula of several steps. Halves go through it as floats, and are rounded once.
 */
static inline unsigned formula_bits_at(struct reader *r, uint32_t position)
{
    return bits_at(r, position) == 64 ? 64 : 32;
}

void spirv_set_value(struct reader *r, struct value value);
/* These make the result a value, and return its scalars for the caller to fill. It may fill in
 * numbers of another width, which spirv_fit_result then converts. */
struct ir_instr **spirv_result(struct reader *r, const struct ir_type *type);
struct ir_instr **spirv_vector_result(struct reader *r, enum scalar_class class, uint32_t count);
void spirv_fit_result(struct reader *r, const struct value *result);
/* Checks that the result is a struct of two scalars or vectors, and returns their length. */
uint32_t spirv_pair_length(struct reader *r, enum scalar_class first, enum scalar_class second);

static inline bool is_large(const struct ir_type *type)
{
    return type->scalars > SPIRV_MAX_SPLIT_SCALARS;
}

struct ir_instr *spirv_temporary(struct reader *r, const struct ir_type *type);
/* `flags` go on each access. The loaded value does not change with the memory. */
struct value spirv_load(struct reader *r, struct ir_instr *path, const struct ir_type *type,
                        uint32_t flags);
void spirv_store(struct reader *r, struct ir_instr *path, const struct value *value,
                 uint32_t flags);

/* The instruction families. Each reads the current instruction. */

void spirv_read_capability(struct reader *r);
void spirv_read_preamble(struct reader *r);
void spirv_apply_execution_modes(struct reader *r);
void spirv_read_debug(struct reader *r);
void spirv_read_extended(struct reader *r);
void spirv_read_print(struct reader *r);
void spirv_read_annotation(struct reader *r);
void spirv_read_type(struct reader *r);
void spirv_read_constant(struct reader *r);
void spirv_read_variable(struct reader *r);
void spirv_read_memory(struct reader *r);
void spirv_read_composite(struct reader *r);
void spirv_read_select(struct reader *r);
void spirv_read_arithmetic(struct reader *r);
void spirv_read_conversion(struct reader *r);
void spirv_read_integer_dot(struct reader *r);
void spirv_read_matrix(struct reader *r);
void spirv_read_glsl(struct reader *r);
void spirv_read_synchronization(struct reader *r);
void spirv_read_subgroup(struct reader *r);
void spirv_read_image(struct reader *r);
void spirv_read_texel_pointer(struct reader *r);
void spirv_read_graphics(struct reader *r);
void spirv_read_interpolation(struct reader *r);
void spirv_read_call(struct reader *r);
void spirv_read_return(struct reader *r);
void spirv_read_phi(struct reader *r);
/* What is allowed both inside and outside functions. */
void spirv_read_anywhere(struct reader *r);
/* Any instruction inside a block, but for merges and terminators. */
void spirv_read_instruction(struct reader *r);

/* annotations.c */
const struct decoration *spirv_decoration(const struct id *id, SpvDecoration kind);
uint32_t spirv_access_flag(SpvDecoration kind);

/* variables.c */
enum ir_mode spirv_mode(struct reader *r, uint32_t storage_class, const struct type *pointee);
/* Fills module->resources, and drops the variables that the entry point has no part in. */
void spirv_collect_variables(struct reader *r);

/* built_ins.c. `placed_elsewhere`: the block's members, or the member's block, give a location. */
void spirv_check_io(struct reader *r, const struct ir_io *io, const struct ir_type *type,
                    bool placed_elsewhere);

/* memory.c */
const struct pointer *spirv_pointer(struct reader *r, uint32_t position);
/* A pointer to data that can be read, or written too. */
struct ir_instr *spirv_data_path(struct reader *r, uint32_t position, bool write);
/* IR_NON_UNIFORM if the operand is so marked. */
uint32_t spirv_uniformity(struct reader *r, uint32_t position);
void spirv_set_handle(struct reader *r, const struct ir_type *type, struct ir_instr *path);

/* functions.c */
void spirv_index_functions(struct reader *r);
void spirv_translate_functions(struct reader *r);
void spirv_find_used_variables(struct reader *r);

/* synchronization.c: whether an SpvScope reaches other workgroups. */
bool spirv_scope_is_wide(uint32_t scope);

/* control_flow.c: translates the blocks from the current instruction to OpFunctionEnd. */
void spirv_translate_body(struct reader *r);

/* graphics.c */
void spirv_require_stage(struct reader *r, enum ir_stage stage);
