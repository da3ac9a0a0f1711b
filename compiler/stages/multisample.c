/* multisample.c: which samples of its pixel a fragment covers, where they lie, and the loop that
 * shades them one by one. The rasterizer gives every pixel in which some sample may be covered. */
#include <spirv/unified1/spirv.h>

#include "compiler/stages/fragment.h"

void sample_offset(struct ir_builder *b, struct ir_instr *number, struct ir_instr *offset[2])
{
    for (unsigned axis = 0; axis < 2; axis++) {
        struct ir_instr *digits = OP(USHR, U32(SAMPLE_PLACES(axis)), OP(ISHL, number, U32(2)));
        struct ir_instr *steps = OP(U2F, OP(IAND, digits, U32(SAMPLE_STEPS - 1)));
        offset[axis] = OP(FADD, OP(FMUL, steps, F32(1.0F / SAMPLE_STEPS)), F32(-0.5F));
    }
}

/* A value at a sample, from that at the pixel's centre. */
static struct ir_instr *step_to(struct ir_builder *b, const struct sample *sample,
                                struct ir_instr *value, struct ir_instr *const slopes[2])
{
    for (unsigned axis = 0; axis < 2; axis++)
        value = OP(FADD, OP(FMUL, slopes[axis], sample->offset[axis]), value);
    return value;
}

static struct ir_instr *sample_word(struct fragment *f, unsigned word)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *first = OP(ISUB, FRAGMENT_PARAMETER(f, plane_words, NULL), U32(SAMPLE_WORDS));
    return record_word(f, word, first);
}

/* Ends an if that found which samples pass a test. The lanes that skipped it keep theirs. */
static void end_test(struct fragment *f, struct ir_instr *test, struct ir_instr **passes)
{
    struct ir_builder *b = f->l.b;
    for (unsigned i = 0; i < SAMPLE_COUNT; i++)
        passes[i] = OP(IAND, f->samples[i].covered, passes[i]);
    ir_end_if(b, test);
    for (unsigned i = 0; i < SAMPLE_COUNT; i++)
        f->samples[i].covered = ir_phi(b, passes[i], f->samples[i].covered);
}

static void test_edge(struct fragment *f, unsigned first_word)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *normal[2], *sure = sample_word(f, first_word + SAMPLE_EDGE_SURE);
    for (unsigned axis = 0; axis < 2; axis++) {
        normal[axis] = sample_word(f, first_word + SAMPLE_EDGE_A + axis);
        sure = OP(FADD, OP(FMUL, normal[axis], f->centre[axis]), sure);
    }
    struct ir_instr *test = ir_begin_if(b, OP(IAND, f->covered, OP(FLT, sure, F32(0))));
    struct ir_instr *inside = sample_word(f, first_word + SAMPLE_EDGE_EXACT), *passes[SAMPLE_COUNT];
    for (unsigned axis = 0; axis < 2; axis++) {
        normal[axis] = OP(F2I, normal[axis]);
        inside = OP(IADD, OP(IMUL, normal[axis], f->steps[axis]), inside);
    }
    for (int i = SAMPLE_COUNT / 2; i < SAMPLE_COUNT; i++) {
        struct ir_instr *rise = OP(IADD, OP(IMUL, normal[0], U32(SAMPLE_OFFSET(i, 0))),
                                   OP(IMUL, normal[1], U32(SAMPLE_OFFSET(i, 1))));
        passes[i] = OP(IGE, rise, OP(INEG, inside));
        passes[SAMPLE_COUNT - 1 - i] = OP(IGE, inside, rise);
    }
    end_test(f, test, passes);
}

static void test_box(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *test = ir_begin_if(b, OP(FGE, sample_word(f, SAMPLE_BOX), F32(0)));
    struct ir_instr *passes[SAMPLE_COUNT];
    for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
        passes[i] = ir_bool(b, true);
        for (unsigned side = 0; side < 4; side++) {
            struct ir_instr *edge =
                OP(FSUB, sample_word(f, SAMPLE_BOX + side), f->centre[side % 2]);
            passes[i] = OP(
                IAND, passes[i],
                ir_op(b, side < 2 ? IR_OP_FGE : IR_OP_FLT, f->samples[i].offset[side % 2], edge));
        }
    }
    end_test(f, test, passes);
}

static void test_planes(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *test = ir_begin_if(b, crosses_planes(f)), *passes[SAMPLE_COUNT];
    find_position(f);
    b->exact = true;
    struct ir_instr *slopes[] = { record_word(f, PLANE_Z + 1, NULL),
                                  record_word(f, PLANE_Z + 2, NULL) };
    for (unsigned i = 0; i < SAMPLE_COUNT; i++)
        passes[i] = OP(UGE, F32(1), step_to(b, &f->samples[i], f->z, slopes));
    b->exact = false;
    end_test(f, test, passes);
}

void cover_samples(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    f->sample_count = SAMPLE_COUNT;
    for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
        f->samples[i] = (struct sample){ U32(i), .covered = f->covered };
        sample_offset(b, U32(i), f->samples[i].offset);
    }
    find_pixel(f);
    for (unsigned axis = 0; axis < 2; axis++)
        f->steps[axis] = OP(ISHL, f->pixel[axis], U32(LOG2_SAMPLE_STEPS));
    for (unsigned word = 0; word < SAMPLE_BOX; word += SAMPLE_EDGE_WORDS)
        test_edge(f, word);
    test_box(f);
    if (!f->state->depth_clamp)
        test_planes(f);

    find_position(f);
    for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
        struct sample *sample = &f->samples[i];
        struct ir_instr *within = is_within_distances(f, OP(FADD, f->dx, sample->offset[0]),
                                                      OP(FADD, f->dy, sample->offset[1]));
        sample->covered = OP(IAND, sample->covered, within);
        if (f->state->masked_out >> i & 1)
            sample->covered = ir_bool(b, false);
    }
}

void find_sample_depths(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    b->exact = true;
    struct ir_instr *slopes[2];
    for (unsigned axis = 0; axis < 2; axis++)
        slopes[axis] = OP(FMUL, record_word(f, PLANE_Z + 1 + axis, NULL), f->depth_scale);
    for (unsigned i = 0; i < f->sample_count; i++)
        f->samples[i].depth = step_to(b, &f->samples[i], f->depth, slopes);
    b->exact = false;
}

struct ir_instr *coverage_mask(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *mask = U32(0);
    for (unsigned i = 0; i < f->sample_count; i++) {
        const struct sample *sample = &f->samples[i];
        mask = OP(IOR, mask, OP(SELECT, sample->covered, OP(ISHL, U32(1), sample->number), U32(0)));
    }
    return mask;
}

void find_centroid(struct fragment *f, struct ir_instr *offset[2])
{
    struct ir_builder *b = f->l.b;
    for (unsigned axis = 0; axis < 2; axis++) {
        struct ir_instr *all = ir_bool(b, true), *first = F32(0);
        for (unsigned i = f->sample_count; i--;) {
            all = OP(IAND, all, f->samples[i].covered);
            first = OP(SELECT, f->samples[i].covered, f->samples[i].offset[axis], first);
        }
        offset[axis] = OP(SELECT, all, F32(0), first);
    }
}

static bool asks_for_sample_shading(const struct ir_shader *shader)
{
    vec_for_each (var, &shader->vars) {
        const struct ir_io *io = &(*var)->io;
        if ((*var)->mode == IR_MODE_INPUT &&
            (io->flags & IR_IO_SAMPLE || io->builtin == SpvBuiltInSampleId ||
             io->builtin == SpvBuiltInSamplePosition))
            return true;
    }
    return false;
}

struct sample_loop begin_sample_loop(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    if (!f->state->sample_shading && !asks_for_sample_shading(b->shader))
        return (struct sample_loop){ 0 };
    struct ir_instr *mask = coverage_mask(f);
    struct sample_loop loop = { ir_local_create(b->shader, 32, "sample")->deref };
    loop.last_before = ir_store_deref(b, loop.counter, 0, U32(0));

    struct sample *sample = f->samples;
    f->sample_count = 1;
    sample->number = ir_load_deref(b, loop.counter, 0);
    sample->covered = OP(INE, OP(IAND, mask, OP(ISHL, U32(1), sample->number)), U32(0));
    sample_offset(b, sample->number, sample->offset);
    return loop;
}

/* A discard ends one trip, so the code that it becomes must be inside the loop. Those passes wrap
 * the whole function, and the code for the whole pixel then moves out again. */
void end_sample_loop(const struct ir_pass *pass, struct sample_loop loop)
{
    if (!loop.counter)
        return;
    struct ir_func *func = pass->shader->entry;
    struct ir_instr *first = func->end->next;
    ir_lower_images(pass);
    ir_lower_terminates(pass);
    ir_lower_demotes(pass);
    if (first != func->end->next)
        ir_move_range_before(func->end->next, first, loop.last_before->next);

    struct ir_builder builder = ir_builder_before(pass->shader, loop.last_before->next);
    struct ir_builder *b = &builder;
    struct ir_instr *trip = b->cursor;
    ir_begin_loop(b);
    ir_move_range_before(b->cursor, trip, func->end);
    struct ir_instr *next = OP(IADD, ir_load_deref(b, loop.counter, 0), U32(1));
    ir_store_deref(b, loop.counter, 0, next);
    ir_break_if(b, OP(UGE, next, U32(SAMPLE_COUNT)));
}
