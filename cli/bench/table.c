/* table.c: the benchmark's report, as text and as JSON. */
#include <math.h>
#include <string.h>

#include "cli/bench/on_board.h"
#include "cli/commands/commands.h"
#include "cli/support/report.h"

bool misses_first_step(const struct bench_report *report, const struct kernel *kernel)
{
    return report->has_targets && kernel->runs && kernel->first_step &&
           kernel->outcome.ticks > kernel->first_step;
}

static const char *verdict(const struct bench_report *report, const struct kernel *kernel)
{
    if (kernel->comparison.wrong)
        return "WRONG";
    if (misses_first_step(report, kernel))
        return "SLOW";
    if (report->has_targets && kernel->outcome.ticks <= kernel->target)
        return "target";
    return report->has_targets && kernel->first_step ? "first step" : "right";
}

double cycle_rate(const struct bench_report *report, const struct kernel *kernel)
{
    const struct heddle_run_statistics *statistics = &kernel->outcome.statistics;
    if (!report->gpu->heddle.counts_cycles || report->gpu->heddle.clock_hz ||
        !statistics->simulation_ns)
        return 0;
    return (double)statistics->ticks * 1e9 / (double)statistics->simulation_ns;
}

double mean_speedup(kernel_list kernels, const struct kernel **slowest)
{
    double sum = 0, count = 0, least = INFINITY;
    FOR_EACH (kernel, kernels) {
        if (!kernel->peer_seconds)
            continue;
        double speedup = kernel->peer_seconds / kernel->compile_seconds;
        sum += log(speedup);
        count++;
        if (speedup < least) {
            least = speedup;
            *slowest = kernel;
        }
    }
    return count ? exp(sum / count) : 0;
}

static const char *count_cell(uint64_t count)
{
    return count ? with_commas(count) : "-";
}

static const char *real_cell(double value, int decimals, const char *unit)
{
    return value ? format("%.*f%s", decimals, value, unit) : "-";
}

static void print_runs(const struct bench_report *report, int width)
{
    static const char row[] = "%-*s %12s %10s %9s %6s %8s  %-10s %5s %14s %8s %10s\n";
    const char *group = NULL;
    FOR_EACH (kernel, report->kernels) {
        if (!kernel->runs)
            continue;
        const char *heading = kernel->group ? kernel->group : "files";
        if (!group || strcmp(group, heading) != 0) {
            fputs(group ? "\n" : "", stdout);
            printf(row, width, heading, gpu_tick_unit(report->gpu), "on " BENCH_BOARD, "limit",
                   "times", "target", "result", "lanes", "work", "cycles/s", "emu ops/s");
        }
        group = heading;
        uint64_t ticks = kernel->outcome.ticks, limit = report->has_targets * kernel->limit;
        printf(row, width, kernel->name, count_cell(ticks), count_cell(kernel->board_cycles),
               count_cell(limit), real_cell(limit ? (double)ticks / (double)limit : 0, 2, ""),
               count_cell(report->has_targets * kernel->target), verdict(report, kernel),
               real_cell(100 * outcome_lanes_active(&kernel->outcome), 0, "%"),
               real_cell(kernel->work / (double)ticks, kernel->work < 0.1 * (double)ticks ? 3 : 2,
                         format(" %-7s", kernel->work_unit ? kernel->work_unit : "")),
               real_cell(cycle_rate(report, kernel) * 1e-3, 0, "k"),
               real_cell(kernel->emulator_lane_rate * 1e-6, 0, "M"));
        if (report->show_counters)
            print_counters(&kernel->outcome, report->gpu);
    }
    if (group)
        printf("On %s, config %s. Work is per %s. Speeds are per CPU second; the emulator's is in "
               "lane-instructions.\n",
               gpu_name(report->gpu), report->gpu->heddle.config_name,
               report->gpu->heddle.counts_cycles ? "cycle" : "instruction");
}

static void print_compile_times(const struct bench_report *report, int width)
{
    static const char row[] = "%-*s %12s %12s %8s\n";
    bool first = true;
    FOR_EACH (kernel, report->kernels) {
        if (!kernel->compile_seconds)
            continue;
        if (first) {
            putchar('\n');
            printf(row, width, "pipeline", "Heddle", "RADV/ACO", "faster");
        }
        first = false;
        printf(row, width, kernel->name, real_cell(kernel->compile_seconds * 1e3, 3, " ms"),
               real_cell(kernel->peer_seconds * 1e3, 3, " ms"),
               real_cell(kernel->peer_seconds / kernel->compile_seconds, 1, "x"));
    }
    const struct kernel *slowest = NULL;
    double mean = mean_speedup(report->kernels, &slowest);
    if (slowest)
        printf(
            "Pipeline creation is %.1f times as fast by geometric mean, and at worst %.1f (%s).\n",
            mean, slowest->peer_seconds / slowest->compile_seconds, slowest->name);
}

void print_bench_report(const struct bench_report *report)
{
    size_t width = strlen("pipeline");
    FOR_EACH (kernel, report->kernels)
        width = strlen(kernel->name) > width ? strlen(kernel->name) : width;
    print_runs(report, (int)width);
    print_compile_times(report, (int)width);
    if (report->scaling)
        print_scaling(report->scaling);
    if (report->interfaces)
        print_interfaces(report->interfaces);
    if (report->show_goals)
        print_goals(report);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    if (count)
        json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_real(json_t *object, const char *key, double value)
{
    if (value)
        json_object_set_new(object, key, json_real(value));
}

static json_t *kernel_json(const struct bench_report *report, const struct kernel *kernel)
{
    json_t *entry = json_pack("{s:o}", "name", json_text(kernel->name));
    if (kernel->group)
        json_object_set_new(entry, "group", json_text(kernel->group));
    if (kernel->runs) {
        json_object_update_new(
            entry, json_pack("{s:b, s:s, s:o}", "correct", !kernel->comparison.wrong, "result",
                             verdict(report, kernel), "counters", counters_json(&kernel->outcome)));
        set_count(entry, gpu_tick_unit(report->gpu), kernel->outcome.ticks);
        set_count(entry, BENCH_BOARD "_cycles", kernel->board_cycles);
        set_real(entry, "run_seconds", kernel->run_seconds);
        set_real(entry, "worst_error", kernel->comparison.worst_error);
        set_real(entry,
                 report->gpu->heddle.counts_cycles ? "work_per_cycle" : "work_per_instruction",
                 kernel->work / (double)kernel->outcome.ticks);
        set_real(entry, "lanes_active", outcome_lanes_active(&kernel->outcome));
        set_real(entry, "cycles_per_second", cycle_rate(report, kernel));
        set_real(entry, "emulator_lane_instructions_per_second", kernel->emulator_lane_rate);
    }
    if (report->has_targets) {
        set_count(entry, "vortex", kernel->vortex);
        set_count(entry, "first_step", kernel->first_step);
        set_count(entry, "target", kernel->target);
        set_count(entry, "limit", kernel->limit);
        if (kernel->limited_by)
            json_object_set_new(entry, "limited_by", json_text(kernel->limited_by));
    }
    set_real(entry, "compile_seconds", kernel->compile_seconds);
    set_real(entry, "radv_compile_seconds", kernel->peer_seconds);
    return entry;
}

json_t *bench_report_json(const struct bench_report *report)
{
    json_t *kernels = json_array();
    FOR_EACH (kernel, report->kernels)
        json_array_append_new(kernels, kernel_json(report, kernel));
    json_t *json =
        json_pack("{s:o, s:o, s:o}", "device", json_text(gpu_name(report->gpu)), "config",
                  json_text(report->gpu->heddle.config_name), "kernels", kernels);
    set_real(json, "compile_speedup",
             mean_speedup(report->kernels, &(const struct kernel *){ NULL }));
    if (report->scaling)
        json_object_set_new(json, "scaling", scaling_json(report->scaling));
    if (report->interfaces)
        json_object_set_new(json, "interfaces", interfaces_json(report->interfaces));
    if (report->screen)
        json_object_set_new(json, "screen",
                            json_pack("{s:I, s:f}", "cycles", (json_int_t)report->screen->cycles,
                                      "link_seconds", report->screen->link_seconds));
    if (report->show_goals)
        json_object_set_new(json, "targets", goals_json(report));
    return json;
}
