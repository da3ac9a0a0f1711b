/* A VkDevice: an open `struct device`, its memory and its one queue. */
#ifndef HEDDLE_RUNTIME_DEVICE_H
#define HEDDLE_RUNTIME_DEVICE_H

#include "compiler/library/library.h"
#include "runtime/heap.h"
#include "runtime/instance.h"
#include "runtime/profile.h"
#include "runtime/screen.h"

/* Dispatches run one at a time, so all pipelines with one size of scratch memory share an area. */
struct scratch_area {
    struct heap_range range;
    uint32_t users;
};

struct gpu {
    struct object base;
    struct physical_device *physical;
    bool enabled[EXTENSION_COUNT];
    bool has_maintenance4;
    struct device *device; /* only the queue's thread calls it */
    struct queue *queue;
    struct screen screen; /* if the device has one */
    struct profile profile;

    pthread_mutex_t heap_mutex;
    struct heap heap;
    struct scratch_area scratch[32]; /* by log2 of the words per lane */
    struct heap_range batch_range;   /* allocated at the first draw; see batch_memory.h */

    pthread_mutex_t library_mutex;
    SLIST_HEAD(, library_variant) library[LIBRARY_SHADER_COUNT];

    pthread_mutex_t places_mutex;
    void *pipelines_by_address; /* a tree of <search.h> */
    uint32_t last_program_number;

    pthread_mutex_t private_mutex; /* guards the private data of every object */
    uint64_t private_slot_count;

    struct debugger *debugger;
};
DEFINE_HANDLE(gpu, VkDevice, DEVICE)

/* Ranges are aligned for any use. */
bool gpu_allocate(struct gpu *gpu, struct heap_range *range, uint64_t bytes);
/* For memory that the host never touches. */
bool gpu_allocate_unmapped(struct gpu *gpu, struct heap_range *range, uint64_t bytes);
/* The same, for a caller that holds heap_mutex. */
bool gpu_claim(struct gpu *gpu, struct heap_range *range, uint64_t bytes);
void gpu_free(struct gpu *gpu, struct heap_range *range);

/* NULL if device memory runs out. */
struct scratch_area *gpu_acquire_scratch(struct gpu *gpu, uint32_t log2_words);
void gpu_release_scratch(struct gpu *gpu, struct scratch_area *area);

static inline void *gpu_pointer(const struct gpu *gpu, uint32_t address)
{
    return gpu->device->mapped + address;
}

void heddle_GetRunStatisticsHEDDLE(VkDevice device, struct heddle_run_statistics *statistics);
size_t heddle_WrapProgramHEDDLE(VkDevice device, const void *binary, size_t binary_bytes,
                                uint32_t *words);

#endif
