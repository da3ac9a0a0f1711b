// The queue gives what a plain shift register would, and never holds an entry back for long.
module fifo_proof #(
  parameter bit BLOCK = 1'b0
) (
  input logic       clk_i, rst_i, push_i, pop_i,
  input logic [7:0] data_i
);
  localparam int DEPTH = 8;

  logic       checking, valid, waited_q;
  logic [7:0] data, model_q[DEPTH+1];
  logic [3:0] count, size_q;

  after_reset after_reset (.checking_o(checking), .*);
  fifo #(.WIDTH(8), .DEPTH(DEPTH), .BLOCK(BLOCK)) queue (
    .valid_o(valid), .data_o(data), .count_o(count), .*);

  always_ff @(posedge clk_i) begin
    if (pop_i) for (int i = 0; i < DEPTH; i++) model_q[i] <= model_q[i+1];
    if (push_i) model_q[size_q-4'(pop_i)] <= data_i;
    size_q   <= rst_i ? '0 : size_q + 4'(push_i) - 4'(pop_i);
    waited_q <= !rst_i && size_q > 4'(pop_i);
  end

  // In block RAM, the oldest entry has moved on to the output register.
  logic       ahead;
  logic [7:0] stored[DEPTH];

  assign ahead = BLOCK && valid;
  for (genvar i = 0; i < DEPTH; i++) begin : g_stored
    if (BLOCK) begin : g_block
      assign stored[i] = queue.g_block.ram.contents[queue.head_q+3'(i)];
    end else begin : g_lut
      assign stored[i] = queue.g_lut.entries[queue.head_q+3'(i)];
    end
  end

  always_comb begin
    assume (!(push_i && count >= 4'(DEPTH)) && !(pop_i && !valid));
    if (checking) begin
      assert (!valid || (size_q != '0 && data == model_q[0]));
      assert (valid || (BLOCK ? !waited_q : size_q == '0));
      assert (count <= 4'(DEPTH) && size_q == count + 4'(ahead));
      assert (queue.tail_q == queue.head_q + count[2:0]);
      for (int i = 0; i < DEPTH; i++)
        assert (4'(i) >= count || stored[i] == model_q[4'(i)+4'(ahead)]);
    end
  end
endmodule
