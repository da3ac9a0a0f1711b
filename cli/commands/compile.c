/* compile.c: `heddle compile`, `asm` and `disasm`, which differ in what they take and give. */
#include <string.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/shader/interface.h"
#include "cli/support/report.h"

enum { KEY_EMIT = FIRST_OWN_KEY, KEY_STATS };

enum product { EMIT_DEFAULT, EMIT_IR, EMIT_ASSEMBLY, EMIT_BINARY, EMIT_REFLECTION, EMIT_SPIRV };
static const char *const product_names[] = { "", "ir", "asm", "binary", "reflection", "spirv" };
static const char *const product_extensions[] = { "", ".ir", ".hasm", ".hbin", ".json", ".spv" };

struct compile_flags {
    struct shared_flags shared;
    enum product product;
    const char *output;
    bool statistics;
};

/* `asm` and `disasm` take all but the first. */
static const struct argp_option options[] = {
    { "emit", KEY_EMIT, "KIND", 0,
      "ir, asm, binary, reflection or spirv. The default is asm on standard output; for a file it "
      "follows the extension (.ir, .hasm, .json, .spv), and is otherwise binary" },
    { "output", 'o', "FILE", 0, "Write here" },
    { "stats", KEY_STATS, NULL, 0, "Print the machine code's statistics" },
    { 0 },
};

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct compile_flags *flags = state->input;
    switch (key) {
    case 'o': flags->output = argument; break;
    case KEY_STATS: flags->statistics = true; break;
    case KEY_EMIT:
        for (flags->product = EMIT_IR; strcmp(argument, product_names[flags->product]) != 0;)
            if (++flags->product == COUNT_OF(product_names))
                fail("--emit takes ir, asm, binary, reflection or spirv, not '%s'", argument);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static struct bytes text_product(char *text)
{
    text = adopt_text(text);
    return (struct bytes){ text, strlen(text) };
}

static struct bytes program_product(const struct heddle_program *program, enum product product)
{
    return product == EMIT_BINARY ? program_binary(program)
                                  : text_product(heddle_disassemble(program));
}

static bool goes_to_stdout(const struct compile_flags *flags)
{
    return flags->product != EMIT_DEFAULT && (!flags->output || !strcmp(flags->output, "-"));
}

static void check_destination(const struct compile_flags *flags, const char *input)
{
    bool is_binary = flags->product == EMIT_BINARY || flags->product == EMIT_SPIRV;
    if (flags->output)
        check_output_path(flags->output, input);
    if (is_binary && goes_to_stdout(flags) &&
        (flags->shared.json || flags->statistics || isatty(STDOUT_FILENO)))
        fail("binary output needs a file: name one with -o");
}

/* The program may be NULL, if no statistics were asked for. */
static void deliver(const struct compile_flags *flags, struct bytes product,
                    const struct heddle_program *program)
{
    struct heddle_statistic statistics[HEDDLE_MAX_STATISTICS];
    uint32_t count = program ? heddle_program_statistics(program, statistics) : 0;
    /* Reflection is a JSON report as it is. */
    bool as_json = flags->shared.json &&
                   !(flags->product == EMIT_REFLECTION && goes_to_stdout(flags) && !program);
    if (flags->product != EMIT_DEFAULT && !(as_json && goes_to_stdout(flags)))
        write_file(flags->output ? flags->output : "-", product.data, product.size);
    if (!as_json) {
        for (uint32_t i = 0; flags->statistics && i < count; i++)
            printf("%-20s %9s  %s\n", statistics[i].name, with_commas(statistics[i].value),
                   statistics[i].description);
        return;
    }
    json_t *values = program ? json_object() : NULL;
    for (uint32_t i = 0; i < count; i++)
        json_object_set_new(values, statistics[i].name,
                            json_integer((json_int_t)statistics[i].value));
    json_t *report = json_pack("{s:b, s:o*}", "ok", true, "statistics", values);
    if (goes_to_stdout(flags))
        json_object_set_new(report, product_names[flags->product],
                            flags->product == EMIT_REFLECTION ? json_loads(product.data, 0, NULL)
                                                              : json_text(product.data));
    else if (flags->output)
        json_object_set_new(report, "output", json_text(flags->output));
    print_json(report);
}

static void choose_product(struct compile_flags *flags)
{
    if (flags->product != EMIT_DEFAULT || (!flags->output && flags->statistics))
        return;
    flags->product = flags->output && strcmp(flags->output, "-") != 0 ? EMIT_BINARY : EMIT_ASSEMBLY;
    for (enum product product = EMIT_IR; flags->output && product < COUNT_OF(product_names);
         product++)
        if (has_extension(flags->output, product_extensions[product]))
            flags->product = product;
}

enum status command_compile(int argc, char **argv)
{
    static const char help[] =
        "Compiles a shader of any stage for the core: GLSL (.comp, .vert, .frag and so on), HLSL "
        "(.hlsl) or SPIR-V (.spv, .spvasm).\v"
        "Examples:\n"
        "  heddle compile examples/saxpy.comp              print the assembly\n"
        "  heddle compile examples/saxpy.comp -o saxpy.hbin\n"
        "  heddle compile examples/saxpy.comp --stats --set lanes=4\n"
        "  heddle compile blur.hlsl --entry Blur -D RADIUS=3 --emit reflection\n"
        "  heddle compile sum.spv --spec 0=256 --emit ir --print-after input";
    struct compile_flags flags = { 0 };
    struct shared_flags *shared = &flags.shared;
    parse_flags(argc, argv, (struct argp){ options, parse_flag, "FILE", help },
                FLAGS_CONFIG | FLAGS_SOURCE | FLAGS_COMPILER, shared);
    const char *path = only_file(shared);
    choose_product(&flags);
    check_destination(&flags, path);
    struct shader *source = shader_from_file(path, read_source_file(path));
    if (shader_is_machine_code(source))
        fail_at(source->place, "this is machine code already: use heddle asm or heddle disasm");

    struct stage stage =
        stage_from_shader(source, shared->entry_point, shared->constants, &shared->source);
    struct heddle_shader_info input = stage_compiler_input(&stage);
    struct heddle_config config = chosen_config(shared->device).config;
    input.config = &config;
    input.debug = shared->device.debug;
    struct heddle_shader *shader = heddle_shader_create(&input);
    struct bytes product = source->code;
    if (flags.product == EMIT_IR)
        product = text_product(heddle_shader_print(shader));
    if (flags.product == EMIT_REFLECTION)
        product = text_product(heddle_reflection_json(heddle_shader_reflection(shader)));

    bool emits_program = flags.product == EMIT_ASSEMBLY || flags.product == EMIT_BINARY;
    struct heddle_program *program = NULL;
    if (emits_program || flags.statistics) {
        program = heddle_shader_compile(
            shader, &(struct heddle_pipeline_info){ &config, NULL, input.debug, input.messenger });
    }
    if (emits_program) {
        struct heddle_program described = *program;
        described.interface = interface_describe(stage.reflection);
        product = program_product(&described, flags.product);
    }
    deliver(&flags, product, program);
    heddle_program_destroy(program);
    heddle_shader_destroy(shader);
    return STATUS_OK;
}

static enum status convert(int argc, char **argv, const char *help, enum product product)
{
    struct compile_flags flags = { .product = product };
    parse_flags(argc, argv, (struct argp){ options + 1, parse_flag, "FILE", help }, 0,
                &flags.shared);
    const char *path = only_file(&flags.shared);
    struct shader shader = { .place = IN_FILE(path),
                             .format = SHADER_HEDDLE_BINARY,
                             .source = read_source_file(path) };
    if (product == EMIT_BINARY) {
        shader.format = SHADER_HEDDLE_ASSEMBLY;
        shader.source = as_text(shader.source, path);
        flags.output = flags.output ? flags.output : format("%s.hbin", stem_of(path));
    }
    check_destination(&flags, path);
    stage_from_shader(&shader, NULL, (string_list){ 0 }, &flags.shared.source);
    struct heddle_program *program = shader_program(&shader);
    deliver(&flags, program_product(program, product), program);
    heddle_program_destroy(program);
    return STATUS_OK;
}

enum status command_asm(int argc, char **argv)
{
    return convert(argc, argv,
                   "Assembles text into a binary, by default NAME.hbin in the current directory.\v"
                   "Examples:\n"
                   "  heddle asm examples/squares.hasm\n"
                   "  heddle asm kernel.hasm -o build/kernel.hbin --stats",
                   EMIT_BINARY);
}

enum status command_disasm(int argc, char **argv)
{
    return convert(argc, argv,
                   "Prints a binary as text that assembles to the same binary.\v"
                   "Examples:\n"
                   "  heddle disasm saxpy.hbin\n"
                   "  heddle disasm saxpy.hbin -o saxpy.hasm",
                   EMIT_ASSEMBLY);
}
