// Collects the lanes' results, and once an instruction has them all, gives them out a part of one
// register at a time. It also deals out the buffers, which an instruction holds until then.
// Contract: an instruction is claimed before its parts are taken, and a part's words follow take_i
// by a cycle. Timing: all else depends on registers alone.
module result_buffer
  import heddle_pkg::*;
  import texture_pkg::*;
(
  input  logic           clk_i, rst_i,
  // verilator lint_off UNUSEDSIGNAL
  input  operand_part_t  operands_i,
  // verilator lint_on UNUSEDSIGNAL
  input  logic [3:0]     channels_i,
  output buffer_t        free_o,
  output logic           room_o, occupied_o,

  input  logic           sums_valid_i,
  input  filter_job_t    job_i,
  input  channel_t [3:0] sums_i,
  input  result_write_t  serial_i,
  input  logic [1:0]     serial_lane_i,
  input  word_t          serial_word_i,

  output result_offer_t  offer_o,
  input  logic           claim_i, take_i,
  output word_t          words_o[PART_LANES],
  output lane_set_t      lanes_o  // the active ones, in their places in the beat
);
  (* ram_style = "distributed" *) logic [1:0] last_results[BUFFERS];

  buffer_t    finished_q, claimed_q, buffer_q;
  part_t      part_q, taken_q;
  logic [1:0] result_q;
  word_t      words[4];
  logic [3:0] active;
  // verilator lint_off UNUSEDSIGNAL
  logic [3:0] finished;
  // verilator lint_on UNUSEDSIGNAL

  for (genvar i = 0; i < 4; i++) begin : g_bank
    result_bank bank (
      .clk_i, .rst_i, .sums_valid_i(sums_valid_i && job_i.lane == i), .job_i, .sums_i,
      .serial_i({serial_i.valid && serial_lane_i == i, serial_i.active, serial_i.ends_lane}),
      .serial_word_i, .finished_o(finished[i]), .read_i(claimed_q != buffer_q), .buffer_i(buffer_q),
      .row_i(part_q[$bits(part_t)-1-:$bits(warp_row_t)]), .result_i(result_q), .word_o(words[i]),
      .active_o(active[i]));
  end

  assign occupied_o = free_o != buffer_q;

  always_comb begin
    automatic logic [1:0] first = 2'(int'(taken_q) * PART_LANES);

    for (int i = 0; i < PART_LANES; i++) words_o[i] = words[first|2'(i)];
    lanes_o = lane_set_t'(PART_LANES'(active >> first)) << int'(taken_q) / BEATS * PART_LANES;
  end

  always_ff @(posedge clk_i) begin
    if (operands_i.valid && operands_i.ends_instruction) free_o <= free_o + 1'b1;
    else if (operands_i.valid) last_results[free_o] <= 2'($countones(channels_i) - 1);
    // Buffers are spare, for the three parts that may be on their way when the room runs out.
    room_o <= free_o + 1'b1 != buffer_q && (PARTS > 2 || free_o + buffer_t'(2) != buffer_q);
    if (finished[3]) finished_q <= finished_q + 1'b1;

    if (claim_i) claimed_q <= claimed_q + 1'b1;
    // With two parts, an instruction may have gone before its claim shows in claimed_q.
    offer_o.valid <= finished_q != claimed_q && (PARTS > 2 || !claim_i);
    if (take_i) begin
      automatic logic ends_register = part_q == part_t'(PARTS - 2);

      taken_q                  <= part_q;
      part_q                   <= part_q + 1'b1;
      offer_o.ends_register    <= ends_register;
      offer_o.ends_instruction <= ends_register && result_q == last_results[buffer_q];
      if (offer_o.ends_register) result_q <= result_q + 1'b1;
      if (offer_o.ends_instruction) begin
        result_q <= '0;
        buffer_q <= buffer_q + 1'b1;
      end
    end
    if (rst_i) {free_o, finished_q, claimed_q, buffer_q, part_q, result_q, offer_o} <= '0;
  end
endmodule
