#include "cli/sweep/provenance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "heddle/identity.h"

#define FIRST_LINE_OF(...) first_line_of((const char *[]){ __VA_ARGS__, NULL })

const char *own_command(void)
{
    return adopt_text(realpath("/proc/self/exe", NULL));
}

const char *current_folder(void)
{
    char *folder = getcwd(NULL, 0);
    if (!folder)
        fail("cannot find the current folder: %s", strerror(errno));
    return adopt_text(folder);
}

/* NULL if the program is missing or fails. */
static const char *first_line_of(const char *const *words)
{
    if (!find_program(*words))
        return NULL;
    string_list command = { 0 };
    append_words(&command, words);
    struct tool_result result = run_tool(command, NULL, (struct bytes){ "" });
    return result.succeeded ? duplicate(result.messages, strcspn(result.messages, "\n")) : NULL;
}

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

static json_t *reference_version(void)
{
    struct gpu *gpu = gpu_find_if_present(
        &(struct device_options){ other_driver(REFERENCE_DRIVER) }, (requirement_list){ 0 });
    if (!gpu)
        return json_null();
    VkPhysicalDeviceDriverProperties driver = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES
    };
    VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               &driver };
    vkGetPhysicalDeviceProperties2(gpu->physical_device, &properties);
    gpu_close(gpu);
    return json_text(driver.driverInfo);
}

json_t *simulation_tools(void)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "verilator",
                     text_or_null(FIRST_LINE_OF("verilator", "--version")), "g++",
                     text_or_null(FIRST_LINE_OF("g++", "--version")), "glslang",
                     text_or_null(FIRST_LINE_OF("glslangValidator", "--version")), "lavapipe",
                     reference_version());
}

/* An installed copy has no commit, and must not take that of some checkout around it. */
static json_t *heddle_json(const struct sweep *sweep)
{
    const char *root = adopt_text(heddle_sources_folder()), *commit = NULL, *change = NULL;
    if (!access(format("%s/.git", root), F_OK)) {
        commit = FIRST_LINE_OF("git", "-C", root, "rev-parse", "HEAD");
        change = FIRST_LINE_OF("git", "-C", root, "--no-optional-locks", "status", "--porcelain",
                               "--untracked-files=no");
    }
    return json_pack("{s:s, s:o, s:o, s:s}", "version", HEDDLE_VERSION, "commit",
                     text_or_null(commit), "modified", change ? json_boolean(*change) : json_null(),
                     "digest", digest_text(sweep->heddle));
}

static const char *shell_word(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, plain)])
        return word;
    char *quoted = allocate(4 * strlen(word) + 1, 1), *end = quoted;
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return format("'%s'", quoted);
}

json_t *provenance_json(const struct sweep *sweep)
{
    const char *command = "heddle sweep";
    json_t *arguments = json_array();
    FOR_EACH (word, sweep->flags->arguments) {
        command = format("%s %s", command, shell_word(*word));
        json_array_append_new(arguments, json_text(*word));
    }
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){ time(NULL) }));
    return json_pack("{s:o, s:O, s:s, s:o, s:o, s:o}", "heddle", heddle_json(sweep), "tools",
                     sweep->tools, "started", started, "command", json_text(command), "arguments",
                     arguments, "directory", json_text(current_folder()));
}
