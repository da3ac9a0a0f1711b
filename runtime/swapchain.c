#include "runtime/swapchain.h"

#include "runtime/command_buffer.h"
#include "runtime/companion.h"
#include "runtime/queue.h"
#include "runtime/surface.h"

struct swapchain_image {
    const struct surface *surface;
    VkImage image;
    VkDeviceMemory memory;
    struct companion companion;
    bool acquired;
    struct fence shown; /* signaled unless it waits in the queue */
    /* For a board's screen. */
    VkCommandBuffer commands;
    uint32_t picture; /* where it was last shown from; 0 before that */
    bool is_front;    /* see struct screen; under the queue's mutex */
};

struct swapchain {
    struct object base;
    const struct surface *surface;
    VkExtent2D extent;
    VkResult status; /* once out of date or lost, it stays so */
    VkCommandPool pool;
    struct fence prepared; /* signaled unless the companions wait in the queue to be cleared */
    uint32_t count, next;  /* images are handed out in turn */
    struct swapchain_image images[];
};
DEFINE_HANDLE(swapchain, VkSwapchainKHR, SWAPCHAIN_KHR)

/* With room for one command buffer. NULL if memory runs out. */
static struct job *new_job(struct queue *queue, const struct job *contents)
{
    struct job *job = object_reallocate(&queue->base, NULL, sizeof *job + sizeof *job->commands);
    if (job)
        *job = *contents;
    return job;
}

static VkResult add_commands(struct gpu *gpu, const struct swapchain *swapchain,
                             VkCommandBuffer *out)
{
    VkCommandBufferAllocateInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = swapchain->pool,
                                             .commandBufferCount = 1 };
    return heddle_AllocateCommandBuffers(gpu_handle(gpu), &commands, out);
}

static VkResult create_image(struct gpu *gpu, const struct swapchain *swapchain,
                             const VkSwapchainCreateInfoKHR *info, struct swapchain_image *image)
{
    VkDevice device = gpu_handle(gpu);
    const VkAllocationCallbacks *allocator = &swapchain->base.allocator;
    VkImageCreateInfo shape = { .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_2D,
                                .format = info->imageFormat,
                                .extent = { info->imageExtent.width, info->imageExtent.height, 1 },
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .usage = info->imageUsage };
    *image = (struct swapchain_image){ swapchain->surface, .shown.signaled = true };
    VkResult result = heddle_CreateImage(device, &shape, allocator, &image->image);
    if (result != VK_SUCCESS)
        return result;

    /* The host needs to see only what goes to a window. */
    bool for_window = swapchain->surface->connection && !gpu->device->has_screen;
    VkMemoryRequirements needs;
    heddle_GetImageMemoryRequirements(device, image->image, &needs);
    VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                    for_window ? memory_type_count(gpu->physical) - 1 : 0 };
    result = heddle_AllocateMemory(device, &memory, allocator, &image->memory);
    if (result != VK_SUCCESS)
        return result;
    heddle_BindImageMemory(device, image->image, image->memory, 0);
    return add_commands(gpu, swapchain, &image->commands);
}

static VkResult add_companions(struct gpu *gpu, struct swapchain *swapchain,
                               VkImageUsageFlags usage)
{
    VkCommandBuffer handle;
    VkResult result = add_commands(gpu, swapchain, &handle);
    if (result != VK_SUCCESS)
        return result;
    struct command_buffer *commands = command_buffer_from(handle);
    for (uint32_t i = 0; i < swapchain->count; i++) {
        struct image *image = image_from(swapchain->images[i].image);
        struct companion *companion = &swapchain->images[i].companion;
        if (companion_create(commands, companion, &image->texels, usage))
            image->companion = companion;
    }
    if (commands->error != VK_SUCCESS || !commands->records.count)
        return commands->error;
    struct job *job =
        new_job(gpu->queue, &(struct job){ .run = execute_job, .fence = &swapchain->prepared });
    if (!job)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    job->commands[job->count++] = commands;
    swapchain->prepared.signaled = false;
    return queue_add(gpu->queue, job);
}

VkResult heddle_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                   const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
    struct gpu *gpu = gpu_from(device);
    const struct surface *surface = surface_from(info->surface);
    if (surface_check(surface, info->imageExtent) == VK_ERROR_SURFACE_LOST_KHR)
        return VK_ERROR_SURFACE_LOST_KHR;
    if (gpu->device->has_screen && !screen_reserve(gpu))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    struct swapchain *swapchain =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_SWAPCHAIN_KHR,
                      sizeof *swapchain + info->minImageCount * sizeof *swapchain->images);
    if (!swapchain)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    swapchain->surface = surface;
    swapchain->extent = info->imageExtent;
    swapchain->prepared.signaled = true;

    VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };
    VkResult result = heddle_CreateCommandPool(device, &pool, allocator, &swapchain->pool);
    while (result == VK_SUCCESS && swapchain->count < info->minImageCount)
        result = create_image(gpu, swapchain, info, &swapchain->images[swapchain->count++]);
    if (result == VK_SUCCESS)
        result = add_companions(gpu, swapchain, info->imageUsage);
    if (result == VK_SUCCESS)
        *out = swapchain_handle(swapchain);
    else
        heddle_DestroySwapchainKHR(device, swapchain_handle(swapchain), allocator);
    return result;
}

static bool is_signaled(const void *fence)
{
    return ((const struct fence *)fence)->signaled;
}

/* On the queue's thread. */
static bool show_image(struct queue *queue, const struct job *job)
{
    const struct swapchain_image *image = job->context;
    const struct texels *texels = &image_from(image->image)->texels;
    if (queue->gpu->device->has_screen)
        return screen_show(queue, job, image->picture);
    surface_draw(image->surface, texels, gpu_pointer(queue->gpu, texels->address));
    return true;
}

/* The address of a picture that is always like the image, or 0. */
static uint32_t own_picture(const struct swapchain_image *image)
{
    const struct texels *texels = &image_from(image->image)->texels;
    if (companion_has_picture(&image->companion))
        return image->companion.picture.address;
    return screen_takes_as_it_is(texels) ? texels->address : 0;
}

/* Under the screen's mutex. */
static VkResult aim_at_screen(struct queue *queue, struct swapchain_image *image, bool must_copy,
                              struct job *job)
{
    struct screen *screen = &queue->gpu->screen;
    const struct texels *texels = &image_from(image->image)->texels;
    uint32_t own = must_copy ? 0 : own_picture(image);
    bool copies = !own;
    if (copies) {
        struct command_buffer *commands = command_buffer_from(image->commands);
        command_buffer_reset(commands, false);
        screen_record(commands, texels);
        if (commands->error != VK_SUCCESS)
            return commands->error;
        job->commands[job->count++] = commands;
    }
    image->picture = copies ? screen_advance(screen, texels) : own;
    screen->leaving = screen->front;
    screen->front = copies ? NULL : image;
    if (screen->leaving)
        queue_set_flag(queue, &screen->leaving->is_front, false);
    queue_set_flag(queue, &image->is_front, !copies);
    return VK_SUCCESS;
}

/* Under the screen's mutex. */
static VkResult queue_image(struct queue *queue, struct swapchain_image *image, bool must_copy)
{
    struct job *job = new_job(
        queue, &(struct job){ .run = show_image, .context = image, .fence = &image->shown });
    if (!job)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result =
        queue->gpu->device->has_screen ? aim_at_screen(queue, image, must_copy, job) : VK_SUCCESS;
    if (result != VK_SUCCESS) {
        object_free(&queue->base, job);
        return result;
    }
    image->acquired = false;
    queue_set_flag(queue, &image->shown.signaled, false);
    return queue_add(queue, job);
}

/* Under the screen's mutex. Makes later jobs, and the fence, wait until the image is not read. */
static VkResult queue_release(struct queue *queue, const struct swapchain_image *image,
                              struct fence *fence)
{
    if (!queue->gpu->device->has_screen ||
        !(image->companion.picture.bytes || own_picture(image))) {
        if (fence)
            queue_set_flag(queue, &fence->signaled, true);
        return VK_SUCCESS;
    }
    /* For an earlier image, the presents that are queued already do the waiting. */
    bool is_leaving = queue->gpu->screen.leaving == image;
    struct job *job =
        new_job(queue, &(struct job){ .run = is_leaving ? screen_await_swap : execute_job,
                                      .fence = fence });
    return job ? queue_add(queue, job) : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Vulkan gives an application no way to wait for its presents. An image that is on the screen stays
 * there as a copy. */
static void finish_presenting(struct queue *queue, struct swapchain_image *image)
{
    struct screen *screen = &queue->gpu->screen;
    struct fence released = { .signaled = !image->picture };
    queue_wait(queue, is_signaled, &image->shown, UINT64_MAX);
    pthread_mutex_lock(&screen->mutex);
    if (screen->front == image)
        queue_image(queue, image, true);
    if (image->picture && queue_release(queue, image, &released) != VK_SUCCESS)
        released.signaled = true;
    screen->front = screen->front == image ? NULL : screen->front;
    screen->leaving = screen->leaving == image ? NULL : screen->leaving;
    pthread_mutex_unlock(&screen->mutex);
    queue_wait(queue, is_signaled, &image->shown, UINT64_MAX);
    queue_wait(queue, is_signaled, &released, UINT64_MAX);
}

void heddle_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle,
                                const VkAllocationCallbacks *allocator)
{
    struct swapchain *swapchain = swapchain_from(handle);
    if (!swapchain)
        return;
    queue_wait(gpu_from(device)->queue, is_signaled, &swapchain->prepared, UINT64_MAX);
    for (uint32_t i = 0; i < swapchain->count; i++) {
        struct swapchain_image *image = &swapchain->images[i];
        finish_presenting(gpu_from(device)->queue, image);
        companion_destroy(gpu_from(device), &image->companion);
        heddle_DestroyImage(device, image->image, allocator);
        heddle_FreeMemory(device, image->memory, allocator);
    }
    heddle_DestroyCommandPool(device, swapchain->pool, allocator);
    object_destroy(swapchain);
}

VkResult heddle_GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR handle, uint32_t *count,
                                      VkImage *images)
{
    const struct swapchain *swapchain = swapchain_from(handle);
    VkResult result = enumerate_count(swapchain->count, count, images);
    for (uint32_t i = 0; images && i < *count; i++)
        images[i] = swapchain->images[i].image;
    return result;
}

void swapchain_bind(VkSwapchainKHR swapchain, uint32_t index, VkImage alias)
{
    const struct image *image = image_from(swapchain_from(swapchain)->images[index].image);
    image_from(alias)->texels.address = image->texels.address;
    image_from(alias)->companion = image->companion;
}

static VkResult check_surface(struct swapchain *swapchain)
{
    if (swapchain->status == VK_SUCCESS)
        swapchain->status = surface_check(swapchain->surface, swapchain->extent);
    return swapchain->status;
}

/* Under the queue's mutex. Returns the count if there is none. */
static uint32_t find_free_image(const struct swapchain *swapchain)
{
    for (uint32_t i = 0; i < swapchain->count; i++) {
        uint32_t index = (swapchain->next + i) % swapchain->count;
        const struct swapchain_image *image = &swapchain->images[index];
        if (!image->acquired && image->shown.signaled && !image->is_front)
            return index;
    }
    return swapchain->count;
}

static bool has_free_image(const void *swapchain)
{
    return find_free_image(swapchain) < ((const struct swapchain *)swapchain)->count;
}

/* The queue keeps its order, so the semaphore has nothing to do. */
VkResult heddle_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR handle, uint64_t timeout_ns,
                                    VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    struct queue *queue = gpu_from(device)->queue;
    struct swapchain *swapchain = swapchain_from(handle);
    VkResult result = check_surface(swapchain);
    if (result == VK_SUCCESS)
        result = queue_wait(queue, has_free_image, swapchain, timeout_ns);
    if (result != VK_SUCCESS)
        return result == VK_TIMEOUT && !timeout_ns ? VK_NOT_READY : result;

    pthread_mutex_lock(&queue->mutex);
    *index = find_free_image(swapchain);
    pthread_mutex_unlock(&queue->mutex);
    pthread_mutex_lock(&queue->gpu->screen.mutex);
    result = queue_release(queue, &swapchain->images[*index], fence_from(fence));
    pthread_mutex_unlock(&queue->gpu->screen.mutex);
    swapchain->images[*index].acquired = result == VK_SUCCESS;
    swapchain->next = *index + 1;
    return result;
}

VkResult heddle_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                                     uint32_t *index)
{
    return heddle_AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore,
                                      info->fence, index);
}

static int severity(VkResult result)
{
    switch (result) {
    case VK_SUCCESS: return 0;
    case VK_ERROR_OUT_OF_DATE_KHR: return 1;
    case VK_ERROR_SURFACE_LOST_KHR: return 2;
    case VK_ERROR_DEVICE_LOST: return 4;
    default: return 3;
    }
}

VkResult heddle_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct queue *queue = queue_from(handle);
    VkResult worst = VK_SUCCESS;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        struct swapchain *swapchain = swapchain_from(info->pSwapchains[i]);
        struct swapchain_image *image = &swapchain->images[info->pImageIndices[i]];
        VkResult result = check_surface(swapchain);
        pthread_mutex_lock(&queue->gpu->screen.mutex);
        if (result == VK_SUCCESS)
            result = queue_image(queue, image, false);
        pthread_mutex_unlock(&queue->gpu->screen.mutex);
        if (info->pResults)
            info->pResults[i] = result;
        if (severity(result) > severity(worst))
            worst = result;
    }
    return worst;
}
