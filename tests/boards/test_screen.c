/* Swapchains of several sizes on a virtual ULX3S, against what its monitor decodes. */
#include <math.h>

#include "tests/boards/bench.h"
#include "tests/runtime/presenting.h"

#define WIDTH HEDDLE_SCREEN_WIDTH
#define HEIGHT HEDDLE_SCREEN_HEIGHT
#define RGB565 VK_FORMAT_R5G6B5_UNORM_PACK16

static struct bench bench = { .has_real_core = true };
static uint8_t screen[HEIGHT][WIDTH][3];
static const VkRect2D whole = { .extent = { WIDTH, HEIGHT } };
static struct {
    VkFormat format;
    uint32_t seed;
} shown; /* what the screen should have */

static double level_at(int channel, double x, double y)
{
    static const int shifts[] = { 11, 5, 0 }, masks[] = { 31, 63, 31 };
    uint32_t texel = noise_at(shown.seed, (uint32_t)x, (uint32_t)y);
    if (shown.format == BGRA)
        return texel >> (16 - 8 * channel) & 255;
    return (texel >> shifts[channel] & masks[channel]) * 255.0 / masks[channel];
}

static double blended_level_at(int channel, double x, double y)
{
    double right = fmod(x, 1), down = fmod(y, 1), rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] =
            (1 - right) * level_at(channel, x, y + i) + right * level_at(channel, x + 1, y + i);
    return (1 - down) * rows[0] + down * rows[1];
}

/* `place` is where the image should be. */
static void expect_screen(VkExtent2D size, VkRect2D place)
{
    bool shrinks = place.extent.width < size.width;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
        int x = i / 3 % WIDTH, y = i / 3 / WIDTH, channel = i % 3, bits = channel == 1 ? 6 : 5;
        double u = (x - place.offset.x + 0.5) * size.width / place.extent.width;
        double v = (y - place.offset.y + 0.5) * size.height / place.extent.height;
        bool inside = u > 0 && v > 0 && u < size.width && v < size.height;
        double level = !inside   ? 0
                       : shrinks ? blended_level_at(channel, u - 0.5, v - 0.5)
                                 : level_at(channel, u, v);
        /* Blending has weights of 8 bits, and rounds twice. */
        double most = (1 << bits) - 1, tolerance = 0.5 + (shrinks && inside ? 3 * most / 255 : 0);
        int found = screen[y][x][channel] >> (8 - bits);
        if (fabs(found - level * most / 255) > tolerance)
            fail_msg("channel %d at %d,%d is %d, not %.2f", channel, x, y, found,
                     level * most / 255);
    }
}

static uint64_t cycles_so_far(void)
{
    struct heddle_run_statistics statistics;
    DEVICE_FUNCTION(vkGetRunStatisticsHEDDLE)(vk.device, &statistics);
    return statistics.ticks;
}

static void expect_when_idle(VkExtent2D size, VkRect2D place)
{
    OK(vkQueueWaitIdle(vk.queue));
    bench_run_until_idle(&bench);
    assert_string_equal(bench.fault, "");
    expect_screen(size, place);
    bench_resume(&bench);
}

static void expect_presented(VkFormat format, VkExtent2D size, VkRect2D place)
{
    VkSurfaceKHR surface = make_headless_surface();
    struct chain chain = make_chain(surface, size, format, NULL);
    uint32_t index;
    shown.format = format;
    OK(acquire(&chain, UINT64_MAX, &index));
    paint(&chain, index, shown.seed);
    uint64_t start = cycles_so_far();
    OK(present(&chain, index));
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
    print_message("# %ux%u: %lu cycles to present\n", size.width, size.height,
                  cycles_so_far() - start);
    expect_when_idle(size, place);
}

/* The third goes where the first was, so its border has to be cleared. */
TEST(images_are_centred_and_fitted)
{
    expect_presented(BGRA, whole.extent, whole);
    expect_presented(BGRA, (VkExtent2D){ 700, 90 }, (VkRect2D){ { 0, 198 }, { 640, 83 } });
    expect_presented(RGB565, (VkExtent2D){ 41, 150 }, (VkRect2D){ { 258, 15 }, { 123, 450 } });
}

TEST(an_image_like_the_screen_is_shown_in_place)
{
    VkSurfaceKHR surface = make_headless_surface();
    VkSurfaceFormatKHR first;
    vkGetPhysicalDeviceSurfaceFormatsKHR(vk.physical, surface, &(uint32_t){ 1 }, &first);
    assert_int_equal(first.format, RGB565);
    struct chain chain = make_chain(surface, whole.extent, RGB565, NULL);
    uint32_t index;
    for (uint32_t i = 0; i < CHAIN_IMAGES; i++) {
        OK(acquire(&chain, UINT64_MAX, &index));
        paint(&chain, index, i);
        uint64_t start = cycles_so_far();
        OK(present(&chain, index));
        OK(vkQueueWaitIdle(vk.queue));
        assert_int_equal(cycles_so_far(), start);
    }

    /* The first comes back once it is off the screen, and the second not at all. */
    OK(acquire(&chain, UINT64_MAX, &index));
    assert_int_equal(index, 0);
    bench_pause(&bench);
    uint64_t frames = heddle_virtual_board_statistics(bench.board).frames;
    shown.format = RGB565;
    shown.seed = 1;
    while (heddle_virtual_board_statistics(bench.board).frames == frames &&
           !heddle_virtual_board_is_idle(bench.board))
        assert_true(heddle_virtual_board_run(bench.board, 0, bench.fault, sizeof bench.fault));
    expect_screen(whole.extent, whole);
    bench_resume(&bench);
    assert_int_equal(acquire(&chain, 0, &index), VK_NOT_READY);

    /* The picture outlasts its memory, which this buffer takes and clears. */
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
    make_buffer(CHAIN_IMAGES * DEVICE_PICTURE_BYTES);
    end_and_run(begin());
    expect_when_idle(whole.extent, whole);
}

int main(void)
{
    bench_start_with_screen(&bench, screen);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(images_are_centred_and_fitted),
        DEVICE_TEST(an_image_like_the_screen_is_shown_in_place),
    };
    int failures = cmocka_run_group_tests(tests, open_instance, close_instance);
    bench_pause(&bench);
    heddle_virtual_board_close(bench.board);
    return failures;
}
