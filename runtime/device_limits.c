#include "runtime/device_limits.h"

#include "compiler/library/setup_layouts.h"
#include "compiler/library/tessellation_layouts.h"
#include "heddle/config_file.h"
#include "runtime/drawing.h"

#define MAX_INDIRECT_DRAWS (1U << 20)
#define MAX_LINE_WIDTH 64
#define MAX_GEOMETRY_COMPONENTS 1024

static VkPhysicalDeviceLimits compute_limits(const struct heddle_config *config)
{
    uint32_t invocations = heddle_config_max_invocations(config);
    return (VkPhysicalDeviceLimits){
        .maxUniformBufferRange = MAX_BUFFER_RANGE,
        .maxStorageBufferRange = MAX_BUFFER_RANGE,
        .maxPushConstantsSize = MAX_PUSH_CONSTANT_BYTES,
        .maxMemoryAllocationCount = UINT32_MAX,
        .bufferImageGranularity = 1,
        .maxBoundDescriptorSets = MAX_BOUND_SETS,
        .maxPerStageDescriptorUniformBuffers = MAX_SET_DESCRIPTORS,
        .maxPerStageDescriptorStorageBuffers = MAX_SET_DESCRIPTORS,
        .maxPerStageResources = MAX_SET_DESCRIPTORS,
        .maxDescriptorSetUniformBuffers = MAX_SET_DESCRIPTORS,
        .maxDescriptorSetUniformBuffersDynamic = MAX_SET_DESCRIPTORS,
        .maxDescriptorSetStorageBuffers = MAX_SET_DESCRIPTORS,
        .maxDescriptorSetStorageBuffersDynamic = MAX_SET_DESCRIPTORS,
        .maxComputeSharedMemorySize = config->shared_bytes,
        .maxComputeWorkGroupCount = { UINT16_MAX, UINT16_MAX, UINT16_MAX },
        .maxComputeWorkGroupInvocations = invocations,
        .maxComputeWorkGroupSize = { invocations, invocations, invocations },
        .minMemoryMapAlignment = DEVICE_BUFFER_ALIGNMENT,
        .minTexelBufferOffsetAlignment = DEVICE_BUFFER_ALIGNMENT,
        .minUniformBufferOffsetAlignment = DEVICE_BUFFER_ALIGNMENT,
        .minStorageBufferOffsetAlignment = DEVICE_BUFFER_ALIGNMENT,
        .timestampComputeAndGraphics = true,
        .timestampPeriod = 1, /* a simulated core has no clock rate, so a cycle counts as 1 ns */
        .discreteQueuePriorities = 2,
        .optimalBufferCopyOffsetAlignment = DEVICE_BUFFER_ALIGNMENT,
        .optimalBufferCopyRowPitchAlignment = DEVICE_BUFFER_ALIGNMENT,
        .nonCoherentAtomSize = DEVICE_BUFFER_ALIGNMENT,
    };
}

static void add_image_limits(const struct heddle_config *config, VkPhysicalDeviceLimits *limits)
{
    limits->maxImageDimension1D = limits->maxImageDimension2D = MAX_IMAGE_SIDE;
    limits->maxImageDimensionCube = MAX_IMAGE_SIDE;
    limits->maxImageDimension3D = limits->maxImageArrayLayers = MAX_IMAGE_LAYERS;
    limits->maxTexelBufferElements = MAX_BUFFER_TEXELS;
    limits->maxPerStageDescriptorStorageImages = MAX_SET_DESCRIPTORS;
    limits->maxDescriptorSetStorageImages = MAX_SET_DESCRIPTORS;
    VkSampleCountFlags sample_counts = config->graphics ? ALL_SAMPLE_COUNTS : VK_SAMPLE_COUNT_1_BIT;
    limits->storageImageSampleCounts = sample_counts;
    if (!config->texture)
        return;
    limits->maxSamplerAllocationCount = UINT32_MAX;
    limits->maxPerStageDescriptorSamplers = limits->maxDescriptorSetSamplers = MAX_SET_DESCRIPTORS;
    limits->maxPerStageDescriptorSampledImages = MAX_SET_DESCRIPTORS;
    limits->maxDescriptorSetSampledImages = MAX_SET_DESCRIPTORS;
    limits->subTexelPrecisionBits = 8;
    limits->mipmapPrecisionBits = 4; /* shader code takes a piecewise linear logarithm */
    limits->maxSamplerLodBias = MAX_LOD_BIAS;
    limits->maxSamplerAnisotropy = 1;
    limits->minTexelOffset = limits->minTexelGatherOffset = -8;
    limits->maxTexelOffset = limits->maxTexelGatherOffset = 7;
    limits->sampledImageColorSampleCounts = limits->sampledImageIntegerSampleCounts =
        limits->sampledImageDepthSampleCounts = limits->sampledImageStencilSampleCounts =
            sample_counts;
}

static void add_graphics_limits(const struct heddle_config *config, VkPhysicalDeviceLimits *limits)
{
    limits->maxPerStageDescriptorInputAttachments = MAX_SET_DESCRIPTORS;
    limits->maxDescriptorSetInputAttachments = MAX_SET_DESCRIPTORS;
    limits->maxVertexInputAttributes = HEDDLE_MAX_VERTEX_ATTRIBUTES;
    limits->maxVertexInputBindings = STAGE_MAX_VERTEX_BINDINGS;
    limits->maxVertexInputAttributeOffset = limits->maxVertexInputBindingStride = UINT16_MAX;
    limits->maxVertexOutputComponents = limits->maxFragmentInputComponents =
        4 * HEDDLE_MAX_VARYING_LOCATIONS;
    limits->maxTessellationGenerationLevel = MAX_TESSELLATION_LEVEL;
    limits->maxTessellationPatchSize = HEDDLE_MAX_PATCH_VERTICES;
    limits->maxTessellationControlPerVertexInputComponents =
        limits->maxTessellationControlPerVertexOutputComponents =
            limits->maxTessellationControlPerPatchOutputComponents =
                4 * HEDDLE_MAX_VARYING_LOCATIONS;
    limits->maxTessellationEvaluationInputComponents =
        limits->maxTessellationEvaluationOutputComponents = 4 * HEDDLE_MAX_VARYING_LOCATIONS;
    limits->maxTessellationControlTotalOutputComponents =
        4 * HEDDLE_MAX_VARYING_LOCATIONS * (HEDDLE_MAX_PATCH_VERTICES + 1);
    limits->maxGeometryInputComponents = limits->maxGeometryOutputComponents =
        4 * HEDDLE_MAX_VARYING_LOCATIONS;
    limits->maxGeometryShaderInvocations = HEDDLE_MAX_GEOMETRY_INVOCATIONS;
    limits->maxGeometryOutputVertices = HEDDLE_MAX_GEOMETRY_VERTICES;
    limits->maxGeometryTotalOutputComponents = MAX_GEOMETRY_COMPONENTS;
    limits->maxFragmentDualSrcAttachments = 1;
    limits->maxColorAttachments = limits->maxFragmentOutputAttachments = tile_max_colors(config);
    limits->maxFragmentCombinedOutputResources = MAX_SET_DESCRIPTORS;
    limits->subPixelPrecisionBits = limits->viewportSubPixelBits = SETUP_SUBPIXEL_BITS;
    limits->maxDrawIndexedIndexValue = UINT32_MAX;
    limits->maxDrawIndirectCount = MAX_INDIRECT_DRAWS;
    limits->maxViewports = STAGE_MAX_VIEWPORTS;
    limits->maxViewportDimensions[0] = limits->maxViewportDimensions[1] = MAX_IMAGE_SIDE;
    limits->viewportBoundsRange[0] = -2 * MAX_IMAGE_SIDE;
    limits->viewportBoundsRange[1] = 2 * MAX_IMAGE_SIDE - 1;
    limits->maxFramebufferWidth = limits->maxFramebufferHeight = MAX_IMAGE_SIDE;
    limits->maxFramebufferLayers = MAX_IMAGE_LAYERS;
    limits->framebufferColorSampleCounts = limits->framebufferDepthSampleCounts =
        limits->framebufferStencilSampleCounts = limits->framebufferNoAttachmentsSampleCounts =
            ALL_SAMPLE_COUNTS;
    /* The least that Vulkan allows; any offset works. */
    limits->subPixelInterpolationOffsetBits = 4;
    limits->minInterpolationOffset = -0.5F;
    limits->maxInterpolationOffset = 0.4375F;
    limits->maxSampleMaskWords = 1;
    limits->standardSampleLocations = true;
    limits->maxClipDistances = limits->maxCullDistances = limits->maxCombinedClipAndCullDistances =
        HEDDLE_MAX_DISTANCES;
    limits->pointSizeRange[0] = limits->lineWidthRange[0] = 1;
    limits->pointSizeRange[1] = SETUP_MAX_POINT_SIZE;
    limits->lineWidthRange[1] = MAX_LINE_WIDTH;
    limits->pointSizeGranularity = 2.0F / (1 << SETUP_SUBPIXEL_BITS);
    limits->lineWidthGranularity = 1;
}

VkPhysicalDeviceLimits limits_of(const struct physical_device *physical)
{
    VkPhysicalDeviceLimits limits = compute_limits(&physical->info.config);
    add_image_limits(&physical->info.config, &limits);
    if (has_part(physical, RASTERIZER))
        add_graphics_limits(&physical->info.config, &limits);
    if (physical->info.clock_hz)
        limits.timestampPeriod = 1e9F / (float)physical->info.clock_hz;
    return limits;
}
