#include "runtime/device.h"

#include <errno.h>
#include <string.h>

#include "boards/serial/serial.h"
#include "runtime/debugger.h"
#include "runtime/library.h"
#include "runtime/queue.h"

static void report_model_build(void *user, const char *text)
{
    const struct physical_device *physical = user;
    send_report(physical->instance, &physical->options,
                &(struct heddle_report){ HEDDLE_REPORT_MODEL_BUILD, text, HEDDLE_NO_OFFSET });
}

static void share(struct gpu *gpu, uint32_t address, uint32_t bytes, bool shared)
{
    if (gpu->device->ops->share)
        gpu->device->ops->share(gpu->device, address, bytes, shared);
}

static VkResult open_gpu(struct gpu *gpu, const VkDeviceCreateInfo *info)
{
    struct physical_device *physical = gpu->physical;
    if (*physical->environment_error)
        return report_error(physical, VK_ERROR_INITIALIZATION_FAILED, "%s",
                            physical->environment_error);
    memcpy(gpu->enabled, physical->instance->enabled, sizeof gpu->enabled);
    VkResult result = enable_extensions(gpu->enabled, INSTANCE_EXTENSION_COUNT, EXTENSION_COUNT,
                                        info->ppEnabledExtensionNames, info->enabledExtensionCount);
    if (result == VK_SUCCESS)
        result = check_features(physical, info);
    if (result != VK_SUCCESS)
        return result;

    char error[ERROR_BYTES];
    struct sim_options options = { .kind = physical->kind,
                                   .config = physical->info.config,
                                   .progress = report_model_build,
                                   .user = physical };
    result = debugger_create(gpu, &options);
    if (result != VK_SUCCESS)
        return result;
    const char *port = serial_port_of(physical->info.device);
    errno = 0;
    gpu->device =
        port ? serial_open(port, error, sizeof error) : sim_open(&options, error, sizeof error);
    if (!gpu->device)
        return report_error(physical,
                            errno == ENOMEM ? VK_ERROR_OUT_OF_HOST_MEMORY
                                            : VK_ERROR_INITIALIZATION_FAILED,
                            "%s", error);

    gpu->device->config.tuning = physical->info.config.tuning; /* A board has none. */
    const struct heddle_config *config = &gpu->device->config;
    if (memcmp(config, &physical->info.config, sizeof *config) != 0)
        return report_error(physical, VK_ERROR_INITIALIZATION_FAILED,
                            "%s was flashed with another config after this program started",
                            physical->info.device);
    uint32_t reserved = queue_area_bytes(config);
    share(gpu, 0, reserved, true);
    heap_init(&gpu->heap, reserved, config->memory_bytes - reserved, DEVICE_CODE_ALIGNMENT);
    return queue_create(gpu, &gpu->queue);
}

VkResult heddle_CreateDevice(VkPhysicalDevice handle, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *out)
{
    struct physical_device *physical = physical_device_from(handle);
    struct gpu *gpu = object_create(&physical->base, allocator, VK_OBJECT_TYPE_DEVICE, sizeof *gpu);
    if (!gpu)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    gpu->physical = physical;
    gpu->has_maintenance4 = is_feature_enabled(info, FEATURE_maintenance4);
    pthread_mutex_init(&gpu->heap_mutex, NULL);
    pthread_mutex_init(&gpu->private_mutex, NULL);
    pthread_mutex_init(&gpu->library_mutex, NULL);
    pthread_mutex_init(&gpu->screen.mutex, NULL);
    pthread_mutex_init(&gpu->places_mutex, NULL);

    VkResult result = open_gpu(gpu, info);
    if (result == VK_SUCCESS)
        *out = gpu_handle(gpu);
    else
        heddle_DestroyDevice(gpu_handle(gpu), allocator);
    return result;
}

void heddle_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct gpu *gpu = gpu_from(handle);
    if (!gpu)
        return;
    queue_destroy(gpu->queue);
    debugger_destroy(gpu);
    library_destroy(gpu);
    if (gpu->device)
        gpu->device->ops->close(gpu->device);
    pthread_mutex_destroy(&gpu->heap_mutex);
    pthread_mutex_destroy(&gpu->private_mutex);
    pthread_mutex_destroy(&gpu->library_mutex);
    pthread_mutex_destroy(&gpu->screen.mutex);
    pthread_mutex_destroy(&gpu->places_mutex);
    object_destroy(gpu);
}

void heddle_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *out)
{
    *out = queue_handle(gpu_from(device)->queue);
}

void heddle_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
    *out = info->flags ? VK_NULL_HANDLE : queue_handle(gpu_from(device)->queue);
}

VkResult heddle_DeviceWaitIdle(VkDevice device)
{
    return heddle_QueueWaitIdle(queue_handle(gpu_from(device)->queue));
}

/* A group has one device, which may use its own memory in every way. */
void heddle_GetDeviceGroupPeerMemoryFeatures(VkDevice device, uint32_t heap, uint32_t local,
                                             uint32_t remote, VkPeerMemoryFeatureFlags *features)
{
    *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
                VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

/* A board reads back every shared part of a page that its core has written, so what the host never
 * touches gets pages to itself, if it is large enough. */
bool gpu_claim(struct gpu *gpu, struct heap_range *range, uint64_t bytes)
{
    uint32_t page = serial_page_bytes(&gpu->device->config);
    bool keeps_apart = gpu->device->ops->share && bytes > page / 2;
    bool allocated = (keeps_apart && heap_allocate_aligned(&gpu->heap, range, bytes, page)) ||
                     heap_allocate(&gpu->heap, range, bytes);
    if (allocated)
        share(gpu, range->address, range->bytes, false);
    return allocated;
}

bool gpu_allocate_unmapped(struct gpu *gpu, struct heap_range *range, uint64_t bytes)
{
    pthread_mutex_lock(&gpu->heap_mutex);
    bool allocated = gpu_claim(gpu, range, bytes);
    pthread_mutex_unlock(&gpu->heap_mutex);
    return allocated;
}

bool gpu_allocate(struct gpu *gpu, struct heap_range *range, uint64_t bytes)
{
    pthread_mutex_lock(&gpu->heap_mutex);
    bool allocated = heap_allocate(&gpu->heap, range, bytes);
    pthread_mutex_unlock(&gpu->heap_mutex);
    if (allocated)
        share(gpu, range->address, range->bytes, true);
    return allocated;
}

void gpu_free(struct gpu *gpu, struct heap_range *range)
{
    share(gpu, range->address, range->bytes, false);
    pthread_mutex_lock(&gpu->heap_mutex);
    heap_free(&gpu->heap, range);
    pthread_mutex_unlock(&gpu->heap_mutex);
}

struct scratch_area *gpu_acquire_scratch(struct gpu *gpu, uint32_t log2_words)
{
    struct scratch_area *area = &gpu->scratch[log2_words];
    const struct heddle_config *config = &gpu->device->config;
    uint64_t lanes = (uint64_t)config->cores * config->warps * HEDDLE_MAX_SUBGROUP_SIZE;
    pthread_mutex_lock(&gpu->heap_mutex);
    bool ready =
        area->users || gpu_claim(gpu, &area->range, lanes * sizeof(uint32_t) << log2_words);
    area->users += ready;
    pthread_mutex_unlock(&gpu->heap_mutex);
    return ready ? area : NULL;
}

void gpu_release_scratch(struct gpu *gpu, struct scratch_area *area)
{
    pthread_mutex_lock(&gpu->heap_mutex);
    if (--area->users == 0)
        heap_free(&gpu->heap, &area->range);
    pthread_mutex_unlock(&gpu->heap_mutex);
}
