/* profile.h: what a recording means, and the reports that say so. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli/html/chart.h"
#include "cli/recording/recording.h"

struct finding {
    const char *kind; /* "bank conflict", "uncoalesced", "divergent branch" or "atomic" */
    const char *text;
    double weight; /* among those of its kind */
};

/* A part of the cycles. Those of all the rows add up to the total. */
struct row {
    enum {
        ROW_LINE,
        ROW_INSTRUCTION, /* of a program that has no lines */
        ROW_NO_LINE,     /* the instructions that have none, in a program that has some */
        ROW_REST,        /* what no instruction is to blame for; all of a driver's program */
    } kind;
    const struct recorded_program *program;
    const char *file, *source; /* the source is "" if it is not to be had */
    uint32_t line;
    struct heddle_cost cost;
    LIST(const struct recorded_instruction *) instructions;
    LIST(struct finding) findings;
};

typedef LIST(struct row *) row_list;

/* The lines of a file by their numbers, with NULL for any that is unknown. */
struct source_text {
    const char *file;
    LIST(const char *) lines;
};

struct profiled_program {
    const struct recorded_program *recorded;
    row_list rows; /* by file and line, or by pc; the rest comes last */
    LIST(struct source_text) sources;
};

/* A figure that the counters give. */
struct measure {
    const char *key, *label;
    double value;
    const char *text, *note;
};

typedef LIST(struct measure) measure_list;

struct profile {
    const char *title;
    const struct recording *recording;
    const char *unit; /* "cycles" or "instructions" */
    uint64_t uses;    /* the total that rows add up to */

    measure_list rates, limits; /* the nearest limit comes first */
    const char *verdict;        /* NULL on `emu` */
    string_list notes;          /* what a reader must know of how it was measured */

    /* All three have the costliest first. */
    LIST(struct profiled_program) programs;
    row_list rows;
    LIST(const struct recorded_work *) works;
};

/* A name and a colour for each of the issued_ and stall_ counters. */
extern const struct series cycle_uses[HEDDLE_CYCLE_USES];

/* `trusts_files`: the shaders were compiled just now, from the files that they name. */
struct profile *profile_create(const char *title, const struct recording *recording,
                               bool trusts_files);
/* Its total, and the device. */
const char *profile_headline(const struct profile *profile);

/* measures.c */

measure_list rates_of(const struct recording *recording, const struct heddle_cost *cost);
measure_list limits_of(const struct recording *recording, const struct heddle_cost *cost);
const char *verdict_of(const struct recording *recording, const struct heddle_cost *cost);
/* Such as "Lanes 93%"; "" on `emu`. */
const char *nearest_limit(const struct recording *recording, const struct heddle_cost *cost);
/* Its size, and how many warps fit in a core and why no more. */
const char *program_facts(const struct recording *recording,
                          const struct recorded_program *program);
/* Those in the application's own shaders. */
uint64_t shader_ticks(const struct recording *recording, const struct recorded_work *work);

/* What a table shows of a row or an instruction; "" where there is nothing to say. */
struct cells {
    const char *share, *uses, *mostly, *lanes, *steps, *hits;
};

struct cells cells_of(const struct profile *profile, const struct heddle_cost *cost);
const char *percent(uint64_t part, uint64_t whole);

/* rows.c */

struct profiled_program program_rows(const struct recording *recording,
                                     const struct recorded_program *program, bool trusts_files);
uint32_t instruction_pc(const struct row *row, const struct recorded_instruction *instruction);
/* A line with a finding may cost little itself, as a branch does, and still be worth showing. */
bool row_stands_out(const struct row *row);
/* Such as "a.comp:12", and the source or what stands in for it. */
const char *row_place(const struct row *row);
const char *row_text(const struct row *row);

/* source.c: the first `count` lines. */
struct source_text source_text(struct bytes module, const char *file, size_t count,
                               bool trusts_files);

/* The reports. `top` bounds the rows of each table. */
void print_profile(const struct profile *profile, size_t top, bool lists_instructions);
json_t *profile_json(const struct profile *profile);
void write_profile_page(const struct profile *profile, const char *path);
void write_timeline(const struct profile *profile, const char *path);

#endif
