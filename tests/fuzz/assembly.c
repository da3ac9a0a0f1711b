/* Text gets one error, or gives a program whose text and binary both lead back to it. */
#include <string.h>

#include "tests/frontend/modules.h"
#include "tests/fuzz/target.h"

bool accepted;

static void require_same(struct heddle_program *program, const void *binary, size_t size,
                         const char *why)
{
    size_t size_again;
    REQUIRE(program, why);
    void *again = heddle_program_save(program, &size_again);
    REQUIRE(size_again == size && !memcmp(binary, again, size), why);
    free(again);
    heddle_program_destroy(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct messages messages;
    struct heddle_messenger messenger = messenger_into(&messages);
    struct heddle_program *program = heddle_assemble((const char *)data, size, messenger);
    accepted = program;
    REQUIRE(messages.errors == !accepted, messages.text);
    if (!program)
        return 0;

    char *text = heddle_disassemble(program);
    void *binary = heddle_program_save(program, &size);
    require_same(heddle_assemble(text, strlen(text), messenger), binary, size, text);
    require_same(heddle_program_load(binary, size, messenger), binary, size, messages.text);
    free(binary);
    free(text);
    heddle_program_destroy(program);
    return 0;
}
