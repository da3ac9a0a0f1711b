/* Render passes on swapchain images of a virtual ULX3S, which store the screen's picture too. */
#include "tests/boards/bench.h"
#include "tests/drawing/random_frames.h"

#define PASSES 12

static struct bench bench = { .has_real_core = true };
static uint8_t screen[HEDDLE_SCREEN_HEIGHT][HEDDLE_SCREEN_WIDTH][3];
static struct frames frames;

/* The image is too high to be enlarged, and passes draw only to its first HEIGHT rows. */
static void expect_screen(VkExtent2D size)
{
    uint32_t left = (HEDDLE_SCREEN_WIDTH - size.width) / 4 * 2;
    uint32_t top = (HEDDLE_SCREEN_HEIGHT - size.height) / 2;
    OK(vkQueueWaitIdle(vk.queue));
    bench_run_until_idle(&bench);
    for (uint32_t y = 0; y < top + HEIGHT; y++) {
        for (uint32_t x = 0; x < HEDDLE_SCREEN_WIDTH; x++) {
            bool inside = y >= top && x - left < size.width;
            uint32_t color = inside ? frames.expected[(y - top) * WIDTH + x - left] : 0;
            const uint8_t *found = screen[y][x];
            assert_int_equal(found[0] << 16 | found[1] << 8 | found[2], color & 0xffffff);
        }
    }
    bench_resume(&bench);
}

/* Returns the cycles that presenting took. */
static uint64_t run_and_present(VkCommandBuffer commands, const struct chain *chain, uint32_t index)
{
    change_layout(commands, chain->images[index], GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    end_and_run(commands);
    uint64_t start = device_ticks();
    OK(present(chain, index));
    expect_screen(chain->extent);
    return device_ticks() - start;
}

static VkCommandBuffer record_passes(const struct chain *chain, uint32_t *index)
{
    OK(acquire(chain, UINT64_MAX, index));
    VkCommandBuffer commands = begin();
    start_frames(commands, &frames, chain, *index);
    for (int i = 0; i < PASSES; i++)
        record_random_pass(commands, &frames);
    return commands;
}

TEST(a_drawn_image_needs_no_conversion_until_a_transfer_writes_it)
{
    uint32_t index;
    VkSurfaceKHR surface = make_headless_surface();
    struct chain chain = make_chain_for(surface, (VkExtent2D){ 101, 241 }, BGRA, NULL, FRAME_USAGE);
    seed_random(1);
    VkCommandBuffer commands = record_passes(&chain, &index);
    assert_int_equal(run_and_present(commands, &chain, index), 0);

    OK(acquire(&chain, UINT64_MAX, &index));
    commands = begin();
    start_frames(commands, &frames, &chain, index);
    record_random_transfer(commands, &frames);
    assert_int_not_equal(run_and_present(commands, &chain, index), 0);
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
}

TEST(an_image_of_16_bits_keeps_its_pixels)
{
    uint32_t index;
    VkSurfaceKHR surface = make_headless_surface();
    struct chain chain = make_chain_for(surface, (VkExtent2D){ 75, 66 },
                                        VK_FORMAT_R5G6B5_UNORM_PACK16, NULL, FRAME_USAGE);
    seed_random(2);
    expect_frame(record_passes(&chain, &index), &frames);
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_image_of_16_bits_keeps_its_pixels),
        DEVICE_TEST(a_drawn_image_needs_no_conversion_until_a_transfer_writes_it),
    };
    bench_start_with_screen(&bench, screen);
    int failures = cmocka_run_group_tests(tests, open_instance, close_instance);
    bench_pause(&bench);
    heddle_virtual_board_close(bench.board);
    return failures;
}
