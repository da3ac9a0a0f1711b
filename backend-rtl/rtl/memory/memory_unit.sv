// Loads, stores, atomics, shuffles, special functions and the way to and from the texture unit: all
// that moves data between lanes.
//
//   address_stage - coalescer -+- descriptor_unit -+- cache_tags - step queue - step_sequencer
//                              +- bank_router -----+       |                          |
//                                                    line_fetcher --- data_banks - exchange
//                                                                                     |
//                                                                                store_queue
//
// All but texture instructions stay in order. Tags are looked up long before the data is touched,
// and the step queue between the two covers memory's latency, so a miss blocks neither its warp nor
// later misses.
module memory_unit
  import heddle_config_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import texture_pkg::*;
(
  input  logic            clk_i, rst_i,
  input  logic            phase_i,
  // verilator lint_off UNUSEDSIGNAL
  input  dispatch_t       dispatch_i,
  // verilator lint_on UNUSEDSIGNAL
  input  bind_t           bind_i,
  input  quad_write_t     quad_write_i,
  input  logic            invalidate_data_i, invalidate_descriptors_i,
  output logic            busy_o,  // with writes or with emptying the cache

  input  logic            valid_i,
  input  issued_t         issued_i,
  output logic            room_o, full_o,
  output warp_event_t     addresses_read_o, done_o,
  output ticket_t         addresses_ticket_o,

  output vector_address_t read_o[3],
  input  lane_words_t     read_data_i[2][3],
  output vector_address_t write_o,
  output lane_set_t       write_mask_o,
  output lane_words_t     write_data_o,
  input  logic            compare_in_4_i,
  output logic            scalar_in_3_o,
  output scalar_write_t   scalar_o,

  output bus_read_t       descriptor_read_o, line_read_o, texel_read_o,
  input  logic            descriptor_grant_i, descriptor_answer_i, line_grant_i, line_answer_i,
  // verilator lint_off UNUSEDSIGNAL
  input  logic            texel_grant_i, texel_answer_i, others_wrote_i,
  // verilator lint_on UNUSEDSIGNAL
  input  bus_data_t       answer_data_i,
  output bus_write_t      store_o,
  input  logic            store_ready_i,

  output logic            stepped_o, missed_o, texel_missed_o, out_of_bounds_o,
  output logic            cache_lookup_o, descriptor_lookup_o, texel_lookup_o, bank_conflict_o
);
  // From instructions to steps

  logic              beat_valid, beat_ready, step_valid, stall, descriptor_stall, queues_full_q;
  step_t             beat, step;
  resource_t         beat_resource, resource;
  place_t            beat_places[LANES], places[LANES], leader_place;
  descriptor_index_t beat_indices[LANES];
  port_t             leader_lane;
  logic [4:0]        leader;  // in the warp
  logic              texture_room;
  // verilator lint_off UNUSEDSIGNAL
  operand_part_t     operand_part;
  word_t             operand_words[LANES];
  lane_set_t         operand_lanes;
  texture_request_t  texture_request;
  descriptor_name_t  image_name;
  // verilator lint_on UNUSEDSIGNAL

  assign stall  = descriptor_stall || queues_full_q;
  assign leader = 5'(int'(step.beat) * LANES) | (5'(leader_lane) & 5'(LANES - 1));

  address_stage address_stage (
    .clk_i, .rst_i, .phase_i, .valid_i, .issued_i, .room_o, .full_o,
    .offset_read_o(read_o[0]), .offset_data_i('{read_data_i[0][0], read_data_i[1][0]}),
    .index_read_o(read_o[1]), .index_data_i('{read_data_i[0][1], read_data_i[1][1]}),
    .read_done_o(addresses_read_o), .read_ticket_o(addresses_ticket_o),
    .valid_o(beat_valid), .ready_i(beat_ready), .beat_o(beat), .resource_o(beat_resource),
    .places_o(beat_places), .indices_o(beat_indices), .texture_room_i(texture_room),
    .part_o(operand_part), .words_o(operand_words), .active_o(operand_lanes),
    .texture_o(texture_request), .image_o(image_name));

  coalescer coalescer (
    .clk_i, .rst_i, .valid_i(beat_valid), .ready_o(beat_ready), .beat_i(beat),
    .resource_i(beat_resource), .places_i(beat_places), .indices_i(beat_indices), .stall_i(stall),
    .valid_o(step_valid), .step_o(step), .resource_o(resource), .leader_place_o(leader_place),
    .leader_lane_o(leader_lane), .places_o(places));

  // Placing a step

  logic                    routed_valid;
  step_t                   routed;
  routes_t                 routes;
  bank_set_t               used_banks, inside_banks, banks;
  shared_row_t [BANKS-1:0] shared_rows;
  shared_row_t             shared_base;
  line_t                   line;
  word_t                   size;
  logic [1:0]              fetches;
  descriptor_name_t        fetch_names[2];
  // verilator lint_off UNUSEDSIGNAL
  logic [1:0]              fetched;
  // verilator lint_on UNUSEDSIGNAL
  logic                    fetched_null;

  bank_router bank_router (
    .clk_i, .rst_i, .stall_i(stall), .shared_rows_i(dispatch_i.shared_rows), .valid_i(step_valid),
    .step_i(step), .places_i(places), .leader_bank_i(leader_place.bank),
    .leader_lane_i(leader_lane), .shared_base_i(resource.shared_base), .valid_o(routed_valid),
    .step_o(routed), .routes_o(routes), .banks_o(used_banks), .rows_o(shared_rows),
    .shared_base_o(shared_base));

  if (DESCRIPTOR_UNIT != 0) begin : g_descriptors
    descriptor_unit descriptor_unit (
      .clk_i, .rst_i, .quad_write_i, .invalidate_i(invalidate_descriptors_i),
      .scratch_i(dispatch_i.scratch), .scratch_log2_words_i(dispatch_i.scratch_log2_words),
      .stall_i(stall), .stall_o(descriptor_stall), .valid_i(step_valid && step.served != '0),
      .space_i(step.access.space), .warp_i(step.access.warp), .lane_i(leader),
      .word_i(step.access.kind == SIZE ? leader_place.bank[1:0] : 2'd1),
      .slot_i(resource.slot), .index_i(resource.index), .place_i(leader_place), .line_o(line),
      .inside_o(inside_banks), .size_o(size), .fetch_o(fetches[0]),
      .fetch_name_o(fetch_names[0]), .fetched_i(fetched[0]), .fetched_null_i(fetched_null),
      .answer_data_i, .looked_up_o(descriptor_lookup_o));

    descriptor_fetcher descriptor_fetcher (
      .clk_i, .rst_i, .bind_i, .request_i(fetches), .names_i(fetch_names), .done_o(fetched),
      .null_o(fetched_null), .read_o(descriptor_read_o), .read_grant_i(descriptor_grant_i),
      .answer_i(descriptor_answer_i));
  end else begin : g_addresses
    line_locator line_locator (
      .clk_i, .scratch_i(dispatch_i.scratch), .scratch_log2_words_i(dispatch_i.scratch_log2_words),
      .stall_i(stall), .space_i(step.access.space), .warp_i(step.access.warp), .lane_i(leader),
      .place_i(leader_place), .line_o(line), .inside_o(inside_banks));

    assign {descriptor_stall, descriptor_lookup_o, descriptor_read_o, size} = '0;
    assign {fetches[0], fetch_names[0], fetched, fetched_null}              = '0;

    logic unused;
    assign unused = ^{bind_i, quad_write_i, invalidate_descriptors_i, descriptor_grant_i,
                      descriptor_answer_i, resource, fetches, fetch_names[0], fetch_names[1],
                      fetched_null};
  end

  logic         cached, hit, invalidating, miss_room, written, writes_pending, fill_valid, fill;
  logic [1:0]   looking_up_q;
  row_t         cache_row;
  bank_words_t  fill_data;
  placed_step_t reading_q, lookup_q, placed;

  assign banks  = used_banks & inside_banks;
  assign cached = routed_valid && in_memory(routed.access.space) && routed.access.kind != SIZE &&
                  banks != '0;
  assign busy_o = invalidating || writes_pending;

  assign bank_conflict_o = routed_valid && routed.access.space == SHARED &&
                           routed.access.kind != ATOMIC && !routed.starts_beat;

  cache_tags cache_tags (
    .clk_i, .rst_i, .invalidate_i(invalidate_data_i), .invalidating_o(invalidating),
    .valid_i(cached), .allocate_i(routed.access.kind != STORE), .line_i(line), .hit_o(hit),
    .miss_o(missed_o), .row_o(cache_row), .looked_up_o(cache_lookup_o));

  line_fetcher line_fetcher (
    .clk_i, .rst_i, .line_i(line), .write_i(cached && writes(routed.access.kind)),
    .miss_i(missed_o), .room_o(miss_room), .written_i(written), .writes_pending_o(writes_pending),
    .read_o(line_read_o), .read_grant_i(line_grant_i), .answer_i(line_answer_i), .answer_data_i,
    .fill_valid_o(fill_valid), .fill_o(fill_data), .fill_taken_i(fill));

  logic [$clog2(STEPS_IN_FLIGHT):0] steps;

  always_ff @(posedge clk_i) begin
    looking_up_q <= rst_i ? '0 : {looking_up_q[0], routed_valid};
    if (looking_up_q[0]) lookup_q <= reading_q;
    if (routed_valid)
      reading_q <= '{
        value: DESCRIPTOR_UNIT != 0 && routed.access.kind == SIZE ? size : 32'(line),
        routes: routes, banks: banks,
        rows: shared_rows, base_row: row_t'(shared_base), on_chip: routed.access.space == SHARED,
        miss: 1'b0, step: routed};
    out_of_bounds_o <= routed_valid && routed.access.space == BUFFER &&
                       routed.access.kind != SIZE && banks != used_banks;
    queues_full_q <= !miss_room || int'(steps) >= STEPS_IN_FLIGHT - 5;
  end

  always_comb begin
    placed = lookup_q;
    if (!lookup_q.on_chip)
      {placed.base_row, placed.on_chip, placed.miss} = {cache_row, hit || missed_o, missed_o};
  end

  // Textures

  result_offer_t offer;
  word_t         texture_data[PART_LANES];
  lane_set_t     texture_lanes;
  logic          take, repeats;
  // verilator lint_off UNUSEDSIGNAL
  logic          claim;
  // verilator lint_on UNUSEDSIGNAL

  if (TEXTURE != 0) begin : g_texture
    texture_unit texture_unit (
      .clk_i, .rst_i, .dispatch_i(invalidate_descriptors_i),
      .memory_changed_i(invalidate_data_i || written || (CORES > 1 && others_wrote_i)),
      .part_i(operand_part), .words_i(operand_words), .active_i(operand_lanes),
      .request_i(texture_request), .image_i(image_name), .room_o(texture_room),
      .fetch_o(fetches[1]), .fetch_name_o(fetch_names[1]), .fetched_i(fetched[1]),
      .fetched_null_i(fetched_null),
      .read_o(texel_read_o), .read_grant_i(texel_grant_i), .answer_i(texel_answer_i),
      .answer_data_i, .offer_o(offer), .claim_i(claim), .take_i(take), .words_o(texture_data),
      .lanes_o(texture_lanes), .missed_o(texel_missed_o), .looked_up_o(texel_lookup_o));
  end else begin : g_no_texture
    assign {texture_room, fetches[1], fetch_names[1], texel_read_o} = '0;
    assign {offer, texture_lanes, texel_missed_o, texel_lookup_o}   = '0;
    assign texture_data                                             = '{default: '0};
  end

  // Moving its data

  logic         oldest_valid, pop, store_room, atomic, may_read;
  placed_step_t oldest, head;
  pass_t        pass;
  row_t         rows[BANKS];
  bank_set_t    banks_in_use, written_banks;
  bank_words_t  bank_data;
  port_words_t  crossed;
  word_t        atomic_data;

  fifo #(.WIDTH($bits(placed_step_t)), .DEPTH(STEPS_IN_FLIGHT), .BLOCK(1'b1)) step_queue (
    .clk_i, .rst_i, .push_i(looking_up_q[1]), .data_i(placed), .pop_i(pop), .valid_o(oldest_valid),
    .data_o(oldest), .count_o(steps));

  step_sequencer step_sequencer (
    .clk_i, .rst_i, .phase_i, .valid_i(oldest_valid), .step_i(oldest), .pop_o(pop),
    .fill_valid_i(fill_valid), .banks_in_use_i(banks_in_use), .store_room_i(store_room),
    .scalar_port_taken_i(compare_in_4_i), .head_o(head), .rows_o(rows), .fill_o(fill),
    .pass_o(pass), .may_read_o(may_read), .read_o(read_o[2]), .offer_i(offer), .take_o(take),
    .claim_o(claim), .repeats_o(repeats));

  assign atomic        = head.step.access.kind == ATOMIC;
  assign written_banks = pass.finishes && writes(head.step.access.kind) ? head.banks : '0;
  assign write_data_o  = crossed[LANES-1:0];
  assign stepped_o     = pass.finishes;

  data_banks data_banks (
    .clk_i, .rst_i, .rows_i(rows), .read_i(may_read), .data_o(bank_data), .fill_i(fill),
    .may_write_i(writes(head.step.access.kind)),
    .fill_data_i(fill_data), .write_i(head.on_chip ? written_banks : '0), .atomic_i(atomic),
    .in_use_o(banks_in_use), .store_data_i(crossed[BANKS-1:0]), .atomic_data_i(atomic_data));

  exchange exchange (
    .clk_i, .rst_i, .phase_i, .pass_i(pass), .head_i(head),
    .register_data_i('{read_data_i[0][2], read_data_i[1][2]}), .bank_data_i(bank_data),
    .samples_i(take), .repeats_i(repeats), .texture_data_i(texture_data),
    .texture_lanes_i(texture_lanes),
    .crossed_o(crossed), .atomic_o(atomic_data), .write_o, .write_mask_o, .scalar_o,
    .scalar_in_3_o, .done_o);

  store_queue store_queue (
    .clk_i, .rst_i, .banks_i(in_memory(head.step.access.space) ? written_banks : '0),
    .line_i(line_t'(head.value)), .atomic_i(atomic), .room_o(store_room),
    .store_data_i(crossed[BANKS-1:0]), .atomic_data_i(atomic_data), .write_o(store_o),
    .write_ready_i(store_ready_i), .written_o(written));
endmodule
