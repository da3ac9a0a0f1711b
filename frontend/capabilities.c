/* capabilities.c: what a module may declare. Extensions are not checked: one that adds anything
 * with a meaning also adds a capability or an instruction set, and that is refused by name. */
#include "frontend/reader.h"

static const uint32_t readable[] = {
    SpvCapabilityShader,
    SpvCapabilityMatrix,
    SpvCapabilityGeometry,
    SpvCapabilityGeometryPointSize,
    SpvCapabilityGeometryStreams,
    SpvCapabilityTessellation,
    SpvCapabilityTessellationPointSize,
    SpvCapabilityTransformFeedback,
    SpvCapabilityClipDistance,
    SpvCapabilityCullDistance,
    SpvCapabilityMultiViewport,
    SpvCapabilityShaderLayer,
    SpvCapabilityShaderViewportIndex,
    SpvCapabilityShaderViewportIndexLayerEXT,
    SpvCapabilityDrawParameters,
    SpvCapabilityDeviceGroup,
    SpvCapabilityMultiView,
    SpvCapabilitySampleRateShading,
    SpvCapabilityDerivativeControl,
    SpvCapabilityInterpolationFunction,
    SpvCapabilityDemoteToHelperInvocation,

    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilitySampledCubeArray,
    SpvCapabilityImageCubeArray,
    SpvCapabilityImageMSArray,
    SpvCapabilityInputAttachment,
    SpvCapabilityImageGatherExtended,
    SpvCapabilityImageQuery,
    SpvCapabilityMinLod,
    SpvCapabilitySparseResidency,
    SpvCapabilityStorageImageMultisample,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilityStorageImageWriteWithoutFormat,

    SpvCapabilityShaderNonUniform,
    SpvCapabilityRuntimeDescriptorArray,
    SpvCapabilityUniformBufferArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing,
    SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityInputAttachmentArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityInputAttachmentArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,

    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityStorageInputOutput16,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInputAll,
    SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitPacked,

    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilityGroupNonUniformRotateKHR,
    SpvCapabilitySubgroupBallotKHR,
    SpvCapabilitySubgroupVoteKHR,

    SpvCapabilityVariablePointers,
    SpvCapabilityVariablePointersStorageBuffer,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityDenormFlushToZero,
    SpvCapabilityDenormPreserve,
    SpvCapabilityRoundingModeRTE,
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityUniformDecoration,
    SpvCapabilityExpectAssumeKHR,
};

static bool contains(const uint32_t *list, size_t count, uint32_t capability)
{
    for (size_t i = 0; i < count; i++) {
        if (list[i] == capability)
            return true;
    }
    return false;
}

static bool is_supported(const struct spirv_options *options, uint32_t capability)
{
    return contains(readable, ARRAY_COUNT(readable), capability) &&
           (!options->capabilities ||
            contains(options->capabilities, options->capability_count, capability));
}

static void refuse_by_name(struct reader *r)
{
    const char *name = spirv_capability_name(word(r, 1));
    if (name && !is_supported(r->options, word(r, 1)))
        unsupported(r, "the capability %s is not supported", name);
}

/* A capability that is newer than the headers has no name here. But it mostly comes with one that
 * has, and always with the extension that defines it, whose name is in the module. */
static _Noreturn void refuse_unnamed(struct reader *r)
{
    enum { MAX_EXTENSIONS_NAMED = 16 };
    struct text names = { .arena = r->scratch };
    uint32_t at = r->at, count = 0;
    for (; r->opcode == SpvOpCapability || r->opcode == SpvOpExtension; advance(r)) {
        if (r->opcode == SpvOpCapability)
            refuse_by_name(r);
        else if (count < MAX_EXTENSIONS_NAMED)
            text_append(&names, "%s%s", count++ ? ", " : "; the module uses ", spirv_string(r, 1));
    }
    seek(r, at);
    unsupported(r, "the capability number %u is not supported%s", word(r, 1),
                count ? names.chars : "");
}

void spirv_read_capability(struct reader *r)
{
    if (is_supported(r->options, word(r, 1)) || r->options->declarations_only)
        return;
    refuse_by_name(r);
    refuse_unnamed(r);
}
