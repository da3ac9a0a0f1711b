/* The shape of a Heddle GPU and its memory, and how shaders are compiled for it. The compiler, the
 * emulator, Verilator and Yosys all work from this struct. heddle_config_key gives the ranges. */
#ifndef HEDDLE_CONFIG_H
#define HEDDLE_CONFIG_H

#include <stdint.h>

#define HEDDLE_MAX_CORES 4
#define HEDDLE_MIN_SUBGROUP_SIZE 8
#define HEDDLE_MAX_SUBGROUP_SIZE 32

/* What only the compiler reads. Zero leaves each choice to it. */
struct heddle_tuning {
    uint32_t passes_off;    /* a bit for each enum heddle_pass, of heddle/passes.h */
    uint32_t unroll_trips;  /* the most iterations of a loop that is unrolled fully */
    uint32_t unroll_size;   /* the most operations that unrolling may make of one loop */
    uint32_t unroll_factor; /* the most copies of the body of a loop that stays */
};

struct heddle_config {
    uint32_t lanes;              /* physical lanes of a core */
    uint32_t warps;              /* resident subgroups of a core */
    uint32_t registers;          /* vector registers, divided among the warps */
    uint32_t shared_bytes;       /* workgroup memory, divided among workgroups */
    uint32_t cache_bytes;        /* of the data cache */
    uint32_t cache_ways;         /* of the data cache */
    uint32_t instruction_cache;  /* in instructions */
    uint32_t descriptor_cache;   /* in descriptors */
    uint32_t memory_bytes;       /* of device memory */
    uint32_t memory_latency;     /* simulated memory: cycles from a request to its data */
    uint32_t memory_width_bytes; /* simulated memory: bytes a cycle */
    uint32_t texture;            /* 1 if the core has the texture unit */
    uint32_t graphics;           /* 1 if it also has the rasterizer */
    uint32_t cores;              /* behind the one memory port */
    uint32_t scheduler;          /* the position of the policy among the key's names */
    uint32_t subgroup_size;      /* read it through heddle_subgroup_size */
    uint32_t shared_banks;       /* read it through heddle_shared_banks */
    uint32_t descriptor_unit;    /* 1 if hardware looks descriptors up, 0 if shader code does */
    struct heddle_tuning tuning; /* last: no hardware depends on it, and boards do not store it */
};

/* Invocations in a warp. */
static inline uint32_t heddle_subgroup_size(const struct heddle_config *config)
{
    return config->subgroup_size ? config->subgroup_size : HEDDLE_MAX_SUBGROUP_SIZE;
}

/* Words in a row of shared memory, and in a line of the data cache. */
static inline uint32_t heddle_shared_banks(const struct heddle_config *config)
{
    return config->shared_banks ? config->shared_banks : config->lanes < 4 ? 4 : config->lanes;
}

#endif
