#include "boards/flow/yosys.h"

#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/rtl_sources.h"

#define SCRIPT "script.ys"

static bool is_building_block(const char *path)
{
    static const char folder[] = "/common/";
    const char *name = basename(path);
    return name - path >= (ptrdiff_t)strlen(folder) &&
           !strncmp(name - strlen(folder), folder, strlen(folder));
}

bool yosys_add_text(struct yosys_run *run, const char *path, char *text)
{
    if (!text)
        return job_fail_on_file(run->job, "read", path);
    struct yosys_source *sources = reallocarray(run->sources, run->count + 1, sizeof *sources);
    if (!sources) {
        free(text);
        return job_fail(run->job, "out of memory");
    }
    run->sources = sources;
    sources[run->count] = (struct yosys_source){ plain_name(path), text, is_building_block(path) };
    return sources[run->count++].name || job_fail(run->job, "out of memory");
}

bool yosys_add_file(struct yosys_run *run, const char *name)
{
    char *path = rtl_data_path(name);
    bool added = path ? yosys_add_text(run, path, file_read(path, NULL))
                      : job_fail(run->job, "out of memory");
    free(path);
    return added;
}

bool yosys_add_techmap(struct yosys_run *run, const char *name)
{
    if (!yosys_add_file(run, name))
        return false;
    run->sources[run->count - 1].is_techmap = true;
    return true;
}

bool yosys_add_files(struct yosys_run *run, char **paths)
{
    bool added = paths;
    for (char **path = paths; added && *path; path++)
        added = yosys_add_file(run, *path);
    rtl_sources_free(paths);
    return added;
}

bool yosys_add_core(struct yosys_run *run, const struct heddle_config *config)
{
    return yosys_add_text(run, RTL_CONFIG_PACKAGE, rtl_config_package(config)) &&
           yosys_add_files(run, rtl_sources(run->job->error, sizeof run->job->error));
}

bool yosys_execute(const struct tool *yosys, const char *folder, const char *script,
                   struct heddle_job *job)
{
    const char *arguments[] = { yosys->python, yosys->program, "-s", SCRIPT, NULL };
    return job_write(job, folder, SCRIPT, script, strlen(script)) &&
           job_run(job, arguments + !*yosys->python, folder, "Yosys failed");
}

static char *write_script(const struct yosys_run *run)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fprintf(out, "read_slang --threads 1 %s", run->read_options);
    for (size_t i = 0; i < run->count; i++) {
        if (!run->sources[i].is_techmap)
            fprintf(out, " %s", run->sources[i].name);
    }
    fprintf(out, "\n%s", run->commands);
    fclose(out);
    return text;
}

struct prepared_run {
    const struct yosys_run *run;
    char *script;
};

static bool make(void *context, const char *folder)
{
    const struct prepared_run *prepared = context;
    const struct yosys_run *run = prepared->run;
    job_step(run->job, "%s", run->title);
    for (const struct yosys_source *file = run->sources; file < run->sources + run->count; file++) {
        if (!job_write(run->job, folder, file->name, file->text, strlen(file->text)))
            return false;
    }
    return yosys_execute(&run->yosys, folder, prepared->script, run->job) &&
           (!run->finish || run->finish(run, folder));
}

bool yosys_produce(struct yosys_run *run)
{
    if (!tool_find(&run->yosys, &yosys_kind, run->job))
        return false;
    struct prepared_run prepared = { run, write_script(run) };
    if (!prepared.script)
        return job_fail(run->job, "out of memory");
    run->product.key = run->yosys.key;
    cache_key_add_text(&run->product.key, prepared.script);
    for (size_t i = 0; i < run->count; i++)
        cache_key_add_text(&run->product.key, run->sources[i].text);
    bool done = job_produce(run->job, &run->product, make, &prepared);
    free(prepared.script);
    return done;
}

void yosys_free_sources(struct yosys_run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        free(run->sources[i].name);
        free(run->sources[i].text);
    }
    free(run->sources);
    run->sources = NULL;
    run->count = 0;
}
