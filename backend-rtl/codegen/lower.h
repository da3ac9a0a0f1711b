/* lower.h: the IR-to-IR half of the back end, behind codegen_target. Each function returns the
 * value that replaces the instruction, or NULL to keep it. */
#pragma once

#include "heddle/config.h"
#include "ir/builder.h"

/* A LOAD_BUILTIN of the core's own: the rasterizer's word for the lane's quad. */
#define LOWER_BUILTIN_QUAD 0x70000000u

struct ir_instr *lower_builtin(struct ir_builder *b, const struct ir_instr *instr);
struct ir_instr *lower_clamp(const struct ir_instr *instr);
struct ir_instr *lower_subgroup(struct ir_builder *b, const struct ir_instr *instr);
/* The target's `lower_image` hook. */
bool lower_image(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results);

static inline uint32_t workgroup_invocations(const struct ir_shader *shader)
{
    return shader->workgroup_size[0] * shader->workgroup_size[1] * shader->workgroup_size[2];
}

static inline uint32_t all_lanes(const struct ir_shader *shader)
{
    return UINT32_MAX >> (32 - shader->subgroup_size);
}

struct ir_instr *lower_lane(struct ir_builder *b);
/* The lanes below this one, or with `inclusive`, up to it. */
struct ir_instr *lower_lanes_below(struct ir_builder *b, bool inclusive);
