/* job.h: what to run, in a form that owes nothing to where it came from (a script, or bare shaders
 * and flags) or to the device that will run it. Running a job does not change it. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/data/layout.h"
#include "cli/data/picture.h"
#include "cli/shader/shader.h"

struct image {
    VkImageViewType type;
    VkExtent3D extent; /* no width until an attachment is given its size */
    uint32_t layers, levels, samples;
    bool bottom_up;    /* its first row is the lowest of the picture */
    bool is_transient; /* nothing reads it after the launch that clears it and draws to it */
    struct bytes mips; /* the levels after the first, one after another; none for zeros */
};

/* A place in a buffer that starts out with the device address of a byte of another. */
struct address {
    size_t offset;
    const struct buffer *target;
    size_t target_offset;
};

/* Bytes that may be bound as a buffer or, with an image's shape, as the first level of one. */
struct buffer {
    const char *name;
    struct place place;
    size_t index; /* in the job's list */
    const struct heddle_type *type;
    struct bytes initial;
    shape shape;                       /* of its scalars, if known: rows, columns, channels */
    const struct pixel_format *format; /* NULL if its elements have none */
    struct image *image;               /* NULL if it is not one */
    struct buffer *stencil;            /* of an image that has depth too */
    LIST(struct address) addresses;
};

struct descriptor {
    const struct buffer *buffer; /* NULL for a lone sampler */
    VkDeviceSize offset, range;
    uint32_t dynamic_offset, base_level;
    const VkSamplerCreateInfo *sampler;
};

struct binding {
    struct place place;
    uint32_t set, binding;
    VkDescriptorType type;
    LIST(struct descriptor) descriptors;
};

struct attachment {
    struct buffer *buffer; /* NULL if there is none */
    uint32_t level;
};

/* Each has a vertex binding to itself. */
struct attribute {
    const struct buffer *buffer;
    uint32_t location, offset, stride;
    const struct pixel_format *format;
    VkVertexInputRate rate;
};

typedef LIST(struct attribute) attribute_list;

enum { MAX_COLOR_ATTACHMENTS = 8 };

/* A derived pipeline starts from a copy, so nothing that this points to is changed in place. */
struct graphics_state {
    VkExtent2D size;
    struct attachment colors[MAX_COLOR_ATTACHMENTS]; /* by location */
    struct attachment depth_stencil;
    struct attachment resolves[MAX_COLOR_ATTACHMENTS]; /* of the multisampled colours, in order */
    attribute_list attributes;
    const struct buffer *indices;
    const VkViewport *viewport; /* NULL for the whole size */
    uint32_t patch_control_points;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineDepthStencilStateCreateInfo tests;
    VkPipelineColorBlendAttachmentState blend;
};

enum { SUBGROUP_SIZE_ANY = 0, SUBGROUP_SIZE_MIN = -1, SUBGROUP_SIZE_MAX = -2 };
enum { STAGE_COUNT = HEDDLE_STAGE_COMPUTE + 1 };

struct pipeline {
    const char *name;
    struct place place;
    size_t index;
    struct stage stages[STAGE_COUNT]; /* by enum heddle_stage; no shader where there is none */
    struct subgroup_control {
        VkPipelineShaderStageCreateFlags flags;
        int size;
    } subgroups[STAGE_COUNT];
    struct graphics_state *graphics; /* NULL for a compute pipeline */
    LIST(struct binding) bindings;   /* in order of set, then binding */
    const struct buffer *push_constants;
};

#define FOR_EACH_STAGE(stage, pipeline)                                                            \
    for (__typeof__ (&*(pipeline)->stages)(stage) = (pipeline)->stages;                            \
         (stage) < (pipeline)->stages + STAGE_COUNT; (stage)++)                                    \
        if ((stage)->shader)

struct draw {
    VkPrimitiveTopology topology;
    attribute_list attributes;
    const struct buffer *indices; /* NULL if it is not indexed */
    uint32_t first, count, first_instance, instance_count;
};

/* What is submitted and timed as one: a dispatch, or a render pass that clears, draws or both. */
struct launch {
    struct place place;
    const struct pipeline *pipeline;
    uint32_t groups[3];
    bool clears;
    const struct draw *draw;
};

enum comparator { COMPARE_EQ, COMPARE_NE, COMPARE_LT, COMPARE_LE, COMPARE_GT, COMPARE_GE };

struct tolerance {
    number amount;
    bool percent;
};

/* Colours run from 0 to 255. */
enum { CLEAR_COLOR = 0, CLEAR_DEPTH = 4, CLEAR_STENCIL, CLEAR_VALUE_COUNT };

enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_SET_CLEAR,
    COMMAND_COPY,
    COMMAND_REPEAT,
    COMMAND_EXPECT_VALUES,
    COMMAND_EXPECT_EQUAL_BUFFERS,
    COMMAND_EXPECT_RMSE,
    COMMAND_EXPECT_HISTOGRAMS,
    COMMAND_EXPECT_PIXELS,
};

typedef LIST(struct command) command_list;

struct command {
    enum command_kind kind;
    struct place place;
    union {
        size_t launch; /* in the job's list */
        struct {
            const struct pipeline *pipeline;
            uint32_t first, count;
            float values[4];
        } clear;
        struct {
            const struct buffer *from, *to;
        } copy;
        struct {
            uint32_t count;
            command_list body;
        } repeat;
        struct expectation {
            const struct buffer *buffer, *other;
            size_t offset;
            VkRect2D pixels;
            enum comparator comparator;
            LIST(number) values;
            LIST(struct tolerance) tolerances;
        } expect;
    };
};

struct requirement {
    enum {
        REQUIRE_FEATURE,
        REQUIRE_DEVICE_EXTENSION,
        REQUIRE_INSTANCE_EXTENSION,
        REQUIRE_GRAPHICS,
    } kind;
    const char *name;
    struct place place;
};

typedef LIST(struct requirement) requirement_list;

/* A buffer, or one member of it, as a user names it to fill, print or save it. */
struct view {
    const char *name;
    const struct buffer *buffer;
    const struct heddle_type *type;
    size_t offset;
    shape shape; /* empty: it follows from the type */
};

struct job {
    const char *path;
    string_list inputs; /* files that no picture may be saved over */
    requirement_list requirements;
    LIST(struct buffer *) buffers;
    LIST(struct pipeline *) pipelines;
    LIST(struct launch) launches;
    command_list commands;
    LIST(const struct buffer *) pictures; /* what -o saves: one, or each frame */
    bool always_saves;                    /* even with no -o */
    bool overhangs; /* its workgroups stick out over an image's edge, and no buffer could be overrun
                     */
};

struct buffer *job_add_buffer(struct job *job, const char *name, struct place place);
struct buffer *job_find_buffer(const struct job *job, const char *name);
struct pipeline *job_add_pipeline(struct job *job, const char *name, struct place place);
/* Gives the command that runs it. */
struct command job_add_launch(struct job *job, struct launch launch);
/* Gives the buffer its zeroed contents, or fails on a size of nothing or past the limit. */
void buffer_set_size(struct buffer *buffer, size_t size, struct place place);
void buffer_add_address(struct job *job, struct buffer *buffer, struct address address,
                        struct place place);
struct view whole_view(const struct buffer *buffer);

/* Makes the pipeline a graphics one, with the state that a script starts from. */
void pipeline_start_graphics(struct job *job, struct pipeline *pipeline);
/* Compute, or else the last one that is attached. */
const struct stage *pipeline_last_stage(const struct pipeline *pipeline);
/* Replaces whatever was bound at the same set and binding. */
void pipeline_bind(struct pipeline *pipeline, struct binding binding);
struct binding *pipeline_find_binding(const struct pipeline *pipeline, uint32_t set,
                                      uint32_t binding);
bool binding_is_dynamic(const struct binding *binding);
bool binding_is_uniform(const struct binding *binding);
bool binding_is_image(const struct binding *binding);
bool binding_is_texel_buffer(const struct binding *binding);
/* Fails unless the pipeline binds everything that its reflected shaders use. */
void pipeline_check_bindings(const struct pipeline *pipeline);
/* The name that a user would most likely know a shader's binding by. */
const char *binding_name(const struct heddle_binding *binding);

/* The values of a view, given the contents of its buffer. Mixed types come out as doubles. */
struct array view_values(const struct view *view, const char *contents);

#endif
