/* The vector path that $HEDDLE_VECTORS names, against the definitions for one lane at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "backend-rtl/isa/special.h"
#include "backend-rtl/isa/texture.h"
#include "tests/sim/random_images.h"
#include "tests/sim/random_program.h"
#include "tests/sim/rig.h"

enum { LANES = 32, OPERANDS = 3, RESULTS = 4, GROUPS = 64, INVOCATIONS = GROUPS * LANES };
enum { SLOT_OPERANDS = 0, SLOT_RESULTS = 1, IMAGES = 256, ALL_BUT_ONE_LANE = ~(1 << 5) };

/* Runs an instruction on v1 to v3, with a lane left out, and stores v4 to v7. s0 is the workgroup.
 */
static const char program[] = ".workgroup_size 32\n"
                              ".storage in, 0, 0\n.storage out, 0, 1\n.storage unused, 0, 2\n"
                              ".sampled_image t[], 0, 3\n.sampler ts[], 0, 4\n"
                              "s_get s0, group_id_x\nv_imad v0, s0, 32, lane\nv_shl v0, v0, 4\n"
                              "load v1, in[v0]\nload v2, in[v0 + 4]\nload v3, in[v0 + 8]\n"
                              "s_iadd s0, s0, %u\ns_mov exec, %d\n%s\n"
                              "store v4, out[v0]\nstore v5, out[v0 + 4]\n"
                              "store v6, out[v0 + 8]\nstore v7, out[v0 + 12]\nend\n";

struct bench {
    struct rig rig;
    uint64_t seed;
    uint32_t (*operands)[RESULTS], (*results)[RESULTS];
};

static void open_bench(struct bench *bench)
{
    struct sim_options options = rig_options(1, (char *[]){ "emu" });
    rig_open(&bench->rig, &options);
    bench->seed = 1;
    bench->operands = (void *)rig_bind_buffer(&bench->rig, SLOT_OPERANDS, INVOCATIONS * 16);
    bench->results = (void *)rig_bind_buffer(&bench->rig, SLOT_RESULTS, INVOCATIONS * 16);
}

static void run(struct bench *bench, uint32_t first_image, const char *instruction)
{
    rig_load(&bench->rig, program, first_image, ALL_BUT_ONE_LANE, instruction);
    rig_add(&bench->rig, command_dispatch(GROUPS, 1, 1));
    assert_int_equal(rig_run(&bench->rig), DEVICE_DONE);
}

static bool is_active(uint32_t invocation)
{
    return (uint32_t)ALL_BUT_ONE_LANE >> invocation % LANES & 1;
}

#define DEFINITION_CASE(opcode, value)                                                             \
    case opcode:                                                                                   \
        *result = (value);                                                                         \
        return true;
#define SOURCE(name) (name)

static bool find_defined_result(enum isa_opcode opcode, uint32_t a, uint32_t b, uint32_t c,
                                uint32_t *result)
{
    switch (opcode) {
        ISA_VECTOR_RESULTS(DEFINITION_CASE, SOURCE)
        ISA_SPECIAL_RESULTS(DEFINITION_CASE, SOURCE)
    default: return false;
    }
}

/* The text of an instruction that leaves its result in v4. */
static void spell(enum isa_opcode opcode, char *text)
{
    const struct isa_info *info = &isa_info[opcode];
    bool compares = info->form == ISA_FORM_COMPARE;
    text = stpcpy(stpcpy(text, info->name), compares ? " s1" : " v4");
    for (unsigned source = 0; source < OPERANDS; source++) {
        if (info->uses >> source & 1)
            text = stpcpy(text, (const char *[]){ ", v1", ", v2", ", v3" }[source]);
    }
    stpcpy(text, compares ? "\nv_sel v4, 1, zero, s1" : "");
}

static void arithmetic(void **state)
{
    (void)state;
    struct bench bench;
    open_bench(&bench);
    for (enum isa_opcode opcode = 0; opcode < ISA_OP_COUNT; opcode++) {
        uint32_t expected;
        char text[128];
        if (!find_defined_result(opcode, 0, 0, 0, &expected))
            continue;
        for (uint32_t i = 0; i < INVOCATIONS * OPERANDS; i++)
            bench.operands[i / OPERANDS][i % OPERANDS] = random_value(&bench.seed);
        spell(opcode, text);
        run(&bench, 0, text);
        for (uint32_t i = 0; i < INVOCATIONS; i++) {
            const uint32_t *in = bench.operands[i];
            find_defined_result(opcode, in[0], in[1], in[2], &expected);
            if (is_active(i) && bench.results[i][0] != expected)
                fail_msg("%s of %08x %08x %08x gives %08x, not %08x", text, in[0], in[1], in[2],
                         bench.results[i][0], expected);
        }
    }
    rig_close(&bench.rig);
}

/* Of the `bind` commands that are waiting. */
static void *bound_memory(struct rig *rig, uint32_t slot)
{
    const struct device_record *command = rig->commands;
    while (command_bind_get_slot(*command) != slot)
        command++;
    return rig_words(rig, command_bind_get_address(*command));
}

static void expect_texels(const struct bench *bench, const struct isa_instruction *in,
                          const struct device_record *images, const struct device_record *samplers)
{
    const struct device *device = bench->rig.device;
    for (uint32_t i = 0; i < INVOCATIONS; i++) {
        const uint32_t *operands = bench->operands[i];
        uint32_t expected[RESULTS];
        struct texture_job job = texture_prepare(in, images[i / LANES], samplers[i / LANES],
                                                 device->mapped, device->config.memory_bytes);
        texture_run(&job, (struct texture_operands){ operands[0], operands[1], .lod = operands[2] },
                    expected);
        if (is_active(i))
            assert_memory_equal(bench->results[i], expected, sizeof expected);
    }
}

/* In every fourth workgroup, all lanes get the same operands, but for one operand of the last. */
static void share_operands(struct bench *bench, uint32_t exception)
{
    for (uint32_t first = 0; first < INVOCATIONS; first += 4 * LANES) {
        for (uint32_t i = 0; i < LANES * OPERANDS; i++) {
            if (i != (LANES - 1) * OPERANDS + exception)
                bench->operands[first + i / OPERANDS][i % OPERANDS] =
                    bench->operands[first][i % OPERANDS];
        }
    }
}

static void textures(void **state)
{
    (void)state;
    struct bench bench;
    open_bench(&bench);
    bind_random_images(&bench.rig, &bench.seed);
    struct device_record *images = bound_memory(&bench.rig, RANDOM_SLOT_IMAGES);
    const struct device_record *samplers = bound_memory(&bench.rig, RANDOM_SLOT_IMAGES + 1);
    const struct device_record *pool = bound_memory(&bench.rig, RANDOM_SLOT_OPERANDS);
    const uint32_t *words = rig_words(&bench.rig, buffer_descriptor_get_address(*pool));

    for (uint32_t round = 0; round < 40 * IMAGES / GROUPS; round++) {
        uint32_t first = round % (IMAGES / GROUPS) * GROUPS;
        bool fetches = round % 5 == 0;
        for (uint32_t i = 0; i < INVOCATIONS * OPERANDS; i++) {
            uint32_t kind = fetches ? RANDOM_INTEGERS : random_below(&bench.seed, RANDOM_INTEGERS);
            bench.operands[i / OPERANDS][i % OPERANDS] =
                words[kind * RANDOM_OPERANDS_OF_A_KIND +
                      random_below(&bench.seed, RANDOM_OPERANDS_OF_A_KIND)];
        }
        share_operands(&bench, random_below(&bench.seed, OPERANDS + 1));
        /* So that each image meets many samplers. */
        struct device_record oldest = images[0];
        memmove(images, images + 1, (IMAGES - 1) * sizeof *images);
        images[IMAGES - 1] = oldest;

        run(&bench, first,
            fetches ? "fetch v4.rgba, t[s0], v1.uvl" : "sample v4.rgba, t[s0][s0], v1.uvl");
        struct isa_instruction in = { fetches ? ISA_OP_FETCH : ISA_OP_SAMPLE,
                                      .texture = { 0xf, ISA_ROLE_V | ISA_ROLE_LOD } };
        expect_texels(&bench, &in, images + first, samplers + first);
    }
    rig_close(&bench.rig);
}

static void an_unknown_path_is_refused(void **state)
{
    (void)state;
    char error[200];
    struct sim_options options = rig_options(1, (char *[]){ "emu" });
    setenv("HEDDLE_VECTORS", "mmx", true);
    assert_null(sim_open(&options, error, sizeof error));
    assert_non_null(strstr(error, "baseline"));
}

int main(void)
{
    rig_skip_without_vector_path();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(textures),
        cmocka_unit_test(an_unknown_path_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
