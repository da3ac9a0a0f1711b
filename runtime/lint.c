#include "runtime/lint.h"

#include <stdio.h>
#include <string.h>

enum site_state { SITE_CLEAN, SITE_FOUND, SITE_TAKEN };

struct watched_program {
    struct watched_program *next;
    struct heddle_program *program;
    uint32_t address, untaken;
    struct site {
        uint8_t state, slot;
    } sites[]; /* by instruction */
};

VkResult lint_watch(struct gpu *gpu, struct pipeline *pipeline, struct heddle_program *program)
{
    size_t bytes = sizeof *pipeline->watched + program->instruction_count * sizeof(struct site);
    struct watched_program *watched = object_reallocate(&pipeline->base, NULL, bytes);
    if (!watched)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pipeline->watched = memset(watched, 0, bytes);
    watched->program = program;
    watched->address = pipeline->range.address;

    pthread_mutex_lock(&gpu->lint_mutex);
    watched->next = gpu->watched;
    gpu->watched = watched;
    pthread_mutex_unlock(&gpu->lint_mutex);
    return VK_SUCCESS;
}

void lint_forget(struct gpu *gpu, struct pipeline *pipeline)
{
    if (!pipeline->watched)
        return;
    pthread_mutex_lock(&gpu->lint_mutex);
    struct watched_program **link = &gpu->watched;
    while (*link != pipeline->watched)
        link = &(*link)->next;
    *link = pipeline->watched->next;
    pthread_mutex_unlock(&gpu->lint_mutex);
    object_free(&pipeline->base, pipeline->watched);
}

void lint_index_differed(void *user, uint32_t program_address, uint32_t pc, uint32_t slot)
{
    struct gpu *gpu = user;
    pthread_mutex_lock(&gpu->lint_mutex);
    struct watched_program *watched = gpu->watched;
    while (watched && watched->address != program_address)
        watched = watched->next;
    if (watched && pc < watched->program->instruction_count &&
        slot < watched->program->slot_count &&
        !(watched->program->origins[pc] & HEDDLE_ORIGIN_NON_UNIFORM) &&
        watched->sites[pc].state == SITE_CLEAN) {
        watched->sites[pc] = (struct site){ SITE_FOUND, slot };
        watched->untaken++;
    }
    pthread_mutex_unlock(&gpu->lint_mutex);
}

static void take_first(struct watched_program *watched, struct heddle_lint_finding *finding)
{
    uint32_t pc = 0;
    while (watched->sites[pc].state != SITE_FOUND)
        pc++;
    watched->sites[pc].state = SITE_TAKEN;
    watched->untaken--;

    const struct heddle_program *program = watched->program;
    uint32_t origin = program->origins[pc];
    *finding = (struct heddle_lint_finding){ program->slots[watched->sites[pc].slot], pc,
                                             HEDDLE_ORIGIN_LINE(origin) };
    const char *name = finding->line && program->files ? program->files : "";
    for (uint32_t file = HEDDLE_ORIGIN_FILE(origin); file && *name; name++)
        file -= *name == '\n';
    snprintf(finding->file, sizeof finding->file, "%.*s", (int)strcspn(name, "\n"), name);
}

VkBool32 heddle_TakeLintFindingHEDDLE(VkDevice device, struct heddle_lint_finding *finding)
{
    struct gpu *gpu = gpu_from(device);
    pthread_mutex_lock(&gpu->lint_mutex);
    struct watched_program *watched = gpu->watched;
    while (watched && !watched->untaken)
        watched = watched->next;
    if (watched)
        take_first(watched, finding);
    pthread_mutex_unlock(&gpu->lint_mutex);
    return watched != NULL;
}
