/* type.h: the types of variables and of what access paths point to. SSA values have only a width.
 * Types are immutable once built, and are not interned. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Passes recurse over types, so building a deeper one fails. */
#define IR_MAX_TYPE_DEPTH 256
/* In one variable that is not a buffer, and in all shared or all scratch variables together. */
#define IR_MAX_VARIABLE_SCALARS (1 << 22)

/* Widths are powers of two, so a set of them is their sum. */
enum { IR_NARROW_WIDTHS = 8 | 16, IR_OTHER_WIDTHS = IR_NARROW_WIDTHS | 64 };

/* Of memory that has no explicit layout. Spread, each scalar has a word, or two if it needs them.
 * Tight, it has its own size, and is aligned to that or to a word. A bool is always a word. */
enum ir_packing { IR_PACKING_SPREAD, IR_PACKING_TIGHT, IR_PACKING_COUNT };

enum ir_type_kind {
    IR_TYPE_BOOL,
    IR_TYPE_INT,
    IR_TYPE_UINT,
    IR_TYPE_FLOAT,
    IR_TYPE_VECTOR,
    IR_TYPE_MATRIX, /* its elements are columns */
    IR_TYPE_ARRAY,
    IR_TYPE_STRUCT,
    IR_TYPE_IMAGE,
    IR_TYPE_SAMPLER,
    IR_TYPE_SAMPLED_IMAGE,
};

struct ir_member {
    const struct ir_type *type;
    const char *name;      /* or NULL */
    uint32_t offset;       /* bytes, in an explicit layout */
    uint32_t access;       /* IR_ACCESS_FLAGS declared on the member */
    uint32_t first_scalar; /* these two are set by ir_type_struct */
    uint32_t packed_offset[IR_PACKING_COUNT];
};

struct ir_image_info {
    uint8_t dim;    /* SpvDim */
    uint8_t format; /* SpvImageFormat */
    bool arrayed, multisampled, depth, storage;
};

/* Offsets and strides count only in uniform, storage and push-constant memory; other memory is
 * packed (ir_packing). Layout is all in the type: a row-major matrix has a stride of 4, and
 * its column vector has the MatrixStride. */
struct ir_type {
    uint8_t kind;
    uint8_t bits;                           /* of a scalar: 1, 8, 16, 32 or 64 */
    uint16_t depth;                         /* 0 for a scalar */
    uint32_t length;                        /* elements or members; 0 for a run-time array */
    uint32_t stride;                        /* bytes between elements */
    uint32_t scalars;                       /* in the whole type, saturating at UINT32_MAX */
    uint32_t packed_size[IR_PACKING_COUNT]; /* bytes, likewise */
    uint8_t widths;                         /* of all its scalars */
    bool is_pointer;                        /* a vector that holds the two words of one */
    const struct ir_type *element; /* also an image's texel scalar, and a sampled image's image */
    const struct ir_type *pointee; /* of a device address, for reflection; or NULL */
    const struct ir_member *members;
    const char *name; /* of a struct, or NULL */
    struct ir_image_info image;
};

const struct ir_type *ir_type_scalar(struct arena *arena, enum ir_type_kind kind, unsigned bits);
/* `kind` is VECTOR, MATRIX or ARRAY. */
const struct ir_type *ir_type_sequence(struct arena *arena, enum ir_type_kind kind,
                                       const struct ir_type *element, uint32_t length,
                                       uint32_t stride);
/* The caller may set `pointee`, also later, since types that point may form a cycle. */
struct ir_type *ir_type_pointer(struct arena *arena);
/* Copies `members`, but not the names. */
const struct ir_type *ir_type_struct(struct arena *arena, const char *name,
                                     const struct ir_member *members, uint32_t count);
/* `kind` is IMAGE, SAMPLER (no element) or SAMPLED_IMAGE (which takes `info` from its element). */
const struct ir_type *ir_type_opaque(struct arena *arena, enum ir_type_kind kind,
                                     const struct ir_type *element, struct ir_image_info info);

struct ir_scalar_place {
    const struct ir_type *type;
    uint32_t offset; /* bytes, in the explicit layout */
    uint32_t access; /* of the members on the way */
    uint32_t packed_offset[IR_PACKING_COUNT];
};

/* Finds a scalar by its number, which must be below type->scalars. */
struct ir_scalar_place ir_type_locate(const struct ir_type *type, uint32_t scalar);
/* The member of a struct that holds a scalar. */
uint32_t ir_type_member_of(const struct ir_type *type, uint32_t scalar);
/* The byte after the last one that an explicit layout fills, saturating. */
uint32_t ir_type_laid_out_bytes(const struct ir_type *type);
/* Interface locations that the type takes. */
uint32_t ir_type_locations(const struct ir_type *type);

static inline bool ir_type_is_scalar(const struct ir_type *type)
{
    return type->kind <= IR_TYPE_FLOAT;
}

static inline const struct ir_type *ir_type_without_arrays(const struct ir_type *type)
{
    while (type->kind == IR_TYPE_ARRAY)
        type = type->element;
    return type;
}
