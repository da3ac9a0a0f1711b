#include "sim/livelock.h"

/* A value that depends on no cycle of registers is taken to be steady after this many rounds. */
enum { SETTLING_ROUNDS = 4, PROVING_ROUNDS = 2 * SETTLING_ROUNDS, LONGEST_PROBE_INTERVALS = 64 };

#define FOR_EACH_LOOPER(looper, probe)                                                             \
    for (struct looper * (looper) = (void *)(probe)->warps;                                        \
         (looper) < (struct looper *)(void *)(&(probe)->warps + 1); (looper)++)

/* For each operand, the lanes in which it may differ from one round to the next. */
typedef uint32_t unsteady_lanes[1 << ISA_FIELD_DST_BITS];

static uint32_t unsteady_sources(const unsteady_lanes unsteady, const struct isa_instruction *in,
                                 uint32_t exec)
{
    unsigned form = isa_info[in->opcode].form;
    uint32_t lanes = unsteady[in->b] | unsteady[in->c];
    for (unsigned i = 0; i < isa_source_run(in); i++)
        lanes |= unsteady[in->a + i];
    if (form == ISA_FORM_STORE || in->opcode == ISA_OP_ATOMIC_CMPSWAP)
        lanes |= unsteady[in->dst];
    if (in->opcode == ISA_OP_S_GET && in->imm == ISA_SYSTEM_CLOCK)
        return UINT32_MAX;
    bool heeds_mask = form != ISA_FORM_SHUFFLE && lanes != UINT32_MAX;
    return heeds_mask ? lanes & exec : lanes ? UINT32_MAX : 0;
}

static void set_results(unsteady_lanes unsteady, const struct isa_instruction *in, uint32_t exec,
                        uint32_t lanes)
{
    if (isa_is_scalar(in->dst))
        unsteady[in->dst] = lanes ? UINT32_MAX : 0;
    if (!isa_is_vector(in->dst) || isa_info[in->opcode].form == ISA_FORM_STORE)
        return;
    for (unsigned i = in->dst; i < in->dst + isa_result_run(in); i++)
        unsteady[i] = (unsteady[i] & ~exec) | (lanes & exec);
}

/* The mask counts as steady: it is seen to repeat, and goes on doing so if all that changes it is
 * steady. What a `break` gathers only matters once the loop has ended. */
static bool has_unsteady_effect(const unsteady_lanes unsteady, const struct isa_instruction *in,
                                uint32_t lanes)
{
    unsigned form = isa_info[in->opcode].form;
    if (in->opcode == ISA_OP_BREAK)
        return unsteady[in->a];
    return lanes && (form == ISA_FORM_BRANCH || form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC ||
                     in->dst == ISA_EXEC);
}

static bool repeats_while_memory_stands(const struct livelock *probe, const struct looper *looper)
{
    struct isa_instruction code[LIVELOCK_MAX_STEPS];
    unsteady_lanes unsteady = { 0 };
    for (uint32_t i = 0; i < looper->length; i++) {
        if (!isa_decode(
                fetch_instruction(&probe->memory, probe->program_address, looper->steps[i].pc),
                &code[i]))
            return false;
        set_results(unsteady, &code[i], looper->steps[i].exec, UINT32_MAX);
    }
    for (int round = 1; round <= SETTLING_ROUNDS; round++) {
        for (uint32_t i = 0; i < looper->length; i++) {
            uint32_t exec = looper->steps[i].exec;
            uint32_t lanes = unsteady_sources(unsteady, &code[i], exec);
            if (round == SETTLING_ROUNDS && has_unsteady_effect(unsteady, &code[i], lanes))
                return false;
            set_results(unsteady, &code[i], exec, lanes);
        }
    }
    return true;
}

void livelock_note_issue(struct livelock *probe, uint32_t core, uint32_t warp, uint32_t pc,
                         uint32_t exec)
{
    struct looper *neighbors = probe->warps[core], *looper = &neighbors[warp];
    if (!probe->is_probing)
        return;
    if (!looper->rounds && looper->length && looper->steps[0].pc == pc &&
        looper->steps[0].exec == exec) {
        looper->rounds = 1;
        probe->is_probing = repeats_while_memory_stands(probe, looper);
    }
    if (looper->rounds) {
        const struct loop_step *expected = &looper->steps[looper->position];
        probe->is_probing &= expected->pc == pc && expected->exec == exec;
        looper->position = (looper->position + 1) % looper->length;
        looper->rounds += !looper->position;
        return;
    }

    enum isa_opcode opcode =
        opcode_of(fetch_instruction(&probe->memory, probe->program_address, pc));
    if (looper->length == LIVELOCK_MAX_STEPS || opcode == ISA_OP_END) {
        probe->is_probing = false;
        return;
    }
    looper->steps[looper->length++] = (struct loop_step){ pc, exec };
    for (uint32_t i = 0; opcode == ISA_OP_BARRIER && i < DEVICE_CORE_WARPS; i++)
        neighbors[i].is_held &= neighbors[i].first_warp != looper->first_warp;
}

void livelock_note_store(struct livelock *probe, uint32_t core, bool is_shared, uint32_t address,
                         uint32_t value)
{
    struct stored_word word = { is_shared ? 2 + core : 1, address, value };
    struct stored_word *known =
        &probe->words[(address / sizeof value + word.memory * 509) % LIVELOCK_WORDS];
    if (known->memory) {
        probe->is_probing &= !memcmp(known, &word, sizeof word);
        return;
    }
    /* This first store may have changed the word, so earlier rounds prove nothing. */
    *known = word;
    FOR_EACH_LOOPER(looper, probe)
    looper->rounds = looper->rounds != 0;
}

static void begin(struct livelock *probe, const struct device_warp *warps, size_t count)
{
    memset(probe->words, 0, sizeof probe->words);
    FOR_EACH_LOOPER(looper, probe)
    memset(looper, 0, offsetof(struct looper, steps));
    for (const struct device_warp *warp = warps; warp < warps + count; warp++) {
        struct looper *looper = &probe->warps[warp->core][warp->warp];
        looper->first_warp = warp->warp - warp->subgroup;
        looper->is_live = true;
        looper->is_held = warp->waits;
        probe->program_address = warp->program_address;
    }
    probe->is_probing = count;
    probe->intervals = 0;
}

bool livelock_advance(struct livelock *probe, uint64_t now, const struct device_warp *warps,
                      size_t count)
{
    probe->next_time = now + probe->interval;
    if (!probe->is_probing || ++probe->intervals == LONGEST_PROBE_INTERVALS) {
        begin(probe, warps, count);
        return false;
    }
    bool proven = true;
    FOR_EACH_LOOPER(looper, probe)
    proven &= !looper->is_live || looper->is_held || looper->rounds > PROVING_ROUNDS + 1;
    return proven;
}
