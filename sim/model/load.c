#include "sim/model/load.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend-rtl/device/rtl_sources.h"
#include "sim/host_device.h"
#include "sim/model/build.h"
#include "sim/tools.h"

#define OTHER_SOURCES 4       /* config package, options, generated file, shim support */
#define FAILURE_MARK "failed" /* a file in a work folder */

struct recipe {
    const struct model_design *design;
    struct model_source *sources;
    size_t count;
    char folder[PATH_MAX], name[17]; /* of the model in the cache */
};

/* Takes the text. */
static bool add_source(struct recipe *recipe, const char *name, char *text, size_t size)
{
    struct model_source *source = &recipe->sources[recipe->count++];
    *source = (struct model_source){ text ? plain_name(name) : NULL, text, size };
    return source->name;
}

static bool add_file(struct recipe *recipe, const char *path, struct device *device)
{
    size_t size = 0;
    char *text = path ? file_read(path, &size) : NULL;
    return (text && add_source(recipe, path, text, size)) ||
           device_fail(device, "cannot read %s: %s", path ? path : "the RTL", strerror(errno));
}

static bool add_text(struct recipe *recipe, const char *name, const char *text,
                     struct device *device)
{
    return (text && add_source(recipe, name, strdup(text), strlen(text))) ||
           device_fail(device, "out of memory");
}

static bool add_data_file(struct recipe *recipe, const char *name, struct device *device)
{
    char *path = rtl_data_path(name);
    bool added = add_file(recipe, path, device);
    free(path);
    return added;
}

static size_t list_length(const char *const *list)
{
    size_t length = 0;
    while (list[length])
        length++;
    return length;
}

static bool read_sources(struct recipe *recipe, const char *const *rtl, struct device *device)
{
    const struct model_design *design = recipe->design;
    recipe->sources = calloc(list_length(rtl) + list_length(design->files) + OTHER_SOURCES,
                             sizeof *recipe->sources);
    if (!recipe->sources)
        return device_fail(device, "out of memory");

    char *package = rtl_config_package(&device->config);
    bool good = add_text(recipe, RTL_CONFIG_PACKAGE, package, device) &&
                add_text(recipe, MODEL_OPTIONS_FILE, design->options, device) &&
                add_data_file(recipe, "sim/model/shim_support.h", device);
    free(package);
    for (; good && !design->brings_own_core && *rtl; rtl++)
        good = add_file(recipe, *rtl, device);
    if (good && design->generated_name)
        good = add_text(recipe, design->generated_name, design->generated_text, device);
    for (const char *const *name = design->files; good && *name; name++)
        good = add_data_file(recipe, *name, device);
    return good;
}

static bool name_model(struct recipe *recipe, struct device *device)
{
    uint64_t key = 0;
    for (size_t i = 0; i < recipe->count; i++) {
        cache_key_add_text(&key, recipe->sources[i].name);
        cache_key_add(&key, recipe->sources[i].text, recipe->sources[i].size);
    }
    if (recipe->design->is_huge)
        cache_key_add_text(&key, "huge");
    if (!model_add_build_key(&key, device))
        return false;
    snprintf(recipe->name, sizeof recipe->name, "%016" PRIx64, key);
    return cache_folder("models", recipe->folder) ||
           device_fail(device, "cannot make the cache folder %s: %s; HEDDLE_CACHE names another",
                       recipe->folder, strerror(errno));
}

/* The dynamic loader trusts a file, and crashes on a damaged one. So a model ends in a checksum. */
static bool append_checksum(const char *path)
{
    size_t size;
    uint64_t sum = 0;
    char *bytes = file_read(path, &size);
    FILE *file = bytes ? fopen(path, "abe") : NULL;
    if (file)
        cache_key_add(&sum, bytes, size);
    free(bytes);
    return file && !((fwrite(&sum, sizeof sum, 1, file) != 1) | fclose(file));
}

static bool is_intact(const char *path)
{
    size_t size;
    uint64_t sum = 0;
    char *bytes = file_read(path, &size);
    bool intact = bytes && size > sizeof sum;
    if (intact) {
        cache_key_add(&sum, bytes, size - sizeof sum);
        intact = !memcmp(&sum, bytes + size - sizeof sum, sizeof sum);
    }
    free(bytes);
    return intact;
}

static const void *open_model(const struct recipe *recipe, const char *path)
{
    if (!is_intact(path))
        return NULL;
    /* Never unloaded: threads that ran it keep destructors that point into it. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return library ? dlsym(library, recipe->design->symbol) : NULL;
}

/* Work whose lock is free was stopped, unless it failed: then its log is still of use. */
static void remove_if_stopped(const char *work)
{
    char path[PATH_MAX];
    int stem = (int)(strrchr(work, '-') - work);
    int lock = path_format(path, "%.*s.lock", stem, work) ? cache_try_lock(path) : -1;
    if (lock < 0)
        return;
    if (path_format(path, "%s/" FAILURE_MARK, work) && access(path, F_OK))
        folder_remove(work);
    close(lock);
}

/* With the lock held, any work folder of this model is old. Other models may never be built again.
 */
static void remove_old_work(const struct recipe *recipe)
{
    DIR *folder = opendir(recipe->folder);
    size_t length = strlen(recipe->name);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[PATH_MAX];
        if (strcspn(entry->d_name, "-") != length || !entry->d_name[length] ||
            !path_format(path, "%s/%s", recipe->folder, entry->d_name))
            continue;
        if (!strncmp(entry->d_name, recipe->name, length))
            folder_remove(path);
        else
            remove_if_stopped(path);
    }
    if (folder)
        closedir(folder);
}

static const void *build(const struct recipe *recipe, const char *path, struct device *device)
{
    char work[PATH_MAX], built[PATH_MAX];
    remove_old_work(recipe);
    bool made = path_format(work, "%s/%s-XXXXXX", recipe->folder, recipe->name) && mkdtemp(work) &&
                path_format(built, "%s/" MODEL_FILE, work);
    if (made && !model_build(recipe->sources, recipe->count, recipe->design, work, device)) {
        char mark[PATH_MAX];
        if (path_format(mark, "%s/" FAILURE_MARK, work))
            file_write(mark, "", 0);
        return NULL;
    }
    if (!made || !append_checksum(built) || !file_publish(built, path)) {
        device_fail(device, "cannot write in %s: %s", recipe->folder, strerror(errno));
        return NULL;
    }
    folder_remove(work);
    const void *interface = open_model(recipe, path);
    if (!interface)
        device_fail(device, "cannot load the model: %s", dlerror());
    return interface;
}

static const void *find_or_build(const struct recipe *recipe, const struct sim_options *options,
                                 struct device *device)
{
    char path[PATH_MAX], lock_path[PATH_MAX];
    bool named = path_format(path, "%s/%s.so", recipe->folder, recipe->name) &&
                 path_format(lock_path, "%s/%s.lock", recipe->folder, recipe->name);
    const void *interface = named ? open_model(recipe, path) : NULL;
    if (interface)
        return interface;

    char news[200];
    snprintf(news, sizeof news, "Building the Verilator model of %s (once)", recipe->design->title);
    if (options->progress)
        options->progress(options->user, news);
    int lock = named ? cache_lock(lock_path) : -1;
    if (lock < 0) {
        device_fail(device, "cannot write in %s: %s; HEDDLE_CACHE names another cache folder",
                    recipe->folder, strerror(errno));
        return NULL;
    }
    interface = open_model(recipe, path); /* whoever held the lock may have built it */
    if (!interface)
        interface = build(recipe, path, device);
    if (interface)
        unlink(lock_path);
    close(lock);
    return interface;
}

const void *model_load(const struct model_design *design, const struct sim_options *options,
                       struct device *device)
{
    struct recipe recipe = { design };
    const void *interface = NULL;
    char **rtl = rtl_sources(device->error, sizeof device->error);
    if (rtl && read_sources(&recipe, (const char *const *)rtl, device) &&
        name_model(&recipe, device))
        interface = find_or_build(&recipe, options, device);

    for (size_t i = 0; i < recipe.count; i++) {
        free(recipe.sources[i].name);
        free(recipe.sources[i].text);
    }
    free(recipe.sources);
    rtl_sources_free(rtl);
    return interface;
}
