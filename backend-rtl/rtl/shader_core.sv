// One core: it runs the workgroups that it is dealt, with its own registers, shared memory and
// caches. heddle_core has CORES of them.
module shader_core
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
(
  input  logic                clk_i, rst_i,
  input  word_t               clock_i,

  input  dispatch_t           dispatch_i,
  input  bind_t               bind_i,
  input  logic                new_program_i, invalidate_i, new_submit_i, start_i,  // pulses
  output logic                busy_o,

  // See group_dealer.
  input  logic                groups_remain_i, dealt_i,
  input  group_t              group_i,
  output logic                asking_o, launching_o, group_launched_o,

  input  fragments_t          fragments_i,
  input  quad_write_t         quad_write_i,
  output logic                launched_o,  // a warp
  output warp_set_t           live_o,

  output bus_read_t           reads_o[CORE_READERS],
  input  core_readers_t       grants_i, answers_i,
  input  bus_data_t           answer_data_i,
  output bus_write_t          store_o,
  input  logic                store_ready_i,

  // See coherence_gate.
  input  logic                others_wrote_i, token_contested_i, token_granted_i,
  output logic                token_wanted_o, token_returned_o,

  output logic [COUNTERS-1:0] events_o,
  output logic [4:0]          active_lanes_o
);
  // Which register bank is whose: see vector_registers.
  logic phase_q;
  always_ff @(posedge clk_i) phase_q <= !rst_i && !phase_q;

  launch_t             launch;
  warp_set_t           at_barrier, released, parked;
  logic                code_busy, memory_busy, stepped, missed, texel_missed, out_of_bounds;
  logic                cache_lookup, descriptor_lookup, texel_lookup, bank_conflict;
  logic                refused, closed, refresh;
  logic [COUNTERS-1:0] cycle_use;

  assign busy_o     = live_o != '0 || code_busy || memory_busy;
  assign launched_o = launch.valid;

  launcher launcher (
    .clk_i, .rst_i, .start_i, .dispatch_i, .groups_remain_i, .group_i, .asking_o, .dealt_i,
    .launching_o, .group_launched_o, .live_i(live_o), .at_barrier_i(at_barrier), .fragments_i,
    .launch_o(launch), .release_o(released));

  // Issue

  warp_event_t   fetch, vector_done, memory_done, addresses_read, newest_addresses_read;
  warp_event_t   pc_write, exec_write;
  ticket_t       addresses_ticket;
  pc_t           fetch_pc, new_pc;
  word_t         new_exec;
  fetched_t      fetched;
  issued_t       issued, executing;
  scalar_write_t scalar_result, compare_result, load_result, scalar_write;
  logic          fetch_first, decode_lanes, hit, issue, refilling, memory_room, memory_full;
  logic          scalar_valid, vector_valid, memory_valid, memory_valid_q;
  logic          compare_in_4, compare_in_3, load_in_3;

  warp_scheduler warp_scheduler (
    .clk_i, .rst_i, .phase_i(phase_q), .launch_i({launch.valid, launch.warp}),
    .release_i(released), .live_o, .at_barrier_o(at_barrier), .fetch_o(fetch),
    .fetch_first_o(fetch_first), .decode_lanes_o(decode_lanes), .decode_i(fetched),
    .decode_hit_i(hit), .issue_i(issue), .refilling_i(refilling),
    .memory_room_i(memory_room && !closed), .parked_i(parked), .vector_done_i(vector_done),
    .memory_done_i(memory_done), .addresses_read_i(newest_addresses_read),
    .cycle_use_o(cycle_use));

  instruction_cache instruction_cache (
    .clk_i, .rst_i, .new_program_i, .invalidate_i(invalidate_i || new_submit_i),
    .code_i(dispatch_i.code), .busy_o(code_busy), .fetch_i(fetch),
    .pc_i(fetch_pc), .fetched_o(fetched), .hit_o(hit), .issue_i(issue), .refilling_o(refilling),
    .read_o(reads_o[READER_CODE]), .read_grant_i(grants_i[READER_CODE]),
    .answer_i(answers_i[READER_CODE]), .answer_data_i);

  // The three units announce their scalar writes ahead, and never make two at once.
  assign scalar_write = compare_result.valid ? compare_result
                      : load_result.valid    ? load_result : scalar_result;

  issue_stage issue_stage (
    .bind_i,
    .clk_i, .rst_i, .dispatch_i, .launch_i(launch), .clock_i,
    .fetch_i(fetch), .fetch_first_i(fetch_first), .fetch_pc_o(fetch_pc), .decode_i(fetched),
    .decode_hit_i(hit), .decode_lanes_i(decode_lanes), .memory_full_i(memory_full),
    .refused_i(refused), .scalar_port_taken_i(compare_in_3 || load_in_3), .issue_o(issue),
    .scalar_valid_o(scalar_valid), .vector_valid_o(vector_valid), .memory_valid_o(memory_valid),
    .issued_o(issued), .pc_write_i(pc_write), .exec_write_i(exec_write), .pc_i(new_pc),
    .exec_i(new_exec), .scalar_write_i(scalar_write), .addresses_read_i(addresses_read),
    .addresses_ticket_i(addresses_ticket), .newest_addresses_read_o(newest_addresses_read));

  // Execution

  vector_address_t lane_reads[3], memory_reads[3], lane_write, memory_write;
  lane_words_t     register_data[2][3], lane_data, memory_data;
  lane_set_t       lane_mask, memory_mask;

  scalar_unit scalar_unit (
    .clk_i, .rst_i, .any_valid_i(scalar_valid || vector_valid || memory_valid),
    .scalar_valid_i(scalar_valid), .issued_i(issued), .executing_o(executing),
    .pc_write_o(pc_write), .exec_write_o(exec_write), .pc_o(new_pc), .exec_o(new_exec),
    .write_o(scalar_result));

  vector_registers vector_registers (
    .clk_i, .phase_i(phase_q), .lane_read_i(lane_reads), .memory_read_i(memory_reads),
    .data_o(register_data), .lane_write_i(lane_write), .memory_write_i(memory_write),
    .lane_mask_i(lane_mask), .memory_mask_i(memory_mask), .lane_data_i(lane_data),
    .memory_data_i(memory_data));

  vector_unit vector_unit (
    .clk_i, .rst_i, .valid_i(vector_valid), .issued_i(issued), .read_o(lane_reads),
    .read_data_i(register_data), .write_o(lane_write), .write_mask_o(lane_mask),
    .write_data_o(lane_data), .compare_o(compare_result), .compare_in_4_o(compare_in_4),
    .compare_in_3_o(compare_in_3), .done_o(vector_done), .active_lanes_o);

  always_ff @(posedge clk_i) memory_valid_q <= !rst_i && memory_valid;

  memory_unit memory_unit (
    .clk_i, .rst_i, .phase_i(phase_q), .dispatch_i, .bind_i, .quad_write_i, .others_wrote_i,
    .invalidate_data_i(invalidate_i || refresh), .invalidate_descriptors_i(start_i),
    .busy_o(memory_busy), .valid_i(memory_valid_q), .issued_i(executing), .room_o(memory_room),
    .full_o(memory_full), .addresses_read_o(addresses_read), .done_o(memory_done),
    .addresses_ticket_o(addresses_ticket), .read_o(memory_reads), .read_data_i(register_data),
    .write_o(memory_write), .write_mask_o(memory_mask), .write_data_o(memory_data),
    .compare_in_4_i(compare_in_4), .scalar_in_3_o(load_in_3), .scalar_o(load_result),
    .descriptor_read_o(reads_o[READER_DESCRIPTORS]),
    .descriptor_grant_i(grants_i[READER_DESCRIPTORS]),
    .descriptor_answer_i(answers_i[READER_DESCRIPTORS]), .line_read_o(reads_o[READER_LINES]),
    .line_grant_i(grants_i[READER_LINES]), .line_answer_i(answers_i[READER_LINES]),
    .texel_read_o(reads_o[READER_CORE_TEXELS]), .texel_grant_i(grants_i[READER_CORE_TEXELS]),
    .texel_answer_i(answers_i[READER_CORE_TEXELS]), .texel_missed_o(texel_missed),
    .answer_data_i, .store_o, .store_ready_i,
    .stepped_o(stepped), .missed_o(missed), .out_of_bounds_o(out_of_bounds),
    .cache_lookup_o(cache_lookup), .descriptor_lookup_o(descriptor_lookup),
    .texel_lookup_o(texel_lookup), .bank_conflict_o(bank_conflict));

  // Keeping the data cache in step with the other cores'

  if (CORES > 1) begin : g_coherence
    coherence_gate coherence_gate (
      .clk_i, .rst_i, .start_i, .others_wrote_i, .wanted_o(token_wanted_o),
      .contested_i(token_contested_i), .granted_i(token_granted_i), .returned_o(token_returned_o),
      .fetch_i(fetch), .hit_i(hit), .to_memory_i(fetched.unit == UNIT_MEMORY),
      .synchronizes_i(fetched.needs_token), .issue_i(issue), .refused_o(refused),
      .closed_o(closed), .parked_o(parked), .memory_room_i(memory_room),
      .memory_done_i(memory_done.valid), .memory_busy_i(memory_busy), .missed_i(missed),
      .invalidated_i(invalidate_i), .invalidate_o(refresh));
  end else begin : g_alone
    logic unused_token;
    assign unused_token = token_contested_i ^ token_granted_i;
    assign {token_wanted_o, token_returned_o, refused, closed, parked, refresh} = '0;
  end

  always_comb begin
    events_o                             = cycle_use;
    events_o[COUNTER_MEMORY_STEPS]       = stepped;
    events_o[COUNTER_OUT_OF_BOUNDS]      = out_of_bounds;
    events_o[COUNTER_CACHE_MISSES]       = missed;
    events_o[COUNTER_TEXEL_MISSES]       = texel_missed;
    events_o[COUNTER_CACHE_LOOKUPS]      = cache_lookup;
    events_o[COUNTER_DESCRIPTOR_LOOKUPS] = descriptor_lookup;
    events_o[COUNTER_TEXEL_LOOKUPS]      = texel_lookup;
    events_o[COUNTER_BANK_CONFLICTS]     = bank_conflict;
  end
endmodule
