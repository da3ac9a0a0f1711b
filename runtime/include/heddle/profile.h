/* Profiling, a part of VK_HEDDLE_simulation. The driver tells what it runs in records, which hold
 * no pointers, so that they can be written to a file as they are. */
#ifndef HEDDLE_PROFILE_H
#define HEDDLE_PROFILE_H

#include "heddle/costs.h"
#include "heddle/vulkan_heddle.h"

#define HEDDLE_LABEL_BYTES 128
/* The key of a submit's last work, which takes all that the others have not. It may be nothing. */
#define HEDDLE_REST_OF_SUBMIT 0

/* Each names the struct at its head, and what follows it. */
enum heddle_record_kind {
    HEDDLE_RECORD_DEVICE,  /* heddle_device_record; comes first */
    HEDDLE_RECORD_MODULE,  /* heddle_key_record with a program's `shader`, then its SPIR-V */
    HEDDLE_RECORD_NAME,    /* heddle_key_record with a VkPipeline, then its debug name or "" */
    HEDDLE_RECORD_PROGRAM, /* heddle_program_record, then three strings for each instruction:
                              its text, its file, and its line in decimal */
    HEDDLE_RECORD_COSTS,   /* heddle_costs_record, then heddle_cost for each instruction that ran */
    HEDDLE_RECORD_ACTIVITY, /* heddle_activity; these come in order of time */
    HEDDLE_RECORD_SLICES,   /* nothing, then any number of heddle_slice */
    HEDDLE_RECORD_WORK,     /* heddle_work_record; comes after its costs */
};

struct heddle_device_record {
    char device[256], config_name[256];
    struct heddle_config config;
    bool counts_cycles, is_board;
    uint32_t counter_count;
    struct {
        char name[32], description[128];
    } counters[HEDDLE_COST_COUNTERS];
};

/* A later record with the same key replaces it. */
struct heddle_key_record {
    uint64_t key;
};

struct heddle_program_record {
    uint64_t pipeline, shader; /* keys, or 0 */
    uint32_t number;           /* as in heddle_place, like the name */
    char name[32];
    char file[256]; /* the first that its lines name, with no directory; or "" */
    uint32_t instruction_count, vector_registers, scalar_registers, shared_bytes, spilled_values;
    uint32_t resident_warps; /* that one core holds at once */
    char occupancy_limit[32];
};

struct heddle_costs_record {
    uint32_t work;    /* its key */
    uint32_t program; /* whose costs these are. The driver's own have one cost, for the whole */
};

enum heddle_work_kind {
    HEDDLE_WORK_OTHER, /* copies, clears of images, and the like */
    HEDDLE_WORK_DISPATCH,
    HEDDLE_WORK_DRAWS, /* that share the loads, clears and stores of their tiles; may be none */
};

struct heddle_work {
    enum heddle_work_kind kind;
    uint32_t draws;
    /* Of the dispatch or the first draw: */
    /* Compute; or vertex, fragment, and the three stages between them. 0 for none. */
    uint32_t programs[5];
    uint32_t size[3];               /* workgroups, or vertices and instances */
    uint32_t is_indirect;           /* and so of no known size */
    char label[HEDDLE_LABEL_BYTES]; /* the command buffer's open debug labels */
};

struct heddle_work_record {
    struct heddle_work work;
    uint32_t key;
    uint32_t index; /* among its submit's dispatches and draws */
    uint64_t ticks; /* by timestamps, commands included; 0 for the rest of a submit */
    uint64_t counters[HEDDLE_COST_COUNTERS];
};

/* What one piece of work is. */
enum heddle_grain {
    /* Nothing that the device does changes. It is described by its first dispatch or draws. */
    HEDDLE_GRAIN_SUBMIT,
    /* A dispatch, or the draws that the device takes together. Commands that read the counters are
     * put between them, and their time is left out. */
    HEDDLE_GRAIN_PASS,
    /* The same, but each draw goes alone, and so loads and stores the tiles that it touches. */
    HEDDLE_GRAIN_DRAW,
};

struct heddle_profile_options {
    /* Called from the application's threads and the queue's, possibly at once. */
    void (*record)(void *user, enum heddle_record_kind kind, const void *head, size_t head_bytes,
                   const void *rest, size_t rest_bytes);
    void *user;
    enum heddle_grain grain;
    bool
        by_instruction; /* gives modules, instructions and, except on a board, costs and activity */
    struct heddle_timeline_window timeline;
};

/* Call once, straight after vkCreateDevice. */
typedef VkResult(VKAPI_PTR *PFN_vkStartProfileHEDDLE)(VkDevice device,
                                                      const struct heddle_profile_options *options);

#endif
