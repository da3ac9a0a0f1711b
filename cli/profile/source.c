/* source.c: the text of a file that a shader names, from its SPIR-V or from the disk. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/profile/profile.h"
#include "cli/shader/tools.h"

#define MAX_SOURCE_BYTES (64 << 20)

struct embedded_string {
    uint32_t id;
    const char *text;
};

struct embedded_file {
    const char *name, *text;
};

struct embedded {
    LIST(struct embedded_string) strings;
    LIST(struct embedded_file) files;
};

/* As strsep. In GLSL a line ends with CR, LF or both. */
static char *next_line(char **rest)
{
    char *end = *rest ? strpbrk(*rest, "\r\n") : NULL;
    bool has_both = end && end[0] == '\r' && end[1] == '\n';
    char *line = strsep(rest, "\r\n");
    if (has_both)
        ++*rest;
    return line;
}

/* Lines are numbered as the compiler did, which follows #line. Returns whether it found any. */
static bool take_lines(struct source_text *source, const char *name, const char *text)
{
    bool is_wanted = !strcmp(name, source->file), found = false;
    size_t line = 1;
    for (char *rest = duplicate(text, strlen(text)), *content; (content = next_line(&rest));) {
        if (is_wanted && line < source->lines.count && (rest || *content)) {
            source->lines.items[line] = content;
            found = true;
        }
        line++;
        int end = 0;
        if (sscanf(content, " # line %n", &end) != 0 || !end)
            continue;
        char *after;
        size_t given = strtoul(content + end, &after, 10);
        line = after == content + end ? line : given;
        const char *quote = strchr(after, '"');
        if (quote)
            is_wanted = !strcmp(duplicate(quote + 1, strcspn(quote + 1, "\"")), source->file);
    }
    return found;
}

static bool take_file(struct source_text *source)
{
    struct stat status;
    if (stat(source->file, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > MAX_SOURCE_BYTES || access(source->file, R_OK) != 0)
        return false;
    const char *text = read_file(source->file, NOWHERE).data;
    return take_lines(source, source->file, text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3));
}

static const char *string_numbered(const struct embedded *embedded, uint32_t id)
{
    FOR_EACH (string, embedded->strings)
        if (string->id == id)
            return string->text;
    return NULL;
}

static void add_text(struct embedded *embedded, const char *name, const char *text)
{
    if (name && text)
        APPEND(embedded->files, (struct embedded_file){ name, text });
}

static void continue_text(struct embedded *embedded, const char *more)
{
    if (!embedded->files.count || !more)
        return;
    struct embedded_file *last = &embedded->files.items[embedded->files.count - 1];
    last->text = format("%s%s", last->text, more);
}

static const char *literal_at(const uint32_t *words, size_t first, size_t count)
{
    return first < count ? duplicate(words + first, (count - first) * sizeof *words) : NULL;
}

/* The compiler has accepted the module. No other set of extended instructions takes strings under
 * the numbers of these two. */
static void read_instruction(struct embedded *embedded, const uint32_t *words, size_t count)
{
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpString:
        if (count > 2)
            APPEND(embedded->strings,
                   (struct embedded_string){ words[1], literal_at(words, 2, count) });
        break;
    case SpvOpSource:
        if (count > 4)
            add_text(embedded, string_numbered(embedded, words[3]), literal_at(words, 4, count));
        break;
    case SpvOpSourceContinued: continue_text(embedded, literal_at(words, 1, count)); break;
    case SpvOpExtInst:
        if (count == 7 && words[4] == NonSemanticShaderDebugInfo100DebugSource)
            add_text(embedded, string_numbered(embedded, words[5]),
                     string_numbered(embedded, words[6]));
        else if (count == 6 && words[4] == NonSemanticShaderDebugInfo100DebugSourceContinued)
            continue_text(embedded, string_numbered(embedded, words[5]));
        break;
    default: break;
    }
}

static bool take_embedded(struct source_text *source, struct bytes module)
{
    const uint32_t *words = (const uint32_t *)module.data;
    size_t total = module.size / sizeof *words;
    struct embedded embedded = { 0 };
    for (size_t at = SPIRV_HEADER_WORDS, count; at < total; at += count) {
        count = words[at] >> SpvWordCountShift;
        if (!count || count > total - at)
            break;
        read_instruction(&embedded, words + at, count);
    }
    bool found = false;
    FOR_EACH (file, embedded.files)
        found |= take_lines(source, file->name, file->text);
    return found;
}

struct source_text source_text(struct bytes module, const char *file, size_t count,
                               bool trusts_files)
{
    struct source_text source = { file, { allocate(count, sizeof(const char *)), count } };
    if (!(trusts_files && take_file(&source)) && !take_embedded(&source, module))
        take_file(&source);
    return source;
}
