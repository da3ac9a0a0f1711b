#include "runtime/companion.h"

#include "runtime/library.h"

/* A wider bus takes a strip in less time than it takes to compare one. */
#define WIDEST_MEMORY_BYTES 4
#define STRIP_WORDS 32

static_assert(PICTURE_ROW_BYTES * DEVICE_PICTURE_HEIGHT == DEVICE_PICTURE_BYTES, "one video mode");

static struct span span_of_range(const struct heap_range *range)
{
    return (struct span){ range->address, range->bytes };
}

static void add_picture(struct command_buffer *commands, struct companion *companion,
                        const struct texels *texels)
{
    VkRect2D place = screen_place_of(texels);
    if (texel_bytes(texels) != sizeof(uint32_t) || place.extent.width != texels->width ||
        place.extent.height != texels->height ||
        !gpu_allocate_unmapped(commands->gpu, &companion->picture, DEVICE_PICTURE_BYTES))
        return;
    companion->first_pixel = companion->picture.address + place.offset.y * PICTURE_ROW_BYTES +
                             place.offset.x * sizeof(uint16_t);
    if (texels->width < DEVICE_PICTURE_WIDTH || texels->height < DEVICE_PICTURE_HEIGHT)
        record_fill(commands, span_of_range(&companion->picture), 0);
}

bool companion_create(struct command_buffer *commands, struct companion *companion,
                      const struct texels *texels, VkImageUsageFlags usage)
{
    const struct device *device = commands->gpu->device;
    if (!(usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) || usage & VK_IMAGE_USAGE_STORAGE_BIT ||
        device->config.memory_width_bytes > WIDEST_MEMORY_BYTES ||
        heddle_subgroup_size(&device->config) != STRIP_WORDS)
        return false;
    companion->map_columns = howmany(texels->width, PLAIN_CELL_SIDE);
    uint64_t cells = companion->map_columns * howmany(texels->height, PLAIN_CELL_SIDE);
    if (!gpu_allocate_unmapped(commands->gpu, &companion->map, cells * PLAIN_CELL_BYTES))
        return false;
    record_fill(commands, span_of_range(&companion->map), 0);
    if (device->has_screen)
        add_picture(commands, companion, texels);
    return true;
}

void companion_destroy(struct gpu *gpu, struct companion *companion)
{
    gpu_free(gpu, &companion->map);
    gpu_free(gpu, &companion->picture);
}

void record_transfer_to(struct command_buffer *commands, VkImage image)
{
    forget_companion(commands, image_from(image)->companion);
}

void forget_companion(struct command_buffer *commands, struct companion *companion)
{
    if (!companion)
        return;
    companion->picture_is_stale = true;
    record_fill(commands, span_of_range(&companion->map), 0);
}
