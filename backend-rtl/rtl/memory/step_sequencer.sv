// Starts the oldest step on its way through the data path once nothing can stop it there:
//
//   stage 0 address the banks or registers | 1 take their data | 2 cross | 3 write
//
// A miss first writes its line. An atomic makes a pass for each operand before the one that reads
// its word. A texture instruction's step is set aside, so that other warps' steps can go by. Once
// its results are complete it goes between two instructions, with a pass for each part.
// Timing: every output but pop_o depends on registers alone.
module step_sequencer
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import special_pkg::*;
  import texture_pkg::*;
(
  input  logic            clk_i, rst_i,
  input  logic            phase_i,
  input  logic            valid_i,
  input  placed_step_t    step_i,
  output logic            pop_o,

  input  logic            fill_valid_i,
  input  bank_set_t       banks_in_use_i,  // by writes on their way
  input  logic            store_room_i,
  input  logic            scalar_port_taken_i,
  input  result_offer_t   offer_i,

  output placed_step_t    head_o,
  output row_t            rows_o[BANKS],
  output logic            fill_o,
  output logic            claim_o,  // the offer
  output logic            take_o, repeats_o,  // a part of it, and more will follow
  output pass_t           pass_o,
  output logic            may_read_o,  // the banks; known earlier in the cycle than pass_o
  output vector_address_t read_o
);
  logic       valid_q, blocked, go;
  logic       compare_due_q, operand_due_q, from_register_q, from_banks_q;
  logic       special_q, needs_store_room_q, samples_q;
  logic [1:0] gap_q;  // cycles for which the crossbar's output must stay
  logic [$clog2(SPECIAL_LATENCY+3)-1:0] draining_q;  // cycles until the special units are empty

  typedef struct packed {
    warp_t      warp;
    logic [9:0] result;
  } aside_t;

  aside_t                   aside;
  logic                     any_aside, sets_aside, due_q, resumes, free;
  logic [$clog2(BUFFERS):0] unused_count;

  assign sets_aside = TEXTURE != 0 && valid_i && step_i.step.access.kind == SAMPLE;
  assign resumes    = TEXTURE != 0 && due_q && head_o.step.ends_instruction;
  assign claim_o    = resumes && free;
  assign take_o     = go && samples_q;
  assign repeats_o  = samples_q && !offer_i.ends_instruction;

  fifo #(.WIDTH($bits(aside_t)), .DEPTH(BUFFERS)) set_aside (
    .clk_i, .rst_i, .push_i(sets_aside), .pop_i(claim_o), .valid_o(any_aside), .data_o(aside),
    .data_i({step_i.step.access.warp, step_i.step.access.result}), .count_o(unused_count));

  assign fill_o  = head_o.miss && fill_valid_i && banks_in_use_i == '0;
  assign blocked = head_o.miss || gap_q != '0 || (draining_q != '0 && !special_q) ||
      (from_register_q && read_o.beat[0] == phase_i) ||
      (from_banks_q && (head_o.banks & banks_in_use_i) != '0) ||
      (needs_store_room_q && !store_room_i) ||
      (head_o.step.access.to_scalar && scalar_port_taken_i);
  assign may_read_o = valid_q && from_banks_q;
  assign go     = valid_q && !blocked;
  assign free   = !valid_q || (pass_o.finishes && !repeats_o);
  assign pop_o  = valid_i && (sets_aside || (free && !resumes));
  assign pass_o = '{
    finishes: go && !operand_due_q, from_register: go && from_register_q,
    from_banks: go && from_banks_q, takes_operand: go && operand_due_q && !compare_due_q,
    takes_compare: go && compare_due_q};

  always_ff @(posedge clk_i) begin
    if (gap_q != '0) gap_q <= gap_q - 1'b1;
    if (draining_q != '0) draining_q <= draining_q - 1'b1;
    if (fill_o) head_o.miss <= 1'b0;

    if (go && operand_due_q) begin
      compare_due_q   <= 1'b0;
      operand_due_q   <= compare_due_q;
      from_register_q <= compare_due_q;
      from_banks_q    <= !compare_due_q;
      read_o.number   <= head_o.step.access.data;
    end

    if (pass_o.finishes) begin
      automatic logic write_phase = phase_i ^ 1'(special_q ? SPECIAL_LATENCY : 1);
      automatic int transfers = $countones(transfers_of(head_o.banks));

      valid_q <= repeats_o;
      if (samples_q) begin
        head_o.step.beat          <= head_o.step.beat + 1'b1;
        head_o.step.access.result <= head_o.step.access.result + 10'(offer_i.ends_register);
      end
      if (special_q) draining_q <= $bits(draining_q)'(SPECIAL_LATENCY + 2);
      if (needs_store_room_q && transfers > 1) gap_q <= 2'(transfers - 1);
      else if (head_o.step.access.to_vector && head_o.step.ends_beat &&
               head_o.step.beat[0] != write_phase) gap_q <= 2'd1;
    end

    due_q <= !rst_i && any_aside && offer_i.valid;
    if (free && (valid_i || resumes)) begin
      automatic kind_e kind = resumes ? SAMPLE : step_i.step.access.kind;
      automatic logic serves = !resumes && step_i.step.served != '0;
      automatic logic compares = step_i.step.access.opcode == OP_ATOMIC_CMPSWAP;

      valid_q            <= resumes || !sets_aside;
      head_o             <= step_i;
      operand_due_q      <= serves && kind == ATOMIC;
      compare_due_q      <= serves && compares;
      from_banks_q       <= kind == LOAD;
      special_q          <= kind == SPECIAL;
      samples_q          <= resumes;
      needs_store_room_q <= writes(kind) && in_memory(step_i.step.access.space);
      // Later steps of a store or special function find their beat still at the crossbar.
      from_register_q    <= serves && (kind inside {ATOMIC, SHUFFLE} ||
                                       (kind inside {STORE, SPECIAL} && step_i.step.starts_beat));
      read_o <= '{
        number: compares ? vector_register_t'(step_i.step.access.result) : step_i.step.access.data,
        beat: kind == SHUFFLE ? beat_t'(step_i.value >> $clog2(LANES / SHUFFLE_LANES))
                              : step_i.step.beat};
      for (int bank = 0; bank < BANKS; bank++)
        rows_o[bank] <= step_i.base_row + row_t'(step_i.rows[bank]);
      if (resumes) begin
        {head_o.step.access.warp, head_o.step.access.result}         <= aside;
        {head_o.step.access.to_vector, head_o.step.access.to_scalar} <= 2'b10;
        {head_o.step.starts_beat, head_o.step.ends_beat}             <= '1;
        {head_o.step.ends_instruction, head_o.miss}                  <= 2'b10;
        head_o.step.access.kind                                      <= SAMPLE;
        head_o.step.beat                                             <= '0;
      end
    end
    if (rst_i) {valid_q, head_o.miss, gap_q, draining_q} <= '0;
    if (rst_i) head_o.step.ends_instruction <= 1'b1;
  end
endmodule
