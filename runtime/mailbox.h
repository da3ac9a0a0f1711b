/* Reports from the queue's thread. Vulkan lets a driver call messengers only on the application's
 * own threads, so they wait here for its next call that submits or waits. */
#ifndef HEDDLE_RUNTIME_MAILBOX_H
#define HEDDLE_RUNTIME_MAILBOX_H

#include "runtime/device.h"

/* Copies the report, with this text. If the host's memory runs out, a warning takes its place. */
__attribute__((format(printf, 3, 4))) void
mailbox_post(struct gpu *gpu, struct heddle_report report, const char *format, ...);
void mailbox_deliver(struct gpu *gpu);

#endif
