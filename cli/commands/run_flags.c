#include "cli/commands/run_flags.h"

#include <math.h>
#include <string.h>

#include "cli/commands/debugging.h"
#include "heddle/graphics.h"

enum {
    KEY_BUFFER = FIRST_OWN_KEY,
    KEY_UNIFORM,
    KEY_PUSH,
    KEY_IMAGE,
    KEY_SAMPLER,
    KEY_FORMAT,
    KEY_SIZE,
    KEY_GROUPS,
    KEY_MESH, /* from here on, for drawing */
    KEY_VERTICES,
    KEY_PATCH,
    KEY_SAMPLES,
    KEY_TIME,
    KEY_FRAMES,
    KEY_FPS,
    KEY_SAVE, /* from here on, for scripts too */
    KEY_PRINT,
    KEY_COMPARE,
    KEY_TOLERANCE,
    KEY_OUTLIERS,
    KEY_COUNTERS,
};

enum { MAX_FRAMES = 10000 };

static const struct argp_option options[] = {
    { .doc = "A bare shader's inputs:", .group = 1 },
    { "groups", KEY_GROUPS, "X[,Y[,Z]]", 0,
      "How many workgroups to run (default 1, or enough to cover the image that is written)" },
    { "buffer", KEY_BUFFER, "NAME=SOURCE", 0,
      "Fill a buffer, named by block, member or SET.BINDING. SOURCE is a .npy file, a file of raw "
      "bytes, zeros:N, range:N, random:N, or values such as 1,2,3" },
    { "uniform", KEY_UNIFORM, "NAME=VALUES", 0, "Set a member of a uniform block" },
    { "push", KEY_PUSH, "NAME=VALUES", 0, "Set a push constant" },
    { "image", KEY_IMAGE, "NAME=SOURCE", 0,
      "Fill an image from .png or .npy files (a,b,... for layers or an array), or give a blank one "
      "as WIDTHxHEIGHT, or random:WIDTHxHEIGHT" },
    { "sampler", KEY_SAMPLER, "NAME=WORDS", 0,
      "Change a sampler from linear,repeat,mipmap: nearest; mirror, clamp or border; nomipmap" },
    { "format", KEY_FORMAT, "NAME=FORMAT", 0, "Give an image a format, such as R8G8B8A8_SRGB" },
    { "size", KEY_SIZE, "WIDTHxHEIGHT", 0,
      "Of the picture (default 320x240, or a compute shader's input's)" },
    { .doc = "Drawing:", .group = 2 },
    { "mesh", KEY_MESH, "FILE.obj", 0, "The model that the vertex shader gets" },
    { "vertices", KEY_VERTICES, "N", 0, "How many to draw with no mesh (default: one primitive)" },
    { "patch", KEY_PATCH, "N", 0, "The vertices in a patch, for tessellation shaders" },
    { "samples", KEY_SAMPLES, "N", 0, "In each pixel: 1 (the default), or 4 to smooth edges" },
    { "time", KEY_TIME, "SECONDS", 0, "Of the first frame (default 0)" },
    { "frames", KEY_FRAMES, "N", 0, "Draw N frames, saved as NAME_0000.png and so on" },
    { "fps", KEY_FPS, "RATE", 0, "Frames a second (default 60)" },
    { .doc = "Results:", .group = 3 },
    { "output", 'o', "FILE", 0, "Save the picture (a drawing's default is SHADER.png)" },
    { "save", KEY_SAVE, "NAME=FILE", 0, "Save a buffer or image as .npy, .png or raw bytes" },
    { "print", KEY_PRINT, "NAME", 0, "Print a buffer's values" },
    { "compare", KEY_COMPARE, "DRIVER", OPTION_ARG_OPTIONAL,
      "Also run on another Vulkan driver (default " REFERENCE_DRIVER ", which is lavapipe), and "
      "compare every buffer and image" },
    { "tolerance", KEY_TOLERANCE, "ERROR", 0,
      "The error that --compare allows (default 1e-4 for a float, 2/255 for a pixel's channel)" },
    { "outliers", KEY_OUTLIERS, "PERCENT", 0,
      "Let this share of an image's pixels be further off" },
    { "counters", KEY_COUNTERS, NULL, 0, "Print the core's counters" },
    { 0 },
};

static const char help[] =
    "Runs an AmberScript file, a compute shader, a fragment shader (in Shadertoy's form too), or a "
    "vertex and a fragment shader with any stages between them. Shaders are GLSL (.comp, .vert, "
    ".geom, .frag and so on), HLSL (.hlsl), SPIR-V "
    "(.spv, .spvasm), or for compute Heddle's assembly (.hasm) or binary (.hbin).\v"
    "Examples:\n"
    "  heddle run examples/mandelbrot.amber\n"
    "  heddle run examples/saxpy.comp --groups 256 --push a=2 \\\n"
    "      --buffer x=x.npy --buffer y=y.npy --save y=out.npy\n"
    "  heddle run examples/saxpy.comp --push a=2 --buffer x=range:64 \\\n"
    "      --buffer y=random:64 --print y --compare --device emu\n"
    "  heddle run examples/blur.comp --image source=in.png -o out.png\n"
    "  heddle run examples/weave.frag --size 640x360 --time 2 -o out.png\n"
    "  heddle run examples/lit.vert examples/lit.frag --mesh examples/knot.obj\n"
    "\n"
    "Exit status: 0 if all is well, 1 for a wrong result, 2 for bad input, 3 if the device or a "
    "tool lacks what the job needs.";

static double parse_real(const char *text, const char *flag, double least, double most)
{
    double value = (double)expect_number(text, IN_FILE(flag));
    if (!isfinite(value) || value < least || value > most)
        fail("%s must be %s, not '%s'", flag,
             isfinite(most) ? format("from %g to %g", least, most) : "zero or more", text);
    return value;
}

static VkExtent2D parse_picture_size(const char *text)
{
    uint32_t sizes[2];
    if (parse_sizes(text, sizes, 2, "each part of --size", NOWHERE) == 1)
        sizes[1] = sizes[0];
    return (VkExtent2D){ sizes[0], sizes[1] };
}

static void note_flag(struct run_flags *flags, int key)
{
    for (const struct argp_option *option = options; option->doc; option++) {
        if (option->key != key || key < FIRST_OWN_KEY || key >= KEY_SAVE)
            continue;
        flags->bare_flag = option->name;
        if (key >= KEY_GROUPS)
            *(key == KEY_GROUPS ? &flags->compute_flag : &flags->drawing_flag) = option->name;
    }
}

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct run_flags *flags = state->input;
    struct bare_inputs *inputs = &flags->inputs;
    note_flag(flags, key);
    switch (key) {
    case KEY_GROUPS:
        parse_sizes(argument, inputs->groups, 3, "each part of --groups", NOWHERE);
        break;
    case KEY_BUFFER: APPEND(inputs->buffers, argument); break;
    case KEY_UNIFORM: APPEND(inputs->uniforms, argument); break;
    case KEY_PUSH: APPEND(inputs->push_constants, argument); break;
    case KEY_IMAGE: APPEND(inputs->images, argument); break;
    case KEY_SAMPLER: APPEND(inputs->samplers, argument); break;
    case KEY_FORMAT: APPEND(inputs->formats, argument); break;
    case KEY_SIZE: inputs->size = parse_picture_size(argument); break;
    case KEY_MESH: inputs->mesh = argument; break;
    case KEY_VERTICES:
        inputs->vertices = (uint32_t)parse_count(argument, 1, UINT32_MAX, "--vertices", NOWHERE);
        break;
    case KEY_PATCH:
        inputs->patch_vertices =
            (uint32_t)parse_count(argument, 1, HEDDLE_MAX_PATCH_VERTICES, "--patch", NOWHERE);
        break;
    case KEY_SAMPLES:
        inputs->samples = (uint32_t)parse_count(argument, 1, 64, "--samples", NOWHERE);
        if (inputs->samples & (inputs->samples - 1))
            fail("--samples must be a power of two, such as 4");
        break;
    case KEY_TIME: inputs->time = parse_real(argument, "--time", -1e9, 1e9); break;
    case KEY_FRAMES:
        inputs->frames = (uint32_t)parse_count(argument, 1, MAX_FRAMES, "--frames", NOWHERE);
        break;
    case KEY_FPS: inputs->frame_rate = parse_real(argument, "--fps", 1e-3, 1e6); break;
    case 'o': flags->picture_path = argument; break;
    case KEY_SAVE: APPEND(inputs->saves, argument); break;
    case KEY_PRINT: APPEND(flags->prints, argument); break;
    case KEY_COMPARE: flags->reference = argument ? argument : REFERENCE_DRIVER; break;
    case KEY_COUNTERS: flags->counters = true; break;
    case ARGP_KEY_INIT: state->child_inputs[0] = &flags->shared; break;
    case KEY_TOLERANCE:
        flags->allowance.floats = flags->allowance.channels =
            parse_real(argument, "--tolerance", 0, INFINITY);
        break;
    case KEY_OUTLIERS:
        flags->allowance.outliers =
            parse_real(duplicate(argument, strcspn(argument, "%")), "--outliers", 0, 100) / 100;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_child children[] = { { &debugging_flags }, { 0 } };

static void parse_with(int argc, char **argv, struct argp command, struct run_flags *flags)
{
    *flags = (struct run_flags){ .allowance = DEFAULT_ALLOWANCE };
    flags->shared.source.keep_lines = true; /* any run may hang, and they change no code */
    parse_flags(argc, argv, command, FLAGS_DEVICE | FLAGS_CONFIG | FLAGS_SOURCE | FLAGS_COMPILER,
                &flags->shared);
    flags->inputs.wants_picture = flags->picture_path;
    if (flags->inputs.mesh && flags->inputs.vertices)
        fail("--vertices is for a drawing with no --mesh");
    if (flags->shared.entry_point || flags->shared.constants.count)
        flags->bare_flag = flags->shared.entry_point ? "entry" : "spec";
}

void parse_run_flags(int argc, char **argv, struct run_flags *flags)
{
    parse_with(argc, argv,
               (struct argp){ options, parse_flag, "FILE\nVERTEX FRAGMENT", help, children },
               flags);
}

void parse_run_flags_under(int argc, char **argv, struct argp command, struct run_flags *flags)
{
    command.children =
        (struct argp_child[]){ { &(struct argp){ options, parse_flag, .children = children } },
                               { 0 } };
    parse_with(argc, argv, command, flags);
}
