/* Config files, and how programs share out a config's core. */
#include <stdio.h>
#include <unistd.h>

#include "backend-rtl/device/occupancy.h"
#include "backend-rtl/device/rtl_sources.h"
#include "heddle/config_file.h"
#include "tests/isa/programs.h"

static char error[512];

static bool load_text(struct heddle_config *config, const char *text, const char *override)
{
    char path[] = "/tmp/heddle-config-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    bool loaded =
        heddle_config_load(config, path, &override, override != NULL, error, sizeof error);
    unlink(path);
    return loaded;
}

static void every_named_config_loads(void **state)
{
    (void)state;
    struct heddle_config config;
    assert_string_equal(heddle_config_name(0), "default");
    for (size_t i = 0; heddle_config_name(i); i++)
        assert_true(
            heddle_config_load(&config, heddle_config_name(i), NULL, 0, error, sizeof error));
    assert_false(heddle_config_load(&config, "missing", NULL, 0, error, sizeof error));
    assert_non_null(strstr(error, "the built-in configs are default"));
}

static void a_file_and_overrides_change_the_default(void **state)
{
    (void)state;
    struct heddle_config config, expected;
    assert_true(heddle_config_load(&expected, NULL, NULL, 0, error, sizeof error));
    expected.lanes = 4;
    expected.warps = 8;
    expected.memory_latency = 77;

    char text[1024];
    snprintf(text, sizeof text,
             "\xef\xbb\xbf# %0500d\r\nlanes = 2\r\n\twarps=0x8 ; few\r\n\r\n  memory_latency = 077 "
             "# slow",
             0);
    assert_true(load_text(&config, text, "lanes=4"));
    assert_memory_equal(&config, &expected, sizeof config);

    char *package = rtl_config_package(&config);
    assert_non_null(strstr(package, "localparam int LANES = 4;"));
    assert_null(strstr(package, "MEMORY"));
    free(package);
}

static void one_unit_takes_the_other_along(void **state)
{
    (void)state;
    static const struct {
        const char *text, *override;
        uint32_t texture, graphics;
    } cases[] = {
        { "texture = 0", NULL, 0, 0 },         { "graphics = 1", "texture=0", 0, 0 },
        { "graphics = 0", NULL, 1, 0 },        { "texture = 0", "texture=1", 1, 0 },
        { "texture = 0", "graphics=1", 1, 1 }, { "lanes = 4", "warps=8", 1, 1 },
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct heddle_config config;
        assert_true(load_text(&config, cases[i].text, cases[i].override));
        assert_int_equal(config.texture, cases[i].texture);
        assert_int_equal(config.graphics, cases[i].graphics);
    }
}

static void banks_follow_the_lanes_unless_they_are_set(void **state)
{
    (void)state;
    static const struct {
        const char *text, *override;
        uint32_t banks;
    } cases[] = {
        { "", "lanes=8", 8 },
        { "", "lanes=1", 4 },
        { "shared_banks = 16", "lanes=2", 16 },
        { "shared_banks = 4", "shared_banks=auto", 16 },
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct heddle_config config;
        assert_true(load_text(&config, cases[i].text, cases[i].override));
        assert_int_equal(heddle_shared_banks(&config), cases[i].banks);
    }
}

static void errors_name_the_key_and_the_rule(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        { "\nlanes = 3\n", NULL, ":2: lanes must be a power of two from 1 to 16, not '3'" },
        { "lanes = 4294967297", NULL, ":1: lanes must be" },
        { "memory_latency = -1", NULL, "memory_latency must be a whole number from 1 to 1000" },
        { "cache_bytes = 32k", NULL, "not '32k'" },
        { "lanes =", NULL, "lanes must be" },
        { "lane = 4", NULL, "unknown key 'lane'; did you mean lanes?" },
        { "speed = 4", NULL, "unknown key 'speed'; the keys are lanes, warps," },
        { "lanes = 4\r\nlanes = 8", NULL, ":2: lanes is set twice" },
        { "lanes 4\nwarps = 5", NULL, ":1: expected KEY = VALUE" },
        { "[core]\nlanes = 4", NULL, "remove [core]" },
        { "", "warps=64", "warps must be a power of two from 4 to 32, not '64'" },
        { "texture = 0\ngraphics = 1", NULL, "graphics = 1 needs texture = 1" },
        { "Cache_Way = 2", NULL, "did you mean cache_ways?" },
        { "", "banks=4", "did you mean shared_banks?" },
        { "", "pass.unrol_loops=0", "did you mean pass.unroll_loops?" },
        { "", "pass.inline_calls=0", "cannot be switched off; the optional passes are simplify," },
        { "", "pass.simplify=2", "pass.simplify must be 0 or 1, not '2'" },
        { "", "shared_banks=0", "shared_banks must be auto or a power of two from 4 to 16" },
        { "", "scheduler=0", "scheduler must be mixed, " },
        { "", "subgroup_size=16", "subgroup_size = 16 needs lanes = 8 or fewer, not 16" },
        { "lanes = 4\nwarps = 8", "subgroup_size=8", "at least warps = 16 and registers = 256" },
        { "lanes = 4\nregisters = 64", "subgroup_size=16", "warps = 8 and registers = 128" },
        { "", "warps", "expected KEY=VALUE" },
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct heddle_config config;
        assert_false(load_text(&config, cases[i][0], cases[i][1]));
        if (!strstr(error, cases[i][2]))
            fail_msg("expected '%s', got '%s'", cases[i][2], error);
    }
    assert_false(heddle_config_validate(&(struct heddle_config){ 0 }, error, sizeof error));
}

static void the_scarcest_resource_limits_occupancy(void **state)
{
    (void)state;
    static const struct heddle_config config = {
        .cores = 1, .warps = 32, .registers = 512, .shared_bytes = 4096
    };
    static const struct {
        uint32_t invocations, vectors, scalars, shared_bytes, groups;
        const char *limit;
    } cases[] = {
        { 1, 0, 0, 0, 32, "warps" },
        { 65, 16, 32, 0, 10, "warps" },
        { 1024, 16, 32, 4096, 1, "warps" },
        { 64, 4, 33, 0, 8, "scalar registers" },
        { 64, 20, 8, 0, 12, "vector registers" },
        { 1024, 17, 8, 0, 0, "vector registers" },
        { 32, 4, 8, 1025, 3, "shared memory" },
        { 32, 4, 8, UINT32_MAX, 0, "shared memory" },
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct heddle_program program = {
            .workgroup_size = { 1, cases[i].invocations, 1 },
            .vector_registers = cases[i].vectors,
            .scalar_registers = cases[i].scalars,
            .shared_bytes = cases[i].shared_bytes,
            .scratch_bytes = 20,
        };
        struct occupancy occupancy = occupancy_of(&program, &config);
        assert_int_equal(occupancy.resident_groups, cases[i].groups);
        assert_string_equal(occupancy.limit, cases[i].limit);
        assert_int_equal(occupancy.scratch_bytes,
                         cases[i].groups * occupancy.warps_per_group * 32 * 32);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_named_config_loads),
        cmocka_unit_test(a_file_and_overrides_change_the_default),
        cmocka_unit_test(one_unit_takes_the_other_along),
        cmocka_unit_test(banks_follow_the_lanes_unless_they_are_set),
        cmocka_unit_test(errors_name_the_key_and_the_rule),
        cmocka_unit_test(the_scarcest_resource_limits_occupancy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
