/* Data from another config or another build of the driver is ignored, and so is a damaged entry. */
#include "runtime/pipeline_cache.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A compiled binary follows, padded to the alignment of the next entry. */
struct entry {
    uint64_t checksum; /* of the rest, and the binary */
    struct cache_key key;
    uint64_t binary_bytes;
};

struct link {
    size_t entry_offset;
    uint32_t previous;
};

static size_t entry_bytes(const struct entry *entry)
{
    return sizeof *entry + roundup(entry->binary_bytes, _Alignof(struct entry));
}

static uint64_t checksum(const char *entry, size_t bytes)
{
    return XXH3_64bits(entry + sizeof(uint64_t), bytes - sizeof(uint64_t));
}

static const struct entry *entry_at(const struct pipeline_cache *cache, size_t offset)
{
    return (const struct entry *)((const char *)cache->entries.items + offset);
}

struct cache_key extend_key(struct cache_key key, const void *data, size_t bytes)
{
    XXH128_hash_t parts[] = { { key.words[0], key.words[1] }, XXH3_128bits(data, bytes) };
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    return (struct cache_key){ { hash.low64, hash.high64 } };
}

static const struct entry *find_entry(const struct pipeline_cache *cache, struct cache_key key)
{
    const struct link *links = cache->links.items;
    for (uint32_t i = cache->last_links[key.words[0] % CACHE_BUCKETS]; i;
         i = links[i - 1].previous) {
        const struct entry *entry = entry_at(cache, links[i - 1].entry_offset);
        if (memcmp(&entry->key, &key, sizeof key) == 0)
            return entry;
    }
    return NULL;
}

struct heddle_program *cache_find(struct pipeline_cache *cache, struct cache_key key)
{
    pthread_mutex_lock(&cache->mutex);
    const struct entry *entry = find_entry(cache, key);
    struct heddle_program *program =
        entry ? heddle_program_load(entry + 1, entry->binary_bytes, (struct heddle_messenger){ 0 })
              : NULL;
    pthread_mutex_unlock(&cache->mutex);
    return program;
}

static bool append_entry(struct pipeline_cache *cache, struct entry head, const void *binary)
{
    size_t offset = cache->entries.count, bytes = entry_bytes(&head);
    struct entry *entry = array_extend(&cache->entries, &cache->base, 1, bytes);
    struct link *link = entry ? array_extend(&cache->links, &cache->base, sizeof *link, 1) : NULL;
    if (!link) {
        cache->entries.count = offset;
        return false;
    }
    memset(entry, 0, bytes);
    *entry = head;
    memcpy(entry + 1, binary, head.binary_bytes);
    entry->checksum = checksum((const char *)entry, bytes);
    uint32_t *last = &cache->last_links[head.key.words[0] % CACHE_BUCKETS];
    *link = (struct link){ offset, *last };
    *last = cache->links.count;
    return true;
}

/* False if memory runs out. */
static bool add_entry(struct pipeline_cache *cache, struct entry head, const void *binary)
{
    pthread_mutex_lock(&cache->mutex);
    bool is_there = find_entry(cache, head.key) || append_entry(cache, head, binary);
    pthread_mutex_unlock(&cache->mutex);
    return is_there;
}

void cache_add(struct pipeline_cache *cache, struct cache_key key,
               const struct heddle_program *program)
{
    size_t bytes;
    void *binary = heddle_program_save(program, &bytes);
    if (binary)
        add_entry(cache, (struct entry){ .key = key, .binary_bytes = bytes }, binary);
    free(binary);
}

/* The data may have any alignment. Nothing after a damaged entry can be found, so it ends there. */
static VkResult add_entries(struct pipeline_cache *cache, const char *data, size_t bytes)
{
    for (struct entry head; bytes >= sizeof head;
         data += entry_bytes(&head), bytes -= entry_bytes(&head)) {
        memcpy(&head, data, sizeof head);
        if (head.binary_bytes > bytes || entry_bytes(&head) > bytes ||
            head.checksum != checksum(data, entry_bytes(&head)))
            break;
        if (!add_entry(cache, head, data + sizeof head))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
}

static VkPipelineCacheHeaderVersionOne header_of(VkDevice device)
{
    VkPipelineCacheHeaderVersionOne header = { sizeof header,
                                               VK_PIPELINE_CACHE_HEADER_VERSION_ONE };
    pipeline_cache_uuid(gpu_from(device)->physical, header.pipelineCacheUUID);
    return header;
}

VkResult heddle_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkPipelineCache *out)
{
    struct pipeline_cache *cache = object_create(&gpu_from(device)->base, allocator,
                                                 VK_OBJECT_TYPE_PIPELINE_CACHE, sizeof *cache);
    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pthread_mutex_init(&cache->mutex, NULL);

    VkPipelineCacheHeaderVersionOne header = header_of(device);
    const char *data = info->pInitialData;
    VkResult result = VK_SUCCESS;
    if (info->initialDataSize >= sizeof header && memcmp(data, &header, sizeof header) == 0)
        result = add_entries(cache, data + sizeof header, info->initialDataSize - sizeof header);
    if (result == VK_SUCCESS)
        *out = pipeline_cache_handle(cache);
    else
        heddle_DestroyPipelineCache(device, pipeline_cache_handle(cache), allocator);
    return result;
}

void heddle_DestroyPipelineCache(VkDevice device, VkPipelineCache handle,
                                 const VkAllocationCallbacks *allocator)
{
    struct pipeline_cache *cache = pipeline_cache_from(handle);
    if (!cache)
        return;
    pthread_mutex_destroy(&cache->mutex);
    object_free(&cache->base, cache->entries.items);
    object_free(&cache->base, cache->links.items);
    object_destroy(cache);
}

VkResult heddle_GetPipelineCacheData(VkDevice device, VkPipelineCache handle, size_t *bytes,
                                     void *data)
{
    struct pipeline_cache *cache = pipeline_cache_from(handle);
    VkPipelineCacheHeaderVersionOne header = header_of(device);
    if (data && *bytes < sizeof header) {
        *bytes = 0;
        return VK_INCOMPLETE;
    }
    size_t room = data ? *bytes - sizeof header : SIZE_MAX, taken = 0;
    pthread_mutex_lock(&cache->mutex);
    while (taken < cache->entries.count && entry_bytes(entry_at(cache, taken)) <= room - taken)
        taken += entry_bytes(entry_at(cache, taken));
    if (data)
        memcpy(data, &header, sizeof header);
    if (data && taken)
        memcpy((char *)data + sizeof header, cache->entries.items, taken);
    VkResult result = taken == cache->entries.count ? VK_SUCCESS : VK_INCOMPLETE;
    pthread_mutex_unlock(&cache->mutex);
    *bytes = sizeof header + taken;
    return result;
}

VkResult heddle_MergePipelineCaches(VkDevice device, VkPipelineCache destination, uint32_t count,
                                    const VkPipelineCache *sources)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        struct pipeline_cache *source = pipeline_cache_from(sources[i]);
        pthread_mutex_lock(&source->mutex);
        result = add_entries(pipeline_cache_from(destination), source->entries.items,
                             source->entries.count);
        pthread_mutex_unlock(&source->mutex);
    }
    return result;
}
