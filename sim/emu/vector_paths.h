/* vector_paths.h: the code that loops over lanes is compiled once for each set of the host's vector
 * instructions. All give the same bits. */
#ifndef HEDDLE_SIM_EMU_VECTOR_PATHS_H
#define HEDDLE_SIM_EMU_VECTOR_PATHS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct emulator;
struct emu_warp;

/* As emu_run_warp. */
typedef bool emu_runner(struct emulator *emu, struct emu_warp *warp, uint32_t limit);

/* That of the path which $HEDDLE_VECTORS names, or else of the widest that the host has. NULL, with
 * the error if there is room for one, if the host has no path of that name. */
emu_runner *emu_choose_runner(char *error, size_t error_size);

emu_runner emu_run_warp_baseline, emu_run_warp_avx2, emu_run_warp_avx512;

#endif
