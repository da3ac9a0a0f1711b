/* Turns the samples of each pixel into one: in the tile as it is stored, or else through memory. */
#ifndef HEDDLE_RUNTIME_RESOLVE_H
#define HEDDLE_RUNTIME_RESOLVE_H

#include "compiler/library/batch_layouts.h"
#include "runtime/image.h"

struct command_buffer;
struct rendering;

struct resolve_modes {
    VkResolveModeFlagBits first, stencil; /* the first is for colour or depth */
};

#define DEPTH_STENCIL_RESOLVE_MODES                                                                \
    (VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT)

/* Where an attachment goes at the end of its subpass. */
struct resolve {
    struct texels target; /* FORMAT_NONE if nowhere */
    struct companion *companion;
    struct resolve_modes modes;
};

static inline struct resolve_modes color_resolve_modes(enum format format)
{
    return (struct resolve_modes){ format_is_integer(format) ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                                                             : VK_RESOLVE_MODE_AVERAGE_BIT };
}

/* How tile.comp can do it: a TILE_RESOLVE_ value, which is NONE if it cannot. */
uint32_t tile_resolve_of(enum format source, const struct resolve *resolve);

/* Chooses the resolves that the tile does, and keeps the attachments of the rest. */
void plan_resolves(struct rendering *rendering);
/* Those others, in as many layers as the rendering's attachments have. */
void record_memory_resolves(struct command_buffer *commands, const struct rendering *rendering);

#endif
