#include "runtime/image_transfer.h"

/* For each invocation, since starting one costs about as much as these. */
#define FEWEST_ROWS 8

struct library_box box_of(uint32_t columns, uint32_t rows)
{
    struct library_box box = { columns, rows };
    while (1U << box.log2_group_width < MIN(columns, LIBRARY_GROUP_SIZE))
        box.log2_group_width++;
    return box;
}

static void dispatch_box(struct command_buffer *commands, uint32_t resident_groups,
                         struct library_box box, uint32_t layers, uint32_t fewest_rows)
{
    /* Once the core is full, looping is cheaper than launching. */
    uint32_t groups = MAX(resident_groups / MAX(layers, 1), 1);
    uint32_t across = MIN(howmany(box.columns, LIBRARY_GROUP_SIZE), groups);
    uint32_t down = howmany(box.rows << box.log2_group_width, LIBRARY_GROUP_SIZE * fewest_rows);
    record(commands, command_dispatch(across, MIN(down, groups / MAX(across, 1)), layers));
}

void record_box_dispatch(struct command_buffer *commands, uint32_t resident_groups,
                         struct library_box box, uint32_t layers)
{
    dispatch_box(commands, resident_groups, box, layers, FEWEST_ROWS);
}

void record_slow_box_dispatch(struct command_buffer *commands, uint32_t resident_groups,
                              struct library_box box, uint32_t layers)
{
    dispatch_box(commands, resident_groups, box, layers, 1);
}

struct library_rows rows_of(const struct texels *texels, struct device_record *descriptor)
{
    uint32_t end = texel_address(texels, texels->width, texels->height - 1, texels->layers - 1);
    struct span span = { texels->address, end - texels->address };
    *descriptor = span_descriptor(span);
    return (struct library_rows){ span_offset(span), texel_bytes(texels), texels->row_pitch,
                                  texels->layer_stride };
}

void aspect_masks(enum format format, VkImageAspectFlags aspects, uint32_t masks[2])
{
    /* Stencil comes last, and any padding counts as part of it. */
    const struct format_info *info = &format_info[format];
    uint64_t stencil = info->stencil_aspect ? UINT64_MAX << info->channels[1].shift : 0;
    uint64_t depth = info->depth_aspect ? ~stencil : 0;
    uint64_t bits = (aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? depth : 0) |
                    (aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? stencil : 0);
    masks[0] = bits;
    masks[1] = info->bytes == sizeof bits ? bits >> 32 : bits;
}

enum format raw_format(enum format format)
{
    switch (format_info[format].bytes) {
    case 1: return FORMAT_R8_UINT;
    case 2: return FORMAT_R16_UINT;
    case 4: return FORMAT_R32_UINT;
    case 8: return FORMAT_R32G32_UINT;
    default: return FORMAT_R32G32B32A32_UINT;
    }
}
