/* glslang.c: GLSL and HLSL to SPIR-V. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#include "cli/shader/includes.h"
#include "cli/shader/shadertoy.h"
#include "cli/shader/tools.h"
#include "cli/shader/webgl.h"
#include "cli/support/scratch.h"
#include "cli/support/tool.h"

bool find_pattern(const char *pattern, const char *text, size_t count, regmatch_t *matches)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    bool found = regexec(&regex, text, count, matches, 0) == 0;
    regfree(&regex);
    return found;
}

/* The source goes to standard input, and the files that it includes to a directory of their own. */
static struct tool_result run_on_files(string_list command, source_file_list files)
{
    struct bytes source = { (char *)files.items[0].text, strlen(files.items[0].text) };
    if (files.count == 1)
        return run_bounded_tool(command, "/", source);
    struct scratch scratch = scratch_create();
    for (size_t i = 1; i < files.count; i++)
        write_file(format("%s/%zu", scratch.folder, i), files.items[i].text,
                   strlen(files.items[i].text));
    struct tool_result result = run_bounded_tool(command, scratch.folder, source);
    scratch_remove(scratch);
    return result;
}

static const char *matched(const char *text, regmatch_t match)
{
    while (match.rm_eo > match.rm_so && text[match.rm_eo - 1] == ' ')
        match.rm_eo--;
    return duplicate(text + match.rm_so, (size_t)(match.rm_eo - match.rm_so));
}

/* Later errors mostly follow from the first, so that is the one to show. */
static _Noreturn void fail_with_first_error(source_file_list files, const char *log)
{
    regmatch_t first[3], parts[5];
    if (!find_pattern("^(ERROR: |error: )(.*)$", log, 3, first))
        fail_at(files.items[0].place, "%.*s", (int)strcspn(log, "\n"), log);
    const char *error = matched(log, first[2]);
    if (!find_pattern("^[^:0-9]*([0-9]*):([0-9]+): ('' : +)?(.*)$", error, 5, parts))
        fail_at(files.items[0].place, "%s", error);
    size_t file = strtoul(matched(error, parts[1]), NULL, 10);
    unsigned line = (unsigned)strtoul(error + parts[2].rm_so, NULL, 10);
    const char *cause = matched(error, parts[4]);
    if (cause[0] == '\'' && cause[1] & 0x80)
        cause = "only a comment may hold a character outside ASCII, such as a no-break space";
    fail_at(line_within(files.items[file < files.count ? file : 0].place, line), "%s", cause);
}

/* NULL for a name that a #line directive gave. */
static const struct source_file *file_called(source_file_list files, const char *name)
{
    name += strncmp(name, "./", 2) ? 0 : 2;
    for (size_t i = 0; i < files.count; i++)
        if (!strcmp(name, i ? format("%zu", i) : "stdin"))
            return &files.items[i];
    return NULL;
}

/* Makes the debug information speak of the user's files and lines, not of glslang's copies. Each
 * file gets a new string, since a printf may share the old one. */
static struct bytes restore_places(struct bytes module, source_file_list files)
{
    uint32_t *words = (uint32_t *)module.data;
    uint32_t bound = words[SPIRV_BOUND_WORD], next_id = bound;
    struct renamed {
        uint32_t id;
        struct place start;
    } *renamed = allocate(bound, sizeof *renamed); /* by OpString's id */
    LIST(uint32_t) restored = { 0 };
    for (size_t at = 0, length; at < module.size / 4; at += length) {
        uint32_t *instruction = &words[at], opcode = at ? *instruction & SpvOpCodeMask : SpvOpNop;
        length = at ? *instruction >> SpvWordCountShift : SPIRV_HEADER_WORDS;
        const struct source_file *file =
            opcode == SpvOpString ? file_called(files, (const char *)&instruction[2]) : NULL;
        if (file) {
            size_t bytes = strlen(file->place.file) + 1;
            size_t count = 2 + (bytes + 3) / 4;
            uint32_t *string = allocate(count, sizeof *string);
            string[0] = (uint32_t)count << SpvWordCountShift | opcode;
            string[1] = next_id++;
            memcpy(&string[2], file->place.file, bytes);
            renamed[instruction[1]] = (struct renamed){ string[1], file->place };
            for (size_t i = 0; i < count; i++)
                APPEND(restored, string[i]);
        }
        size_t named = opcode == SpvOpLine ? 1 : opcode == SpvOpSource && length > 3 ? 3 : 0;
        if (opcode == SpvOpLine)
            instruction[2] = line_within(renamed[instruction[1]].start, instruction[2]).line;
        if (named && renamed[instruction[named]].id)
            instruction[named] = renamed[instruction[named]].id;
        for (size_t i = 0; i < length; i++)
            APPEND(restored, instruction[i]);
    }
    if (restored.items)
        restored.items[SPIRV_BOUND_WORD] = next_id;
    return (struct bytes){ (char *)restored.items, 4 * restored.count };
}

struct bytes glslang_compile(const struct shader *shader, const char *entry_point,
                             uint32_t spirv_version, const struct source_options *options)
{
    static const char *const stage_flags[] = { "comp", "vert", "tesc", "tese",
                                               "geom", "frag", "comp" };
    static const int vulkan_minors[NEWEST_SPIRV_MINOR + 1] = { 0, 0, 0, 1, 1, 2, 3 };
    unsigned minor = SPIRV_MINOR(spirv_version);
    string_list command = { 0 };
    APPEND_WORDS(command, "glslangValidator", "--stdin", "-S", stage_flags[shader->stage], "-V",
                 "--target-env", format("vulkan1.%d", vulkan_minors[minor]), "--target-env",
                 format("spirv1.%u", minor), "-o", TOOL_OUTPUT_PATH);
    if (shader->format == SHADER_HLSL)
        APPEND_WORDS(command, "-D", "-e", entry_point ? entry_point : "main",
                     "--auto-map-bindings");
    if (shader->separate_hlsl_registers)
        APPEND_WORDS(command, "--hlsl-iomap", "--shift-texture-binding", "16",
                     "--shift-uav-binding", "32", "--shift-image-binding", "32",
                     "--shift-sampler-binding", "48");
    if (options->keep_lines)
        APPEND(command, "-g");
    FOR_EACH (define, options->defines)
        APPEND(command, format("-D%s", *define));

    source_file_list files = gather_includes(shader, options);
    if (shader->is_shadertoy)
        shadertoy_wrap(shader, files);
    struct tool_result result = run_on_files(command, files);
    const char *error = strstr(result.messages, "ERROR: ");
    if (shader->is_shadertoy && error && error == strstr(error, "ERROR: Linking") &&
        strstr(error, "mainImage("))
        fail_at(shader->place, "there is no 'void mainImage(out vec4 color, in vec2 at)'");
    /* glslang only warns of this. */
    if (strstr(result.messages, "Entry point not found") && !strstr(result.messages, "ERROR: "))
        fail_at(shader->place, "there is no function '%s': name the entry point with --entry",
                entry_point ? entry_point : "main");
    if (!result.succeeded && shader->format == SHADER_GLSL &&
        !find_pattern("#[ \t]*version", files.items[0].text, 0, NULL))
        fail_at(shader->place, "there is no #version line: start with #version 450%s",
                shader->stage == HEDDLE_STAGE_FRAGMENT ? ", or write a mainImage as Shadertoy does"
                                                       : "");
    if (!result.succeeded || !result.output.size)
        fail_with_first_error(files, result.messages);
    if (shader->is_shadertoy)
        result.output = webgl_zero_variables(result.output);
    return options->keep_lines ? restore_places(result.output, files) : result.output;
}
