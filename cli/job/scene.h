/* scene.h: the drawing that bare graphics shaders make. */
#ifndef CLI_SCENE_H
#define CLI_SCENE_H

#include "cli/job/bare.h"

/* Gives the pipeline its attachments, and a vertex shader that covers them if it has none. */
void scene_start(struct job *job, struct pipeline *pipeline, const struct bare_inputs *given);
/* Once everything is bound. Each frame is one render pass that clears and draws. */
void scene_add_frames(struct bare_job *bare, const struct pipeline *pipeline,
                      const struct bare_inputs *given);

#endif
