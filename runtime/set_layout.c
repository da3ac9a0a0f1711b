#include <stdlib.h>

#include "runtime/descriptor.h"
#include "runtime/image.h"

static int compare_numbers(const void *a, const void *b)
{
    uint32_t left = ((const struct binding *)a)->number;
    uint32_t right = ((const struct binding *)b)->number;
    return (left > right) - (left < right);
}

const struct binding *find_binding(const struct binding_table *table, uint32_t number)
{
    struct binding key = { .number = number };
    return bsearch(&key, table->bindings, table->binding_count, sizeof key, compare_numbers);
}

static uint64_t count_descriptors(const VkDescriptorSetLayoutCreateInfo *info)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++)
        count +=
            descriptor_count(info->pBindings[i].descriptorType, info->pBindings[i].descriptorCount);
    return count;
}

static const VkDescriptorSetLayoutBinding *
variable_binding(const VkDescriptorSetLayoutCreateInfo *info)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags = find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    for (uint32_t i = 0; flags && i < flags->bindingCount; i++) {
        if (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
            return &info->pBindings[i];
    }
    return NULL;
}

static uint32_t count_immutable_samplers(const VkDescriptorSetLayoutBinding *binding)
{
    bool has_any = holds_samplers(binding->descriptorType) && binding->pImmutableSamplers;
    return has_any ? binding->descriptorCount : 0;
}

static void copy_bindings(struct set_layout *layout, const VkDescriptorSetLayoutCreateInfo *info)
{
    struct binding *bindings = (struct binding *)(layout + 1);
    struct device_record *samplers = (struct device_record *)(bindings + info->bindingCount);
    layout->table = (struct binding_table){ bindings, info->bindingCount };
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *source = &info->pBindings[i];
        uint32_t immutable = count_immutable_samplers(source);
        bindings[i] = (struct binding){ source->binding, source->descriptorType,
                                        .count = source->descriptorCount,
                                        .immutable_samplers = immutable ? samplers : NULL };
        for (uint32_t j = 0; j < immutable; j++)
            *samplers++ = sampler_from(source->pImmutableSamplers[j])->descriptor;
    }
}

VkResult heddle_CreateDescriptorSetLayout(VkDevice device,
                                          const VkDescriptorSetLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkDescriptorSetLayout *out)
{
    struct gpu *gpu = gpu_from(device);
    if (count_descriptors(info) > MAX_SET_DESCRIPTORS)
        return report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "a descriptor set holds at most %u descriptors", MAX_SET_DESCRIPTORS);
    size_t bytes = sizeof(struct set_layout) + info->bindingCount * sizeof(struct binding);
    for (uint32_t i = 0; i < info->bindingCount; i++)
        bytes += count_immutable_samplers(&info->pBindings[i]) * sizeof(struct device_record);
    struct set_layout *layout =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, bytes);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layout->variable_count = variable_binding(info) != NULL;
    copy_bindings(layout, info);

    struct binding_table *table = &layout->table;
    qsort(table->bindings, table->binding_count, sizeof(struct binding), compare_numbers);
    for (uint32_t i = 0; i < table->binding_count; i++) {
        struct binding *binding = &table->bindings[i];
        binding->first = table->record_count;
        binding->first_dynamic = table->dynamic_count;
        table->record_count += record_count(binding);
        table->dynamic_count += is_dynamic(binding->type) ? binding->count : 0;
    }
    *out = set_layout_handle(layout);
    return VK_SUCCESS;
}

void heddle_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                       const VkAllocationCallbacks *allocator)
{
    object_destroy(set_layout_from(layout));
}

void heddle_GetDescriptorSetLayoutSupport(VkDevice device,
                                          const VkDescriptorSetLayoutCreateInfo *info,
                                          VkDescriptorSetLayoutSupport *support)
{
    uint64_t count = count_descriptors(info);
    support->supported = count <= MAX_SET_DESCRIPTORS;

    VkDescriptorSetVariableDescriptorCountLayoutSupport *variable = find_in_chain(
        support->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
    const VkDescriptorSetLayoutBinding *binding = variable_binding(info);
    if (variable && binding && is_inline(binding->descriptorType)) {
        variable->maxVariableDescriptorCount = MAX_INLINE_BLOCK_BYTES;
    } else if (variable) {
        uint64_t fixed = binding ? count - binding->descriptorCount : MAX_SET_DESCRIPTORS;
        variable->maxVariableDescriptorCount =
            MAX_SET_DESCRIPTORS - MIN(fixed, MAX_SET_DESCRIPTORS);
    }
}
