#include "boards/design.h"

#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/rtl_sources.h"
#include "backend-rtl/isa/isa.h"
#include "boards/fail.h"
#include "boards/serial/protocol.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static const char *const shared_sources[] = {
    "system_pkg.sv",
    "link/bit_timer.sv",
    "link/uart_receiver.sv",
    "link/uart_transmitter.sv",
    "link/frame_receiver.sv",
    "link/frame_transmitter.sv",
    "link/link_server.sv",
    "link/write_tracker.sv",
    "memory/memory_arbiter.sv",
    "memory/bram_memory.sv",
    "memory/sdram_calibration.sv",
    "memory/sdram_capture.sv",
    "memory/sdram_controller.sv",
    "memory/sdram_pins.sv",
    "memory/sdram_upkeep.sv",
    "video/scanout.sv",
    "video/tmds_encoder.sv",
    "video/video_timing.sv",
    "video/video_unit.sv",
    "heddle_system.sv",
};

/* Each family has its own version of these, in a folder of its name. */
static const char *const family_sources[] = { "board_clock.sv", "sdram_cells.sv" };

static void write_identity(FILE *out, const struct heddle_board *board)
{
    struct link_identity identity = { LINK_VERSION,
                                      board->clock_hz,
                                      ISA_HASH,
                                      .memory_is_bram = board->memory_is_bram,
                                      .has_video = board->has_video,
                                      .config = board->config };
    identity.config.tuning = (struct heddle_tuning){ 0 };
    memcpy(identity.board, board->name, strnlen(board->name, sizeof identity.board - 1));

    uint8_t bytes[LINK_IDENTITY_BYTES];
    memcpy(bytes, &identity, sizeof bytes);
    fprintf(out, "  localparam logic [%zu:0][7:0] IDENTITY = %zu'h", sizeof bytes - 1,
            8 * sizeof bytes);
    for (size_t i = sizeof bytes; i--;)
        fprintf(out, "%02x", bytes[i]);
    fputs(";\n", out);
}

char *board_package(const struct heddle_board *board)
{
#define NAME_CONSTANT(name, value) { #name, name },
    const struct {
        const char *name;
        uint32_t value;
    } constants[] = { { "OSCILLATOR_MHZ", board->oscillator_mhz },
                      { "PLL_INPUT_DIVIDER", board->pll.input_divider },
                      { "PLL_MULTIPLIER", board->pll.multiplier },
                      { "PLL_OUTPUT_DIVIDER", board->pll.output_divider },
                      { "CLOCK_HZ", board->clock_hz },
                      { "BAUD", board->baud },
                      { "MEMORY_ADDRESS_BITS", __builtin_ctz(board->config.memory_bytes) },
                      { "MEMORY_IS_BRAM", board->memory_is_bram },
                      { "HAS_VIDEO", board->has_video },
                      { "VIDEO_WIDTH", HEDDLE_SCREEN_WIDTH },
                      { "VIDEO_HEIGHT", HEDDLE_SCREEN_HEIGHT },
                      { "SDRAM_DATA_BITS", board->sdram.data_bits },
                      { "SDRAM_ROW_BITS", board->sdram.row_bits },
                      { "SDRAM_COLUMN_BITS", board->sdram.column_bits },
                      { "SDRAM_TRCD_NS", board->sdram.trcd_ns },
                      { "SDRAM_TRP_NS", board->sdram.trp_ns },
                      { "SDRAM_TRAS_NS", board->sdram.tras_ns },
                      { "SDRAM_TRC_NS", board->sdram.trc_ns },
                      { "SDRAM_REFRESH_NS", board->sdram.refresh_ns },
                      { "SDRAM_POWER_UP_NS", board->sdram.power_up_ns },
                      LINK_CONSTANTS(NAME_CONSTANT) };

    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("// Generated from a board's description.\n/* verilator lint_off UNUSEDPARAM */\n"
          "package heddle_board_pkg;\n",
          out);
    for (size_t i = 0; i < LENGTH(constants); i++)
        fprintf(out, "  localparam int %s = %u;\n", constants[i].name, constants[i].value);
    write_identity(out, board);
    fputs("endpackage\n/* verilator lint_on UNUSEDPARAM */\n", out);
    fclose(out);
    return text;
}

static bool add_path(char ***end, const char *root, const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s%s%s", root, folder, *folder ? "/" : "", name) < 0)
        return false;
    *(*end)++ = path;
    return true;
}

char **board_sources(const struct heddle_board *board, char *error, size_t error_size)
{
    char **paths = calloc(LENGTH(shared_sources) + LENGTH(family_sources) + 3, sizeof *paths);
    char **end = paths, *root = rtl_data_path("boards/rtl");
    bool good = paths && root;
    for (size_t i = 0; good && i < LENGTH(shared_sources); i++)
        good = add_path(&end, root, "", shared_sources[i]);
    for (size_t i = 0; good && i < LENGTH(family_sources); i++)
        good = add_path(&end, root, board->family, family_sources[i]);
    if (good && !strcmp(board->family, "ecp5"))
        good = add_path(&end, root, board->family, "video_pins.sv");
    free(root);
    if (good && (*end = strdup(board->top)))
        return paths;
    rtl_sources_free(paths);
    fail(error, error_size, "out of memory");
    return NULL;
}
