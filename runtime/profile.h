/* The driver's side of heddle/profile.h. Every call does nothing unless a profile was started. */
#ifndef HEDDLE_RUNTIME_PROFILE_H
#define HEDDLE_RUNTIME_PROFILE_H

#include "backend-rtl/device/layouts.h"
#include "heddle/profile.h"
#include "runtime/object.h"

struct batch_draw;
struct command_buffer;
struct gpu;
struct graphics_pipeline;
struct job;
struct pipeline;

/* Of a device. All but the options belong to the queue's thread. */
struct profile {
    struct heddle_profile_options options;
    uint32_t works;                  /* of the running submit, so far */
    uint64_t counted[COUNTER_COUNT]; /* by those */
};

/* Of a command buffer. */
struct profile_marks {
    struct array works;       /* of struct marked_work */
    struct heddle_work draws; /* the segment so far */
    char label[HEDDLE_LABEL_BYTES];
    uint32_t label_depth;
    uint8_t outer_lengths[16]; /* of the label, before each of its levels was added */
};

void profile_module(const struct gpu *gpu, const struct heddle_shader *shader, const void *words,
                    size_t bytes);
void profile_program(const struct gpu *gpu, const struct pipeline *pipeline,
                     const struct heddle_shader *shader);
void profile_name(const struct gpu *gpu, uint64_t pipeline, const char *name);

/* The commands recorded between a begin and the end are one piece of work. `groups` is NULL for
 * an indirect dispatch. */
void profile_begin_dispatch(struct command_buffer *commands, const uint32_t groups[3]);
void profile_begin_draws(struct command_buffer *commands);
void profile_end_work(struct command_buffer *commands);
/* For each draw that joins the segment. */
void profile_draw(struct command_buffer *commands, const struct batch_draw *draw,
                  const struct graphics_pipeline *pipeline);
bool profile_parts_draws(const struct gpu *gpu);
/* Once the secondary's commands have been added. */
void profile_secondary(struct command_buffer *commands, const struct command_buffer *secondary);

/* Whether a command buffer has counters to be read once it has run, and before it runs again. */
bool profile_has_readings(const struct command_buffer *commands);
void profile_take_readings(struct gpu *gpu, const struct command_buffer *commands);
/* The counters are the device's, from before and after the job. */
void profile_end_job(struct gpu *gpu, const struct job *job, const uint64_t *before,
                     const uint64_t *after);

VkResult heddle_StartProfileHEDDLE(VkDevice device, const struct heddle_profile_options *options);

#endif
