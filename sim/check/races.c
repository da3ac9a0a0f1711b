/* races.c: tells which words have no single right value, because cores reach them with nothing to
 * order the accesses. That happens in sound programs too: texels share words, and many invocations
 * may raise one flag. For such a word the checker takes the RTL's value, and for no other. */
#include "sim/check/state.h"

bool races_create(struct races *races, const struct heddle_config *config)
{
    if (config->cores == 1)
        return true;
    races->cores = config->cores;
    bool created = memory_create(&races->contested, config->memory_bytes);
    for (uint32_t core = 0; created && core < races->cores; core++)
        created = memory_create(&races->written[core], config->memory_bytes);
    return created;
}

void races_destroy(struct races *races)
{
    memory_destroy(&races->contested);
    for (uint32_t core = 0; core < races->cores; core++)
        memory_destroy(&races->written[core]);
}

void races_start_submit(struct races *races)
{
    if (races->cores)
        memory_discard(&races->contested);
    for (uint32_t core = 0; core < races->cores; core++)
        memory_discard(&races->written[core]);
    races->now = 0;
    races_start_command(races);
}

void races_start_command(struct races *races)
{
    for (uint32_t core = 0; core < races->cores; core++) {
        races->released[core] = races->now;
        for (uint32_t other = 0; other < races->cores; other++)
            races->seen[core][other] = races->now;
    }
    races->command_start = races->now++;
}

void races_synchronize(struct races *races, uint32_t core)
{
    races->released[core] = races->now++;
    memcpy(races->seen[core], races->released, sizeof races->released);
}

static uint32_t time_at(const struct memory *times, uint32_t address)
{
    uint32_t time;
    memory_read(times, address, &time, sizeof time);
    return time;
}

static bool has_unseen_write(const struct races *races, uint32_t core, uint32_t address)
{
    for (uint32_t other = 0; other < races->cores; other++) {
        if (other != core && time_at(&races->written[other], address) > races->seen[core][other])
            return true;
    }
    return false;
}

void races_add_write(struct races *races, uint32_t core, uint32_t address)
{
    if (has_unseen_write(races, core, address))
        memory_write(&races->contested, address, &races->now, sizeof races->now);
    memory_write(&races->written[core], address, &races->now, sizeof races->now);
}

bool races_is_contested(const struct races *races, uint32_t address)
{
    return time_at(&races->contested, address) > races->command_start;
}

bool races_is_open(const struct races *races, uint32_t core, uint32_t address)
{
    return races_is_contested(races, address) || has_unseen_write(races, core, address);
}
