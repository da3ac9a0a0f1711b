/* Makes each allocation fail in turn. The call must return Vulkan's error, and nothing may leak.
 * LeakSanitizer watches what comes from malloc, and this file all else. An argument after the
 * driver adds the last work, which is slow. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/runtime/application.h"
#include "tests/runtime/shortage.h"

static work *const works[] = { compute, copy_images, count_fragments, draw_and_present,
                               draw_through_every_stage };
static size_t work_count;
static struct shortage *shortage;
static struct {
    pthread_t thread;
    int live, foreign_calls;
} host;

static void *reallocate(void *user, void *memory, size_t bytes, size_t alignment,
                        VkSystemAllocationScope scope)
{
    host.foreign_calls += !pthread_equal(pthread_self(), host.thread);
    if (runs_out(shortage, FROM_CALLBACKS))
        return NULL;
    host.live += !memory;
    return realloc(memory, bytes);
}

static void *allocate(void *user, size_t bytes, size_t alignment, VkSystemAllocationScope scope)
{
    return reallocate(user, NULL, bytes, alignment, scope);
}

static void release(void *user, void *memory)
{
    host.foreign_calls += !pthread_equal(pthread_self(), host.thread);
    host.live -= memory != NULL;
    free(memory);
}

static const VkAllocationCallbacks callbacks = { NULL, allocate, reallocate, release };

static void close_and_check(void)
{
    close_directly();
    assert_int_equal(host.live, 0);
    assert_int_equal(host.foreign_calls, 0);
    assert_int_equal(shortage->mapped_bytes, 0);
}

/* Takes all of device memory but about `spare` bytes, and returns how much that was. */
static uint64_t hoard(VkDeviceMemory taken[256], uint64_t spare)
{
    VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, spare };
    VkDeviceMemory kept = VK_NULL_HANDLE;
    if (spare)
        OK(CALL(vkAllocateMemory)(vk.device, &info, NULL, &kept));
    uint64_t total = 0;
    for (info.allocationSize = 1U << 31; info.allocationSize >= 64; info.allocationSize /= 2) {
        for (; CALL(vkAllocateMemory)(vk.device, &info, NULL, taken) == VK_SUCCESS; taken++)
            total += info.allocationSize;
    }
    *taken = VK_NULL_HANDLE;
    CALL(vkFreeMemory)(vk.device, kept, NULL);
    return total;
}

static void give_back(const VkDeviceMemory *taken)
{
    for (; *taken; taken++)
        CALL(vkFreeMemory)(vk.device, *taken, NULL);
}

static uint64_t free_device_bytes(void)
{
    VkDeviceMemory taken[256];
    uint64_t bytes = hoard(taken, 0);
    give_back(taken);
    return bytes;
}

/* Gives false if the work makes fewer allocations than that. */
static bool fail_one(work *use, enum source source, int number, uint64_t usually_free)
{
    *shortage = (struct shortage){ source, number };
    VkResult result = open_directly();
    if (result == VK_SUCCESS)
        result = use_objects(use);
    bool failed = shortage->countdown <= 0;
    shortage->source = FROM_NOWHERE;

    /* The driver can do without some of its memory, and the work has then checked its results. */
    VkResult error =
        source == FROM_DEVICE ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS && (!failed || result != error))
        fail_msg("allocation %d gave the result %d", number, result);
    if (result == VK_SUCCESS && source == FROM_CALLBACKS)
        assert_false(failed);
    if (result == VK_SUCCESS && use == draw_and_present)
        assert_true(application.prints == PRINTS || (failed && application.warnings));

    /* A device keeps its own shaders, so only the same whole run makes two alike. */
    if (source == FROM_DEVICE && result != VK_SUCCESS) {
        OK(use_objects(use));
        assert_int_equal(free_device_bytes(), usually_free);
    }
    close_and_check();
    return failed;
}

static void fail_each_allocation(enum source source)
{
    int total = 0;
    for (size_t i = 0; i < work_count; i++) {
        OK(open_directly());
        OK(use_objects(works[i]));
        uint64_t usually_free = free_device_bytes();
        close_and_check();
        int count = 0;
        while (fail_one(works[i], source, count + 1, usually_free))
            count++;
        assert_true(count > 0);
        total += count;
    }
    print_message("# %d allocations failed\n", total);
}

TEST(the_applications_allocator_may_run_out_anywhere)
{
    fail_each_allocation(FROM_CALLBACKS);
}

TEST(the_c_library_may_run_out_anywhere)
{
    fail_each_allocation(FROM_C_LIBRARY);
}

TEST(device_memory_may_run_out_anywhere)
{
    fail_each_allocation(FROM_DEVICE);
}

TEST(a_full_device_works_again_once_it_has_room)
{
    VkDeviceMemory taken[256];
    OK(open_directly());
    OK(use_objects(compute)); /* which leaves a library shader in memory */
    uint64_t free_bytes = free_device_bytes();

    /* The scratch area is far larger than the rest, so try sizes around both. */
    enum { SCRATCH_BYTES = 32 * 32 * 128 * 4, OTHER_BYTES = 8192 };
    int failures = 0;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint64_t spare = 0; result != VK_SUCCESS; spare += 128) {
        spare = spare == OTHER_BYTES ? SCRATCH_BYTES : spare;
        hoard(taken, spare);
        result = use_objects(compute);
        give_back(taken);
        assert_true(result == VK_SUCCESS || result == VK_ERROR_OUT_OF_DEVICE_MEMORY);
        assert_int_equal(free_device_bytes(), free_bytes);
        failures += result != VK_SUCCESS;
    }
    assert_true(failures > 0);

    hoard(taken, 1 << 20); /* too little for batches */
    assert_int_equal(use_objects(count_fragments), VK_ERROR_OUT_OF_DEVICE_MEMORY);
    give_back(taken);
    OK(use_objects(count_fragments));
    close_and_check();
}

/* The validation layer would stop these calls. */
TEST(calls_that_the_driver_lacks_are_refused)
{
    OK(open_directly());
    VkSamplerYcbcrConversionCreateInfo conversion = {
        VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO
    };
    assert_int_equal(CALL(vkCreateSamplerYcbcrConversion)(vk.device, &conversion, NULL,
                                                          &(VkSamplerYcbcrConversion){ 0 }),
                     VK_ERROR_FEATURE_NOT_PRESENT);
    close_and_check();
}

int main(int count, char **arguments)
{
    shortage = dlsym(load_driver(count, arguments), "driver_shortage");
    work_count = LENGTH(works) - (count == 2);
    application.callbacks = &callbacks;
    host.thread = pthread_self();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_applications_allocator_may_run_out_anywhere_case),
        cmocka_unit_test(the_c_library_may_run_out_anywhere_case),
        cmocka_unit_test(device_memory_may_run_out_anywhere_case),
        cmocka_unit_test(a_full_device_works_again_once_it_has_room_case),
        cmocka_unit_test(calls_that_the_driver_lacks_are_refused_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
