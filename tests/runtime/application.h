/* A small application that passes every error on, and then frees all that it made. It loads the
 * driver directly, so that no loader or layer allocates or locks on its behalf. */
#ifndef HEDDLE_TESTS_RUNTIME_APPLICATION_H
#define HEDDLE_TESTS_RUNTIME_APPLICATION_H

#include <stdatomic.h>

#include "tests/runtime/harness.h"

#define CALL(name) ((PFN_##name)application.get(vk.instance, #name))

extern struct application {
    PFN_vkGetInstanceProcAddr get;
    const VkAllocationCallbacks *callbacks; /* may be NULL */
    atomic_int prints, warnings;            /* as heard since the device was opened */
} application;

struct objects;
/* Each checks its results if it succeeds. Threads may do them at the same time. */
typedef VkResult work(struct objects *);
work compute, copy_images, count_fragments, draw_and_present, draw_through_every_stage;
/* The numbers of messages that the last two print. */
enum { PRINTS = 3, EVERY_STAGE_PRINTS = 1 };

/* Gives the library, and ends the program if there is none. */
void *load_driver(int argument_count, char **arguments);
/* close_directly follows even on failure. */
VkResult open_directly(void);
void close_directly(void);
VkResult use_objects(work *);

/* During `then`, all works use one pipeline cache and one timeline semaphore, and count_fragments
 * one pipeline. */
void with_shared_objects(void (*then)(void));

#endif
