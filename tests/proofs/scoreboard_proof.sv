// For each warp, the bit-sliced counters say what plain ones do, and the early verdict on an
// instruction never clears a warp that the counters will hold back.
module scoreboard_proof
  import heddle_config_pkg::*;
  import heddle_isa_pkg::*;
  import heddle_pkg::*;
(
  input logic        clk_i, rst_i, issues_i, wait_address_i,
  input warp_event_t decodes_i, vector_done_i, memory_done_i, addresses_read_i,
  input unit_e       unit_i,
  input logic [1:0]  wait_alu_i,
  input logic [2:0]  wait_memory_i
);
  logic      checking, issued_clear;
  warp_set_t decoding, decoded_q, issued, alu_clear, memory_clear, cleared_early_q;

  after_reset after_reset (.checking_o(checking), .*);
  scoreboard scoreboard (
    .decoding_i(decoding), .issued_i(issued), .alu_clear_o(alu_clear),
    .memory_clear_o(memory_clear), .issued_clear_o(issued_clear), .*);

  assign decoding = warp_set_t'(decodes_i.valid) << decodes_i.warp;
  assign issued   = issues_i ? decoded_q : '0;

  always_ff @(posedge clk_i) begin
    decoded_q       <= rst_i ? '0 : decoding;
    cleared_early_q <= !rst_i && issued_clear ? issued : '0;
  end

  always_comb begin
    assume ((decoding & decoded_q) == '0);
    if (checking) assert ((cleared_early_q & ~(alu_clear & memory_clear)) == '0);
  end

  for (genvar w = 0; w < WARPS; w++) begin : g_warp
    logic [4:0] alu_q, memory_q;
    logic [1:0] alu_limit_q;
    logic [2:0] memory_limit_q;
    logic       addressing_q, address_limit_q, known_q;
    logic       to_lanes, to_memory, alu_done, memory_done, addresses_read;

    assign to_lanes       = issued[w] && unit_i == UNIT_VECTOR;
    assign to_memory      = issued[w] && unit_i == UNIT_MEMORY;
    assign alu_done       = vector_done_i == {1'b1, warp_t'(w)};
    assign memory_done    = memory_done_i == {1'b1, warp_t'(w)};
    assign addresses_read = addresses_read_i == {1'b1, warp_t'(w)};

    always_ff @(posedge clk_i) begin
      alu_q        <= alu_q + 5'(to_lanes) - 5'(alu_done);
      memory_q     <= memory_q + 5'(to_memory) - 5'(memory_done);
      addressing_q <= to_memory || (addressing_q && !addresses_read);
      if (issued[w])
        {known_q, alu_limit_q, memory_limit_q, address_limit_q} <=
            {1'b1, wait_alu_i, wait_memory_i, wait_address_i};
      if (rst_i) {alu_q, memory_q, addressing_q, known_q} <= '0;
    end

    always_comb begin
      // Only what has started ends. The lanes' latency leaves room for three instructions, and
      // a warp with 15 in the memory unit is not clear.
      assume (!(alu_done && alu_q == 0) && !(memory_done && memory_q == 0));
      assume (!(to_lanes && alu_q == 3) && !(to_memory && memory_q == 15));
      if (checking) begin
        assert (!known_q || alu_clear[w] == alu_q <= 5'(alu_limit_q));
        assert (!known_q || memory_clear[w] ==
                (memory_q <= (memory_limit_q == '1 ? 5'd14 : 5'(memory_limit_q)) &&
                 !(addressing_q && address_limit_q)));

        assert (alu_q < 4 && memory_q < 16 && scoreboard.addressing_q[w] == addressing_q);
        for (int i = 0; i < 2; i++) assert (scoreboard.alu_q[i][w] == alu_q[i]);
        for (int i = 0; i < 4; i++) assert (scoreboard.memory_q[i][w] == memory_q[i]);
        if (known_q) begin
          assert (scoreboard.address_limit_q[w] == address_limit_q);
          for (int i = 0; i < 2; i++) assert (scoreboard.alu_limit_q[i][w] == alu_limit_q[i]);
          for (int i = 0; i < 3; i++) assert (scoreboard.memory_limit_q[i][w] == memory_limit_q[i]);
        end
      end
    end
  end
endmodule
