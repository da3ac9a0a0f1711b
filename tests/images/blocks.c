#include "tests/images/blocks.h"

#define LONG_BLOCK_WORDS 4

/* Random bits would give half of the blocks the same mode or two. */
static uint32_t first_word(VkFormat format, uint32_t block)
{
    if (format >= VK_FORMAT_BC7_UNORM_BLOCK)
        return ((random_word() << 6 | block / 8 % 64) << 1 | 1) << block % 8;
    return format >= VK_FORMAT_BC6H_UFLOAT_BLOCK ? random_word() << 5 | block % 32 : random_word();
}

struct buffer make_random_blocks(const VkImageCreateInfo *info)
{
    size_t bytes = packed_offset(info, COLOR, info->mipLevels);
    struct buffer blocks = make_buffer(bytes);
    for (size_t i = 0; i < bytes / sizeof *blocks.words; i++)
        blocks.words[i] =
            i % LONG_BLOCK_WORDS ? random_word() : first_word(info->format, i / LONG_BLOCK_WORDS);
    return blocks;
}
