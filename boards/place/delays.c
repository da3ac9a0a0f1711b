/* delays.c: static timing on estimated wires, to tell which connections are urgent. Each late
 * endpoint sends a weight back along its slowest paths, so a wire that many late paths share is
 * the most urgent. The cells' delays are nextpnr's for speed grade 6. */
#include <math.h>

#include "boards/place/layout.h"

#define CLOCK_TO_FLOP 0.52f
#define CLOCK_TO_BLOCK_RAM 5.8f
#define NEVER (-1e3f) /* when a constant changes */
#define THROUGH_DSP 3.93f
#define RESET_SETUP 0.42f /* and of a LUT RAM's write enable */
#define BLOCK_RAM_SETUP 0.25f
/* A path this much earlier than the latest into a cell gets 1 / e of its weight. */
#define SHARING 0.35f
/* The goal is the lateness that this many endpoints exceed, so that one stray path cannot hide the
 * others. Endpoints earlier than RELAXED of it have no weight. */
#define STRAYS 200
#define LEVELS 4096 /* of lateness, in the histogram that finds the goal */
#define RELAXED 0.7f
#define LATEST_WEIGHT 20.0f /* of an endpoint that is as late as the goal */
/* An endpoint gathers more for as long as it is later: this much in an update, per 1% of the goal.
 */
#define GRUDGE 1.0f
#define MAX_URGENCY 400.0f

struct delays {
    struct layout *layout;
    VEC(int) order;                  /* driving pins, each after those that it depends on */
    float *arrival, *weight, *slack; /* by pin */
    bool *visited;
    float *lateness, *grudge; /* by pin */
    float worst, goal;
};

float wire_delay(float distance)
{
    return 0.3f + 0.25f * fminf(distance, 1) + 0.05f * fminf(distance, 5) + 0.06f * distance;
}

/* From an input of a cell to an output, or a negative number if there is no such path. */
static float cell_delay(const struct cell *cell, const struct pin *input, const struct pin *output)
{
    if (input->drives || input->role == SETUP || output->role == SETUP)
        return -1;
    if (cell->kind == DSP)
        return THROUGH_DSP;
    if (output->role == MULTIPLEXER)
        return input->role != MULTIPLEXER ? 0.4f : 0.25f;
    if (input->role == MULTIPLEXER)
        return -1;
    if (output->role == CARRY)
        return input->role == CARRY ? 0.071f : 0.45f;
    return input->role == CARRY ? 0.443f : 0.236f;
}

static int driver_of(const struct layout *layout, int pin)
{
    return layout->nets.items[layout->pins.items[pin].net].driver;
}

static void order_after_inputs(struct delays *delays, int output)
{
    struct layout *layout = delays->layout;
    if (output == NONE || delays->visited[output])
        return;
    delays->visited[output] = true;
    const struct pin *pins = layout->pins.items;
    const struct cell *cell = &layout->cells.items[pins[output].cell];
    for (int input = cell->first_pin; input < cell->pin_end; input++) {
        if (cell_delay(cell, &pins[input], &pins[output]) >= 0)
            order_after_inputs(delays, driver_of(layout, input));
    }
    vec_push(&layout->arena, &delays->order, output);
}

struct delays *delays_create(struct layout *layout)
{
    struct delays *delays = arena_new_zeroed(&layout->arena, struct delays, 1);
    delays->layout = layout;
    delays->arrival = arena_new_zeroed(&layout->arena, float, layout->pins.count);
    delays->weight = arena_new(&layout->arena, float, layout->pins.count);
    delays->slack = arena_new(&layout->arena, float, layout->pins.count);
    delays->lateness = arena_new(&layout->arena, float, layout->pins.count);
    delays->grudge = arena_new_zeroed(&layout->arena, float, layout->pins.count);
    delays->visited = arena_new_zeroed(&layout->arena, bool, layout->pins.count);
    vec_for_each (net, &layout->nets)
        order_after_inputs(delays, net->driver);
    return delays;
}

void delays_forget(struct delays *delays)
{
    memset(delays->grudge, 0, delays->layout->pins.count * sizeof *delays->grudge);
    vec_for_each (pin, &delays->layout->pins)
        pin->urgency = 0;
}

static float reach(struct delays *delays, int sink)
{
    const struct layout *layout = delays->layout;
    int driver = driver_of(layout, sink);
    if (driver == NONE)
        return delays->arrival[sink] = NEVER;
    if (layout->routed)
        return delays->arrival[sink] =
                   delays->arrival[driver] + layout->pins.items[sink].routed_delay;
    int from = layout->pins.items[driver].cell, to = layout->pins.items[sink].cell;
    float distance = fabsf(cell_x(layout, from) - cell_x(layout, to)) +
                     fabsf(cell_y(layout, from) - cell_y(layout, to));
    return delays->arrival[sink] = delays->arrival[driver] +
                                   (layout->pins.items[sink].dedicated ? 0 : wire_delay(distance));
}

static void time_output(struct delays *delays, int output)
{
    const struct pin *pins = delays->layout->pins.items;
    const struct cell *cell = &delays->layout->cells.items[pins[output].cell];
    float latest = cell->kind == BLOCK_RAM                     ? CLOCK_TO_BLOCK_RAM
                   : cell->kind == FLOP || cell->kind == OTHER ? CLOCK_TO_FLOP
                   : cell->is_ram                              ? 0
                                                               : NEVER;
    for (int input = cell->first_pin; input < cell->pin_end; input++) {
        float delay = cell_delay(cell, &pins[input], &pins[output]);
        if (delay >= 0)
            latest = fmaxf(latest, reach(delays, input) + delay);
    }
    delays->arrival[output] = latest;
}

/* A RAM's writer has the clock of its LUTs. */
static float period_at(const struct layout *layout, int cell)
{
    const struct block *block = block_of(layout, cell);
    float period = layout->cells.items[cell].period;
    for (int i = block->first_cell; !period && i < block->cell_end; i++)
        period = layout->cells.items[layout->members[i]].period;
    return period;
}

/* In periods; 0 for a pin at which no path ends. */
static float lateness_at(struct delays *delays, int index)
{
    const struct layout *layout = delays->layout;
    const struct pin *pin = &layout->pins.items[index];
    if (pin->drives || pin->role != SETUP)
        return 0;
    float period = period_at(layout, pin->cell);
    float setup = layout->cells.items[pin->cell].kind == BLOCK_RAM ? BLOCK_RAM_SETUP
                  : pin->resets                                    ? RESET_SETUP
                                                                   : 0;
    return period ? (reach(delays, index) + setup) / period : 0;
}

static void pass_back(struct delays *delays, int sink, float weight)
{
    int driver = driver_of(delays->layout, sink);
    delays->weight[sink] += weight;
    if (driver != NONE)
        delays->weight[driver] += weight;
}

static void share_among_inputs(struct delays *delays, int output)
{
    const struct pin *pins = delays->layout->pins.items;
    const struct cell *cell = &delays->layout->cells.items[pins[output].cell];
    float total = 0;
    for (int sharing = 0; sharing < 2; sharing++) {
        for (int input = cell->first_pin; input < cell->pin_end; input++) {
            float delay = cell_delay(cell, &pins[input], &pins[output]);
            if (delay < 0)
                continue;
            float share =
                expf((delays->arrival[input] + delay - delays->arrival[output]) / SHARING);
            if (sharing)
                pass_back(delays, input, delays->weight[output] * share / total);
            else
                total += share;
        }
    }
}

static float endpoint_weight(float lateness, float goal)
{
    float excess = (lateness / goal - RELAXED) / (1 - RELAXED);
    return excess > 0 ? LATEST_WEIGHT * excess * excess * excess : 0;
}

static void time_design(struct delays *delays)
{
    int count = delays->layout->pins.count, histogram[LEVELS] = { 0 }, level = LEVELS;
    vec_for_each (output, &delays->order)
        time_output(delays, *output);
    delays->worst = 1e-6f;
    for (int pin = 0; pin < count; pin++) {
        delays->lateness[pin] = fmaxf(lateness_at(delays, pin), 0);
        delays->worst = fmaxf(delays->worst, delays->lateness[pin]);
    }
    for (int pin = 0; pin < count; pin++)
        histogram[(int)(delays->lateness[pin] / delays->worst * (LEVELS - 1))]++;
    for (int later = 0; level > LEVELS / 2 && later < STRAYS;)
        later += histogram[--level];
    delays->goal = delays->worst * level / (LEVELS - 1);
}

static void limit_slack(struct delays *delays, int sink, float slack)
{
    int driver = driver_of(delays->layout, sink);
    delays->slack[sink] = fminf(delays->slack[sink], slack);
    if (driver != NONE)
        delays->slack[driver] = fminf(delays->slack[driver], slack);
}

const float *delays_slacks(struct delays *delays)
{
    const struct layout *layout = delays->layout;
    const struct pin *pins = layout->pins.items;
    time_design(delays);
    for (uint32_t pin = 0; pin < layout->pins.count; pin++)
        delays->slack[pin] = INFINITY;
    for (int pin = 0; pin < (int)layout->pins.count; pin++) {
        float lateness = delays->lateness[pin];
        if (lateness > 0)
            limit_slack(delays, pin, (delays->goal - lateness) * period_at(layout, pins[pin].cell));
    }
    for (int i = delays->order.count; i--;) {
        int output = delays->order.items[i];
        const struct cell *cell = &layout->cells.items[pins[output].cell];
        float due = delays->arrival[output] + delays->slack[output];
        for (int input = cell->first_pin; input < cell->pin_end; input++) {
            float delay = cell_delay(cell, &pins[input], &pins[output]);
            if (delay >= 0)
                limit_slack(delays, input, due - delay - delays->arrival[input]);
        }
    }
    return delays->slack;
}

float delays_update(struct delays *delays, float rate)
{
    struct layout *layout = delays->layout;
    int count = layout->pins.count;
    time_design(delays);
    memset(delays->weight, 0, count * sizeof *delays->weight);
    for (int pin = 0; pin < count; pin++) {
        float beyond = delays->lateness[pin] / delays->goal - 1;
        delays->grudge[pin] = fmaxf(delays->grudge[pin] + GRUDGE * 1000 * rate * beyond, 0);
        pass_back(delays, pin,
                  endpoint_weight(delays->lateness[pin], delays->goal) + delays->grudge[pin]);
    }
    for (int i = delays->order.count; i--;) {
        if (delays->weight[delays->order.items[i]] > 1e-6f)
            share_among_inputs(delays, delays->order.items[i]);
    }

    for (int i = 0; i < count; i++) {
        struct pin *pin = &layout->pins.items[i];
        if (!pin->drives && !pin->dedicated)
            pin->urgency += rate * (fminf(delays->weight[i], MAX_URGENCY) - pin->urgency);
    }
    return delays->worst;
}
