// The GPU: one core behind one memory port. docs/architecture.md describes it.
// Contract: start_i, while busy_o is low, runs the commands at commands_i. A bus transfer happens
// on an edge where valid and ready are both high. Each read is answered once, in order, and sees
// all earlier writes. Reset is synchronous and lasts four cycles; it must drop reads in flight.
module heddle_core
  import heddle_config_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
(
  input  logic         clk_i, rst_i,
  input  logic         start_i,
  input  logic [31:0]  commands_i,
  output logic         busy_o,

  output logic         bus_valid_o,
  input  logic         bus_ready_i,
  output logic         bus_write_o,
  output logic [27:0]  bus_address_o,  // in units of 16 bytes
  output logic [127:0] bus_data_o,
  output logic [15:0]  bus_mask_o,     // the bytes to write
  input  logic         bus_response_i,
  input  logic [127:0] bus_data_i
);
  // Which register bank is whose: see vector_registers.
  logic phase_q;
  always_ff @(posedge clk_i) phase_q <= !rst_i && !phase_q;

  // The bus

  bus_read_t          reads[READERS];
  logic [READERS-1:0] grants, answers;
  bus_data_t          answer_data;
  bus_write_t         store, command_write;
  logic               write_ready;

  bus_arbiter bus_arbiter (
    .store_i(store), .command_write_i(command_write), .write_ready_o(write_ready), .read_i(reads),
    .read_grant_o(grants), .answer_o(answers), .answer_data_o(answer_data), .*);

  // Commands and workgroups

  dispatch_t                   dispatch;
  bind_t                       binding;
  launch_t                     launch;
  raster_t                     raster;
  fragments_t                  fragments;
  quad_write_t                 quad_write;
  logic                        rasterize, raster_busy, code_busy, waiting_for_order, texel_missed;
  warp_set_t                   live, at_barrier, released;
  logic                        new_program, invalidate, start_dispatch, dispatching;
  logic                        warps_busy, memory_busy, stepped, missed, out_of_bounds;
  logic                        cache_lookup, descriptor_lookup, texel_lookup, bank_conflict;
  logic [COUNTER_BITS-1:0]     clock, counter;
  counter_t                    counter_index;
  logic [COUNTERS-1:0]         cycle_use, events;
  logic [4:0]                  active_lanes;

  command_processor command_processor (
    .clk_i, .rst_i, .start_i, .commands_i(bus_address_t'(commands_i >> 4)), .busy_o,
    .dispatch_o(dispatch), .bind_o(binding), .new_program_o(new_program),
    .invalidate_o(invalidate), .launch_o(start_dispatch), .dispatching_o(dispatching),
    .raster_o(raster), .rasterize_o(rasterize), .clock_i(clock),
    .working_i(warps_busy || raster_busy || code_busy || memory_busy ||
               (bus_valid_o && bus_write_o)),
    .counter_i(counter), .counter_index_i(counter_index),
    .list_read_o(reads[READER_COMMANDS]), .list_grant_i(grants[READER_COMMANDS]),
    .list_answer_i(answers[READER_COMMANDS]), .indirect_read_o(reads[READER_INDIRECT]),
    .indirect_grant_i(grants[READER_INDIRECT]), .indirect_answer_i(answers[READER_INDIRECT]),
    .answer_data_i(answer_data), .write_o(command_write), .write_ready_i(write_ready));

  launcher launcher (
    .clk_i, .rst_i, .start_i(start_dispatch), .dispatch_i(dispatch), .busy_o(warps_busy),
    .live_i(live), .at_barrier_i(at_barrier), .fragments_i(fragments), .launch_o(launch),
    .release_o(released));

  if (GRAPHICS != 0) begin : g_graphics
    rasterizer rasterizer (
      .clk_i, .rst_i, .start_i(rasterize), .raster_i(raster), .warps_i(dispatch.resident_groups),
      .busy_o(raster_busy), .bin_read_o(reads[READER_BINS]), .bin_grant_i(grants[READER_BINS]),
      .bin_answer_i(answers[READER_BINS]), .edge_read_o(reads[READER_EDGES]),
      .edge_grant_i(grants[READER_EDGES]), .edge_answer_i(answers[READER_EDGES]),
      .answer_data_i(answer_data), .quad_write_o(quad_write), .fragments_o(fragments),
      .launched_i(launch.valid), .live_i(live), .waiting_o(waiting_for_order));
  end else begin : g_no_graphics
    logic unused_raster;
    assign unused_raster = ^{raster, rasterize};
    assign {raster_busy, waiting_for_order, fragments, quad_write} = '0;
    assign {reads[READER_BINS], reads[READER_EDGES]}               = '0;
  end

  always_comb begin
    events                            = cycle_use;
    events[COUNTER_MEMORY_STEPS]      = stepped;
    events[COUNTER_OUT_OF_BOUNDS]     = out_of_bounds;
    events[COUNTER_CACHE_MISSES]      = missed;
    events[COUNTER_DESCRIPTOR_MISSES] = grants[READER_DESCRIPTORS];
    events[COUNTER_BUS_READS]         = grants != '0;
    events[COUNTER_BUS_WRITES]        = store.valid && write_ready;
    events[COUNTER_QUADS]             = quad_write.valid;
    events[COUNTER_ORDER_STALLS]      = waiting_for_order;
    events[COUNTER_TEXEL_MISSES]      = texel_missed;

    events[COUNTER_CACHE_LOOKUPS]      = cache_lookup;
    events[COUNTER_DESCRIPTOR_LOOKUPS] = descriptor_lookup;
    events[COUNTER_TEXEL_LOOKUPS]      = texel_lookup;
    events[COUNTER_BANK_CONFLICTS]     = bank_conflict;
  end

  counters counters (
    .clk_i, .rst_i, .enable_i(dispatching), .events_i(events), .active_lanes_i(active_lanes),
    .clock_o(clock), .total_o(counter), .index_o(counter_index));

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
    .release_i(released), .live_o(live), .at_barrier_o(at_barrier), .fetch_o(fetch),
    .fetch_first_o(fetch_first), .decode_lanes_o(decode_lanes), .decode_i(fetched),
    .decode_hit_i(hit), .issue_i(issue), .refilling_i(refilling), .memory_room_i(memory_room),
    .vector_done_i(vector_done), .memory_done_i(memory_done),
    .addresses_read_i(newest_addresses_read), .cycle_use_o(cycle_use));

  instruction_cache instruction_cache (
    .clk_i, .rst_i, .new_program_i(new_program), .invalidate_i(invalidate || start_i),
    .code_i(dispatch.code), .busy_o(code_busy), .fetch_i(fetch),
    .pc_i(fetch_pc), .fetched_o(fetched), .hit_o(hit), .issue_i(issue), .refilling_o(refilling),
    .read_o(reads[READER_CODE]), .read_grant_i(grants[READER_CODE]),
    .answer_i(answers[READER_CODE]), .answer_data_i(answer_data));

  // The three units announce their scalar writes ahead, and never make two at once.
  assign scalar_write = compare_result.valid ? compare_result
                      : load_result.valid    ? load_result : scalar_result;

  issue_stage issue_stage (
    .clk_i, .rst_i, .dispatch_i(dispatch), .launch_i(launch), .clock_i(clock[31:0]),
    .fetch_i(fetch), .fetch_first_i(fetch_first), .fetch_pc_o(fetch_pc), .decode_i(fetched),
    .decode_hit_i(hit), .decode_lanes_i(decode_lanes), .memory_full_i(memory_full),
    .scalar_port_taken_i(compare_in_3 || load_in_3), .issue_o(issue),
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
    .compare_in_3_o(compare_in_3), .done_o(vector_done), .active_lanes_o(active_lanes));

  always_ff @(posedge clk_i) memory_valid_q <= !rst_i && memory_valid;

  memory_unit memory_unit (
    .clk_i, .rst_i, .phase_i(phase_q), .dispatch_i(dispatch), .bind_i(binding),
    .quad_write_i(quad_write),
    .invalidate_data_i(invalidate), .invalidate_descriptors_i(start_dispatch),
    .busy_o(memory_busy), .valid_i(memory_valid_q), .issued_i(executing), .room_o(memory_room),
    .full_o(memory_full), .addresses_read_o(addresses_read), .done_o(memory_done),
    .addresses_ticket_o(addresses_ticket), .read_o(memory_reads), .read_data_i(register_data),
    .write_o(memory_write), .write_mask_o(memory_mask), .write_data_o(memory_data),
    .compare_in_4_i(compare_in_4), .scalar_in_3_o(load_in_3), .scalar_o(load_result),
    .descriptor_read_o(reads[READER_DESCRIPTORS]), .descriptor_grant_i(grants[READER_DESCRIPTORS]),
    .descriptor_answer_i(answers[READER_DESCRIPTORS]), .line_read_o(reads[READER_LINES]),
    .line_grant_i(grants[READER_LINES]), .line_answer_i(answers[READER_LINES]),
    .texel_read_o(reads[READER_TEXELS]), .texel_grant_i(grants[READER_TEXELS]),
    .texel_answer_i(answers[READER_TEXELS]), .texel_missed_o(texel_missed),
    .answer_data_i(answer_data), .store_o(store), .store_ready_i(write_ready),
    .stepped_o(stepped), .missed_o(missed), .out_of_bounds_o(out_of_bounds),
    .cache_lookup_o(cache_lookup), .descriptor_lookup_o(descriptor_lookup),
    .texel_lookup_o(texel_lookup), .bank_conflict_o(bank_conflict));
endmodule
