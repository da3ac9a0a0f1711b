/* measures.c: rates and limits. Only the average of live warps needs more than a board counts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/profile/profile.h"
#include "cli/support/report.h"

#define BUS_TRANSFER_BYTES 16
/* Past this share of its time, a unit is taken to be what holds the rest back. */
#define NEAR_LIMIT 0.6

#define COUNTED(name) counter_named(recording, cost, name)

const struct series cycle_uses[HEDDLE_CYCLE_USES] = {
    { "scalar issue", "#2e9e8f" },   { "vector issue", "#2b62c4" }, { "memory issue", "#5fb85f" },
    { "lanes busy", "#8db4f0" },     { "memory queue", "#c4372b" }, { "replay", "#d98fc7" },
    { "code fetch", "#8a5cc2" },     { "dependency", "#e8c547" },   { "memory wait", "#ef8a3a" },
    { "no warp to run", "#a3abb8" },
};

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

const char *percent(uint64_t part, uint64_t whole)
{
    return format("%.1f%%", 100 * ratio(part, whole));
}

static struct measure share(const char *key, const char *label, double value, const char *note)
{
    return (struct measure){ key, label, value, format("%.0f%%", 100 * value), note };
}

/* One lookup of a footprint or an image may fetch several things. */
static void add_hit_rate(measure_list *rates, const char *key, const char *label, uint64_t misses,
                         uint64_t lookups)
{
    double hits = fmax(1 - ratio(misses, lookups), 0);
    if (lookups)
        APPEND(*rates, (struct measure){ key, label, hits, format("%.1f%%", 100 * hits),
                                         format("%s fetched for %s lookups", with_commas(misses),
                                                with_commas(lookups)) });
}

static uint32_t beats_of(const struct heddle_config *config)
{
    return heddle_subgroup_size(config) / config->lanes;
}

measure_list rates_of(const struct recording *recording, const struct heddle_cost *cost)
{
    const struct heddle_config *config = &recording->device.config;
    uint64_t slots = COUNTED("issued_vector") * heddle_subgroup_size(config);
    uint64_t accesses = COUNTED("issued_memory"), steps = COUNTED("memory_steps");
    measure_list rates = { 0 };
    if (slots)
        APPEND(rates, share("lane_use", "Lanes active", ratio(COUNTED("active_lanes"), slots),
                            format("of %u, in vector instructions", heddle_subgroup_size(config))));
    if (cost->warp_cycles) {
        double warps = ratio(cost->warp_cycles, cost_uses(cost));
        APPEND(rates, (struct measure){ "live_warps", "Live warps", warps, format("%.1f", warps),
                                        format("on average, of %u a core", config->warps) });
    }
    add_hit_rate(&rates, "cache_hit_rate", "Data cache hits", COUNTED("cache_misses"),
                 COUNTED("cache_lookups"));
    add_hit_rate(&rates, "descriptor_hit_rate", "Descriptor hits", COUNTED("descriptor_misses"),
                 COUNTED("descriptor_lookups") + COUNTED("texel_lookups"));
    add_hit_rate(&rates, "texel_hit_rate", "Texel cache hits", COUNTED("texel_misses"),
                 COUNTED("texel_lookups"));
    if (!steps)
        return rates;
    uint64_t conflicts = COUNTED("bank_conflicts");
    APPEND(rates, (struct measure){ "steps_per_access", "Steps an access", ratio(steps, accesses),
                                    format("%.1f", ratio(steps, accesses)),
                                    format("a warp's load takes at least %u", beats_of(config)) });
    APPEND(rates, (struct measure){ "bank_conflicts", "Bank conflicts", (double)conflicts,
                                    with_commas(conflicts),
                                    format("%s of all steps", percent(conflicts, steps)) });
    return rates;
}

static int fullest_first(const void *a, const void *b)
{
    double first = ((const struct measure *)a)->value, second = ((const struct measure *)b)->value;
    return (first < second) - (first > second);
}

measure_list limits_of(const struct recording *recording, const struct heddle_cost *cost)
{
    const struct heddle_config *config = &recording->device.config;
    uint64_t uses = cost_uses(cost), vector = COUNTED("issued_vector");
    uint64_t bytes = BUS_TRANSFER_BYTES * (COUNTED("bus_reads") + COUNTED("bus_writes"));
    measure_list limits = { 0 };
    if (!recording->device.counts_cycles || !uses)
        return limits;
    APPEND(limits, share("lanes", "Lanes", ratio(vector * beats_of(config), uses),
                         format("a vector instruction every %u cycles", beats_of(config))));
    APPEND(limits, share("issue", "Issue port",
                         ratio(vector + COUNTED("issued_scalar") + COUNTED("issued_memory"), uses),
                         "an instruction a cycle"));
    APPEND(limits, share("memory_unit", "Memory unit", ratio(COUNTED("memory_steps"), uses),
                         "a step a cycle: loads, stores, shuffles and special functions"));
    APPEND(limits, share("bandwidth", "Memory bandwidth",
                         ratio(bytes * config->cores, uses * config->memory_width_bytes),
                         format("%u bytes a cycle", config->memory_width_bytes)));
    if (COUNTED("texel_lookups"))
        APPEND(limits, share("texture_unit", "Texture unit", ratio(COUNTED("texel_lookups"), uses),
                             "a footprint of four texels a cycle"));
    qsort(limits.items, limits.count, sizeof *limits.items, fullest_first);
    return limits;
}

const char *verdict_of(const struct recording *recording, const struct heddle_cost *cost)
{
    static const struct {
        const char *counter, *meaning;
    } waits[] = {
        { "stall_memory", "warps wait for memory, and too few others can run meanwhile" },
        { "stall_queue", "the memory unit is backed up behind slow accesses" },
        { "stall_pipeline", "warps wait for their own results, and too few others can run" },
        { "stall_fetch", "warps wait for their code to be fetched" },
        { "stall_idle", "a core has no warp to run" },
    };
    measure_list limits = limits_of(recording, cost);
    if (!limits.count)
        return NULL;
    const struct measure *nearest = limits.items;
    const char *verdict = format("Nearest limit: %s, %s used.", nearest->label, nearest->text);
    size_t worst = 0;
    for (size_t i = 1; i < COUNT_OF(waits); i++)
        worst = COUNTED(waits[i].counter) > COUNTED(waits[worst].counter) ? i : worst;
    if (nearest->value >= NEAR_LIMIT)
        return verdict;
    return format("%s In %.0f%% of the cycles %s.", verdict,
                  100 * ratio(COUNTED(waits[worst].counter), cost_uses(cost)),
                  waits[worst].meaning);
}

const char *nearest_limit(const struct recording *recording, const struct heddle_cost *cost)
{
    measure_list limits = limits_of(recording, cost);
    return limits.count ? format("%s %s", limits.items->label, limits.items->text) : "";
}

static const char *occupancy_text(const struct recording *recording,
                                  const struct recorded_program *program)
{
    const struct heddle_program_record *facts = &program->facts;
    uint32_t warps = recording->device.config.warps;
    const char *limit = facts->occupancy_limit;
    if (facts->resident_warps == warps)
        return format("all %u warps fit", warps);
    return format("%u of %u warps fit, limited by %s", facts->resident_warps, warps,
                  strcmp(limit, "warps") ? limit : "the workgroup's size");
}

const char *program_facts(const struct recording *recording, const struct recorded_program *program)
{
    const struct heddle_program_record *facts = &program->facts;
    const char *text = format("%s instructions, %u vector registers",
                              with_commas(facts->instruction_count), facts->vector_registers);
    if (facts->spilled_values)
        text = join(text, format("%u spilled values", facts->spilled_values));
    if (facts->shared_bytes)
        text = join(text, format("%s shared bytes", with_commas(facts->shared_bytes)));
    return format("%s; %s", text, occupancy_text(recording, program));
}

uint64_t shader_ticks(const struct recording *recording, const struct recorded_work *work)
{
    uint64_t uses = 0;
    FOR_EACH (part, work->shares)
        uses += part->program->facts.pipeline ? part->uses : 0;
    return recording->device.counts_cycles ? uses / recording->device.config.cores : uses;
}

struct cells cells_of(const struct profile *profile, const struct heddle_cost *cost)
{
    const struct recording *recording = profile->recording;
    uint64_t accesses = COUNTED("issued_memory"), lookups = COUNTED("cache_lookups");
    uint64_t slots =
        (COUNTED("issued_vector") + accesses) * heddle_subgroup_size(&recording->device.config);
    struct cells cells = {
        percent(cost_uses(cost), profile->uses), with_commas(cost_uses(cost)), "", "", "", ""
    };
    int most = 0;
    for (int use = 1; use < HEDDLE_CYCLE_USES; use++)
        most = cost->counters[use] > cost->counters[most] ? use : most;
    if (cost->counters[most])
        cells.mostly = cycle_uses[most].name;
    if (slots)
        cells.lanes =
            format("%.0f%%", 100 * ratio(COUNTED("active_lanes") + cost->memory_lanes, slots));
    if (accesses && COUNTED("memory_steps"))
        cells.steps = format("%.1f", ratio(COUNTED("memory_steps"), accesses));
    if (lookups)
        cells.hits = format("%.0f%%", 100 * (1 - ratio(COUNTED("cache_misses"), lookups)));
    return cells;
}
