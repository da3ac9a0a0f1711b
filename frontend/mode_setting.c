/* mode_setting.c: the start of a module, the choice of entry point, and its execution modes. */
#include "frontend/reader.h"

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static void read_import(struct reader *r)
{
    const char *name = spirv_string(r, 2);
    r->result->kind = ID_IMPORT;
    if (!strcmp(name, "GLSL.std.450"))
        r->result->import = IMPORT_GLSL;
    else if (!strcmp(name, "NonSemantic.Shader.DebugInfo.100"))
        r->result->import = IMPORT_DEBUG_INFO;
    else if (!strcmp(name, "NonSemantic.DebugPrintf") && !r->options->declarations_only)
        r->result->import = IMPORT_PRINTF;
    else if (starts_with(name, "NonSemantic.") || !strcmp(name, "OpenCL.DebugInfo.100") ||
             !strcmp(name, "DebugInfo") || r->options->declarations_only)
        r->result->import = IMPORT_IGNORED;
    else
        unsupported(r, "the instruction set %s is not supported", name);
}

static void read_memory_model(struct reader *r)
{
    uint32_t model = word(r, 1);
    if (model != SpvAddressingModelLogical && model != SpvAddressingModelPhysicalStorageBuffer64 &&
        !r->options->declarations_only)
        unsupported(r, "the addressing model must be Logical or PhysicalStorageBuffer64");
}

static const char *model_name(struct reader *r, uint32_t model)
{
    return spirv_name_or_number(r, spirv_execution_model_name(model), model);
}

static _Noreturn void refuse_choice(struct reader *r, uint32_t matches)
{
    const struct spirv_options *options = r->options;
    struct text text = { .arena = r->scratch };
    text_append(&text, "the module has %s ", matches ? "more than one" : "no");
    if (options->model != SPIRV_ANY_MODEL)
        text_append(&text, "%s ", model_name(r, options->model));
    text_append(&text, "entry point");
    if (options->entry_point)
        text_append(&text, " called \"%s\"", options->entry_point);
    vec_for_each (entry, &r->module->entry_points) {
        text_append(&text, "%s\"%s\" (%s)",
                    entry == r->module->entry_points.items ? "; it has " : ", ", entry->name,
                    model_name(r, entry->model));
    }
    r->opcode = SpvOpMax;
    invalid(r, "%s", text.chars);
}

/* Counts the entry points that fit the stage asked for and `name`, unless it is NULL. */
static uint32_t match_entry_points(struct reader *r, const char *name, uint32_t *last)
{
    uint32_t matches = 0;
    for (uint32_t i = 0; i < r->module->entry_points.count; i++) {
        const struct spirv_entry_point *entry = &r->module->entry_points.items[i];
        if ((r->options->model == SPIRV_ANY_MODEL || r->options->model == entry->model) &&
            (!name || !strcmp(name, entry->name))) {
            matches++;
            *last = i;
        }
    }
    return matches;
}

static uint32_t choose_entry_point(struct reader *r)
{
    uint32_t chosen = 0;
    uint32_t matches = match_entry_points(r, r->options->entry_point, &chosen);
    if (matches != 1 && (r->options->entry_point || match_entry_points(r, "main", &chosen) != 1))
        refuse_choice(r, matches);
    return chosen;
}

static void start_shader(struct reader *r)
{
    const struct spirv_entry_point *entry = &r->module->entry_point;
    bool known = entry->model <= SpvExecutionModelGLCompute;
    if (!known && !r->options->declarations_only)
        unsupported(r, "the execution model %s is not supported", model_name(r, entry->model));
    r->shader = r->module->shader =
        ir_shader_create(r->arena, known ? (enum ir_stage)entry->model : IR_STAGE_COMPUTE);
    r->shader->entry = ir_func_create(r->shader, entry->name);
    r->b = ir_builder_at_end(r->shader->entry);

    uint32_t name_words = strlen(entry->name) / sizeof(uint32_t) + 1;
    for (uint32_t i = 3 + name_words; i < r->length; i++)
        spirv_mention(r, i)->listed = true;
}

void spirv_read_preamble(struct reader *r)
{
    VEC(uint32_t) entry_words = { 0 };
    for (;; advance(r)) {
        if (r->opcode == SpvOpCapability) {
            spirv_read_capability(r);
        } else if (r->opcode == SpvOpExtInstImport) {
            spirv_define(r, read_import);
        } else if (r->opcode == SpvOpMemoryModel) {
            read_memory_model(r);
        } else if (r->opcode == SpvOpEntryPoint) {
            const char *name = spirv_keep(r, spirv_string(r, 3));
            vec_push(r->arena, &r->module->entry_points, { name ? name : "", word(r, 1) });
            vec_push(r->scratch, &entry_words, r->at);
        } else if (r->opcode != SpvOpExtension) {
            break;
        }
    }
    uint32_t resume = r->at;
    if (!entry_words.count)
        refuse_choice(r, 0);
    r->at = entry_words.items[0];
    uint32_t chosen = choose_entry_point(r);
    r->module->entry_point = r->module->entry_points.items[chosen];
    r->entry_at = entry_words.items[chosen];
    seek(r, r->entry_at);
    start_shader(r);
    seek(r, resume);
}

static void apply_execution_mode(struct reader *r)
{
    uint32_t mode = word(r, 2);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        for (uint32_t i = 0; i < 3; i++) {
            r->shader->workgroup_size[i] =
                mode == SpvExecutionModeLocalSize ? word(r, 3 + i) : spirv_constant_u32(r, 3 + i);
        }
        return;
    case SpvExecutionModeXfb: r->shader->xfb.enabled = true; return;
    case SpvExecutionModeDenormPreserve:
    case SpvExecutionModeDenormFlushToZero:
        if ((word(r, 3) == 32) == (mode == SpvExecutionModeDenormPreserve) &&
            !r->options->declarations_only)
            unsupported(r, "denormals of %u bits are always %s", word(r, 3),
                        word(r, 3) == 32 ? "flushed" : "kept");
        /* An inexact rewrite may skip a flush. */
        if (mode == SpvExecutionModeDenormFlushToZero)
            r->must_flush = r->all_exact = true;
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve: r->all_exact = true; break;
    default: break;
    }
    vec_push(r->arena, &r->shader->execution_modes, { mode, r->length > 3 ? word(r, 3) : 0 });
}

void spirv_apply_execution_modes(struct reader *r)
{
    uint32_t entry_id = r->module_words[r->entry_at + 2];
    uint32_t *size = memset(r->shader->workgroup_size, 0, sizeof r->shader->workgroup_size);
    vec_for_each (at, &r->execution_modes) {
        seek(r, *at);
        if (word(r, 1) == entry_id)
            apply_execution_mode(r);
    }
    if (r->module->entry_point.model != SpvExecutionModelGLCompute)
        return;

    for (uint32_t i = 0; r->workgroup_size && i < 3; i++)
        size[i] = r->workgroup_size->scalars[i]->value;
    seek(r, r->entry_at);
    if (!size[0] || !size[1] || !size[2])
        invalid(r, "the workgroup size is missing or has a zero: %u x %u x %u", size[0], size[1],
                size[2]);
}
