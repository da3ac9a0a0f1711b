/* Compiled programs, found by a hash of all that went into them. */
#ifndef HEDDLE_RUNTIME_PIPELINE_CACHE_H
#define HEDDLE_RUNTIME_PIPELINE_CACHE_H

#include "heddle/program.h"
#include "runtime/device.h"

struct cache_key {
    uint64_t words[2];
};

#define CACHE_BUCKETS 1024

struct pipeline_cache {
    struct object base;
    pthread_mutex_t mutex;
    struct array entries; /* of bytes, as vkGetPipelineCacheData gives them after the header */
    struct array links;   /* one for each entry, which chains those of a bucket */
    uint32_t last_links[CACHE_BUCKETS]; /* counted from 1 */
};
DEFINE_HANDLE(pipeline_cache, VkPipelineCache, PIPELINE_CACHE)

struct cache_key extend_key(struct cache_key key, const void *data, size_t bytes);

/* NULL if the cache lacks it. */
struct heddle_program *cache_find(struct pipeline_cache *cache, struct cache_key key);
/* Does nothing if memory is short. */
void cache_add(struct pipeline_cache *cache, struct cache_key key,
               const struct heddle_program *program);

#endif
