/* Debugging, a part of VK_HEDDLE_simulation. docs/debugging.md tells how to use it. */
#ifndef HEDDLE_DEBUGGING_H
#define HEDDLE_DEBUGGING_H

#include "heddle/place.h"
#include "heddle/program.h"

/* A program's slots of this set are the driver's own, for printf and lint. */
#define HEDDLE_DEBUG_SET 254

/* Each that is zero takes the environment variable beside it. A board has only the first. */
struct heddle_debugging {
    uint32_t printf_bytes;  /* HEDDLE_PRINTF_BYTES: the room for one submit's messages */
    const char *wave;       /* HEDDLE_WAVE: an FST file to write; not on `emu` */
    const char *trace;      /* HEDDLE_TRACE: a file for the instructions, or "-" */
    const char *trace_only; /* HEDDLE_TRACE_ONLY: filters such as "warp=3 line=10:20" */
    const char *cycles;     /* HEDDLE_CYCLES: "FIRST:LAST" of both, counted from vkCreateDevice */
    bool trace_as_json;     /* as it is anyway if the file's name ends in .json or .jsonl */
};

struct heddle_warp {
    uint32_t core, warp;
    uint32_t workgroup[3], subgroup; /* of fragments, the workgroup is the tile's corner */
    uint32_t mask;                   /* of active lanes */
    bool at_barrier;
    struct heddle_place place;
};

enum heddle_lint_kind {
    HEDDLE_LINT_NON_UNIFORM, /* a descriptor index differed between lanes, with no such mark */
    HEDDLE_LINT_DESCRIPTOR,  /* `position` is an index past a binding's `size` descriptors */
    HEDDLE_LINT_BUFFER,      /* a byte offset past a buffer's size */
    HEDDLE_LINT_ARRAY,       /* an index past the declared size of an array, vector or matrix */
    HEDDLE_LINT_IMAGE,       /* a coordinate, layer or level past an image's */
    HEDDLE_LINT_MEMORY,      /* in machine code, a byte offset past any other memory */
    HEDDLE_LINT_UNWRITTEN,   /* a read of the byte offset in shared memory before any write */
    HEDDLE_LINT_BARRIER,     /* a barrier that only a part of the workgroup reached */
};

/* The first time that one kind of thing happened to one variable on one line. */
struct heddle_lint_finding {
    enum heddle_lint_kind kind;
    char text[512]; /* without the file and line */
    struct heddle_warp warp;
    uint32_t lane;
    bool has_binding;
    uint32_t set, binding;
    int64_t position;
    uint32_t size;
};

#endif
