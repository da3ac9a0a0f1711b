#include "tests/sim/rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/occupancy.h"
#include "backend-rtl/isa/assembly.h"
#include "heddle/config_file.h"
#include "sim/emu/vector_paths.h"

#define EXIT_SKIPPED 77
#define MAX_PROGRESS 20000000
#define SLICE_NS 10000000

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void show_progress(void *user, const char *text)
{
    (void)user;
    fprintf(stderr, "%s\n", text);
}

void rig_skip_without_vector_path(void)
{
    char lack[200];
    if (!emu_choose_runner(lack, sizeof lack)) {
        puts(lack);
        exit(EXIT_SKIPPED);
    }
}

struct sim_options rig_options(int count, char **arguments)
{
    struct sim_options options = { .progress = show_progress,
                                   .coverage = getenv("HEDDLE_COVERAGE") };
    require(count > 0 && sim_kind_from_name(arguments[0], &options.kind),
            "expected the arguments emu|rtl|check [CONFIG] [KEY=VALUE]...");
    int named = count > 1 && !strchr(arguments[1], '=');
    char error[512];
    require(heddle_config_load(&options.config, named ? arguments[1] : NULL,
                               (const char *const *)arguments + 1 + named, count - 1 - named, error,
                               sizeof error),
            error);
    return options;
}

void rig_open(struct rig *rig, const struct sim_options *options)
{
    char error[512];
    *rig = (struct rig){ sim_open(options, error, sizeof error) };
    require(rig->device, error);
}

void rig_close(struct rig *rig)
{
    rig->device->ops->close(rig->device);
}

uint32_t rig_allocate(struct rig *rig, uint32_t bytes)
{
    uint32_t address = rig->next_free;
    rig->next_free += (bytes + DEVICE_CODE_ALIGNMENT - 1) & -DEVICE_CODE_ALIGNMENT;
    require(rig->next_free <= rig->device->config.memory_bytes, "out of device memory");
    return address;
}

uint32_t *rig_words(struct rig *rig, uint32_t address)
{
    return (uint32_t *)(rig->device->mapped + address);
}

void rig_add(struct rig *rig, struct device_record command)
{
    require(rig->command_count < RIG_MAX_COMMANDS, "too many commands");
    rig->commands[rig->command_count++] = command;
}

struct device_record *rig_bind_array(struct rig *rig, uint32_t slot, uint32_t count)
{
    uint32_t address = rig_allocate(rig, count * DEVICE_RECORD_BYTES);
    rig_add(rig, command_bind(slot, address, count));
    return (struct device_record *)rig_words(rig, address);
}

uint32_t *rig_make_buffer(struct rig *rig, struct device_record *descriptor, uint32_t bytes)
{
    uint32_t address = rig_allocate(rig, bytes);
    *descriptor = buffer_descriptor(address, bytes);
    return rig_words(rig, address);
}

uint32_t *rig_bind_buffer(struct rig *rig, uint32_t slot, uint32_t bytes)
{
    return rig_make_buffer(rig, rig_bind_array(rig, slot, 1), bytes);
}

void rig_load_program(struct rig *rig, const struct heddle_program *program)
{
    const struct heddle_config *config = &rig->device->config;
    struct occupancy occupancy = occupancy_of(program, config);
    require(occupancy.resident_groups, "the program does not fit the config");

    uint32_t code_bytes = program->instruction_count * sizeof *program->code;
    rig->code_address = rig_allocate(rig, code_bytes);
    memcpy(rig_words(rig, rig->code_address), program->code, code_bytes);
    rig_add(rig, occupancy_program_command(program, config, rig->code_address));
    if (occupancy.scratch_bytes)
        rig_add(rig, command_scratch(rig_allocate(rig, occupancy.scratch_bytes),
                                     occupancy.scratch_log2_words));
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        struct isa_instruction in;
        require(isa_decode(program->code[i], &in), "the program has an illegal instruction");
        rig->loaded[in.opcode] = true;
    }
}

void rig_load(struct rig *rig, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    require(vasprintf(&text, format, arguments) >= 0, "out of memory");
    va_end(arguments);

    struct isa_error error;
    struct heddle_program *program = isa_assemble(text, strlen(text), &error);
    if (!program)
        fprintf(stderr, "%s\nline %u: ", text, error.line);
    require(program, error.text);
    rig_load_program(rig, program);
    free(program);
    free(text);
}

void rig_submit(struct rig *rig)
{
    rig_add(rig, command_end());
    uint32_t bytes = rig->command_count * DEVICE_RECORD_BYTES;
    uint32_t address = rig_allocate(rig, DEVICE_RECORD_BYTES + bytes);
    struct device_record *list = (struct device_record *)rig_words(rig, address);
    list[0] = command_invalidate();
    memcpy(list + 1, rig->commands, bytes);
    rig->command_count = 0;
    require(rig->device->ops->submit(rig->device, address), rig->device->error);
}

enum device_status rig_run(struct rig *rig)
{
    struct device *device = rig->device;
    uint64_t start = device->ops->progress(device);
    enum device_status status;
    rig_submit(rig);
    do
        status = device->ops->wait(device, SLICE_NS);
    while (status == DEVICE_BUSY && device->ops->progress(device) - start < MAX_PROGRESS);
    return status;
}
