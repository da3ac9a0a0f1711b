/* The binary container, and the validation of programs. */
#include "tests/isa/programs.h"

static void a_program_survives_saving(void **state)
{
    (void)state;
    struct isa_error error;
    struct heddle_program *program = assemble(FULL_PROGRAM);
    size_t size;
    void *file = isa_binary_save(program, &size);
    struct heddle_program *loaded = isa_binary_load(file, size, &error);
    assert_true(isa_is_binary(file, size));
    assert_false(isa_is_binary(FULL_PROGRAM, sizeof FULL_PROGRAM));
    assert_non_null(loaded);
    expect_same_program(program, loaded);
    free(loaded);
    free(file);
    free(program);
}

static void any_damage_is_refused(void **state)
{
    (void)state;
    struct isa_error error;
    struct heddle_program *program = assemble(FULL_PROGRAM);
    size_t size;
    uint8_t *file = isa_binary_save(program, &size);
    for (size_t i = 0; i < size; i++) {
        assert_null(isa_binary_load(file, i, &error));
        file[i] ^= 1 << i % 8;
        assert_null(isa_binary_load(file, size, &error));
        file[i] ^= 1 << i % 8;
    }
    free(file);
    free(program);
}

static void expect_refusal(struct heddle_program *program, const char *cause)
{
    struct isa_error error;
    size_t size;
    void *file = isa_binary_save(program, &size);
    assert_null(isa_binary_load(file, size, &error));
    if (!strstr(error.text, cause))
        fail_msg("expected '%s', got '%s'", cause, error.text);
    free(file);
}

#define EXPECT_REFUSAL(change, cause)                                                              \
    do {                                                                                           \
        struct heddle_program *program = assemble(FULL_PROGRAM);                                   \
        (void)(change);                                                                            \
        expect_refusal(program, cause);                                                            \
        free(program);                                                                             \
    } while (0)

static void a_good_checksum_does_not_excuse_a_bad_program(void **state)
{
    (void)state;
    EXPECT_REFUSAL(program->isa_hash++, "is for instruction set");
    EXPECT_REFUSAL(program->workgroup_size[2] = 0x80000000, "invocations");
    EXPECT_REFUSAL(program->subgroup_size = 12, "subgroup size");
    EXPECT_REFUSAL(program->vector_registers = 2, "instruction 1 uses more registers");
    EXPECT_REFUSAL(program->scalar_registers = 57, "more registers than a warp can have");
    EXPECT_REFUSAL(program->slot_count = 4, "instruction 2 names a slot");
    EXPECT_REFUSAL(program->slots[1].kind = 99, "slot 1 is malformed");
    EXPECT_REFUSAL(memset(program->slots[0].name, 'x', sizeof program->slots->name), "malformed");
    EXPECT_REFUSAL(program->code[0] |= 127, "instruction 0 is not a legal instruction");
    EXPECT_REFUSAL(program->code[6] |= 1ULL << 60, "branches out");
    EXPECT_REFUSAL(program->instruction_count--, "runs off the end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_survives_saving),
        cmocka_unit_test(any_damage_is_refused),
        cmocka_unit_test(a_good_checksum_does_not_excuse_a_bad_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
