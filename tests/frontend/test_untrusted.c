/* Whatever the bytes, the compiler succeeds or sends exactly one error. The arguments are valid
 * modules to damage. HEDDLE_MUTATIONS sets how many mutants each gets, and HEDDLE_SEED which. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#include "tests/frontend/modules.h"

static char **paths;

static void expect_one_located_error(struct module module, const char *cause)
{
    struct messages messages;
    struct heddle_shader_info info = module_request(module, &messages);
    assert_null(heddle_shader_create(&info));
    assert_int_equal(messages.errors, 1);
    assert_true(messages.offset <= module.size);
    if (!strstr(messages.text, cause))
        fail_msg("expected \"%s\" in \"%s\"", cause, messages.text);
}

static void intact_modules_compile_in_either_byte_order(void **state)
{
    (void)state;
    for (char **path = paths; *path; path++) {
        struct module module = module_read(*path);
        char *texts[2];
        for (int swapped = 0; swapped < 2; swapped++) {
            struct messages messages;
            struct heddle_shader_info info = module_request(module, &messages);
            if (!compile_fully(&info))
                fail_msg("%s: %s", *path, messages.text);
            struct heddle_shader *shader = heddle_shader_create(&info);
            texts[swapped] = heddle_shader_print(shader);
            heddle_shader_destroy(shader);
            for (size_t i = 0; i < module.size / 4; i++)
                module.words[i] = __builtin_bswap32(module.words[i]);
        }
        assert_string_equal(texts[0], texts[1]);
        free(texts[0]);
        free(texts[1]);
        free(module.words);
    }
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    for (char **path = paths; *path; path++) {
        struct module whole = module_read(*path);
        for (size_t size = 4; size < whole.size; size += size < 64 ? 1 : 4) {
            struct module cut = { memcpy(malloc(size), whole.words, size), size };
            expect_one_located_error(cut, "truncated");
            free(cut.words);
        }
        free(whole.words);
    }
}

static unsigned long setting(const char *name, unsigned long fallback)
{
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 0) : fallback;
}

static void check_mutant(struct module mutant, bool optimize, const char *path,
                         unsigned long number)
{
    struct messages messages;
    struct heddle_shader_info info = module_request(mutant, &messages);
    info.debug.no_optimize = !optimize;
    bool compiled = compile_fully(&info);
    if (messages.errors != !compiled || messages.fault == HEDDLE_FAULT_INTERNAL)
        fail_msg("%s, mutant %lu: %u errors, the last: %s", path, number, messages.errors,
                 messages.text);

    info = module_request(mutant, &messages);
    struct heddle_reflection *reflection = heddle_reflect(&info);
    assert_int_equal(messages.errors, !reflection);
    if (reflection)
        free(heddle_reflection_json(reflection));
    heddle_reflection_destroy(reflection);
}

static void mutants_compile_or_are_refused(void **state)
{
    (void)state;
    unsigned long count = setting("HEDDLE_MUTATIONS", 1500), first = setting("HEDDLE_SEED", 0);
    for (char **path = paths; *path; path++) {
        struct module original = module_read(*path), mutant = module_read(*path);
        for (unsigned long number = first; number < first + count; number++) {
            unsigned short seed[3] = { 0x330e, number, number >> 16 };
            memcpy(mutant.words, original.words, original.size);
            for (uint32_t changes = 1 + nrand48(seed) % 4 / 2; changes; changes--)
                module_mutate(mutant, seed);
            check_mutant(mutant, number % 4, *path, number);
        }
        free(original.words);
        free(mutant.words);
    }
}

static void headers_are_checked(void **state)
{
    (void)state;
    static const struct {
        uint32_t word, value;
        const char *cause;
    } faults[] = {
        { 0, 0x23766572, "not a SPIR-V module" },
        { 1, 0x00020000, "version 2.0" },
        { 3, UINT32_MAX, "id bound" },
        { 3, 2, "bound of 2" },
        { HEADER_WORDS, SpvOpCapability, "word count is zero" },
        { HEADER_WORDS + 1, 60000, "capability number 60000" },
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct module module = module_read(paths[0]);
        module.words[faults[i].word] = faults[i].value;
        expect_one_located_error(module, faults[i].cause);
        free(module.words);
    }
    expect_one_located_error((struct module){ 0 }, "not a SPIR-V module");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intact_modules_compile_in_either_byte_order),
        cmocka_unit_test(headers_are_checked),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(mutants_compile_or_are_refused),
    };
    paths = argv + 1;
    return argc < 2 || cmocka_run_group_tests(tests, NULL, NULL);
}
