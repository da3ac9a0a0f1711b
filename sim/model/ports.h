/* ports.h: the ports of heddle_sim.sv, each with the type in which Verilator keeps it or its words.
 */
#ifndef HEDDLE_SIM_MODEL_PORTS_H
#define HEDDLE_SIM_MODEL_PORTS_H

// clang-format off
#define MODEL_PORTS(X) \
    X(uint8_t, rst_i) X(uint8_t, start_i) X(uint32_t, commands_i) X(uint8_t, busy_o) \
    X(uint8_t, bus_valid_o) X(uint8_t, bus_ready_i) X(uint8_t, bus_write_o) \
    X(uint32_t, bus_address_o) X(uint32_t, bus_data_o) X(uint16_t, bus_mask_o) \
    X(uint8_t, bus_response_i) X(uint32_t, bus_data_i) \
    X(uint8_t, trace_command_o) X(uint32_t, trace_command_data_o) \
    X(uint8_t, trace_quad_o) X(uint8_t, trace_quad_warp_o) X(uint32_t, trace_quad_word_o)

/* These are arrays, with an element for each core. */
#define MODEL_CORE_PORTS(X) \
    X(uint8_t, trace_launch_o) X(uint8_t, trace_launch_warp_o) X(uint8_t, trace_launch_slot_o) \
    X(uint8_t, trace_launch_subgroup_o) X(uint64_t, trace_launch_group_o) \
    X(uint8_t, trace_issue_o) X(uint8_t, trace_issue_warp_o) X(uint32_t, trace_issue_pc_o) \
    X(uint32_t, trace_issue_exec_o) \
    X(uint32_t, profile_events_o) X(uint32_t, profile_live_o) X(uint32_t, profile_at_barrier_o) \
    X(uint32_t, profile_missed_o) X(uint32_t, profile_blocked_o) X(uint32_t, profile_parked_o) \
    X(uint32_t, profile_memory_clear_o) X(uint32_t, profile_vector_ready_o) \
    X(uint32_t, profile_decoded_o) X(uint8_t, profile_memory_o) \
    X(uint8_t, trace_alu_o) X(uint16_t, trace_alu_register_o) X(uint8_t, trace_alu_beat_o) \
    X(uint16_t, trace_alu_mask_o) X(uint32_t, trace_alu_data_o) \
    X(uint8_t, trace_load_o) X(uint16_t, trace_load_register_o) X(uint8_t, trace_load_beat_o) \
    X(uint16_t, trace_load_mask_o) X(uint32_t, trace_load_data_o) \
    X(uint8_t, trace_load_sampled_o) \
    X(uint8_t, trace_scalar_o) X(uint8_t, trace_scalar_unit_o) \
    X(uint16_t, trace_scalar_register_o) X(uint32_t, trace_scalar_data_o) \
    X(uint8_t, trace_store_o) X(uint8_t, trace_store_shared_o) X(uint8_t, trace_store_last_o) \
    X(uint16_t, trace_store_mask_o) X(uint32_t, trace_store_addresses_o) \
    X(uint32_t, trace_store_data_o)
// clang-format on

#endif
