#include "tests/runtime/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "add.h"
#include "groups.h"
#include "indexed.h"
#include "inline.h"
#include "spin.h"
#include "table.h"
#include "two_sets.h"

struct harness vk;

static VkDebugUtilsMessengerEXT messenger;
static int layer_messages, driver_errors;
static char driver_error[4096];

static struct owned {
    VkObjectType type;
    void *handle;
} owned[4096];
static size_t owned_count;

void *own(VkObjectType type, void *handle)
{
    assert_true(owned_count < LENGTH(owned));
    owned[owned_count++] = (struct owned){ type, handle };
    return handle;
}

static void destroy(struct owned object)
{
#define CASE(TYPE, function)                                                                       \
    case VK_OBJECT_TYPE_##TYPE: function(vk.device, object.handle, NULL); break
    switch (object.type) {
        CASE(DEVICE_MEMORY, vkFreeMemory);
        CASE(BUFFER, vkDestroyBuffer);
        CASE(BUFFER_VIEW, vkDestroyBufferView);
        CASE(IMAGE, vkDestroyImage);
        CASE(IMAGE_VIEW, vkDestroyImageView);
        CASE(SAMPLER, vkDestroySampler);
        CASE(DESCRIPTOR_POOL, vkDestroyDescriptorPool);
        CASE(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout);
        CASE(DESCRIPTOR_UPDATE_TEMPLATE, vkDestroyDescriptorUpdateTemplate);
        CASE(PIPELINE_LAYOUT, vkDestroyPipelineLayout);
        CASE(SHADER_MODULE, vkDestroyShaderModule);
        CASE(PIPELINE, vkDestroyPipeline);
        CASE(RENDER_PASS, vkDestroyRenderPass);
        CASE(FRAMEBUFFER, vkDestroyFramebuffer);
        CASE(FENCE, vkDestroyFence);
        CASE(SEMAPHORE, vkDestroySemaphore);
        CASE(EVENT, vkDestroyEvent);
        CASE(QUERY_POOL, vkDestroyQueryPool);
    default: fail_msg("cannot destroy an object of type %d", object.type);
    }
#undef CASE
}

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT types,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    if (data->pMessageIdName && strncmp(data->pMessageIdName, "heddle-", strlen("heddle-")) == 0) {
        driver_errors++;
        snprintf(driver_error, sizeof driver_error, "%s", data->pMessage);
    } else if (!data->pMessageIdName || strcmp(data->pMessageIdName, "Loader Message") != 0) {
        layer_messages++;
    }
    fprintf(stderr, "%s\n", data->pMessage);
    return false;
}

void expect_driver_error(const char *text)
{
    assert_int_equal(driver_errors, 1);
    driver_errors = 0;
    if (!strstr(driver_error, text))
        fail_msg("'%s' lacks '%s'", driver_error, text);
}

int take_message_count(void)
{
    int count = layer_messages + driver_errors;
    layer_messages = driver_errors = 0;
    return count;
}

int open_instance(void **state)
{
    static const char *const extensions[] = { "VK_EXT_debug_utils", "VK_EXT_headless_surface",
                                              "VK_KHR_surface", "VK_KHR_xcb_surface" };
    VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3 };
    VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){ "VK_LAYER_KHRONOS_validation" },
        .enabledExtensionCount = LENGTH(extensions),
        .ppEnabledExtensionNames = extensions,
    };
    OK(vkCreateInstance(&info, NULL, &vk.instance));
    VkDebugUtilsMessengerCreateInfoEXT listen = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message,
    };
    OK(INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(vk.instance, &listen, NULL, &messenger));
    assert_true(vkEnumeratePhysicalDevices(vk.instance, &(uint32_t){ 1 }, &vk.physical) >= 0);
    return 0;
}

void choose_driver(const char *name)
{
    VkPhysicalDevice all[16];
    uint32_t count = LENGTH(all);
    OK(vkEnumeratePhysicalDevices(vk.instance, &count, all));
    vk.physical = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (strstr(properties.deviceName, name))
            vk.physical = all[i];
    }
    assert_non_null(vk.physical);
}

int close_instance(void **state)
{
    INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)(vk.instance, messenger, NULL);
    vkDestroyInstance(vk.instance, NULL);
    return take_message_count();
}

VkResult try_create_device(const VkPhysicalDeviceFeatures2 *features, uint32_t extension_count,
                           const char *const *extensions)
{
    VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                      .pQueuePriorities = &(float){ 1 } };
    VkDeviceCreateInfo info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = extension_count,
                                .ppEnabledExtensionNames = extensions };
    return vkCreateDevice(vk.physical, &info, NULL, &vk.device);
}

bool has_extension(const char *name)
{
    VkExtensionProperties extensions[512];
    uint32_t count = LENGTH(extensions);
    OK(vkEnumerateDeviceExtensionProperties(vk.physical, NULL, &count, extensions));
    while (count && strcmp(extensions[count - 1].extensionName, name) != 0)
        count--;
    return count;
}

/* Some tests also run on lavapipe, which may lack an extension. */
static void create_device_with_all_features(void)
{
    static const struct {
        const char *name;
        VkStructureType features;
    } wanted[] = {
#define FEATURES(NAME) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##NAME
        { "VK_EXT_descriptor_indexing", FEATURES(DESCRIPTOR_INDEXING_FEATURES) },
        { "VK_EXT_host_query_reset", FEATURES(HOST_QUERY_RESET_FEATURES) },
        { "VK_EXT_image_2d_view_of_3d", FEATURES(IMAGE_2D_VIEW_OF_3D_FEATURES_EXT) },
        { "VK_EXT_index_type_uint8", FEATURES(INDEX_TYPE_UINT8_FEATURES_EXT) },
        { "VK_EXT_primitive_topology_list_restart",
          FEATURES(PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT) },
        { "VK_EXT_shader_viewport_index_layer" },
        { "VK_EXT_robustness2", FEATURES(ROBUSTNESS_2_FEATURES_EXT) },
        { "VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT) },
        { "VK_EXT_scalar_block_layout", FEATURES(SCALAR_BLOCK_LAYOUT_FEATURES) },
        { "VK_KHR_16bit_storage", FEATURES(16BIT_STORAGE_FEATURES) },
        { "VK_KHR_8bit_storage", FEATURES(8BIT_STORAGE_FEATURES) },
        { "VK_KHR_buffer_device_address", FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES) },
        { "VK_KHR_shader_float16_int8", FEATURES(SHADER_FLOAT16_INT8_FEATURES) },
        { "VK_KHR_shader_subgroup_extended_types",
          FEATURES(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES) },
        { "VK_KHR_multiview", FEATURES(MULTIVIEW_FEATURES) },
        { "VK_KHR_create_renderpass2" },
        { "VK_KHR_depth_stencil_resolve" },
        { "VK_KHR_draw_indirect_count" },
        { "VK_KHR_dynamic_rendering", FEATURES(DYNAMIC_RENDERING_FEATURES) },
        { "VK_KHR_image_format_list" },
        { "VK_KHR_imageless_framebuffer", FEATURES(IMAGELESS_FRAMEBUFFER_FEATURES) },
        { "VK_EXT_extended_dynamic_state", FEATURES(EXTENDED_DYNAMIC_STATE_FEATURES_EXT) },
        { "VK_EXT_extended_dynamic_state2", FEATURES(EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT) },
        { "VK_EXT_load_store_op_none" },
        { "VK_KHR_shader_draw_parameters" },
        { "VK_KHR_pipeline_executable_properties",
          FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR) },
        { "VK_KHR_sampler_mirror_clamp_to_edge" },
        { "VK_KHR_shader_non_semantic_info" },
        { "VK_KHR_swapchain" },
        { "VK_KHR_synchronization2", FEATURES(SYNCHRONIZATION_2_FEATURES) },
        { "VK_KHR_timeline_semaphore", FEATURES(TIMELINE_SEMAPHORE_FEATURES) },
        { "VK_EXT_inline_uniform_block", FEATURES(INLINE_UNIFORM_BLOCK_FEATURES) },
        { "VK_EXT_pipeline_creation_cache_control",
          FEATURES(PIPELINE_CREATION_CACHE_CONTROL_FEATURES) },
        { "VK_EXT_pipeline_creation_feedback" },
        { "VK_EXT_private_data", FEATURES(PRIVATE_DATA_FEATURES) },
#undef FEATURES
    };
    struct {
        VkBaseOutStructure header;
        VkBool32 values[32];
    } links[LENGTH(wanted)] = { 0 };
    const char *extensions[LENGTH(wanted)];
    uint32_t count = 0;
    VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 };
    for (size_t i = 0; i < LENGTH(wanted); i++) {
        if (!has_extension(wanted[i].name))
            continue;
        extensions[count++] = wanted[i].name;
        if (wanted[i].features) {
            links[i].header = (VkBaseOutStructure){ wanted[i].features, features.pNext };
            features.pNext = &links[i];
        }
    }
    vkGetPhysicalDeviceFeatures2(vk.physical, &features);
    OK(try_create_device(&features, count, extensions));
}

VkDescriptorPool make_pool(uint32_t count, const VkDescriptorPoolSize *sizes)
{
    VkDescriptorPoolCreateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 16, .poolSizeCount = count,
                                        .pPoolSizes = sizes };
    if (has_extension("VK_EXT_descriptor_indexing"))
        info.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    VkDescriptorPool pool;
    OK(vkCreateDescriptorPool(vk.device, &info, NULL, &pool));
    return own(VK_OBJECT_TYPE_DESCRIPTOR_POOL, pool);
}

static void make_common_objects(void)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(vk.physical, &memory);
    uint32_t storage = memory.memoryHeaps[0].size < (8 << 20) ? 128 : 200000;
    VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1];
    for (VkDescriptorType type = 0; type < LENGTH(sizes); type++)
        sizes[type] = (VkDescriptorPoolSize){ type, type == STORAGE ? storage : 128 };
    vk.descriptor_pool = make_pool(LENGTH(sizes), sizes);

    VkDescriptorSetLayoutBinding pair[] = { BINDING(0, STORAGE, 1), BINDING(1, STORAGE, 1) };
    vk.pair_set_layout = make_set_layout(2, pair, NULL);
    vk.pair_layout = make_layout(1, &vk.pair_set_layout);
}

int open_device(void **state)
{
    create_device_with_all_features();
    vkGetDeviceQueue(vk.device, 0, 0, &vk.queue);
    VkCommandPoolCreateInfo commands = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT };
    OK(vkCreateCommandPool(vk.device, &commands, NULL, &vk.command_pool));
    make_common_objects();
    return 0;
}

static void destroy_owned(void)
{
    while (owned_count)
        destroy(owned[--owned_count]);
}

void destroy_objects(void)
{
    OK(vkResetCommandPool(vk.device, vk.command_pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
    destroy_owned();
    make_common_objects();
}

int close_device(void **state)
{
    vkDeviceWaitIdle(vk.device);
    vkDestroyCommandPool(vk.device, vk.command_pool, NULL);
    destroy_owned();
    vkDestroyDevice(vk.device, NULL);
    vk.device = VK_NULL_HANDLE;
    return take_message_count();
}

bool counts_cycles(void)
{
    struct heddle_device_info info;
    INSTANCE_FUNCTION(vkGetDeviceInfoHEDDLE)(vk.physical, &info);
    return info.counts_cycles;
}

VkDeviceMemory make_memory(VkMemoryRequirements needs, uint8_t **mapped)
{
    /* An offset shows any code that confuses a resource with its memory. */
    VkMemoryAllocateInfo allocate = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.alignment + needs.size,
                                      .memoryTypeIndex = mapped ? needs.memoryTypeBits >> 1 : 0 };
    VkDeviceMemory memory;
    OK(vkAllocateMemory(vk.device, &allocate, NULL, &memory));
    if (mapped)
        OK(vkMapMemory(vk.device, memory, needs.alignment, VK_WHOLE_SIZE, 0, (void **)mapped));
    return own(VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
}

struct buffer make_buffer(size_t bytes)
{
    return make_buffer_without(bytes, 0);
}

struct buffer make_buffer_without(size_t bytes, VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                 VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
    };
    info.usage &= ~usage;
    struct buffer buffer;
    OK(vkCreateBuffer(vk.device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk.device, buffer.handle, &needs);

    OK(vkBindBufferMemory(vk.device, buffer.handle, make_memory(needs, &buffer.bytes),
                          needs.alignment));
    own(VK_OBJECT_TYPE_BUFFER, buffer.handle);
    memset(buffer.bytes, 0, bytes);
    return buffer;
}

struct buffer make_counting_buffer(uint32_t words, uint32_t first)
{
    struct buffer buffer = make_buffer(words * sizeof(uint32_t));
    for (uint32_t i = 0; i < words; i++)
        buffer.words[i] = first + i;
    return buffer;
}

VkDescriptorSetLayout make_set_layout(uint32_t count, const VkDescriptorSetLayoutBinding *bindings,
                                      const VkDescriptorBindingFlags *flags)
{
    VkDescriptorSetLayoutBindingFlagsCreateInfo extra = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, count, flags
    };
    VkDescriptorSetLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, flags ? &extra : NULL,
        flags ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT : 0, count, bindings
    };
    VkDescriptorSetLayout layout;
    OK(vkCreateDescriptorSetLayout(vk.device, &info, NULL, &layout));
    return own(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout);
}

VkPipelineLayout make_layout(uint32_t count, const VkDescriptorSetLayout *sets)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk.physical, &properties);
    VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  properties.limits.maxPushConstantsSize };
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, count, sets, 1, &range
    };
    VkPipelineLayout layout;
    OK(vkCreatePipelineLayout(vk.device, &info, NULL, &layout));
    return own(VK_OBJECT_TYPE_PIPELINE_LAYOUT, layout);
}

VkDescriptorSet make_set(VkDescriptorSetLayout layout, uint32_t variable_count)
{
    VkDescriptorSetVariableDescriptorCountAllocateInfo variable = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, NULL, 1,
        &variable_count
    };
    VkDescriptorSetAllocateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         variable_count ? &variable : NULL, vk.descriptor_pool, 1,
                                         &layout };
    VkDescriptorSet set;
    OK(vkAllocateDescriptorSets(vk.device, &info, &set));
    return set;
}

void write_descriptors(VkDescriptorSet set, uint32_t binding, uint32_t element,
                       VkDescriptorType type, uint32_t count, const VkDescriptorBufferInfo *infos)
{
    VkWriteDescriptorSet write = { VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   NULL,
                                   set,
                                   binding,
                                   element,
                                   count,
                                   type,
                                   NULL,
                                   infos };
    vkUpdateDescriptorSets(vk.device, 1, &write, 0, NULL);
}

void write_storage(VkDescriptorSet set, uint32_t binding, uint32_t element, struct buffer buffer)
{
    write_descriptors(set, binding, element, STORAGE, 1,
                      &(VkDescriptorBufferInfo){ buffer.handle, 0, VK_WHOLE_SIZE });
}

VkDescriptorSet make_pair_set(struct buffer source, struct buffer target)
{
    VkDescriptorSet set = make_set(vk.pair_set_layout, 0);
    write_storage(set, 0, 0, source);
    write_storage(set, 1, 0, target);
    return set;
}

VkShaderModuleCreateInfo module_info(enum shader shader)
{
#define MODULE_OF(words)                                                                           \
    {                                                                                              \
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof(words), words                 \
    }
    static const VkShaderModuleCreateInfo modules[] = {
        [ADD] = MODULE_OF(add_spirv),           [GROUPS] = MODULE_OF(groups_spirv),
        [INDEXED] = MODULE_OF(indexed_spirv),   [INLINE] = MODULE_OF(inline_spirv),
        [SPIN] = MODULE_OF(spin_spirv),         [TABLE] = MODULE_OF(table_spirv),
        [TWO_SETS] = MODULE_OF(two_sets_spirv),
    };
    return modules[shader];
}

VkShaderModule make_module(VkShaderModuleCreateInfo info)
{
    VkShaderModule module;
    OK(vkCreateShaderModule(vk.device, &info, NULL, &module));
    return own(VK_OBJECT_TYPE_SHADER_MODULE, module);
}

VkComputePipelineCreateInfo pipeline_info(VkShaderModule module, VkPipelineLayout layout)
{
    return (VkComputePipelineCreateInfo){
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main" },
        .layout = layout,
    };
}

VkPipeline make_pipeline_from(VkComputePipelineCreateInfo info)
{
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(vk.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return own(VK_OBJECT_TYPE_PIPELINE, pipeline);
}

VkPipeline make_pipeline(enum shader shader, VkPipelineLayout layout)
{
    return make_pipeline_from(pipeline_info(make_module(module_info(shader)), layout));
}

VkPipeline make_specialized_pipeline(enum shader shader, uint32_t value)
{
    const uint32_t data[] = { 0xbad, value };
    const VkSpecializationMapEntry entries[] = { { 99, 0, 4 }, { 7, 4, 4 } };
    VkComputePipelineCreateInfo info =
        pipeline_info(make_module(module_info(shader)), vk.pair_layout);
    info.stage.pSpecializationInfo = &(VkSpecializationInfo){ 2, entries, sizeof data, data };
    return make_pipeline_from(info);
}

VkFence make_fence(void)
{
    VkFenceCreateInfo info = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
    VkFence fence;
    OK(vkCreateFence(vk.device, &info, NULL, &fence));
    return own(VK_OBJECT_TYPE_FENCE, fence);
}

VkEvent make_event(void)
{
    VkEventCreateInfo info = { VK_STRUCTURE_TYPE_EVENT_CREATE_INFO };
    VkEvent event;
    OK(vkCreateEvent(vk.device, &info, NULL, &event));
    return own(VK_OBJECT_TYPE_EVENT, event);
}

VkQueryPool make_query_pool(uint32_t count)
{
    VkQueryPoolCreateInfo info = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count };
    VkQueryPool pool;
    OK(vkCreateQueryPool(vk.device, &info, NULL, &pool));
    return own(VK_OBJECT_TYPE_QUERY_POOL, pool);
}

VkCommandBuffer begin_level(VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo allocate = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             vk.command_pool, level, 1 };
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(vk.device, &allocate, &commands));
    VkCommandBufferInheritanceInfo inherit = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO };
    VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherit };
    OK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

VkCommandBuffer begin(void)
{
    return begin_level(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

void bind(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout,
          VkDescriptorSet set)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
}

void bind_pair(VkCommandBuffer commands, VkPipeline pipeline, VkDescriptorSet set)
{
    bind(commands, pipeline, vk.pair_layout, set);
    vkCmdPushConstants(commands, vk.pair_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 256,
                       (char[256]){ 0 });
}

void push(VkCommandBuffer commands, uint32_t offset, uint32_t value)
{
    vkCmdPushConstants(commands, vk.pair_layout, VK_SHADER_STAGE_COMPUTE_BIT, offset, sizeof value,
                       &value);
}

void barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier all = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, NULL, 0, NULL);
}

void dispatch(VkCommandBuffer commands, uint32_t groups)
{
    vkCmdDispatch(commands, groups, 1, 1);
    barrier(commands);
}

void submit(VkCommandBuffer commands, VkFence fence)
{
    VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands };
    OK(vkQueueSubmit(vk.queue, 1, &info, fence));
}

void run(VkCommandBuffer commands)
{
    submit(commands, VK_NULL_HANDLE);
    OK(vkQueueWaitIdle(vk.queue));
}

void end_and_run(VkCommandBuffer commands)
{
    barrier(commands);
    OK(vkEndCommandBuffer(commands));
    run(commands);
}

void expect_sequence(const uint32_t *words, uint32_t count, uint32_t first, uint32_t step)
{
    for (uint32_t i = 0; i < count; i++) {
        if (words[i] != first + i * step)
            fail_msg("word %u is %u, not %u", i, words[i], first + i * step);
    }
}
