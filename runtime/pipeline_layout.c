/* Machine code does not depend on a pipeline layout, which serves only to check shaders against. */
#include "runtime/descriptor.h"

static enum heddle_binding_kind kind_of(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC: return HEDDLE_BINDING_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return HEDDLE_BINDING_STORAGE_BUFFER;
    default: return (enum heddle_binding_kind)type;
    }
}

static VkResult check_limits(const struct gpu *gpu, const VkPipelineLayoutCreateInfo *info)
{
    if (info->setLayoutCount > MAX_BOUND_SETS)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "the pipeline has %u descriptor sets, and the limit is %d",
                            info->setLayoutCount, MAX_BOUND_SETS);
    for (uint32_t i = 0; i < info->pushConstantRangeCount; i++) {
        const VkPushConstantRange *range = &info->pPushConstantRanges[i];
        if ((uint64_t)range->offset + range->size > MAX_PUSH_CONSTANT_BYTES)
            return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                                "the push constants pass the limit of %d bytes",
                                MAX_PUSH_CONSTANT_BYTES);
    }
    return VK_SUCCESS;
}

VkResult heddle_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    struct gpu *gpu = gpu_from(device);
    VkResult result = check_limits(gpu, info);
    if (result != VK_SUCCESS)
        return result;

    uint32_t count = 0;
    for (uint32_t set = 0; set < info->setLayoutCount; set++)
        count += set_layout_from(info->pSetLayouts[set])->table.binding_count;
    struct pipeline_layout *layout =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_PIPELINE_LAYOUT,
                      sizeof *layout + count * sizeof(struct heddle_layout_binding));
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    struct heddle_layout_binding *next = (struct heddle_layout_binding *)(layout + 1);
    layout->layout = (struct heddle_layout){ next, count };
    for (uint32_t set = 0; set < info->setLayoutCount; set++) {
        const struct binding_table *table = &set_layout_from(info->pSetLayouts[set])->table;
        for (uint32_t i = 0; i < table->binding_count; i++) {
            const struct binding *binding = &table->bindings[i];
            *next++ =
                (struct heddle_layout_binding){ set, binding->number, kind_of(binding->type),
                                                descriptor_count(binding->type, binding->count) };
        }
    }
    *out = pipeline_layout_handle(layout);
    return VK_SUCCESS;
}

void heddle_DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
                                  const VkAllocationCallbacks *allocator)
{
    object_destroy(pipeline_layout_from(layout));
}
