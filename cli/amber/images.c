/* images.c: IMAGE, BUFFER with a FORMAT, and SAMPLER. */
#include <string.h>

#include "cli/amber/parser.h"
#include "cli/job/image.h"

const char *const compare_op_names[] = {
    "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"
};

const struct pixel_format *take_format(struct parser *parser)
{
    const char *name = lexer_word(&parser->lexer, "a format");
    const struct pixel_format *found = format_named(name);
    if (!found)
        fail_at(parser->lexer.place, "'%s' is not a format such as R8G8B8A8_UNORM", name);
    return found;
}

void require_format(const struct parser *parser, const struct buffer *buffer)
{
    if (!buffer->format)
        fail_at(parser->start,
                "'%s' has no format: its type must be a scalar, a vector or a format",
                buffer->name);
}

static bool take_levels_or_samples(struct lexer *lexer, struct image *image)
{
    if (lexer_accept(lexer, "MIP_LEVELS")) {
        image->levels = lexer_count_within(lexer, 1, 32, "the number of mip levels");
    } else if (lexer_accept(lexer, "SAMPLES")) {
        image->samples = lexer_count_within(lexer, 1, 64, "the number of samples");
        if (image->samples & (image->samples - 1))
            fail_at(lexer->place, "the number of samples must be a power of two");
    } else {
        return false;
    }
    if (image->levels > 1 && image->samples > 1)
        fail_at(lexer->place, "a multisampled image cannot have mip levels");
    return true;
}

/* Vulkan cannot copy to a multisampled image. */
static void require_blank_samples(const struct parser *parser, const struct buffer *buffer)
{
    if (buffer->image->samples > 1 && !is_blank(buffer))
        fail_at(parser->start,
                "'%s' is multisampled, so it starts as zeros: clear it or draw to it",
                buffer->name);
}

void take_format_buffer(struct parser *parser, struct buffer *buffer)
{
    struct image image = plain_image();
    struct picture picture = { 0 };
    buffer->format = take_format(parser);
    while (take_levels_or_samples(&parser->lexer, &image))
        ;
    if (lexer_accept(&parser->lexer, "FILE")) {
        lexer_expect(&parser->lexer, "PNG");
        const char *path = take_path(parser);
        picture = picture_convert(png_decode(read_file(path, buffer->place), path), buffer->format);
        image.extent = (VkExtent3D){ picture.width, picture.height, 1 };
    }
    while (take_levels_or_samples(&parser->lexer, &image))
        ;
    buffer_set_image(parser->job, buffer, image);
    if (picture.pixels)
        memcpy(buffer->initial.data, picture.pixels, buffer->initial.size);
    require_blank_samples(parser, buffer);
}

static bool take_shape(struct lexer *lexer, struct image *image)
{
    /* In the order of VkImageViewType. */
    static const char *const dimensions[] = { "DIM_1D", "DIM_2D", "DIM_3D" };
    static const char *const axes[] = { "WIDTH", "HEIGHT", "DEPTH" };
    uint32_t *sizes[] = { &image->extent.width, &image->extent.height, &image->extent.depth };
    for (int i = 0; i < 3; i++)
        if (lexer_accept(lexer, dimensions[i])) {
            image->type = i;
            return true;
        } else if (lexer_accept(lexer, axes[i])) {
            *sizes[i] = lexer_count_within(lexer, 1, MAX_DATA_SIZE, axes[i]);
            return true;
        }
    return take_levels_or_samples(lexer, image);
}

void parse_image(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct buffer *buffer = take_new_buffer(parser);
    struct image image = plain_image();
    VkExtent3D *extent = &image.extent;
    *extent = (VkExtent3D){ 0 };
    for (bool more = true; more;)
        if (lexer_accept(lexer, "FORMAT"))
            buffer->format = take_format(parser);
        else if (lexer_accept(lexer, "DATA_TYPE"))
            take_buffer_type(parser, buffer);
        else
            more = take_shape(lexer, &image);
    require_format(parser, buffer);
    bool has_rows = image.type != VK_IMAGE_VIEW_TYPE_1D,
         has_slices = image.type == VK_IMAGE_VIEW_TYPE_3D;
    extent->height += !has_rows && !extent->height;
    extent->depth += !has_slices && !extent->depth;
    if (!extent->width || !extent->height || !extent->depth || (!has_rows && extent->height > 1) ||
        (!has_slices && extent->depth > 1))
        fail_at(parser->start, "a %s image takes %s", view_type_name(image.type),
                has_slices ? "a WIDTH, a HEIGHT and a DEPTH"
                : has_rows ? "a WIDTH and a HEIGHT"
                           : "only a WIDTH");
    buffer_set_image(parser->job, buffer, image);
    size_t size = buffer->initial.size;
    if (!lexer_at_line_end(lexer))
        take_initializer(parser, buffer, size / buffer->type->stride);
    require_blank_samples(parser, buffer);
    if (buffer->initial.size != size)
        fail_at(parser->start, "image '%s' has %zu pixels, but is given %zu", buffer->name,
                size / buffer->type->stride, buffer->initial.size / buffer->type->stride);
}

void use_as_image(struct parser *parser, struct buffer *buffer)
{
    require_format(parser, buffer);
    if (buffer->image)
        return;
    if (!buffer->shape.count || buffer->type->stride != buffer->format->size ||
        shape_product(buffer->shape, 0) != value_count(buffer->type, buffer->initial.size))
        fail_at(parser->start, "'%s' is not an image: declare it with IMAGE or FORMAT",
                buffer->name);
    struct image image = plain_image();
    image.extent =
        (VkExtent3D){ (uint32_t)buffer->shape.items[1], (uint32_t)buffer->shape.items[0], 1 };
    struct bytes contents = buffer->initial;
    buffer_set_image(parser->job, buffer, image);
    buffer->initial = contents;
}

static const struct named_sampler *find_sampler(const struct parser *parser, const char *name)
{
    FOR_EACH (sampler, parser->samplers)
        if (!strcmp(sampler->name, name))
            return sampler;
    return NULL;
}

const VkSamplerCreateInfo *take_sampler(struct parser *parser)
{
    const char *name = lexer_word(&parser->lexer, "a sampler's name");
    const struct named_sampler *sampler = find_sampler(parser, name);
    if (!sampler)
        fail_at(parser->lexer.place, "no sampler '%s' has been declared", name);
    return sampler->info;
}

static VkSamplerAddressMode take_address_mode(struct parser *parser)
{
    static const char *const modes[] = { "repeat", "mirrored_repeat", "clamp_to_edge",
                                         "clamp_to_border", "mirrored_clamp_to_edge" };
    VkSamplerAddressMode mode = LEXER_CHOICE(&parser->lexer, "an address mode", modes);
    if (mode == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE)
        APPEND(parser->job->requirements,
               (struct requirement){ REQUIRE_DEVICE_EXTENSION,
                                     VK_KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE_EXTENSION_NAME,
                                     parser->lexer.place });
    return mode;
}

/* Lists of names are in the order of Vulkan's values. */
static void take_sampler_setting(struct parser *parser, VkSamplerCreateInfo *info)
{
    enum { MAG, MIN, U, V, W, BORDER, MIN_LOD, MAX_LOD, NORMALIZED, UNNORMALIZED, COMPARE, OP };
    static const char *const settings[] = {
        "MAG_FILTER",        "MIN_FILTER",          "ADDRESS_MODE_U", "ADDRESS_MODE_V",
        "ADDRESS_MODE_W",    "BORDER_COLOR",        "MIN_LOD",        "MAX_LOD",
        "NORMALIZED_COORDS", "UNNORMALIZED_COORDS", "COMPARE",        "COMPARE_OP",
    };
    static const char *const filters[] = { "nearest", "linear" };
    static const char *const borders[] = { "float_transparent_black", "int_transparent_black",
                                           "float_opaque_black",      "int_opaque_black",
                                           "float_opaque_white",      "int_opaque_white" };
    struct lexer *lexer = &parser->lexer;
    switch (LEXER_CHOICE(lexer, "a sampler setting", settings)) {
    case MAG: info->magFilter = LEXER_CHOICE(lexer, "a filter", filters); break;
    case MIN: info->minFilter = LEXER_CHOICE(lexer, "a filter", filters); break;
    case U: info->addressModeU = take_address_mode(parser); break;
    case V: info->addressModeV = take_address_mode(parser); break;
    case W: info->addressModeW = take_address_mode(parser); break;
    case BORDER: info->borderColor = LEXER_CHOICE(lexer, "a border colour", borders); break;
    case MIN_LOD: info->minLod = lexer_float(lexer); break;
    case MAX_LOD: info->maxLod = lexer_float(lexer); break;
    case NORMALIZED: info->unnormalizedCoordinates = false; break;
    case UNNORMALIZED: info->unnormalizedCoordinates = true; break;
    case COMPARE: info->compareEnable = lexer_switch(lexer); break;
    default: info->compareOp = LEXER_CHOICE(lexer, "a comparison", compare_op_names);
    }
}

void parse_sampler(struct parser *parser)
{
    const char *name = lexer_word(&parser->lexer, "the sampler's name");
    if (find_sampler(parser, name))
        fail_at(parser->start, "there is already a sampler '%s'", name);
    VkSamplerCreateInfo info = { VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 1 };
    while (!lexer_at_line_end(&parser->lexer))
        take_sampler_setting(parser, &info);
    if (info.unnormalizedCoordinates)
        info.minLod = info.maxLod = 0;
    if (info.minLod > info.maxLod)
        fail_at(parser->start, "MIN_LOD is above MAX_LOD, which is %g", info.maxLod);
    APPEND(parser->samplers, (struct named_sampler){ name, duplicate(&info, sizeof info) });
}
