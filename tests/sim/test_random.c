/* Runs random programs under `check`: test_random FIRST_SEED COUNT check [CONFIG] [KEY=VALUE]...
 * A seed fixes everything, so one that fails can be run alone. It then prints its programs. */
#include <stdio.h>
#include <stdlib.h>

#include "backend-rtl/device/suitability.h"
#include "backend-rtl/isa/assembly.h"
#include "sim/watch.h"
#include "tests/sim/random_images.h"
#include "tests/sim/random_program.h"
#include "tests/sim/rig.h"

#define PROGRAMS_PER_SEED 3
#define SEEDS_FOR_ALL_OPCODES 20

struct tally {
    struct rig *rig;
    uint64_t cycles, instructions;
    bool ran[ISA_OP_COUNT]; /* with an active lane */
};

static void count_step(void *user, const struct sim_step *step)
{
    struct tally *tally = user;
    const uint64_t *code = (const uint64_t *)rig_words(tally->rig, step->warp.program_address);
    struct isa_instruction in;
    tally->instructions++;
    if (step->warp.exec && isa_decode(code[step->warp.pc], &in))
        tally->ran[in.opcode] = true;
}

/* Returns whether every opcode that the config has was run. */
static bool report_opcodes(const struct tally *tally, const struct heddle_config *config)
{
    unsigned ran = 0, present = 0;
    for (int opcode = 0; opcode < ISA_OP_COUNT; opcode++) {
        ran += tally->ran[opcode];
        present += suits_descriptor_lookup(&(struct isa_instruction){ opcode }, config) &&
                   (config->texture || isa_info[opcode].form != ISA_FORM_TEXTURE);
    }
    printf("%u of the config's %u opcodes ran\n", ran, present);
    return ran == present;
}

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
    if (!rig->device->config.descriptor_unit)
        fill(state, rig_words(rig, rig_allocate(rig, RANDOM_WRITABLE_BYTES)),
             RANDOM_WRITABLE_BYTES);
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

static bool run_seed(struct sim_options options, uint64_t seed, bool print, struct tally *tally)
{
    uint64_t state = seed;
    options.stall_seed = seed % 2 ? seed : 0;
    options.power_up_seed = seed % 7 ? random_word(&state) | 1 : SIM_POWER_UP_ONES;
    options.watch = &(struct sim_watch){ .stepped = count_step, .user = tally };
    options.span.last = UINT64_MAX;
    if (seed % 4 == 3) {
        options.config.memory_latency = 1 + random_below(&state, 60);
        options.config.memory_width_bytes = 2 << random_below(&state, 4);
    }

    struct rig rig;
    rig_open(&rig, &options);
    tally->rig = &rig;
    bind_buffers(&rig, &state);
    if (options.config.texture)
        bind_random_images(&rig, &state);
    /* The counters have no reset, so only a second reading can be checked. */
    uint32_t counters = rig_allocate(&rig, COUNTER_COUNT * sizeof(uint64_t));
    uint32_t sampling = options.config.texture ? random_below(&state, PROGRAMS_PER_SEED) : ~0U;
    for (uint32_t i = 0; i < PROGRAMS_PER_SEED; i++) {
        add_dispatch(&rig, &state, i == sampling, print);
        rig_add(&rig, command_counters(counters));
        if (!options.config.descriptor_unit) /* a load may then have cached them */
            rig_add(&rig, command_invalidate());
    }
    enum device_status status = rig_run(&rig);
    if (status != DEVICE_DONE)
        printf("seed %llu: %s\n", (unsigned long long)seed,
               status == DEVICE_LOST ? rig.device->error : "the submit never ended");

    tally->cycles += rig.device->ops->progress(rig.device);
    rig_close(&rig);
    tally->rig = NULL;
    return status == DEVICE_DONE;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s FIRST_SEED COUNT check [CONFIG] [KEY=VALUE]...\n", argv[0]);
        return EXIT_FAILURE;
    }
    uint64_t first = strtoull(argv[1], NULL, 0), count = strtoull(argv[2], NULL, 0);
    struct sim_options options = rig_options(argc - 3, argv + 3);
    rig_skip_without_vector_path();
    struct tally tally = { 0 };
    unsigned failures = 0;

    for (uint64_t seed = first; seed < first + count; seed++)
        failures += !run_seed(options, seed, count == 1, &tally);
    printf("%u of %llu seeds failed; %llu cycles; %llu instructions; ", failures,
           (unsigned long long)count, (unsigned long long)tally.cycles,
           (unsigned long long)tally.instructions);
    bool ran_all = report_opcodes(&tally, &options.config);
    return failures || (count >= SEEDS_FOR_ALL_OPCODES && !ran_all);
}
