/* An application's own values on objects. Each object holds its values, so they end with it. */
#include "runtime/device.h"

struct private_slot {
    struct object base;
    uint64_t number; /* never reused, so a new slot cannot see an old one's values */
};
DEFINE_HANDLE(private_slot, VkPrivateDataSlot, PRIVATE_DATA_SLOT)

VkResult heddle_CreatePrivateDataSlot(VkDevice device, const VkPrivateDataSlotCreateInfo *info,
                                      const VkAllocationCallbacks *allocator,
                                      VkPrivateDataSlot *out)
{
    struct gpu *gpu = gpu_from(device);
    struct private_slot *slot =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_PRIVATE_DATA_SLOT, sizeof *slot);
    if (!slot)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pthread_mutex_lock(&gpu->private_mutex);
    slot->number = gpu->private_slot_count++;
    pthread_mutex_unlock(&gpu->private_mutex);
    *out = private_slot_handle(slot);
    return VK_SUCCESS;
}

void heddle_DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot,
                                   const VkAllocationCallbacks *allocator)
{
    object_destroy(private_slot_from(slot));
}

/* The link that points at the slot's value, or else the null one that ends the list. */
static struct private_value **find_value(struct object *object, VkPrivateDataSlot slot)
{
    struct private_value **link = &object->private_values;
    while (*link && (*link)->slot_number != private_slot_from(slot)->number)
        link = &(*link)->next;
    return link;
}

VkResult heddle_SetPrivateData(VkDevice device, VkObjectType type, uint64_t handle,
                               VkPrivateDataSlot slot, uint64_t data)
{
    struct object *object = (struct object *)(uintptr_t)handle;
    pthread_mutex_lock(&gpu_from(device)->private_mutex);
    struct private_value **link = find_value(object, slot), *value = *link;
    struct private_value *next = value ? value->next : NULL;
    if (!value)
        value = *link = object_reallocate(object, NULL, sizeof *value);
    if (value)
        *value = (struct private_value){ next, private_slot_from(slot)->number, data };
    pthread_mutex_unlock(&gpu_from(device)->private_mutex);
    return value ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void heddle_GetPrivateData(VkDevice device, VkObjectType type, uint64_t handle,
                           VkPrivateDataSlot slot, uint64_t *data)
{
    pthread_mutex_lock(&gpu_from(device)->private_mutex);
    const struct private_value *value = *find_value((struct object *)(uintptr_t)handle, slot);
    *data = value ? value->data : 0;
    pthread_mutex_unlock(&gpu_from(device)->private_mutex);
}
