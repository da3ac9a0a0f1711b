/* link.h: which outputs of each stage go in which words of its vertex records. */
#pragma once

#include "compiler/library/stage_layouts.h"
#include "compiler/library/tessellation_layouts.h"
#include "heddle/graphics.h"
#include "ir/ir.h"

/* A signal is one scalar that can pass between the stages. Below SIGNAL_CLIP it is four times a
 * location, plus a component. */
enum {
    SIGNAL_CLIP = 4 * HEDDLE_MAX_VARYING_LOCATIONS,
    SIGNAL_CULL = SIGNAL_CLIP + HEDDLE_MAX_DISTANCES,
    SIGNAL_POSITION = SIGNAL_CULL + HEDDLE_MAX_DISTANCES,
    SIGNAL_POINT_SIZE = SIGNAL_POSITION + 4,
    SIGNAL_PRIMITIVE_ID, /* only from a geometry shader */
    SIGNAL_LAYER,        /* these two have words only when they are captured */
    SIGNAL_VIEWPORT,
    SIGNAL_COUNT,
    SIGNAL_NONE = SIGNAL_COUNT,
};

enum { NO_WORD = UINT8_MAX };

enum interpolation { INTERPOLATION_SMOOTH, INTERPOLATION_LINEAR, INTERPOLATION_FLAT };

struct stage_link {
    struct heddle_linkage linkage;
    uint8_t word_of[SIGNAL_COUNT]; /* in a vertex record, or NO_WORD */
    uint32_t clip_distances;       /* that the last stage writes */
    bool is_last;                  /* before set-up */
    bool keeps_point_size;         /* even if no points are drawn */
    bool multiview, shows_view;    /* the second, in ViewIndex */
};

enum { PATCH_SIGNALS = PATCH_VARYINGS + SIGNAL_COUNT, NO_PATCH_WORD = UINT16_MAX };

/* What passes from the control shader to the evaluation shader. */
struct patch_link {
    struct heddle_tessellation_info info;
    uint16_t word_of[2][PATCH_SIGNALS]; /* the patch's own, and the first vertex's */
    uint32_t unwritten_levels;          /* a bit for each word that is needed but never stored */
};

/* The stages of a pipeline, by enum ir_stage. Any may be NULL. */
struct stage_chain {
    const struct ir_shader *shaders[IR_STAGE_FRAGMENT + 1];
    bool multiview, shows_view;
    struct stage_link outputs[IR_STAGE_FRAGMENT];
    struct patch_link patch;
};

#define LINK_FAIL(diag, status, ...) diag_fail(diag, status, DIAG_NO_OFFSET, __VA_ARGS__)

/* Fills in `outputs`. The last stage's holds the pipeline's linkage. With `keep_outputs`, all its
 * outputs count as read. The scalars of an input with a dynamic index get consecutive words. */
void stage_link_chain(struct stage_chain *chain, struct diag *diag, bool keep_outputs);

/* The stage that feeds `stage`, or the vertex stage if none does. */
enum ir_stage stage_before(const struct stage_chain *chain, enum ir_stage stage);

/* The operand of an execution mode, or `absent`. */
uint32_t stage_execution_mode(const struct ir_shader *shader, uint32_t mode, uint32_t absent);

/* Adds what the shader's execution modes say, and its streams. */
void link_geometry(struct diag *diag, const struct ir_shader *shader,
                   struct heddle_linkage *linkage);

/* Fills in the chain's `patch`, and adds what the tessellation shaders' execution modes say. */
void link_patch(struct stage_chain *chain, struct diag *diag, struct heddle_linkage *linkage);

/* Which scalar of its vertex an access reaches, whichever vertex that is; negative if unknown. */
int64_t stage_scalar_in_vertex(const struct ir_var *var, const struct ir_instr *access);

/* The signal of one scalar of an input or output, counted within its vertex; SIGNAL_NONE for most
 * built-ins. Fails at a location from HEDDLE_MAX_VARYING_LOCATIONS up. */
unsigned stage_signal(struct diag *diag, const struct ir_shader *shader, const struct ir_var *var,
                      uint32_t scalar);

static inline enum interpolation stage_interpolation(const struct ir_var *var)
{
    return var->io.flags & IR_IO_FLAT             ? INTERPOLATION_FLAT
           : var->io.flags & IR_IO_NO_PERSPECTIVE ? INTERPOLATION_LINEAR
                                                  : INTERPOLATION_SMOOTH;
}

/* Where a signal that the fragment program reads starts in a plane record. */
uint32_t stage_plane_word(const struct stage_link *link, unsigned signal);
