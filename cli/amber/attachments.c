/* attachments.c: what a graphics pipeline draws to. An attachment takes its size from the pipeline.
 */
#include "cli/amber/parser.h"
#include "cli/job/image.h"

/* A plain list of values has no extent until `fit` gives it the pipeline's. */
static void use_as_attachment(struct parser *parser, struct buffer *buffer)
{
    if (!buffer->image && !buffer->shape.count && buffer->format &&
        buffer->type->stride == buffer->format->size)
        buffer_set_image(parser->job, buffer, plain_image());
    use_as_image(parser, buffer);
}

bool take_attachment(struct parser *parser, struct buffer *buffer)
{
    struct lexer *lexer = &parser->lexer;
    bool color = lexer_accept(lexer, "color");
    bool depth = !color && lexer_accept(lexer, "depth_stencil");
    if (!color && !depth && !lexer_accept(lexer, "resolve"))
        return false;
    struct graphics_state *graphics = require_graphics(parser, parser->pipeline);
    use_as_attachment(parser, buffer);
    if (depth == (buffer->format->aspects == VK_IMAGE_ASPECT_COLOR_BIT))
        fail_at(parser->start, "%s is not a %s format", buffer->format->name,
                depth ? "depth or stencil" : "colour");
    struct attachment *slot = depth ? &graphics->depth_stencil : graphics->resolves;
    if (color) {
        lexer_expect(lexer, "LOCATION");
        slot =
            &graphics
                 ->colors[lexer_count_within(lexer, 0, MAX_COLOR_ATTACHMENTS - 1, "the location")];
    }
    while (!color && !depth && slot->buffer &&
           slot < &graphics->resolves[MAX_COLOR_ATTACHMENTS - 1])
        slot++;
    *slot = (struct attachment){ buffer, take_base_level(lexer, buffer) };
    return true;
}

uint32_t take_base_level(struct lexer *lexer, const struct buffer *buffer)
{
    return lexer_accept(lexer, "BASE_MIP_LEVEL")
               ? lexer_count_within(lexer, 0, buffer->image->levels - 1, "the mip level")
               : 0;
}

bool is_blank(const struct buffer *buffer)
{
    for (size_t i = 0; i < buffer->initial.size; i++)
        if (buffer->initial.data[i])
            return false;
    return true;
}

static void shape_list(struct parser *parser, const struct pipeline *pipeline,
                       struct buffer *buffer)
{
    VkExtent2D size = pipeline->graphics->size;
    struct bytes contents = buffer->initial;
    size_t pixels = contents.size / buffer->format->size;
    if (pixels != (uint64_t)size.width * size.height)
        fail_at(pipeline->place, "pipeline '%s' draws %ux%u pixels, but '%s' has %zu",
                pipeline->name, size.width, size.height, buffer->name, pixels);
    struct image image = *buffer->image;
    image.extent = (VkExtent3D){ size.width, size.height, 1 };
    buffer_set_image(parser->job, buffer, image);
    buffer->initial = contents;
}

/* An image that holds nothing yet gives up the size that it was declared with. */
static void fit(struct parser *parser, const struct pipeline *pipeline,
                struct attachment attachment)
{
    struct buffer *buffer = attachment.buffer;
    if (!buffer)
        return;
    if (!buffer->image->extent.width && buffer->initial.size)
        shape_list(parser, pipeline, buffer);
    VkExtent2D size = pipeline->graphics->size;
    struct image image = *buffer->image;
    VkExtent3D has = image_level_extent(&image, attachment.level);
    bool settled = !is_blank(buffer) || image.type != VK_IMAGE_VIEW_TYPE_2D;
    FOR_EACH (other, parser->settled_images)
        settled |= *other == buffer;
    APPEND(parser->settled_images, buffer);
    if (buffer->initial.size && image.type == VK_IMAGE_VIEW_TYPE_2D && has.width == size.width &&
        has.height == size.height)
        return;
    if (settled)
        fail_at(pipeline->place,
                "pipeline '%s' draws %ux%u pixels, but '%s' is a %s image of %ux%u", pipeline->name,
                size.width, size.height, buffer->name, view_type_name(image.type), has.width,
                has.height);
    if ((uint64_t)(size.width | size.height) << attachment.level > UINT32_MAX)
        fail_at(pipeline->place, "'%s' is over the limit of 1 GiB", buffer->name);
    image.extent =
        (VkExtent3D){ size.width << attachment.level, size.height << attachment.level, 1 };
    buffer_set_image(parser->job, buffer, image);
}

static void check_samples(const struct pipeline *pipeline)
{
    const struct graphics_state *graphics = pipeline->graphics;
    const struct buffer *first = graphics->depth_stencil.buffer;
    const struct attachment *resolve = graphics->resolves;
    for (size_t i = 0; i < MAX_COLOR_ATTACHMENTS; i++) {
        const struct buffer *color = graphics->colors[i].buffer;
        if (!color)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (graphics->colors[earlier].buffer == color)
                fail_at(pipeline->place, "'%s' is bound at two locations", color->name);
        first = first ? first : color;
        if (color->image->samples != first->image->samples)
            fail_at(pipeline->place, "'%s' and '%s' differ in their samples", first->name,
                    color->name);
        const struct buffer *target = resolve++->buffer;
        if (target && (color->image->samples == 1 || target->image->samples > 1 ||
                       target->format != color->format))
            fail_at(pipeline->place,
                    "'%s' cannot be resolved to '%s', which must have its format "
                    "and be the only one with one sample",
                    color->name, target->name);
    }
}

void fit_attachments(struct parser *parser, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < MAX_COLOR_ATTACHMENTS; i++) {
        fit(parser, pipeline, pipeline->graphics->colors[i]);
        fit(parser, pipeline, pipeline->graphics->resolves[i]);
    }
    fit(parser, pipeline, pipeline->graphics->depth_stencil);
    check_samples(pipeline);
}

static struct attachment default_attachment(struct parser *parser, const char *name,
                                            VkFormat pixels, uint32_t samples)
{
    struct image image = plain_image();
    image.samples = samples;
    const struct pixel_format *wanted = format_numbered(pixels);
    struct buffer *buffer = job_find_buffer(parser->job, name);
    if (!buffer)
        buffer = job_add_image(parser->job, name, wanted, image, parser->start);
    use_as_image(parser, buffer);
    if (!(buffer->format->aspects & wanted->aspects))
        fail_at(parser->start, "'%s' is the default attachment, but is %s", name,
                buffer->format->name);
    return (struct attachment){ buffer };
}

const struct buffer *complete_attachments(struct parser *parser, const struct pipeline *pipeline)
{
    struct graphics_state *graphics = pipeline->graphics;
    bool needs_depth = (graphics->tests.depthTestEnable || graphics->tests.stencilTestEnable) &&
                       !graphics->depth_stencil.buffer;
    size_t first = 0;
    while (first < MAX_COLOR_ATTACHMENTS && !graphics->colors[first].buffer)
        first++;
    const struct buffer *depth = graphics->depth_stencil.buffer;
    const struct buffer *given =
        first < MAX_COLOR_ATTACHMENTS ? graphics->colors[first].buffer : depth;
    uint32_t samples = given ? given->image->samples : 1;
    if (needs_depth)
        graphics->depth_stencil =
            default_attachment(parser, "depth_buffer", VK_FORMAT_D32_SFLOAT_S8_UINT, samples);
    if (first == MAX_COLOR_ATTACHMENTS)
        graphics->colors[0] =
            default_attachment(parser, "framebuffer", VK_FORMAT_B8G8R8A8_UNORM, samples);
    if (needs_depth || first == MAX_COLOR_ATTACHMENTS)
        fit_attachments(parser, pipeline);
    return graphics->resolves[0].buffer ? graphics->resolves[0].buffer
                                        : graphics->colors[first % MAX_COLOR_ATTACHMENTS].buffer;
}
