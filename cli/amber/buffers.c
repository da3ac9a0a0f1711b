/* buffers.c: BUFFER and its initializers. */
#include <math.h>
#include <string.h>

#include "cli/amber/parser.h"

struct buffer *take_buffer(struct parser *parser)
{
    const char *name = lexer_word(&parser->lexer, "a buffer's name");
    struct buffer *buffer = job_find_buffer(parser->job, name);
    if (!buffer)
        fail_at(parser->lexer.place, "no buffer '%s' has been declared", name);
    return buffer;
}

void require_size(const struct buffer *buffer, struct place place)
{
    if (!buffer->initial.size)
        fail_at(place, "'%s' has no size: no pipeline draws to it, and nothing is copied to it",
                buffer->name);
}

struct buffer *take_sized_buffer(struct parser *parser)
{
    struct buffer *buffer = take_buffer(parser);
    require_size(buffer, parser->start);
    if (buffer->image && buffer->image->samples > 1)
        fail_at(parser->start, "'%s' is multisampled: resolve it first", buffer->name);
    if (buffer->image)
        APPEND(parser->settled_images, buffer);
    return buffer;
}

struct buffer *take_new_buffer(struct parser *parser)
{
    const char *name = lexer_word(&parser->lexer, "the buffer's name");
    if (job_find_buffer(parser->job, name))
        fail_at(parser->start, "there is already a buffer '%s'", name);
    return job_add_buffer(parser->job, name, parser->start);
}

static struct cursor set_item_count(struct buffer *buffer, size_t items)
{
    size_t size = items > MAX_DATA_SIZE ? SIZE_MAX : items * buffer->type->stride;
    buffer_set_size(buffer, size, buffer->place);
    return cursor_before(buffer->type, 0, size);
}

/* Amber makes a half by dropping a float's low bits, and public scripts' results rely on it. */
static void store_content(const struct heddle_type *scalar, void *to, number value,
                          struct place place)
{
    bool is_half = scalar->kind == HEDDLE_TYPE_FLOAT && scalar->size == 2;
    store_literal(scalar, to, is_half ? truncate_to_half(value) : value, place);
}

/* Values run to an END, or in a file of their own to its end. They are read twice: once to count.
 * The size in items is only a minimum: public scripts give more values than they declare. */
static void take_values(struct lexer *lexer, struct buffer *buffer, size_t items, bool until_end)
{
    size_t count = 0, wrapped = 0, per_item = value_count(buffer->type->element, 0);
    struct lexer again = *lexer;
    for (; until_end ? lexer_in_block(lexer, buffer->place) : lexer_find_word(lexer); count++)
        lexer_number(lexer);
    if (count < items * per_item)
        fail_at(buffer->place, "buffer '%s' needs %zu values, but is given %zu", buffer->name,
                items * per_item, count);
    if (count % per_item)
        fail_at(buffer->place, "buffer '%s' has %zu values, which is not a multiple of %zu",
                buffer->name, count, per_item);
    for (struct cursor at = set_item_count(buffer, count / per_item); cursor_next(&at);) {
        lexer_find_word(&again);
        number value = lexer_number(&again);
        /* Amber keeps the low bits of a channel, and public scripts' images rely on it. */
        if (buffer->image && at.scalar->size == 1 && value > UINT8_MAX && isfinite(value)) {
            if (!wrapped++)
                warn_at(again.place, "%Lg does not fit in 8 bits, so it wraps around", value);
            value = fmodl(value, UINT8_MAX + 1);
        }
        store_content(at.scalar, buffer->initial.data + at.offset, value, again.place);
    }
}

static void fill(struct buffer *buffer, size_t items, number value)
{
    struct cursor at = set_item_count(buffer, items);
    struct bytes bytes = buffer->initial;
    size_t done = buffer->type->stride;
    while (cursor_next(&at) && at.offset < done)
        store_content(at.scalar, bytes.data + at.offset, value, buffer->place);
    if (value == 0 && !signbit(value)) /* Untouched pages take no memory. */
        return;
    for (; done < bytes.size; done *= 2)
        memcpy(bytes.data + done, bytes.data, done < bytes.size - done ? done : bytes.size - done);
}

/* Integers wrap around, as their addition does. */
static void fill_series(struct buffer *buffer, size_t items, number first, number step)
{
    struct cursor at = set_item_count(buffer, items);
    const struct heddle_type *scalar = common_scalar(buffer->type);
    if (!scalar)
        fail_at(buffer->place, "SERIES_FROM needs members that all have one type");
    uint64_t bits = 0, step_bits = 0;
    store_literal(scalar, &bits, first, buffer->place);
    store_literal(scalar, &step_bits, step, buffer->place);
    if (is_packed(buffer->type) && scalar->size == 4 && scalar->kind != HEDDLE_TYPE_FLOAT) {
        uint32_t *words = (uint32_t *)buffer->initial.data;
        for (size_t i = 0; i < buffer->initial.size / 4; i++)
            words[i] = (uint32_t)(bits + i * step_bits);
        return;
    }
    for (size_t i = 0; cursor_next(&at); i++, bits += step_bits)
        if (scalar->kind == HEDDLE_TYPE_FLOAT)
            store_content(scalar, buffer->initial.data + at.offset, first + i * step,
                          buffer->place);
        else
            memcpy(buffer->initial.data + at.offset, &bits, scalar->size);
}

static void fill_from_file(struct parser *parser, struct buffer *buffer, size_t items)
{
    static const char *const forms[] = { "TEXT", "BINARY" };
    bool binary = LEXER_CHOICE(&parser->lexer, "a file type", forms);
    const char *path = take_path(parser);
    if (!binary) {
        struct lexer values = { read_text_file(path, buffer->place).data, { path, 1 } };
        take_values(&values, buffer, items, false);
        return;
    }
    buffer->initial = read_file(path, buffer->place);
    if (buffer->initial.size != items * buffer->type->stride)
        fail_at(buffer->place, "buffer '%s' needs %zu bytes, but %s has %zu", buffer->name,
                items * buffer->type->stride, path, buffer->initial.size);
}

/* Gives 0 if the statement has no size. */
static size_t take_item_count(struct lexer *lexer, struct buffer *buffer)
{
    if (lexer_accept(lexer, "SIZE"))
        return lexer_count_within(lexer, 1, MAX_DATA_SIZE, "the size");
    if (!lexer_accept(lexer, "WIDTH"))
        return 0;
    size_t width = lexer_count_within(lexer, 1, MAX_DATA_SIZE, "the width");
    lexer_expect(lexer, "HEIGHT");
    size_t height = lexer_count_within(lexer, 1, MAX_DATA_SIZE, "the height");
    APPEND(buffer->shape, height);
    APPEND(buffer->shape, width);
    if (!is_scalar(buffer->type->element))
        APPEND(buffer->shape, value_count(buffer->type->element, 0));
    return width * height;
}

void take_initializer(struct parser *parser, struct buffer *buffer, size_t items)
{
    enum { DATA, FILL, SERIES, FROM_FILE };
    static const char *const initializers[] = { "DATA", "FILL", "SERIES_FROM", "FILE" };
    struct lexer *lexer = &parser->lexer;
    size_t initializer = LEXER_CHOICE(lexer, "an initializer", initializers);
    if (initializer != DATA && !items)
        fail_at(parser->start, "%s needs a SIZE before it", initializers[initializer]);
    switch (initializer) {
    case DATA: take_values(lexer, buffer, items, true); break;
    case FILL: fill(buffer, items, lexer_number(lexer)); break;
    case FROM_FILE: fill_from_file(parser, buffer, items); break;
    default: {
        number first = lexer_number(lexer);
        lexer_expect(lexer, "INC_BY");
        fill_series(buffer, items, first, lexer_number(lexer));
    }
    }
}

void parse_buffer(struct parser *parser)
{
    static const char *const kinds[] = { "DATA_TYPE", "FORMAT" };
    struct buffer *buffer = take_new_buffer(parser);
    if (LEXER_CHOICE(&parser->lexer, "the buffer's type", kinds)) {
        take_format_buffer(parser, buffer);
        return;
    }
    take_buffer_type(parser, buffer);
    take_initializer(parser, buffer, take_item_count(&parser->lexer, buffer));
}

void parse_address(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    lexer_expect(lexer, "OF");
    struct address address = { .target = take_sized_buffer(parser) };
    if (lexer_accept(lexer, "OFFSET"))
        address.target_offset =
            lexer_count_within(lexer, 0, address.target->initial.size, "the offset");
    lexer_expect(lexer, "IN");
    struct buffer *holder = take_sized_buffer(parser);
    if (holder->image || holder->shape.count || address.target->image)
        fail_at(parser->start, "an image neither has a device address nor holds one");
    lexer_expect(lexer, "IDX");
    address.offset = lexer_count(lexer, "a byte offset");
    if (address.offset + sizeof(VkDeviceAddress) > holder->initial.size)
        fail_at(parser->start, "an address at byte %zu does not fit in the %zu bytes of '%s'",
                address.offset, holder->initial.size, holder->name);
    buffer_add_address(parser->job, holder, address, parser->start);
}
