// The GPU: CORES shader cores behind one memory port. docs/architecture.md describes it.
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
  // The bus

  bus_read_t          reads[READERS], core_reads[CORES][CORE_READERS];
  logic [READERS-1:0] grants, answers;
  core_readers_t      core_grants[CORES], core_answers[CORES];
  bus_data_t          answer_data;
  bus_write_t         store, core_stores[CORES], command_write;
  logic               write_ready;
  core_set_t          store_ready, others_wrote;

  bus_arbiter bus_arbiter (
    .store_i(store), .command_write_i(command_write), .write_ready_o(write_ready), .read_i(reads),
    .read_grant_o(grants), .answer_o(answers), .answer_data_o(answer_data), .*);

  bus_read_t     merged_reads[CORE_READERS];
  core_readers_t merged_grants, merged_answers;

  for (genvar r = 0; r < CORE_READERS; r++) begin : g_readers
    localparam int READER = r == READER_CORE_TEXELS ? READER_TEXELS : r;
    assign reads[READER]     = merged_reads[r];
    assign merged_grants[r]  = grants[READER];
    assign merged_answers[r] = answers[READER];
  end

  core_set_t token_wanted, token_returned, token_granted;

  if (CORES > 1) begin : g_several
    bus_merger bus_merger (
      .clk_i, .rst_i, .reads_i(core_reads), .grants_o(core_grants), .answers_o(core_answers),
      .stores_i(core_stores), .store_ready_o(store_ready), .others_wrote_o(others_wrote),
      .reads_o(merged_reads), .grants_i(merged_grants), .answers_i(merged_answers),
      .store_o(store), .store_ready_i(write_ready));
    token_keeper token_keeper (
      .clk_i, .rst_i, .wanted_i(token_wanted), .returned_i(token_returned),
      .granted_o(token_granted));
  end else begin : g_one
    logic unused_token;
    assign unused_token                  = ^token_returned;
    assign merged_reads                  = core_reads[0];
    assign core_grants[0]                = merged_grants;
    assign core_answers[0]               = merged_answers;
    assign store                         = core_stores[0];
    assign store_ready                   = write_ready;
    assign {others_wrote, token_granted} = '0;
  end

  // Commands and workgroups

  dispatch_t               dispatch;
  bind_t                   binding;
  raster_t                 raster;
  fragments_t              fragments;
  quad_write_t             quad_write;
  group_t                  group;
  logic                    rasterize, raster_busy, waiting_for_order, groups_remain;
  logic                    new_program, invalidate, start_dispatch, dispatching;
  core_set_t               cores_busy, asking, dealt, launching, group_launched;
  logic [COUNTER_BITS-1:0] clock, counter;
  counter_t                counter_index;
  // verilator lint_off UNUSEDSIGNAL
  core_set_t               launched;
  warp_set_t               live[CORES];
  // verilator lint_on UNUSEDSIGNAL

  command_processor command_processor (
    .clk_i, .rst_i, .start_i, .commands_i(bus_address_t'(commands_i >> 4)), .busy_o,
    .dispatch_o(dispatch), .bind_o(binding), .new_program_o(new_program),
    .invalidate_o(invalidate), .launch_o(start_dispatch), .dispatching_o(dispatching),
    .raster_o(raster), .rasterize_o(rasterize), .clock_i(clock),
    .working_i(groups_remain || cores_busy != '0 || raster_busy || (bus_valid_o && bus_write_o)),
    .counter_i(counter), .counter_index_i(counter_index),
    .list_read_o(reads[READER_COMMANDS]), .list_grant_i(grants[READER_COMMANDS]),
    .list_answer_i(answers[READER_COMMANDS]), .indirect_read_o(reads[READER_INDIRECT]),
    .indirect_grant_i(grants[READER_INDIRECT]), .indirect_answer_i(answers[READER_INDIRECT]),
    .answer_data_i(answer_data), .write_o(command_write), .write_ready_i(write_ready));

  group_dealer group_dealer (
    .clk_i, .rst_i, .start_i(start_dispatch), .base_i(dispatch.group_base),
    .count_i(dispatch.group_count), .remaining_o(groups_remain), .group_o(group), .asking_i(asking),
    .dealt_o(dealt), .launching_i(launching), .launched_i(group_launched != '0));

  // Fragments run on core 0, where the programs that load and store their tile do.
  if (GRAPHICS != 0) begin : g_graphics
    rasterizer rasterizer (
      .clk_i, .rst_i, .start_i(rasterize), .raster_i(raster), .warps_i(dispatch.resident_groups),
      .busy_o(raster_busy), .bin_read_o(reads[READER_BINS]), .bin_grant_i(grants[READER_BINS]),
      .bin_answer_i(answers[READER_BINS]), .edge_read_o(reads[READER_EDGES]),
      .edge_grant_i(grants[READER_EDGES]), .edge_answer_i(answers[READER_EDGES]),
      .answer_data_i(answer_data), .quad_write_o(quad_write), .fragments_o(fragments),
      .launched_i(launched[0]), .live_i(live[0]), .waiting_o(waiting_for_order));
  end else begin : g_no_graphics
    logic unused_raster;
    assign unused_raster = ^{raster, rasterize};
    assign {raster_busy, waiting_for_order, fragments, quad_write} = '0;
    assign {reads[READER_BINS], reads[READER_EDGES]}               = '0;
  end

  // The cores, and what they count

  logic [COUNTERS-1:0] own_events, events[CORES];
  logic [4:0]          active_lanes[CORES];

  always_comb begin
    own_events                            = '0;
    own_events[COUNTER_DESCRIPTOR_MISSES] = grants[READER_DESCRIPTORS];
    own_events[COUNTER_BUS_READS]         = grants != '0;
    own_events[COUNTER_BUS_WRITES]        = store.valid && write_ready;
    own_events[COUNTER_QUADS]             = quad_write.valid;
    own_events[COUNTER_ORDER_STALLS]      = waiting_for_order;
  end

  for (genvar c = 0; c < CORES; c++) begin : g_cores
    logic [COUNTERS-1:0] core_events;
    dispatch_t           core_dispatch;

    // Each core's scratch memory follows that of the one before.
    always_comb begin
      core_dispatch = dispatch;
      if (c > 0) core_dispatch.scratch += line_t'(c * SCRATCH_LINES) << dispatch.scratch_log2_words;
    end

    shader_core shader_core (
      .clk_i, .rst_i, .clock_i(clock[31:0]), .dispatch_i(core_dispatch), .bind_i(binding),
      .new_program_i(new_program), .invalidate_i(invalidate), .new_submit_i(start_i),
      .start_i(start_dispatch), .busy_o(cores_busy[c]), .groups_remain_i(groups_remain),
      .group_i(group), .asking_o(asking[c]), .dealt_i(dealt[c]), .launching_o(launching[c]),
      .group_launched_o(group_launched[c]), .fragments_i(c == 0 ? fragments : '0),
      .quad_write_i(c == 0 ? quad_write : '0), .launched_o(launched[c]), .live_o(live[c]),
      .reads_o(core_reads[c]), .grants_i(core_grants[c]), .answers_i(core_answers[c]),
      .answer_data_i(answer_data), .store_o(core_stores[c]), .store_ready_i(store_ready[c]),
      .others_wrote_i(others_wrote[c]), .token_wanted_o(token_wanted[c]),
      .token_contested_i(token_wanted != '0), .token_granted_i(token_granted[c]),
      .token_returned_o(token_returned[c]), .events_o(core_events),
      .active_lanes_o(active_lanes[c]));

    assign events[c] = c == 0 ? core_events | own_events : core_events;
  end

  counters counters (
    .clk_i, .rst_i, .enable_i(dispatching), .events_i(events), .active_lanes_i(active_lanes),
    .clock_o(clock), .total_o(counter), .index_o(counter_index));
endmodule
