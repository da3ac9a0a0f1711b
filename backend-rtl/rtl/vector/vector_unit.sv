// Runs a vector instruction through the lanes, a beat a cycle. It never stalls and forwards
// nothing. A beat's registers are addressed in stage 0 and reach the lanes in stage 1.
// Contract: an instruction arrives in phase 0, at least BEATS cycles after the one before.
module vector_unit
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
  import lane_pkg::*;
(
  input  logic            clk_i, rst_i,
  input  logic            valid_i,
  // verilator lint_off UNUSEDSIGNAL
  input  issued_t         issued_i,
  // verilator lint_on UNUSEDSIGNAL

  output vector_address_t read_o[3],
  input  lane_words_t     read_data_i[2][3],
  output vector_address_t write_o,
  output lane_set_t       write_mask_o,
  output lane_words_t     write_data_o,

  output scalar_write_t   compare_o,
  output logic            compare_in_4_o, compare_in_3_o,  // cycles until compare_o is valid
  output warp_event_t     done_o,
  output logic [4:0]      active_lanes_o
);
  localparam int FLAG_STAGE  = 2 + FLAG_LATENCY;
  localparam int WRITE_STAGE = 1 + LANE_LATENCY;
  // Reported so early that a warp woken by it reads the register just after it is written.
  localparam int DONE_STAGE  = LANE_LATENCY - 4;

  typedef struct packed {
    logic       valid, compare, to_vector;
    warp_t      warp;
    logic [9:0] number;  // vector or, for a compare, scalar
    beat_t      beat;
    lane_set_t  mask;
  } stage_t;

  stage_t   stage_q[1:WRITE_STAGE], entering;
  logic       continues;
  logic [6:0] codes[3], dst;
  opcode_e    opcode;
  control_t  decoded, control_q;
  logic [2:0] neg_q, abs_q, is_register_q, is_lane_q;
  word_t      exec_q, picks_q;  // shifted down a beat at a time
  // For a register operand, every bit is the bank; otherwise this is the value. That makes the
  // choice among both banks and a constant one LUT a bit.
  word_t            pattern_q[3];
  vector_register_t source_q[3];

  assign opcode    = opcode_e'(field_opcode(issued_i.word));
  assign continues = stage_q[1].valid && stage_q[1].beat != '1;
  assign dst       = field_dst(issued_i.word);
  assign codes[0]  = field_a(issued_i.word);
  assign codes[1]  = field_wide(issued_i.word) ? OPERAND_ZERO : field_b(issued_i.word);
  assign codes[2]  = field_wide(issued_i.word) ? OPERAND_ZERO : field_c(issued_i.word);

  always_comb begin
    if (continues) begin
      entering      = stage_q[1];
      entering.beat = stage_q[1].beat + 1'b1;
      entering.mask = exec_q[LANES-1:0];
    end else begin
      entering = '{
        valid: valid_i, compare: is_scalar(dst), to_vector: is_vector(dst), warp: issued_i.warp,
        number: is_scalar(dst) ? 10'(scalar_register(issued_i.warp, dst))
                                 : 10'(vector_register(issued_i.register_base, dst)),
        beat: '0, mask: issued_i.exec[LANES-1:0]};
    end
    for (int i = 0; i < 3; i++)
      read_o[i] = '{
        number: continues ? source_q[i] : vector_register(issued_i.register_base, codes[i]),
        beat: entering.beat};
  end

  always_ff @(posedge clk_i) begin
    stage_q[1] <= entering;
    for (int stage = 2; stage <= WRITE_STAGE; stage++) stage_q[stage] <= stage_q[stage-1];
    if (rst_i) for (int stage = 1; stage <= WRITE_STAGE; stage++) stage_q[stage].valid <= 1'b0;

    if (valid_i) begin
      automatic logic wide = field_wide(issued_i.word);
      control_q <= decoded;
      neg_q    <= {field_neg_c(issued_i.word) && !wide, field_neg_b(issued_i.word) && !wide,
                   field_neg_a(issued_i.word)};
      abs_q    <= {field_abs_c(issued_i.word) && !wide, field_abs_b(issued_i.word) && !wide,
                   field_abs_a(issued_i.word)};
      exec_q   <= issued_i.exec >> LANES;
      picks_q  <= issued_i.c;
      pattern_q[0] <= issued_i.a;
      pattern_q[1] <= issued_i.b;
      pattern_q[2] <= opcode == OP_V_SEL ? '0 : issued_i.c;
      for (int i = 0; i < 3; i++) begin
        source_q[i]      <= read_o[i].number;
        is_register_q[i] <= is_vector(codes[i]);
        is_lane_q[i]     <= codes[i] == OPERAND_LANE;
      end
    end else begin
      exec_q  <= exec_q >> LANES;
      picks_q <= picks_q >> LANES;
      for (int i = 0; i < 3; i++)
        if (is_register_q[i]) pattern_q[i] <= {32{entering.beat[0]}};
        else if (is_lane_q[i]) pattern_q[i][4:0] <= 5'(entering.beat) << $clog2(LANES);
    end
  end

  lane_words_t operands[3];
  lane_set_t   flags, flags_q;

  always_comb
    for (int i = 0; i < 3; i++)
      for (int lane = 0; lane < LANES; lane++)
        if (is_register_q[i])
          operands[i][lane] = (read_data_i[1][i][lane] & pattern_q[i]) |
                              (read_data_i[0][i][lane] & ~pattern_q[i]);
        else operands[i][lane] = pattern_q[i] | (is_lane_q[i] ? 32'(lane) : '0);

  lane_decode lane_decode (.op_i(opcode), .control_o(decoded));

  lane_array #(.LANES(LANES)) lanes (
    .clk_i, .valid_i(stage_q[1].valid), .control_i(control_q), .neg_i(neg_q), .abs_i(abs_q),
    .a_i(operands[0]), .b_i(operands[1]), .c_i(operands[2]), .pick_i(picks_q[LANES-1:0]),
    .flag_o(flags), .result_o(write_data_o));

  assign write_o = '{
    number: vector_register_t'(stage_q[WRITE_STAGE].number),
    beat: stage_q[WRITE_STAGE].beat};
  assign write_mask_o = stage_q[WRITE_STAGE].valid && stage_q[WRITE_STAGE].to_vector
                      ? stage_q[WRITE_STAGE].mask : '0;
  assign done_o = '{
    valid: stage_q[DONE_STAGE].valid && stage_q[DONE_STAGE].beat == '1,
    warp: stage_q[DONE_STAGE].warp};

  always_ff @(posedge clk_i) begin
    compare_in_4_o <= entering.valid && entering.compare && entering.beat == '1;
    compare_in_3_o <= compare_in_4_o;
    flags_q   <= flags;
    compare_o <= '{
      valid: stage_q[FLAG_STAGE].valid && stage_q[FLAG_STAGE].compare &&
             stage_q[FLAG_STAGE].beat == '1,
      number: scalar_register_t'(stage_q[FLAG_STAGE].number),
      data: 32'({flags_q & stage_q[FLAG_STAGE].mask, compare_o.data[SUBGROUP_SIZE-1:LANES]})};
    active_lanes_o <= stage_q[1].valid ? 5'($countones(stage_q[1].mask)) : '0;
  end

  if (LANE_LATENCY % 2 != 0 || FLAG_STAGE != 4 || DONE_STAGE < FLAG_STAGE - 2) begin : g_check
    $error("the lanes' latencies do not fit the register banks and the scalar write port");
  end
endmodule
