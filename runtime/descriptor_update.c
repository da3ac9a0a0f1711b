/* Writes, copies and update templates. */
#include <string.h>

#include "runtime/descriptor.h"
#include "runtime/image.h"
#include "runtime/memory.h"

struct update_template {
    struct object base;
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};
DEFINE_HANDLE(update_template, VkDescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE)

/* One descriptor of a set. An update that runs past its binding goes on into the next. */
struct cursor {
    const struct descriptor_set *set;
    struct device_record *records;
    const struct binding *binding;
    uint32_t element;
};

static struct cursor cursor_at(VkDevice device, VkDescriptorSet handle, uint32_t binding,
                               uint32_t element)
{
    const struct descriptor_set *set = descriptor_set_from(handle);
    return (struct cursor){ set, gpu_pointer(gpu_from(device), set->range.address),
                            find_binding(&set->table, binding), element };
}

/* Where a descriptor's two parts lie. Either is NULL if it lacks that part or may not change it. */
struct descriptor_parts {
    struct device_record *resource, *sampler;
};

static const struct binding *settle(struct cursor *cursor)
{
    while (cursor->element >= cursor->binding->count)
        cursor->element -= cursor->binding++->count;
    return cursor->binding;
}

/* The elements of an inline block are bytes. */
static char *take_byte(struct cursor *cursor)
{
    uint32_t address = inline_data_address(cursor->set, settle(cursor));
    return (char *)cursor->records + (address - cursor->set->range.address) + cursor->element++;
}

static struct descriptor_parts take_next(struct cursor *cursor, bool writing)
{
    const struct binding *binding = settle(cursor);
    struct device_record *row = cursor->records + cursor->element++;
    bool has_sampler = holds_samplers(binding->type) && !(writing && binding->immutable_samplers);
    return (struct descriptor_parts){
        binding->type == VK_DESCRIPTOR_TYPE_SAMPLER ? NULL : row + binding->first,
        has_sampler ? row + first_sampler(binding) : NULL,
    };
}

static bool is_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
           is_dynamic(type);
}

static bool is_texel_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

/* Only whole words are in range, so the last bytes of a range need the rest of theirs. */
static struct device_record describe_range(uint32_t address, uint32_t bytes)
{
    struct device_record descriptor = buffer_descriptor(address, roundup(bytes, sizeof(uint32_t)));
    descriptor.halves[1] = bytes;
    return descriptor;
}

/* `data` is Vulkan's struct for the type, at any alignment. A null handle gives zeros. */
static struct device_record describe_resource(VkDescriptorType type, const char *data)
{
    if (is_buffer(type)) {
        VkDescriptorBufferInfo info;
        memcpy(&info, data, sizeof info);
        const struct buffer *buffer = buffer_from(info.buffer);
        if (buffer)
            return describe_range(buffer->address + info.offset,
                                  buffer_range_bytes(buffer, info.offset, info.range));
    } else if (is_texel_buffer(type)) {
        VkBufferView handle;
        memcpy(&handle, data, sizeof(VkBufferView));
        const struct buffer_view *view = buffer_view_from(handle);
        if (view)
            return type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER ? view->storage : view->sampled;
    } else {
        VkImageView handle;
        memcpy(&handle, data + offsetof(VkDescriptorImageInfo, imageView), sizeof(VkImageView));
        const struct image_view *view = image_view_from(handle);
        if (view)
            return type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? view->storage : view->sampled;
    }
    return (struct device_record){ 0 };
}

static void write_descriptors(VkDevice device, VkDescriptorSet set,
                              const VkDescriptorUpdateTemplateEntry *entry, const void *data)
{
    struct cursor cursor = cursor_at(device, set, entry->dstBinding, entry->dstArrayElement);
    for (uint32_t i = 0; i < entry->descriptorCount; i++) {
        if (is_inline(entry->descriptorType)) {
            *take_byte(&cursor) = ((const char *)data)[entry->offset + i];
            continue;
        }
        const char *source = (const char *)data + entry->offset + i * entry->stride;
        struct descriptor_parts parts = take_next(&cursor, true);
        if (parts.resource)
            *parts.resource = describe_resource(entry->descriptorType, source);
        if (parts.sampler) {
            VkSampler handle;
            memcpy(&handle, source + offsetof(VkDescriptorImageInfo, sampler), sizeof(VkSampler));
            *parts.sampler =
                handle ? sampler_from(handle)->descriptor : (struct device_record){ 0 };
        }
    }
}

static void apply_write(VkDevice device, const VkWriteDescriptorSet *write)
{
    VkDescriptorUpdateTemplateEntry entry = { write->dstBinding, write->dstArrayElement,
                                              write->descriptorCount, write->descriptorType,
                                              .stride = sizeof(VkDescriptorImageInfo) };
    const void *data = write->pImageInfo;
    if (is_buffer(write->descriptorType)) {
        data = write->pBufferInfo;
        entry.stride = sizeof(VkDescriptorBufferInfo);
    } else if (is_texel_buffer(write->descriptorType)) {
        data = write->pTexelBufferView;
        entry.stride = sizeof(VkBufferView);
    } else if (is_inline(write->descriptorType)) {
        const VkWriteDescriptorSetInlineUniformBlock *block = find_in_chain(
            write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
        data = block->pData;
    }
    write_descriptors(device, write->dstSet, &entry, data);
}

static void apply_copy(VkDevice device, const VkCopyDescriptorSet *copy)
{
    struct cursor source = cursor_at(device, copy->srcSet, copy->srcBinding, copy->srcArrayElement);
    struct cursor target = cursor_at(device, copy->dstSet, copy->dstBinding, copy->dstArrayElement);
    for (uint32_t i = 0; i < copy->descriptorCount; i++) {
        if (is_inline(settle(&source)->type)) {
            *take_byte(&target) = *take_byte(&source);
            continue;
        }
        struct descriptor_parts from = take_next(&source, false), to = take_next(&target, true);
        if (from.resource && to.resource)
            *to.resource = *from.resource;
        if (from.sampler && to.sampler)
            *to.sampler = *from.sampler;
    }
}

void heddle_UpdateDescriptorSets(VkDevice device, uint32_t write_count,
                                 const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                 const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < write_count; i++)
        apply_write(device, &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        apply_copy(device, &copies[i]);
}

VkResult heddle_CreateDescriptorUpdateTemplate(VkDevice device,
                                               const VkDescriptorUpdateTemplateCreateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDescriptorUpdateTemplate *out)
{
    size_t entry_bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    struct update_template *update =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE,
                      sizeof *update + entry_bytes);
    if (!update)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    update->entry_count = info->descriptorUpdateEntryCount;
    memcpy(update->entries, info->pDescriptorUpdateEntries, entry_bytes);
    *out = update_template_handle(update);
    return VK_SUCCESS;
}

void heddle_DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate handle,
                                            const VkAllocationCallbacks *allocator)
{
    object_destroy(update_template_from(handle));
}

void heddle_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                            VkDescriptorUpdateTemplate handle, const void *data)
{
    const struct update_template *update = update_template_from(handle);
    for (uint32_t i = 0; i < update->entry_count; i++)
        write_descriptors(device, set, &update->entries[i], data);
}
