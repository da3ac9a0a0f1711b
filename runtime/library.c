#include "runtime/library.h"

#include <string.h>

struct library_variant {
    SLIST_ENTRY(library_variant) link;
    struct library_key key;
    struct pipeline *pipeline;
};

static VkResult compile_variant(struct gpu *gpu, struct library_variant *variant)
{
    const struct library_key *key = &variant->key;
    struct heddle_specialization constants[LIBRARY_MAX_CONSTANTS + 1] = {
        [LIBRARY_CONSTANT_WARP] = { LIBRARY_CONSTANT_WARP, gpu->device->config.subgroup_size },
    };
    for (uint32_t id = 0; id < LIBRARY_MAX_CONSTANTS; id++)
        constants[id] = (struct heddle_specialization){ id, key->constants[id] };

    struct heddle_fixed_format formats[LIBRARY_MAX_BINDINGS];
    uint32_t format_count = 0;
    for (uint32_t binding = 0; binding < LIBRARY_MAX_BINDINGS; binding++) {
        if (key->formats[binding] != FORMAT_NONE)
            formats[format_count++] =
                (struct heddle_fixed_format){ 0, binding,
                                              format_info[key->formats[binding]].vulkan };
    }

    const struct library_module *module = &library_modules[key->shader];
    struct heddle_shader_info shader = { module->words,
                                         module->bytes,
                                         .specializations = constants,
                                         .specialization_count = LIBRARY_MAX_CONSTANTS + 1,
                                         .fixed_formats = formats,
                                         .fixed_format_count = format_count };
    return pipeline_create_internal(gpu, module->name, &shader, &variant->pipeline);
}

static VkResult find_or_compile(struct gpu *gpu, const struct library_key *key,
                                const struct pipeline **out)
{
    struct library_variant *variant = SLIST_FIRST(&gpu->library[key->shader]);
    while (variant && memcmp(&variant->key, key, sizeof *key) != 0)
        variant = SLIST_NEXT(variant, link);
    if (!variant) {
        variant = object_reallocate(&gpu->base, NULL, sizeof *variant);
        if (!variant)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        variant->key = *key;
        VkResult result = compile_variant(gpu, variant);
        if (result != VK_SUCCESS) {
            object_free(&gpu->base, variant);
            return result;
        }
        SLIST_INSERT_HEAD(&gpu->library[key->shader], variant, link);
    }
    *out = variant->pipeline;
    return VK_SUCCESS;
}

VkResult library_pipeline(struct gpu *gpu, const struct library_key *key,
                          const struct pipeline **out)
{
    *out = NULL;
    pthread_mutex_lock(&gpu->library_mutex);
    VkResult result = find_or_compile(gpu, key, out);
    pthread_mutex_unlock(&gpu->library_mutex);
    return result;
}

void library_destroy(struct gpu *gpu)
{
    for (int shader = 0; shader < LIBRARY_SHADER_COUNT; shader++) {
        while (!SLIST_EMPTY(&gpu->library[shader])) {
            struct library_variant *variant = SLIST_FIRST(&gpu->library[shader]);
            SLIST_REMOVE_HEAD(&gpu->library[shader], link);
            pipeline_destroy(gpu, variant->pipeline);
            object_free(&gpu->base, variant);
        }
    }
}

uint32_t record_library_state(struct command_buffer *commands, const struct library_key *key,
                              const struct device_record *descriptors, uint32_t descriptor_count,
                              const void *push_constants, uint32_t push_constant_bytes)
{
    struct bound_state state = { .push_constant_bytes = push_constant_bytes };
    record_error(commands, library_pipeline(commands->gpu, key, &state.pipeline));
    uint32_t address = record_data(commands, descriptor_count * sizeof *descriptors);
    if (!state.pipeline || !address)
        return 0;

    memcpy(gpu_pointer(commands->gpu, address), descriptors,
           descriptor_count * sizeof *descriptors);
    /* To `bind`, all lone descriptors are alike. */
    struct binding bindings[LIBRARY_MAX_BINDINGS];
    for (uint32_t i = 0; i < descriptor_count; i++)
        bindings[i] = (struct binding){ i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, i, 1 };
    struct descriptor_set set = { .range.address = address,
                                  .table = { bindings, descriptor_count } };
    state.sets[0].set = &set;
    if (push_constant_bytes)
        memcpy(state.push_constants, push_constants, push_constant_bytes);
    record_state(commands, &state);
    return command_program_get_resident_groups(state.pipeline->program_command);
}

uint32_t record_library_routine(struct command_buffer *commands, const struct library_key *key,
                                const struct device_record *descriptors, uint32_t descriptor_count,
                                const void *push_constants, uint32_t push_constant_bytes)
{
    size_t start = begin_routine(commands);
    record_library_state(commands, key, descriptors, descriptor_count, push_constants,
                         push_constant_bytes);
    return end_routine(commands, start, &(struct span){ 0 });
}

struct device_record span_descriptor(struct span span)
{
    uint32_t offset = span_offset(span);
    return buffer_descriptor(span.address - offset, roundup(offset + span.bytes, sizeof(uint32_t)));
}

void record_library_dispatch(struct command_buffer *commands, enum library_shader shader,
                             const struct span *buffers, uint32_t buffer_count,
                             const void *push_constants, uint32_t push_constant_bytes,
                             uint32_t items)
{
    struct device_record descriptors[LIBRARY_MAX_BINDINGS];
    for (uint32_t i = 0; i < buffer_count; i++)
        descriptors[i] = span_descriptor(buffers[i]);
    uint32_t resident_groups =
        record_library_state(commands, &(struct library_key){ shader }, descriptors, buffer_count,
                             push_constants, push_constant_bytes);
    /* Once the core is full, looping is cheaper than launching. */
    uint32_t groups = MIN(howmany(items, LIBRARY_GROUP_SIZE), resident_groups);
    record(commands, command_dispatch(groups, 1, 1));
}
