/* Where a program's slot finds its descriptors among the bound sets. */
#include "runtime/command_buffer.h"

struct device_record bind_descriptors(uint32_t index, const struct heddle_slot *slot,
                                      const struct bound_set *sets)
{
    const struct descriptor_set *set = slot->set < MAX_BOUND_SETS ? sets[slot->set].set : NULL;
    const struct binding *binding = set ? find_binding(&set->table, slot->binding) : NULL;
    if (!binding || !binding->count)
        return command_bind(index, 0, 0);
    uint32_t first = slot->kind == HEDDLE_SLOT_SAMPLER ? first_sampler(binding) : binding->first;
    uint32_t address = is_dynamic(binding->type) ? sets[slot->set].dynamic_address +
                                                       binding->first_dynamic * DEVICE_RECORD_BYTES
                                                 : set->range.address + first * DEVICE_RECORD_BYTES;
    return command_bind(index, address, descriptor_count(binding->type, binding->count));
}
