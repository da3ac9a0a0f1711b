#include "ir/type.h"

static uint32_t saturate(uint64_t count)
{
    return count > UINT32_MAX ? UINT32_MAX : (uint32_t)count;
}

static const struct ir_type *finish(struct arena *arena, struct ir_type type)
{
    if (type.depth > IR_MAX_TYPE_DEPTH)
        diag_fail(arena->diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET, "types nest more than %d deep",
                  IR_MAX_TYPE_DEPTH);
    return arena_copy(arena, &type, sizeof type);
}

const struct ir_type *ir_type_scalar(struct arena *arena, enum ir_type_kind kind, unsigned bits)
{
    uint32_t bytes = bits == 1 ? 4 : bits / 8;
    return finish(arena, (struct ir_type){ .kind = kind,
                                           .bits = bits,
                                           .scalars = 1,
                                           .packed_size = { bytes < 4 ? 4 : bytes, bytes },
                                           .widths = bits });
}

const struct ir_type *ir_type_sequence(struct arena *arena, enum ir_type_kind kind,
                                       const struct ir_type *element, uint32_t length,
                                       uint32_t stride)
{
    return finish(arena,
                  (struct ir_type){
                      .kind = kind,
                      .depth = element->depth + 1,
                      .length = length,
                      .stride = stride,
                      .scalars = saturate((uint64_t)length * element->scalars),
                      .packed_size = { saturate((uint64_t)length * element->packed_size[0]),
                                       saturate((uint64_t)length * element->packed_size[1]) },
                      .widths = element->widths,
                      .element = element,
                  });
}

/* The first offset from `bytes` on at which scalars of these widths may lie. */
static uint32_t align_for(uint32_t bytes, unsigned widths)
{
    uint32_t slack = widths & ~IR_NARROW_WIDTHS ? 3 : widths & 16 ? 1 : 0;
    return saturate(((uint64_t)bytes + slack) & ~(uint64_t)slack);
}

static void pack_members(struct ir_type *type, struct ir_member *members, enum ir_packing packing)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        size = members[i].packed_offset[packing] = align_for(size, members[i].type->widths);
        size = saturate((uint64_t)size + members[i].type->packed_size[packing]);
    }
    type->packed_size[packing] = align_for(size, type->widths);
}

struct ir_type *ir_type_pointer(struct arena *arena)
{
    const struct ir_type *word = ir_type_scalar(arena, IR_TYPE_UINT, 32);
    struct ir_type pair = *ir_type_sequence(arena, IR_TYPE_VECTOR, word, 2, sizeof(uint32_t));
    pair.is_pointer = true;
    return arena_copy(arena, &pair, sizeof pair);
}

const struct ir_type *ir_type_struct(struct arena *arena, const char *name,
                                     const struct ir_member *members, uint32_t count)
{
    struct ir_member *copies = arena_copy(arena, members, count * sizeof *members);
    struct ir_type type = {
        .kind = IR_TYPE_STRUCT, .depth = 1, .length = count, .members = copies, .name = name
    };
    for (uint32_t i = 0; i < count; i++) {
        copies[i].first_scalar = type.scalars;
        type.scalars = saturate((uint64_t)type.scalars + members[i].type->scalars);
        if (type.depth <= members[i].type->depth)
            type.depth = members[i].type->depth + 1;
        type.widths |= members[i].type->widths;
    }
    pack_members(&type, copies, IR_PACKING_SPREAD);
    pack_members(&type, copies, IR_PACKING_TIGHT);
    return finish(arena, type);
}

const struct ir_type *ir_type_opaque(struct arena *arena, enum ir_type_kind kind,
                                     const struct ir_type *element, struct ir_image_info info)
{
    return finish(arena,
                  (struct ir_type){
                      .kind = kind,
                      .depth = element ? element->depth + 1 : 0,
                      .scalars = 1,
                      .packed_size = { 4, 4 },
                      .element = element,
                      .image = element && kind == IR_TYPE_SAMPLED_IMAGE ? element->image : info,
                  });
}

uint32_t ir_type_member_of(const struct ir_type *type, uint32_t scalar)
{
    uint32_t low = 0, high = type->length;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (type->members[middle].first_scalar <= scalar)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct ir_scalar_place ir_type_locate(const struct ir_type *type, uint32_t scalar)
{
    struct ir_scalar_place place = { 0 };
    while (type->kind >= IR_TYPE_VECTOR && type->kind <= IR_TYPE_STRUCT) {
        if (type->kind == IR_TYPE_STRUCT) {
            const struct ir_member *member = &type->members[ir_type_member_of(type, scalar)];
            scalar -= member->first_scalar;
            place.offset += member->offset;
            place.access |= member->access;
            for (int i = 0; i < IR_PACKING_COUNT; i++)
                place.packed_offset[i] += member->packed_offset[i];
            type = member->type;
        } else {
            uint32_t index = scalar / type->element->scalars;
            place.offset += index * type->stride;
            for (int i = 0; i < IR_PACKING_COUNT; i++)
                place.packed_offset[i] += index * type->element->packed_size[i];
            scalar %= type->element->scalars;
            type = type->element;
        }
    }
    place.type = type;
    return place;
}

uint32_t ir_type_laid_out_bytes(const struct ir_type *type)
{
    if (ir_type_is_scalar(type))
        return (type->bits + 7) / 8;
    if (!type->length)
        return 0;
    if (type->kind != IR_TYPE_STRUCT)
        return saturate((uint64_t)(type->length - 1) * type->stride +
                        ir_type_laid_out_bytes(type->element));
    uint64_t size = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        const struct ir_member *member = &type->members[i];
        uint64_t end = (uint64_t)member->offset + ir_type_laid_out_bytes(member->type);
        size = end > size ? end : size;
    }
    return saturate(size);
}

uint32_t ir_type_locations(const struct ir_type *type)
{
    uint64_t count = 0;
    if (!type->scalars)
        return 0;
    switch (type->kind) {
    case IR_TYPE_VECTOR: return type->element->bits == 64 && type->length > 2 ? 2 : 1;
    case IR_TYPE_MATRIX:
    case IR_TYPE_ARRAY: return saturate((uint64_t)type->length * ir_type_locations(type->element));
    case IR_TYPE_STRUCT:
        for (uint32_t i = 0; i < type->length; i++)
            count += ir_type_locations(type->members[i].type);
        return saturate(count);
    default: return 1;
    }
}
