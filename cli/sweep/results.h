/* results.h: a sweep's results as JSON, which docs/sweeps.md describes, and the other reports,
 * which are made from that alone. */
#ifndef CLI_SWEEP_RESULTS_H
#define CLI_SWEEP_RESULTS_H

#include "cli/sweep/sweep.h"

/* Goes up when a member is removed or changes its meaning. */
#define SWEEP_FORMAT_VERSION 1

json_t *results_json(const struct sweep *sweep, json_t *provenance);

/* These give "", 0 and false for what is missing. */
const char *text_in(const json_t *object, const char *name);
double number_in(const json_t *object, const char *name);
bool is_good(const json_t *result);
size_t count_good_points(const json_t *results);
/* A point's value for a key, as the user would write it. */
const char *setting_text(const json_t *point, const char *key);

#define FOR_EACH_IN(item, object, name)                                                            \
    for (size_t item##_index = 0, item##_more = 1; item##_more; item##_more = 0)                   \
        for (json_t * (item);                                                                      \
             ((item) = json_array_get(json_object_get(object, name), item##_index));               \
             item##_index++)

/* A workload's index, or this for the mean of them all. */
#define ALL_WORKLOADS SIZE_MAX
/* The point or its run, whichever has those cycles; NULL if they are not good. */
json_t *timed_part(json_t *point, size_t workload);

struct candidate {
    json_t *point;
    double area, time;
    bool on_front; /* no other is as good in both and better in one */
};

typedef LIST(struct candidate) candidate_list;

/* The points that have both LUTs and cycles. */
candidate_list list_candidates(const json_t *results, size_t workload);
/* Also sorts them by area. */
void find_front(candidate_list candidates);

/* A row for each point, as the terminal and the page show it. */
struct summary {
    string_list head;
    LIST(string_list) rows;
};

struct summary summarize(const json_t *results);
/* With commas, or "-" if it is missing. */
const char *figure_text(const json_t *object, const char *name);
/* What is wrong with it, "Pareto", or "". */
const char *point_remark(const json_t *point);

void print_results(const json_t *results);
void write_results_csv(const json_t *results, const char *path);
void write_launches_csv(const json_t *results, const char *path);
void write_results_page(const json_t *results, const char *path);

#endif
