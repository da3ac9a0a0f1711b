/* command.c: runs another program with Heddle as its only driver, and the layer in between. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/recording/recording.h"
#include "cli/vulkan/environment.h"

static string_list environment_for(const struct device_options *device, FILE *records)
{
    string_list environment = driver_environment(device);
    const char *layer = own_file("cli/recording/recorder.json", "lib/heddle/layers/recorder.json");
    /* The first hides the second. */
    extend_variable(&environment, getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                    ":", directory_of(layer));
    extend_variable(&environment, "VK_INSTANCE_LAYERS", ":", RECORDER_LAYER);
    set_variable(&environment, RECORDER_VARIABLE, record_file_path(records));
    APPEND(environment, NULL);
    return environment;
}

static int run_and_wait(string_list command, string_list environment, bool keeps_output_clean)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (keeps_output_clean)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    char **arguments = allocate(command.count + 1, sizeof *arguments);
    memcpy(arguments, command.items, command.count * sizeof *arguments);
    pid_t child;
    int error = posix_spawnp(&child, *arguments, &actions, NULL, arguments,
                             (char *const *)environment.items);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail("cannot run %s: %s", *arguments, strerror(error));

    int status = 0;
    sighandler_t before = signal(SIGINT, SIG_IGN);
    if (waitpid(child, &status, 0) < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot wait for %s: %s", *arguments,
                  strerror(errno));
    signal(SIGINT, before);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void record_gpu(const struct gpu *gpu, FILE *file)
{
    PFN_vkStartProfileHEDDLE start =
        (PFN_vkStartProfileHEDDLE)vkGetDeviceProcAddr(gpu->device, "vkStartProfileHEDDLE");
    if (record_device(gpu->device, start, record_file_path(file)) < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot record the device: %s", strerror(errno));
}

struct recording *record_command(string_list command, const struct device_options *device,
                                 struct record_request request, bool keeps_output_clean)
{
    FILE *records = record_file_create(request);
    int status = run_and_wait(command, environment_for(device, records), keeps_output_clean);
    struct recording *recording = record_file_read(records, NULL);
    recording->exit_status = status;
    return recording;
}
