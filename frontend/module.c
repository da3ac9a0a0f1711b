/* module.c: the walk over a module's sections, and which family reads each instruction. */
#include "frontend/reader.h"

enum { HEADER_WORDS = 5, VERSION_WORD = 1, BOUND_WORD = 3 };

static const uint32_t *in_host_byte_order(struct reader *r, const uint32_t *words, size_t length)
{
    if (words[0] == SpvMagicNumber)
        return words;
    uint32_t *swapped = arena_new(r->scratch, uint32_t, length);
    for (size_t i = 0; i < length; i++)
        swapped[i] = __builtin_bswap32(words[i]);
    return swapped;
}

static void read_header(struct reader *r)
{
    const uint32_t *words = r->options->words;
    size_t size = r->options->size, length = size / sizeof *words;
    if (!length || (words[0] != SpvMagicNumber && __builtin_bswap32(words[0]) != SpvMagicNumber))
        invalid(r, "not a SPIR-V module: it does not start with the magic number");
    if (size > SPIRV_MAX_BYTES)
        unsupported(r, "the module is larger than the limit of %u MiB", SPIRV_MAX_BYTES >> 20);
    r->at = length;
    if (length < HEADER_WORDS || size % sizeof *words)
        invalid(r, "the module is truncated: it ends inside %s",
                length < HEADER_WORDS ? "the header" : "a word");

    r->module_words = words = in_host_byte_order(r, words, length);
    r->module_length = length;

    /* A later 1.x adds only what its capabilities and opcodes announce. */
    r->at = VERSION_WORD;
    r->module->version = words[VERSION_WORD];
    if (r->module->version >> 16 != 1)
        unsupported(r, "SPIR-V version %u.%u is not supported", r->module->version >> 16,
                    r->module->version >> 8 & 0xff);

    r->at = BOUND_WORD;
    r->bound = words[BOUND_WORD];
    if (r->bound > SPIRV_MAX_ID_BOUND)
        unsupported(r, "the id bound of %u is above the limit of %u", r->bound, SPIRV_MAX_ID_BOUND);
    r->ids = arena_new_zeroed(r->scratch, struct id *, r->bound);
}

void spirv_read_anywhere(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpNop: break;
    case SpvOpUndef: spirv_read_constant(r); break;
    case SpvOpVariable: spirv_read_variable(r); break;
    case SpvOpLine:
    case SpvOpNoLine: spirv_read_debug(r); break;
    case SpvOpExtInst:
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS: spirv_read_extended(r); break;
    default:
        if (!r->options->declarations_only)
            spirv_refuse_opcode(r);
    }
}

static void read_declaration(struct reader *r)
{
    switch (spirv_opcode_info(r->opcode)->family) {
    case SPIRV_FAMILY_DEBUG: spirv_read_debug(r); break;
    case SPIRV_FAMILY_ANNOTATION: spirv_read_annotation(r); break;
    case SPIRV_FAMILY_TYPE: spirv_read_type(r); break;
    case SPIRV_FAMILY_CONSTANT: spirv_read_constant(r); break;
    default:
        if (r->opcode == SpvOpExecutionMode || r->opcode == SpvOpExecutionModeId)
            vec_push(r->scratch, &r->execution_modes, r->at);
        else
            spirv_read_anywhere(r);
    }
}

static void read_operation(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpVariable: spirv_read_anywhere(r); return;
    case SpvOpPhi: spirv_read_phi(r); return;
    case SpvOpFunctionCall: spirv_read_call(r); return;
    case SpvOpExpectKHR: spirv_read_composite(r); return;
    case SpvOpAssumeTrueKHR: return;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: spirv_read_pointer_operation(r); return;
    case SpvOpDemoteToHelperInvocation:
    case SpvOpIsHelperInvocationEXT: spirv_read_graphics(r); return;
    default: break;
    }
    switch (spirv_opcode_info(r->opcode)->family) {
    case SPIRV_FAMILY_MEMORY: spirv_read_memory(r); break;
    case SPIRV_FAMILY_COMPOSITE: spirv_read_composite(r); break;
    case SPIRV_FAMILY_IMAGE: spirv_read_image(r); break;
    case SPIRV_FAMILY_ARITHMETIC: spirv_read_arithmetic(r); break;
    case SPIRV_FAMILY_GRAPHICS: spirv_read_graphics(r); break;
    case SPIRV_FAMILY_SYNCHRONIZATION: spirv_read_synchronization(r); break;
    case SPIRV_FAMILY_SUBGROUP: spirv_read_subgroup(r); break;
    default: spirv_read_anywhere(r);
    }
}

void spirv_read_instruction(struct reader *r)
{
    spirv_define(r, read_operation);
    spirv_spend(r, 0);
}

/* Reflection alone passes over what rests on a declaration that it left out. */
static bool is_omitted(struct reader *r)
{
    if (!spirv_opcode_info(r->opcode)->result_word)
        return false;
    for (uint32_t i = 1; i < r->length; i++) {
        if (names_id(r, i) && kind_at(r, i) <= ID_IGNORED)
            return true;
    }
    return false;
}

static void read_declarations(struct reader *r)
{
    for (; r->opcode != SpvOpFunction; advance(r)) {
        if (!spirv_complete_pointer_type(r) && (!r->options->declarations_only || !is_omitted(r)))
            spirv_define(r, read_declaration);
    }
}

struct spirv_module *spirv_read(struct arena *arena, struct arena *scratch,
                                const struct spirv_options *options)
{
    struct reader *r = &(struct reader){
        .options = options,
        .arena = arena,
        .scratch = scratch,
        .module = arena_new_zeroed(arena, struct spirv_module, 1),
        .opcode = SpvOpMax,
    };
    read_header(r);
    seek(r, HEADER_WORDS);
    spirv_read_preamble(r);
    read_declarations(r);
    spirv_index_functions(r);
    spirv_apply_execution_modes(r);
    if (options->declarations_only)
        spirv_find_used_variables(r);
    else
        spirv_translate_functions(r);
    spirv_collect_variables(r);
    return r->module;
}
