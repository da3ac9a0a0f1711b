// What the shaders around the geometry program share.
#include "assembly.glsl"
#include "chain_layouts.h"
#include "warp.glsl"

layout(binding = CHAIN_BINDING_PROGRESS) restrict buffer Progress { chain_progress chain; };
layout(binding = CHAIN_BINDING_RECORDS) restrict buffer Records { uint records[]; };
