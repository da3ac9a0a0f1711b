/* With slow memory, stores to a swapchain's image leave out what it holds already. */
#include "tests/drawing/random_frames.h"

#define STEPS 12

static struct frames frames;

static struct chain acquire_image(VkSurfaceKHR surface, VkExtent2D size, uint32_t *index)
{
    struct chain chain = make_chain_for(surface, size, BGRA, NULL, FRAME_USAGE);
    OK(acquire(&chain, UINT64_MAX, index));
    return chain;
}

TEST(random_frames_leave_the_right_pixels)
{
    uint32_t seed, end = 8, index;
    VkSurfaceKHR surface = make_headless_surface();
    for (seed_range(&seed, &end); seed < end; seed++) {
        seed_random(seed);
        uint32_t width = seed % 2 ? random_between(1, WIDTH) : WIDTH;
        struct chain chain =
            acquire_image(surface, (VkExtent2D){ width, random_between(65, HEIGHT) }, &index);
        VkCommandBuffer commands = begin();
        start_frames(commands, &frames, &chain, index);
        for (int step = 0; step < STEPS; step++, commands = begin()) {
            if (!random_between(0, 5))
                record_random_transfer(commands, &frames);
            record_random_pass(commands, &frames);
            expect_frame(commands, &frames);
        }
        vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    }
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
}

static uint64_t ticks_to_clear(const struct target *target)
{
    VkCommandBuffer commands = begin();
    begin_plain_pass(commands, target);
    end_pass(commands);
    uint64_t start = device_ticks();
    end_and_run(commands);
    return device_ticks() - start;
}

TEST(a_second_clear_to_the_same_colour_costs_little)
{
    uint32_t index;
    VkSurfaceKHR surface = make_headless_surface();
    struct chain chain = acquire_image(surface, (VkExtent2D){ WIDTH, HEIGHT }, &index);
    VkCommandBuffer commands = begin();
    start_frames(commands, &frames, &chain, index);
    record_random_transfer(commands, &frames);
    struct target target = target_on(commands, &frames, true, 0);
    end_and_run(commands);

    uint64_t first = ticks_to_clear(&target);
    assert_in_range(ticks_to_clear(&target), 1, first / 2);
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(random_frames_leave_the_right_pixels),
        DEVICE_TEST(a_second_clear_to_the_same_colour_costs_little),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
