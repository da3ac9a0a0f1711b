/* text.c: the profile in a terminal. */
#include <string.h>

#include "cli/profile/profile.h"
#include "cli/support/plain_text.h"
#include "cli/support/report.h"

#define SOURCE_COLUMNS 72
#define MAX_PLACE_COLUMNS 32

static const char *unit_heading(const struct profile *profile)
{
    return profile->recording->device.counts_cycles ? "Cycles" : "Runs";
}

static void print_uses(const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    printf("\nWhere the %s went\n", profile->unit);
    for (int use = 0; use < HEDDLE_CYCLE_USES; use++) {
        uint64_t count = recording->total.counters[use];
        if (count)
            printf("  %-16s %13s %6s  %s\n", cycle_uses[use].name, with_commas(count),
                   percent(count, profile->uses), recording->device.counters[use].description);
    }
    printf("  %-16s %13s\n", "total", with_commas(profile->uses));
}

static void print_measures(const char *heading, measure_list measures)
{
    if (measures.count)
        printf("\n%s\n", heading);
    FOR_EACH (measure, measures)
        printf("  %-16s %13s  %s\n", measure->label, measure->text, measure->note);
}

static void print_more(size_t count, size_t top)
{
    if (count > top)
        printf("  and %s more (see --top)\n", with_commas(count - top));
}

static void print_works(const struct profile *profile, size_t top)
{
    const struct recording *recording = profile->recording;
    printf("\nDispatches and draws\n  %6s %13s %6s %13s  %-22s %s\n", "Share",
           recording->device.counts_cycles ? "Cycles" : "Instructions", "Runs", "Your shaders",
           "Nearest limit", "What");
    for (size_t i = 0; i < profile->works.count && i < top; i++) {
        const struct recorded_work *work = profile->works.items[i];
        printf("  %6s %13s %6s %13s  %-22s %s\n", percent(work->ticks, recording->ticks),
               with_commas(work->ticks), with_commas(work->run_ticks.count),
               work->shares.count ? with_commas(shader_ticks(recording, work)) : "",
               nearest_limit(recording, &work->cost),
               plain_text(work_name(recording, work), SIZE_MAX));
    }
    print_more(profile->works.count, top);
}

static void print_programs(const struct profile *profile, size_t top)
{
    size_t count = 0;
    FOR_EACH (program, profile->programs) {
        const struct heddle_program_record *facts = &program->recorded->facts;
        uint64_t uses = cost_uses(&program->recorded->total);
        if (!facts->pipeline || count++ >= top)
            continue;
        printf("%s  %s%s: %s\n", count == 1 ? "\nShaders\n" : "",
               uses ? format("%6s  ", percent(uses, profile->uses)) : "",
               plain_text(program_name(program->recorded), SIZE_MAX),
               program_facts(profile->recording, program->recorded));
    }
    print_more(count, top);
}

static void print_cells(const struct profile *profile, struct cells cells, int place_columns,
                        const char *place, const char *text)
{
    const char *line = format("  %6s %13s", cells.share, cells.uses);
    if (profile->recording->device.counts_cycles)
        line = format("%s  %-14s %5s %5s %5s", line, cells.mostly, cells.lanes, cells.steps,
                      cells.hits);
    else
        line = format("%s %5s", line, cells.lanes);
    line = format("%s  %-*s  %s", line, place_columns, plain_text(place, SIZE_MAX),
                  plain_text(text, SOURCE_COLUMNS));
    int length = (int)strlen(line);
    while (length && line[length - 1] == ' ')
        length--;
    printf("%.*s\n", length, line);
}

static void print_row(const struct profile *profile, const struct row *row, int place_columns,
                      bool lists_instructions)
{
    print_cells(profile, cells_of(profile, &row->cost), place_columns, row_place(row),
                row_text(row));
    FOR_EACH (finding, row->findings)
        printf("%24s^ %s\n", "", finding->text);
    FOR_EACH (instruction, row->instructions)
        if (lists_instructions && row->kind != ROW_INSTRUCTION)
            print_cells(profile, cells_of(profile, &(*instruction)->cost), place_columns,
                        format("  pc %u", instruction_pc(row, *instruction)),
                        format("    %s", (*instruction)->text));
}

/* Past the top rows come as many again of those that stand out. */
static void print_rows(const struct profile *profile, size_t top, bool lists_instructions)
{
    row_list shown = { 0 };
    struct heddle_cost hidden = { 0 };
    size_t place_columns = strlen("Place");
    FOR_EACH (row, profile->rows) {
        if (shown.count >= top && (!row_stands_out(*row) || shown.count - top >= top)) {
            heddle_add_cost(&hidden, &(*row)->cost);
            continue;
        }
        APPEND(shown, *row);
        size_t columns = strlen(row_place(*row));
        if (columns > place_columns && columns <= MAX_PLACE_COLUMNS)
            place_columns = columns;
    }
    puts(profile->recording->device.counts_cycles
             ? "\nBy line (a stall counts for the line that is waited for)"
             : "\nBy line");
    print_cells(
        profile,
        (struct cells){ "Share", unit_heading(profile), "Mostly", "Lanes", "Steps", "Hits" },
        (int)place_columns, "Place", "Source");
    FOR_EACH (row, shown)
        print_row(profile, *row, (int)place_columns, lists_instructions);
    if (shown.count < profile->rows.count)
        printf("  %6s %13s  in %s more (see --top)\n", percent(cost_uses(&hidden), profile->uses),
               with_commas(cost_uses(&hidden)), with_commas(profile->rows.count - shown.count));
}

void print_profile(const struct profile *profile, size_t top, bool lists_instructions)
{
    puts(profile_headline(profile));
    if (profile->verdict)
        puts(profile->verdict);
    print_uses(profile);
    print_measures("Limits: the share in use, and the most that each can do", profile->limits);
    print_measures("Rates", profile->rates);
    if (profile->works.count)
        print_works(profile, top);
    print_programs(profile, top);
    if (profile->rows.count)
        print_rows(profile, top, lists_instructions);
    if (profile->notes.count)
        putchar('\n');
    FOR_EACH (note, profile->notes)
        puts(*note);
}
