/* The commands that bind what a draw reads, and draws. */
#include "runtime/command_buffer.h"
#include "runtime/memory.h"

static struct draw_state *state_of(VkCommandBuffer handle)
{
    assert(handle);
    return &command_buffer_from(handle)->drawing.state;
}

void bind_graphics_pipeline(struct command_buffer *commands, struct graphics_pipeline *pipeline)
{
    struct draw_state *state = &commands->drawing.state;
    state->pipeline = pipeline;
    copy_dynamic_parts(&state->dynamic, &pipeline->fixed, ~pipeline->dynamic_parts);
}

void heddle_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                  const VkBuffer *buffers, const VkDeviceSize *offsets,
                                  const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    struct draw_state *state = state_of(handle);
    assert(first + count <= STAGE_MAX_VERTEX_BINDINGS);
    for (uint32_t i = 0; i < count; i++) {
        state->vertex_buffers[first + i] =
            span_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
        if (strides)
            state->vertex_strides[first + i] = strides[i];
    }
}

void heddle_CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    heddle_CmdBindVertexBuffers2(handle, first, count, buffers, offsets, NULL, NULL);
}

void heddle_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                               VkIndexType type)
{
    struct drawing *drawing = &command_buffer_from(handle)->drawing;
    drawing->state.index_buffer = span_of(buffer, offset, VK_WHOLE_SIZE);
    drawing->bound_index_bytes = type == VK_INDEX_TYPE_UINT32   ? 4
                                 : type == VK_INDEX_TYPE_UINT16 ? 2
                                                                : 1;
}

static void record_draw(VkCommandBuffer handle, bool indexed, struct batch_draw draw)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct draw_state *state = &commands->drawing.state;
    assert(state->pipeline);
    state->index_bytes = indexed ? commands->drawing.bound_index_bytes : 0;
    if (state->bound.push_constant_bytes)
        upload_push_constants(commands, &state->bound);
    record_item(commands, (struct pass_item){ ITEM_DRAW, .draw = draw }, state);
}

void heddle_CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances,
                    uint32_t first_vertex, uint32_t first_instance)
{
    record_draw(handle, false,
                (struct batch_draw){ vertices, instances, first_vertex, 0, first_instance });
}

void heddle_CmdDrawIndexed(VkCommandBuffer handle, uint32_t indices, uint32_t instances,
                           uint32_t first_index, int32_t vertex_offset, uint32_t first_instance)
{
    record_draw(
        handle, true,
        (struct batch_draw){ indices, instances, first_index, vertex_offset, first_instance });
}

static uint32_t address_in(VkBuffer buffer, VkDeviceSize offset)
{
    return buffer_from(buffer)->address + offset;
}

/* Unless `counter` is 0, the word at that address may leave out the later draws. */
static void record_indirect(VkCommandBuffer handle, bool indexed, uint32_t address,
                            uint32_t counter, uint32_t count, uint32_t stride)
{
    for (uint32_t i = 0; i < count; i++)
        record_draw(handle, indexed,
                    (struct batch_draw){ counter, .source = counter ? DRAW_COUNTED : DRAW_INDIRECT,
                                         .address = address + i * stride, .draw_index = i });
}

void heddle_CmdDrawIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                            uint32_t count, uint32_t stride)
{
    record_indirect(handle, false, address_in(buffer, offset), 0, count, stride);
}

void heddle_CmdDrawIndexedIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                   uint32_t count, uint32_t stride)
{
    record_indirect(handle, true, address_in(buffer, offset), 0, count, stride);
}

void heddle_CmdDrawIndirectCount(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                 VkBuffer counter, VkDeviceSize counter_offset, uint32_t most,
                                 uint32_t stride)
{
    record_indirect(handle, false, address_in(buffer, offset), address_in(counter, counter_offset),
                    most, stride);
}

void heddle_CmdDrawIndexedIndirectCount(VkCommandBuffer handle, VkBuffer buffer,
                                        VkDeviceSize offset, VkBuffer counter,
                                        VkDeviceSize counter_offset, uint32_t most, uint32_t stride)
{
    record_indirect(handle, true, address_in(buffer, offset), address_in(counter, counter_offset),
                    most, stride);
}

void heddle_CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                        uint32_t first_instance, VkBuffer counter,
                                        VkDeviceSize counter_offset, uint32_t skipped_bytes,
                                        uint32_t stride)
{
    record_draw(handle, false,
                (struct batch_draw){ skipped_bytes, instances, .first_instance = first_instance,
                                     .source = DRAW_BYTE_COUNT,
                                     .address = address_in(counter, counter_offset),
                                     .stride = stride });
}

void heddle_CmdClearAttachments(VkCommandBuffer handle, uint32_t attachment_count,
                                const VkClearAttachment *attachments, uint32_t rect_count,
                                const VkClearRect *rects)
{
    for (uint32_t rect = 0; rect < rect_count; rect++) {
        for (uint32_t i = 0; i < attachment_count; i++)
            record_item(command_buffer_from(handle),
                        (struct pass_item){ ITEM_CLEAR, .clear = { attachments[i], rects[rect] } },
                        NULL);
    }
}
