#include "cli/job/job.h"

#include <string.h>

struct buffer *job_add_buffer(struct job *job, const char *name, struct place place)
{
    struct buffer *buffer = NEW(struct buffer);
    *buffer = (struct buffer){ .name = name, .place = place, .index = job->buffers.count };
    APPEND(job->buffers, buffer);
    return buffer;
}

struct buffer *job_find_buffer(const struct job *job, const char *name)
{
    FOR_EACH (buffer, job->buffers)
        if (!strcmp((*buffer)->name, name))
            return *buffer;
    return NULL;
}

struct pipeline *job_add_pipeline(struct job *job, const char *name, struct place place)
{
    struct pipeline *pipeline = NEW(struct pipeline);
    *pipeline = (struct pipeline){ .name = name, .place = place, .index = job->pipelines.count };
    APPEND(job->pipelines, pipeline);
    return pipeline;
}

struct command job_add_launch(struct job *job, struct launch launch)
{
    APPEND(job->launches, launch);
    return (struct command){ COMMAND_LAUNCH, launch.place, .launch = job->launches.count - 1 };
}

void buffer_set_size(struct buffer *buffer, size_t size, struct place place)
{
    if (size == 0 || size > MAX_DATA_SIZE)
        fail_at(place, "buffer '%s' is %s", buffer->name,
                size ? "over the limit of 1 GiB" : "empty");
    buffer->initial = (struct bytes){ allocate(size + 1, 1), size };
}

void buffer_add_address(struct job *job, struct buffer *buffer, struct address address,
                        struct place place)
{
    APPEND(buffer->addresses, address);
    APPEND(job->requirements,
           (struct requirement){ REQUIRE_FEATURE, "BufferDeviceAddressFeatures.bufferDeviceAddress",
                                 place });
}

struct view whole_view(const struct buffer *buffer)
{
    return (struct view){ buffer->name, buffer, buffer->type, .shape = buffer->shape };
}

void pipeline_start_graphics(struct job *job, struct pipeline *pipeline)
{
    const VkStencilOpState stencil = { .compareOp = VK_COMPARE_OP_ALWAYS,
                                       .compareMask = UINT32_MAX,
                                       .writeMask = UINT32_MAX };
    pipeline->graphics = NEW(struct graphics_state);
    *pipeline->graphics = (struct graphics_state){
        .size = { 250, 250 },
        .patch_control_points = 3,
        .rasterization = { VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                           .lineWidth = 1 },
        .tests = { VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                   .depthCompareOp = VK_COMPARE_OP_ALWAYS, .front = stencil, .back = stencil },
        .blend = { .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                   .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                   .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                     VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT },
    };
    APPEND(job->requirements, (struct requirement){ REQUIRE_GRAPHICS, "", pipeline->place });
}

const struct stage *pipeline_last_stage(const struct pipeline *pipeline)
{
    const struct stage *last = pipeline->stages;
    FOR_EACH_STAGE (stage, pipeline)
        last = stage;
    return last;
}

static shape shape_of_type(const struct heddle_type *type, size_t count)
{
    shape dimensions = { 0 };
    while (count && !is_scalar(type)) {
        bool is_struct = type->kind == HEDDLE_TYPE_STRUCT;
        if (is_struct && type->length == 1) {
            type = type->members[0].type;
            continue;
        }
        size_t inner = is_struct ? 1 : value_count(type->element, 0);
        APPEND(dimensions, count / inner);
        if (is_struct)
            break;
        count = inner;
        type = type->element;
    }
    if (!count)
        APPEND(dimensions, 0);
    return dimensions;
}

struct array view_values(const struct view *view, const char *contents)
{
    size_t end = view->buffer->initial.size, index = 0;
    const struct heddle_type *common = common_scalar(view->type);
    struct array array = { .scalar = common ? common : scalar_type(HEDDLE_TYPE_FLOAT, 8),
                           .count = value_count(view->type, end - view->offset) };
    array.shape = view->shape.count ? view->shape : shape_of_type(view->type, array.count);
    if (common && is_packed(view->type)) {
        array.data = contents + view->offset;
        return array;
    }
    char *data = allocate(array.count, array.scalar->size);
    array.data = data;
    struct cursor at = cursor_before(view->type, view->offset, end);
    while (index < array.count && cursor_next(&at)) {
        char *to = data + index++ * array.scalar->size;
        if (common)
            memcpy(to, contents + at.offset, common->size);
        else
            scalar_store(array.scalar, to, scalar_load(at.scalar, contents + at.offset), NOWHERE);
    }
    return array;
}
