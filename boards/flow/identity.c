#include "heddle/identity.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend-rtl/device/rtl_sources.h"
#include "boards/design.h"
#include "boards/flow/family.h"

static bool add_file(uint64_t *digest, const char *path, struct heddle_job *job)
{
    size_t size;
    char *text = file_read(path, &size);
    if (!text)
        return job_fail_on_file(job, "read", path);
    cache_key_add(digest, text, size);
    free(text);
    return true;
}

/* Takes a list such as rtl_sources() gives, or its NULL. */
static bool add_files(uint64_t *digest, char **paths, struct heddle_job *job)
{
    bool added = paths;
    for (char **path = paths; added && *path; path++)
        added = add_file(digest, *path, job);
    rtl_sources_free(paths);
    return added;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_source(const FTSENT *entry)
{
    const char *dot = strrchr(entry->fts_name, '.');
    return entry->fts_info == FTS_F && dot && *entry->fts_name != '.' &&
           (!strcmp(dot, ".sv") || !strcmp(dot, ".v") || !strcmp(dot, ".cpp") ||
            !strcmp(dot, ".h"));
}

static bool add_folder(uint64_t *digest, const char *name, struct heddle_job *job)
{
    char *roots[] = { rtl_data_path(name), NULL };
    FTS *walk = *roots ? fts_open(roots, FTS_LOGICAL, by_name) : NULL;
    bool added = walk || job_fail_on_file(job, "read", name);
    for (const FTSENT *entry; added && (entry = fts_read(walk));)
        added = !is_source(entry) || add_file(digest, entry->fts_path, job);
    if (walk)
        fts_close(walk);
    free(*roots);
    return added;
}

static bool add_board(uint64_t *digest, const struct heddle_board *board, struct heddle_job *job)
{
    char *package = board_package(board);
    if (!package)
        return job_fail(job, "out of memory");
    const char *texts[] = { package,        board->name,  board->family, board->chip,
                            board->package, board->speed, board->placer, board->router };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        cache_key_add_text(digest, texts[i]);
    free(package);
    cache_key_add(digest, &board->seed, sizeof board->seed);
    return add_folder(digest, "boards/rtl", job) && add_file(digest, board->pins, job) &&
           (!*board->floorplan || add_file(digest, board->floorplan, job)) &&
           add_files(digest, board_sources(board, job->error, sizeof job->error), job);
}

bool heddle_sources_digest(const struct heddle_board *board, uint64_t *digest,
                           struct heddle_job *job)
{
    *digest = 0;
    return add_files(digest, rtl_sources(job->error, sizeof job->error), job) &&
           add_folder(digest, "sim", job) && add_folder(digest, "boards/flow", job) &&
           (!board || add_board(digest, board, job));
}

static bool add_tool(struct heddle_synth_tools *tools, const struct tool_kind *kind, char *title,
                     struct heddle_job *job)
{
    struct tool tool;
    if (!tool_find(&tool, kind, job))
        return false;
    snprintf(title, sizeof tools->yosys, "%s", tool.title);
    cache_key_add(&tools->digest, &tool.key, sizeof tool.key);
    return true;
}

bool heddle_synth_find_tools(const struct heddle_board *board, struct heddle_synth_tools *tools,
                             struct heddle_job *job)
{
    *tools = (struct heddle_synth_tools){ 0 };
    const struct chip *chip = board ? chip_find(board->chip, job) : NULL;
    return (!board || chip) && add_tool(tools, &yosys_kind, tools->yosys, job) &&
           (!chip || add_tool(tools, chip->family->router, tools->router, job));
}

bool heddle_cache_folder(const char *name, char path[HEDDLE_BOARD_PATH_BYTES],
                         struct heddle_job *job)
{
    int lock = job_lock_folder(job, name, path);
    return lock >= 0 && !close(lock);
}

char *heddle_sources_folder(void)
{
    return rtl_data_path(".");
}
