/* mirror.h: a copy of the board's memory on the host, which the driver and applications map.
 *
 * A second copy holds what the board is known to have. What differs between the two was written by
 * the host, and is uploaded. What differs between the second and the board was written by the core,
 * and is merged in, so other threads may write neighbouring bytes at any time. */
#ifndef HEDDLE_BOARDS_MIRROR_H
#define HEDDLE_BOARDS_MIRROR_H

#include <stdatomic.h>

#include "boards/serial/link.h"

#define MIRROR_BLOCK_BYTES LINK_PAGE_BYTES

struct mirror {
    uint8_t *mapped, *known, *fetched;
    uint32_t bytes;
    atomic_uchar *blocks;    /* the state of each */
    atomic_uint block_limit; /* none from here on has ever been shared */
    atomic_uint used_limit;  /* nor named as private */
};

/* mirror_destroy must follow even if this fails. */
bool mirror_create(struct mirror *mirror, uint32_t bytes);
void mirror_destroy(struct mirror *mirror);

/* As device_ops.share, from any thread. */
void mirror_share(struct mirror *mirror, uint32_t address, uint32_t bytes, bool shared);
bool mirror_is_shared(const struct mirror *mirror, uint32_t address, size_t bytes);

/* The board's memory is in doubt, so the next upload sends all that is shared. */
void mirror_distrust_board(struct mirror *mirror);

/* These set the link's error. The first needs an idle core. The second asks once whether a submit
 * has finished, and if so reads back what it wrote. */
bool mirror_upload(struct mirror *mirror, struct link *link);
bool mirror_poll(struct mirror *mirror, struct link *link, unsigned page_shift, bool *finished);
/* What the submit has written so far, even if it still runs. */
bool mirror_read_back(struct mirror *mirror, struct link *link, unsigned page_shift);

/* The page shift with which to submit. */
unsigned mirror_page_shift(const struct mirror *mirror);

#endif
