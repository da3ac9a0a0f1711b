// A core's side of coherence. The cores share one token, and an instruction that synchronizes
// through device memory issues only where the token is; elsewhere its warp is parked. A core
// returns the token once all that it has issued is in memory. When it gets the token, or starts a
// dispatch, it empties its data cache if another core has written since the cache was last empty.
// So the order in which such instructions issue is their order in memory, and each one both
// releases and acquires.
//
// A warp that was parked issues before the token leaves again, so spinning warps cannot shut out
// the one that they wait for.
module coherence_gate
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic        clk_i, rst_i,
  input  logic        start_i, others_wrote_i,

  output logic        wanted_o, returned_o,
  input  logic        contested_i, granted_i,

  input  warp_event_t fetch_i,
  input  logic        hit_i, to_memory_i, synchronizes_i, issue_i,  // in decode, a cycle later
  output logic        refused_o,  // it must not issue
  output logic        closed_o,   // to all of the memory unit's instructions
  output warp_set_t   parked_o,

  input  logic        memory_room_i, memory_done_i, memory_busy_i, missed_i,
  input  logic        invalidated_i,  // by a command
  output logic        invalidate_o
);
  // Moving the token takes some hundred cycles. So a core that others are waiting for keeps it for
  // a share of cycles, unless it goes for a pause without using it.
  localparam int SHARE = 1024, PAUSE = 32;

  typedef enum logic [1:0] {RUN, REFRESH, RETURN} state_e;

  state_e                   state_q;
  logic                     held_q, yielding_q, stale_q, filled_q, open, allowed, drained;
  warp_set_t                decoding_q, owed_q;
  logic [$clog2(WARPS)+4:0] in_flight_q;  // the scoreboard allows a warp 15
  logic [$clog2(SHARE):0]   share_q;
  logic [$clog2(PAUSE):0]   pause_q;

  assign open         = held_q && !yielding_q;
  assign allowed      = open || (owed_q & decoding_q) != '0;
  assign closed_o     = state_q != RUN;
  assign refused_o    = synchronizes_i ? closed_o || !allowed : closed_o && to_memory_i;
  assign wanted_o     = parked_o != '0 && !held_q;
  assign drained      = in_flight_q == '0 && !memory_busy_i;
  assign invalidate_o = state_q == REFRESH && drained && filled_q;
  assign returned_o   = state_q == RETURN && drained;

  always_ff @(posedge clk_i) begin
    automatic warp_set_t refused = hit_i && synchronizes_i && !allowed ? decoding_q : '0;
    automatic logic uses = issue_i && synchronizes_i;
    automatic logic refreshed = state_q == REFRESH && drained && !filled_q;

    decoding_q  <= warp_set_t'(fetch_i.valid) << fetch_i.warp;
    parked_o    <= open ? '0 : parked_o | refused;
    owed_q      <= (owed_q & ~(issue_i ? decoding_q : '0)) | (open ? parked_o : '0);
    in_flight_q <= in_flight_q + $bits(in_flight_q)'(issue_i && to_memory_i) -
                   $bits(in_flight_q)'(memory_done_i);
    filled_q    <= missed_i || (filled_q && !invalidate_o && !invalidated_i);
    stale_q     <= others_wrote_i || (stale_q && !refreshed);

    if (open && state_q == RUN) begin
      if (int'(share_q) != SHARE) share_q <= share_q + 1'b1;
      if (memory_room_i && int'(pause_q) != PAUSE) pause_q <= pause_q + 1'b1;
      yielding_q <= contested_i && (int'(share_q) == SHARE || int'(pause_q) == PAUSE);
    end
    if (uses) pause_q <= '0;
    // A core that keeps the token and polls must still come to see a plain store of another's.
    if (uses && int'(share_q) == SHARE && stale_q && open && !contested_i) begin
      state_q <= REFRESH;
      share_q <= '0;
    end

    if (yielding_q && owed_q == '0) state_q <= RETURN;
    if (returned_o) {held_q, yielding_q} <= '0;
    if (returned_o || refreshed) state_q <= RUN;
    if ((start_i || granted_i) && stale_q) state_q <= REFRESH;
    if (granted_i) begin
      held_q             <= 1'b1;
      {share_q, pause_q} <= '0;
    end
    if (rst_i) begin
      state_q <= RUN;
      {held_q, yielding_q, stale_q, filled_q, decoding_q, parked_o, owed_q, in_flight_q} <= '0;
    end
  end
endmodule
