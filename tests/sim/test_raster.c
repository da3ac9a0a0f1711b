/* `raster` against a model that tests every pixel on its own; jumps and calls; changing programs.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/sim/directed.h"
#include "tests/sim/tile_rig.h"

#define PRIMITIVES (32 * DEVICE_BIN_WORDS)
#define SLOPE_LIMIT (1 << 21)

struct primitive {
    struct edge {
        int32_t a, b, c, x, y;
    } edges[3];
    uint32_t left, top, right, bottom;
};

struct tile {
    uint32_t x, y, width, height, first_word, word_count;
};

static struct rig rig;
static struct tile_rig plain_tiles, slow_tiles;
static struct primitive primitives[PRIMITIVES];
static uint32_t edge_records, bin, counters[2];
static unsigned seed, random_rounds = 12;

static int32_t between(int32_t low, int32_t high)
{
    return low + (int32_t)(rand_r(&seed) % ((int64_t)high - low + 1));
}

static void put(uint32_t number, struct primitive p)
{
    struct device_record *record =
        (struct device_record *)rig_words(&rig, edge_records + number * DEVICE_EDGE_RECORD_BYTES);
    for (int i = 0; i < 3; i++)
        record[i] =
            raster_edge(p.edges[i].a, p.edges[i].b, p.edges[i].c, p.edges[i].x, p.edges[i].y);
    record[3] = raster_box(p.left, p.top, p.right, p.bottom);
    primitives[number] = p;
    rig_words(&rig, bin)[number / 32] |= 1U << number % 32;
}

static int empty_the_bin(void **state)
{
    (void)state;
    memset(rig_words(&rig, bin), 0, PRIMITIVES / 8);
    return 0;
}

static bool covers(const struct primitive *p, int64_t x, int64_t y)
{
    bool inside = x >= p->left && x <= p->right && y >= p->top && y <= p->bottom;
    for (int i = 0; i < 3; i++)
        inside &= p->edges[i].a * (x - p->edges[i].x) + p->edges[i].b * (y - p->edges[i].y) +
                      p->edges[i].c >=
                  0;
    return inside;
}

static uint64_t counted(enum device_counter counter)
{
    return ((uint64_t *)rig_words(&rig, counters[1]))[counter] -
           ((uint64_t *)rig_words(&rig, counters[0]))[counter];
}

static uint64_t counted_cycles(void)
{
    uint64_t cycles = 0;
    for (int counter = COUNTER_ISSUED_SCALAR; counter <= COUNTER_STALL_IDLE; counter++)
        cycles += counted(counter);
    return cycles;
}

/* Returns how many fragments there were. */
static uint32_t draw_and_compare(const struct tile_rig *tiles, struct tile t)
{
    tile_begin(tiles, t.x, t.y);
    rig_add(&rig, command_counters(counters[0]));
    rig_add(&rig, command_raster(t.width, t.height, bin, t.first_word, t.word_count, edge_records));
    rig_add(&rig, command_counters(counters[1]));
    tile_end(tiles);
    run_to_end(&rig);

    uint32_t hashes[DEVICE_TILE_SIZE][DEVICE_TILE_SIZE] = { 0 }, fragments = 0;
    for (uint32_t i = 32 * t.first_word; i < 32 * (t.first_word + t.word_count); i++) {
        for (uint32_t y = 0; rig_words(&rig, bin)[i / 32] >> i % 32 & 1 && y < t.height; y++) {
            for (uint32_t x = 0; x < t.width; x++) {
                bool covered = covers(&primitives[i], t.x + x, t.y + y);
                hashes[y][x] = covered ? hash_primitive(hashes[y][x], i) : hashes[y][x];
                fragments += covered;
            }
        }
    }
    for (uint32_t y = 0; y < tiles->tile_height; y++) {
        for (uint32_t x = 0; x < DEVICE_TILE_SIZE; x++) {
            if (tile_pixel(tiles, x, y) != hashes[y][x])
                fail_msg("pixel %u, %u is 0x%x, not 0x%x", x, y, tile_pixel(tiles, x, y),
                         hashes[y][x]);
        }
    }
    return fragments;
}

static struct tile whole_tile(uint32_t word_count)
{
    return (struct tile){ 0, 0, DEVICE_TILE_SIZE, plain_tiles.tile_height, 0, word_count };
}

static void a_box_fills_the_tile(void **state)
{
    (void)state;
    struct tile tile = whole_tile(1);
    put(0, (struct primitive){ .right = 4095, .bottom = 4095 });
    assert_int_equal(draw_and_compare(&plain_tiles, tile), tile.width * tile.height);
    assert_int_equal(counted(COUNTER_QUADS), tile.width * tile.height / 4);
    assert_int_equal(counted(COUNTER_ORDER_STALLS), 0);
}

static void only_the_range_of_the_bin_is_drawn(void **state)
{
    (void)state;
    static const uint32_t numbers[] = { 0, 31, 32, 127, 128, 159, 160, 4000, PRIMITIVES - 1 };
    static const uint32_t ranges[][3] = {
        { 0, 0, 0 }, { 0, 1, 2 },   { 1, 3, 2 },    { 3, 2, 3 },
        { 2, 1, 0 }, { 5, 121, 2 }, { 2047, 1, 1 }, { 0, DEVICE_BIN_WORDS, LENGTH(numbers) },
    };
    for (size_t i = 0; i < LENGTH(numbers); i++)
        put(numbers[i], (struct primitive){ .left = 3, .top = 5, .right = 3, .bottom = 5 });
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        struct tile tile = whole_tile(ranges[i][1]);
        tile.first_word = ranges[i][0];
        assert_int_equal(draw_and_compare(&slow_tiles, tile), ranges[i][2]);
    }
}

static void neighbours_in_a_quad_do_not_wait(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 64; i++)
        put(i, (struct primitive){ .left = i / 2, .top = i % 2, .right = i / 2, .bottom = i % 2 });
    assert_int_equal(draw_and_compare(&plain_tiles, whole_tile(2)), 64);
    assert_int_equal(counted(COUNTER_ORDER_STALLS), 0);
    /* Eight warps of eight quads, each with the program's 11 vector instructions. */
    assert_int_equal(counted(COUNTER_ISSUED_VECTOR), 8 * 11);
}

static void timed_walk_skips_space_beside_a_sliver(void **state)
{
    (void)state;
    struct tile tile = whole_tile(1);
    /* Eight slivers along each diagonal, each in a box of 1024 quads. */
    for (int i = 0; i < 16; i++) {
        int b = i % 2 ? 1 : -1, x = i % 2 ? 55 + i : i - 8;
        put(i, (struct primitive){ { { 1, b, 0, x, 0 }, { -1, -b, 0, x, 0 } }, 0, 0, 63, 63 });
    }
    draw_and_compare(&plain_tiles, tile);
    assert_in_range(counted_cycles(), 1, 16 * 400);
}

/* With a program that only ends, so that the rasterizer sets the pace. */
static uint64_t time_raster(uint32_t word_count)
{
    rig_load(&rig, ".workgroup_size 32\n end");
    rig_add(&rig, command_counters(counters[0]));
    rig_add(&rig,
            command_raster(DEVICE_TILE_SIZE, DEVICE_TILE_SIZE, bin, 0, word_count, edge_records));
    rig_add(&rig, command_counters(counters[1]));
    run_to_end(&rig);
    return counted_cycles();
}

static void timed_stages_keep_their_rates(void **state)
{
    (void)state;
    enum { LATENCY = 250 };
    assert_in_range(time_raster(DEVICE_BIN_WORDS), 1, PRIMITIVES / 13 + LATENCY);
    put(0, (struct primitive){ .right = 63, .bottom = 63 });
    assert_in_range(time_raster(1), 1, 2 * 1024 + LATENCY);
    for (uint32_t i = 0; i < 1024; i++)
        put(i,
            (struct primitive){ .left = i % 64, .top = i / 64, .right = i % 64, .bottom = i / 64 });
    assert_in_range(time_raster(32), 1, 12 * 1024 + LATENCY);
}

static uint32_t in_framebuffer(int32_t pixel)
{
    return MIN(MAX(pixel, 0), 4095);
}

/* A triangle of any size near the tile, or edges with extreme fields. */
static struct primitive random_primitive(struct tile t, int32_t size)
{
    struct primitive p;
    int32_t x = (int32_t)t.x + between(-4, (int32_t)t.width + 4);
    int32_t y = (int32_t)t.y + between(-4, (int32_t)t.height + 4);
    p.left = in_framebuffer(x - between(-1, size));
    p.top = in_framebuffer(y - between(-1, size));
    p.right = in_framebuffer(x + between(0, size));
    p.bottom = in_framebuffer(y + between(0, size));
    for (int i = 0; i < 3; i++) {
        int32_t limit = SLOPE_LIMIT >> between(0, 1) * between(0, 21);
        int32_t a = between(0, 7) ? between(-limit, limit - 1) : -limit * between(0, 1);
        int32_t b = between(0, 7) ? between(-limit, limit - 1) : -limit * between(0, 1);
        p.edges[i] = (struct edge){ a, b, between(-limit, 4 * limit - 1), x, y };
        if (!between(0, 7)) {
            p.edges[i].x = between(INT16_MIN, INT16_MAX);
            p.edges[i].y = between(INT16_MIN, INT16_MAX);
        } else if (i == 1 && !between(0, 2)) { /* a sliver */
            p.edges[1].a = MIN(-p.edges[0].a, SLOPE_LIMIT - 1);
            p.edges[1].b = MIN(-p.edges[0].b, SLOPE_LIMIT - 1);
        }
    }
    return p;
}

static void random_primitives_match_the_model(void **state)
{
    uint32_t fragments = 0;
    for (uint32_t round = 1; round <= random_rounds; round++) {
        seed = round;
        int32_t size = 1 << between(1, 7), most = (int32_t)plain_tiles.tile_height;
        struct tile t = { 2 * between(0, 2047),
                          2 * between(0, 2047),
                          between(0, 1) ? DEVICE_TILE_SIZE : between(1, DEVICE_TILE_SIZE),
                          between(0, 1) ? most : between(1, most),
                          between(0, 2000),
                          between(1, 40) };
        empty_the_bin(state);
        for (int i = 0; i < 20 + 400 / size; i++)
            put(32 * t.first_word + between(0, 32 * (int32_t)t.word_count + 20),
                random_primitive(t, size));
        fragments += draw_and_compare(round % 2 ? &slow_tiles : &plain_tiles, t);
    }
    assert_true(fragments > 200 * random_rounds);
}

static void fragments_know_their_tile_and_lanes(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 24);
    rig_load(&rig, ".storage out, 0, 0\n barrier\n s_get s0, group_id_x\n s_get s1, group_id_y\n"
                   "s_get s2, group_id_z\n s_get s3, group_count_x\n v_mov v0, s0\n v_mov v1, s1\n"
                   "v_mov v2, s2\n v_mov v3, s3\n v_mov v4, exec\n size s4, raster_quads[2]\n"
                   "v_mov v5, s4\n store v0, out[0]\n store v1, out[4]\n store v2, out[8]\n"
                   "store v3, out[12]\n store v4, out[16]\n store v5, out[20]\n end");
    put(37, (struct primitive){ .left = 131, .top = 72, .right = 134, .bottom = 72 });
    rig_add(&rig, command_group_base(128, 70, 9));
    rig_add(&rig, command_raster(64, 16, bin, 0, 2, edge_records));
    rig_add(&rig, command_group_base(0, 0, 0));
    run_to_end(&rig);
    const uint32_t expected[] = { 128, 70, 9, 0, 0xfff, raster_quad(1, 3, 1, 37).halves[0] };
    EXPECT_WORDS(out, LENGTH(expected), i, expected[i]);
}

static void reset_frees_the_pixels(void **state)
{
    struct device *device = rig.device;
    put(0, (struct primitive){ .right = 63, .bottom = 63 });
    rig_load(&rig, "spin: jump spin");
    rig_add(&rig, command_raster(64, 16, bin, 0, 1, edge_records));
    rig_submit(&rig);
    for (uint64_t start = device->ops->progress(device);
         device->ops->progress(device) - start < 2000;)
        assert_int_equal(device->ops->wait(device, 0), DEVICE_BUSY);
    assert_true(device->ops->reset(device));
    a_box_fills_the_tile(state);
}

/* With no dispatch before it, and so while the tables that reset empties are still being swept. */
static void the_first_command_after_power_up_may_draw(void **state)
{
    (void)state;
    put(0, (struct primitive){ .left = 1, .right = 12, .bottom = 5 });
    for (int i = 0; i < 16; i++) {
        assert_true(rig.device->ops->reset(rig.device));
        time_raster(1);
        assert_int_equal(counted(COUNTER_QUADS), 7 * 3);
    }
}

/* A program that appends its digit to the number in slot 0. */
static struct device_record digit_program(uint32_t digit)
{
    rig_load(&rig,
             ".workgroup_size 1\n .storage out, 0, 0\n load v0, out[0]\n v_imul v0, v0, 69069\n"
             "v_iadd v0, v0, %u\n store v0, out[0]\n end",
             digit + 1);
    return rig.commands[--rig.command_count];
}

/* Writes a list that runs random programs and calls deeper lists, in pieces joined by jumps. */
static uint32_t random_list(const struct device_record *programs, uint32_t count, int depth,
                            uint32_t *hash)
{
    enum { ROOM = 32 };
    uint32_t start = rig_allocate(&rig, ROOM * DEVICE_RECORD_BYTES);
    struct device_record *next = (struct device_record *)rig_words(&rig, start);
    for (int steps = between(0, 12); steps; steps--) {
        int32_t choice = between(0, 5);
        if (choice == 0) {
            uint32_t piece = rig_allocate(&rig, ROOM * DEVICE_RECORD_BYTES);
            *next = command_jump(between(0, 1), piece);
            next = (struct device_record *)rig_words(&rig, piece);
        } else if (choice == 1 && depth < DEVICE_CALL_DEPTH) {
            *next++ = command_call(between(0, 1), random_list(programs, count, depth + 1, hash));
        } else {
            uint32_t digit = between(0, (int32_t)count - 1);
            *next++ = programs[digit];
            *next++ = command_dispatch(1, 1, 1);
            *hash = hash_primitive(*hash, digit);
        }
    }
    *next = command_return(between(0, 1));
    return start;
}

static void random_lists_run_in_order(void **state)
{
    (void)state;
    struct device_record programs[24]; /* more than the core keeps apart */
    uint32_t *out = rig_bind_buffer(&rig, 0, 4), hash = 0;
    for (uint32_t i = 0; i < LENGTH(programs); i++)
        programs[i] = digit_program(i);
    for (seed = 1; rig.command_count < 12;)
        rig_add(&rig,
                command_call(between(0, 1), random_list(programs, LENGTH(programs), 1, &hash)));
    run_to_end(&rig);
    assert_int_not_equal(hash, 0);
    assert_int_equal(*out, hash);
}

static void a_shader_can_write_the_commands_that_follow(void **state)
{
    (void)state;
    struct device_record *descriptor = rig_bind_array(&rig, 0, 1);
    struct device_record *list = (struct device_record *)rig_make_buffer(&rig, descriptor, 32);
    uint32_t target = rig_allocate(&rig, 8);
    list[0] = command_write(target, 1);
    list[1] = command_return(true);
    rig_load(&rig, ".storage list, 0, 0\n s_mov s0, 100\n spin: s_isub s0, s0, 1\n"
                   "b_ine s0, zero, spin\n v_mov v0, 2\n store v0, list[8]\n end");
    rig_add(&rig, command_dispatch(1, 1, 1));
    rig_add(&rig, command_call(false, buffer_descriptor_get_address(*descriptor)));
    run_to_end(&rig);
    assert_int_equal(*rig_words(&rig, target), 2);
}

static void code_and_descriptors_are_fresh_in_each_submit(void **state)
{
    (void)state;
    struct device_record *descriptor = rig_bind_array(&rig, 0, 1), first = digit_program(1);
    uint32_t *before = rig_make_buffer(&rig, descriptor, 4);
    rig_add(&rig, first);
    dispatch(&rig, 1);

    /* This list has no `invalidate`, and no `program` either. */
    uint32_t list = rig_allocate(&rig, 2 * DEVICE_RECORD_BYTES);
    uint32_t other_code = command_program_get_address(digit_program(7));
    memcpy(rig_words(&rig, command_program_get_address(first)), rig_words(&rig, other_code),
           DEVICE_CODE_ALIGNMENT);
    uint32_t *after = rig_make_buffer(&rig, descriptor, 4);
    *(struct device_record *)rig_words(&rig, list) = command_dispatch(1, 1, 1);
    assert_true(rig.device->ops->submit(rig.device, list));
    assert_int_equal(rig.device->ops->wait(rig.device, UINT64_C(60000000000)), DEVICE_DONE);
    assert_int_equal(*before, 2);
    assert_int_equal(*after, 8);
}

static void timed_programs_stay_cached_from_tile_to_tile(void **state)
{
    (void)state;
    put(0, (struct primitive){ 0 });
    for (int i = 0; i < 2; i++) {
        tile_begin(&plain_tiles, 0, 0);
        rig_add(&rig, command_raster(64, 16, bin, 0, 1, edge_records));
        tile_end(&plain_tiles);
        rig_add(&rig, command_counters(counters[i]));
    }
    run_to_end(&rig);
    assert_int_equal(counted(COUNTER_QUADS), 1);
    assert_int_equal(counted(COUNTER_STALL_FETCH), 0);
}

static void illegal_commands_lose_the_device(void **state)
{
    (void)state;
    uint32_t recursion = rig_allocate(&rig, DEVICE_RECORD_BYTES);
    *(struct device_record *)rig_words(&rig, recursion) = command_call(false, recursion);
    const struct device_record commands[] = {
        command_return(false),
        command_call(false, recursion),
        command_raster(65, 16, bin, 0, 1, edge_records),
        command_raster(64, 0, bin, 0, 1, edge_records),
        command_raster(64, 16, bin, DEVICE_BIN_WORDS - 1, 2, edge_records),
    };
    for (size_t i = 0; i < LENGTH(commands); i++) {
        rig_add(&rig, plain_tiles.fragments);
        rig_add(&rig, commands[i]);
        assert_int_equal(rig_run(&rig), DEVICE_LOST);
        assert_non_null(strstr(rig.device->error, "is illegal"));
        assert_true(rig.device->ops->reset(rig.device));
    }
}

int main(int argc, char **argv)
{
#define TEST(name) cmocka_unit_test_setup(name, empty_the_bin)
    const struct CMUnitTest tests[] = {
        TEST(a_box_fills_the_tile),
        TEST(only_the_range_of_the_bin_is_drawn),
        TEST(neighbours_in_a_quad_do_not_wait),
        TEST(random_primitives_match_the_model),
        TEST(fragments_know_their_tile_and_lanes),
        TEST(reset_frees_the_pixels),
        TEST(the_first_command_after_power_up_may_draw),
        TEST(random_lists_run_in_order),
        TEST(a_shader_can_write_the_commands_that_follow),
        TEST(code_and_descriptors_are_fresh_in_each_submit),
        TEST(illegal_commands_lose_the_device),
        /* These count the cycles of the default core. On others the memory stalls at random. */
        TEST(timed_walk_skips_space_beside_a_sliver),
        TEST(timed_stages_keep_their_rates),
        TEST(timed_programs_stay_cached_from_tile_to_tile),
    };
    struct sim_options options = directed_options(argc, argv);
    const char *rounds = getenv("HEDDLE_ROUNDS");
    random_rounds = rounds ? strtoul(rounds, NULL, 10) : random_rounds;
    options.stall_seed = argc > 2;
    rig_open(&rig, &options);
    plain_tiles = tile_rig_create(&rig, false);
    slow_tiles = tile_rig_create(&rig, true);
    edge_records = rig_allocate(&rig, PRIMITIVES * DEVICE_EDGE_RECORD_BYTES);
    bin = rig_allocate(&rig, PRIMITIVES / 8);
    for (int i = 0; i < 2; i++)
        counters[i] = rig_allocate(&rig, COUNTER_COUNT * sizeof(uint64_t));

    if (argc > 2 || !rig.device->counts_cycles)
        cmocka_set_skip_filter("timed_*");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
