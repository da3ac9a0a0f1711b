#include "cli/shader/interface.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/data/layout.h"
#include "cli/data/pixel.h"
#include "heddle/debugging.h"

#define UNNAMED "_"

/* By enum heddle_binding_kind, heddle_image_dimension and heddle_type_kind. */
static const char *const kind_words[] = {
    "sampler",       "combined_image_sampler", "sampled_image",
    "storage_image", "uniform_texel_buffer",   "storage_texel_buffer",
};
static const char *const dimension_words[] = { "1D", "2D", "3D", "cube", "rect", "buffer" };
static const char *const texel_words[] = { "", "int", "uint", "float" };

static bool is_buffer(enum heddle_binding_kind kind)
{
    return kind == HEDDLE_BINDING_UNIFORM_BUFFER || kind == HEDDLE_BINDING_STORAGE_BUFFER;
}

static bool is_stored(enum heddle_binding_kind kind)
{
    return kind == HEDDLE_BINDING_STORAGE_IMAGE || kind == HEDDLE_BINDING_STORAGE_TEXEL_BUFFER;
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static const char *as_name(const char *text)
{
    char *name = format("%s", *text ? text : UNNAMED);
    for (char *c = name; *c; c++)
        *c = is_name_character(*c) ? *c : '_';
    return name;
}

static const char *describe_type(const struct heddle_type *type)
{
    const char *dimensions = "", *members = "";
    if (type->pointee)
        return format("*%s", describe_type(type->pointee));
    for (; type->element; type = type->element)
        dimensions = format("%s[%s%s]", dimensions, type->length ? format("%u", type->length) : "",
                            type->stride == type->element->size ? "" : format(":%u", type->stride));
    if (is_scalar(type))
        return format("%s%s", scalar_name(type), dimensions);
    for (uint32_t i = 0, end = 0; i < type->length; i++) {
        const struct heddle_member *member = &type->members[i];
        members =
            join(members, format("%s %s%s", as_name(member->name), describe_type(member->type),
                                 member->offset == end ? "" : format(" @%u", member->offset)));
        end = member->offset + member->type->size;
    }
    return format("{ %s }%s", members, dimensions);
}

static const char *describe_block(const char *where, const struct heddle_type *block,
                                  const char *instance)
{
    return format("%s %s %s%s\n", where, as_name(block->name),
                  *instance ? format("%s ", as_name(instance)) : "", describe_type(block));
}

static const char *describe_image(const struct heddle_binding *binding)
{
    const struct heddle_image_type *image = binding->image;
    if (!image)
        return "";
    const struct pixel_format *pixels = image->format ? format_numbered(image->format) : NULL;
    const char *access = !binding->read ? " writeonly" : binding->written ? "" : " readonly";
    return format(" %s%s%s %s%s%s", dimension_words[image->dimension],
                  image->arrayed ? " array" : "", image->depth ? " shadow" : "",
                  texel_words[image->texel], pixels ? format(" %s", pixels->name) : "",
                  is_stored(binding->kind) ? access : "");
}

const char *interface_describe(const struct heddle_reflection *reflection)
{
    const char *text = "";
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        const struct heddle_binding *b = &reflection->bindings[i];
        if (b->block)
            text = format("%s%s", text,
                          describe_block(format("%u.%u", b->set, b->binding), b->block, b->name));
        else if (b->kind < COUNT_OF(kind_words))
            text = format("%s%u.%u %s (%s%s)\n", text, b->set, b->binding, as_name(b->name),
                          kind_words[b->kind], describe_image(b));
    }
    if (reflection->push_constants)
        text = format(
            "%s%s", text,
            describe_block("push", reflection->push_constants, reflection->push_constants_name));
    return text;
}

struct reader {
    const char *next, *line;
    const struct shader *shader;
    int depth;
};

static void require(const struct reader *reader, bool condition, const char *what)
{
    if (condition)
        return;
    /* In assembly, the directive can be found again by its text. */
    const char *line = duplicate(reader->line, strcspn(reader->line, "\n"));
    struct place place = reader->shader->place;
    const char *source = reader->shader->source.data, *found = strstr(source, line);
    for (place.line = found ? 1 : 0; found && source < found; source++)
        place.line += *source == '\n';
    fail_at(place, "in '.interface %s': expected %s", line, what);
}

static bool accept(struct reader *reader, char c)
{
    reader->next += strspn(reader->next, " \t");
    return *reader->next == c ? ++reader->next : false;
}

/* "" if there is none. */
static const char *take_name(struct reader *reader)
{
    const char *start = reader->next += strspn(reader->next, " \t");
    while (is_name_character(*reader->next))
        reader->next++;
    const char *name = duplicate(start, (size_t)(reader->next - start));
    return strcmp(name, UNNAMED) ? name : "";
}

static uint32_t take_number(struct reader *reader, uint32_t if_absent)
{
    const char *word = take_name(reader);
    char *end;
    unsigned long value = strtoul(word, &end, 10);
    require(reader, !*end && value <= MAX_DATA_SIZE, "a number up to 2^30");
    return *word ? (uint32_t)value : if_absent;
}

static const struct heddle_type *take_dimensions(struct reader *reader,
                                                 const struct heddle_type *innermost)
{
    if (!accept(reader, '['))
        return innermost;
    require(reader, ++reader->depth < MAX_TYPE_DEPTH, "less nesting");
    uint32_t length = take_number(reader, 0),
             stride = accept(reader, ':') ? take_number(reader, 0) : 0;
    require(reader, accept(reader, ']'), "']'");
    const struct heddle_type *element = take_dimensions(reader, innermost);
    stride = stride ? stride : element->size;
    require(reader, element->size && (uint64_t)length * stride <= MAX_DATA_SIZE,
            "an array of sized elements, of at most 1 GiB");
    reader->depth--;
    return sequence_type(HEDDLE_TYPE_ARRAY, element, length, stride);
}

static const struct heddle_type *address_of(const struct heddle_type *pointee)
{
    struct heddle_type address = *scalar_type(HEDDLE_TYPE_UINT, sizeof(VkDeviceAddress));
    address.pointee = pointee;
    return duplicate(&address, sizeof address);
}

static struct heddle_type *take_members(struct reader *reader)
{
    LIST(struct heddle_member) members = { 0 };
    struct heddle_type *type = NEW(struct heddle_type);
    uint32_t end = 0;
    require(reader, ++reader->depth < MAX_TYPE_DEPTH, "less nesting");
    while (!accept(reader, '}')) {
        require(reader, !members.count || accept(reader, ','), "',' or '}'");
        struct heddle_member member = { take_name(reader) };
        bool points = accept(reader, '*');
        member.type = accept(reader, '{') ? take_members(reader) : scalar_named(take_name(reader));
        require(reader, member.type, "a member's name, then a type such as float or uint32[]");
        member.type = take_dimensions(reader, member.type);
        if (points)
            member.type = address_of(member.type);
        member.offset = accept(reader, '@') ? take_number(reader, end) : end;
        end = member.offset + member.type->size;
        require(reader, end <= MAX_DATA_SIZE, "a block of at most 1 GiB");
        type->size = end > type->size ? end : type->size;
        APPEND(members, member);
    }
    reader->depth--;
    *type = (struct heddle_type){ HEDDLE_TYPE_STRUCT, "", type->size, (uint32_t)members.count,
                                  .members = members.items };
    return type;
}

typedef LIST(struct heddle_binding) declared_list;

/* Makes the binding serve as this kind too. False if no descriptor is both. */
static bool add_kind(struct heddle_binding *binding, enum heddle_binding_kind kind)
{
    static const struct heddle_image_type plain = { HEDDLE_IMAGE_2D, .texel = HEDDLE_TYPE_FLOAT };
    static const struct heddle_image_type texels = { HEDDLE_IMAGE_BUFFER,
                                                     .texel = HEDDLE_TYPE_FLOAT };
    if (binding->kind != kind) {
        if (binding->kind > HEDDLE_BINDING_SAMPLED_IMAGE || kind > HEDDLE_BINDING_SAMPLED_IMAGE)
            return false;
        binding->kind = HEDDLE_BINDING_COMBINED_IMAGE_SAMPLER;
    }
    if (!binding->image && kind != HEDDLE_BINDING_SAMPLER) {
        binding->image = kind < HEDDLE_BINDING_UNIFORM_TEXEL_BUFFER ? &plain : &texels;
        binding->read = true;
        binding->written = is_stored(kind);
    }
    return true;
}

/* An image or a sampler may have several slots, but has one entry. */
static struct heddle_binding *entry_for(declared_list *bindings, struct heddle_binding wanted)
{
    FOR_EACH (other, *bindings)
        if (other->set == wanted.set && other->binding == wanted.binding)
            return other;
    APPEND(*bindings, wanted);
    return &bindings->items[bindings->count - 1];
}

static declared_list bindings_of_slots(const struct heddle_program *program, struct place place)
{
    static const enum heddle_binding_kind kinds[] = {
        [HEDDLE_SLOT_STORAGE_BUFFER] = HEDDLE_BINDING_STORAGE_BUFFER,
        [HEDDLE_SLOT_UNIFORM_BUFFER] = HEDDLE_BINDING_UNIFORM_BUFFER,
        [HEDDLE_SLOT_STORAGE_IMAGE] = HEDDLE_BINDING_STORAGE_IMAGE,
        [HEDDLE_SLOT_STORAGE_TEXEL_BUFFER] = HEDDLE_BINDING_STORAGE_TEXEL_BUFFER,
        [HEDDLE_SLOT_SAMPLED_IMAGE] = HEDDLE_BINDING_SAMPLED_IMAGE,
        [HEDDLE_SLOT_UNIFORM_TEXEL_BUFFER] = HEDDLE_BINDING_UNIFORM_TEXEL_BUFFER,
        [HEDDLE_SLOT_SAMPLER] = HEDDLE_BINDING_SAMPLER,
    };
    declared_list bindings = { 0 };
    for (const struct heddle_slot *slot = program->slots;
         slot < program->slots + program->slot_count; slot++) {
        if (slot->set == HEDDLE_GATHERED_SET)
            fail_at(place,
                    "the machine code does not describe its gathered bindings: run its source");
        if (slot->set == HEDDLE_DEBUG_SET || slot->kind == HEDDLE_SLOT_PUSH_CONSTANTS ||
            slot->kind == HEDDLE_SLOT_CONSTANT_DATA || slot->kind == HEDDLE_SLOT_DEVICE_MEMORY)
            continue;
        struct heddle_binding binding = { slot->set,
                                          slot->binding,
                                          kinds[slot->kind],
                                          slot->array_size,
                                          format("%s", slot->name),
                                          .used = true };
        if (is_buffer(binding.kind))
            APPEND(bindings, binding);
        else if (!add_kind(entry_for(&bindings, binding), binding.kind))
            fail_at(place, "set %u, binding %u is declared as two kinds of descriptor", slot->set,
                    slot->binding);
    }
    return bindings;
}

/* -1 if it is none of them. */
static int word_number(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; *word && i < count; i++)
        if (!strcmp(word, words[i]))
            return (int)i;
    return -1;
}

#define WORD_NUMBER(word, words) word_number(word, words, COUNT_OF(words))

static void take_image_type(struct reader *reader, struct heddle_binding *binding)
{
    struct heddle_image_type *image = duplicate(binding->image, sizeof *image);
    binding->image = image;
    while (!accept(reader, ')')) {
        const char *word = take_name(reader);
        if (WORD_NUMBER(word, dimension_words) >= 0)
            image->dimension = WORD_NUMBER(word, dimension_words);
        else if (WORD_NUMBER(word, texel_words) >= 0)
            image->texel = WORD_NUMBER(word, texel_words);
        else if (!strcmp(word, "array"))
            image->arrayed = true;
        else if (!strcmp(word, "shadow"))
            image->depth = true;
        else if (!strcmp(word, "readonly"))
            binding->written = false;
        else if (!strcmp(word, "writeonly"))
            binding->read = false;
        else {
            const struct pixel_format *pixels = format_named(word);
            require(reader, pixels,
                    "')', a shape such as 2D or cube, array, shadow, float, int, uint, a format, "
                    "readonly or writeonly");
            image->format = pixels->vulkan;
            image->texel = format_shader_kind(pixels);
        }
    }
}

/* After the '('. What the code never touches has no slot, but may still be given. */
static void take_image(struct reader *reader, declared_list *bindings,
                       struct heddle_binding described)
{
    int kind = WORD_NUMBER(take_name(reader), kind_words);
    require(reader, kind >= 0, "a kind, such as sampled_image, storage_image or sampler");
    described.kind = kind;
    struct heddle_binding *binding = entry_for(bindings, described);
    require(reader, add_kind(binding, kind), "the kind that this binding is declared with");
    if (*described.name && (kind != HEDDLE_BINDING_SAMPLER || !binding->image))
        binding->name = described.name;
    if (kind == HEDDLE_BINDING_SAMPLER)
        require(reader, accept(reader, ')'), "')'");
    else
        take_image_type(reader, binding);
}

/* After the block's name. */
static struct heddle_binding take_block(struct reader *reader, struct heddle_binding described)
{
    const char *block_name = described.name;
    described.name = take_name(reader);
    require(reader, accept(reader, '{'), "'{'");
    struct heddle_type *block = take_members(reader);
    block->name = block_name;
    described.block = block;
    return described;
}

static void add_block(const struct reader *reader, declared_list *bindings,
                      struct heddle_binding described)
{
    struct heddle_binding *undescribed = NULL;
    FOR_EACH (other, *bindings)
        if (other->set == described.set && other->binding == described.binding) {
            require(reader, is_buffer(other->kind), "'(', since this binding is not a buffer");
            described.kind = other->kind;
            described.count = other->count;
            described.name =
                *described.name || *described.block->name ? described.name : other->name;
            described.used = other->used;
            undescribed = other->block ? undescribed : other;
        }
    if (undescribed)
        *undescribed = described;
    else
        APPEND(*bindings, described);
}

static void take_line(struct reader *reader, struct heddle_reflection *reflection,
                      declared_list *bindings)
{
    reader->line = reader->next;
    const char *where = take_name(reader);
    struct heddle_binding described = { .kind = HEDDLE_BINDING_STORAGE_BUFFER,
                                        .count = 1,
                                        .name = take_name(reader) };
    if (!strcmp(where, "push")) {
        described = take_block(reader, described);
        reflection->push_constants = described.block;
        reflection->push_constants_name = described.name;
    } else {
        require(reader, sscanf(where, "%4u.%6u", &described.set, &described.binding) == 2,
                "SET.BINDING or push");
        if (accept(reader, '('))
            take_image(reader, bindings, described);
        else
            add_block(reader, bindings, take_block(reader, described));
    }
    require(reader, accept(reader, '\n') || !*reader->next, "the end of the line");
}

const struct heddle_reflection *interface_reflect(const struct heddle_program *program,
                                                  const struct shader *shader)
{
    struct heddle_reflection *reflection = NEW(struct heddle_reflection);
    reflection->entry_point = (struct heddle_entry_point){ "main", HEDDLE_STAGE_COMPUTE };
    reflection->push_constants_name = "";
    memcpy(reflection->workgroup_size, program->workgroup_size, sizeof(program->workgroup_size));

    declared_list bindings = bindings_of_slots(program, shader->place);
    struct reader reader = { program->interface ? program->interface : "", .shader = shader };
    while (*reader.next)
        take_line(&reader, reflection, &bindings);
    reflection->push_constants_used = program->push_constant_bytes;
    if (reflection->push_constants_used && !reflection->push_constants)
        fail_at(shader->place, "the push constants need names and types, such as "
                               "'.interface push { scale float, count uint32 }'");
    reflection->bindings = bindings.items;
    reflection->binding_count = (uint32_t)bindings.count;
    return reflection;
}
