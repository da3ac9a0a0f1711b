/* interfaces.c: each try is a process of its own, so that its peak memory is its own. */
#include "cli/bench/interfaces.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/report.h"
#include "heddle/identity.h"

enum { START_UP_TRIES = 7 };

static const struct {
    struct interface_row row;
    interface_load *load;
} loads[] = {
    { { "dispatches in one submit", "", { 100, 1000, 4000 } }, submit_dispatches },
    { { "pipelines", "", { 100, 1000, 10000 } }, create_pipelines },
    { { "run: a buffer, on emu", " MB", { 16, 64, 256 } }, run_on_buffer },
    { { "run: an image, on emu", " Mpx", { 1, 4, 16 } }, run_on_image },
    { { "run: an untouched buffer", " MB", { 16, 64, 256 }, true }, run_on_untouched_buffer },
    { { "untouched device memory", " MB", { 16, 128, 768 }, true }, allocate_untouched },
};

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static struct expense try_load(interface_load *load, const struct device_options *device,
                               uint32_t size)
{
    fflush(NULL);
    double start = seconds_on(CLOCK_MONOTONIC);
    /* Its own peak, since the one that wait4 gives may be glslang's, which would hide a small one.
     */
    struct rusage *own =
        mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = own == MAP_FAILED ? -1 : fork();
    if (!child) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        load(device, size);
        _exit(getrusage(RUSAGE_SELF, own));
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot start a process: %s", strerror(errno));
    if (status)
        fail_with(WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_CANNOT_RUN, NOWHERE,
                  "timing the interfaces failed");
    long peak_kilobytes = own->ru_maxrss ? own->ru_maxrss : usage.ru_maxrss;
    munmap(own, sizeof *own);
    return (struct expense){ seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                             seconds_on(CLOCK_MONOTONIC) - start, 1024.0 * (double)peak_kilobytes };
}

/* The first try may have a model to build. */
static struct expense best_start_up(interface_load *load, const struct device_options *device)
{
    struct expense best = { INFINITY, INFINITY, INFINITY };
    for (int i = 0; i < START_UP_TRIES; i++) {
        struct expense next = try_load(load, device, 0);
        best = (struct expense){ fmin(best.cpu_seconds, next.cpu_seconds),
                                 fmin(best.wall_seconds, next.wall_seconds),
                                 fmin(best.peak_bytes, next.peak_bytes) };
    }
    return best;
}

static const char *in_checkout(const char *name)
{
    return format("%s/%s", adopt_text(heddle_sources_folder()), name);
}

static void run_launcher(const struct device_options *device, uint32_t size)
{
    (void)device, (void)size;
    execl(in_checkout("heddle"), "heddle", "--version", NULL);
    fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run ./heddle: %s", strerror(errno));
}

static bool launcher_runs_this_command(void)
{
    char *built = realpath(in_checkout("build/heddle"), NULL);
    return built && !strcmp(adopt_text(built), adopt_text(realpath("/proc/self/exe", NULL)));
}

const struct interfaces *measure_interfaces(const struct device_options *device)
{
    struct interfaces *interfaces = NEW(struct interfaces);
    progress_show("Timing a trivial script");
    interfaces->trivial_run = best_start_up(run_trivial_script, device);
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        struct interface_row row = loads[i].row;
        progress_show(format("Timing %s", row.name));
        for (int size = 0; size < INTERFACE_SIZES; size++)
            row.expenses[size] = try_load(loads[i].load, device, row.sizes[size]);
        APPEND(interfaces->rows, row);
    }
    if (launcher_runs_this_command()) /* Last, as it may rebuild. */
        interfaces->launcher = best_start_up(run_launcher, device);
    return interfaces;
}

double worst_growth(const struct interfaces *interfaces)
{
    double worst = 0;
    FOR_EACH (row, interfaces->rows) {
        const struct expense *large = &row->expenses[INTERFACE_SIZES - 1], *middle = large - 1;
        double work = (double)row->sizes[INTERFACE_SIZES - 1] / row->sizes[INTERFACE_SIZES - 2];
        worst = fmax(worst, large->cpu_seconds / middle->cpu_seconds / work);
        worst = fmax(worst, large->peak_bytes / middle->peak_bytes / work);
    }
    return worst;
}

double untouched_cost(const struct interfaces *interfaces)
{
    double worst = 0;
    FOR_EACH (row, interfaces->rows) {
        double bytes = row->expenses[INTERFACE_SIZES - 1].peak_bytes - row->expenses[0].peak_bytes;
        if (row->is_untouched)
            worst = fmax(worst, bytes / (row->sizes[INTERFACE_SIZES - 1] - row->sizes[0]));
    }
    return worst;
}

static void print_start_up(const char *name, struct expense expense)
{
    if (expense.wall_seconds)
        printf("%-26s %.3f s, with %.3f s of CPU and %.0f MB\n", name, expense.wall_seconds,
               expense.cpu_seconds, expense.peak_bytes / (1 << 20));
}

void print_interfaces(const struct interfaces *interfaces)
{
    printf("\n%-26s", "whole process");
    for (int i = 0; i < INTERFACE_SIZES; i++)
        printf("%s%7s %7s %7s", i ? " | " : " ", "size", "CPU", "peak");
    putchar('\n');
    FOR_EACH (row, interfaces->rows) {
        printf("%-26s", row->name);
        for (int i = 0; i < INTERFACE_SIZES; i++)
            printf("%s%7s %5.2f s %4.0f MB", i ? " | " : " ",
                   format("%s%s", with_commas(row->sizes[i]), row->unit),
                   row->expenses[i].cpu_seconds, row->expenses[i].peak_bytes / (1 << 20));
        putchar('\n');
    }
    print_start_up("run: a trivial script", interfaces->trivial_run);
    print_start_up("./heddle --version", interfaces->launcher);
}

static json_t *expense_json(struct expense expense)
{
    if (!expense.wall_seconds)
        return json_null();
    return json_pack("{s:f, s:f, s:I}", "cpu_seconds", expense.cpu_seconds, "wall_seconds",
                     expense.wall_seconds, "peak_bytes", (json_int_t)expense.peak_bytes);
}

json_t *interfaces_json(const struct interfaces *interfaces)
{
    json_t *rows = json_array();
    FOR_EACH (row, interfaces->rows)
        for (int i = 0; i < INTERFACE_SIZES; i++) {
            json_t *entry = json_pack("{s:s, s:i}", "name", row->name, "size", (int)row->sizes[i]);
            json_object_update_new(entry, expense_json(row->expenses[i]));
            json_array_append_new(rows, entry);
        }
    return json_pack("{s:o, s:o, s:o}", "trivial_run", expense_json(interfaces->trivial_run),
                     "launcher", expense_json(interfaces->launcher), "loads", rows);
}
