/* texture_unit.c: sample, gather and fetch. */
#include "sim/emu/flat_texture.h"

/* With fewer, it is faster to take the lanes one by one. */
#define MIN_FLAT_LANES 6

enum { RUN_U, RUN_V, RUN_W, RUN_LOD, RUN_REFERENCE, RUN_OFFSETS, RUN_LENGTH };

static inline uint32_t lanes_equal_to(const uint32_t *words, int model)
{
    uint32_t equal = 0;
    FOR_EACH_LANE (lane)
        equal |= lane_bits[lane] & mask_if(words[lane] == words[model]);
    return equal;
}

static inline bool have_one_point(const uint32_t *const run[RUN_LENGTH], uint32_t lanes)
{
    for (unsigned i = 0; i < RUN_LENGTH; i++) {
        if (lanes & ~lanes_equal_to(run[i], __builtin_ctz(lanes)))
            return false;
    }
    return true;
}

static inline void run_job(const struct texture_job *job, const uint32_t *const run[RUN_LENGTH],
                           uint32_t lanes, struct lanes results[4])
{
    struct lanes all[4];
    bool shares_point = lanes & (lanes - 1) && have_one_point(run, lanes);
    if (!shares_point && arith_popcount(lanes) >= MIN_FLAT_LANES && is_flat_job(job) &&
        flat_run(job, run, run[RUN_LOD], lanes, all)) {
        for (unsigned i = 0; i < 4; i++)
            write_lanes(results[i].words, lanes, &all[i]);
        return;
    }
    for (uint32_t rest = shares_point ? lanes & -lanes : lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        struct texture_operands operands = { run[RUN_U][lane],         run[RUN_V][lane],
                                             run[RUN_W][lane],         run[RUN_LOD][lane],
                                             run[RUN_REFERENCE][lane], run[RUN_OFFSETS][lane] };
        uint32_t channels[4];
        texture_run(job, operands, channels);
        for (unsigned i = 0; i < 4; i++)
            results[i].words[lane] = channels[i];
    }
    for (unsigned i = 0; i < 4 && shares_point; i++) {
        FOR_EACH_LANE (lane)
            all[i].words[lane] = results[i].words[__builtin_ctz(lanes)];
        write_lanes(results[i].words, lanes, &all[i]);
    }
}

VECTORIZED void ON_PATH(emu_run_texture_op)(const struct emulator *emu, const struct emu_warp *warp,
                                            const struct emu_op *op)
{
    static const struct lanes absent;
    const struct isa_instruction *in = &op->in;
    const uint32_t *run[RUN_LENGTH];
    for (unsigned i = 0, next = in->a - ISA_V0; i < RUN_LENGTH; i++)
        run[i] = (in->texture.roles << 1 | 1) >> i & 1 ? warp->vectors[next++] : absent.words;

    struct lanes spares[2], results[4] = { 0 };
    const uint32_t *images = vector_source(warp, op, 1, &spares[0]);
    const uint32_t *samplers = vector_source(warp, op, 2, &spares[1]);
    uint32_t exec = warp->scalars[EMU_EXEC];

    for (uint32_t waiting = exec; waiting;) {
        int first = __builtin_ctz(waiting);
        uint32_t image = images[first], sampler = samplers[first];
        uint32_t alike = lanes_equal_to(images, first) & lanes_equal_to(samplers, first);
        struct texture_job job =
            texture_prepare(in, emu_descriptor(emu, in->slot, image),
                            emu_descriptor(emu, in->slot + (in->opcode != ISA_OP_FETCH), sampler),
                            emu->memory.bytes, emu->memory.size);
        run_job(&job, run, waiting & alike, results);
        waiting &= ~alike;
    }

    uint32_t(*dst)[EMU_LANES] = &warp->vectors[in->dst - ISA_V0];
    for (unsigned channels = in->texture.channels; channels; channels &= channels - 1)
        write_lanes(*dst++, exec, &results[__builtin_ctz(channels)]);
}
