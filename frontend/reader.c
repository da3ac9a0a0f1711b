/* reader.c: errors, strings and the table of ids. */
#include "frontend/reader.h"

#include "ir/arith.h"

void spirv_fail(struct reader *r, enum diag_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *cause = arena_vprintf(r->scratch, format, args);
    va_end(args);

    const char *name = spirv_opcode_info(r->opcode)->name;
    diag_fail(r->arena->diag, status, r->at * sizeof(uint32_t), "%s%s%s", name ? name : "",
              name ? ": " : "", cause);
}

void spirv_refuse_opcode(struct reader *r)
{
    if (spirv_opcode_info(r->opcode)->name)
        unsupported(r, "is not supported in this place in a Vulkan shader");
    unsupported(r, "opcode %u is unknown", r->opcode);
}

void spirv_refuse_length(struct reader *r)
{
    if (r->at >= r->module_length)
        invalid(r, "the module is truncated: it ends inside a function or before the first");
    if (!r->length)
        invalid(r, "the word count is zero");
    invalid(r, "the module is truncated: the instruction has %u words, and %u remain", r->length,
            r->module_length - r->at);
}

static const char *const kind_names[] = {
    [ID_IGNORED] = "a result with no value",
    [ID_UNLISTED] = "missing from the entry point's interface",
    [ID_STRING] = "a string",
    [ID_IMPORT] = "an instruction set",
    [ID_DEBUG_SOURCE] = "a debug source",
    [ID_VOID_TYPE] = "the void type",
    [ID_TYPE] = "a data type",
    [ID_POINTER_TYPE] = "a pointer type",
    [ID_FUNCTION_TYPE] = "a function type",
    [ID_VALUE] = "a value",
    [ID_HANDLE] = "an image or sampler",
    [ID_POINTER] = "a pointer",
    [ID_TEXEL_POINTER] = "a texel pointer",
    [ID_FUNCTION] = "a function",
    [ID_BLOCK] = "a label",
};

void spirv_refuse_id(struct reader *r, uint32_t position, enum id_kind wanted)
{
    uint32_t number = word(r, position);
    const struct id *id = spirv_mention(r, position);
    if (id->kind == ID_UNDEFINED || id == r->result)
        invalid(r, "%%%u is used before it is defined", number);
    if (id->hidden)
        invalid(r, "the definition of %%%u does not dominate this use", number);
    invalid(r, "%%%u is %s, where %s is needed", number, kind_names[id->kind], kind_names[wanted]);
}

const char *spirv_name_or_number(struct reader *r, const char *name, uint32_t number)
{
    return name ? name : arena_printf(r->scratch, "number %u (unknown to this build)", number);
}

void spirv_spend(struct reader *r, size_t work)
{
    r->work += work;
    if (r->work > SPIRV_MAX_OPERATIONS || r->shader->value_count > SPIRV_MAX_OPERATIONS)
        unsupported(r, "the shader is larger than the limit of %u scalar operations",
                    SPIRV_MAX_OPERATIONS);
}

/* A string's first byte is the lowest of its word. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are read in place");

const char *spirv_string(struct reader *r, uint32_t position)
{
    word(r, position);
    const char *text = (const char *)&r->words[position];
    if (!memchr(text, '\0', (r->length - position) * sizeof(uint32_t)))
        invalid(r, "a string has no end");
    return text;
}

const char *spirv_keep(struct reader *r, const char *text)
{
    return text && *text ? arena_copy(r->arena, text, strlen(text) + 1) : NULL;
}

struct id *spirv_mention(struct reader *r, uint32_t position)
{
    uint32_t number = word(r, position);
    if (!number || number >= r->bound)
        invalid(r, "id %u is not between 0 and the module's bound of %u", number, r->bound);
    if (!r->ids[number])
        r->ids[number] = arena_new_zeroed(r->scratch, struct id, 1);
    return r->ids[number];
}

struct id *spirv_claim(struct reader *r, uint32_t position)
{
    struct id *id = spirv_mention(r, position);
    if (id->kind != ID_UNDEFINED)
        invalid(r, "%%%u is defined twice", word(r, position));
    return id;
}

/* Arithmetic flushes denormals by itself, but these may only pass an operand on or set its sign. */
static void flush_result(struct reader *r, const struct value *result)
{
    bool may_copy = r->opcode == SpvOpFNegate || r->opcode == SpvOpExtInst ||
                    r->opcode == SpvOpGroupNonUniformFMin || r->opcode == SpvOpGroupNonUniformFMax;
    if (!may_copy || class_of(result->type) != CLASS_FLOAT || result->type->widths != 32)
        return;
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->scalars[i] =
            ir_op(&r->b, IR_OP_FMUL, result->scalars[i], ir_const(r->shader, 32, arith_as_bits(1)));
}

void spirv_define(struct reader *r, void (*read)(struct reader *r))
{
    uint32_t position = r->opcode == SPIRV_OP_EXT_INST_WITH_FORWARD_REFS
                            ? 2
                            : spirv_opcode_info(r->opcode)->result_word;
    struct id *result = r->result = position ? spirv_claim(r, position) : NULL;
    if (!result) {
        read(r);
        return;
    }
    result->kind = ID_IGNORED;
    result->type_number = position == 2 ? r->words[1] : 0;
    result->hidden = true;
    r->b.exact = r->all_exact || result->no_contraction;
    read(r);
    if (r->has_other_widths && result->kind == ID_VALUE)
        spirv_fit_result(r, &result->value);
    if (r->must_flush && r->function && result->kind == ID_VALUE)
        flush_result(r, &result->value);
    result->hidden = false;
    r->result = NULL;
    if (r->function)
        vec_push(r->scratch, &r->locals, result);
}
