#include "cli/job/bare.h"

#include <string.h>

#include "cli/job/bare_images.h"
#include "cli/job/scene.h"
#include "cli/job/source.h"
#include "cli/job/supplied.h"

struct input {
    struct target target;
    const char *name;
    struct source source;
    bool supplied;
    bool points; /* the source fills a new buffer, and the target is its address */
};

typedef LIST(struct input) input_list;

static struct view view_of(struct target target, const char *name, const struct buffer *buffer)
{
    return (struct view){ name, buffer, target.member ? target.member->type : target.binding->block,
                          target.member ? target.member->offset : 0 };
}

static void add_inputs(input_list *inputs, string_list assignments, binding_list blocks,
                       const char *flag, const char *what, struct place shader)
{
    FOR_EACH (assignment, assignments) {
        struct input input = { 0 };
        const char *source = split_assignment(*assignment, flag, &input.name);
        input.target = resolve(blocks, input.name, what, shader);
        bool is_address = input.target.member && input.target.member->type->pointee;
        input.points = is_address && strcmp(source, "null") != 0;
        input.source = source_parse(is_address && !input.points ? "0" : source,
                                    IN_FILE(format("%s %s", flag, *assignment)));
        APPEND(*inputs, input);
    }
}

static bool is_given(input_list inputs, struct target part)
{
    FOR_EACH (input, inputs)
        if (covers(input->target, part))
            return true;
    return false;
}

/* A storage block's other members start as zeros, but a constant must never do so unnoticed. */
static void check_complete(input_list inputs, struct target whole, const char *name,
                           struct place shader)
{
    const struct heddle_binding *binding = whole.binding;
    bool constant = binding->kind == HEDDLE_BINDING_UNIFORM_BUFFER;
    const char *flag = is_push(binding) ? "--push" : constant ? "--uniform" : "--buffer";
    for (uint32_t i = 0; binding->block && i < binding->block->length; i++) {
        struct target part = { binding, &binding->block->members[i], whole.element };
        bool needed = constant || (is_given(inputs, whole) &&
                                   runtime_array_of(part.member->type, &(size_t){ 0 }));
        if (needed && !is_given(inputs, part) && *part.member->name)
            fail_at(shader, "'%s' has no value: give it with %s %s=%s", part.member->name, flag,
                    part.member->name,
                    constant && !part.member->type->pointee ? "VALUE" : "FILE.npy");
    }
    if (!is_given(inputs, whole))
        fail_at(shader, "buffer '%s' is missing: give it with %s %s=FILE.npy, or %s=zeros:COUNT",
                name, flag, name, name);
}

static void make_pointee(struct bare_job *bare, const struct input *input, struct buffer *block,
                         uint64_t seed)
{
    const struct heddle_member *member = input->target.member;
    const struct heddle_type *type = member->type->pointee;
    struct buffer *buffer = job_add_buffer(&bare->job, input->name, input->source.place);
    struct view view = { input->name, buffer, buffer->type = type };
    if (type->kind == HEDDLE_TYPE_STRUCT && type->length == 1)
        view = (struct view){ input->name, buffer, type->members->type, type->members->offset };
    size_t size = source_fit(&input->source, &view);
    buffer_set_size(buffer, view.offset + size, buffer->place);
    source_fill(&input->source, &view, size, seed);
    buffer_add_address(&bare->job, block, (struct address){ member->offset, buffer },
                       buffer->place);
    APPEND(bare->pointees, view);
}

static struct buffer *make_buffer(struct bare_job *bare, input_list inputs, struct target whole,
                                  struct place shader)
{
    const struct heddle_binding *binding = whole.binding;
    const char *name = element_name(whole);
    check_complete(inputs, whole, name, shader);
    struct buffer *buffer = job_add_buffer(&bare->job, name, shader);
    buffer->type = binding->block;

    struct part {
        const struct input *input;
        struct view view;
        size_t size;
    };
    LIST(struct part) parts = { 0 };
    size_t size = binding->block ? binding->block->size : 0;
    FOR_EACH (input, inputs) {
        if (!covers(input->target, whole))
            continue;
        FOR_EACH (earlier, parts)
            if (covers(earlier->input->target,
                       (struct target){ binding, input->target.member, whole.element }))
                fail_at(input->source.place, "'%s' is given twice", input->name);
        struct part part = { input, view_of(input->target, input->name, buffer) };
        part.size = input->points ? part.view.type->size : source_fit(&input->source, &part.view);
        size = part.view.offset + part.size > size ? part.view.offset + part.size : size;
        buffer->type = buffer->type ? buffer->type : part.view.type;
        APPEND(parts, part);
    }
    buffer_set_size(buffer, size, shader);
    FOR_EACH (part, parts) {
        /* The seed depends on no flag's position, so that reordering flags changes no result. */
        uint64_t seed = (uint64_t)binding->set << 56 ^ (uint64_t)binding->binding << 44 ^
                        (uint64_t)whole.element << 28 ^ part->view.offset;
        if (part->input->points)
            make_pointee(bare, part->input, buffer, seed);
        else
            source_fill(&part->input->source, &part->view, part->size, seed);
        APPEND(bare->filled, (struct filled_view){ part->view, part->input->target.member,
                                                   part->input->supplied });
    }
    return buffer;
}

static void bind_block(struct bare_job *bare, input_list inputs, const struct heddle_binding *block,
                       struct pipeline *pipeline)
{
    long count = block->count ? (long)block->count : 1;
    bool mentioned = false;
    FOR_EACH (input, inputs)
        if (same_binding(input->target.binding, block)) {
            mentioned = true;
            count = input->target.element >= count ? input->target.element + 1 : count;
        }
    if ((!mentioned && !block->used) || pipeline_find_binding(pipeline, block->set, block->binding))
        return;
    struct binding binding = { pipeline->place, block->set, block->binding,
                               (VkDescriptorType)block->kind };
    for (long element = 0; element < count; element++) {
        const struct buffer *buffer =
            make_buffer(bare, inputs, (struct target){ block, NULL, element }, pipeline->place);
        APPEND(binding.descriptors, (struct descriptor){ buffer, .range = buffer->initial.size });
        if (is_push(block))
            pipeline->push_constants = buffer;
    }
    if (!is_push(block))
        pipeline_bind(pipeline, binding);
}

/* They start as zeros, and the scene gives them their values frame by frame. */
static void add_supplied(input_list *inputs, binding_list blocks)
{
    FOR_EACH (binding, blocks) {
        const struct heddle_type *block = (*binding)->block;
        if ((*binding)->kind != HEDDLE_BINDING_UNIFORM_BUFFER || !(*binding)->used)
            continue;
        for (uint32_t i = 0; i < block->length; i++) {
            struct target target = { *binding, &block->members[i], EVERY_ELEMENT };
            if (is_supplied(target.member) && !is_given(*inputs, target))
                APPEND(*inputs,
                       (struct input){ target, target.member->name, { SOURCE_ZEROS }, true });
        }
    }
}

static void bind_buffers(struct bare_job *bare, const struct bare_inputs *given,
                         struct pipeline *pipeline)
{
    binding_list buffers = bare->declared.buffers, push = bare->declared.push;
    input_list inputs = { 0 };
    add_inputs(&inputs, given->buffers, buffers, "--buffer", "buffer", pipeline->place);
    add_inputs(&inputs, given->uniforms, buffers, "--uniform", "uniform", pipeline->place);
    add_inputs(&inputs, given->push_constants, push, "--push", "push constant", pipeline->place);
    if (pipeline->graphics) {
        add_supplied(&inputs, buffers);
        add_supplied(&inputs, push);
    }
    FOR_EACH (block, buffers)
        bind_block(bare, inputs, *block, pipeline);
    if (push.count)
        bind_block(bare, inputs, push.items[0], pipeline);
}

/* With no --groups, there is an invocation for each pixel of the picture, or else one workgroup. */
static void add_dispatch(struct job *job, const struct pipeline *pipeline, const uint32_t groups[3])
{
    const uint32_t *size = pipeline->stages[HEDDLE_STAGE_COMPUTE].reflection->workgroup_size;
    const struct image *image = job->pictures.count ? job->pictures.items[0]->image : NULL;
    uint32_t pixels[3] = { 1, 1, 1 };
    if (image) {
        pixels[0] = image->extent.width;
        pixels[1] = image->extent.height;
        pixels[2] = image->extent.depth;
        pixels[image->type == VK_IMAGE_VIEW_TYPE_1D_ARRAY ? 1 : 2] *= image->layers;
    }
    struct launch launch = { pipeline->place, pipeline };
    for (int axis = 0; axis < 3; axis++) {
        launch.groups[axis] = groups[0]    ? groups[axis]
                              : size[axis] ? (pixels[axis] - 1) / size[axis] + 1
                                           : 1;
        job->overhangs |= image && (uint64_t)launch.groups[axis] * size[axis] > pixels[axis];
    }
    FOR_EACH (binding, pipeline->bindings)
        job->overhangs &= binding->type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    APPEND(job->commands, job_add_launch(job, launch));
}

struct bare_job *bare_job_create(stage_list stages, const struct bare_inputs *given)
{
    struct bare_job *bare = NEW(struct bare_job);
    struct pipeline *pipeline = job_add_pipeline(&bare->job, "", NOWHERE);
    FOR_EACH (stage, stages) {
        enum heddle_stage kind = stage->reflection->entry_point.stage;
        bool draws = kind >= HEDDLE_STAGE_VERTEX && kind <= HEDDLE_STAGE_FRAGMENT;
        if (!draws && kind != HEDDLE_STAGE_COMPUTE)
            fail_with(STATUS_CANNOT_RUN, stage->shader->place,
                      "only compute and graphics shaders run");
        if (stages.count > 1 && (!draws || pipeline->stages[kind].shader))
            fail_at(stage->shader->place, "only graphics shaders run together, one of each stage");
        pipeline->stages[kind] = *stage;
        APPEND(bare->job.inputs, stage->shader->place.file);
    }
    const struct shader *last = pipeline_last_stage(pipeline)->shader;
    pipeline->name = last->name;
    pipeline->place = last->place;
    bare->job.path = last->place.file;
    if (!pipeline->stages[HEDDLE_STAGE_COMPUTE].shader)
        scene_start(&bare->job, pipeline, given);
    bare->declared = declarations_of(pipeline);
    bind_images(bare, given, pipeline);
    bind_buffers(bare, given, pipeline);
    pipeline_check_bindings(pipeline);
    if (pipeline->graphics)
        scene_add_frames(bare, pipeline, given);
    else
        add_dispatch(&bare->job, pipeline, given->groups);
    return bare;
}

struct view bare_job_view(const struct bare_job *bare, const char *name)
{
    const struct pipeline *pipeline = bare->job.pipelines.items[0];
    const struct buffer *named = job_find_buffer(&bare->job, name);
    if (named && named->image)
        return whole_view(named);
    FOR_EACH (pointee, bare->pointees)
        if (!strcmp(pointee->name, name))
            return *pointee;
    binding_list all = { 0 };
    FOR_EACH (block, bare->declared.buffers)
        APPEND(all, *block);
    FOR_EACH (image, bare->declared.images)
        APPEND(all, *image);
    struct target target = resolve(all, name, "buffer", pipeline->place);
    const struct binding *bound =
        pipeline_find_binding(pipeline, target.binding->set, target.binding->binding);
    if (!bound || target.element >= (long)bound->descriptors.count)
        fail_at(pipeline->place, "buffer '%s' was not given", name);
    if (target.element == EVERY_ELEMENT && bound->descriptors.count > 1)
        fail_at(pipeline->place, "'%s' is an array of buffers: choose one, as in %s[0]", name,
                name);
    const struct buffer *buffer =
        bound->descriptors.items[target.element < 0 ? 0 : target.element].buffer;
    if (buffer->image)
        return whole_view(buffer);
    struct view view = view_of(target, name, buffer);
    /* What was filled as one comes back in the shape that it was given in. */
    FOR_EACH (part, bare->filled)
        if (part->view.buffer == view.buffer && part->member == target.member) {
            view.type = part->view.type;
            view.shape = part->view.shape;
        }
    return view;
}
