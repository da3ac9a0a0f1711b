/* Runs the shaders of compiler/library/, which are compiled on first use. */
#ifndef HEDDLE_RUNTIME_LIBRARY_H
#define HEDDLE_RUNTIME_LIBRARY_H

#include "backend-rtl/device/formats.h"
#include "compiler/library/constants.h"
#include "compiler/library/library.h"
#include "runtime/command_buffer.h"

#define LIBRARY_MAX_BINDINGS 16

/* One variant of a shader. Keys are compared as bytes, and have no padding. */
struct library_key {
    enum library_shader shader;
    uint32_t constants[LIBRARY_MAX_CONSTANTS]; /* by specialization id */
    uint8_t formats[LIBRARY_MAX_BINDINGS];     /* enum format, of the storage image at a binding */
};

/* The device owns the pipeline. */
VkResult library_pipeline(struct gpu *gpu, const struct library_key *key,
                          const struct pipeline **out);
void library_destroy(struct gpu *gpu);

/* Records all that a dispatch of the variant needs; descriptor i is binding i of set 0. Returns how
 * many workgroups fill the core, or 0 after recording an error. */
uint32_t record_library_state(struct command_buffer *commands, const struct library_key *key,
                              const struct device_record *descriptors, uint32_t descriptor_count,
                              const void *push_constants, uint32_t push_constant_bytes);

/* The same as a routine, whose address it returns. */
uint32_t record_library_routine(struct command_buffer *commands, const struct library_key *key,
                                const struct device_record *descriptors, uint32_t descriptor_count,
                                const void *push_constants, uint32_t push_constant_bytes);

/* Where a span starts within the buffer that a library shader sees. */
static inline uint32_t span_offset(struct span span)
{
    return span.address % DEVICE_BUFFER_ALIGNMENT;
}

/* The buffer starts at the aligned address at or below the span, and ends with a whole word. */
struct device_record span_descriptor(struct span span);

/* Runs a shader with an invocation for each item, or fewer if there are very many. Buffer i is
 * binding i. */
void record_library_dispatch(struct command_buffer *commands, enum library_shader shader,
                             const struct span *buffers, uint32_t buffer_count,
                             const void *push_constants, uint32_t push_constant_bytes,
                             uint32_t items);

/* Of buffers. The second leaves a last part of a word alone. */
void record_buffer_copy(struct command_buffer *commands, struct span source, struct span target);
void record_fill(struct command_buffer *commands, struct span target, uint32_t value);

#endif
