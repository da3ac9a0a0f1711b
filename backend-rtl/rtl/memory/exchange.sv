// The one crossbar, and what hangs on it. It takes a beat of a register or a word of each bank, and
// puts each word where it is needed: in a lane for loads and shuffles, a bank for stores, a special
// unit or the atomic ALU. Results gather in crossed_o until their beat is complete.
// The stages are those of step_sequencer, which guarantees that nothing here has to wait.
module exchange
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
  import special_pkg::*;
  import texture_pkg::*;
(
  input  logic            clk_i, rst_i,
  input  logic            phase_i,
  input  pass_t           pass_i,
  // verilator lint_off UNUSEDSIGNAL
  input  placed_step_t    head_i,
  // verilator lint_on UNUSEDSIGNAL
  input  lane_words_t     register_data_i[2],  // in stage 1
  input  bank_words_t     bank_data_i,
  input  logic            samples_i, repeats_i,
  input  word_t           texture_data_i[PART_LANES],  // these two in stage 1
  input  lane_set_t       texture_lanes_i,

  output port_words_t     crossed_o,           // in stage 3
  output word_t           atomic_o,
  output vector_address_t write_o,
  output lane_set_t       write_mask_o,
  output scalar_write_t   scalar_o,
  output logic            scalar_in_3_o,       // cycles until scalar_o is valid
  output warp_event_t     done_o
);
  // Data

  pass_t       pass_q[1:2];
  opcode_e     opcode_q[1:3];
  logic [3:1]  special_q;
  logic        samples_q;
  routes_t     routes_q[1:2];
  bank_set_t   banks_q;
  port_words_t inputs_q;
  word_t       size_q, given_q[PART_LANES], picked_q[SPECIAL_UNITS];
  word_t       old_q, operand_q, compare_q;
  word_t       special_results[SPECIAL_UNITS];

  always_ff @(posedge clk_i) begin
    pass_q    <= '{pass_i, pass_q[1]};
    opcode_q  <= '{head_i.step.access.opcode, opcode_q[1], opcode_q[2]};
    special_q <= {special_q[2:1], pass_i.finishes && head_i.step.access.kind == SPECIAL};
    size_q    <= head_i.value;
    samples_q <= samples_i;
    banks_q   <= head_i.banks;
    routes_q  <= '{head_i.routes, routes_q[1]};
    if (head_i.step.access.kind == ATOMIC)
      routes_q[1] <= {PORTS{pass_i.from_banks ? head_i.routes[0] : head_i.routes[1]}};

    for (int i = 0; i < PART_LANES; i++) given_q[i] <= samples_q ? texture_data_i[i] : size_q;

    // A word that is out of range reads zero.
    if (pass_q[1].from_banks)
      for (int i = 0; i < BANKS; i++) inputs_q[i] <= banks_q[i] ? bank_data_i[i] : '0;
    else if (pass_q[1].from_register)
      for (int i = 0; i < LANES; i++) inputs_q[i] <= register_data_i[phase_i][i];

    for (int i = 0; i < SPECIAL_UNITS; i++) picked_q[i] <= inputs_q[routes_q[2][i]];
    if (pass_q[2].from_banks) old_q <= inputs_q[routes_q[2][0]];
    if (pass_q[2].takes_operand) operand_q <= inputs_q[routes_q[2][0]];
    if (pass_q[2].takes_compare) compare_q <= inputs_q[routes_q[2][0]];
  end

  atomic_alu atomic_alu (
    .opcode_i(opcode_q[3]), .old_i(old_q), .operand_i(operand_q), .compare_i(compare_q),
    .new_o(atomic_o));

  for (genvar i = 0; i < SPECIAL_UNITS; i++) begin : g_special
    special_unit special_unit (
      .clk_i, .valid_i(special_q[3]), .op_i(opcode_q[3]), .a_i(picked_q[i]),
      .result_o(special_results[i]));
  end

  // Results. A special function's step joins this pipeline late, by the time that its unit takes.

  typedef struct packed {
    logic       valid, to_vector, to_scalar, scatters, is_given, is_special;
    logic       starts_beat, ends_beat, ends_instruction;
    warp_t      warp;
    logic [9:0] number;
    beat_t      beat;
    lane_set_t  served;
  } result_t;

  result_t          starting, delayed_q[SPECIAL_LATENCY+1], result_q[1:2];
  lane_set_t        gathered_q;
  logic             write_due_q, scalar_due_q;
  scalar_register_t scalar_register_q;

  assign starting = '{
    valid: pass_i.finishes, to_vector: head_i.step.access.to_vector,
    to_scalar: head_i.step.access.to_scalar, scatters: head_i.step.access.kind == STORE,
    is_given: head_i.step.access.kind == SIZE || samples_i,
    is_special: head_i.step.access.kind == SPECIAL,
    starts_beat: head_i.step.starts_beat, ends_beat: head_i.step.ends_beat,
    ends_instruction: head_i.step.ends_instruction && !repeats_i, warp: head_i.step.access.warp,
    number: head_i.step.access.result, beat: head_i.step.beat, served: head_i.step.served};

  // Reported so early that a warp woken by it reads the register just after it is written.
  assign done_o = '{
    valid: result_q[1].valid && result_q[1].ends_instruction, warp: result_q[1].warp};
  assign scalar_in_3_o = result_q[1].valid && result_q[1].to_scalar;
  assign write_mask_o  = write_due_q && write_o.beat[0] == phase_i ? gathered_q : '0;

  always_ff @(posedge clk_i) begin
    delayed_q[0]       <= starting;
    delayed_q[0].valid <= starting.valid && starting.is_special;
    for (int i = 1; i <= SPECIAL_LATENCY; i++) delayed_q[i] <= delayed_q[i-1];
    result_q[1]        <= starting;
    result_q[1].valid  <= starting.valid && !starting.is_special;
    if (delayed_q[SPECIAL_LATENCY].valid) result_q[1] <= delayed_q[SPECIAL_LATENCY];
    result_q[2] <= result_q[1];
    if (samples_q) result_q[2].served <= texture_lanes_i;

    if (write_o.beat[0] == phase_i) write_due_q <= 1'b0;
    if (result_q[2].valid) begin
      automatic port_set_t changes = result_q[2].scatters ? '1 : port_set_t'(result_q[2].served);
      automatic logic given = DESCRIPTOR_UNIT != 0 && result_q[2].is_given;
      automatic logic direct = result_q[2].is_special || given;

      for (int i = 0; i < PORTS; i++)
        if (changes[i])
          crossed_o[i] <= !direct ? inputs_q[routes_q[2][i]]
                        : given   ? given_q[i%PART_LANES] : special_results[i%SPECIAL_UNITS];
      gathered_q  <= (result_q[2].starts_beat ? '0 : gathered_q) | result_q[2].served;
      write_due_q <= result_q[2].to_vector && result_q[2].ends_beat;
      write_o     <= {vector_register_t'(result_q[2].number), result_q[2].beat};
    end

    scalar_due_q      <= result_q[2].valid && result_q[2].to_scalar;
    scalar_register_q <= scalar_register_t'(result_q[2].number);
    scalar_o          <= '{valid: scalar_due_q, number: scalar_register_q, data: crossed_o[0]};

    if (rst_i) begin
      for (int i = 0; i <= SPECIAL_LATENCY; i++) delayed_q[i].valid <= 1'b0;
      {result_q[1].valid, result_q[2].valid, write_due_q} <= '0;
    end
  end
endmodule
