#include "runtime/screen.h"

#include <string.h>

#include "runtime/image.h"
#include "runtime/library.h"
#include "runtime/mailbox.h"
#include "runtime/queue.h"

#define WIDTH DEVICE_PICTURE_WIDTH
#define HEIGHT DEVICE_PICTURE_HEIGHT
#define PICTURE_FORMAT FORMAT_R5G6B5_UNORM_PACK16
#define PIXELS_PER_WORD 2
#define WAIT_SLICE_NS 20000000

bool screen_reserve(struct gpu *gpu)
{
    struct heap_range *range = &gpu->screen.range;
    pthread_mutex_lock(&gpu->heap_mutex);
    bool reserved = range->bytes || gpu_claim(gpu, range, 2 * DEVICE_PICTURE_BYTES);
    pthread_mutex_unlock(&gpu->heap_mutex);
    return reserved;
}

bool screen_takes_as_it_is(const struct texels *texels)
{
    return texels->format == PICTURE_FORMAT && texels->height == HEIGHT && texels->width == WIDTH &&
           texels->row_pitch * HEIGHT == DEVICE_PICTURE_BYTES;
}

/* A small image grows by a whole factor, which keeps it sharp. A large one shrinks to fit. */
static VkExtent2D size_on_screen(const struct texels *texels)
{
    uint32_t width = texels->width, height = texels->height;
    uint32_t factor = MIN(WIDTH / width, HEIGHT / height);
    if (factor)
        return (VkExtent2D){ width * factor, height * factor };
    if (width * HEIGHT > height * WIDTH)
        return (VkExtent2D){ WIDTH, howmany(height * WIDTH, width) };
    return (VkExtent2D){ howmany(width * HEIGHT, height), HEIGHT };
}

VkRect2D screen_place_of(const struct texels *texels)
{
    VkExtent2D size = size_on_screen(texels);
    uint32_t left = (WIDTH - size.width) / 2 / PIXELS_PER_WORD * PIXELS_PER_WORD;
    return (VkRect2D){ { (int32_t)left, (int32_t)(HEIGHT - size.height) / 2 }, size };
}

static uint32_t next_picture(const struct screen *screen)
{
    return screen->range.address + screen->next * DEVICE_PICTURE_BYTES;
}

static uint32_t step_of(uint32_t texels, uint32_t pixels)
{
    return ((uint64_t)texels << PRESENT_FRACTION_BITS) / pixels;
}

void screen_record(struct command_buffer *commands, const struct texels *texels)
{
    const struct screen *screen = &commands->gpu->screen;
    struct span picture = { next_picture(screen), DEVICE_PICTURE_BYTES };
    VkExtent2D size = size_on_screen(texels), drawn = screen->drawn[screen->next];
    bool covers_all = size.width == WIDTH && size.height == HEIGHT;
    if (!covers_all && (drawn.width != size.width || drawn.height != size.height)) {
        struct library_fill black = { 0, picture.bytes / sizeof(uint32_t) };
        record_library_dispatch(commands, LIBRARY_FILL, &picture, 1, &black, sizeof black,
                                black.end);
    }

    /* A pixel is taken at its centre. Blending counts from the centre of the first texel. */
    bool shrinks = size.width < texels->width || size.height < texels->height;
    uint32_t origin = shrinks ? 1 << (PRESENT_FRACTION_BITS - 1) : 0;
    uint32_t step_u = step_of(texels->width, size.width);
    uint32_t step_v = step_of(texels->height, size.height);
    VkOffset2D corner = screen_place_of(texels).offset;
    struct library_present present = {
        .image_pitch = texels->row_pitch / texel_bytes(texels),
        .first_u = step_u / 2 - origin,
        .first_v = step_v / 2 - origin,
        .step_u = step_u,
        .step_v = step_v,
        .screen_pitch = WIDTH / PIXELS_PER_WORD,
        .first_word = (corner.y * WIDTH + corner.x) / PIXELS_PER_WORD,
        .width = size.width,
    };
    struct device_record buffers[] = {
        span_descriptor((struct span){ texels->address, texels_span_bytes(texels) }),
        span_descriptor(picture),
    };
    struct library_key key = { LIBRARY_PRESENT, { shrinks, texels->format == PICTURE_FORMAT } };
    record_library_state(commands, &key, buffers, 2, &present, sizeof present);
    record(commands, command_dispatch(howmany(size.width, PIXELS_PER_WORD * LIBRARY_GROUP_SIZE),
                                      size.height, 1));
}

uint32_t screen_advance(struct screen *screen, const struct texels *texels)
{
    uint32_t picture = next_picture(screen);
    screen->drawn[screen->next] = size_on_screen(texels);
    screen->next = !screen->next;
    return picture;
}

/* False if the device is lost or the queue is stopping. */
static bool may_go_on(struct queue *queue, bool device_works)
{
    pthread_mutex_lock(&queue->mutex);
    if (!device_works) {
        mailbox_post(queue->gpu, (struct heddle_report){ HEDDLE_REPORT_DEVICE_LOST }, "%s",
                     queue->gpu->device->error);
        queue->lost = true;
    }
    bool go_on = !queue->lost && !queue->stopping;
    pthread_mutex_unlock(&queue->mutex);
    return go_on;
}

bool screen_await_swap(struct queue *queue, const struct job *job)
{
    struct device *device = queue->gpu->device;
    enum device_status status;
    do {
        status = device->ops->wait_for_screen(device, WAIT_SLICE_NS);
        if (!may_go_on(queue, status != DEVICE_LOST))
            return false;
    } while (status == DEVICE_BUSY);
    return true;
}

static bool submit_follows(struct queue *queue, const struct job *job)
{
    pthread_mutex_lock(&queue->mutex);
    do
        job = STAILQ_NEXT(job, link);
    while (job && !job->count);
    pthread_mutex_unlock(&queue->mutex);
    return job;
}

bool screen_show(struct queue *queue, const struct job *job, uint32_t picture)
{
    struct device *device = queue->gpu->device;
    return screen_await_swap(queue, job) && execute_job(queue, job) &&
           may_go_on(queue, device->ops->show(device, picture) &&
                                (submit_follows(queue, job) ||
                                 device->ops->wait_for_screen(device, 0) != DEVICE_LOST));
}
