/* sweep.c: `heddle sweep`. */
#include <string.h>

#include "cli/support/plain_text.h"
#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "cli/sweep/provenance.h"
#include "cli/sweep/results.h"
#include "cli/sweep/runners.h"

enum { MAX_PROBLEMS_SHOWN = 10 };

static void announce(const struct sweep *sweep, task_list pending)
{
    size_t refused = 0, measurements = 0, known = 0;
    FOR_EACH (point, sweep->points)
        if (point->refusal && refused++ < MAX_PROBLEMS_SHOWN)
            warn_at(NOWHERE, "%s is refused: %s", point->label, point->refusal);
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        const struct task *task = sweep->tasks.items[i];
        measurements += task->kind != TASK_MODEL;
        known += task->kind != TASK_MODEL && task->result;
    }
    fprintf(stderr, "Points: %s. Measurements: %s, of which %s known. Jobs to run: %s, in %s\n",
            with_commas(sweep->points.count), with_commas(measurements), with_commas(known),
            with_commas(pending.count), sweep->folder);
}

static void run_tasks(struct sweep *sweep)
{
    if (sweep->flags->slurm)
        await_earlier_slurm_jobs(sweep);
    task_list pending = folder_find_pending(sweep);
    announce(sweep, pending);
    for (size_t i = 0; i < pending.count; i++)
        task_order_write(sweep, pending.items[i]);
    if (pending.count)
        (sweep->flags->slurm ? run_with_slurm : run_with_ninja)(sweep, pending);
    folder_collect(sweep);
}

static void print_problems(const json_t *results)
{
    size_t count = 0;
    FOR_EACH_IN (point, results, "points")
        if (!is_good(point) && json_is_object(json_object_get(point, "config")) &&
            count++ < MAX_PROBLEMS_SHOWN)
            fprintf(stderr, "Point %zu (%s): %s\n", point_index + 1, text_in(point, "label"),
                    plain_text(text_in(point, "cause"), SIZE_MAX));
    if (count > MAX_PROBLEMS_SHOWN)
        fprintf(stderr, "The reports give the causes for %s more\n",
                with_commas(count - MAX_PROBLEMS_SHOWN));
}

/* The JSON comes first, since it tells a later run whose the others are. */
static void write_reports(const json_t *results, const char *folder)
{
    const char *json =
        format("%s\n", adopt_text(json_dumps(results, JSON_INDENT(1) | JSON_REAL_PRECISION(10))));
    write_file(format("%s/" RESULTS_JSON, folder), json, strlen(json));
    write_results_csv(results, format("%s/" RESULTS_CSV, folder));
    write_launches_csv(results, format("%s/" LAUNCHES_CSV, folder));
    write_results_page(results, format("%s/" RESULTS_PAGE, folder));
}

enum status command_sweep(int argc, char **argv)
{
    if (argc == 4 && !strcmp(argv[1], TASK_FLAG))
        return supervise_task(argv[2], argv[3]);
    const struct sweep_flags *flags =
        sweep_parse_flags((string_list){ (const char **)argv + 1, (size_t)argc - 1 });
    const char *runner = flags->slurm ? "sbatch" : "ninja";
    if (!find_program(runner))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run %s: it is not installed", runner);
    struct sweep *sweep = sweep_plan(flags);
    json_t *provenance = (json_t *)keep(provenance_json(sweep));
    folder_claim(sweep);
    run_tasks(sweep);

    json_t *results = (json_t *)keep(results_json(sweep, provenance));
    print_problems(results);
    folder_check_replacement(sweep, results);
    write_reports(results, sweep->folder);
    folder_remove_work(sweep);
    if (flags->shared.json) {
        print_json(json_incref(results));
    } else {
        print_results(results);
        printf("Wrote " RESULTS_PAGE ", " RESULTS_JSON ", " RESULTS_CSV " and " LAUNCHES_CSV
               " in %s\n",
               sweep->folder);
    }
    return json_is_true(json_object_get(results, "ok")) ? STATUS_OK : STATUS_WRONG_RESULT;
}
