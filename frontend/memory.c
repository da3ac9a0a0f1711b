/* memory.c: access chains, loads, stores and copies. */
#include "frontend/reader.h"

const struct pointer *spirv_pointer(struct reader *r, uint32_t position)
{
    if (kind_at(r, position) == ID_VALUE)
        return spirv_value_as_pointer(r, position);
    struct id *id = id_at(r, position, ID_POINTER);
    id->used = true;
    return &id->pointer;
}

static struct ir_instr *data_path(struct reader *r, const struct pointer *pointer,
                                  uint32_t position, bool write)
{
    enum ir_mode mode = pointer->path->mode;
    spirv_data_type(r, pointer->pointee);
    if (pointer->descriptor_arrays)
        unsupported(r, "an array of buffers cannot be used as a whole");
    if (write && (mode == IR_MODE_INPUT || mode == IR_MODE_UNIFORM || mode == IR_MODE_PUSH))
        invalid(r, "%%%u points to read-only memory", word(r, position));
    return pointer->path;
}

struct ir_instr *spirv_data_path(struct reader *r, uint32_t position, bool write)
{
    return data_path(r, spirv_pointer(r, position), position, write);
}

uint32_t spirv_uniformity(struct reader *r, uint32_t position)
{
    return spirv_mention(r, position)->non_uniform ? IR_NON_UNIFORM : 0;
}

void spirv_set_handle(struct reader *r, const struct ir_type *type, struct ir_instr *path)
{
    r->result->kind = ID_HANDLE;
    r->result->handle =
        (struct handle){ type, path, type->kind == IR_TYPE_SAMPLED_IMAGE ? path : NULL };
}

/* Reads one optional set of memory operands, and moves `position` past it. Within a workgroup every
 * write is visible at once, so only a wider scope makes an access coherent. */
static uint32_t read_memory_operands(struct reader *r, uint32_t *position)
{
    if (*position >= r->length)
        return 0;
    uint32_t mask = word(r, *position);
    uint32_t flags = mask & SpvMemoryAccessVolatileMask ? IR_VOLATILE : 0;
    const uint32_t scoped =
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;
    *position += mask & SpvMemoryAccessAlignedMask ? 2 : 1;
    for (int scopes = __builtin_popcount(mask & scoped); scopes; scopes--)
        flags |= spirv_scope_is_wide(spirv_constant_u32(r, (*position)++)) ? IR_COHERENT : 0;
    return flags;
}

static uint32_t access_flags(struct reader *r, uint32_t pointer, uint32_t operands)
{
    return spirv_uniformity(r, pointer) | read_memory_operands(r, &operands);
}

static void read_load(struct reader *r)
{
    const struct pointer *pointer = spirv_pointer(r, 3);
    const struct ir_type *type = spirv_type(r, 1)->ir;
    spirv_match(r, pointer->pointee->ir, type);
    if (pointer->path->mode == IR_MODE_IMAGE) {
        spirv_set_handle(r, type, pointer->path);
        return;
    }
    uint32_t flags = access_flags(r, 3, 4);
    spirv_set_value(r, spirv_load(r, data_path(r, pointer, 3, false), type, flags));
}

/* A large value that is stored straight after its load need not pass through its variable, unless
 * both ends are in buffers, or in blocks of shared memory, where they might overlap. */
static struct ir_instr *preceding_copy(struct reader *r, const struct value *value,
                                       const struct ir_instr *target)
{
    struct ir_instr *copy = r->b.cursor->prev;
    if (!value->place || copy->op != IR_OP_COPY_DEREF || copy->src[0] != value->place ||
        copy->flags)
        return NULL;
    enum ir_mode source = copy->src[1]->mode;
    bool may_overlap =
        target->mode == IR_MODE_STORAGE
            ? source == IR_MODE_STORAGE || source == IR_MODE_UNIFORM
            : target->mode == IR_MODE_SHARED && source == IR_MODE_SHARED && r->has_shared_blocks;
    return may_overlap ? NULL : copy;
}

static void read_store(struct reader *r)
{
    struct ir_instr *path = spirv_data_path(r, 1, true);
    struct value value = *spirv_value_of_type(r, 2, ir_deref_type(path));
    const struct ir_instr *copy = preceding_copy(r, &value, path);
    if (copy)
        value.place = copy->src[1];
    spirv_store(r, path, &value, access_flags(r, 1, 3));
}

static void read_copy(struct reader *r)
{
    struct ir_instr *to = spirv_data_path(r, 1, true), *from = spirv_data_path(r, 2, false);
    spirv_match(r, ir_deref_type(from), ir_deref_type(to));
    uint32_t position = 3;
    uint32_t flags = read_memory_operands(r, &position);
    flags |= read_memory_operands(r, &position);
    uint32_t to_flags = flags | spirv_uniformity(r, 1), from_flags = flags | spirv_uniformity(r, 2);
    if (to_flags == from_flags) {
        ir_copy_deref(&r->b, to, from)->flags |= to_flags;
        return;
    }
    struct value value = spirv_load(r, from, ir_deref_type(from), from_flags);
    spirv_store(r, to, &value, to_flags);
}

static struct ir_instr *select_member(struct reader *r, struct ir_instr *path, uint32_t member)
{
    const struct ir_type *type = ir_deref_type(path);
    if (type->kind != IR_TYPE_STRUCT || member >= type->length)
        invalid(r, "the type pointed to has no member %u", member);
    return ir_deref_member(&r->b, path, member);
}

static void read_access_chain(struct reader *r, bool steps)
{
    struct pointer pointer = steps ? spirv_step_pointer(r) : *spirv_pointer(r, 3);
    for (uint32_t i = 4 + steps; i < r->length; i++) {
        switch (ir_deref_type(pointer.path)->kind) {
        case IR_TYPE_STRUCT:
            pointer.path = select_member(r, pointer.path, spirv_constant_u32(r, i));
            break;
        case IR_TYPE_VECTOR:
        case IR_TYPE_MATRIX:
        case IR_TYPE_ARRAY:
            pointer.path = ir_deref_array(&r->b, pointer.path, spirv_scalar(r, i, CLASS_INT));
            pointer.descriptor_arrays -= pointer.descriptor_arrays > 0;
            break;
        default: invalid(r, "has more indices than the type has levels");
        }
    }
    pointer.pointee = id_at(r, 1, ID_POINTER_TYPE)->pointer_type.pointee;
    spirv_match(r, ir_deref_type(pointer.path), pointer.pointee->ir);
    r->result->kind = ID_POINTER;
    r->result->pointer = pointer;
    r->result->non_uniform |= spirv_uniformity(r, 3) != 0;
}

static void read_array_length(struct reader *r)
{
    struct ir_instr *array = select_member(r, spirv_pointer(r, 3)->path, word(r, 4));
    if (array->type->kind != IR_TYPE_ARRAY || array->type->length || array->mode != IR_MODE_STORAGE)
        invalid(r, "member %u is not the run-time array of a storage buffer", word(r, 4));
    struct ir_instr *length = ir_build(&r->b, IR_OP_ARRAY_LENGTH, 32, 1, &array);
    length->flags |= spirv_uniformity(r, 3);
    *spirv_vector_result(r, CLASS_INT, 1) = length;
}

void spirv_read_memory(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpLoad: read_load(r); break;
    case SpvOpStore: read_store(r); break;
    case SpvOpCopyMemory: read_copy(r); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: read_access_chain(r, false); break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: read_access_chain(r, true); break;
    case SpvOpArrayLength: read_array_length(r); break;
    case SpvOpImageTexelPointer: spirv_read_texel_pointer(r); break;
    default: spirv_refuse_opcode(r);
    }
}
