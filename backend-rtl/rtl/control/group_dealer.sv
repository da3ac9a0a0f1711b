// Counts out a dispatch's workgroups, and deals them to the cores that ask, in turn. The first goes
// to core 0, so a dispatch of one workgroup always finds what the last left in shared memory.
// Contract: one core launches at a time, from the cycle after dealt_o. group_o holds meanwhile.
module group_dealer
  import heddle_config_pkg::*;
  import heddle_pkg::*;
(
  input  logic      clk_i, rst_i,
  input  logic      start_i,
  input  group_t    base_i, count_i,

  output logic      remaining_o,
  output group_t    group_o,
  input  core_set_t asking_i, launching_i,
  output core_set_t dealt_o,
  input  logic      launched_i  // the workgroup's last warp starts
);
  group_t     offset_q;
  logic [2:0] at_last;

  if (CORES > 1) begin : g_turns
    round_robin #(.WIDTH(CORES)) turn (
      .clk_i, .rst_i(rst_i || start_i), .request_i(launching_i == '0 ? asking_i : '0),
      .take_i(dealt_o != '0), .set_i(1'b0), .last_i('0), .grant_o(dealt_o));
  end else begin : g_no_turns
    logic unused_requests;
    assign {unused_requests, dealt_o} = {asking_i ^ launching_i, 1'b1};
  end

  always_comb
    for (int axis = 0; axis < 3; axis++) begin
      group_o[axis] = base_i[axis] + offset_q[axis];
      at_last[axis] = offset_q[axis] + 16'd1 == count_i[axis];
    end

  always_ff @(posedge clk_i) begin
    if (launched_i) begin
      offset_q[0] <= at_last[0] ? '0 : offset_q[0] + 16'd1;
      if (at_last[0]) offset_q[1] <= at_last[1] ? '0 : offset_q[1] + 16'd1;
      if (&at_last[1:0]) offset_q[2] <= offset_q[2] + 16'd1;
      if (&at_last) remaining_o <= 1'b0;
    end
    if (start_i) begin
      offset_q    <= '0;
      remaining_o <= count_i[0] != '0 && count_i[1] != '0 && count_i[2] != '0;
    end
    if (rst_i) remaining_o <= 1'b0;
  end
endmodule
