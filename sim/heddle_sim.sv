// The core as Verilator runs it: unchanged, with taps on what the lock-step checker compares.
// Each trace output describes what happens on the coming clock edge.
module heddle_sim
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
(
  input  logic         clk_i, rst_i, start_i,
  input  logic [31:0]  commands_i,
  output logic         busy_o,
  output logic         bus_valid_o,
  input  logic         bus_ready_i,
  output logic         bus_write_o,
  output logic [27:0]  bus_address_o,
  output logic [127:0] bus_data_o,
  output logic [15:0]  bus_mask_o,
  input  logic         bus_response_i,
  input  logic [127:0] bus_data_i,

  output logic         trace_command_o,
  output logic [127:0] trace_command_data_o,
  output logic [47:0]  trace_group_count_o,

  output logic         trace_quad_o,
  output logic [4:0]   trace_quad_warp_o,
  output logic [31:0]  trace_quad_word_o,

  // The rest have an element for each core.
  output logic         trace_launch_o[CORES],
  output logic [4:0]   trace_launch_warp_o[CORES], trace_launch_subgroup_o[CORES],
  output logic [4:0]   trace_launch_slot_o[CORES],
  output logic [47:0]  trace_launch_group_o[CORES],

  output logic         trace_issue_o[CORES],
  output logic [4:0]   trace_issue_warp_o[CORES],
  output logic [17:0]  trace_issue_pc_o[CORES],
  output logic [31:0]  trace_issue_exec_o[CORES],

  // For sim/profile/blame.c: the events that the counters take, the scheduler's sets of warps, and
  // the progress of memory instructions.
  output logic [31:0]  profile_events_o[CORES], profile_live_o[CORES], profile_at_barrier_o[CORES],
  output logic [31:0]  profile_missed_o[CORES], profile_blocked_o[CORES], profile_parked_o[CORES],
  output logic [31:0]  profile_memory_clear_o[CORES], profile_vector_ready_o[CORES],
  output logic [31:0]  profile_decoded_o[CORES],
  output logic [6:0]   profile_memory_o[CORES],

  // A beat of a vector result, from the lanes (alu) or the memory unit (load).
  output logic         trace_alu_o[CORES], trace_load_o[CORES], trace_load_sampled_o[CORES],
  output logic [9:0]   trace_alu_register_o[CORES], trace_load_register_o[CORES],
  output logic [4:0]   trace_alu_beat_o[CORES], trace_load_beat_o[CORES],
  output logic [15:0]  trace_alu_mask_o[CORES], trace_load_mask_o[CORES],
  output logic [511:0] trace_alu_data_o[CORES], trace_load_data_o[CORES],

  output logic         trace_scalar_o[CORES],
  output logic [1:0]   trace_scalar_unit_o[CORES],
  output logic [9:0]   trace_scalar_register_o[CORES],
  output logic [31:0]  trace_scalar_data_o[CORES],

  // A step of a store or atomic. Word i goes to trace_store_addresses_o[i].
  output logic              trace_store_o[CORES], trace_store_shared_o[CORES],
  output logic              trace_store_last_o[CORES],
  output logic [15:0][31:0] trace_store_addresses_o[CORES], trace_store_data_o[CORES],
  output logic [15:0]       trace_store_mask_o[CORES]
);
  localparam int WRITE_STAGE = 1 + lane_pkg::LANE_LATENCY;

  heddle_core core (.*);

  assign trace_command_o      = core.command_processor.decoding;
  assign trace_command_data_o = core.command_processor.command;
  assign trace_group_count_o  = core.dispatch.group_count;

  // Delayed as a launch is, so that it comes after that of the warp before.
  always_ff @(posedge clk_i) begin
    trace_quad_o      <= !rst_i && core.quad_write.valid;
    trace_quad_warp_o <= 5'(core.quad_write.warp);
    trace_quad_word_o <= core.quad_write.word;
  end

  // A step's data appears three cycles after the step starts.
  typedef struct packed {
    logic      valid, shared, last, atomic;
    bank_set_t banks;
  } store_t;

  // The words that a program can read without having written them, for a checker to start from.
  // `final` blocks list them, as those run only when the shim asks and so cost a cycle nothing.
  localparam int VECTORS = 0, SCALARS = 1, SHARED_WORDS = 2;
  import "DPI-C" function void list_word(int core_number, int storage, int index, int word);

`define CORE core.g_cores[c].shader_core

  for (genvar c = 0; c < CORES; c++) begin : g_taps
    assign trace_launch_o[c]          = `CORE.launch.valid;
    assign trace_launch_warp_o[c]     = 5'(`CORE.launch.warp);
    assign trace_launch_subgroup_o[c] = `CORE.launch.subgroup;
    assign trace_launch_slot_o[c]     = 5'(`CORE.launcher.slot_q);
    assign trace_launch_group_o[c]    = `CORE.launch.group;

    assign trace_issue_o[c]      = `CORE.scalar_valid || `CORE.vector_valid || `CORE.memory_valid;
    assign trace_issue_warp_o[c] = 5'(`CORE.issued.warp);
    assign trace_issue_pc_o[c]   = `CORE.issued.pc;
    assign trace_issue_exec_o[c] = `CORE.issued.exec;

    assign profile_events_o[c]       = core.dispatching ? 32'(core.events[c]) : '0;
    assign profile_live_o[c]         = 32'(`CORE.live_o);
    assign profile_at_barrier_o[c]   = 32'(`CORE.at_barrier);
    assign profile_missed_o[c]       = 32'(`CORE.warp_scheduler.missed_q);
    assign profile_blocked_o[c]      = 32'(`CORE.warp_scheduler.queue_blocked_q);
    assign profile_parked_o[c]       = 32'(`CORE.parked);
    assign profile_memory_clear_o[c] = 32'(`CORE.warp_scheduler.memory_clear);
    assign profile_vector_ready_o[c] = 32'(`CORE.warp_scheduler.vector_ready_q);
    assign profile_decoded_o[c]      = 32'(`CORE.warp_scheduler.decoded_q);
    assign profile_memory_o[c]       = {
      `CORE.stepped && `CORE.memory_unit.head.step.ends_instruction && !`CORE.memory_unit.repeats,
      `CORE.memory_unit.head.step.access.kind == SAMPLE, `CORE.memory_unit.step_sequencer.valid_q,
      `CORE.memory_unit.placed.step.access.kind == SAMPLE,
      `CORE.memory_unit.looking_up_q[1] && `CORE.memory_unit.placed.step.ends_instruction,
      `CORE.memory_unit.looking_up_q[1],
      `CORE.memory_unit.routed_valid && `CORE.memory_unit.routed.ends_instruction};

    assign trace_alu_o[c] = `CORE.vector_unit.stage_q[WRITE_STAGE].valid &&
                            `CORE.vector_unit.stage_q[WRITE_STAGE].to_vector;
    assign trace_alu_register_o[c] = 10'(`CORE.lane_write.number);
    assign trace_alu_beat_o[c]     = 5'(`CORE.lane_write.beat);
    assign trace_alu_mask_o[c]     = 16'(`CORE.lane_mask);
    assign trace_alu_data_o[c]     = 512'(`CORE.lane_data);

    assign trace_load_o[c] = `CORE.memory_unit.exchange.write_due_q &&
                             `CORE.memory_write.beat[0] == `CORE.phase_q;
    assign trace_load_register_o[c] = 10'(`CORE.memory_write.number);
    assign trace_load_beat_o[c]     = 5'(`CORE.memory_write.beat);
    assign trace_load_mask_o[c]     = 16'(`CORE.memory_mask);
    assign trace_load_data_o[c]     = 512'(`CORE.memory_data);

    logic crossing_sampled_q;

    always_ff @(posedge clk_i) begin
      crossing_sampled_q <= `CORE.memory_unit.exchange.samples_q;
      if (`CORE.memory_unit.exchange.result_q[2].valid)
        trace_load_sampled_o[c] <= crossing_sampled_q;
    end

    assign trace_scalar_o[c]          = `CORE.scalar_write.valid;
    assign trace_scalar_unit_o[c]     = `CORE.compare_result.valid ? UNIT_VECTOR
                                      : `CORE.load_result.valid    ? UNIT_MEMORY : UNIT_SCALAR;
    assign trace_scalar_register_o[c] = 10'(`CORE.scalar_write.number);
    assign trace_scalar_data_o[c]     = `CORE.scalar_write.data;

    store_t            store_q[1:3];
    logic [15:0][31:0] addresses_q[1:2];

    always_ff @(posedge clk_i) begin
      automatic logic shared = `CORE.memory_unit.head.step.access.space == SHARED;
      automatic logic storing = !rst_i && `CORE.memory_unit.pass.finishes &&
                                writes(`CORE.memory_unit.head.step.access.kind);

      store_q <= '{
        {storing, shared, `CORE.memory_unit.head.step.ends_instruction,
         `CORE.memory_unit.atomic, `CORE.memory_unit.head.banks},
        store_q[1], store_q[2]};
      if (storing)
        for (int bank = 0; bank < BANKS; bank++)
          addresses_q[1][bank] <= 32'(4 * bank) + ((shared
              ? 32'(`CORE.memory_unit.rows[bank]) : `CORE.memory_unit.head.value) << LINE_SHIFT);
      if (store_q[1].valid) addresses_q[2] <= addresses_q[1];
      if (store_q[2].valid) trace_store_addresses_o[c] <= addresses_q[2];
    end

    assign trace_store_o[c]        = store_q[3].valid;
    assign trace_store_shared_o[c] = store_q[3].shared;
    assign trace_store_last_o[c]   = store_q[3].last;
    assign trace_store_mask_o[c]   = 16'(store_q[3].banks);
    assign trace_store_data_o[c]   = store_q[3].atomic ? {16{`CORE.memory_unit.atomic_data}}
                                                       : 512'(`CORE.memory_unit.crossed);

    for (genvar i = 0; i < 2 * LANES; i++) begin : g_vectors
      final
        for (int entry = 0; entry < REGISTERS * BEATS / 2; entry++)
          list_word(c, VECTORS, entry * 2 * LANES + i,
                    `CORE.vector_registers.g_bank[i/LANES].g_lane[i%LANES].ram.contents[entry]);
    end
    final
      for (int i = 0; i < WARPS * 32; i++)
        list_word(c, SCALARS, i, `CORE.issue_stage.scalar_registers.contents[i]);
    for (genvar bank = 0; bank < BANKS; bank++) begin : g_shared
      final
        for (int row = 0; row < SHARED_ROWS; row++)
          list_word(c, SHARED_WORDS, row * BANKS + bank,
                    `CORE.memory_unit.data_banks.g_bank[bank].ram.contents[row]);
    end
  end

`undef CORE
endmodule
