/* rows.c: a program's costs by source line, and what is wrong on each line. */
#include <stdlib.h>
#include <string.h>

#include "cli/profile/profile.h"

/* A branch that splits fewer of its runs is likely a bounds check. */
#define DIVERGENT_SHARE 0.05
#define CONFLICT_FACTOR 1.5
/* Lines past the last that has code, for a listing to end on. */
#define TRAILING_LINES 3

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* A row keeps the worst of each kind. */
static void add_finding(struct row *row, struct finding finding)
{
    FOR_EACH (old, row->findings)
        if (!strcmp(old->kind, finding.kind)) {
            *old = finding.weight > old->weight ? finding : *old;
            return;
        }
    APPEND(row->findings, finding);
}

static void judge_access(const struct recording *recording, struct row *row,
                         const struct recorded_instruction *instruction, double runs)
{
    const struct heddle_config *config = &recording->device.config;
    const char *text = instruction->text, *verb = starts_with(text, "load") ? "load" : "store";
    double steps = (double)counter_named(recording, &instruction->cost, "memory_steps");
    double conflicts = (double)counter_named(recording, &instruction->cost, "bank_conflicts");
    uint32_t banks = heddle_shared_banks(config);
    uint32_t fewest =
        heddle_subgroup_size(config) / (banks < config->lanes ? banks : config->lanes);
    uint32_t unaligned = fewest + (heddle_subgroup_size(config) + banks - 1) / banks;

    if (starts_with(text, "atomic") && steps > fewest * runs)
        add_finding(row,
                    (struct finding){
                        "atomic", format("atomic: %.1f steps each, a lane at a time", steps / runs),
                        steps });
    else if (conflicts && steps >= CONFLICT_FACTOR * fewest * runs)
        add_finding(row, (struct finding){ "bank conflict",
                                           format("bank conflict: a shared %s takes %.1f steps "
                                                  "where %u could do",
                                                  verb, steps / runs, fewest),
                                           steps });
    else if (starts_with(text, verb) && steps > unaligned * runs)
        add_finding(row, (struct finding){ "uncoalesced",
                                           format("uncoalesced: a %s takes %.1f steps where %u "
                                                  "could do",
                                                  verb, steps / runs, fewest),
                                           steps });
}

static void add_instruction(const struct recording *recording, struct row *row,
                            const struct recorded_instruction *instruction)
{
    const struct heddle_cost *cost = &instruction->cost;
    APPEND(row->instructions, instruction);
    heddle_add_cost(&row->cost, cost);
    double accesses = (double)counter_named(recording, cost, "issued_memory");
    double runs = (double)counter_named(recording, cost, "issued_scalar");
    double splits = (double)cost->splits;
    if (accesses)
        judge_access(recording, row, instruction, accesses);
    else if (runs && splits >= DIVERGENT_SHARE * runs)
        add_finding(row, (struct finding){ "divergent branch",
                                           format("divergent branch: it splits the warp in %.0f%% "
                                                  "of its runs",
                                                  100 * splits / runs),
                                           splits });
}

static int compare_places(const void *a, const void *b)
{
    const struct recorded_instruction *first = *(const struct recorded_instruction *const *)a;
    const struct recorded_instruction *second = *(const struct recorded_instruction *const *)b;
    int by_file = strcmp(first->file, second->file);
    if (!first->line != !second->line)
        return first->line ? -1 : 1;
    if (by_file || first->line != second->line)
        return by_file ? by_file : first->line < second->line ? -1 : 1;
    return (first > second) - (first < second);
}

static void add_sources(struct profiled_program *program, bool trusts_files)
{
    struct source_text source = { "" };
    for (size_t i = program->rows.count; i--;) { /* so that a file's last line comes first */
        struct row *row = program->rows.items[i];
        if (row->kind != ROW_LINE)
            continue;
        if (!source.lines.count || strcmp(source.file, row->file) != 0) {
            source = source_text(program->recorded->module, row->file,
                                 row->line + 1 + TRAILING_LINES, trusts_files);
            APPEND(program->sources, source);
        }
        row->source = source.lines.items[row->line] ? source.lines.items[row->line] : "";
    }
}

static struct row *add_row(struct profiled_program *program, struct row row)
{
    row.program = program->recorded;
    row.source = "";
    APPEND(program->rows, duplicate(&row, sizeof row));
    return program->rows.items[program->rows.count - 1];
}

struct profiled_program program_rows(const struct recording *recording,
                                     const struct recorded_program *program, bool trusts_files)
{
    LIST(const struct recorded_instruction *) used = { 0 };
    FOR_EACH (instruction, program->instructions)
        if (cost_uses(&instruction->cost))
            APPEND(used, instruction);
    if (used.count)
        qsort(used.items, used.count, sizeof(void *), compare_places);

    struct profiled_program result = { program };
    struct row *row = NULL;
    FOR_EACH (each, used) {
        const struct recorded_instruction *instruction = *each;
        bool has_lines = used.items[0]->line;
        if (!row || !has_lines || row->line != instruction->line ||
            strcmp(row->file, instruction->file) != 0)
            row = add_row(&result,
                          (struct row){ !has_lines          ? ROW_INSTRUCTION
                                        : instruction->line ? ROW_LINE
                                                            : ROW_NO_LINE,
                                        .file = instruction->file, .line = instruction->line });
        add_instruction(recording, row, instruction);
    }
    if (cost_uses(&program->rest))
        add_row(&result, (struct row){ ROW_REST, .file = "", .cost = program->rest });
    add_sources(&result, trusts_files);
    return result;
}

uint32_t instruction_pc(const struct row *row, const struct recorded_instruction *instruction)
{
    return (uint32_t)(instruction - row->program->instructions.items);
}

bool row_stands_out(const struct row *row)
{
    return row->kind == ROW_LINE && row->findings.count;
}

const char *row_place(const struct row *row)
{
    const char *name = program_name(row->program);
    if (row->kind == ROW_LINE)
        return format("%s:%u", strrchr(row->file, '/') ? strrchr(row->file, '/') + 1 : row->file,
                      row->line);
    if (row->kind == ROW_INSTRUCTION)
        return format("%s, pc %u", name, instruction_pc(row, row->instructions.items[0]));
    return name;
}

const char *row_text(const struct row *row)
{
    switch (row->kind) {
    case ROW_LINE: return row->source + strspn(row->source, " \t");
    case ROW_INSTRUCTION: return row->instructions.items[0]->text;
    case ROW_NO_LINE: return "(code of no line, which the compiler adds)";
    default:
        return row->program->facts.pipeline ? "(waiting for warps to start, or for the last writes)"
                                            : "";
    }
}
