/* A command buffer is a list of the core's commands, which the queue copies to the device. What
 * they point at (push constants, descriptors, the data of updates) is in device memory already. */
#ifndef HEDDLE_RUNTIME_COMMAND_BUFFER_H
#define HEDDLE_RUNTIME_COMMAND_BUFFER_H

#include "backend-rtl/isa/isa.h"
#include "runtime/drawing.h"

/* Something that the queue's thread does once the device has reached a position in the list. */
struct host_step {
    enum { STEP_SET_EVENT, STEP_RESET_EVENT, STEP_WAIT_EVENT, STEP_READ_QUERIES } kind;
    size_t position;
    union {
        struct event *event;
        struct query_pool *pool;
    };
    uint32_t first_query, query_count;
};

/* Descriptors that the queue's thread copies as a job starts, since until then they may change. */
struct submit_copy {
    uint32_t from, to, bytes;
};

/* The last command of each kind in the list, so that a repeat can be left out. Zero if unknown. */
struct device_state {
    struct device_record program, scratch, slots[ISA_SLOT_SCRATCH];
};

struct command_buffer {
    struct object base;
    struct gpu *gpu;
    LIST_ENTRY(command_buffer) pool_link;
    VkResult error; /* the first; vkEndCommandBuffer returns it */

    struct array records;                   /* of struct device_record */
    struct array steps;                     /* of struct host_step */
    struct array copies;                    /* of struct submit_copy */
    struct data_chunk *first_chunk, *chunk; /* and the one being filled, or NULL before any is */

    struct bound_state compute;
    struct drawing drawing;
    struct device_state sent;
    struct profile_marks marks;
};
DEFINE_HANDLE(command_buffer, VkCommandBuffer, COMMAND_BUFFER)

/* Unless it releases its device memory, recording the same commands again puts the same bytes at
 * the same addresses, and so nothing has to cross a board's link. */
void command_buffer_reset(struct command_buffer *commands, bool release);
void command_buffer_destroy(struct command_buffer *commands);

void record_error(struct command_buffer *commands, VkResult error);
void record(struct command_buffer *commands, struct device_record command);
/* Appends to one of the command buffer's arrays. */
void record_items(struct command_buffer *commands, struct array *array, const void *items,
                  size_t item_bytes, size_t count);
void record_step(struct command_buffer *commands, struct host_step step);
/* Device memory that lasts until the command buffer is reset, aligned for a buffer. Returns its
 * address, or 0 after recording an error. */
uint32_t record_data(struct command_buffer *commands, size_t bytes);
/* The same as a span, which is empty after an error. */
struct span record_span(struct command_buffer *commands, size_t bytes);
struct span record_copy_of(struct command_buffer *commands, const void *data, size_t bytes);
/* Makes `last` a copy of the data, unless it is one already, and returns its address. */
uint32_t record_if_changed(struct command_buffer *commands, struct span *last, const void *data,
                           size_t bytes);

/* What is recorded between these two moves to device memory, followed by a `return`. The second
 * takes what the first gave, and ends as record_if_changed does. */
size_t begin_routine(struct command_buffer *commands);
uint32_t end_routine(struct command_buffer *commands, size_t start, struct span *last);

/* Puts the present values in device memory, unless they are there. */
void upload_push_constants(struct command_buffer *commands, struct bound_state *bound);

/* Records the program and the binds that the core does not already have. */
void record_state(struct command_buffer *commands, struct bound_state *bound);
/* The `bind` command for slot `index` of a program. A binding that is not there gets no
 * descriptors, so it reads zero and writes nothing. */
struct device_record bind_descriptors(uint32_t index, const struct heddle_slot *slot,
                                      const struct bound_set *sets);
/* The same for a slot of HEDDLE_GATHERED_SET. A program's slots share `arrays`, which start empty.
 */
struct device_record bind_gathered(struct command_buffer *commands, const struct bound_state *bound,
                                   uint32_t index, struct span arrays[2]);

#endif
