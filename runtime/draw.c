/* The commands that set graphics state, and draws. */
#include <string.h>

#include "runtime/command_buffer.h"
#include "runtime/memory.h"

static struct draw_state *state_of(VkCommandBuffer handle)
{
    assert(handle);
    return &command_buffer_from(handle)->drawing.state;
}

void bind_graphics_pipeline(struct command_buffer *commands, struct graphics_pipeline *pipeline)
{
#define FIELD(name)                                                                                \
    {                                                                                              \
        offsetof(struct dynamic_state, name), sizeof pipeline->fixed.name                          \
    }
    static const struct {
        size_t offset, bytes;
    } fields[] = {
        [VK_DYNAMIC_STATE_VIEWPORT] = FIELD(viewports),
        [VK_DYNAMIC_STATE_SCISSOR] = FIELD(scissors),
        [VK_DYNAMIC_STATE_LINE_WIDTH] = FIELD(line_width),
        [VK_DYNAMIC_STATE_DEPTH_BIAS] = FIELD(bias),
        [VK_DYNAMIC_STATE_BLEND_CONSTANTS] = FIELD(blend_constants),
        [VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK] = FIELD(compare_masks),
        [VK_DYNAMIC_STATE_STENCIL_WRITE_MASK] = FIELD(write_masks),
        [VK_DYNAMIC_STATE_STENCIL_REFERENCE] = FIELD(references),
    };
#undef FIELD
    struct draw_state *state = &commands->drawing.state;
    state->pipeline = pipeline;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!(pipeline->dynamic_mask >> i & 1))
            memcpy((char *)&state->dynamic + fields[i].offset,
                   (const char *)&pipeline->fixed + fields[i].offset, fields[i].bytes);
    }
}

void heddle_CmdSetViewport(VkCommandBuffer handle, uint32_t first, uint32_t count,
                           const VkViewport *viewports)
{
    assert(first + count <= STAGE_MAX_VIEWPORTS);
    memcpy(&state_of(handle)->dynamic.viewports[first], viewports, count * sizeof *viewports);
}

void heddle_CmdSetScissor(VkCommandBuffer handle, uint32_t first, uint32_t count,
                          const VkRect2D *scissors)
{
    assert(first + count <= STAGE_MAX_VIEWPORTS);
    memcpy(&state_of(handle)->dynamic.scissors[first], scissors, count * sizeof *scissors);
}

void heddle_CmdSetLineWidth(VkCommandBuffer handle, float width)
{
    state_of(handle)->dynamic.line_width = width;
}

void heddle_CmdSetDepthBias(VkCommandBuffer handle, float constant, float clamp, float slope)
{
    state_of(handle)->dynamic.bias = (struct depth_bias){ constant, clamp, slope };
}

void heddle_CmdSetBlendConstants(VkCommandBuffer handle, const float constants[4])
{
    memcpy(state_of(handle)->dynamic.blend_constants, constants, 4 * sizeof *constants);
}

/* No pipeline can turn the test on, since depthBounds is false. */
void heddle_CmdSetDepthBounds(VkCommandBuffer handle, float low, float high)
{
}

static void set_faces(uint32_t values[2], VkStencilFaceFlags faces, uint32_t value)
{
    if (faces & VK_STENCIL_FACE_FRONT_BIT)
        values[0] = value;
    if (faces & VK_STENCIL_FACE_BACK_BIT)
        values[1] = value;
}

void heddle_CmdSetStencilCompareMask(VkCommandBuffer handle, VkStencilFaceFlags faces,
                                     uint32_t mask)
{
    set_faces(state_of(handle)->dynamic.compare_masks, faces, mask);
}

void heddle_CmdSetStencilWriteMask(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t mask)
{
    set_faces(state_of(handle)->dynamic.write_masks, faces, mask);
}

void heddle_CmdSetStencilReference(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t value)
{
    set_faces(state_of(handle)->dynamic.references, faces, value);
}

void heddle_CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    assert(first + count <= STAGE_MAX_VERTEX_BINDINGS);
    for (uint32_t i = 0; i < count; i++)
        state_of(handle)->vertex_buffers[first + i] =
            span_of(buffers[i], offsets[i], VK_WHOLE_SIZE);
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

static void record_indirect(VkCommandBuffer handle, bool indexed, VkBuffer buffer,
                            VkDeviceSize offset, uint32_t count, uint32_t stride)
{
    uint32_t address = buffer_from(buffer)->address + offset;
    for (uint32_t i = 0; i < count; i++)
        record_draw(handle, indexed,
                    (struct batch_draw){ .source = DRAW_INDIRECT,
                                         .address = address + i * stride,
                                         .draw_index = i });
}

void heddle_CmdDrawIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                            uint32_t count, uint32_t stride)
{
    record_indirect(handle, false, buffer, offset, count, stride);
}

void heddle_CmdDrawIndexedIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                   uint32_t count, uint32_t stride)
{
    record_indirect(handle, true, buffer, offset, count, stride);
}

void heddle_CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                        uint32_t first_instance, VkBuffer counter,
                                        VkDeviceSize counter_offset, uint32_t skipped_bytes,
                                        uint32_t stride)
{
    record_draw(handle, false,
                (struct batch_draw){ skipped_bytes, instances, .first_instance = first_instance,
                                     .source = DRAW_BYTE_COUNT,
                                     .address = buffer_from(counter)->address + counter_offset,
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
