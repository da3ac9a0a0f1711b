/* What it costs to fill a texture of 128x128 texels from a buffer, in each compressed format. */
#include <stdio.h>

#include "tests/drawing/harness.h"
#include "tests/images/blocks.h"

#define SIDE 128

static const struct row {
    const char *name;
    VkFormat format;
} rows[] = {
    { "RGBA8", VK_FORMAT_R8G8B8A8_UNORM },   { "BC1", VK_FORMAT_BC1_RGBA_UNORM_BLOCK },
    { "BC2", VK_FORMAT_BC2_UNORM_BLOCK },    { "BC3", VK_FORMAT_BC3_UNORM_BLOCK },
    { "BC4", VK_FORMAT_BC4_UNORM_BLOCK },    { "BC5", VK_FORMAT_BC5_UNORM_BLOCK },
    { "BC6H", VK_FORMAT_BC6H_UFLOAT_BLOCK }, { "BC7", VK_FORMAT_BC7_UNORM_BLOCK },
};

static double ticks_per_texel(VkFormat format)
{
    VkImageCreateInfo info = image_info(VK_IMAGE_TYPE_2D, format, (VkExtent3D){ SIDE, SIDE, 1 },
                                        VK_IMAGE_USAGE_SAMPLED_BIT);
    VkCommandBuffer commands = begin();
    struct image image = make_image(commands, info);
    upload(commands, &image, COLOR, make_random_blocks(&info));
    uint64_t start = device_ticks();
    end_and_run(commands);
    return (double)(device_ticks() - start) / (SIDE * SIDE);
}

int main(void)
{
    open_instance(NULL);
    open_device(NULL);
    printf("%-6s %s for each texel\n", "format", counts_cycles() ? "cycles" : "issued");
    for (const struct row *row = rows; row < rows + LENGTH(rows); row++)
        printf("%-6s %6.2f\n", row->name, ticks_per_texel(row->format));
    return close_device(NULL) + close_instance(NULL) != 0;
}
