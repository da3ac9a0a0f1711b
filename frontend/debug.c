/* debug.c: names, source lines, and the dispatch of extended instructions, most of which are
 * debug information too. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "frontend/reader.h"

static void set_line(struct reader *r, struct id *file, uint32_t line)
{
    const uint32_t max_files = IR_LOC_FILE(UINT32_MAX) + 1;
    if (!file->string.file && r->shader->files.count < max_files) {
        const char *name = spirv_keep(r, file->string.text);
        vec_push(r->arena, &r->shader->files, name ? name : "");
        file->string.file = r->shader->files.count;
    }
    bool fits = file->string.file && line == IR_LOC_LINE(line);
    r->b.loc = fits && line ? IR_LOC(file->string.file - 1, line) : 0;
}

void spirv_read_debug(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpString:
        r->result->kind = ID_STRING;
        r->result->string.text = spirv_string(r, 2);
        break;
    case SpvOpName: spirv_mention(r, 1)->name = spirv_string(r, 2); break;
    case SpvOpMemberName: {
        struct id *target = spirv_mention(r, 1);
        struct member_name *entry = arena_new(r->scratch, struct member_name, 1);
        *entry = (struct member_name){ target->member_names, spirv_string(r, 3), word(r, 2) };
        target->member_names = entry;
        break;
    }
    case SpvOpLine: set_line(r, id_at(r, 1, ID_STRING), word(r, 2)); break;
    case SpvOpNoLine: r->b.loc = 0; break;
    default: break;
    }
}

/* Operands that are not what we expect only lose the line: these instructions may be dropped. */
static void read_debug_info(struct reader *r)
{
    switch (word(r, 4)) {
    case NonSemanticShaderDebugInfo100DebugSource:
        if (kind_at(r, 5) == ID_STRING) {
            r->result->kind = ID_DEBUG_SOURCE;
            r->result->source_file = find_id(r, 5);
        }
        break;
    case NonSemanticShaderDebugInfo100DebugLine:
        if (kind_at(r, 5) == ID_DEBUG_SOURCE && kind_at(r, 6) == ID_VALUE &&
            find_id(r, 6)->constant)
            set_line(r, find_id(r, 5)->source_file, spirv_constant_u32(r, 6));
        break;
    case NonSemanticShaderDebugInfo100DebugNoLine: r->b.loc = 0; break;
    default: break;
    }
}

void spirv_read_extended(struct reader *r)
{
    switch (id_at(r, 3, ID_IMPORT)->import) {
    case IMPORT_GLSL:
        if (!r->function)
            invalid(r, "GLSL.std.450 is allowed only inside functions");
        spirv_read_glsl(r);
        break;
    case IMPORT_DEBUG_INFO: read_debug_info(r); break;
    case IMPORT_PRINTF: spirv_read_print(r); break;
    case IMPORT_IGNORED: break;
    }
}
