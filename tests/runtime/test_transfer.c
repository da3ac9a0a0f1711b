#include <stdlib.h>
#include <string.h>

#include "tests/runtime/harness.h"

static struct buffer make_noise(size_t bytes)
{
    static unsigned seed = 1;
    struct buffer buffer = make_buffer(bytes);
    for (size_t i = 0; i < bytes; i++)
        buffer.bytes[i] = rand_r(&seed);
    return buffer;
}

static void expect_copies(struct buffer source, struct buffer target, size_t target_bytes,
                          uint32_t count, const VkBufferCopy *regions)
{
    uint8_t *expected = memcpy(test_malloc(target_bytes), target.bytes, target_bytes);
    for (const VkBufferCopy *region = regions; region < regions + count; region++)
        memcpy(expected + region->dstOffset, source.bytes + region->srcOffset, region->size);
    VkCommandBuffer commands = begin();
    vkCmdCopyBuffer(commands, source.handle, target.handle, count, regions);
    end_and_run(commands);
    assert_memory_equal(target.bytes, expected, target_bytes);
    test_free(expected);
}

TEST(copies_at_every_alignment_change_only_their_bytes)
{
    enum { SIZES = 9, CELL = 20, COUNT = 4 * 4 * SIZES };
    VkBufferCopy regions[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        regions[i] = (VkBufferCopy){ i % 4, i * CELL + i / 4 % 4, 1 + i / 16 };
    expect_copies(make_noise(3 + SIZES), make_noise(COUNT * CELL), COUNT * CELL, COUNT, regions);
}

TEST(long_copies_reach_the_last_byte_of_odd_buffers)
{
    enum { BYTES = 20011 };
    for (uint32_t offset = 64; offset <= 67; offset++)
        expect_copies(make_noise(BYTES + offset), make_noise(BYTES + 2), BYTES + 2, 1,
                      &(VkBufferCopy){ offset, 2, BYTES });
}

TEST(regions_of_one_buffer_may_share_words)
{
    struct buffer buffer = make_noise(64);
    expect_copies(buffer, buffer, 64, 2, (VkBufferCopy[]){ { 1, 14, 13 }, { 40, 27, 13 } });
}

TEST(fills_cover_whole_words)
{
    enum { WORDS = 3000 };
    struct buffer buffer = make_buffer(WORDS * 4 + 3);
    VkCommandBuffer commands = begin();
    vkCmdFillBuffer(commands, buffer.handle, 68, VK_WHOLE_SIZE, 0x01020304);
    barrier(commands);
    vkCmdFillBuffer(commands, buffer.handle, 72, 8, 7);
    end_and_run(commands);
    expect_sequence(buffer.words, 17, 0, 0);
    assert_memory_equal(buffer.words + 17, ((uint32_t[]){ 0x01020304, 7, 7 }), 12);
    expect_sequence(buffer.words + 20, WORDS - 20, 0x01020304, 0);
    assert_memory_equal(buffer.words + WORDS, "\0\0", 3);
}

TEST(an_update_keeps_the_data_of_its_recording)
{
    enum { WORDS = 65536 / 4 };
    struct buffer data = make_counting_buffer(WORDS, 1), buffer = make_buffer(WORDS * 4 + 8);
    VkCommandBuffer commands = begin();
    vkCmdUpdateBuffer(commands, buffer.handle, 4, WORDS * 4, data.words);
    memset(data.words, 0, WORDS * 4);
    end_and_run(commands);
    expect_sequence(buffer.words, WORDS + 1, 0, 1);
    assert_int_equal(buffer.words[WORDS + 1], 0);
}

TEST(a_transfer_leaves_the_bound_state_alone)
{
    struct buffer data = make_counting_buffer(32, 0), copy = make_buffer(128);
    VkCommandBuffer commands = begin();
    bind_pair(commands, make_pipeline(ADD, vk.pair_layout), make_pair_set(data, data));
    push(commands, 0, 100);
    dispatch(commands, 1);
    vkCmdCopyBuffer(commands, data.handle, copy.handle, 1, &(VkBufferCopy){ 0, 0, 128 });
    barrier(commands);
    dispatch(commands, 1);
    end_and_run(commands);
    expect_sequence(copy.words, 32, 100, 1);
    expect_sequence(data.words, 32, 200, 1);
}

static VkDeviceSize bytes_needed(size_t bytes)
{
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk.device, make_buffer(bytes).handle, &needs);
    return needs.size;
}

TEST(large_buffers_packed_in_one_allocation_start_in_different_cache_sets)
{
    enum { WAY_BYTES = 16 << 10, LARGE = 4 * WAY_BYTES };
    assert_in_range(bytes_needed(LARGE), LARGE + 1, LARGE + WAY_BYTES - 1);
    assert_int_equal(bytes_needed(WAY_BYTES), WAY_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(copies_at_every_alignment_change_only_their_bytes),
        DEVICE_TEST(long_copies_reach_the_last_byte_of_odd_buffers),
        DEVICE_TEST(regions_of_one_buffer_may_share_words),
        DEVICE_TEST(fills_cover_whole_words),
        DEVICE_TEST(an_update_keeps_the_data_of_its_recording),
        DEVICE_TEST(a_transfer_leaves_the_bound_state_alone),
        DEVICE_TEST(large_buffers_packed_in_one_allocation_start_in_different_cache_sets),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
