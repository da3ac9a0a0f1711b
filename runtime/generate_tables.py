"""Writes the entry point, extension and feature tables: generate_tables.py VK_XML HEADER SOURCE."""

import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, parse

VERSIONS = ["1_0", "1_1", "1_2", "1_3"]
INSTANCE_EXTENSIONS = [
    "VK_EXT_debug_utils",
    "VK_EXT_headless_surface",
    "VK_KHR_get_physical_device_properties2",
    "VK_KHR_surface",
    "VK_KHR_xcb_surface",
]
DEVICE_EXTENSIONS = [
    "VK_EXT_descriptor_indexing",
    "VK_EXT_extended_dynamic_state",
    "VK_EXT_extended_dynamic_state2",
    "VK_EXT_host_query_reset",
    "VK_EXT_image_2d_view_of_3d",
    "VK_EXT_image_robustness",
    "VK_EXT_index_type_uint8",
    "VK_EXT_inline_uniform_block",
    "VK_EXT_load_store_op_none",
    "VK_EXT_pipeline_creation_cache_control",
    "VK_EXT_pipeline_creation_feedback",
    "VK_EXT_primitive_topology_list_restart",
    "VK_EXT_private_data",
    "VK_EXT_robustness2",
    "VK_EXT_scalar_block_layout",
    "VK_EXT_separate_stencil_usage",
    "VK_EXT_shader_demote_to_helper_invocation",
    "VK_EXT_subgroup_size_control",
    "VK_EXT_shader_viewport_index_layer",
    "VK_EXT_texel_buffer_alignment",
    "VK_EXT_tooling_info",
    "VK_EXT_transform_feedback",
    "VK_KHR_16bit_storage",
    "VK_KHR_8bit_storage",
    "VK_KHR_bind_memory2",
    "VK_KHR_buffer_device_address",
    "VK_KHR_copy_commands2",
    "VK_KHR_create_renderpass2",
    "VK_KHR_dedicated_allocation",
    "VK_KHR_depth_stencil_resolve",
    "VK_KHR_descriptor_update_template",
    "VK_KHR_draw_indirect_count",
    "VK_KHR_dynamic_rendering",
    "VK_KHR_format_feature_flags2",
    "VK_KHR_driver_properties",
    "VK_KHR_get_memory_requirements2",
    "VK_KHR_image_format_list",
    "VK_KHR_imageless_framebuffer",
    "VK_KHR_maintenance1",
    "VK_KHR_maintenance2",
    "VK_KHR_maintenance3",
    "VK_KHR_maintenance4",
    "VK_KHR_multiview",
    "VK_KHR_pipeline_executable_properties",
    "VK_KHR_relaxed_block_layout",
    "VK_KHR_sampler_mirror_clamp_to_edge",
    "VK_KHR_separate_depth_stencil_layouts",
    "VK_KHR_shader_draw_parameters",
    "VK_KHR_shader_float16_int8",
    "VK_KHR_shader_float_controls",
    "VK_KHR_shader_integer_dot_product",
    "VK_KHR_shader_non_semantic_info",
    "VK_KHR_shader_subgroup_extended_types",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_shader_terminate_invocation",
    "VK_KHR_spirv_1_4",
    "VK_KHR_storage_buffer_storage_class",
    "VK_KHR_swapchain",
    "VK_KHR_swapchain_mutable_format",
    "VK_KHR_synchronization2",
    "VK_KHR_timeline_semaphore",
    "VK_KHR_uniform_buffer_standard_layout",
    "VK_KHR_variable_pointers",
    "VK_KHR_vulkan_memory_model",
    "VK_KHR_workgroup_memory_explicit_layout",
    "VK_KHR_zero_initialize_workgroup_memory",
]
EXTENSIONS = INSTANCE_EXTENSIONS + DEVICE_EXTENSIONS
LEVELS = {
    "VkInstance": "INSTANCE",
    "VkPhysicalDevice": "PHYSICAL_DEVICE",
    "VkDevice": "DEVICE",
    "VkQueue": "DEVICE",
    "VkCommandBuffer": "DEVICE",
}


def for_vulkan(parent: Element, path: str) -> list[Element]:
    """Newer registries also describe Vulkan SC."""
    return [e for e in parent.iterfind(path) if "vulkan" in e.get("api", "vulkan").split(",")]


def required(providers: list[Element], kind: str) -> list[str]:
    """Leaves out what a provider adds only together with another extension."""
    blocks = (block for provider in providers for block in for_vulkan(provider, "require"))
    return [
        item.attrib["name"]
        for block in blocks
        if "extension" not in block.attrib
        and block.get("depends", "VK_VERSION_1_0").removeprefix("VK_VERSION_") in VERSIONS
        for item in for_vulkan(block, kind)
    ]


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    parameters: list[Element]

    @property
    def function(self) -> str:
        return "heddle_" + self.name.removeprefix("vk")

    @property
    def first_type(self) -> str:
        return self.parameters[0].findtext("type", "")

    def prototype(self) -> str:
        parameters = ", ".join("".join(p.itertext()) for p in self.parameters)
        return f"{self.result} {self.function}({parameters})"


@dataclass(frozen=True)
class Property:
    struct: str
    s_type: str
    member: str

    def place(self) -> str:
        return f"{self.s_type}, offsetof({self.struct}, {self.member})"


class Registry:
    def __init__(self, path: str) -> None:
        self.root = parse(path).getroot()
        self.extensions = {
            e.attrib["name"]: e
            for e in self.root.iterfind("extensions/extension")
            if "vulkan" in e.attrib["supported"].split(",") and e.get("platform", "xcb") == "xcb"
        }
        self.commands: dict[str, Command] = {}
        for e in for_vulkan(self.root, "commands/command"):
            if "alias" in e.attrib:
                self.commands[e.attrib["name"]] = self.commands[e.attrib["alias"]]
            else:
                name, result = e.findtext("proto/name", ""), e.findtext("proto/type", "")
                self.commands[name] = Command(name, result, for_vulkan(e, "param"))
        self.core = [
            feature
            for feature in for_vulkan(self.root, "feature")
            if feature.attrib["number"].replace(".", "_") in VERSIONS
        ]

    def entry_points(self) -> dict[str, str]:
        """Each command's name, and the extension that it needs."""
        needs = dict.fromkeys(required(self.core, "command"), "NO_EXTENSION")
        for name in EXTENSIONS:
            needs |= dict.fromkeys(required([self.extensions[name]], "command"), enumerator(name))
        return dict(sorted(needs.items()))

    def feature_structs(self) -> dict[str, list[str]]:
        """The features in each struct, by sType."""
        providers = for_vulkan(self.root, "feature") + list(self.extensions.values())
        declared = set(required(providers, "type"))
        structs = {}
        for struct in for_vulkan(self.root, "types/type[@category='struct']"):
            members = for_vulkan(struct, "member")
            names = [member.findtext("name", "") for member in members]
            if struct.get("name") == "VkPhysicalDeviceFeatures":
                structs["VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2"] = names
            elif struct.get("name") in declared and "VkPhysicalDeviceFeatures2" in struct.get(
                "structextends", ""
            ).split(","):
                structs[members[0].attrib["values"]] = names[2:]
        return structs

    def repeated_properties(self) -> list[tuple[Property, Property]]:
        """Each member of a version's summary struct, and the member that it repeats."""
        declared = set(required(self.core, "type"))
        properties = [
            Property(struct.attrib["name"], members[0].attrib["values"], m.findtext("name", ""))
            for struct in for_vulkan(self.root, "types/type[@category='struct']")
            if struct.get("name") in declared
            and struct.get("structextends") == "VkPhysicalDeviceProperties2"
            for members in [for_vulkan(struct, "member")]
            for m in members[2:]
        ]
        summaries = [p for p in properties if p.struct.startswith("VkPhysicalDeviceVulkan")]
        return [
            (summary, part)
            for summary in summaries
            for part in properties
            if part not in summaries
            and summary.member.lower() in (part.member.lower(), "subgroup" + part.member.lower())
        ]

    def spec_version(self, extension: str) -> str:
        enums = required([self.extensions[extension]], "enum")
        return next(name for name in enums if name.endswith("_SPEC_VERSION"))


def enumerator(extension: str) -> str:
    return "EXTENSION_" + extension.removeprefix("VK_")


def distinct_commands(registry: Registry) -> list[Command]:
    commands = (registry.commands[name] for name in registry.entry_points())
    return list({command.name: command for command in commands}.values())


def distinct_features(registry: Registry) -> list[str]:
    return sorted({name for names in registry.feature_structs().values() for name in names})


def header(registry: Registry) -> list[str]:
    return [
        "#pragma once\n#include <vulkan/vulkan_core.h>",
        "#include <xcb/xcb.h>\n#include <vulkan/vulkan_xcb.h>",
        "enum extension {",
        *(f"    {enumerator(name)}," for name in EXTENSIONS),
        "    EXTENSION_COUNT,\n    NO_EXTENSION = EXTENSION_COUNT,\n};",
        f"#define INSTANCE_EXTENSION_COUNT {len(INSTANCE_EXTENSIONS)}",
        "enum feature {",
        *(f"    FEATURE_{name}," for name in distinct_features(registry)),
        "    FEATURE_COUNT,\n};",
        *(f"{command.prototype()};" for command in distinct_commands(registry)),
    ]


def source(registry: Registry) -> list[str]:
    def entry_point(name: str, extension: str) -> str:
        command = registry.commands[name]
        level = "LEVEL_" + LEVELS.get(command.first_type, "GLOBAL")
        return f'    {{ "{name}", (PFN_vkVoidFunction){command.function}, {level}, {extension} }},'

    def feature_struct(s_type: str, names: list[str]) -> str:
        features = ", ".join(f"FEATURE_{name}" for name in names)
        return f"    {{ {s_type}, {len(names)}, (const uint16_t[]){{ {features} }} }},"

    def repeat(summary: Property, part: Property) -> str:
        size = f"sizeof((({part.struct} *)0)->{part.member})"
        return f"    {{ {summary.place()}, {part.place()}, {size} }},"

    entry_points, structs = registry.entry_points(), registry.feature_structs()
    repeats = registry.repeated_properties()
    return [
        '#include "runtime/tables.h"',
        "const struct entry_point entry_points[] = {",
        *(entry_point(*item) for item in entry_points.items()),
        f"}};\nconst size_t entry_point_count = {len(entry_points)};",
        "const VkExtensionProperties extension_properties[] = {",
        *(f'    {{ "{name}", {registry.spec_version(name)} }},' for name in EXTENSIONS),
        "};\nconst char *const feature_names[] = {",
        *(f'    "{name}",' for name in distinct_features(registry)),
        "};\nconst struct feature_struct feature_structs[] = {",
        *(feature_struct(*item) for item in structs.items()),
        f"}};\nconst size_t feature_struct_count = {len(structs)};",
        "const struct repeated_property repeated_properties[] = {",
        *(repeat(*pair) for pair in repeats),
        f"}};\nconst size_t repeated_property_count = {len(repeats)};",
    ]


def main() -> None:
    registry = Registry(sys.argv[1])
    for path, lines in zip(sys.argv[2:], (header(registry), source(registry)), strict=True):
        Path(path).write_text("\n".join(["/* Generated from vk.xml. */", *lines, ""]))


if __name__ == "__main__":
    main()
