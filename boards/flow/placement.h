/* placement.h: has nextpnr pack a design, and Heddle's own tools place and route it. */
#ifndef HEDDLE_BOARDS_FLOW_PLACEMENT_H
#define HEDDLE_BOARDS_FLOW_PLACEMENT_H

#include "boards/flow/family.h"

#define PLACEMENT_PACKED "packed.json"

struct placement_order {
    const char *const *pack; /* the command that turns the netlist into PLACEMENT_PACKED */
    const struct chip *chip;
    uint32_t seed;
    const void *database; /* as in struct placement_request; without it, nextpnr routes */
    int speed_grade;
};

/* Replaces the folder's netlist and pins with ones in which nextpnr finds every cell packed and
 * fixed to a site, and every net but the clocks routed. */
bool placement_make(const struct placement_order *order, const char *folder,
                    struct heddle_job *job);

#endif
