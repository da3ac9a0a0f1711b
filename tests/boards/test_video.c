/* Scan-out on a virtual ULX3S, as its monitor decodes it from the pins. */

#include "tests/boards/traffic.h"

#define PIXELS (DEVICE_PICTURE_WIDTH * DEVICE_PICTURE_HEIGHT)
#define FIRST_PICTURE 0x20080 /* so that bursts cross the SDRAM's rows */
#define SECOND_PICTURE 0x100000
#define PICTURES 2
#define MAX_FRAMES 64
#define WORK_BYTES (16 * (8 + 512))

/* What the monitor has shown. */
struct film {
    const uint16_t *pictures[PICTURES];
    int frames[MAX_FRAMES]; /* the picture that each equals, or -1 */
    atomic_int count;
};

static bool shows(const uint8_t *levels, const uint16_t *picture)
{
    for (int i = 0; picture && i < PIXELS; i++, levels += 3) {
        int red = picture[i] >> 11, green = picture[i] >> 5 & 63, blue = picture[i] & 31;
        if (levels[0] != red * 33 / 4 || levels[1] != green * 65 / 16 || levels[2] != blue * 33 / 4)
            return false;
    }
    return picture;
}

static void on_frame(void *user, const uint8_t *levels)
{
    struct film *film = user;
    int which = PICTURES - 1;
    while (which >= 0 && !shows(levels, film->pictures[which]))
        which--;
    film->frames[film->count % MAX_FRAMES] = which;
    film->count++;
}

/* Runs of a repeated unit cross the link quickly. Between them lie stretches of noise. */
static const uint16_t *paint(struct device *device, uint32_t address)
{
    const uint32_t run = DEVICE_PICTURE_BYTES / 25, noise = 256;
    uint8_t *picture = device->mapped + address;
    device->ops->share(device, address, DEVICE_PICTURE_BYTES, true);
    for (uint32_t start = 0; start < DEVICE_PICTURE_BYTES; start += run) {
        fill_with_noise(picture + start, noise, address + start);
        for (uint32_t at = start + noise; at < start + run; at++)
            picture[at] = picture[at - 16];
    }
    return (const uint16_t *)picture;
}

static void show(struct device *device, uint32_t picture)
{
    if (!device->ops->show(device, picture))
        fail_msg("%s", device->error);
}

/* In two rows of each bank, so that many accesses close one. */
static void work(struct device *device)
{
    traffic_check(device, (struct traffic){ 20000, MIXED, 8, 511, .seed = 1 }, WORK_BYTES);
}

/* At the slowest clock that has video, and with a core that never rests. */
static void swaps_whole_pictures_under_load(void **state)
{
    static struct film film;
    struct bench *bench = *state;
    bench_start(bench, "ulx3s", "clock_mhz=30",
                (struct heddle_virtual_options){ .seed = 3, .frame = on_frame, .user = &film });
    bench_attach(bench, WORK_BYTES);
    struct device *device = bench->device;
    assert_true(device->has_screen);
    film.pictures[0] = paint(device, FIRST_PICTURE);
    film.pictures[1] = paint(device, SECOND_PICTURE);
    traffic_check(device, (struct traffic){ 1, STREAM_READS, 8 }, 128);
    assert_int_equal(film.count, 0);

    show(device, FIRST_PICTURE);
    traffic_check(device, (struct traffic){ 10000, STREAM_WRITES, 8, 511, .seed = 1 }, WORK_BYTES);
    show(device, SECOND_PICTURE); /* in the middle of a frame */
    while (device->ops->wait_for_screen(device, 0) == DEVICE_BUSY)
        work(device);
    int old_frames = film.count;
    while (film.count == old_frames)
        work(device);
    assert_int_equal(film.frames[0], 0);
    assert_int_equal(film.frames[old_frames], 1);
    for (int i = 0; i < old_frames; i++)
        assert_int_not_equal(film.frames[i], -1);

    /* Off in the middle of a frame, and on again. The picture outlasts its host. */
    assert_true(device->ops->reset(device));
    show(device, FIRST_PICTURE);
    bench_run_until_idle(bench);
    assert_string_equal(bench->fault, "");
    assert_int_equal(film.frames[film.count - 1], 0);
}

static void expect_share(struct bench *bench, const char *clock, double least, double most)
{
    bench_start(bench, "ulx3s", clock, (struct heddle_virtual_options){ 0 });
    bench_attach(bench, 128);
    struct device *device = bench->device;
    const uint32_t transfers = 64000; /* for about a frame */
    show(device, SECOND_PICTURE);
    traffic_submit(device, (struct traffic){ transfers, STREAM_READS, 8, 0xffff });
    traffic_wait(device);
    double share = 8.0 * transfers / (double)device->ops->progress(device);
    print_message("# reads beside scan-out with %s: %.1f%% of the bus rate\n", clock, 100 * share);
    assert_true(share >= least && share <= most);
}

/* The picture takes 18.3 million beats a second. */
static void leaves_the_core_its_share(void **state)
{
    expect_share(*state, "clock_mhz=50", 0.58, 0.64);
    expect_share(*state, "clock_mhz=65", 0.66, 0.73);
}

static void running_dry_stops_the_board(void **state)
{
    struct bench *bench = *state;
    const char *change = "clock_mhz=20";
    assert_true(heddle_board_load(&bench->description, "ulx3s", NULL, &change, 1, bench->error,
                                  sizeof bench->error));
    assert_false(bench->description.has_video);
    bench->description.has_video = bench->may_fail = true;
    bench_start_described(bench, (struct heddle_virtual_options){ 0 });
    bench_attach(bench, 128);
    bench_run_until_idle(bench);
    show(bench->device, SECOND_PICTURE);
    assert_false(heddle_virtual_board_is_idle(bench->board)); /* the request waits in the port */
    bench_run_until_idle(bench);
    assert_contains(bench->fault, "scan-out ran dry");
}

static void refuses_what_it_cannot_show(void **state)
{
    struct bench *bench = *state;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    bench_attach(bench, 128);
    assert_false(bench->device->ops->show(bench->device, 8));
    assert_false(bench->device->ops->show(bench->device, bench->device->config.memory_bytes - 16));
    assert_contains(bench->device->error, "not in memory");

    bench_start(bench, "ulx3s", "memory=bram", (struct heddle_virtual_options){ 0 });
    bench_attach(bench, 128);
    assert_false(bench->device->has_screen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(swaps_whole_pictures_under_load),
        BENCH_TEST(leaves_the_core_its_share),
        BENCH_TEST(running_dry_stops_the_board),
        BENCH_TEST(refuses_what_it_cannot_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
