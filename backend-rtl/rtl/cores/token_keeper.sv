// Lends the token (see coherence_gate) to one core at a time, in turn.
module token_keeper
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic      clk_i, rst_i,
  input  core_set_t wanted_i, returned_i,
  output core_set_t granted_o  // a pulse
);
  logic      lent_q;
  core_set_t next;

  round_robin #(.WIDTH(CORES)) turn (
    .clk_i, .rst_i, .request_i(lent_q ? '0 : wanted_i), .take_i(next != '0), .set_i(1'b0),
    .last_i('0), .grant_o(next));

  always_ff @(posedge clk_i) begin
    granted_o <= rst_i ? '0 : next;
    lent_q    <= !rst_i && (next != '0 || (lent_q && returned_i == '0));
  end
endmodule
