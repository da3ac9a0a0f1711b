/* The report of a submit that did not end: its cause, and a line for each live warp. */
#include <stdlib.h>

#include "runtime/debugger.h"
#include "runtime/mailbox.h"
#include "runtime/places.h"

static void print_warp(FILE *out, const struct heddle_config *config,
                       const struct heddle_warp *warp)
{
    const struct heddle_place *place = &warp->place;
    fputs("\n  ", out);
    if (config->cores > 1)
        fprintf(out, "core %u ", warp->core);
    fprintf(out, "warp %u (workgroup %u,%u,%u, subgroup %u) %s", warp->warp, warp->workgroup[0],
            warp->workgroup[1], warp->workgroup[2], warp->subgroup,
            warp->at_barrier ? "waits" : "runs");
    if (place->line)
        fprintf(out, " at %s:%u", place->file, place->line);
    fprintf(out, ", mask %0*x, %s pc %u: %s", (int)heddle_subgroup_size(config) / 4, warp->mask,
            place->name, place->pc, place->instruction);
}

void report_hang(struct gpu *gpu, const char *cause, const struct device_warp *warps, size_t count)
{
    struct heddle_warp *described = count ? malloc(count * sizeof *described) : NULL;
    struct heddle_report report = { HEDDLE_REPORT_DEVICE_LOST, .warps = described };
    char *lines = NULL;
    size_t bytes;
    FILE *out = described ? open_memstream(&lines, &bytes) : NULL;
    for (size_t i = 0; out && i < count; i++) {
        if (describe_warp(gpu, &warps[i], &described[report.count]))
            print_warp(out, &gpu->device->config, &described[report.count++]);
    }
    if (out)
        fclose(out);
    mailbox_post(gpu, report, "%s%s", cause, lines ? lines : "");
    free(lines);
    free(described);
}
