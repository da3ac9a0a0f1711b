/* The host's half of a shader's printf: the buffer that shaders fill, and the making of its records
 * into text. ir/notes.h has the layout. A device whose programs never print has no buffer. */
#ifndef HEDDLE_RUNTIME_PRINTS_H
#define HEDDLE_RUNTIME_PRINTS_H

#include "runtime/pipeline.h"

/* Lets a pipeline print, if it does. Its program must be in device memory. */
VkResult prints_prepare(struct gpu *gpu, const struct pipeline *pipeline);
/* The `bind` command for slot `index` of a program, which is of the set HEDDLE_DEBUG_SET. */
struct device_record bind_debug_buffer(const struct gpu *gpu, uint32_t index,
                                       const struct heddle_slot *slot);
/* Posts the messages and empties the buffer. On the queue's thread, once a submit has ended. */
void prints_collect(struct gpu *gpu);

#endif
