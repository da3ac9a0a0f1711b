/* Block-compressed formats. The texture unit has none, so an image holds its blocks, for copies,
 * and a decoded copy in a plain format, for all else. Each write to the blocks refreshes it. */
#ifndef HEDDLE_RUNTIME_COMPRESSED_H
#define HEDDLE_RUNTIME_COMPRESSED_H

#include "compiler/library/library.h"
#include "runtime/image.h"

struct command_buffer;

#define BLOCK_SIDE LIBRARY_BLOCK_SIDE

struct compression {
    uint32_t coding;   /* LIBRARY_BC1_RGB and so on */
    enum format block; /* a plain format whose texel is one block */
    enum format decoded;
    bool is_opaque; /* the decoded format has an alpha channel that this one lacks */
};

/* NULL unless the format is one of BC1 to BC7. */
const struct compression *compression_of(VkFormat format);
/* What the texture unit reads in an image of this format; FORMAT_NONE if there is no such image. */
enum format texel_format_of(VkFormat format);

/* Fills in how a new image's decoded copies are made. */
void choose_decodings(struct image *image, const VkImageCreateInfo *info);

/* The texture unit could not see what a shader or a draw wrote to the blocks. */
static inline bool writes_blocks_through_views(VkImageUsageFlags usage)
{
    return usage & (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
}

/* Refreshes the decoded copies from `blocks`, whose first is this column and row of `level`. */
void record_decoding(struct command_buffer *commands, const struct image *image,
                     struct texels blocks, struct texels level, uint32_t column, uint32_t row);

#endif
