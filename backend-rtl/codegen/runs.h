/* runs.h: the part of register allocation that finds consecutive registers. Registers are vector
 * ones, numbered from 0. */
#pragma once

#include "backend-rtl/codegen/mir.h"

struct run_plan;

/* Gives the register in which a value would spare a move to a phi, or -1. */
typedef int run_wish(const void *allocator, uint32_t id);

struct run_plan *runs_create(struct mir_program *program, run_wish *wish, const void *allocator);

/* Reserves registers for the block's runs, off those in `avoided` if it can. The values that are
 * live at its start must have theirs. */
void runs_plan_block(struct run_plan *plan, const struct mir_block *block, uint64_t avoided);

/* Those of the free registers in which a value of that block would suit the plan best. Never none.
 */
uint64_t runs_narrow_choice(struct run_plan *plan, uint32_t id, uint64_t free);

/* Settles where the runs lie, and lists their moves, but for those of results. `free` includes the
 * sources that end here. Returns the registers whose values step aside for the instruction, or
 * whose results must move on because another call will come. */
uint64_t runs_place(const struct run_plan *plan, struct mir_run *run, uint64_t free);
