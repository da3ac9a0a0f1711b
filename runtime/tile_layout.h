/* How a subpass's attachments lie in a tile. It follows from their formats and samples, so a
 * pipeline and any render pass that it is compatible with agree on it. */
#ifndef HEDDLE_RUNTIME_TILE_LAYOUT_H
#define HEDDLE_RUNTIME_TILE_LAYOUT_H

#include "backend-rtl/device/formats.h"
#include "compiler/library/batch_layouts.h"
#include "heddle/config.h"

struct tile_layout {
    uint8_t first_layers[TILE_ATTACHMENTS];
    uint32_t sample_layers, layer_count; /* each sample has the same run of layers */
    uint32_t log2_height;
};

struct tile_layout tile_layout_of(const struct heddle_config *config,
                                  const enum format formats[TILE_ATTACHMENTS],
                                  uint32_t log2_samples);
/* How many colour attachments of any format fit in a tile, beside depth and stencil. */
uint32_t tile_max_colors(const struct heddle_config *config);

#endif
