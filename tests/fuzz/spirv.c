/* A module compiles to valid IR and machine code, or gets exactly one error. */
#include <string.h>

#include "tests/frontend/modules.h"
#include "tests/fuzz/target.h"

bool accepted;

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned number);

static struct module copy_of(const uint8_t *data, size_t size)
{
    return (struct module){ memcpy(malloc(size), data, size), size };
}

/* Most of libFuzzer's own changes shift the words, which the first checks refuse. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned number)
{
    if (number % 4 == 0 || size / 4 <= HEADER_WORDS)
        return LLVMFuzzerMutate(data, size, max_size);
    struct module module = copy_of(data, size);
    module_mutate(module, (unsigned short[]){ 0x330e, number, number >> 16 });
    memcpy(data, module.words, size);
    free(module.words);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct module module = copy_of(data, size);
    struct messages messages;
    struct heddle_shader_info info = module_request(module, &messages);
    accepted = compile_fully(&info);
    REQUIRE(messages.errors == !accepted && messages.fault != HEDDLE_FAULT_INTERNAL, messages.text);

    info = module_request(module, &messages);
    struct heddle_reflection *reflection = heddle_reflect(&info);
    REQUIRE(messages.errors == !reflection, messages.text);
    if (reflection)
        free(heddle_reflection_json(reflection));
    heddle_reflection_destroy(reflection);
    free(module.words);
    return 0;
}
