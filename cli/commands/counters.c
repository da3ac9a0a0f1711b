/* counters.c: the core's counters in a report. */
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/support/report.h"

json_t *counters_json(const struct outcome *outcome)
{
    json_t *counters = json_object();
    for (uint32_t i = 0; i < outcome->statistics.counter_count; i++) {
        const struct heddle_counter *counter = &outcome->statistics.counters[i];
        json_object_set_new(counters, counter->name, json_integer((json_int_t)counter->value));
    }
    return counters;
}

/* In each cycle each core either issues an instruction or stalls for one reason. */
static bool divides_cycles(const struct heddle_counter *counter)
{
    return !strncmp(counter->name, "issued_", 7) || !strncmp(counter->name, "stall_", 6);
}

void print_counters(const struct outcome *outcome, const struct gpu *gpu)
{
    for (uint32_t i = 0; i < outcome->statistics.counter_count; i++) {
        const struct heddle_counter *counter = &outcome->statistics.counters[i];
        const char *share = "";
        if (!gpu->heddle.counts_cycles && !counter->value)
            continue;
        if (gpu->heddle.counts_cycles && divides_cycles(counter))
            share = format("%.1f%%", 100.0 * (double)counter->value / (double)outcome->ticks /
                                         gpu->heddle.config.cores);
        printf("    %-18s %13s %6s  %s\n", counter->name, with_commas(counter->value), share,
               counter->description);
    }
}
