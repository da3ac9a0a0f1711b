// The grant goes to the first request that a walk round the circle from the last one meets.
module round_robin_proof #(
  parameter int WIDTH = 32
) (
  input logic                     clk_i, rst_i, take_i, set_i,
  input logic [WIDTH-1:0]         request_i,
  input logic [$clog2(WIDTH)-1:0] last_i
);
  typedef logic [$clog2(WIDTH)-1:0] place_t;

  logic             checking;
  logic [WIDTH-1:0] grant;
  place_t           last_q, first;

  after_reset after_reset (.checking_o(checking), .*);
  round_robin #(.WIDTH(WIDTH)) arbiter (.grant_o(grant), .*);

  always_comb begin
    first = place_t'(WIDTH - 1);
    for (int i = WIDTH - 1; i >= 0; i--) if (request_i[i]) first = place_t'(i);
    for (int i = WIDTH - 1; i >= 0; i--) if (request_i[i] && i > int'(last_q)) first = place_t'(i);
  end

  always_ff @(posedge clk_i)
    if (rst_i) last_q <= place_t'(WIDTH - 1);
    else if (set_i) last_q <= last_i;
    else if (take_i) last_q <= first;

  always_comb begin
    assume (int'(last_i) < WIDTH);
    if (checking) begin
      assert (grant == WIDTH'(request_i != '0) << first);
      assert (int'(last_q) < WIDTH);
      for (int i = 0; i < WIDTH; i++) assert (arbiter.later_q[i] == i > int'(last_q));
    end
  end
endmodule
