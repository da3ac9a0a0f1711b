/* spirv.c: assembling, validating and optimizing SPIR-V with SPIRV-Tools. */
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "cli/shader/tools.h"
#include "cli/support/tool.h"

static struct place at_word(struct place place, size_t word)
{
    place.has_offset = true;
    place.spirv_offset = 4 * word;
    return place;
}

/* The tools put the offending instruction on a second line. */
static const char *one_line(const char *message)
{
    char *text = duplicate(message, strlen(message)), *to = text;
    for (const char *from = message; *from;) {
        size_t gap = *from == '\n' ? strspn(from, "\n ") : 0;
        from += gap;
        if (*from)
            *to++ = gap ? ' ' : *from++;
    }
    *to = 0;
    return text;
}

struct bytes spirv_assemble(const struct shader *shader, uint32_t spirv_version)
{
    spv_target_env environment;
    spvParseTargetEnv(format("spv1.%u", SPIRV_MINOR(spirv_version)), &environment);
    spv_context context = spvContextCreate(environment);
    spv_binary binary = NULL;
    spv_diagnostic problem = NULL;
    if (spvTextToBinary(context, shader->source.data, shader->source.size, &binary, &problem))
        fail_at(line_within(shader->place, problem ? (unsigned)problem->position.line + 1 : 1),
                "%s", problem ? one_line(problem->error) : "this is not SPIR-V assembly");
    struct bytes module = { duplicate(binary->code, 4 * binary->wordCount), 4 * binary->wordCount };
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}

void spirv_check_framing(struct bytes module, struct place place)
{
    uint32_t *words = (uint32_t *)module.data;
    size_t count = module.size / 4;
    if (count && words[0] == __builtin_bswap32(SpvMagicNumber))
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    if (!count || words[0] != SpvMagicNumber)
        fail_at(at_word(place, 0), "this is not SPIR-V: it does not start with the magic number");
    if (count <= SPIRV_HEADER_WORDS || module.size % 4)
        fail_at(at_word(place, count), "the module is truncated");
    for (size_t at = SPIRV_HEADER_WORDS, length; at < count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if (length == 0)
            fail_at(at_word(place, at), "an instruction has a length of zero");
        if (length > count - at)
            fail_at(at_word(place, at),
                    "the module is truncated: this instruction has %zu words, and %zu are left",
                    length, count - at);
    }
}

/* The validator counts instructions from 1, and gives 0 for a fault that it finds at the end. */
static struct place at_instruction(struct place place, const uint32_t *words, size_t count,
                                   size_t instruction)
{
    size_t at = SPIRV_HEADER_WORDS;
    for (size_t i = 1; i < instruction && at < count; i++)
        at += words[at] >> SpvWordCountShift;
    return at_word(place, instruction ? at : count);
}

/* Whether the tools' grammar lacks an instruction or an enumerant that the module uses.
 * Their rules for debug information also lag behind compilers', and it has no effect on a run. */
static bool is_unknown_to_tools(const char *error)
{
    if (!strncmp(error, "NonSemantic.", 12))
        return true;
    return !strncmp(error, "Invalid ", 8) &&
           (strstr(error, "opcode: ") || strstr(error, " operand: ") ||
            strstr(error, "has invalid mask component") || strstr(error, "instruction number"));
}

void spirv_validate(struct bytes module, struct place place)
{
    static const spv_target_env environments[NEWEST_SPIRV_MINOR + 1] = {
        SPV_ENV_VULKAN_1_1,           SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1,
        SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3,
    };
    uint32_t *words = (uint32_t *)module.data;
    size_t count = module.size / 4;
    if (SPIRV_MINOR(words[1]) > NEWEST_SPIRV_MINOR)
        return;
    /* The source language means nothing to a driver, and is what most often makes a module new. */
    for (size_t at = SPIRV_HEADER_WORDS; at + 1 < count; at += words[at] >> SpvWordCountShift)
        if ((words[at] & SpvOpCodeMask) == SpvOpSource && words[at] >> SpvWordCountShift > 1 &&
            words[at + 1] > SpvSourceLanguageHLSL)
            words[at + 1] = SpvSourceLanguageUnknown;

    spv_context context = spvContextCreate(environments[SPIRV_MINOR(words[1])]);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spv_diagnostic problem = NULL;
    if (spvValidateWithOptions(context, options, &(spv_const_binary_t){ words, count }, &problem) &&
        problem && !is_unknown_to_tools(problem->error))
        fail_at(at_instruction(place, words, count, problem->position.index), "invalid SPIR-V: %s",
                one_line(problem->error));
    spvDiagnosticDestroy(problem);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
}

struct bytes spirv_optimize(struct bytes module, string_list flags, struct place place)
{
    string_list command = { 0 };
    APPEND(command, "spirv-opt");
    FOR_EACH (flag, flags)
        APPEND(command, *flag);
    APPEND(command, "-");
    APPEND(command, "-o");
    APPEND(command, TOOL_OUTPUT_PATH);
    struct tool_result result = run_bounded_tool(command, NULL, module);
    if (!result.succeeded)
        fail_at(place, "spirv-opt: %s", one_line(result.messages));
    return result.output;
}
