/* The shape of the tables that generate_tables.py makes from vk.xml. */
#ifndef HEDDLE_RUNTIME_TABLES_H
#define HEDDLE_RUNTIME_TABLES_H

#include "runtime/generated_tables.h"

/* The kind of object that an entry point takes first. */
enum entry_level { LEVEL_GLOBAL, LEVEL_INSTANCE, LEVEL_PHYSICAL_DEVICE, LEVEL_DEVICE };

struct entry_point {
    const char *name;
    PFN_vkVoidFunction function;
    enum entry_level level;
    enum extension extension;
};

/* Sorted by name. */
extern const struct entry_point entry_points[];
extern const size_t entry_point_count;

/* The instance's extensions come first. */
extern const VkExtensionProperties extension_properties[EXTENSION_COUNT];

/* After its sType and pNext, such a struct is an array of VkBool32. */
struct feature_struct {
    VkStructureType type;
    uint32_t count;
    const uint16_t *features; /* enum feature */
};

extern const struct feature_struct feature_structs[];
extern const size_t feature_struct_count;
extern const char *const feature_names[FEATURE_COUNT];

/* A member of VkPhysicalDeviceVulkan11Properties or its like, and where it is in a smaller struct.
 */
struct repeated_property {
    VkStructureType summary_type;
    uint16_t summary_offset;
    VkStructureType part_type;
    uint16_t part_offset, bytes;
};

extern const struct repeated_property repeated_properties[];
extern const size_t repeated_property_count;

#endif
