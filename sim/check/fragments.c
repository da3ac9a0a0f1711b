/* fragments.c: follows the rasterizer. Each quad must be one that is due, and may share no pixel
 * with a warp that has not ended. */
#include "sim/check/state.h"

bool check_quad(struct checker *checker, uint32_t warp, uint32_t quad)
{
    struct raster_walk *walk = &checker->raster;
    struct emulator *emu = checker->emu;
    if (!raster_walk_peek(walk, emu))
        return check_fail(checker, "the RTL has the quad 0x%08x, but none is left", quad);
    uint32_t expected = raster_walk_expected(walk, quad);
    if (quad != expected || !raster_quad_get_coverage((struct device_record){ { quad } }))
        return check_fail(checker, "a quad is 0x%08x on the RTL and 0x%08x on the emulator", quad,
                          expected);

    raster_walk_retire(walk, emu, emu->live_warps | checker->filling_warps);
    if (!checker->filling_warps) {
        if (emu->live_warps >> warp & 1 ||
            warp >= command_program_get_resident_groups(emu->program))
            return check_fail(checker, "the RTL fills warp %u, which is not free", warp);
        checker->filling_warps = 1U << warp;
    }
    if (checker->filling_warps != 1U << warp || walk->quad_counts[warp] == emu_warp_quads(emu))
        return check_fail(checker, "the RTL put a quad in warp %u with a launch due", warp);
    if (raster_walk_must_wait(walk, quad))
        return check_fail(checker, "the RTL let the quad 0x%08x pass an earlier one", quad);
    raster_walk_take(walk, emu, warp, quad);
    return true;
}

bool check_fragment_launch(struct checker *checker, uint32_t warp)
{
    if (checker->filling_warps != 1U << warp)
        return check_fail(checker, "the RTL launched warp %u, which has no quads", warp);
    emu_launch_fragments(checker->emu, warp, checker->raster.quad_counts[warp]);
    checker->filling_warps = 0;
    checker->cores[0].unlaunched_warps = 1U << warp;
    return true;
}

bool check_no_quad_is_left(struct checker *checker, const char *situation)
{
    uint32_t quad = raster_walk_peek(&checker->raster, checker->emu);
    if (quad)
        return check_fail(checker, "the RTL %s without the quad 0x%08x", situation, quad);
    return !checker->filling_warps ||
           check_fail(checker, "the RTL %s without launching its last quads", situation);
}
