#include "runtime/tile_layout.h"

#include <sys/param.h>

#include "backend-rtl/device/layouts.h"

#define LAYER_ROW_BYTES (DEVICE_TILE_SIZE * sizeof(uint32_t))
#define LOG2_MIN_HEIGHT 1 /* one row of quads */
#define DEPTH_STENCIL_LAYERS 2

struct tile_layout tile_layout_of(const struct heddle_config *config,
                                  const enum format formats[TILE_ATTACHMENTS],
                                  uint32_t log2_samples)
{
    struct tile_layout layout = { .log2_height = __builtin_ctz(DEVICE_TILE_SIZE) };
    for (int i = 0; i < TILE_ATTACHMENTS; i++) {
        layout.formats[i] = formats[i];
        layout.first_layers[i] = layout.sample_layers;
        layout.sample_layers += howmany(format_info[formats[i]].bytes, sizeof(uint32_t));
    }
    layout.layer_count = layout.sample_layers << log2_samples;
    while (layout.log2_height > LOG2_MIN_HEIGHT &&
           layout.layer_count * LAYER_ROW_BYTES << layout.log2_height > config->shared_bytes)
        layout.log2_height--;
    while (layout.layer_count * LAYER_ROW_BYTES << layout.log2_height >> layout.narrowing >
           config->shared_bytes)
        layout.narrowing++;
    return layout;
}

struct tile_layout tile_layout_for(const struct heddle_config *config,
                                   const struct texels attachments[TILE_ATTACHMENTS])
{
    enum format formats[TILE_ATTACHMENTS];
    uint32_t log2_samples = 0;
    for (int i = 0; i < TILE_ATTACHMENTS; i++) {
        formats[i] = attachments[i].format;
        log2_samples |= attachments[i].log2_samples;
    }
    return tile_layout_of(config, formats, log2_samples);
}

uint32_t tile_max_colors(const struct heddle_config *config)
{
    uint32_t layers = config->shared_bytes / (LAYER_ROW_BYTES << LOG2_MIN_HEIGHT);
    return MIN((layers - DEPTH_STENCIL_LAYERS) / TILE_TEXEL_WORDS, TILE_DEPTH_STENCIL);
}
