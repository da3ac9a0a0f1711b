/* fragment.h: what the parts of fragment lowering share. */
#pragma once

#include "compiler/library/sample_layouts.h"
#include "compiler/stages/lowering.h"

struct depth_stencil {
    struct ir_instr *passes;
    struct ir_instr *words[2]; /* to store; NULL for one that stays as it is */
    bool failure_writes;       /* else only fragments that pass need to store */
};

struct sample {
    struct ir_instr *number;
    struct ir_instr *offset[2]; /* from the pixel's centre, if there are several */
    struct ir_instr *covered, *depth;
    struct ir_instr *alive; /* so far */
    struct depth_stencil tested;
};

struct fragment {
    struct lowering l;
    const struct heddle_fragment_state *state;
    struct ir_var *tile;

    /* Values that the start of the program finds. */
    struct ir_instr *tile_offset, *record; /* in bytes */
    struct ir_instr *pixel[2];             /* the pixel, as integers */
    struct ir_instr *centre[2];            /* its centre, as floats */
    struct ir_instr *dx, *dy;              /* from the primitive's origin to that */
    struct ir_instr *steps[2];             /* the pixel, in the steps of sample locations */
    struct ir_instr *covered;              /* as the rasterizer says */
    struct ir_instr *z, *depth;            /* before and after the viewport transform */
    struct ir_instr *depth_scale;

    /* Those that one run of the shader stands for. */
    struct sample samples[SAMPLE_COUNT];
    unsigned sample_count;

    /* Found at the start of the shader's code. */
    struct spot {
        struct ir_instr *dx, *dy, *weights[2]; /* dx * w and dy * w */
    } shaded, centroid;
};

#define FOR_EACH_SAMPLE(name, f)                                                                   \
    for (struct sample * (name) = (f)->samples; (name) < (f)->samples + (f)->sample_count; (name)++)

#define FRAGMENT_PARAMETER(f, field, offset)                                                       \
    stage_load(&(f)->l, STAGE_BINDING_FRAGMENT_PARAMETERS, offset,                                 \
               offsetof(struct fragment_parameters, field))

/* fragment_inputs.c */
/* `words` is a further distance in words, or NULL. */
struct ir_instr *record_word(struct fragment *f, unsigned word, struct ir_instr *words);
void locate_fragment(struct fragment *f);
/* The first finds `pixel` and `centre`, and the second also what follows from them. */
void find_pixel(struct fragment *f);
void find_position(struct fragment *f);
/* Whether the primitive crosses the near or the far plane. */
struct ir_instr *crosses_planes(struct fragment *f);
struct ir_instr *is_within_distances(struct fragment *f, struct ir_instr *dx, struct ir_instr *dy);
/* Finds the pixel's position and depth, and returns whether it is within the near and far planes
 * and the clip distances. */
struct ir_instr *place_and_clip(struct fragment *f);
struct ir_instr *is_back_facing(struct fragment *f);
/* Replaces the reads of inputs and input attachments from `first` up to `end`. */
void lower_inputs(struct fragment *f, struct ir_instr *first, struct ir_instr *end);

/* multisample.c */
void sample_offset(struct ir_builder *b, struct ir_instr *number, struct ir_instr *offset[2]);
/* Stands in for place_and_clip, and finds which of the samples are covered. */
void cover_samples(struct fragment *f);
void find_sample_depths(struct fragment *f);
struct ir_instr *coverage_mask(struct fragment *f);
/* From the pixel's centre to a place within the primitive. */
void find_centroid(struct fragment *f, struct ir_instr *offset[2]);

/* With sample shading, all the code that follows runs once for each sample. Else it is all NULL. */
struct sample_loop {
    struct ir_instr *counter, *last_before;
};

struct sample_loop begin_sample_loop(struct fragment *f);
void end_sample_loop(const struct ir_pass *pass, struct sample_loop loop);

/* tile.c: the lane's word in one layer of a sample's part of the tile. */
struct ir_instr *tile_load(struct fragment *f, const struct sample *sample, unsigned layer);
void tile_store(struct fragment *f, const struct sample *sample, unsigned layer,
                struct ir_instr *word);
/* `old`, with the bits of `mask` taken from `word`. */
struct ir_instr *merge_bits(struct ir_builder *b, struct ir_instr *old, struct ir_instr *word,
                            struct ir_instr *mask);

/* depth_stencil.c */
/* Whether a fragment that fails a test changes the stencil. */
bool failure_writes_stencil(const struct fragment *f);
struct depth_stencil test_depth_stencil(struct fragment *f, const struct sample *sample);
/* What the tests gave, for the lanes in which the sample is alive. */
void write_depth_stencil(struct fragment *f, const struct sample *sample);

/* blend.c: blends and stores the live samples of one attachment. `second` is the colour of index 1.
 */
void write_color(struct fragment *f, const struct heddle_color_attachment *attachment,
                 struct ir_instr *const color[FORMAT_CHANNELS],
                 struct ir_instr *const second[FORMAT_CHANNELS]);
