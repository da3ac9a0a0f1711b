#include "sim/emu/observer.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/emu/lanes.h"

bool emu_observe(struct emulator *emu, const struct sim_options *options, uint32_t core,
                 const uint64_t *cycle)
{
    if (!options->watch)
        return true;
    emu->observer = malloc(sizeof *emu->observer);
    if (emu->observer)
        *emu->observer = (struct emu_observer){ *options->watch, options->span, cycle, core };
    return emu->observer;
}

void observer_note_launch(struct emulator *emu, const struct emu_warp *warp)
{
    uint32_t words = command_program_get_shared_bytes(emu->program) / sizeof(uint32_t);
    emu->observer->launch_masks[warp->index] = warp->scalars[EMU_EXEC];
    /* Warps of fragments share a tile, which is no slot's own. */
    if (!warp->subgroup_id && emu->group_count[0])
        memset(&emu->observer->is_written[warp->group_slot * words], false, words);
}

struct device_warp emu_describe_warp(const struct emulator *emu, const struct emu_warp *warp)
{
    bool waits = emu->barrier_warps >> warp->index & 1;
    return (struct device_warp){
        .core = emu->observer ? emu->observer->core : 0,
        .warp = warp->index,
        .subgroup = warp->subgroup_id,
        .group = { warp->group_id[0], warp->group_id[1], warp->group_id[2] },
        .program_address = command_program_get_address(emu->program),
        .pc = warp->pc - waits,
        .exec = warp->scalars[EMU_EXEC],
        .waits = waits,
    };
}

void emu_find_offsets(const struct emu_warp *warp, const struct emu_op *op, uint32_t *offsets)
{
    struct lanes spare;
    const uint32_t *a = vector_source(warp, op, 0, &spare);
    FOR_EACH_LANE (lane)
        offsets[lane] = a[lane] + op->in.offset + scalar_source(warp, op, 2);
}

static struct sim_value *add_value(struct sim_step *step, const char *name, bool is_scalar)
{
    struct sim_value *value = &step->values[step->value_count++];
    snprintf(value->name, sizeof value->name, "%s", name);
    value->is_scalar = is_scalar;
    return value;
}

static void add_vector(struct sim_step *step, const char *name, const struct emu_warp *warp,
                       unsigned operand)
{
    memcpy(add_value(step, name, false)->words, warp->vectors[operand - ISA_V0],
           sizeof *warp->vectors);
}

static void add_operands(struct sim_step *step, const struct emu_warp *warp,
                         const struct emu_op *op)
{
    unsigned form = isa_info[op->in.opcode].form;
    if (has_offsets(op)) {
        bool is_scalar = form == ISA_FORM_LOAD && !isa_is_vector(op->in.dst);
        emu_find_offsets(warp, op, add_value(step, "offset", is_scalar)->words);
    }
    if (form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC)
        add_vector(step, "data", warp, form == ISA_FORM_STORE ? op->in.dst : op->in.c);
}

static void add_results(struct sim_step *step, const struct emulator *emu,
                        const struct emu_warp *warp, const struct emu_op *op)
{
    const struct isa_instruction *in = &op->in;
    char name[sizeof step->values->name];
    /* In lock step, the RTL gives the clock's value only later. */
    bool is_known =
        !emu->observer->cycle || in->opcode != ISA_OP_S_GET || in->imm != ISA_SYSTEM_CLOCK;
    if (isa_is_scalar(in->dst) && is_known) {
        snprintf(name, sizeof name, "s%u", (uint8_t)(in->dst - ISA_S0));
        add_value(step, name, true)->words[0] = warp->scalars[op->scalar_dst];
    } else if (isa_is_vector(in->dst) && isa_info[in->opcode].form != ISA_FORM_STORE) {
        for (unsigned operand = in->dst; operand < in->dst + isa_result_run(in); operand++) {
            snprintf(name, sizeof name, "v%u", (uint8_t)(operand - ISA_V0));
            add_vector(step, name, warp, operand);
        }
    }
    if (in->dst == ISA_EXEC || warp->scalars[EMU_EXEC] != step->warp.exec)
        add_value(step, "exec", true)->words[0] = warp->scalars[EMU_EXEC];
}

static void run_traced(struct emulator *emu, struct emu_warp *warp, const struct emu_op *op,
                       uint64_t time)
{
    struct sim_step step;
    step.time = time;
    step.warp = emu_describe_warp(emu, warp);
    step.value_count = 0;
    add_operands(&step, warp, op);
    emu->run_unobserved(emu, warp, 1);
    add_results(&step, emu, warp, op);
    emu->observer->watch.stepped(emu->observer->watch.user, &step);
}

bool emu_run_observed(struct emulator *emu, struct emu_warp *warp, uint32_t limit)
{
    const struct emu_observer *observer = emu->observer;
    uint64_t time = observer->cycle ? *observer->cycle : emu_instruction_count(emu);
    if (!observer->watch.faulted &&
        (time + limit <= observer->span.first || time > observer->span.last))
        return emu->run_unobserved(emu, warp, limit);

    for (bool stops = false; limit && !stops; limit--, time++) {
        const struct emu_op *op = emu_decode(emu, warp->pc);
        if (!op)
            return false;
        if (observer->watch.faulted)
            find_faults(emu, warp, op);
        if (observer->watch.stepped && time >= observer->span.first && time <= observer->span.last)
            run_traced(emu, warp, op, time);
        else
            emu->run_unobserved(emu, warp, 1);
        stops = emu_stops_warp(op);
    }
    return true;
}
