#include "backend-rtl/device/rtl_sources.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend-rtl/device/rtl_locations.h"
#include "heddle/config_file.h"

#define RTL_FOLDER "backend-rtl/rtl/"
#define SOURCE_LIST RTL_FOLDER "sources.txt"
#define MAX_SOURCES 1024

static void print_capitals(FILE *out, const char *name)
{
    for (; *name; name++)
        fputc(*name >= 'a' ? *name - 'a' + 'A' : *name, out);
}

/* KEY, or KEY_NAME for one of its named values. */
static void print_parameter(FILE *out, const char *key, const char *name, uint32_t value)
{
    fputs("  localparam int ", out);
    print_capitals(out, key);
    if (name) {
        fputc('_', out);
        print_capitals(out, name);
    }
    fprintf(out, " = %u;\n", value);
}

char *rtl_config_package(const struct heddle_config *config)
{
    struct heddle_config resolved = *config;
    resolved.shared_banks = heddle_shared_banks(config);
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs("// Generated from a config.\npackage heddle_config_pkg;\n", out);
    fputs("  /* verilator lint_off UNUSEDPARAM */\n", out);
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        if (!key->shapes_core)
            continue;
        print_parameter(out, key->name, NULL, heddle_config_value(&resolved, key));
        for (uint32_t value = 0; key->names && value <= key->maximum; value++)
            print_parameter(out, key->name, key->names[value], value);
    }
    fputs("  /* verilator lint_on UNUSEDPARAM */\nendpackage\n", out);
    fclose(out);
    return text;
}

bool rtl_write_config_package(const struct heddle_config *config, const char *folder, char *error,
                              size_t error_size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" RTL_CONFIG_PACKAGE, folder);
    char *text = rtl_config_package(config);
    FILE *file = text ? fopen(path, "we") : NULL;
    bool written = file && !((fputs(text, file) == EOF) | fclose(file));
    if (!written)
        snprintf(error, error_size, "cannot write %s: %s", path, strerror(errno));
    free(text);
    return written;
}

/* The program or shared library that this code is part of. */
static bool find_own_file(char path[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *object;
    return dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP) &&
           realpath(*object->l_name ? object->l_name : "/proc/self/exe", path);
}

/* Looks in the folders above this code, so an installed tree can be moved. Code in the build folder
 * always uses the checkout, where an edit takes effect at once. */
static bool find_installed_data(char folder[PATH_MAX])
{
    char own[PATH_MAX], build[PATH_MAX];
    if (!find_own_file(own))
        return false;
    if (realpath(RTL_BUILD_ROOT, build) && !strncmp(own, build, strlen(build)) &&
        own[strlen(build)] == '/')
        return false;
    for (char *slash; (slash = strrchr(own, '/'));) {
        *slash = 0;
        int length = snprintf(folder, PATH_MAX, "%s/" RTL_DATA_FOLDER "/" SOURCE_LIST, own);
        if (length < PATH_MAX && !access(folder, R_OK)) {
            folder[length - sizeof SOURCE_LIST] = 0;
            return true;
        }
    }
    return false;
}

static char *join(const char *root, const char *folder, const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s%s", root, folder, name) < 0 ? NULL : path;
}

char *rtl_data_path(const char *name)
{
    char installed[PATH_MAX];
    if (*name == '/')
        return strdup(name);
    return join(find_installed_data(installed) ? installed : RTL_SOURCE_ROOT, "", name);
}

static bool list_sources(char **paths, FILE *list, const char *root, const char *generated_root)
{
    static const char *const generated[] = { RTL_GENERATED };
    size_t count = 0;
    bool good = true;
    for (; good && count < sizeof generated / sizeof *generated; count++)
        good = (paths[count] = join(generated_root, "", generated[count]));
    for (char name[256]; good && fscanf(list, "%255s", name) == 1; count++) {
        errno = E2BIG;
        good = count < MAX_SOURCES && (paths[count] = join(root, RTL_FOLDER, name));
    }
    return good;
}

char **rtl_sources(char *error, size_t error_size)
{
    char installed[PATH_MAX];
    bool is_installed = find_installed_data(installed);
    const char *root = is_installed ? installed : RTL_SOURCE_ROOT;
    char *list_path = join(root, "", SOURCE_LIST);
    FILE *list = list_path ? fopen(list_path, "re") : NULL;
    char **paths = list ? calloc(MAX_SOURCES + 1, sizeof *paths) : NULL;

    if (!paths || !list_sources(paths, list, root, is_installed ? installed : RTL_BUILD_ROOT)) {
        snprintf(error, error_size, "cannot read %s/" SOURCE_LIST ": %s", root, strerror(errno));
        rtl_sources_free(paths);
        paths = NULL;
    }
    if (list)
        fclose(list);
    free(list_path);
    return paths;
}

void rtl_sources_free(char **paths)
{
    for (size_t i = 0; paths && paths[i]; i++)
        free(paths[i]);
    free(paths);
}
