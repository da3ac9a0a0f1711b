/* Runs random programs under `check`: test_random FIRST_SEED COUNT check [CONFIG] [KEY=VALUE]...
 * A seed fixes everything, so one that fails can be run alone. It then prints its programs. */
#include <stdio.h>
#include <stdlib.h>

#include "backend-rtl/isa/assembly.h"
#include "sim/emu/vector_paths.h"
#include "tests/sim/random_images.h"
#include "tests/sim/random_program.h"
#include "tests/sim/rig.h"

#define PROGRAMS_PER_SEED 2
#define EXIT_SKIPPED 77

static void fill(uint64_t *state, uint32_t *words, uint32_t bytes)
{
    for (uint32_t i = 0; i < bytes / sizeof *words; i++)
        words[i] = random_value(state);
}

static void bind_array(struct rig *rig, uint64_t *state, uint32_t slot, uint32_t count,
                       struct device_record whole)
{
    struct device_record *descriptors = rig_bind_array(rig, slot, count);
    uint32_t lines = buffer_descriptor_get_size_bytes(whole) / 2 / DEVICE_BUFFER_ALIGNMENT;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t line = random_below(state, random_below(state, 2) ? 2 : lines);
        uint32_t address = buffer_descriptor_get_address(whole) + line * DEVICE_BUFFER_ALIGNMENT;
        if (random_below(state, 10))
            descriptors[i] = buffer_descriptor(address, random_below(state, 1500));
    }
}

static void bind_buffers(struct rig *rig, uint64_t *state)
{
    uint32_t small_bytes = 100 + random_below(state, 400);
    uint32_t large_bytes = 4 * rig->device->config.cache_bytes - random_below(state, 100);
    struct device_record *large = rig_bind_array(rig, RANDOM_SLOT_LARGE, 1);
    fill(state, rig_make_buffer(rig, large, large_bytes), large_bytes);
    fill(state, rig_bind_buffer(rig, RANDOM_SLOT_SMALL, small_bytes), small_bytes);
    rig_bind_array(rig, RANDOM_SLOT_EMPTY, 0);
    bind_array(rig, state, RANDOM_SLOT_ARRAY, RANDOM_ARRAY_SIZE, *large);
    bind_array(rig, state, RANDOM_SLOT_LAST, 3, *large);
}

static void add_dispatch(struct rig *rig, uint64_t *state, bool samples, bool print)
{
    struct heddle_program *program = random_program(state, &rig->device->config, samples);
    for (uint32_t pc = 0; print && pc < program->instruction_count; pc++) {
        char text[ISA_INSTRUCTION_TEXT_BYTES];
        struct isa_waits waits = isa_decode_waits(program->code[pc]);
        isa_format_instruction(program->code[pc], NULL, text);
        printf("%5u  %-48s alu %u, memory %u, address %u\n", pc, text, waits.alu, waits.memory,
               waits.address);
    }

    /* Enough workgroups to reuse slots, unless that would take long. */
    uint32_t warps = (program->workgroup_size[0] + 31) / 32;
    uint32_t groups = 1 + random_below(state, 1 + 4000 / warps / (program->instruction_count + 40));
    if (samples)
        groups = 1 + groups / warps / 16;
    rig_load_program(rig, program);
    rig_add(rig, command_group_base(random_below(state, 60000), 0, random_below(state, 9)));
    rig_add(rig, groups % 4 ? command_dispatch(groups, 1, 1) : command_dispatch(groups / 4, 2, 2));
    free(program);
}

static bool run_seed(struct sim_options options, uint64_t seed, bool print, bool *covered,
                     uint64_t *cycles)
{
    uint64_t state = seed;
    options.stall_seed = seed % 2 ? seed : 0;
    if (seed % 4 == 3) {
        options.config.memory_latency = 1 + random_below(&state, 60);
        options.config.memory_width_bytes = 2 << random_below(&state, 4);
    }

    struct rig rig;
    rig_open(&rig, &options);
    bind_buffers(&rig, &state);
    for (int i = 0; i < PROGRAMS_PER_SEED; i++)
        add_dispatch(&rig, &state, false, print);
    if (options.config.texture) {
        bind_random_images(&rig, &state);
        add_dispatch(&rig, &state, true, print);
    }
    rig_add(&rig, command_counters(rig_allocate(&rig, COUNTER_COUNT * sizeof(uint64_t))));
    enum device_status status = rig_run(&rig);
    if (status != DEVICE_DONE)
        printf("seed %llu: %s\n", (unsigned long long)seed,
               status == DEVICE_LOST ? rig.device->error : "the submit never ended");

    for (int opcode = 0; opcode < ISA_OP_COUNT; opcode++)
        covered[opcode] |= rig.loaded[opcode];
    *cycles += rig.device->ops->progress(rig.device);
    rig_close(&rig);
    return status == DEVICE_DONE;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s FIRST_SEED COUNT check [CONFIG] [KEY=VALUE]...\n", argv[0]);
        return EXIT_FAILURE;
    }
    uint64_t first = strtoull(argv[1], NULL, 0), count = strtoull(argv[2], NULL, 0), cycles = 0;
    struct sim_options options = rig_options(argc - 3, argv + 3);
    char lack[200];
    if (!emu_choose_runner(lack, sizeof lack)) {
        puts(lack);
        return EXIT_SKIPPED;
    }
    bool covered[ISA_OP_COUNT] = { 0 };
    unsigned failures = 0, opcodes = 0;

    for (uint64_t seed = first; seed < first + count; seed++)
        failures += !run_seed(options, seed, count == 1, covered, &cycles);
    for (int opcode = 0; opcode < ISA_OP_COUNT; opcode++)
        opcodes += covered[opcode] || isa_info[opcode].form == ISA_FORM_BINDING ||
                   (isa_info[opcode].form == ISA_FORM_TEXTURE && !options.config.texture);
    printf("%u of %llu seeds failed; %llu cycles; %u of %d opcodes\n", failures,
           (unsigned long long)count, (unsigned long long)cycles, opcodes, ISA_OP_COUNT);
    return failures || (count >= 20 && opcodes < ISA_OP_COUNT);
}
