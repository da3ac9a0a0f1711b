/* goals.c: each of the project's targets, beside its peer's figure and what this run measured.
 * docs/performance.md says where the peers' figures come from. */
#include <math.h>
#include <string.h>

#include "cli/bench/on_board.h"
#include "cli/support/report.h"

#define PUBLISHED " (published)"
#define MAIN_GROUP "kernels"

enum result { NOT_MEASURED, REACHED, MISSED, REPORTED, WRONG };
static const char *const result_names[] = { "not measured", "reached", "missed", "reported",
                                            "WRONG" };

struct goal {
    const char *name, *peer, *target;
    enum result result;
    double value;     /* in the target's unit; 0 if there is none */
    const char *text; /* the value as it is shown, or why there is none */
};

typedef LIST(struct goal) goal_list;

static struct goal judge(struct goal goal, double value, bool reached, const char *text)
{
    if (value)
        goal = (struct goal){ goal.name, goal.peer, goal.target, reached ? REACHED : MISSED,
                              value,     text };
    return goal;
}

/* No figure counts if it comes from a wrong result. */
static struct goal judge_kernel(struct goal goal, const struct kernel *kernel, double value,
                                bool reached, const char *text)
{
    goal = judge(goal, kernel->runs ? value : 0, reached, text);
    goal.result = kernel->comparison.wrong ? WRONG : goal.result;
    return goal;
}

static const struct kernel *kernel_named(const struct bench_report *report, const char *name)
{
    static const struct kernel missing;
    const struct kernel *kernel = find_kernel(report->kernels, name);
    return kernel ? kernel : &missing;
}

static bool is_main(const struct kernel *kernel)
{
    return kernel->group && !strcmp(kernel->group, MAIN_GROUP);
}

static struct goal cycles_goal(const struct kernel *kernel, const char *name, const char *peer)
{
    uint64_t cycles = kernel->outcome.ticks;
    struct goal goal = { name, peer, kernel->target ? with_commas(kernel->target) : NULL };
    const char *lanes = format(", %.0f%% of lanes", 100 * outcome_lanes_active(&kernel->outcome));
    goal = judge_kernel(goal, kernel, (double)cycles, cycles <= kernel->target,
                        format("%s%s", with_commas(cycles), kernel->target ? "" : lanes));
    goal.result = goal.result == MISSED && !kernel->target ? REPORTED : goal.result;
    return goal;
}

static struct goal clock_goal(const struct routed_clock *clock)
{
    struct goal goal = { "ULX3S 85F, routed", "Borg: 4 lanes at 19.6 MHz" PUBLISHED,
                         "16 lanes at 65 MHz" };
    if (!clock || !clock->fmax_mhz) {
        goal.text = clock ? "not routed: use --route" : NULL;
        return goal;
    }
    double mhz = fmin(clock->clock_mhz, clock->fmax_mhz);
    return judge(goal, mhz, clock->has_bitstream && clock->lanes >= 16 && mhz >= 65,
                 clock->has_bitstream
                     ? format("%u at %.4g MHz (up to %.1f)", clock->lanes, mhz, clock->fmax_mhz)
                     : format("%.1f MHz, no bitstream", clock->fmax_mhz));
}

static double emulator_rate(const struct bench_report *report, const struct kernel *kernel)
{
    (void)report;
    return kernel->emulator_lane_rate;
}

/* For a figure that stands for all of the main kernels. */
static struct goal over_main_kernels(const struct bench_report *report, struct goal goal)
{
    if (!report->has_all_kernels)
        goal = (struct goal){ goal.name, goal.peer, goal.target };
    FOR_EACH (kernel, report->kernels)
        if (goal.result != NOT_MEASURED && is_main(kernel) && kernel->comparison.wrong)
            goal.result = WRONG;
    return goal;
}

/* A speed holds only if the slowest of the main kernels has it. */
static struct goal speed_goal(const struct bench_report *report, struct goal goal,
                              double (*rate)(const struct bench_report *, const struct kernel *),
                              double target, double unit, char prefix)
{
    const struct kernel *slowest = NULL;
    FOR_EACH (kernel, report->kernels)
        if (is_main(kernel) && (!slowest || rate(report, kernel) < rate(report, slowest)))
            slowest = kernel;
    if (!slowest)
        return goal;
    double speed = rate(report, slowest);
    const char *text = format("%.0f%c (%s)", floor(speed / unit), prefix, slowest->name);
    return over_main_kernels(report, judge(goal, speed, speed >= target * unit, text));
}

static struct goal compile_goal(kernel_list kernels)
{
    struct goal goal = { "SPIR-V to machine code", "RADV/ACO, in this run",
                         "3x faster, never slower" };
    const struct kernel *slowest = NULL;
    double mean = mean_speedup(kernels, &slowest);
    if (!slowest)
        return goal;
    double worst = slowest->peer_seconds / slowest->compile_seconds;
    goal.peer = format("RADV/ACO: %.2f ms (%s)", slowest->peer_seconds * 1e3, slowest->name);
    return judge(goal, mean, mean >= 3 && worst >= 1, format("%.1fx, at worst %.1fx", mean, worst));
}

/* Both runs take as long to start and to end, so their difference is the rate itself. */
static struct goal bilinear_goal(const struct bench_report *report)
{
    struct goal goal = { "Bilinear samples a cycle", "Vortex: 0.25, Borg: 0.015" PUBLISHED,
                         "1.00, rounded" };
    const struct kernel *longer = kernel_named(report, "bilinear");
    const struct kernel *shorter = kernel_named(report, "bilinear_short");
    if (!longer->runs || !shorter->runs)
        return goal;
    double rate =
        (longer->work - shorter->work) / (double)(longer->outcome.ticks - shorter->outcome.ticks);
    return judge_kernel(goal, shorter->comparison.wrong ? shorter : longer, rate,
                        round(100 * rate) >= 100, format("%.3f", rate));
}

/* The rate counts only at a clock that the present RTL has been routed for. */
static struct goal screen_goal(const struct screen_figures *screen,
                               const struct routed_clock *clock)
{
    struct goal goal = { "vkcube 640x480, frames/s", NULL, "30" };
    if (!screen)
        return goal;
    goal = judge(goal, screen->frames_per_second, screen->frames_per_second >= 30,
                 format("%.1f at %.4g MHz", screen->frames_per_second, screen->clock_mhz));
    if (goal.result == REACHED && !(clock && clock->has_bitstream)) {
        goal.result = NOT_MEASURED;
        goal.text = format("%s, if that clock is met", goal.text);
    }
    goal.result = screen->wrong_pixels ? WRONG : goal.result;
    return goal;
}

static void add_link_goals(goal_list *goals, const struct link_figures *link)
{
    struct goal rate = { "Link payload, of baud / 10", NULL, "90% each way" };
    struct goal repeat = { "Repeated dispatch, bytes sent", NULL, "no shader or buffer" };
    if (link) {
        double least = 100 * fmin(link->share_to_board, link->share_from_board);
        rate = judge(rate, least, least >= 90,
                     format("%.1f%% in, %.1f%% out", 100 * link->share_to_board,
                            100 * link->share_from_board));
        repeat.value = (double)link->repeated_bytes;
        repeat.text = with_commas(link->repeated_bytes);
        repeat.result = link->repeated_bytes ? MISSED : REACHED;
        if (link->is_wrong)
            rate.result = repeat.result = WRONG;
    }
    APPEND(*goals, rate);
    APPEND(*goals, repeat);
}

static void add_interface_goals(goal_list *goals, const struct interfaces *interfaces)
{
    const struct interfaces none = { 0 }, *all = interfaces ? interfaces : &none;
    double run = all->trivial_run.cpu_seconds, launcher = all->launcher.cpu_seconds;
    double growth = worst_growth(all), kilobytes = untouched_cost(all) / 1024;
    APPEND(*goals, judge((struct goal){ "Trivial script, CPU s", NULL, "0.3" }, run, run < 0.3,
                         format("%.3f", run)));
    APPEND(*goals, judge((struct goal){ "./heddle, no change, CPU s", NULL, "0.1" }, launcher,
                         launcher < 0.1, format("%.3f", launcher)));
    APPEND(*goals, judge((struct goal){ "Host cost's growth / work's", NULL, "in step: under 1.5" },
                         growth, growth < 1.5, format("%.2f", growth)));
    struct goal untouched = { "Untouched memory, KB a MB", NULL, "none: under 8" };
    if (interfaces)
        untouched = (struct goal){ untouched.name,   NULL,
                                   untouched.target, kilobytes < 8 ? REACHED : MISSED,
                                   kilobytes,        format("%.1f", kilobytes) };
    APPEND(*goals, untouched);
}

static goal_list list_goals(const struct bench_report *report)
{
    goal_list goals = { 0 };
    FOR_EACH (kernel, report->kernels) {
        const char *peer = format("Vortex: %s%s", with_commas(kernel->vortex),
                                  kernel->vortex_is_published ? PUBLISHED : "");
        if (is_main(kernel))
            APPEND(goals, cycles_goal(kernel, format("%s, cycles", kernel->name),
                                      kernel->vortex ? peer : NULL));
    }
    APPEND(goals, clock_goal(report->clock));
    APPEND(goals,
           speed_goal(report, (struct goal){ "Verilator, cycles/s", "Vortex: 18k to 80k", "300k" },
                      cycle_rate, 300, 1e3, 'k'));

    const struct kernel *sgemm = kernel_named(report, "sgemm_naive");
    APPEND(goals, judge_kernel((struct goal){ "Verilator, sgemm 64, CPU s", "Vortex: 2.6", "0.26" },
                               sgemm, sgemm->run_seconds, sgemm->run_seconds <= 0.26,
                               format("%.3f", sgemm->run_seconds)));
    double build = report->model_build_seconds;
    APPEND(goals, judge((struct goal){ "Model build, CPU s", "Vortex: 99 to 329", "60" }, build,
                        build <= 60, format("%.1f", build)));
    APPEND(goals,
           speed_goal(report,
                      (struct goal){ "Emulator, lane-instructions/s", "Vortex simx: 1.2M", "500M" },
                      emulator_rate, 500, 1e6, 'M'));
    APPEND(goals, over_main_kernels(report, compile_goal(report->kernels)));
    APPEND(goals, bilinear_goal(report));
    APPEND(goals, cycles_goal(kernel_named(report, "vkcube"), "vkcube 128x128, cycles",
                              "Borg: 1,580,095" PUBLISHED));
    APPEND(goals, screen_goal(report->screen, report->clock));
    add_link_goals(&goals, report->link);
    add_interface_goals(&goals, report->interfaces);
    return goals;
}

static const char *cell(const char *text)
{
    return text ? text : "-";
}

void print_goals(const struct bench_report *report)
{
    static const char row[] = "%-29s  %-37s  %-23s  %-36s  %s\n";
    goal_list goals = list_goals(report);
    unsigned counts[COUNT_OF(result_names)] = { 0 };
    putchar('\n');
    printf(row, "measure", "peer", "target", "Heddle", "result");
    FOR_EACH (goal, goals) {
        printf(row, goal->name, cell(goal->peer), cell(goal->target), cell(goal->text),
               result_names[goal->result]);
        counts[goal->result]++;
    }
    if (report->screen)
        printf("A frame at 640x480 takes %s cycles, and %.1f ms of the link.\n",
               with_commas(report->screen->cycles), 1e3 * report->screen->link_seconds);
    printf("%u reached, %u missed, %u not measured.\n", counts[REACHED],
           counts[MISSED] + counts[WRONG], counts[NOT_MEASURED]);
}

json_t *goals_json(const struct bench_report *report)
{
    json_t *rows = json_array();
    goal_list goals = list_goals(report);
    FOR_EACH (goal, goals)
        json_array_append_new(rows,
                              json_pack("{s:s, s:s?, s:s?, s:o, s:s?, s:s}", "measure", goal->name,
                                        "peer", goal->peer, "target", goal->target, "value",
                                        goal->value ? json_real(goal->value) : json_null(), "text",
                                        goal->text, "result", result_names[goal->result]));
    return rows;
}
