/* How a subpass's attachments lie in a tile. It follows from their formats and samples, so a
 * pipeline and any render pass that it is compatible with agree on it. */
#ifndef HEDDLE_RUNTIME_TILE_LAYOUT_H
#define HEDDLE_RUNTIME_TILE_LAYOUT_H

#include "compiler/library/batch_layouts.h"
#include "heddle/config.h"
#include "runtime/image.h"

struct tile_layout {
    enum format formats[TILE_ATTACHMENTS];
    uint8_t first_layers[TILE_ATTACHMENTS];
    uint32_t sample_layers, layer_count; /* each sample has the same run of layers */
    uint32_t log2_height;
    uint32_t narrowing; /* how many times the widest tile is halved */
};

struct tile_layout tile_layout_of(const struct heddle_config *config,
                                  const enum format formats[TILE_ATTACHMENTS],
                                  uint32_t log2_samples);
/* Of the attachments that these texels are. */
struct tile_layout tile_layout_for(const struct heddle_config *config,
                                   const struct texels attachments[TILE_ATTACHMENTS]);

static inline uint32_t tile_width(struct tile_layout layout)
{
    return DEVICE_TILE_SIZE >> layout.narrowing;
}

/* How many colour attachments of any format fit in a tile, beside depth and stencil. As many fit
 * with four samples, in a tile that is a quarter as wide. */
uint32_t tile_max_colors(const struct heddle_config *config);

#endif
