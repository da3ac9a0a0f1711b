#include "cli/sweep/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/report.h"

const char *text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

double number_in(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

bool is_good(const json_t *result)
{
    return !strcmp(text_in(result, "status"), "ok");
}

size_t count_good_points(const json_t *results)
{
    size_t count = 0;
    FOR_EACH_IN (point, results, "points")
        count += is_good(point);
    return count;
}

const char *setting_text(const json_t *point, const char *key)
{
    const json_t *value = json_object_get(json_object_get(point, "config"), key);
    if (json_is_integer(value))
        return format("%lld", json_integer_value(value));
    return text_in(json_object_get(point, value ? "config" : "settings"), key);
}

/* A point has the status of its first part that is not good. */
static void take_status(json_t *point, const json_t *part, const char *name)
{
    if (!is_good(point) || is_good(part))
        return;
    json_object_set(point, "status", json_object_get(part, "status"));
    json_object_set_new(point, "cause", json_text(format("%s: %s", name, text_in(part, "cause"))));
}

/* The point's cycles are the geometric mean of its runs', if they are all good. */
static void add_runs(json_t *json, const struct point *point, workload_list workloads)
{
    double log_sum = 0;
    for (size_t i = 0; i < workloads.count; i++) {
        json_t *run = json_pack("{s:o}", "workload", json_text(workloads.items[i].name));
        json_object_update(run, point->runs[i]->result);
        take_status(json, run, workloads.items[i].name);
        log_sum += log(number_in(run, "cycles"));
        json_array_append_new(json_object_get(json, "runs"), run);
    }
    if (is_good(json))
        json_object_set_new(json, "cycles",
                            json_integer(llround(exp(log_sum / (double)workloads.count))));
}

static json_t *point_json(const struct point *point, const struct sweep *sweep)
{
    json_t *settings = json_object();
    FOR_EACH (setting, point->varied)
        json_object_set_new(settings, setting->key, json_text(setting->value));
    json_t *json =
        json_pack("{s:I, s:o, s:o, s:s, s:n, s:n, s:b, s:n, s:n, s:n, s:[]}", "point",
                  (json_int_t)(point - sweep->points.items) + 1, "label", json_text(point->label),
                  "settings", settings, "status", point->refusal ? "refused" : "ok", "cause",
                  "cycles", "pareto", false, "config", "area", "route", "runs");
    if (point->refusal) {
        json_object_set_new(json, "cause", json_text(point->refusal));
        return json;
    }
    json_object_set_new(json, "config", config_json(&point->config));
    add_runs(json, point, sweep->workloads);
    if (point->area) {
        json_object_set(json, "area", point->area->result);
        take_status(json, point->area->result, "area");
    }
    if (point->route) {
        json_object_set(json, "route", point->route->result);
        take_status(json, point->route->result, "clock");
    }
    return json;
}

static int by_area_then_time(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->area != b->area)
        return a->area < b->area ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

void find_front(candidate_list candidates)
{
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_area_then_time);
    const struct candidate *best = NULL;
    FOR_EACH (next, candidates) {
        next->on_front = !best || next->time < best->time || !by_area_then_time(next, best);
        best = next->on_front ? next : best;
    }
}

json_t *timed_part(json_t *point, size_t workload)
{
    json_t *run = json_array_get(json_object_get(point, "runs"), workload);
    if (workload == ALL_WORKLOADS)
        return json_is_integer(json_object_get(point, "cycles")) ? point : NULL;
    return is_good(run) ? run : NULL;
}

candidate_list list_candidates(const json_t *results, size_t workload)
{
    candidate_list candidates = { 0 };
    FOR_EACH_IN (point, results, "points") {
        const json_t *timed = timed_part(point, workload), *area = json_object_get(point, "area");
        if (timed && is_good(area))
            APPEND(candidates, (struct candidate){ point, number_in(area, "luts"),
                                                   number_in(timed, "cycles") });
    }
    return candidates;
}

static void mark_front(json_t *results, size_t workload)
{
    candidate_list candidates = list_candidates(results, workload);
    find_front(candidates);
    FOR_EACH (candidate, candidates)
        json_object_set_new(timed_part(candidate->point, workload), "pareto",
                            json_boolean(candidate->on_front));
}

json_t *results_json(const struct sweep *sweep, json_t *provenance)
{
    json_t *keys = json_array(), *workloads = json_array(), *points = json_array();
    FOR_EACH (key, sweep->space.varied_keys)
        json_array_append_new(keys, json_text(*key));
    FOR_EACH (workload, sweep->workloads)
        json_array_append_new(workloads, json_pack("{s:o, s:s}", "name", json_text(workload->name),
                                                   "digest", digest_text(workload->digest)));
    FOR_EACH (point, sweep->points)
        json_array_append_new(points, point_json(point, sweep));

    json_t *results = json_pack("{s:b, s:s, s:i, s:s}", "ok", false, "format", "heddle-sweep",
                                "format_version", SWEEP_FORMAT_VERSION, "id", sweep->id);
    json_object_update(results, provenance);
    json_object_update_new(results, json_pack("{s:s, s:o, s:o, s:o}", "device",
                                              sweep->flags->shared.device.device, "keys", keys,
                                              "workloads", workloads, "points", points));
    json_object_set_new(results, "ok",
                        json_boolean(count_good_points(results) == sweep->points.count));
    mark_front(results, ALL_WORKLOADS);
    for (size_t i = 0; i < sweep->workloads.count; i++)
        mark_front(results, i);
    return results;
}
