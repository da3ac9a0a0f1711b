/* tables.c: the results as a table on the terminal, and as CSV. */
#include <string.h>

#include "cli/support/plain_text.h"
#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "cli/sweep/results.h"

const char *figure_text(const json_t *object, const char *name)
{
    const json_t *figure = json_object_get(object, name);
    if (json_is_real(figure))
        return format("%.1f", json_real_value(figure));
    return json_is_integer(figure) ? with_commas((uint64_t)json_integer_value(figure)) : "-";
}

static bool any_point_has(const json_t *results, const char *part)
{
    FOR_EACH_IN (point, results, "points")
        if (json_is_object(json_object_get(point, part)))
            return true;
    return false;
}

struct summary summarize(const json_t *results)
{
    size_t workloads = json_array_size(json_object_get(results, "workloads"));
    bool has_area = any_point_has(results, "area"), has_clock = any_point_has(results, "route");
    struct summary summary = { 0 };
    APPEND(summary.head, "point");
    FOR_EACH_IN (key, results, "keys")
        APPEND(summary.head, json_string_value(key));
    if (has_area)
        APPEND_WORDS(summary.head, "LUT4", "block RAMs", "DSPs");
    if (has_clock)
        APPEND(summary.head, "MHz");
    FOR_EACH_IN (workload, results, "workloads")
        APPEND(summary.head, text_in(workload, "name"));
    if (workloads > 1)
        APPEND(summary.head, "mean");

    FOR_EACH_IN (point, results, "points") {
        const json_t *area = json_object_get(point, "area");
        string_list row = { 0 };
        APPEND(row, format("%zu", point_index + 1));
        FOR_EACH_IN (key, results, "keys")
            APPEND(row, setting_text(point, json_string_value(key)));
        if (has_area)
            APPEND_WORDS(row, figure_text(area, "luts"), figure_text(area, "block_rams"),
                         figure_text(area, "dsps"));
        if (has_clock)
            APPEND(row, figure_text(json_object_get(point, "route"), "fmax_mhz"));
        for (size_t i = 0; i < workloads; i++)
            APPEND(row, figure_text(timed_part(point, i), "cycles"));
        if (workloads > 1)
            APPEND(row, figure_text(point, "cycles"));
        APPEND(summary.rows, row);
    }
    return summary;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_row(string_list row, const size_t *widths, const char *remark)
{
    for (size_t i = 0; i < row.count; i++)
        printf("%*s%s", (int)(widths[i] - width_of(row.items[i])) + (i ? 2 : 0), "",
               plain_text(row.items[i], SIZE_MAX));
    printf("%s%s\n", *remark ? "  " : "", remark);
}

const char *point_remark(const json_t *point)
{
    if (!is_good(point))
        return text_in(point, "status");
    return json_is_true(json_object_get(point, "pareto")) ? "Pareto" : "";
}

void print_results(const json_t *results)
{
    struct summary summary = summarize(results);
    size_t *widths = allocate(summary.head.count, sizeof *widths);
    for (size_t i = 0; i < summary.head.count; i++) {
        widths[i] = width_of(summary.head.items[i]);
        FOR_EACH (row, summary.rows)
            widths[i] = width_of(row->items[i]) > widths[i] ? width_of(row->items[i]) : widths[i];
    }
    print_row(summary.head, widths, "");
    FOR_EACH_IN (point, results, "points")
        print_row(summary.rows.items[point_index], widths, point_remark(point));
    printf("Workloads' columns are cycles%s.\n",
           json_array_size(json_object_get(results, "workloads")) > 1
               ? ", and their mean is geometric"
               : "");
}

/* A spreadsheet takes a cell that starts with one of these for a formula, even within quotes, and
 * some split at a semicolon too. An apostrophe marks it as text. */
static void write_text_cell(FILE *out, const char *text)
{
    static const char formula_starts[] = "=+-@\t\r";
    bool quoted = strpbrk(text, ",;\"\t\r\n"), at_start = true;
    fputs(quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (at_start && strchr(formula_starts, *text))
            fputc('\'', out);
        at_start = *text == ';' || *text == '\n' || (at_start && strchr(" \"", *text));
        fputs(*text == '"' ? "\"" : "", out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

struct csv {
    FILE *out;
    bool is_head, has_cell;
};

/* Each row's function names its columns as it fills them, so the head cannot disagree. */
static void text_cell(struct csv *csv, const char *column, const char *text)
{
    fputs(csv->has_cell ? "," : "", csv->out);
    csv->has_cell = true;
    write_text_cell(csv->out, csv->is_head ? column : text);
}

static void value_cell(struct csv *csv, const char *column, const json_t *value)
{
    text_cell(csv, column,
              json_is_string(value)    ? json_string_value(value)
              : json_is_integer(value) ? format("%lld", json_integer_value(value))
              : json_is_real(value)    ? format("%g", json_real_value(value))
              : json_is_boolean(value) ? (json_is_true(value) ? "1" : "0")
                                       : "");
}

#define MEMBER_CELLS(csv, object, ...)                                                             \
    member_cells(csv, object, (const char *[]){ __VA_ARGS__, NULL })

static void member_cells(struct csv *csv, const json_t *object, const char *const *names)
{
    for (; *names; names++)
        value_cell(csv, *names, json_object_get(object, *names));
}

static void start_row(struct csv *csv, const json_t *results, const json_t *point,
                      const json_t *workload)
{
    MEMBER_CELLS(csv, point, "point");
    FOR_EACH_IN (key, results, "keys")
        text_cell(csv, json_string_value(key), setting_text(point, json_string_value(key)));
    text_cell(csv, "workload", text_in(workload, "name"));
}

static void end_row(struct csv *csv)
{
    fputs("\r\n", csv->out);
    *csv = (struct csv){ csv->out };
}

static void write_run(struct csv *csv, const json_t *results, const json_t *point, size_t index)
{
    const json_t *run = json_array_get(json_object_get(point, "runs"), index);
    const json_t *area = json_object_get(point, "area"), *route = json_object_get(point, "route");
    const json_t *parts[] = { run ? run : point, area, route }, *worst = parts[0];
    for (size_t i = 1; i < COUNT_OF(parts) && is_good(worst); i++)
        worst = json_is_object(parts[i]) ? parts[i] : worst;
    start_row(csv, results, point, json_array_get(json_object_get(results, "workloads"), index));
    MEMBER_CELLS(csv, worst, "status");
    MEMBER_CELLS(csv, is_good(run) ? run : NULL, "cycles", "instructions");
    MEMBER_CELLS(csv, area, "luts", "flops", "block_rams", "dsps");
    MEMBER_CELLS(csv, route, "fmax_mhz");
    MEMBER_CELLS(csv, run, "pareto", "checked_by");
    MEMBER_CELLS(csv, worst, "cause");
    MEMBER_CELLS(csv, results, "format_version");
    MEMBER_CELLS(csv, json_object_get(results, "heddle"), "version", "commit", "modified");
    const char *tools = "", *name;
    json_t *version;
    json_object_foreach (json_object_get(results, "tools"), name, version)
        tools = json_is_string(version) ? join(tools, json_string_value(version)) : tools;
    text_cell(csv, "tools", tools);
    MEMBER_CELLS(csv, results, "command");
    end_row(csv);
}

void write_results_csv(const json_t *results, const char *path)
{
    struct text_stream text;
    struct csv csv = { text_stream_open(&text), .is_head = true };
    write_run(&csv, results, NULL, 0);
    FOR_EACH_IN (point, results, "points")
        for (size_t i = 0; i < json_array_size(json_object_get(results, "workloads")); i++)
            write_run(&csv, results, point, i);
    text_stream_save(&text, path);
}

static void write_launch(struct csv *csv, const json_t *results, const json_t *point,
                         size_t workload, size_t index)
{
    const json_t *run = json_array_get(json_object_get(point, "runs"), workload);
    start_row(csv, results, point, json_array_get(json_object_get(results, "workloads"), workload));
    text_cell(csv, "launch", format("%zu", index + 1));
    MEMBER_CELLS(csv, json_array_get(json_object_get(run, "launches"), index), "kind", "name",
                 "runs", "cycles", "instructions");
    end_row(csv);
}

void write_launches_csv(const json_t *results, const char *path)
{
    struct text_stream text;
    struct csv csv = { text_stream_open(&text), .is_head = true };
    write_launch(&csv, results, NULL, 0, 0);
    FOR_EACH_IN (point, results, "points")
        FOR_EACH_IN (run, point, "runs")
            for (size_t i = 0;
                 is_good(run) && i < json_array_size(json_object_get(run, "launches")); i++)
                write_launch(&csv, results, point, run_index, i);
    text_stream_save(&text, path);
}
