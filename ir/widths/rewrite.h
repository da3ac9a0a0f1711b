/* rewrite.h: what `simplify` does to operations of 8, 16 or 64 bits. */
#pragma once

#include "ir/builder.h"

/* As ir_rewrite, once folding has failed and a constant has gone second. */
struct ir_instr *ir_rewrite_other_widths(struct ir_shader *shader, struct ir_instr *instr);
