#include "cli/shader/inputs.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "cli/data/layout.h"
#include "cli/shader/tools.h"

enum { MAX_LOCATIONS = 256 };

/* What is known of an id. */
struct fact {
    const char *name;
    bool has_location, is_input;
    uint32_t location;
    const struct heddle_type *type; /* at each location, of a type or of what it points to */
    uint32_t count;                 /* a type's locations, or a constant's value */
};

struct facts {
    struct fact *of;
    uint32_t bound;
};

/* Operands that are missing or out of range all lead to id 0, which nothing uses. */
static struct fact *operand(struct facts facts, const uint32_t *words, uint32_t position)
{
    bool valid = position < *words >> SpvWordCountShift && words[position] < facts.bound;
    return &facts.of[valid ? words[position] : 0];
}

static void inherit(struct fact *to, const struct fact *from, uint32_t times)
{
    to->type = from->type;
    to->count = times > MAX_LOCATIONS || from->count > MAX_LOCATIONS ? 0 : from->count * times;
}

static void learn(struct facts facts, const uint32_t *words)
{
    uint32_t length = *words >> SpvWordCountShift, opcode = *words & SpvOpCodeMask;
    struct fact *first = operand(facts, words, 1), *second = operand(facts, words, 2);
    uint32_t third = length > 3 ? words[3] : 0;
    if (length < 3)
        return;
    if (opcode == SpvOpName) {
        first->name = duplicate(words + 2, 4 * (length - 2));
    } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationLocation) {
        first->has_location = true;
        first->location = third;
    } else if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) {
        enum heddle_type_kind integer = third ? HEDDLE_TYPE_INT : HEDDLE_TYPE_UINT;
        first->type = scalar_type(opcode == SpvOpTypeInt ? integer : HEDDLE_TYPE_FLOAT,
                                  words[2] == 64 ? 8 : 4);
        first->count = 1;
    } else if (opcode == SpvOpTypeVector && second->type && third <= 4) {
        first->type = vector_type(second->type, third);
        first->count = 1;
    } else if (opcode == SpvOpTypeMatrix) {
        inherit(first, second, third);
    } else if (opcode == SpvOpTypeArray) {
        inherit(first, second, operand(facts, words, 3)->count);
    } else if (opcode == SpvOpTypePointer) {
        inherit(first, operand(facts, words, 3), 1);
    } else if (opcode == SpvOpConstant) {
        second->count = third;
    } else if (opcode == SpvOpVariable) {
        inherit(second, first, 1);
        second->is_input = third == SpvStorageClassInput;
    }
}

static const uint32_t *find_entry_point(const struct stage *stage)
{
    FOR_EACH_INSTRUCTION (words, stage->shader->code)
        if ((*words & SpvOpCodeMask) == SpvOpEntryPoint &&
            words[1] + HEDDLE_STAGE_VERTEX == stage->reflection->entry_point.stage &&
            !strcmp((const char *)&words[3], stage->entry_point))
            return words;
    return NULL;
}

static const uint32_t *find_mode(const struct stage *stage, uint32_t mode)
{
    const uint32_t *entry = find_entry_point(stage);
    FOR_EACH_INSTRUCTION (words, stage->shader->code)
        if (entry && (*words & SpvOpCodeMask) == SpvOpExecutionMode &&
            *words >> SpvWordCountShift > 2 && words[1] == entry[2] && words[2] == mode)
            return words;
    return NULL;
}

bool stage_has_mode(const struct stage *stage, uint32_t mode)
{
    return find_mode(stage, mode);
}

uint32_t stage_mode_operand(const struct stage *stage, uint32_t mode, uint32_t absent)
{
    const uint32_t *words = find_mode(stage, mode);
    return words && *words >> SpvWordCountShift > 3 ? words[3] : absent;
}

stage_input_list stage_inputs(const struct stage *stage)
{
    struct bytes module = stage->shader->code;
    uint32_t bound = ((const uint32_t *)module.data)[SPIRV_BOUND_WORD];
    struct facts facts = { allocate((size_t)bound + 1, sizeof(struct fact)), bound };
    const uint32_t *entry = find_entry_point(stage);
    FOR_EACH_INSTRUCTION (words, module)
        learn(facts, words);
    stage_input_list inputs = { 0 };
    uint32_t first_listed = 4 + (uint32_t)strlen(stage->entry_point) / 4;
    for (uint32_t at = first_listed; entry && at < *entry >> SpvWordCountShift; at++) {
        const struct fact *variable = operand(facts, entry, at);
        for (uint32_t i = 0; variable->is_input && variable->has_location && i < variable->count;
             i++)
            APPEND(inputs, (struct stage_input){ variable->name ? variable->name : "",
                                                 variable->location + i, variable->type });
    }
    return inputs;
}
