/* synchronization.c: barriers and atomics. An atomic's ordering becomes barriers around it. */
#include "frontend/reader.h"

#define BOTH_WAYS                                                                                  \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)
#define ACQUIRES (SpvMemorySemanticsAcquireMask | BOTH_WAYS)
#define RELEASES (SpvMemorySemanticsReleaseMask | BOTH_WAYS)

static uint32_t modes_of(uint32_t semantics)
{
    return (semantics & SpvMemorySemanticsUniformMemoryMask ? 1U << IR_MODE_STORAGE : 0) |
           (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? 1U << IR_MODE_SHARED : 0) |
           (semantics & SpvMemorySemanticsImageMemoryMask ? 1U << IR_MODE_IMAGE : 0) |
           (semantics & SpvMemorySemanticsOutputMemoryMask ? 1U << IR_MODE_OUTPUT : 0);
}

static void order_memory(struct reader *r, uint32_t modes)
{
    if (modes)
        ir_barrier(&r->b, IR_SCOPE_NONE, modes);
}

bool spirv_scope_is_wide(uint32_t scope)
{
    return scope == SpvScopeDevice || scope == SpvScopeQueueFamily || scope == SpvScopeCrossDevice;
}

/* Marks a barrier that orders buffers or images for other workgroups too. */
static void mark_reach(struct ir_instr *barrier, uint32_t memory_scope)
{
    if (spirv_scope_is_wide(memory_scope) &&
        barrier->imm & (1U << IR_MODE_STORAGE | 1U << IR_MODE_IMAGE))
        barrier->flags |= IR_COHERENT;
}

static void read_memory_barrier(struct reader *r)
{
    uint32_t scope = spirv_constant_u32(r, 1), modes = modes_of(spirv_constant_u32(r, 2));
    if (modes)
        mark_reach(ir_barrier(&r->b, IR_SCOPE_NONE, modes), scope);
}

static void read_control_barrier(struct reader *r)
{
    uint32_t scope = spirv_constant_u32(r, 1), modes = modes_of(spirv_constant_u32(r, 3));
    /* GLSL's barrier() orders these two, and older compilers leave that out of the semantics. */
    if (r->shader->stage == IR_STAGE_TESS_CONTROL)
        modes |= 1U << IR_MODE_OUTPUT;
    if (r->shader->stage == IR_STAGE_COMPUTE)
        modes |= 1U << IR_MODE_SHARED;
    uint32_t memory_scope = spirv_constant_u32(r, 2);
    enum ir_scope waits_for = scope == SpvScopeSubgroup ? IR_SCOPE_SUBGROUP : IR_SCOPE_WORKGROUP;
    mark_reach(ir_barrier(&r->b, waits_for, modes), memory_scope);
}

struct atomic {
    enum ir_atomic kind;
    struct ir_instr *value, *expected;
};

static struct atomic read_operands(struct reader *r, enum scalar_class class)
{
    static const uint8_t kinds[] = {
        [SpvOpAtomicIAdd] = IR_ATOMIC_ADD,  [SpvOpAtomicSMin] = IR_ATOMIC_IMIN,
        [SpvOpAtomicUMin] = IR_ATOMIC_UMIN, [SpvOpAtomicSMax] = IR_ATOMIC_IMAX,
        [SpvOpAtomicUMax] = IR_ATOMIC_UMAX, [SpvOpAtomicAnd] = IR_ATOMIC_AND,
        [SpvOpAtomicOr] = IR_ATOMIC_OR,     [SpvOpAtomicXor] = IR_ATOMIC_XOR,
    };
    struct ir_builder *b = &r->b;
    switch (r->opcode) {
    case SpvOpAtomicLoad: return (struct atomic){ IR_ATOMIC_OR, ir_u32(b, 0) };
    case SpvOpAtomicStore: return (struct atomic){ IR_ATOMIC_EXCHANGE, spirv_scalar(r, 4, class) };
    case SpvOpAtomicExchange:
        return (struct atomic){ IR_ATOMIC_EXCHANGE, spirv_scalar(r, 6, class) };
    case SpvOpAtomicCompareExchange:
        return (struct atomic){ IR_ATOMIC_COMPARE_EXCHANGE, spirv_scalar(r, 7, class),
                                spirv_scalar(r, 8, class) };
    case SpvOpAtomicIIncrement: return (struct atomic){ IR_ATOMIC_ADD, ir_u32(b, 1) };
    case SpvOpAtomicIDecrement: return (struct atomic){ IR_ATOMIC_ADD, ir_u32(b, -1) };
    case SpvOpAtomicISub:
        return (struct atomic){ IR_ATOMIC_ADD,
                                ir_op(b, IR_OP_INEG, spirv_scalar(r, 6, CLASS_INT)) };
    default: return (struct atomic){ kinds[r->opcode], spirv_scalar(r, 6, CLASS_INT) };
    }
}

static struct ir_instr *access_texel(struct reader *r, const struct texel_pointer *texel,
                                     struct atomic atomic)
{
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT];
    memcpy(srcs, texel->srcs, sizeof srcs);
    srcs[IR_IMAGE_SRC_DATA] = atomic.value;
    srcs[IR_IMAGE_SRC_EXPECTED] = atomic.expected;
    struct ir_instr *access = ir_image(&r->b, IR_OP_IMAGE_ATOMIC, texel->image_type, 1, srcs);
    access->subop = atomic.kind;
    return access;
}

static struct ir_instr *access_word(struct reader *r, struct ir_instr *path, struct atomic atomic)
{
    if (r->opcode != SpvOpAtomicLoad && r->opcode != SpvOpAtomicStore)
        return ir_atomic_deref(&r->b, atomic.kind, path, atomic.value, atomic.expected);
    struct ir_instr *access = r->opcode == SpvOpAtomicLoad
                                  ? ir_load_deref(&r->b, path, 0)
                                  : ir_store_deref(&r->b, path, 0, atomic.value);
    access->flags |= IR_VOLATILE;
    return access;
}

static void read_atomic(struct reader *r)
{
    uint32_t pointer = r->opcode == SpvOpAtomicStore ? 1 : 3;
    bool on_texel = kind_at(r, pointer) == ID_TEXEL_POINTER;
    const struct texel_pointer *texel = on_texel ? &find_id(r, pointer)->texel : NULL;
    struct ir_instr *path =
        texel ? NULL : spirv_data_path(r, pointer, r->opcode != SpvOpAtomicLoad);
    const struct ir_type *type = texel ? texel->image_type->element : ir_deref_type(path);
    enum ir_mode mode = texel ? IR_MODE_IMAGE : path->mode;
    if (!ir_type_is_scalar(type) || type->kind == IR_TYPE_BOOL)
        invalid(r, "the pointer must be to a single number");
    if (type->bits != 32)
        unsupported(r, "atomics on %u-bit numbers are not supported", type->bits);
    if (!texel && mode != IR_MODE_STORAGE && mode != IR_MODE_SHARED && r->opcode != SpvOpAtomicLoad)
        invalid(r, "the pointer must be into a storage buffer, an image or shared memory");

    uint32_t semantics = spirv_constant_u32(r, pointer + 2);
    uint32_t modes = modes_of(semantics) | 1U << mode;
    struct atomic atomic = read_operands(r, class_of(type));
    order_memory(r, semantics & RELEASES ? modes : 0);
    struct ir_instr *access = texel ? access_texel(r, texel, atomic) : access_word(r, path, atomic);
    access->flags |= spirv_uniformity(r, pointer);
    order_memory(r, semantics & ACQUIRES ? modes : 0);
    if (r->result)
        *spirv_vector_result(r, class_of(type), 1) = access;
}

void spirv_read_synchronization(struct reader *r)
{
    if (r->opcode == SpvOpControlBarrier)
        read_control_barrier(r);
    else if (r->opcode == SpvOpMemoryBarrier)
        read_memory_barrier(r);
    else if (r->opcode >= SpvOpAtomicLoad && r->opcode <= SpvOpAtomicXor &&
             r->opcode != SpvOpAtomicCompareExchangeWeak)
        read_atomic(r);
    else
        spirv_refuse_opcode(r);
}
