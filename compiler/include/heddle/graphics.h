/* graphics.h: the shaders of a graphics pipeline as programs for the core.
 *
 * The core has no fixed-function stages but the rasterizer, so the compiler adds the rest to the
 * shaders, as a state key describes it. Keys have no padding or pointers: zero one, fill it in, and
 * hash or compare its bytes. Formats and operations go by their Vulkan numbers. Values that need no
 * new code are read from memory, which compiler/library/stage_layouts.h lays out.
 * The rules at the top of compiler.h hold here too. */
#ifndef HEDDLE_GRAPHICS_H
#define HEDDLE_GRAPHICS_H

#include "heddle/compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HEDDLE_MAX_VERTEX_ATTRIBUTES 32
#define HEDDLE_MAX_COLOR_ATTACHMENTS 8
#define HEDDLE_MAX_VARYING_LOCATIONS 32
#define HEDDLE_MAX_DISTANCES 8 /* clip and cull distances together */
#define HEDDLE_MAX_CAPTURES 160
#define HEDDLE_MAX_STREAMS 4
#define HEDDLE_MAX_GEOMETRY_VERTICES 256
#define HEDDLE_MAX_GEOMETRY_INVOCATIONS 32
#define HEDDLE_MAX_PATCH_VERTICES 32

/* Each program depends on its neighbours, since only what is read passes between them. */
struct heddle_stages {
    const struct heddle_shader *vertex;
    const struct heddle_shader *fragment; /* this and the rest may be NULL */
    const struct heddle_shader *tess_control, *tess_evaluation, *geometry;
    bool multiview;  /* without which ViewIndex is 0 */
    bool hides_view; /* ViewIndex is 0 even so */
};

/* The shader of a stage from HEDDLE_STAGE_VERTEX to HEDDLE_STAGE_FRAGMENT. */
HEDDLE_API const struct heddle_shader **heddle_stages_slot(struct heddle_stages *stages,
                                                           enum heddle_stage stage);

/* One word that transform feedback copies from each vertex record. */
struct heddle_capture {
    uint32_t word; /* of the record */
    uint32_t buffer;
    uint32_t offset; /* in bytes, within the buffer's stride */
};

struct heddle_geometry_info {
    uint32_t input_corners; /* adjacent vertices included */
    uint32_t invocations, max_vertices;
    uint32_t streams; /* a bit for each that it emits to */
};

struct heddle_tessellation_info {
    uint32_t domain, spacing, order; /* each a SpvExecutionMode */
    uint32_t vertices;               /* that the control shader makes for a patch */
    uint32_t corners;                /* of the tessellator's primitives */
    uint32_t patch_words;            /* of the record that passes between the two shaders */
    bool point_mode;
};

/* What passes between the stages, under any state. The first fields are about the records of the
 * last stage before the rasterizer. */
struct heddle_linkage {
    uint32_t smooth_varyings, linear_varyings, flat_varyings; /* scalars */
    uint32_t vertex_words, plane_words;                       /* of one record */
    uint32_t feedback_strides[4];                             /* in bytes; 0 if not captured */
    uint32_t capture_count;
    struct heddle_capture captures[HEDDLE_MAX_CAPTURES]; /* by buffer, then offset */
    uint32_t feedback_streams[4];                        /* by buffer */

    uint32_t record_words[HEDDLE_STAGE_FRAGMENT]; /* by the heddle_stage that writes them */
    uint32_t drawn_corners; /* of the last stage's primitives; 0 if that is the vertex shader */
    struct heddle_geometry_info geometry;
    bool writes_layer, writes_viewport; /* in the last stage */
    struct heddle_tessellation_info tessellation;
};

HEDDLE_API bool heddle_stages_link(const struct heddle_stages *stages,
                                   struct heddle_linkage *linkage,
                                   struct heddle_messenger messenger);

struct heddle_vertex_attribute {
    uint32_t format; /* VkFormat; 0 if there is none, which reads as 0, 0, 0, 1 */
    uint16_t binding;
    uint16_t offset;
};

/* How many channels of 64 bits a VkFormat has. Vertex input is the one use of such a format, and
 * the third and fourth channels lie in the next location. */
static inline unsigned heddle_wide_channels(uint32_t format)
{
    enum { R64_UINT = 110, R64G64B64A64_SFLOAT = 121, NUMERICS = 3 };
    return format < R64_UINT || format > R64G64B64A64_SFLOAT ? 0
                                                             : (format - R64_UINT) / NUMERICS + 1;
}

struct heddle_vertex_state {
    struct heddle_vertex_attribute attributes[HEDDLE_MAX_VERTEX_ATTRIBUTES]; /* by location */
    uint16_t instance_bindings; /* a bit for each binding that advances by instance */
    /* A bit for each binding whose offset or stride may not be a multiple of 4. */
    uint16_t unaligned_bindings;
    uint8_t index_bytes; /* 1, 2 or 4; 0 for a draw with no indices */
    bool restart;
    bool points;
    /* Each slice picks its own push constants, so draws that differ in them can share a dispatch.
     */
    bool push_by_state;
};

/* The key of the stages between the vertex shader and the rasterizer. */
struct heddle_chain_state {
    bool points;            /* set-up needs the point size even of lines and triangles */
    uint8_t patch_vertices; /* that the control shader takes */
    bool restart;           /* for that shader, in a draw with indices */
};

struct heddle_blend {
    uint8_t source_factor, target_factor; /* VkBlendFactor */
    uint8_t op;                           /* VkBlendOp */
};

struct heddle_color_attachment {
    uint32_t format;    /* VkFormat; 0 if there is none */
    uint8_t tile_layer; /* of the texel's first word */
    uint8_t write_mask; /* VkColorComponentFlags */
    bool blend;
    struct heddle_blend color, alpha;
    uint8_t unused[3];
};

struct heddle_stencil_face {
    uint8_t compare;                         /* VkCompareOp */
    uint8_t fail_op, depth_fail_op, pass_op; /* VkStencilOp */
};

struct heddle_fragment_state {
    struct heddle_color_attachment colors[HEDDLE_MAX_COLOR_ATTACHMENTS];
    uint32_t depth_stencil_format; /* VkFormat; a test of an aspect that it lacks is off */
    uint8_t depth_stencil_tile_layer;
    uint8_t log2_tile_width, log2_tile_height;
    bool depth_test, depth_write;
    uint8_t depth_compare; /* VkCompareOp */
    bool depth_clamp;      /* which also turns off the near and far planes */
    bool stencil_test;
    struct heddle_stencil_face stencil[2]; /* front and back */
    bool logic;
    uint8_t logic_op;       /* VkLogicOp */
    bool count_fragments;   /* for an occlusion query */
    uint8_t masked_out;     /* a bit for each sample that the pipeline's sample mask lacks */
    bool multisampled;      /* there are four samples, not one */
    bool sample_shading;    /* even if the shader itself does not ask for it */
    uint16_t sample_layers; /* of the tile, from one sample's to the next's */
    bool alpha_to_coverage, alpha_to_one;
    uint8_t unused[2];
};

/* All check the layout in `info` as heddle_shader_compile does. Slots of the set STAGE_SET are the
 * driver's own buffers. An input attachment is a slot of sampled images. */
HEDDLE_API struct heddle_program *heddle_vertex_compile(const struct heddle_stages *stages,
                                                        const struct heddle_vertex_state *state,
                                                        const struct heddle_pipeline_info *info);
HEDDLE_API struct heddle_program *heddle_chain_compile(const struct heddle_stages *stages,
                                                       enum heddle_stage stage,
                                                       const struct heddle_chain_state *state,
                                                       const struct heddle_pipeline_info *info);
HEDDLE_API struct heddle_program *heddle_fragment_compile(const struct heddle_stages *stages,
                                                          const struct heddle_fragment_state *state,
                                                          const struct heddle_pipeline_info *info);

#ifdef __cplusplus
}
#endif

#endif
