/* check_indices.c: for --lint, reports each index that passes the end of its array, and each texel
 * coordinate outside its image. The core cannot tell these from good accesses, since it knows only
 * the size of a whole buffer or memory. It runs before anything is folded or moved, so a report is
 * about an access that the source really makes. ir/notes.h tells how one reaches the host. */
#include <spirv/unified1/spirv.h>

#include "ir/address.h"
#include "ir/expand.h"
#include "ir/notes.h"

struct checker {
    const struct ir_pass *pass;
    struct ir_builder b;
    struct ir_var *faults; /* made on first use */
};

static const char *name_binding(struct checker *c, const struct ir_var *var)
{
    const char *name =
        var->name && *var->name ? var->name : ir_type_without_arrays(var->type)->name;
    return arena_printf(c->pass->scratch, name ? "binding %u.%u (%s)" : "binding %u.%u", var->set,
                        var->binding, name);
}

static void check(struct checker *c, const struct ir_var *var, struct ir_instr *index,
                  struct ir_instr *limit, const char *text)
{
    struct ir_builder *b = &c->b;
    if (!c->faults)
        c->faults = ir_debug_buffer(b->shader, IR_DEBUG_BINDING_FAULTS, "debug_faults");
    bool is_bound = ir_mode_is_resource(var->mode);
    struct ir_note note = { var->mode == IR_MODE_IMAGE ? IR_NOTE_IMAGE : IR_NOTE_ARRAY, b->loc,
                            is_bound ? var->set : IR_UNSET, is_bound ? var->binding : IR_UNSET };

    struct ir_instr *outside = ir_begin_if(b, OP(UGE, index, limit));
    struct ir_instr *srcs[] = {
        [IR_SRC_RESOURCE] = OP(RESOURCE_INDEX, limit), [IR_SRC_DATA] = index
    };
    struct ir_instr *store = ir_build(b, IR_OP_STORE, 0, ARRAY_COUNT(srcs), srcs);
    store->var = srcs[IR_SRC_RESOURCE]->var = c->faults;
    store->mode = IR_MODE_STORAGE;
    store->flags = IR_RESTRICT | IR_NON_UNIFORM;
    ir_set_address(c->pass, store, NULL, NULL, ir_add_note(b->shader, &note, text));
    ir_end_if(b, outside);
}

/* What the source calls the array that a path leads to, or the one around that. */
static const char *name_array(struct checker *c, const struct ir_instr *path)
{
    const struct ir_var *var = ir_root_var(path);
    const char *member = NULL;
    for (; ir_is(path, IR_IS_DEREF) && path->src_count && !member; path = path->src[0])
        if (path->op == IR_OP_DEREF_MEMBER)
            member = ir_deref_type(path->src[0])->members[path->imm].name;
    const char *whole = ir_mode_is_resource(var->mode) ? name_binding(c, var)
                        : var->mode == IR_MODE_PUSH    ? "the push constants"
                                                       : ir_var_name(var);
    return arena_printf(c->pass->scratch, "the index into %s%s%s%s", member ? member : "",
                        member ? " in " : "", var->mode == IR_MODE_SHARED ? "shared " : "", whole);
}

static void check_path(struct checker *c, const struct ir_instr *path)
{
    const struct ir_var *var = ir_root_var(path);
    for (; var && ir_is(path, IR_IS_DEREF) && path->src_count; path = path->src[0]) {
        if (path->op != IR_OP_DEREF_ARRAY)
            continue;
        uint32_t length = ir_deref_type(path->src[0])->length;
        struct ir_instr *index = ir_resolve(path->src[1]);
        if (length && !(ir_is_const(index) && index->value < length))
            check(c, var, index, ir_u32(&c->b, length), name_array(c, path->src[0]));
    }
}

static struct ir_instr *ask_image(struct checker *c, const struct ir_instr *access, enum ir_op op,
                                  unsigned components)
{
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT] = { access->src[0] };
    if (op == IR_OP_IMAGE_SIZE)
        srcs[IR_IMAGE_SRC_LOD] = ir_image_src(access, IR_IMAGE_SRC_LOD);
    struct ir_instr *query = ir_image(&c->b, op, access->type, components, srcs);
    query->flags |= access->flags & IR_NON_UNIFORM;
    return query;
}

static void check_coordinate(struct checker *c, const struct ir_instr *access, const char *role,
                             struct ir_instr *value, struct ir_instr *limit)
{
    const struct ir_var *var = access->src[0]->var;
    check(c, var, value, limit,
          arena_printf(c->pass->scratch, "the %s in %s", role, name_binding(c, var)));
}

static void check_texel(struct checker *c, const struct ir_instr *access)
{
    static const char *const roles[] = { "x coordinate", "y coordinate", "z coordinate" };
    struct ir_builder *b = &c->b;
    const struct ir_image_info *image = &access->type->image;
    if (image->dim == SpvDimSubpassData || access->src[0]->op != IR_OP_RESOURCE_INDEX)
        return;
    unsigned axes = image->dim == SpvDim1D || image->dim == SpvDimBuffer ? 1
                    : image->dim == SpvDim3D                             ? 3
                                                                         : 2;
    struct ir_instr *level = ir_image_src(access, IR_IMAGE_SRC_LOD);
    if (level && !image->storage && !ir_is_value(ir_resolve(level), 0))
        check_coordinate(c, access, "level", level, ask_image(c, access, IR_OP_IMAGE_LEVELS, 1));

    struct ir_instr *size = ask_image(c, access, IR_OP_IMAGE_SIZE, axes + image->arrayed);
    for (unsigned axis = 0; axis < axes; axis++) {
        struct ir_instr *value = ir_image_src(access, IR_IMAGE_SRC_COORD + axis);
        struct ir_instr *offset = ir_image_src(access, IR_IMAGE_SRC_OFFSET + axis);
        check_coordinate(c, access, roles[axis], offset ? OP(IADD, value, offset) : value,
                         ir_extract(b, size, axis, 32));
    }
    struct ir_instr *sample = ir_image_src(access, IR_IMAGE_SRC_SAMPLE);
    if (sample && image->multisampled)
        check_coordinate(c, access, "sample", sample, ask_image(c, access, IR_OP_IMAGE_SAMPLES, 1));
    struct ir_instr *layer = axes < 3 ? ir_image_src(access, IR_IMAGE_SRC_COORD + axes) : NULL;
    if (layer && (image->arrayed || image->dim == SpvDimCube))
        check_coordinate(c, access, "layer", layer,
                         ir_op_imm(b, IR_OP_IMUL,
                                   image->arrayed ? ir_extract(b, size, axes, 32) : U32(1),
                                   image->dim == SpvDimCube ? 6 : 1));
}

bool ir_check_indices(const struct ir_pass *pass)
{
    struct checker c = { pass };
    const struct ir_instr *checked = NULL; /* the scalars of one value share their path */
    bool progress = false;
    ir_for_each_instr (instr, pass->shader->entry) {
        c.b = ir_builder_before(pass->shader, instr);
        if (ir_is(instr, IR_IS_CONTROL)) {
            checked = NULL;
        } else if (instr->op >= IR_OP_IMAGE_FETCH && instr->op <= IR_OP_IMAGE_ATOMIC) {
            check_texel(&c, instr);
        } else if (instr->op >= IR_OP_LOAD_DEREF && instr->op <= IR_OP_ATOMIC_DEREF) {
            enum ir_mode mode = instr->src[0]->mode;
            if (instr->src[0] != checked)
                check_path(&c, checked = instr->src[0]);
            /* Or else it might leave a loop that never runs, and read what is not yet written. */
            if (instr->op == IR_OP_LOAD_DEREF && mode == IR_MODE_SHARED) {
                instr->flags |= IR_COHERENT;
                progress = true;
            }
        }
    }
    return progress || c.faults;
}
