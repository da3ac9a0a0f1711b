/* built_ins.c: checks on inputs and outputs, so that passes and targets can rely on their types. */
#include "frontend/reader.h"

/* Vulkan's limits are near 32 locations. This one keeps sums of them from overflowing. */
enum { MAX_LOCATION = 4095 };

struct shape {
    enum scalar_class class;
    uint32_t components; /* 0 for an unknown built-in */
    bool array;
};

static struct shape shape_of(SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInPosition:
    case SpvBuiltInFragCoord: return (struct shape){ CLASS_FLOAT, 4 };
    case SpvBuiltInTessCoord: return (struct shape){ CLASS_FLOAT, 3 };
    case SpvBuiltInPointCoord:
    case SpvBuiltInSamplePosition: return (struct shape){ CLASS_FLOAT, 2 };
    case SpvBuiltInPointSize:
    case SpvBuiltInFragDepth: return (struct shape){ CLASS_FLOAT, 1 };
    case SpvBuiltInClipDistance:
    case SpvBuiltInCullDistance:
    case SpvBuiltInTessLevelOuter:
    case SpvBuiltInTessLevelInner: return (struct shape){ CLASS_FLOAT, 1, true };
    case SpvBuiltInSampleMask: return (struct shape){ CLASS_INT, 1, true };
    case SpvBuiltInFrontFacing:
    case SpvBuiltInHelperInvocation: return (struct shape){ CLASS_BOOL, 1 };
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return (struct shape){ CLASS_INT, 4 };
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId: return (struct shape){ CLASS_INT, 3 };
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInInvocationId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInPatchVertices:
    case SpvBuiltInSampleId: return (struct shape){ CLASS_INT, 1 };
    default: return (struct shape){ CLASS_OTHER };
    }
}

static void check_built_in(struct reader *r, uint32_t built_in, const struct ir_type *type)
{
    struct shape shape = shape_of(built_in);
    const char *name = spirv_name_or_number(r, spirv_built_in_name(built_in), built_in);
    /* glslang lists vendors' members in gl_PerVertex whether or not the shader uses them. */
    if (!shape.components && r->shader->stage != IR_STAGE_COMPUTE)
        return;
    if (!shape.components)
        unsupported(r, "the built-in %s is not supported", name);
    const struct ir_type *element = type->kind == IR_TYPE_ARRAY ? type->element : type;
    if (shape.array != (element != type) || class_of(element) != shape.class ||
        element->scalars != shape.components || element->widths & IR_OTHER_WIDTHS)
        invalid(r, "the built-in %s has the wrong type", name);
}

void spirv_check_io(struct reader *r, const struct ir_io *io, const struct ir_type *type,
                    bool placed_elsewhere)
{
    if (io->builtin != IR_UNSET)
        check_built_in(r, io->builtin, type);
    else if (r->shader->stage == IR_STAGE_COMPUTE &&
             !(placed_elsewhere && io->location == IR_UNSET))
        invalid(r, "a compute shader's inputs must be built-ins");
    else if (io->location == IR_UNSET && !placed_elsewhere)
        invalid(r, "an input or output has neither a Location nor a BuiltIn");

    if (io->location != IR_UNSET && io->location > MAX_LOCATION)
        unsupported(r, "Location %u is above the limit of %u", io->location, MAX_LOCATION);
    if (io->component != IR_UNSET && io->component > 3)
        invalid(r, "Component %u is above 3", io->component);
    if (io->xfb_buffer != IR_UNSET && io->xfb_buffer >= IR_MAX_XFB_BUFFERS)
        unsupported(r, "XfbBuffer %u is above the limit of %u", io->xfb_buffer,
                    IR_MAX_XFB_BUFFERS - 1);
}
