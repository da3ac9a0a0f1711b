/* variables.c: OpVariable. An input or output block stays one variable, with the decorations of
 * each member beside it, so that a pointer to it can be passed to a function. */
#include "frontend/reader.h"
#include "ir/pass.h"

#define SPIRV_LISTS_ALL_VARIABLES 0x10400 /* the version from which an entry point does */

enum ir_mode spirv_mode(struct reader *r, uint32_t storage_class, const struct type *pointee)
{
    switch (storage_class) {
    case SpvStorageClassFunction: return IR_MODE_FUNCTION;
    case SpvStorageClassPrivate: return IR_MODE_PRIVATE;
    case SpvStorageClassInput: return IR_MODE_INPUT;
    case SpvStorageClassOutput: return IR_MODE_OUTPUT;
    case SpvStorageClassWorkgroup: return IR_MODE_SHARED;
    case SpvStorageClassPushConstant: return IR_MODE_PUSH;
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassStorageBuffer: return IR_MODE_STORAGE;
    case SpvStorageClassUniformConstant: return IR_MODE_IMAGE;
    case SpvStorageClassUniform:
        return pointee->innermost->buffer_block ? IR_MODE_STORAGE : IR_MODE_UNIFORM;
    default:
        if (r->options->declarations_only)
            return IR_MODE_NONE;
        unsupported(
            r, "the storage class %s is not supported",
            spirv_name_or_number(r, spirv_storage_class_name(storage_class), storage_class));
    }
}

static bool is_resource(enum ir_mode mode)
{
    return mode == IR_MODE_PUSH || mode == IR_MODE_UNIFORM || mode == IR_MODE_STORAGE ||
           mode == IR_MODE_IMAGE;
}

/* Reflection describes what a block's own members point to, so that counts as work too. */
static void spend_on_type(struct reader *r, const struct ir_type *type)
{
    spirv_spend(r, 1);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->length; i++)
        spend_on_type(r, type->members[i].type);
    if (type->element)
        spend_on_type(r, type->element);
}

static void describe_resource(struct reader *r, struct ir_var *var, const struct type *type)
{
    const struct type *single = &type->innermost->type;
    spirv_spend(r, type->parts);
    if (var->mode == IR_MODE_IMAGE) {
        if (single->ir->kind < IR_TYPE_IMAGE)
            invalid(r, "a uniform that is not an image or sampler must be in a block");
    } else if (single->ir->kind != IR_TYPE_STRUCT ||
               (var->mode == IR_MODE_PUSH && single != type)) {
        invalid(r, "a buffer or push-constant variable must be a struct");
    } else if (!single->laid_out) {
        invalid(r, "the block holds a boolean or an image, or an Offset, ArrayStride or "
                   "MatrixStride in it is missing or not a multiple of 4");
    } else if (single->unsized && var->mode != IR_MODE_STORAGE) {
        invalid(r, "only a storage buffer may hold a run-time array");
    }
    for (const struct ir_type *array = type->ir; array != single->ir; array = array->element) {
        if (array != type->ir && !array->length)
            invalid(r, "only the outermost array of descriptors may be sized at run time");
        r->result->pointer.descriptor_arrays++;
    }
    for (uint32_t i = 0; var->mode != IR_MODE_IMAGE && i < single->ir->length; i++)
        if (single->ir->members[i].type->pointee)
            spend_on_type(r, single->ir->members[i].type->pointee);
    if (var->mode == IR_MODE_PUSH)
        return;

    const struct decoration *set = spirv_decoration(r->result, SpvDecorationDescriptorSet);
    const struct decoration *binding = spirv_decoration(r->result, SpvDecorationBinding);
    const struct decoration *input = spirv_decoration(r->result, SpvDecorationInputAttachmentIndex);
    var->set = set ? set->operand : 0;
    var->binding = binding ? binding->operand : IR_UNSET;
    var->input_attachment = input ? input->operand : IR_UNSET;
}

/* Returns whether the decoration is about inputs and outputs. */
static bool apply_io_decoration(struct ir_io *io, const struct decoration *d)
{
    switch (d->kind) {
    case SpvDecorationBuiltIn: io->builtin = d->operand; break;
    case SpvDecorationLocation: io->location = d->operand; break;
    case SpvDecorationComponent: io->component = d->operand; break;
    case SpvDecorationIndex: io->index = d->operand; break;
    case SpvDecorationXfbBuffer: io->xfb_buffer = d->operand; break;
    case SpvDecorationXfbStride: io->xfb_stride = d->operand; break;
    case SpvDecorationOffset: io->xfb_offset = d->operand; break;
    case SpvDecorationStream: io->stream = d->operand; break;
    case SpvDecorationFlat: io->flags |= IR_IO_FLAT; break;
    case SpvDecorationNoPerspective: io->flags |= IR_IO_NO_PERSPECTIVE; break;
    case SpvDecorationCentroid: io->flags |= IR_IO_CENTROID; break;
    case SpvDecorationSample: io->flags |= IR_IO_SAMPLE; break;
    case SpvDecorationPatch: io->flags |= IR_IO_PATCH; break;
    case SpvDecorationInvariant: io->flags |= IR_IO_INVARIANT; break;
    default: return false;
    }
    return true;
}

static struct ir_io *read_member_io(struct reader *r, const struct id *block)
{
    uint32_t count = block->type.ir->length;
    spirv_spend(r, count);
    struct ir_io *members = arena_new(r->arena, struct ir_io, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = ir_io_unset;
    bool is_block = false;
    for (const struct decoration *d = block->decorations; d; d = d->next) {
        spirv_spend(r, 1);
        if (d->member >= count)
            is_block |= d->kind == SpvDecorationBlock;
        else /* a plain struct may have offsets, for its use in a buffer */
            is_block |=
                apply_io_decoration(&members[d->member], d) && d->kind != SpvDecorationOffset;
    }
    return is_block ? members : NULL;
}

static bool is_per_vertex(enum ir_stage stage, const struct ir_var *var, uint32_t member_count)
{
    bool arrayed = stage == IR_STAGE_TESS_CONTROL ||
                   (var->mode == IR_MODE_INPUT &&
                    (stage == IR_STAGE_TESS_EVALUATION || stage == IR_STAGE_GEOMETRY));
    uint32_t flags = var->io.flags;
    for (uint32_t i = 0; i < member_count; i++)
        flags |= var->member_io[i].flags;
    if (!arrayed || flags & IR_IO_PATCH)
        return false;
    switch (var->io.builtin) {
    case IR_UNSET:
    case SpvBuiltInPosition:
    case SpvBuiltInPointSize:
    case SpvBuiltInClipDistance:
    case SpvBuiltInCullDistance: return true;
    default: return false;
    }
}

static void describe_interface(struct reader *r, struct ir_var *var, const struct type *type)
{
    const struct ir_type *single = type->innermost->type.ir;
    if (type->ir->scalars > SPIRV_MAX_INTERFACE_SCALARS)
        unsupported(r, "an input or output is larger than the limit of %u scalars",
                    SPIRV_MAX_INTERFACE_SCALARS);
    var->io = ir_io_unset;
    for (const struct decoration *d = r->result->decorations; d; d = d->next)
        apply_io_decoration(&var->io, d);
    if (single->kind == IR_TYPE_STRUCT)
        var->member_io = read_member_io(r, type->innermost);

    uint32_t member_count = var->member_io ? single->length : 0;
    var->per_vertex = is_per_vertex(r->shader->stage, var, member_count);
    if (var->per_vertex && type->ir->kind != IR_TYPE_ARRAY)
        invalid(r, "a per-vertex input or output must be an array");

    spirv_check_io(r, &var->io, var->per_vertex ? type->ir->element : type->ir, member_count > 0);
    for (uint32_t i = 0; i < member_count; i++)
        spirv_check_io(r, &var->member_io[i], single->members[i].type,
                       var->io.location != IR_UNSET);
}

/* All blocks in shared memory overlap, so the initializer of an unused one counts too. */
static void describe_shared(struct reader *r, struct ir_var *var, const struct type *type)
{
    if (!r->result->listed || !type->laid_out ||
        !spirv_decoration(type->innermost, SpvDecorationBlock))
        return;
    var->has_layout = r->has_shared_blocks = true;
    r->result->used = r->length > 4;
}

/* Another entry point's variable, where the module tells, must not make this one use a buffer. */
static void point_at_variable(struct reader *r, struct ir_var *var)
{
    if (!ir_mode_is_local(var->mode))
        invalid(r, "a variable of this storage class cannot start as a pointer");
    if (r->function || r->result->listed || r->module->version < SPIRV_LISTS_ALL_VARIABLES) {
        spirv_store(r, var->deref, spirv_value_of_type(r, 4, var->type), 0);
        r->result->used = true;
    }
}

static void read_initializer(struct reader *r, struct ir_var *var)
{
    if (kind_at(r, 4) == ID_POINTER) {
        point_at_variable(r, var);
        return;
    }
    const struct id *id = id_at(r, 4, ID_VALUE);
    spirv_match(r, id->value.type, var->type);
    if (!id->constant)
        invalid(r, "the initializer %%%u is not a constant", word(r, 4));
    if (var->mode == IR_MODE_INPUT || is_resource(var->mode))
        invalid(r, "a variable of this storage class cannot have an initializer");
    if (var->mode == IR_MODE_SHARED && !id->zero)
        invalid(r, "shared memory can only be initialized with OpConstantNull");

    var->func = r->function ? r->function->ir : NULL;
    var->zero_initialized = id->zero;
    if (id->zero)
        return;
    spirv_spend(r, var->type->scalars);
    uint64_t *scalars = arena_new(r->arena, uint64_t, var->type->scalars);
    for (uint32_t i = 0; i < var->type->scalars; i++)
        scalars[i] = id->value.scalars[i]->value;
    var->initializer = scalars;
}

void spirv_read_variable(struct reader *r)
{
    const struct id *pointer_type = id_at(r, 1, ID_POINTER_TYPE);
    const struct type *type = pointer_type->pointer_type.pointee;
    enum ir_mode mode = spirv_mode(r, word(r, 3), type);
    if (word(r, 3) != pointer_type->pointer_type.storage_class)
        invalid(r, "the storage class differs from its type's");
    if (word(r, 3) == SpvStorageClassPhysicalStorageBuffer)
        invalid(r, "a variable cannot have the storage class PhysicalStorageBuffer");
    if ((mode == IR_MODE_FUNCTION) != (r->function != NULL))
        invalid(r, "the storage class Function is for variables inside functions, and no other is");

    bool interface = mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT;
    if (r->options->declarations_only && !is_resource(mode))
        return;
    if (interface && !r->result->listed) {
        r->result->kind = ID_UNLISTED;
        return;
    }
    if (!is_resource(mode))
        spirv_data_type(r, type);

    struct ir_var *var = ir_var_create(r->shader, mode, type->ir, spirv_keep(r, r->result->name));
    var->id = word(r, 2);
    for (const struct decoration *d = r->result->decorations; d; d = d->next)
        var->access |= spirv_access_flag(d->kind);
    r->result->kind = ID_POINTER;
    r->result->pointer = (struct pointer){ .path = var->deref, .pointee = type, .at = r->at };
    r->result->used = interface || r->function;

    if (is_resource(mode))
        describe_resource(r, var, type);
    else if (interface)
        describe_interface(r, var, type);
    else if (mode == IR_MODE_SHARED)
        describe_shared(r, var, type);
    if (r->length > 4)
        read_initializer(r, var);
}

void spirv_collect_variables(struct reader *r)
{
    uint32_t kept = 0;
    vec_for_each (slot, &r->shader->vars) {
        struct ir_var *var = *slot;
        const struct id *id = r->ids[var->id];
        bool used = !id || id->used;
        bool unbound = var->binding == IR_UNSET;
        if (id && used &&
            (unbound || (var->mode == IR_MODE_SHARED && r->shader->stage != IR_STAGE_COMPUTE))) {
            seek(r, id->pointer.at);
            invalid(r, unbound ? "a resource has no Binding"
                               : "only compute shaders have shared memory");
        }
        if (is_resource(var->mode) && !unbound)
            vec_push(r->arena, &r->module->resources, { var, used });
        if (used)
            r->shader->vars.items[kept++] = var;
    }
    r->shader->vars.count = kept;
}
