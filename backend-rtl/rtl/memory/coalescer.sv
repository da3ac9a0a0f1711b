// Splits a beat into steps, one a cycle. A step has a leading lane, and serves:
//
//   buffer, shuffle  every lane with the leader's descriptor index and line
//   scratch          every lane with the leader's word whose own copy is in the leader's line
//   shared           all, if in one row; else the leader's word and one lane of each other bank
//   special          one lane for each special unit
//   atomic           the leader alone, in ascending order
//
// So a per-lane descriptor index costs a step for each distinct value, and nothing if they agree.
// A beat with no active lane gives one empty step.
//
// Choosing a leader, comparing with it and serving its lanes take a cycle each and overlap. So the
// leaders are the first lane, the last lane, then the lowest and the highest waiting lane by turns,
// which rarely fall in one step. A leader that serves nobody costs a cycle and gives no step.
// Timing: ready_o depends on no comparison of keys, so that it can enable a whole beat of flops.
module coalescer
  import heddle_config_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
(
  input  logic              clk_i, rst_i,
  input  logic              valid_i,
  output logic              ready_o,
  input  step_t             beat_i,
  input  resource_t         resource_i,
  input  place_t            places_i[LANES],
  input  descriptor_index_t indices_i[LANES],

  input  logic              stall_i,
  output logic              valid_o,
  output step_t             step_o,
  output resource_t         resource_o,  // with the leader's index
  output place_t            leader_place_o,
  output port_t             leader_lane_o,
  output place_t            places_o[LANES]  // in scratch, with the bank of the lane's own copy
);
  typedef struct packed {
    descriptor_index_t index;
    place_t            place;
  } key_t;

  // Which of the rules above apply.
  typedef struct packed {
    logic by_line, by_word, by_bank, by_row, alone;
  } rules_t;

  // A comparison of all lanes with a leader.
  typedef struct packed {
    lane_set_t same_line, same_bank, follows;
  } match_t;

  function automatic rules_t rules_of(kind_e kind, space_e space);
    logic shared = space == SHARED && kind != ATOMIC;
    return '{
      by_line: !(kind inside {ATOMIC, SPECIAL} || space inside {SHARED, SCRATCH}),
      by_word: shared || space == SCRATCH, by_bank: shared || kind == SPECIAL, by_row: shared,
      alone: kind == ATOMIC};
  endfunction

  // verilator lint_off UNUSEDSIGNAL
  function automatic match_t compare(place_t places[LANES], descriptor_index_t indices[LANES],
                                     key_t leader, port_t leader_lane, rules_t rules);
    match_t match = '0;
    for (int lane = 0; lane < LANES; lane++)
      match.same_line[lane] = places[lane].line == leader.place.line &&
                              ((indices[lane] ^ leader.index) & INDEX_MASK) == '0;
    if (BANKS < LANES && rules.by_word && !rules.by_bank)
      match.same_line &= lane_set_t'({BANKS{1'b1}}) << int'(leader_lane) / BANKS * BANKS;
    if (rules.by_word)
      for (int lane = 0; lane < LANES; lane++)
        match.same_bank[lane] = places[lane].bank == leader.place.bank;
    match.follows = rules.by_line ? match.same_line : match.same_line & match.same_bank;
    return match;
  endfunction
  // verilator lint_on UNUSEDSIGNAL

  logic              valid_q, lowest_leads_q, finished;
  rules_t            rules_q;
  step_t             beat_q;  // `served` holds the lanes that still wait
  resource_t         resource_q;
  place_t            places_q[LANES];
  descriptor_index_t indices_q[LANES];
  lane_set_t         rivals_q[LANES];  // the lower lanes in the same bank
  key_t              leader_q, next_leader_q;
  port_t             leader_lane_q, next_lane_q;
  match_t            match_q;
  lane_set_t         waiting, has_bank, unmatched, remaining;

  always_comb begin
    has_bank = '0;
    if (rules_q.by_bank)
      for (int lane = 0; lane < LANES; lane++)
        has_bank[lane] = !match_q.same_bank[lane] && (rivals_q[lane] & waiting) == '0;
  end

  assign waiting   = beat_q.served;
  assign unmatched = waiting & ~match_q.follows;
  assign remaining = unmatched & ~has_bank;
  assign finished  = remaining == '0 || (rules_q.by_row && (waiting & ~match_q.same_line) == '0);
  assign ready_o   = !stall_i && (!valid_q || finished);

  always_ff @(posedge clk_i) begin
    if (!stall_i) valid_o <= valid_q && (finished || remaining != waiting);
    if (!stall_i && valid_q) begin
      step_o                  <= beat_q;
      step_o.served           <= finished ? waiting : waiting & ~remaining;
      step_o.ends_beat        <= finished;
      step_o.ends_instruction <= finished && beat_q.ends_instruction;
      resource_o              <= resource_q;
      resource_o.index        <= (resource_q.index | leader_q.index) & INDEX_MASK;
      leader_place_o          <= leader_q.place;
      leader_lane_o           <= leader_lane_q;
      for (int lane = 0; lane < LANES; lane++)
        places_o[lane] <= '{
          line: places_q[lane].line,
          bank: beat_q.access.space == SCRATCH ? bank_t'(int'(beat_q.beat) * LANES + lane)
                                               : places_q[lane].bank};

      if (!finished) begin
        automatic lane_set_t chosen =
            lowest_leads_q ? only_lowest(unmatched) : only_highest(unmatched);
        automatic key_t key = '0;

        for (int lane = 0; lane < LANES; lane++)
          key |= {indices_q[lane], places_q[lane]} & {$bits(key_t){chosen[lane]}};
        beat_q.served      <= remaining;
        beat_q.starts_beat <= beat_q.starts_beat && remaining == waiting;
        lowest_leads_q     <= !lowest_leads_q;
        leader_q           <= next_leader_q;
        leader_lane_q      <= next_lane_q;
        next_leader_q      <= key;
        next_lane_q        <= lane_number(chosen);
        match_q <= compare(places_q, indices_q, next_leader_q, next_lane_q, rules_q);
        if (rules_q.alone) match_q.follows <= lowest_leads_q ? '0 : lane_set_t'(1) << next_lane_q;
      end
    end

    if (ready_o) valid_q <= valid_i;
    if (ready_o && valid_i) begin
      automatic rules_t rules = rules_of(beat_i.access.kind, beat_i.access.space);
      automatic key_t first = {indices_i[0], places_i[0]};

      rules_q        <= rules;
      beat_q         <= beat_i;
      resource_q     <= resource_i;
      places_q       <= places_i;
      indices_q      <= indices_i;
      lowest_leads_q <= 1'b1;
      leader_q       <= first;
      leader_lane_q  <= '0;
      next_leader_q  <= {indices_i[LANES-1], places_i[LANES-1]};
      next_lane_q    <= port_t'(LANES - 1);
      match_q        <= compare(places_i, indices_i, first, '0, rules);
      if (rules.alone) match_q.follows <= lane_set_t'(1);
      if (rules.by_bank) begin
        automatic bank_planes_t planes;

        for (int lane = 0; lane < LANES; lane++)
          for (int i = 0; i < BANK_BITS; i++) planes[i][lane] = places_i[lane].bank[i];
        for (int lane = 0; lane < LANES; lane++)
          rivals_q[lane] <=
              lanes_in_bank(planes, places_i[lane].bank) & lane_set_t'((1 << lane) - 1);
      end
    end
    if (rst_i) {valid_q, valid_o} <= '0;
  end
endmodule
