/* Where a program's slot finds its descriptors among the bound sets. */
#include "runtime/command_buffer.h"

struct descriptors {
    uint32_t address, count;
};

static struct descriptors find_descriptors(const struct bound_set *sets, uint32_t set_number,
                                           uint32_t number, bool samplers)
{
    const struct descriptor_set *set = set_number < MAX_BOUND_SETS ? sets[set_number].set : NULL;
    const struct binding *binding = set ? find_binding(&set->table, number) : NULL;
    if (!binding || !binding->count)
        return (struct descriptors){ 0 };
    uint32_t first = samplers ? first_sampler(binding) : binding->first;
    uint32_t address = is_dynamic(binding->type) ? sets[set_number].dynamic_address +
                                                       binding->first_dynamic * DEVICE_RECORD_BYTES
                                                 : set->range.address + first * DEVICE_RECORD_BYTES;
    return (struct descriptors){ address, descriptor_count(binding->type, binding->count) };
}

struct device_record bind_descriptors(uint32_t index, const struct heddle_slot *slot,
                                      const struct bound_set *sets)
{
    struct descriptors found =
        find_descriptors(sets, slot->set, slot->binding, slot->kind == HEDDLE_SLOT_SAMPLER);
    return command_bind(index, found.address, found.count);
}

/* Machine code may come from anywhere, so the list ends where the constant data does. */
static uint32_t read_list(const struct heddle_program *program, uint32_t start,
                          const uint32_t **places)
{
    const uint32_t *words = (const uint32_t *)program->constant_data;
    uint32_t word_count = program->constant_data_bytes / sizeof *words;
    if (start >= word_count)
        return 0;
    *places = &words[start + 1];
    return MIN(words[start], (word_count - start - 1) / 2);
}

static struct span gather(struct command_buffer *commands, const struct bound_state *bound,
                          uint32_t list, bool samplers)
{
    const uint32_t *places = NULL;
    uint32_t count = read_list(bound->pipeline->program, list, &places);
    uint64_t total = count;
    for (uint32_t i = 0; i < count; i++)
        total += find_descriptors(bound->sets, places[2 * i], places[2 * i + 1], samplers).count;
    if (total > MAX_SET_DESCRIPTORS) {
        record_error(commands, report_error(commands->gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                                            "a shader's gathered bindings take at most %u records",
                                            MAX_SET_DESCRIPTORS));
        return (struct span){ 0 };
    }

    struct span array = record_span(commands, total * DEVICE_RECORD_BYTES);
    struct device_record *entries = gpu_pointer(commands->gpu, array.address);
    for (uint32_t i = 0, next = count; i < count && array.bytes; i++) {
        struct descriptors found =
            find_descriptors(bound->sets, places[2 * i], places[2 * i + 1], samplers);
        entries[i] = (struct device_record){ { (uint64_t)found.count << 32 | next } };
        struct submit_copy copy = { found.address, array.address + next * DEVICE_RECORD_BYTES,
                                    found.count * DEVICE_RECORD_BYTES };
        record_items(commands, &commands->copies, &copy, sizeof copy, 1);
        next += found.count;
    }
    return array;
}

struct device_record bind_gathered(struct command_buffer *commands, const struct bound_state *bound,
                                   uint32_t index, struct span arrays[2])
{
    const struct heddle_slot *slot = &bound->pipeline->slots[index];
    bool samplers = slot->kind == HEDDLE_SLOT_SAMPLER;
    struct span *array = &arrays[samplers];
    if (!array->bytes)
        *array = gather(commands, bound, slot->binding, samplers);
    return command_bind(index, array->address, array->bytes / DEVICE_RECORD_BYTES);
}
