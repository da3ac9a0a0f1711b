/* reflection.h: what a shader expects from its caller, after specialization.
 * Names are never NULL: one that the module does not give is "". Sizes and offsets are in bytes. */
#ifndef HEDDLE_REFLECTION_H
#define HEDDLE_REFLECTION_H

#include <stdbool.h>
#include <stdint.h>

enum heddle_stage {
    HEDDLE_STAGE_ANY, /* only in a request: the entry point decides */
    HEDDLE_STAGE_VERTEX,
    HEDDLE_STAGE_TESS_CONTROL,
    HEDDLE_STAGE_TESS_EVALUATION,
    HEDDLE_STAGE_GEOMETRY,
    HEDDLE_STAGE_FRAGMENT,
    HEDDLE_STAGE_COMPUTE,
    HEDDLE_STAGE_OTHER, /* only in a list of entry points: ray tracing, mesh, OpenCL */
};

enum heddle_type_kind {
    HEDDLE_TYPE_BOOL,
    HEDDLE_TYPE_INT,
    HEDDLE_TYPE_UINT,
    HEDDLE_TYPE_FLOAT,
    HEDDLE_TYPE_VECTOR,
    HEDDLE_TYPE_MATRIX,
    HEDDLE_TYPE_ARRAY,
    HEDDLE_TYPE_STRUCT,
};

struct heddle_member {
    const char *name;
    uint32_t offset; /* from the start of the struct */
    const struct heddle_type *type;
};

/* A type with its layout in memory. Element i of a vector, matrix or array lies i * stride from the
 * start. A matrix's elements are always its columns: in a row-major matrix they are one scalar
 * apart, and the column vector's own stride is the distance between rows. */
struct heddle_type {
    enum heddle_type_kind kind;
    const char *name; /* of a struct */
    uint32_t size;    /* to the end of the last scalar; a runtime array counts as empty */
    uint32_t length;  /* elements or members; 0 for a runtime array and for a scalar */
    uint32_t stride;
    const struct heddle_type *element;
    const struct heddle_member *members;
    /* A device address is a 64-bit UINT. For a block's own member, this is what it points to. */
    const struct heddle_type *pointee;
};

/* The values are those of VkDescriptorType. */
enum heddle_binding_kind {
    HEDDLE_BINDING_SAMPLER = 0,
    HEDDLE_BINDING_COMBINED_IMAGE_SAMPLER = 1,
    HEDDLE_BINDING_SAMPLED_IMAGE = 2,
    HEDDLE_BINDING_STORAGE_IMAGE = 3,
    HEDDLE_BINDING_UNIFORM_TEXEL_BUFFER = 4,
    HEDDLE_BINDING_STORAGE_TEXEL_BUFFER = 5,
    HEDDLE_BINDING_UNIFORM_BUFFER = 6,
    HEDDLE_BINDING_STORAGE_BUFFER = 7,
    HEDDLE_BINDING_INPUT_ATTACHMENT = 10,
};

/* The values are those of SpvDim. */
enum heddle_image_dimension {
    HEDDLE_IMAGE_1D = 0,
    HEDDLE_IMAGE_2D = 1,
    HEDDLE_IMAGE_3D = 2,
    HEDDLE_IMAGE_CUBE = 3,
    HEDDLE_IMAGE_RECT = 4,
    HEDDLE_IMAGE_BUFFER = 5,
    HEDDLE_IMAGE_SUBPASS = 6,
};

/* An image or a texel buffer, as it is declared. */
struct heddle_image_type {
    enum heddle_image_dimension dimension;
    bool arrayed, multisampled;
    bool depth;                  /* declared for depth comparison, as a shadow sampler is */
    enum heddle_type_kind texel; /* INT, UINT or FLOAT */
    uint32_t format;             /* a VkFormat, or 0 if none is declared */
};

/* One variable. Two may share a set and binding. */
struct heddle_binding {
    uint32_t set, binding;
    enum heddle_binding_kind kind;
    uint32_t count;                  /* descriptors: 1 unless an array, 0 for a runtime array */
    const char *name;                /* the instance name; the block's name is block->name */
    const struct heddle_type *block; /* a buffer's struct; NULL for images and samplers */
    bool used;                       /* the entry point, or a function it calls, mentions it */
    bool read, written; /* inferred by heddle_shader_create; as declared from heddle_reflect */
    const struct heddle_image_type *image; /* NULL for buffers and lone samplers */
};

struct heddle_spec_constant {
    uint32_t id;
    const char *name;
    const struct heddle_type *type; /* a scalar */
    uint64_t default_bits, bits;    /* the module's value, and the one in force */
};

enum heddle_interpolation {
    HEDDLE_INTERPOLATION_SMOOTH,
    HEDDLE_INTERPOLATION_FLAT,
    HEDDLE_INTERPOLATION_NO_PERSPECTIVE,
};

/* An input or output. A block appears as one entry for each member. */
struct heddle_io {
    const char *name;
    const char *built_in; /* SPIR-V's name for it, or NULL if it has a location */
    uint32_t location, component;
    uint32_t location_count; /* of one vertex */
    enum heddle_interpolation interpolation;
    bool patch;
};

/* A run of an output's components that transform feedback captures. */
struct heddle_feedback_output {
    const char *built_in; /* as in struct heddle_io */
    uint32_t location, component, component_count;
    uint32_t buffer, offset;
};

struct heddle_feedback_buffer {
    uint32_t buffer, stride, stream;
};

struct heddle_entry_point {
    const char *name;
    enum heddle_stage stage;
};

struct heddle_reflection {
    uint32_t spirv_version; /* 0x00010400 for 1.4 */
    const struct heddle_entry_point *entry_points;
    uint32_t entry_point_count;

    /* The rest describes the chosen entry point. */
    struct heddle_entry_point entry_point;
    uint32_t workgroup_size[3]; /* zeros outside compute shaders */
    /* Sorted by set and binding. Unused ones are listed only if the module has one entry point. */
    const struct heddle_binding *bindings;
    uint32_t binding_count;
    const struct heddle_type *push_constants; /* a struct, or NULL */
    const char *push_constants_name;          /* its instance name */
    bool push_constants_used;
    const struct heddle_spec_constant *spec_constants;
    uint32_t spec_constant_count;

    /* heddle_reflect leaves these empty: they are known only after the passes. */
    const struct heddle_io *inputs, *outputs;
    uint32_t input_count, output_count;
    const struct heddle_feedback_buffer *feedback_buffers;
    const struct heddle_feedback_output *feedback_outputs;
    uint32_t feedback_buffer_count, feedback_output_count;
};

#endif
