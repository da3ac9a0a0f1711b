/* scaling.c: each try is a process of its own, so that neither length finds memory that an earlier
 * try left mapped, and so that the peak is its own. */
#include "cli/bench/scaling.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/report.h"

enum { TRIES = 9, WARM_UP_INSTRUCTIONS = 500 };

static const uint32_t lengths[SHADER_LENGTHS] = { 10000, 100000 };

static bool compile(struct bytes module, const struct heddle_pipeline_info *pipeline)
{
    struct heddle_shader *shader = heddle_shader_create(
        &(struct heddle_shader_info){ (const uint32_t *)module.data, module.size,
                                      .debug = pipeline->debug, .config = pipeline->config });
    struct heddle_program *program = shader ? heddle_shader_compile(shader, pipeline) : NULL;
    bool compiled = program;
    heddle_program_destroy(program);
    heddle_shader_destroy(shader);
    return compiled;
}

static struct cost spent_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (struct cost){ seconds_on(CLOCK_THREAD_CPUTIME_ID), 1024.0 * (double)usage.ru_maxrss };
}

/* The warm-up brings in the compiler's own code, which would otherwise flatter the ratios. */
static struct cost try_once(struct bytes warm_up, struct bytes module,
                            const struct heddle_pipeline_info *pipeline)
{
    struct cost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    malloc_trim(0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot start a process: %s", strerror(errno));
    if (!child) {
        compile(warm_up, pipeline);
        struct cost before = spent_so_far();
        bool compiled = compile(module, pipeline);
        struct cost after = spent_so_far();
        if (compiled)
            *shared = (struct cost){ after.seconds - before.seconds, after.bytes - before.bytes };
        _exit(0);
    }
    waitpid(child, NULL, 0);
    struct cost cost = *shared;
    munmap(shared, sizeof *shared);
    if (!cost.seconds)
        fail_with(STATUS_CANNOT_RUN, NOWHERE,
                  "a generated shader does not compile for this config");
    return cost;
}

const struct scaling *measure_scaling(const struct heddle_config *config,
                                      struct heddle_debug_options debug)
{
    struct scaling *scaling = NEW(struct scaling);
    struct heddle_pipeline_info pipeline = { .config = config, .debug = debug };
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        progress_show(format("Compiling generated shaders: %s", shapes[i].name));
        struct bytes warm_up = generate_shader(&shapes[i], WARM_UP_INSTRUCTIONS);
        struct bytes modules[SHADER_LENGTHS];
        for (size_t length = 0; length < SHADER_LENGTHS; length++) {
            modules[length] = generate_shader(&shapes[i], lengths[length]);
            scaling->costs[i][length].seconds = INFINITY;
        }
        spirv_validate(warm_up, IN_FILE(shapes[i].name));
        /* The lengths take turns, so that a busy spell disturbs both. */
        for (size_t turn = 0; turn < (size_t)TRIES * SHADER_LENGTHS; turn++) {
            struct cost *best = &scaling->costs[i][turn % SHADER_LENGTHS];
            struct cost cost = try_once(warm_up, modules[turn % SHADER_LENGTHS], &pipeline);
            *best =
                (struct cost){ fmin(best->seconds, cost.seconds), fmax(best->bytes, cost.bytes) };
        }
    }
    return scaling;
}

static struct cost growth(const struct cost costs[SHADER_LENGTHS])
{
    return (struct cost){ costs[LONG_SHADER].seconds / costs[SHORT_SHADER].seconds,
                          costs[LONG_SHADER].bytes / costs[SHORT_SHADER].bytes };
}

void print_scaling(const struct scaling *scaling)
{
    struct cost worst = { 0 };
    const char *few = with_commas(lengths[SHORT_SHADER]), *many = with_commas(lengths[LONG_SHADER]);
    printf("\n%-9s %10s %10s %7s %11s %10s %7s\n", "generated", few, many, "time", few, many,
           "memory");
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        const struct cost *costs = scaling->costs[i];
        struct cost ratio = growth(costs);
        printf("%-9s %7.2f ms %7.2f ms %6.1fx %8.1f MB %7.1f MB %6.1fx\n", shapes[i].name,
               costs[SHORT_SHADER].seconds * 1e3, costs[LONG_SHADER].seconds * 1e3, ratio.seconds,
               costs[SHORT_SHADER].bytes * 1e-6, costs[LONG_SHADER].bytes * 1e-6, ratio.bytes);
        worst = (struct cost){ fmax(worst.seconds, ratio.seconds), fmax(worst.bytes, ratio.bytes) };
    }
    printf("Ten times the SPIR-V instructions take at most %.1f times the time and %.1f times the "
           "memory.\n",
           worst.seconds, worst.bytes);
}

json_t *scaling_json(const struct scaling *scaling)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        const struct cost *costs = scaling->costs[i];
        json_array_append_new(
            rows, json_pack("{s:s, s:[i,i], s:[f,f], s:[f,f]}", "shape", shapes[i].name,
                            "instructions", lengths[SHORT_SHADER], lengths[LONG_SHADER], "seconds",
                            costs[SHORT_SHADER].seconds, costs[LONG_SHADER].seconds, "bytes",
                            costs[SHORT_SHADER].bytes, costs[LONG_SHADER].bytes));
    }
    return rows;
}
