/* A descriptor set is an array of descriptors in device memory, in order of binding number. A
 * binding of combined image samplers has two planes: all of its images, then all of its samplers.
 * An inline uniform block is a buffer's descriptor, followed by the buffer. */
#ifndef HEDDLE_RUNTIME_DESCRIPTOR_H
#define HEDDLE_RUNTIME_DESCRIPTOR_H

#include "runtime/device.h"

struct binding {
    uint32_t number;
    VkDescriptorType type;
    uint32_t first;         /* how many records come before it in the set */
    uint32_t count;         /* in each plane; of an inline block, its bytes */
    uint32_t first_dynamic; /* how many dynamic descriptors come before it in the set */
    /* NULL if it has none. The layout owns them, so a set may only test the pointer. */
    const struct device_record *immutable_samplers;
};

struct binding_table {
    struct binding *bindings; /* sorted by number */
    uint32_t binding_count, record_count, dynamic_count;
};

struct set_layout {
    struct object base;
    struct binding_table table;
    bool variable_count; /* of the last binding */
};
DEFINE_HANDLE(set_layout, VkDescriptorSetLayout, DESCRIPTOR_SET_LAYOUT)

struct descriptor_set {
    struct object base;
    LIST_ENTRY(descriptor_set) pool_link;
    struct heap_range range;
    struct binding_table table; /* a copy, since a set may outlive its layout */
};
DEFINE_HANDLE(descriptor_set, VkDescriptorSet, DESCRIPTOR_SET)

struct pipeline_layout {
    struct object base;
    struct heddle_layout layout;
};
DEFINE_HANDLE(pipeline_layout, VkPipelineLayout, PIPELINE_LAYOUT)

/* NULL if there is none of that number. */
const struct binding *find_binding(const struct binding_table *table, uint32_t number);

static inline bool is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool holds_samplers(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static inline uint32_t plane_count(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ? 2 : 1;
}

static inline bool is_inline(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

/* As a shader counts them. */
static inline uint32_t descriptor_count(VkDescriptorType type, uint32_t count)
{
    return is_inline(type) ? count != 0 : count;
}

/* An inline block's descriptor, and the most padding that aligns its data. */
#define INLINE_HEAD_RECORDS (DEVICE_BUFFER_ALIGNMENT / DEVICE_RECORD_BYTES)

static inline uint32_t record_count(const struct binding *binding)
{
    if (is_inline(binding->type) && binding->count)
        return INLINE_HEAD_RECORDS + howmany(binding->count, DEVICE_RECORD_BYTES);
    return binding->count * plane_count(binding->type);
}

static inline uint32_t inline_data_address(const struct descriptor_set *set,
                                           const struct binding *binding)
{
    return roundup(set->range.address + (binding->first + 1) * DEVICE_RECORD_BYTES,
                   DEVICE_BUFFER_ALIGNMENT);
}

/* Samplers are a binding's last plane. */
static inline uint32_t first_sampler(const struct binding *binding)
{
    return binding->first + (plane_count(binding->type) - 1) * binding->count;
}

#endif
