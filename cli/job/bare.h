/* bare.h: a job from a compute shader, or from shaders that draw, and from what flags give them. */
#ifndef CLI_BARE_H
#define CLI_BARE_H

#include "cli/job/names.h"

/* The lists hold NAME=VALUE: names.h has the names, and source.h and bare_images.h the values.
 * A name with no index fills each element of an array. Zeros stand for flags that were not given.
 */
struct bare_inputs {
    string_list buffers, uniforms, push_constants;
    string_list images, samplers, formats;
    string_list saves;
    bool wants_picture;
    uint32_t groups[3];
    VkExtent2D size;

    const char *mesh; /* this and the rest are for drawing */
    uint32_t vertices, patch_vertices, frames, samples;
    double time, frame_rate;
};

struct filled_view {
    struct view view;
    const struct heddle_member *member; /* NULL for a whole block */
    bool supplied;                      /* by supplied.h, since no flag gave it */
};

struct bare_job {
    struct job job;
    struct declarations declared;
    LIST(struct filled_view) filled;
    LIST(struct view) pointees; /* the buffers that members point to */
};

typedef LIST(struct stage) stage_list;

struct bare_job *bare_job_create(stage_list stages, const struct bare_inputs *inputs);
struct view bare_job_view(const struct bare_job *bare, const char *name);

#endif
