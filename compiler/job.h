/* job.h: what the public calls that compile share. */
#pragma once

#include "compiler/messages.h"
#include "compiler/passes.h"

struct heddle_shader {
    struct heddle_reflection reflection; /* first, so that heddle_reflect can hand out just this */
    struct arena arena;
    struct ir_shader *ir; /* NULL if it is only reflection */
    bool for_heddle;      /* lowered for the core, rather than left as it is for another target */
    bool optimized;
    struct heddle_tuning tuning;
};

/* What one call works on, under its diag_guard. */
struct job {
    struct channel channel;
    struct arena scratch;
    struct arena lowered; /* holds a copy of the shader, if it is lowered further */
    /* Of the first call. */
    struct heddle_shader *shader;
    const struct heddle_shader_info *source;
    /* Of the second. */
    const struct heddle_shader *compiled;
    const struct heddle_pipeline_info *pipeline;
    struct heddle_program *program;
};

#define REFUSE(job, status, ...)                                                                   \
    diag_fail(&(job)->channel.diag, status, DIAG_NO_OFFSET, __VA_ARGS__)

/* Calls `work` with the job, and frees the job's arenas. */
bool job_guard(struct job *job, const struct heddle_messenger *messenger, void (*work)(void *job));
/* Checks `compiled` against `pipeline`. */
void job_check_pipeline(struct job *job);
struct pass_options job_pass_options(struct job *job, const struct heddle_debug_options *debug);
/* Makes `program` of lowered IR. */
void job_generate_code(struct job *job, const struct ir_shader *shader);
/* Compiles a shader of a graphics pipeline alone, under a plain state. */
void job_compile_lone_stage(struct job *job);
