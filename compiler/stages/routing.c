#include "compiler/stages/routing.h"

#include <spirv/unified1/spirv.h>

static const struct ir_var *find_output(const struct ir_shader *shader, uint32_t builtin)
{
    vec_for_each (var, &shader->vars) {
        if ((*var)->mode == IR_MODE_OUTPUT && (*var)->io.builtin == builtin)
            return *var;
    }
    return NULL;
}

void link_routes(struct stage_chain *chain, enum ir_stage last)
{
    const struct ir_shader *shader = chain->shaders[last];
    struct heddle_linkage *linkage = &chain->outputs[last].linkage;
    linkage->writes_layer = shader && find_output(shader, SpvBuiltInLayer);
    linkage->writes_viewport = shader && find_output(shader, SpvBuiltInViewportIndex);
    for (enum ir_stage stage = IR_STAGE_VERTEX; stage < IR_STAGE_FRAGMENT; stage++) {
        chain->outputs[stage].multiview = chain->multiview;
        chain->outputs[stage].shows_view = chain->shows_view;
    }
}

static struct ir_instr *status_field(struct ir_builder *b, uint32_t builtin, uint32_t mask,
                                     uint32_t shift)
{
    const struct ir_var *var = find_output(b->shader, builtin);
    return var ? OP(ISHL, OP(UMIN, ir_load_deref(b, var->deref, 0), U32(mask)), U32(shift))
               : U32(0);
}

struct ir_instr *route_status(struct lowering *l)
{
    struct ir_builder *b = l->b;
    struct ir_instr *layer =
        status_field(b, SpvBuiltInLayer, VERTEX_STATUS_LAYER_MASK, VERTEX_STATUS_LAYER_SHIFT);
    return OP(IOR, layer,
              status_field(b, SpvBuiltInViewportIndex, VERTEX_STATUS_VIEWPORT_MASK,
                           VERTEX_STATUS_VIEWPORT_SHIFT));
}

struct ir_instr *stage_view_index(struct lowering *l)
{
    return l->link->shows_view ? stage_load(l, STAGE_BINDING_VIEW, NULL, 0) : ir_u32(l->b, 0);
}

struct ir_instr *attachment_layer(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    if (!f->l.link->multiview && !f->l.link->linkage.writes_layer)
        return NULL;
    return OP(USHR, ir_load_builtin(b, SpvBuiltInWorkgroupId, 2), U32(TILE_LAYER_SHIFT));
}

static struct ir_instr *viewport_index(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *word =
        OP(IMUL, FRAGMENT_PARAMETER(f, status_word, NULL), U32(RECORD_WORD_BYTES));
    struct ir_instr *status = stage_load(&f->l, STAGE_BINDING_PLANES, OP(IADD, f->record, word), 0);
    return OP(IAND, OP(USHR, status, U32(VERTEX_STATUS_VIEWPORT_SHIFT)),
              U32(VERTEX_STATUS_VIEWPORT_MASK));
}

struct ir_instr *fragment_route(struct fragment *f, uint32_t builtin)
{
    const struct stage_link *link = f->l.link;
    if (builtin == SpvBuiltInViewportIndex)
        return link->linkage.writes_viewport ? viewport_index(f) : ir_u32(f->l.b, 0);
    bool varies = builtin == SpvBuiltInLayer ? link->linkage.writes_layer : link->shows_view;
    return varies ? attachment_layer(f) : ir_u32(f->l.b, 0);
}

struct ir_instr *viewport_offset(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    if (!f->l.link->linkage.writes_viewport)
        return NULL;
    return OP(IMUL, viewport_index(f), U32(sizeof(struct fragment_parameters)));
}
