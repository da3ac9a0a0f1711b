#include "cli/commands/outputs.h"

#include "cli/job/image.h"

enum { VALUES_PER_LINE = 8 };

/* The format is NULL if the view is no picture. */
static struct picture picture_of(const struct view *view, const char *contents)
{
    const struct buffer *buffer = view->buffer;
    if (buffer->image)
        return image_picture(buffer, contents);
    struct array values = view_values(view, contents);
    return picture_of_array(&values, buffer->format && *buffer->format->name == 'B' &&
                                         !buffer->format->packed);
}

void output_check(const struct output *output, const char *input_path)
{
    check_output_path(output->path, input_path);
    if (names_another_format(output->path))
        fail("cannot write the format of %s: save as .npy, .png or raw .bin, or use --print",
             output->path);
    const struct view *view = &output->view;
    const struct buffer *buffer = view->buffer;
    if (!buffer->initial.size || (buffer->image && buffer->image->samples > 1))
        fail("cannot save '%s': %s", view->name,
             buffer->initial.size
                 ? "it is multisampled: save what it resolves to, or use one sample"
                 : "it has no size");
    if (!has_extension(output->path, ".png"))
        return;
    if (!picture_of(view, buffer->initial.data).format ||
        (!view->shape.count && view_values(view, buffer->initial.data).shape.count == 2))
        fail("'%s' is not an image: it needs rows and columns (WIDTH and HEIGHT in a script, or "
             "zeros:ROWSxCOLUMNS), of packed RGBA words or of 1, 3 or 4 bytes or floats",
             output->view.name);
}

static struct cursor values_of(const struct view *view)
{
    return cursor_before(view->type, view->offset, view->buffer->initial.size);
}

/* A mix of types is saved as doubles, which lack some 64-bit integers. */
static void warn_of_rounding(const struct output *output, const char *contents)
{
    for (struct cursor at = values_of(&output->view); cursor_next(&at);) {
        number value = scalar_load(at.scalar, contents + at.offset);
        if (at.scalar->kind != HEDDLE_TYPE_FLOAT && value != (double)value) {
            warn_at(
                IN_FILE(output->path),
                "'%s' mixes types, so it is saved as float64, which rounds %s: save one member, "
                "or raw .bin",
                output->view.name, scalar_text(at.scalar, value));
            return;
        }
    }
}

static struct bytes encode(const struct output *output, const char *contents)
{
    const struct view *view = &output->view;
    if (has_extension(output->path, ".png"))
        return png_encode(picture_of(view, contents));
    if (has_extension(output->path, ".npy")) {
        if (!common_scalar(view->type))
            warn_of_rounding(output, contents);
        struct array values = view_values(view, contents);
        return npy_encode(&values);
    }
    bool to_the_end = runtime_array_of(view->type, &(size_t){ 0 });
    return (struct bytes){ (char *)contents + view->offset,
                           to_the_end ? view->buffer->initial.size - view->offset
                                      : view->type->size };
}

void output_save(const struct output *output, const char *contents)
{
    struct bytes file = encode(output, contents);
    write_file(output->path, file.data, file.size);
}

void print_values(const struct view *view, const char *contents)
{
    shape dimensions = view_values(view, contents).shape;
    size_t row = shape_product(dimensions, 1), index = 0;
    bool by_rows = row > 1 && row <= 2 * VALUES_PER_LINE;
    size_t per_line = by_rows ? row : VALUES_PER_LINE;
    for (struct cursor at = values_of(view); cursor_next(&at); index++) {
        if (index % per_line == 0)
            printf("%s%s%s:", index ? "\n" : "", view->name,
                   dimensions.count ? format("[%zu]", by_rows ? index / row : index) : "");
        printf(" %s", scalar_text(at.scalar, scalar_load(at.scalar, contents + at.offset)));
    }
    putchar('\n');
}

json_t *values_json(const struct view *view, const char *contents)
{
    json_t *values = json_array();
    for (struct cursor at = values_of(view); cursor_next(&at);)
        json_array_append_new(values,
                              scalar_json(at.scalar, scalar_load(at.scalar, contents + at.offset)));
    return values;
}
