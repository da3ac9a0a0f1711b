#include "cli/job/scene.h"

#include <spirv/unified1/spirv.h>
#include <stddef.h>
#include <string.h>

#include "cli/job/bare_images.h"
#include "cli/job/image.h"
#include "cli/job/supplied.h"
#include "cli/shader/inputs.h"

#define DEFAULT_SIZE ((VkExtent2D){ 320, 240 })
#define DEFAULT_FRAME_RATE 60

/* One triangle that covers the picture, and gives location 0 its place there, from 0 to 1. */
static struct stage covering_stage(const struct stage *fragment)
{
    const char *output = "", *assignment = "";
    stage_input_list inputs = stage_inputs(fragment);
    FOR_EACH (input, inputs) {
        if (input->location || input->type->length < 2 ||
            common_scalar(input->type)->kind != HEDDLE_TYPE_FLOAT)
            fail_at(
                fragment->shader->place,
                "input '%s' needs a vertex shader: with none, there is only a vec2 at location 0",
                input->name);
        output = format("layout(location = 0) out vec%u place;", input->type->length);
        assignment = format("place = vec%u(vec4(corner, 0, 1));", input->type->length);
    }
    char *text = format("#version 450\n%s\nvoid main() {\n"
                        "    vec2 corner = vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2);\n"
                        "    gl_Position = vec4(2 * corner - 1, 0, 1);\n%s\n}\n",
                        output, assignment);
    struct shader *shader = shader_from_file("cover.vert", (struct bytes){ text, strlen(text) });
    return stage_from_shader(shader, NULL, (string_list){ 0 }, &(struct source_options){ 0 });
}

static void check_middle_stages(const struct pipeline *pipeline, const struct bare_inputs *given)
{
    const struct stage *stages = pipeline->stages;
    bool has_patches = stages[HEDDLE_STAGE_TESS_CONTROL].shader;
    if (has_patches != (stages[HEDDLE_STAGE_TESS_EVALUATION].shader != NULL))
        fail_at(pipeline->place, "the two tessellation shaders run together: name both");
    if (!stages[HEDDLE_STAGE_VERTEX].shader &&
        (has_patches || stages[HEDDLE_STAGE_GEOMETRY].shader))
        fail_at(pipeline->place, "a %s shader runs with a vertex shader: name it too",
                has_patches ? "tessellation" : "geometry");
    if (given->patch_vertices && !has_patches)
        fail_at(pipeline->place, "--patch needs tessellation shaders: name both");
}

/* Unless a flag says, a triangle of the mesh, or as many as the control shader makes. */
static uint32_t patch_vertices(const struct stage *control, const struct bare_inputs *given)
{
    if (given->patch_vertices)
        return given->patch_vertices;
    return given->mesh ? 3 : stage_mode_operand(control, SpvExecutionModeOutputVertices, 3);
}

void scene_start(struct job *job, struct pipeline *pipeline, const struct bare_inputs *given)
{
    struct stage *vertex = &pipeline->stages[HEDDLE_STAGE_VERTEX];
    const struct stage *fragment = &pipeline->stages[HEDDLE_STAGE_FRAGMENT];
    if (!fragment->shader)
        fail_at(pipeline->place, "a drawing needs a fragment shader: name it too");
    if (!vertex->shader && (given->mesh || given->vertices))
        fail_at(pipeline->place, "--mesh and --vertices need a vertex shader: name both shaders");
    check_middle_stages(pipeline, given);
    pipeline_start_graphics(job, pipeline);
    struct graphics_state *graphics = pipeline->graphics;
    graphics->size = given->size.width ? given->size : DEFAULT_SIZE;
    const struct stage *control = &pipeline->stages[HEDDLE_STAGE_TESS_CONTROL];
    if (control->shader)
        graphics->patch_control_points = patch_vertices(control, given);
    struct image image = plain_image();
    image.extent = (VkExtent3D){ graphics->size.width, graphics->size.height, 1 };
    image.bottom_up = fragment->shader->is_shadertoy;
    graphics->colors[0].buffer =
        job_add_image(job, PICTURE_NAME, picture_format(given), image, pipeline->place);
    if (given->samples > 1) {
        image.samples = given->samples;
        image.is_transient = true;
        graphics->resolves[0] = graphics->colors[0];
        graphics->colors[0].buffer =
            job_add_image(job, "the samples", picture_format(given), image, pipeline->place);
    }
    if (!vertex->shader) {
        *vertex = covering_stage(fragment);
        return;
    }
    graphics->depth_stencil.buffer =
        job_add_image(job, "depth", format_numbered(VK_FORMAT_D32_SFLOAT), image, pipeline->place);
    graphics->tests.depthTestEnable = graphics->tests.depthWriteEnable = true;
    graphics->tests.depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
}

static struct buffer *add_words(struct job *job, const char *name, enum heddle_type_kind kind,
                                const void *words, size_t size, struct place place)
{
    struct buffer *buffer = job_add_buffer(job, name, place);
    buffer->type = packed_array_type(scalar_type(kind, 4));
    buffer_set_size(buffer, size, place);
    memcpy(buffer->initial.data, words, size);
    return buffer;
}

/* An input's name says what it wants, or else its location does. */
static struct attribute mesh_attribute(const struct stage_input *input,
                                       const struct buffer *vertices, struct place shader)
{
    static const struct {
        const char *hints[2];
        uint32_t offset;
        VkFormat format;
    } parts[] = {
        { { "pos", "pos" }, offsetof(struct vertex, position), VK_FORMAT_R32G32B32_SFLOAT },
        { { "norm", "nrm" }, offsetof(struct vertex, normal), VK_FORMAT_R32G32B32_SFLOAT },
        { { "uv", "texc" }, offsetof(struct vertex, uv), VK_FORMAT_R32G32_SFLOAT },
        { { "col", "col" }, offsetof(struct vertex, color), VK_FORMAT_R32G32B32_SFLOAT },
    };
    enum { UV = 2 };
    size_t part = input->location == 1 && input->type->length == 2 ? UV : input->location;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(input->name, parts[i].hints[0]) ||
            strcasestr(input->name, parts[i].hints[1]))
            part = i;
    if (part >= COUNT_OF(parts) ||
        common_scalar(input->type) != scalar_type(HEDDLE_TYPE_FLOAT, 4) ||
        strcasestr(input->name, "tangent"))
        fail_at(
            shader,
            "a mesh has nothing for input '%s': it has floats for position, normal, uv and colour",
            input->name);
    return (struct attribute){ vertices, input->location, parts[part].offset, sizeof(struct vertex),
                               format_numbered(parts[part].format) };
}

struct primitives {
    SpvExecutionMode mode;
    VkPrimitiveTopology topology;
    uint32_t vertices;
};

/* Triangles, unless the stage after the vertex shader takes others. */
static struct primitives wanted_primitives(const struct pipeline *pipeline)
{
    static const struct primitives others[] = {
        { SpvExecutionModeInputPoints, VK_PRIMITIVE_TOPOLOGY_POINT_LIST, 1 },
        { SpvExecutionModeInputLines, VK_PRIMITIVE_TOPOLOGY_LINE_LIST, 2 },
        { SpvExecutionModeInputLinesAdjacency, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, 4 },
        { SpvExecutionModeInputTrianglesAdjacency,
          VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY, 6 },
    };
    if (pipeline->stages[HEDDLE_STAGE_TESS_CONTROL].shader)
        return (struct primitives){ .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST,
                                    pipeline->graphics->patch_control_points };
    const struct stage *geometry = &pipeline->stages[HEDDLE_STAGE_GEOMETRY];
    for (size_t i = 0; geometry->shader && i < COUNT_OF(others); i++)
        if (stage_has_mode(geometry, others[i].mode))
            return others[i];
    return (struct primitives){ SpvExecutionModeTriangles, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, 3 };
}

static const struct draw *make_draw(struct job *job, const struct pipeline *pipeline,
                                    const struct bare_inputs *given, struct mesh *mesh)
{
    const struct stage *vertex = &pipeline->stages[HEDDLE_STAGE_VERTEX];
    stage_input_list inputs = stage_inputs(vertex);
    struct draw *draw = NEW(struct draw);
    struct primitives primitives = wanted_primitives(pipeline);
    *draw = (struct draw){ primitives.topology,
                           .count = given->vertices ? given->vertices : primitives.vertices,
                           .instance_count = 1 };
    if (!given->mesh && inputs.count)
        fail_at(vertex->shader->place, "input '%s' needs vertices: give them with --mesh FILE.obj",
                inputs.items[0].name);
    if (!given->mesh)
        return draw;
    struct place place = IN_FILE(given->mesh);
    *mesh = mesh_from_polygons(obj_decode(read_text_file(given->mesh, NOWHERE), given->mesh));
    APPEND(job->inputs, given->mesh);
    const struct buffer *vertices =
        add_words(job, "the vertices", HEDDLE_TYPE_FLOAT, mesh->vertices.items,
                  mesh->vertices.count * sizeof(struct vertex), place);
    if (primitives.vertices == 1) {
        draw->count = (uint32_t)mesh->vertices.count;
    } else if (primitives.vertices == 3) {
        draw->indices = add_words(job, "the indices", HEDDLE_TYPE_UINT, mesh->indices.items,
                                  mesh->indices.count * sizeof(uint32_t), place);
        draw->count = (uint32_t)mesh->indices.count;
    } else {
        bool has_patches = draw->topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
        enum heddle_stage taker = has_patches ? HEDDLE_STAGE_TESS_CONTROL : HEDDLE_STAGE_GEOMETRY;
        fail_at(pipeline->stages[taker].shader->place,
                "a mesh gives points or triangles: draw other primitives with --vertices, or from "
                "a script");
    }
    FOR_EACH (input, inputs)
        APPEND(draw->attributes, mesh_attribute(input, vertices, vertex->shader->place));
    return draw;
}

static void add_copy(struct job *job, const struct buffer *from, const struct buffer *to)
{
    APPEND(job->commands, (struct command){ COMMAND_COPY, to->place, .copy = { from, to } });
}

/* The first frame's values go in the blocks themselves, and a later one's in copies of them. */
static void supply_frame(struct bare_job *bare, const struct moment *moment)
{
    for (size_t next = 0; next < bare->filled.count;) {
        const struct filled_view *parts = bare->filled.items;
        const struct buffer *block = parts[next].view.buffer, *filled = block;
        for (; next < bare->filled.count && parts[next].view.buffer == block; next++) {
            if (!parts[next].supplied)
                continue;
            if (moment->frame && filled == block) {
                struct buffer *copy =
                    add_words(&bare->job, block->name, HEDDLE_TYPE_UINT, block->initial.data,
                              block->initial.size, block->place);
                copy->addresses = block->addresses;
                filled = copy;
                add_copy(&bare->job, filled, block);
            }
            supply(parts[next].member, moment, filled->initial.data);
        }
    }
}

void scene_add_frames(struct bare_job *bare, const struct pipeline *pipeline,
                      const struct bare_inputs *given)
{
    struct job *job = &bare->job;
    const struct graphics_state *graphics = pipeline->graphics;
    const struct buffer *picture =
        (given->samples > 1 ? graphics->resolves : graphics->colors)->buffer;
    uint32_t frames = given->frames ? given->frames : 1;
    if (frames > MAX_DATA_SIZE / picture->initial.size)
        fail("%u frames of this size are over the limit of 1 GiB: draw them in parts, with --time",
             frames);
    struct mesh mesh = { 0 };
    struct launch launch = { pipeline->place, pipeline, .clears = true,
                             .draw = make_draw(job, pipeline, given, &mesh) };
    struct command draw = job_add_launch(job, launch);
    APPEND(job->commands,
           (struct command){ COMMAND_SET_CLEAR, pipeline->place,
                             .clear = { pipeline, CLEAR_COLOR, 4, { 0, 0, 0, 255 } } });
    struct moment moment = { job, &mesh, pipeline->graphics->size,
                             .frame_rate =
                                 given->frame_rate ? given->frame_rate : DEFAULT_FRAME_RATE };
    for (; moment.frame < frames; moment.frame++) {
        moment.time = given->time + moment.frame / moment.frame_rate;
        supply_frame(bare, &moment);
        APPEND(job->commands, draw);
        const struct buffer *kept = picture;
        if (moment.frame + 1 < frames) {
            kept = job_add_image(job, format("frame %u", moment.frame), picture->format,
                                 *picture->image, picture->place);
            add_copy(job, picture, kept);
        }
        APPEND(job->pictures, kept);
    }
    job->always_saves = true;
}
