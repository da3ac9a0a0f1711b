// The core's subgroup size. A workgroup of one warp has local_size_x_id = LIBRARY_CONSTANT_WARP.
#extension GL_KHR_shader_subgroup_basic : require
#include "constants.h"

layout(constant_id = LIBRARY_CONSTANT_WARP) const uint WARP = 32;
#define LANE gl_SubgroupInvocationID
