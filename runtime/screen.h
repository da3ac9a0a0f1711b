/* The screen on a board's video socket. It has two pictures: while one is scanned out, a library
 * shader draws the next into the other. An image that is a picture already, or whose companion has
 * one, is scanned out itself. */
#ifndef HEDDLE_RUNTIME_SCREEN_H
#define HEDDLE_RUNTIME_SCREEN_H

#include <pthread.h>
#include <vulkan/vulkan_core.h>

#include "runtime/heap.h"

struct command_buffer;
struct gpu;
struct job;
struct queue;
struct swapchain_image;
struct texels;

/* It lasts as long as the device, so the last picture outlives its swapchain. */
struct screen {
    struct heap_range range; /* of both pictures */

    pthread_mutex_t mutex; /* guards the rest, which is as of the last job to be queued */
    /* Images that are scanned out themselves, or NULL: now, and until the next vertical sync. */
    struct swapchain_image *front, *leaving;
    VkExtent2D drawn[2]; /* the middle of each, outside which it is black; zero at first */
    uint32_t next;       /* the picture for the next image to be queued */
};

/* False if device memory runs out. */
bool screen_reserve(struct gpu *gpu);

bool screen_takes_as_it_is(const struct texels *texels);
VkRect2D screen_place_of(const struct texels *texels);

/* Records the drawing of an image, which must be queued next. */
void screen_record(struct command_buffer *commands, const struct texels *texels);
/* Moves on, once that is certain. Returns the address of the picture that it draws. */
uint32_t screen_advance(struct screen *screen, const struct texels *texels);

/* These two run on the queue's thread, like execute_job. The first waits until only the latest
 * picture is read. The second then runs the job's commands, and shows another. */
bool screen_await_swap(struct queue *queue, const struct job *job);
bool screen_show(struct queue *queue, const struct job *job, uint32_t picture);

#endif
