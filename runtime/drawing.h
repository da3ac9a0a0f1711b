/* The part of a command buffer that draws. Inside a render pass, draws only pile up on the host.
 * They reach the device as a segment: all those up to the subpass's end, or to a command that must
 * see their results. The device cuts a segment into batches (docs/graphics.md). */
#ifndef HEDDLE_RUNTIME_DRAWING_H
#define HEDDLE_RUNTIME_DRAWING_H

#include "runtime/bound_state.h"
#include "runtime/graphics_pipeline.h"
#include "runtime/render_pass.h"

struct command_buffer;

/* All that a draw depends on but its arguments. Compared as bytes. */
struct draw_state {
    struct graphics_pipeline *pipeline;
    struct bound_state bound;
    struct dynamic_state dynamic;
    struct span vertex_buffers[STAGE_MAX_VERTEX_BINDINGS], index_buffer;
    struct span feedback_buffers[FEEDBACK_BUFFERS];
    uint16_t vertex_strides[STAGE_MAX_VERTEX_BINDINGS]; /* if they are dynamic */
    uint32_t index_bytes;                               /* 0 for a draw with no indices */
    uint32_t captures; /* 1 between the begin and end of transform feedback */
    /* Where the active queries count, or 0. The primary command buffer fills these in. */
    uint32_t occlusion_query, feedback_queries[FEEDBACK_STREAMS];
};

static inline bool restarts(const struct draw_state *state)
{
    return state->dynamic.restart && state->index_bytes;
}

struct query {
    struct query_pool *pool;
    uint32_t index;
    uint32_t stream; /* that a transform feedback query counts */
};

/* A command that keeps its order among draws. A secondary command buffer that continues a render
 * pass lists them, and its primary carries them out. */
struct pass_item {
    enum {
        ITEM_DRAW,
        ITEM_CLEAR,
        ITEM_BARRIER,
        ITEM_TIMESTAMP,
        ITEM_BEGIN_QUERY,
        ITEM_END_QUERY,
        ITEM_BEGIN_FEEDBACK,
        ITEM_END_FEEDBACK,
    } kind;
    union {
        struct batch_draw draw;
        struct clear_item {
            VkClearAttachment what;
            VkClearRect where;
        } clear;
        struct query query;
        uint32_t counters[FEEDBACK_BUFFERS]; /* their addresses, or 0 */
    };
};

/* Masks of attachments have a bit for each place in the tile. */
struct tile_clear {
    uint32_t attachments;
    struct tile_box box;
    uint32_t words[TILE_ATTACHMENTS][TILE_TEXEL_WORDS];
    uint32_t kept_bits[2]; /* of depth and stencil */
};

/* What a subpass draws to. */
struct rendering {
    struct texels attachments[TILE_ATTACHMENTS]; /* FORMAT_NONE where there is none */
    const struct companion *companions[TILE_ATTACHMENTS];
    struct resolve resolves[TILE_ATTACHMENTS];
    uint32_t resolved_in_tile; /* the other resolves go through memory */
    struct tile_layout layout;
    VkImageAspectFlags depth_stencil_aspects; /* that are attached */
    struct tile_box area;
    uint32_t first_layer, end_layer; /* the first is 0, but in a clear that has no draws */
    uint32_t views;          /* with multiview, a bit for each layer; the end above is then 1 */
    uint32_t undefined;      /* need not be loaded */
    uint32_t kept;           /* must be in memory when the subpass ends */
    struct tile_clear clear; /* comes before the segment's draws */
};

/* Where vkCmdNextSubpass goes on from. */
struct pass_progress {
    const struct subpass *subpass;
    uint32_t layers;
    VkRect2D area;
    struct array views;        /* of VkImageView */
    struct array clear_values; /* of VkClearValue */
};

struct drawing {
    struct draw_state state; /* as the application has set it */
    uint32_t bound_index_bytes;
    struct array states; /* of struct draw_state, which draws name by number */

    bool continues_pass;
    struct array items; /* of struct pass_item, if it does */
    /* If it does not, a word that stands in for the primary's occlusion query; or 0. */
    uint32_t inherited_count;

    struct pass_progress pass;
    struct rendering rendering;
    struct array draws;         /* of struct batch_draw: the segment so far */
    struct array ended_queries; /* of struct query: available once those draws are done */
    uint32_t occlusion_query, feedback_queries[FEEDBACK_STREAMS];
};

static inline bool discards(const struct draw_state *state)
{
    return state->dynamic.discards || always_discards(state->pipeline);
}

/* The tests that a draw applies. */
static inline struct depth_stencil_tests tests_of(const struct draw_state *state,
                                                  const struct rendering *rendering)
{
    return tests_on(&state->dynamic,
                    state->pipeline->depth_stencil_aspects & rendering->depth_stencil_aspects);
}

/* rendering.c */

struct rendering_attachment {
    struct texels texels;
    VkImageAspectFlags loaded, cleared;
    bool stored;
    const struct companion *companion;
    VkClearValue clear_value;
    struct resolve resolve;
    VkImageAspectFlags detached; /* which must be loaded, and are then left alone */
};

void begin_rendering(struct command_buffer *commands,
                     const struct rendering_attachment attachments[TILE_ATTACHMENTS], VkRect2D area,
                     uint32_t layers, uint32_t views);
void end_rendering(struct command_buffer *commands);
/* A draw also gives its state. Items other than draws and clears may come outside a render pass. */
void record_item(struct command_buffer *commands, struct pass_item item,
                 const struct draw_state *state);
void begin_secondary_drawing(struct command_buffer *commands, const VkCommandBufferBeginInfo *info);
/* These go before and after the secondary command buffer's own commands. */
void enter_secondary(struct command_buffer *commands, const struct command_buffer *secondary);
void leave_secondary(struct command_buffer *commands, const struct command_buffer *secondary);
void drawing_free(struct command_buffer *commands);
/* The part of a rectangle that lies in a box. */
struct tile_box clip_rectangle(VkRect2D rectangle, struct tile_box box);

/* draw.c */

void bind_graphics_pipeline(struct command_buffer *commands, struct graphics_pipeline *pipeline);

/* query_pool.c */

uint32_t query_address(struct query query);
void record_timestamp(struct command_buffer *commands, struct query query);
void record_query_end(struct command_buffer *commands, struct query query);

/* transform_feedback.c */

void record_feedback_begin(struct command_buffer *commands,
                           const uint32_t counters[FEEDBACK_BUFFERS]);
void record_feedback_end(struct command_buffer *commands,
                         const uint32_t counters[FEEDBACK_BUFFERS]);

#endif
