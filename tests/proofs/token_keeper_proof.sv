// No two cores ever hold the token, and a free one goes at once to a core that wants it.
module token_keeper_proof
  import heddle_pkg::*;
(
  input logic      clk_i, rst_i,
  input core_set_t wanted_i, returned_i
);
  logic      checking, free_q;
  core_set_t granted, holders_q, wanted_q;

  after_reset after_reset (.checking_o(checking), .*);
  token_keeper keeper (.granted_o(granted), .*);

  always_ff @(posedge clk_i) begin
    holders_q <= rst_i ? '0 : (holders_q & ~returned_i) | granted;
    wanted_q  <= wanted_i;
    free_q    <= !rst_i && (holders_q | granted) == '0;
  end

  always_comb begin
    assume ((returned_i & ~holders_q) == '0);
    if (checking) begin
      assert ($onehot0({holders_q, granted}) && (granted & ~wanted_q) == '0);
      assert (!free_q || wanted_q == '0 || granted != '0);
      assert (keeper.lent_q == ((holders_q | granted) != '0));
    end
  end
endmodule
