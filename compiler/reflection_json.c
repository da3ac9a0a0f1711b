/* reflection_json.c: reflection as JSON, written by hand because the library links only libc.
 * Each item of a top-level list takes one line. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/names.h"
#include "heddle/compiler.h"
#include "ir/arith.h"

/* The length of the well-formed UTF-8 sequence of several bytes at `s`, or 0. */
static int sequence_length(const unsigned char *s)
{
    static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    int length = s[0] < 0xc0 || s[0] >= 0xf8 ? 0 : s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
    uint32_t code = s[0] & 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (s[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

/* Names come from the module, so they may hold any bytes. */
static void put_string(FILE *out, const char *prefix, const char *text)
{
    fprintf(out, "%s\"", prefix);
    for (const unsigned char *s = (const unsigned char *)text; *s; s++) {
        if (*s >= 0x80) {
            int length = sequence_length(s);
            fprintf(out, "%.*s", length ? length : 6, length ? (const char *)s : "\\ufffd");
            s += length ? length - 1 : 0;
        } else if (*s < ' ' || *s == '"' || *s == '\\' || *s == 0x7f) {
            fprintf(out, "\\u%04x", *s);
        } else {
            fputc(*s, out);
        }
    }
    fputc('"', out);
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static const char *const kinds[] = { "bool",   "int",    "uint",  "float",
                                     "vector", "matrix", "array", "struct" };

static void put_type(FILE *out, const char *prefix, const struct heddle_type *type)
{
    fprintf(out, "%s{\"kind\": \"%s\", \"size\": %u", prefix, kinds[type->kind], type->size);
    if (type->kind == HEDDLE_TYPE_STRUCT) {
        put_string(out, ", \"name\": ", type->name);
        fputs(", \"members\": [", out);
        for (uint32_t i = 0; i < type->length; i++) {
            put_string(out, i ? ", {\"name\": " : "{\"name\": ", type->members[i].name);
            fprintf(out, ", \"offset\": %u", type->members[i].offset);
            put_type(out, ", \"type\": ", type->members[i].type);
            fputc('}', out);
        }
        fputc(']', out);
    } else if (type->element) {
        fprintf(out, ", \"length\": %u, \"stride\": %u", type->length, type->stride);
        put_type(out, ", \"element\": ", type->element);
    } else if (type->pointee) {
        put_type(out, ", \"pointee\": ", type->pointee);
    }
    fputc('}', out);
}

static void put_entry_point(FILE *out, const void *item)
{
    const struct heddle_entry_point *entry = item;
    put_string(out, "\"name\": ", entry->name);
    put_string(out, ", \"stage\": ", stage_name(entry->stage));
}

static void put_image(FILE *out, const struct heddle_image_type *image)
{
    static const char *const dimensions[] = {
        "1d", "2d", "3d", "cube", "rect", "buffer", "subpass"
    };
    fprintf(out, ", \"image\": {\"dimension\": \"%s\", \"arrayed\": %s, \"multisampled\": %s",
            dimensions[image->dimension], boolean(image->arrayed), boolean(image->multisampled));
    fprintf(out, ", \"depth\": %s, \"texel\": \"%s\", \"format\": %u}", boolean(image->depth),
            kinds[image->texel], image->format);
}

static void put_binding(FILE *out, const void *item)
{
    const struct heddle_binding *b = item;
    fprintf(out, "\"set\": %u, \"binding\": %u, \"kind\": \"%s\", \"count\": %u", b->set,
            b->binding, binding_kind_name(b->kind), b->count);
    put_string(out, ", \"name\": ", b->name);
    fprintf(out, ", \"used\": %s, \"read\": %s, \"written\": %s", boolean(b->used),
            boolean(b->read), boolean(b->written));
    if (b->block)
        put_type(out, ", \"block\": ", b->block);
    if (b->image)
        put_image(out, b->image);
}

/* Nine digits give a float back exactly. The locale may write its decimal point as a comma. */
static void put_float(FILE *out, float value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.9g", value);
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    fputs(digits, out);
}

/* What JSON has no number for is null: the bits stand beside it. */
static void put_value(FILE *out, const char *key, const struct heddle_type *type, uint64_t bits)
{
    unsigned unused_bits = 64 - 8 * type->size;
    fprintf(out, ", \"%s_bits\": %" PRIu64 ", \"%s\": ", key, bits, key);
    if (type->kind == HEDDLE_TYPE_BOOL)
        fputs(boolean(bits), out);
    else if (type->kind == HEDDLE_TYPE_UINT)
        fprintf(out, "%" PRIu64, bits);
    else if (type->kind == HEDDLE_TYPE_INT)
        fprintf(out, "%" PRId64, (int64_t)(bits << unused_bits) >> unused_bits);
    else if (type->size == sizeof(float) && isfinite(arith_as_float(bits)))
        put_float(out, arith_as_float(bits));
    else
        fputs("null", out);
}

static void put_spec_constant(FILE *out, const void *item)
{
    const struct heddle_spec_constant *constant = item;
    fprintf(out, "\"id\": %u", constant->id);
    put_string(out, ", \"name\": ", constant->name);
    put_type(out, ", \"type\": ", constant->type);
    put_value(out, "default", constant->type, constant->default_bits);
    put_value(out, "value", constant->type, constant->bits);
}

static void put_place(FILE *out, const char *built_in, uint32_t location, uint32_t component)
{
    if (built_in)
        put_string(out, "\"built_in\": ", built_in);
    else
        fprintf(out, "\"location\": %u", location);
    fprintf(out, ", \"component\": %u", component);
}

static void put_io(FILE *out, const void *item)
{
    static const char *const interpolations[] = { "smooth", "flat", "no_perspective" };
    const struct heddle_io *io = item;
    put_place(out, io->built_in, io->location, io->component);
    put_string(out, ", \"name\": ", io->name);
    fprintf(out, ", \"location_count\": %u, \"interpolation\": \"%s\", \"patch\": %s",
            io->location_count, interpolations[io->interpolation], boolean(io->patch));
}

static void put_feedback_buffer(FILE *out, const void *item)
{
    const struct heddle_feedback_buffer *buffer = item;
    fprintf(out, "\"buffer\": %u, \"stride\": %u, \"stream\": %u", buffer->buffer, buffer->stride,
            buffer->stream);
}

static void put_feedback_output(FILE *out, const void *item)
{
    const struct heddle_feedback_output *output = item;
    put_place(out, output->built_in, output->location, output->component);
    fprintf(out, ", \"component_count\": %u, \"buffer\": %u, \"offset\": %u",
            output->component_count, output->buffer, output->offset);
}

static void put_list(FILE *out, const char *key, const void *items, size_t item_size,
                     uint32_t count, void (*put_fields)(FILE *out, const void *item))
{
    fprintf(out, ",\n  \"%s\": [", key);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ",\n    {" : "\n    {", out);
        put_fields(out, (const char *)items + i * item_size);
        fputc('}', out);
    }
    fputs(count ? "\n  ]" : "]", out);
}

#define PUT_LIST(field, count, put) put_list(out, #field, r->field, sizeof *r->field, r->count, put)

static void put_reflection(FILE *out, const struct heddle_reflection *r)
{
    fprintf(out, "{\n  \"spirv_version\": \"%u.%u\"", r->spirv_version >> 16,
            r->spirv_version >> 8 & 0xff);
    PUT_LIST(entry_points, entry_point_count, put_entry_point);
    fputs(",\n  \"entry_point\": {", out);
    put_entry_point(out, &r->entry_point);
    fprintf(out, "},\n  \"workgroup_size\": [%u, %u, %u]", r->workgroup_size[0],
            r->workgroup_size[1], r->workgroup_size[2]);
    PUT_LIST(bindings, binding_count, put_binding);
    fputs(",\n  \"push_constants\": ", out);
    if (r->push_constants) {
        put_string(out, "{\"name\": ", r->push_constants_name);
        fprintf(out, ", \"used\": %s", boolean(r->push_constants_used));
        put_type(out, ", \"block\": ", r->push_constants);
    }
    fputs(r->push_constants ? "}" : "null", out);
    PUT_LIST(spec_constants, spec_constant_count, put_spec_constant);
    PUT_LIST(inputs, input_count, put_io);
    PUT_LIST(outputs, output_count, put_io);
    PUT_LIST(feedback_buffers, feedback_buffer_count, put_feedback_buffer);
    PUT_LIST(feedback_outputs, feedback_output_count, put_feedback_output);
    fputs("\n}\n", out);
}

char *heddle_reflection_json(const struct heddle_reflection *reflection)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    put_reflection(out, reflection);
    bool failed = ferror(out);
    if (fclose(out) || failed) {
        free(text);
        return NULL;
    }
    return text;
}
