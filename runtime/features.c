/* The features that work, and the structs through which applications ask about them. */
#include "runtime/instance.h"

static const enum core_part feature_needs[FEATURE_COUNT] = {
    [FEATURE_robustBufferAccess] = ANY_CORE,
    [FEATURE_shaderUniformBufferArrayDynamicIndexing] = ANY_CORE,
    [FEATURE_shaderStorageBufferArrayDynamicIndexing] = ANY_CORE,

    [FEATURE_shaderUniformBufferArrayNonUniformIndexing] = ANY_CORE,
    [FEATURE_shaderStorageBufferArrayNonUniformIndexing] = ANY_CORE,
    [FEATURE_descriptorBindingUniformBufferUpdateAfterBind] = ANY_CORE,
    [FEATURE_descriptorBindingStorageBufferUpdateAfterBind] = ANY_CORE,
    [FEATURE_descriptorBindingUpdateUnusedWhilePending] = ANY_CORE,
    [FEATURE_descriptorBindingPartiallyBound] = ANY_CORE,
    [FEATURE_descriptorBindingVariableDescriptorCount] = ANY_CORE,
    [FEATURE_runtimeDescriptorArray] = ANY_CORE,

    [FEATURE_shaderInt8] = ANY_CORE,
    [FEATURE_shaderInt16] = ANY_CORE,
    [FEATURE_shaderInt64] = ANY_CORE,
    [FEATURE_shaderFloat16] = ANY_CORE,
    [FEATURE_shaderFloat64] = ANY_CORE,
    [FEATURE_shaderIntegerDotProduct] = ANY_CORE,
    [FEATURE_shaderSubgroupExtendedTypes] = ANY_CORE,
    [FEATURE_storageBuffer8BitAccess] = ANY_CORE,
    [FEATURE_uniformAndStorageBuffer8BitAccess] = ANY_CORE,
    [FEATURE_storagePushConstant8] = ANY_CORE,
    [FEATURE_storageBuffer16BitAccess] = ANY_CORE,
    [FEATURE_uniformAndStorageBuffer16BitAccess] = ANY_CORE,
    [FEATURE_storagePushConstant16] = ANY_CORE,
    [FEATURE_workgroupMemoryExplicitLayout8BitAccess] = ANY_CORE,
    [FEATURE_workgroupMemoryExplicitLayout16BitAccess] = ANY_CORE,
    [FEATURE_storageInputOutput16] = RASTERIZER,

    [FEATURE_subgroupSizeControl] = ANY_CORE,
    [FEATURE_computeFullSubgroups] = ANY_CORE,
    [FEATURE_subgroupBroadcastDynamicId] = ANY_CORE,
    [FEATURE_shaderSubgroupUniformControlFlow] = ANY_CORE,
    [FEATURE_shaderDemoteToHelperInvocation] = ANY_CORE,
    [FEATURE_shaderTerminateInvocation] = ANY_CORE,

    [FEATURE_vulkanMemoryModel] = ANY_CORE,
    [FEATURE_vulkanMemoryModelDeviceScope] = ANY_CORE,
    [FEATURE_vulkanMemoryModelAvailabilityVisibilityChains] = ANY_CORE,
    [FEATURE_shaderZeroInitializeWorkgroupMemory] = ANY_CORE,
    [FEATURE_workgroupMemoryExplicitLayout] = ANY_CORE,
    [FEATURE_workgroupMemoryExplicitLayoutScalarBlockLayout] = ANY_CORE,
    [FEATURE_variablePointers] = ANY_CORE,
    [FEATURE_variablePointersStorageBuffer] = ANY_CORE,
    [FEATURE_bufferDeviceAddress] = ANY_CORE,

    [FEATURE_shaderStorageImageExtendedFormats] = ANY_CORE,
    [FEATURE_shaderStorageImageReadWithoutFormat] = ANY_CORE,
    [FEATURE_shaderStorageImageWriteWithoutFormat] = ANY_CORE,
    [FEATURE_shaderStorageImageArrayDynamicIndexing] = ANY_CORE,
    [FEATURE_shaderStorageImageArrayNonUniformIndexing] = ANY_CORE,
    [FEATURE_shaderStorageTexelBufferArrayDynamicIndexing] = ANY_CORE,
    [FEATURE_shaderStorageTexelBufferArrayNonUniformIndexing] = ANY_CORE,
    [FEATURE_descriptorBindingStorageImageUpdateAfterBind] = ANY_CORE,
    [FEATURE_descriptorBindingStorageTexelBufferUpdateAfterBind] = ANY_CORE,
    [FEATURE_imageCubeArray] = ANY_CORE,
    [FEATURE_image2DViewOf3D] = ANY_CORE,
    [FEATURE_robustImageAccess] = ANY_CORE,
    [FEATURE_robustImageAccess2] = ANY_CORE,
    [FEATURE_nullDescriptor] = ANY_CORE,
    [FEATURE_texelBufferAlignment] = ANY_CORE,

    [FEATURE_shaderImageGatherExtended] = TEXTURE_UNIT,
    [FEATURE_shaderResourceMinLod] = TEXTURE_UNIT,
    [FEATURE_shaderSampledImageArrayDynamicIndexing] = TEXTURE_UNIT,
    [FEATURE_shaderSampledImageArrayNonUniformIndexing] = TEXTURE_UNIT,
    [FEATURE_shaderUniformTexelBufferArrayDynamicIndexing] = TEXTURE_UNIT,
    [FEATURE_shaderUniformTexelBufferArrayNonUniformIndexing] = TEXTURE_UNIT,
    [FEATURE_descriptorBindingSampledImageUpdateAfterBind] = TEXTURE_UNIT,
    [FEATURE_descriptorBindingUniformTexelBufferUpdateAfterBind] = TEXTURE_UNIT,
    [FEATURE_sampler2DViewOf3D] = TEXTURE_UNIT,
    [FEATURE_samplerMirrorClampToEdge] = TEXTURE_UNIT,
    [FEATURE_textureCompressionBC] = TEXTURE_UNIT,

    [FEATURE_alphaToOne] = RASTERIZER,
    [FEATURE_depthBiasClamp] = RASTERIZER,
    [FEATURE_depthClamp] = RASTERIZER,
    [FEATURE_drawIndirectFirstInstance] = RASTERIZER,
    [FEATURE_dualSrcBlend] = RASTERIZER,
    [FEATURE_drawIndirectCount] = RASTERIZER,
    [FEATURE_dynamicRendering] = RASTERIZER,
    [FEATURE_extendedDynamicState] = RASTERIZER,
    [FEATURE_extendedDynamicState2] = RASTERIZER,
    [FEATURE_imagelessFramebuffer] = RASTERIZER,
    [FEATURE_separateDepthStencilLayouts] = RASTERIZER,
    [FEATURE_fillModeNonSolid] = RASTERIZER,
    [FEATURE_fragmentStoresAndAtomics] = RASTERIZER,
    [FEATURE_fullDrawIndexUint32] = RASTERIZER,
    [FEATURE_geometryShader] = RASTERIZER,
    [FEATURE_geometryStreams] = RASTERIZER,
    [FEATURE_shaderTessellationAndGeometryPointSize] = RASTERIZER,
    [FEATURE_tessellationShader] = RASTERIZER,
    [FEATURE_independentBlend] = RASTERIZER,
    [FEATURE_indexTypeUint8] = RASTERIZER,
    [FEATURE_inheritedQueries] = RASTERIZER,
    [FEATURE_largePoints] = RASTERIZER,
    [FEATURE_logicOp] = RASTERIZER,
    [FEATURE_multiDrawIndirect] = RASTERIZER,
    [FEATURE_multiViewport] = RASTERIZER,
    [FEATURE_shaderOutputLayer] = RASTERIZER,
    [FEATURE_shaderOutputViewportIndex] = RASTERIZER,
    [FEATURE_multiview] = RASTERIZER,
    [FEATURE_multiviewGeometryShader] = RASTERIZER,
    [FEATURE_multiviewTessellationShader] = RASTERIZER,
    [FEATURE_occlusionQueryPrecise] = RASTERIZER,
    [FEATURE_primitiveTopologyListRestart] = RASTERIZER,
    [FEATURE_primitiveTopologyPatchListRestart] = RASTERIZER,
    [FEATURE_sampleRateShading] = RASTERIZER,
    [FEATURE_shaderStorageImageMultisample] = RASTERIZER,
    [FEATURE_variableMultisampleRate] = RASTERIZER,
    [FEATURE_shaderClipDistance] = RASTERIZER,
    [FEATURE_shaderCullDistance] = RASTERIZER,
    [FEATURE_shaderDrawParameters] = RASTERIZER,
    [FEATURE_transformFeedback] = RASTERIZER,
    [FEATURE_vertexPipelineStoresAndAtomics] = RASTERIZER,
    [FEATURE_wideLines] = RASTERIZER,
    [FEATURE_shaderInputAttachmentArrayDynamicIndexing] = RASTERIZER,
    [FEATURE_shaderInputAttachmentArrayNonUniformIndexing] = RASTERIZER,

    [FEATURE_descriptorIndexing] = TEXTURE_UNIT,
    [FEATURE_inlineUniformBlock] = ANY_CORE,
    [FEATURE_descriptorBindingInlineUniformBlockUpdateAfterBind] = ANY_CORE,
    [FEATURE_maintenance4] = ANY_CORE,
    [FEATURE_pipelineCreationCacheControl] = ANY_CORE,
    [FEATURE_privateData] = ANY_CORE,
    [FEATURE_synchronization2] = ANY_CORE,
    [FEATURE_timelineSemaphore] = ANY_CORE,
    [FEATURE_hostQueryReset] = ANY_CORE,
    [FEATURE_pipelineExecutableInfo] = ANY_CORE,
    [FEATURE_scalarBlockLayout] = ANY_CORE,
    [FEATURE_uniformBufferStandardLayout] = ANY_CORE,
};

/* Any other type of struct has no features. */
static struct feature_struct describe(VkStructureType type)
{
    for (size_t i = 0; i < feature_struct_count; i++) {
        if (feature_structs[i].type == type)
            return feature_structs[i];
    }
    return (struct feature_struct){ 0 };
}

static void fill(const struct physical_device *physical, VkStructureType type, VkBool32 *values)
{
    struct feature_struct layout = describe(type);
    for (uint32_t i = 0; i < layout.count; i++)
        values[i] = has_part(physical, feature_needs[layout.features[i]]);
}

static const char *first_missing(const struct physical_device *physical, VkStructureType type,
                                 const VkBool32 *wanted)
{
    struct feature_struct layout = describe(type);
    for (uint32_t i = 0; i < layout.count; i++) {
        if (wanted[i] && !has_part(physical, feature_needs[layout.features[i]]))
            return feature_names[layout.features[i]];
    }
    return NULL;
}

void heddle_GetPhysicalDeviceFeatures(VkPhysicalDevice handle, VkPhysicalDeviceFeatures *features)
{
    fill(physical_device_from(handle), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
         (VkBool32 *)features);
}

void heddle_GetPhysicalDeviceFeatures2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    for (VkBaseOutStructure *link = (void *)features; link; link = link->pNext)
        fill(physical_device_from(handle), link->sType, (VkBool32 *)(link + 1));
}

bool is_feature_enabled(const VkDeviceCreateInfo *info, enum feature feature)
{
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext) {
        struct feature_struct layout = describe(link->sType);
        for (uint32_t i = 0; i < layout.count; i++) {
            if (layout.features[i] == feature && ((const VkBool32 *)(link + 1))[i])
                return true;
        }
    }
    return false;
}

VkResult check_features(const struct physical_device *physical, const VkDeviceCreateInfo *info)
{
    const char *missing = NULL;
    if (info->pEnabledFeatures)
        missing = first_missing(physical, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                (const VkBool32 *)info->pEnabledFeatures);
    for (const VkBaseInStructure *link = info->pNext; link && !missing; link = link->pNext)
        missing = first_missing(physical, link->sType, (const VkBool32 *)(link + 1));
    if (!missing)
        return VK_SUCCESS;
    return report_error(physical, VK_ERROR_FEATURE_NOT_PRESENT, "Heddle lacks the feature %s",
                        missing);
}
