/* Text is refused, or gives a shader that the validator can judge. A valid one prints as text that
 * parses back to the same. */
#include <string.h>

#include "tests/fuzz/target.h"
#include "tests/ir/harness.h"

bool accepted;

struct trial {
    struct harness harness;
    const char *text;
};

static void parse_and_print(void *context)
{
    struct trial *trial = context;
    struct arena *arena = &trial->harness.arena;
    struct ir_shader *shader = ir_parse(arena, trial->text);
    harness_validate(&trial->harness, shader);
    accepted = true;
    const char *printed = ir_print(shader, arena);
    REQUIRE(!strcmp(printed, ir_print(ir_parse(arena, printed), arena)), printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct trial trial = { .text = text };
    accepted = false;
    enum diag_status status = harness_try(&trial.harness, parse_and_print);
    REQUIRE(accepted == (status == DIAG_OK) && status != DIAG_INTERNAL, trial.harness.error);
    free(text);
    return 0;
}
