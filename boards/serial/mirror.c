#include "boards/serial/mirror.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAP_PAGES (8 * LINK_MAP_BYTES)
#define MAP_UNITS (LINK_MAP_BYTES / LINK_UNIT_BYTES)

/* A submit writes about this many separate places, each of which costs up to a page too much. */
#define USUAL_WRITTEN_RANGES 4

/* A map of this size crosses the line within the delay of a USB bridge. */
#define SHORT_MAP_UNITS 16

enum block_state {
    BLOCK_PRIVATE, /* the host does not look at it */
    BLOCK_UNKNOWN, /* shared, but the board may hold anything */
    BLOCK_KNOWN,
};

/* Neighbouring pieces, joined before they cross the link. */
struct span {
    uint32_t start, end;
};

bool mirror_create(struct mirror *mirror, uint32_t bytes)
{
    /* Untouched pages cost nothing. Vulkan wants mappings aligned to 64 bytes. */
    *mirror = (struct mirror){
        .mapped = aligned_alloc(MIRROR_BLOCK_BYTES, bytes),
        .known = malloc(bytes),
        .fetched = malloc(bytes),
        .bytes = bytes,
        .blocks = calloc(bytes / MIRROR_BLOCK_BYTES, sizeof *mirror->blocks),
    };
    return mirror->mapped && mirror->known && mirror->fetched && mirror->blocks;
}

void mirror_destroy(struct mirror *mirror)
{
    free(mirror->mapped);
    free(mirror->known);
    free(mirror->fetched);
    free(mirror->blocks);
}

static void raise_limit(atomic_uint *limit, unsigned end)
{
    unsigned old = *limit;
    while (old < end && !atomic_compare_exchange_weak(limit, &old, end))
        ;
}

void mirror_share(struct mirror *mirror, uint32_t address, uint32_t bytes, bool shared)
{
    uint32_t end = (address + bytes) / MIRROR_BLOCK_BYTES;
    assert(!((address | bytes) % MIRROR_BLOCK_BYTES) && (uint64_t)address + bytes <= mirror->bytes);
    if (shared) {
        memset(mirror->mapped + address, 0, bytes); /* zeros cross the link for almost nothing */
        raise_limit(&mirror->block_limit, end);
    }
    raise_limit(&mirror->used_limit, end);
    for (uint32_t block = address / MIRROR_BLOCK_BYTES; block < end; block++)
        mirror->blocks[block] = shared ? BLOCK_UNKNOWN : BLOCK_PRIVATE;
}

bool mirror_is_shared(const struct mirror *mirror, uint32_t address, size_t bytes)
{
    if (address > mirror->bytes || bytes > mirror->bytes - address)
        return false;
    for (size_t i = address / MIRROR_BLOCK_BYTES; i * MIRROR_BLOCK_BYTES < address + bytes; i++) {
        if (mirror->blocks[i] == BLOCK_PRIVATE)
            return false;
    }
    return true;
}

/* False if the block was in another state, which other threads may change at any time. */
static bool change_state(struct mirror *mirror, uint32_t block, unsigned char from,
                         unsigned char to)
{
    return mirror->blocks[block] == from &&
           atomic_compare_exchange_strong(&mirror->blocks[block], &from, to);
}

void mirror_distrust_board(struct mirror *mirror)
{
    for (uint32_t block = 0; block < mirror->block_limit; block++)
        change_state(mirror, block, BLOCK_KNOWN, BLOCK_UNKNOWN);
}

/* Adds a piece to the span. If they do not touch, returns the old span, now complete. */
static struct span extend(struct span *span, uint32_t address, uint32_t bytes)
{
    struct span complete = { 0 };
    if (span->end != address) {
        complete = *span;
        span->start = address;
    }
    span->end = address + bytes;
    return complete;
}

static bool send_span(const struct mirror *mirror, struct link *link, struct span span)
{
    return link_start_write(link, span.start, mirror->known + span.start, span.end - span.start);
}

bool mirror_upload(struct mirror *mirror, struct link *link)
{
    struct span span = { 0 };
    for (uint32_t block = 0, limit = mirror->block_limit; block < limit; block++) {
        uint32_t start = block * MIRROR_BLOCK_BYTES;
        bool whole = change_state(mirror, block, BLOCK_UNKNOWN, BLOCK_KNOWN);
        if (!whole && (mirror->blocks[block] != BLOCK_KNOWN ||
                       !memcmp(mirror->mapped + start, mirror->known + start, MIRROR_BLOCK_BYTES)))
            continue;
        for (uint32_t at = start; at < start + MIRROR_BLOCK_BYTES; at += LINK_UNIT_BYTES) {
            if (!whole && !memcmp(mirror->mapped + at, mirror->known + at, LINK_UNIT_BYTES))
                continue;
            memcpy(mirror->known + at, mirror->mapped + at, LINK_UNIT_BYTES);
            if (!send_span(mirror, link, extend(&span, at, LINK_UNIT_BYTES)))
                return false;
        }
    }
    return send_span(mirror, link, span) && link_finish(link);
}

unsigned mirror_page_shift(const struct mirror *mirror)
{
    unsigned shift = 0, shared_blocks = 0;
    for (uint32_t block = 0, limit = mirror->block_limit; block < limit; block++)
        shared_blocks += mirror->blocks[block] != BLOCK_PRIVATE;
    /* The map must reach past all memory in use, or private pages would wrap onto shared ones.
     * Smaller pages save reading their unwritten parts, but lengthen the map. */
    while (
        shift < LINK_MAX_PAGE_SHIFT &&
        (mirror->used_limit > (unsigned)MAP_PAGES << shift ||
         (shared_blocks >> shift) / 8 > (unsigned)USUAL_WRITTEN_RANGES * LINK_PAGE_BYTES << shift))
        shift++;
    return shift;
}

static bool was_written(const struct mirror *mirror, const uint8_t *map, unsigned page_shift,
                        uint32_t block)
{
    uint32_t page = (block >> page_shift) % MAP_PAGES;
    return map[page / 8] >> page % 8 & 1 && mirror->blocks[block] == BLOCK_KNOWN;
}

static bool fetch_map_span(struct link *link, uint8_t *map, struct span span)
{
    return link_start_read(link, LINK_READ_MAP, span.start, map + span.start,
                           span.end - span.start);
}

/* Marks the units of the map that cover shared memory, and counts them. */
static unsigned choose_map_units(const struct mirror *mirror, unsigned page_shift, uint32_t limit,
                                 bool wanted[MAP_UNITS])
{
    unsigned count = 0;
    for (uint32_t block = 0; block < limit; block++) {
        bool *unit = &wanted[(block >> page_shift) % MAP_PAGES / 8 / LINK_UNIT_BYTES];
        if (!*unit && mirror->blocks[block] == BLOCK_KNOWN) {
            *unit = true;
            count++;
        }
    }
    return count;
}

static bool fetch_map(struct link *link, const bool wanted[MAP_UNITS], uint8_t map[LINK_MAP_BYTES])
{
    struct span span = { 0 };
    for (uint32_t at = 0; at < LINK_MAP_BYTES; at += LINK_UNIT_BYTES) {
        if (wanted[at / LINK_UNIT_BYTES] &&
            !fetch_map_span(link, map, extend(&span, at, LINK_UNIT_BYTES)))
            return false;
    }
    return fetch_map_span(link, map, span) && link_finish(link);
}

static bool fetch_span(const struct mirror *mirror, struct link *link, struct span span)
{
    return link_start_read(link, LINK_READ, span.start, mirror->fetched + span.start,
                           span.end - span.start);
}

static void merge_block(struct mirror *mirror, uint32_t block)
{
    for (uint32_t at = block * MIRROR_BLOCK_BYTES; at < (block + 1) * MIRROR_BLOCK_BYTES; at++) {
        if (mirror->fetched[at] != mirror->known[at])
            mirror->mapped[at] = mirror->known[at] = mirror->fetched[at];
    }
}

static bool read_back(struct mirror *mirror, struct link *link, const uint8_t *map,
                      unsigned page_shift, uint32_t limit)
{
    struct span span = { 0 };
    for (uint32_t block = 0; block < limit; block++) {
        if (was_written(mirror, map, page_shift, block) &&
            !fetch_span(mirror, link,
                        extend(&span, block * MIRROR_BLOCK_BYTES, MIRROR_BLOCK_BYTES)))
            return false;
    }
    if (!fetch_span(mirror, link, span) || !link_finish(link))
        return false;
    for (uint32_t block = 0; block < limit; block++) {
        if (was_written(mirror, map, page_shift, block))
            merge_block(mirror, block);
    }
    return true;
}

bool mirror_read_back(struct mirror *mirror, struct link *link, unsigned page_shift)
{
    uint8_t map[LINK_MAP_BYTES] = { 0 };
    bool wanted[MAP_UNITS] = { 0 };
    uint32_t limit = mirror->block_limit;
    choose_map_units(mirror, page_shift, limit, wanted);
    return fetch_map(link, wanted, map) && read_back(mirror, link, map, page_shift, limit);
}

/* Every reply tells whether the core is busy, so asking for a short map saves a round trip. */
bool mirror_poll(struct mirror *mirror, struct link *link, unsigned page_shift, bool *finished)
{
    uint8_t map[LINK_MAP_BYTES] = { 0 };
    bool wanted[MAP_UNITS] = { 0 };
    uint32_t limit = mirror->block_limit;
    unsigned units = choose_map_units(mirror, page_shift, limit, wanted);
    uint64_t busy_replies = link->busy_replies;
    if ((!units || units > SHORT_MAP_UNITS) &&
        !link_call(link, (struct link_request){ .header.operation = LINK_READ }))
        return false;
    if (link->busy_replies == busy_replies && !fetch_map(link, wanted, map))
        return false;
    *finished = link->busy_replies == busy_replies;
    return !*finished || read_back(mirror, link, map, page_shift, limit);
}
