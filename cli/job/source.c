#include "cli/job/source.h"

#include <math.h>
#include <string.h>

static void parse_generator(struct source *source, char *arguments)
{
    char *size = strsep(&arguments, ":");
    if (arguments && source->kind != SOURCE_RANDOM)
        fail_at(source->place, "only random takes a second number");
    source->random_limit =
        arguments ? parse_count(arguments, 0, UINT64_MAX, "the limit", source->place) : UINT64_MAX;
    source->extent_in_bytes = size && *size && size[strlen(size) - 1] == 'B';
    if (source->extent_in_bytes)
        size[strlen(size) - 1] = 0;
    for (const char *part; (part = strsep(&size, "x"));)
        APPEND(source->extent, parse_count(part, 1, MAX_DATA_SIZE, "the size", source->place));
}

struct source source_parse(const char *text, struct place place)
{
    static const char *const generators[] = { "zeros", "range", "random" };
    struct source source = { .place = place };
    char *rest = format("%s", text);
    const char *head = strsep(&rest, ":");
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (!strcmp(head, generators[i])) {
            source.kind = SOURCE_ZEROS + i;
            parse_generator(&source, rest);
            return source;
        }

    if (parse_number(duplicate(text, strcspn(text, ",")), &(number){ 0 })) {
        rest = format("%s", text);
        for (const char *part; (part = strsep(&rest, ","));)
            APPEND(source.literals, expect_number(part, place));
        source.values.count = source.literals.count;
        source.values.scalar =
            scalar_type(strchr(text, '.') ? HEDDLE_TYPE_FLOAT : HEDDLE_TYPE_INT, 4);
        return source;
    }

    source.bytes = read_file(text, place);
    if (has_extension(text, ".npy") || is_npy(source.bytes))
        source.values = npy_decode(source.bytes, text);
    else if (names_another_format(text) || has_extension(text, ".png"))
        fail_at(place, "%s is not raw data: give a .npy file, or rename it to use its bytes", text);
    else
        source.kind = SOURCE_BYTES;
    return source;
}

/* Machine code may not say what a buffer holds. The core's types are 32 bits wide. */
static const struct heddle_type *type_for_undescribed(const struct source *source)
{
    const struct heddle_type *given = source->values.scalar;
    return packed_array_type(!given             ? scalar_type(HEDDLE_TYPE_UINT, 4)
                             : given->size == 8 ? scalar_type(given->kind, 4)
                                                : given);
}

/* Whether the last dimensions, short of all of them, make groups of so many values. */
static bool has_groups_of(shape dimensions, size_t count)
{
    for (size_t first = 1; first < dimensions.count; first++)
        if (shape_product(dimensions, first) == count)
            return true;
    return false;
}

/* An array of shape (N, 4) for an array of vec3 spells out the padding. One of shape (N, 3) for an
 * array of vec4 is a mistake, even if its values would come out even. */
static void match_rows(const struct source *source, struct view *view)
{
    const struct heddle_type *type = view->type, *scalar = common_scalar(type);
    shape dimensions = source->values.shape;
    if (dimensions.count < 2 || type->kind != HEDDLE_TYPE_ARRAY)
        return;
    size_t each = value_count(type->element, 0), last = dimensions.items[dimensions.count - 1];
    if (each > 1 && has_groups_of(dimensions, each))
        return;
    if (scalar && !type->length && each * scalar->size < type->stride &&
        has_groups_of(dimensions, type->stride / scalar->size))
        view->type = packed_array_type(scalar);
    else if (each && last % each)
        fail_at(source->place, "each element of '%s' has %zu values, but the array has rows of %zu",
                view->name, each, last);
}

/* How many elements the runtime array has, if an amount is `fixed` and so many `each`. */
static size_t count_elements(const struct source *source, const struct view *view, size_t amount,
                             size_t fixed, size_t each, const char *unit)
{
    if (!each && amount != fixed)
        fail_at(source->place, "'%s' takes %zu %s, not %zu", view->name, fixed, unit, amount);
    if (each && (amount < fixed || (amount - fixed) % each))
        fail_at(source->place, "'%s' takes %sa multiple of %zu %s, not %zu", view->name,
                fixed ? format("%zu and then ", fixed) : "", each, unit, amount);
    return each ? (amount - fixed) / each : 0;
}

/* A generator's size counts an array's elements, or the values of anything of a fixed size. */
static void fit_generator(const struct source *source, struct view *view,
                          const struct heddle_type *tail)
{
    const struct heddle_type *type = view->type;
    size_t extent = shape_product(source->extent, 0), values = value_count(type, 0);
    bool counts_elements = type->element && (tail || extent == type->length);
    if (tail && !source->extent.count)
        fail_at(source->place, "'%s' has no fixed length: give one, as in zeros:1024", view->name);
    if (!tail && source->extent.count && !counts_elements && extent != values)
        fail_at(source->place, "'%s' has a fixed size of %zu values: leave the size out",
                view->name, values);
    if (source->extent.count < 2 || (tail && !counts_elements))
        return;
    FOR_EACH (dimension, source->extent)
        APPEND(view->shape, *dimension);
    if (counts_elements && value_count(type->element, 0) > 1)
        APPEND(view->shape, value_count(type->element, 0));
}

size_t source_fit(const struct source *source, struct view *view)
{
    if (!view->type)
        view->type = type_for_undescribed(source);
    match_rows(source, view);
    size_t start, elements, fixed_size = view->type->size;
    const struct heddle_type *tail = runtime_array_of(view->type, &start);
    size_t stride = tail ? tail->stride : 0, fixed_values = value_count(view->type, start);
    size_t extent = shape_product(source->extent, 0);

    if (source->kind == SOURCE_VALUES) {
        elements = count_elements(source, view, source->values.count, fixed_values,
                                  tail ? value_count(tail->element, 0) : 0, "values");
        view->shape = source->values.shape;
    } else if (source->kind == SOURCE_BYTES || source->extent_in_bytes) {
        size_t size = source->kind == SOURCE_BYTES ? source->bytes.size : extent;
        if (!tail && size > fixed_size && size - fixed_size < 16) /* a C struct's final padding */
            size = fixed_size;
        elements = count_elements(source, view, size, tail ? start : fixed_size, stride, "bytes");
    } else {
        elements = extent;
        fit_generator(source, view, tail);
    }
    if (!tail)
        return fixed_size;
    return elements > MAX_DATA_SIZE ? MAX_DATA_SIZE + 1 : start + elements * stride;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static float random_float(uint64_t bits)
{
    return (float)(bits >> 40) * 0x1p-23F - 1;
}

static number random_value(const struct source *source, const struct heddle_type *scalar,
                           uint64_t *state)
{
    uint64_t bits = next_random(state);
    if (scalar->kind == HEDDLE_TYPE_FLOAT)
        return random_float(bits);
    return source->random_limit == UINT64_MAX ? scalar_load(scalar, &bits)
                                              : bits % (source->random_limit + 1);
}

/* The same values, many times faster, for a large array of 32-bit scalars. False if it is not one,
 * or if a value might not fit. */
static bool generate_words(const struct source *source, const struct view *view, size_t size,
                           uint64_t seed)
{
    const struct heddle_type *scalar = common_scalar(view->type);
    uint64_t limit = source->random_limit;
    bool is_random = source->kind == SOURCE_RANDOM;
    if ((!is_random && source->kind != SOURCE_RANGE) || !scalar || scalar->size != 4 ||
        !is_packed(view->type) || (limit > INT32_MAX && limit != UINT64_MAX))
        return false;
    char *to = view->buffer->initial.data + view->offset;
    for (uint32_t i = 0; i < size / 4; i++) {
        uint64_t bits = is_random ? next_random(&seed) : i;
        union {
            uint32_t word;
            float real;
        } value = { (uint32_t)bits };
        if (scalar->kind == HEDDLE_TYPE_FLOAT)
            value.real = is_random ? random_float(bits) : (float)i;
        else if (limit != UINT64_MAX)
            value.word = (uint32_t)(bits % (limit + 1));
        memcpy(to + 4 * (size_t)i, &value, sizeof value);
    }
    return true;
}

void source_fill(const struct source *source, const struct view *view, size_t size, uint64_t seed)
{
    char *contents = view->buffer->initial.data;
    const struct array *values = &source->values;
    if (source->kind == SOURCE_ZEROS || generate_words(source, view, size, seed))
        return;
    bool as_it_is =
        values->data && values->scalar == common_scalar(view->type) && is_packed(view->type);
    if (source->kind == SOURCE_BYTES || as_it_is) {
        memcpy(contents + view->offset, as_it_is ? values->data : source->bytes.data, size);
        return;
    }
    struct cursor at = cursor_before(view->type, view->offset, view->offset + size);
    for (size_t i = 0; cursor_next(&at); i++) {
        number value = source->kind == SOURCE_RANGE    ? i
                       : source->kind == SOURCE_RANDOM ? random_value(source, at.scalar, &seed)
                       : source->literals.count
                           ? source->literals.items[i]
                           : scalar_load(values->scalar, values->data + i * values->scalar->size);
        scalar_store(at.scalar, contents + at.offset, value, source->place);
    }
}
