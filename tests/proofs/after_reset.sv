// A proof starts from any state, with a reset. Later resets may come at any time.
module after_reset (
  input  logic clk_i, rst_i,
  output logic checking_o
);
  logic started_q = 1'b0;

  assign checking_o = started_q;
  always_ff @(posedge clk_i) started_q <= 1'b1;
  always_comb assume (started_q || rst_i);
endmodule
