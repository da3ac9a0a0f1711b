/* warp_tracker.h: where each warp of the RTL is, from the taps on its launches and issues. */
#ifndef HEDDLE_SIM_MODEL_WARP_TRACKER_H
#define HEDDLE_SIM_MODEL_WARP_TRACKER_H

#include "backend-rtl/device/layouts.h"
#include "sim/host_device.h"
#include "sim/model/model.h"

/* It starts as zeros. */
struct warp_tracker {
    struct device_record program;
    uint64_t last_event_cycle;
    struct tracked_core {
        uint32_t live_warps, barrier_warps;
        struct device_warp warps[DEVICE_CORE_WARPS];
    } cores[HEDDLE_MAX_CORES];
};

/* Call it before each clock edge. It also feeds the device's probe for livelocks. */
void tracker_cycle(struct warp_tracker *tracker, struct host_device *host,
                   const struct model_ports *ports);
/* Each is placed at the instruction that it issued last. */
size_t tracker_list_warps(const struct warp_tracker *tracker, struct device_warp *warps);
/* Fails if no warp has issued for far longer than any wait: a fault of the RTL's. */
bool tracker_check_progress(const struct warp_tracker *tracker, struct host_device *host);

#endif
