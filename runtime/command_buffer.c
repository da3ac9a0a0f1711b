#include "runtime/command_buffer.h"

#include <string.h>

/* Chunks double in size, so that neither a small command buffer nor a large one wastes much. */
#define FIRST_CHUNK_BYTES 512
#define LARGEST_CHUNK_BYTES 65536

struct data_chunk {
    struct data_chunk *next;
    struct heap_range range;
    uint32_t used_bytes;
};

void record_error(struct command_buffer *commands, VkResult error)
{
    if (commands->error == VK_SUCCESS)
        commands->error = error;
}

void record_items(struct command_buffer *commands, struct array *array, const void *items,
                  size_t item_bytes, size_t count)
{
    if (!count)
        return;
    void *room = array_extend(array, &commands->base, item_bytes, count);
    if (room)
        memcpy(room, items, item_bytes * count);
    else
        record_error(commands, VK_ERROR_OUT_OF_HOST_MEMORY);
}

void record(struct command_buffer *commands, struct device_record command)
{
    record_items(commands, &commands->records, &command, sizeof command, 1);
}

void record_step(struct command_buffer *commands, struct host_step step)
{
    step.position += commands->records.count;
    record_items(commands, &commands->steps, &step, sizeof step, 1);
}

static struct data_chunk *add_chunk(struct command_buffer *commands, size_t bytes)
{
    struct data_chunk *chunk = object_reallocate(&commands->base, NULL, sizeof *chunk);
    if (!chunk) {
        record_error(commands, VK_ERROR_OUT_OF_HOST_MEMORY);
        return NULL;
    }
    if (!gpu_allocate(commands->gpu, &chunk->range, bytes)) {
        object_free(&commands->base, chunk);
        record_error(commands, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        return NULL;
    }
    chunk->next = NULL;
    return chunk;
}

static struct data_chunk **unused_chunks(struct command_buffer *commands)
{
    return commands->chunk ? &commands->chunk->next : &commands->first_chunk;
}

static void free_unused_chunks(struct command_buffer *commands)
{
    for (struct data_chunk **link = unused_chunks(commands); *link;) {
        struct data_chunk *chunk = *link;
        *link = chunk->next;
        gpu_free(commands->gpu, &chunk->range);
        object_free(&commands->base, chunk);
    }
}

uint32_t record_data(struct command_buffer *commands, size_t bytes)
{
    bytes = roundup(bytes, DEVICE_BUFFER_ALIGNMENT);
    struct data_chunk *chunk = commands->chunk;
    if (!chunk || chunk->used_bytes + bytes > chunk->range.bytes) {
        size_t usual = chunk ? MIN(2 * chunk->range.bytes, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        struct data_chunk **link = unused_chunks(commands);
        if (!*link || (*link)->range.bytes < bytes) {
            free_unused_chunks(commands);
            *link = add_chunk(commands, MAX(usual, bytes));
        }
        if (!*link)
            return 0;
        chunk = commands->chunk = *link;
        chunk->used_bytes = 0;
    }
    chunk->used_bytes += bytes;
    return chunk->range.address + chunk->used_bytes - bytes;
}

struct span record_span(struct command_buffer *commands, size_t bytes)
{
    uint32_t address = record_data(commands, bytes);
    return (struct span){ address, address ? bytes : 0 };
}

struct span record_copy_of(struct command_buffer *commands, const void *data, size_t bytes)
{
    struct span copy = record_span(commands, bytes);
    if (copy.bytes)
        memcpy(gpu_pointer(commands->gpu, copy.address), data, bytes);
    return copy;
}

uint32_t record_if_changed(struct command_buffer *commands, struct span *last, const void *data,
                           size_t bytes)
{
    if (last->bytes != bytes || memcmp(gpu_pointer(commands->gpu, last->address), data, bytes) != 0)
        *last = record_copy_of(commands, data, bytes);
    return last->address;
}

size_t begin_routine(struct command_buffer *commands)
{
    commands->sent = (struct device_state){ 0 };
    return commands->records.count;
}

uint32_t end_routine(struct command_buffer *commands, size_t start, struct span *last)
{
    record(commands, command_return(true));
    const struct device_record *records = commands->records.items;
    size_t bytes = (commands->records.count - start) * sizeof *records;
    commands->records.count = start;
    commands->sent = (struct device_state){ 0 };
    return bytes ? record_if_changed(commands, last, records + start, bytes) : 0;
}

void command_buffer_reset(struct command_buffer *commands, bool release)
{
    commands->chunk = NULL;
    if (release)
        free_unused_chunks(commands);
    drawing_free(commands);
    object_free(&commands->base, commands->records.items);
    object_free(&commands->base, commands->steps.items);
    object_free(&commands->base, commands->copies.items);
    object_free(&commands->base, commands->marks.works.items);
    *commands = (struct command_buffer){ commands->base, commands->gpu, commands->pool_link,
                                         .first_chunk = commands->first_chunk };
}

void command_buffer_destroy(struct command_buffer *commands)
{
    if (!commands)
        return;
    command_buffer_reset(commands, true);
    LIST_REMOVE(commands, pool_link);
    object_destroy(commands);
}

VkResult heddle_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    command_buffer_reset(command_buffer_from(handle),
                         flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
    return VK_SUCCESS;
}

VkResult heddle_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    struct command_buffer *commands = command_buffer_from(handle);
    command_buffer_reset(commands, false);
    if (commands->base.variety == VK_COMMAND_BUFFER_LEVEL_SECONDARY)
        begin_secondary_drawing(commands, info);
    return VK_SUCCESS;
}

VkResult heddle_EndCommandBuffer(VkCommandBuffer handle)
{
    free_unused_chunks(command_buffer_from(handle));
    return command_buffer_from(handle)->error;
}

void heddle_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                               const VkCommandBuffer *secondaries)
{
    struct command_buffer *commands = command_buffer_from(handle);
    for (uint32_t i = 0; i < count; i++) {
        const struct command_buffer *secondary = command_buffer_from(secondaries[i]);
        const struct host_step *steps = secondary->steps.items;
        enter_secondary(commands, secondary);
        for (size_t step = 0; step < secondary->steps.count; step++)
            record_step(commands, steps[step]);
        record_items(commands, &commands->records, secondary->records.items,
                     sizeof(struct device_record), secondary->records.count);
        record_items(commands, &commands->copies, secondary->copies.items,
                     sizeof(struct submit_copy), secondary->copies.count);
        profile_secondary(commands, secondary);
        commands->sent = (struct device_state){ 0 };
        leave_secondary(commands, secondary);
    }
}

/* Each command finishes, with its writes in memory, before the next starts. Only draws
 * in a render pass overlap. */
void heddle_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *dependency)
{
    record_item(command_buffer_from(handle), (struct pass_item){ ITEM_BARRIER }, NULL);
}

void heddle_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags source_stages,
                               VkPipelineStageFlags destination_stages, VkDependencyFlags flags,
                               uint32_t memory_count, const VkMemoryBarrier *memory_barriers,
                               uint32_t buffer_count, const VkBufferMemoryBarrier *buffer_barriers,
                               uint32_t image_count, const VkImageMemoryBarrier *image_barriers)
{
    heddle_CmdPipelineBarrier2(handle, NULL);
}

/* A group has one device. */
void heddle_CmdSetDeviceMask(VkCommandBuffer handle, uint32_t mask)
{
}
