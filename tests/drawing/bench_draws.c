/* What many small draws cost: cycles, the command buffer's device memory, and the time to record
 * it under the validation layer. The arguments are the numbers of draws. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/drawing/small_draws.h"

static VkDeviceSize largest_allocation(void)
{
    VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO };
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(vk.physical, &properties);
    VkDeviceSize found = 0;
    for (VkDeviceSize step = 1U << 31; step >= 128; step /= 2) {
        VkDeviceMemory memory;
        info.allocationSize = found + step;
        if (info.allocationSize <= properties.memoryHeaps->size &&
            vkAllocateMemory(vk.device, &info, NULL, &memory) == VK_SUCCESS) {
            vkFreeMemory(vk.device, memory, NULL);
            found += step;
        }
    }
    return found;
}

static void measure(enum change change, uint32_t draws)
{
    static const char *const names[] = { "nothing", "vertex push", "fragment push",
                                         "pipeline too" };
    struct small_draws scene;
    make_small_draws(&scene, 256);
    /* The first recording also takes the batch memory and compiles the library shaders. */
    record_small_draws(begin(), &scene, change, 32);

    VkDeviceSize room = largest_allocation();
    VkCommandBuffer commands = begin();
    clock_t before = clock();
    record_small_draws(commands, &scene, change, draws);
    double recording_ms = 1e3 * (double)(clock() - before) / CLOCKS_PER_SEC;
    room -= largest_allocation();
    uint64_t start = device_ticks();
    run(commands);
    printf("%-16s %6u %10llu %8llu %8.1f\n", names[change], draws,
           (unsigned long long)(device_ticks() - start), (unsigned long long)room >> 10,
           recording_ms);
}

int main(int argc, char **argv)
{
    open_instance(NULL);
    printf("%-16s %6s %10s %8s %8s\n", "changes", "draws", counts_cycles() ? "cycles" : "issued",
           "KiB", "CPU ms");
    int messages = 0;
    for (enum change change = CHANGE_NOTHING; change < CHANGE_COUNT; change++) {
        for (int i = 1; i < argc; i++) {
            open_device(NULL);
            measure(change, strtoul(argv[i], NULL, 10));
            messages += close_device(NULL);
        }
    }
    return messages + close_instance(NULL) != 0;
}
