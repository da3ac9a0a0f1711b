/* html.c: the profile as a page. */
#include <string.h>

#include "cli/profile/profile.h"
#include "cli/support/report.h"

/* So that the page of any run opens at once. The JSON has everything. */
enum { MAX_WORKS = 200, MAX_PROGRAMS = 20, MAX_INSTRUCTIONS = 4000, HOTTEST_ROWS = 12 };
enum { TIME_COLUMNS = 160, CONTEXT_LINES = 4 };

static const struct series one_color = { "in use", "#2b62c4" };

static void uses_bar(struct page *page, const struct heddle_cost *cost, uint64_t whole)
{
    double values[HEDDLE_CYCLE_USES];
    for (int use = 0; use < HEDDLE_CYCLE_USES; use++)
        values[use] = (double)cost->counters[use];
    chart_bar(page, cycle_uses, values, HEDDLE_CYCLE_USES, (double)whole);
}

static void bar_cell(struct page *page, const struct heddle_cost *cost, uint64_t whole)
{
    fputs("<td style='width:16%'>", page->out);
    uses_bar(page, cost, whole);
}

static const char *unit_heading(const struct profile *profile)
{
    return profile->recording->device.counts_cycles ? ">Cycles" : ">Instructions";
}

static void write_summary(struct page *page, const struct profile *profile)
{
    fprintf(page->out, "<p>%s. Config: %s.</p>\n<p><b>%s</b></p>\n",
            html_text(profile_headline(profile)), html_text(profile->recording->device.config_name),
            html_text(profile->verdict ? profile->verdict : ""));
    FOR_EACH (note, profile->notes)
        fprintf(page->out, "<p class='note'>%s</p>\n", html_text(*note));
    LIST(struct figure) figures = { 0 };
    FOR_EACH (rate, profile->rates)
        APPEND(figures, (struct figure){ rate->label, rate->text, rate->note });
    if (figures.count)
        page_figures(page, figures.items, figures.count);
}

static void write_findings(struct page *page, const struct row *row)
{
    FOR_EACH (finding, row->findings)
        fprintf(page->out, "<span class='warning finding'>%s</span>", html_text(finding->text));
}

static void write_hottest(struct page *page, const struct profile *profile)
{
    page_section(page, "Costliest lines",
                 "A stall counts for the line that is waited for. Steps are those of the memory "
                 "unit for each access, and hits are the data cache's.");
    chart_legend(page, cycle_uses, HEDDLE_CYCLE_USES);
    PAGE_TABLE(page, "Place", "Source", "", unit_heading(profile), ">Share", ">Lanes", ">Steps",
               ">Hits");
    size_t shown = 0;
    FOR_EACH (each, profile->rows) {
        const struct row *row = *each;
        if (shown >= (row_stands_out(row) ? 2 : 1) * (size_t)HOTTEST_ROWS)
            continue;
        shown++;
        struct cells cells = cells_of(profile, &row->cost);
        page_row(page);
        page_cell(page, row_place(row));
        fprintf(page->out, "<td class='code'>%s", html_text(row_text(row)));
        write_findings(page, row);
        bar_cell(page, &row->cost, cost_uses(&profile->rows.items[0]->cost));
        const char *numbers[] = { cells.uses, cells.share, cells.lanes, cells.steps, cells.hits };
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            page_number_cell(page, numbers[i]);
    }
    page_end_table(page);
}

static void write_uses(struct page *page, const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    page_section(page, format("Where the %s went", profile->unit), NULL);
    PAGE_TABLE(page, "Use", "Meaning", "", unit_heading(profile), ">Share");
    for (int use = 0; use < HEDDLE_CYCLE_USES; use++) {
        struct heddle_cost part = { 0 };
        part.counters[use] = recording->total.counters[use];
        if (!part.counters[use])
            continue;
        page_row(page);
        page_cell(page, cycle_uses[use].name);
        page_cell(page, recording->device.counters[use].description);
        bar_cell(page, &part, profile->uses);
        page_number_cell(page, with_commas(part.counters[use]));
        page_number_cell(page, percent(part.counters[use], profile->uses));
    }
    page_end_table(page);
}

static void write_limits(struct page *page, const struct profile *profile)
{
    page_section(page, "Limits", NULL);
    PAGE_TABLE(page, "Unit", "The most that it can do", "", ">In use");
    FOR_EACH (limit, profile->limits) {
        page_row(page);
        page_cell(page, limit->label);
        page_cell(page, limit->note);
        fputs("<td class='gauge' style='width:30%'>", page->out);
        chart_bar(page, &one_color, &limit->value, 1, 1);
        page_number_cell(page, limit->text);
    }
    page_end_table(page);
}

/* Shares a span out among the columns that it meets. Its start and end are in columns. */
static void spread(const struct heddle_activity *span, double start, double end, double cycles,
                   double (*uses)[HEDDLE_CYCLE_USES], double *warps)
{
    for (size_t column = (size_t)start; (double)column < end && column < TIME_COLUMNS; column++) {
        double left = (double)column, right = left + 1;
        double weight = ((end < right ? end : right) - (start > left ? start : left)) / cycles;
        for (int use = 0; use < HEDDLE_CYCLE_USES; use++)
            uses[column][use] += 100 * weight * (double)span->uses[use];
        warps[column] += weight * (double)span->warp_cycles;
    }
}

static void write_time_charts(struct page *page, const struct profile *profile)
{
    const struct heddle_config *config = &profile->recording->device.config;
    double uses[TIME_COLUMNS][HEDDLE_CYCLE_USES] = { 0 }, warps[TIME_COLUMNS] = { 0 }, at = 0;
    FOR_EACH (span, profile->recording->activity) {
        double cycles = 0;
        for (int use = 0; use < HEDDLE_CYCLE_USES; use++)
            cycles += (double)span->uses[use];
        double end = at + cycles * TIME_COLUMNS / (double)profile->uses;
        spread(span, at, end, cycles, uses, warps);
        at = end;
    }
    struct axis time = { "Cycles of running shaders", 0, (double)profile->uses / config->cores,
                         true };
    page_section(page, "Over time", NULL);
    chart_legend(page, cycle_uses, HEDDLE_CYCLE_USES);
    struct plot *plot = plot_begin(page, time, (struct axis){ "% of cycles", 0, 100, true }, 250);
    plot_stack(plot, cycle_uses, HEDDLE_CYCLE_USES, uses[0], TIME_COLUMNS);
    plot_end(plot);
    plot = plot_begin(page, time, (struct axis){ "Live warps", 0, config->warps, true }, 150);
    plot_stack(plot, &(struct series){ "live warps a core", "#7f95b8" }, 1, warps, TIME_COLUMNS);
    plot_end(plot);
}

static const char *cut_note(size_t count, size_t most)
{
    return count > most ? format("The costliest %zu of %s.", most, with_commas(count)) : NULL;
}

static void write_works(struct page *page, const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    page_section(page, "Dispatches and draws", cut_note(profile->works.count, MAX_WORKS));
    PAGE_TABLE(page, "What", "Nearest limit", "", unit_heading(profile), ">Share", ">Runs",
               ">Your shaders");
    uint64_t most = 1;
    FOR_EACH (work, profile->works)
        most = cost_uses(&(*work)->cost) > most ? cost_uses(&(*work)->cost) : most;
    for (size_t i = 0; i < profile->works.count && i < MAX_WORKS; i++) {
        const struct recorded_work *work = profile->works.items[i];
        page_row(page);
        page_cell(page, work_name(recording, work));
        page_cell(page, nearest_limit(recording, &work->cost));
        bar_cell(page, &work->cost, most);
        page_number_cell(page, with_commas(work->ticks));
        page_number_cell(page, percent(work->ticks, recording->ticks));
        page_number_cell(page, with_commas(work->run_ticks.count));
        page_number_cell(page,
                         work->shares.count ? with_commas(shader_ticks(recording, work)) : "");
    }
    page_end_table(page);
}

static void write_shares(struct page *page, const struct profile *profile)
{
    page_section(page, "Shaders", cut_note(profile->programs.count, MAX_WORKS));
    PAGE_TABLE(page, "Shader", "Size and occupancy", "", unit_heading(profile), ">Share");
    for (size_t i = 0; i < profile->programs.count && i < MAX_WORKS; i++) {
        const struct recorded_program *program = profile->programs.items[i].recorded;
        page_row(page);
        page_cell(page, program_name(program));
        page_cell(page, program_facts(profile->recording, program));
        bar_cell(page, &program->total, cost_uses(&profile->programs.items->recorded->total));
        page_number_cell(page, with_commas(cost_uses(&program->total)));
        page_number_cell(page, percent(cost_uses(&program->total), profile->uses));
    }
    page_end_table(page);
}

struct listing {
    struct page *page;
    const struct profile *profile;
    const struct profiled_program *program;
    uint64_t most, least; /* the uses of a full bar, and of the cheapest instruction shown */
};

static void begin_line(const struct listing *listing, const char *tag, const char *place,
                       const char *text)
{
    fprintf(listing->page->out,
            "<%s class='line'><span class='number note'>%s</span><span class='code'>%s", tag, place,
            html_text(text));
}

static void end_line(const struct listing *listing, const char *tag, const struct heddle_cost *cost)
{
    struct cells cells = cells_of(listing->profile, cost);
    const char *numbers[] = { cells.uses, cells.share, cells.lanes, cells.steps, cells.hits };
    fputs("</span>", listing->page->out);
    uses_bar(listing->page, cost, listing->most);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        fprintf(listing->page->out, "<span class='number'>%s</span>", numbers[i]);
    fprintf(listing->page->out, "</%s>\n", tag);
}

static void list_row(const struct listing *listing, const struct row *row)
{
    FILE *out = listing->page->out;
    bool opens = row->kind == ROW_LINE || row->kind == ROW_NO_LINE;
    const char *tag = opens ? "summary" : "div", *place = "";
    if (row->kind == ROW_INSTRUCTION && cost_uses(&row->cost) < listing->least)
        return;
    if (row->kind == ROW_LINE || row->kind == ROW_INSTRUCTION)
        place = format("%u", opens ? row->line : instruction_pc(row, row->instructions.items[0]));
    fputs(opens ? "<details>" : "", out);
    begin_line(listing, tag, place, row->kind == ROW_LINE ? row->source : row_text(row));
    write_findings(listing->page, row);
    end_line(listing, tag, &row->cost);
    FOR_EACH (instruction, row->instructions)
        if (opens && cost_uses(&(*instruction)->cost) >= listing->least) {
            begin_line(listing, "div", "",
                       format("%6u  %s", instruction_pc(row, *instruction), (*instruction)->text));
            end_line(listing, "div", &(*instruction)->cost);
        }
    fputs(opens ? "</details>\n" : "", out);
}

/* The lines with no code from `first` up to `end`, but for the middle of a long run. */
static void list_context(const struct listing *listing, const char *file, size_t first, size_t end)
{
    FOR_EACH (source, listing->program->sources) {
        if (strcmp(source->file, file) != 0)
            continue;
        for (size_t line = first; line < end && line < source->lines.count; line++) {
            bool is_cut = line == first + CONTEXT_LINES && line + CONTEXT_LINES + 1 < end;
            if (source->lines.items[line]) {
                begin_line(listing, "div", is_cut ? "..." : format("%zu", line),
                           is_cut ? "" : source->lines.items[line]);
                fputs("</span></div>\n", listing->page->out);
            }
            line = is_cut ? end - CONTEXT_LINES - 1 : line;
        }
    }
}

static void list_rows(const struct listing *listing)
{
    const struct row *last = NULL; /* if it was a line */
    FOR_EACH (each, listing->program->rows) {
        const struct row *row = *each;
        bool goes_on = last && row->kind == ROW_LINE && !strcmp(last->file, row->file);
        if (last)
            list_context(listing, last->file, last->line + 1, goes_on ? row->line : SIZE_MAX);
        if (row->kind == ROW_LINE && !goes_on) {
            fprintf(listing->page->out, "<h3>%s</h3>\n", html_text(row->file));
            list_context(listing, row->file,
                         row->line > CONTEXT_LINES ? row->line - CONTEXT_LINES : 1, row->line);
        }
        list_row(listing, row);
        last = row->kind == ROW_LINE ? row : NULL;
    }
}

static void write_program(struct page *page, const struct profile *profile,
                          const struct profiled_program *program)
{
    const struct recorded_program *recorded = program->recorded;
    page_section(page, program_name(recorded),
                 format("%s.%s", program_facts(profile->recording, recorded),
                        program->sources.count ? " Click a line for its instructions." : ""));
    if (!program->rows.count)
        return;
    struct listing listing = { page, profile, program };
    FOR_EACH (row, program->rows)
        if (cost_uses(&(*row)->cost) > listing.most)
            listing.most = cost_uses(&(*row)->cost);
    if (recorded->instructions.count > MAX_INSTRUCTIONS) {
        listing.least = cost_uses(&recorded->total) / MAX_INSTRUCTIONS + 1;
        fprintf(page->out, "<p class='note'>Instructions that take under %s %s are left out.</p>\n",
                with_commas(listing.least), profile->unit);
    }
    fputs("<div class='scrolls'><div class='listing'>\n"
          "<div class='line heading'><span></span><span></span><span></span>",
          page->out);
    const char *headings[] = { unit_heading(profile) + 1, "Share", "Lanes", "Steps", "Hits" };
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        fprintf(page->out, "<span class='number'>%s</span>", headings[i]);
    fputs("</div>\n", page->out);
    list_rows(&listing);
    fputs("</div></div>\n", page->out);
}

void write_profile_page(const struct profile *profile, const char *path)
{
    struct page *page = page_begin(format("Profile of %s", profile->title));
    write_summary(page, profile);
    if (profile->rows.count && profile->programs.count > 1)
        write_shares(page, profile);
    if (profile->rows.count)
        write_hottest(page, profile);
    if (profile->recording->activity.count)
        write_time_charts(page, profile);
    write_uses(page, profile);
    if (profile->limits.count)
        write_limits(page, profile);
    write_works(page, profile);
    size_t count = 0;
    FOR_EACH (program, profile->programs)
        if (program->recorded->facts.pipeline && count++ < MAX_PROGRAMS)
            write_program(page, profile, program);
    if (count > MAX_PROGRAMS)
        page_section(page, "Other shaders",
                     format("%zu cheaper ones are left out.", count - MAX_PROGRAMS));
    page_write(page, path);
}
