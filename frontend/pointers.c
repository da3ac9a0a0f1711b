/* pointers.c: pointers as data. One that is selected, stored, returned or converted is a value of
 * two words, and becomes a path again where it is used. */
#include "frontend/expand.h"
#include "frontend/reader.h"

static const struct ir_type *pointer_words(struct reader *r)
{
    if (!r->pointer_words)
        r->pointer_words = ir_type_pointer(r->arena);
    return r->pointer_words;
}

static void declare(struct reader *r, struct id *id)
{
    uint32_t storage_class = id->pointer_type.storage_class = word(r, 2);
    id->kind = ID_POINTER_TYPE;
    if (storage_class == SpvStorageClassPhysicalStorageBuffer)
        id->pointer_type.address = ir_type_pointer(r->arena);
    else if (storage_class != SpvStorageClassStorageBuffer &&
             storage_class != SpvStorageClassWorkgroup)
        return;
    const struct ir_type *address = id->pointer_type.address;
    struct id *data = arena_new_zeroed(r->scratch, struct id, 1);
    data->kind = ID_TYPE;
    data->type =
        (struct type){ address ? address : pointer_words(r), data, 1, .laid_out = address };
    id->pointer_type.data = &data->type;
}

static void set_pointee(struct reader *r, struct id *id)
{
    const struct type *pointee = id->pointer_type.pointee = spirv_type(r, 3);
    if (id->pointer_type.address && pointee->laid_out)
        id->pointer_type.address->pointee = pointee->ir;
}

void spirv_read_pointer_type(struct reader *r)
{
    if (r->opcode == SpvOpTypePointer) {
        declare(r, r->result);
        set_pointee(r, r->result);
        return;
    }
    if (word(r, 2) != SpvStorageClassPhysicalStorageBuffer)
        invalid(r, "the storage class must be PhysicalStorageBuffer");
    struct id *id = spirv_claim(r, 1);
    declare(r, id);
    id->pointer_type.pointee = id->pointer_type.data; /* until it is completed */
}

bool spirv_complete_pointer_type(struct reader *r)
{
    if (r->opcode != SpvOpTypePointer || kind_at(r, 1) != ID_POINTER_TYPE)
        return false;
    struct id *id = find_id(r, 1);
    if (!id->pointer_type.address || id->pointer_type.pointee != id->pointer_type.data)
        return false;
    if (word(r, 2) != id->pointer_type.storage_class)
        invalid(r, "the storage class differs from the forward declaration's");
    if (!r->options->declarations_only || spirv_is_data_type(r, 3))
        set_pointee(r, id);
    return true;
}

bool spirv_is_data_type(struct reader *r, uint32_t position)
{
    const struct id *id = find_id(r, position);
    if (!id)
        return false;
    return id->kind == ID_TYPE ? !id->type.opaque
                               : id->kind == ID_POINTER_TYPE && id->pointer_type.data;
}

const struct type *spirv_type(struct reader *r, uint32_t position)
{
    if (kind_at(r, position) != ID_POINTER_TYPE)
        return &id_at(r, position, ID_TYPE)->type;
    return spirv_pointer_data(r, find_id(r, position));
}

const struct type *spirv_pointer_data(struct reader *r, const struct id *type)
{
    if (!type->pointer_type.data)
        invalid(r, "only a pointer into a storage buffer or shared memory can be used as a value");
    return type->pointer_type.data;
}

const struct id *spirv_pointer_type_of(struct reader *r, uint32_t position)
{
    const struct id *id = find_id(r, position);
    const struct id *type = id && id->type_number < r->bound ? r->ids[id->type_number] : NULL;
    return type && type->kind == ID_POINTER_TYPE ? type : NULL;
}

const struct value *spirv_pointer_as_value(struct reader *r, uint32_t position)
{
    if (kind_at(r, position) != ID_POINTER)
        spirv_refuse_id(r, position, ID_VALUE);
    const struct pointer *pointer = spirv_pointer(r, position);
    enum ir_mode mode = pointer->path->mode;
    if ((mode != IR_MODE_STORAGE && mode != IR_MODE_SHARED) ||
        (!r->function && r->opcode != SpvOpVariable))
        spirv_refuse_id(r, position, ID_VALUE);
    if (pointer->descriptor_arrays)
        invalid(r, "a pointer to an array of buffers cannot be used as a value");

    struct ir_instr *path = pointer->path, **words = arena_new(r->scratch, struct ir_instr *, 2);
    words[0] = ir_build(&r->b, IR_OP_POINTER_LOW, 32, 1, &path);
    words[1] = ir_build(&r->b, IR_OP_POINTER_HIGH, 32, 1, &path);
    struct value value = { pointer_words(r), words };
    return arena_copy(r->scratch, &value, sizeof value);
}

static struct ir_instr *const *words_at(struct reader *r, uint32_t position)
{
    if (!spirv_pointer_type_of(r, position))
        spirv_refuse_id(r, position, ID_POINTER);
    return spirv_value_of_type(r, position, pointer_words(r))->scalars;
}

static struct pointer follow(struct reader *r, const struct id *type, struct ir_instr *low,
                             struct ir_instr *high)
{
    const struct type *pointee = type->pointer_type.pointee;
    uint32_t storage_class = type->pointer_type.storage_class;
    spirv_pointer_data(r, type);
    if (storage_class != SpvStorageClassWorkgroup && !pointee->laid_out)
        invalid(r, "the type pointed to lacks an Offset, ArrayStride or MatrixStride");
    if (pointee->opaque)
        invalid(r, "the type pointed to holds an image or a sampler");
    struct ir_instr *path =
        ir_deref_pointer(&r->b, low, high, spirv_mode(r, storage_class, pointee), pointee->ir);
    if (storage_class == SpvStorageClassPhysicalStorageBuffer)
        path->flags |= IR_BY_ADDRESS;
    return (struct pointer){ path, pointee };
}

const struct pointer *spirv_value_as_pointer(struct reader *r, uint32_t position)
{
    if (!r->function)
        spirv_refuse_id(r, position, ID_POINTER);
    struct ir_instr *const *words = words_at(r, position);
    struct pointer pointer = follow(r, spirv_pointer_type_of(r, position), words[0], words[1]);
    return arena_copy(r->scratch, &pointer, sizeof pointer);
}

/* From one object that the pointer may point to, to the next. Its type must be known as one. */
static uint32_t stride_of(struct reader *r, uint32_t position)
{
    const struct id *type = spirv_pointer_type_of(r, position);
    if (type->pointer_type.storage_class == SpvStorageClassWorkgroup && !r->has_shared_blocks)
        return type->pointer_type.pointee->ir->packed_size[IR_PACKING_TIGHT];
    const struct decoration *stride = spirv_decoration(type, SpvDecorationArrayStride);
    if (stride)
        return stride->operand;
    /* Modules leave that out where the array that the pointer points into tells. */
    const struct ir_instr *path = spirv_pointer(r, position)->path;
    if (path->op == IR_OP_DEREF_ARRAY)
        return ir_deref_type(path->src[0])->stride;
    if (!ir_type_is_scalar(ir_deref_type(path)))
        invalid(r, "the type of %%%u has no ArrayStride", word(r, position));
    return ir_type_laid_out_bytes(ir_deref_type(path));
}

static struct ir_instr *integer_at(struct reader *r, uint32_t position)
{
    return spirv_components_as(r, position, CLASS_INT, 1, bits_at(r, position))[0];
}

struct pointer spirv_step_pointer(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *elements = ir_convert(b, IR_OP_I2I, integer_at(r, 4), 32);
    if (ir_is_value(elements, 0))
        return *spirv_pointer(r, 3);
    struct ir_instr *const *words = words_at(r, 3);
    struct ir_instr *low = OP(IADD, words[0], OP(IMUL, elements, U32(stride_of(r, 3))));
    return follow(r, spirv_pointer_type_of(r, 3), low, words[1]);
}

static void convert_to_pointer(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *address = integer_at(r, 3);
    id_at(r, 1, ID_POINTER_TYPE);
    struct ir_instr **words = spirv_result(r, spirv_result_type(r));
    words[0] = ir_convert(b, IR_OP_U2U, address, 32);
    words[1] = address->bits == 64 ? OP(HIGH, address) : U32(0);
}

static void convert_to_integer(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *const *words = words_at(r, 3);
    unsigned bits = spirv_result_type(r)->bits;
    struct ir_instr **result = spirv_vector_result(r, CLASS_INT, 1);
    *result = bits == 64 ? OP(PACK, words[0], words[1]) : ir_convert(b, IR_OP_U2U, words[0], bits);
}

static void subtract(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *const *x = words_at(r, 3), *const *y = words_at(r, 4);
    struct ir_instr *elements = OP(IDIV, OP(ISUB, x[0], y[0]), U32(stride_of(r, 3)));
    *spirv_vector_result(r, CLASS_INT, 1) = elements;
}

static void compare(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *const *x = words_at(r, 3), *const *y = words_at(r, 4);
    struct ir_instr *equal = OP(IAND, OP(IEQ, x[0], y[0]), OP(IEQ, x[1], y[1]));
    *spirv_vector_result(r, CLASS_BOOL, 1) = r->opcode == SpvOpPtrEqual ? equal : OP(INOT, equal);
}

void spirv_read_pointer_operation(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpConvertUToPtr: convert_to_pointer(r); break;
    case SpvOpConvertPtrToU: convert_to_integer(r); break;
    case SpvOpPtrDiff: subtract(r); break;
    default: compare(r);
    }
}
