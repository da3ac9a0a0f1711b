"""Writes a C table of the feature structs that the command enables, from Vulkan's registry."""

import sys
import xml.etree.ElementTree as ET
from pathlib import Path

# Each struct, with the extension that brings it and the prefix of its features in AmberScript.
STRUCTS = {
    "VariablePointersFeatures": ("", "VariablePointerFeatures"),
    "16BitStorageFeatures": ("", "Storage16BitFeatures"),
    "8BitStorageFeatures": ("VK_KHR_8bit_storage", "Storage8BitFeatures"),
    "ShaderFloat16Int8Features": ("VK_KHR_shader_float16_int8", "Float16Int8Features"),
    "VulkanMemoryModelFeatures": ("VK_KHR_vulkan_memory_model", "VulkanMemoryModelFeatures"),
    "SubgroupSizeControlFeatures": ("VK_EXT_subgroup_size_control", "SubgroupSizeControl"),
    "ShaderSubgroupUniformControlFlowFeaturesKHR": (
        "VK_KHR_shader_subgroup_uniform_control_flow",
        "ShaderSubgroupUniformControlFlowFeatures",
    ),
    "BufferDeviceAddressFeatures": ("VK_KHR_buffer_device_address", "BufferDeviceAddressFeatures"),
    "WorkgroupMemoryExplicitLayoutFeaturesKHR": (
        "VK_KHR_workgroup_memory_explicit_layout",
        "WorkgroupMemoryExplicitLayoutFeatures",
    ),
    "ZeroInitializeWorkgroupMemoryFeatures": (
        "VK_KHR_zero_initialize_workgroup_memory",
        "ZeroInitializeWorkgroupMemoryFeatures",
    ),
    "DescriptorIndexingFeatures": ("VK_EXT_descriptor_indexing", "DescriptorIndexingFeatures"),
    "ScalarBlockLayoutFeatures": ("VK_EXT_scalar_block_layout", "ScalarBlockLayoutFeatures"),
    "UniformBufferStandardLayoutFeatures": (
        "VK_KHR_uniform_buffer_standard_layout",
        "UniformBufferStandardLayoutFeatures",
    ),
    "ShaderDrawParametersFeatures": ("", "ShaderDrawParametersFeatures"),
    "IndexTypeUint8FeaturesEXT": ("VK_EXT_index_type_uint8", "IndexTypeUint8Features"),
    "ShaderTerminateInvocationFeatures": (
        "VK_KHR_shader_terminate_invocation",
        "ShaderTerminateInvocationFeatures",
    ),
    "ShaderDemoteToHelperInvocationFeatures": (
        "VK_EXT_shader_demote_to_helper_invocation",
        "ShaderDemoteToHelperInvocationFeatures",
    ),
    "Maintenance4Features": ("VK_KHR_maintenance4", "Maintenance4Features"),
}


def members(registry: ET.Element, struct: str) -> list[ET.Element]:
    return registry.findall(f"types/type[@name='VkPhysicalDevice{struct}']/member")


def row(registry: ET.Element, struct: str, extension: str, prefix: str) -> str:
    structure_type = members(registry, struct)[0].get("values")
    flags = members(registry, "Features") if struct == "Features2" else members(registry, struct)
    names = "".join(
        f'"{prefix}{flag.findtext("name")}", '
        for flag in flags
        if flag.findtext("type") == "VkBool32"
    )
    return (
        f'{{ {structure_type}, sizeof(VkPhysicalDevice{struct}), "{extension}",\n'
        f"  (const char *const[]){{ {names}NULL }} }},\n"
    )


def main() -> None:
    registry = ET.parse(sys.argv[1]).getroot()
    rows = [row(registry, "Features2", "", "")]
    rows += [
        row(registry, struct, extension, f"{prefix}.")
        for struct, (extension, prefix) in STRUCTS.items()
    ]
    Path(sys.argv[2]).write_text("".join(rows))


if __name__ == "__main__":
    main()
