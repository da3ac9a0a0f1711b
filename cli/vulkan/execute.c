/* execute.c: each launch is one submit that the host waits for. The copies that bring images up to
 * date are submits of their own, and count in no time or counter. */
#include "cli/vulkan/execute.h"

#include <string.h>

#include "cli/job/verify.h"
#include "cli/vulkan/graphics.h"

struct execution {
    const struct job *job;
    const struct gpu *gpu;
    struct outcome outcome;
    struct queue *queue;
    struct resources *resources;
    VkQueryPool timestamps;

    struct prepared {
        use_list uses;
        struct gpu_pipeline *pipeline;
    } * launches;                       /* indexed like the job's */
    LIST(size_t) pipeline_owners;       /* the launches that first needed each gpu_pipeline */
    float (*clears)[CLEAR_VALUE_COUNT]; /* indexed like the job's pipelines */
};

static void prepare_launch(struct execution *run, size_t index)
{
    const struct gpu *gpu = run->gpu;
    const struct launch *launches = run->job->launches.items, *launch = &launches[index];
    struct prepared *prepared = &run->launches[index];
    for (int axis = 0; axis < 3; axis++)
        check_limit(gpu, launch->place, format("the number of workgroups in %c", "xyz"[axis]),
                    launch->groups[axis], gpu->properties.limits.maxComputeWorkGroupCount[axis]);
    prepared->uses = launch_uses(launch);
    FOR_EACH (owner, run->pipeline_owners)
        if (launches_share_pipeline(launch, &launches[*owner])) {
            prepared->pipeline = run->launches[*owner].pipeline;
            return;
        }
    prepared->pipeline = NEW(struct gpu_pipeline);
    *prepared->pipeline = gpu_pipeline_create(gpu, launch);
    if (launch->place.line && prepared->pipeline->handle) /* a clear has none */
        gpu_name_pipeline(gpu, prepared->pipeline->handle, launch->pipeline->name);
    gpu_pipeline_bind(run->resources, prepared->pipeline, launch->pipeline);
    APPEND(run->pipeline_owners, index);
}

static void record_launch(const struct execution *run, const struct launch *launch,
                          const struct gpu_pipeline *made)
{
    VkCommandBuffer commands = queue_begin(run->queue);
    gpu_pipeline_record(run->resources, made, launch->pipeline);
    if (run->timestamps) {
        vkCmdResetQueryPool(commands, run->timestamps, 0, 2);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, run->timestamps, 0);
    }
    if (launch->place.line)
        gpu_begin_label(run->gpu, commands, format("line %u", launch->place.line));
    if (launch->pipeline->graphics)
        record_render_pass(run->resources, made, launch, run->clears[launch->pipeline->index]);
    else
        vkCmdDispatch(commands, launch->groups[0], launch->groups[1], launch->groups[2]);
    if (launch->place.line)
        gpu_end_label(run->gpu, commands);
    /* Before the timestamp, so that the time runs until the results are in memory. */
    queue_barrier(run->queue);
    if (run->timestamps)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, run->timestamps, 1);
}

static void add_statistics_since(struct heddle_run_statistics *sum,
                                 const struct heddle_run_statistics *before, const struct gpu *gpu)
{
    struct heddle_run_statistics now = gpu_statistics(gpu);
    sum->ticks += now.ticks - before->ticks;
    sum->simulation_ns += now.simulation_ns - before->simulation_ns;
    for (uint32_t i = 0; i < now.counter_count; i++) {
        const struct heddle_counter *counter = &now.counters[i];
        if (i >= sum->counter_count) /* The driver's strings go when it is unloaded. */
            sum->counters[sum->counter_count++] =
                (struct heddle_counter){ format("%s", counter->name),
                                         format("%s", counter->description) };
        sum->counters[i].value += counter->value - before->counters[i].value;
    }
}

static void run_launch(struct execution *run, size_t index)
{
    const struct launch *launch = &run->job->launches.items[index];
    const struct gpu *gpu = run->gpu;
    resources_prepare(run->resources, run->launches[index].uses);
    record_launch(run, launch, run->launches[index].pipeline);
    struct heddle_run_statistics before = gpu_statistics(gpu);
    queue_finish(run->queue, launch->place, format("Running %s", launch->pipeline->name));
    add_statistics_since(&run->outcome.statistics, &before, gpu);
    for (const struct heddle_lint_finding *finding; (finding = gpu_take_finding(gpu));)
        APPEND(run->outcome.findings, (struct lint_finding){ launch->pipeline, finding });

    uint64_t ticks[2] = { 0 };
    if (run->timestamps)
        GPU_CALL(gpu, NOWHERE, vkGetQueryPoolResults, gpu->device, run->timestamps, 0, 2,
                 sizeof(ticks), ticks, sizeof(ticks[0]),
                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    struct launch_record *record = &run->outcome.launches[index];
    record->runs++;
    record->ticks += ticks[1] - ticks[0];
    run->outcome.ticks += ticks[1] - ticks[0];
    run->outcome.first_tick = run->outcome.last_tick ? run->outcome.first_tick : ticks[0];
    run->outcome.last_tick = ticks[1];
    APPEND(run->outcome.run_ticks, ticks[1] - ticks[0]);
}

static void expect(struct execution *run, const struct command *command)
{
    struct outcome *outcome = &run->outcome;
    FOR_EACH (failure, outcome->failures)
        if (failure->command == command) /* in an earlier round of a REPEAT */
            return;
    resources_contents(run->resources, command->expect.buffer, false);
    if (command->expect.other)
        resources_contents(run->resources, command->expect.other, false);
    const char *text = check_expectation(command, outcome->contents);
    outcome->expectations++;
    if (text)
        APPEND(outcome->failures, (struct failed_expectation){ command, text });
}

static void copy(struct resources *resources, const struct buffer *from, const struct buffer *to)
{
    const char *bytes = resources_contents(resources, from, false);
    memcpy(resources_contents(resources, to, true), bytes, to->initial.size);
}

static void run_commands(struct execution *run, command_list commands)
{
    FOR_EACH (command, commands)
        switch (command->kind) {
        case COMMAND_LAUNCH: run_launch(run, command->launch); break;
        case COMMAND_SET_CLEAR:
            memcpy(&run->clears[command->clear.pipeline->index][command->clear.first],
                   command->clear.values, command->clear.count * sizeof(float));
            break;
        case COMMAND_COPY: copy(run->resources, command->copy.from, command->copy.to); break;
        case COMMAND_REPEAT:
            for (uint32_t i = 0; i < command->repeat.count; i++)
                run_commands(run, command->repeat.body);
            break;
        default: expect(run, command);
        }
}

struct outcome execute(const struct job *job, const struct gpu *gpu)
{
    struct execution run = {
        .job = job,
        .gpu = gpu,
        .outcome.launches = allocate(job->launches.count, sizeof(struct launch_record)),
        .queue = queue_create(gpu),
        .launches = allocate(job->launches.count, sizeof *run.launches),
        .clears = allocate(job->pipelines.count, sizeof *run.clears),
    };
    for (size_t i = 0; i < job->pipelines.count; i++)
        run.clears[i][CLEAR_DEPTH] = 1;
    /* Whatever can be refused is refused before the first launch, which may be long. */
    run.resources = resources_create(job, run.queue);
    run.outcome.subgroup_size = gpu->subgroup.subgroupSize;
    run.outcome.contents = run.resources->contents;
    for (size_t i = 0; i < job->launches.count; i++)
        prepare_launch(&run, i);
    VkQueryPoolCreateInfo queries = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 };
    if (gpu->has_timestamps)
        GPU_CALL(gpu, NOWHERE, vkCreateQueryPool, gpu->device, &queries, NULL, &run.timestamps);

    run_commands(&run, job->commands);

    FOR_EACH (owner, run.pipeline_owners)
        gpu_pipeline_destroy(gpu, run.launches[*owner].pipeline);
    resources_destroy(run.resources);
    vkDestroyQueryPool(gpu->device, run.timestamps, NULL);
    queue_destroy(run.queue);
    return run.outcome;
}

uint64_t outcome_counter(const struct outcome *outcome, const char *name)
{
    for (uint32_t i = 0; i < outcome->statistics.counter_count; i++)
        if (!strcmp(outcome->statistics.counters[i].name, name))
            return outcome->statistics.counters[i].value;
    return 0;
}

double outcome_lanes_active(const struct outcome *outcome)
{
    double slots = (double)outcome_counter(outcome, "issued_vector") * outcome->subgroup_size;
    return slots ? (double)outcome_counter(outcome, "active_lanes") / slots : 0;
}
