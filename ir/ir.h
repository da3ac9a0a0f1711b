/* ir.h: scalar SSA over structured control flow.
 *
 * An instruction is its own value. A value has a width (1 for a bool, 8, 16, 32 or 64) and no type.
 * Only calls, wide loads and image operations give several components, which EXTRACT reads. There
 * are no use lists: a pass turns an instruction into a MOV with ir_replace, and the next sweep
 * looks through it.
 *
 * The tree of ifs and loops is stored flat, as one list a function, with markers for brackets:
 *
 *     IF c ... ELSE ... END_IF  phi(then, else)...
 *     LOOP  phi(entry, back)...  ... BREAK c ...  END_LOOP  phi(one source a BREAK, in order)...
 *
 * So every pass is a plain loop, and no depth of nesting can overflow the C stack.
 *
 * THE FRONT END EMITS any number of functions, with:
 *  - No phis: it uses IR_MODE_FUNCTION variables. CONTINUE, LATCH and RETURN may stand anywhere,
 *    and code after a jump is allowed and never runs. A loop repeats until a BREAK or RETURN.
 *  - Any value or access path as a source anywhere later in its function's list, even outside the
 *    if or loop that made it. It means the last one computed.
 *  - All memory through access paths that start at a variable, or at the cast of a PARAM. That
 *    includes built-ins, buffers, images, samplers and arrays of them. An image or sampler value
 *    is the path to it. Paths are passed to calls, but are never stored, selected or returned.
 *    For that, one into a storage buffer or shared memory is turned into two words and back.
 *  - No MOV is needed, and no RESOURCE_INDEX, LOAD, STORE, ATOMIC or BUFFER_SIZE.
 *
 * CODE GENERATION RECEIVES, for a compute shader, shader->entry alone, with:
 *  - 32-bit and bool values. No MOV, access path, call, CONTINUE, LATCH or RETURN, no unused
 *    value, and nothing that the target's `lower` hook replaced.
 *  - Closed scopes: a value is used only inside the arm or loop that made it, or by a phi of that
 *    if or loop. An arm that ends in BREAK true gives UNDEF to its phis. A loop may have no
 *    BREAK. Constant conditions, and code after a BREAK true, are rare but possible.
 *  - Memory as LOAD, STORE and ATOMIC of one word, built-ins as LOAD_BUILTIN, and of image
 *    operations only the TEXTURE ones, and those that the target could not lower.
 *  - IR_DIVERGENT set, and `index` dense below shader->value_count, on leaves too.
 *  - CONST and UNDEF as any source. With the optimizer on, a constant is second where sources
 *    commute.
 * Other stages are the same, but still reach their inputs and outputs through access paths. */
#pragma once

#include "base/vec.h"
#include "ir/type.h"

enum ir_op {
#define IR_OP(NAME, name, srcs, properties) IR_OP_##NAME,
#include "ir/ops.def"
#undef IR_OP
    IR_OP_COUNT
};

enum ir_op_property {
    IR_IS_LEAF = 1 << 0,
    IR_IS_CONTROL = 1 << 1,
    IR_IS_PURE = 1 << 2,        /* depends on its sources alone, and may run anywhere */
    IR_IS_ALU = 1 << 3,         /* pure arithmetic, which folds */
    IR_IS_COMMUTES = 1 << 4,    /* in its first two sources */
    IR_IS_COMPARES = 1 << 5,    /* gives a bool */
    IR_IS_FLOAT = 1 << 6,       /* takes floats */
    IR_IS_APPROXIMATE = 1 << 7, /* folds through the target */
    IR_IS_DEREF = 1 << 8,
    IR_IS_READS = 1 << 9,
    IR_IS_WRITES = 1 << 10,
    IR_IS_EFFECT = 1 << 11,     /* stays where it is, though it may write nothing */
    IR_IS_CONVERGENT = 1 << 12, /* depends on which lanes are active, so is never moved or shared */
    IR_IS_VARIES = 1 << 13,     /* divergent, whatever its sources */
    IR_IS_UNIFORM = 1 << 14,    /* uniform, whatever its sources */
    IR_IS_VOID = 1 << 15,       /* gives no value; nor does control flow */
    IR_IS_TUPLE = 1 << 16,
    IR_IS_IMAGE = 1 << 17,
    IR_IS_CONVERTS = 1 << 18, /* its width need not be that of its sources */
};

#define IR_ANY_SRCS (-1)

extern const struct ir_op_info {
    const char *name;
    int32_t src_count;
    uint32_t properties;
} ir_op_info[IR_OP_COUNT];

enum ir_flag {
    IR_EXACT = 1 << 0, /* NoContraction, or feeds an invariant output: no inexact rewrite */
    /* On a value: active lanes may differ. On an IF or BREAK: lanes that entered the if, or this
     * iteration, may part here. On a LOOP and its END_LOOP: some BREAK is divergent. */
    IR_DIVERGENT = 1 << 1,
    /* On an access, from the operand that it uses. Results never depend on these two. The first
     * is also on the cast of a marked pointer that is passed to a function. */
    IR_NON_UNIFORM = 1 << 2,
    IR_SAMPLER_NON_UNIFORM = 1 << 3,
    /* Qualifiers of variables and members, which passes copy to each access. The front end sets
     * them on an access only for its own operands; an atomic load or store is VOLATILE. */
    IR_NON_WRITABLE = 1 << 4,
    IR_NON_READABLE = 1 << 5,
    IR_RESTRICT = 1 << 6,
    IR_ALIASED = 1 << 7,
    IR_COHERENT = 1 << 8, /* also on a barrier that orders memory for other workgroups */
    IR_VOLATILE = 1 << 9,
    IR_CAN_REORDER = 1 << 10, /* on a load: nothing in the dispatch changes what it reads */
    /* The shader's hints: Unroll or Flatten, and DontUnroll or DontFlatten, on a LOOP or IF. */
    IR_HINT_FLATTEN = 1 << 11,
    IR_HINT_KEEP = 1 << 12,
    IR_SPARSE = 1 << 13, /* on an image operation: it also gives a residency code */
    /* Only while the target's `lower` hook has it: no divergent if or loop encloses it. */
    IR_UNPARTED = 1 << 14,
    /* On an access to a buffer: it needs no bounds check; its offset is a device address. */
    IR_IN_BOUNDS = 1 << 15,
    IR_BY_ADDRESS = 1 << 16,
};

#define IR_ACCESS_FLAGS                                                                            \
    (IR_NON_WRITABLE | IR_NON_READABLE | IR_RESTRICT | IR_ALIASED | IR_COHERENT | IR_VOLATILE)

enum ir_mode {
    IR_MODE_NONE,
    IR_MODE_FUNCTION,
    IR_MODE_PRIVATE,
    IR_MODE_INPUT,
    IR_MODE_OUTPUT,
    IR_MODE_SHARED,
    IR_MODE_PUSH,
    IR_MODE_UNIFORM,  /* uniform buffers */
    IR_MODE_STORAGE,  /* storage buffers, BufferBlock included */
    IR_MODE_IMAGE,    /* images, texel buffers and samplers */
    IR_MODE_SCRATCH,  /* made by passes: shader->scratch_size bytes for each invocation */
    IR_MODE_CONSTANT, /* made by passes: shader->constant_data */
    IR_MODE_COUNT
};

enum ir_stage {
    IR_STAGE_VERTEX, /* in the order of SpvExecutionModel */
    IR_STAGE_TESS_CONTROL,
    IR_STAGE_TESS_EVALUATION,
    IR_STAGE_GEOMETRY,
    IR_STAGE_FRAGMENT,
    IR_STAGE_COMPUTE,
};

/* A BARRIER with IR_SCOPE_NONE only orders memory. */
enum ir_scope { IR_SCOPE_NONE, IR_SCOPE_SUBGROUP, IR_SCOPE_WORKGROUP };

enum ir_derivative { IR_DERIVATIVE_ANY, IR_DERIVATIVE_COARSE, IR_DERIVATIVE_FINE };

/* A pixel of the same quad: the one beside it, or that one for even x and for odd x the one above
 * or below. So two lanes side by side can share the work of derivatives whose signs do not matter.
 */
enum ir_neighbor { IR_NEIGHBOR_BESIDE, IR_NEIGHBOR_ALTERNATING };

enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_IMIN,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_IMAX,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
};

/* Sources of LOAD, STORE and ATOMIC, whose `mode` is SHARED, PUSH, UNIFORM, STORAGE, SCRATCH or
 * CONSTANT. The byte address is offset + uniform offset + `imm`, wrapping at 2^32, and `imm` is at
 * most the target's max_immediate_offset. An unused part is the constant 0. Either part may be
 * another constant, and the first may be uniform too. `var` is the variable reached, which
 * for STORAGE may be an image. */
enum ir_memory_src {
    IR_SRC_RESOURCE, /* a RESOURCE_INDEX for a buffer, until its lookup is code; else UNDEF */
    IR_SRC_OFFSET,
    IR_SRC_UNIFORM_OFFSET, /* never divergent */
    IR_SRC_DATA,
    IR_SRC_EXPECTED, /* of a compare-exchange */
};

/* An image operation has the sources whose bits are set in `imm`, in this order. Sampling with no
 * LOD and no gradients takes implicit derivatives. The front end divides projective coordinates,
 * and makes four gathers of one with four offsets. */
enum ir_image_src {
    IR_IMAGE_SRC_IMAGE,   /* a path, then a RESOURCE_INDEX; always there */
    IR_IMAGE_SRC_SAMPLER, /* for a combined image and sampler, the same path again */
    IR_IMAGE_SRC_COORD,
    IR_IMAGE_SRC_OFFSET = IR_IMAGE_SRC_COORD + 4,
    IR_IMAGE_SRC_DDX = IR_IMAGE_SRC_OFFSET + 3,
    IR_IMAGE_SRC_DDY = IR_IMAGE_SRC_DDX + 3,
    IR_IMAGE_SRC_LOD = IR_IMAGE_SRC_DDY + 3,
    IR_IMAGE_SRC_BIAS,
    IR_IMAGE_SRC_MIN_LOD,
    IR_IMAGE_SRC_REFERENCE,
    IR_IMAGE_SRC_SAMPLE,
    IR_IMAGE_SRC_EXPECTED,
    IR_IMAGE_SRC_DATA,
    IR_IMAGE_SRC_COUNT = IR_IMAGE_SRC_DATA + 4
};

#define IR_MAX_IMAGE_RESULTS 5 /* four channels and a residency code */

/* A source position: an index into shader->files (below 512) and a line. 0 is unknown. */
#define IR_LOC(file, line) ((uint32_t)(file) << 22 | ((uint32_t)(line)&0x3fffff))
#define IR_LOC_FILE(loc) ((loc) >> 22 & 0x1ff)
#define IR_LOC_LINE(loc) ((loc)&0x3fffff)

/* Of one instruction, so also the arguments and results of a call and the breaks of a loop. */
#define IR_MAX_SRCS UINT16_MAX

struct ir_instr {
    struct ir_instr *prev, *next;
    union { /* free for the running pass */
        struct ir_instr *link;
        void *aux;
        uint64_t mark;
    };
    uint32_t index; /* unique in the shader, below value_count */
    uint32_t loc;
    uint8_t op;
    uint8_t bits; /* of the result; 0 if there is none; 32 for pointers, resources and tuples */
    uint8_t mode;
    uint8_t subop;
    uint16_t components; /* of a tuple, else 0 */
    uint16_t src_count;
    uint32_t imm;
    uint32_t flags;
    union {
        uint64_t value;
        struct ir_instr *pair;
        struct ir_var *var;
        struct ir_func *callee;
        const struct ir_type *type; /* for any path, use ir_deref_type */
    };
    struct ir_instr *src[];
};

enum ir_io_flag {
    IR_IO_FLAT = 1 << 0,
    IR_IO_NO_PERSPECTIVE = 1 << 1,
    IR_IO_CENTROID = 1 << 2,
    IR_IO_SAMPLE = 1 << 3,
    IR_IO_PATCH = 1 << 4,
    IR_IO_INVARIANT = 1 << 5,
};

#define IR_UNSET UINT32_MAX

/* The low word of a pointer is a byte offset plus this: in its buffer, in shared memory or, for a
 * device address, in device memory. So null, which is all zeros, is out of bounds anywhere. */
#define IR_POINTER_BIAS 0x80000000u

/* The decorations of an input or output, or of one member of a block, as the module wrote them:
 * a number that it did not give is IR_UNSET. Splitting does the inheriting and counts locations. */
struct ir_io {
    uint32_t builtin; /* SpvBuiltIn */
    uint32_t location, component, index;
    uint32_t xfb_buffer, xfb_stride, xfb_offset, stream;
    uint32_t flags;
};

extern const struct ir_io ir_io_unset;

struct ir_var {
    const char *name; /* or NULL */
    /* A resource's type is its block, image or sampler, inside arrays if the binding is one. */
    const struct ir_type *type;
    struct ir_instr *deref; /* the leaf that points to it */
    struct ir_func *func;   /* the owner of an IR_MODE_FUNCTION variable that has an initializer */
    enum ir_mode mode;
    uint32_t id; /* the front end's own, such as the SPIR-V id; splitting copies it */

    const uint64_t *initializer; /* one value a scalar, or NULL */
    bool zero_initialized;       /* instead of `initializer` */
    bool has_layout;             /* shared, with an explicit layout; all of those overlap */
    bool is_device_memory;       /* a buffer with no binding, that device addresses point into */

    uint32_t set, binding, input_attachment;
    uint32_t fixed_format;    /* of a storage image, in the target's numbers; 0 if as declared */
    uint32_t access;          /* IR_ACCESS_FLAGS as declared */
    uint32_t inferred_access; /* IR_NON_WRITABLE and IR_NON_READABLE, for the whole binding */

    struct ir_io io;
    /* For an input or output block, or arrays of one: an entry a member. Else NULL. */
    struct ir_io *member_io;
    bool per_vertex; /* the outermost array counts vertices, and takes no locations */
    /* Set by splitting on a member of an array of blocks, whose arrays it keeps outermost: how
     * many blocks there were, and the locations from one to the next. Else 0. */
    uint32_t block_count, block_locations;

    uint32_t offset; /* bytes into shared, scratch or constant memory, once laid out */
    union {          /* free for the running pass */
        void *aux;
        uint64_t mark;
    };
};

struct ir_func {
    const char *name; /* or NULL */
    struct ir_shader *shader;
    struct ir_instr *end; /* the sentinel of a circular list */
    uint32_t param_count, result_count;
    uint64_t mark; /* free for the running pass */
};

#define IR_MAX_XFB_BUFFERS 4

/* A run of captured 32-bit components within one location, or within one built-in. */
struct ir_xfb_output {
    uint32_t buffer, offset;
    uint32_t builtin, location; /* one is IR_UNSET */
    uint32_t component, component_count;
};

struct ir_xfb {
    bool enabled; /* the Xfb execution mode; the rest is gathered by a pass */
    struct {
        bool used;
        uint32_t stride, stream;
    } buffers[IR_MAX_XFB_BUFFERS];
    VEC(struct ir_xfb_output) outputs; /* by buffer, then offset */
};

struct ir_distances {
    uint32_t clip, cull;
};

struct ir_execution_mode {
    uint32_t mode, operand; /* SpvExecutionMode, and its first operand or 0 */
};

struct ir_shader {
    struct arena *arena; /* holds all of it; arena->diag takes its errors */
    enum ir_stage stage;
    uint32_t workgroup_size[3];
    uint32_t subgroup_size;                        /* the target's, once the passes have started */
    VEC(struct ir_execution_mode) execution_modes; /* passes only carry these */
    VEC(const char *) files;
    VEC(struct ir_var *) vars; /* of every mode, locals too */
    VEC(struct ir_func *) funcs;
    struct ir_func *entry;
    uint32_t value_count;
    bool ever_had[IR_OP_COUNT]; /* lets a pass with nothing to do skip its sweep */
    uint8_t widths;             /* likewise: the `bits` of every value ever made, ored together */

    /* Set by passes. The merged distances are one ClipDistance array, clip first. */
    struct ir_xfb xfb;
    struct ir_distances input_distances, output_distances;
    struct ir_io cull_output; /* the decorations that the merged output cannot hold */
    bool scopes_closed;
    uint32_t shared_size, scratch_size; /* bytes */
    enum ir_packing shared_packing;     /* scratch and constant memory are spread */
    VEC(uint32_t) constant_data;

    struct ir_instr **leaves; /* a hash set of the constants and undefs */
    uint32_t leaf_count, leaf_capacity;
};

struct ir_shader *ir_shader_create(struct arena *arena, enum ir_stage stage);
/* These two add to the shader's lists. Names are not copied. */
struct ir_func *ir_func_create(struct ir_shader *shader, const char *name);
struct ir_var *ir_var_create(struct ir_shader *shader, enum ir_mode mode,
                             const struct ir_type *type, const char *name);

struct ir_instr *ir_const(struct ir_shader *shader, unsigned bits, uint64_t value);
struct ir_instr *ir_undef(struct ir_shader *shader, unsigned bits);

/* An instruction in no list, zeroed but for its sources, which the caller fills. */
struct ir_instr *ir_instr_create(struct ir_shader *shader, enum ir_op op, unsigned bits,
                                 size_t src_count);

/* The body may remove `instr`, or insert before it. What it inserts after it is not visited. */
#define ir_for_each_instr(instr, func)                                                             \
    for (struct ir_instr * (instr) = (func)->end->next, *instr##_next = (instr)->next;             \
         (instr)->op != IR_OP_END; (instr) = instr##_next, instr##_next = (instr)->next)

#define ir_for_each_instr_reverse(instr, func)                                                     \
    for (struct ir_instr * (instr) = (func)->end->prev, *instr##_prev = (instr)->prev;             \
         (instr)->op != IR_OP_END; (instr) = instr##_prev, instr##_prev = (instr)->prev)

/* The phis of an END_IF, LOOP or END_LOOP. */
#define ir_for_each_phi(phi, marker)                                                               \
    for (struct ir_instr * (phi) = (marker)->next, *phi##_next = (phi)->next;                      \
         (phi)->op == IR_OP_PHI; (phi) = phi##_next, phi##_next = (phi)->next)

/* Whether the operation has any of the properties. */
static inline bool ir_is(const struct ir_instr *instr, uint32_t properties)
{
    return ir_op_info[instr->op].properties & properties;
}

static inline bool ir_is_const(const struct ir_instr *instr)
{
    return instr->op == IR_OP_CONST;
}

static inline bool ir_is_value(const struct ir_instr *instr, uint64_t value)
{
    return instr->op == IR_OP_CONST && instr->value == value;
}

/* Whether a value is a bool or a word, or an instruction gives none. */
static inline bool ir_has_plain_width(const struct ir_instr *instr)
{
    return !(instr->bits & IR_OTHER_WIDTHS);
}

/* The bits that a LOAD, STORE or ATOMIC reaches. */
static inline unsigned ir_access_bits(const struct ir_instr *access)
{
    return access->op == IR_OP_STORE ? access->src[IR_SRC_DATA]->bits : access->bits;
}

static inline bool ir_is_divergent(const struct ir_instr *instr)
{
    return instr->flags & IR_DIVERGENT;
}

static inline const struct ir_type *ir_deref_type(const struct ir_instr *deref)
{
    return deref->op == IR_OP_DEREF_VAR ? deref->var->type : deref->type;
}

/* The `mode` of a LOAD, STORE or ATOMIC that reaches the variable. */
static inline enum ir_mode ir_access_mode(const struct ir_var *var)
{
    return var->mode == IR_MODE_IMAGE ? IR_MODE_STORAGE : var->mode;
}

/* A source of an image operation, or NULL. */
static inline struct ir_instr *ir_image_src(const struct ir_instr *instr, unsigned role)
{
    uint32_t bit = 1u << role;
    return instr->imm & bit ? instr->src[__builtin_popcount(instr->imm & (bit - 1))] : NULL;
}

static inline void ir_insert_before(struct ir_instr *position, struct ir_instr *instr)
{
    instr->prev = position->prev;
    instr->next = position;
    position->prev->next = instr;
    position->prev = instr;
}

/* Leaves the instruction's own links as they were. */
static inline void ir_remove(struct ir_instr *instr)
{
    instr->prev->next = instr->next;
    instr->next->prev = instr->prev;
}

/* Makes `instr` a copy of `value`. Every instruction has room for one source. */
static inline void ir_replace(struct ir_instr *instr, struct ir_instr *value)
{
    instr->op = IR_OP_MOV;
    instr->mode = instr->subop = 0;
    instr->components = 0;
    instr->imm = instr->flags = 0;
    instr->value = 0;
    instr->src_count = 1;
    instr->src[0] = value;
}

static inline struct ir_instr *ir_resolve(struct ir_instr *value)
{
    while (value->op == IR_OP_MOV)
        value = value->src[0];
    return value;
}
