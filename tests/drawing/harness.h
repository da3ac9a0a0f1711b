/* Render passes and graphics pipelines for tests, on top of the driver's harness. */
#ifndef HEDDLE_TESTS_DRAWING_HARNESS_H
#define HEDDLE_TESTS_DRAWING_HARNESS_H

#include "tests/runtime/image_harness.h"

#define MAX_ATTACHMENTS 9
#define PUSH_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

/* A device with so little memory that a batch holds only hundreds of primitives, or 64 draws. The
 * instance keeps that config. */
int open_small_device(void **state);
/* A test whose device is a small one if the program has an argument. */
#define DRAWING_TEST(test, argc)                                                                   \
    cmocka_unit_test_setup_teardown(test##_case, (argc) > 1 ? open_small_device : open_device,     \
                                    close_device)
/* From HEDDLE_SEEDS=FIRST:END, or else from 0 to the given end. */
void seed_range(uint32_t *first, uint32_t *end);

/* Fill in the first part. Zero operations are LOAD and STORE, on one sample. */
struct target {
    VkExtent2D size;
    uint32_t layers;
    VkFormat formats[MAX_ATTACHMENTS]; /* colours, then any depth and stencil, then 0 */
    VkAttachmentDescription operations[MAX_ATTACHMENTS];
    const VkRenderPassCreateInfo *subpasses; /* NULL for one that draws to all */
    bool multiview;                          /* as those subpasses say */

    uint32_t count, color_count;
    struct image images[MAX_ATTACHMENTS];
    VkImageView views[MAX_ATTACHMENTS];
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

/* Records a clear of each image to zeros. */
void make_target(VkCommandBuffer commands, struct target *target);
/* Another one, for a target whose size and views have been changed. */
void make_framebuffer(struct target *target);
VkRect2D whole_area(const struct target *target);
void begin_pass(VkCommandBuffer commands, const struct target *target, VkRect2D area,
                const VkClearValue *clear_values, VkSubpassContents contents);
/* Over the whole target, with clears to zeros. */
void begin_plain_pass(VkCommandBuffer commands, const struct target *target);
/* Ends with a barrier. */
void end_pass(VkCommandBuffer commands);
/* One that continues subpass 0, in which an occlusion query may be active. */
VkCommandBuffer begin_secondary(const struct target *target);
/* The same for a pass, for a VkCommandBufferInheritanceRenderingInfo, or to continue neither. */
VkCommandBuffer begin_inheriting(VkRenderPass pass, const void *rendering);
void execute_secondary(VkCommandBuffer commands, VkCommandBuffer secondary);

/* All the parts of a VkGraphicsPipelineCreateInfo, for a test to change. */
struct pipeline_parts {
    const char *vertex_file, *fragment_file; /* in shaders/; the second may be NULL */
    const char *defines;                     /* text that goes before both */
    VkPipelineLayout layout;                 /* with 128 bytes of push constants */
    VkRenderPass pass;
    uint32_t subpass, color_count;
    VkPipelineCreateFlags flags;
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkViewport viewport;
    VkRect2D scissor;
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo tests;
    VkPipelineColorBlendAttachmentState colors[MAX_ATTACHMENTS];
    VkPipelineColorBlendStateCreateInfo blend;
    VkPipelineDynamicStateCreateInfo dynamic;
    const char *geometry_file; /* may be NULL */
    uint32_t viewport_count;   /* unless it is 0, these arrays replace `viewport` and `scissor` */
    const VkViewport *viewports;
    const VkRect2D *scissors;
    const char *control_file, *evaluation_file; /* these two also make the topology patches */
    uint32_t patch_vertices;
    VkTessellationDomainOrigin origin;
    const void *next;
    VkPipelineCache cache;
};

/* Triangles over the whole target, with no vertex input, tests or blending. */
struct pipeline_parts plain_parts(const struct target *target, const char *vertex_file,
                                  const char *fragment_file);
VkPipelineLayout make_drawing_layout(uint32_t set_count, const VkDescriptorSetLayout *sets);
VkPipeline make_graphics_pipeline(struct pipeline_parts parts);
void bind_graphics(VkCommandBuffer commands, VkPipeline pipeline);
void bind_vertices(VkCommandBuffer commands, uint32_t binding, struct buffer buffer,
                   VkDeviceSize offset);

/* A pass that draws to nothing, and captures a pipeline's outputs in a buffer. */
struct capture {
    VkCommandBuffer commands;
    struct target target;
    struct buffer buffer;
    VkQueryPool counts;
};

/* Returns the parts of a pipeline for it. */
struct pipeline_parts begin_capture(struct capture *capture, const char *vertex_file, size_t bytes);
/* Binds the pipeline, for the draws that follow. */
void start_capturing(struct capture *capture, struct pipeline_parts parts);
/* Runs the commands, and returns the number of primitives, all of which must have fitted. */
uint32_t end_capture(struct capture *capture);

/* Records its reset. */
VkQueryPool make_queries(VkCommandBuffer commands, VkQueryType type, uint32_t count);
struct buffer make_buffer_of(const void *data, size_t bytes);
/* Cycles so far, or instructions on `emu`. */
uint64_t device_ticks(void);
float random_float(float low, float high);

#endif
