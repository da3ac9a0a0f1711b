/* compiler.h: Heddle's shader compiler as a library.
 *
 *   SPIR-V --heddle_shader_create--> optimized IR, reflection --heddle_shader_compile--> program
 *
 * The library keeps no global state, and a shader never changes once it is made, so any calls may
 * run at once on different threads, as long as none destroys what another uses.
 * A call that fails returns NULL (or false) after sending exactly one HEDDLE_MESSAGE_ERROR.
 * Nothing passed in is used after the call returns. Release text and bytes with free(). */
#ifndef HEDDLE_COMPILER_H
#define HEDDLE_COMPILER_H

#include <stddef.h>

#include "heddle/reflection.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HEDDLE_API __attribute__((visibility("default")))

struct heddle_config;  /* heddle/config.h */
struct heddle_program; /* heddle/program.h */
struct heddle_shader;  /* the IR of one entry point, with its reflection */

enum heddle_message_level {
    HEDDLE_MESSAGE_ERROR,
    HEDDLE_MESSAGE_WARNING,
    HEDDLE_MESSAGE_INFO, /* the IR that print_after asked for */
};

enum heddle_fault {
    HEDDLE_FAULT_NONE,
    HEDDLE_FAULT_INVALID,     /* the input breaks a rule */
    HEDDLE_FAULT_UNSUPPORTED, /* it needs a missing feature, or passes a stated limit */
    HEDDLE_FAULT_NO_MEMORY,
    HEDDLE_FAULT_INTERNAL, /* a bug in the compiler */
};

#define HEDDLE_NO_OFFSET SIZE_MAX

struct heddle_message {
    enum heddle_message_level level;
    const char *text;        /* no position, no final newline; valid during the callback */
    size_t spirv_offset;     /* in bytes from the start of the module, or HEDDLE_NO_OFFSET */
    uint32_t line;           /* in assembly text, from 1; otherwise 0 */
    enum heddle_fault fault; /* of an error */
};

struct heddle_messenger {
    void (*callback)(void *user, const struct heddle_message *message); /* may be NULL */
    void *user;
};

struct heddle_specialization {
    uint32_t id;   /* the SpecId; one that the module lacks is ignored */
    uint64_t bits; /* the value's bits, zero-extended; any non-zero value is a true boolean */
};

/* Compiles a storage image or storage texel buffer as if it were declared with this format. */
struct heddle_fixed_format {
    uint32_t set, binding;
    uint32_t format; /* a VkFormat that the device knows; it need not be one for storage */
    uint32_t aspect; /* a VkImageAspectFlagBits to reach only depth or only stencil; else 0 */
};

struct heddle_debug_options {
    bool no_optimize;        /* run only the passes that correctness needs */
    bool validate;           /* check the IR after every pass */
    const char *print_after; /* a pass's name, "input" or "all": sends the IR as a message */
    bool check_indices;      /* add the checks on arrays and images that `--lint` listens to */
};

/* Zero is the default for every field but the first two. */
struct heddle_shader_info {
    const uint32_t *words;
    size_t size; /* in bytes */
    enum heddle_stage stage;
    const char *entry_point; /* NULL: the only one of that stage, or else the one called "main" */
    const struct heddle_specialization *specializations;
    uint32_t specialization_count;
    /* The SpvCapability values that the target has; a module that declares another is refused.
     * NULL: all that the front end can read. */
    const uint32_t *capabilities;
    uint32_t capability_count;
    uint32_t subgroup_size; /* 0: the config's */
    /* The most bytes that the target loads at once, from any multiple of 4: up to 64. Neighbouring
     * loads are merged up to this. 0: Heddle's, which is 4. */
    uint32_t max_load_bytes;
    /* Whether a load that is partly out of bounds still gives the words that are inside. If not,
     * loads from buffers are not merged. */
    bool bounds_each_word;
    struct heddle_debug_options debug;
    struct heddle_messenger messenger;
    const struct heddle_fixed_format *fixed_formats;
    uint32_t fixed_format_count;
    /* Gives the subgroup size and the tuning, which hold for call two as well. NULL: 32, and none.
     */
    const struct heddle_config *config;
};

/* Call one: reads a module, which it never trusts, and optimizes one entry point. */
HEDDLE_API struct heddle_shader *heddle_shader_create(const struct heddle_shader_info *info);
HEDDLE_API void heddle_shader_destroy(struct heddle_shader *shader);
/* Lives as long as the shader. */
HEDDLE_API const struct heddle_reflection *
heddle_shader_reflection(const struct heddle_shader *shader);
/* The IR as text. */
HEDDLE_API char *heddle_shader_print(const struct heddle_shader *shader);

/* Reflection alone. It translates no code and refuses no capability, so it also serves a module
 * that is meant for another driver. */
HEDDLE_API struct heddle_reflection *heddle_reflect(const struct heddle_shader_info *info);
HEDDLE_API void heddle_reflection_destroy(struct heddle_reflection *reflection);
/* One JSON object, with a final newline. */
HEDDLE_API char *heddle_reflection_json(const struct heddle_reflection *reflection);

struct heddle_layout_binding {
    uint32_t set, binding;
    enum heddle_binding_kind kind; /* a dynamic buffer counts as a plain one */
    uint32_t count;
};

struct heddle_layout {
    const struct heddle_layout_binding *bindings;
    uint32_t binding_count;
};

/* What a VkPipelineShaderStageCreateInfo can ask for. A pipeline that the core cannot give it to is
 * refused. Robust buffer access is always on. */
struct heddle_pipeline_state {
    uint32_t required_subgroup_size; /* 0: any */
    bool require_full_subgroups;     /* the workgroup's width must be a multiple of that size */
};

struct heddle_pipeline_info {
    const struct heddle_config *config;
    /* Every binding that the shader uses must be in it, with the same kind. NULL: no check. */
    const struct heddle_layout *layout;
    struct heddle_debug_options debug;
    struct heddle_messenger messenger;
    struct heddle_pipeline_state state;
};

/* Call two: makes machine code. One shader serves any number of layouts and states, and all
 * configs with its subgroup size. */
HEDDLE_API struct heddle_program *heddle_shader_compile(const struct heddle_shader *shader,
                                                        const struct heddle_pipeline_info *info);
HEDDLE_API void heddle_program_destroy(struct heddle_program *program);

struct heddle_statistic {
    const char *name; /* such as "vector_registers" */
    const char *description;
    uint64_t value;
};

#define HEDDLE_MAX_STATISTICS 16

/* Fills the array and returns how many entries it used. The strings are static. */
HEDDLE_API uint32_t heddle_program_statistics(const struct heddle_program *program,
                                              struct heddle_statistic out[HEDDLE_MAX_STATISTICS]);

/* Assembly text carries the bindings and the workgroup size, so these two round-trip a program. */
HEDDLE_API struct heddle_program *heddle_assemble(const char *text, size_t size,
                                                  struct heddle_messenger messenger);
HEDDLE_API char *heddle_disassemble(const struct heddle_program *program);

/* A compiled binary. Loading refuses a damaged one, and one made for another instruction set. */
HEDDLE_API void *heddle_program_save(const struct heddle_program *program, size_t *size);
HEDDLE_API struct heddle_program *heddle_program_load(const void *bytes, size_t size,
                                                      struct heddle_messenger messenger);
/* Whether the bytes start like a compiled binary, rather than SPIR-V or text. */
HEDDLE_API bool heddle_is_program_binary(const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
