/* page.c: the results as one HTML page. */
#include <math.h>
#include <string.h>

#include "cli/html/chart.h"
#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "cli/sweep/results.h"

enum { MAIN_HEIGHT = 440, WORKLOAD_HEIGHT = 300, MOST_LABELS = 24, MOST_LAUNCH_COLUMNS = 12 };
enum { ON_FRONT, BEATEN };

static const struct series kinds[] = {
    [ON_FRONT] = { "On the Pareto front", "#e8590c" },
    [BEATEN] = { "Another point is as small and as fast", "#7f93b2" },
};

static const char *whole(double value)
{
    return with_commas((uint64_t)llround(value));
}

static const char *point_title(const json_t *point)
{
    return format("#%.0f %s", number_in(point, "point"), text_in(point, "label"));
}

/* With a margin, so that no point or label lies on the frame. */
static struct axis axis_around(const char *label, double low, double high)
{
    double margin = (high > low ? high - low : high) * 0.06;
    return (struct axis){ label, fmax(low - margin, 0), high + margin, .exact = true };
}

/* In steps: between two points of the front, the smaller one is the best that there is. */
static void draw_steps(struct plot *plot, candidate_list candidates)
{
    LIST(double) x = { 0 }, y = { 0 };
    FOR_EACH (next, candidates) {
        if (!next->on_front)
            continue;
        if (y.count) {
            double level = y.items[y.count - 1];
            APPEND(x, next->area);
            APPEND(y, level);
        }
        APPEND(x, next->area);
        APPEND(y, next->time);
    }
    plot_line(plot, x.items, y.items, x.count, kinds[ON_FRONT].color);
}

/* Points that coincide share a label. */
static void draw_labels(struct plot *plot, candidate_list candidates)
{
    size_t labels = 0;
    for (size_t i = 0, same; i < candidates.count && labels < MOST_LABELS; i += same) {
        const struct candidate *first = &candidates.items[i];
        for (same = 1; i + same < candidates.count && first[same].area == first->area &&
                       first[same].time == first->time;)
            same++;
        if (!first->on_front)
            continue;
        const char *more = same > 1 ? format(" and %zu more", same - 1) : "";
        plot_label(plot, first->area, first->time,
                   format("#%.0f%s", number_in(first->point, "point"), more));
        labels++;
    }
}

static void draw_front(struct page *page, candidate_list candidates, const char *unit, int height)
{
    find_front(candidates);
    double least = INFINITY, most = 0;
    FOR_EACH (candidate, candidates) {
        least = fmin(least, candidate->time);
        most = fmax(most, candidate->time);
    }
    chart_legend(page, kinds, COUNT_OF(kinds));
    struct plot *plot = plot_begin(
        page,
        axis_around("LUT4", candidates.items[0].area, candidates.items[candidates.count - 1].area),
        axis_around(unit, least, most), height);
    draw_steps(plot, candidates);
    for (int kind = BEATEN; kind >= ON_FRONT; kind--)
        FOR_EACH (candidate, candidates)
            if (candidate->on_front == (kind == ON_FRONT))
                plot_point(plot, candidate->area, candidate->time, kinds[kind].color,
                           format("%s\n%s %s, %s LUT4", point_title(candidate->point),
                                  whole(candidate->time), unit, whole(candidate->area)));
    draw_labels(plot, candidates);
    plot_end(plot);
}

static void write_headline(struct page *page, const json_t *results, candidate_list candidates)
{
    size_t points = json_array_size(json_object_get(results, "points"));
    size_t bad = points - count_good_points(results);
    const json_t *fastest = NULL;
    FOR_EACH_IN (point, results, "points")
        if (timed_part(point, ALL_WORKLOADS) &&
            (!fastest || number_in(point, "cycles") < number_in(fastest, "cycles") ||
             (number_in(point, "cycles") == number_in(fastest, "cycles") &&
              json_is_true(json_object_get(point, "pareto")))))
            fastest = point;
    LIST(struct figure) figures = { 0 };
    APPEND(figures, (struct figure){ "Points", with_commas(points),
                                     bad ? format("%s with a problem", with_commas(bad))
                                         : "all checked and right" });
    if (fastest)
        APPEND(figures, (struct figure){ "Fewest cycles", whole(number_in(fastest, "cycles")),
                                         point_title(fastest) });
    find_front(candidates);
    const struct candidate *thrifty = candidates.items;
    FOR_EACH (next, candidates)
        thrifty = next->area * next->time < thrifty->area * thrifty->time ? next : thrifty;
    if (thrifty) {
        APPEND(figures, (struct figure){ "Fewest LUT4", whole(candidates.items[0].area),
                                         point_title(candidates.items[0].point) });
        APPEND(figures, (struct figure){ "Most speed for its area",
                                         format("#%.0f", number_in(thrifty->point, "point")),
                                         text_in(thrifty->point, "label") });
    }
    page_figures(page, figures.items, figures.count);
}

static void write_routed_front(struct page *page, candidate_list candidates)
{
    candidate_list routed = { 0 };
    FOR_EACH (candidate, candidates) {
        double mhz = number_in(json_object_get(candidate->point, "route"), "fmax_mhz");
        if (mhz > 0)
            APPEND(routed,
                   (struct candidate){ candidate->point, candidate->area, candidate->time / mhz });
    }
    if (!routed.count)
        return;
    page_section(page, "Time against area", "The cycles at each core's routed clock.");
    draw_front(page, routed, "microseconds", MAIN_HEIGHT);
}

static void start_point_row(struct page *page, const json_t *timed)
{
    fputs(json_is_true(json_object_get(timed, "pareto")) ? "\n<tr class='chosen'>" : "\n<tr>",
          page->out);
}

static void cycles_bar(struct page *page, const json_t *results, json_t *point, size_t workload,
                       double *most)
{
    if (!*most)
        FOR_EACH_IN (other, results, "points")
            *most = fmax(*most, number_in(timed_part(other, workload), "cycles"));
    const json_t *timed = timed_part(point, workload);
    double cycles = number_in(timed, "cycles");
    struct series series =
        kinds[json_is_true(json_object_get(timed, "pareto")) ? ON_FRONT : BEATEN];
    series.name = "cycles";
    fputs("<td>", page->out);
    chart_bar(page, &series, &cycles, 1, *most);
}

static void write_summary(struct page *page, const json_t *results)
{
    struct summary summary = summarize(results);
    string_list head = { 0 };
    FOR_EACH (name, summary.head)
        APPEND(head, format(">%s", *name));
    APPEND_WORDS(head, "", "");
    APPEND(head, NULL);
    page_section(page, "Points", "A workload's column gives its cycles.");
    page_table(page, head.items);
    double most = 0;
    FOR_EACH_IN (point, results, "points") {
        start_point_row(page, point);
        FOR_EACH (cell, summary.rows.items[point_index])
            page_number_cell(page, *cell);
        cycles_bar(page, results, point, ALL_WORKLOADS, &most);
        fprintf(page->out, "<td%s>%s", is_good(point) ? "" : " class='warning'",
                html_text(point_remark(point)));
    }
    page_end_table(page);
}

static const char *launch_name(const json_t *launch, size_t index)
{
    return format("%zu. %s", index + 1, text_in(launch, "name"));
}

/* The first good run's launches are the columns, if it has several. */
static void write_runs(struct page *page, const json_t *results, size_t workload)
{
    const json_t *model = NULL;
    FOR_EACH_IN (point, results, "points")
        model = model ? model : timed_part(point, workload);
    size_t launches = json_array_size(json_object_get(model, "launches"));
    size_t columns = launches < 2                     ? 0
                     : launches < MOST_LAUNCH_COLUMNS ? launches
                                                      : MOST_LAUNCH_COLUMNS;
    string_list head = { 0 };
    APPEND_WORDS(head, "point", ">code, in instructions", ">cycles", "");
    FOR_EACH_IN (launch, model, "launches")
        if (launch_index < columns)
            APPEND(head, format(">%s", launch_name(launch, launch_index)));
    APPEND(head, NULL);
    if (model)
        fprintf(page->out, "<p class='note'>Checked by %s.%s</p>\n",
                html_text(text_in(model, "checked_by")),
                launches > MOST_LAUNCH_COLUMNS ? " launches.csv has every dispatch and draw." : "");
    page_table(page, head.items);
    double most = 0;
    FOR_EACH_IN (point, results, "points") {
        const json_t *run = timed_part(point, workload);
        if (!run)
            continue;
        start_point_row(page, run);
        page_cell(page, point_title(point));
        page_number_cell(page, figure_text(run, "instructions"));
        page_number_cell(page, figure_text(run, "cycles"));
        cycles_bar(page, results, point, workload, &most);
        for (size_t i = 0; i < columns; i++) {
            const json_t *launch = json_array_get(json_object_get(run, "launches"), i);
            bool same = !strcmp(launch_name(launch, i), head.items[4 + i] + 1);
            page_number_cell(page, figure_text(same ? launch : NULL, "cycles"));
        }
    }
    page_end_table(page);
}

static void write_workloads(struct page *page, const json_t *results)
{
    bool is_alone = json_array_size(json_object_get(results, "workloads")) == 1;
    page_section(page, "By workload", NULL);
    FOR_EACH_IN (workload, results, "workloads") {
        fprintf(page->out, "<details class='part'%s><summary>%s</summary>\n",
                workload_index ? "" : " open", html_text(text_in(workload, "name")));
        candidate_list candidates = list_candidates(results, workload_index);
        if (candidates.count && !is_alone)
            draw_front(page, candidates, "cycles", WORKLOAD_HEIGHT);
        write_runs(page, results, workload_index);
        fputs("</details>\n", page->out);
    }
}

static void write_problem(struct page *page, const json_t *point, const char *name,
                          const json_t *part)
{
    if (!json_is_object(part) || is_good(part))
        return;
    page_row(page);
    page_cell(page, point_title(point));
    page_cell(page, name);
    fprintf(page->out, "<td class='warning'>%s<td class='code'>%s",
            html_text(text_in(part, "status")), html_text(text_in(part, "cause")));
}

static void write_problems(struct page *page, const json_t *results)
{
    page_section(page, "Problems", "A run that failed or was wrong is in no chart or mean.");
    PAGE_TABLE(page, "point", "part", "status", "cause");
    FOR_EACH_IN (point, results, "points") {
        if (json_is_null(json_object_get(point, "config")))
            write_problem(page, point, "config", point);
        FOR_EACH_IN (run, point, "runs")
            write_problem(page, point, text_in(run, "workload"), run);
        write_problem(page, point, "area", json_object_get(point, "area"));
        write_problem(page, point, "clock", json_object_get(point, "route"));
    }
    page_end_table(page);
}

static void write_fact(struct page *page, const char *name, const char *text)
{
    page_row(page);
    page_cell(page, name);
    fprintf(page->out, "<td class='code'>%s", html_text(text));
}

static const char *fixed_settings(const json_t *results)
{
    const json_t *valid = NULL;
    FOR_EACH_IN (point, results, "points")
        valid = json_is_object(json_object_get(point, "config")) ? point : valid;
    const char *settings = "", *key;
    json_t *value;
    json_object_foreach (json_object_get(valid, "config"), key, value) {
        bool is_fixed = true;
        FOR_EACH_IN (point, results, "points") {
            const json_t *other = json_object_get(json_object_get(point, "config"), key);
            is_fixed &= !other || json_equal(other, value);
        }
        if (is_fixed)
            settings = join(settings, format("%s=%s", key, setting_text(valid, key)));
    }
    return settings;
}

static void write_provenance(struct page *page, const json_t *results)
{
    const json_t *heddle = json_object_get(results, "heddle");
    const char *commit = text_in(heddle, "commit"), *tool;
    json_t *version;
    page_section(page, "To repeat it", NULL);
    PAGE_TABLE(page, "", "");
    write_fact(page, "command", text_in(results, "command"));
    write_fact(page, "folder", text_in(results, "directory"));
    write_fact(page, "started", text_in(results, "started"));
    write_fact(page, "Heddle",
               format("%s%s%s%s", text_in(heddle, "version"), *commit ? ", commit " : "", commit,
                      json_is_true(json_object_get(heddle, "modified")) ? ", with changes" : ""));
    json_object_foreach (json_object_get(results, "tools"), tool, version)
        if (json_is_string(version))
            write_fact(page, tool, json_string_value(version));
    write_fact(page, "other keys", fixed_settings(results));
    page_end_table(page);
}

void write_results_page(const json_t *results, const char *path)
{
    const char *keys = "", *names = "";
    FOR_EACH_IN (key, results, "keys")
        keys = join(keys, json_string_value(key));
    FOR_EACH_IN (workload, results, "workloads")
        names = join(names, text_in(workload, "name"));
    struct page *page = page_begin(*keys ? format("Sweep of %s", keys) : "Sweep of one point");
    bool has_mean = json_array_size(json_object_get(results, "workloads")) > 1;
    fprintf(page->out, "<p class='note'>Cycles are %s %s.</p>\n",
            has_mean ? "the geometric mean of" : "those of", html_text(names));

    candidate_list candidates = list_candidates(results, ALL_WORKLOADS);
    write_headline(page, results, candidates);
    if (candidates.count) {
        page_section(page, "Cycles against area",
                     "Lower and further left is better; the axes need not start at zero. Point at "
                     "a dot to see its settings.");
        draw_front(page, candidates, "cycles", MAIN_HEIGHT);
        write_routed_front(page, candidates);
    }
    write_summary(page, results);
    if (!json_is_true(json_object_get(results, "ok")))
        write_problems(page, results);
    write_workloads(page, results);
    write_provenance(page, results);
    page_write(page, path);
}
