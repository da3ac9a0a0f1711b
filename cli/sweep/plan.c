/* plan.c: the tasks of a sweep. Points that agree on a task's inputs share the task. */
#include <string.h>
#include <sys/stat.h>

#include "cli/support/report.h"
#include "cli/sweep/provenance.h"
#include "heddle/identity.h"

struct planner {
    struct sweep *sweep;
    uint64_t tools[TASK_RUN + 1]; /* by kind of task */
    json_t *index_by_key;
};

static uint64_t sources_digest(const struct heddle_board *board)
{
    uint64_t digest;
    struct heddle_job job = { 0 };
    require(heddle_sources_digest(board, &digest, &job), &job);
    return digest;
}

uint64_t heddle_digest(void)
{
    uint64_t digest = sources_digest(NULL);
    digest_add_file(&digest, "/proc/self/exe");
    digest_add_file(
        &digest, own_file("runtime/libvulkan_heddle.so", "lib/heddle/runtime/libvulkan_heddle.so"));
    return digest;
}

uint64_t task_inputs(const struct task *task, const struct sweep_flags *flags, uint64_t heddle)
{
    const struct point *point = task->point;
    bool runs = task->kind == TASK_RUN;
    uint64_t parts[] = {
        task->kind,
        config_digest(&point->config, !runs),
        runs ? task->workload->digest : 0,
        runs ? point->device.cycle_limit : 0,
        task->kind == TASK_ROUTE ? sources_digest(point_board(point, flags)) : 0,
    };
    digest_add(&heddle, parts, sizeof parts);
    if (runs || task->kind == TASK_MODEL)
        digest_add_text(&heddle, point->device.device);
    if (runs)
        digest_add(&heddle, &flags->allowance, sizeof flags->allowance);
    return heddle;
}

uint64_t argument_files_digest(string_list command)
{
    uint64_t digest = 0;
    struct stat status;
    for (size_t i = 1; i < command.count; i++)
        if (!stat(command.items[i], &status) && S_ISREG(status.st_mode) &&
            (size_t)status.st_size <= MAX_DATA_SIZE)
            digest_add_file(&digest, command.items[i]);
    return digest;
}

static void find_tools(struct planner *planner, const struct point *valid_point)
{
    struct sweep *sweep = planner->sweep;
    const struct sweep_flags *flags = sweep->flags;
    const struct heddle_board *board = flags->board ? point_board(valid_point, flags) : NULL;
    sweep->tools = (json_t *)keep(simulation_tools());
    digest_add_text(&planner->tools[TASK_RUN], adopt_text(json_dumps(sweep->tools, 0)));
    if (flags->no_area && !board)
        return;
    /* Here, since a cluster's nodes may have no way to install one. */
    struct heddle_synth_tools tools;
    struct heddle_job *job = new_job();
    if (!heddle_synth_find_tools(board, &tools, job))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s%s", job->error,
                  board ? "" : "; --no-area needs none");
    planner->tools[TASK_AREA] = planner->tools[TASK_ROUTE] = tools.digest;
    json_object_set_new(sweep->tools, "yosys", json_text(tools.yosys));
    if (board)
        json_object_set_new(sweep->tools, "nextpnr", json_text(tools.router));
}

static struct task *need(struct planner *planner, enum task_kind kind, const struct point *point,
                         const struct workload *workload)
{
    static const char *const titles[TASK_RUN + 1] = { [TASK_MODEL] = "The model",
                                                      [TASK_ROUTE] = "The core's clock",
                                                      [TASK_AREA] = "The core's area" };
    struct sweep *sweep = planner->sweep;
    struct task task = { kind, (size_t)(point - sweep->points.items), point, workload };
    uint64_t key = task.inputs = task_inputs(&task, sweep->flags, sweep->heddle);
    digest_add(&key, &planner->tools[kind], sizeof key);
    if (workload && workload->is_command)
        digest_add(&key, &sweep->argument_files, sizeof key);
    task.key = digest_text(key);
    const json_t *known = json_object_get(planner->index_by_key, task.key);
    if (known)
        return sweep->tasks.items[json_integer_value(known)];
    task.title = format("%s at %s", workload ? workload->name : titles[kind], point->label);
    json_object_set_new(planner->index_by_key, task.key,
                        json_integer((json_int_t)sweep->tasks.count));
    return APPEND(sweep->tasks, duplicate(&task, sizeof task));
}

/* Gives a point that is valid. */
static const struct point *list_points(struct sweep *sweep)
{
    const struct point *valid = NULL;
    struct point *points = allocate(sweep->space.point_count, sizeof *points);
    for (size_t i = 0; i < sweep->space.point_count; i++) {
        points[i] = space_point(&sweep->space, i, sweep->flags);
        valid = valid || points[i].refusal ? valid : &points[i];
    }
    if (!valid)
        fail("%s", points[0].refusal);
    sweep->points.items = points;
    sweep->points.count = sweep->space.point_count;
    return valid;
}

static const char *identify(const struct sweep *sweep)
{
    uint64_t id = 0;
    FOR_EACH (point, sweep->points)
        digest_add_text(&id, point->label);
    FOR_EACH (workload, sweep->workloads)
        digest_add_text(&id, workload->name);
    for (size_t i = 0; i < sweep->tasks.count; i++)
        digest_add_text(&id, sweep->tasks.items[i]->key);
    return digest_text(id);
}

/* The longest kinds come first, so that none is left to run alone at the end. */
static void list_tasks(struct planner *planner)
{
    struct sweep *sweep = planner->sweep;
    FOR_EACH (point, sweep->points)
        if (!point->refusal)
            need(planner, TASK_MODEL, point, NULL);
    FOR_EACH (point, sweep->points)
        if (!point->refusal && sweep->flags->board)
            point->route = need(planner, TASK_ROUTE, point, NULL);
    FOR_EACH (point, sweep->points)
        if (!point->refusal && !sweep->flags->no_area)
            point->area = need(planner, TASK_AREA, point, NULL);
    FOR_EACH (point, sweep->points) {
        point->runs = allocate(sweep->workloads.count, sizeof *point->runs);
        for (size_t i = 0; !point->refusal && i < sweep->workloads.count; i++) {
            struct task *run = need(planner, TASK_RUN, point, &sweep->workloads.items[i]);
            run->model = need(planner, TASK_MODEL, point, NULL);
            point->runs[i] = run;
        }
    }
}

struct sweep *sweep_plan(const struct sweep_flags *flags)
{
    struct sweep *sweep = NEW(struct sweep);
    *sweep = (struct sweep){ flags, space_create(flags) };
    const struct point *valid = list_points(sweep);
    sweep->workloads = workloads_load(flags);
    size_t runs = sweep->points.count * sweep->workloads.count;
    if (runs > MAX_RUNS)
        fail("these points and workloads make %s runs, and the limit is %s", with_commas(runs),
             with_commas(MAX_RUNS));

    struct planner planner = { sweep, .index_by_key = (json_t *)keep(json_object()) };
    sweep->argument_files = argument_files_digest(flags->command);
    find_tools(&planner, valid);
    sweep->heddle = heddle_digest();
    list_tasks(&planner);
    sweep->id = identify(sweep);
    return sweep;
}
