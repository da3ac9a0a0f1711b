#include "runtime/dynamic_state.h"

#include <string.h>

#include "runtime/command_buffer.h"

uint32_t dynamic_parts_of(VkDynamicState state)
{
    switch (state) {
    case VK_DYNAMIC_STATE_VIEWPORT: return DYNAMIC_VIEWPORTS;
    case VK_DYNAMIC_STATE_SCISSOR: return DYNAMIC_SCISSORS;
    case VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT: return DYNAMIC_VIEWPORTS | DYNAMIC_VIEWPORT_COUNT;
    case VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT: return DYNAMIC_SCISSORS | DYNAMIC_SCISSOR_COUNT;
    case VK_DYNAMIC_STATE_LINE_WIDTH: return DYNAMIC_LINE_WIDTH;
    case VK_DYNAMIC_STATE_DEPTH_BIAS: return DYNAMIC_BIAS;
    case VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE: return DYNAMIC_BIAS_ENABLE;
    case VK_DYNAMIC_STATE_BLEND_CONSTANTS: return DYNAMIC_BLEND_CONSTANTS;
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS:
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE: return DYNAMIC_DEPTH_BOUNDS;
    case VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE: return DYNAMIC_DEPTH_TEST;
    case VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE: return DYNAMIC_DEPTH_WRITE;
    case VK_DYNAMIC_STATE_DEPTH_COMPARE_OP: return DYNAMIC_DEPTH_COMPARE;
    case VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE: return DYNAMIC_STENCIL_TEST;
    case VK_DYNAMIC_STATE_STENCIL_OP: return DYNAMIC_STENCIL_FACES;
    case VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK: return DYNAMIC_COMPARE_MASKS;
    case VK_DYNAMIC_STATE_STENCIL_WRITE_MASK: return DYNAMIC_WRITE_MASKS;
    case VK_DYNAMIC_STATE_STENCIL_REFERENCE: return DYNAMIC_REFERENCES;
    case VK_DYNAMIC_STATE_CULL_MODE: return DYNAMIC_CULL_MODE;
    case VK_DYNAMIC_STATE_FRONT_FACE: return DYNAMIC_FRONT_FACE;
    case VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY: return DYNAMIC_TOPOLOGY;
    case VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE: return DYNAMIC_RESTART;
    case VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE: return DYNAMIC_DISCARD;
    case VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE: return DYNAMIC_STRIDES;
    default: return 0;
    }
}

void copy_dynamic_parts(struct dynamic_state *to, const struct dynamic_state *from, uint32_t parts)
{
#define FIELD(part, name)                                                                          \
    {                                                                                              \
        DYNAMIC_##part, offsetof(struct dynamic_state, name), sizeof to->name                      \
    }
    static const struct {
        uint32_t part, offset, bytes;
    } fields[] = {
        FIELD(VIEWPORTS, viewports),
        FIELD(SCISSORS, scissors),
        FIELD(VIEWPORT_COUNT, viewport_count),
        FIELD(LINE_WIDTH, line_width),
        FIELD(BIAS, bias),
        FIELD(BIAS_ENABLE, biases_depth),
        FIELD(BLEND_CONSTANTS, blend_constants),
        FIELD(DEPTH_TEST, tests.depth_test),
        FIELD(DEPTH_WRITE, tests.depth_write),
        FIELD(DEPTH_COMPARE, tests.depth_compare),
        FIELD(STENCIL_TEST, tests.stencil_test),
        FIELD(STENCIL_FACES, tests.faces),
        FIELD(COMPARE_MASKS, compare_masks),
        FIELD(WRITE_MASKS, write_masks),
        FIELD(REFERENCES, references),
        FIELD(CULL_MODE, cull_mode),
        FIELD(FRONT_FACE, front_face),
        FIELD(TOPOLOGY, topology),
        FIELD(RESTART, restart),
        FIELD(DISCARD, discards),
    };
#undef FIELD
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (parts & fields[i].part)
            memcpy((char *)to + fields[i].offset, (const char *)from + fields[i].offset,
                   fields[i].bytes);
    }
}

struct depth_stencil_tests tests_on(const struct dynamic_state *state, VkImageAspectFlags aspects)
{
    const struct depth_stencil_tests *set = &state->tests;
    struct depth_stencil_tests tests = { 0 };
    if (set->depth_test && aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
        tests = (struct depth_stencil_tests){ true, set->depth_write,
                                              .depth_compare = set->depth_compare };
    if (set->stencil_test && aspects & VK_IMAGE_ASPECT_STENCIL_BIT) {
        tests.stencil_test = true;
        memcpy(tests.faces, set->faces, sizeof tests.faces);
    }
    return tests;
}

bool tests_write(struct depth_stencil_tests tests)
{
    bool writes = tests.depth_write;
    for (const struct heddle_stencil_face *face = tests.faces; face < tests.faces + 2; face++)
        writes |= face->fail_op != VK_STENCIL_OP_KEEP || face->pass_op != VK_STENCIL_OP_KEEP ||
                  face->depth_fail_op != VK_STENCIL_OP_KEEP;
    return writes;
}

static struct dynamic_state *state_of(VkCommandBuffer handle)
{
    assert(handle);
    return &command_buffer_from(handle)->drawing.state.dynamic;
}

void heddle_CmdSetViewport(VkCommandBuffer handle, uint32_t first, uint32_t count,
                           const VkViewport *viewports)
{
    assert(first + count <= STAGE_MAX_VIEWPORTS);
    memcpy(&state_of(handle)->viewports[first], viewports, count * sizeof *viewports);
}

void heddle_CmdSetScissor(VkCommandBuffer handle, uint32_t first, uint32_t count,
                          const VkRect2D *scissors)
{
    assert(first + count <= STAGE_MAX_VIEWPORTS);
    memcpy(&state_of(handle)->scissors[first], scissors, count * sizeof *scissors);
}

void heddle_CmdSetViewportWithCount(VkCommandBuffer handle, uint32_t count,
                                    const VkViewport *viewports)
{
    state_of(handle)->viewport_count = count;
    heddle_CmdSetViewport(handle, 0, count, viewports);
}

/* A draw needs as many scissors as viewports. */
void heddle_CmdSetScissorWithCount(VkCommandBuffer handle, uint32_t count, const VkRect2D *scissors)
{
    heddle_CmdSetScissor(handle, 0, count, scissors);
}

void heddle_CmdSetLineWidth(VkCommandBuffer handle, float width)
{
    state_of(handle)->line_width = width;
}

void heddle_CmdSetDepthBias(VkCommandBuffer handle, float constant, float clamp, float slope)
{
    state_of(handle)->bias = (struct depth_bias){ constant, clamp, slope };
}

void heddle_CmdSetBlendConstants(VkCommandBuffer handle, const float constants[4])
{
    memcpy(state_of(handle)->blend_constants, constants, 4 * sizeof *constants);
}

/* The test cannot be turned on, since depthBounds is false. */
void heddle_CmdSetDepthBoundsTestEnable(VkCommandBuffer handle, VkBool32 enable)
{
}

void heddle_CmdSetDepthBounds(VkCommandBuffer handle, float low, float high)
{
}

static void set_faces(uint32_t values[2], VkStencilFaceFlags faces, uint32_t value)
{
    if (faces & VK_STENCIL_FACE_FRONT_BIT)
        values[0] = value;
    if (faces & VK_STENCIL_FACE_BACK_BIT)
        values[1] = value;
}

void heddle_CmdSetStencilCompareMask(VkCommandBuffer handle, VkStencilFaceFlags faces,
                                     uint32_t mask)
{
    set_faces(state_of(handle)->compare_masks, faces, mask);
}

void heddle_CmdSetStencilWriteMask(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t mask)
{
    set_faces(state_of(handle)->write_masks, faces, mask);
}

void heddle_CmdSetStencilReference(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t value)
{
    set_faces(state_of(handle)->references, faces, value);
}

void heddle_CmdSetStencilOp(VkCommandBuffer handle, VkStencilFaceFlags faces, VkStencilOp fail,
                            VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare)
{
    for (int side = 0; side < 2; side++) {
        if (faces & VK_STENCIL_FACE_FRONT_BIT << side)
            state_of(handle)->tests.faces[side] =
                (struct heddle_stencil_face){ compare, fail, depth_fail, pass };
    }
}

void heddle_CmdSetStencilTestEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->tests.stencil_test = enable;
}

void heddle_CmdSetDepthTestEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->tests.depth_test = enable;
}

void heddle_CmdSetDepthWriteEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->tests.depth_write = enable;
}

void heddle_CmdSetDepthCompareOp(VkCommandBuffer handle, VkCompareOp compare)
{
    state_of(handle)->tests.depth_compare = compare;
}

void heddle_CmdSetDepthBiasEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->biases_depth = enable;
}

void heddle_CmdSetCullMode(VkCommandBuffer handle, VkCullModeFlags mode)
{
    state_of(handle)->cull_mode = mode;
}

void heddle_CmdSetFrontFace(VkCommandBuffer handle, VkFrontFace face)
{
    state_of(handle)->front_face = face;
}

void heddle_CmdSetPrimitiveTopology(VkCommandBuffer handle, VkPrimitiveTopology topology)
{
    state_of(handle)->topology = topology;
}

void heddle_CmdSetPrimitiveRestartEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->restart = enable;
}

void heddle_CmdSetRasterizerDiscardEnable(VkCommandBuffer handle, VkBool32 enable)
{
    state_of(handle)->discards = enable;
}

/* These two need features that are false, and a pipeline that would use them is refused. */
void heddle_CmdSetLogicOpEXT(VkCommandBuffer handle, VkLogicOp op)
{
}

void heddle_CmdSetPatchControlPointsEXT(VkCommandBuffer handle, uint32_t count)
{
}
