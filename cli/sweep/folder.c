#include "cli/sweep/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "cli/sweep/provenance.h"
#include "cli/sweep/results.h"
#include "heddle/identity.h"

#define WORK_FOLDER "unfinished-sweep"

static json_t *load_json(const char *folder, const char *name)
{
    return (json_t *)keep(json_load_file(format("%s/%s", folder, name), 0, NULL));
}

static bool exists(const char *folder, const char *name)
{
    struct stat status;
    return !lstat(format("%s/%s", folder, name), &status);
}

static bool has_unknown_inputs(const struct task *task)
{
    return task->workload && task->workload->has_unknown_inputs;
}

/* Whether the folder's results are this very sweep's. With unknown inputs, only one that was
 * stopped while it wrote its reports is sure to be the same. */
static bool holds_own_results(const struct sweep *sweep, const char *folder)
{
    bool is_known = !sweep->workloads.items[sweep->workloads.count - 1].has_unknown_inputs;
    return !strcmp(text_in(load_json(folder, RESULTS_JSON), "id"), sweep->id) &&
           (is_known || exists(folder, WORK_FOLDER));
}

/* The name of a file that the sweep would wrongly replace, or NULL. */
static const char *file_at_risk(const struct sweep *sweep, const char *folder)
{
    static const char *const names[] = { RESULTS_JSON, RESULTS_CSV, LAUNCHES_CSV, RESULTS_PAGE };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (exists(folder, names[i]))
            return holds_own_results(sweep, folder) ? NULL : names[i];
    return NULL;
}

static void make_folders(const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *part = duplicate(path, (size_t)(end - path));
        if (mkdir(part, 0777) && errno != EEXIST)
            fail("cannot make the folder %s: %s", part, strerror(errno));
    }
}

/* The lock lasts until the command ends. A file system that has no locks is taken on trust. */
static bool lock_folder(struct sweep *sweep, const char *folder)
{
    const char *work = format("%s/" WORK_FOLDER, folder);
    make_folders(work);
    int lock = open(format("%s/lock", work), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        fail("cannot write in %s: %s", work, strerror(errno));
    if (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        close(lock);
        return false;
    }
    sweep->folder = folder;
    sweep->work = adopt_text(realpath(work, NULL));
    write_file(format("%s/%s.id", work, sweep->id), "", 0);
    return true;
}

/* Another sweep that was stopped keeps its folder, to resume in. */
static bool is_free(const struct sweep *sweep, const char *folder)
{
    struct stat status;
    return lstat(folder, &status) || (!file_at_risk(sweep, folder) &&
                                      (exists(folder, RESULTS_JSON) ||
                                       exists(folder, format(WORK_FOLDER "/%s.id", sweep->id))));
}

void folder_claim(struct sweep *sweep)
{
    const char *named = sweep->flags->output;
    const char *at_risk = named && !sweep->flags->force ? file_at_risk(sweep, named) : NULL;
    if (at_risk)
        fail("%s/%s is from another sweep, or from other inputs: name another folder, or replace "
             "it with --force",
             named, at_risk);
    if (named && !lock_folder(sweep, named))
        fail("another sweep is running in %s", named);
    for (unsigned suffix = 1; !sweep->folder; suffix++) {
        const char *folder = format("sweep-%u", suffix);
        if (is_free(sweep, folder))
            lock_folder(sweep, folder);
    }
    char *cache = allocate(HEDDLE_BOARD_PATH_BYTES, 1);
    struct heddle_job *job = new_job();
    require(heddle_cache_folder("sweeps", cache, job), job);
    sweep->cache = cache;
}

json_t *figures_load(const char *folder, const char *key)
{
    json_t *figures = load_json(folder, format("%s.json", key));
    return json_object_get(figures, "status") ? figures : NULL;
}

json_t *failure_json(const char *cause)
{
    return json_pack("{s:s, s:o}", "status", "failed", "cause", json_text(cause));
}

bool is_failure(const json_t *result)
{
    return !strcmp(text_in(result, "status"), "failed");
}

void result_save(const char *folder, const char *key, const json_t *result)
{
    const char *text = adopt_text(json_dumps(result, JSON_COMPACT));
    write_file(format("%s/%s.%s", folder, key, is_failure(result) ? "failed" : "json"), text,
               strlen(text));
}

static bool is_cached(const struct task *task)
{
    return task->kind != TASK_MODEL && !has_unknown_inputs(task);
}

task_list folder_find_pending(struct sweep *sweep)
{
    json_t *wanted_models = json_object();
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        struct task *task = sweep->tasks.items[i];
        if (!task->result)
            task->result = figures_load(sweep->work, task->key);
        if (!task->result && is_cached(task) && !sweep->flags->fresh)
            task->result = figures_load(sweep->cache, task->key);
        if (!task->result && task->model)
            json_object_set_new(wanted_models, task->model->key, json_true());
    }
    task_list pending = { 0 };
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        struct task *task = sweep->tasks.items[i];
        if (!task->result &&
            (task->kind != TASK_MODEL || json_object_get(wanted_models, task->key))) {
            unlink(format("%s/%s.failed", sweep->work, task->key));
            APPEND(pending, task);
        }
    }
    json_decref(wanted_models);
    return pending;
}

void folder_collect(struct sweep *sweep)
{
    const char *lost = sweep->flags->slurm
                           ? "the job left no result: it was cancelled or killed, or its node does "
                             "not see this folder and the heddle command"
                           : "the job left no result: it was killed, or could not write one";
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        struct task *task = sweep->tasks.items[i];
        if (!task->result)
            task->result = figures_load(sweep->work, task->key);
        if (!task->result)
            task->result = load_json(sweep->work, format("%s.failed", task->key));
        if (!task->result)
            task->result = (json_t *)keep(failure_json(lost));
    }
}

void folder_check_replacement(const struct sweep *sweep, const json_t *results)
{
    const json_t *before = load_json(sweep->folder, RESULTS_JSON);
    if (!sweep->flags->force && count_good_points(before) > count_good_points(results))
        fail_with(STATUS_WRONG_RESULT, NOWHERE,
                  "points failed that %s/" RESULTS_JSON " has figures for, so it stays as it was; "
                  "--force replaces it",
                  sweep->folder);
}

void folder_remove_work(const struct sweep *sweep)
{
    DIR *folder = opendir(sweep->work);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(sweep->work);
}

/* An order is words with a zero byte after each, which any file name survives. */
enum {
    ORDER_DIRECTORY,
    ORDER_CACHE,
    ORDER_KIND,
    ORDER_POINT,
    ORDER_ORIGIN,
    ORDER_INPUTS,
    ORDER_ARGUMENT_FILES,
    ORDER_REST
};

void task_order_write(const struct sweep *sweep, const struct task *task)
{
    string_list words = { 0 };
    APPEND_WORDS(words, current_folder(), is_cached(task) ? sweep->cache : "",
                 format("%d", task->kind), format("%zu", task->point_index),
                 task->workload ? task->workload->origin : "", digest_text(task->inputs),
                 digest_text(sweep->argument_files));
    FOR_EACH (word, sweep->flags->arguments)
        APPEND(words, *word);
    size_t size = 0;
    FOR_EACH (word, words)
        size += strlen(*word) + 1;
    char *bytes = allocate(size, 1), *end = bytes;
    FOR_EACH (word, words)
        end = stpcpy(end, *word) + 1;
    write_file(format("%s/%s.task", sweep->work, task->key), bytes, size);
}

struct task_order task_order_read(const char *work, const char *key)
{
    const char *path = format("%s/%s.task", work, key);
    struct bytes file = read_file(path, NOWHERE);
    string_list words = { 0 };
    for (const char *word = file.data; word < file.data + file.size; word += strlen(word) + 1)
        APPEND(words, word);
    if (words.count <= ORDER_REST)
        fail_at(IN_FILE(path), "this is not a sweep's task");
    return (struct task_order){
        words.items[ORDER_DIRECTORY],
        words.items[ORDER_CACHE],
        (enum task_kind)parse_count(words.items[ORDER_KIND], 0, TASK_RUN, "a kind", IN_FILE(path)),
        parse_count(words.items[ORDER_POINT], 0, MAX_POINTS, "a point", IN_FILE(path)),
        words.items[ORDER_ORIGIN],
        words.items[ORDER_INPUTS],
        words.items[ORDER_ARGUMENT_FILES],
        { words.items + ORDER_REST, words.count - ORDER_REST },
    };
}
