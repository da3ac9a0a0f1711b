#include "runtime/setup_state.h"

#include <math.h>

#include "compiler/library/sample_layouts.h"

static struct format_channel depth_channel(const struct rendering *rendering)
{
    return format_info[rendering->attachments[TILE_DEPTH_STENCIL].format].channels[0];
}

uint32_t rasterization_flags(const struct routine_context *context, const struct draw_state *state)
{
    const struct graphics_pipeline *pipeline = state->pipeline;
    struct format_channel depth = depth_channel(context->rendering);
    uint32_t flags = context->setup_flags;
    if (pipeline->fragment.multisampled)
        flags |= SETUP_MULTISAMPLED;
    if (pipeline->fragment.depth_clamp)
        flags |= SETUP_DEPTH_CLAMP;
    if (state->dynamic.biases_depth && depth.width)
        flags |= SETUP_DEPTH_BIAS | (depth.numeric == NUMERIC_SFLOAT ? SETUP_FLOAT_DEPTH : 0);
    if (pipeline->polygon_mode == VK_POLYGON_MODE_LINE)
        flags |= SETUP_POLYGON_LINES;
    if (pipeline->polygon_mode == VK_POLYGON_MODE_POINT)
        flags |= SETUP_POLYGON_POINTS;
    if (pipeline->linkage.writes_viewport)
        flags |= SETUP_VIEWPORTS;
    return flags;
}

/* The first pixel whose centre, moved by the margin, is at or past a position. */
static int32_t pixel_from(float position, float margin)
{
    return (int32_t)ceilf(fminf(fmaxf(position, 0), MAX_IMAGE_SIDE) - 0.5F - margin);
}

static struct tile_box drawable_pixels(const struct rendering *rendering,
                                       const struct draw_state *state, uint32_t viewport)
{
    struct tile_box box = clip_rectangle(state->dynamic.scissors[viewport], rendering->area);
    if (state->pipeline->drawn_topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST ||
        state->pipeline->polygon_mode == VK_POLYGON_MODE_POINT)
        return box;
    const VkViewport *view = &state->dynamic.viewports[viewport];
    float reach = state->pipeline->fragment.multisampled ? (float)SAMPLE_REACH / SAMPLE_STEPS : 0;
    int32_t left = pixel_from(view->x, reach),
            top = pixel_from(view->y + MIN(view->height, 0), reach);
    int32_t right = pixel_from(view->x + view->width, -reach);
    int32_t bottom = pixel_from(view->y + MAX(view->height, 0), -reach);
    return clip_rectangle((VkRect2D){ { left, top }, { right - left, bottom - top } }, box);
}

static struct setup_state setup_state_of(const struct rendering *rendering,
                                         const struct draw_state *state, uint32_t viewport)
{
    const struct dynamic_state *dynamic = &state->dynamic;
    const VkViewport *view = &dynamic->viewports[viewport];
    struct tile_box box = drawable_pixels(rendering, state, viewport);
    struct format_channel depth = depth_channel(rendering);
    return (struct setup_state){
        .half_width = view->width / 2,
        .half_height = view->height / 2,
        .center_x = view->x + view->width / 2,
        .center_y = view->y + view->height / 2,
        .min_depth = view->minDepth,
        .depth_scale = view->maxDepth - view->minDepth,
        .left = (int32_t)box.left,
        .top = (int32_t)box.top,
        .right = (int32_t)box.right - 1,
        .bottom = (int32_t)box.bottom - 1,
        .cull_mode = dynamic->cull_mode,
        .front_face = dynamic->front_face,
        /* Two steps, the most that Vulkan allows: one could be lost in rounding. */
        .bias_constant =
            ldexpf(dynamic->bias.constant, depth.numeric == NUMERIC_SFLOAT ? 0 : 1 - depth.width),
        .bias_slope = dynamic->bias.slope,
        .bias_clamp = dynamic->bias.clamp,
        .line_width = dynamic->line_width,
    };
}

static uint32_t chosen_viewports(const struct draw_state *state)
{
    return state->pipeline->linkage.writes_viewport ? state->dynamic.viewport_count : 0;
}

struct span record_setup_states(struct command_buffer *commands, const struct segment *segment)
{
    size_t count = segment->state_count;
    for (size_t i = 0; i < segment->state_count; i++)
        count += chosen_viewports(&segment->states[i]);
    struct span span = record_span(commands, count * sizeof(struct setup_state));
    if (commands->error != VK_SUCCESS)
        return span;

    struct setup_state *list = gpu_pointer(commands->gpu, span.address);
    for (size_t i = 0, next = segment->state_count; i < segment->state_count; i++) {
        const struct draw_state *state = &segment->states[i];
        list[i] = setup_state_of(segment->rendering, state, 0);
        list[i].first_viewport = next;
        list[i].viewport_count = chosen_viewports(state);
        for (uint32_t viewport = 0; viewport < chosen_viewports(state); viewport++)
            list[next++] = setup_state_of(segment->rendering, state, viewport);
    }
    return span;
}
