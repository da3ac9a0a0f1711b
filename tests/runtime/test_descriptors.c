#include <string.h>

#include "tests/runtime/harness.h"

#define ITEMS 5 /* the binding of INDEXED's array */
#define LANES 32

/* INDEXED, with a lone buffer right before its array and maybe one right after. */
struct indexed {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set;
    struct buffer lanes;
};

static struct indexed make_indexed(uint32_t count, VkDescriptorBindingFlags flags)
{
    bool is_variable = flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    VkDescriptorSetLayoutBinding bindings[] = {
        BINDING(ITEMS, STORAGE, is_variable ? 2 * count : count),
        BINDING(0, STORAGE, 1),
        BINDING(ITEMS - 1, STORAGE, 1),
        BINDING(ITEMS + 1, STORAGE, 1),
    };
    struct indexed test = { .lanes = make_buffer(2 * LANES * sizeof(uint32_t)) };
    test.set_layout = make_set_layout(is_variable ? 3 : 4, bindings,
                                      flags ? (VkDescriptorBindingFlags[4]){ flags } : NULL);
    test.layout = make_layout(1, &test.set_layout);
    test.pipeline = make_pipeline(INDEXED, test.layout);
    test.set = make_set(test.set_layout, is_variable ? count : 0);
    write_storage(test.set, 0, 0, test.lanes);
    return test;
}

static struct buffer make_item(uint32_t value)
{
    struct buffer item = make_buffer(2 * sizeof(uint32_t));
    item.words[0] = value;
    return item;
}

/* Lane i takes descriptor i % modulus. */
static VkCommandBuffer record_indexed(const struct indexed *test, uint32_t modulus)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        test->lanes.words[lane] = lane % modulus;
    VkCommandBuffer commands = begin();
    bind(commands, test->pipeline, test->layout, test->set);
    dispatch(commands, 1);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static const uint32_t *results(const struct indexed *test)
{
    return test->lanes.words + LANES;
}

TEST(one_pipeline_follows_rewritten_descriptors)
{
    struct indexed test = make_indexed(LANES, 0);
    struct buffer items[LANES];
    for (uint32_t i = 0; i < LANES; i++) {
        items[i] = make_item(100 + i);
        write_storage(test.set, ITEMS, i, items[i]);
    }
    run(record_indexed(&test, LANES));
    expect_sequence(results(&test), LANES, 100, 1);

    for (uint32_t i = 0; i < LANES; i++)
        write_storage(test.set, ITEMS, i, items[LANES - 1 - i]);
    run(record_indexed(&test, LANES));
    expect_sequence(results(&test), LANES, 100 + LANES - 1, -1);
}

TEST(an_index_outside_an_array_touches_no_neighbour)
{
    struct indexed test = make_indexed(2, 0);
    struct buffer before = make_item(66), after = make_item(77);
    struct buffer items[] = { make_item(10), make_item(11) };
    write_storage(test.set, ITEMS - 1, 0, before);
    write_storage(test.set, ITEMS, 0, items[0]);
    write_storage(test.set, ITEMS, 1, items[1]);
    write_storage(test.set, ITEMS + 1, 0, after);
    VkCommandBuffer commands = record_indexed(&test, 3);
    test.lanes.words[3] = -1;
    test.lanes.words[4] = 1 << 28; /* times the size of a descriptor, this wraps to 0 */
    run(commands);

    assert_memory_equal(results(&test), ((uint32_t[]){ 10, 11, 0, 0, 0, 0, 10 }), 7 * 4);
    assert_true(items[0].words[1] && items[1].words[1]);
    assert_false(before.words[1] || after.words[1]);
}

TEST(a_recorded_buffer_sees_updates_after_bind)
{
    struct indexed test = make_indexed(2, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                              VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
    VkCommandBuffer commands = record_indexed(&test, 2);
    for (uint32_t value = 1; value <= 2; value++) {
        write_storage(test.set, ITEMS, 1, make_item(value));
        run(commands);
        expect_sequence(results(&test), 2, 0, value);
    }
}

TEST(a_variable_count_bounds_a_large_array)
{
    enum { COUNT = 50000 };
    struct indexed test = make_indexed(COUNT, VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                                                  VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
    struct buffer neighbour = make_item(66);
    make_pair_set(neighbour, neighbour);
    write_storage(test.set, ITEMS, COUNT - 1, make_item(9));
    VkCommandBuffer commands = record_indexed(&test, 1);
    test.lanes.words[0] = COUNT - 1;
    test.lanes.words[1] = COUNT;
    run(commands);
    expect_sequence(results(&test), 2, 9, -9);
    assert_false(neighbour.words[1]);
}

TEST(a_range_bounds_reads_and_writes)
{
    struct buffer source = make_counting_buffer(64, 0), target = make_counting_buffer(64, 1000);
    VkDescriptorSet set = make_set(vk.pair_set_layout, 0);
    /* One write that runs on into the next binding. */
    VkDescriptorBufferInfo ranges[] = { { source.handle, 64, 8 }, { target.handle, 128, 12 } };
    write_descriptors(set, 0, 0, STORAGE, 2, ranges);
    VkCommandBuffer commands = begin();
    bind_pair(commands, make_pipeline(ADD, vk.pair_layout), set);
    dispatch(commands, 1);
    end_and_run(commands);
    assert_memory_equal(target.words + 31, ((uint32_t[]){ 1031, 16, 17, 0, 1035 }), 5 * 4);
}

TEST(templates_and_copies_fill_a_set)
{
    struct indexed test = make_indexed(4, 0);
    VkDescriptorSet other = make_set(test.set_layout, 0);
    struct {
        char padding[8];
        VkDescriptorBufferInfo info;
    } data[4];
    for (uint32_t i = 0; i < 4; i++)
        data[i].info = (VkDescriptorBufferInfo){ make_item(20 + i).handle, 0, VK_WHOLE_SIZE };

    VkDescriptorUpdateTemplateEntry entries[] = {
        { ITEMS, 0, 1, STORAGE, 3 * sizeof *data + 8 },
        { ITEMS, 1, 3, STORAGE, 8, sizeof *data },
    };
    VkDescriptorUpdateTemplateCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = LENGTH(entries),
        .pDescriptorUpdateEntries = entries,
        .descriptorSetLayout = test.set_layout,
    };
    VkDescriptorUpdateTemplate update;
    OK(vkCreateDescriptorUpdateTemplate(vk.device, &info, NULL, &update));
    vkUpdateDescriptorSetWithTemplate(vk.device, other, update, data);
    vkDestroyDescriptorUpdateTemplate(vk.device, update, NULL);

    VkCopyDescriptorSet copies[] = {
        { VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, other, ITEMS, 1, test.set, ITEMS, 0, 3 },
        { VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, other, ITEMS, 0, test.set, ITEMS, 3, 1 },
    };
    vkUpdateDescriptorSets(vk.device, 0, NULL, LENGTH(copies), copies);
    run(record_indexed(&test, 4));
    expect_sequence(results(&test), 4, 20, 1);
}

TEST(dynamic_offsets_go_in_order_of_set_and_binding)
{
    const VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding first[] = { BINDING(3, uniform, 2), BINDING(1, uniform, 1) };
    VkDescriptorSetLayoutBinding second[] = { BINDING(0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1),
                                              BINDING(1, storage, 1) };
    VkDescriptorSetLayout layouts[] = { make_set_layout(2, first, NULL),
                                        make_set_layout(2, second, NULL) };
    VkDescriptorSet sets[] = { make_set(layouts[0], 0), make_set(layouts[1], 0) };
    struct buffer source = make_counting_buffer(256, 0), target = make_buffer(256);
    VkDescriptorBufferInfo window = { source.handle, 64, 4 };
    write_descriptors(sets[0], 1, 0, uniform, 1, &window);
    write_descriptors(sets[0], 3, 0, uniform, 2, (VkDescriptorBufferInfo[]){ window, window });
    write_descriptors(sets[1], 0, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, &window);
    write_descriptors(sets[1], 1, 0, storage, 1, &(VkDescriptorBufferInfo){ target.handle, 0, 12 });

    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    VkPipelineLayout layout = make_layout(2, layouts);
    VkCommandBuffer commands = begin();
    vkCmdBindPipeline(commands, compute, make_pipeline(TWO_SETS, layout));
    vkCmdBindDescriptorSets(commands, compute, layout, 0, 2, sets, 4,
                            (uint32_t[]){ 512, 128, 256, 64 });
    dispatch(commands, 1);
    vkCmdBindDescriptorSets(commands, compute, layout, 1, 1, &sets[1], 1, (uint32_t[]){ 192 });
    dispatch(commands, 1);
    end_and_run(commands);

    uint32_t expected[64] = { [16] = 48, 80, 16, [48] = 48, 80, 16 };
    assert_memory_equal(target.words, expected, sizeof expected);
}

TEST(a_full_pool_refuses_and_recovers)
{
    VkDescriptorPoolCreateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        NULL,
                                        VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                        8,
                                        1,
                                        &(VkDescriptorPoolSize){ STORAGE, 6 } };
    VkDescriptorPool pool;
    OK(vkCreateDescriptorPool(vk.device, &info, NULL, &pool));
    VkDescriptorSetLayout pair = vk.pair_set_layout, layouts[] = { pair, pair, pair, pair };
    VkDescriptorSetAllocateInfo allocate = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             pool, 4, layouts };
    VkDescriptorSet sets[4];
    assert_int_equal(vkAllocateDescriptorSets(vk.device, &allocate, sets),
                     VK_ERROR_OUT_OF_POOL_MEMORY);
    assert_null(sets[0]);

    allocate.descriptorSetCount = 3;
    OK(vkAllocateDescriptorSets(vk.device, &allocate, sets));
    OK(vkResetDescriptorPool(vk.device, pool, 0));
    OK(vkAllocateDescriptorSets(vk.device, &allocate, sets));
    OK(vkFreeDescriptorSets(vk.device, pool, 1, &sets[1]));
    allocate.descriptorSetCount = 1;
    OK(vkAllocateDescriptorSets(vk.device, &allocate, &sets[1]));
    vkDestroyDescriptorPool(vk.device, pool, NULL);
}

TEST(inline_blocks_take_writes_and_copies_by_the_byte)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    VkDescriptorSetLayoutBinding bindings[] = { BINDING(0, STORAGE, 1), BINDING(1, type, 4),
                                                BINDING(2, type, 8) };
    VkDescriptorSetLayout set_layout = make_set_layout(3, bindings, NULL);
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, NULL, 4
    };
    VkDescriptorPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,           &blocks, 0, 2, 2,
        (VkDescriptorPoolSize[]){ { STORAGE, 2 }, { type, 24 } }
    };
    OK(vkCreateDescriptorPool(vk.device, &info, NULL, &vk.descriptor_pool));
    own(VK_OBJECT_TYPE_DESCRIPTOR_POOL, vk.descriptor_pool);
    VkDescriptorSet sets[] = { make_set(set_layout, 0), make_set(set_layout, 0) };

    VkWriteDescriptorSetInlineUniformBlock data = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, NULL, 8, (uint32_t[]){ 3, 100 }
    };
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &data, sets[0], 2, 0, 8, type
    };
    VkCopyDescriptorSet copies[] = {
        { VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, sets[0], 2, 0, sets[1], 1, 0, 4 },
        { VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, sets[0], 2, 4, sets[1], 2, 4, 4 },
    };
    vkUpdateDescriptorSets(vk.device, 1, &write, 2, copies);
    struct buffer target = make_buffer(128);
    write_storage(sets[1], 0, 0, target);

    VkPipelineLayout layout = make_layout(1, &set_layout);
    VkCommandBuffer commands = begin();
    bind(commands, make_pipeline(INLINE, layout), layout, sets[1]);
    dispatch(commands, 1);
    end_and_run(commands);
    expect_sequence(target.words, 32, 100, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(one_pipeline_follows_rewritten_descriptors),
        DEVICE_TEST(an_index_outside_an_array_touches_no_neighbour),
        DEVICE_TEST(a_recorded_buffer_sees_updates_after_bind),
        DEVICE_TEST(a_variable_count_bounds_a_large_array),
        DEVICE_TEST(a_range_bounds_reads_and_writes),
        DEVICE_TEST(templates_and_copies_fill_a_set),
        DEVICE_TEST(dynamic_offsets_go_in_order_of_set_and_binding),
        DEVICE_TEST(inline_blocks_take_writes_and_copies_by_the_byte),
        DEVICE_TEST(a_full_pool_refuses_and_recovers),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
