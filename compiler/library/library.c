#include "compiler/library/library.h"

#include "assemble.h"
#include "batch.h"
#include "blit.h"
#include "clear_image.h"
#include "copy.h"
#include "copy_box.h"
#include "copy_queries.h"
#include "decode_blocks.h"
#include "feedback.h"
#include "fill.h"
#include "find_strips.h"
#include "gather_primitives.h"
#include "multisampled_tile.h"
#include "plan_geometry.h"
#include "plan_patches.h"
#include "plan_tiles.h"
#include "present.h"
#include "resolve.h"
#include "select_layer.h"
#include "setup.h"
#include "tessellate.h"
#include "tile.h"

const struct library_module library_modules[LIBRARY_SHADER_COUNT] = {
    [LIBRARY_COPY] = { copy_spirv, sizeof copy_spirv, "copy" },
    [LIBRARY_PRESENT] = { present_spirv, sizeof present_spirv, "present" },
    [LIBRARY_FILL] = { fill_spirv, sizeof fill_spirv, "fill" },
    [LIBRARY_COPY_QUERIES] = { copy_queries_spirv, sizeof copy_queries_spirv, "copy_queries" },
    [LIBRARY_COPY_BOX] = { copy_box_spirv, sizeof copy_box_spirv, "copy_box" },
    [LIBRARY_CLEAR_IMAGE] = { clear_image_spirv, sizeof clear_image_spirv, "clear_image" },
    [LIBRARY_BLIT] = { blit_spirv, sizeof blit_spirv, "blit" },
    [LIBRARY_DECODE_BLOCKS] = { decode_blocks_spirv, sizeof decode_blocks_spirv, "decode_blocks" },
    [LIBRARY_RESOLVE] = { resolve_spirv, sizeof resolve_spirv, "resolve" },
    [LIBRARY_MULTISAMPLED_TILE] = { multisampled_tile_spirv, sizeof multisampled_tile_spirv,
                                    "tile" },
    [LIBRARY_SETUP] = { setup_spirv, sizeof setup_spirv, "setup" },
    [LIBRARY_FIND_STRIPS] = { find_strips_spirv, sizeof find_strips_spirv, "find_strips" },
    [LIBRARY_BATCH] = { batch_spirv, sizeof batch_spirv, "batch" },
    [LIBRARY_PLAN_TILES] = { plan_tiles_spirv, sizeof plan_tiles_spirv, "plan_tiles" },
    [LIBRARY_SELECT_LAYER] = { select_layer_spirv, sizeof select_layer_spirv, "select_layer" },
    [LIBRARY_PLAN_PATCHES] = { plan_patches_spirv, sizeof plan_patches_spirv, "plan_patches" },
    [LIBRARY_TESSELLATE] = { tessellate_spirv, sizeof tessellate_spirv, "tessellate" },
    [LIBRARY_TILE] = { tile_spirv, sizeof tile_spirv, "tile" },
    [LIBRARY_FEEDBACK] = { feedback_spirv, sizeof feedback_spirv, "feedback" },
    [LIBRARY_ASSEMBLE] = { assemble_spirv, sizeof assemble_spirv, "assemble" },
    [LIBRARY_PLAN_GEOMETRY] = { plan_geometry_spirv, sizeof plan_geometry_spirv, "plan_geometry" },
    [LIBRARY_GATHER_PRIMITIVES] = { gather_primitives_spirv, sizeof gather_primitives_spirv,
                                    "gather_primitives" },
};
