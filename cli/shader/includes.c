#include "cli/shader/includes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct gatherer {
    source_file_list files;
    const struct source_options *options;
};

/* Each finder gives the file's number, or 0 if there is no such file. */
static size_t find_known(const struct gatherer *gatherer, const char *identity)
{
    for (size_t i = 1; i < gatherer->files.count; i++)
        if (!strcmp(gatherer->files.items[i].identity, identity))
            return i;
    return 0;
}

static size_t find_virtual(struct gatherer *gatherer, const char *path)
{
    const struct virtual_file *file = find_virtual_file(gatherer->options, path);
    if (file && !find_known(gatherer, file->path))
        APPEND(gatherer->files,
               (struct source_file){ file->path, true, file->place, file->text.data });
    return file ? find_known(gatherer, file->path) : 0;
}

static size_t find_real(struct gatherer *gatherer, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return 0;
    if (!find_known(gatherer, real))
        APPEND(gatherer->files, (struct source_file){ format("%s", real), false, IN_FILE(path),
                                                      as_text(read_source_file(path), path).data });
    return find_known(gatherer, real);
}

static size_t find_include(struct gatherer *gatherer, struct source_file includer, char *name)
{
    for (char *slash = name; (slash = strchr(slash, '\\'));)
        *slash = '/';
    size_t found =
        includer.is_virtual ? find_virtual(gatherer, path_beside(includer.identity, name)) : 0;
    found = found ? found : find_virtual(gatherer, name);
    found = found ? found : find_real(gatherer, path_beside(includer.place.file, name));
    FOR_EACH (directory, gatherer->options->include_directories)
        found = found ? found : find_real(gatherer, format("%s/%s", *directory, name));
    return found;
}

/* Whether the line is a directive that matches the scanf pattern, which ends in %n. */
static bool is_directive(const char *line, const char *pattern)
{
    int end = 0;
    return sscanf(line, pattern, &end) == 0 && end;
}

static const char *rewrite(struct gatherer *gatherer, size_t index, bool needs_extension)
{
    struct source_file file = gatherer->files.items[index];
    char *text = NULL, name[1024], *rest = format("%s", file.text);
    size_t size = 0;
    bool once = false;
    FILE *out = open_memstream(&text, &size);
    for (unsigned number = 1; out && rest; number++) {
        const char *line = strsep(&rest, "\n");
        int end = 0;
        size_t found = 0;
        if (sscanf(line, " # include %*1[\"<]%1023[^\">]%*1[\">]%n", name, &end) == 1 && end)
            found = find_include(gatherer, file, format("%s", name));
        if (found) {
            fprintf(out, "#include \"%zu\"%s\n", found, line + end);
        } else if (!once && is_directive(line, " # pragma once%n")) { /* which glslang lacks */
            fprintf(out, "#ifndef HEDDLE_ONCE_%zu\n", index);
            once = true;
        } else {
            fprintf(out, "%s\n", line);
        }
        /* GLSL has #include only under an extension, which users of glslc never had to name. */
        if (needs_extension && is_directive(line, " # version%n"))
            fprintf(out, "#extension GL_GOOGLE_include_directive : enable\n#line %u\n", number + 1);
    }
    if (once)
        fprintf(out, "#define HEDDLE_ONCE_%zu\n#endif\n", index);
    if (out)
        fclose(out);
    return adopt(text, size);
}

/* glslang follows a cycle of includes until memory runs out. A guarded file may be entered from
 * within itself, but only once, so a third level is an error. */
static const char *stop_cycles(const char *text, size_t index)
{
    const char *outer = format("HEDDLE_OUTER_%zu", index);
    const char *inner = format("HEDDLE_INNER_%zu", index);
    const char *enter = format("#ifdef %s\n#define %s\n#endif\n#define %s", outer, inner, outer);
    const char *leave = format("#ifndef %s\n#undef %s\n#endif\n#undef %s", inner, outer, inner);
    return format(
        "#ifdef %s\n#line 1\n#error this file includes itself: it needs an include guard\n"
        "#else\n%s\n#line 1\n%s\n%s\n#endif\n",
        inner, enter, text, leave);
}

source_file_list gather_includes(const struct shader *shader, const struct source_options *options)
{
    struct gatherer gatherer = { .options = options };
    APPEND(gatherer.files, (struct source_file){ "", false, shader->place, shader->source.data });
    if (!strstr(shader->source.data, "include"))
        return gatherer.files;
    for (size_t i = 0; i < gatherer.files.count; i++) {
        const char *text = rewrite(&gatherer, i, i == 0 && shader->format == SHADER_GLSL);
        gatherer.files.items[i].text = i ? stop_cycles(text, i) : text;
    }
    return gatherer.files;
}
