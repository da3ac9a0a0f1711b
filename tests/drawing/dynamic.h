/* What Vulkan 1.3 lets commands say, in place of a render pass or a pipeline. */
#ifndef HEDDLE_TESTS_DRAWING_DYNAMIC_H
#define HEDDLE_TESTS_DRAWING_DYNAMIC_H

#include "tests/drawing/harness.h"

/* It points into itself, so it must stay where it is. */
struct rendering {
    VkRenderingInfo info;
    VkRenderingAttachmentInfo colors[MAX_ATTACHMENTS], depth, stencil;
    VkPipelineRenderingCreateInfo formats;
};

/* The whole target, with its own operations and with clears to zeros. */
void describe_rendering(struct rendering *rendering, const struct target *target);
void begin_rendering(VkCommandBuffer commands, struct rendering *rendering, VkRenderingFlags flags);
/* Ends with a barrier. */
void end_rendering(VkCommandBuffer commands);
/* A secondary command buffer that continues it. */
VkCommandBuffer continue_rendering(const struct rendering *rendering, const struct target *target);
struct pipeline_parts for_rendering(struct pipeline_parts parts, const struct rendering *rendering);

/* Makes all of the extended state dynamic too, and gives the pipeline wrong values for it. */
VkPipeline make_dynamic_pipeline(struct pipeline_parts parts);
/* Sets it as the parts have it, but for the strides. */
void set_extended_state(VkCommandBuffer commands, const struct pipeline_parts *parts);

#endif
