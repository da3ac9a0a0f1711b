/* directed.h: what the directed tests share. Each program takes DEVICE [CONFIG] [KEY=VALUE]... */
#ifndef HEDDLE_TESTS_SIM_DIRECTED_H
#define HEDDLE_TESTS_SIM_DIRECTED_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/sim/rig.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The RTL starts from random state. */
static inline struct sim_options directed_options(int argc, char **argv)
{
    struct sim_options options = rig_options(argc - 1, argv + 1);
    options.power_up_seed = 1;
    return options;
}

/* Fails the test unless the submit finishes. Leaves the device usable either way. */
static inline void run_to_end(struct rig *rig)
{
    enum device_status status = rig_run(rig);
    if (status != DEVICE_DONE) {
        print_error("%s\n", status == DEVICE_LOST ? rig->device->error : "the submit never ended");
        rig->device->ops->reset(rig->device);
        fail();
    }
}

static inline void dispatch(struct rig *rig, uint32_t groups)
{
    rig_add(rig, command_dispatch(groups, 1, 1));
    run_to_end(rig);
}

#define EXPECT_WORDS(words, count, index, expected)                                                \
    for (uint32_t index = 0; (index) < (count); (index)++) {                                       \
        if ((words)[index] != (uint32_t)(expected))                                                \
            fail_msg("word %u is 0x%x, not 0x%x", index, (words)[index], (uint32_t)(expected));    \
    }

#endif
