#include "tests/sim/tile_rig.h"

#include <sys/param.h>

#define ROW_BYTES (4 * DEVICE_TILE_SIZE)

/* Four warps go over the tile's words. */
#define EACH_WORD(body)                                                                            \
    ".workgroup_size 128\n .storage out, 0, 0\n .shared %u\n s_get s0, subgroup_id\n"              \
    "s_shl s0, s0, 7\n v_shl v0, lane, 2\n v_mov v1, 0\n again: " body "\n s_iadd s0, s0, 512\n"   \
    "s_ult s1, s0, %u\n b_ine s1, zero, again\n end"

static struct device_record take_last_command(struct rig *rig)
{
    return rig->commands[--rig->command_count];
}

struct tile_rig tile_rig_create(struct rig *rig, bool delays)
{
    const struct heddle_config *config = &rig->device->config;
    struct tile_rig tiles = { rig, .tile_height =
                                       MIN(config->shared_bytes / ROW_BYTES, DEVICE_TILE_SIZE) };
    uint32_t bytes = tiles.tile_height * ROW_BYTES;
    tiles.descriptor = rig_allocate(rig, DEVICE_RECORD_BYTES);
    tiles.pixels =
        rig_make_buffer(rig, (struct device_record *)rig_words(rig, tiles.descriptor), bytes);

    rig_load(rig, EACH_WORD("store v1, shared[v0 + s0]"), bytes, bytes);
    tiles.clear = take_last_command(rig);
    rig_load(rig, EACH_WORD("load v1, shared[v0 + s0]\n store v1, out[v0 + s0]"), bytes, bytes);
    tiles.store = take_last_command(rig);

    /* The delay comes between the load and the store, where a wrong order would lose a hash. */
    rig_load(rig,
             "v_shr v0, lane, 2\n size v0, raster_quads[v0]\n v_and v1, lane, 3\n"
             "v_and v2, v0, 0x3ff0\n v_imad v2, v1, 4, v2\n load v3, shared[v2]\n"
             "v_shr v1, v0, v1\n v_and v1, v1, 1\n v_ine s0, v1, zero\n v_shr v1, v0, 16\n %s"
             "v_imul v3, v3, 69069\n v_iadd v3, v3, v1\n v_iadd v3, v3, 1\n s_mov exec, s0\n"
             "store v3, shared[v2]\n end",
             delays ? "read_lane s1, v0, 0\n s_imul s1, s1, 0x9e3779b1\n s_shr s1, s1, 27\n"
                      "spin: s_isub s1, s1, 1\n b_ile zero, s1, spin\n"
                    : "");
    struct device_record program = take_last_command(rig);
    tiles.fragments = command_program(config->subgroup_size, command_program_get_address(program),
                                      command_program_get_vector_registers(program), 1,
                                      command_program_get_resident_groups(program), bytes);
    return tiles;
}

void tile_begin(const struct tile_rig *tiles, uint32_t x, uint32_t y)
{
    rig_add(tiles->rig, command_group_base(x, y, 0));
    rig_add(tiles->rig, tiles->clear);
    rig_add(tiles->rig, command_dispatch(1, 1, 1));
    rig_add(tiles->rig, tiles->fragments);
}

void tile_end(const struct tile_rig *tiles)
{
    rig_add(tiles->rig, tiles->store);
    rig_add(tiles->rig, command_bind(TILE_RIG_SLOT, tiles->descriptor, 1));
    rig_add(tiles->rig, command_dispatch(1, 1, 1));
    rig_add(tiles->rig, command_group_base(0, 0, 0));
}

uint32_t tile_pixel(const struct tile_rig *tiles, uint32_t x, uint32_t y)
{
    return tiles->pixels[y / 2 * 2 * DEVICE_TILE_SIZE + x / 2 * 4 + y % 2 * 2 + x % 2];
}
