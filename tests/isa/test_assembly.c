/* Encoding, the assembler and the disassembler. */
#include <stdio.h>

#include "tests/isa/programs.h"

#define WORD(opcode, dst, a, b, c)                                                                 \
    ((opcode) | (dst) << 7 | (a) << 14 | (uint64_t)(b) << 32 | (uint64_t)(c) << 39)

static void expect_word(const char *line, uint64_t expected)
{
    char text[200];
    snprintf(text, sizeof text, ".storage a, 0, 0\n.storage b, 0, 1\nnop\nhere: %s\nend", line);
    struct heddle_program *program = assemble(text);
    assert_int_equal(program->code[1] & ~0x1fe00000ULL, expected);
    free(program);
}

/* Worked out from the manual, since a wrong table would agree with itself. */
static void words_match_the_manual(void **state)
{
    (void)state;
    expect_word("v_fmad v1, -v2, |s3|, 1.0",
                WORD(41, 1, 2, 67, 124) | 1ULL << 30 | 1ULL << 47 | 0x3f80ULL << 48);
    expect_word("v_iadd v63, lane, -2", WORD(52, 63, 121, 123, 122) | 0x3ffeULL << 50);
    expect_word("s_iadd s1, exec, 0x12345678", WORD(17, 65, 120, 0, 0) | 0x1234567820000000);
    expect_word("load v4, b[3][v5 + s6 + 8200]",
                WORD(81, 4, 5, 3, 70) | 1ULL << 29 | 1ULL << 30 | 2ULL << 46 | 1ULL << 57);
    expect_word("loop s2, here", WORD(15, 122, 66, 122, 122) | 1ULL << 46);
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 32;
}

static struct isa_instruction random_legal_instruction(uint64_t *state, unsigned opcode)
{
    static const uint8_t operands[] = { ISA_V0,   ISA_S0 - 1, ISA_S0,   ISA_EXEC - 1,
                                        ISA_EXEC, ISA_LANE,   ISA_ZERO, ISA_IMM };
    static const uint8_t slots[] = { 0, 1, ISA_SLOT_SCRATCH, ISA_SLOT_SHARED };
    static const uint32_t masks[] = { 0, 7, 127, 0xfffc0000, 0xff800000, 0x7f800001, ~0U, ~0U };
    struct isa_instruction in = { opcode };
    do {
        in.dst = operands[next_random(state) % LENGTH(operands)];
        for (int i = 0; i < 3; i++)
            in.sources[i] = operands[next_random(state) % LENGTH(operands)];
        in.neg = isa_info[opcode].modifiers ? next_random(state) % 8 : 0;
        in.abs = isa_info[opcode].modifiers ? next_random(state) % 8 : 0;
        in.slot = slots[next_random(state) % LENGTH(slots)];
        in.imm = next_random(state) & masks[next_random(state) % LENGTH(masks)];
        in.imm = next_random(state) % 8 ? in.imm : -in.imm;
        in.offset = next_random(state) % 2 ? next_random(state) & ISA_MAX_OFFSET : 0;
        in.target = next_random(state) % ISA_OP_COUNT;
        if (opcode == ISA_OP_SIZE)
            in.offset %= 16;
        if (isa_info[opcode].form == ISA_FORM_TEXTURE) {
            in.slot = 2;
            in.a = ISA_V0 + next_random(state) % ISA_VECTOR_REGISTERS;
            in.offset = next_random(state) & (opcode == ISA_OP_GATHER ? 0x03031f0f : 0x031f0f);
        }
    } while (isa_check(&in));
    return in;
}

static void expect_round_trip(const struct heddle_program *program)
{
    char *text = isa_disassemble(program);
    struct heddle_program *again = assemble(text);
    expect_same_program(program, again);
    free(again);
    free(text);
}

static void every_instruction_survives_the_round_trip(void **state)
{
    (void)state;
    enum { COUNT = 200 * ISA_OP_COUNT + 1 };
    struct heddle_program *program = isa_program_create(COUNT, 4, 0);
    program->slots[2].kind = HEDDLE_SLOT_SAMPLED_IMAGE;
    program->slots[3].kind = HEDDLE_SLOT_SAMPLER;
    uint64_t random = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        struct isa_instruction in = random_legal_instruction(&random, i % ISA_OP_COUNT), decoded;
        program->code[i] = isa_encode(&in);
        assert_true(isa_decode(program->code[i], &decoded));
        for (int source = 0; source < 3; source++) {
            if (isa_info[in.opcode].uses >> source & 1 && in.sources[source] == ISA_IMM)
                assert_int_equal(decoded.imm, in.imm);
        }
    }
    assert_true(isa_link(program->code, COUNT));
    program->workgroup_size[0] = program->workgroup_size[1] = program->workgroup_size[2] = 1;
    program->vector_registers = ISA_VECTOR_REGISTERS;
    program->scalar_registers = ISA_SCALAR_REGISTERS;
    expect_round_trip(program);
    free(program);
}

static void directives_describe_the_program(void **state)
{
    (void)state;
    struct heddle_program *program = assemble(FULL_PROGRAM);
    assert_memory_equal(program->workgroup_size, ((uint32_t[]){ 8, 4, 1 }), 12);
    assert_int_equal(program->vector_registers, 9);
    assert_int_equal(program->scalar_registers, 3);
    assert_int_equal(program->shared_bytes, 256);
    assert_int_equal(program->scratch_bytes, 16);
    assert_int_equal(program->push_constant_bytes, 12);
    assert_int_equal(program->origins[1], 17);
    assert_string_equal(program->interface, "x { values float[] }\nsecond line\n");

    const struct heddle_slot slots[] = {
        { HEDDLE_SLOT_STORAGE_BUFFER, 0, 1, 1, "x" },
        { HEDDLE_SLOT_STORAGE_BUFFER, 2, 3, 0, "many" },
        { HEDDLE_SLOT_UNIFORM_BUFFER, 1, 0, 4, "four" },
        { HEDDLE_SLOT_PUSH_CONSTANTS, 0, 0, 1 },
        { HEDDLE_SLOT_CONSTANT_DATA, 0, 0, 1 },
    };
    assert_int_equal(program->slot_count, LENGTH(slots));
    assert_memory_equal(program->slots, slots, sizeof slots);
    assert_int_equal(program->constant_data_bytes, 12);
    assert_memory_equal(program->constant_data, ((uint32_t[]){ 1, 0x3fc00000, -1 }), 12);
    expect_round_trip(program);
    free(program);
}

static void names_from_shaders_cannot_break_the_text(void **state)
{
    (void)state;
    static const char *const names[] = { "twin", "twin", "shared", "a b\nend", "slot0", "9" };
    struct heddle_program *program = isa_program_create(1, LENGTH(names), 0);
    program->workgroup_size[0] = program->workgroup_size[1] = program->workgroup_size[2] = 1;
    for (size_t i = 0; i < LENGTH(names); i++)
        snprintf(program->slots[i].name, sizeof program->slots[i].name, "%s", names[i]);

    char *text = isa_disassemble(program);
    struct heddle_program *again = assemble(text);
    assert_int_equal(again->slot_count, LENGTH(names));
    assert_int_equal(again->instruction_count, 1);
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_string_equal(again->slots[i].name, i ? "" : "twin");
    free(again);
    free(text);
    free(program);
}

static void made_up_names_are_dropped_wherever_they_stand(void **state)
{
    (void)state;
    struct heddle_program *program =
        assemble(".storage slot1, 0, 0\n.storage slot1_sums, 0, 1\n.storage slot, 0, 2\nend\n");
    assert_string_equal(program->slots[0].name, "");
    assert_string_equal(program->slots[1].name, "slot1_sums");
    assert_string_equal(program->slots[2].name, "slot");
    expect_round_trip(program);
    free(program);
}

static void spellings_that_mean_the_same(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        { "a: v_mov v0, 1\njump a\n", "\xef\xbb\xbf"
                                      "a:\r\n\tv_mov\tv0 ,1 ; note\r\n\r\n  jump a // more" },
        { "nop\nend\n", "# title\rnop\rend" },
        { "v_fadd v0, v0, 2.0\nend", "v_fadd v0, v0, 2\nend" },
        { "v_fadd v0, v0, 0.001\nend", "v_fadd v0, v0, 1E-3\nend" },
        { "v_iadd v0, v0, 10\nend", "v_iadd v0, v0, 010\nend" },
        { "v_or v0, zero, 0x3f8ccccd\nend", "v_mov v0, 1.1\nend" },
        { "load v0, shared[v1 + s2 + 30 + 2]\nend", "load v0, shared[0x1e+s2+2+v1]\nend" },
    };
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        struct heddle_program *plain = assemble(pairs[i][0]), *other = assemble(pairs[i][1]);
        expect_same_program(plain, other);
        free(plain);
        free(other);
    }
}

#define IMAGES ".sampled_image t, 0, 0\n.sampler s, 0, 1\n"

static void errors_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const struct {
        const char *text, *cause;
        uint32_t line;
    } cases[] = {
        { "; nothing\n", "no instructions", 0 },
        { "nop\r\nv_add v0, v0, v0\r\nend", "unknown instruction 'v_add'", 2 },
        { "v_iadd v0, v1\nend", "expected ',', found the end of the line", 1 },
        { "v_mov v0, v1, v2\nend", "expected the end of the line, found ','", 1 },
        { IMAGES "sample v0.gr, t, v0.u\nend", "some of rgba in that order", 3 },
        { IMAGES "sample v0.r, t, v0.vl\nend", "must start with u", 3 },
        { IMAGES "sample v62.rgb, t, v0.u\nend", "goes past v63", 3 },
        { IMAGES "sample v0.r, t, v0.uv, cube\nend", "needs u, v and w", 3 },
        { IMAGES "sample v0.r, t, v0.uv, sphere\nend", "found 'sphere'", 3 },
        { IMAGES "fetch v0.r, s, v0.u\nend", "fetch needs a sampled image", 3 },
        { IMAGES "size s0, t, 4\nend", "the words 0 to 3", 3 },
        { ".sampled_image t, 0, 0\ngather v0.r, t, v0.uv\nend", "needs a sampler", 2 },
        { "v_mov v64, 0\nend", "there is no v64: the last is v63", 1 },
        { "v_mov r0, 0\nend", "expected a register, found 'r0'", 1 },
        { "v_mov s0, 0\nend", "must be a vector register", 1 },
        { "s_iadd s0, v0, 1\nend", "cannot read a vector register", 1 },
        { "v_iadd v0, -v0, 1\nend", "only float instructions", 1 },
        { "v_imad v0, v0, 2, 3\nend", "two different constants", 1 },
        { "v_fmad v0, v0, 1.1, v1\nend", "more than 14 bits", 1 },
        { "s_mov s0, 4294967296\nend", "does not fit in 32 bits", 1 },
        { "s_mov s0, 1e39\nend", "too large for a float", 1 },
        { "s_mov s0, 12x\nend", "'12x' is not an integer", 1 },
        { "a: b_ult s0, 128, a\nend", "from 0 to 127", 1 },
        { "load v0, shared[v0 + 2]\nend", "multiple of 4", 1 },
        { "load v0, shared[v0 + -4]\nend", "cannot be negative", 1 },
        { "load v0, shared[v0 + v1]\nend", "must be scalar", 1 },
        { "load s0, shared[v0]\nend", "per-lane address", 1 },
        { "shuffle v1, v1, 3\nend", "cannot overwrite its data", 1 },
        { "load v0, x[0]\nend", "no buffer 'x'", 1 },
        { "s_get s0, time\nend", "expected a system value", 1 },
        { "nop\njump away\nend", "label 'away' is not defined", 2 },
        { "a: nop\n\na: end", "label 'a' is defined twice", 3 },
        { "jump a\na:", "has no instruction after it", 2 },
        { "end\nnop\n\n", "the last instruction must be", 2 },
        { ".workgroup_size 64, 17\nend", "from 1 to 1024 invocations", 1 },
        { ".shared 4\n.shared 8\nend", "given twice", 2 },
        { ".storage x, 0, 0\n.uniform x, 0, 1\nend", "declared twice", 2 },
        { ".storage push, 0, 0\nend", "reserved", 1 },
        { ".text\nend", "unknown directive .text", 1 },
        { "nop\n\xe2\x80\x9c end", "found byte 0xe2", 2 },
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct isa_error error;
        assert_null(isa_assemble(cases[i].text, strlen(cases[i].text), &error));
        if (!strstr(error.text, cases[i].cause) || error.line != cases[i].line)
            fail_msg("%s\ngave line %u: %s", cases[i].text, error.line, error.text);
    }
}

/* The text is in an allocation of its own size, so that the sanitizers see any read past it. */
static void every_prefix_is_valid_or_refused(void **state)
{
    (void)state;
    for (size_t size = 1; size < sizeof FULL_PROGRAM; size++) {
        char *text = memcpy(malloc(size), FULL_PROGRAM, size);
        struct isa_error error = { 0 };
        struct heddle_program *program = isa_assemble(text, size, &error);
        assert_true(program ? isa_program_validate(program, &error) : *error.text);
        free(program);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_match_the_manual),
        cmocka_unit_test(every_instruction_survives_the_round_trip),
        cmocka_unit_test(directives_describe_the_program),
        cmocka_unit_test(names_from_shaders_cannot_break_the_text),
        cmocka_unit_test(made_up_names_are_dropped_wherever_they_stand),
        cmocka_unit_test(spellings_that_mean_the_same),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(every_prefix_is_valid_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
