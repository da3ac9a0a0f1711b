/* Timestamp, occlusion and transform feedback queries. Shaders add to the counts in place. */
#include <string.h>

#include "runtime/library.h"
#include "runtime/memory.h"
#include "runtime/queue.h"

uint32_t query_address(struct query query)
{
    return query.pool->range.address + query.index * query.pool->words * sizeof(uint64_t);
}

static uint32_t result_count(VkQueryType type)
{
    switch (type) {
    case VK_QUERY_TYPE_TIMESTAMP:
    case VK_QUERY_TYPE_OCCLUSION: return 1;
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: return 2;
    default: return 0;
    }
}

static uint64_t word_after_reset(const struct query_pool *pool, size_t word)
{
    return (word + 1) % pool->words ? 0 : QUERY_UNAVAILABLE;
}

VkResult heddle_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
    struct gpu *gpu = gpu_from(device);
    uint32_t results = result_count(info->queryType);
    if (!results)
        return report_error(gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                            "Heddle has only timestamp, occlusion and transform feedback queries");
    uint32_t words = results + (info->queryType != VK_QUERY_TYPE_TIMESTAMP);
    size_t bytes = sizeof(uint64_t) * words * info->queryCount;
    struct query_pool *pool =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_QUERY_POOL, sizeof *pool + bytes);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (!gpu_allocate(gpu, &pool->range, bytes)) {
        object_destroy(pool);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    pool->type = info->queryType;
    pool->results = results;
    pool->words = words;
    *out = query_pool_handle(pool);
    heddle_ResetQueryPool(device, *out, 0, info->queryCount);
    return VK_SUCCESS;
}

void heddle_DestroyQueryPool(VkDevice device, VkQueryPool handle,
                             const VkAllocationCallbacks *allocator)
{
    struct query_pool *pool = query_pool_from(handle);
    if (pool)
        gpu_free(gpu_from(device), &pool->range);
    object_destroy(pool);
}

void heddle_ResetQueryPool(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
    struct gpu *gpu = gpu_from(device);
    struct query_pool *pool = query_pool_from(handle);
    uint64_t *on_device = gpu_pointer(gpu, pool->range.address);
    pthread_mutex_lock(&gpu->queue->mutex);
    for (uint32_t word = first * pool->words; word < (first + count) * pool->words; word++)
        pool->values[word] = on_device[word] = word_after_reset(pool, word);
    pthread_mutex_unlock(&gpu->queue->mutex);
}

static bool is_available(const void *value)
{
    return *(const uint64_t *)value != QUERY_UNAVAILABLE;
}

static size_t result_bytes(VkQueryResultFlags flags)
{
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

VkResult heddle_GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first,
                                    uint32_t count, size_t data_bytes, void *data,
                                    VkDeviceSize stride, VkQueryResultFlags flags)
{
    assert(handle);
    const struct query_pool *pool = query_pool_from(handle);
    uint64_t timeout_ns = flags & VK_QUERY_RESULT_WAIT_BIT ? UINT64_MAX : 0;
    size_t bytes = result_bytes(flags);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *values = pool->values + (first + i) * pool->words;
        VkResult status =
            queue_wait(gpu_from(device)->queue, is_available, &values[pool->words - 1], timeout_ns);
        if (status == VK_ERROR_DEVICE_LOST)
            return status;
        char *out = (char *)data + i * stride;
        uint64_t available = status == VK_SUCCESS;
        for (uint32_t j = 0; j < pool->results; j++, out += bytes) {
            if (available)
                memcpy(out, &values[j], bytes);
            else if (flags & VK_QUERY_RESULT_PARTIAL_BIT)
                memset(out, 0, bytes);
        }
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            memcpy(out, &available, bytes);
        result = available ? result : VK_NOT_READY;
    }
    return result;
}

static void record_read(struct command_buffer *commands, struct query_pool *pool, uint32_t first,
                        uint32_t count)
{
    record_step(commands, (struct host_step){ STEP_READ_QUERIES, .pool = pool, .first_query = first,
                                              .query_count = count });
}

void heddle_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t first,
                              uint32_t count)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct query_pool *pool = query_pool_from(pool_handle);
    for (uint32_t word = first * pool->words; word < (first + count) * pool->words; word++)
        record(commands, command_write(pool->range.address + word * sizeof(uint64_t),
                                       word_after_reset(pool, word)));
    /* The data cache may hold the old counts. */
    if (pool->type != VK_QUERY_TYPE_TIMESTAMP)
        record(commands, command_invalidate());
    record_read(commands, pool, first, count);
}

void record_timestamp(struct command_buffer *commands, struct query query)
{
    record(commands, command_timestamp(query_address(query)));
    record_read(commands, query.pool, query.index, 1);
}

void record_query_end(struct command_buffer *commands, struct query query)
{
    record(commands,
           command_write(query_address(query) + (query.pool->words - 1) * sizeof(uint64_t), 0));
    record_read(commands, query.pool, query.index, 1);
}

static void record_query_item(VkCommandBuffer handle, int kind, VkQueryPool pool, uint32_t query,
                              uint32_t stream)
{
    assert(stream < FEEDBACK_STREAMS);
    record_item(command_buffer_from(handle),
                (struct pass_item){ kind, .query = { query_pool_from(pool), query, stream } },
                NULL);
}

void heddle_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                              VkQueryPool pool, uint32_t query)
{
    record_query_item(handle, ITEM_TIMESTAMP, pool, query, 0);
}

void heddle_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stages,
                               VkQueryPool pool, uint32_t query)
{
    record_query_item(handle, ITEM_TIMESTAMP, pool, query, 0);
}

/* Every occlusion query is precise. */
void heddle_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                          VkQueryControlFlags flags)
{
    record_query_item(handle, ITEM_BEGIN_QUERY, pool, query, 0);
}

void heddle_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    record_query_item(handle, ITEM_END_QUERY, pool, query, 0);
}

void heddle_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                    VkQueryControlFlags flags, uint32_t stream)
{
    record_query_item(handle, ITEM_BEGIN_QUERY, pool, query, stream);
}

void heddle_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                  uint32_t stream)
{
    record_query_item(handle, ITEM_END_QUERY, pool, query, stream);
}

void heddle_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t first,
                                    uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                    VkDeviceSize stride, VkQueryResultFlags flags)
{
    assert(pool_handle);
    struct command_buffer *commands = command_buffer_from(handle);
    struct query_pool *pool = query_pool_from(pool_handle);
    struct span spans[] = {
        { query_address((struct query){ pool, first }), sizeof(uint64_t) * pool->words * count },
        span_of(buffer, offset, VK_WHOLE_SIZE),
    };
    struct library_copy_queries copy = {
        .source_word = span_offset(spans[0]) / sizeof(uint32_t),
        .target_word = span_offset(spans[1]) / sizeof(uint32_t),
        .count = count,
        .query_words = 2 * pool->words,
        .results = pool->results,
        .partial = (flags & VK_QUERY_RESULT_PARTIAL_BIT) != 0,
        .stride_words = stride / sizeof(uint32_t),
        .result_words = result_bytes(flags) / sizeof(uint32_t),
        .with_availability = (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0,
    };
    /* The data cache does not see what commands write. */
    record(commands, command_invalidate());
    record_library_dispatch(commands, LIBRARY_COPY_QUERIES, spans, 2, &copy, sizeof copy, count);
}
