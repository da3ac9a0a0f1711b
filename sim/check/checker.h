/* checker.h: makes the emulator follow the RTL's trace, and compares all that the two do.
 *
 * The emulator runs each instruction whole when the RTL issues it, which reproduces the RTL's order
 * of memory accesses, and its results wait in queues until the RTL has them too. So the emulator
 * always writes first, and can work on a copy-on-write overlay of device memory. Between cores that
 * order holds only as far as they synchronize: see races.c.
 *
 * Functions that return false have described the difference in the device's error. */
#ifndef HEDDLE_SIM_CHECKER_H
#define HEDDLE_SIM_CHECKER_H

#include "sim/host_device.h"
#include "sim/model/model.h"

/* Also creates the device's memory. NULL, with errno set, on failure. */
struct checker *checker_create(struct host_device *host, const struct sim_options *options);
void checker_reset(struct checker *checker);
/* After a reset of RTL that did not start as zeros, give it each word that the model lists. */
model_word_taker checker_adopt_word;
void checker_destroy(struct checker *checker);

void checker_start(struct checker *checker, uint32_t commands);
/* Call it before each clock edge, with the inputs set. */
bool checker_cycle(struct checker *checker, const struct model_ports *ports);
/* Call it when the RTL is no longer busy. */
bool checker_finish(struct checker *checker);

#endif
