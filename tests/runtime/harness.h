/* Tests reach the driver as an application does: through the system's loader, with the Khronos
 * validation layer on. Any message from the layer fails the test. HEDDLE_DEVICE picks the device.
 */
#ifndef HEDDLE_TESTS_RUNTIME_HARNESS_H
#define HEDDLE_TESTS_RUNTIME_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <vulkan/vulkan.h>

#include "heddle/vulkan_heddle.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define OK(call) assert_int_equal(call, VK_SUCCESS)
#define INSTANCE_FUNCTION(name) ((PFN_##name)vkGetInstanceProcAddr(vk.instance, #name))
#define DEVICE_FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(vk.device, #name))

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define BINDING(number, type, count)                                                               \
    {                                                                                              \
        number, type, count, VK_SHADER_STAGE_COMPUTE_BIT                                           \
    }

extern struct harness {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkDescriptorPool descriptor_pool;
    /* Storage buffers at bindings 0 and 1, and 256 bytes of push constants. */
    VkDescriptorSetLayout pair_set_layout;
    VkPipelineLayout pair_layout;
} vk;

/* Fixtures. Closing destroys all that the helpers below made. */
int open_instance(void **state);
int close_instance(void **state);
/* Takes the physical device whose name holds this text. */
void choose_driver(const char *name);
int open_device(void **state);
int close_device(void **state);
VkResult try_create_device(const VkPhysicalDeviceFeatures2 *features, uint32_t extension_count,
                           const char *const *extensions);

bool has_extension(const char *name);
/* Leaves an object for close_device to destroy. Returns the handle. */
void *own(VkObjectType type, void *handle);
/* Destroys them now, and leaves the idle device as if it had just been opened. */
void destroy_objects(void);

/* A test with a fresh device. */
#define DEVICE_TEST(test) cmocka_unit_test_setup_teardown(test##_case, open_device, close_device)
#define TEST(test) static void test##_case(void **state __attribute__((unused)))

/* The driver must have sent exactly one error since the last call, holding this text. */
void expect_driver_error(const char *text);
/* Of the layer and the driver, since the last call. */
int take_message_count(void);
bool counts_cycles(void);

struct buffer {
    VkBuffer handle;
    union {
        uint32_t *words;
        uint8_t *bytes;
    };
};

/* For a resource at the offset `needs.alignment`. It is of the last type and mapped from there on,
 * or of the first type if `mapped` is NULL. */
VkDeviceMemory make_memory(VkMemoryRequirements needs, uint8_t **mapped);
/* Zeroed, mapped, and fit for any use. */
struct buffer make_buffer(size_t bytes);
/* A buffer view's format must allow every texel usage that its buffer has. */
struct buffer make_buffer_without(size_t bytes, VkBufferUsageFlags usage);
/* Word i holds first + i. */
struct buffer make_counting_buffer(uint32_t words, uint32_t first);

VkDescriptorSetLayout make_set_layout(uint32_t count, const VkDescriptorSetLayoutBinding *bindings,
                                      const VkDescriptorBindingFlags *flags);
VkPipelineLayout make_layout(uint32_t count, const VkDescriptorSetLayout *sets);
VkDescriptorPool make_pool(uint32_t count, const VkDescriptorPoolSize *sizes);
/* From vk.descriptor_pool. */
VkDescriptorSet make_set(VkDescriptorSetLayout layout, uint32_t variable_count);
void write_descriptors(VkDescriptorSet set, uint32_t binding, uint32_t element,
                       VkDescriptorType type, uint32_t count, const VkDescriptorBufferInfo *infos);
void write_storage(VkDescriptorSet set, uint32_t binding, uint32_t element, struct buffer buffer);
VkDescriptorSet make_pair_set(struct buffer source, struct buffer target);

enum shader { ADD, GROUPS, INDEXED, INLINE, SPIN, TABLE, TWO_SETS };

VkShaderModuleCreateInfo module_info(enum shader shader);
VkShaderModule make_module(VkShaderModuleCreateInfo info);
VkComputePipelineCreateInfo pipeline_info(VkShaderModule module, VkPipelineLayout layout);
VkPipeline make_pipeline_from(VkComputePipelineCreateInfo info);
VkPipeline make_pipeline(enum shader shader, VkPipelineLayout layout);
/* With the pair layout, and the shader's one specialization constant set. */
VkPipeline make_specialized_pipeline(enum shader shader, uint32_t value);

VkFence make_fence(void);
VkEvent make_event(void);
VkQueryPool make_query_pool(uint32_t count);

VkCommandBuffer begin_level(VkCommandBufferLevel level);
VkCommandBuffer begin(void);
void bind(VkCommandBuffer commands, VkPipeline pipeline, VkPipelineLayout layout,
          VkDescriptorSet set);
/* Binds with the pair layout, and sets all the push constants to zero. */
void bind_pair(VkCommandBuffer commands, VkPipeline pipeline, VkDescriptorSet set);
void push(VkCommandBuffer commands, uint32_t offset, uint32_t value);
/* Orders everything before it against everything after, the host included. */
void barrier(VkCommandBuffer commands);
/* A dispatch along x, then a barrier. */
void dispatch(VkCommandBuffer commands, uint32_t groups);
void submit(VkCommandBuffer commands, VkFence fence);
/* Submits and waits. */
void run(VkCommandBuffer commands);
void end_and_run(VkCommandBuffer commands);

/* Word i must hold first + i * step. */
void expect_sequence(const uint32_t *words, uint32_t count, uint32_t first, uint32_t step);

#endif
