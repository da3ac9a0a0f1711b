/* Machine code, with all that a driver needs to run it. */
#ifndef HEDDLE_PROGRAM_H
#define HEDDLE_PROGRAM_H

#include <stdint.h>

enum heddle_slot_kind {
    HEDDLE_SLOT_STORAGE_BUFFER,
    HEDDLE_SLOT_UNIFORM_BUFFER,
    HEDDLE_SLOT_PUSH_CONSTANTS, /* one descriptor, made by the driver */
    HEDDLE_SLOT_CONSTANT_DATA,  /* one descriptor, for heddle_program.constant_data */
    HEDDLE_SLOT_STORAGE_IMAGE,
    HEDDLE_SLOT_STORAGE_TEXEL_BUFFER,
    /* The texture unit takes its images from one slot, and their samplers from the next one.
     * So a binding has one slot for each binding that it is paired with. Of a combined image
     * sampler, the first kind names the plane of images and the last the plane of samplers. */
    HEDDLE_SLOT_SAMPLED_IMAGE, /* also an input attachment that is read as a texture */
    HEDDLE_SLOT_UNIFORM_TEXEL_BUFFER,
    HEDDLE_SLOT_SAMPLER,
    HEDDLE_SLOT_DEVICE_MEMORY, /* one descriptor, for all of it: an offset is an address */
};

/* Instructions name a binding by its position in heddle_program.slots, so the code does not depend
 * on the pipeline layout. */
struct heddle_slot {
    enum heddle_slot_kind kind;
    uint32_t set, binding;
    uint32_t array_size; /* as declared: 1 for a lone descriptor, 0 for a run-time sized array */
    char name[64];       /* of the variable in the source; may be empty */
};

/* A slot of this set stands for many bindings. Its `binding` is the word of the constant data at
 * which their number stands, followed by the set and binding of each. Its array starts with a
 * record for each of them, whose first two words are the index and the count of that binding's
 * descriptors in the rest of the array. */
#define HEDDLE_GATHERED_SET 253

/* What the source says of an instruction: its line (0 if unknown), the number of its file, and
 * whether its descriptor index is marked NonUniform. The core needs none of it. */
#define HEDDLE_ORIGIN(file, line) ((uint32_t)(file) << 22 | (line))
#define HEDDLE_ORIGIN_LINE(origin) ((origin)&0x3fffff)
#define HEDDLE_ORIGIN_FILE(origin) ((origin) >> 22 & 0x1ff)
#define HEDDLE_ORIGIN_NON_UNIFORM 0x80000000u

/* One allocation, arrays included. */
struct heddle_program {
    uint64_t isa_hash;
    uint32_t workgroup_size[3];
    uint32_t subgroup_size;                      /* it runs on no core with another */
    uint32_t vector_registers, scalar_registers; /* per warp */
    uint32_t shared_bytes;                       /* per workgroup */
    uint32_t scratch_bytes;                      /* per invocation */
    uint32_t push_constant_bytes;
    uint32_t spilled_values;

    uint32_t instruction_count, slot_count, constant_data_bytes;
    uint64_t *code;
    uint32_t *origins; /* one for each instruction */
    struct heddle_slot *slots;
    uint8_t *constant_data;
    /* Lines of text for tools, such as the names and types of buffer members. Binaries and
     * assembly carry it along unread. May be NULL. */
    const char *interface;
    const char *files; /* the source files' names, each followed by a newline; may be NULL */
};

#endif
