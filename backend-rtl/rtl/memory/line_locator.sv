// Stands in for descriptor_unit on a core without one, and takes the same three cycles. An offset
// into a buffer slot is already an address, and is in range if it is below 2 GiB, the most that
// device memory can have. Scratch memory is placed and bounded as on any core.
module line_locator
  import heddle_config_pkg::*;
  import heddle_pkg::*;
  import memory_pkg::*;
(
  input  logic       clk_i,
  input  line_t      scratch_i,
  input  logic [4:0] scratch_log2_words_i,

  input  logic       stall_i,
  input  space_e     space_i,
  input  warp_t      warp_i,
  input  logic [4:0] lane_i,
  input  place_t     place_i,

  output line_t      line_o,  // outside device memory, the line of place_i
  output bank_set_t  inside_o
);
  space_e space_q;
  warp_t  warp_q;
  line_t  line_q[2], base_q;
  logic   past_scratch_q, inside_q[2];

  assign inside_o = {BANKS{inside_q[1]}};

  always_ff @(posedge clk_i) begin
    if (!stall_i) begin
      // Word w of a warp's scratch is the 128 bytes from 128 * w.
      automatic logic [36:0] scratch_offset = {place_i, lane_i, 2'b0};

      space_q        <= space_i;
      warp_q         <= warp_i;
      line_q[0]      <= space_i == SCRATCH ? line_t'(scratch_offset >> LINE_SHIFT) : place_i.line;
      past_scratch_q <= (place_i & ('1 << scratch_log2_words_i)) != '0;

      line_q[1]   <= line_q[0];
      base_q      <= '0;
      inside_q[0] <= space_q != BUFFER || !line_q[0][$bits(line_t)-1];
      if (space_q == SCRATCH) begin
        base_q      <= scratch_i + (line_t'(warp_q) << (7 - LINE_SHIFT) << scratch_log2_words_i);
        inside_q[0] <= !past_scratch_q;
      end
    end
    line_o      <= base_q + line_q[1];
    inside_q[1] <= inside_q[0];
  end
endmodule
