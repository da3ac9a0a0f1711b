#include "cli/shader/shader.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#include "cli/data/scalar.h"
#include "cli/shader/interface.h"
#include "cli/shader/shadertoy.h"
#include "cli/shader/tools.h"

/* The newest that every Vulkan 1.1 device takes, and the first with subgroup operations. */
#define DEFAULT_SPIRV_VERSION SPIRV_VERSION(3)

static const struct {
    const char *extension;
    enum shader_format format;
    enum heddle_stage stage;
} extensions[] = {
    { ".comp", SHADER_GLSL, HEDDLE_STAGE_COMPUTE },
    { ".vert", SHADER_GLSL, HEDDLE_STAGE_VERTEX },
    { ".tesc", SHADER_GLSL, HEDDLE_STAGE_TESS_CONTROL },
    { ".tese", SHADER_GLSL, HEDDLE_STAGE_TESS_EVALUATION },
    { ".geom", SHADER_GLSL, HEDDLE_STAGE_GEOMETRY },
    { ".frag", SHADER_GLSL, HEDDLE_STAGE_FRAGMENT },
    { ".glsl", SHADER_GLSL },
    { ".hlsl", SHADER_HLSL },
    { ".spv", SHADER_SPIRV },
    { ".spvasm", SHADER_SPIRV_ASSEMBLY },
    { ".hasm", SHADER_HEDDLE_ASSEMBLY },
    { ".hbin", SHADER_HEDDLE_BINARY },
};

static void classify_by_name(struct shader *shader, const char *path)
{
    const char *known = "";
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        /* As in blur.frag.hlsl, where the stage comes before the language. */
        if (extensions[i].stage && has_extension(stem_of(path), extensions[i].extension))
            shader->stage = extensions[i].stage;
        if (has_extension(path, extensions[i].extension)) {
            shader->format = extensions[i].format;
            shader->stage = extensions[i].stage ? extensions[i].stage : shader->stage;
            return;
        }
        known = join(known, extensions[i].extension);
    }
    fail_at(shader->place, "cannot tell what kind of file this is: name it one of %s", known);
}

struct shader *shader_from_file(const char *path, struct bytes contents)
{
    struct shader *shader = NEW(struct shader);
    *shader = (struct shader){ .name = stem_of(path), .place = IN_FILE(path), .source = contents };
    uint32_t magic = contents.size >= 4 ? *(const uint32_t *)contents.data : 0;
    if (magic == SpvMagicNumber || magic == __builtin_bswap32(SpvMagicNumber))
        shader->format = SHADER_SPIRV;
    else if (heddle_is_program_binary(contents.data, contents.size))
        shader->format = SHADER_HEDDLE_BINARY;
    else
        classify_by_name(shader, path);
    if (shader->format != SHADER_SPIRV && shader->format != SHADER_HEDDLE_BINARY)
        shader->source = as_text(contents, path);
    if (shader->format == SHADER_GLSL &&
        (!shader->stage || shader->stage == HEDDLE_STAGE_FRAGMENT) &&
        is_shadertoy(shader->source.data)) {
        shader->is_shadertoy = true;
        shader->stage = HEDDLE_STAGE_FRAGMENT;
    }
    return shader;
}

bool shader_is_machine_code(const struct shader *shader)
{
    return shader->format == SHADER_HEDDLE_ASSEMBLY || shader->format == SHADER_HEDDLE_BINARY;
}

struct place line_within(struct place start, unsigned line)
{
    return (struct place){ start.file, start.line + line - (start.line && line) };
}

static const char *without_dot(const char *path)
{
    return strncmp(path, "./", 2) ? path : path + 2;
}

const struct virtual_file *find_virtual_file(const struct source_options *options, const char *path)
{
    FOR_EACH (file, options->virtual_files)
        if (!strcmp(without_dot(file->path), without_dot(path)))
            return file;
    return NULL;
}

static void on_message(void *user, const struct heddle_message *message)
{
    const struct shader *shader = user;
    struct place place = line_within(shader->place, message->line);
    place.has_offset = message->spirv_offset != HEDDLE_NO_OFFSET;
    place.spirv_offset = message->spirv_offset;
    bool our_fault =
        message->fault == HEDDLE_FAULT_NO_MEMORY || message->fault == HEDDLE_FAULT_INTERNAL;
    if (message->level == HEDDLE_MESSAGE_ERROR)
        fail_with(our_fault ? STATUS_CANNOT_RUN : STATUS_BAD_INPUT, place, "%s", message->text);
    if (message->level == HEDDLE_MESSAGE_WARNING)
        warn_at(place, "%s", message->text);
    else
        fprintf(stderr, "%s\n", message->text);
}

struct heddle_messenger shader_messenger(const struct shader *shader)
{
    return (struct heddle_messenger){ on_message, (void *)shader };
}

uint32_t parse_target_environment(const char *text, struct place place)
{
    static const struct {
        const char *name;
        unsigned minor;
    } vulkan_versions[] = { { "vulkan1.0", 0 }, { "vulkan1.1", 3 }, { "vulkan1.1spv1.4", 4 },
                            { "vulkan1.2", 5 }, { "vulkan1.3", 6 }, { "vulkan1.4", 6 } };
    for (size_t i = 0; i < COUNT_OF(vulkan_versions); i++)
        if (!strcmp(text, vulkan_versions[i].name))
            return SPIRV_VERSION(vulkan_versions[i].minor);
    for (unsigned minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (!strcmp(text, format("spv1.%u", minor)) || !strcmp(text, format("spirv1.%u", minor)))
            return SPIRV_VERSION(minor);
    fail_at(place,
            "'%s' is not a target environment: use spv1.0 to spv1.%d, or vulkan1.0 to vulkan1.4",
            text, NEWEST_SPIRV_MINOR);
}

/* A disassembly says what version it came from in a comment, which the assembler ignores. */
static uint32_t default_version(const struct shader *shader)
{
    for (unsigned minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (shader->format == SHADER_SPIRV_ASSEMBLY &&
            strstr(shader->source.data, format("; Version: 1.%u\n", minor)))
            return SPIRV_VERSION(minor);
    return DEFAULT_SPIRV_VERSION;
}

struct bytes program_binary(const struct heddle_program *program)
{
    size_t size = 0;
    void *saved = heddle_program_save(program, &size);
    return (struct bytes){ adopt(saved, size), size };
}

static void on_limit(void *user, const struct heddle_message *message)
{
    if (message->fault == HEDDLE_FAULT_UNSUPPORTED && strstr(message->text, "the limit of"))
        on_message(user, message);
}

/* The validator can take hours or gigabytes over a module that is past a limit. Every other fault
 * is left to it, as its messages are better, and the module may be for another driver. */
static void check_limits(struct shader *shader, const char *entry_point)
{
    struct heddle_shader_info info = stage_compiler_input(&(struct stage){ shader, entry_point });
    info.messenger.callback = on_limit;
    info.debug.no_optimize = true;
    heddle_shader_destroy(heddle_shader_create(&info));
}

void shader_build(struct shader *shader, const char *entry_point,
                  const struct source_options *options)
{
    uint32_t version = shader->spirv_version    ? shader->spirv_version
                       : options->spirv_version ? options->spirv_version
                                                : default_version(shader);
    struct bytes source = shader->source;
    switch (shader->format) {
    case SHADER_GLSL:
    case SHADER_HLSL: shader->code = glslang_compile(shader, entry_point, version, options); break;
    case SHADER_SPIRV_ASSEMBLY: shader->code = spirv_assemble(shader, version); break;
    case SHADER_SPIRV: shader->code = source; break;
    case SHADER_HEDDLE_BINARY: shader->code = source; return;
    case SHADER_HEDDLE_ASSEMBLY: {
        struct heddle_program *program =
            heddle_assemble(source.data, source.size, shader_messenger(shader));
        shader->code = program_binary(program);
        heddle_program_destroy(program);
        return;
    }
    }
    spirv_check_framing(shader->code, shader->place);
    if (!options->skip_validation) {
        check_limits(shader, entry_point);
        spirv_validate(shader->code, shader->place);
    }
    if (shader->optimizer_flags.count)
        shader->code = spirv_optimize(shader->code, shader->optimizer_flags, shader->place);
}

struct heddle_program *shader_program(const struct shader *shader)
{
    return heddle_program_load(shader->code.data, shader->code.size, shader_messenger(shader));
}

void stage_specialize(struct stage *stage, struct heddle_specialization constant)
{
    specialization_list before = stage->specializations;
    stage->specializations = (specialization_list){ 0 };
    FOR_EACH (other, before)
        if (other->id != constant.id)
            APPEND(stage->specializations, *other);
    APPEND(stage->specializations, constant);
}

struct heddle_shader_info stage_compiler_input(const struct stage *stage)
{
    return (struct heddle_shader_info){
        .words = (const uint32_t *)stage->shader->code.data,
        .size = stage->shader->code.size,
        .stage = stage->shader->stage,
        .entry_point = stage->entry_point,
        .specializations = stage->specializations.items,
        .specialization_count = (uint32_t)stage->specializations.count,
        .messenger = shader_messenger(stage->shader),
    };
}

void stage_reflect(struct stage *stage)
{
    if (shader_is_machine_code(stage->shader)) {
        struct heddle_program *program = shader_program(stage->shader);
        stage->reflection = interface_reflect(program, stage->shader);
        heddle_program_destroy(program);
    } else {
        struct heddle_shader_info input = stage_compiler_input(stage);
        stage->reflection = keep(heddle_reflect(&input));
    }
    stage->entry_point = stage->reflection->entry_point.name;
}

/* Gives false, and adds to the names that there are, if the stage has no such constant. */
static bool set_constant(struct stage *stage, const char *name, const char *value_text,
                         const char **known)
{
    const struct heddle_reflection *reflection = stage->reflection;
    for (uint32_t i = 0; i < reflection->spec_constant_count; i++) {
        const struct heddle_spec_constant *constant = &reflection->spec_constants[i];
        const char *id = format("%u", constant->id);
        *known = join(*known, *constant->name ? constant->name : id);
        if (strcmp(name, constant->name) != 0 && strcmp(name, id) != 0)
            continue;
        struct heddle_specialization result = { constant->id };
        struct place place = IN_FILE(format("--spec %s", name));
        scalar_store(constant->type, &result.bits, expect_number(value_text, place), place);
        stage_specialize(stage, result);
        return true;
    }
    return false;
}

void stages_set_constants(struct stage *stages, size_t count, string_list constants)
{
    FOR_EACH (constant, constants) {
        const char *name, *value = split_assignment(*constant, "--spec", &name), *known = "";
        bool found = false;
        for (size_t i = 0; i < count; i++)
            found |= set_constant(&stages[i], name, value, &known);
        if (!found)
            fail_at(stages->shader->place, "there is no specialization constant '%s' (%s)", name,
                    *known ? format("there are: %s", known) : "there are none");
    }
    for (size_t i = 0; constants.count && i < count; i++)
        stage_reflect(&stages[i]);
}

static bool has_shared_binding(const struct heddle_reflection *reflection)
{
    const struct heddle_binding *bindings = reflection->bindings;
    for (uint32_t i = 1; i < reflection->binding_count; i++)
        if (bindings[i].set == bindings[i - 1].set &&
            bindings[i].binding == bindings[i - 1].binding)
            return true;
    return false;
}

struct stage stage_from_shader(struct shader *shader, const char *entry_point,
                               string_list constants, const struct source_options *options)
{
    struct stage stage = { shader, entry_point };
    shader_build(shader, entry_point, options);
    stage_reflect(&stage);
    /* In HLSL t0 and u0 are different buffers, but glslang gives them one binding. */
    if (shader->format == SHADER_HLSL && has_shared_binding(stage.reflection)) {
        shader->separate_hlsl_registers = true;
        shader_build(shader, entry_point, options);
        stage_reflect(&stage);
        if (has_shared_binding(stage.reflection))
            fail_at(shader->place, "two buffers have the same register or binding");
    }
    stages_set_constants(&stage, 1, constants);
    return stage;
}
