/* The physical device's properties, which follow its config. */
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "heddle/config_file.h"
#include "runtime/device_limits.h"
#include "runtime/drawing.h"
#include "runtime/queue.h"

#define MAX_VIEWS 32           /* every bit of a view mask */
#define MAX_FEEDBACK_BYTES 512 /* of one vertex */

static uint32_t heap_bytes(const struct heddle_config *config)
{
    return config->memory_bytes - queue_area_bytes(config);
}

static void make_uuid(uint8_t uuid[VK_UUID_SIZE], const void *data, size_t bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(data, bytes, seed);
    memcpy(uuid, &hash, VK_UUID_SIZE);
}

/* Differs between any two builds, since the driver's own ELF notes hold the linker's build id. */
static uint64_t build_hash(void)
{
    extern const char image[] __asm__("__ehdr_start");
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    uint64_t hash = 0;
    for (int i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE)
            hash = XXH3_64bits_withSeed(image + segments[i].p_vaddr, segments[i].p_filesz, hash);
    }
    return hash;
}

void pipeline_cache_uuid(const struct physical_device *physical, uint8_t uuid[VK_UUID_SIZE])
{
    make_uuid(uuid, &physical->info.config, sizeof physical->info.config,
              physical->info.isa_hash ^ build_hash());
}

void heddle_GetPhysicalDeviceProperties(VkPhysicalDevice handle,
                                        VkPhysicalDeviceProperties *properties)
{
    const struct physical_device *physical = physical_device_from(handle);
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = DRIVER_API_VERSION,
        .driverVersion = DRIVER_VERSION,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_OTHER,
        .limits = limits_of(physical),
    };
    snprintf(properties->deviceName, sizeof properties->deviceName, "Heddle (%s, %u lanes)",
             physical->info.device, physical->info.config.lanes);
    pipeline_cache_uuid(physical, properties->pipelineCacheUUID);
}

static VkShaderStageFlags subgroup_stages(const struct physical_device *physical)
{
    VkShaderStageFlags drawn = VK_SHADER_STAGE_ALL_GRAPHICS;
    return VK_SHADER_STAGE_COMPUTE_BIT | (has_part(physical, RASTERIZER) ? drawn : 0);
}

static void fill_properties(const struct physical_device *physical, VkBaseOutStructure *link)
{
/* Sets the members named and clears the rest. */
#define FILL(Struct, ...)                                                                          \
    *(Struct *)link = (Struct)                                                                     \
    {                                                                                              \
        link->sType, link->pNext, __VA_ARGS__                                                      \
    }
    bool samples = has_part(physical, TEXTURE_UNIT);
    bool draws = has_part(physical, RASTERIZER);
    uint32_t max_inputs = draws ? MAX_SET_DESCRIPTORS : 0;
    uint32_t max_sampled = samples ? MAX_SET_DESCRIPTORS : 0;
    switch (link->sType) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES: {
        VkPhysicalDeviceIDProperties *id = (void *)link;
        FILL(VkPhysicalDeviceIDProperties, .deviceLUIDValid = false);
        make_uuid(id->deviceUUID, &physical->info.config, sizeof physical->info.config, 0);
        make_uuid(id->driverUUID, "Heddle", strlen("Heddle"), physical->info.isa_hash);
        break;
    }
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES:
        FILL(VkPhysicalDeviceSubgroupProperties,
             .subgroupSize = physical->info.config.subgroup_size,
             .supportedStages = subgroup_stages(physical), .quadOperationsInAllStages = draws,
             .supportedOperations =
                 VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                 VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                 VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
                 VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES:
        FILL(VkPhysicalDeviceSubgroupSizeControlProperties,
             .minSubgroupSize = physical->info.config.subgroup_size,
             .maxSubgroupSize = physical->info.config.subgroup_size,
             .maxComputeWorkgroupSubgroups = heddle_config_max_invocations(&physical->info.config) /
                                             physical->info.config.subgroup_size,
             .requiredSubgroupSizeStages = subgroup_stages(physical));
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES:
        FILL(VkPhysicalDeviceMaintenance3Properties, .maxPerSetDescriptors = MAX_SET_DESCRIPTORS,
             .maxMemoryAllocationSize = physical->info.config.memory_bytes);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES:
        FILL(VkPhysicalDeviceMaintenance4Properties,
             .maxBufferSize = physical->info.config.memory_bytes);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES:
        /* Khronos has given Heddle neither an id nor a conformance version. */
        FILL(VkPhysicalDeviceDriverProperties, .driverName = "Heddle",
             .driverInfo = "not certified by Khronos");
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_PROPERTIES:
        FILL(VkPhysicalDeviceTimelineSemaphoreProperties,
             .maxTimelineSemaphoreValueDifference = UINT64_MAX);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INLINE_UNIFORM_BLOCK_PROPERTIES:
        FILL(VkPhysicalDeviceInlineUniformBlockProperties, MAX_INLINE_BLOCK_BYTES,
             MAX_INLINE_BLOCKS, MAX_INLINE_BLOCKS, MAX_INLINE_BLOCKS, MAX_INLINE_BLOCKS);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SAMPLER_FILTER_MINMAX_PROPERTIES:
        FILL(VkPhysicalDeviceSamplerFilterMinmaxProperties, false);
        break;
    /* These two have one member each that no smaller struct has. */
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES:
        FILL(VkPhysicalDeviceVulkan12Properties,
             .framebufferIntegerColorSampleCounts = draws ? ALL_SAMPLE_COUNTS : 0);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES:
        FILL(VkPhysicalDeviceVulkan13Properties,
             .maxInlineUniformTotalSize = MAX_INLINE_BLOCKS * MAX_INLINE_BLOCK_BYTES);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES:
        FILL(VkPhysicalDeviceDescriptorIndexingProperties,
             .maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX,
             .shaderUniformBufferArrayNonUniformIndexingNative = true,
             .shaderStorageBufferArrayNonUniformIndexingNative = true,
             .shaderSampledImageArrayNonUniformIndexingNative = samples,
             .shaderStorageImageArrayNonUniformIndexingNative = true,
             .shaderInputAttachmentArrayNonUniformIndexingNative = draws,
             .maxPerStageDescriptorUpdateAfterBindInputAttachments = max_inputs,
             .maxDescriptorSetUpdateAfterBindInputAttachments = max_inputs,
             .robustBufferAccessUpdateAfterBind = true,
             .maxPerStageDescriptorUpdateAfterBindSamplers = max_sampled,
             .maxPerStageDescriptorUpdateAfterBindSampledImages = max_sampled,
             .maxPerStageDescriptorUpdateAfterBindStorageImages = MAX_SET_DESCRIPTORS,
             .maxDescriptorSetUpdateAfterBindSamplers = max_sampled,
             .maxDescriptorSetUpdateAfterBindSampledImages = max_sampled,
             .maxDescriptorSetUpdateAfterBindStorageImages = MAX_SET_DESCRIPTORS,
             .maxPerStageDescriptorUpdateAfterBindUniformBuffers = MAX_SET_DESCRIPTORS,
             .maxPerStageDescriptorUpdateAfterBindStorageBuffers = MAX_SET_DESCRIPTORS,
             .maxPerStageUpdateAfterBindResources = MAX_SET_DESCRIPTORS,
             .maxDescriptorSetUpdateAfterBindUniformBuffers = MAX_SET_DESCRIPTORS,
             .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = MAX_SET_DESCRIPTORS,
             .maxDescriptorSetUpdateAfterBindStorageBuffers = MAX_SET_DESCRIPTORS,
             .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = MAX_SET_DESCRIPTORS);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT:
        FILL(VkPhysicalDeviceRobustness2PropertiesEXT,
             .robustStorageBufferAccessSizeAlignment = sizeof(uint32_t),
             .robustUniformBufferAccessSizeAlignment = sizeof(uint32_t));
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TEXEL_BUFFER_ALIGNMENT_PROPERTIES:
        FILL(VkPhysicalDeviceTexelBufferAlignmentProperties,
             .storageTexelBufferOffsetAlignmentBytes = DEVICE_BUFFER_ALIGNMENT,
             .uniformTexelBufferOffsetAlignmentBytes = DEVICE_BUFFER_ALIGNMENT);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES:
        FILL(VkPhysicalDeviceFloatControlsProperties,
             .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
             .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
             .shaderSignedZeroInfNanPreserveFloat16 = true,
             .shaderSignedZeroInfNanPreserveFloat32 = true, .shaderDenormPreserveFloat16 = true,
             .shaderDenormFlushToZeroFloat32 = true, .shaderRoundingModeRTEFloat16 = true,
             .shaderRoundingModeRTEFloat32 = true, .shaderSignedZeroInfNanPreserveFloat64 = true,
             .shaderDenormPreserveFloat64 = true, .shaderRoundingModeRTEFloat64 = true);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_PROPERTIES:
        /* None is faster than its multiplications written out. */
        FILL(VkPhysicalDeviceShaderIntegerDotProductProperties, false);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES:
        FILL(VkPhysicalDeviceMultiviewProperties, .maxMultiviewViewCount = draws ? MAX_VIEWS : 0,
             .maxMultiviewInstanceIndex = draws ? UINT32_MAX : 0);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_STENCIL_RESOLVE_PROPERTIES:
        FILL(VkPhysicalDeviceDepthStencilResolveProperties,
             .supportedDepthResolveModes = draws ? DEPTH_STENCIL_RESOLVE_MODES : 0,
             .supportedStencilResolveModes = draws ? DEPTH_STENCIL_RESOLVE_MODES : 0,
             .independentResolveNone = draws, .independentResolve = draws);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_POINT_CLIPPING_PROPERTIES:
        FILL(VkPhysicalDevicePointClippingProperties,
             .pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT:
        FILL(VkPhysicalDeviceTransformFeedbackPropertiesEXT,
             .maxTransformFeedbackStreams = FEEDBACK_STREAMS,
             .maxTransformFeedbackBuffers = FEEDBACK_BUFFERS,
             .maxTransformFeedbackBufferSize = MAX_BUFFER_RANGE,
             .maxTransformFeedbackStreamDataSize = MAX_FEEDBACK_BYTES,
             .maxTransformFeedbackBufferDataSize = MAX_FEEDBACK_BYTES,
             .maxTransformFeedbackBufferDataStride = UINT16_MAX, .transformFeedbackQueries = true,
             .transformFeedbackStreamsLinesTriangles = true,
             .transformFeedbackRasterizationStreamSelect = true, .transformFeedbackDraw = true);
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_PROPERTIES:
        FILL(VkPhysicalDeviceProtectedMemoryProperties, .protectedNoFault = false);
        break;
    default: break;
    }
#undef FILL
}

/* Fills a version's summary from the smaller structs, so that the two cannot disagree. */
static void fill_summary(const struct physical_device *physical, VkBaseOutStructure *link)
{
    union {
        VkBaseOutStructure head;
        VkPhysicalDeviceVulkan12Properties largest;
    } part = { 0 };
    for (size_t i = 0; i < repeated_property_count; i++) {
        const struct repeated_property *repeat = &repeated_properties[i];
        if (repeat->summary_type != link->sType)
            continue;
        if (part.head.sType != repeat->part_type) {
            memset(&part, 0, sizeof part);
            part.head.sType = repeat->part_type;
            fill_properties(physical, &part.head);
        }
        memcpy((char *)link + repeat->summary_offset, (char *)&part + repeat->part_offset,
               repeat->bytes);
    }
}

void heddle_GetPhysicalDeviceProperties2(VkPhysicalDevice handle,
                                         VkPhysicalDeviceProperties2 *properties)
{
    heddle_GetPhysicalDeviceProperties(handle, &properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        fill_properties(physical_device_from(handle), link);
        fill_summary(physical_device_from(handle), link);
    }
}

VkResult heddle_GetPhysicalDeviceToolProperties(VkPhysicalDevice handle, uint32_t *count,
                                                VkPhysicalDeviceToolProperties *tools)
{
    return enumerate_count(0, count, tools);
}

void heddle_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice handle, uint32_t *count,
                                                   VkQueueFamilyProperties *families)
{
    VkQueueFamilyProperties queue_family = {
        .queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
        .queueCount = 1,
        .timestampValidBits = DEVICE_COUNTER_BITS,
        .minImageTransferGranularity = { 1, 1, 1 },
    };
    if (has_part(physical_device_from(handle), RASTERIZER))
        queue_family.queueFlags |= VK_QUEUE_GRAPHICS_BIT;
    enumerate(&queue_family, sizeof queue_family, 1, count, families);
}

void heddle_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice handle, uint32_t *count,
                                                    VkQueueFamilyProperties2 *families)
{
    heddle_GetPhysicalDeviceQueueFamilyProperties(
        handle, count, families ? &families->queueFamilyProperties : NULL);
}

void heddle_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice handle,
                                              VkPhysicalDeviceMemoryProperties *properties)
{
    const struct physical_device *physical = physical_device_from(handle);
    *properties = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = memory_type_count(physical),
        .memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .memoryHeapCount = 1,
        .memoryHeaps[0] = { heap_bytes(&physical->info.config), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT },
    };
    properties->memoryTypes[properties->memoryTypeCount - 1].propertyFlags =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

void heddle_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice handle,
                                               VkPhysicalDeviceMemoryProperties2 *properties)
{
    heddle_GetPhysicalDeviceMemoryProperties(handle, &properties->memoryProperties);
}

/* No handle can be shared with another process or API. */

void heddle_GetPhysicalDeviceExternalBufferProperties(
    VkPhysicalDevice handle, const VkPhysicalDeviceExternalBufferInfo *info,
    VkExternalBufferProperties *properties)
{
    properties->externalMemoryProperties =
        (VkExternalMemoryProperties){ .compatibleHandleTypes = info->handleType };
}

void heddle_GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice handle,
                                                     const VkPhysicalDeviceExternalFenceInfo *info,
                                                     VkExternalFenceProperties *properties)
{
    *properties = (VkExternalFenceProperties){ properties->sType, properties->pNext };
}

void heddle_GetPhysicalDeviceExternalSemaphoreProperties(
    VkPhysicalDevice handle, const VkPhysicalDeviceExternalSemaphoreInfo *info,
    VkExternalSemaphoreProperties *properties)
{
    *properties = (VkExternalSemaphoreProperties){ properties->sType, properties->pNext };
}
