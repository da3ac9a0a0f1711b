/* The instance, and the one physical device that its options describe. */
#ifndef HEDDLE_RUNTIME_INSTANCE_H
#define HEDDLE_RUNTIME_INSTANCE_H

#include <pthread.h>
#include <sys/queue.h>

#include "backend-rtl/device/layouts.h"
#include "heddle/vulkan_heddle.h"
#include "runtime/debug_settings.h"
#include "runtime/object.h"
#include "sim/sim.h"

#define DRIVER_API_VERSION VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION)
#define ERROR_BYTES 2048
#define MAX_BOUND_SETS 8
#define MAX_PUSH_CONSTANT_BYTES 256
#define MAX_INLINE_BLOCK_BYTES 4096
#define MAX_INLINE_BLOCKS 32 /* in a pipeline layout */
#define MAX_SET_DESCRIPTORS ((1U << DEVICE_DESCRIPTOR_INDEX_BITS) - 1)

struct physical_device {
    struct object base;
    struct instance *instance;
    enum sim_kind kind;
    bool has_screen;
    struct heddle_device_info info;
    struct heddle_options options; /* those that `info` does not cover */
    struct debug_settings debugging;
    char *strings;                       /* owns those of `info` and `options` */
    char environment_error[ERROR_BYTES]; /* why vkCreateDevice must fail, if not empty */
};
DEFINE_HANDLE(physical_device, VkPhysicalDevice, PHYSICAL_DEVICE)

/* The last type is host-visible. A board has one before it, whose contents never cross the link. */
static inline uint32_t memory_type_count(const struct physical_device *physical)
{
    return physical->info.clock_hz ? 2 : 1;
}

/* What a feature needs of a config. */
enum core_part { NO_CORE, ANY_CORE, TEXTURE_UNIT, RASTERIZER };

static inline bool has_part(const struct physical_device *physical, enum core_part part)
{
    const struct heddle_config *config = &physical->info.config;
    return part == ANY_CORE || (part == TEXTURE_UNIT && config->texture) ||
           (part == RASTERIZER && config->graphics);
}

struct instance {
    struct object base;
    bool enabled[EXTENSION_COUNT];
    struct physical_device *physical_device;
    pthread_mutex_t messenger_mutex;
    LIST_HEAD(, messenger) messengers;
};
DEFINE_HANDLE(instance, VkInstance, INSTANCE)

/* Sets the flag of each name that lies in [first, end) of the extension table. */
VkResult enable_extensions(bool enabled[EXTENSION_COUNT], uint32_t first, uint32_t end,
                           const char *const *names, uint32_t name_count);

struct physical_device *physical_device_create(struct instance *instance);
void physical_device_destroy(struct physical_device *physical);
VkResult heddle_SetOptionsHEDDLE(VkPhysicalDevice handle, const struct heddle_options *options);
void heddle_GetDeviceInfoHEDDLE(VkPhysicalDevice handle, struct heddle_device_info *info);

VkResult check_features(const struct physical_device *physical, const VkDeviceCreateInfo *info);
bool is_feature_enabled(const VkDeviceCreateInfo *info, enum feature feature);
void pipeline_cache_uuid(const struct physical_device *physical, uint8_t uuid[VK_UUID_SIZE]);

/* Sends to the options' callback, or without one to the instance's messengers. */
void send_report(struct instance *instance, const struct heddle_options *options,
                 const struct heddle_report *report);
/* Returns `result`. */
__attribute__((format(printf, 3, 4))) VkResult
report_error(const struct physical_device *physical, VkResult result, const char *format, ...);

#endif
