/* build.c: runs the compiler itself, since Verilator's makefiles cannot take a path with a space.
 */
#include "sim/model/build.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/host_device.h"
#include "sim/tools.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define LOG "build.log"
#define COMPILER "g++"

// clang-format off
static const char *const verilate[] = {
    "verilator", "--cc", "--prefix", "Vmodel", "--Mdir", ".",
    "-O3", "--assert", "--x-assign", "fast", "--x-initial", "fast",
    "-Wno-fatal", "-Wno-lint", "-Wno-style", "-f", MODEL_OPTIONS_FILE, "-f", "sources.f", NULL,
};

/* Models of different configs share a process, so they must share no symbols. */
static const char *const compile[] = {
    COMPILER, "-c", "-std=gnu++17", "-w", "-pipe", "-fPIC", "-fvisibility=hidden", "-fno-gnu-unique",
    "-fno-stack-protector", "-DVL_USER_FATAL", "-DVL_USER_STOP",
};

static const char *const link_model[] = {
    COMPILER, "-shared", "-pthread", "-Wl,--no-undefined", "-o", MODEL_FILE,  "even.o", "odd.o",
    "slow.o", NULL,
};
// clang-format on

/* Each is one run of the compiler over many files, as Verilator's headers are slow to read. The
 * code that runs every cycle is dealt out to two, which halves the wait on a machine with two
 * cores. */
enum { EVEN_UNIT, ODD_UNIT, SLOW_UNIT };
static const struct unit {
    const char *file, *optimization, *preamble;
} units[] = {
    [EVEN_UNIT] = { "even.cc", "-O2", "" },
    [ODD_UNIT] = { "odd.cc", "-O2", "" },
    [SLOW_UNIT] = { "slow.cc", "-O0",
                    "int model_print(const char *, ...);\n#define VL_PRINTF model_print\n"
                    "#include <verilated.cpp>\n#include <verilated_threads.cpp>\n" },
};

/* Named by level, not `native`, as machines may share a cache. */
static const char *instruction_set_option(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return "-march=x86-64-v3";
#endif
    return "-pipe";
}

static void add_words(uint64_t *key, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count && words[i]; i++)
        cache_key_add_text(key, words[i]);
}

bool model_add_build_key(uint64_t *key, struct device *device)
{
    add_words(key, verilate, LENGTH(verilate));
    add_words(key, compile, LENGTH(compile));
    add_words(key, link_model, LENGTH(link_model));
    for (size_t i = 0; i < LENGTH(units); i++)
        add_words(key, (const char *[]){ units[i].optimization, units[i].preamble }, 2);
    cache_key_add_text(key, instruction_set_option());

    cache_key_add_tool(key, "verilator_bin"); /* where `verilator` is only a wrapper */
    const char *const tools[] = { verilate[0], COMPILER };
    for (size_t i = 0; i < LENGTH(tools); i++) {
        if (!cache_key_add_tool(key, tools[i]))
            return device_fail(device, "simulating the RTL needs %s, which is not on PATH; %s",
                               tools[i], "install it, or use the device emu");
    }
    return true;
}

static bool fail_to_write(struct device *device, const char *path)
{
    return device_fail(device, "cannot write %s: %s", path, strerror(errno));
}

static char *read_from(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return path_format(path, "%s/%s", folder, name) ? file_read(path, NULL) : NULL;
}

/* Quotes the log's first error. */
static bool fail_in_tool(struct device *device, const char *tool, const char *folder)
{
    char *log = read_from(folder, LOG);
    const char *line = log ? strcasestr(log, "error") : NULL;
    while (line && line > log && line[-1] != '\n')
        line--;
    line = line ? line : "it gave no reason";
    device_fail(device, "%s could not build the model: %.*s (see %s/" LOG ")", tool,
                (int)strcspn(line, "\n"), line, folder);
    free(log);
    return false;
}

static bool has_suffix(const char *name, const char *suffix)
{
    return strlen(name) >= strlen(suffix) && !strcmp(name + strlen(name) - strlen(suffix), suffix);
}

/* Building from copies means that the model matches its key even if a source is being edited. */
static bool write_sources(const struct model_source *sources, size_t count, const char *folder,
                          struct device *device)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < count; i++) {
        if (!path_format(path, "%s/%s", folder, sources[i].name) ||
            !file_write(path, sources[i].text, sources[i].size))
            return fail_to_write(device, path);
    }
    FILE *list = path_format(path, "%s/sources.f", folder) ? fopen(path, "we") : NULL;
    for (size_t i = 0; list && i < count; i++) {
        if (has_suffix(sources[i].name, ".sv"))
            fprintf(list, "%s\n", sources[i].name);
    }
    return (list && !fclose(list)) || fail_to_write(device, path);
}

static int is_cpp(const struct dirent *entry)
{
    return has_suffix(entry->d_name, ".cpp");
}

static bool write_unit(const struct unit *unit, const char *folder, struct device *device)
{
    char path[PATH_MAX];
    FILE *file = path_format(path, "%s/%s", folder, unit->file) ? fopen(path, "we") : NULL;
    if (!file)
        return fail_to_write(device, path);
    fputs(unit->preamble, file);

    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_cpp, alphasort);
    for (int i = 0, fast_files = 0; i < count; i++) {
        bool slow = has_suffix(entries[i]->d_name, "__Slow.cpp");
        if (unit == &units[slow ? SLOW_UNIT : fast_files++ % 2])
            fprintf(file, "#include \"%s\"\n", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return !fclose(file) || fail_to_write(device, path);
}

static bool find_verilator_headers(const char *folder, char option[PATH_MAX])
{
    static const char setting[] = "\nVERILATOR_ROOT = ";
    char *makefile = read_from(folder, "Vmodel.mk");
    const char *root = makefile ? strstr(makefile, setting) : NULL;
    root = root ? root + strlen(setting) : NULL;
    bool found = root && path_format(option, "-I%.*s/include", (int)strcspn(root, "\n"), root);
    free(makefile);
    return found;
}

static pid_t start_compiler(const char *file, const char *optimization, const char *folder,
                            const char *include)
{
    char standard_include[PATH_MAX];
    path_format(standard_include, "%s/vltstd", include);
    const char *own[] = { include, standard_include, instruction_set_option(),
                          file,    optimization,     NULL };
    const char *arguments[LENGTH(compile) + LENGTH(own)];
    memcpy(mempcpy(arguments, compile, sizeof compile), own, sizeof own);
    return tool_start(arguments, folder, LOG);
}

static bool compile_units(const struct model_design *design, const char *folder,
                          const char *include)
{
    pid_t children[LENGTH(units) + 1];
    size_t count = 0;
    for (; count < LENGTH(units); count++) {
        bool optimizes_less = design->is_huge && count != SLOW_UNIT;
        children[count] = start_compiler(
            units[count].file, optimizes_less ? "-O1" : units[count].optimization, folder, include);
    }
    if (design->writes_fst)
        children[count++] = start_compiler("fst_writer.cc", "-O2", folder, include);
    bool compiled = true;
    for (size_t i = 0; i < count; i++)
        compiled &= tool_finish(children[i]);
    return compiled;
}

bool model_build(const struct model_source *sources, size_t count,
                 const struct model_design *design, const char *folder, struct device *device)
{
    char include[PATH_MAX];
    if (!write_sources(sources, count, folder, device))
        return false;
    if (!tool_finish(tool_start(verilate, folder, LOG)) || !find_verilator_headers(folder, include))
        return fail_in_tool(device, verilate[0], folder);
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (!write_unit(&units[i], folder, device))
            return false;
    }
    const char *linker[LENGTH(link_model) + 2] = { 0 };
    memcpy(linker, link_model, sizeof link_model);
    if (design->writes_fst) {
        linker[LENGTH(link_model) - 1] = "fst_writer.o";
        linker[LENGTH(link_model)] = "-lz";
    }
    return (compile_units(design, folder, include) &&
            tool_finish(tool_start(linker, folder, LOG))) ||
           fail_in_tool(device, COMPILER, folder);
}
