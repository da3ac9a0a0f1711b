/* self_test.c: three steps, each of which leans only on those before it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/occupancy.h"
#include "backend-rtl/isa/assembly.h"
#include "boards/fail.h"
#include "boards/serial/attach.h"
#include "boards/serial/serial.h"
#include "boards/virtual/random.h"
#include "heddle/board.h"

#define LINK_TRIALS 16
#define BLOCK_BYTES 1024
#define KERNEL_GROUPS 4
#define GROUP_SIZE 64
#define KERNEL_WORDS (KERNEL_GROUPS * GROUP_SIZE)
#define KERNEL_TIMEOUT_NS 60000000000ULL

struct test {
    const char *port;
    struct link link;
    char text[512]; /* the step's findings, or why it failed */
};

#define FAIL(test, ...) fail((test)->text, sizeof(test)->text, __VA_ARGS__)

static bool fail_in_link(struct test *test)
{
    return FAIL(test, "%s", test->link.error);
}

static bool test_link(struct test *test)
{
    struct link *link = &test->link;
    struct link_identity copies[LINK_TRIALS];
    bool good = link_open(link, test->port);
    for (int i = 0; good && i < LINK_TRIALS; i++)
        good = link_start_read(link, LINK_IDENTIFY, 0, &copies[i], LINK_IDENTITY_BYTES);
    if (!good || !link_finish(link))
        return fail_in_link(test);
    for (int i = 0; i < LINK_TRIALS; i++) {
        if (memcmp(&copies[i], &link->identity, LINK_IDENTITY_BYTES) != 0)
            return FAIL(test, "the board gives different answers to one question");
    }
    if (!attach_check_identity(link) || !attach_reset_core(link))
        return fail_in_link(test);
    snprintf(test->text, sizeof test->text,
             "%s at %.4g MHz and %u baud; %" PRIu64 " of %" PRIu64 " requests were repeated",
             link->identity.board, link->identity.clock_hz / 1e6, link->baud, link->repeats,
             link->requests);
    return true;
}

/* Writes all the places, each with noise of its own, before it reads any. */
static bool check_places(struct test *test, const uint32_t *addresses, size_t count, size_t bytes)
{
    uint32_t written[2 * BLOCK_BYTES / 4], found[2 * BLOCK_BYTES / 4];
    size_t words = bytes / 4;
    uint64_t random = link_now_ns(); /* so that an earlier test's data cannot pass */
    for (size_t i = 0; i < count * words; i++)
        written[i] = random_next(&random);

    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = link_start_write(&test->link, addresses[i], written + i * words, bytes);
    good = good && link_finish(&test->link);
    for (size_t i = 0; good && i < count; i++)
        good = link_start_read(&test->link, LINK_READ, addresses[i], found + i * words, bytes);
    if (!good || !link_finish(&test->link))
        return fail_in_link(test);
    for (size_t i = 0; i < count * words; i++) {
        if (found[i] != written[i])
            return FAIL(test, "address 0x%zx holds 0x%08x, not 0x%08x",
                        addresses[i / words] + i % words * 4, found[i], written[i]);
    }
    return true;
}

static bool test_memory(struct test *test)
{
    struct link *link = &test->link;
    if (!attach_measure_memory(link))
        return fail_in_link(test);
    uint32_t size = link->identity.config.memory_bytes, lines[32] = { 0 }, count = 1;
    for (uint32_t address = LINK_UNIT_BYTES; address < size; address *= 2)
        lines[count++] = address;
    if (!check_places(test, lines, count, LINK_UNIT_BYTES) ||
        !check_places(test, (uint32_t[]){ 0, size - BLOCK_BYTES }, 2, BLOCK_BYTES))
        return false;

    unsigned capture = link->status >> LINK_STATUS_CAPTURE_BIT;
    if (link->identity.memory_is_bram)
        snprintf(test->text, sizeof test->text, "%u KiB of block RAM", size >> 10);
    else
        snprintf(test->text, sizeof test->text,
                 "%g MiB of SDRAM, read on the %s edge with delay %u", size / 1048576.0,
                 capture & 8 ? "rising" : "falling", capture & 7);
    return true;
}

/* Uses each of the core's units, and a barrier. The bytes in a warp's words are filled in. */
static const char kernel[] = ".workgroup_size 64\n"
                             ".storage data, 0, 0\n"
                             ".shared 256\n"
                             "s_get s0, subgroup_id\n"
                             "s_get s1, group_id_x\n"
                             "s_imul s0, s0, %u\n"
                             "s_imul s1, s1, 256\n"
                             "v_imad v0, lane, 4, s0\n"
                             "v_iadd v1, v0, s1\n"
                             "load v2, data[v1]\n"
                             "store v2, shared[v0]\n"
                             "barrier\n"
                             "v_xor v0, v0, 252\n"
                             "load v3, shared[v0]\n"
                             "v_shr v4, v3, 22\n"
                             "v_u2f v4, v4\n"
                             "v_fmad v4, v4, v4, v4\n"
                             "v_f2u v4, v4\n"
                             "popcount v5, v2\n"
                             "v_imad v2, v2, v3, v4\n"
                             "v_xor v2, v2, v5\n"
                             "store v2, data[v1]\n"
                             "end\n";

static uint32_t kernel_result(const uint32_t *input, uint32_t index)
{
    uint32_t own = input[index], opposite = input[index ^ (GROUP_SIZE - 1)], top = opposite >> 22;
    return (own * opposite + top * top + top) ^ __builtin_popcount(own);
}

/* The start of device memory. */
struct kernel_memory {
    uint32_t data[KERNEL_WORDS]; /* first, as without the descriptor unit an offset is an address */
    _Alignas(DEVICE_CODE_ALIGNMENT) uint64_t code[32];
    struct device_record descriptor, commands[5];
};

static bool load_kernel(struct test *test, struct device *device, const uint32_t *input)
{
    struct isa_error error;
    char text[sizeof kernel + 1];
    int length = snprintf(text, sizeof text, kernel, 4 * device->config.subgroup_size);
    struct heddle_program *program = isa_assemble(text, length, &error);
    if (!program)
        return FAIL(test, "%s", error.text);
    struct kernel_memory memory = {
        .descriptor = buffer_descriptor(offsetof(struct kernel_memory, data), sizeof memory.data),
        .commands = { command_invalidate(),
                      command_bind(0, offsetof(struct kernel_memory, descriptor), 1),
                      occupancy_program_command(program, &device->config,
                                                offsetof(struct kernel_memory, code)),
                      command_dispatch(KERNEL_GROUPS, 1, 1), command_end() },
    };
    memcpy(memory.code, program->code, program->instruction_count * sizeof *program->code);
    memcpy(memory.data, input, sizeof memory.data);
    free(program);
    device->ops->share(device, 0, sizeof memory, true);
    memcpy(device->mapped, &memory, sizeof memory);
    return true;
}

static bool run_kernel(struct test *test, struct device *device)
{
    uint32_t input[KERNEL_WORDS];
    uint64_t random = 0;
    for (int i = 0; i < KERNEL_WORDS; i++)
        input[i] = random_next(&random);
    if (!load_kernel(test, device, input))
        return false;
    enum device_status status =
        device->ops->submit(device, offsetof(struct kernel_memory, commands))
            ? device->ops->wait(device, KERNEL_TIMEOUT_NS)
            : DEVICE_LOST;
    if (status != DEVICE_DONE)
        return FAIL(test, "%s", status == DEVICE_LOST ? device->error : "it never finished");

    const uint32_t *found = ((const struct kernel_memory *)device->mapped)->data;
    for (uint32_t i = 0; i < KERNEL_WORDS; i++) {
        if (found[i] != kernel_result(input, i))
            return FAIL(test, "result %u is 0x%08x, not 0x%08x", i, found[i],
                        kernel_result(input, i));
    }
    snprintf(test->text, sizeof test->text, "%d right results from %u lanes in %" PRIu64 " cycles",
             KERNEL_WORDS, device->config.lanes, device->ops->progress(device));
    return true;
}

/* Through the device, as the driver does. */
static bool test_kernel(struct test *test)
{
    link_close(&test->link);
    struct device *device = serial_open(test->port, test->text, sizeof test->text);
    bool good = device && run_kernel(test, device);
    if (device)
        device->ops->close(device);
    return good;
}

bool heddle_board_self_test(const char *port,
                            void (*passed)(void *user, const char *step, const char *details),
                            void *user, char *error, size_t error_size)
{
    static const struct {
        const char *name;
        bool (*run)(struct test *test);
    } steps[] = { { "link", test_link }, { "memory", test_memory }, { "kernel", test_kernel } };

    struct test test = { port };
    bool good = true;
    for (size_t i = 0; good && i < sizeof steps / sizeof *steps; i++) {
        good = steps[i].run(&test) ||
               fail(error, error_size, "the self-test failed at the step '%s': %s", steps[i].name,
                    test.text);
        if (good && passed)
            passed(user, steps[i].name, test.text);
    }
    link_close(&test.link);
    return good;
}
