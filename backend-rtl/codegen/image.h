/* image.h: what the files that lower image operations share. Each `lower_` function builds the code
 * for one kind of operation, and fills `results` with the components that replace it. */
#pragma once

#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/format.h"
#include "backend-rtl/device/layouts.h"
#include "ir/expand.h"

enum { IMAGE_LOG2_SAMPLES = 2, IMAGE_SAMPLES = 1 << IMAGE_LOG2_SAMPLES }; /* if there are several */

/* lower_image.c */

/* Bits of the descriptor that the operation's IR_IMAGE_SRC_IMAGE or _SAMPLER names. */
struct ir_instr *descriptor_bits(struct ir_builder *b, const struct ir_instr *instr,
                                 enum ir_image_src plane, unsigned low, unsigned width);

#define DESCRIPTOR_FIELD(instr, plane, field)                                                      \
    descriptor_bits(b, instr, plane, field##_LOW, field##_BITS)
#define IMAGE_FIELD(instr, name)                                                                   \
    DESCRIPTOR_FIELD(instr, IR_IMAGE_SRC_IMAGE, IMAGE_DESCRIPTOR_##name)
#define STORAGE_FIELD(instr, name)                                                                 \
    DESCRIPTOR_FIELD(instr, IR_IMAGE_SRC_IMAGE, STORAGE_IMAGE_DESCRIPTOR_##name)
#define SAMPLER_FIELD(instr, name)                                                                 \
    DESCRIPTOR_FIELD(instr, IR_IMAGE_SRC_SAMPLER, SAMPLER_DESCRIPTOR_##name)

/* The first level's width, height or depth, by `axis`; or a texel buffer's length. */
struct ir_instr *image_extent(struct ir_builder *b, const struct ir_instr *instr, unsigned axis);

/* How many coordinates name a place in one layer. A cube's are a direction. */
static inline unsigned image_axes(const struct ir_instr *instr)
{
    switch (instr->type->image.dim) {
    case SpvDim1D:
    case SpvDimBuffer: return 1;
    case SpvDim3D:
    case SpvDimCube: return 3;
    default: return 2;
    }
}

static inline struct ir_instr *image_coordinate(const struct ir_instr *instr, unsigned axis)
{
    return ir_image_src(instr, IR_IMAGE_SRC_COORD + axis);
}

/* The sampled descriptor of a multisampled array stacks 2 ^ this of its planes in each of the
 * layers that the texture unit sees, which could not otherwise count them all. */
struct ir_instr *image_stacking(struct ir_builder *b, const struct ir_instr *instr);

struct ir_instr *image_sample(struct ir_builder *b, const struct ir_instr *instr);
/* An integer coordinate, with its offset. */
struct ir_instr *image_position(struct ir_builder *b, const struct ir_instr *instr, unsigned axis);

/* lower_storage.c: loads, stores and atomics. */
void lower_storage_access(struct ir_builder *b, const struct ir_instr *instr,
                          struct ir_instr **results);

/* lower_texture.c */
void lower_fetch(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results);
/* Of a gather too. */
void lower_sample(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results);
void lower_lod_query(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results);
