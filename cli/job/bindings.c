/* bindings.c: a pipeline's bindings, and whether they are what its shaders need. */
#include "cli/job/image.h"
#include "cli/support/report.h"

struct binding *pipeline_find_binding(const struct pipeline *pipeline, uint32_t set,
                                      uint32_t binding)
{
    FOR_EACH (bound, pipeline->bindings)
        if (bound->set == set && bound->binding == binding)
            return bound;
    return NULL;
}

void pipeline_bind(struct pipeline *pipeline, struct binding binding)
{
    struct binding *slot = pipeline_find_binding(pipeline, binding.set, binding.binding);
    if (!slot) {
        APPEND(pipeline->bindings, binding);
        slot = &pipeline->bindings.items[pipeline->bindings.count - 1];
        for (; slot > pipeline->bindings.items; slot--) {
            if (slot[-1].set == binding.set ? slot[-1].binding < binding.binding
                                            : slot[-1].set < binding.set)
                break;
            *slot = slot[-1];
        }
    }
    *slot = binding;
}

bool binding_is_dynamic(const struct binding *binding)
{
    return binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

bool binding_is_uniform(const struct binding *binding)
{
    return binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
           binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

bool binding_is_image(const struct binding *binding)
{
    return binding->type >= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
           binding->type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

bool binding_is_texel_buffer(const struct binding *binding)
{
    return binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           binding->type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

const char *binding_name(const struct heddle_binding *binding)
{
    const struct heddle_type *block = binding->block;
    if (*binding->name)
        return binding->name;
    if (block && block->length == 1 && *block->members[0].name)
        return block->members[0].name;
    return block && *block->name ? block->name : format("%u.%u", binding->set, binding->binding);
}

static bool serves(const struct binding *bound, enum heddle_binding_kind kind)
{
    if (binding_is_dynamic(bound))
        return kind == (binding_is_uniform(bound) ? HEDDLE_BINDING_UNIFORM_BUFFER
                                                  : HEDDLE_BINDING_STORAGE_BUFFER);
    if (bound->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        return kind <= HEDDLE_BINDING_SAMPLED_IMAGE;
    return bound->type == (VkDescriptorType)kind;
}

static void check_descriptor(const struct binding *bound, const struct descriptor *descriptor,
                             const struct heddle_binding *wanted, const char *what)
{
    static const char *const numbers[] = { [HEDDLE_TYPE_INT] = "signed integers",
                                           [HEDDLE_TYPE_UINT] = "unsigned integers",
                                           [HEDDLE_TYPE_FLOAT] = "floats" };
    const struct buffer *buffer = descriptor->buffer;
    const struct heddle_image_type *declared = wanted->image;
    /* Vulkan allows this, as long as the shader keeps to the part that is there. */
    if (wanted->block && descriptor->range < wanted->block->size)
        warn_at(bound->place, "'%s' has %s bytes here, but the shader's block takes %s",
                buffer->name, with_commas(descriptor->range), with_commas(wanted->block->size));
    if (!declared)
        return;
    if (binding_is_image(bound) && buffer->image->type != view_type_for(declared))
        fail_at(bound->place, "the shader declares %s as a %s image, but '%s' is %s", what,
                view_type_name(view_type_for(declared)), buffer->name,
                view_type_name(buffer->image->type));
    if (binding_is_image(bound) && (buffer->image->samples > 1) != declared->multisampled)
        fail_at(bound->place, "the shader declares %s with %s, but '%s' has %u", what,
                declared->multisampled ? "several samples" : "one sample", buffer->name,
                buffer->image->samples);
    if (format_shader_kind(buffer->format) != declared->texel)
        warn_at(bound->place, "the shader takes %s as %s, but '%s' is %s", what,
                numbers[declared->texel], buffer->name, buffer->format->name);
}

static void check_binding(const struct pipeline *pipeline, const struct heddle_binding *wanted)
{
    static const char *const kinds[] = {
        "a sampler",        "a combined image sampler", "a sampled image",
        "a storage image",  "a uniform texel buffer",   "a storage texel buffer",
        "a uniform buffer", "a storage buffer",
    };
    const char *what =
        format("'%s' at set %u, binding %u", binding_name(wanted), wanted->set, wanted->binding);
    if (wanted->kind == HEDDLE_BINDING_INPUT_ATTACHMENT)
        fail_with(STATUS_CANNOT_RUN, pipeline->place,
                  "%s is an input attachment, which needs a Vulkan program's subpasses", what);
    const struct binding *bound = pipeline_find_binding(pipeline, wanted->set, wanted->binding);
    if (!bound)
        fail_at(pipeline->place, "the shader uses %s, but %s is bound there", what,
                wanted->kind < HEDDLE_BINDING_UNIFORM_BUFFER ? "nothing" : "no buffer");
    if (!serves(bound, wanted->kind))
        fail_at(bound->place, "the shader declares %s as %s", what, kinds[wanted->kind]);
    if (bound->descriptors.count < wanted->count)
        fail_at(bound->place, "%s is an array of %u%s, but this binds %zu", what, wanted->count,
                wanted->kind < HEDDLE_BINDING_UNIFORM_BUFFER ? "" : " buffers",
                bound->descriptors.count);
    FOR_EACH (descriptor, bound->descriptors)
        check_descriptor(bound, descriptor, wanted, what);
}

static void check_stage(const struct pipeline *pipeline, const struct heddle_reflection *reflection)
{
    for (uint32_t i = 0; i < reflection->binding_count; i++)
        if (reflection->bindings[i].used)
            check_binding(pipeline, &reflection->bindings[i]);

    const struct buffer *given = pipeline->push_constants;
    uint32_t needed = reflection->push_constants_used ? reflection->push_constants->size : 0;
    if (needed && !given)
        fail_at(pipeline->place, "the shader has push constants, but no buffer is bound as them");
    if (given && given->initial.size < needed)
        fail_at(given->place, "buffer '%s' has %zu bytes, but the shader's push constants take %u",
                given->name, given->initial.size, needed);
}

void pipeline_check_bindings(const struct pipeline *pipeline)
{
    FOR_EACH_STAGE (stage, pipeline)
        check_stage(pipeline, stage->reflection);
}
