// A board's memory gets each accepted request once and unchanged, and no write from outside it.
module memory_arbiter_proof
  import system_pkg::*;
(
  input logic            clk_i, rst_i, take_i,
  input client_request_t requests_i[CLIENTS]
);
  logic            checking;
  client_set_t     ready;
  memory_request_t request, expected_q;

  after_reset after_reset (.checking_o(checking), .*);
  memory_arbiter arbiter (.ready_o(ready), .request_o(request), .*);

  always_ff @(posedge clk_i) begin
    if (take_i) expected_q.valid <= 1'b0;
    for (int c = 0; c < CLIENTS; c++) begin
      automatic client_request_t asked = requests_i[c];
      automatic logic outside = 32'(asked.address) >= 1 << ADDRESS_BITS;

      if (ready[c] && asked.valid && !(asked.write && (outside || asked.words == '0)))
        expected_q <= '{
          valid: 1'b1, write: asked.write, address: ADDRESS_BITS'(asked.address),
          words: asked.words, data: asked.data, tag: '{$clog2(CLIENTS)'(c), outside}};
    end
    if (rst_i) expected_q.valid <= 1'b0;
  end

  always_comb
    if (checking) begin
      assert ($onehot0({ready, request.valid}));
      assert (expected_q.valid ? request == expected_q : !request.valid);
    end
endmodule
