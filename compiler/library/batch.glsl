// What the shaders that steer drawing share.
#extension GL_KHR_shader_subgroup_ballot : require
#define uint32_t uint
#define int32_t int
#include "chain_layouts.h"
#include "commands.glsl"
#include "stage_layouts.h"
#include "warp.glsl"
#include "tile_width.glsl"

#define COMMAND_BYTES 16u
#define EARLY 1u

layout(binding = BATCH_BINDING_MEMORY) buffer Memory { uint memory[]; };

uint ballot(bool condition)
{
    return subgroupBallot(condition).x;
}

uint lanes_below()
{
    return (1u << LANE) - 1;
}

// Writes a command, and moves the address past it.
void emit(inout uint address, uvec4 command)
{
    for (uint i = 0; i < 4; i++)
        memory[address / 4 + i] = command[i];
    address += COMMAND_BYTES;
}
