// A tile is narrower than the widest only if one row of quads would not fit, with all its samples.
layout(constant_id = LIBRARY_CONSTANT_NARROWING) const uint NARROWING = 0;
#define LOG2_TILE_WIDTH (SETUP_LOG2_TILE_WIDTH - NARROWING)
#define TILE_WIDTH (1u << LOG2_TILE_WIDTH)
