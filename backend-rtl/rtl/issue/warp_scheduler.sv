// Picks a warp a cycle, before its instruction is known: the previous instruction said which unit
// it needs. Vector instructions start only on even cycles, and others fill the cycles between.
//
//   cycle 0 pick | 1 fetch | 2 decode: issue or replay | 3 record, readiness | 4 pick again
module warp_scheduler
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_layout_pkg::*;
  import heddle_pkg::*;
(
  input  logic                clk_i, rst_i,
  input  logic                phase_i,
  input  warp_event_t         launch_i,
  input  warp_set_t           release_i,
  output warp_set_t           live_o, at_barrier_o,

  output warp_event_t         fetch_o,
  output logic                fetch_first_o,   // the warp has not issued since its launch
  output logic                decode_lanes_o,  // the instruction in decode may use the lanes
  input  fetched_t            decode_i,
  input  logic                decode_hit_i, issue_i,
  input  logic                refilling_i, memory_room_i,
  input  warp_set_t           parked_i,        // waiting for the token

  input  warp_event_t         vector_done_i, memory_done_i, addresses_read_i,
  output logic [COUNTERS-1:0] cycle_use_o      // one of the issued_ and stall_ counters
);
  warp_set_t fetching_q, decoding_q, decoded_q, issued, first_q;
  warp_set_t missed_q, wants_vector_q, wants_memory_q;
  warp_set_t alu_clear, memory_clear, awake, vector_ready_q, other_ready_q, queue_blocked_q;
  warp_set_t vector_grant, other_grant, picked, unparked;
  logic      lanes_free, pick_vector, fetch_lanes_q;
  beat_t     lanes_busy_q;
  logic [11:0] patience_q;
  logic      hit_q, issue_q, issued_clear;
  unit_e     next_unit_q;
  // verilator lint_off UNUSEDSIGNAL
  fetched_t  instruction_q;
  // verilator lint_on UNUSEDSIGNAL

  // The instruction leaves block RAM late, so what it means for its warp is recorded a cycle on.
  always_ff @(posedge clk_i) begin
    instruction_q <= decode_i;
    hit_q         <= decode_hit_i;
    issue_q       <= issue_i;
    // A replay teaches the scheduler the right unit.
    next_unit_q   <= issue_i ? unit_e'(field_next_unit(decode_i.word)) : decode_i.unit;
  end

  assign issued = issue_q ? decoded_q : '0;

  scoreboard scoreboard (
    .clk_i, .rst_i, .decoding_i(decoding_q), .issued_i(issued), .unit_i(instruction_q.unit),
    .wait_alu_i(field_wait_alu(instruction_q.word)),
    .wait_memory_i(field_wait_memory(instruction_q.word)),
    .wait_address_i(field_wait_address(instruction_q.word)), .vector_done_i, .memory_done_i,
    .addresses_read_i, .alu_clear_o(alu_clear), .memory_clear_o(memory_clear),
    .issued_clear_o(issued_clear));

  // The lanes read the first bank in phase 0, three cycles after the pick.
  assign lanes_free  = phase_i && lanes_busy_q == '0;
  assign pick_vector = lanes_free && vector_ready_q != '0;
  assign picked      = pick_vector ? vector_grant : other_grant;

  // Warps go in turn or oldest first; `mixed` has the first for the lanes and the second for all
  // else. Oldest first spreads the warps out, so that some compute while others wait for memory.
  // The line still moves on now and then, or a spinning warp could starve the one that it waits
  // for; but seldom, since that puts the oldest warps last.
  localparam bit VECTOR_BY_AGE = SCHEDULER == SCHEDULER_OLDEST;
  localparam bit OTHER_BY_AGE  = SCHEDULER != SCHEDULER_ROUND_ROBIN;

  round_robin #(.WIDTH(WARPS)) vector_turn (
    .clk_i, .rst_i, .request_i(vector_ready_q),
    .take_i(VECTOR_BY_AGE ? patience_q == '1 : pick_vector),
    .set_i(VECTOR_BY_AGE && launch_i.valid), .last_i(launch_i.warp), .grant_o(vector_grant));
  round_robin #(.WIDTH(WARPS)) other_turn (
    .clk_i, .rst_i, .request_i(other_ready_q),
    .take_i(OTHER_BY_AGE ? patience_q == '1 : !pick_vector && other_ready_q != '0),
    .set_i(OTHER_BY_AGE && launch_i.valid), .last_i(launch_i.warp), .grant_o(other_grant));

  always_ff @(posedge clk_i) patience_q <= rst_i || launch_i.valid ? '0 : patience_q + 1'b1;

  assign awake         = live_o & ~at_barrier_o & ~missed_q;
  assign unparked      = CORES > 1 ? ~parked_i : '1;
  assign fetch_first_o = (fetching_q & first_q) != '0;

  always_ff @(posedge clk_i) begin
    automatic warp_set_t launched = warp_set_t'(launch_i.valid) << launch_i.warp;
    automatic warp_set_t learned = hit_q ? decoded_q : '0;
    automatic warp_set_t wants_vector =
        (wants_vector_q & ~learned) | (next_unit_q == UNIT_VECTOR ? learned : '0);
    automatic warp_set_t wants_memory =
        (wants_memory_q & ~learned) | (next_unit_q == UNIT_MEMORY ? learned : '0);
    automatic logic goes_on = !issue_q ||
        (issued_clear && !instruction_q.is_end && !instruction_q.is_barrier);
    automatic warp_set_t ready = unparked & ((goes_on ? learned : '0) |
        (awake & alu_clear & memory_clear & ~(fetching_q | decoding_q | decoded_q)));
    automatic warp_set_t blocked = memory_room_i ? '0 : wants_memory;

    vector_ready_q  <= ready & ~picked & wants_vector;
    other_ready_q   <= ready & ~picked & ~wants_vector & ~blocked;
    queue_blocked_q <= ready & blocked;

    fetching_q     <= picked;
    decoding_q     <= fetching_q;
    decoded_q      <= decoding_q;
    fetch_o        <= '{valid: picked != '0, warp: warp_t'(position(32'(picked)))};
    // With two beats, no later pick can clash with a vector instruction that came unannounced.
    fetch_lanes_q  <= BEATS == 2 ? phase_i : pick_vector;
    decode_lanes_o <= fetch_lanes_q;
    if (pick_vector) lanes_busy_q <= beat_t'(BEATS - 1);
    else if (lanes_busy_q != '0) lanes_busy_q <= lanes_busy_q - 1'b1;

    wants_vector_q <= wants_vector;
    wants_memory_q <= wants_memory;
    live_o         <= (live_o & ~(instruction_q.is_end ? issued : '0)) | launched;
    first_q        <= (first_q & ~issued) | launched;
    at_barrier_o   <= (at_barrier_o & ~release_i) | (instruction_q.is_barrier ? issued : '0);
    missed_q       <= (refilling_i ? missed_q : '0) | (hit_q ? '0 : decoded_q);

    if (rst_i) begin
      {live_o, at_barrier_o, missed_q, wants_vector_q, wants_memory_q} <= '0;
      {vector_ready_q, other_ready_q, fetching_q, decoding_q, decoded_q} <= '0;
      {lanes_busy_q, fetch_o.valid} <= '0;
    end
  end

  // Why no warp was picked travels with the empty slot, and is counted when that is recorded.
  counter_t fetch_stall_q, decode_stall_q, stall_q, use_index;

  always_ff @(posedge clk_i) begin
    if (vector_ready_q != '0) fetch_stall_q <= counter_t'(COUNTER_STALL_LANES);
    else if (queue_blocked_q != '0) fetch_stall_q <= counter_t'(COUNTER_STALL_QUEUE);
    else if (missed_q != '0) fetch_stall_q <= counter_t'(COUNTER_STALL_FETCH);
    else if ((awake & memory_clear & unparked) != '0)
      fetch_stall_q <= counter_t'(COUNTER_STALL_PIPELINE);
    else if (awake != '0) fetch_stall_q <= counter_t'(COUNTER_STALL_MEMORY);
    else fetch_stall_q <= counter_t'(COUNTER_STALL_IDLE);
    decode_stall_q <= fetch_o.valid ? counter_t'(COUNTER_STALL_REPLAY) : fetch_stall_q;
    stall_q        <= decode_stall_q;
  end

  assign use_index = !issue_q                          ? stall_q
                   : instruction_q.unit == UNIT_VECTOR ? counter_t'(COUNTER_ISSUED_VECTOR)
                   : instruction_q.unit == UNIT_MEMORY ? counter_t'(COUNTER_ISSUED_MEMORY)
                                                       : counter_t'(COUNTER_ISSUED_SCALAR);
  assign cycle_use_o = COUNTERS'(1) << use_index;
endmodule
