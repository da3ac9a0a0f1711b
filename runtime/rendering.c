/* Gathers a subpass's draws and clears into segments. */
#include <string.h>

#include "backend-rtl/codegen/format.h"
#include "backend-rtl/codegen/texel.h"
#include "runtime/queue.h"
#include "runtime/segment.h"

static uint32_t clamp(int64_t value, uint32_t low, uint32_t high)
{
    return MIN(MAX(value, low), high);
}

struct tile_box clip_rectangle(VkRect2D rectangle, struct tile_box box)
{
    int64_t x = rectangle.offset.x, y = rectangle.offset.y;
    return (struct tile_box){ clamp(x, box.left, box.right), clamp(y, box.top, box.bottom),
                              clamp(x + rectangle.extent.width, box.left, box.right),
                              clamp(y + rectangle.extent.height, box.top, box.bottom) };
}

static bool same_box(struct tile_box a, struct tile_box b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Sends the draws so far. Unless the subpass ends here, all that they change is kept. */
static void end_segment(struct command_buffer *commands, bool ends_subpass)
{
    struct drawing *drawing = &commands->drawing;
    struct rendering *rendering = &drawing->rendering;
    uint32_t resolved = ends_subpass ? rendering->resolved_in_tile : 0;
    if (drawing->draws.count || rendering->clear.attachments || resolved) {
        struct segment segment = { rendering,
                                   ends_subpass ? rendering->kept : UINT32_MAX,
                                   drawing->draws.items,
                                   drawing->states.items,
                                   drawing->draws.count,
                                   drawing->states.count,
                                   resolved };
        profile_begin_draws(commands);
        rendering->undefined &= ~record_segment(commands, &segment);
        profile_end_work(commands);
    }
    const struct query *queries = drawing->ended_queries.items;
    for (size_t i = 0; i < drawing->ended_queries.count; i++)
        record_query_end(commands, queries[i]);
    drawing->draws.count = drawing->states.count = drawing->ended_queries.count = 0;
    rendering->clear = (struct tile_clear){ 0 };
}

/* A clear that is still to come can wait for the draws after it. */
static void finish_draws(struct command_buffer *commands)
{
    if (commands->drawing.draws.count)
        end_segment(commands, false);
}

/* Adds one attachment to the rendering's clear, which has its box already. */
static void add_clear(struct command_buffer *commands, struct rendering *rendering, uint32_t place,
                      VkImageAspectFlags aspects, VkClearValue value)
{
    struct tile_clear *clear = &rendering->clear;
    enum format format = rendering->attachments[place].format;
    uint32_t *words = clear->words[place];
    if (place == TILE_DEPTH_STENCIL)
        value.depthStencil.stencil &= UINT8_MAX;
    /* Depth and stencil lie in the union as channels 0 and 1 do. */
    if (!texel_pack(format, value.color.uint32, words))
        record_error(commands, VK_ERROR_OUT_OF_HOST_MEMORY);

    VkImageAspectFlags kept = format_aspects(format) & ~aspects;
    unsigned kept_channels =
        (kept & VK_IMAGE_ASPECT_DEPTH_BIT ? 1 : 0) | (kept & VK_IMAGE_ASPECT_STENCIL_BIT ? 2 : 0);
    for (unsigned word = 0; place == TILE_DEPTH_STENCIL && word < format_words(format); word++) {
        clear->kept_bits[word] = format_word_mask(format, word, kept_channels);
        words[word] &= ~clear->kept_bits[word];
    }
    clear->attachments |= 1U << place;
    if (!kept && same_box(clear->box, rendering->area))
        rendering->undefined |= 1U << place;
}

void begin_rendering(struct command_buffer *commands,
                     const struct rendering_attachment attachments[TILE_ATTACHMENTS], VkRect2D area,
                     uint32_t layers, uint32_t views)
{
    struct rendering *rendering = &commands->drawing.rendering;
    *rendering = (struct rendering){ .end_layer = views ? 1 : layers, .views = views };
    struct tile_box whole = { 0, 0, MAX_IMAGE_SIDE, MAX_IMAGE_SIDE };
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct texels *texels = &attachments[place].texels;
        if (!texels->format)
            continue;
        rendering->attachments[place] = *texels;
        rendering->companions[place] = attachments[place].companion;
        rendering->undefined |= !attachments[place].loaded << place;
        rendering->kept |= attachments[place].stored << place;
        rendering->attachments[place].layers = layers;
        rendering->resolves[place] = attachments[place].resolve;
        whole.right = MIN(whole.right, texels->width);
        whole.bottom = MIN(whole.bottom, texels->height);
    }
    rendering->layout = tile_layout_for(&commands->gpu->device->config, rendering->attachments);
    rendering->depth_stencil_aspects =
        format_aspects(rendering->attachments[TILE_DEPTH_STENCIL].format) &
        ~attachments[TILE_DEPTH_STENCIL].detached;
    plan_resolves(rendering);
    rendering->area = rendering->clear.box = clip_rectangle(area, whole);
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        if (attachments[place].cleared)
            add_clear(commands, rendering, place, attachments[place].cleared,
                      attachments[place].clear_value);
    }
}

void end_rendering(struct command_buffer *commands)
{
    end_segment(commands, true);
    record_memory_resolves(commands, &commands->drawing.rendering);
    commands->drawing.rendering.views = 0;
}

/* The clear that comes before a segment's draws takes all layers, so this one goes alone. */
static void clear_some_layers(struct command_buffer *commands, const struct clear_item *item,
                              uint32_t place, VkImageAspectFlags aspects, struct tile_box box)
{
    end_segment(commands, false);
    struct rendering *rendering = &commands->drawing.rendering, alone = *rendering;
    alone.first_layer = item->where.baseArrayLayer;
    alone.end_layer = alone.first_layer + item->where.layerCount;
    alone.undefined = 0;
    alone.clear.box = box;
    add_clear(commands, &alone, place, aspects, item->what.clearValue);
    rendering->undefined &= ~record_segment(commands, &(struct segment){ &alone, UINT32_MAX });
}

static void clear_attachment(struct command_buffer *commands, const struct clear_item *item)
{
    struct rendering *rendering = &commands->drawing.rendering;
    VkImageAspectFlags aspects =
        item->what.aspectMask & (VK_IMAGE_ASPECT_COLOR_BIT | rendering->depth_stencil_aspects);
    uint32_t place =
        aspects & VK_IMAGE_ASPECT_COLOR_BIT ? item->what.colorAttachment : TILE_DEPTH_STENCIL;
    if (place >= TILE_ATTACHMENTS ||
        !(aspects & format_aspects(rendering->attachments[place].format)))
        return;
    struct tile_box box = clip_rectangle(item->where.rect, rendering->area);
    if (item->where.layerCount < rendering->end_layer) {
        clear_some_layers(commands, item, place, aspects, box);
        return;
    }
    if (commands->drawing.draws.count || rendering->clear.attachments >> place & 1 ||
        !same_box(box, rendering->clear.box))
        end_segment(commands, false);
    rendering->clear.box = box;
    add_clear(commands, rendering, place, aspects, item->what.clearValue);
}

/* Returns the state's number, which is the last draw's if nothing has changed. */
static uint32_t keep_state(struct command_buffer *commands, const struct draw_state *state)
{
    struct array *states = &commands->drawing.states;
    const struct draw_state *kept = states->items;
    if (!states->count ||
        memcmp((const char *)&kept[states->count - 1], (const char *)state, sizeof *state) != 0)
        record_items(commands, states, state, sizeof *state, 1);
    return states->count - 1;
}

static void add_draw(struct command_buffer *commands, struct batch_draw draw,
                     const struct draw_state *state)
{
    struct drawing *drawing = &commands->drawing;
    if (profile_parts_draws(commands->gpu))
        finish_draws(commands);
    profile_draw(commands, &draw, state->pipeline);
    struct draw_state counted;
    memcpy(&counted, state, sizeof counted);
    counted.occlusion_query = drawing->occlusion_query;
    memcpy(counted.feedback_queries, drawing->feedback_queries, sizeof counted.feedback_queries);
    if (drawing->states.count == STAGE_MAX_STATES)
        finish_draws(commands);
    draw.state = keep_state(commands, &counted);
    record_items(commands, &drawing->draws, &draw, sizeof draw, 1);
}

static void set_query(struct drawing *drawing, struct query query, bool active)
{
    uint32_t *address = query.pool->type == VK_QUERY_TYPE_OCCLUSION
                            ? &drawing->occlusion_query
                            : &drawing->feedback_queries[query.stream];
    *address = active ? query_address(query) : 0;
}

static void make_available(struct command_buffer *commands, struct query query)
{
    struct drawing *drawing = &commands->drawing;
    if (drawing->draws.count)
        record_items(commands, &drawing->ended_queries, &query, sizeof query, 1);
    else
        record_query_end(commands, query);
}

/* With multiview a command takes a query for each view. The first has all, and the rest read 0. */
static void end_other_views(struct command_buffer *commands, struct query query)
{
    for (int view = 1; view < __builtin_popcount(commands->drawing.rendering.views); view++) {
        query.index++;
        make_available(commands, query);
    }
}

static void carry_out(struct command_buffer *commands, const struct pass_item *item,
                      const struct draw_state *state)
{
    switch (item->kind) {
    case ITEM_DRAW: add_draw(commands, item->draw, state); break;
    case ITEM_CLEAR: clear_attachment(commands, &item->clear); break;
    case ITEM_BARRIER: end_segment(commands, false); break;
    case ITEM_BEGIN_QUERY: set_query(&commands->drawing, item->query, true); break;
    case ITEM_END_QUERY:
        set_query(&commands->drawing, item->query, false);
        make_available(commands, item->query);
        end_other_views(commands, item->query);
        break;
    case ITEM_TIMESTAMP:
        finish_draws(commands);
        record_timestamp(commands, item->query);
        end_other_views(commands, item->query);
        break;
    case ITEM_BEGIN_FEEDBACK: record_feedback_begin(commands, item->counters); break;
    case ITEM_END_FEEDBACK:
        finish_draws(commands);
        record_feedback_end(commands, item->counters);
        break;
    }
}

void record_item(struct command_buffer *commands, struct pass_item item,
                 const struct draw_state *state)
{
    if (!commands->drawing.continues_pass) {
        carry_out(commands, &item, state);
        return;
    }
    if (item.kind == ITEM_DRAW)
        item.draw.state = keep_state(commands, state);
    record_items(commands, &commands->drawing.items, &item, sizeof item, 1);
}

void begin_secondary_drawing(struct command_buffer *commands, const VkCommandBufferBeginInfo *info)
{
    struct drawing *drawing = &commands->drawing;
    drawing->continues_pass = info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    if (!drawing->continues_pass && info->pInheritanceInfo &&
        info->pInheritanceInfo->occlusionQueryEnable)
        drawing->occlusion_query = drawing->inherited_count =
            record_data(commands, sizeof(uint32_t));
}

static void move_count(struct command_buffer *commands, uint32_t from, uint32_t to)
{
    if (from && to)
        record_buffer_copy(commands, (struct span){ from, sizeof(uint32_t) },
                           (struct span){ to, sizeof(uint32_t) });
}

void enter_secondary(struct command_buffer *commands, const struct command_buffer *secondary)
{
    move_count(commands, commands->drawing.occlusion_query, secondary->drawing.inherited_count);
}

void leave_secondary(struct command_buffer *commands, const struct command_buffer *secondary)
{
    move_count(commands, secondary->drawing.inherited_count, commands->drawing.occlusion_query);
    const struct pass_item *items = secondary->drawing.items.items;
    const struct draw_state *states = secondary->drawing.states.items;
    for (size_t i = 0; i < secondary->drawing.items.count; i++)
        carry_out(commands, &items[i],
                  items[i].kind == ITEM_DRAW ? &states[items[i].draw.state] : NULL);
}

void drawing_free(struct command_buffer *commands)
{
    struct drawing *drawing = &commands->drawing;
    struct array *arrays[] = { &drawing->states,     &drawing->items,
                               &drawing->pass.views, &drawing->pass.clear_values,
                               &drawing->draws,      &drawing->ended_queries };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        object_free(&commands->base, arrays[i]->items);
}
