/* Binding and dispatch. Binding only notes the state; a dispatch then records the commands that the
 * core needs and does not already have, since each of them costs cycles. */
#include <string.h>

#include "runtime/command_buffer.h"
#include "runtime/memory.h"
#include "runtime/prints.h"

static void record_change(struct command_buffer *commands, struct device_record *last,
                          struct device_record command)
{
    if (memcmp(last, &command, sizeof command) != 0)
        record(commands, command);
    *last = command;
}

static void record_program(struct command_buffer *commands, const struct pipeline *pipeline)
{
    record_change(commands, &commands->sent.program, pipeline->program_command);
    if (pipeline->scratch)
        record_change(commands, &commands->sent.scratch, pipeline->scratch_command);
}

void upload_push_constants(struct command_buffer *commands, struct bound_state *bound)
{
    if (bound->push_descriptor)
        return;
    uint32_t bytes = bound->push_constant_bytes;
    uint32_t descriptor_offset = roundup(bytes, DEVICE_RECORD_BYTES);
    uint32_t address = record_data(commands, descriptor_offset + DEVICE_RECORD_BYTES);
    if (!address)
        return;
    memcpy(gpu_pointer(commands->gpu, address), bound->push_constants, bytes);
    bound->push_descriptor = address + descriptor_offset;
    *(struct device_record *)gpu_pointer(commands->gpu, bound->push_descriptor) =
        buffer_descriptor(address, bytes);
}

void record_state(struct command_buffer *commands, struct bound_state *bound)
{
    const struct pipeline *pipeline = bound->pipeline;
    struct span gathered[2] = { 0 };
    record_program(commands, pipeline);
    for (uint32_t i = 0; i < pipeline->slot_count; i++) {
        struct device_record bind;
        if (pipeline->slots[i].kind == HEDDLE_SLOT_CONSTANT_DATA) {
            bind = command_bind(i, pipeline->constant_descriptor, 1);
        } else if (pipeline->slots[i].kind == HEDDLE_SLOT_DEVICE_MEMORY) {
            bind = command_bind(i, pipeline->constant_descriptor + DEVICE_RECORD_BYTES, 1);
        } else if (pipeline->slots[i].kind == HEDDLE_SLOT_PUSH_CONSTANTS) {
            upload_push_constants(commands, bound);
            bind = command_bind(i, bound->push_descriptor, 1);
        } else if (pipeline->slots[i].set == HEDDLE_DEBUG_SET) {
            bind = bind_debug_buffer(commands->gpu, i, &pipeline->slots[i]);
        } else if (pipeline->slots[i].set == HEDDLE_GATHERED_SET) {
            bind = bind_gathered(commands, bound, i, gathered);
        } else if (pipeline->slots[i].set == STAGE_SET) {
            uint32_t binding = pipeline->slots[i].binding;
            uint32_t count = binding == STAGE_BINDING_VERTEX_BUFFERS   ? STAGE_MAX_VERTEX_BINDINGS
                             : binding == STAGE_BINDING_PUSH_CONSTANTS ? bound->state_count
                                                                       : 1;
            bind = command_bind(i, bound->stage_descriptors[binding % STAGE_BINDING_COUNT], count);
        } else {
            bind = bind_descriptors(i, &pipeline->slots[i], bound->sets);
        }
        record_change(commands, &commands->sent.slots[i], bind);
    }
}

void heddle_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                            VkPipeline pipeline)
{
    struct command_buffer *commands = command_buffer_from(handle);
    if (bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        bind_graphics_pipeline(commands, graphics_pipeline_from(pipeline));
    else
        commands->compute.pipeline = pipeline_from(pipeline);
}

/* The core knows no dynamic offsets, so such descriptors are copied with their offsets added. */
static void apply_offsets(struct command_buffer *commands, struct bound_set *bound,
                          const uint32_t *offsets)
{
    const struct binding_table *table = &bound->set->table;
    size_t bytes = table->dynamic_count * sizeof(struct device_record);
    uint32_t address = record_data(commands, bytes);
    if (!address)
        return;

    const struct device_record *source = gpu_pointer(commands->gpu, bound->set->range.address);
    struct device_record *copy = gpu_pointer(commands->gpu, address);
    for (uint32_t i = 0; i < table->binding_count; i++) {
        const struct binding *binding = &table->bindings[i];
        for (uint32_t j = 0; is_dynamic(binding->type) && j < binding->count; j++) {
            struct device_record descriptor = source[binding->first + j];
            uint32_t index = binding->first_dynamic + j;
            copy[index] =
                buffer_descriptor(buffer_descriptor_get_address(descriptor) + offsets[index],
                                  buffer_descriptor_get_size_bytes(descriptor));
            copy[index].halves[1] = descriptor.halves[1];
        }
    }

    /* Staying with an equal copy saves the BIND commands. */
    if (bound->dynamic_count != table->dynamic_count ||
        memcmp(copy, gpu_pointer(commands->gpu, bound->dynamic_address), bytes) != 0) {
        bound->dynamic_address = address;
        bound->dynamic_count = table->dynamic_count;
    }
}

void heddle_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                                  VkPipelineLayout layout, uint32_t first_set, uint32_t set_count,
                                  const VkDescriptorSet *sets, uint32_t offset_count,
                                  const uint32_t *offsets)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct bound_state *state = bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS
                                    ? &commands->drawing.state.bound
                                    : &commands->compute;
    assert(first_set + set_count <= MAX_BOUND_SETS);
    for (uint32_t i = 0; i < set_count; i++) {
        struct bound_set *bound = &state->sets[first_set + i];
        bound->set = descriptor_set_from(sets[i]);
        if (bound->set->table.dynamic_count) {
            apply_offsets(commands, bound, offsets);
            offsets += bound->set->table.dynamic_count;
        }
    }
}

static void set_push_constants(struct bound_state *bound, uint32_t offset, uint32_t size,
                               const void *values)
{
    assert(offset + size <= MAX_PUSH_CONSTANT_BYTES);
    if (offset + size <= bound->push_constant_bytes &&
        memcmp(bound->push_constants + offset, values, size) == 0)
        return;
    memcpy(bound->push_constants + offset, values, size);
    bound->push_constant_bytes = MAX(bound->push_constant_bytes, offset + size);
    bound->push_descriptor = 0;
}

void heddle_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                             VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                             const void *values)
{
    struct command_buffer *commands = command_buffer_from(handle);
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
        set_push_constants(&commands->compute, offset, size, values);
    if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
        set_push_constants(&commands->drawing.state.bound, offset, size, values);
}

void heddle_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y,
                            uint32_t base_z, uint32_t x, uint32_t y, uint32_t z)
{
    struct command_buffer *commands = command_buffer_from(handle);
    /* The command's fields would drop the high bits, and run too few workgroups. */
    if ((uint64_t)base_x + x > UINT16_MAX || (uint64_t)base_y + y > UINT16_MAX ||
        (uint64_t)base_z + z > UINT16_MAX) {
        record_error(commands, report_error(commands->gpu->physical, VK_ERROR_UNKNOWN,
                                            "a dispatch has at most %d workgroups along each axis",
                                            UINT16_MAX));
        return;
    }
    bool has_base = base_x || base_y || base_z;
    profile_begin_dispatch(commands, (uint32_t[]){ x, y, z });
    record_state(commands, &commands->compute);
    if (has_base)
        record(commands, command_group_base(base_x, base_y, base_z));
    record(commands, command_dispatch(x, y, z));
    if (has_base)
        record(commands, command_group_base(0, 0, 0));
    profile_end_work(commands);
}

void heddle_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
    heddle_CmdDispatchBase(handle, 0, 0, 0, x, y, z);
}

void heddle_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
    struct command_buffer *commands = command_buffer_from(handle);
    profile_begin_dispatch(commands, NULL);
    record_state(commands, &commands->compute);
    record(commands, command_dispatch_indirect(buffer_from(buffer)->address + offset));
    profile_end_work(commands);
}
