/* routing.h: Layer, ViewportIndex and ViewIndex, which say where a primitive goes. */
#pragma once

#include "compiler/stages/fragment.h"

/* Notes in the chain's links which of the three vary. */
void link_routes(struct stage_chain *chain, enum ir_stage last);
/* The present values of the first two, as bits of VERTEX_STATUS. */
struct ir_instr *route_status(struct lowering *l);
/* For the stages before set-up. */
struct ir_instr *stage_view_index(struct lowering *l);

/* The layer of the attachments, which with multiview is the view. NULL if it is always 0. */
struct ir_instr *attachment_layer(struct fragment *f);
/* The value of one of the three built-ins. */
struct ir_instr *fragment_route(struct fragment *f, uint32_t builtin);
/* In bytes, of the fragment_parameters of the primitive's viewport. NULL if it is always 0. */
struct ir_instr *viewport_offset(struct fragment *f);
